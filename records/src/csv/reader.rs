use std::io::Read;
use std::sync::atomic::Ordering;

use encoding_rs::Encoding;
use parqodec::{Batch, Error, Result, Schema};

use super::inference::Census;
use super::notation::{Notation, Spelling};
use super::quotes::Syntax;
use super::sniffer::{Head, sniff};
use super::survey::{Survey, has_decimal_point, survey};
use super::table::{Origin, Table};
use super::verdict::Context;
use super::{CsvDialect, CsvInference, CsvReadOptions, DecimalMark};
use crate::infer::{Blocks, Driver, decoded};
use crate::parse::{Form, excerpt};
use crate::{BatchSource, ValueParser};

/// The rows of CSV or TSV, parsed on rayon's current pool in bounded memory.
///
/// ```
/// use parqodec::{Reader, WriteOptions};
/// use parqodec_records::{BatchSource, CsvReadOptions, CsvReader, write_file};
///
/// let text = "zip;price;day\n01234;1,5;31.12.2024\n";
/// let mut rows = CsvReader::new(text.as_bytes(), &CsvReadOptions::default())?;
/// let schema = "message schema {
///     optional binary zip (STRING); optional double price; optional int32 day (DATE);
/// }";
/// assert_eq!(*rows.schema(), schema.parse()?);
/// let file = write_file(&mut rows, Vec::new(), &WriteOptions::new())?;
/// assert_eq!(Reader::from_bytes(file)?.rows(), 1);
/// # Ok::<(), parqodec::Error>(())
/// ```
///
/// After an error, every read returns that error again.
#[derive(Debug)]
pub struct CsvReader<'r> {
    driver: Driver<'r, Syntax>,
    table: Table,
    dialect: CsvDialect,
    notices: Vec<String>,
    is_tentative: bool,
}

impl<'r> CsvReader<'r> {
    /// Infers the schema from about the first MiB. A later value that does not fit is an error
    /// that [`outgrew_schema`](Self::outgrew_schema) tells from others.
    pub fn new(input: impl Read + Send + 'r, options: &CsvReadOptions) -> Result<Self> {
        let (mut driver, head) = open(Box::new(input), options, None)?;
        let mut census = Census::default();
        let first = sample(&mut driver, &head)?;
        let context = Context::new(&first.tallies, head.dialect.delimiter, options);
        let is_tentative =
            !driver.has_sampled_all() && first.tallies.iter().any(|&it| context.is_tentative(it));
        census.add(&head, first, options);
        Ok(Self {
            is_tentative,
            ..Self::inferred(driver, head, &census.finish(options)?, options)
        })
    }

    /// Infers the schema from all of `input`.
    pub fn infer(input: impl Read + Send, options: &CsvReadOptions) -> Result<CsvInference> {
        Self::infer_all([Ok(input)], options)
    }

    /// The same for several inputs, whose columns are matched by name.
    pub fn infer_all<R: Read + Send>(
        inputs: impl IntoIterator<Item = Result<R>>,
        options: &CsvReadOptions,
    ) -> Result<CsvInference> {
        let mut census = Census::default();
        for input in inputs {
            let (mut driver, head) = open(Box::new(input?), options, None)?;
            census.add(&head, survey_all(&mut driver, &head)?, options);
        }
        census.finish(options)
    }

    /// Reads an input that [`infer`](Self::infer) has seen with the same options.
    pub fn with_inference(
        input: impl Read + Send + 'r,
        inference: CsvInference,
        options: &CsvReadOptions,
    ) -> Result<Self> {
        let (driver, head) = open(Box::new(input), options, None)?;
        Ok(Self::inferred(driver, head, &inference, options))
    }

    /// Matches columns with fields by name, or by position if there is no header. A list, map,
    /// struct or Variant is a cell of JSON.
    pub fn with_schema(
        input: impl Read + Send + 'r,
        schema: Schema,
        options: &CsvReadOptions,
    ) -> Result<Self> {
        let (driver, head) = open(Box::new(input), options, Some(&schema))?;
        Self::declared(driver, head, schema, options)
    }

    /// The form of the input, and the lines above its rows.
    pub fn dialect(&self) -> &CsvDialect {
        &self.dialect
    }

    /// What was decided so far that a user may not expect, each with the option that changes it.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = self.notices.clone();
        let rows = match self.table.empty_rows.load(Ordering::Relaxed) {
            0 => return notices,
            1 => "1 empty row is".to_owned(),
            count => format!("{count} empty rows are"),
        };
        notices.push(format!(
            "{rows} skipped; for rows of nulls, pass --keep-empty-rows"
        ));
        notices
    }

    /// Whether reading failed at a value that a schema inferred from all rows would take.
    pub fn outgrew_schema(&self) -> bool {
        self.driver.outgrew_schema()
    }

    /// Whether the first rows left something open that later ones may settle without an error,
    /// such as an order of dates. If so, [`infer`](Self::infer) may find other types.
    pub fn is_tentative(&self) -> bool {
        self.is_tentative
    }

    fn inferred(
        driver: Driver<'r, Syntax>,
        mut head: Head,
        inference: &CsvInference,
        options: &CsvReadOptions,
    ) -> Self {
        let origins = inference.origins(&mut head, options);
        Self {
            driver,
            table: Table::new(inference.schema().clone(), head.grid, &origins, false),
            dialect: head.dialect,
            notices: [&head.notices, inference.notices()].concat(),
            is_tentative: false,
        }
    }

    fn declared(
        mut driver: Driver<'r, Syntax>,
        mut head: Head,
        schema: Schema,
        options: &CsvReadOptions,
    ) -> Result<Self> {
        let positions = head.positions(&schema, options.ignore_unknown)?;
        let notations = notations(&mut driver, &head, &schema, &positions, options)?;
        let origin = |(position, notation)| Origin {
            position,
            awaits_values: false,
            notation,
            inferred: None,
        };
        let origins = Vec::from_iter(positions.into_iter().zip(notations).map(origin));
        Ok(Self {
            driver,
            table: Table::new(schema, head.grid, &origins, options.ignore_unknown),
            dialect: head.dialect,
            notices: head.notices,
            is_tentative: false,
        })
    }
}

impl BatchSource for CsvReader<'_> {
    fn schema(&self) -> &Schema {
        &self.table.schema
    }

    fn read(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        (self.driver).read(batches, |block, batches| self.table.parse(block, batches))
    }
}

fn open<'r>(
    input: Box<dyn Read + Send + 'r>,
    options: &CsvReadOptions,
    schema: Option<&Schema>,
) -> Result<(Driver<'r, Syntax>, Head)> {
    let charset = options.charset.as_deref().map(|label| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let cause = format!(
                "--charset takes a name such as windows-1252, utf-16le or shift_jis, not \"{}\"",
                excerpt(label)
            );
            Error::invalid_input(cause)
        })
    });
    let text = decoded(input, charset.transpose()?)?;
    let mut blocks = Blocks::new(text, Syntax::new(options)?);
    let head = sniff(&mut blocks, options, schema)?;
    Ok((Driver::new(blocks), head))
}

/// How each field of a given schema is written, by the options and the first rows.
fn notations(
    driver: &mut Driver<'_, Syntax>,
    head: &Head,
    schema: &Schema,
    positions: &[u32],
    options: &CsvReadOptions,
) -> Result<Vec<Notation>> {
    let mut given = Notation {
        mark: options.decimal_mark,
        has_groups: options.decimal_mark.is_some(),
        order: options.date_order,
        barred: 0,
    };
    let positions_of = |wanted: fn(Form) -> bool| {
        let fields = schema.shape().fields().iter().zip(positions);
        fields.filter_map(move |(field, &position)| {
            let column = schema.columns().get(field.columns.start)?;
            wanted(ValueParser::new(column).form()).then_some(position)
        })
    };
    match head.dialect.delimiter {
        _ if given.mark.is_some() => {}
        b',' => given.mark = Some(DecimalMark::Point),
        b';' => {
            let tallies = sample(driver, head)?.tallies;
            let tally = |position| tallies.get(position as usize).copied().unwrap_or_default();
            let numbers = Vec::from_iter(positions_of(Form::is_number).map(tally));
            let context = Context::new(&numbers, b';', options);
            let notation = |&position: &u32| {
                let own = context
                    .judge(tally(position))
                    .guess
                    .unwrap_or_default()
                    .notation;
                Notation {
                    mark: own.mark.or(context.mark),
                    order: given.order.or(own.order),
                    barred: own.barred & Spelling::ORDER,
                    ..own
                }
            };
            return Ok(positions.iter().map(notation).collect());
        }
        _ => {
            let fractional = Vec::from_iter(positions_of(|it| it.is_number() && !it.is_integer()));
            if !fractional.is_empty()
                && let Some(block) = driver.sample()?.first()
                && has_decimal_point(block, &head.grid, &fractional)?
            {
                given.mark = Some(DecimalMark::Point);
            }
        }
    }
    Ok(vec![given; positions.len()])
}

fn sample(driver: &mut Driver<'_, Syntax>, head: &Head) -> Result<Survey> {
    let mut all = Survey::new(&head.grid);
    for block in driver.sample()? {
        all.append(survey(block, &head.grid)?);
    }
    Ok(all)
}

fn survey_all(driver: &mut Driver<'_, Syntax>, head: &Head) -> Result<Survey> {
    let mut all = Survey::new(&head.grid);
    let add = |more| {
        all.append(more);
        Ok(())
    };
    driver.fold(|block| survey(block, &head.grid), add)?;
    Ok(all)
}
