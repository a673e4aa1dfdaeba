use std::io::{self, Write};
use std::time::Instant;

use clap::Args;
use parqodec::encodings::simd_level;
use parqodec::{Reader, Schema};
use parqodec_tools::Progress;
use parqodec_tools::inspect::{ColumnScan, ScanOptions, scan};

use crate::failure::Result;
use crate::inputs::{Found, Scope};
use crate::options::{CheckedInput, Columns, Format, Printing};
use crate::output::to_stdout;
use crate::print::{Object, Table, bytes, counted};
use crate::progress::showing;

const EXAMPLES: &str = "\
Examples:
  parqodec scan trips.parquet
  parqodec scan trips.parquet --column fare --threads 1 --format jsonl
  parqodec scan trips/";

/// Decode and check every value and level, and report the speed of each column
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    pub(crate) input: CheckedInput,
    #[command(flatten)]
    scope: Scope,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let read = arguments.input.options()?;
    match arguments.scope.find(&arguments.input.input, &read, None)? {
        Found::File(source) => {
            let reader = Reader::new(source, read)?;
            let row_groups = arguments.scope.row_groups.resolve(&reader)?;
            let options = ScanOptions::new()
                .row_groups(&row_groups)
                .threads(arguments.scope.threads.count());
            report(reader.schema(), arguments, |columns, progress| {
                scan(&reader, &options.columns(columns).progress(progress))
            })
        }
        Found::Dataset(dataset) => report(dataset.schema(), arguments, |columns, progress| {
            dataset.scan(columns, progress)
        }),
    }
}

fn report(
    schema: &Schema,
    arguments: &Arguments,
    scan: impl FnOnce(&[usize], &Progress) -> parqodec::Result<Vec<ColumnScan>>,
) -> Result<()> {
    let columns = arguments.columns.resolve_in(schema)?;
    let threads = arguments.scope.threads.count();
    let (start, progress) = (Instant::now(), Progress::default());
    let scans = showing(&progress, || scan(&columns, &progress))?;
    let mut total = ColumnScan::default();
    total.time = start.elapsed();
    for scan in &scans {
        total.rows = total.rows.max(scan.rows);
        total.values += scan.values;
        total.nulls += scan.nulls;
        total.stored_size += scan.stored_size;
    }

    let path = |scan: &ColumnScan| schema.columns()[scan.column].path().to_string();
    to_stdout(|out| match arguments.printing.format {
        Format::Table => {
            let header = ["column", "rows", "values", "nulls", "size", "time", "speed"];
            let mut table = Table::new(&mut *out, &header);
            for scan in &scans {
                add_row(table.text(path(scan)), scan)?;
            }
            add_row(table.text("(total)"), &total)?;
            table.flush()?;
            let threads = counted(threads as u64, "thread");
            Ok(writeln!(out, "\n{threads}, SIMD level {}", simd_level())?)
        }
        Format::Jsonl => {
            let mut object = Object::new();
            for scan in &scans {
                object.field("kind", "column").field("index", scan.column);
                add_fields(object.text("column", path(scan)), scan).print(out)?;
            }
            add_fields(object.field("kind", "total"), &total)
                .field("threads", threads)
                .field("simd", simd_level());
            Ok(object.print(out)?)
        }
    })
}

fn add_row(table: &mut Table<impl Write>, scan: &ColumnScan) -> io::Result<()> {
    table
        .number(scan.rows)
        .number(scan.values)
        .number(scan.nulls)
        .number(bytes(scan.stored_size as f64))
        .number(format_args!("{:.2} ms", scan.time.as_secs_f64() * 1e3))
        .number(speed(scan).map_or(String::new(), |speed| bytes(speed) + "/s"))
        .end_row()
}

fn add_fields<'a>(object: &'a mut Object, scan: &ColumnScan) -> &'a mut Object {
    object
        .field("rows", scan.rows)
        .field("values", scan.values)
        .field("nulls", scan.nulls)
        .field("bytes", scan.stored_size)
        .field("seconds", scan.time.as_secs_f64())
        .field("bytes_per_second", speed(scan).map(|speed| speed as u64))
}

fn speed(scan: &ColumnScan) -> Option<f64> {
    (!scan.time.is_zero()).then(|| scan.stored_size as f64 / scan.time.as_secs_f64())
}
