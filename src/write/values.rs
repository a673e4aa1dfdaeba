//! The values of a chunk: through a dictionary while that lasts, then through an encoder.

use super::bloom::FilterBuilder;
use super::dictionary::Dictionary;
use super::domain::Domain;
use super::options::Settings;
use super::{EncodingChoice, auto};
use crate::encodings::{Encoder, ValueType, dictionary};
use crate::schema::Column;
use crate::statistics::{Order, PageFacts};
use crate::{Encoding, Result, Values, ValuesRef, format, mapping};

#[derive(Debug)]
pub(super) struct ValueWriter {
    settings: Settings,
    encoder: Encoder,
    encoding: Encoding,
    dictionary: Dictionary,
    /// Whether the page being filled holds keys.
    uses_keys: bool,
    /// Whether a finished page of this chunk holds keys.
    has_key_pages: bool,
    /// The size of the entries that the caller started the dictionary with.
    given_size: Option<usize>,
    domain: Domain,
    /// It takes each of the dictionary's entries once, and each value that goes past it.
    pub(super) bloom_filter: Option<Box<FilterBuilder>>,
    /// The order of the statistics, if any are wanted.
    order: Option<Order>,
}

impl ValueWriter {
    pub(super) fn new(column: &Column, settings: Settings, order: Option<Order>) -> Result<Self> {
        let value_type = mapping::value_type(column);
        let encoding = match settings.encoding {
            EncodingChoice::Fixed(encoding) => encoding,
            _ => Encoding::Plain,
        };
        let mut writer = Self {
            settings,
            encoder: Encoder::new(encoding, value_type)?,
            encoding,
            dictionary: Dictionary::new(value_type),
            uses_keys: false,
            has_key_pages: false,
            given_size: None,
            domain: Domain::of(column),
            bloom_filter: (settings.bloom_filter.map(f64::from_bits))
                .map(|rate| FilterBuilder::new(rate, !settings.exact_bloom_filters).into()),
            order,
        };
        writer.start_chunk();
        Ok(writer)
    }

    pub(super) fn start_chunk(&mut self) {
        self.dictionary.clear();
        (self.has_key_pages, self.given_size) = (false, None);
        self.uses_keys = match self.settings.encoding {
            EncodingChoice::Fixed(_) => false,
            // The dictionary holds the first page until the choice is made.
            EncodingChoice::Auto => true,
            _ => self.dictionary.entries().value_type() != ValueType::Boolean,
        };
    }

    pub(super) fn start_dictionary(
        &mut self,
        entries: ValuesRef<'_>,
        column: &Column,
    ) -> Result<()> {
        let new_entries = self.dictionary.insert(entries, 0)?;
        self.domain.check(new_entries, column)?;
        if let Some(filter) = &mut self.bloom_filter {
            filter.insert(new_entries);
        }
        self.dictionary.keys.clear();
        (self.uses_keys, self.has_key_pages) = (true, true);
        self.given_size = Some(self.dictionary.size);
        Ok(())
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
        let unseen = match self.uses_keys {
            true => self.dictionary.insert(values, plain_size)?,
            false => values,
        };
        self.domain.check(unseen, column)?;
        if let Some(filter) = &mut self.bloom_filter {
            filter.insert(unseen);
        }
        if !self.uses_keys {
            self.encoder.write(values)?;
        }
        if let Some(order) = self.order.filter(|&order| !self.observes_entries(order)) {
            page.nans += page.extremes.observe(order, values);
        }
        Ok(())
    }

    /// Byte arrays are slow to compare, so it pays to look at each of a page's entries only once.
    fn observes_entries(&self, order: Order) -> bool {
        self.uses_keys && matches!(order, Order::Bytes | Order::Decimal)
    }

    /// At most what `count` values of that PLAIN size take in a page.
    pub(super) fn cost(&self, count: usize, plain_size: usize) -> usize {
        match self.uses_keys && self.counts_on_dictionary() {
            true => self.dictionary.size_of_keys(count),
            false => plain_size,
        }
    }

    /// Until the dictionary has proved itself, the page may yet be written without it.
    fn counts_on_dictionary(&self) -> bool {
        self.has_key_pages || !self.is_on_trial() || self.dictionary.pays()
    }

    fn is_on_trial(&self) -> bool {
        self.settings.encoding != EncodingChoice::Dictionary && self.given_size.is_none()
    }

    pub(super) fn dictionary_size(&self) -> usize {
        usize::from(self.counts_on_dictionary()) * self.dictionary.size
    }

    /// Whether the page must end, so that the dictionary can be judged or closed.
    pub(super) fn ends_page(&self, page: &PageFacts) -> bool {
        /// Enough values to judge by. Only long lists give a first page more.
        const TRIAL: usize = 32 * 1024;
        self.is_dictionary_full()
            || self.uses_keys && page.values >= TRIAL && !self.counts_on_dictionary()
    }

    fn is_dictionary_full(&self) -> bool {
        self.uses_keys
            && (self.dictionary.size
                >= self.settings.dictionary_size + self.given_size.unwrap_or(0)
                || self.is_on_trial() && self.dictionary.has_outgrown_its_use())
    }

    /// Completes the statistics of `page`. Returns its encoding, and `out` followed by its values.
    pub(super) fn finish_page<'a>(
        &'a mut self,
        page: &mut PageFacts,
        ends_chunk: bool,
        out: &'a mut Vec<u8>,
    ) -> Result<(format::Encoding, &'a [u8])> {
        // A page of nulls says nothing about the dictionary, and needs none.
        if self.uses_keys && (self.has_key_pages || page.values > 0 || !self.is_on_trial()) {
            if let Some(order) = self.order.filter(|&order| self.observes_entries(order)) {
                self.dictionary.observe_page(order, &mut page.extremes)?;
            }
            let is_full = self.is_dictionary_full();
            // Before any page refers to the dictionary, it can be dropped without a trace.
            self.has_key_pages =
                self.has_key_pages || self.keeps_dictionary(page, ends_chunk || is_full)?;
            self.uses_keys = self.has_key_pages && !is_full;
            if self.has_key_pages {
                dictionary::encode_keys(&self.dictionary.keys, out);
                self.dictionary.keys.clear();
                return Ok((format::Encoding::RLE_DICTIONARY, out));
            }
            self.encoder.write(self.dictionary.page())?;
            self.dictionary.clear();
        }
        let encoding = mapping::stored_encoding(self.encoding)?;
        Ok((encoding, self.encoder.finish_behind(out)))
    }

    /// Judges the dictionary by its first page, which may also be its last.
    fn keeps_dictionary(&mut self, page: &PageFacts, is_last: bool) -> Result<bool> {
        Ok(match self.settings.encoding {
            EncodingChoice::Auto => {
                let rows = if is_last {
                    page.rows
                } else {
                    self.settings.row_group_rows.max(page.rows)
                };
                let pages = rows as f64 / page.rows as f64;
                let verdict = auto::choose(&self.dictionary, pages, self.settings.compression)?;
                self.encoding = verdict.encoding;
                self.encoder = Encoder::new(self.encoding, self.dictionary.entries().value_type())?;
                // A page that was sized as keys must not swell without bound.
                let swells = page.plain_size > self.settings.page_size && self.dictionary.pays();
                // A few values cannot show how often values repeat.
                let is_early = !is_last && page.values < 1000 && !self.dictionary.is_hopeless();
                // Many readers refuse a dictionary of booleans.
                let suits = self.dictionary.entries().value_type() != ValueType::Boolean;
                suits && (verdict.keeps_dictionary || swells || is_early)
            }
            EncodingChoice::Default if is_last => self.dictionary.pays(),
            EncodingChoice::Default => !self.dictionary.is_hopeless(),
            _ => true,
        })
    }

    pub(super) fn uses_keys(&self) -> bool {
        self.uses_keys
    }

    /// Passes the entries to `write`, if some page needs them, and forgets them.
    pub(super) fn finish_dictionary(
        &mut self,
        write: impl FnOnce(&Values) -> Result<()>,
    ) -> Result<()> {
        if std::mem::take(&mut self.has_key_pages) {
            write(self.dictionary.entries())?;
            self.dictionary.clear();
        }
        Ok(())
    }
}
