use std::io::Write;

use clap::Args;

use crate::failure::Result;
use crate::options::{Format, Input, Printing};
use crate::output::to_stdout;
use crate::print::Object;

const EXAMPLES: &str = "\
Examples:
  parqodec schema trips.parquet
  parqodec schema trips.parquet --format jsonl";

/// Print the schema as message text, or its leaf columns as JSON lines
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub(crate) input: Input,
    #[command(flatten)]
    printing: Printing,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let reader = arguments.input.open()?;
    to_stdout(|out| {
        if arguments.printing.format == Format::Table {
            return Ok(writeln!(out, "{}", reader.schema().to_string().trim_end())?);
        }
        let mut object = Object::new();
        for column in reader.schema().columns() {
            object
                .field("index", column.index())
                .text("column", column.path().to_string())
                .texts("path", column.path().names())
                .text("physical_type", column.physical_type().to_string())
                .text("logical_type", column.logical_type().map(|t| t.to_string()))
                .text("repetition", column.field().repetition().to_string())
                .field("max_repetition_level", column.max_repetition_level())
                .field("max_definition_level", column.max_definition_level())
                .field("field_id", column.field().id())
                .print(out)?;
        }
        Ok(())
    })
}
