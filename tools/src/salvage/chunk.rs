//! A chunk of the output: a copy, or the rows that every column still has.

use std::ops::Range;

use parqodec::checks::Domain;
use parqodec::encodings::levels;
use parqodec::format::BoundaryOrder;
use parqodec::schema::PhysicalType;
use parqodec::{Batch, Chunk, ColumnWriter, EncodedChunk, Error, Reservation, Result, nesting};

use super::placement::Placement;
use super::window::Window;
use super::{DamagedFile, unless_damaged};
use crate::rewrite;
use crate::shapes;

/// A copy with only those statistics that were compared with the values, if one is sound and
/// has just `rows` rows.
pub(super) fn copy(
    chunk: &Chunk,
    placement: &Placement,
    rows: u64,
) -> Result<Option<EncodedChunk>> {
    if !placement.can_be_copied || chunk.rows() != rows {
        return Ok(None);
    }
    let Ok(Some(mut copy)) = unless_damaged(rewrite::copy_as_is(chunk))? else {
        return Ok(None);
    };
    copy.metadata.size_statistics = None;
    if chunk.metadata()?.geospatial_statistics.is_some() {
        let measured = unless_damaged(shapes::measured(chunk))?;
        copy.metadata.geospatial_statistics = measured.ok().flatten();
    }
    if let Some(statistics) = &mut copy.metadata.statistics {
        statistics.distinct_count = None;
    }
    if let Some(index) = &mut copy.offset_index {
        index.unencoded_byte_array_data_bytes = None;
    }
    if let Some(index) = &mut copy.column_index {
        index.boundary_order = BoundaryOrder::UNORDERED;
        (
            index.repetition_level_histograms,
            index.definition_level_histograms,
        ) = (None, None);
    }
    Ok(Some(copy))
}

/// Encodes the rows of `chunk` that are not in `lost`, whose ranges ascend and do not touch.
pub(super) fn encode(
    file: &DamagedFile,
    (chunk, bytes): (&Chunk, Range<u64>),
    placement: &Placement,
    lost: &[Range<u64>],
    writer: ColumnWriter,
    held: &mut Reservation,
) -> Result<EncodedChunk> {
    let column = chunk.column();
    // Arrow and pandas take a categorical's order and its unused categories from the dictionary.
    let keeps_dictionary = placement.has_only_keys
        && column.physical_type() == PhysicalType::ByteArray
        && rewrite::may_have_categories(&file.reader);
    let mut window = Window::new(&*file.source, bytes);
    let mut decoder = file.decoder(column);
    let mut sieve = Sieve {
        lost,
        held,
        row: 0,
        pending: Batch::for_column(column),
        writer,
    };
    for &(offset, row) in &placement.pages {
        let head = window
            .head(offset)?
            .ok_or_else(|| Error::corrupt("the file has changed"))?;
        sieve.row = row;
        decoder.decode(&head, window.body(&head)?, chunk.codec()?, |block| {
            sieve.pass(block)
        })?;
        if let Some(entries) = &decoder.dictionary
            && keeps_dictionary
            && head.is_dictionary()
            && !entries.is_empty()
            && Domain::of(column)
                .check((&**entries).into(), column)
                .is_ok()
        {
            sieve.writer.start_dictionary(&**entries)?;
        }
    }
    sieve.flush()?;
    sieve.writer.finish()
}

/// Takes entries in blocks of any size, and gives the writer whole rows.
struct Sieve<'a> {
    lost: &'a [Range<u64>],
    /// Runs let a few bytes stand for billions of rows, so what they become is counted.
    held: &'a mut Reservation,
    /// The rows that have started.
    row: u64,
    pending: Batch,
    writer: ColumnWriter,
}

impl Sieve<'_> {
    fn pass(&mut self, block: &Batch) -> Result<()> {
        let size = block.definition.len().max(block.values.len());
        let (mut at, mut value) = (0, 0);
        while at < size {
            let repetition = block.repetition.get(at..).unwrap_or_default();
            let continues = repetition.first().is_some_and(|&level| level > 0);
            let row = self.row.saturating_sub(continues.into());
            let (is_kept, until) = match self
                .lost
                .get(self.lost.partition_point(|lost| lost.end <= row))
            {
                Some(lost) if lost.start <= row => (false, lost.end),
                next => (true, next.map_or(u64::MAX, |lost| lost.start)),
            };
            let left = size.saturating_sub(at);
            let wanted = until.saturating_sub(self.row).min(left as u64) as usize;
            let (entries, rows) = match repetition {
                [] => (wanted, wanted),
                _ => levels::find_row(repetition, wanted)
                    .map_or_else(|rows| (left, rows), |end| (end, wanted)),
            };
            // The last row to start may go on in the next block, so it waits.
            let whole = match repetition.get(..entries) {
                Some(levels) => levels.iter().rposition(|&level| level == 0),
                None => Some(entries),
            };
            let (middle, end) = (
                at.saturating_add(whole.unwrap_or(0)),
                at.saturating_add(entries),
            );
            self.take(block, at..middle, &mut value, is_kept)?;
            if whole.is_some() {
                self.flush()?;
            }
            self.take(block, middle..end, &mut value, is_kept)?;
            (at, self.row) = (end, self.row.saturating_add(rows as u64));
        }
        Ok(())
    }

    /// Moves `value` past the values of `entries`, and keeps them or not.
    fn take(
        &mut self,
        block: &Batch,
        entries: Range<usize>,
        value: &mut usize,
        is_kept: bool,
    ) -> Result<()> {
        let definition = block.definition.get(entries.clone()).unwrap_or_default();
        let count = match self.writer.column().max_definition_level() {
            0 => entries.len(),
            max => levels::count(definition, max),
        };
        let values = block
            .values
            .as_ref()
            .slice(*value..value.saturating_add(count));
        *value = value.saturating_add(count);
        let pending = &mut self.pending;
        if let Some(values) = values.filter(|_| is_kept && !entries.is_empty()) {
            pending.values.extend(values)?;
            pending.definition.extend_from_slice(definition);
            pending
                .repetition
                .extend_from_slice(block.repetition.get(entries).unwrap_or_default());
        }
        let levels = pending.definition.len().saturating_mul(2);
        let size = pending.values.memory_size().saturating_add(levels);
        self.held.resize(size.saturating_add(self.writer.size()))
    }

    fn flush(&mut self) -> Result<()> {
        let batch = &mut self.pending;
        nesting::drop_placeholders(
            self.writer.column(),
            &mut batch.repetition,
            &mut batch.definition,
        );
        self.writer.write(&*batch)?;
        batch.values.clear();
        batch.repetition.clear();
        batch.definition.clear();
        Ok(())
    }
}
