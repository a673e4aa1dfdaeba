use std::sync::Arc;

use super::Chunk;
use super::data_page::{DataPage, Target};
use super::decompress::{Decompressed, Pages};
use crate::encodings::{self, Decoder, ValueType};
use crate::error::{corrupt, unsupported};
use crate::format::{Encoding, PageType};
use crate::{Error, Result, Values};

/// Decodes the rows of one column chunk, across its pages.
#[derive(Debug)]
pub(super) struct ChunkDecoder {
    value_type: ValueType,
    dictionary: Option<Arc<Values>>,
    page: Option<DataPage>,
    /// The last DELTA_BYTE_ARRAY value of the page before.
    previous_value: Vec<u8>,
    rows_left: u64,
    /// Whether a data page has been met.
    started: bool,
    /// Last, so that what points into its buffers is dropped first and they can be kept.
    pages: Pages,
}

impl ChunkDecoder {
    pub(super) fn new(chunk: &Chunk, value_type: ValueType) -> Result<Self> {
        Ok(Self {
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
            page.values.swap_previous_value(&mut self.previous_value);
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
            self.dictionary = Some(Arc::new(decode_dictionary(page, self.value_type)?));
            return Ok(());
        }
        let column = &self.pages.stored.chunk.column;
        self.page = DataPage::open(page, column, self.value_type, self.dictionary.as_ref())?;
        if let Some(page) = &mut self.page {
            page.values.swap_previous_value(&mut self.previous_value);
            if !self.started {
                page.check_starts_row()?;
            }
            self.started = true;
        }
        Ok(())
    }
}

pub(super) fn decode_dictionary(
    Decompressed { page, rest, .. }: Decompressed,
    value_type: ValueType,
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
    Decoder::new(encodings::Encoding::Plain, value_type, rest)
        .and_then(|mut decoder| decoder.read(count, &mut entries))
        .map_err(Error::decoding)?;
    Ok(entries)
}
