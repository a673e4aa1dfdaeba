use std::io::{self, Write};

use clap::Args;
use parqodec::{Error, ReadOptions, Reader};
use parqodec_tools::verify::{Report, Severity, VerifyOptions, verify};

use crate::failure::Result;
use crate::inputs::{Found, Scope};
use crate::options::{Columns, Format, Input, Printing};
use crate::output::to_stdout;
use crate::print::{Object, Table, counted, or_empty};
use crate::progress::showing;

const EXAMPLES: &str = "\
Examples:
  parqodec verify trips.parquet
  parqodec verify trips.parquet --column fare --limit 1000 --format jsonl
  parqodec verify trips/

The exit code is 0 if there are at most warnings, and 1 if there is an error or a part that cannot
be checked.";

/// Check a file against the specification, and its statistics against its data
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub(crate) input: Input,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    columns: Columns,
    /// Print the first N findings of each rule, and only count the rest
    #[arg(long, value_name = "N", default_value_t = VerifyOptions::default().findings_per_rule)]
    limit: usize,
    #[command(flatten)]
    printing: Printing,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let read = arguments.input.complete(ReadOptions::default())?;
    let mut options = VerifyOptions::default();
    options.threads = arguments.scope.threads.count();
    (options.memory, options.decryption) = (read.memory.clone(), read.decryption.clone());
    options.findings_per_rule = arguments.limit;
    match arguments.scope.find(&arguments.input, &read, None)? {
        Found::File(source) => {
            // A file that does not open has no columns to choose from, and the report says why.
            if (arguments.columns.is_given() || arguments.scope.row_groups.is_given())
                && let Ok(reader) = Reader::new(source.clone(), read)
            {
                options.columns = Some(arguments.columns.resolve(&reader)?);
                options.row_groups = Some(arguments.scope.row_groups.resolve(&reader)?);
            }
            let report = showing(&options.progress, || verify(source, &options))?;
            print(&report, None, arguments)
        }
        Found::Dataset(dataset) => {
            options.columns = Some(arguments.columns.resolve_in(dataset.schema())?);
            let report = showing(&options.progress, || dataset.verify(&options))?;
            print(&report, Some(dataset.parts().len()), arguments)
        }
    }
}

/// `files` is the number of parts, if the input is a data set.
fn print(report: &Report, files: Option<usize>, arguments: &Arguments) -> Result<()> {
    let printed = to_stdout(|out| match arguments.printing.format {
        Format::Table => Ok(print_table(report, files, arguments.limit as u64, out)?),
        Format::Jsonl => Ok(print_jsonl(report, files, out)?),
    });
    // A closed pipe must not make a bad file pass.
    match report.count(Severity::Error) {
        _ if report.is_valid() => printed,
        0 => Err(Error::unsupported("it cannot be checked in full").into()),
        errors => Err(Error::corrupt(counted(errors, "error") + " found").into()),
    }
}

fn verdict(report: &Report) -> &'static str {
    match report.count(Severity::Error) {
        _ if report.is_valid() => "valid",
        0 => "unchecked",
        _ => "invalid",
    }
}

fn print_table(
    report: &Report,
    files: Option<usize>,
    limit: u64,
    out: &mut impl Write,
) -> io::Result<()> {
    if !report.findings.is_empty() {
        let header = [
            "file", "severity", "rule", "offset", "group", "column", "page", "finding",
        ];
        let mut table = Table::new(&mut *out, &header[usize::from(files.is_none())..]);
        for finding in &report.findings {
            let (rule, place) = (finding.rule, &finding.place);
            if let Some(file) = &finding.file {
                table.text(file);
            }
            table
                .text(rule.severity().to_string())
                .text(rule.name())
                .number(or_empty(place.offset))
                .number(or_empty(place.row_group))
                .text(or_empty(place.column.as_ref()))
                .number(or_empty(place.page))
                .text(&finding.message)
                .end_row()?;
        }
        table.flush()?;
        writeln!(out)?;
    }
    for (rule, count) in report.counts.iter().filter(|&(_, &count)| count > limit) {
        writeln!(
            out,
            "{} {rule}: {} of {count} not shown",
            rule.severity(),
            count - limit
        )?;
    }
    write!(
        out,
        "{}: {} and {}",
        verdict(report),
        counted(report.count(Severity::Error), "error"),
        counted(report.count(Severity::Warning), "warning"),
    )?;
    let (pages, chunks) = (
        counted(report.pages, "page"),
        counted(report.chunks, "chunk")
            + &files.map_or(String::new(), |n| {
                format!(" in {}", counted(n as u64, "file"))
            }),
    );
    match report.count(Severity::Unchecked) {
        0 => writeln!(out, " in {pages} of {chunks}"),
        parts => writeln!(
            out,
            " in {pages} of {chunks}; {} cannot be checked",
            counted(parts, "part")
        ),
    }
}

fn print_jsonl(report: &Report, files: Option<usize>, out: &mut impl Write) -> io::Result<()> {
    let mut object = Object::new();
    for finding in &report.findings {
        let (rule, place) = (finding.rule, &finding.place);
        object.field("kind", "finding");
        if let Some(file) = &finding.file {
            object.field("file", file.as_str());
        }
        object
            .text("severity", rule.severity().to_string())
            .field("rule", rule.name())
            .field("offset", place.offset)
            .field("row_group", place.row_group)
            .text("column", place.column.as_ref().map(ToString::to_string))
            .field("page", place.page)
            .field("message", finding.message.as_str())
            .print(out)?;
    }
    for (rule, &count) in &report.counts {
        object
            .field("kind", "rule")
            .text("severity", rule.severity().to_string())
            .field("rule", rule.name())
            .field("count", count)
            .print(out)?;
    }
    object
        .field("kind", "total")
        .field("verdict", verdict(report))
        .field("errors", report.count(Severity::Error))
        .field("warnings", report.count(Severity::Warning))
        .field("unchecked", report.count(Severity::Unchecked))
        .field("chunks", report.chunks)
        .field("pages", report.pages);
    if let Some(files) = files {
        object.field("files", files);
    }
    object.print(out)
}
