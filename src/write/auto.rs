//! Choosing a chunk's encoding by trying each on a sample of its first page.

use super::dictionary::Dictionary;
use super::page::compressed_size;
use crate::encodings::{Encoder, ValueType, dictionary};
use crate::{Compression, Encoding, Result, Values, ValuesRef};

/// A sample's size when PLAIN encoded. Byte arrays get more, as their repetitions lie further apart.
const SAMPLE_SIZE: usize = 16 * 1024;
const BYTE_ARRAY_SAMPLE_SIZE: usize = 64 * 1024;
/// An encoding must save this share over one that is quicker to decode.
const MARGIN: f64 = 0.01;

pub(super) struct Verdict {
    pub(super) keeps_dictionary: bool,
    /// The best encoding without a dictionary.
    pub(super) encoding: Encoding,
}

/// Judges from the page in `dictionary`, of which the chunk is expected to have `pages`.
pub(super) fn choose(
    dictionary: &Dictionary,
    pages: f64,
    compression: Compression,
) -> Result<Verdict> {
    let value_type = dictionary.entries().value_type();
    let sample = sample_of(dictionary.page(), dictionary.plain_size)?;
    let mut best = (Encoding::Plain, f64::INFINITY);
    for &encoding in Encoding::ALL {
        if let Some(margin) = margin(encoding, value_type) {
            let size = size_per_value(sample.as_ref(), encoding, compression)? / (1.0 - margin);
            if size < best.1 {
                best = (encoding, size);
            }
        }
    }
    let keeps_dictionary =
        dictionary_size_per_value(dictionary, pages, compression)? < best.1 * (1.0 + MARGIN);
    Ok(Verdict {
        keeps_dictionary,
        encoding: best.0,
    })
}

/// The share that `encoding` must save over PLAIN, or `None` if it is no candidate.
fn margin(encoding: Encoding, value_type: ValueType) -> Option<f64> {
    match (encoding, value_type) {
        _ if !encoding.supports(value_type) => None,
        (Encoding::Plain, _) => Some(0.0),
        // The specification has it in preview, and few readers have it.
        (Encoding::Alp, _) => None,
        // DuckDB cannot read this.
        (Encoding::ByteStreamSplit, ValueType::Fixed(_)) => None,
        // Polars cannot read this, but it nearly halves most decimals.
        (Encoding::DeltaByteArray, ValueType::Fixed(_)) => Some(0.25),
        // The slowest to decode.
        (Encoding::DeltaByteArray, _) => Some(2.0 * MARGIN),
        _ => Some(MARGIN),
    }
}

/// A stretch from the middle of `values`, which take `plain_size` bytes.
fn sample_of(values: ValuesRef<'_>, plain_size: usize) -> Result<Values> {
    let wanted = match values.value_type() {
        ValueType::ByteArray => BYTE_ARRAY_SAMPLE_SIZE,
        _ => SAMPLE_SIZE,
    };
    let count = values.len().div_ceil(plain_size.div_ceil(wanted).max(1));
    let start = (values.len() - count) / 2;
    let mut sample = Values::new(values.value_type());
    sample.extend(values.slice(start..start + count).unwrap_or(values))?;
    Ok(sample)
}

fn size_per_value(
    sample: ValuesRef<'_>,
    encoding: Encoding,
    compression: Compression,
) -> Result<f64> {
    let (mut encoder, mut bytes) = (Encoder::new(encoding, sample.value_type())?, Vec::new());
    encoder.write(sample)?;
    encoder.finish(&mut bytes);
    Ok(compressed_size(&bytes, compression)? as f64 / sample.len().max(1) as f64)
}

/// The keys, and each value's share of the dictionary that the whole chunk is likely to need.
fn dictionary_size_per_value(
    dictionary: &Dictionary,
    pages: f64,
    compression: Compression,
) -> Result<f64> {
    let (keys, known) = (&dictionary.keys, dictionary.entries());
    let entries = dictionary.forecast_entries(pages);
    let mut bytes = Vec::new();
    dictionary::encode_keys(keys, &mut bytes);
    // Later keys are wider, as the dictionary grows.
    let widening = entries.max(2.0).log2().ceil() / (known.len().max(2) as f64).log2().ceil();
    let key_size = compressed_size(&bytes, compression)? as f64 * widening;
    let sample = sample_of(known.as_ref(), dictionary.size)?;
    let entry_size = size_per_value(sample.as_ref(), Encoding::Plain, compression)?;
    Ok((key_size + entries * entry_size / pages) / keys.len().max(1) as f64)
}
