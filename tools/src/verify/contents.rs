//! Decodes pages, checks their levels and values, and counts what they hold.

use parqodec::checks::{Structure, find_broken_list};
use parqodec::encodings::{self, Oddity};
use parqodec::format::{Encoding, PageType, Statistics};
use parqodec::geospatial::Extent;
use parqodec::pages::{Page, PageBody, PageContents, PageDecoder, PageStreams};
use parqodec::{Batch, BatchRef, Check, Reservation, Result, Values, ValuesRef};

use super::Rule;
use super::bloom_filter::Filter;
use super::bounds::{Scale, longest_bound};
use super::chunk::Stored;
use super::dictionary::Dictionary;
use super::domain::Allowed;
use super::report::{Notes, note};
use super::tally::Tally;

/// The most entries and bytes that are decoded at a time, so that they stay in cache.
const BATCH: usize = 4096;
const BATCH_BYTES: usize = 256 << 10;

/// Why a page could not be decoded to its end.
type Fault = (Rule, encodings::Error);

pub(super) struct Contents<'a> {
    scale: &'a Scale<'a>,
    allowed: Allowed<'a>,
    /// What the last data page held, and what all so far did.
    pub(super) page: Tally,
    pub(super) chunk: Tally,
    pub(super) structure: Structure,
    /// The chunk's shapes, if it has statistics of them and all so far are WKB.
    pub(super) extent: Option<Box<Extent>>,
    /// Whether every data page so far could be decoded.
    pub(super) is_whole: bool,
    /// Whether a page was lost that may have been the dictionary.
    lacks_page: bool,
    /// Each kind of level starts with the last one of the batch before.
    batch: Batch,
    keys: Values,
    dictionary: Option<Dictionary>,
    /// Dropped at the first value that it lacks.
    bloom_filter: Option<Filter>,
    /// The last DELTA_BYTE_ARRAY value of the page before.
    previous_value: Vec<u8>,
    /// The length of the longest bound outside the page headers.
    longest_bound: usize,
    /// For a batch of more than the usual bytes.
    memory: Reservation,
    /// Last, so that what points into its buffers is dropped first and they can be kept.
    decoder: PageDecoder,
}

impl<'a> Contents<'a> {
    pub(super) fn new(
        stored: &Stored<'_>,
        scale: &'a Scale<'a>,
        longest_in_index: usize,
        bloom_filter: Option<Filter>,
        decodes_text: bool,
    ) -> Result<Self> {
        let (column, statistics) = (scale.column, stored.metadata.statistics.as_ref());
        let longest_bound = longest_bound(statistics).max(longest_in_index);
        let mut chunk = Tally::new(column);
        chunk.restart(column, longest_bound, statistics);
        Ok(Self {
            decoder: PageDecoder::new(stored.chunk)?.check_utf8(decodes_text),
            allowed: Allowed::new(column),
            page: Tally::new(column),
            structure: Structure::new(stored.file.reader.schema(), column),
            extent: (stored.metadata.geospatial_statistics.as_ref())
                .and_then(|_| Extent::of(column).map(Box::new)),
            is_whole: true,
            lacks_page: false,
            batch: Batch::for_column(column),
            keys: Batch::for_column(column).values,
            dictionary: None,
            bloom_filter,
            previous_value: Vec::new(),
            memory: stored.file.options.memory.reserve("the batch", 0)?,
            scale,
            chunk,
            longest_bound,
        })
    }

    pub(super) fn lose_page(&mut self) {
        (self.is_whole, self.lacks_page) = (false, true);
        self.batch.repetition.clear();
        self.batch.definition.clear();
    }

    pub(super) fn decompress(
        &mut self,
        page: &Page,
        next: Option<&Page>,
        notes: &mut Notes,
    ) -> Result<Option<PageBody>> {
        let body = self.decoder.decompress(page, next).map(Some);
        body.or_else(|error| notes.failure(Rule::Compression, error).map(|()| None))
    }

    /// Returns whether `page` is a data page that could be decoded, and is now in the tally.
    pub(super) fn read(
        &mut self,
        page: &Page,
        statistics: Option<&Statistics>,
        body: Option<PageBody>,
        notes: &mut Notes,
    ) -> Result<bool> {
        let is_dictionary = page.header.r#type == PageType::DICTIONARY_PAGE;
        if !is_dictionary && page.num_values().is_none() {
            return Ok(false);
        }
        let longest = self.longest_bound.max(longest_bound(statistics));
        self.page.restart(self.scale.column, longest, statistics);
        let is_read = match body.map(|body| self.decoder.open(body)) {
            Some(Ok(PageContents::Dictionary(entries))) => {
                self.allowed.check_entries(entries.as_ref().as_ref(), notes);
                let dictionary = Dictionary::new(entries, self.scale);
                dictionary.check_order(&page.header, self.scale, notes);
                self.dictionary = Some(dictionary);
                return Ok(false);
            }
            Some(Ok(PageContents::Data(streams))) => {
                let is_keyed = page.encoding().is_some_and(Encoding::is_dictionary);
                let result = self.read_streams(streams, is_keyed, notes);
                result.map_err(|fault| self.explain(fault, notes)).is_ok()
            }
            Some(Ok(_)) => true,
            Some(Err(error)) => {
                let rule = match error.failed_check() {
                    Some(Check::Utf8) => Rule::Utf8,
                    _ if is_dictionary => Rule::Dictionary,
                    _ => Rule::PageData,
                };
                notes.failure(rule, error).map(|()| false)?
            }
            None => false,
        };
        if !is_read {
            self.lose_page();
        }
        Ok(is_read)
    }

    fn explain(&self, (rule, error): Fault, notes: &mut Notes) {
        use encodings::Error::{InvalidUtf8, KeyOutOfRange, LimitExceeded};
        match (&error, &self.dictionary) {
            (KeyOutOfRange { .. }, Some(_)) => notes.add(Rule::DictionaryKey, error),
            (KeyOutOfRange { .. }, None) if self.lacks_page => {}
            (KeyOutOfRange { .. }, None) => note!(
                notes,
                Dictionary,
                "the page has keys, but no dictionary page precedes it"
            ),
            (InvalidUtf8, _) => notes.add(Rule::Utf8, error),
            (LimitExceeded { .. }, _) => note!(
                notes,
                Limit,
                "the memory budget does not hold a batch: {error}"
            ),
            _ => notes.add(rule, error),
        }
    }

    fn read_streams(
        &mut self,
        mut streams: PageStreams,
        is_keyed: bool,
        notes: &mut Notes,
    ) -> Result<(), Fault> {
        let slot_size = self.batch.values.value_type().slot_size();
        let most = BATCH_BYTES
            .checked_div(slot_size)
            .unwrap_or(1)
            .clamp(1, BATCH);
        let by_keys = is_keyed
            && self
                .dictionary
                .as_mut()
                .is_some_and(|dictionary| dictionary.start_page(streams.entries));
        streams.values.swap_previous_value(&mut self.previous_value);
        self.allowed.start_page(is_keyed);

        let (mut left, mut has_broken_list) = (streams.entries, false);
        while let entries @ 1.. = left.min(most) {
            left = left.saturating_sub(entries);
            let levels = self.read_levels(&mut streams, entries, &mut has_broken_list, notes);
            let count = levels.map_err(|error| (Rule::Levels, error))?;
            let values = match self.dictionary.as_mut().filter(|_| by_keys) {
                Some(dictionary) => {
                    self.keys.clear();
                    let read = streams.values.read_keys(count, &mut self.keys);
                    read.map(|()| dictionary.observe(&self.keys, &mut self.page))
                }
                None => {
                    self.batch.values.clear();
                    let (memory, mut held) = (&mut self.memory, 0_usize);
                    let mut allow = |size| {
                        held = held.saturating_add(size);
                        held <= memory.size().max(BATCH_BYTES) || memory.resize(held).is_ok()
                    };
                    let read =
                        streams
                            .values
                            .read_within(count, &mut self.batch.values, &mut allow);
                    read.map(|()| {
                        self.page.count_bytes(self.batch.values.as_ref());
                        self.observe_batch(notes);
                    })
                }
            };
            values.map_err(|error| (Rule::PageData, error))?;
        }
        if let Some(dictionary) = self.dictionary.as_mut().filter(|_| by_keys) {
            let used = dictionary.used_entries(&mut self.batch.values);
            used.map_err(|error| (Rule::PageData, error))?;
            self.observe_batch(notes);
        }
        self.batch.values.clear();
        self.allowed.check_extremes(&self.page, self.scale, notes);
        self.chunk.add(&self.page, self.scale);

        let levels = [
            ("repetition levels", &streams.repetition),
            ("definition levels", &streams.definition),
        ];
        let oddities =
            levels.map(|(what, levels)| (what, levels.as_ref().and_then(|levels| levels.oddity())));
        for (what, oddity) in oddities
            .into_iter()
            .chain([("values", streams.values.oddity())])
        {
            if let Some(oddity) = oddity {
                let rule = match oddity {
                    Oddity::EmptyRun => Rule::EmptyRun,
                    _ => Rule::EncodingForm,
                };
                notes.add(rule, format_args!("in the {what}, {oddity}"));
            }
        }
        streams.values.swap_previous_value(&mut self.previous_value);
        Ok(())
    }

    /// Takes in the batch's values. For all of this it is enough to see a repeated value once.
    fn observe_batch(&mut self, notes: &mut Notes) {
        let values = self.batch.values.as_ref();
        if let ValuesRef::ByteArray(shapes) = values {
            (self.extent).take_if(|extent| shapes.iter().any(|shape| extent.add(shape).is_err()));
        }
        self.page.observe(values, self.scale);
        self.allowed.check_values(values, notes);
        self.bloom_filter
            .take_if(|filter| filter.lacks_any(values, notes));
        for tally in [&mut self.page, &mut self.chunk] {
            if let Some(distinct) = &mut tally.distinct {
                distinct.observe(values);
            }
            tally.signed.observe(values);
        }
    }

    /// Returns the number of values that they call for.
    fn read_levels(
        &mut self,
        streams: &mut PageStreams,
        entries: usize,
        has_broken_list: &mut bool,
        notes: &mut Notes,
    ) -> Result<usize, encodings::Error> {
        let Batch {
            values,
            repetition,
            definition,
        } = &mut self.batch;
        for levels in [&mut *repetition, &mut *definition] {
            levels.drain(..levels.len().saturating_sub(1));
        }
        let carried = definition.len();
        if let Some(decoder) = &mut streams.repetition {
            decoder.read(entries, repetition)?;
        }
        let count = match &mut streams.definition {
            Some(decoder) => decoder.read(entries, definition)?,
            None => entries,
        };
        if !*has_broken_list
            && let Some((at, needed)) = find_broken_list(self.scale.column, repetition, definition)
        {
            *has_broken_list = true;
            let entry = self
                .page
                .entries
                .saturating_add(at.saturating_sub(carried) as u64);
            note!(
                notes,
                ListLevels,
                "entry {entry} continues a list, but its definition level or the one before is below {needed}"
            );
        }
        let levels =
            [&*repetition, &*definition].map(|levels| levels.get(carried..).unwrap_or_default());
        self.page.count_levels(levels, entries, count);
        let batch = BatchRef::new(&*values)
            .with_repetition(levels[0])
            .with_definition(levels[1]);
        if !levels[1].is_empty() {
            self.structure.observe(batch);
        }
        Ok(count)
    }
}
