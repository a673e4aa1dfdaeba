use std::sync::Arc;

use bytes::Bytes;

use super::decompress::Decompressed;
use super::{PageStreams, data_page_facts};
use crate::encodings::{self, Decoder, ValueType, levels};
use crate::error::{corrupt, unsupported};
use crate::format::{Encoding, PageType};
use crate::schema::Column;
use crate::{Batch, Error, Result, Values, mapping};

/// Repetition levels decoded ahead to find where rows end.
const LOOKAHEAD: usize = 16 * 1024;

/// Where decoded rows go.
pub(super) struct Target<'a> {
    pub(super) batch: &'a mut Batch,
    pub(super) keep_keys: bool,
    pub(super) limit: usize,
}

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
    pub(super) values: Decoder,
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
    /// Returns `None` for a page that is not a data page or has no entries.
    pub(super) fn open(
        Decompressed {
            page,
            mut levels,
            mut rest,
        }: Decompressed,
        column: &Column,
        value_type: ValueType,
        dictionary: Option<&Arc<Values>>,
    ) -> Result<Option<Self>> {
        let Some((count @ 1.., encoding)) = data_page_facts(&page.header) else {
            return Ok(None);
        };
        let left = count as usize;
        let (max_repetition, max_definition) =
            (column.max_repetition_level(), column.max_definition_level());
        let header = &page.header;
        let (repetition, definition) = match (&header.data_page_header, &header.data_page_header_v2)
        {
            (_, Some(v2)) if header.r#type == PageType::DATA_PAGE_V2 => {
                let first =
                    levels.split_to(levels.len().min(v2.repetition_levels_byte_length as usize));
                let open = |runs, max| (max > 0).then(|| levels::Decoder::new(runs, max));
                (open(first, max_repetition), open(levels, max_definition))
            }
            (Some(v1), _) => (
                split_levels(
                    &mut rest,
                    v1.repetition_level_encoding,
                    max_repetition,
                    left,
                )?,
                split_levels(
                    &mut rest,
                    v1.definition_level_encoding,
                    max_definition,
                    left,
                )?,
            ),
            _ => return Ok(None),
        };
        let values = match encoding {
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
                // A page of nulls needs no dictionary, and any other fails at its first key.
                let entries = dictionary
                    .cloned()
                    .unwrap_or_else(|| Values::new(value_type).into());
                Decoder::with_dictionary(entries, rest)
            }
            _ => Decoder::new(mapping::encoding(encoding)?, value_type, rest),
        };
        let values = values.map_err(Error::decoding)?;
        if encoding == Encoding::BYTE_STREAM_SPLIT {
            check_streams(definition.clone(), values.clone(), left).map_err(Error::decoding)?;
        }
        Ok(Some(Self {
            repetition: repetition.map(|decoder| Repetition {
                decoder,
                ahead: Vec::new(),
                consumed: 0,
            }),
            definition,
            values,
            left,
            index: page.index,
            offset: page.offset,
        }))
    }

    /// The decoders of a page that has only been opened.
    pub(super) fn into_streams(self) -> PageStreams {
        PageStreams {
            entries: self.left,
            repetition: self.repetition.map(|repetition| repetition.decoder),
            definition: self.definition,
            values: self.values,
        }
    }

    /// Consumes entries toward `rows` more rows, into `target` if there is one.
    /// With `rows` at 0, that is the rest of a row begun earlier.
    pub(super) fn advance(
        &mut self,
        rows: usize,
        target: Option<&mut Target<'_>>,
    ) -> Result<Stretch> {
        let stretch = self.measure(rows).and_then(|stretch| {
            match target {
                Some(target) => self.read(stretch.entries, target)?,
                None => self.skip(stretch.entries)?,
            }
            self.left = self.left.saturating_sub(stretch.entries);
            if let Some(repetition) = &mut self.repetition {
                repetition.consumed = repetition.consumed.saturating_add(stretch.entries);
            }
            Ok(stretch)
        });
        stretch.map_err(|error| self.locate(Error::decoding(error)))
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

    fn read(&mut self, entries: usize, target: &mut Target<'_>) -> Result<(), encodings::Error> {
        let batch = &mut *target.batch;
        let needed = batch.memory_size().saturating_add(entries);
        if needed > target.limit {
            return Err(encodings::Error::LimitExceeded { needed });
        }
        if let Some(repetition) = &self.repetition {
            batch
                .repetition
                .extend_from_slice(repetition.pending().get(..entries).unwrap_or_default());
        }
        let count = match &mut self.definition {
            Some(definition) => definition.read(entries, &mut batch.definition)?,
            None => entries,
        };
        self.values
            .set_limit(target.limit.saturating_sub(batch.memory_size()));
        match target.keep_keys {
            true => self.values.read_keys(count, &mut batch.values),
            false => self.values.read(count, &mut batch.values),
        }
    }

    fn skip(&mut self, entries: usize) -> Result<(), encodings::Error> {
        let count = match &mut self.definition {
            Some(definition) => definition.skip(entries)?,
            None => entries,
        };
        self.values.skip(count)
    }

    fn locate(&self, error: Error) -> Error {
        error.in_page(self.index, self.offset)
    }
}

/// Spare bytes in a BYTE_STREAM_SPLIT page spoil every value, so they must be found before the first.
fn check_streams(
    definition: Option<levels::Decoder>,
    mut values: Decoder,
    entries: usize,
) -> Result<(), encodings::Error> {
    values.skip(definition.map_or(Ok(entries), |mut levels| levels.skip(entries))?)?;
    values.finish()
}

/// Takes one kind of levels off the front of a version 1 page.
fn split_levels(
    page: &mut Bytes,
    encoding: Encoding,
    max: u8,
    count: usize,
) -> Result<Option<levels::Decoder>> {
    let decoder = match encoding {
        // Whatever encoding the header names, there are no bytes.
        _ if max == 0 => return Ok(None),
        Encoding::RLE => levels::Decoder::split_prefixed(page, max),
        Encoding::BIT_PACKED => levels::Decoder::split_bit_packed(page, max, count),
        _ => {
            return Err(unsupported!(
                "levels in encoding {encoding} are not supported"
            ));
        }
    };
    decoder.map(Some).map_err(Error::decoding)
}
