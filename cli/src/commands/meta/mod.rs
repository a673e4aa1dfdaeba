mod chunks;
mod dataset;
mod jsonl;
mod names;
mod summary;

use clap::Args;
use parqodec::{Chunk, ReadOptions, Reader};
use parqodec_tools::inspect::{ColumnSummary, StatedSize, column_summary, with_chunks};

use crate::failure::Result;
use crate::inputs::{Found, Scope};
use crate::options::{Columns, Format, Input, Printing};
use crate::output::to_stdout;

const EXAMPLES: &str = "\
Examples:
  parqodec meta trips.parquet
  parqodec meta trips.parquet --chunks
  parqodec meta trips.parquet --column fare --row-group 0 --format jsonl
  parqodec meta trips/";

/// Summarise the file and its columns on one screen, from the footer alone
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Print each chunk's codec, encodings, sizes and statistics; implied by --column, --row-group
    /// and --format jsonl
    #[arg(long)]
    chunks: bool,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    pub(crate) input: Input,
    #[command(flatten)]
    scope: Scope,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let read = arguments.input.complete(ReadOptions::default())?;
    let is_chosen = arguments.columns.is_given() || arguments.scope.row_groups.is_given();
    let (format, lists_chunks) = (arguments.printing.format, arguments.chunks || is_chosen);
    let reader = match arguments.scope.find(&arguments.input, &read, None)? {
        Found::File(source) => Reader::new(source, read)?,
        Found::Dataset(found) => {
            let columns = arguments.columns.resolve_in(found.schema())?;
            return to_stdout(|out| match format {
                Format::Table => dataset::print(&found, lists_chunks.then_some(&columns), out),
                Format::Jsonl => dataset::print_objects(&found, &columns, out),
            });
        }
    };
    reader.check_keys()?;
    let columns = arguments.columns.resolve(&reader)?;
    let row_groups = arguments.scope.row_groups.resolve(&reader)?;
    to_stdout(|out| {
        if format == Format::Jsonl {
            return Ok(jsonl::print(&reader, &columns, &row_groups, out)?);
        }
        summary::print_file(&reader, out)?;
        if lists_chunks {
            return Ok(chunks::print(&reader, &columns, &row_groups, out)?);
        }
        let (schema, sizes) = (reader.schema(), StatedSize::of_columns(&reader));
        let summarize = |&index: &usize| match column_summary(&reader, &schema.columns()[index]) {
            Err(error) if error.is_local() => Ok(ColumnSummary::default()),
            summary => Ok(summary?),
        };
        summary::print_columns(schema, &sizes, out, |shown| {
            shown.iter().map(summarize).collect()
        })
    })
}

/// The chunks of a row group. Fails only if the group as a whole does not match the schema.
fn chunks_of(reader: &Reader, row_group: usize, columns: &[usize]) -> parqodec::Result<Vec<Chunk>> {
    if with_chunks(reader, &[row_group]).is_empty() {
        return Ok(Vec::new());
    }
    let chunk = |&column: &usize| reader.chunk(row_group, column);
    columns.iter().map(chunk).collect()
}
