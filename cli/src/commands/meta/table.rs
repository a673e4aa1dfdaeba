use std::io::{self, Write};

use parqodec::{Chunk, Reader};
use parqodec_records::escape_hidden;

use super::facts::{self, ChunkFacts, Sizes, Stored};
use crate::output::Stdout;
use crate::print::{Table, bytes, counted, shortened};

/// The most characters shown of a key or value, and of a bound.
const LONGEST_METADATA: usize = 60;
const LONGEST_BOUND: usize = 36;
/// The most pairs of key-value metadata, which keeps the summary to one screen.
const MOST_PAIRS: usize = 10;

const UNSAFE_NOTE: &str =
    "(unsafe): shown as stored, but it may be wrong or ambiguous, so do not skip data by it";

const CHUNK_HEADER: [&str; 9] = [
    "column",
    "codec",
    "encodings",
    "values",
    "size",
    "uncompressed",
    "nulls",
    "min",
    "max",
];

pub(super) fn print(
    reader: &Reader,
    columns: &[usize],
    row_groups: &[usize],
    out: &mut Stdout,
) -> io::Result<()> {
    print_summary(reader, out)?;
    let mut has_unsafe = false;
    for &index in row_groups {
        writeln!(out, "\n{}", heading(reader, index))?;
        let (mut shapes, mut faults) = (Vec::new(), Vec::new());
        match facts::chunks(reader, index, columns) {
            Ok(chunks) => {
                let mut table = Table::new(&mut *out, &CHUNK_HEADER);
                for chunk in &chunks {
                    let facts = ChunkFacts::of(chunk);
                    add_chunk(&mut table, chunk, &facts)?;
                    let shown = [facts.null_count(), facts.min(), facts.max()];
                    has_unsafe |= shown.iter().flatten().any(|stored| !stored.is_safe);
                    has_unsafe |= facts.has_unsafe_box();
                    shapes.extend(shapes_note(chunk, &facts));
                    faults.extend(facts.fault);
                }
                table.flush()?;
            }
            Err(fault) => faults.push(fault),
        }
        for note in shapes {
            writeln!(out, "{}", escape_hidden(&note))?;
        }
        for fault in faults {
            writeln!(out, "unreadable: {}", escape_hidden(&fault.to_string()))?;
        }
    }
    if has_unsafe {
        writeln!(out, "\n{UNSAFE_NOTE}")?;
    }
    Ok(())
}

fn print_summary(reader: &Reader, out: &mut Stdout) -> io::Result<()> {
    let footer = reader.footer();
    let mut table = Table::without_header(&mut *out, 2);
    for (name, value) in [
        ("size", bytes(reader.size() as f64)),
        ("rows", reader.rows().to_string()),
        ("columns", reader.schema().columns().len().to_string()),
        ("row groups", footer.row_groups.len().to_string()),
        ("data", sizes(&Sizes::of(&footer.row_groups))),
        ("footer", bytes(footer.bytes().len() as f64)),
        ("codecs", facts::codecs(reader).join(", ")),
        ("version", footer.version.to_string()),
    ] {
        table.text(name).text(value).end_row()?;
    }
    if let Some(writer) = footer.created_by.as_deref() {
        let writer = shortened(writer.into(), 2 * LONGEST_METADATA);
        table.text("created by").text(writer).end_row()?;
    }
    for order in facts::OTHER_ORDERS {
        let columns = reader.schema().columns().iter();
        let ordered = columns.filter(|column| facts::order(reader, column) == Some(order));
        let paths = Vec::from_iter(ordered.map(|column| column.path().to_string())).join(", ");
        if !paths.is_empty() {
            let paths = shortened(paths.as_str().into(), LONGEST_METADATA);
            table
                .text("order")
                .text(format!("{order}: {paths}"))
                .end_row()?;
        }
    }
    if footer.encryption_algorithm.is_some() {
        table.text("encrypted").text("yes").end_row()?;
    }
    let mut pairs = facts::key_values(&footer.key_value_metadata);
    for (key, value) in pairs.by_ref().take(MOST_PAIRS) {
        let [key, value] = [key, value].map(|text| shortened(text, LONGEST_METADATA));
        (table.text("metadata").text(format!("{key} = {value}"))).end_row()?;
    }
    if let more @ 1.. = pairs.count() {
        let note = format!("and {more} more; --format jsonl prints all");
        table.text("metadata").text(note).end_row()?;
    }
    table.flush()
}

fn heading(reader: &Reader, index: usize) -> String {
    let group = &reader.footer().row_groups[index];
    let rows = counted(group.num_rows.cast_unsigned(), "row");
    let mut heading = format!("row group {index}: {rows}, {}", sizes(&Sizes::of([group])));
    for (position, sorting) in group.sorting_columns.iter().flatten().enumerate() {
        heading += if position == 0 { ", sorted by " } else { ", " };
        heading += &facts::sorting_path(reader, sorting.column_idx);
        heading += if sorting.descending {
            " descending"
        } else {
            ""
        };
    }
    heading
}

fn sizes(sizes: &Sizes) -> String {
    let (compressed, uncompressed) = (sizes.compressed as f64, sizes.uncompressed as f64);
    format!(
        "{} ({} uncompressed)",
        bytes(compressed),
        bytes(uncompressed)
    )
}

fn add_chunk(table: &mut Table<impl Write>, chunk: &Chunk, facts: &ChunkFacts) -> io::Result<()> {
    table.text(chunk.column().path().to_string());
    if let Some(metadata) = &facts.metadata {
        let encodings: Vec<_> = (metadata.encodings.iter().map(ToString::to_string)).collect();
        table
            .text(metadata.codec.to_string())
            .text(encodings.join(","))
            .number(metadata.num_values)
            .number(bytes(metadata.total_compressed_size as f64))
            .number(bytes(metadata.total_uncompressed_size as f64))
            .number(statistic(facts.null_count()))
            .text(statistic(facts.min()))
            .text(statistic(facts.max()));
    }
    table.end_row()
}

/// The geospatial statistics, which are too long for a cell.
fn shapes_note(chunk: &Chunk, facts: &ChunkFacts) -> Option<String> {
    let axes = facts.axes().map(|(axis, [min, max])| {
        let wraps = if axis == "x" && min > max {
            " (wraps)"
        } else {
            ""
        };
        format!("{axis} {min:?} to {max:?}{wraps}")
    });
    let mut ranges = Vec::from_iter(axes).join(", ");
    if facts.has_unsafe_box() {
        ranges += " (unsafe)";
    }
    let mut parts = vec![ranges, Vec::from_iter(facts.shape_types()).join(", ")];
    parts.retain(|part| !part.is_empty());
    (!parts.is_empty())
        .then(|| format!("shapes of {}: {}", chunk.column().path(), parts.join("; ")))
}

fn statistic(stored: Option<Stored<'_>>) -> String {
    stored.map_or_else(String::new, |Stored { value, is_safe }| {
        shortened(value, LONGEST_BOUND).into_owned() + if is_safe { "" } else { " (unsafe)" }
    })
}
