use std::mem;
use std::ops::Range;

use bytes::{Buf, Bytes};

use super::buffers::Buffers;
use super::{Chunk, Page};
use crate::encryption::module_size;
use crate::error::corrupt;
use crate::format::{Allow, PageHeader, PageType, Thrift};
use crate::{Check, Error, Reservation, Result};

/// What is read for a header, and after a large page for the next one.
const HEADER_GUESS: u64 = 1024;
/// Pages below a quarter of this are read many at a time.
const WINDOW: u64 = 64 * 1024;
/// How far a page may pass its chunk's stated end. Old parquet-mr left a header out of the size.
pub(crate) const OVERRUN: u64 = 1024;
/// The fixed state of the readers and decoders of a chunk, and the scratch space of small pages.
const STATE: usize = 4096 + SMALL_SCRATCH;
/// Small statistics in headers fit in the rest of the state.
const HEADERS_FROM: usize = STATE - 512;
pub(super) const SMALL_SCRATCH: usize = 1024;

/// The pages of a [`Chunk`], up to the one that completes its values. It ends after an error.
#[derive(Debug)]
pub struct PageReader {
    pub(super) chunk: Chunk,
    /// From the next page to the chunk's stated end.
    range: Range<u64>,
    /// Bytes already read from `range.start` on.
    window: Bytes,
    index: usize,
    values_left: u64,
    /// Whether the pages end with the range rather than with the values.
    is_uncounted: bool,
    /// For the state, and the statistics in the headers of two pages.
    reservation: Reservation,
    /// Last, so that the window is dropped first and its buffer can be kept.
    buffers: Buffers,
}

/// A page whose body has not been read.
pub(super) struct Head {
    /// Boxed, because a header is large and passes through many hands.
    pub(super) page: Box<Page>,
    body_size: usize,
    /// The number of values, for a data page.
    pub(super) values: Option<usize>,
}

impl PageReader {
    pub(super) fn new(chunk: Chunk, range: Range<u64>) -> Self {
        let budget = chunk.reader.budget();
        Self {
            values_left: chunk.flat.num_values.cast_unsigned(),
            is_uncounted: false,
            reservation: budget.nothing("the page header"),
            buffers: Buffers::new(budget),
            chunk,
            range,
            window: Bytes::new(),
            index: 0,
        }
    }

    /// Starts on the column's chunk in another row group, with the same buffers.
    pub(super) fn move_to(&mut self, row_group: usize) -> Result<()> {
        self.chunk.move_to(row_group)?;
        (self.range, self.window, self.index) = (self.chunk.checked_range()?, Bytes::new(), 0);
        (self.values_left, self.is_uncounted) = (self.chunk.flat.num_values.cast_unsigned(), false);
        Ok(())
    }

    /// The bytes that the next page may take.
    fn room(&self) -> u64 {
        let overrun = match self.is_uncounted {
            true => self.chunk.reader.harmless_size().max(OVERRUN),
            false => OVERRUN,
        };
        let end = self.range.end.saturating_add(overrun);
        end.min(self.chunk.reader.data_end())
            .saturating_sub(self.range.start)
    }

    pub(super) fn uncounted(mut self) -> Self {
        (self.is_uncounted, self.values_left) = (true, u64::MAX);
        self
    }

    /// Says that the next page has this index in its chunk. Encrypted pages cannot be read under
    /// any other.
    pub fn numbered_from(mut self, index: usize) -> Self {
        self.index = index;
        self
    }

    /// Whether the pages so far hold all of the chunk's values.
    pub(super) fn is_done(&self) -> bool {
        self.values_left == 0 || self.is_uncounted && self.range.is_empty()
    }

    /// Reads the next header. [`body`](Self::body) or [`pass`](Self::pass) must follow.
    pub(super) fn head(&mut self) -> Result<Head> {
        self.read_head().map_err(|error| self.locate(error))
    }

    fn read_head(&mut self) -> Result<Head> {
        if self.range.is_empty() {
            return Err(corrupt!("the chunk ends {} values early", self.values_left));
        }
        self.reservation.cover(STATE)?;
        let page = self.read_header()?;
        let (header, header_size) = (&page.header, page.header_size);
        let size = |size: i32| {
            usize::try_from(size).map_err(|_| corrupt!("{size} is not a valid page size"))
        };
        let body_size = size(header.compressed_page_size)?;
        if header_size.saturating_add(body_size) as u64 > self.room() {
            return Err(corrupt!(
                "a page of {body_size} bytes runs past the end of the chunk"
            ));
        }
        size(header.uncompressed_page_size)?;
        let values = match (header.data_values(), header.r#type) {
            (Some((count, _)), _) => Some(
                usize::try_from(count)
                    .map_err(|_| corrupt!("{count} is not a valid number of values"))?,
            ),
            (None, kind @ (PageType::DATA_PAGE | PageType::DATA_PAGE_V2)) => {
                return Err(corrupt!("a {kind} lacks its header"));
            }
            (None, _) => None,
        };
        Ok(Head {
            page,
            body_size,
            values,
        })
    }

    fn read_header(&mut self) -> Result<Box<Page>> {
        let room = self.room();
        if self.window.is_empty() {
            // A small chunk comes in one read.
            let left = self.range.end.saturating_sub(self.range.start);
            self.fill(if left <= WINDOW { left } else { HEADER_GUESS })?;
        }
        let decrypted = self.decrypt_header()?;
        loop {
            let have = self.window.len() as u64;
            let thrift = decrypted.as_ref().map_or(&self.window, |(text, _)| text);
            let mut held = HEADERS_FROM;
            let parse = |allow: Allow<'_>| {
                // Another page may be waiting with a header as large.
                let twice = |size: usize| allow(size.saturating_mul(2));
                let (header, header_size) = PageHeader::decode_within(thrift, &twice)?;
                Ok(Box::new(Page {
                    header,
                    body: Bytes::new(),
                    offset: self.range.start,
                    header_size: decrypted.as_ref().map_or(header_size, |(_, size)| *size),
                    index: self.index,
                    encryption_size: 0,
                    budget: self.chunk.reader.budget().clone(),
                }))
            };
            match self.reservation.parse(&mut held, parse)? {
                // Statistics can make a header as large as two values.
                Err(error) if error.is_truncated() && have < room && decrypted.is_none() => {
                    self.guess(have.saturating_add(1), have.saturating_mul(4))?;
                }
                result => return result.map_err(|error| corrupt!("{error}")),
            }
        }
    }

    /// In an encrypted chunk, the Thrift of the next header and the size of its module.
    fn decrypt_header(&mut self) -> Result<Option<(Bytes, usize)>> {
        let Some(decryptor) = self.chunk.decryptor()?.cloned() else {
            return Ok(None);
        };
        let room = self.room();
        if self.window.len() < size_of::<u32>() {
            self.guess(size_of::<u32>() as u64, 0)?;
        }
        let size = module_size(&self.window)?;
        if size > room {
            return Err(corrupt!(
                "a page header of {size} bytes runs past the end of the chunk"
            ));
        } else if size > self.window.len() as u64 {
            self.guess(size, size)?;
        }
        let stored = self.window.get(..size as usize).unwrap_or_default();
        let text = decryptor.header(self.index, stored, self.chunk.reader.budget())?;
        Ok(Some((text, stored.len())))
    }

    fn decrypt_body(&mut self, page: &mut Page) -> Result<()> {
        let Some(decryptor) = self.chunk.decryptor()? else {
            return Ok(());
        };
        decryptor.page(page, &mut self.buffers)
    }

    /// Reads the page that `head` starts.
    pub(super) fn body(&mut self, mut head: Head) -> Result<Box<Page>> {
        let size = head.page.header_size.saturating_add(head.body_size);
        if self.window.len() < size {
            let (size, left) = (size as u64, self.range.end.saturating_sub(self.range.start));
            let wanted = if size < WINDOW / 4 {
                WINDOW
            } else {
                size.saturating_add(HEADER_GUESS)
            };
            self.fill(wanted.min(left).max(size))
                .map_err(|error| self.locate(error))?;
        }
        let body = self.window.slice(head.page.header_size..size);
        if let Some(stored) = head.page.header.crc.map(i32::cast_unsigned)
            && self.chunk.reader.options().verify_checksums
            && let actual = crc32fast::hash(&body)
            && actual != stored
        {
            let error = corrupt!(
                "checksum mismatch: the header says {stored:#010x}, the page gives {actual:#010x}"
            );
            return Err(self.locate(error.failing(Check::Checksum)));
        }
        head.page.body = body;
        self.decrypt_body(&mut head.page)
            .map_err(|error| self.locate(error))?;
        self.pass(&head);
        Ok(head.page)
    }

    /// The next page. `wanted` sees it without its body, which is read only if it says so.
    pub fn next_with_body_if(
        &mut self,
        wanted: impl FnOnce(&Page) -> bool,
    ) -> Option<Result<Page>> {
        if self.is_done() {
            return None;
        }
        let page = self.head().and_then(|head| {
            if wanted(&head.page) {
                return self.body(head);
            }
            self.pass(&head);
            Ok(head.page)
        });
        Some(page.map(|page| *page).inspect_err(|_| self.values_left = 0))
    }

    pub(super) fn next_boxed(&mut self) -> Option<Result<Box<Page>>> {
        if self.is_done() {
            return None;
        }
        let page = self.head().and_then(|head| self.body(head));
        Some(page.inspect_err(|_| self.values_left = 0))
    }

    /// Moves past the page that `head` starts.
    pub(super) fn pass(&mut self, head: &Head) {
        let size = head.page.header_size.saturating_add(head.body_size);
        self.window.advance(size.min(self.window.len()));
        self.range.start = self.range.start.saturating_add(size as u64);
        self.index = self.index.saturating_add(1);
        self.values_left = self
            .values_left
            .saturating_sub(head.values.unwrap_or(0) as u64);
    }

    /// Goes on with the pages in `range` and no others. The first has this `index` and `size`.
    pub(super) fn seek(&mut self, range: Range<u64>, index: usize, size: u64) -> Result<()> {
        let left = range.end.saturating_sub(range.start);
        (self.is_uncounted, self.values_left) = (true, u64::MAX);
        (self.range, self.index) = (range, index);
        self.fill(size.saturating_add(HEADER_GUESS).max(WINDOW).min(left))
            .map_err(|error| self.locate(error))
    }

    /// Reads `size` bytes or more for a header. It passes the stated end, and so what a plan
    /// lists, only if the `needed` bytes do.
    fn guess(&mut self, needed: u64, size: u64) -> Result<()> {
        let left = self.range.end.saturating_sub(self.range.start);
        let most = if needed <= left { left } else { self.room() };
        self.fill(size.max(HEADER_GUESS).min(most))
    }

    /// Replaces the window by the next `size` bytes.
    fn fill(&mut self, size: u64) -> Result<()> {
        drop(mem::take(&mut self.window));
        let range = self.range.start..self.range.start.saturating_add(size);
        // A header alone would only shorten a buffer that the next page has to lengthen again.
        self.window = match size > HEADER_GUESS && !self.chunk.reader.is_in_memory() {
            true => {
                let (buffer, reservation) =
                    (self.buffers).take(size as usize, self.chunk.reader.budget())?;
                let bytes = self.chunk.reader.read(range, buffer)?;
                self.buffers.lend(bytes, reservation)?
            }
            false => self.chunk.reader.read_counted("the page", range)?,
        };
        Ok(())
    }

    fn locate(&self, error: Error) -> Error {
        self.chunk
            .locate(error.in_page(self.index, self.range.start))
    }
}

impl Iterator for PageReader {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_boxed()?.map(|page| *page))
    }
}
