use std::sync::Arc;

use super::Chunk;
use super::data_page::DataPage;
use super::decompress::{Decompressed, Pages};
use super::target::Target;
use crate::encodings::{self, Decoder, ValueType};
use crate::error::{corrupt, unsupported};
use crate::format::{Encoding, PageType};
use crate::{Reservation, Result, Values};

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
        })
    }

    pub(super) fn rows_left(&self) -> u64 {
        self.rows_left
    }

    /// Decodes `rows` rows, at most those left, into `target`, or skips them if there is none.
    pub(super) fn advance(&mut self, rows: usize, target: Option<&mut Target<'_>>) -> Result<()> {
        self.advance_pages(rows, target)
            .map_err(|error| self.chunk().locate(error))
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
                    let passed = self.next_page(target.is_none().then_some(wanted))?;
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
        match (self.rows_left, self.is_done()) {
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

    /// Moves on by one page. If all of it is among the `skipping` rows and its header can tell,
    /// it is not even read, and its rows are returned.
    fn next_page(&mut self, skipping: Option<usize>) -> Result<usize> {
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
                    self.pages.stored.pass(&head);
                    self.previous_value.clear();
                    self.started = true;
                    return Ok(rows);
                }
                let look_ahead = skipping.is_none() && head.values.is_some();
                let page = self.pages.stored.body(head)?;
                self.pages.decompress(page, look_ahead)?
            }
        };
        let (index, offset) = (page.page.index, page.page.offset);
        self.open(page)
            .map_err(|error| error.in_page(index, offset))?;
        Ok(0)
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
        self.make_room(&page)?;
        let column = &self.pages.stored.chunk.column;
        let (dictionary, previous) = (self.dictionary.as_ref(), &mut self.previous_value);
        self.page = DataPage::open(page, column, self.value_type, dictionary, previous)?;
        if let Some(page) = &mut self.page {
            if !self.started {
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
        self.for_page.cover(held)?;
        if page.page.encoding() == Some(Encoding::DELTA_BYTE_ARRAY) {
            // No value is longer than the previous one and all the page's suffixes.
            self.for_page.decode(&mut held, |allow| {
                encodings::reserve_within(&mut self.previous_value, page.rest.len(), allow)
            })?;
        }
        Ok(())
    }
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
