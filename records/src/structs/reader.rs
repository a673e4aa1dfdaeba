use std::collections::VecDeque;
use std::iter::FusedIterator;
use std::{fmt, mem};

use parqodec::{Budget, Error, Reader, Reservation, Result};
use rayon::prelude::*;

use super::FromParquet;
use super::support::{Binder, Binding, assemble};
use crate::Selection;
use crate::rows::{Assembler, Batches, Load, reserve_plan};
use crate::supply::{BUDGET_PER_THREAD, Parcel, Supply};

/// Rows are assembled one field after the other, so this many should stay in cache.
const STEP_ROWS: usize = 256;
/// The bytes of rows that a thread converts at a time. A dictionary lets a small batch stand for
/// rows of any size.
const MOST_BYTES: usize = 4 << 20;

/// Reads the rows of a file as structs, or as [`Row`](crate::Row)s, on the threads of rayon's
/// current pool. It reads only the columns that `T` has, and holds two batches for each thread.
///
/// An error comes after all rows before it. It ends the iterator, and [`read`](Self::read) keeps
/// returning it.
///
/// ```
/// # use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_records::{Record, RecordReader, Selection};
///
/// #[derive(Debug, PartialEq, Record)]
/// struct Count { n: i64 }
///
/// # let schema = "message m { required float x; required int32 n; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # writer.write(&[BatchRef::new(&[0.5_f32; 3]), BatchRef::new(&[7, 3, 5])])?;
/// # let reader = Reader::from_bytes(writer.finish()?)?;
/// let selection = Selection::all().skip(1);
/// let counts: Vec<Count> = RecordReader::new(&reader, &selection)?.collect::<Result<_, _>>()?;
/// assert_eq!(counts, [Count { n: 3 }, Count { n: 5 }]);
/// # Ok::<(), parqodec::Error>(())
/// ```
pub struct RecordReader<T> {
    binding: Binding,
    supply: Supply,
    budget: Budget,
    /// In the order of their rows.
    jobs: VecDeque<Job<T>>,
    /// The tools of the jobs that can still be started.
    idle: Vec<Assembler<()>>,
    /// Rows that the caller has done with, whose places the next ones take.
    spent: Vec<Vec<T>>,
    is_parallel: bool,
    /// What the iterator yields next.
    ready: VecDeque<T>,
    has_failed: bool,
    _for_plan: Reservation,
}

struct Job<T> {
    /// Its outcome is also that of the conversion.
    parcel: Parcel,
    assembler: Assembler<()>,
    rows: Vec<T>,
}

impl<T: FromParquet + Send> RecordReader<T> {
    /// Matches the fields of `T` with those of the file, by name. Fields without any of the
    /// selection's columns count as missing. Reads nothing yet.
    ///
    /// Fails if a field is missing or has a type that does not convert, or as
    /// [`RowReader::new`](crate::RowReader::new) does.
    pub fn new(reader: &Reader, selection: &Selection) -> Result<Self> {
        let _for_plan = reserve_plan(reader)?;
        let mut binder = Binder::new(reader.schema(), selection.columns_of(reader)?);
        let binding = binder.row::<T>()?;
        let mut batches = Batches::new(reader, &binder.columns, selection)?;
        batches.uses_threads = true;
        let budget = reader.options().memory.clone();
        let threads = rayon::current_num_threads().min(budget.limit() / BUDGET_PER_THREAD);
        let is_parallel = threads > 1;
        let tools = |_| Assembler::with_plan(&batches, (), &binder.variants, None);
        let jobs = if is_parallel { 2 * threads } else { 1 };
        let (idle, load) = (
            (0..jobs).map(tools).collect::<Result<_>>()?,
            Load::new(&batches),
        );
        Ok(Self {
            binding,
            supply: Supply::new(batches, load, is_parallel),
            budget,
            jobs: VecDeque::new(),
            idle,
            spent: Vec::new(),
            is_parallel,
            ready: VecDeque::new(),
            has_failed: false,
            _for_plan,
        })
    }

    /// Replaces the content of `rows` by the next rows, and returns their number: 0 at the end.
    ///
    /// Rows that own memory are quickest to read if they are left in `rows`. Each is then dropped
    /// as a later one is made, on any thread of the pool.
    pub fn read(&mut self, rows: &mut Vec<T>) -> Result<usize> {
        if !self.ready.is_empty() {
            *rows = mem::take(&mut self.ready).into();
            return Ok(rows.len());
        }
        self.spent.push(mem::take(rows));
        let outcome = self.next_rows().map(|next| *rows = next);
        if rows.is_empty() {
            self.spent.clear();
        }
        outcome.map(|()| rows.len())
    }

    fn next_rows(&mut self) -> Result<Vec<T>> {
        loop {
            match self.jobs.front_mut() {
                Some(job) if !job.rows.is_empty() => return Ok(mem::take(&mut job.rows)),
                Some(job) if job.can_convert() => self.convert(),
                Some(job) => {
                    job.parcel.outcome.clone()?;
                    if let Some(job) = self.jobs.pop_front() {
                        self.supply.recycle(job.parcel);
                        self.idle.push(job.assembler);
                    }
                }
                None => match Job::start(&self.supply, &mut self.idle) {
                    Some(job) => self.jobs.push_back(job),
                    None => return Ok(Vec::new()),
                },
            }
        }
    }

    /// Gives rows to the jobs that have none, while the batches of the next jobs are decoded.
    fn convert(&mut self) {
        let most_rows = if self.is_parallel {
            usize::MAX
        } else {
            2 * STEP_ROWS
        };
        let convert =
            |(job, spent)| Job::convert(job, spent, &self.binding, most_rows, &self.budget);
        let mut may_start = !self.jobs.back().is_some_and(|job| job.parcel.is_alone());
        let (is_alone, half) = (
            !may_start && self.jobs.len() == 1,
            (self.jobs.len() + self.idle.len()) / 2,
        );
        let waiting = (self.jobs.iter_mut().filter(|job| job.can_convert()))
            .map(|job| (job, self.spent.pop().unwrap_or_default()));
        if is_alone {
            return waiting.for_each(convert);
        }
        let waiting = Vec::from_iter(waiting);
        let start = std::iter::from_fn(|| {
            let job = may_start.then(|| Job::start(&self.supply, &mut self.idle))??;
            may_start = !job.parcel.is_alone();
            Some(job)
        });
        let (started, ()) = rayon::join(
            || Vec::from_iter(start.take(half)),
            || waiting.into_par_iter().with_max_len(1).for_each(convert),
        );
        self.jobs.extend(started);
    }

    #[cold]
    fn refill(&mut self) -> Option<Result<T, Error>> {
        if self.has_failed {
            return None;
        }
        let mut rows = Vec::from(mem::take(&mut self.ready));
        let outcome = self.read(&mut rows);
        (self.ready, self.has_failed) = (rows.into(), outcome.is_err());
        outcome.map(|_| self.ready.pop_front()).transpose()
    }
}

impl<T: FromParquet> Job<T> {
    fn start(supply: &Supply, idle: &mut Vec<Assembler<()>>) -> Option<Self> {
        Some(Self {
            parcel: (!idle.is_empty()).then(|| supply.take(|_| {}))??,
            assembler: idle.pop()?,
            rows: Vec::new(),
        })
    }

    fn can_convert(&self) -> bool {
        self.rows.is_empty() && self.parcel.outcome.is_ok() && !self.parcel.load.is_empty()
    }

    fn convert(&mut self, mut spent: Vec<T>, binding: &Binding, most_rows: usize, budget: &Budget) {
        let most_bytes = MOST_BYTES.min(budget.limit() / 16);
        let load = &self.parcel.load;
        let size_of_next = |rows: usize| {
            (load.cursors.iter().map(|cursor| cursor.owned_size(rows)))
                .chain([binding.allocated(&load.cursors, rows, (None, 0))])
                .fold(rows.saturating_mul(size_of::<T>()), usize::saturating_add)
        };
        let mut count = most_rows.min(load.rows());
        let mut size = size_of_next(count);
        while size > most_bytes && count > 1 {
            count = (count / size.div_ceil(most_bytes.max(1))).max(1);
            size = size_of_next(count);
        }
        // A huge row is not made beside another.
        spent.truncate(if size > most_bytes { 0 } else { count });
        // The rows belong to the caller, so the budget only has to have room for them.
        self.parcel.outcome = budget.reserve("the rows", size).and_then(|_room| {
            self.rows = spent;
            self.assemble(binding, count)
        });
    }

    fn assemble(&mut self, binding: &Binding, count: usize) -> Result<()> {
        let (load, rows) = (&mut self.parcel.load, &mut self.rows);
        rows.reserve(count - rows.len());
        let is_done = self.assembler.try_rows(load, count, |from, ()| {
            (0..count).step_by(STEP_ROWS).try_for_each(|start| {
                T::assemble_rows(binding, from, start..count.min(start + STEP_ROWS), rows)
            })
        });
        if !is_done {
            rows.clear();
            for _ in 0..count {
                let mut row = None;
                self.assembler.next_row(load, |from, ()| {
                    assemble(binding, from, 0).map(|it| row = Some(it))
                })?;
                rows.extend(row);
            }
        }
        Ok(())
    }
}

impl<T: FromParquet + Send> Iterator for RecordReader<T> {
    type Item = Result<T>;

    #[inline]
    fn next(&mut self) -> Option<Result<T>> {
        match self.ready.pop_front() {
            Some(row) => Some(Ok(row)),
            None => self.refill(),
        }
    }
}

impl<T: FromParquet + Send> FusedIterator for RecordReader<T> {}

impl<T> fmt::Debug for RecordReader<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RecordReader").finish_non_exhaustive()
    }
}
