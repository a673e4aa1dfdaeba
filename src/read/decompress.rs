use std::cell::RefCell;

use bytes::Bytes;

use super::buffers::{Buffers, Counted};
use super::{Page, PageDecoder, PageReader};
use crate::compression::Decompressor;
use crate::error::corrupt;
use crate::format::PageType;
use crate::{Budget, Codec, Error, Reservation, Result};

thread_local! {
    /// One for each thread rather than for each of thousands of columns: zstd's takes 100 KB.
    static DECOMPRESSOR: RefCell<Decompressor> = RefCell::new(Decompressor::new());
}

pub(super) fn decompress_one(
    codec: Codec,
    input: &[u8],
    size: usize,
    out: &mut Vec<u8>,
    budget: &Budget,
) -> Result<()> {
    decompress_start(codec, input, [size, usize::MAX], out, budget)
}

/// Decompresses at least `wanted` of the `size` bytes, or all of them.
pub(super) fn decompress_start(
    codec: Codec,
    input: &[u8],
    [size, wanted]: [usize; 2],
    out: &mut Vec<u8>,
    budget: &Budget,
) -> Result<()> {
    let _reservation = match Decompressor::working_memory(codec, input) {
        0 => None,
        size => Some(Counted::reserve(budget, "the decompressor", size)?),
    };
    Ok(DECOMPRESSOR
        .with_borrow_mut(|context| context.decompress_start(codec, input, size, wanted, out))?)
}

/// The two parts of a page's body.
#[derive(Debug)]
pub(super) struct Stored {
    /// The levels of a version 2 page, which are never compressed.
    pub(super) levels: Bytes,
    pub(super) rest: Bytes,
    /// The size that `rest` expands to, if it is compressed.
    pub(super) decompressed_size: Option<usize>,
}

impl Stored {
    pub(super) fn of(page: &Page, codec: Codec) -> Result<Self> {
        let size = usize::try_from(page.header.uncompressed_page_size).unwrap_or(0);
        let (mut rest, mut levels) = (page.body.clone(), Bytes::new());
        // The specification compresses no other pages.
        let mut compressed = codec != Codec::Uncompressed
            && matches!(
                page.header.r#type,
                PageType::DATA_PAGE | PageType::DATA_PAGE_V2 | PageType::DICTIONARY_PAGE
            );
        if let (PageType::DATA_PAGE_V2, Some(v2)) =
            (page.header.r#type, &page.header.data_page_header_v2)
        {
            let (repetition, definition) = (
                v2.repetition_levels_byte_length,
                v2.definition_levels_byte_length,
            );
            let Some(total) = v2.levels_size().filter(|&total| total <= rest.len()) else {
                return Err(corrupt!(
                    "levels of {repetition} and {definition} bytes do not fit a page of {}",
                    rest.len()
                ));
            };
            // Arrow C++ before 3.0 compressed pages that it flagged as uncompressed.
            compressed &= v2.is_compressed != Some(false) || size != rest.len();
            if compressed && total > size {
                return Err(corrupt!(
                    "levels of {total} bytes do not fit an uncompressed page of {size}"
                ));
            }
            levels = rest.split_to(total);
        }
        Ok(Self {
            decompressed_size: compressed.then(|| size.saturating_sub(levels.len())),
            levels,
            rest,
        })
    }
}

/// A page and its decompressed parts.
#[derive(Debug)]
pub(super) struct Decompressed {
    pub(super) page: Box<Page>,
    pub(super) levels: Bytes,
    pub(super) rest: Bytes,
}

/// Decompresses the pages of a chunk, two at a time where the codec gains from that.
#[derive(Debug)]
pub(super) struct Pages {
    codec: Codec,
    /// The second of a pair. Its error waits until the rows before it have been returned.
    ahead: Option<Result<Decompressed>>,
    /// A page that was read to be the second of a pair, but does not suit.
    waiting: Option<(Box<Page>, Stored)>,
    pub(super) stored: PageReader,
    buffers: Buffers,
}

impl Pages {
    pub(super) fn new(stored: PageReader, codec: Codec) -> Self {
        Self {
            buffers: Buffers::new(stored.chunk.reader.budget()),
            stored,
            codec,
            ahead: None,
            waiting: None,
        }
    }

    /// Starts on the column's chunk in another row group, with the same buffers.
    pub(super) fn move_to(&mut self, row_group: usize) -> Result<()> {
        self.drop_ahead();
        self.stored.move_to(row_group)?;
        self.codec = self.stored.chunk.codec()?;
        Ok(())
    }

    pub(super) fn is_done(&self) -> bool {
        self.ahead.is_none() && self.waiting.is_none() && self.stored.is_done()
    }

    pub(super) fn take_ahead(&mut self) -> Option<Result<Decompressed>> {
        match self.waiting.take() {
            Some(page) => Some(self.decompress_alone(page)),
            None => self.ahead.take(),
        }
    }

    /// Forgets a page that was read ahead.
    pub(super) fn drop_ahead(&mut self) {
        (self.ahead, self.waiting) = (None, None);
    }

    /// Decompresses `page`, and if `look_ahead` perhaps the page after it too.
    pub(super) fn decompress(&mut self, page: Box<Page>, look_ahead: bool) -> Result<Decompressed> {
        self.decompress_before(page, |stored| look_ahead.then(|| stored.next_boxed())?)
    }

    /// Decompresses `page`, and perhaps the one that `next` gives too.
    pub(super) fn decompress_before(
        &mut self,
        page: Box<Page>,
        next: impl FnOnce(&mut PageReader) -> Option<Result<Box<Page>>>,
    ) -> Result<Decompressed> {
        let first = self.prepare(page)?;
        // A page that is not needed yet must not be what the budget refuses.
        let budget = &first.0.budget;
        if self.codec.gains_from_pairs()
            && budget.used() < budget.limit() / 4
            && let Some(first_size) = paired_size(&first)
            && let Some(next) = next(&mut self.stored)
        {
            match next.and_then(|page| self.prepare(page)) {
                Ok(second) => match paired_size(&second) {
                    Some(size) => return self.decompress_pair((first, first_size), (second, size)),
                    None => self.waiting = Some(second),
                },
                Err(error) => self.ahead = Some(Err(error)),
            }
        }
        self.decompress_alone(first)
    }

    fn prepare(&self, page: Box<Page>) -> Result<(Box<Page>, Stored)> {
        let stored = Stored::of(&page, self.codec).map_err(|error| page.locate(error))?;
        Ok((page, stored))
    }

    fn decompress_alone(&mut self, (page, stored): (Box<Page>, Stored)) -> Result<Decompressed> {
        let Some(size) = stored.decompressed_size else {
            let Stored { levels, rest, .. } = stored;
            return Ok(Decompressed { page, levels, rest });
        };
        let out = (self.buffers.take(size, &page.budget)).and_then(|mut out| {
            decompress_one(self.codec, &stored.rest, size, &mut out.0, &page.budget).map(|()| out)
        });
        self.finish((page, stored), out)
    }

    fn decompress_pair(
        &mut self,
        (first, first_size): ((Box<Page>, Stored), usize),
        (second, second_size): ((Box<Page>, Stored), usize),
    ) -> Result<Decompressed> {
        let mut first_out = (self.buffers.take(first_size, &first.0.budget))
            .map_err(|error| first.0.locate(error))?;
        let mut second_out = (self.buffers.take(second_size, &second.0.budget))
            .map_err(|error| second.0.locate(error))?;
        let jobs = [
            (&first.1.rest[..], first_size, &mut first_out.0),
            (&second.1.rest[..], second_size, &mut second_out.0),
        ];
        let [first_result, second_result] = DECOMPRESSOR
            .with_borrow_mut(|context| context.decompress_pair(self.codec, jobs))
            .map(|result| result.map_err(Error::from));
        self.ahead = Some(self.finish(second, second_result.map(|()| second_out)));
        self.finish(first, first_result.map(|()| first_out))
    }

    fn finish(
        &mut self,
        (mut page, stored): (Box<Page>, Stored),
        out: Result<(Vec<u8>, Reservation)>,
    ) -> Result<Decompressed> {
        let rest = out
            .and_then(|(bytes, reservation)| self.buffers.lend(bytes.into(), reservation))
            .map_err(|error| page.locate(error))?;
        // Frees the compressed bytes for the next read.
        page.body = Bytes::new();
        let levels = stored.levels;
        Ok(Decompressed { page, levels, rest })
    }
}

fn paired_size((page, stored): &(Box<Page>, Stored)) -> Option<usize> {
    let largest = PageDecoder::LARGEST_PAIRED.min(page.budget.limit() / 16);
    stored.decompressed_size.filter(|&size| size <= largest)
}
