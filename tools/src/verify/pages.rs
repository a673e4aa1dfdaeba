//! The walk over a chunk's pages, and the checks of their headers.

use std::ops::Range;

use parqodec::format::{CompressionCodec, Encoding, PageHeader, PageType};
use parqodec::pages::{Page, PageDecoder};
use parqodec::{Bytes, Result};

use super::Rule;
use super::bounds::Scale;
use super::chunk::Stored;
use super::contents::Contents;
use super::page_index::PageIndex;
use super::report::{Notes, note};
use super::statistics::Claims;
use super::totals::{Totals, level_encodings};

pub(super) struct Walk<'w, 'a> {
    pub(super) stored: &'w Stored<'w>,
    pub(super) scale: &'a Scale<'a>,
    pub(super) index: &'w mut PageIndex,
    pub(super) contents: &'w mut Contents<'a>,
    pub(super) totals: &'w mut Totals,
}

impl Walk<'_, '_> {
    pub(super) fn run(&mut self, range: Range<u64>, notes: &mut Notes) -> Result<()> {
        let chunk = self.stored.chunk;
        let pairs = chunk.codec()?.gains_from_pairs();
        let mut pages = chunk.pages_in(range.clone());
        let mut ahead: Option<Box<Option<Result<Page>>>> = None;
        let mut number = 0_usize;
        self.totals.is_whole = true;
        loop {
            // Pages are large, so they are moved as little as can be.
            let mut item = match ahead.take() {
                Some(ahead) => *ahead,
                None => pages.next(),
            };
            let Some(page) = &mut item else { break };
            notes.place.page = Some(number);
            number = number.saturating_add(1);
            match page {
                Ok(page) if self.is_past_end(Some(&*page)) => break,
                Ok(page) => {
                    let all = self.stored.metadata.num_values.cast_unsigned();
                    if pairs
                        && page.num_values().is_some_and(|entries| entries < all)
                        && page.header.uncompressed_page_size as usize
                            <= PageDecoder::LARGEST_PAIRED
                    {
                        ahead = Some(Box::new(pages.next()));
                    }
                    let next = ahead
                        .as_deref()
                        .and_then(|next| next.as_ref()?.as_ref().ok());
                    notes.report.pages = notes.report.pages.saturating_add(1);
                    notes.at(page.offset);
                    self.check(page, next, notes)?;
                }
                Err(error) if error.io_error().is_none() && self.is_past_end(None) => break,
                Err(error) => {
                    let offset = error.place().offset.unwrap_or(range.end);
                    notes.failure(Rule::PageHeader, error.clone())?;
                    self.totals.is_whole = false;
                    // Only an offset index can tell where the next page is.
                    let Some((passed, start)) = self.index.resume_after(offset) else {
                        break;
                    };
                    number = number.saturating_add(passed.saturating_sub(1));
                    self.contents.lose_page();
                    pages = chunk.pages_in(start..range.end).numbered_from(number);
                }
            }
        }
        Ok(())
    }

    /// Whether the chunk is complete without `page`, which is then most likely another chunk's.
    /// Blaming the chunk's size gives one finding, where going on would give dozens.
    fn is_past_end(&self, page: Option<&Page>) -> bool {
        let is_extra = |page: &Page| match page.header.r#type {
            PageType::DICTIONARY_PAGE => page.offset > self.stored.start,
            _ => page.num_values().is_some_and(|entries| entries > 0),
        };
        self.totals.entries == self.stored.metadata.num_values.cast_unsigned()
            && (self.contents.chunk.rows >= self.stored.chunk.rows() || !self.contents.is_whole)
            && page.is_none_or(is_extra)
    }

    fn check(&mut self, page: &mut Page, next: Option<&Page>, notes: &mut Notes) -> Result<()> {
        let is_decodable = self.check_header(page, notes);
        let statistics = page.header.take_statistics();
        self.totals.add(page, self.stored.chunk.column());
        let body = match is_decodable {
            true => self.contents.decompress(page, next, notes)?,
            false => None,
        };
        // Frees the compressed bytes for the next read.
        page.body = Bytes::new();
        let is_read = self.contents.read(page, statistics.as_ref(), body, notes)?;
        if page.num_values().is_none() {
            return Ok(());
        }
        let claims = Claims {
            scale: self.scale,
            tally: &self.contents.page,
        };
        if is_read {
            self.check_rows(&page.header, notes);
            if let Some(statistics) = &statistics {
                claims.check_statistics("the header's", statistics, notes);
            }
        }
        self.index
            .check_page(page, is_read.then_some(&claims), notes);
        Ok(())
    }

    /// Returns whether there is any use in decoding the page.
    fn check_header(&self, page: &Page, notes: &mut Notes) -> bool {
        let (header, kind) = (&page.header, page.header.r#type);
        if page.matches_checksum() == Some(false) {
            let stated = header.crc.unwrap_or(0);
            note!(
                notes,
                Checksum,
                "the page does not match its checksum {stated:#010x}"
            );
        }
        let parts = [
            (PageType::DATA_PAGE, header.data_page_header.is_some()),
            (PageType::INDEX_PAGE, header.index_page_header.is_some()),
            (
                PageType::DICTIONARY_PAGE,
                header.dictionary_page_header.is_some(),
            ),
            (PageType::DATA_PAGE_V2, header.data_page_header_v2.is_some()),
        ];
        if let Some((other, _)) = parts
            .iter()
            .find(|&&(other, is_set)| is_set && other != kind)
        {
            note!(
                notes,
                PageHeader,
                "a page of type {kind} has the header of a {other}"
            );
        }
        let (size, stated) = (header.compressed_page_size, header.uncompressed_page_size);
        let v2 = header.data_page_header_v2.as_ref();
        if self.stored.metadata.codec == CompressionCodec::UNCOMPRESSED {
            notes.compare(
                Rule::PageHeader,
                "uncompressed_page_size",
                i64::from(stated),
                size,
            );
        } else if v2.is_some_and(|v2| v2.is_compressed == Some(false)) && size != stated {
            note!(
                notes,
                CompressionFlag,
                "is_compressed is false, but {size} bytes stand for {stated}"
            );
        }

        let mut levels = level_encodings(page, self.stored.chunk.column());
        let misused = match (kind, page.encoding()) {
            (PageType::DICTIONARY_PAGE, _) => {
                if self.totals.dictionary_page.is_some() {
                    note!(notes, Dictionary, "the chunk has a second dictionary page");
                } else if page.offset != self.stored.start {
                    note!(
                        notes,
                        Dictionary,
                        "the dictionary page is not the chunk's first"
                    );
                }
                let encoding = header
                    .dictionary_page_header
                    .as_ref()
                    .map(|header| header.encoding);
                let is_plain = |encoding: &Encoding| {
                    matches!(*encoding, Encoding::PLAIN | Encoding::PLAIN_DICTIONARY)
                };
                encoding
                    .filter(|encoding| !is_plain(encoding))
                    .map(|encoding| (encoding, "a dictionary"))
            }
            (_, Some(Encoding::BIT_PACKED)) => Some((Encoding::BIT_PACKED, "values")),
            (_, Some(_)) => levels
                .find(|encoding| !matches!(*encoding, Encoding::RLE | Encoding::BIT_PACKED))
                .map(|encoding| (encoding, "levels")),
            (_, None) => return false,
        };
        // An encoding that has no name may be a newer one.
        let misused = misused.filter(|(encoding, _)| encoding.name().is_some());
        misused
            .inspect(|(encoding, what)| note!(notes, PageHeader, "{encoding} cannot encode {what}"))
            .is_none()
    }

    fn check_rows(&self, header: &PageHeader, notes: &mut Notes) {
        let tally = &self.contents.page;
        let v2 = (header.data_page_header_v2.as_ref())
            .filter(|_| header.r#type == PageType::DATA_PAGE_V2);
        if let Some(v2) = v2 {
            notes.compare(
                Rule::PageCounts,
                "num_rows",
                i64::from(v2.num_rows),
                tally.rows,
            );
            notes.compare(
                Rule::PageCounts,
                "num_nulls",
                i64::from(v2.num_nulls),
                tally.nulls(),
            );
        }
        let what = match tally.first_repetition {
            0 => return,
            _ if self.totals.is_whole && self.totals.entries == tally.entries => "the chunk",
            _ if v2.is_some() => "a version 2 page",
            _ if self.index.has_locations() => "a page in an offset index",
            _ => return,
        };
        let level = tally.first_repetition;
        note!(
            notes,
            RowStart,
            "{what} must start a row, but its first repetition level is {level}"
        );
    }
}
