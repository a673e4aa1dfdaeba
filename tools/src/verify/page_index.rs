//! The offset index and the column index, against each other and against the pages.

use parqodec::format::{ColumnIndex, OffsetIndex, PageLocation};
use parqodec::pages::Page;
use parqodec::{Chunk, Result};

use super::Rule;
use super::bounds::Scale;
use super::chunk::Stored;
use super::column_index::{check_column_index, check_entry, check_lengths, has_length, item};
use super::layout::Layout;
use super::report::{Notes, note};
use super::statistics::Claims;

/// The two indexes, each with its offset in the file.
pub(super) struct PageIndex {
    offsets: Option<(OffsetIndex, u64)>,
    columns: Option<(ColumnIndex, u64)>,
    /// The position in the indexes of the next data page.
    next: usize,
    /// The first row of that page, going by the page before, so that one fault is one finding.
    next_row: Option<i64>,
}

impl PageIndex {
    pub(super) fn read(
        stored: &Stored<'_>,
        scale: &Scale<'_>,
        layout: &mut Layout,
        notes: &mut Notes,
    ) -> Result<Self> {
        let entry = stored.entry;
        let place = (entry.offset_index_offset, entry.offset_index_length);
        let offsets = read(
            stored.chunk,
            "the offset index",
            place,
            Chunk::offset_index,
            layout,
            notes,
        )?;
        let place = (entry.column_index_offset, entry.column_index_length);
        let mut columns = read(
            stored.chunk,
            "the column index",
            place,
            Chunk::column_index,
            layout,
            notes,
        )?;

        let pages = offsets
            .as_ref()
            .map(|(index, _)| index.page_locations.len());
        if let Some((index, offset)) = &offsets
            && let Some(sizes) = &index.unencoded_byte_array_data_bytes
        {
            has_length(
                "unencoded_byte_array_data_bytes",
                sizes.len(),
                pages,
                notes.at(*offset),
            );
        }
        if let Some((index, offset)) = &columns {
            notes.at(*offset);
            if entry.offset_index_offset.is_none() {
                note!(
                    notes,
                    PageIndex,
                    "there is a column index, but no offset index"
                );
            }
            match check_lengths(index, pages.unwrap_or(index.null_pages.len()), scale, notes) {
                true => check_column_index(index, scale, notes),
                false => columns = None,
            }
        }
        notes.at(stored.entry_offset);
        Ok(Self {
            offsets,
            columns,
            next: 0,
            next_row: Some(0),
        })
    }

    pub(super) fn has_locations(&self) -> bool {
        self.offsets.is_some()
    }

    fn locations(&self) -> &[PageLocation] {
        self.offsets
            .as_ref()
            .map_or(&[], |(index, _)| &index.page_locations)
    }

    pub(super) fn longest_bound(&self) -> usize {
        let bounds = self
            .columns
            .iter()
            .flat_map(|(index, _)| index.min_values.iter().chain(&index.max_values));
        bounds.map(Vec::len).max().unwrap_or(0)
    }

    /// Moves on to the first page after `offset`. Returns how many were passed, and its offset.
    pub(super) fn resume_after(&mut self, offset: u64) -> Option<(usize, u64)> {
        let starts = self
            .locations()
            .get(self.next..)?
            .iter()
            .map(|page| page.offset.max(0).cast_unsigned());
        let (passed, start) = starts.enumerate().find(|&(_, start)| start > offset)?;
        (self.next, self.next_row) = (self.next.saturating_add(passed), None);
        Some((passed, start))
    }

    /// Checks the entries of the next data page. There are no `claims` if it is damaged.
    pub(super) fn check_page(
        &mut self,
        page: &Page,
        claims: Option<&Claims<'_>>,
        notes: &mut Notes,
    ) {
        let number = self.next;
        let is_listed = |location: &PageLocation| location.offset.cast_unsigned() == page.offset;
        // An empty page starts no row, so an index can only leave it out.
        if page.num_values() == Some(0)
            && self.has_locations()
            && !self.locations().get(number).is_some_and(is_listed)
        {
            return;
        }
        self.next = number.saturating_add(1);
        if let Some((index, offset)) = &self.offsets
            && let Some(location) = index.page_locations.get(number)
        {
            let (rule, notes) = (Rule::PageLocation, notes.at(*offset));
            notes.compare(
                rule,
                "the offset index's offset",
                location.offset,
                page.offset,
            );
            let size = page.stored_size();
            notes.compare(
                rule,
                "the offset index's compressed_page_size",
                i64::from(location.compressed_page_size),
                size,
            );
            let first_row = location.first_row_index;
            let before = number
                .checked_sub(1)
                .and_then(|before| index.page_locations.get(before));
            match self.next_row {
                Some(row) if row != first_row => {
                    notes.compare(rule, "the offset index's first_row_index", first_row, row)
                }
                _ if before.is_some_and(|before| before.first_row_index >= first_row) => {
                    note!(
                        notes,
                        PageLocation,
                        "the offset index's first_row_index {first_row} is not above the one before"
                    );
                }
                _ => {}
            }
            let row = self.next_row.unwrap_or(first_row);
            self.next_row = claims.map(|claims| row.saturating_add_unsigned(claims.tally.rows));
            if let Some(claims) = claims {
                claims.check_bytes(
                    "the offset index's",
                    item(&index.unencoded_byte_array_data_bytes, number),
                    notes,
                );
            }
        }
        if let Some(((index, offset), claims)) = self.columns.as_ref().zip(claims) {
            check_entry(index, number, claims, notes.at(*offset));
        }
    }

    /// To be called after the last page.
    pub(super) fn check_end(&self, notes: &mut Notes) {
        let (listed, offset) = match (&self.offsets, &self.columns) {
            (Some((index, offset)), _) => (index.page_locations.len(), offset),
            (_, Some((index, offset))) => (index.null_pages.len(), offset),
            _ => return,
        };
        if listed != self.next {
            note!(
                notes.at(*offset),
                PageIndex,
                "the index has {listed} pages, but the chunk has {}",
                self.next
            );
        }
    }
}

fn read<T>(
    chunk: &Chunk,
    what: &'static str,
    place: (Option<i64>, Option<i32>),
    decode: fn(&Chunk) -> Result<Option<T>>,
    layout: &mut Layout,
    notes: &mut Notes,
) -> Result<Option<(T, u64)>> {
    match place {
        (None, None) => return Ok(None),
        (Some(offset), Some(length @ 1..)) => match decode(chunk) {
            Ok(index) => {
                layout.claim(
                    chunk,
                    what,
                    offset.cast_unsigned(),
                    length.cast_unsigned().into(),
                );
                return Ok(index.map(|index| (index, offset.cast_unsigned())));
            }
            Err(error) => notes.failure(Rule::PageIndex, error)?,
        },
        _ => note!(
            notes,
            PageIndex,
            "{what} needs both an offset and a length above 0"
        ),
    }
    layout.is_whole = false;
    Ok(None)
}
