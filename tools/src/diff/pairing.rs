//! Which column of one schema is which of the other, and how the schemas differ.

use std::collections::{HashMap, VecDeque};
use std::fmt::{self, Write};

use parqodec::schema::{Column, LogicalType, Quoted, Shape, ShapeKind, is_hidden};
use parqodec::{Reader, Schema};

use super::equality::are_comparable;
use crate::rewrite::agreement::annotation;
use crate::rewrite::metadata::arrow_disagreements;

/// One way in which the schemas differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchemaDifference {
    /// What differs.
    pub change: Change,
    /// The field, such as `items[].price`. It is empty for the root.
    pub path: String,
    /// What each file has, in words. `None` if it lacks the field.
    pub has: [Option<String>; 2],
}

/// The kind of a [`SchemaDifference`]. It displays as a word in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// Only A has the field.
    Missing,
    /// Only B has the field.
    Added,
    /// The fields that both have come in another order. Each side names its first that is out of
    /// step.
    Order,
    /// The field can be null in only one file.
    Nullability,
    /// The types differ, but their values are compared.
    Type,
    /// The types differ so much that their values are not compared.
    Incomparable,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// A step from a value to one within it.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Field(&'a str),
    Element,
}

/// `steps` as text, with `indices` for as many lists as they cover. As in a column's path, all
/// names are quoted or none. A place is one of two schemas, so any name that could mislead counts.
pub(super) fn spell(steps: &[Step<'_>], indices: &[u64]) -> String {
    let misleads =
        |name: &str| name.is_empty() || name.contains(|c| is_hidden(c) || ".[\"".contains(c));
    let quotes = (steps.iter()).any(|step| matches!(step, Step::Field(name) if misleads(name)));
    let (mut text, mut indices) = (String::new(), indices.iter());
    for (position, step) in steps.iter().enumerate() {
        let dot = if position > 0 { "." } else { "" };
        let _ = match step {
            Step::Field(name) if quotes => write!(text, "{dot}{}", Quoted(name)),
            Step::Field(name) => write!(text, "{dot}{name}"),
            Step::Element => match indices.next() {
                Some(index) => write!(text, "[{index}]"),
                None => write!(text, "[]"),
            },
        };
    }
    text
}

/// What a definition level says, in terms that hold for both files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    /// The value after this many steps is null.
    Null(usize),
    /// The list after this many steps is empty.
    Empty(usize),
    Value,
}

/// The same column in both files.
pub(super) struct Pair<'a> {
    pub(super) columns: [&'a Column; 2],
    pub(super) steps: Vec<Step<'a>>,
    /// By definition level.
    pub(super) levels: [Vec<Level>; 2],
    pub(super) is_comparable: bool,
}

pub(super) fn pair(schemas: [&Schema; 2]) -> (Vec<SchemaDifference>, Vec<Pair<'_>>) {
    let mut walk = Walk {
        schemas,
        steps: Vec::new(),
        levels: Default::default(),
        differences: Vec::new(),
        pairs: Vec::new(),
    };
    walk.fields(schemas.map(|schema| schema.shape().fields()));
    (walk.differences, walk.pairs)
}

/// Notes the fields whose stored values Arrow reads in other units, and does not compare them.
pub(super) fn set_units_apart(
    [a, b]: [&Reader; 2],
    differences: &mut Vec<SchemaDifference>,
    pairs: &mut [Pair<'_>],
) {
    let mut ours = HashMap::<_, _>::from_iter(arrow_disagreements(a, b));
    if ours.is_empty() {
        return;
    }
    let theirs = HashMap::<_, _>::from_iter(arrow_disagreements(b, a));
    for pair in pairs.iter_mut().filter(|pair| pair.is_comparable) {
        if let Some(&Step::Field(name)) = pair.steps.first()
            && let Some(other) = theirs.get(name)
        {
            pair.is_comparable = false;
            differences.extend(ours.remove(name).map(|own| SchemaDifference {
                change: Change::Incomparable,
                path: spell(&[Step::Field(name)], &[]),
                has: [Some(own), Some(other.clone())],
            }));
        }
    }
}

struct Walk<'a> {
    schemas: [&'a Schema; 2],
    steps: Vec<Step<'a>>,
    levels: [Vec<Level>; 2],
    differences: Vec<SchemaDifference>,
    pairs: Vec<Pair<'a>>,
}

impl<'a> Walk<'a> {
    /// Fields with the same name are matched in their order.
    fn fields(&mut self, [a, b]: [&'a [Shape]; 2]) {
        let mut by_name = HashMap::<&str, VecDeque<usize>>::new();
        for (position, field) in b.iter().enumerate() {
            by_name.entry(&field.name).or_default().push_back(position);
        }
        let mut matched = Vec::new();
        for field in a {
            let position = by_name.get_mut(&*field.name).and_then(VecDeque::pop_front);
            matched.extend(position);
            self.field(&field.name, [Some(field), position.map(|at| &b[at])]);
        }
        let mut added = Vec::from_iter(by_name.into_values().flatten());
        added.sort_unstable();
        for position in added {
            self.field(&b[position].name, [None, Some(&b[position])]);
        }
        let mut sorted = matched.clone();
        sorted.sort_unstable();
        if let Some((&ours, &theirs)) = matched.iter().zip(&sorted).find(|(x, y)| x != y) {
            let [ours, theirs] = [ours, theirs].map(|at| spell(&[Step::Field(&b[at].name)], &[]));
            let order = |first: &str, second: &str| Some(format!("{first} before {second}"));
            self.note(
                Change::Order,
                [order(&ours, &theirs), order(&theirs, &ours)],
            );
        }
    }

    fn field(&mut self, name: &'a str, shapes: [Option<&'a Shape>; 2]) {
        self.steps.push(Step::Field(name));
        match shapes {
            [Some(a), Some(b)] => self.value([a, b]),
            [Some(_), None] => self.note_types(Change::Missing, shapes),
            [None, Some(_)] => self.note_types(Change::Added, shapes),
            [None, None] => {}
        }
        self.steps.pop();
    }

    fn value(&mut self, shapes: [&'a Shape; 2]) {
        let outer = self.levels.each_ref().map(Vec::len);
        if shapes[0].nullable != shapes[1].nullable {
            let word = |shape: &Shape| {
                if shape.nullable {
                    "optional"
                } else {
                    "required"
                }
            };
            self.note(Change::Nullability, shapes.map(|s| Some(word(s).into())));
        }
        for (levels, shape) in self.levels.iter_mut().zip(shapes) {
            levels.extend(shape.nullable.then_some(Level::Null(self.steps.len())));
        }
        self.contents(shapes);
        for (levels, length) in self.levels.iter_mut().zip(outer) {
            levels.truncate(length);
        }
    }

    fn contents(&mut self, shapes: [&'a Shape; 2]) {
        use ShapeKind::{Leaf, List, Struct};
        match shapes.map(|shape| &shape.kind) {
            [&Leaf(a), &Leaf(b)] => self.leaf(shapes, [a, b]),
            [Struct(a), Struct(b)] => {
                if shapes[0].logical_type != shapes[1].logical_type {
                    self.note_types(Change::Type, shapes.map(Some));
                }
                self.fields([a, b]);
            }
            [List { element: a, .. }, List { element: b, .. }] => {
                self.elements(|walk| walk.value([a, b]));
            }
            _ => {
                let [Some(a), Some(b)] = [0, 1].map(|side| entry(shapes[side], shapes[1 - side]))
                else {
                    return self.note_types(Change::Incomparable, shapes.map(Some));
                };
                // A map with optional keys is no valid map, and gets written as a list.
                let [is_a_map, is_b_map] = shapes.map(|s| matches!(s.kind, ShapeKind::Map { .. }));
                if is_a_map != is_b_map && !(a.0.nullable && b.0.nullable) {
                    self.note_types(Change::Type, shapes.map(Some));
                }
                self.elements(|walk| {
                    walk.field("key", [Some(a.0), Some(b.0)]);
                    walk.field("value", [a.1, b.1]);
                });
            }
        }
    }

    fn elements(&mut self, visit: impl FnOnce(&mut Self)) {
        for levels in &mut self.levels {
            levels.push(Level::Empty(self.steps.len()));
        }
        self.steps.push(Step::Element);
        visit(self);
        self.steps.pop();
    }

    fn leaf(&mut self, shapes: [&'a Shape; 2], indices: [usize; 2]) {
        let columns = [0, 1].map(|side| &self.schemas[side].columns()[indices[side]]);
        let [a, b] = columns.map(|column| (column.physical_type(), annotation(column.field())));
        let is_comparable = a == b || are_comparable(columns);
        if !is_comparable {
            self.note_types(Change::Incomparable, shapes.map(Some));
        } else if a != b {
            self.note_types(Change::Type, shapes.map(Some));
        }
        self.pairs.push(Pair {
            columns,
            steps: self.steps.clone(),
            levels: (self.levels.each_ref()).map(|own| [own, &[Level::Value][..]].concat()),
            is_comparable,
        });
    }

    fn note_types(&mut self, change: Change, shapes: [Option<&Shape>; 2]) {
        let has = [0, 1].map(|side| Some(type_of(shapes[side]?, self.schemas[side])));
        self.note(change, has);
    }

    fn note(&mut self, change: Change, has: [Option<String>; 2]) {
        let path = spell(&self.steps, &[]);
        (self.differences).push(SchemaDifference { change, path, has });
    }
}

/// The key and the value of a map, or of a list of pairs that are named like those of `other`.
fn entry<'a>(shape: &'a Shape, other: &Shape) -> Option<(&'a Shape, Option<&'a Shape>)> {
    match (&shape.kind, &other.kind) {
        (ShapeKind::Map { key, value, .. }, _) => Some((key, value.as_deref())),
        (ShapeKind::List { element, .. }, ShapeKind::Map { key, value, .. }) => {
            let ([a, b], false) = (element.fields(), element.nullable) else {
                return None;
            };
            let names = [&*key.name, value.as_ref().map_or("value", |own| &*own.name)];
            let fits = |own: [&str; 2]| own == names || own == ["key", "value"];
            let found = [(a, b), (b, a)]
                .into_iter()
                .find(|(a, b)| fits([&*a.name, &*b.name]));
            found.map(|(key, value)| (key, Some(value)))
        }
        _ => None,
    }
}

fn type_of(shape: &Shape, schema: &Schema) -> String {
    let annotated = |base: &dyn fmt::Display, annotation: Option<&LogicalType>| match annotation {
        Some(annotation) => format!("{base} ({annotation})"),
        None => base.to_string(),
    };
    let annotation = shape.logical_type.as_ref();
    match shape.kind {
        ShapeKind::Leaf(index) => {
            let column = &schema.columns()[index];
            annotated(&column.physical_type(), column.field().logical_type())
        }
        ShapeKind::Struct(_) => annotated(&"struct", annotation),
        ShapeKind::List { .. } => "list".into(),
        ShapeKind::Map { .. } => "map".into(),
    }
}
