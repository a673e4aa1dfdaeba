//! A whole chunk, made with the least work: copied, copied and described, or encoded anew.

use std::io::Write;

use parqodec::format::ColumnMetaData;
use parqodec::pages::{ChunkBuilder, Describer};
use parqodec::{Batch, Chunk, EncodedChunk, Result, StatisticsLevel, Writer};

use super::blame_file;
use super::copy::{self, Push};
use super::feed::Feed;
use super::input::Input;
use super::plan::ColumnPlan;

/// The bytes from which holding a chunk costs more than copying it beside others saves.
const SMALLEST_STREAMED: u64 = 128 << 10;

/// Whether the pages of `chunk` need so little work that they are best written as they are read.
pub(super) fn is_streamed(chunk: &Chunk, plan: &ColumnPlan) -> Result<bool> {
    let range = chunk.byte_range()?;
    Ok(range.end.saturating_sub(range.start) >= SMALLEST_STREAMED
        && !(plan.reencode || plan.may_describe() || chunk.is_encrypted())
        && copy::new_compression(chunk, plan)?.is_none())
}

/// The copy of `chunk`, which becomes the output's column at `position`.
pub(super) fn make(input: &Input<'_>, chunk: &Chunk, position: usize) -> Result<EncodedChunk> {
    make_with(input, chunk, position, &mut ChunkBuilder::push)
}

/// The same for one that [`is_streamed`]. Its pages are in `writer` when this returns.
pub(super) fn stream(
    input: &Input<'_>,
    chunk: &Chunk,
    position: usize,
    writer: &mut Writer<impl Write>,
) -> Result<EncodedChunk> {
    make_with(
        input,
        chunk,
        position,
        &mut |builder, header, body, rows| writer.push_page(builder, header, body, rows),
    )
}

fn make_with(
    input: &Input<'_>,
    chunk: &Chunk,
    position: usize,
    push: Push<'_>,
) -> Result<EncodedChunk> {
    let (plan, column) = (
        &input.plans[position],
        &input.projection.schema.columns()[position],
    );
    let blame = |error| chunk.locate(blame_file(error));
    let entry = chunk.entry()?;
    let mut copied = match plan.reencode {
        true => None,
        false => copy::copy(chunk, &entry, column, plan, push).map_err(blame)?,
    };
    if let Some(copy) = &mut copied {
        (copy.offset_index)
            .take_if(|_| entry.offset_index_offset.is_none() && !plan.adds_page_index);
    }
    let stored = entry.meta_data.map_or_else(|| chunk.metadata(), Ok)?;
    if let Some(copy) = copied.take_if(|_| plan.may_describe()) {
        copied = describe(chunk, &stored, copy, plan).map_err(blame)?;
    }
    let mut made = match copied {
        Some(copied) => copied,
        None => {
            let keeps_dictionary = plan.categorical.is_some();
            let mut writer = input.encoders()?.open(position)?;
            let poured = Feed::new(chunk, keeps_dictionary).pour(chunk.rows(), &mut writer, true);
            poured.and_then(|_| writer.finish()).map_err(blame)?
        }
    };
    // These describe the values, which have not changed.
    if made.bloom_filter.is_none() && stored.bloom_filter_offset.is_some() {
        made.bloom_filter = chunk.sound_bloom_filter()?.map(|it| it.encode().into());
    }
    made.metadata.key_value_metadata = stored.key_value_metadata;
    let has_shapes = stored.geospatial_statistics.is_some();
    if has_shapes && plan.statistics != Some(StatisticsLevel::None) {
        crate::shapes::carry_over(chunk, &mut made)?;
    }
    Ok(made)
}

/// Gives `copy` what it lacks, from the values of `chunk`. `None` if that takes new pages, because
/// an index is wanted and the old ones do not start rows.
fn describe(
    chunk: &Chunk,
    stored: &ColumnMetaData,
    copy: EncodedChunk,
    plan: &ColumnPlan,
) -> Result<Option<EncodedChunk>> {
    use StatisticsLevel::All;
    let level = match plan.statistics {
        Some(StatisticsLevel::None) => {
            (plan.statistics).filter(|_| plan.adds_page_index && copy.offset_index.is_none())
        }
        Some(asked) => Some(asked),
        None if plan.adds_page_index && copy.column_index.is_none() => Some(All),
        None => (plan.order.changes() && stored.statistics.is_some()).then_some(All),
    };
    if level.is_none() && plan.bloom_filter.is_none() {
        return Ok(Some(copy));
    }
    let wanted = level.map_or(plan.description(), |level| {
        plan.description().statistics(level)
    });
    let distinct = (copy.metadata.statistics.as_ref()).and_then(|kept| kept.distinct_count);
    let mut describer = Describer::new(copy, wanted)?;
    let (mut reader, mut batch) = (chunk.reader(), Batch::new());
    let rows = reader.suggested_rows();
    while reader.read(rows, &mut batch)? > 0 {
        describer = describer.observe(&batch)?;
    }
    let mut copy = describer.finish()?;
    if let Some(statistics) = &mut copy.metadata.statistics {
        statistics.distinct_count = distinct;
    }
    let needs_index = plan.adds_page_index || plan.statistics == Some(All);
    Ok(Some(copy).filter(|copy| !needs_index || copy.offset_index.is_some()))
}
