//! One source of a copy: what is to be done to its columns, and how far its rows have been taken.

use std::io;
use std::sync::{Arc, OnceLock};

use parqodec::format::{FlatRowGroup, SortingColumn};
use parqodec::{ColumnWriters, Error, Reader, Result, Writer};

use super::feed::Feed;
use super::plan::{self, ColumnPlan};
use super::projection::{self, Projection};
use super::{RewriteOptions, blame_file, references};

/// The work that each input counts as. Their rows are not known until they are opened.
pub(super) const SHARE: u64 = 1 << 40;

pub(super) struct Input<'a> {
    pub(super) reader: Reader,
    pub(super) options: &'a RewriteOptions,
    pub(super) projection: Projection,
    /// For each column of the projection.
    pub(super) plans: Vec<ColumnPlan>,
    /// For whole chunks, and for new row groups. A copy needs neither.
    encoders: [OnceLock<Result<Arc<ColumnWriters>>>; 2],
}

/// The next row to take from an input.
#[derive(Default)]
pub(super) struct Cursor {
    pub(super) group: usize,
    pub(super) row: u64,
    /// For each column of the projection, while its chunk is partly taken.
    pub(super) feeds: Vec<Option<Feed>>,
}

impl<'a> Input<'a> {
    /// If the output has begun, `orders` are those that it states.
    pub(super) fn new(
        reader: Reader,
        projection: Projection,
        options: &'a RewriteOptions,
        orders: Option<&[bool]>,
    ) -> Result<Self> {
        if reader.is_encrypted() && options.encryption.is_none() && !options.decrypt {
            let cause = "the file is encrypted, so the copy must be encrypted or asked to be plain";
            return Err(Error::unsupported(cause));
        }
        let plans = plan::plan(&reader, &projection.columns, options, orders)?;
        check_empty_row_groups(&reader, &projection.columns)?;
        references::check(&reader, &projection.columns)?;
        Ok(Self {
            reader,
            options,
            projection,
            plans,
            encoders: Default::default(),
        })
    }

    /// A file without columns has no rows to copy, whatever it says.
    pub(super) fn rows(&self) -> u64 {
        if self.plans.is_empty() {
            0
        } else {
            self.reader.rows()
        }
    }

    pub(super) fn group(&self, index: usize) -> &FlatRowGroup {
        &self.reader.footer().row_groups[index]
    }

    /// The stored bytes of the chunks of a row group that the copy has.
    pub(super) fn size_of(&self, group: usize) -> u64 {
        let chunks = &self.group(group).columns;
        let kept = (self.projection.columns.iter()).filter_map(|&column| chunks.get(column));
        let sizes = kept.map(|chunk| chunk.total_compressed_size.max(0).cast_unsigned());
        sizes.fold(0, u64::saturating_add).min(self.reader.size())
    }

    pub(super) fn sorting_of(&self, group: usize) -> Vec<SortingColumn> {
        let keys = self
            .group(group)
            .sorting_columns
            .as_deref()
            .unwrap_or_default();
        projection::sorting(keys, &self.projection.columns)
    }

    /// The work of one row of one column.
    fn step(&self) -> u64 {
        SHARE / self.rows().saturating_mul(self.plans.len() as u64).max(1)
    }

    /// Counts `rows` of one column as done.
    pub(super) fn advance(&self, rows: u64) {
        self.options.progress.advance(rows * self.step());
    }

    /// Counts what the steps of all rows leave of the input's share.
    pub(super) fn complete(&self) {
        let stepped = self.step() * self.rows() * self.plans.len() as u64;
        self.options.progress.advance(SHARE - stepped);
    }

    /// For chunks that keep their rows, and so their Bloom filters.
    pub(super) fn encoders(&self) -> Result<Arc<ColumnWriters>> {
        self.encoders[0]
            .get_or_init(|| self.open_encoders(false))
            .clone()
    }

    /// For the chunks of new row groups.
    pub(super) fn regrouping_encoders(&self) -> Result<Arc<ColumnWriters>> {
        self.encoders[1]
            .get_or_init(|| self.open_encoders(true))
            .clone()
    }

    fn open_encoders(&self, new_filters: bool) -> Result<Arc<ColumnWriters>> {
        let settings = (self.plans.iter().zip(&self.projection.columns))
            .map(|(plan, &column)| plan.settings(&self.reader, column, new_filters));
        let settings = settings.collect::<Result<Vec<_>>>()?;
        let options = plan::write_options(self.options, settings.into_iter());
        let schema = self.projection.schema.clone();
        let writers = Writer::new(io::sink(), schema, &options)?.column_writers();
        Ok(Arc::new(writers))
    }
}

impl Cursor {
    /// Moves to a row group with rows left, which there must be, and returns how many.
    pub(super) fn rows_left(&mut self, input: &Input<'_>) -> u64 {
        loop {
            match input.group(self.group).num_rows.cast_unsigned() - self.row {
                0 => (self.group, self.row) = (self.group + 1, 0),
                left => return left,
            }
        }
    }
}

/// Row groups without rows are left out, so their chunks must have no values to lose.
fn check_empty_row_groups(reader: &Reader, columns: &[usize]) -> Result<()> {
    for (index, group) in reader.footer().row_groups.iter().enumerate() {
        let has_values = |&&column: &&usize| {
            group
                .columns
                .get(column)
                .is_some_and(|chunk| chunk.num_values > 0)
        };
        if group.num_rows == 0
            && let Some(&column) = columns.iter().find(has_values)
        {
            let chunk = reader.chunk(index, column).map_err(blame_file)?;
            chunk.reader().skip(1)?;
        }
    }
    Ok(())
}
