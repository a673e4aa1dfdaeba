//! What is prepared for each node of a schema's shape.

use hashbrown::HashMap;
use parqodec::Schema;
use parqodec::schema::{LogicalType, Shape, ShapeKind};

use super::leaf::Leaf;
use super::scanner::word_at;
use crate::LogicalValue;
use crate::infer::Scalar;

#[derive(Debug)]
pub(super) enum Node {
    Leaf(Leaf),
    Struct(Fields),
    List(Box<Node>),
    /// The fields are `key` and `value`.
    Map(Fields),
    Variant,
    /// The value of a map that has only keys.
    Nothing,
}

#[derive(Debug)]
pub(super) struct Fields {
    pub(super) all: Vec<Field>,
    /// The first field of each name.
    pub(super) by_name: HashMap<Box<str>, usize>,
}

#[derive(Debug)]
pub(super) struct Field {
    pub(super) name: Box<str>,
    pub(super) key: Key,
    /// The next field of the same name.
    pub(super) twin: Option<usize>,
    pub(super) node: Node,
}

/// A name as it is most likely written, with its quotes and its colon.
#[derive(Debug)]
pub(super) struct Key {
    text: Vec<u8>,
    /// The first 24 bytes, each word with a mask of those that the text has.
    head: [(u64, u64); 3],
}

/// What decides how the leaves are read.
pub(super) struct Planner<'a> {
    pub(super) schema: &'a Schema,
    /// If the schema is inferred from only some rows, what each column held in those.
    pub(super) samples: &'a [Scalar],
    pub(super) inline_json: bool,
    pub(super) can_restart: bool,
}

impl Planner<'_> {
    pub(super) fn node(&self, shape: &Shape) -> Node {
        match &shape.kind {
            &ShapeKind::Leaf(index) => (self.schema.columns().get(index))
                .map(|column| Leaf::new(column, self))
                .map_or(Node::Nothing, Node::Leaf),
            _ if matches!(shape.logical_type, Some(LogicalType::Variant { .. })) => Node::Variant,
            ShapeKind::Struct(_) => Node::Struct(self.fields(shape)),
            ShapeKind::List { element, .. } => Node::List(self.node(element).into()),
            ShapeKind::Map { key, value, .. } => {
                let value = value.as_ref().map_or(Node::Nothing, |it| self.node(it));
                Node::Map(Fields::new([("key", self.node(key)), ("value", value)]))
            }
        }
    }

    pub(super) fn fields(&self, shape: &Shape) -> Fields {
        Fields::new((shape.fields().iter()).map(|field| (field.name.as_str(), self.node(field))))
    }
}

impl Fields {
    fn new<'a>(nodes: impl IntoIterator<Item = (&'a str, Node)>) -> Self {
        let mut all = Vec::from_iter(nodes.into_iter().map(|(name, node)| Field {
            name: name.into(),
            key: Key::new(name),
            twin: None,
            node,
        }));
        let mut by_name = HashMap::new();
        for (index, field) in all.iter_mut().enumerate().rev() {
            field.twin = by_name.insert(field.name.clone(), index);
        }
        Self { all, by_name }
    }
}

impl Key {
    fn new(name: &str) -> Self {
        let mut text = Vec::new();
        LogicalValue::Text(name).write_json(&mut text);
        text.push(b':');
        let mask = vec![0xff; text.len()];
        let head = [0, 8, 16].map(|at| (word_at(&text, at), word_at(&mask, at)));
        Self { text, head }
    }

    /// Its length, if `json` starts with it.
    #[inline(always)]
    pub(super) fn length_in(&self, json: &[u8]) -> Option<usize> {
        let is_there = match json.first_chunk::<24>() {
            Some(start) if self.text.len() <= start.len() => {
                let words = start.as_chunks().0.iter().zip(self.head);
                let differences =
                    words.map(|(&bytes, (word, mask))| u64::from_le_bytes(bytes) & mask ^ word);
                differences.fold(0, |all, bits| all | bits) == 0
            }
            _ => json.starts_with(&self.text),
        };
        is_there.then_some(self.text.len())
    }
}
