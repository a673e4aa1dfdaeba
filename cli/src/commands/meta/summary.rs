//! The first screen. It decodes no chunk's metadata but for the columns that it shows.

use std::cmp::Reverse;
use std::io::{self, Write};

use parqodec::schema::Column;
use parqodec::{Reader, Schema};
use parqodec_records::Meaning;
use parqodec_tools::inspect::{ColumnSummary, StatedSize, codecs};

use super::names;
use crate::failure::Result;
use crate::output::Stdout;
use crate::print::{Table, bytes, joined, or_empty, shortened};

/// The most characters shown of a key or value, of a type, and of a bound.
const LONGEST_METADATA: usize = 60;
const LONGEST_TYPE: usize = 40;
const LONGEST_BOUND: usize = 30;
const MOST_PAIRS: usize = 4;
pub(super) const MOST_COLUMNS: usize = 20;
/// How many are shown of a file with more.
const LARGEST_COLUMNS: usize = 10;

const NEXT: &str = "--chunks lists every chunk; `parqodec size FILE` shows what takes the space.";

pub(super) fn print_file(reader: &Reader, out: &mut Stdout) -> io::Result<()> {
    let footer = reader.footer();
    let short = |text: &str, most| shortened(text.into(), most).into_owned();
    let mut lines = vec![
        ("size", bytes(reader.size() as f64)),
        ("rows", reader.rows().to_string()),
        ("columns", reader.schema().columns().len().to_string()),
        (
            "row groups",
            with_rows(
                footer
                    .row_groups
                    .iter()
                    .map(|it| it.num_rows.cast_unsigned()),
            ),
        ),
        (
            "data",
            names::sizes(StatedSize::of(names::all_chunks(reader))),
        ),
        ("footer", bytes(footer.bytes().len() as f64)),
        ("codecs", joined(codecs(names::all_chunks(reader)), ", ")),
        ("version", footer.version.to_string()),
    ];
    if let Some(writer) = footer.created_by.as_deref() {
        lines.push(("created by", short(writer, 2 * LONGEST_METADATA)));
    }
    if let [first, rest @ ..] = footer.row_groups.as_slice()
        && first
            .sorting_columns
            .as_ref()
            .is_some_and(|keys| !keys.is_empty())
        && (rest.iter()).all(|group| group.sorting_columns == first.sorting_columns)
    {
        let keys = short(&names::sorting(reader, first), LONGEST_METADATA);
        lines.push(("sorted by", keys + ", within each row group"));
    }
    for order in names::OTHER_ORDERS {
        let columns = reader.schema().columns().iter();
        let ordered = columns.filter(|column| names::order(reader, column) == Some(order));
        let paths = joined(ordered.take(LONGEST_METADATA).map(|own| own.path()), ", ");
        if !paths.is_empty() {
            lines.push((
                "order",
                format!("{order}: {}", short(&paths, LONGEST_METADATA)),
            ));
        }
    }
    if reader.is_encrypted() {
        lines.push(("encrypted", "yes".to_owned()));
    }
    let mut pairs = names::key_values(&footer.key_value_metadata);
    for (key, value) in pairs.by_ref().take(MOST_PAIRS) {
        let [key, value] = [key, value].map(|text| shortened(text, LONGEST_METADATA));
        lines.push(("metadata", format!("{key} = {value}")));
    }
    if let more @ 1.. = pairs.count() {
        lines.push((
            "metadata",
            format!("and {more} more; --format jsonl prints all"),
        ));
    }
    let mut table = Table::without_header(&mut *out, 2);
    for (name, value) in lines {
        table.text(name).text(value).end_row()?;
    }
    table.flush()
}

/// How many things there are, with the `rows` of each.
pub(super) fn with_rows(rows: impl ExactSizeIterator<Item = u64> + Clone) -> String {
    match (rows.len(), rows.clone().min(), rows.max()) {
        (count @ 2.., Some(least), Some(most)) if least == most => {
            format!("{count} (rows in each: {most})")
        }
        (count @ 2.., Some(least), Some(most)) => {
            format!("{count} (rows in each: {least} to {most})")
        }
        (count, ..) => count.to_string(),
    }
}

/// `summarize` is asked for the columns that are shown.
pub(super) fn print_columns(
    schema: &Schema,
    sizes: &[StatedSize],
    out: &mut Stdout,
    summarize: impl FnOnce(&[usize]) -> Result<Vec<ColumnSummary>>,
) -> Result<()> {
    let mut columns = Vec::from_iter(schema.columns().iter().zip(sizes.iter().copied()));
    let all = columns.len();
    writeln!(out)?;
    if all > MOST_COLUMNS {
        let rank =
            |(column, size): &(&Column, StatedSize)| (Reverse(size.compressed), column.index());
        columns.select_nth_unstable_by_key(LARGEST_COLUMNS, rank);
        columns.truncate(LARGEST_COLUMNS);
        columns.sort_unstable_by_key(rank);
        writeln!(out, "The {LARGEST_COLUMNS} largest of {all} columns:")?;
    }
    let header = ["column", "type", "size", "nulls", "min", "max"];
    let mut table = Table::new(&mut *out, &header);
    let summaries = summarize(&Vec::from_iter(columns.iter().map(|(it, _)| it.index())))?;
    for ((column, size), summary) in columns.into_iter().zip(summaries) {
        let logical = column.field().logical_type().map(ToString::to_string);
        let kind = logical.unwrap_or_else(|| column.physical_type().to_string());
        table
            .text(column.path().to_string())
            .value(kind.as_str().into(), LONGEST_TYPE)
            .number(bytes(size.compressed as f64))
            .number(or_empty(summary.nulls));
        for bound in summary.bounds.iter().flatten() {
            table.text(shortened(
                Meaning::of(column).apply_to_bound(bound),
                LONGEST_BOUND,
            ));
        }
        table.end_row()?;
    }
    table.flush()?;
    Ok(writeln!(out, "\n{NEXT}")?)
}
