//! Shreds random Variants under random layouts, and expects them back.

use parqodec::{BatchRef, ByteArrays, Reader, WriteOptions, Writer};
use parqodec_records::variant::{Primitive, Value, Variant};
use proptest::prelude::*;

use crate::peer::{assert_reads_alike, trees};
use crate::{Parts, seeded, variants};

/// The type of a `typed_value`.
#[derive(Clone, Debug)]
enum Typed {
    None,
    String,
    Array(Box<Typed>),
    Object(Vec<(&'static str, Typed)>),
}

impl Typed {
    fn any() -> impl Strategy<Value = Self> {
        prop_oneof![Just(Self::None), Just(Self::String)].prop_recursive(4, 20, 3, |inner| {
            let name = prop::sample::select(vec!["a", "b", "c", "longname0"]);
            let fields = prop::collection::btree_map(name, inner.clone(), 1..4);
            prop_oneof![
                inner.prop_map(|element| Self::Array(element.into())),
                (fields.prop_map(Vec::from_iter).prop_shuffle()).prop_map(Self::Object),
            ]
        })
    }

    /// The fields of a group that has this `typed_value`.
    fn schema(&self) -> String {
        let typed = match self {
            Self::None => String::new(),
            Self::String => "optional binary typed_value (STRING);".to_owned(),
            Self::Array(element) => format!(
                "optional group typed_value (LIST) {{ repeated group list {{
                    required group element {{ {} }} }} }}",
                element.schema()
            ),
            Self::Object(fields) => {
                let field = |(name, typed): &(&str, Self)| {
                    format!("required group {name} {{ {} }}", typed.schema())
                };
                let fields: String = fields.iter().map(field).collect();
                format!("optional group typed_value {{ {fields} }}")
            }
        };
        format!("optional binary value; {typed}")
    }

    fn columns(&self) -> usize {
        1 + match self {
            Self::None => 0,
            Self::String => 1,
            Self::Array(element) => element.columns(),
            Self::Object(fields) => fields.iter().map(|(_, typed)| typed.columns()).sum(),
        }
    }

    /// `None` is a missing field. `lists` is the number of lists around the value.
    fn shred(&self, variant: Option<Variant<'_>>, out: &mut [Column], at: (u8, u8), lists: u8) {
        let (repetition, definition) = at;
        let (value, mut rest) = out.split_first_mut().unwrap();
        match (self, variant.map(Variant::get)) {
            (Self::String, Some(Value::Primitive(Primitive::String(text)))) => {
                value.push(at, None);
                rest[0].push(at, Some(text.as_bytes()));
            }
            (Self::Array(element), Some(Value::Array(array))) => {
                value.push(at, None);
                if array.is_empty() {
                    (rest.iter_mut()).for_each(|c| c.push((repetition, definition + 1), None));
                }
                for (index, item) in array.iter().enumerate() {
                    let repetition = if index == 0 { repetition } else { lists + 1 };
                    element.shred(Some(item), rest, (repetition, definition + 2), lists + 1);
                }
            }
            (Self::Object(fields), Some(Value::Object(object))) => {
                let is_other = |name: &str| fields.iter().all(|field| field.0 != name);
                let others = Vec::from_iter(object.iter().filter(|(name, _)| is_other(name)));
                value.push(
                    at,
                    (!others.is_empty()).then(|| object_of(&others)).as_deref(),
                );
                for (name, typed) in fields {
                    let columns = rest.split_off_mut(..typed.columns()).unwrap();
                    typed.shred(
                        object.get(name),
                        columns,
                        (repetition, definition + 1),
                        lists,
                    );
                }
            }
            _ => {
                value.push(at, variant.map(Variant::value_bytes));
                rest.iter_mut().for_each(|column| column.push(at, None));
            }
        }
    }
}

/// An object with 1-byte IDs and 4-byte offsets, under the metadata that its values have.
fn object_of(fields: &[(&str, Variant<'_>)]) -> Vec<u8> {
    let (mut bytes, mut offsets, mut data) = (vec![0x0e, fields.len() as u8], vec![0; 4], vec![]);
    for (name, value) in fields {
        bytes.push(value.metadata().iter().position(|n| n == *name).unwrap() as u8);
        data.extend(value.value_bytes());
        offsets.extend((data.len() as u32).to_le_bytes());
    }
    [bytes, offsets, data].concat()
}

#[derive(Default)]
struct Column {
    values: ByteArrays,
    repetition: Vec<u8>,
    definition: Vec<u8>,
}

impl Column {
    /// The levels are those of the optional leaf's parent.
    fn push(&mut self, (repetition, definition): (u8, u8), value: Option<&[u8]>) {
        self.repetition.push(repetition);
        self.definition.push(definition + u8::from(value.is_some()));
        value.inspect(|value| self.values.push(value).unwrap());
    }
}

/// A file whose one column has these rows. Its metadata comes last.
fn write(typed: &Typed, rows: &[Option<Parts>]) -> Reader {
    let mut columns = Vec::from_iter((0..=typed.columns()).map(|_| Column::default()));
    for row in rows {
        let (metadata, others) = columns.split_last_mut().unwrap();
        metadata.push((0, 0), row.as_ref().map(|parts| &parts.0[..]));
        match row {
            Some(parts) => typed.shred(Some(parts.view()), others, (0, 1), 0),
            None => others.iter_mut().for_each(|c| c.push((0, 0), None)),
        }
    }
    let fields = typed.schema() + " required binary metadata;";
    let schema = format!("message m {{ optional group v (VARIANT(1)) {{ {fields} }} }}");
    let mut writer =
        Writer::new(Vec::new(), schema.parse().unwrap(), &WriteOptions::new()).unwrap();
    let batches = columns
        .iter()
        .zip(writer.schema().columns())
        .map(|(column, leaf)| {
            let batch = BatchRef::new(&column.values).with_definition(&column.definition);
            match leaf.max_repetition_level() {
                0 => batch,
                _ => batch.with_repetition(&column.repetition),
            }
        });
    writer.write(&Vec::from_iter(batches)).unwrap();
    Reader::from_bytes(writer.finish().unwrap()).unwrap()
}

fn assert_comes_back(typed: &Typed, rows: &[Option<Parts>]) {
    let found = variants(&write(typed, rows)).unwrap();
    let text = |row: &Option<Parts>| row.as_ref().map(Parts::typed_text);
    assert_eq!(
        Vec::from_iter(found.iter().map(text)),
        Vec::from_iter(rows.iter().map(text))
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn shredded_rows_come_back(
        typed in Typed::any().prop_filter("not shredded", |it| !matches!(it, Typed::None)),
        trees in prop::collection::vec(prop::option::weighted(0.9, trees()), 1..6),
    ) {
        let rows = Vec::from_iter(trees.iter().map(|tree| tree.as_ref().map(|tree| tree.parts())));
        assert_comes_back(&typed, &rows);
        variants(&write(&typed, &rows)).unwrap().iter().flatten().for_each(assert_reads_alike);
    }
}

#[test]
fn the_deepest_schema_is_rebuilt() {
    let typed = (0..125).fold(Typed::String, |inner, _| Typed::Object(vec![("a", inner)]));
    let text = r#"{"a":"#.repeat(256) + "1" + &"}".repeat(256);
    let parts = Parts::from_json(&text);
    assert_comes_back(&typed, &[Some(parts)]);

    let typed = (0..83).fold(Typed::String, |inner, _| Typed::Array(inner.into()));
    let parts = Parts::from_json(&("[".repeat(83) + r#""x","y""# + &"]".repeat(83)));
    assert_comes_back(&typed, &[Some(parts)]);
}
