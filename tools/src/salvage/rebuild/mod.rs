//! A footer made from the page headers and a schema.

mod fits;
mod inventory;
mod readings;
mod remnant;

use std::ops::Range;

use parqodec::format::{ColumnChunk, FileMetaData, RowGroup, Thrift};
use parqodec::pages::ChunkBuilder;
use parqodec::schema::Column;
use parqodec::{Budget, Codec, Error, Result, Source};

use super::Template;
use super::report::Fault;
use super::window::Window;
use fits::{Fit, Fits};
use inventory::{Inventory, Page};
use readings::{Group, Readings};

/// The part of the file that no row group accounts for.
pub(super) struct Tail {
    pub(super) fault: Fault,
    pub(super) open: Option<OpenChunk>,
}

/// The last chunk of the last row group, if its end is missing.
#[derive(Clone, Copy)]
pub(super) struct OpenChunk {
    pub(super) row_group: usize,
    pub(super) column: usize,
    /// The rows that start in its pages.
    pub(super) rows: u64,
    /// The first rows of the row group, as far as they are whole and their place is certain.
    pub(super) usable_rows: u64,
}

/// An encoded footer for the row groups that every reading of the pages agrees on.
pub(super) fn rebuild(
    source: &dyn Source,
    size: u64,
    template: &Template,
    memory: &Budget,
) -> Result<(Vec<u8>, Option<Tail>)> {
    let columns = template.schema.columns();
    if columns.is_empty() {
        return Err(Error::invalid_input("the schema has no columns"));
    }
    let inventory = Inventory::take(source, size, memory.limit())?;
    if let Some(start) = inventory.footer {
        remnant::check(&mut Window::new(source, 0..size), start, &template.schema)?;
    }
    let pages = &inventory.pages[..];
    let mut readings = Readings::new(
        &inventory,
        template,
        Fits::new(source, template, pages, memory),
    );
    let (mut groups, parting) = readings.agree()?;

    let fault_at = |page: usize, cause: &str| {
        Some(Fault {
            page: None,
            offset: Some(pages.get(page)?.bytes.start),
            cause: cause.into(),
        })
    };
    let stop = groups
        .last()
        .and_then(|group| group.chunks.last())
        .map_or(0, |chunk| chunk.end);
    let fault = match parting {
        Some(page) => {
            let cause =
                "the pages from here on can be divided among the columns in more than one way";
            match template.row_group_rows {
                Some(_) => fault_at(page, cause),
                None => fault_at(page, &format!("{cause}; --row-group-rows may settle it")),
            }
        }
        None if inventory.cut.is_some() && groups.last().is_none_or(|group| !group.is_open) => None,
        None => fault_at(
            stop,
            "without a footer, the rows of the pages from here on cannot be counted",
        ),
    };
    let row_group = groups.len().saturating_sub(1);
    let open = match groups.last_mut().filter(|group| group.is_open) {
        Some(group) => Some(close(group, row_group, columns, pages, &mut readings.fits)?),
        None => None,
    };

    let mut footer = FileMetaData {
        schema: template.schema.to_elements(),
        created_by: template.created_by.clone(),
        key_value_metadata: Some(template.metadata.clone()),
        ..FileMetaData::default()
    };
    for Group { rows, chunks, .. } in groups {
        let chunks = chunks.into_iter().chain(std::iter::repeat(0..0));
        let entries = columns
            .iter()
            .zip(chunks)
            .map(|(column, chunk)| entry(column, pages.get(chunk).unwrap_or_default()));
        footer.num_rows = footer.num_rows.saturating_add_unsigned(rows);
        footer.row_groups.push(RowGroup {
            columns: entries.collect::<Result<_>>()?,
            num_rows: rows.cast_signed(),
            ..RowGroup::default()
        });
    }
    let mut bytes = Vec::new();
    footer.encode(&mut bytes);
    Ok((
        bytes,
        fault
            .or(inventory.cut.clone())
            .map(|fault| Tail { fault, open }),
    ))
}

/// Cuts the last chunk of an open row group down to the pages that can be relied on.
fn close(
    group: &mut Group,
    row_group: usize,
    columns: &[Column],
    pages: &[Page],
    fits: &mut Fits<'_>,
) -> Result<OpenChunk> {
    let column = group.chunks.len().saturating_sub(1);
    let mut open = OpenChunk {
        row_group,
        column,
        rows: 0,
        usable_rows: u64::MAX,
    };
    // Two whole chunks confirm each other's counts, but one does not.
    if let [first, _] = &group.chunks[..] {
        open.usable_rows = certain_start(0, first.clone(), pages, fits, false)?.1;
    }
    if let Some(chunk) = group.chunks.last_mut() {
        (chunk.end, open.rows) =
            certain_start(column, chunk.clone(), pages, fits, columns.len() == 1)?;
        let last = pages.get(chunk.clone()).and_then(<[_]>::last);
        let may_go_on = columns
            .get(column)
            .is_some_and(|column| column.max_repetition_level() > 0)
            && last.is_some_and(|page| !page.is_v2);
        open.usable_rows = open
            .usable_rows
            .min(open.rows.saturating_sub(may_go_on.into()));
    }
    if column == 0 {
        group.rows = open.rows;
    }
    Ok(open)
}

/// The end and the rows of the first pages of `chunk` whose counts need no total to confirm them.
/// A column that `is_alone` has no other to fall out of step with.
fn certain_start(
    column: usize,
    chunk: Range<usize>,
    pages: &[Page],
    fits: &mut Fits<'_>,
    is_alone: bool,
) -> Result<(usize, u64)> {
    if chunk.is_empty() {
        return Ok((chunk.end, 0));
    }
    let stretch = fits.of(column, chunk.start)?;
    let entries = |page| pages.get(page).map(|page: &Page| page.entries);
    let is_certain = |page: usize| {
        let is_usual = [page.wrapping_sub(1), page.wrapping_add(1)]
            .map(entries)
            .contains(&entries(page));
        matches!(stretch.fit(page), Some(Fit::Sound(count)) if is_alone || is_usual || count.slack.unwrap_or(0) == 0)
    };
    let end = chunk
        .clone()
        .find(|&page| !is_certain(page))
        .unwrap_or(chunk.end);
    Ok((end, stretch.rows(chunk.start..end)))
}

fn entry(column: &Column, pages: &[Page]) -> Result<ColumnChunk> {
    let codec = (pages.iter().find_map(Page::certain_codec))
        .or_else(|| pages.iter().find_map(|page| page.codec))
        .unwrap_or(Codec::Uncompressed);
    let mut metadata = ChunkBuilder::new(column, codec)?.finish(0).metadata;
    if let Some((first, last)) = pages.first().zip(pages.last()) {
        metadata.data_page_offset = first.bytes.start.cast_signed();
        metadata.total_compressed_size = last
            .bytes
            .end
            .saturating_sub(first.bytes.start)
            .cast_signed();
        metadata.num_values = pages.iter().map(|page| page.entries.cast_signed()).sum();
        metadata.encodings = pages.iter().map(|page| page.encoding).collect();
        metadata.encodings.dedup();
    }
    Ok(ColumnChunk {
        meta_data: Some(metadata),
        ..ColumnChunk::default()
    })
}
