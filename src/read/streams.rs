use std::sync::Arc;

use bytes::Bytes;

use crate::encodings::{self, Decoder, ValueType, levels};
use crate::error::{invalid, unsupported};
use crate::format::{DataPageHeaderV2, Encoding, PageHeader, PageType};
use crate::schema::Column;
use crate::{Error, Result, Values, mapping};

/// The decoders of a data page, each at its start. What they decode into is outside the memory
/// budget: see [`Decoder::read_within`]. [`Error::decoding`] turns their errors into this crate's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PageStreams {
    /// The number of values, nulls and empty lists.
    pub entries: usize,
    /// The encoding of the values.
    pub encoding: Encoding,
    /// The repetition levels, unless their maximum is 0.
    pub repetition: Option<levels::Decoder>,
    /// The definition levels, unless their maximum is 0.
    pub definition: Option<levels::Decoder>,
    /// One value for each definition level at the maximum.
    pub values: Decoder,
    /// The bytes of those three. Levels are without the length that a version 1 page gives them.
    pub stored: [Bytes; 3],
}

impl PageStreams {
    /// Splits a decompressed page of `column`, given as the levels of a version 2 page and the
    /// rest. It needs no file, unlike [`PageDecoder`](crate::pages::PageDecoder).
    pub fn open(
        header: &PageHeader,
        v2_levels: Bytes,
        mut rest: Bytes,
        column: &Column,
        value_type: ValueType,
        dictionary: Option<&Arc<Values>>,
    ) -> Result<Self> {
        let (count, encoding) = header.data_values().ok_or_else(no_data)?;
        let entries = usize::try_from(count).map_err(|_| no_data())?;
        let maxima = [column.max_repetition_level(), column.max_definition_level()];
        let [(repetition, first), (definition, second)] =
            match (&header.data_page_header, &header.data_page_header_v2) {
                (_, Some(v2)) if header.r#type == PageType::DATA_PAGE_V2 => {
                    split_v2_levels(v2, v2_levels, maxima)
                }
                (Some(v1), _) => [
                    split_levels(&mut rest, v1.repetition_level_encoding, maxima[0], entries)?,
                    split_levels(&mut rest, v1.definition_level_encoding, maxima[1], entries)?,
                ],
                _ => return Err(no_data()),
            };
        let values = match encoding.is_dictionary() {
            true => {
                // A page of nulls needs no dictionary, and any other fails at its first key.
                let empty = || Values::new(value_type).into();
                Decoder::with_dictionary(dictionary.cloned().unwrap_or_else(empty), rest.clone())
            }
            false => Decoder::new(mapping::encoding(encoding)?, value_type, rest.clone()),
        };
        let values = values.map_err(Error::decoding)?;
        if matches!(encoding, Encoding::BYTE_STREAM_SPLIT | Encoding::ALP) {
            check_count(definition.clone(), values.clone(), entries).map_err(Error::decoding)?;
        }
        Ok(Self {
            entries,
            encoding,
            repetition,
            definition,
            values,
            stored: [first, second, rest],
        })
    }
}

/// Spare bytes in a BYTE_STREAM_SPLIT page spoil every value, and a wrong count in an ALP page
/// spoils its last vector, so they must be found before the first value.
fn check_count(
    definition: Option<levels::Decoder>,
    mut values: Decoder,
    entries: usize,
) -> Result<(), encodings::Error> {
    values.skip(definition.map_or(Ok(entries), |mut levels| levels.skip(entries))?)?;
    values.finish()
}

pub(super) fn no_data() -> Error {
    invalid!("the header is not that of a data page")
}

/// One kind of levels: a decoder unless their maximum is 0, and their bytes.
type Levels = (Option<levels::Decoder>, Bytes);

/// Divides the levels of a version 2 page into those of repetition and of definition.
pub(super) fn split_v2_levels(
    v2: &DataPageHeaderV2,
    mut both: Bytes,
    maxima: [u8; 2],
) -> [Levels; 2] {
    let size = (v2.repetition_levels_byte_length as usize).min(both.len());
    let open = |runs: Bytes, max| {
        let decoder = (max > 0).then(|| levels::Decoder::new(runs.clone(), max));
        (decoder, runs)
    };
    [open(both.split_to(size), maxima[0]), open(both, maxima[1])]
}

/// Takes one kind of levels off the front of a version 1 page.
pub(super) fn split_levels(
    page: &mut Bytes,
    encoding: Encoding,
    max: u8,
    count: usize,
) -> Result<Levels> {
    // Whatever encoding the header names, there are no bytes.
    if max == 0 {
        return Ok((None, Bytes::new()));
    }
    let whole = page.clone();
    let (decoder, prefix) = match encoding {
        Encoding::RLE => (levels::Decoder::split_prefixed(page, max), 4),
        Encoding::BIT_PACKED => (levels::Decoder::split_bit_packed(page, max, count), 0),
        _ => {
            return Err(unsupported!(
                "levels in encoding {encoding} are not supported"
            ));
        }
    };
    let decoder = decoder.map_err(Error::decoding)?;
    Ok((
        Some(decoder),
        whole.slice(prefix..whole.len().saturating_sub(page.len())),
    ))
}
