//! The offset index and the column index, against each other and against the pages.

use std::cmp::Ordering;

use parqodec::format::{BoundaryOrder, ColumnIndex, OffsetIndex, PageLocation};
use parqodec::statistics::Order;
use parqodec::{Chunk, Page, Result};

use super::Rule;
use super::bounds::{Bound, Scale};
use super::chunk::Stored;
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
            let size =
                i64::from(page.header.compressed_page_size).saturating_add(page.header_size as i64);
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

fn item(list: &Option<Vec<i64>>, index: usize) -> Option<i64> {
    list.as_ref()?.get(index).copied()
}

fn has_length(name: &str, length: usize, expected: Option<usize>, notes: &mut Notes) -> bool {
    let expected = expected.filter(|&expected| expected != length);
    let complain = |expected: &usize| {
        note!(
            notes,
            PageIndex,
            "{name} has {length} elements, but should have {expected}"
        )
    };
    expected.inspect(complain).is_none()
}

/// The number of counts in a page's histogram of each kind of level.
fn strides(scale: &Scale<'_>) -> [usize; 2] {
    let maxima = [
        scale.column.max_repetition_level(),
        scale.column.max_definition_level(),
    ];
    maxima.map(|max| usize::from(max).saturating_add(1))
}

fn check_lengths(index: &ColumnIndex, pages: usize, scale: &Scale<'_>, notes: &mut Notes) -> bool {
    let length = |list: &Option<Vec<i64>>| list.as_ref().map(Vec::len);
    let histograms = |list| length(list).filter(|&length| length > 0);
    let [repetition, definition] = strides(scale);
    let lists = [
        ("null_pages", Some(index.null_pages.len()), 1),
        ("min_values", Some(index.min_values.len()), 1),
        ("max_values", Some(index.max_values.len()), 1),
        ("null_counts", length(&index.null_counts), 1),
        ("nan_counts", length(&index.nan_counts), 1),
        (
            "repetition_level_histograms",
            histograms(&index.repetition_level_histograms),
            repetition,
        ),
        (
            "definition_level_histograms",
            histograms(&index.definition_level_histograms),
            definition,
        ),
    ];
    lists.into_iter().all(|(name, length, each)| {
        length.is_none_or(|length| has_length(name, length, pages.checked_mul(each), notes))
    })
}

/// What can be checked without the pages.
fn check_column_index(index: &ColumnIndex, scale: &Scale<'_>, notes: &mut Notes) {
    if index.null_pages.contains(&false) {
        scale.check_usable("the column index's", notes);
        if index.nan_counts.is_none() && scale.order.is_some_and(Order::is_float) {
            note!(notes, FloatStatistics, "the column index has no nan_counts");
        }
    }
    let (stated, wrong) = match index.boundary_order {
        BoundaryOrder::UNORDERED => return,
        stated @ BoundaryOrder::ASCENDING => (stated, Ordering::Greater),
        stated @ BoundaryOrder::DESCENDING => (stated, Ordering::Less),
        other => {
            return note!(
                notes,
                BoundaryOrder,
                "the boundary order {other} does not exist"
            );
        }
    };
    for (name, bounds) in [
        ("min_values", &index.min_values),
        ("max_values", &index.max_values),
    ] {
        let bounds = bounds.iter().enumerate().zip(&index.null_pages);
        let bounds = bounds.filter_map(|(bound, &is_null)| (!is_null).then_some(bound));
        let mut pairs = bounds.clone().zip(bounds.skip(1));
        if let Some(((a, _), (b, _))) = pairs.find(|(a, b)| scale.compare(a.1, b.1) == Some(wrong))
        {
            return note!(
                notes,
                BoundaryOrder,
                "the boundary order is {stated}, but elements {a} and {b} of {name} are not"
            );
        }
    }
}

fn check_entry(index: &ColumnIndex, number: usize, claims: &Claims<'_>, notes: &mut Notes) {
    let (Some(&is_null), Some(min), Some(max)) = (
        index.null_pages.get(number),
        index.min_values.get(number),
        index.max_values.get(number),
    ) else {
        return;
    };
    let (tally, nans) = (claims.tally, item(&index.nan_counts, number));
    match (is_null, tally.values) {
        (true, values @ 1..) => note!(
            notes,
            NullPage,
            "the column index says that the page has only nulls, but it has {values} values"
        ),
        (true, 0) if min.is_empty() && max.is_empty() => {}
        (_, 0) => note!(
            notes,
            BoundForm,
            "the page has only nulls, but the column index has bounds for it"
        ),
        (false, values) => {
            if tally.nans == values && !claims.scale.is_total {
                note!(
                    notes,
                    FloatStatistics,
                    "the page has only NaNs, which rules out a column index"
                );
            }
            for (name, value, is_max) in [
                ("the column index's minimum", min, false),
                ("the column index's maximum", max, true),
            ] {
                let has_nan_count = nans.is_some();
                claims.check_bound(
                    &Bound {
                        name: &name,
                        value,
                        is_max,
                        is_exact: false,
                        has_nan_count,
                    },
                    notes,
                );
            }
        }
    }
    claims.check_nulls(
        "the column index's null count",
        item(&index.null_counts, number),
        notes,
    );
    claims.check_nans("the column index's NaN count", nans, notes);
    let [repetition, definition] = strides(claims.scale);
    let lists = [
        (&index.repetition_level_histograms, repetition),
        (&index.definition_level_histograms, definition),
    ];
    let histograms = lists.map(|(list, stride)| list.as_ref()?.chunks(stride).nth(number));
    claims.check_histograms("the column index's", histograms, notes);
}
