//! The Arrow fields for some columns of a Parquet schema, with the levels that build their arrays.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::extension::{EXTENSION_TYPE_METADATA_KEY, EXTENSION_TYPE_NAME_KEY};
use arrow_schema::{DataType, Field, FieldRef, Fields, TimeUnit};
use parqodec::schema::{Column, LogicalType, PhysicalType, Shape, ShapeKind};
use parqodec::{Error, Result, Schema};

use super::{FIELD_ID, JSON, MAX_DEPTH, UTC, UUID, VARIANT, leaf_types, list_element};

/// The Arrow schema that `schema` alone gives. That of an [`ArrowReader`](crate::ArrowReader) also
/// has what the file's metadata adds.
///
/// ```
/// use arrow_schema::{DataType, Field};
///
/// let schema = "message m { optional int32 d (DATE); }".parse()?;
/// let schema = parqodec_arrow::to_arrow_schema(&schema)?;
/// assert_eq!(schema.field(0), &Field::new("d", DataType::Date32, true));
/// # Ok::<(), parqodec::Error>(())
/// ```
///
/// # Errors
///
/// If a column's path has more than 64 fields.
pub fn to_arrow_schema(schema: &Schema) -> Result<arrow_schema::Schema> {
    let columns = Vec::from_iter(0..schema.columns().len());
    let nodes = Plan::new(schema, &columns)?.nodes(None);
    Ok(arrow_schema::Schema::new(Node::fields(&nodes)))
}

pub(super) fn check_depth(column: &Column) -> Result<()> {
    match column.path().names().len() {
        ..=MAX_DEPTH => Ok(()),
        depth => {
            let cause =
                format_args!("the path has {depth} fields, but at most {MAX_DEPTH} are converted");
            Err(Error::limit_exceeded(cause).in_column(column))
        }
    }
}

/// An Arrow field, and where its arrays come from.
#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) field: FieldRef,
    /// The definition level from which it is not null.
    pub(crate) level: u8,
    /// The position of its first column among the selected ones.
    pub(crate) column: usize,
    pub(crate) kind: Kind,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Leaf,
    Struct(Vec<Node>),
    /// The elements of a list, or the entries of a map.
    List(Box<Node>),
}

impl Node {
    pub(crate) fn fields(nodes: &[Self]) -> Fields {
        nodes.iter().map(|node| node.field.clone()).collect()
    }

    /// Appends the leaves at or under `nodes`.
    pub(crate) fn leaves<'a>(nodes: &'a [Self], found: &mut Vec<&'a Self>) {
        for node in nodes {
            match &node.kind {
                Kind::Leaf => found.push(node),
                Kind::Struct(fields) => Self::leaves(fields, found),
                Kind::List(element) => Self::leaves(std::slice::from_ref(element), found),
            }
        }
    }

    fn edit(mut self, edit: impl FnOnce(Field) -> Field) -> Self {
        self.field = edit(Arc::unwrap_or_clone(self.field)).into();
        self
    }
}

pub(crate) struct Plan<'a> {
    schema: &'a Schema,
    /// In ascending order.
    columns: &'a [usize],
    pub(crate) views: bool,
    pub(crate) int96_unit: Option<TimeUnit>,
    /// Whether the parts of lists and maps take their names from the hints.
    pub(crate) restores_names: bool,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(schema: &'a Schema, columns: &'a [usize]) -> Result<Self> {
        (columns.iter()).try_for_each(|&column| check_depth(schema.find(column)?))?;
        Ok(Self {
            schema,
            columns,
            views: false,
            int96_unit: None,
            restores_names: false,
        })
    }

    /// The top-level fields that have a selected column.
    pub(crate) fn nodes(&self, hints: Option<&Fields>) -> Vec<Node> {
        self.children(self.schema.shape().fields(), hints)
    }

    fn children(&self, shapes: &[Shape], hints: Option<&Fields>) -> Vec<Node> {
        let hints = hints.map_or(&[][..], |hints| &hints[..]);
        if (hints.iter().map(|it| it.name())).eq(shapes.iter().map(|it| &it.name)) {
            let child = |(shape, hint)| self.node(shape, Some(hint));
            return shapes.iter().zip(hints).filter_map(child).collect();
        }
        // A tool has changed the fields and copied the metadata. A repeated name tells nothing.
        let mut named = HashMap::new();
        for hint in hints {
            (named.entry(hint.name()).and_modify(|it| *it = None)).or_insert(Some(hint));
        }
        let child = |shape: &Shape| self.node(shape, named.get(&shape.name).copied().flatten());
        shapes.iter().filter_map(child).collect()
    }

    fn node(&self, shape: &Shape, hint: Option<&FieldRef>) -> Option<Node> {
        let position = |column| self.columns.partition_point(|&other| other < column);
        let positions = position(shape.columns.start)..position(shape.columns.end);
        if positions.is_empty() {
            return None;
        }
        let hinted = hint.map(|hint| hint.data_type());
        let (data_type, kind, hint_fits) = match &shape.kind {
            ShapeKind::Leaf(column) => {
                let (data_type, fits) = self.leaf(self.schema.columns().get(*column)?, hinted);
                (data_type, Kind::Leaf, fits)
            }
            ShapeKind::Struct(fields) => {
                let nodes = self.children(fields, hinted.and_then(struct_fields));
                let fits = matches!(hinted, Some(DataType::Struct(_)));
                let data_type = DataType::Struct(Node::fields(&nodes));
                (data_type, Kind::Struct(nodes), fits)
            }
            ShapeKind::List { element, .. } => {
                list(self.part(element, hinted.and_then(list_element))?, hinted)
            }
            ShapeKind::Map { .. } => self.map(shape, hinted)?,
        };

        let mut metadata = hint.map(|hint| hint.metadata().clone()).unwrap_or_default();
        let is_whole = positions.len() == shape.columns.len();
        if !hint_fits || !is_whole {
            metadata.remove(EXTENSION_TYPE_NAME_KEY);
            metadata.remove(EXTENSION_TYPE_METADATA_KEY);
        }
        let extension = match shape.logical_type {
            Some(LogicalType::Uuid) => Some(UUID),
            Some(LogicalType::Json) => Some(JSON),
            Some(LogicalType::Variant { version: 1 }) if is_whole => Some(VARIANT),
            _ => None,
        };
        if let Some(name) = extension.filter(|_| !hint_fits) {
            metadata.insert(EXTENSION_TYPE_NAME_KEY, name);
            if name != UUID {
                metadata.insert(EXTENSION_TYPE_METADATA_KEY, "");
            }
        }
        if let Some(LogicalType::Time { utc, .. }) = shape.logical_type {
            if !utc {
                metadata.remove(UTC);
            } else if !metadata.contains_key(UTC) {
                metadata.insert(UTC, "");
            }
        }
        if let Some(id) = shape.id {
            metadata.insert(FIELD_ID, id.to_string());
        }
        let is_nullable = shape.nullable || data_type.is_null();
        let is_ordered = hint.and_then(|hint| hint.dict_is_ordered());
        let field = Field::new(&shape.name, data_type, is_nullable)
            .with_dict_is_ordered(is_ordered.unwrap_or(false))
            .with_metadata(metadata);
        Some(Node {
            field: field.into(),
            level: shape.definition_level,
            column: positions.start,
            kind,
        })
    }

    /// The type, and whether it is what `hint` says.
    fn leaf(&self, column: &Column, hint: Option<&DataType>) -> (DataType, bool) {
        use DataType::*;
        let data_type = match hint {
            Some(hint) => leaf_types::hinted(column, hint),
            None => leaf_types::plain(column),
        };
        let fits = hint == Some(&data_type);
        let int96_unit =
            (self.int96_unit).filter(|_| column.physical_type() == PhysicalType::Int96);
        let data_type = match (data_type, int96_unit) {
            (Timestamp(_, zone), Some(unit)) => Timestamp(unit, zone),
            (Dictionary(_, values), Some(unit)) => match *values {
                Timestamp(_, zone) => Timestamp(unit, zone),
                _ => Timestamp(unit, None),
            },
            (Utf8 | LargeUtf8, _) if self.views => Utf8View,
            (Binary | LargeBinary, _) if self.views => BinaryView,
            (other, _) => other,
        };
        (data_type, fits)
    }

    /// An element, a key or a value.
    fn part(&self, shape: &Shape, hint: Option<&FieldRef>) -> Option<Node> {
        Some(self.renamed(self.node(shape, hint)?, hint))
    }

    fn renamed(&self, node: Node, hint: Option<&FieldRef>) -> Node {
        match hint.filter(|_| self.restores_names) {
            Some(hint) => node.edit(|field| field.with_name(hint.name())),
            None => node,
        }
    }

    fn map(&self, shape: &Shape, hinted: Option<&DataType>) -> Option<(DataType, Kind, bool)> {
        let ShapeKind::Map {
            element_level,
            entries_name,
            key,
            value,
            ..
        } = &shape.kind
        else {
            return None;
        };
        let (hint, is_sorted) = match hinted {
            Some(DataType::Map(entries, is_sorted)) => (Some(entries), *is_sorted),
            _ => (None, false),
        };
        let pair = hint.and_then(|entries| struct_fields(entries.data_type()));
        let part = |shape, index| self.part(shape, pair.and_then(|pair| pair.get(index)));
        let (key, value) = match (part(key, 0), value.as_ref().and_then(|it| part(it, 1))) {
            (Some(key), Some(value)) => (key.edit(|key| key.with_nullable(false)), value),
            // Arrow has no map without values.
            (key, value) => return Some(list(key.or(value)?, None)),
        };
        let (column, pair) = (key.column, vec![key, value]);
        let field = Field::new_struct(entries_name, Node::fields(&pair), false)
            .with_metadata(hint.map(|hint| hint.metadata().clone()).unwrap_or_default());
        let entries = Node {
            field: field.into(),
            level: *element_level,
            column,
            kind: Kind::Struct(pair),
        };
        let entries = self.renamed(entries, hint);
        let data_type = DataType::Map(entries.field.clone(), is_sorted);
        Some((data_type, Kind::List(entries.into()), hint.is_some()))
    }
}

fn struct_fields(data_type: &DataType) -> Option<&Fields> {
    match data_type {
        DataType::Struct(fields) => Some(fields),
        _ => None,
    }
}

fn list(element: Node, hinted: Option<&DataType>) -> (DataType, Kind, bool) {
    use DataType::*;
    let field = element.field.clone();
    let data_type = match hinted {
        Some(LargeList(_)) => LargeList(field),
        Some(ListView(_)) => ListView(field),
        Some(LargeListView(_)) => LargeListView(field),
        Some(&FixedSizeList(_, size @ 0..)) => FixedSizeList(field, size),
        _ => List(field),
    };
    let fits = hinted.is_some_and(|hinted| list_element(hinted).is_some());
    (data_type, Kind::List(element.into()), fits)
}
