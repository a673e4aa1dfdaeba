//! The values of a chunk: through a dictionary while that lasts, then through an encoder.

use super::EncodingChoice;
use super::dictionary::Dictionary;
use super::domain::Domain;
use super::options::Settings;
use crate::encodings::{Encoder, ValueType, dictionary};
use crate::schema::Column;
use crate::statistics::{Order, PageFacts};
use crate::{Encoding, Result, Values, ValuesRef, format, mapping};

#[derive(Debug)]
pub(super) struct ValueWriter {
    encoder: Encoder,
    encoding: format::Encoding,
    dictionary: Option<Box<Dictionary>>,
    /// Whether the page being filled holds keys.
    uses_keys: bool,
    /// Whether a finished page of this chunk holds keys.
    has_key_pages: bool,
    /// Whether the dictionary must justify itself.
    is_adaptive: bool,
    dictionary_size: usize,
    domain: Domain,
    /// The order of the statistics, if any are wanted.
    order: Option<Order>,
}

impl ValueWriter {
    pub(super) fn new(column: &Column, settings: &Settings, order: Option<Order>) -> Result<Self> {
        let value_type = mapping::value_type(column);
        let (encoding, uses_keys) = match settings.encoding {
            EncodingChoice::Fixed(encoding) => (encoding, false),
            _ => (Encoding::Plain, value_type != ValueType::Boolean),
        };
        Ok(Self {
            encoder: Encoder::new(encoding, value_type)?,
            encoding: mapping::stored_encoding(encoding)?,
            dictionary: uses_keys.then(|| Dictionary::new(value_type).into()),
            uses_keys,
            has_key_pages: false,
            is_adaptive: settings.encoding == EncodingChoice::Default,
            dictionary_size: settings.dictionary_size,
            domain: Domain::of(column),
            order,
        })
    }

    fn active_dictionary(&self) -> Option<&Dictionary> {
        self.dictionary.as_deref().filter(|_| self.uses_keys)
    }

    /// Adds `values`, which must not be keys, to `page`.
    pub(super) fn write(
        &mut self,
        values: ValuesRef<'_>,
        plain_size: usize,
        page: &mut PageFacts,
        column: &Column,
    ) -> Result<()> {
        page.values += values.len();
        page.plain_size += plain_size;
        match &mut self.dictionary {
            Some(dictionary) if self.uses_keys => self
                .domain
                .check(dictionary.insert(values, plain_size)?, column),
            _ => {
                self.domain.check(values, column)?;
                if let Some(order) = self.order {
                    page.nans += page.extremes.observe(order, values);
                }
                Ok(self.encoder.write(values)?)
            }
        }
    }

    /// At most the bytes that the values of `page` take.
    pub(super) fn page_size(&self, page: &PageFacts) -> usize {
        self.active_dictionary()
            .map_or(page.plain_size, |dictionary| {
                dictionary.size_of_keys(page.values)
            })
    }

    /// At most what `values` of that PLAIN size add to a page.
    pub(super) fn cost(&self, values: usize, plain_size: usize) -> usize {
        self.active_dictionary()
            .map_or(plain_size, |dictionary| dictionary.size_of_keys(values))
    }

    pub(super) fn dictionary_size(&self) -> usize {
        self.dictionary
            .as_ref()
            .map_or(0, |dictionary| dictionary.size)
    }

    /// Whether the page must end because its dictionary can take no more.
    pub(super) fn is_dictionary_full(&self) -> bool {
        self.active_dictionary().is_some_and(|dictionary| {
            dictionary.size >= self.dictionary_size
                || self.is_adaptive && dictionary.has_outgrown_its_use()
        })
    }

    /// Appends the values of `page` to `out`, completes its statistics, and returns its encoding.
    pub(super) fn finish_page(
        &mut self,
        page: &mut PageFacts,
        ends_chunk: bool,
        out: &mut Vec<u8>,
    ) -> Result<format::Encoding> {
        let is_full = self.is_dictionary_full();
        if let Some(dictionary) = self.dictionary.as_deref_mut().filter(|_| self.uses_keys) {
            if let Some(order) = self.order {
                page.nans = dictionary.observe_page(order, &mut page.extremes)?;
            }
            // Before any page refers to the dictionary, it can still be dropped without a trace.
            let is_needless = match ends_chunk || is_full {
                _ if self.has_key_pages || !self.is_adaptive => false,
                true => !dictionary.pays(),
                false => dictionary.is_hopeless(),
            };
            self.uses_keys = !is_needless && !is_full;
            if !is_needless {
                dictionary::encode_keys(&dictionary.keys, out);
                dictionary.keys.clear();
                self.has_key_pages = true;
                return Ok(format::Encoding::RLE_DICTIONARY);
            }
            self.encoder.write(dictionary.page())?;
            dictionary.clear();
        }
        self.encoder.finish(out);
        Ok(self.encoding)
    }

    /// The entries, if the chunk needs a dictionary page.
    pub(super) fn entries(&self) -> Option<&Values> {
        self.dictionary
            .as_deref()
            .filter(|_| self.has_key_pages)
            .map(Dictionary::entries)
    }

    pub(super) fn start_chunk(&mut self) {
        self.dictionary
            .iter_mut()
            .for_each(|dictionary| dictionary.clear());
        (self.uses_keys, self.has_key_pages) = (self.dictionary.is_some(), false);
    }
}
