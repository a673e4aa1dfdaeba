use std::io::Write;

use clap::{Args, ValueEnum};
use parqodec::{ReadOptions, Reader, Schema};
use parqodec_records::{to_json_tags, to_rust_structs, to_tag_list};

use crate::failure::{Failure, Result};
use crate::inputs::{Found, MoreInputs};
use crate::options::{Input, Threads};
use crate::output::to_stdout;
use crate::print::Object;

const EXAMPLES: &str = "\
Examples:
  parqodec schema trips.parquet
  parqodec schema trips.parquet --format jsonl
  parqodec schema trips.parquet --format rust > src/trip.rs";

/// Print the schema as message text, parquet-go's tags or Rust structs, or its leaf columns
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub(crate) input: Input,
    #[command(flatten)]
    more: MoreInputs,
    /// How to print
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Form,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum Form {
    /// `message NAME { ... }`
    #[default]
    #[value(alias = "table")]
    Message,
    /// A JSON object for each leaf column
    Jsonl,
    /// parquet-go's JSON tree of tags
    JsonTags,
    /// parquet-go's list of tags for CSV, one a line
    TagList,
    /// Structs that derive `Record`
    Rust,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let read = arguments.input.complete(ReadOptions::default())?;
    match arguments
        .more
        .find(&arguments.input, &read, &Threads::default(), None)?
    {
        Found::File(source) => {
            let reader = Reader::new(source, read)?;
            print(reader.schema(), arguments.format)
        }
        Found::Dataset(dataset) => print(dataset.schema(), arguments.format),
    }
}

pub(super) fn print(schema: &Schema, form: Form) -> Result<()> {
    let text = match form {
        Form::Message => format!("{schema}\n"),
        Form::Jsonl => return print_columns(schema),
        Form::JsonTags => to_json_tags(schema).map_err(Failure::usage)?,
        Form::TagList => to_tag_list(schema).map_err(Failure::usage)?,
        Form::Rust => to_rust_structs(schema),
    };
    to_stdout(|out| Ok(out.write_all(text.as_bytes())?))
}

fn print_columns(schema: &Schema) -> Result<()> {
    to_stdout(|out| {
        let mut object = Object::new();
        for column in schema.columns() {
            object
                .field("index", column.index())
                .text("column", column.path().to_string())
                .texts("path", column.path().names())
                .text("physical_type", column.physical_type().to_string())
                .text(
                    "logical_type",
                    column.field().logical_type().map(|t| t.to_string()),
                )
                .text("repetition", column.field().repetition().to_string())
                .field("max_repetition_level", column.max_repetition_level())
                .field("max_definition_level", column.max_definition_level())
                .field("field_id", column.field().id())
                .print(out)?;
        }
        Ok(())
    })
}
