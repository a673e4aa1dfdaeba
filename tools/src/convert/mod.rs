//! CSV, TSV and JSON as rows. Start at [`Conversion`].

// An `input` is opened as `content`, and `rows` joins the readers of
// all inputs.

mod adoption;
mod content;
mod input;
mod rows;

use parqodec::schema::{Column, LogicalType};
use parqodec::{Error, Result, Schema};
use parqodec_records::{BatchSource, CsvReadOptions, CsvReader, JsonReadOptions, JsonReader};

use crate::Progress;
pub(crate) use content::Content;
pub use content::TextFormat;
pub(crate) use input::Stream;
pub use input::TextInput;
use rows::{Rows, Types};

const SKIP_EMPTY_ROWS: &str = "// read with --skip-empty-rows";
const INLINE_JSON: &str = "// read with --inline-json";

/// How a [`Conversion`] reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConvertOptions {
    /// By default, an input's extension tells it, or else its first byte.
    pub format: Option<TextFormat>,
    /// By default, it is inferred.
    pub schema: Option<Schema>,
    /// For CSV and TSV. Its `can_restart` is not used.
    pub csv: CsvReadOptions,
    /// For JSON. Its `can_restart` is not used.
    pub json: JsonReadOptions,
    /// Told how far the job has come.
    pub progress: Progress,
}

/// Turns text into rows for a writer, on rayon's current pool and in bounded memory.
///
/// ```
/// use parqodec::{Reader, WriteOptions};
/// use parqodec_records::write_file;
/// use parqodec_tools::convert::{Conversion, ConvertOptions, TextInput};
///
/// let inputs = [TextInput::stream("city,zip\nBoston,02134\n".as_bytes())];
/// let file = Conversion::new(&inputs, &ConvertOptions::default())
///     .run(|rows| write_file(rows, Vec::new(), &WriteOptions::new()))?;
/// assert!(Reader::from_bytes(file)?.schema().to_string().contains("binary zip (STRING)"));
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Debug)]
pub struct Conversion<'a> {
    inputs: &'a [TextInput],
    options: &'a ConvertOptions,
    position: usize,
    notices: Vec<(usize, String)>,
    schema_comment: &'static str,
}

impl<'a> Conversion<'a> {
    /// The rows of `inputs` in turn, with their columns matched by name.
    pub fn new(inputs: &'a [TextInput], options: &'a ConvertOptions) -> Self {
        Self {
            inputs,
            options,
            position: 0,
            notices: Vec::new(),
            schema_comment: "",
        }
    }

    /// Hands the rows to `write`, and returns what that does.
    ///
    /// The schema of a single input is inferred from its start. If a later row does not fit,
    /// `write` gets an error from the rows, must leave nothing behind, and is called again with a
    /// schema that is inferred from all of them. An input that can be read only once ends with
    /// that error instead. The schema of several inputs is inferred from all their rows at once.
    pub fn run<T, E: From<Error>>(
        &mut self,
        mut write: impl FnMut(&mut dyn BatchSource) -> Result<T, E>,
    ) -> Result<T, E> {
        self.expect_pass();
        let first = match (&self.options.schema, self.inputs) {
            (Some(schema), _) => Some(Types::Given(schema.clone())),
            (None, [_]) => Some(Types::Sampled),
            (None, _) => None,
        };
        if let Some(types) = first {
            let mut rows = Rows::new(self, types)?;
            if !rows.is_tentative() {
                let written = write(&mut rows);
                if written.is_ok() || !rows.needs_second_attempt() {
                    return written;
                }
            }
            drop(rows);
            self.expect_pass();
        } else if let Some(once) = self.inputs.iter().position(|input| input.size.is_none()) {
            self.position = once;
            let cause = "a stream can be read only once, so among several inputs it needs --schema";
            return Err(Error::invalid_input(cause).into());
        }
        self.expect_pass();
        let types = self.infer()?;
        write(&mut Rows::new(self, types)?)
    }

    /// The schema that is given, or else the one that all rows call for.
    pub fn schema(&mut self) -> Result<Schema> {
        if let Some(schema) = &self.options.schema {
            return Ok(schema.clone());
        }
        self.expect_pass();
        let types = self.infer()?;
        let schema = types.schema().cloned().ok_or_else(no_text)?;
        let is_json = |column: &Column| matches!(column.logical_type(), Some(LogicalType::Json));
        if let Types::Csv(inference) = &types {
            self.note(inference.notices().to_vec());
            if inference.skips_empty_rows() {
                self.schema_comment = SKIP_EMPTY_ROWS;
            }
        } else if schema.columns().iter().any(is_json) {
            self.schema_comment = INLINE_JSON;
        }
        Ok(schema)
    }

    /// After [`schema`](Self::schema), a line to put above its text, if it gives the same rows
    /// only with an option. [`ConvertOptions::take_comment`] sets that option.
    #[doc(hidden)]
    pub fn schema_comment(&self) -> Option<&'static str> {
        Some(self.schema_comment).filter(|comment| !comment.is_empty())
    }

    /// The index of the input that was opened last, which an error in the rows concerns.
    pub fn position(&self) -> usize {
        self.position
    }

    /// What was decided that a user may not expect: a sentence, with the index of its input.
    pub fn notices(&self) -> &[(usize, String)] {
        &self.notices
    }

    fn infer(&mut self) -> Result<Types> {
        let (options, mut next) = (self.options, 0);
        let first = self.open(&mut next)?.ok_or_else(no_text)?;
        let (format, csv) = (first.format, self.csv_options(first.format));
        let same_format = |content: Content| match content.format == format {
            true => Ok(content.text),
            false => Err(Error::invalid_input(
                "its format is not that of the first input, so pass --schema",
            )),
        };
        let others = std::iter::from_fn(|| self.open(&mut next).transpose());
        let texts = [Ok(first)]
            .into_iter()
            .chain(others)
            .map(|content| same_format(content?));
        Ok(match format {
            TextFormat::Json => Types::Json(JsonReader::infer_all(texts, &options.json)?),
            _ => Types::Csv(CsvReader::infer_all(texts, &csv)?),
        })
    }

    /// Opens the first input from `next` on that is not empty, and moves `next` past it.
    fn open(&mut self, next: &mut usize) -> Result<Option<Content>> {
        while let Some(input) = self.inputs.get(*next) {
            (self.position, *next) = (*next, *next + 1);
            let stored = input.open(&self.options.progress)?;
            let content = Content::of(stored, &input.name, self.options)?;
            if content.is_empty {
                self.note(["the input is empty".to_owned()]);
                continue;
            }
            if content.format == TextFormat::Json && self.options.has_options_for_csv() {
                self.note(["the input is JSON, so the options for CSV do not apply".to_owned()]);
            }
            return Ok(Some(content));
        }
        Ok(None)
    }

    fn csv_options(&self, format: TextFormat) -> CsvReadOptions {
        let mut options = self.options.csv.clone();
        options.delimiter = options
            .delimiter
            .or((format == TextFormat::Tsv).then_some(b'\t'));
        options.can_restart = self.can_restart();
        options
    }

    fn can_restart(&self) -> bool {
        (self.inputs.get(self.position)).is_some_and(|input| input.size.is_some())
    }

    fn note(&mut self, notices: impl IntoIterator<Item = String>) {
        let position = self.position;
        (self.notices).extend(notices.into_iter().map(|notice| (position, notice)));
    }

    fn expect_pass(&self) {
        let sizes = self.inputs.iter().filter_map(|input| input.size);
        sizes.for_each(|size| self.options.progress.expect(size));
    }
}

impl ConvertOptions {
    /// Obeys a [`Conversion::schema_comment`] that starts a schema's `text`, and returns the rest.
    #[doc(hidden)]
    pub fn take_comment<'t>(&mut self, text: &'t str) -> &'t str {
        let text = text.trim_start_matches('\u{feff}');
        if let Some(rest) = text.strip_prefix(SKIP_EMPTY_ROWS) {
            self.csv.keep_empty_rows.get_or_insert(false);
            return rest;
        }
        let rest = text.strip_prefix(INLINE_JSON);
        self.json.inline_json |= rest.is_some();
        rest.unwrap_or(text)
    }

    /// Whether any is set that JSON has no counterpart of.
    fn has_options_for_csv(&self) -> bool {
        let mut plain = CsvReadOptions::default();
        (plain.ignore_unknown, plain.max_row_size) =
            (self.csv.ignore_unknown, self.csv.max_row_size);
        self.csv != plain
    }
}

fn no_text() -> Error {
    Error::invalid_input(
        "the input is empty, so it has no columns; for a file without rows, pass --schema",
    )
}
