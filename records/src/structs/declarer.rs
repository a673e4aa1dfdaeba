//! The schema of a type.

use std::fmt;

use parqodec::schema::{Field, LogicalType, PhysicalType, Repetition};
use parqodec::{ColumnOptions, EncodingChoice, Error, Result, Schema, StatisticsLevel};

use super::ToParquet;
use super::naming::type_name;
use crate::Declaration;

/// What `#[parquet(..)]` says of a field.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each is the attribute of its name")]
pub struct Attributes {
    /// A newtype's field has none.
    pub name: Option<&'static str>,
    pub field_id: Option<i32>,
    pub logical_type: Option<&'static str>,
    pub encoding: Option<EncodingChoice>,
    pub codec: Option<&'static str>,
    pub omit_stats: bool,
}

/// Numbers the columns of a type, and gathers their settings.
#[derive(Debug, Default)]
pub struct Declarer {
    path: Vec<&'static str>,
    columns: usize,
    settings: Vec<(usize, ColumnOptions)>,
}

pub(super) fn declare<T: ToParquet + ?Sized>() -> Result<Declaration> {
    let () = T::RECURSIVE_TYPES_HAVE_NO_SCHEMA;
    let mut declarer = Declarer::default();
    let root = T::declare(None, &mut declarer)?;
    let is_list = matches!(
        root.logical_type(),
        Some(LogicalType::List | LogicalType::Map)
    );
    if is_list || !root.is_group() || root.repetition() != Repetition::Required {
        let name = type_name::<T>();
        return Err(Error::invalid_input(format_args!(
            "a row must be a struct, not {name}"
        )));
    }
    Ok(Declaration {
        schema: Schema::new(root.name(), root.fields().iter().cloned())?,
        columns: declarer.settings,
    })
}

/// `outer`, or else the annotation that `text` spells.
pub(super) fn annotation(
    outer: Option<LogicalType>,
    text: Option<&str>,
) -> Result<Option<LogicalType>> {
    let parse = |text: &str| {
        (text.parse())
            .map_err(|error| Error::invalid_input(format_args!("logical_type {text:?}: {error}")))
    };
    Ok(outer.or(text.map(parse).transpose()?))
}

impl Declarer {
    /// A field of a struct, or that of a newtype, which passes on `outer`.
    pub fn field<T: ToParquet + ?Sized>(
        &mut self,
        attributes: Attributes,
        outer: Option<LogicalType>,
    ) -> Result<Field> {
        self.path.extend(attributes.name);
        let (first_column, first_setting) = (self.columns, self.settings.len());
        let mut field = T::declare(self.annotation(outer, attributes.logical_type)?, self)?;
        let options = options(attributes).map_err(|error| self.error(error))?;
        if options != ColumnOptions::new() {
            // Later settings win, so those of the fields within must follow.
            let settings = (first_column..self.columns).map(|column| (column, options));
            self.settings.splice(first_setting..first_setting, settings);
        }
        if let Some(name) = attributes.name {
            self.path.pop();
            field = field.with_name(name);
        }
        let id = attributes.field_id.or(field.id());
        Ok(field.with_id(id))
    }

    /// `outer`, or else the annotation that `text` spells.
    pub fn annotation(
        &self,
        outer: Option<LogicalType>,
        text: Option<&str>,
    ) -> Result<Option<LogicalType>> {
        annotation(outer, text).map_err(|error| self.error(error))
    }

    /// A struct.
    pub fn group(name: &str, annotation: Option<LogicalType>, fields: &[Field]) -> Field {
        Field::group(name, Repetition::Required, fields.iter().cloned())
            .with_logical_type(annotation)
    }

    pub(super) fn leaf(
        &mut self,
        physical: PhysicalType,
        annotation: Option<LogicalType>,
    ) -> Field {
        self.columns += 1;
        Field::required("", physical).with_logical_type(annotation)
    }

    pub(crate) fn error(&self, cause: impl fmt::Display) -> Error {
        match self.path.join(".").as_str() {
            "" => Error::invalid_input(cause),
            path => Error::invalid_input(format_args!("field {path}: {cause}")),
        }
    }
}

fn options(attributes: Attributes) -> Result<ColumnOptions> {
    let mut options = ColumnOptions::new();
    if let Some(encoding) = attributes.encoding {
        options = options.encoding(encoding);
    }
    if let Some(codec) = attributes.codec {
        options = options.compression(codec.parse()?);
    }
    if attributes.omit_stats {
        options = options.statistics(StatisticsLevel::None);
    }
    Ok(options)
}
