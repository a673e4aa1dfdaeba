use std::io::Read;
use std::mem;

use parqodec::{Batch, Result, Schema};

use super::framing::Layout;
use super::plan::{Fields, Planner};
use super::survey::Survey;
use super::walker::Walker;
use crate::BatchSource;
use crate::infer::{Block, Driver, Fault};
use crate::shredder::{Shredder, Slot};

/// How a [`JsonReader`] reads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JsonOptions {
    /// The schema of the rows. Without one, it is inferred from about the first MiB.
    pub schema: Option<Schema>,
    /// Passes over a key that a given schema has no field for, which is otherwise an error.
    pub ignore_unknown: bool,
    /// Stores a string in a JSON column as it is written, quotes and all, like any other value.
    /// Otherwise the string must hold the JSON, as it does in printed rows. An inferred schema
    /// implies this.
    pub inline_json: bool,
    /// How many bytes are read in search of a row's end: 256 MiB by default.
    pub max_row_size: usize,
}

impl Default for JsonOptions {
    fn default() -> Self {
        Self {
            schema: None,
            ignore_unknown: false,
            inline_json: false,
            max_row_size: 256 << 20,
        }
    }
}

/// Rows from JSON lines, from objects that follow each other in any layout, or from one array of
/// objects. It streams, and parses on rayon's current pool.
///
/// An error names its line and its column. After one, every call returns that error again.
///
/// ```
/// use parqodec::{Reader, WriteOptions};
/// use parqodec_records::{JsonOptions, JsonReader, write_file};
///
/// let json = r#"[{"id": 1, "tags": ["a", "b"]}, {"id": 2, "born": "1815-12-10"}]"#;
/// let mut rows = JsonReader::new(json.as_bytes(), &JsonOptions::default())?;
/// let file = Reader::from_bytes(write_file(&mut rows, Vec::new(), &WriteOptions::new())?)?;
/// assert_eq!(file.rows(), 2);
/// assert!(file.schema().to_string().contains("optional int32 born (DATE);"));
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Debug)]
pub struct JsonReader<'r> {
    driver: Driver<'r, Layout>,
    parser: Parser,
}

/// What all blocks share.
#[derive(Debug)]
struct Parser {
    layout: Layout,
    schema: Schema,
    fields: Fields,
    ignore_unknown: bool,
    is_inferred: bool,
}

impl<'r> JsonReader<'r> {
    /// Reads the start of `input`, which is UTF-8, or UTF-16 with a byte-order mark. It needs no
    /// buffer.
    pub fn new(input: impl Read + Send + 'r, options: &JsonOptions) -> Result<Self> {
        let (mut driver, layout) = open(input, options)?;
        let (schema, samples) = match &options.schema {
            Some(schema) => (schema.clone(), Vec::new()),
            None => {
                let mut all = Survey::default();
                for block in driver.sample()? {
                    all.append(survey(block, layout)?)?;
                }
                all.finish()?
            }
        };
        let is_inferred = options.schema.is_none();
        let planner = Planner {
            schema: &schema,
            samples: &samples,
            inline_json: options.inline_json || is_inferred,
        };
        let parser = Parser {
            layout,
            fields: planner.fields(schema.shape()),
            schema,
            ignore_unknown: options.ignore_unknown && !is_inferred,
            is_inferred,
        };
        Ok(Self { driver, parser })
    }

    /// Infers a schema from all of `input`, and returns `options` set to read that input with it.
    ///
    /// ```
    /// use parqodec_records::{BatchSource, JsonOptions, JsonReader};
    ///
    /// let json = r#"{"n": 1} {"n": 2.5}"#.as_bytes();
    /// let options = JsonReader::infer(json, &JsonOptions::default())?;
    /// let rows = JsonReader::new(json, &options)?;
    /// assert_eq!(*rows.schema(), "message schema { optional double n; }".parse()?);
    /// # Ok::<(), parqodec::Error>(())
    /// ```
    pub fn infer(input: impl Read + Send + 'r, options: &JsonOptions) -> Result<JsonOptions> {
        Self::infer_all([Ok(input)], options)
    }

    /// Like [`infer`](Self::infer), with one schema for all `inputs`. An error concerns the one
    /// that was taken last.
    pub fn infer_all(
        inputs: impl IntoIterator<Item = Result<impl Read + Send + 'r>>,
        options: &JsonOptions,
    ) -> Result<JsonOptions> {
        let mut all = Survey::default();
        for input in inputs {
            let (mut driver, layout) = open(input?, options)?;
            driver.fold(|block| survey(block, layout), |later| all.append(later))?;
        }
        Ok(JsonOptions {
            schema: Some(all.finish()?.0),
            inline_json: true,
            ..options.clone()
        })
    }

    /// Whether reading failed at a row that does not fit the schema inferred from the first ones.
    /// The schema from [`infer`](Self::infer) would hold it.
    pub fn outgrew_schema(&self) -> bool {
        self.parser.is_inferred && self.driver.outgrew_schema()
    }
}

impl BatchSource for JsonReader<'_> {
    fn schema(&self) -> &Schema {
        &self.parser.schema
    }

    fn read(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        (self.driver).read(batches, |block, batches| self.parser.parse(block, batches))
    }
}

impl Parser {
    fn parse(&self, block: &Block, batches: &mut Vec<Batch>) -> Result<usize, Fault> {
        let mut shredder = Shredder::new(&self.schema, mem::take(batches));
        let mut walker = Walker::new(&self.schema, &mut shredder);
        (walker.ignore_unknown, walker.is_inferred) = (self.ignore_unknown, self.is_inferred);
        let row = Slot::row(&self.schema);
        let rows = (self.layout).for_each_row(block, |json| walker.object(json, &self.fields, row));
        *batches = shredder.finish();
        rows
    }
}

fn open<'r>(
    input: impl Read + Send + 'r,
    options: &JsonOptions,
) -> Result<(Driver<'r, Layout>, Layout)> {
    let blocks = Layout::open(input, options.max_row_size)?;
    let layout = blocks.framing;
    Ok((Driver::new(blocks), layout))
}

fn survey(block: &Block, layout: Layout) -> Result<Survey> {
    let mut survey = Survey::default();
    (layout.for_each_row(block, |json| survey.row(json))).map_err(|fault| fault.error)?;
    Ok(survey)
}
