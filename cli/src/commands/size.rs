use std::io::{self, Write};

use clap::Args;
use parqodec::{ReadOptions, Reader, Schema};
use parqodec_tools::Progress;
use parqodec_tools::inspect::{ColumnSize, Parts, ScanOptions, Sizes, sizes};

use crate::failure::Result;
use crate::inputs::{Found, Scope};
use crate::options::{Columns, Format, Input, Printing};
use crate::output::to_stdout;
use crate::print::{Object, Table, bytes, counted};
use crate::progress::showing;

const EXAMPLES: &str = "\
Examples:
  parqodec size trips.parquet
  parqodec size trips.parquet --limit 5 --format jsonl
  parqodec size trips/

To learn how to make the file smaller, use advise.";

/// The columns that a table shows by default.
const MOST_COLUMNS: usize = 20;

const HEADER: [&str; 9] = [
    "column",
    "size",
    "share",
    "values",
    "levels",
    "dictionary",
    "headers",
    "statistics",
    "uncompressed",
];

const APPORTIONED: &str = "\
~ marks an estimate: version 1 pages compress levels and values as one stream, which is divided by
their uncompressed sizes.";

const NEXT: &str =
    "To make it smaller, run `parqodec advise FILE`: it tries other encodings and codecs.";

/// Rank the columns by size, and split their bytes by what they hold
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    columns: Columns,
    /// Show the N largest columns, and sum the others [default: 20 in a table, all in JSON]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    pub(crate) input: Input,
    #[command(flatten)]
    scope: Scope,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let mut read = arguments.input.complete(ReadOptions::default())?;
    // A checksum would take longer than all the rest.
    read.verify_checksums = false;
    match arguments.scope.find(&arguments.input, &read, None)? {
        Found::File(source) => {
            let reader = Reader::new(source, read)?;
            reader.check_keys()?;
            let row_groups = arguments.scope.row_groups.resolve(&reader)?;
            let options = ScanOptions::new()
                .row_groups(&row_groups)
                .threads(arguments.scope.threads.count());
            report(
                reader.schema(),
                reader.size(),
                arguments,
                |columns, progress| sizes(&reader, &options.columns(columns).progress(progress)),
            )
        }
        Found::Dataset(dataset) => report(
            dataset.schema(),
            dataset.size(),
            arguments,
            |columns, progress| dataset.sizes(columns, progress),
        ),
    }
}

fn report(
    schema: &Schema,
    size: u64,
    arguments: &Arguments,
    measure: impl FnOnce(&[usize], &Progress) -> parqodec::Result<Sizes>,
) -> Result<()> {
    let (columns, progress) = (arguments.columns.resolve_in(schema)?, Progress::default());
    let sizes = showing(&progress, || measure(&columns, &progress))?;

    let (format, ranked) = (arguments.printing.format, sizes.ranked());
    let limit = (arguments.limit).or((format == Format::Table).then_some(MOST_COLUMNS));
    let (shown, others) = ranked.split_at(limit.unwrap_or(usize::MAX).min(ranked.len()));
    let report = Report {
        schema,
        size,
        sizes: &sizes,
        shown,
        others,
        is_whole: !arguments.columns.is_given() && !arguments.scope.row_groups.is_given(),
    };
    let printed = to_stdout(|out| {
        Ok(match format {
            Format::Table => report.print_table(out),
            Format::Jsonl => report.print_objects(out),
        }?)
    });
    // A closed pipe must not make a bad file pass.
    let fault = sizes.columns.iter().find_map(|column| column.fault.clone());
    fault.map_or(printed, |fault| Err(fault.into()))
}

struct Report<'a> {
    schema: &'a Schema,
    size: u64,
    sizes: &'a Sizes,
    shown: &'a [&'a ColumnSize],
    others: &'a [&'a ColumnSize],
    is_whole: bool,
}

impl Report<'_> {
    fn path(&self, column: &ColumnSize) -> String {
        self.schema.columns()[column.column].path().to_string()
    }

    fn other_parts(&self) -> Option<Parts> {
        (!self.others.is_empty()).then(|| self.others.iter().map(|own| own.parts).sum())
    }

    fn print_table(&self, out: &mut impl Write) -> io::Result<()> {
        let (sizes, all) = (self.sizes, self.sizes.parts());
        let mut table = Table::new(&mut *out, &HEADER);
        let mut add = |name: &str, size: u64, parts: Option<Parts>| {
            let share = 100.0 * size as f64 / self.size as f64;
            (table.text(name).number(bytes(size as f64))).number(format_args!("{share:.1}%"));
            if let Some(parts) = parts {
                add_cells(&mut table, &parts);
            }
            table.end_row()
        };
        for column in self.shown {
            add(&self.path(column), column.parts.total(), Some(column.parts))?;
        }
        if let Some(parts) = self.other_parts() {
            let name = format!("({})", counted(self.others.len() as u64, "more column"));
            add(&name, parts.total(), Some(parts))?;
        }
        for (name, size) in [
            ("(footer)", sizes.footer),
            ("(metadata)", sizes.key_values),
            ("(framing)", sizes.framing),
            (
                if self.is_whole {
                    "(gaps)"
                } else {
                    "(not chosen)"
                },
                sizes.gaps,
            ),
        ] {
            if size > 0 {
                add(name, size, None)?;
            }
        }
        add("(total)", self.size, Some(all))?;
        table.flush()?;

        let [footer, headers, index, filters, unreadable, overlap] = [
            all.footer_statistics,
            all.header_statistics,
            all.page_index,
            all.bloom_filters,
            all.unreadable,
            sizes.overlap,
        ]
        .map(|size| bytes(size as f64));
        writeln!(
            out,
            "\nStatistics: {footer} in the footer, {headers} in page headers, {index} of page index, {filters} of Bloom filters."
        )?;
        if all.is_apportioned {
            writeln!(out, "{APPORTIONED}")?;
        }
        if all.unreadable > 0 {
            writeln!(
                out,
                "{unreadable} of pages cannot be read, and count only toward the size."
            )?;
        }
        if sizes.overlap > 0 {
            writeln!(
                out,
                "{overlap} are counted again, because several chunks claim them."
            )?;
        }
        writeln!(out, "{NEXT}")
    }

    fn print_objects(&self, out: &mut impl Write) -> io::Result<()> {
        let (sizes, mut object) = (self.sizes, Object::new());
        for column in self.shown {
            object
                .field("kind", "column")
                .field("index", column.column)
                .text("column", self.path(column))
                .field("size", column.parts.total());
            add_fields(&mut object, &column.parts)
                .text("error", column.fault.as_ref().map(ToString::to_string))
                .print(out)?;
        }
        if let Some(parts) = self.other_parts() {
            object
                .field("kind", "others")
                .field("columns", self.others.len())
                .field("size", parts.total());
            add_fields(&mut object, &parts).print(out)?;
        }
        object.field("kind", "total").field("size", self.size);
        add_fields(&mut object, &sizes.parts())
            .field("footer", sizes.footer)
            .field("metadata", sizes.key_values)
            .field("framing", sizes.framing)
            .field(
                if self.is_whole { "gaps" } else { "not_chosen" },
                sizes.gaps,
            )
            .field("overlap", sizes.overlap)
            .print(out)
    }
}

fn add_cells(table: &mut Table<impl Write>, parts: &Parts) {
    let about = if parts.is_apportioned { "~" } else { "" };
    for (mark, size) in [
        (about, parts.values),
        (about, parts.levels),
        ("", parts.dictionary),
        ("", parts.headers),
        ("", parts.statistics()),
        ("", parts.uncompressed),
    ] {
        table.number(format_args!("{mark}{}", bytes(size as f64)));
    }
}

fn add_fields<'a>(object: &'a mut Object, parts: &Parts) -> &'a mut Object {
    object
        .field("values", parts.values)
        .field("levels", parts.levels)
        .field("apportioned", parts.is_apportioned)
        .field("dictionary", parts.dictionary)
        .field("headers", parts.headers)
        .field("footer_statistics", parts.footer_statistics)
        .field("header_statistics", parts.header_statistics)
        .field("page_index", parts.page_index)
        .field("bloom_filters", parts.bloom_filters)
        .field("unreadable", parts.unreadable)
        .field("uncompressed_size", parts.uncompressed)
}
