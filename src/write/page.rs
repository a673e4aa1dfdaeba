//! One page: its levels, its header, its compression and its checksum.

use std::cell::RefCell;

use super::PageVersion;
use crate::compression::Compressor;
use crate::encodings::{Encoder, levels};
use crate::error::{invalid, too_large};
use crate::format::{
    DataPageHeader, DataPageHeaderV2, DictionaryPageHeader, Encoding, PageHeader, PageType,
    Statistics,
};
use crate::schema::Column;
use crate::statistics::PageFacts;
use crate::{Compression, Result, Values};

// One for each thread rather than for each of thousands of columns, and so always in cache.
thread_local! {
    static BODY: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static COMPRESSOR: RefCell<Compressor> = RefCell::new(Compressor::new());
}

/// A giant page must not pin its memory to the thread.
const LARGEST_KEPT: usize = 16 << 20;

/// Lends an empty buffer to assemble a page in.
pub(super) fn with_body<T>(work: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    BODY.with_borrow_mut(|body| {
        let result = work(body);
        body.clear();
        body.shrink_to(LARGEST_KEPT);
        result
    })
}

/// Appends the repetition and the definition levels, and returns the size of each.
pub(super) fn write_levels(
    column: &Column,
    both: [&[u8]; 2],
    version: PageVersion,
    body: &mut Vec<u8>,
) -> Result<[usize; 2]> {
    let maxima = [column.max_repetition_level(), column.max_definition_level()];
    let mut sizes = [0; 2];
    for ((given, max), size) in both.into_iter().zip(maxima).zip(&mut sizes) {
        let start = body.len();
        match version {
            _ if max == 0 => {}
            PageVersion::V1 => levels::encode_prefixed(given, max, body)?,
            PageVersion::V2 => levels::encode(given, max, body)?,
        }
        *size = body.len() - start;
    }
    Ok(sizes)
}

pub(super) fn data_page_header(
    version: PageVersion,
    facts: &PageFacts,
    [repetition_size, definition_size]: [usize; 2],
    encoding: Encoding,
    statistics: Option<Statistics>,
) -> Result<PageHeader> {
    let num_values = to_i32(facts.entries, "values")?;
    Ok(match version {
        PageVersion::V1 => PageHeader {
            r#type: PageType::DATA_PAGE,
            data_page_header: Some(DataPageHeader {
                num_values,
                encoding,
                definition_level_encoding: Encoding::RLE,
                repetition_level_encoding: Encoding::RLE,
                statistics,
            }),
            ..PageHeader::default()
        },
        PageVersion::V2 => PageHeader {
            r#type: PageType::DATA_PAGE_V2,
            data_page_header_v2: Some(DataPageHeaderV2 {
                num_values,
                num_nulls: to_i32(facts.nulls(), "nulls")?,
                num_rows: to_i32(facts.rows, "rows")?,
                encoding,
                definition_levels_byte_length: to_i32(definition_size, "bytes")?,
                repetition_levels_byte_length: to_i32(repetition_size, "bytes")?,
                is_compressed: None,
                statistics,
            }),
            ..PageHeader::default()
        },
    })
}

/// Passes the header and the body of a page of `entries` to `emit`.
pub(super) fn with_dictionary(
    entries: &Values,
    emit: impl FnOnce(PageHeader, &[u8]) -> Result<()>,
) -> Result<()> {
    let mut encoder = Encoder::new(crate::Encoding::Plain, entries.value_type())?;
    encoder.write(entries)?;
    let header = PageHeader {
        r#type: PageType::DICTIONARY_PAGE,
        dictionary_page_header: Some(DictionaryPageHeader {
            num_values: to_i32(entries.len(), "entries")?,
            encoding: Encoding::PLAIN,
            is_sorted: None,
        }),
        ..PageHeader::default()
    };
    emit(header, encoder.finish_behind(&mut Vec::new()))
}

/// Compresses `body`, completes `header`, and passes it on with the stored body in two parts.
pub(super) fn compress(
    mut header: PageHeader,
    body: &[u8],
    compression: Compression,
    checksum: bool,
    emit: impl FnOnce(&PageHeader, [&[u8]; 2]) -> Result<()>,
) -> Result<()> {
    header.uncompressed_page_size = to_i32(body.len(), "bytes")?;
    COMPRESSOR.with_borrow_mut(|compressor| {
        let stored = match &mut header.data_page_header_v2 {
            Some(v2) if header.r#type == PageType::DATA_PAGE_V2 => {
                let sizes = [
                    v2.repetition_levels_byte_length,
                    v2.definition_levels_byte_length,
                ];
                let size = (sizes[0] as usize).saturating_add(sizes[1] as usize);
                let (levels, values) = (body.split_at_checked(size))
                    .ok_or_else(|| invalid!("levels of {sizes:?} bytes do not fit the page"))?;
                let compressed = compressor.compress(compression, values)?;
                let shrinks = compressed.len() < values.len();
                v2.is_compressed = Some(shrinks);
                [levels, if shrinks { compressed } else { values }]
            }
            _ => [&[], compressor.compress(compression, body)?],
        };
        header.compressed_page_size = to_i32(stored[0].len() + stored[1].len(), "bytes")?;
        header.crc = checksum.then(|| {
            let mut hasher = crc32fast::Hasher::new();
            stored.iter().for_each(|part| hasher.update(part));
            hasher.finalize().cast_signed()
        });
        let result = emit(&header, stored);
        if body.len() > LARGEST_KEPT {
            *compressor = Compressor::new();
        }
        result
    })
}

pub(super) fn compressed_size(bytes: &[u8], compression: Compression) -> Result<usize> {
    COMPRESSOR.with_borrow_mut(|compressor| Ok(compressor.compress(compression, bytes)?.len()))
}

pub(crate) fn to_i32(count: usize, what: &str) -> Result<i32> {
    i32::try_from(count).map_err(|_| {
        too_large!(
            "{count} {what} do not fit the format's limit of {}",
            i32::MAX
        )
    })
}
