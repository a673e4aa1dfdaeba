mod facts;
mod jsonl;
mod table;

use clap::Args;

use crate::failure::Result;
use crate::options::{Columns, Format, Input, Printing, RowGroups};
use crate::output::to_stdout;

const EXAMPLES: &str = "\
Examples:
  parqodec meta trips.parquet
  parqodec meta trips.parquet --column fare --row-group 0 --format jsonl";

/// Print a summary of the file, then each chunk's codec, encodings, sizes and statistics
///
/// Only the footer is read. Statistics are shown as they are stored, and marked if they are not
/// safe to prune with.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub(crate) input: Input,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    row_groups: RowGroups,
    #[command(flatten)]
    printing: Printing,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let reader = arguments.input.open()?;
    let columns = arguments.columns.resolve(&reader)?;
    let row_groups = arguments.row_groups.resolve(&reader)?;
    let print = match arguments.printing.format {
        Format::Table => table::print,
        Format::Jsonl => jsonl::print,
    };
    to_stdout(|out| Ok(print(&reader, &columns, &row_groups, out)?))
}
