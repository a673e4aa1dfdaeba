use std::io::Write;

use clap::Args;
use parqodec::{Reader, Schema};
use parqodec_tools::Progress;
use parqodec_tools::inspect::{ScanOptions, count};

use super::cat::read_predicate;
use crate::failure::Result;
use crate::inputs::{Found, Scope};
use crate::options::{CheckedInput, Format, Printing};
use crate::output::to_stdout;
use crate::print::Object;
use crate::progress::showing;

const EXAMPLES: &str = "\
Examples:
  parqodec count trips.parquet
  parqodec count trips.parquet --where \"fare >= 5 AND zone IN ('a', 'b')\"
  parqodec count trips/ --where \"year = 2024\"";

/// Print the number of rows, from the footer alone, or of the rows that match
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Only the rows for which this is true, as for cat
    #[arg(long = "where", value_name = "CONDITION")]
    condition: Option<String>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    pub(crate) input: CheckedInput,
    #[command(flatten)]
    scope: Scope,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let read = arguments.input.options()?;
    let predicate = |schema: &Schema| {
        let condition = arguments.condition.as_ref();
        condition.map(|it| read_predicate(it, schema)).transpose()
    };
    let progress = Progress::default();
    let (input, condition) = (&arguments.input.input, arguments.condition.as_deref());
    match arguments.scope.find(input, &read, condition)? {
        Found::File(source) => {
            let reader = Reader::new(source, read)?;
            let (row_groups, threads) = (
                arguments.scope.row_groups.resolve(&reader)?,
                arguments.scope.threads.count(),
            );
            let options = ScanOptions::new()
                .row_groups(&row_groups)
                .threads(threads)
                .progress(&progress);
            let predicate = predicate(reader.schema())?;
            let rows = showing(&progress, || count(&reader, predicate.as_ref(), &options))?;
            print(rows, arguments)
        }
        Found::Dataset(dataset) => {
            let predicate = predicate(dataset.schema())?;
            let rows = showing(&progress, || dataset.count(predicate.as_ref(), &progress))?;
            print(rows, arguments)
        }
    }
}

fn print(rows: u64, arguments: &Arguments) -> Result<()> {
    to_stdout(|out| {
        Ok(match arguments.printing.format {
            Format::Table => writeln!(out, "{rows}"),
            Format::Jsonl => Object::new().field("rows", rows).print(out),
        }?)
    })
}
