use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use parqodec::{Error, ErrorKind, ReadOptions, Reader, Schema};
use parqodec_tools::salvage::{
    DamagedFile, FooterState, Loss, SalvageOptions, SalvageReport, Template, salvage,
};

use crate::failure::{Failure, Result};
use crate::options::{Format, Input, Printing, Threads, select, source};
use crate::output::{Output, to_stdout};
use crate::print::{Object, Table, counted, or_empty};
use crate::progress::showing;
use crate::settings;

const EXAMPLES: &str = "\
Examples:
  parqodec salvage damaged.parquet -o saved.parquet
  parqodec salvage cut.parquet -o saved.parquet --like yesterday.parquet
  parqodec salvage damaged.parquet -o saved.parquet --column id --column fare --format jsonl

The exit code is 1 if rows were lost. If all were, OUT is not written.";

/// Write the intact rows of a damaged file, and list the lost ones
///
/// Rows count from 0. In pages without checksums, damage that still decodes may go unseen.
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_args = crate::keys::hide)]
pub(crate) struct Arguments {
    #[command(flatten)]
    output: Output,
    /// Only this column or group, by path or index (repeatable); damage in others loses no rows
    #[arg(long = "column", value_name = "PATH")]
    columns: Vec<String>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    printing: Printing,
    /// Take the schema from this Parquet file
    #[arg(
        long,
        value_name = "OTHER",
        group = "template",
        help_heading = "If the footer is gone"
    )]
    like: Option<PathBuf>,
    /// Take the schema from this text, as `parqodec schema` prints it
    #[arg(
        long,
        value_name = "FILE",
        group = "template",
        help_heading = "If the footer is gone"
    )]
    schema: Option<PathBuf>,
    /// The rows of each row group but the last, for columns whose pages look alike
    #[arg(long, value_name = "N", value_parser = settings::count, requires = "template", help_heading = "If the footer is gone")]
    row_group_rows: Option<NonZeroUsize>,
    #[command(flatten)]
    pub(crate) input: Input,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    if arguments.input.keys.keys.is_some() {
        return Err(Failure::usage(
            "salvage takes only plain files, and no --keys",
        ));
    }
    let template = template(arguments)?;
    let source = arguments.input.source()?;
    let mut outcome = None;
    let written = arguments.output.write(&arguments.input.file, |sink| {
        let file = DamagedFile::new(source, template.as_ref(), arguments.input.budget()).map_err(
            |error| match error.kind() {
                ErrorKind::InvalidInput if template.is_none() => bad_file(format!(
                    "{error}; pass --like or --schema to rebuild the footer"
                )),
                _ => explain(error),
            },
        )?;
        let mut options = SalvageOptions::default();
        options.threads = arguments.threads.count();
        for path in &arguments.columns {
            options.columns.extend(select(file.schema(), path)?);
        }
        let salvaged = showing(&options.progress, || salvage(&file, sink, &options));
        match outcome.insert(salvaged.map_err(explain)?).has_output() {
            true => Ok(()),
            false => Err(bad_file("no row can be recovered, so nothing was written")),
        }
    });
    let Some(report) = outcome.filter(|report| written.is_ok() || !report.has_output()) else {
        return written;
    };
    let printed = to_stdout(|out| match arguments.printing.format {
        Format::Table => Ok(print_table(&report, out)?),
        Format::Jsonl => Ok(print_objects(&report, out)?),
    });
    written?;
    // Even a closed pipe must not turn a loss into success.
    match report.losses.is_empty() {
        true => printed,
        false => Err(bad_file(format!(
            "lost {}; the rest was written",
            lost(&report)
        ))),
    }
}

fn template(arguments: &Arguments) -> Result<Option<Template>> {
    let Some(path) = arguments.like.as_ref().or(arguments.schema.as_ref()) else {
        return Ok(None);
    };
    let read = |path: &Path| -> Result<_> {
        Ok(match arguments.like {
            Some(_) => Template::like(&Reader::new(source(path, None)?, ReadOptions::default())?),
            None => {
                let cause =
                    "it is not UTF-8 text; save it as that, or pass a Parquet file to --like";
                let text = String::from_utf8(fs::read(path)?);
                Template::new(
                    text.map_err(|_| Error::invalid_input(cause))?
                        .parse::<Schema>()
                        .map_err(Error::from)?,
                )
            }
        })
    };
    let mut template = read(path).map_err(|failure| match failure {
        Failure::File(error) => Failure::Refusal(format!("{}: {error}", path.display())),
        other => other,
    })?;
    template.row_group_rows = arguments.row_group_rows.map(|rows| rows.get() as u64);
    // This is an input too.
    arguments.output.replaced_file(path)?;
    Ok(Some(template))
}

fn bad_file(cause: impl std::fmt::Display) -> Failure {
    Error::corrupt(cause).into()
}

fn explain(error: Error) -> Failure {
    match error.kind() {
        ErrorKind::InvalidInput => Failure::usage(error),
        _ => error.into(),
    }
}

fn last_row(loss: &Loss) -> Option<u64> {
    Some(loss.first_row.saturating_add(loss.rows? - 1))
}

/// The row from which all are lost, in a file whose length is unknown.
fn lost_from(report: &SalvageReport) -> Option<u64> {
    let open = report.losses.last().filter(|loss| loss.rows.is_none());
    open.map(|loss| loss.first_row)
}

fn lost(report: &SalvageReport) -> String {
    match (report.rows_lost, lost_from(report)) {
        (rows, None) => counted(rows, "row"),
        (0, Some(first)) => format!("any rows from {first} on"),
        (rows, Some(first)) => format!("{} and any from {first} on", counted(rows, "row")),
    }
}

fn footer(report: &SalvageReport) -> &'static str {
    match report.footer {
        FooterState::Read => "read",
        FooterState::Found => "found",
        FooterState::Rebuilt => "rebuilt",
    }
}

fn print_table(report: &SalvageReport, out: &mut impl Write) -> io::Result<()> {
    if !report.losses.is_empty() {
        let header = [
            "first row",
            "last row",
            "row group",
            "column",
            "page",
            "offset",
            "cause",
        ];
        let mut table = Table::new(&mut *out, &header);
        for loss in &report.losses {
            table
                .number(loss.first_row)
                .number(last_row(loss).map_or("end".into(), |row| row.to_string()))
                .number(or_empty(loss.place.row_group))
                .text(or_empty(loss.place.column.as_ref()))
                .number(or_empty(loss.place.page))
                .number(or_empty(loss.place.offset))
                .text(&loss.cause)
                .end_row()?;
        }
        table.flush()?;
        writeln!(out)?;
    }
    let mut table = Table::without_header(out, 2);
    let mut line = |name, text: String| table.text(name).text(text).end_row();
    line("kept", counted(report.rows_kept, "row"))?;
    line("lost", lost(report))?;
    let caveat = match report.footer {
        FooterState::Rebuilt => ", trusting the schema where the bytes cannot check it",
        _ => "",
    };
    line("footer", [footer(report), caveat].concat())?;
    line(
        "chunks",
        format!(
            "{} copied, {} encoded anew",
            report.copied_chunks, report.encoded_chunks
        ),
    )?;
    if !report.dropped_metadata.is_empty() {
        line(
            "dropped",
            format!("the metadata {}", report.dropped_metadata.join(", ")),
        )?;
    }
    if report.unchecked_pages > 0 {
        let pages = counted(report.unchecked_pages, "page");
        line(
            "unchecked",
            format!("{pages} without a checksum, where damage that still decodes may go unseen"),
        )?;
    }
    table.flush()
}

fn print_objects(report: &SalvageReport, out: &mut impl Write) -> io::Result<()> {
    let mut object = Object::new();
    for loss in &report.losses {
        object
            .field("kind", "loss")
            .field("first_row", loss.first_row)
            .field("last_row", last_row(loss))
            .field("row_group", loss.place.row_group)
            .text(
                "column",
                loss.place.column.as_ref().map(ToString::to_string),
            )
            .field("page", loss.place.page)
            .field("offset", loss.place.offset)
            .field("cause", loss.cause.as_str())
            .print(out)?;
    }
    object
        .field("kind", "total")
        .field("written", report.has_output())
        .field("rows_kept", report.rows_kept)
        .field("rows_lost", report.rows_lost)
        .field("lost_from", lost_from(report))
        .field("footer", footer(report))
        .field("copied_chunks", report.copied_chunks)
        .field("encoded_chunks", report.encoded_chunks)
        .field("unchecked_pages", report.unchecked_pages)
        .texts("dropped_metadata", &report.dropped_metadata)
        .print(out)
}
