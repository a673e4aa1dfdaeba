use std::io::Read;
use std::mem;

use parqodec::{Batch, Result, Schema};

use super::framing::Layout;
use super::plan::{Fields, Planner};
use super::survey::Census;
use super::walker::Walker;
use crate::BatchSource;
use crate::infer::{Block, Driver, Fault, Portion, Scalar};
use crate::shredder::{Shredder, Slot};

/// How a [`JsonReader`] reads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JsonReadOptions {
    /// Passes over a key that a given schema has no field for, which is otherwise an error.
    pub ignore_unknown: bool,
    /// Stores a string in a JSON column as it is written, quotes and all, like any other value.
    /// Otherwise the string must hold the JSON, as it does in printed rows. An inferred schema
    /// implies this.
    pub inline_json: bool,
    /// How many bytes are read in search of a row's end: 256 MiB by default.
    pub max_row_size: usize,
    /// Whether the caller can read the input again. If so, a late date in a column of nulls, or a
    /// late key in one of `{}`, [outgrows](JsonReader::outgrew_schema) an inferred schema. If not,
    /// it is text or JSON.
    pub can_restart: bool,
}

impl JsonReadOptions {
    fn for_inferred(&self) -> Self {
        Self {
            ignore_unknown: false,
            inline_json: true,
            ..self.clone()
        }
    }
}

impl Default for JsonReadOptions {
    fn default() -> Self {
        Self {
            ignore_unknown: false,
            inline_json: false,
            max_row_size: 256 << 20,
            can_restart: false,
        }
    }
}

/// The schema of some inputs.
///
/// [`JsonReader::infer`] finds it, and [`JsonReader::with_inference`] reads by it.
#[derive(Clone, Debug)]
pub struct JsonInference {
    schema: Schema,
}

impl JsonInference {
    /// A field for each key, all of them optional.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }
}

/// Rows from JSON lines, from objects that follow each other in any layout, or from one array of
/// objects. It streams, and parses on rayon's current pool. The input is UTF-8, or UTF-16 with a
/// byte-order mark, and needs no buffer.
///
/// An error names its line and its column. After one, every call returns that error again.
///
/// ```
/// use parqodec::{Reader, WriteOptions};
/// use parqodec_records::{JsonReadOptions, JsonReader, write_file};
///
/// let json = r#"[{"id": 1, "tags": ["a", "b"]}, {"id": 2, "born": "1815-12-10"}]"#;
/// let mut rows = JsonReader::new(json.as_bytes(), &JsonReadOptions::default())?;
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
    /// Infers the schema from about the first MiB. A later value that does not fit is an error
    /// that [`outgrew_schema`](Self::outgrew_schema) tells from others.
    pub fn new(input: impl Read + Send + 'r, options: &JsonReadOptions) -> Result<Self> {
        let (mut driver, layout) = open(input, options)?;
        let mut census = Census::default();
        for block in driver.sample()? {
            census.append(Census::of(block, layout)?)?;
        }
        let (schema, samples) = census.finish()?;
        let parser = Parser::new(layout, schema, &samples, &options.for_inferred());
        Ok(Self { driver, parser })
    }

    /// Infers the schema from all of `input`.
    ///
    /// ```
    /// use parqodec_records::{BatchSource, JsonReadOptions, JsonReader};
    ///
    /// let (json, options) = (r#"{"n": 1} {"n": 2.5}"#.as_bytes(), JsonReadOptions::default());
    /// let inference = JsonReader::infer(json, &options)?;
    /// let rows = JsonReader::with_inference(json, inference, &options)?;
    /// assert_eq!(*rows.schema(), "message schema { optional double n; }".parse()?);
    /// # Ok::<(), parqodec::Error>(())
    /// ```
    pub fn infer(input: impl Read + Send, options: &JsonReadOptions) -> Result<JsonInference> {
        Self::infer_all([Ok(input)], options)
    }

    /// The same for several inputs. An error concerns the one that was taken last.
    pub fn infer_all<R: Read + Send>(
        inputs: impl IntoIterator<Item = Result<R>>,
        options: &JsonReadOptions,
    ) -> Result<JsonInference> {
        let mut census = Census::default();
        for input in inputs {
            let (mut driver, layout) = open(input?, options)?;
            driver.fold(
                |block| Census::of(block, layout),
                |later| census.append(later),
            )?;
        }
        let (schema, _) = census.finish()?;
        Ok(JsonInference { schema })
    }

    /// Reads an input that [`infer`](Self::infer) has seen.
    pub fn with_inference(
        input: impl Read + Send + 'r,
        inference: JsonInference,
        options: &JsonReadOptions,
    ) -> Result<Self> {
        Self::with_schema(input, inference.schema, &options.for_inferred())
    }

    /// Matches keys with fields by name.
    pub fn with_schema(
        input: impl Read + Send + 'r,
        schema: Schema,
        options: &JsonReadOptions,
    ) -> Result<Self> {
        let (driver, layout) = open(input, options)?;
        let parser = Parser::new(layout, schema, &[], options);
        Ok(Self { driver, parser })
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
    /// If the schema is inferred from only some rows, `samples` are what each column held in those.
    fn new(layout: Layout, schema: Schema, samples: &[Scalar], options: &JsonReadOptions) -> Self {
        let planner = Planner {
            schema: &schema,
            samples,
            inline_json: options.inline_json,
            can_restart: options.can_restart,
        };
        Self {
            layout,
            fields: planner.fields(schema.shape()),
            schema,
            ignore_unknown: options.ignore_unknown,
            is_inferred: !samples.is_empty(),
        }
    }

    fn parse(&self, block: &Block, batches: &mut Vec<Batch>) -> Result<Portion, Fault> {
        let mut shredder = Shredder::new(&self.schema, mem::take(batches));
        let mut walker = Walker::new(&self.schema, &mut shredder);
        (walker.ignore_unknown, walker.is_inferred) = (self.ignore_unknown, self.is_inferred);
        let row = Slot::row(&self.schema);
        let portion = self.layout.for_each_row(block, |json| {
            (walker.object(json, &self.fields, row)).map(|()| walker.has_room())
        });
        *batches = shredder.finish();
        portion
    }
}

fn open<'r>(
    input: impl Read + Send + 'r,
    options: &JsonReadOptions,
) -> Result<(Driver<'r, Layout>, Layout)> {
    let blocks = Layout::open(input, options.max_row_size)?;
    let layout = blocks.framing;
    Ok((Driver::new(blocks), layout))
}
