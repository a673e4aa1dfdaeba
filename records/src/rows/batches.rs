use std::ops::Range;
use std::{fmt, vec};

use parqodec::format::Trailer;
use parqodec::schema::Column;
use parqodec::select::Filter;
use parqodec::{ColumnReader, Error, Reader, Reservation, Result, RowSelection};
use rayon::prelude::*;

use super::Selection;
use super::cursor::Cursor;
use super::span::{RowQueue, Span};

/// However many columns there are, their batches together take no more memory than this many
/// batches of the size that a column suggests.
const FULL_BATCHES: f64 = 32.0;

/// Rows without columns take no bytes, so nothing but this bounds what a footer can claim.
const MOST_EMPTY_ROWS: u64 = 1 << 24;

/// The values and stored bytes in a batch from which it repays waking other threads.
const LEAST_SHARED_WORK: f64 = 200_000.0;

pub(super) struct Observer(pub(super) Box<dyn Fn(u64) + Send + Sync>);

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Observer")
    }
}

/// Reads the selected rows of some columns in step.
#[derive(Debug)]
pub(crate) struct Batches {
    pub(crate) reader: Reader,
    /// Whether batches may hold keys into a dictionary, from the next row group on.
    pub(crate) keeps_keys: bool,
    /// The indices of the columns for which that holds in any case, in ascending order.
    pub(crate) keeps_keys_of: Vec<usize>,
    /// The rows in a batch, unless the columns are to suggest them.
    pub(crate) fixed_rows: Option<usize>,
    /// Whether columns may be decoded side by side on rayon's current pool. The caller then runs
    /// other jobs of the pool while it waits, so none of those may wait for it.
    pub(crate) uses_threads: bool,
    /// Whether those of the latest batch were.
    pub(crate) is_shared: bool,
    pub(crate) columns: Vec<Column>,
    pub(super) observer: Observer,
    /// The rows that are still to be read in the current row group.
    left: Span,
    /// The rows of that row group that the observer has not been told of.
    unreported: Range<u64>,
    /// The chosen rows of the file, if not all are.
    chosen: Option<RowSelection>,
    /// A row group that is not ahead of the next, and the rows before it.
    passed: (usize, u64),
    filter: Option<Filter>,
    readers: Vec<ColumnReader>,
    row_groups: vec::IntoIter<usize>,
    batch_rows: usize,
    /// The fewest rows whose columns are decoded side by side in this row group.
    least_shared_rows: u64,
    skip: u64,
    limit: u64,
    _reservation: Reservation,
    /// For the matches in the row group.
    for_matches: Reservation,
}

impl Batches {
    pub(crate) fn new(reader: &Reader, columns: &[usize], selection: &Selection) -> Result<Self> {
        let find = |&column: &usize| Ok(reader.schema().find(column)?.clone());
        let row_groups = selection.row_groups_of(reader)?;
        if columns.is_empty() && selection.limit.is_none() {
            check_empty_rows(reader, &row_groups)?;
        }
        let is_partial = selection.predicate.is_some() || selection.rows.is_some();
        if !is_partial && selection.limit.is_none() && selection.skip == 0 {
            reader.announce(|plan| plan.add_row_groups(reader, row_groups.clone(), columns));
        }
        // The columns are in a vector that has doubled.
        let per_column = const { 3 * size_of::<Column>() + size_of::<ColumnReader>() };
        let size = (columns.len().saturating_mul(per_column))
            .saturating_add(size_of_val(row_groups.as_slice()));
        Ok(Self {
            _reservation: reserve(reader, size)?,
            columns: columns.iter().map(find).collect::<Result<_>>()?,
            for_matches: reader.options().memory.reserve("the row selection", 0)?,
            filter: (selection.predicate.as_ref())
                .map(|predicate| Filter::new(reader, predicate))
                .transpose()?,
            chosen: selection.rows.clone(),
            passed: (0, 0),
            keeps_keys: false,
            keeps_keys_of: Vec::new(),
            fixed_rows: None,
            uses_threads: false,
            is_shared: false,
            observer: Observer(Box::new(|_| {})),
            left: Span::default(),
            unreported: 0..0,
            reader: reader.clone(),
            readers: Vec::with_capacity(columns.len()),
            row_groups: row_groups.into_iter(),
            batch_rows: 0,
            least_shared_rows: u64::MAX,
            skip: selection.skip,
            limit: selection.limit.unwrap_or(u64::MAX),
        })
    }

    /// One for each column.
    pub(super) fn cursors(&self) -> Vec<Cursor> {
        self.columns.iter().map(Cursor::new).collect()
    }

    /// Whether it is known, without reading, that no row is left.
    pub(crate) fn is_done(&self) -> bool {
        self.limit == 0 || self.left.rows.is_empty() && self.row_groups.len() == 0
    }

    /// Gives each cursor the same next rows, if there are any.
    pub(super) fn refill(&mut self, cursors: &mut [Cursor]) -> Result<Option<Span>> {
        while self.left.rows.is_empty() && self.limit > 0 {
            self.report(self.unreported.end);
            let Some(row_group) = self.row_groups.next() else {
                break;
            };
            cursors.iter_mut().for_each(Cursor::release);
            self.enter(row_group)?;
        }
        let (rows, count) = (self.left.rows).split_off(self.limit.min(self.batch_rows as u64));
        let Some(extent) = rows.extent() else {
            return Ok(None);
        };
        // A column reader fails unless its chunk has the rows that the row group states.
        let refill = |(cursor, reader)| Cursor::refill(cursor, reader, count as usize);
        self.is_shared = count >= self.least_shared_rows && rayon::current_num_threads() > 1;
        if self.is_shared {
            // This keeps the error of the first column that has one.
            (cursors.par_iter_mut().zip(&mut self.readers).map(refill))
                .reduce(|| Ok(()), Result::and)?;
        } else {
            (cursors.iter_mut().zip(&mut self.readers)).try_for_each(refill)?;
        }
        self.limit = self.limit.saturating_sub(count);
        self.report(extent.end);
        let row_group = self.left.row_group;
        Ok(Some(Span { row_group, rows }))
    }

    fn report(&mut self, end: u64) {
        (self.observer.0)(end.saturating_sub(self.unreported.start));
        self.unreported.start = end;
    }

    fn enter(&mut self, row_group: usize) -> Result<()> {
        let group = self.reader.footer().row_groups.get(row_group);
        let rows = group.map_or(0, |group| group.num_rows.cast_unsigned());
        let has_chunks = group.is_some_and(|group| !group.columns.is_empty());
        (self.left.row_group, self.unreported) = (row_group, 0..rows);
        self.readers.clear();
        let matches = self.matches(row_group, rows)?;
        let is_partial = self.filter.is_some() || self.chosen.is_some();
        // They are held twice.
        (self.for_matches).resize(size_of_val(matches.ranges()).saturating_mul(2))?;
        self.left.rows = RowQueue::new(&matches);
        let (_, skipped) = self.left.rows.split_off(self.skip);
        self.skip = self.skip.saturating_sub(skipped);
        if rows == 0 && has_chunks {
            // This fails if a chunk has values all the same. An empty group may lack its chunks.
            for column in &self.columns {
                if let Ok(chunk) = self.reader.chunk(row_group, column.index()) {
                    chunk.reader().skip(1)?;
                }
            }
        }
        let Some(extent) = self.left.rows.extent() else {
            return Ok(());
        };
        // Without an offset index, the plan for a few rows would be that for whole chunks.
        let rows_left = matches.len().saturating_sub(skipped);
        if self.limit >= rows_left && (skipped == 0 || is_partial) {
            self.reader.announce(|plan| {
                let columns = Vec::from_iter(self.columns.iter().map(Column::index));
                plan.add_rows(&self.reader, row_group, &columns, &matches)
            });
        }
        // A reader that is told its rows finds their pages in the offset index.
        let wanted = match skipped {
            0 => is_partial.then_some(matches),
            _ => Some(matches.intersection(&extent.into())),
        };
        let (mut fewest_rows, mut batches_per_row) = (usize::MAX, 0.0);
        for column in &self.columns {
            let mut reader = self.reader.chunk(row_group, column.index())?.reader();
            if let Some(wanted) = &wanted {
                reader = reader.select(wanted);
            }
            if self.keeps_keys || self.keeps_keys_of.binary_search(&column.index()).is_ok() {
                reader = reader.keep_dictionary();
            }
            let suggested = reader.suggested_rows();
            fewest_rows = fewest_rows.min(suggested);
            batches_per_row += 1.0 / suggested as f64;
            self.readers.push(reader);
        }
        let suggested = ((FULL_BATCHES / batches_per_row) as usize).clamp(1, fewest_rows);
        self.batch_rows = self.fixed_rows.unwrap_or(suggested);
        self.least_shared_rows = self.least_shared_rows(row_group).unwrap_or(u64::MAX);
        Ok(())
    }

    /// `None` unless the budget has room for the whole chunks, as otherwise it would depend on
    /// timing which column is refused.
    fn least_shared_rows(&self, row_group: usize) -> Option<u64> {
        let group = self.reader.footer().row_groups.get(row_group)?;
        let (mut values, mut bytes) = (0.0, 0.0);
        for column in &self.columns {
            let chunk = group.columns.get(column.index())?;
            values += chunk.num_values.max(0) as f64;
            bytes += chunk.total_uncompressed_size.max(0) as f64;
        }
        let budget = &self.reader.options().memory;
        let has_room = budget.used() as f64 + bytes < budget.limit() as f64 / 4.0;
        let rows = LEAST_SHARED_WORK / (values + bytes) * group.num_rows as f64;
        (self.uses_threads && self.columns.len() > 1 && has_room).then_some(rows as u64)
    }

    /// Those of a row group's `rows` that are chosen and match the predicate.
    fn matches(&mut self, row_group: usize, rows: u64) -> Result<RowSelection> {
        let before = self
            .reader
            .footer()
            .row_groups
            .get(self.passed.0..row_group);
        let start = (before.unwrap_or_default().iter())
            .map(|group| group.num_rows.cast_unsigned())
            .fold(self.passed.1, u64::saturating_add);
        self.passed = (row_group, start);
        let chosen = match &self.chosen {
            Some(chosen) => chosen.within(start..start.saturating_add(rows)),
            None => (0..rows).into(),
        };
        match &self.filter {
            Some(filter) if !chosen.is_empty() => {
                let candidates = filter.prune(row_group)?.rows.intersection(&chosen);
                filter.refine(row_group, &candidates)
            }
            _ => Ok(chosen),
        }
    }

    /// The row group of the latest rows.
    pub(crate) fn row_group(&self) -> usize {
        self.left.row_group
    }
}

/// Memory whose size follows from the footer, which is therefore the place of a refusal.
pub(super) fn reserve(reader: &Reader, size: usize) -> Result<Reservation> {
    let tail = reader.footer().bytes().len().saturating_add(Trailer::SIZE);
    let reservation = reader.options().memory.reserve("the row reader", size);
    reservation.map_err(|error| error.at(reader.size().saturating_sub(tail as u64)))
}

fn check_empty_rows(reader: &Reader, row_groups: &[usize]) -> Result<()> {
    let mut rows = 0_u64;
    for &index in row_groups {
        let group = reader.footer().row_groups.get(index);
        rows = rows.saturating_add(group.map_or(0, |group| group.num_rows.cast_unsigned()));
        if rows > MOST_EMPTY_ROWS {
            let cause = format!(
                "{rows} rows have no columns, and more than {MOST_EMPTY_ROWS} such rows are read \
                 only with a limit on their number"
            );
            return Err(Error::limit_exceeded(cause).in_row_group(index));
        }
    }
    Ok(())
}
