//! One file being written. Row groups that can stay as they are go chunk by chunk, and the rows of
//! the others are poured into new ones.

use std::io::Write;
use std::mem;

use parqodec::format::KeyValue;
use parqodec::{Chunk, Result, Writer};

use super::input::{Cursor, Input};
use super::regrouper::Regrouper;
use super::{Notices, RewriteOptions, blame_file, chunk, plan};
use crate::parallel::for_each_chunk;

pub(super) struct Output<'a, W: Write> {
    pub(super) writer: Writer<W>,
    /// For each column, whether its order is not the type-defined one.
    pub(super) orders: Vec<bool>,
    options: &'a RewriteOptions,
    regrouper: Regrouper<'a>,
}

impl<'a, W: Write> Output<'a, W> {
    /// Starts a file with the columns and the orders of `first`.
    pub(super) fn new(sink: W, first: &Input<'a>) -> Result<Self> {
        let (options, plans) = (first.options, first.plans.iter());
        let mut write = plan::write_options(options, plans.clone().map(|plan| plan.asked()));
        if let Some(encryption) = &options.encryption {
            write = write.encryption(encryption.clone());
        }
        Ok(Self {
            writer: Writer::new(sink, first.projection.schema.clone(), &write)?,
            orders: plans.map(|plan| plan.order.in_copy).collect(),
            options,
            regrouper: Regrouper::new(options),
        })
    }

    /// Takes `rows` rows from `cursor` on, which may be the last of the file.
    pub(super) fn append(
        &mut self,
        (input, cursor): (&Input<'_>, &mut Cursor),
        mut rows: u64,
        are_last: bool,
    ) -> Result<()> {
        let mut staying = Vec::new();
        while rows > 0 {
            let left = cursor.rows_left(input);
            let is_whole = cursor.row == 0 && left <= rows && self.regrouper.is_empty();
            let taken = if is_whole && self.can_stay(input, cursor.group, are_last && left == rows)
            {
                staying.push(cursor.group);
                left
            } else {
                self.copy(input, &mem::take(&mut staying))?;
                let taken = left.min(rows).min(self.regrouper.room());
                self.regrouper.pour(input, cursor, taken)?;
                if !self.options.resizes_row_groups() || self.regrouper.room() == 0 {
                    self.regrouper.flush(&mut self.writer)?;
                }
                taken
            };
            (cursor.row, rows) = (cursor.row + taken, rows - taken);
        }
        self.copy(input, &staying)
    }

    /// Whether a row group already has a size that was asked for.
    fn can_stay(&self, input: &Input<'_>, group: usize, is_last: bool) -> bool {
        // Whether it is within a limit, and whether it is large enough by that.
        let by_rows = self.options.row_group_rows.map(|most| {
            let (rows, most) = (input.group(group).num_rows.cast_unsigned(), most as u64);
            (rows <= most, rows == most)
        });
        let by_size = self.options.row_group_size.map(|most| {
            let (size, most) = (input.size_of(group), most as u64);
            let mut plans = input.plans.iter();
            let is_known = plans.all(|plan| !plan.reencode && plan.compression.is_none());
            (is_known && size <= most, size >= most / 2)
        });
        let mut verdicts = by_rows.into_iter().chain(by_size);
        !self.options.resizes_row_groups()
            || verdicts.clone().all(|verdict| verdict.0)
                && (is_last || verdicts.any(|verdict| verdict.1))
    }

    fn copy(&mut self, input: &Input<'_>, groups: &[usize]) -> Result<()> {
        if groups.is_empty() {
            return Ok(());
        }
        let (reader, columns) = (&input.reader, &input.projection.columns);
        let work = |chunk: Chunk| {
            let position = columns.partition_point(|&column| column < chunk.column().index());
            match chunk::is_streamed(&chunk, &input.plans[position])? {
                true => Ok(None),
                false => chunk::make(input, &chunk, position).map(Some),
            }
        };
        let writer = &mut self.writer;
        let threads = crate::parallel::threads(self.options.threads);
        for_each_chunk(
            reader,
            columns,
            groups,
            threads,
            work,
            |(group, position), made| {
                let group = groups[group];
                if position == 0 {
                    writer.set_sorting_columns(&input.sorting_of(group))?;
                }
                let made = match made {
                    Some(made) => made,
                    None => chunk::stream(
                        input,
                        &reader.chunk(group, columns[position])?,
                        position,
                        writer,
                    )?,
                };
                input.advance(made.rows());
                writer.append(made).map_err(blame_file)
            },
        )
    }

    pub(super) fn finish(mut self, metadata: Vec<KeyValue>, notices: &mut Notices) -> Result<W> {
        self.regrouper.flush(&mut self.writer)?;
        if self.regrouper.has_lost_order {
            notices.add("row groups that were joined no longer state their sorting columns");
        }
        metadata
            .into_iter()
            .for_each(|pair| self.writer.add_metadata(pair));
        self.writer.finish()
    }
}
