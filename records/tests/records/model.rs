//! A shredder that shares nothing with the crate. It makes up rows from a series of choices.

use parqodec::Schema;
use serde_json::{Map, Value, json};

use crate::Entries;

#[derive(Clone, Debug)]
pub(crate) enum Type {
    Leaf,
    Struct(Vec<Field>),
    /// The three-level LIST.
    List(Box<Field>),
    /// The two-level LIST.
    LegacyList,
    Map(Option<Box<Field>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Occurs {
    Required,
    Optional,
    Repeated,
}

#[derive(Clone, Debug)]
pub(crate) struct Field(pub(crate) Occurs, pub(crate) Type);

pub(crate) fn schema(fields: &[Field]) -> Schema {
    format!("message m {{ {} }}", declare(fields))
        .parse()
        .unwrap()
}

fn declare(fields: &[Field]) -> String {
    let declare = |(n, field): (usize, &Field)| field.declare(&format!("f{n}"));
    fields.iter().enumerate().map(declare).collect()
}

impl Field {
    fn declare(&self, name: &str) -> String {
        let (annotation, body) = match &self.1 {
            Type::Leaf => return format!("{:?} int32 {name};", self.0),
            Type::Struct(fields) => ("", declare(fields)),
            Type::List(element) => {
                let element = element.declare("element");
                ("(LIST)", format!("repeated group list {{ {element} }}"))
            }
            Type::LegacyList => ("(LIST)", "repeated int32 array;".to_owned()),
            Type::Map(value) => {
                let value = value.as_ref().map_or(String::new(), |v| v.declare("v"));
                let entries = format!("repeated group map {{ required int32 k; {value} }}");
                ("(MAP)", entries)
            }
        };
        format!("{:?} group {name} {annotation} {{ {body} }}", self.0)
    }
}

impl Type {
    fn leaves(&self) -> usize {
        match self {
            Self::Leaf | Self::LegacyList | Self::Map(None) => 1,
            Self::Struct(fields) => fields.iter().map(|field| field.1.leaves()).sum(),
            Self::List(element) => element.1.leaves(),
            Self::Map(Some(value)) => 1 + value.1.leaves(),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Place {
    column: usize,
    repetition: u8,
    definition: u8,
    repeated_fields: u8,
}

pub(crate) struct Shredder<C> {
    pub(crate) columns: Vec<Entries>,
    values: Vec<i32>,
    /// The columns that the JSON has.
    selected: Vec<usize>,
    /// Gives a number below its argument.
    choose: C,
}

impl<C: FnMut(usize) -> usize> Shredder<C> {
    pub(crate) fn new(columns: usize, selected: &[usize], choose: C) -> Self {
        Self {
            columns: vec![Vec::new(); columns],
            values: vec![0; columns],
            selected: selected.to_vec(),
            choose,
        }
    }

    pub(crate) fn row(&mut self, fields: &[Field]) -> Value {
        self.value(&Type::Struct(fields.to_vec()), Place::default())
    }

    fn field(&mut self, Field(occurs, r#type): &Field, mut at: Place) -> Value {
        match occurs {
            Occurs::Required => self.value(r#type, at),
            Occurs::Optional if (self.choose)(4) == 0 => self.absent(r#type, at, Value::Null),
            Occurs::Optional => {
                at.definition += 1;
                self.value(r#type, at)
            }
            Occurs::Repeated => self.repeat(r#type, at, |this, at| this.value(r#type, at)),
        }
    }

    fn value(&mut self, r#type: &Type, mut at: Place) -> Value {
        match r#type {
            Type::Leaf => {
                self.columns[at.column].push((at.repetition, at.definition));
                self.values[at.column] += 1;
                json!(self.values[at.column] - 1)
            }
            Type::Struct(fields) => {
                let mut object = Map::new();
                for (n, field) in fields.iter().enumerate() {
                    self.member(&mut object, format!("f{n}"), field, &mut at);
                }
                object.into()
            }
            Type::List(element) => self.repeat(r#type, at, |this, at| this.field(element, at)),
            Type::LegacyList => self.field(&Field(Occurs::Repeated, Type::Leaf), at),
            Type::Map(value) => self.repeat(r#type, at, |this, mut at| {
                let (mut entry, key) = (Map::new(), Field(Occurs::Required, Type::Leaf));
                this.member(&mut entry, "key".into(), &key, &mut at);
                match value {
                    Some(value) => this.member(&mut entry, "value".into(), value, &mut at),
                    None => drop(entry.insert("value".into(), Value::Null)),
                }
                entry.into()
            }),
        }
    }

    fn member(
        &mut self,
        object: &mut Map<String, Value>,
        name: String,
        field: &Field,
        at: &mut Place,
    ) {
        let (value, columns) = (
            self.field(field, *at),
            at.column..at.column + field.1.leaves(),
        );
        if self.selected.iter().any(|column| columns.contains(column)) {
            object.insert(name, value);
        }
        at.column = columns.end;
    }

    fn repeat(
        &mut self,
        r#type: &Type,
        mut at: Place,
        element: impl Fn(&mut Self, Place) -> Value,
    ) -> Value {
        let count = (self.choose)(4);
        if count == 0 {
            return self.absent(r#type, at, json!([]));
        }
        at.definition += 1;
        at.repeated_fields += 1;
        let next = |_| {
            let value = element(self, at);
            at.repetition = at.repeated_fields;
            value
        };
        (0..count).map(next).collect()
    }

    fn absent(&mut self, r#type: &Type, at: Place, value: Value) -> Value {
        for column in &mut self.columns[at.column..][..r#type.leaves()] {
            column.push((at.repetition, at.definition));
        }
        value
    }
}
