//! Which pages could belong to which column.
#![allow(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    reason = "positions count the inventory's own pages, whose entries are below 2^31"
)]

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use parqodec::format::Statistics;
use parqodec::schema::{Column, PhysicalType};
use parqodec::{Budget, Codec, Result, Source};

use super::inventory::Page;
use crate::salvage::evidence::Evidence;
use crate::salvage::page::{Count, PageDecoder};
use crate::salvage::window::Window;
use crate::salvage::{Template, unless_damaged};

/// A page taken as part of a column.
pub(super) enum Fit {
    Sound(Count),
    /// It is damaged, but its header tells its rows.
    Claimed(u64),
    /// It is damaged, and its rows are unknown.
    Uncounted,
    /// It is not of this column. The first of several such pages says why.
    Misfit(Option<Box<str>>),
}

/// The pages between two that must start a chunk, taken as parts of one kind of column.
pub(super) struct Stretch {
    pub(super) pages: Range<usize>,
    /// The last page that may start a chunk.
    pub(super) last_start: usize,
    fits: Vec<Fit>,
    /// For each page and for the end: the rows before it, and the next page without a row count.
    rows_before: Vec<u64>,
    stops: Vec<usize>,
}

impl Stretch {
    pub(super) fn fit(&self, page: usize) -> Option<&Fit> {
        self.fits.get(page - self.pages.start)
    }

    pub(super) fn stop(&self, from: usize) -> usize {
        self.stops[from - self.pages.start]
    }

    pub(super) fn rows(&self, pages: Range<usize>) -> u64 {
        self.rows_before[pages.end - self.pages.start]
            - self.rows_before[pages.start - self.pages.start]
    }

    /// The end of the most pages from `start` that hold at most `rows` rows.
    pub(super) fn reach(&self, start: usize, rows: u64) -> usize {
        let sums =
            &self.rows_before[start - self.pages.start..=self.stop(start) - self.pages.start];
        start + sums.partition_point(|sum| sum - sums[0] <= rows) - 1
    }

    pub(super) fn continues(&self, page: usize) -> bool {
        matches!(self.fit(page), Some(Fit::Sound(count)) if count.continues)
    }
}

/// Decodes each stretch at most once for each kind of column, and only when asked.
pub(super) struct Fits<'a> {
    source: &'a dyn Source,
    template: &'a Template,
    pages: &'a [Page],
    memory: &'a Budget,
    /// The pages that must start a chunk, then the number of pages.
    starts: Vec<usize>,
    /// For each column, the first one that admits just the same pages.
    kinds: Vec<usize>,
    known: HashMap<(usize, usize), Rc<Stretch>>,
}

impl<'a> Fits<'a> {
    pub(super) fn new(
        source: &'a dyn Source,
        template: &'a Template,
        pages: &'a [Page],
        memory: &'a Budget,
    ) -> Self {
        let mut firsts = HashMap::new();
        let kind = |column: &Column| {
            let levels = (
                column.max_definition_level(),
                column.repeated_definition_levels(),
            );
            let kind = format!(
                "{:?}",
                (column.physical_type(), column.logical_type(), levels)
            );
            *firsts.entry(kind).or_insert(column.index())
        };
        let starts = (0..pages.len()).filter(|&page| pages[page].must_start);
        Self {
            source,
            template,
            memory,
            pages,
            starts: starts.chain([pages.len()]).collect(),
            kinds: template.schema.columns().iter().map(kind).collect(),
            known: HashMap::new(),
        }
    }

    /// The stretch around `page`, taken as `column`.
    pub(super) fn of(&mut self, column: usize, page: usize) -> Result<Rc<Stretch>> {
        let next = self.starts.partition_point(|&start| start <= page);
        let key = (self.kinds[column], next);
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let pages = self.starts[next - 1]..self.starts[next];
        let fits = self.decode(
            &self.template.schema.columns()[column],
            &self.pages[pages.clone()],
        )?;
        let (mut rows_before, mut stops) = (vec![0], Vec::new());
        for (page, fit) in pages.clone().zip(&fits) {
            let rows = match *fit {
                Fit::Sound(Count { rows, .. }) | Fit::Claimed(rows) => rows,
                _ => {
                    stops.resize(rows_before.len(), page);
                    0
                }
            };
            rows_before.push(rows_before[rows_before.len() - 1] + rows);
        }
        stops.resize(rows_before.len(), pages.end);
        let last_start = pages
            .clone()
            .rfind(|&page| self.pages[page].may_start)
            .unwrap_or(pages.start);
        let stretch = Rc::new(Stretch {
            pages,
            last_start,
            fits,
            rows_before,
            stops,
        });
        self.known.insert(key, stretch.clone());
        Ok(stretch)
    }

    fn decode(&self, column: &Column, pages: &[Page]) -> Result<Vec<Fit>> {
        let mut window = Window::new(
            self.source,
            pages[0].bytes.start..pages[pages.len() - 1].bytes.end,
        );
        let mut decoder =
            PageDecoder::new(column, self.template.created_by.as_deref(), self.memory);
        let is_bytes = matches!(
            column.physical_type(),
            PhysicalType::ByteArray | PhysicalType::FixedLenByteArray(_)
        );
        // Only the footer would tell whether the writer is one that gets the others wrong.
        let evidence = Evidence {
            column,
            chunk: &Statistics::default(),
            index: None,
            header_bounds: !is_bytes,
        };
        let has_lost_dictionary = pages[0].is_dictionary && pages[0].is_damaged;
        let mut fits = Vec::new();
        for page in pages {
            let Some(head) = window.head(page.bytes.start)? else {
                fits.push(Fit::Uncounted);
                continue;
            };
            if page.is_damaged || has_lost_dictionary && head.has_keys() {
                decoder.skip();
                fits.push(
                    head.rows(column.max_repetition_level() > 0)
                        .map_or(Fit::Uncounted, Fit::Claimed),
                );
                continue;
            }
            let codec = page.codec.unwrap_or(Codec::Uncompressed);
            let verdict = evidence.judge(&mut decoder, (&head, window.body(&head)?), codec, |_| ());
            let count = unless_damaged(verdict)?
                .map_err(|error| error.to_string())
                .and_then(|it| it.contradiction.map_or(Ok(it.count), Err));
            let is_first = !matches!(fits.last(), Some(Fit::Misfit(_)));
            fits.push(count.map_or_else(
                |cause| Fit::Misfit(is_first.then(|| cause.into())),
                Fit::Sound,
            ));
        }
        Ok(fits)
    }
}
