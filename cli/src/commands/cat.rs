use std::io::{self, IsTerminal, Write};

use clap::{Args, ValueEnum};
use parqodec::select::Predicate;
use parqodec::{Reader, Schema};
use parqodec_records::{
    Cell, Cells, CsvWriteOptions, LineFormat, LogicalValue, RowReader, Selection, parse_predicate,
    write_lines,
};
use parqodec_tools::Progress;
use parqodec_tools::dataset::Dataset;

use super::LONGEST_VALUE;
use crate::failure::{Failure, Result};
use crate::inputs::{Found, MoreInputs};
use crate::options::{CheckedInput, Columns, Rows, Threads};
use crate::output::{Stdout, to_stdout};
use crate::print::Table;
use crate::progress::showing;

const EXAMPLES: &str = "\
Examples:
  parqodec cat trips.parquet --limit 10
  parqodec cat trips.parquet --where \"fare >= 5 AND day = '2024-02-29' AND zone IN ('a', 'b')\"
  parqodec cat trips.parquet --column id --column pickup --format csv > trips.csv
  parqodec cat trips/ --where \"year = 2024\" --limit 10
  parqodec cat 'trips/**/part.*.parquet' --format jsonl";

/// Print rows
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    columns: Columns,
    /// Only the rows for which this is true: comparisons, IN, BETWEEN and IS NULL, joined by AND,
    /// OR and NOT as in SQL. --skip and --limit count those rows
    #[arg(long = "where", value_name = "CONDITION")]
    condition: Option<String>,
    #[command(flatten)]
    rows: Rows,
    /// How to print: a table shortens long values, and spreadsheet is CSV whose text cannot run
    /// as formulas
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: RowFormat,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    pub(crate) input: CheckedInput,
    #[command(flatten)]
    more: MoreInputs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum RowFormat {
    #[default]
    Table,
    Jsonl,
    Csv,
    Spreadsheet,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let read = arguments.input.options()?;
    let (input, condition) = (&arguments.input.input, arguments.condition.as_deref());
    let found = arguments
        .more
        .find(input, &read, &arguments.threads, condition)?;
    match found.with(&arguments.rows.row_groups)? {
        Found::File(source) => print_file(&Reader::new(source, read)?, arguments),
        Found::Dataset(dataset) => print_dataset(&dataset, arguments),
    }
}

impl Arguments {
    fn select(&self, mut selection: Selection, schema: &Schema) -> Result<Selection> {
        selection.columns = Some(self.columns.resolve_in(schema)?);
        if let Some(condition) = &self.condition {
            selection.predicate = Some(read_predicate(condition, schema)?);
        }
        Ok(selection)
    }

    /// `write` is given no format for a table.
    fn print(
        &self,
        progress: &Progress,
        write: impl FnOnce(Option<LineFormat>, &mut Stdout) -> parqodec::Result<()>,
    ) -> Result<()> {
        let is_terminal = io::stdout().is_terminal();
        let mut csv = CsvWriteOptions::default();
        (csv.spreadsheet, csv.terminal) = (self.format == RowFormat::Spreadsheet, is_terminal);
        let format = match self.format {
            RowFormat::Table => None,
            RowFormat::Jsonl => Some(LineFormat::Json),
            RowFormat::Csv | RowFormat::Spreadsheet => Some(LineFormat::Csv(csv)),
        };
        let print = || to_stdout(|out| Ok(write(format, out)?));
        match is_terminal {
            true => print(),
            false => showing(progress, print),
        }
    }
}

fn print_file(reader: &Reader, arguments: &Arguments) -> Result<()> {
    let selection = arguments.select(arguments.rows.resolve(reader)?, reader.schema())?;
    let progress = Progress::default();
    progress.expect(rows_to_pass(reader, &selection));
    let advancing = progress.clone();
    let rows = RowReader::new(reader, &selection)?.on_progress(move |rows| advancing.advance(rows));
    arguments.print(&progress, |format, out| match format {
        Some(format) => write_lines(rows, format, arguments.threads.count(), out),
        None => {
            let table = start_table(rows.field_names(), out);
            let mut cells = Cells::new(rows);
            fill_table(table, |table| cells.read(|cell| add_cell(table, cell)))
        }
    })
}

fn print_dataset(dataset: &Dataset, arguments: &Arguments) -> Result<()> {
    let selection = arguments.select(arguments.rows.span(), dataset.schema())?;
    let progress = Progress::default();
    arguments.print(&progress, |format, out| match format {
        Some(format) => dataset.write_lines(&selection, format, out, &progress),
        None => {
            let mut cells = dataset.cells(&selection)?;
            let table = start_table(cells.field_names(), out);
            fill_table(table, |table| cells.read(|cell| add_cell(table, cell)))
        }
    })
}

/// The most rows that are read or passed over.
fn rows_to_pass(reader: &Reader, selection: &Selection) -> u64 {
    let groups = selection.row_groups.iter().flatten();
    let sizes = groups.map(|&group| reader.footer().row_groups[group].num_rows.cast_unsigned());
    let limit = selection.limit.filter(|_| selection.predicate.is_none());
    let end = selection.skip.saturating_add(limit.unwrap_or(u64::MAX));
    sizes.fold(0, u64::saturating_add).min(end)
}

pub(super) fn read_predicate(condition: &str, schema: &Schema) -> Result<Predicate> {
    parse_predicate(condition, schema)
        .map_err(|error| Failure::usage(format_args!("--where, {error}")))
}

/// Without fields there is no table.
fn start_table<'a, W: Write>(names: impl Iterator<Item = &'a str>, out: W) -> Option<Table<W>> {
    let header = Vec::from_iter(names);
    (!header.is_empty()).then(|| Table::new(out, &header))
}

/// `add_row` returns whether there was one.
fn fill_table<W: Write>(
    table: Option<Table<W>>,
    mut add_row: impl FnMut(&mut Table<W>) -> parqodec::Result<bool>,
) -> parqodec::Result<()> {
    let Some(mut table) = table else {
        return Ok(());
    };
    let mut fill = || -> parqodec::Result<()> {
        while add_row(&mut table)? {
            table.end_row()?;
        }
        Ok(())
    };
    fill().and(table.flush().map_err(Into::into))
}

fn add_cell(table: &mut Table<impl Write>, cell: Cell<'_>) -> parqodec::Result<()> {
    let value = match cell {
        Cell::Value(value) => value,
        Cell::Json { text, is_first, .. } if is_first => LogicalValue::text_or_binary(text),
        // The first of several pieces is already longer than a table shows.
        Cell::Json { .. } => return Ok(()),
    };
    table.value(value, LONGEST_VALUE);
    Ok(())
}
