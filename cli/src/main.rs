//! The `parqodec` command: arguments and printing over the library crates.
#![forbid(unsafe_code)]

mod changes;
mod commands;
mod destination;
mod failure;
mod inputs;
mod interruption;
mod key_file;
mod keys;
mod layout;
mod options;
mod output;
mod print;
mod progress;
mod recipe;
mod remote;
mod settings;
mod text_options;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use commands::{advise, diff};
use commands::{
    cat, conform, dump, explain, generate, levels, meta, rewrite, salvage, scan, schema, verify,
};
use commands::{completions, count, dict, pages, report, size, stats};
use commands::{concat, convert, split};

/// Inspect, write and rewrite Parquet files.
#[derive(Parser)]
#[command(name = "parqodec", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  parqodec meta trips.parquet
  parqodec size trips.parquet
  parqodec advise trips.parquet
  parqodec cat trips.parquet --limit 10
  parqodec convert trips.csv -o trips.parquet

The exit code is 0 on success, 1 for a bad file and 2 for wrong usage.";

#[derive(Subcommand)]
enum Command {
    Schema(schema::Arguments),
    Meta(meta::Arguments),
    Count(count::Arguments),
    Size(size::Arguments),
    Pages(pages::Arguments),
    Dict(dict::Arguments),
    Stats(stats::Arguments),
    Levels(levels::Arguments),
    Dump(dump::Arguments),
    Report(report::Arguments),
    Cat(cat::Arguments),
    Explain(explain::Arguments),
    Scan(scan::Arguments),
    Verify(verify::Arguments),
    Diff(diff::Arguments),
    Advise(advise::Arguments),
    Convert(convert::Arguments),
    Rewrite(rewrite::Arguments),
    Concat(concat::Arguments),
    Split(split::Arguments),
    Salvage(salvage::Arguments),
    Generate(generate::Arguments),
    Conform(conform::Arguments),
    Completions(completions::Arguments),
}

/// The arguments, with `-n` for every `--limit`.
fn program() -> clap::Command {
    Arguments::command().mut_subcommands(|command| {
        command.mut_args(|option| match option.get_long() {
            Some("limit") => option.short('n'),
            _ => option,
        })
    })
}

fn main() -> ExitCode {
    let matches = program().try_get_matches();
    let command = match matches.and_then(|matches| Arguments::from_arg_matches(&matches)) {
        Ok(arguments) => arguments.command,
        Err(error) => return failure::report_arguments(error),
    };
    let (result, file) = match &command {
        Command::Schema(arguments) => (schema::run(arguments), &arguments.input.file),
        Command::Meta(arguments) => (meta::run(arguments), &arguments.input.file),
        Command::Count(arguments) => (count::run(arguments), &arguments.input.input.file),
        Command::Size(arguments) => (size::run(arguments), &arguments.input.file),
        Command::Pages(arguments) => (pages::run(arguments), &arguments.input.file),
        Command::Dict(arguments) => (dict::run(arguments), &arguments.input.input.file),
        Command::Stats(arguments) => (stats::run(arguments), &arguments.input.file),
        Command::Levels(arguments) => (levels::run(arguments), &arguments.input.input.file),
        Command::Dump(arguments) => (dump::run(arguments), &arguments.input.file),
        Command::Report(arguments) => (report::run(arguments), &arguments.input.file),
        Command::Cat(arguments) => (cat::run(arguments), &arguments.input.input.file),
        Command::Explain(arguments) => (explain::run(arguments), &arguments.input.input.file),
        Command::Scan(arguments) => (scan::run(arguments), &arguments.input.input.file),
        Command::Verify(arguments) => (verify::run(arguments), &arguments.input.file),
        Command::Diff(arguments) => (diff::run(arguments), &arguments.input.input.file),
        Command::Advise(arguments) => (advise::run(arguments), &arguments.input.file),
        Command::Convert(arguments) => (convert::run(arguments), &"convert".into()),
        Command::Rewrite(arguments) => (rewrite::run(arguments), &arguments.input.file),
        Command::Concat(arguments) => (concat::run(arguments), &arguments.input.file),
        Command::Split(arguments) => (split::run(arguments), &arguments.input.file),
        Command::Salvage(arguments) => (salvage::run(arguments), &arguments.input.file),
        Command::Generate(arguments) => (generate::run(arguments), &arguments.output),
        Command::Conform(arguments) => (conform::run(arguments), &"conform".into()),
        Command::Completions(arguments) => (
            completions::run(arguments, program()),
            &"completions".into(),
        ),
    };
    result.map_or_else(|failure| failure.report(file), |()| ExitCode::SUCCESS)
}
