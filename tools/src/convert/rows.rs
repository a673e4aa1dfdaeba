//! The rows of all inputs, as one source.

use parqodec::{Batch, Error, Result, Schema};
use parqodec_records::{BatchSource, CsvInference, CsvReader, JsonInference, JsonReader};

use super::content::Content;
use super::{Conversion, TextFormat, no_text};

/// Where the types of the columns come from.
pub(super) enum Types {
    Given(Schema),
    /// From the start of the only input.
    Sampled,
    /// From all rows.
    Csv(CsvInference),
    /// Likewise.
    Json(JsonInference),
}

impl Types {
    pub(super) fn schema(&self) -> Option<&Schema> {
        match self {
            Self::Given(schema) => Some(schema),
            Self::Sampled => None,
            Self::Csv(inference) => Some(inference.schema()),
            Self::Json(inference) => Some(inference.schema()),
        }
    }

    fn reader(&self, content: Content, conversion: &Conversion<'_>) -> Result<Reader> {
        let Content { text, format, .. } = content;
        if format == TextFormat::Json {
            let mut json = conversion.options.json.clone();
            json.can_restart = conversion.can_restart();
            return Ok(Reader::Json(Box::new(match (self, self.schema()) {
                (Self::Json(inference), _) => {
                    JsonReader::with_inference(text, inference.clone(), &json)
                }
                (_, Some(schema)) => JsonReader::with_schema(text, schema.clone(), &json),
                (_, None) => JsonReader::new(text, &json),
            }?)));
        }
        let csv = &conversion.csv_options(format);
        Ok(Reader::Csv(Box::new(match (self, self.schema()) {
            (Self::Csv(inference), _) => CsvReader::with_inference(text, inference.clone(), csv),
            (_, Some(schema)) => CsvReader::with_schema(text, schema.clone(), csv),
            (_, None) => CsvReader::new(text, csv),
        }?)))
    }
}

enum Reader {
    Csv(Box<CsvReader<'static>>),
    Json(Box<JsonReader<'static>>),
}

impl Reader {
    fn source(&mut self) -> &mut dyn BatchSource {
        match self {
            Self::Csv(reader) => reader.as_mut(),
            Self::Json(reader) => reader.as_mut(),
        }
    }

    fn outgrew_schema(&self) -> bool {
        match self {
            Self::Csv(reader) => reader.outgrew_schema(),
            Self::Json(reader) => reader.outgrew_schema(),
        }
    }
}

pub(super) struct Rows<'c, 'a> {
    conversion: &'c mut Conversion<'a>,
    types: Types,
    schema: Schema,
    /// `None` at the end.
    reader: Option<Reader>,
    next_input: usize,
    /// Whether the rows of this input had any value, once it had rows.
    has_values: Option<bool>,
    failure: Option<Error>,
}

impl<'c, 'a> Rows<'c, 'a> {
    pub(super) fn new(conversion: &'c mut Conversion<'a>, types: Types) -> Result<Self> {
        conversion.notices.clear();
        let mut next_input = 0;
        let content = conversion.open(&mut next_input)?;
        let mut reader = content
            .map(|content| types.reader(content, conversion))
            .transpose()?;
        let own = reader.as_mut().map(|reader| reader.source().schema());
        Ok(Self {
            schema: own.or(types.schema()).ok_or_else(no_text)?.clone(),
            conversion,
            types,
            reader,
            next_input,
            has_values: None,
            failure: None,
        })
    }

    /// Whether reading failed at a row that a schema from all rows would take, and can start again.
    pub(super) fn needs_second_attempt(&self) -> bool {
        self.outgrew_schema() && self.conversion.can_restart()
    }

    /// Whether all rows may call for other types than the first ones do, and can be read twice.
    pub(super) fn is_tentative(&self) -> bool {
        matches!(&self.reader, Some(Reader::Csv(reader)) if reader.is_tentative())
            && self.conversion.can_restart()
    }

    fn outgrew_schema(&self) -> bool {
        matches!(self.types, Types::Sampled)
            && self.reader.as_ref().is_some_and(Reader::outgrew_schema)
    }

    fn refill(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        while let Some(reader) = &mut self.reader {
            let rows = reader.source().read(batches)?;
            if rows > 0 {
                let has_values = batches.iter().any(|batch| !batch.values.is_empty());
                *self.has_values.get_or_insert(false) |= has_values;
                return Ok(rows);
            }
            let is_all_null = self.has_values.take() == Some(false);
            if let Some(Reader::Csv(reader)) = self.reader.take() {
                self.conversion.note(reader.notices());
            } else if is_all_null && self.conversion.options.json.ignore_unknown {
                let notice = "no field of the schema has a value in any row; \
                              if the rows are inside an object, take them out first";
                self.conversion.note([notice.to_owned()]);
            }
            if let Some(content) = self.conversion.open(&mut self.next_input)? {
                self.reader = Some(self.types.reader(content, self.conversion)?);
            }
        }
        Ok(0)
    }
}

impl BatchSource for Rows<'_, '_> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn read(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        if let Some(error) = &self.failure {
            return Err(error.clone());
        }
        let mut result = self.refill(batches);
        if let Err(error) = &mut result {
            if self.outgrew_schema() && !self.needs_second_attempt() {
                *error = Error::invalid_input(format_args!(
                    "{error}; a stream cannot be read again for wider types, so save it to a file \
                     first, or pass --schema"
                ));
            }
            self.failure = Some(error.clone());
        }
        result
    }
}
