use std::mem;
use std::sync::Arc;

use super::PageStreams;
use super::decompress::Decompressed;
use super::target::Target;
use crate::encodings::{self, Decoder, ValueType, levels};
use crate::error::corrupt;
use crate::format::Encoding;
use crate::schema::Column;
use crate::{Error, Result, Values};

/// Repetition levels decoded ahead to find where rows end.
const LOOKAHEAD: usize = 16 * 1024;
/// The most entries that a batch makes room for before their levels are proven to exist.
const STEP: usize = 256 * 1024;

/// The next entries of a page that belong to the rows asked for.
pub(super) struct Stretch {
    pub(super) entries: usize,
    /// The rows that start in it.
    pub(super) rows: usize,
    /// Whether the last row is known to end here.
    pub(super) complete: bool,
}

/// A data page that is being decoded.
#[derive(Debug)]
pub(super) struct DataPage {
    repetition: Option<Repetition>,
    definition: Option<levels::Decoder>,
    values: Decoder,
    /// Whether the encoding is DELTA_BYTE_ARRAY.
    has_prefixes: bool,
    /// Whether the page is too short for even one value of a fixed length.
    is_too_short: bool,
    /// Entries that were skipped, but whose definition levels and values have not been passed.
    /// That is put off, since it is needless if the page's other entries are skipped too.
    skipped: usize,
    /// The entries not yet consumed: values, nulls and empty lists.
    pub(super) left: usize,
    index: usize,
    offset: u64,
}

#[derive(Debug)]
struct Repetition {
    decoder: levels::Decoder,
    ahead: Vec<u8>,
    consumed: usize,
}

impl Repetition {
    fn pending(&self) -> &[u8] {
        self.ahead.get(self.consumed..).unwrap_or_default()
    }
}

impl DataPage {
    /// The most that the decoders of a page of `entries` allocate for themselves.
    pub(super) fn scratch_size(entries: usize, column: &Column) -> usize {
        // A block of 2,048 four-byte keys, in a vector that may have doubled.
        let keys = entries.min(2048).saturating_mul(8);
        let levels = entries.min(LOOKAHEAD);
        keys.saturating_add(if column.max_repetition_level() > 0 {
            levels
        } else {
            0
        })
    }

    /// Returns `None` for a page that is not a data page or has no entries.
    pub(super) fn open(
        Decompressed { page, levels, rest }: Decompressed,
        column: &Column,
        value_type: ValueType,
        dictionary: Option<&Arc<Values>>,
        previous_value: &mut Vec<u8>,
    ) -> Result<Option<Self>> {
        if !page.has_entries() {
            return Ok(None);
        }
        let PageStreams {
            entries: left,
            encoding,
            repetition,
            definition,
            mut values,
            stored,
        } = PageStreams::open(&page.header, levels, rest, column, value_type, dictionary)?;
        let known = dictionary.map_or(0, |entries| entries.allocated());
        let longest = known.max(stored[2].len().saturating_add(previous_value.len()));
        values.swap_previous_value(previous_value);
        Ok(Some(Self {
            repetition: repetition.map(|decoder| Repetition {
                decoder,
                ahead: Vec::new(),
                consumed: 0,
            }),
            definition,
            values,
            is_too_short: matches!(value_type, ValueType::Fixed(width) if width > longest),
            has_prefixes: encoding == Encoding::DELTA_BYTE_ARRAY,
            skipped: 0,
            left,
            index: page.index,
            offset: page.offset,
        }))
    }

    /// Consumes entries toward `rows` more rows, into `target` if there is one.
    /// With `rows` at 0, that is the rest of a row begun earlier.
    pub(super) fn advance(
        &mut self,
        rows: usize,
        target: Option<&mut Target<'_>>,
    ) -> Result<Stretch> {
        let stretch = match target {
            Some(target) => self.read(rows, target),
            None => self.skip(rows).map_err(Error::decoding),
        };
        stretch.map_err(|error| self.locate(error))
    }

    /// Leaves the page's last DELTA_BYTE_ARRAY value in `previous_value`. If it was skipped, it is
    /// worked out only where the writer `lends` it to the next page.
    pub(super) fn close(&mut self, previous_value: &mut Vec<u8>, lends: bool) -> Result<()> {
        if lends && self.has_prefixes {
            self.catch_up()
                .map_err(|error| self.locate(Error::decoding(error)))?;
        }
        self.values.swap_previous_value(previous_value);
        if self.skipped > 0 {
            previous_value.clear();
        }
        Ok(())
    }

    /// Fails unless the next entry starts a row.
    pub(super) fn check_starts_row(&mut self) -> Result<()> {
        match self.measure(0).map_err(Error::decoding) {
            Ok(Stretch { entries: 0, .. }) => Ok(()),
            Ok(_) => Err(self.locate(corrupt!("the chunk's first repetition level is not 0"))),
            Err(error) => Err(self.locate(error)),
        }
    }

    fn measure(&mut self, rows: usize) -> Result<Stretch, encodings::Error> {
        let (entries, rows, complete) = match &mut self.repetition {
            None => (rows.min(self.left), rows.min(self.left), rows <= self.left),
            Some(repetition) => {
                if repetition.pending().is_empty() {
                    repetition.ahead.clear();
                    repetition.consumed = 0;
                    repetition
                        .decoder
                        .read(self.left.min(LOOKAHEAD), &mut repetition.ahead)?;
                }
                match levels::find_row(repetition.pending(), rows) {
                    Ok(entries) => (entries, rows, true),
                    Err(rows) => (repetition.pending().len(), rows, false),
                }
            }
        };
        Ok(Stretch {
            entries,
            rows,
            complete,
        })
    }

    fn read(&mut self, rows: usize, target: &mut Target<'_>) -> Result<Stretch> {
        let measured = self.catch_up().and_then(|()| self.measure(rows.min(STEP)));
        let mut stretch = measured.map_err(Error::decoding)?;
        stretch.complete &= rows <= STEP;
        let (entries, keep_keys) = (stretch.entries, target.keep_keys);
        target.fill(|batch, allow| {
            if let Some(repetition) = &self.repetition {
                let levels = repetition.pending().get(..entries).unwrap_or_default();
                encodings::reserve_within(&mut batch.repetition, entries, allow)?;
                batch.repetition.extend_from_slice(levels);
            }
            let mut count = entries;
            if let Some(definition) = &mut self.definition {
                encodings::reserve_within(&mut batch.definition, entries, allow)?;
                count = definition.read(entries, &mut batch.definition)?;
            }
            if self.is_too_short && count > 0 {
                // This names the fault, and makes no room for a value of up to 2 GiB first.
                return self
                    .values
                    .read(count, &mut Values::new(batch.values.value_type()));
            }
            match keep_keys {
                true => (self.values).read_keys_within(count, &mut batch.values, allow),
                false => (self.values).read_within(count, &mut batch.values, allow),
            }
        })?;
        self.consume(entries);
        Ok(stretch)
    }

    fn skip(&mut self, rows: usize) -> Result<Stretch, encodings::Error> {
        let stretch = match self.skip_run(rows)? {
            Some(stretch) => stretch,
            None => self.measure(rows)?,
        };
        self.skipped = self.skipped.saturating_add(stretch.entries);
        self.consume(stretch.entries);
        Ok(stretch)
    }

    /// Passes a long run of repetition levels at once. A few bytes can hold billions.
    fn skip_run(&mut self, rows: usize) -> Result<Option<Stretch>, encodings::Error> {
        let Some(repetition) = self.repetition.as_mut().filter(|r| r.pending().is_empty()) else {
            return Ok(None);
        };
        let (entries, rows) = match repetition.decoder.peek_run()? {
            Some((0, length)) => (length.min(self.left).min(rows), rows),
            Some((_, length)) => (length.min(self.left), 0),
            None => (0, 0),
        };
        if entries < LOOKAHEAD {
            return Ok(None);
        }
        repetition.decoder.skip(entries)?;
        Ok(Some(Stretch {
            entries,
            rows: rows.min(entries),
            complete: false,
        }))
    }

    fn consume(&mut self, entries: usize) {
        self.left = self.left.saturating_sub(entries);
        if let Some(repetition) = &mut self.repetition {
            repetition.consumed = repetition.consumed.saturating_add(entries);
        }
    }

    fn catch_up(&mut self) -> Result<(), encodings::Error> {
        let count = match (mem::take(&mut self.skipped), &mut self.definition) {
            (0, _) => return Ok(()),
            (entries, Some(definition)) => definition.skip(entries)?,
            (entries, None) => entries,
        };
        self.values.skip(count)
    }

    fn locate(&self, error: Error) -> Error {
        error.in_page(self.index, self.offset)
    }
}
