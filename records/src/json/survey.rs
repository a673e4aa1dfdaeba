//! The types that some JSON values call for.

use std::mem;

use hashbrown::HashMap;
use parqodec::schema::{Field, LogicalType, Repetition};
use parqodec::{Error, Result, Schema};

use super::framing::Layout;
use super::scanner::Scanner;
use super::trouble::Parsed;
use crate::infer::{Block, Scalar, ScalarType, check_table};

/// An object inside a row becomes a map if it has more different keys, or more columns.
const MOST_KEYS: usize = 500;
const MOST_COLUMNS: usize = 5000;
/// What lies deeper is kept as JSON, since other readers limit the depth of a schema.
const DEEPEST: usize = 32;

#[derive(Debug, Default)]
enum Type {
    #[default]
    Null,
    Boolean,
    Number(Scalar),
    String(Scalar),
    List(Box<Type>),
    Struct(Survey),
    Map(Box<Type>),
    Mixed,
}

/// What some objects hold, with the keys in the order in which they were first seen.
#[derive(Debug, Default)]
struct Survey {
    fields: Vec<(Box<str>, Type)>,
    by_name: HashMap<String, usize>,
}

/// What some rows hold, and their size.
#[derive(Debug, Default)]
pub(super) struct Census {
    survey: Survey,
    rows: u64,
    bytes: u64,
}

impl Census {
    pub(super) fn of(block: &Block, layout: Layout) -> Result<Self> {
        let mut survey = Survey::default();
        let portion = layout.for_each_row(block, |json| survey.object(json, 0).map(|()| true));
        Ok(Self {
            survey,
            rows: portion.map_err(|fault| fault.error)?.rows as u64,
            bytes: block.bytes().len() as u64,
        })
    }

    /// Adds the rows that follow these.
    pub(super) fn append(&mut self, later: Self) -> Result<()> {
        self.survey.join(later.survey);
        self.rows = self.rows.saturating_add(later.rows);
        self.bytes = self.bytes.saturating_add(later.bytes);
        check_table(self.survey.settle(), 0, 0)
    }

    /// The schema, and what each of its columns held.
    pub(super) fn finish(self) -> Result<(Schema, Vec<Scalar>)> {
        if self.survey.fields.is_empty() {
            let cause = "no row has a key, so there are no columns to infer";
            return Err(Error::invalid_input(cause));
        }
        let mut samples = Vec::new();
        let fields = self.survey.fields(&mut samples);
        check_table(samples.len(), self.rows, self.bytes)?;
        Ok((Schema::new("schema", fields)?, samples))
    }
}

impl Survey {
    fn object(&mut self, json: &mut Scanner<'_>, depth: usize) -> Parsed<()> {
        let (mut has_more, mut next) = (json.open(b'}'), 0);
        while has_more {
            let key = json.key()?;
            if self.fields.get(next).is_none_or(|(name, _)| **name != *key) {
                next = self.index(&key);
            }
            if let Some((_, field)) = self.fields.get_mut(next) {
                (field.value(json, depth.wrapping_add(1))).map_err(|it| it.in_field(&key))?;
            }
            (has_more, next) = (json.more(b'}')?, next.wrapping_add(1));
        }
        Ok(())
    }

    fn index(&mut self, key: &str) -> usize {
        *self.by_name.entry_ref(key).or_insert_with(|| {
            self.fields.push((key.into(), Type::Null));
            self.fields.len().wrapping_sub(1)
        })
    }

    fn join(&mut self, other: Self) {
        for (name, later) in other.fields {
            let index = self.index(&name);
            if let Some((_, field)) = self.fields.get_mut(index) {
                field.join(later);
            }
        }
    }

    fn settle(&mut self) -> usize {
        self.fields.iter_mut().map(|(_, it)| it.settle()).sum()
    }

    fn fields(&self, samples: &mut Vec<Scalar>) -> Vec<Field> {
        Vec::from_iter(self.fields.iter().map(|(name, it)| it.field(name, samples)))
    }

    /// What all values have in common.
    fn into_values(self) -> Type {
        let mut all = Type::Null;
        self.fields.into_iter().for_each(|(_, it)| all.join(it));
        all
    }
}

impl Type {
    fn value(&mut self, json: &mut Scanner<'_>, depth: usize) -> Parsed<()> {
        match (json.peek(), &mut *self) {
            (b'n', _) => _ = json.word("null")?,
            (b'[', Self::Null) if depth < DEEPEST => {
                *self = Self::List(Box::default());
                self.value(json, depth)?;
            }
            (b'{', Self::Null) if depth < DEEPEST => {
                *self = Self::Struct(Survey::default());
                self.value(json, depth)?;
            }
            (b'[', Self::List(element)) => {
                let (mut has_more, mut position) = (json.open(b']'), 0_usize);
                while has_more {
                    (element.value(json, depth.wrapping_add(1)))
                        .map_err(|it| it.in_element(position))?;
                    (has_more, position) = (json.more(b']')?, position.wrapping_add(1));
                }
            }
            (b'{', Self::Struct(survey)) => {
                survey.object(json, depth)?;
                if survey.fields.len() > MOST_KEYS {
                    *self = Self::Map(mem::take(survey).into_values().into());
                }
            }
            (b'{', Self::Map(values)) => {
                let mut has_more = json.open(b'}');
                while has_more {
                    let key = json.key()?;
                    (values.value(json, depth.wrapping_add(1))).map_err(|it| it.in_field(&key))?;
                    has_more = json.more(b'}')?;
                }
            }
            (b'[' | b'{', _) | (_, Self::Mixed) => {
                json.value(true)?;
                *self = Self::Mixed;
            }
            (b'"', Self::String(Scalar::Text)) => _ = json.string()?,
            (b'"', _) => self.join(Self::String(Scalar::of_string(&json.string()?))),
            (first @ (b't' | b'f'), _) => {
                json.word(if first == b't' { "true" } else { "false" })?;
                self.join(Self::Boolean);
            }
            (_, Self::Number(all)) => *all = all.join(Scalar::of_number(json.number()?)),
            _ => self.join(Self::Number(Scalar::of_number(json.number()?))),
        }
        Ok(())
    }

    fn join(&mut self, other: Self) {
        match (&mut *self, other) {
            (_, Self::Null) | (Self::Boolean, Self::Boolean) => {}
            (Self::Null, other) => *self = other,
            (Self::Number(a), Self::Number(b)) | (Self::String(a), Self::String(b)) => {
                *a = a.join(b)
            }
            (Self::List(a), Self::List(b)) | (Self::Map(a), Self::Map(b)) => a.join(*b),
            (Self::Struct(a), Self::Struct(b)) => a.join(b),
            (Self::Map(a), Self::Struct(b)) => a.join(b.into_values()),
            (Self::Struct(a), Self::Map(b)) => {
                let mut values = mem::take(a).into_values();
                values.join(*b);
                *self = Self::Map(values.into());
            }
            _ => *self = Self::Mixed,
        }
    }

    /// Turns the structs that have grown too large into maps, and returns the columns.
    fn settle(&mut self) -> usize {
        match self {
            Self::List(inner) => inner.settle(),
            Self::Map(inner) => inner.settle().saturating_add(1),
            Self::Struct(survey) => {
                let columns = survey.settle();
                let keys = survey.fields.len();
                if keys <= MOST_KEYS && (columns <= MOST_COLUMNS || keys == 1) {
                    return usize::max(columns, 1);
                }
                *self = Self::Map(mem::take(survey).into_values().into());
                self.settle()
            }
            _ => 1,
        }
    }

    fn field(&self, name: &str, samples: &mut Vec<Scalar>) -> Field {
        let scalar = match self {
            Self::List(element) => {
                return Field::list(
                    name,
                    Repetition::Optional,
                    element.field("element", samples),
                );
            }
            Self::Struct(survey) if !survey.fields.is_empty() => {
                return Field::group(name, Repetition::Optional, survey.fields(samples));
            }
            Self::Map(values) => {
                let key = Self::Null
                    .field("key", samples)
                    .with_repetition(Repetition::Required);
                return Field::map(
                    name,
                    Repetition::Optional,
                    key,
                    values.field("value", samples),
                );
            }
            Self::Null => Some(Scalar::Null),
            Self::Boolean => Some(Scalar::Boolean),
            Self::String(scalar) => Some(*scalar),
            Self::Number(scalar) => Some(*scalar).filter(|it| it.resolve() != ScalarType::Text),
            // Few readers take a group without fields.
            Self::Struct(_) | Self::Mixed => None,
        };
        samples.push(match self {
            Self::Struct(_) => Scalar::Null,
            _ => scalar.unwrap_or(Scalar::Text),
        });
        match scalar {
            Some(scalar) => scalar.resolve().field(name),
            None => ScalarType::Text
                .field(name)
                .with_logical_type(LogicalType::Json),
        }
    }
}
