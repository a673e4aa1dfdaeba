//! One row group: what its columns lose between them, and the chunks of the rest.

use std::io;
use std::ops::Range;

use parqodec::{Chunk, ColumnWriters, EncodedChunk, Place, Result, Schema, WriteOptions, Writer};
use rayon::prelude::*;

use super::placement::{Placement, place};
use super::rebuild::OpenChunk;
use super::report::{Fault, SalvageReport};
use super::survey::{Survey, survey};
use super::{DamagedFile, chunk, unless_damaged};

pub(super) struct Job<'a> {
    pub(super) file: &'a DamagedFile,
    /// The columns to keep, and the schema that they make.
    pub(super) columns: &'a [usize],
    pub(super) schema: &'a Schema,
    pub(super) writers: ColumnWriters,
}

impl Job<'_> {
    /// Returns the chunks of what is left of row group `group`, and adds to `report`.
    /// `open` is the chunk in which the file ends.
    pub(super) fn run(
        &self,
        group: usize,
        open: Option<OpenChunk>,
        report: &mut SalvageReport,
    ) -> Result<Vec<EncodedChunk>> {
        let reader = &self.file.reader;
        let first_row = report.rows_kept.saturating_add(report.rows_lost);
        // A row group with the wrong number of chunks fails for the first column already.
        let chunks: Result<Vec<_>> = self
            .columns
            .iter()
            .map(|&column| reader.chunk(group, column))
            .collect();
        let surveys = chunks
            .as_deref()
            .unwrap_or_default()
            .par_iter()
            .map(|chunk| {
                let extent = chunk
                    .byte_range()
                    .and_then(|_| self.file.extents.get(group, chunk.column().index()));
                unless_damaged(extent.and_then(|extent| survey(self.file, chunk, extent)))
            });
        let surveys = surveys.collect::<Result<Vec<_>>>()?;
        let stored_rows = self.rows(group, &surveys);
        let rows = open.map_or(stored_rows, |open| open.usable_rows);

        let mut lost = Vec::new();
        let mut lose = |range: Range<u64>, fault: Fault, column| {
            let (range, mut place) = (range.start..range.end.min(rows), Place::default());
            (place.row_group, place.column) = (Some(group), column);
            if !range.is_empty() {
                let size = range.end.saturating_sub(range.start);
                report.losses.push(fault.into_loss(
                    first_row.saturating_add(range.start),
                    Some(size),
                    place,
                ));
            }
            range
        };
        let mut placements = Vec::new();
        let mut before = None;
        for (chunk, survey) in chunks.iter().flatten().zip(surveys) {
            let open = open.filter(|open| open.column == chunk.column().index());
            let rows = open.map_or(stored_rows, |open| open.rows);
            // Damage that decodes can make columns disagree on a group that they share.
            let whole = survey.as_ref().ok().filter(|survey| {
                open.is_none()
                    && survey
                        .total()
                        .is_some_and(|total| (total.rows, total.entries) == (rows, survey.entries))
            });
            let (index, structure) = (chunk.column().index(), whole.map(|survey| survey.structure));
            if let Some(((next, theirs), [ours, _])) = before.zip(structure)
                && next == index
                && theirs != ours
            {
                let fault = Fault::of_chunk("the levels disagree with those of the column before");
                lost.push(lose(0..rows, fault, Some(chunk.column().path().clone())));
            }
            before = structure.map(|[_, ours]| (index.saturating_add(1), ours));
            let mut placement = survey.map_or_else(
                |error| Placement::lost(rows, error.into()),
                |survey| place(survey, rows),
            );
            for (range, fault) in placement.losses.drain(..) {
                lost.push(lose(range, fault, Some(chunk.column().path().clone())));
            }
            placements.push(placement);
        }
        let mut keeps_outliers = rows == stored_rows && lost.iter().all(Range::is_empty);
        for (chunk, placement) in chunks.iter().flatten().zip(&placements) {
            if keeps_outliers && !placement.outliers.is_empty() {
                keeps_outliers = chunk::copy(chunk, placement, rows)?.is_some();
            }
        }
        if !keeps_outliers {
            for (chunk, placement) in chunks.iter().flatten().zip(&mut placements) {
                for (range, fault) in placement.outliers.drain(..) {
                    lost.push(lose(range, fault, Some(chunk.column().path().clone())));
                }
            }
        }
        let mut lost = merge(lost);
        let lost_rows: u64 = lost
            .iter()
            .map(|range| range.end.saturating_sub(range.start))
            .sum();
        let mut kept = rows.saturating_sub(lost_rows);
        if rows < stored_rows {
            lost.push(rows..stored_rows);
        }

        let written = chunks.and_then(|chunks| match kept {
            0 => Ok(Vec::new()),
            _ => self.write(group, &chunks, &placements, &merge(lost), kept),
        });
        let written = unless_damaged(written)?.unwrap_or_else(|error| {
            let column = error.place().column.clone();
            lose(0..rows, error.into(), column);
            kept = 0;
            Vec::new()
        });
        let add = |total: &mut u64, more: u64| *total = total.saturating_add(more);
        add(&mut report.rows_kept, kept);
        add(&mut report.rows_lost, rows.saturating_sub(kept));
        for ((_, is_copy), placement) in written.iter().zip(&placements) {
            add(
                if *is_copy {
                    &mut report.copied_chunks
                } else {
                    &mut report.encoded_chunks
                },
                1,
            );
            add(&mut report.unchecked_pages, placement.unchecked);
        }
        Ok(written.into_iter().map(|(chunk, _)| chunk).collect())
    }

    /// The row group's own count, unless its pages and the file's total agree on another.
    fn rows(&self, group: usize, surveys: &[Result<Survey>]) -> u64 {
        let (reader, footer) = (&self.file.reader, self.file.reader.footer());
        let stated = footer
            .row_groups
            .get(group)
            .map_or(0, |group| group.num_rows.cast_unsigned());
        let implied = footer
            .num_rows
            .cast_unsigned()
            .wrapping_sub(reader.rows())
            .wrapping_add(stated);
        let counts = surveys
            .iter()
            .flatten()
            .filter_map(|survey| Some(survey.total()?.rows));
        let has = |rows| counts.clone().any(|count| count == rows);
        if has(implied) && !has(stated) {
            implied
        } else {
            stated
        }
    }

    /// Each chunk of the `kept` rows, and whether it is a copy.
    fn write(
        &self,
        group: usize,
        chunks: &[Chunk],
        placements: &[Placement],
        lost: &[Range<u64>],
        kept: u64,
    ) -> Result<Vec<(EncodedChunk, bool)>> {
        let memory = &self.file.reader.options().memory;
        let held = chunks
            .iter()
            .map(|_| memory.reserve("a chunk of the output", 0));
        let mut held = held.collect::<Result<Vec<_>>>()?;
        let jobs = chunks.par_iter().zip(placements).zip(&mut held).enumerate();
        let results = jobs.map(|(position, ((source, placement), held))| {
            if lost.is_empty()
                && let Some(copy) = chunk::copy(source, placement, kept)?
            {
                return Ok((copy, true));
            }
            let extent = self.file.extents.get(group, source.column().index())?;
            let input = (source, extent.bytes.start..extent.limit);
            let encoded = chunk::encode(
                self.file,
                input,
                placement,
                lost,
                self.writers.open(position)?,
                held,
            );
            Ok((encoded.map_err(|error| source.locate(error))?, false))
        });
        // In order, so that the error does not depend on the threads.
        let written = results
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        // A writer refuses columns that disagree on a group that they share, and then stays failed.
        if written.iter().any(|(_, is_copy)| !is_copy)
            && self.schema.fields().iter().any(|field| field.is_group())
        {
            let mut trial = Writer::new(io::sink(), self.schema.clone(), &WriteOptions::new())?;
            let mut chunks = written.iter();
            chunks.try_for_each(|(chunk, _)| trial.append(chunk.clone()))?;
        }
        Ok(written)
    }
}

/// Sorts `ranges`, and joins those that touch.
fn merge(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
    ranges
}
