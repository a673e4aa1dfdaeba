use std::ops::Range;
use std::sync::Arc;

use super::data_page::DataPage;
use super::decompress::{Decompressed, Pages};
use super::page_map::PageMap;
use super::pages::SMALL_SCRATCH;
use super::target::Target;
use super::{Chunk, Page};
use crate::encodings::{self, Decoder, ValueType};
use crate::error::{corrupt, unsupported};
use crate::format::{Encoding, PageType};
use crate::select::length;
use crate::{Reservation, Result, RowSelection, Values};

/// Decodes the rows of one column chunk, across its pages.
#[derive(Debug)]
pub(super) struct ChunkDecoder {
    value_type: ValueType,
    dictionary: Option<Arc<Values>>,
    page: Option<DataPage>,
    /// The last DELTA_BYTE_ARRAY value of the page before.
    previous_value: Vec<u8>,
    /// For the decoded dictionary.
    for_dictionary: Reservation,
    /// For the scratch space of a page's decoders, and the previous value.
    for_page: Reservation,
    rows_left: u64,
    /// Whether a data page has been met.
    started: bool,
    /// Whether the page after one that is read is sure to be needed.
    looks_ahead: bool,
    /// The offset index and the rows to be read, if only their pages are visited.
    route: Option<(PageMap, RowSelection)>,
    /// The rows after the pages that `pages` was given. They are reached by a jump.
    rows_beyond: u64,
    /// Last, so that what points into its buffers is dropped first and they can be kept.
    pages: Pages,
}

impl ChunkDecoder {
    pub(super) fn new(chunk: &Chunk, value_type: ValueType) -> Result<Self> {
        let budget = chunk.reader.budget();
        Ok(Self {
            for_dictionary: budget.nothing("the decoded dictionary"),
            for_page: budget.nothing("the page's decoder"),
            pages: Pages::new(chunk.pages()?, chunk.codec()?),
            value_type,
            dictionary: None,
            page: None,
            previous_value: Vec::new(),
            rows_left: chunk.rows,
            started: false,
            looks_ahead: true,
            route: None,
            rows_beyond: 0,
        })
    }

    /// Says, before the first row, that no others than `rows` will be read.
    pub(super) fn select(&mut self, rows: RowSelection) -> Result<()> {
        match PageMap::of(self.chunk())? {
            Some(map) => (self.route, self.rows_beyond) = (Some((map, rows)), self.rows_left),
            None => self.looks_ahead = false,
        }
        Ok(())
    }

    pub(super) fn rows_left(&self) -> u64 {
        self.rows_left
    }

    /// Decodes `rows` rows, at most those left, into `target`, or skips them if there is none.
    pub(super) fn advance(&mut self, rows: usize, target: Option<&mut Target<'_>>) -> Result<()> {
        let result = match target {
            Some(_) => self.jump(0).map(|_| rows),
            None => self.jump(rows),
        };
        result
            .and_then(|rows| self.advance_pages(rows, target))
            .map_err(|error| self.chunk().locate(error))
    }

    /// The index of the next row.
    fn row(&self) -> u64 {
        self.chunk().rows.saturating_sub(self.rows_left)
    }

    /// Goes straight to the page that holds the row after the next `rows`, if that spares a page.
    /// Returns how many of them are still to be passed.
    fn jump(&mut self, rows: usize) -> Result<usize> {
        let Some((map, selection)) = &self.route else {
            return Ok(rows);
        };
        let (all, goal) = (self.chunk().rows, self.row().saturating_add(rows as u64));
        // The page after this one may have been read already.
        let is_near = || rows == 0 || map.find(goal) <= map.find(self.row()).saturating_add(1);
        if goal < all.saturating_sub(self.rows_beyond) && is_near() {
            return Ok(rows);
        }
        let position = map.find(goal);
        let Some((first, run)) = map.run(position, selection) else {
            return Ok(rows);
        };
        (self.page, self.started) = (None, false);
        self.previous_value.clear();
        self.pages.drop_ahead();
        self.rows_left = all.saturating_sub(run.rows.start);
        self.rows_beyond = all.saturating_sub(run.rows.end);
        let index = position.saturating_add((!map.dictionary.is_empty()).into());
        (self.pages.stored).seek(run.bytes, index, length(&first.bytes))?;
        Ok(goal.saturating_sub(run.rows.start) as usize)
    }

    fn advance_pages(&mut self, rows: usize, mut target: Option<&mut Target<'_>>) -> Result<()> {
        let mut wanted = rows;
        while !self.is_done() {
            match &mut self.page {
                Some(page) if page.left > 0 => {
                    let stretch = page.advance(wanted, target.as_deref_mut())?;
                    wanted = wanted.saturating_sub(stretch.rows);
                    if stretch.complete {
                        break;
                    }
                }
                _ => {
                    let row = self
                        .row()
                        .saturating_add(rows.saturating_sub(wanted) as u64);
                    let passed = self.next_page(row, target.is_none().then_some(wanted))?;
                    wanted = wanted.saturating_sub(passed);
                    if passed > 0 && wanted == 0 {
                        break;
                    }
                }
            }
        }
        // Columns that disagree on the number of rows would pair the wrong values from here on.
        self.rows_left = self
            .rows_left
            .saturating_sub(rows.saturating_sub(wanted) as u64);
        let stated = self.chunk().rows;
        match (
            self.rows_left.saturating_sub(self.rows_beyond),
            self.is_done(),
        ) {
            (0, false) | (1.., true) if self.route.is_some() => Err(corrupt!(
                "the offset index ends a page before row {}, but the levels do not",
                stated.saturating_sub(self.rows_beyond)
            )),
            (0, false) => Err(corrupt!(
                "the chunk has more rows than the row group's {stated}"
            )),
            (left @ 1.., true) => Err(corrupt!(
                "the chunk lacks {left} of the row group's {stated} rows"
            )),
            _ => Ok(()),
        }
    }

    fn is_done(&self) -> bool {
        self.pages.is_done() && self.page.as_ref().is_none_or(|page| page.left == 0)
    }

    fn chunk(&self) -> &Chunk {
        &self.pages.stored.chunk
    }

    /// Moves on to the page that starts at `row`. If all of it is among the `skipping` rows and its
    /// header can tell, it is not even read, and its rows are returned.
    fn next_page(&mut self, row: u64, skipping: Option<usize>) -> Result<usize> {
        // Dropping the old page first frees its buffer for the new one.
        if let Some(mut page) = self.page.take() {
            let lends = self.chunk().reader.faults().prefixes_cross_pages;
            page.close(&mut self.previous_value, lends)?;
        }
        let page = match self.pages.take_ahead() {
            Some(page) => page?,
            None => {
                let head = self.pages.stored.head()?;
                if let Some((rows, skipping)) = head.values.zip(skipping)
                    && rows <= skipping
                    && self.can_pass(head.page.encoding())
                {
                    self.check_place(&head.page, row)?;
                    self.pages.stored.pass(&head);
                    self.previous_value.clear();
                    self.started = true;
                    return Ok(rows);
                }
                let look_ahead = self.looks_ahead && skipping.is_none() && head.values.is_some();
                let page = self.pages.stored.body(head)?;
                self.pages.decompress(page, look_ahead)?
            }
        };
        self.check_place(&page.page, row)?;
        let (index, offset) = (page.page.index, page.page.offset);
        self.open(page)
            .map_err(|error| error.in_page(index, offset))?;
        Ok(0)
    }

    fn check_place(&self, page: &Page, row: u64) -> Result<()> {
        let is_repeated = self.chunk().column.max_repetition_level() > 0;
        (self.route.as_ref()).map_or(Ok(()), |(map, _)| map.check(page, row, is_repeated))
    }

    /// Only the levels tell the rows of a repeated column: writers have put wrong counts in
    /// version 2 headers.
    fn can_pass(&self, encoding: Option<Encoding>) -> bool {
        let chunk = self.chunk();
        let lends = chunk.reader.faults().prefixes_cross_pages
            && encoding == Some(Encoding::DELTA_BYTE_ARRAY);
        chunk.column.max_repetition_level() == 0 && !lends
    }

    fn open(&mut self, page: Decompressed) -> Result<()> {
        if page.page.header.r#type == PageType::DICTIONARY_PAGE {
            if self.dictionary.is_some() {
                return Err(corrupt!("the chunk has a second dictionary page"));
            }
            let entries = decode_dictionary(page, self.value_type, &mut self.for_dictionary)?;
            self.dictionary = Some(Arc::new(entries));
            return Ok(());
        }
        // Jumps pass the dictionary by, since the pages after a fallback do without it.
        if let (None, Some((map, _))) = (&self.dictionary, &self.route)
            && let Some(Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY) =
                page.page.encoding()
            && !map.dictionary.is_empty()
        {
            let (chunk, range) = (&self.pages.stored.chunk, map.dictionary.clone());
            let entries = read_dictionary(chunk, range, self.value_type, &mut self.for_dictionary)?;
            self.dictionary = Some(Arc::new(entries));
        }
        self.make_room(&page)?;
        let column = &self.pages.stored.chunk.column;
        let (dictionary, previous) = (self.dictionary.as_ref(), &mut self.previous_value);
        self.page = DataPage::open(page, column, self.value_type, dictionary, previous)?;
        if let Some(page) = &mut self.page {
            if !self.started || self.route.is_some() {
                page.check_starts_row()?;
            }
            self.started = true;
        }
        Ok(())
    }

    /// Reserves what the decoders of `page` will allocate for themselves.
    fn make_room(&mut self, page: &Decompressed) -> Result<()> {
        let entries = page.page.num_values().unwrap_or(0) as usize;
        let scratch = DataPage::scratch_size(entries, &self.pages.stored.chunk.column);
        let mut held = scratch.saturating_add(self.previous_value.capacity());
        if held > SMALL_SCRATCH {
            self.for_page.cover(held)?;
        }
        if page.page.encoding() == Some(Encoding::DELTA_BYTE_ARRAY) {
            // No value is longer than the previous one and all the page's suffixes.
            self.for_page.decode(&mut held, |allow| {
                encodings::reserve_within(&mut self.previous_value, page.rest.len(), allow)
            })?;
        }
        Ok(())
    }
}

/// Reads the dictionary page that fills `range`.
pub(crate) fn read_dictionary(
    chunk: &Chunk,
    range: Range<u64>,
    value_type: ValueType,
    reservation: &mut Reservation,
) -> Result<Values> {
    let (offset, size) = (range.start, length(&range));
    let mut pages = Pages::new(chunk.pages()?, chunk.codec()?);
    pages.stored.seek(range, 0, size)?;
    let head = pages.stored.head()?;
    let page = pages.stored.body(head)?;
    let entries = match page.header.r#type == PageType::DICTIONARY_PAGE && pages.is_done() {
        true => decode_dictionary(pages.decompress(page, false)?, value_type, reservation),
        false => Err(corrupt!(
            "the {size} bytes before the first data page are not one dictionary page"
        )),
    };
    entries.map_err(|error| error.in_page(0, offset))
}

pub(super) fn decode_dictionary(
    Decompressed { page, rest, .. }: Decompressed,
    value_type: ValueType,
    reservation: &mut Reservation,
) -> Result<Values> {
    let header = page.header.dictionary_page_header.as_ref();
    let header = header.ok_or_else(|| corrupt!("a DICTIONARY_PAGE lacks its header"))?;
    if !matches!(
        header.encoding,
        Encoding::PLAIN | Encoding::PLAIN_DICTIONARY
    ) {
        return Err(unsupported!(
            "a dictionary in encoding {} is not supported",
            header.encoding
        ));
    }
    let count = usize::try_from(header.num_values)
        .map_err(|_| corrupt!("{} is not a valid number of entries", header.num_values))?;
    let mut entries = Values::new(value_type);
    // A count above this fails before anything more is allocated.
    let most = match value_type {
        ValueType::Boolean => rest.len().saturating_mul(8),
        ValueType::ByteArray | ValueType::Text => rest.len() / 4,
        fixed => rest.len().checked_div(fixed.slot_size()).unwrap_or(0),
    };
    reservation.decode(&mut 0, |allow| {
        entries.reserve_within(count.min(most), allow)?;
        Decoder::new(encodings::Encoding::Plain, value_type, rest)?.read(count, &mut entries)
    })?;
    Ok(entries)
}
