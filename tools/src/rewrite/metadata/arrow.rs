//! `ARROW:schema`: an Arrow IPC message in Base64, with the types that Parquet cannot express.

use std::mem;
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64;
use parqodec::format::KeyValue;
use parqodec::schema::{Column, LogicalType, PhysicalType, TimeUnit};

use super::super::agreement::annotation;
use super::super::fate::Fate;
use super::flatbuffer::Kind::{Scalar, Table, Tables, Text, Union};
use super::flatbuffer::{self, Kind, Node};
use super::json;

pub(super) const KEY: &str = "ARROW:schema";

/// What the length of a message follows, since Arrow 0.15.
const CONTINUATION: [u8; 4] = [0xff; 4];

// The tables of Arrow's Message.fbs and Schema.fbs, and the slots that are used here.
static MESSAGE: [Kind; 5] = [
    Scalar(2),
    Scalar(1),
    Union(|tag| (tag == 1).then_some(&SCHEMA[..])),
    Scalar(8),
    Tables(&PAIR),
];
const HEADER: usize = 2;
static SCHEMA: [Kind; 3] = [Scalar(2), Tables(&FIELD), Tables(&PAIR)];
const FIELDS: usize = 1;
const SCHEMA_METADATA: usize = 2;
static FIELD: [Kind; 7] = [
    Text,
    Scalar(1),
    Scalar(1),
    Union(type_layout),
    Table(&DICTIONARY_ENCODING),
    Tables(&FIELD),
    Tables(&PAIR),
];
const NAME: usize = 0;
const TYPE_TAG: usize = 2;
const TYPE: usize = 3;
const DICTIONARY: usize = 4;
const CHILDREN: usize = 5;
const FIELD_METADATA: usize = 6;
static DICTIONARY_ENCODING: [Kind; 4] = [Scalar(8), Table(&INT), Scalar(1), Scalar(2)];
const INDEX_TYPE: usize = 1;
const IS_ORDERED: usize = 2;
static INT: [Kind; 2] = [Scalar(4), Scalar(1)];
static PAIR: [Kind; 2] = [Text, Text];

fn type_layout(tag: u64) -> Option<&'static [Kind]> {
    Some(match tag {
        2 => &INT,
        // FloatingPoint, Date, Interval, Duration
        3 | 8 | 11 | 18 => &[Scalar(2)],
        // Decimal
        7 => &[Scalar(4), Scalar(4), Scalar(4)],
        // Time
        9 => &[Scalar(2), Scalar(4)],
        // Timestamp
        10 => &[Scalar(2), Text],
        // FixedSizeBinary, FixedSizeList
        15 | 16 => &[Scalar(4)],
        // Map
        17 => &[Scalar(1)],
        // Unions and run-end encoding, whose leaves are not Parquet's columns.
        14 | 22 => return None,
        _ => &[],
    })
}

/// The message, without the schema's own key-value metadata.
#[derive(Clone, PartialEq)]
pub(super) struct Schema(Node);

impl Schema {
    /// The schema and its metadata, in which pyarrow keeps a copy of the file's.
    pub(super) fn read(text: &[u8]) -> Option<(Self, Vec<KeyValue>)> {
        let framed = BASE64.decode(text).ok()?;
        let buffer = framed
            .strip_prefix(&CONTINUATION)
            .unwrap_or(&framed)
            .get(4..)?;
        let mut message = flatbuffer::read(buffer, &MESSAGE)?;
        let pairs = mem::take(message.get_mut(HEADER)?.get_mut(SCHEMA_METADATA)?);
        let pair = |pair: &Node| Some((pair.get(0).text()?, pair.get(1).text()?).into());
        let pairs = pairs.items().iter().map(pair).collect::<Option<_>>()?;
        Some((Self(message), pairs))
    }

    pub(super) fn write(mut self, metadata: Vec<KeyValue>) -> String {
        let pair = |KeyValue { key, value }| {
            let texts = [key, value.unwrap_or_default()].map(|text| Node::Text(text.into()));
            Node::Table(texts.into())
        };
        if let Some(slot) = self.slot(SCHEMA_METADATA).filter(|_| !metadata.is_empty()) {
            *slot = Node::Tables(metadata.into_iter().map(pair).collect());
        }
        let buffer = flatbuffer::write(&self.0);
        BASE64.encode(
            [
                &CONTINUATION[..],
                &(buffer.len() as u32).to_le_bytes(),
                &buffer,
            ]
            .concat(),
        )
    }

    fn slot(&mut self, slot: usize) -> Option<&mut Node> {
        self.0.get_mut(HEADER)?.get_mut(slot)
    }

    /// Drops and renames fields. `None` if they are not nested as the file's are.
    pub(super) fn project(&mut self, fates: &[Fate]) -> Option<()> {
        project(self.slot(FIELDS)?, fates)
    }

    /// Adds a top-level leaf at `position`.
    pub(super) fn insert(&mut self, position: usize, column: &Column) -> Option<()> {
        let (tag, parameters) = type_of(column);
        let mut field = vec![
            Node::Text(column.field().name().into()),
            Node::Scalar(column.max_definition_level().into(), 1),
            Node::Scalar(tag, 1),
            Node::Table(parameters),
        ];
        field.extend([Node::Absent, Node::Tables(Vec::new()), Node::Absent]);
        let fields = self.slot(FIELDS)?.items_mut()?;
        (position <= fields.len()).then(|| fields.insert(position, Node::Table(field)))
    }

    /// For each of the file's `columns`, the type that gives its stored values a meaning which
    /// Parquet's own type does not. `None` if the schema has other columns.
    pub(super) fn meanings(&self, columns: &[Column]) -> Option<Vec<Option<String>>> {
        let fields = self.0.get(HEADER).get(FIELDS).items().iter().rev();
        let mut pending = Vec::from_iter(fields.map(|field| (field, None)));
        let mut found = Vec::new();
        while let Some((field, outer)) = pending.pop() {
            let extended = outer.or_else(|| extension(field).map(Rc::<str>::from));
            let children = field.get(CHILDREN).items();
            pending.extend(children.iter().rev().map(|child| (child, extended.clone())));
            if children.is_empty() {
                let column = columns.get(found.len())?;
                let is_bare = annotation(column.field()).is_none()
                    && matches!(
                        column.physical_type(),
                        PhysicalType::Int32 | PhysicalType::Int64
                    );
                let extended = extended.filter(|name| is_bare || name.starts_with("pandas."));
                let unit = || unit_of(field).filter(|_| is_bare);
                found.push(extended.map(|name| name.to_string()).or_else(unit));
            }
        }
        (found.len() == columns.len()).then_some(found)
    }

    /// Gives each field a type that suits the rows of `next` too. Returns the names of those whose
    /// types differed, or `None` if one has no such type.
    pub(super) fn join(&mut self, next: &Self) -> Option<Vec<String>> {
        let theirs = next.0.get(HEADER).get(FIELDS).items();
        let ours = self
            .slot(FIELDS)?
            .items_mut()
            .filter(|ours| ours.len() == theirs.len())?;
        let mut names = Vec::new();
        for (ours, theirs) in ours.iter_mut().zip(theirs) {
            if join(ours, theirs)? {
                names.push(String::from_utf8_lossy(ours.get(NAME).text()?).into_owned());
            }
        }
        Some(names)
    }

    /// The indices of the columns that are dictionaries, each with whether it takes its categories
    /// from its dictionary pages.
    pub(super) fn categoricals(&mut self) -> Vec<(usize, bool)> {
        let leaves = self.leaves().into_iter().enumerate();
        // Polars lists the categories of an Enum in the field, and gives a Categorical no order.
        let is_polars = |field: &Node| {
            (field.get(FIELD_METADATA).items().iter()).any(|pair| has_prefix(pair, b"_PL_"))
        };
        leaves
            .filter(|(_, field)| *field.get(DICTIONARY) != Node::Absent)
            .map(|(index, field)| (index, !is_polars(field)))
            .collect()
    }

    /// The indices of the columns whose categories have an order, each with the list of them if
    /// the field has that, as a Polars Enum does.
    pub(super) fn ordered(&mut self) -> Vec<(usize, Option<Vec<u8>>)> {
        let ordered = |(index, field): (usize, &mut Node)| {
            let mut pairs = field.get(FIELD_METADATA).items().iter();
            let list = pairs.find(|pair| has_prefix(pair, b"_PL_ENUM_VALUES"));
            let list = list.and_then(|pair| pair.get(1).text()).map(Vec::from);
            let is_ordered = scalar(field.get(DICTIONARY).get(IS_ORDERED)) > Some(0);
            (is_ordered || list.is_some()).then_some((index, list))
        };
        self.leaves()
            .into_iter()
            .enumerate()
            .filter_map(ordered)
            .collect()
    }

    /// Lets the categoricals among the sorted `columns` have any categories, in no order. Returns
    /// those that were ordered.
    pub(super) fn loosen(&mut self, columns: &[usize]) -> Vec<usize> {
        let mut ordered = Vec::new();
        for (index, field) in self.leaves().into_iter().enumerate() {
            if columns.binary_search(&index).is_ok()
                && let Some(Node::Table(encoding)) = field.get_mut(DICTIONARY)
            {
                encoding[INDEX_TYPE] = Node::Table(vec![Node::Scalar(32, 4), Node::Scalar(1, 1)]);
                if let Node::Scalar(1.., _) = mem::take(&mut encoding[IS_ORDERED]) {
                    ordered.push(index);
                }
            }
        }
        ordered
    }

    /// In the order of the file's columns.
    fn leaves(&mut self) -> Vec<&mut Node> {
        fn children(fields: Option<&mut Node>) -> impl Iterator<Item = &mut Node> {
            fields.and_then(Node::items_mut).into_iter().flatten().rev()
        }
        let (mut leaves, mut pending) = (Vec::new(), Vec::from_iter(children(self.slot(FIELDS))));
        while let Some(field) = pending.pop() {
            match field.get(CHILDREN).items().is_empty() {
                true => leaves.push(field),
                false => pending.extend(children(field.get_mut(CHILDREN))),
            }
        }
        leaves
    }
}

/// The tag and the table of the type that Arrow gives `column` without a hint.
fn type_of(column: &Column) -> (u64, Vec<Node>) {
    use {LogicalType as Logical, PhysicalType as Physical};
    let (short, int) = (|it| Node::Scalar(it, 2), |it| Node::Scalar(it, 4));
    let integer = |bits, signed: bool| (2, vec![int(bits), Node::Scalar(signed.into(), 1)]);
    let unit_of = |unit: &TimeUnit| match unit {
        TimeUnit::Millis => short(1),
        TimeUnit::Micros => short(2),
        TimeUnit::Nanos => short(3),
    };
    match (column.logical_type(), column.physical_type()) {
        (Some(&Logical::Integer { bits, signed }), _) => integer(bits.into(), signed),
        (Some(&Logical::Decimal { precision, scale }), _) => {
            let bits = if precision > 38 { 256 } else { 128 };
            (7, vec![int(precision.into()), int(scale.into()), int(bits)])
        }
        (Some(Logical::Float16), _) => (3, vec![short(0)]),
        (Some(Logical::Date), _) => (8, vec![short(0)]),
        (Some(Logical::Time { unit, .. }), Physical::Int32) => (9, vec![unit_of(unit), int(32)]),
        (Some(Logical::Time { unit, .. }), _) => (9, vec![unit_of(unit), int(64)]),
        (Some(Logical::Timestamp { unit, utc }), _) => {
            let zone = utc.then(|| Node::Text("UTC".into()));
            (10, vec![unit_of(unit), zone.unwrap_or_default()])
        }
        (_, Physical::Boolean) => (6, Vec::new()),
        (_, Physical::Int32) => integer(32, true),
        (_, Physical::Int64) => integer(64, true),
        (_, Physical::Int96) => (10, vec![short(3), Node::Absent]),
        (_, Physical::Float) => (3, vec![short(1)]),
        (_, Physical::Double) => (3, vec![short(2)]),
        (_, Physical::ByteArray) => (if column.is_text() { 5 } else { 4 }, Vec::new()),
        (_, Physical::FixedLenByteArray(width)) => (15, vec![int(width as u64)]),
    }
}

fn scalar(node: &Node) -> Option<u64> {
    match *node {
        Node::Scalar(bits, _) => Some(bits),
        _ => None,
    }
}

/// The name of the field's extension type, with its parameters.
fn extension(field: &Node) -> Option<String> {
    let value = |key: &[u8]| {
        let mut pairs = field.get(FIELD_METADATA).items().iter();
        pairs
            .find(|pair| pair.get(0).text() == Some(key))?
            .get(1)
            .text()
    };
    let name = String::from_utf8_lossy(value(b"ARROW:extension:name")?);
    let stored = value(b"ARROW:extension:metadata").unwrap_or_default();
    Some(match json::read(stored) {
        Some(parameters) => format!("{name}{}", json::write(&parameters)),
        None => format!("{name}{}", String::from_utf8_lossy(stored)),
    })
}

/// The type of a field that counts time, with its unit.
fn unit_of(field: &Node) -> Option<String> {
    const UNITS: &[&str] = &["s", "ms", "us", "ns"];
    let (name, units, default) = match scalar(field.get(TYPE_TAG))? {
        8 => ("date", &["day", "ms"][..], 1),
        9 => ("time", UNITS, 1),
        10 => ("timestamp", UNITS, 0),
        18 => ("duration", UNITS, 1),
        _ => return None,
    };
    let unit = scalar(field.get(TYPE).get(0)).unwrap_or(default);
    Some(format!("{name}[{}]", units.get(unit as usize)?))
}

/// Widens a field to suit `theirs` too, and returns whether they differed. The files' own schemas
/// agree, so names and nullability need no look.
fn join(ours: &mut Node, theirs: &Node) -> Option<bool> {
    let widest = |field: &Node| match scalar(field.get(TYPE_TAG))? {
        // Binary, text and lists, in their usual, large and other forms.
        4 | 19 | 23 => Some(19),
        5 | 20 | 24 => Some(20),
        12 | 21 | 16 => Some(21),
        _ => None,
    };
    let mut differs = [TYPE_TAG, TYPE]
        .iter()
        .any(|&slot| ours.get(slot) != theirs.get(slot));
    if differs {
        let is_instant = |field: &Node| {
            scalar(field.get(TYPE_TAG)) == Some(10) && field.get(TYPE).get(1).text().is_some()
        };
        if let Some(tag) = widest(ours).filter(|&tag| widest(theirs) == Some(tag)) {
            *ours.get_mut(TYPE_TAG)? = Node::Scalar(tag, 1);
            *ours.get_mut(TYPE)? = Node::Table(Vec::new());
        } else if is_instant(ours) && is_instant(theirs) && unit_of(ours) == unit_of(theirs) {
            *ours.get_mut(TYPE)?.get_mut(1)? = Node::Text(b"UTC".to_vec());
        } else {
            return None;
        }
    }
    let children = theirs.get(CHILDREN).items();
    if ours.get(CHILDREN).items().len() != children.len() {
        return None;
    }
    let own = ours.get_mut(CHILDREN)?.items_mut().into_iter().flatten();
    for (ours, theirs) in own.zip(children) {
        differs |= join(ours, theirs)?;
    }
    // An extension type expects its storage, and the keys of a Polars Enum fit only its own list.
    let dependent = [DICTIONARY, FIELD_METADATA];
    differs |= dependent
        .iter()
        .any(|&slot| ours.get(slot).items() != theirs.get(slot).items());
    if differs {
        for slot in dependent {
            *ours.get_mut(slot)? = Node::Absent;
        }
    }
    Some(differs)
}

fn has_prefix(pair: &Node, prefix: &[u8]) -> bool {
    pair.get(0)
        .text()
        .is_some_and(|key| key.starts_with(prefix))
}

fn project(fields: &mut Node, fates: &[Fate]) -> Option<()> {
    let fields = fields
        .items_mut()
        .filter(|fields| fields.len() == fates.len())?;
    for (mut field, fate) in mem::take(fields).into_iter().zip(fates) {
        let Fate::Kept { new_name, parts } = fate else {
            continue;
        };
        if let Some(name) = new_name {
            *field.get_mut(NAME)? = Node::Text(name.clone().into());
        }
        if !parts.is_empty() {
            project(field.get_mut(CHILDREN)?, parts)?;
            // An extension type expects the storage that it had.
            if let Some(pairs) = field.get_mut(FIELD_METADATA)?.items_mut() {
                pairs.retain(|pair| !has_prefix(pair, b"ARROW:extension:"));
            }
        }
        fields.push(field);
    }
    Some(())
}
