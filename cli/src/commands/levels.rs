use clap::Args;
use parqodec_records::for_each_entry;

use super::LONGEST_VALUE;
use crate::failure::Result;
use crate::options::{CheckedInput, Format, Printing, Rows, or_index};
use crate::output::to_stdout;
use crate::print::{Object, Table};

const EXAMPLES: &str = "\
Examples:
  parqodec levels posts.parquet --column tags.list.element --limit 5
  parqodec levels posts.parquet --column id --format jsonl";

/// Print one column's repetition levels, definition levels and values
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The leaf column, by path or index
    #[arg(long, value_name = "PATH")]
    column: String,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    pub(crate) input: CheckedInput,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let reader = arguments.input.open()?;
    let (schema, path) = (reader.schema(), &arguments.column);
    let column = or_index(schema.find(path), path, |index| schema.find(index))?.index();
    let selection = arguments.rows.resolve(&reader)?;
    to_stdout(|out| match arguments.printing.format {
        Format::Jsonl => {
            let mut object = Object::new();
            Ok(for_each_entry(&reader, column, &selection, |entry| {
                object
                    .field("rep", entry.repetition)
                    .field("def", entry.definition)
                    .field("value", entry.value);
                Ok(object.print(out)?)
            })?)
        }
        Format::Table => {
            let mut table = Table::new(out, &["rep", "def", "value"]);
            let read = for_each_entry(&reader, column, &selection, |entry| {
                table.number(entry.repetition).number(entry.definition);
                Ok(table.value(entry.value, LONGEST_VALUE).end_row()?)
            });
            let flushed = table.flush();
            read?;
            Ok(flushed?)
        }
    })
}
