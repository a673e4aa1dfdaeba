//! A chunk moved page by page, without decoding.

use std::collections::HashMap;

use parqodec::format::{
    ColumnChunk, ColumnIndex, ColumnMetaData, DataPageHeader, Encoding, OffsetIndex, PageHeader,
    PageType, Statistics,
};
use parqodec::pages::ChunkBuilder;
use parqodec::schema::{Column, PhysicalType};
use parqodec::statistics::Summary;
use parqodec::{Chunk, Codec, Compression, EncodedChunk, Error, Result};

use super::plan::{ColumnPlan, successor};

/// Takes a page as [`ChunkBuilder::push`] does.
pub(super) type Push<'a> =
    &'a mut dyn FnMut(&mut ChunkBuilder, &PageHeader, &[u8], Option<u64>) -> Result<()>;

/// What the pages are compressed with anew, unless they can stay as they are.
pub(super) fn new_compression(chunk: &Chunk, plan: &ColumnPlan) -> Result<Option<Compression>> {
    let codec = chunk.codec()?;
    let kept = successor(codec).map_err(|error| chunk.locate(error))?;
    Ok(match plan.compression {
        Some(asked) if asked.codec() != codec || asked.level().is_some() => Some(asked),
        None if codec == Codec::Lz4 => Some(kept),
        _ => None,
    })
}

/// A copy of `chunk`, whose `entry` this is, as one of `column`. Pages that stay as they are go
/// through `push`.
///
/// `None`, before the first of them, if they have a fault that readers forgive only in their own
/// writer, or not at all.
pub(super) fn copy(
    chunk: &Chunk,
    entry: &ColumnChunk,
    column: &Column,
    plan: &ColumnPlan,
    push: Push<'_>,
) -> Result<Option<EncodedChunk>> {
    let Some(stored) = &entry.meta_data else {
        return chunk.metadata().map(|_| None);
    };
    if chunk.has_dependent_pages()
        || chunk.may_have_wide_deltas()
        || has_bit_packed_levels(chunk, stored)?
    {
        return Ok(None);
    }
    let (codec, compression) = (chunk.codec()?, new_compression(chunk, plan)?);
    let old_statistics = (stored.statistics.as_ref()).filter(|_| plan.copies_statistics());
    let statistics = old_statistics
        .map(|old| statistics(chunk, old, plan))
        .transpose()?;
    // Under the total order, a page of NaNs has NaN bounds, which the type-defined order forbids.
    let keeps_bounds = statistics
        .as_ref()
        .zip(old_statistics)
        .is_some_and(|(kept, old)| {
            kept.min_value.is_some()
                && (plan.order.in_copy || kept.nan_count.unwrap_or(0) == 0)
                && kept.null_count == old.null_count
        });
    let offsets = match entry.offset_index_offset {
        Some(_) => chunk.sound_offset_index()?,
        None => None,
    };
    let is_repeated = column.max_repetition_level() > 0;
    let page_rows =
        (offsets.as_ref().filter(|_| is_repeated)).map(|index| rows_by_offset(index, chunk.rows()));

    let mut builder = ChunkBuilder::new(column, compression.map_or(codec, |new| new.codec()))?;
    for page in chunk.pages()? {
        let mut page = page?;
        let values = page.num_values();
        if values.unwrap_or(0) == 0 && page.header.r#type != PageType::DICTIONARY_PAGE {
            continue;
        }
        let rows = match is_repeated {
            true => page_rows
                .as_ref()
                .and_then(|rows| rows.get(&page.offset))
                .copied(),
            false => values,
        };
        tidy(&mut page.header, codec, keeps_bounds);
        check_levels(&mut page.header, column)?;
        if let Some((_, encoding)) = page.header.values() {
            check_known(encoding, "values")?;
        }
        if let Some(new) = compression {
            let body = page.decompress(codec)?;
            builder.push_uncompressed(page.header, &body, new, rows)?;
            continue;
        }
        // A plain copy has no tag to stand in for the checksum.
        if page.header.crc.is_none() && (plan.adds_checksums || chunk.is_encrypted()) {
            page.header.crc = Some(crc32fast::hash(&page.body).cast_signed());
        } else if plan.ignores_checksums && page.matches_checksum() == Some(false) {
            page.header.crc = None;
        }
        push(&mut builder, &page.header, &page.body, rows)?;
    }

    let mut copy = builder.finish(chunk.rows());
    copy.metadata.statistics = statistics;
    if plan.copies_statistics() {
        copy.metadata.size_statistics = stored.size_statistics.clone();
        if let (Some(old), Some(new)) = (offsets, &mut copy.offset_index)
            && first_rows(&old).eq(first_rows(new))
        {
            new.unencoded_byte_array_data_bytes = old.unencoded_byte_array_data_bytes;
            copy.column_index = column_index(chunk, plan)?;
        }
    }
    Ok(Some(copy))
}

/// The encoding and the maximum of each kind of level.
fn levels<'a>(header: &'a mut DataPageHeader, column: &Column) -> [(&'a mut Encoding, u8); 2] {
    [
        (
            &mut header.repetition_level_encoding,
            column.max_repetition_level(),
        ),
        (
            &mut header.definition_level_encoding,
            column.max_definition_level(),
        ),
    ]
}

/// parquet-java lists that encoding for levels that do not exist, so the first data page must tell.
fn has_bit_packed_levels(chunk: &Chunk, stored: &ColumnMetaData) -> Result<bool> {
    let column = chunk.column();
    if column.max_definition_level() == 0 || !stored.encodings.contains(&Encoding::BIT_PACKED) {
        return Ok(false);
    }
    let is_packed =
        |(encoding, max): &(&mut Encoding, u8)| *max > 0 && **encoding == Encoding::BIT_PACKED;
    for page in chunk.pages()? {
        let mut page = page?;
        if page.num_values() > Some(0) {
            let v1 = page.header.data_page_header.as_mut();
            return Ok(v1.is_some_and(|v1| levels(v1, column).iter().any(is_packed)));
        }
    }
    Ok(false)
}

/// Fails on levels in an unknown encoding. Where there are no levels, that becomes RLE.
fn check_levels(header: &mut PageHeader, column: &Column) -> Result<()> {
    for (encoding, max) in header
        .data_page_header
        .iter_mut()
        .flat_map(|v1| levels(v1, column))
    {
        if max == 0 && encoding.name().is_none() {
            *encoding = Encoding::RLE;
        }
        check_known(*encoding, "levels")?;
    }
    Ok(())
}

fn check_known(encoding: Encoding, what: &str) -> Result<()> {
    match encoding.name() {
        Some(_) => Ok(()),
        None => Err(Error::unsupported(format!(
            "{what} in the unknown encoding {encoding} cannot be copied"
        ))),
    }
}

/// The copy no longer says who wrote it, so what only that name reveals as unsafe must go.
fn statistics(chunk: &Chunk, stored: &Statistics, plan: &ColumnPlan) -> Result<Statistics> {
    let mut summary = chunk.summary_of(stored)?;
    summary.bounds = summary.bounds.filter(|_| keeps_order(chunk, plan));
    let is_sound = summary.bounds.is_some() || has_nan_bounds(&summary, plan);
    let mut kept = Statistics::from(summary);
    // A summary hides what only the total order tells: the signs of zeros, and which NaNs occur.
    if plan.order.in_copy && is_sound && stored.min_value.is_some() && stored.max_value.is_some() {
        (kept.min_value, kept.max_value) = (stored.min_value.clone(), stored.max_value.clone());
        kept.is_min_value_exact = stored.is_min_value_exact;
        kept.is_max_value_exact = stored.is_max_value_exact;
    }
    kept.distinct_count = stored.distinct_count;
    if chunk.column().is_nested() {
        kept.null_count = stored.null_count;
    }
    Ok(kept)
}

fn column_index(chunk: &Chunk, plan: &ColumnPlan) -> Result<Option<ColumnIndex>> {
    let Some(pages) = chunk.sound_page_summaries()? else {
        return Ok(None);
    };
    let Some(index) = chunk.column_index()? else {
        return Ok(None);
    };
    let is_safe = pages.iter().all(|page| {
        page.all_null || page.summary.bounds.is_some() || has_nan_bounds(&page.summary, plan)
    });
    let counts_are_safe = index.null_counts.is_none()
        || chunk.column().is_nested()
        || pages.iter().all(|page| page.summary.null_count.is_some());
    Ok((is_safe && counts_are_safe && keeps_order(chunk, plan)).then_some(index))
}

/// Whether safe bounds also hold under the order that the new file declares.
fn keeps_order(chunk: &Chunk, plan: &ColumnPlan) -> bool {
    plan.order.in_copy || chunk.column().physical_type() != PhysicalType::Int96
}

/// Whether bounds that `summary` lacks may be those of NaNs, which the copy's order allows.
fn has_nan_bounds(summary: &Summary, plan: &ColumnPlan) -> bool {
    plan.order.in_copy && summary.nan_count.is_some_and(|nans| nans > 0)
}

fn first_rows(index: &OffsetIndex) -> impl Iterator<Item = i64> + Clone {
    index.page_locations.iter().map(|page| page.first_row_index)
}

fn rows_by_offset(index: &OffsetIndex, rows: u64) -> HashMap<u64, u64> {
    let starts = first_rows(index).map(i64::cast_unsigned);
    let sizes = starts
        .clone()
        .zip(starts.skip(1).chain([rows]))
        .map(|(start, end)| end.checked_sub(start));
    let pages = index.page_locations.iter().zip(sizes);
    pages
        .filter_map(|(page, size)| Some((page.offset.cast_unsigned(), size.filter(|&n| n > 0)?)))
        .collect()
}

fn tidy(header: &mut PageHeader, codec: Codec, keeps_bounds: bool) {
    if let Some(v1) = &mut header.data_page_header {
        v1.statistics.take_if(|_| !keeps_bounds);
    }
    if let Some(v2) = &mut header.data_page_header_v2 {
        v2.statistics.take_if(|_| !keeps_bounds);
        // Arrow C++ before 3.0 flagged compressed pages as uncompressed.
        if codec != Codec::Uncompressed
            && header.compressed_page_size != header.uncompressed_page_size
        {
            v2.is_compressed = Some(true);
        }
    }
}
