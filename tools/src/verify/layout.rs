//! Who owns which bytes between the magic number and the footer.

use std::ops::Range;

use parqodec::format::MAGIC;
use parqodec::{Chunk, Place, Schema};

use super::report::{Notes, note};

pub(super) struct Layout {
    regions: Vec<Region>,
    /// Whether every region is known, so that the rest are gaps.
    pub(super) is_whole: bool,
}

struct Region {
    range: Range<u64>,
    what: &'static str,
    row_group: usize,
    column: usize,
    /// Whether a copy of the chunk's metadata follows, whose length is not stated.
    has_copy: bool,
}

impl Layout {
    pub(super) fn new(is_whole: bool) -> Self {
        let regions = Vec::new();
        Self { regions, is_whole }
    }

    pub(super) fn claim(&mut self, chunk: &Chunk, what: &'static str, start: u64, size: u64) {
        if size > 0 {
            self.regions.push(Region {
                range: start..start.saturating_add(size),
                what,
                row_group: chunk.row_group(),
                column: chunk.column().index(),
                has_copy: false,
            });
        }
    }

    /// A chunk's `file_offset` may point at a copy of its metadata, right after its pages.
    pub(super) fn allow_copy(&mut self, file_offset: i64) {
        for region in &mut self.regions {
            region.has_copy |= region.range.end == file_offset.cast_unsigned();
        }
    }

    pub(super) fn append(&mut self, other: Self) {
        self.regions.extend(other.regions);
        self.is_whole &= other.is_whole;
    }

    pub(super) fn check(mut self, schema: &Schema, data_end: u64, notes: &mut Notes) {
        let end = |last: Option<&Region>| last.map_or(MAGIC.len() as u64, |last| last.range.end);
        let gap = |notes: &mut Notes, last: Option<&Region>, next: u64| {
            let start = end(last);
            if let Some(size @ 1..) = next.checked_sub(start).filter(|_| self.is_whole)
                && !last.is_some_and(|last| last.has_copy)
            {
                notes.place = Place::default();
                note!(
                    notes.at(start),
                    Gap,
                    "nothing in the footer refers to these {size} bytes"
                );
            }
        };
        let path = |region: &Region| {
            schema
                .columns()
                .get(region.column)
                .map(|column| column.path())
        };
        self.regions.sort_by_key(|region| region.range.start);
        // The region that reaches furthest so far.
        let mut last: Option<&Region> = None;
        for region in &self.regions {
            let Range {
                start,
                end: own_end,
            } = region.range;
            gap(notes, last, start);
            if let Some(last) = last.filter(|last| last.range.end > start)
                && let Some(other) = path(last)
            {
                notes.place.row_group = Some(region.row_group);
                notes.place.column = path(region).cloned();
                note!(
                    notes.at(start),
                    Overlap,
                    "{} shares {} bytes with {} of {other} in row group {}",
                    region.what,
                    own_end.min(last.range.end).saturating_sub(start),
                    last.what,
                    last.row_group
                );
            }
            if own_end > end(last) {
                last = Some(region);
            }
        }
        gap(notes, last, data_end);
    }
}
