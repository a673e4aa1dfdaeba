//! Threads that make the text of batches side by side, and write it in order.

use std::io::{self, Write};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, Scope};

use parqodec::Result;

use super::lines::Lines;
use super::printer::Printer;
use super::turns::Turns;
use super::{Additions, LineFormat};
use crate::RowReader;
use crate::rows::{Assembler, Batches};
use crate::supply::{BUDGET_PER_THREAD, Supply};

/// Writes what [`write_json_lines`](crate::write_json_lines) or [`write_csv`](crate::write_csv)
/// would, on up to `threads` threads. The caller's is one of them.
///
/// There is at most one thread for each batch, and for each 64 MiB of the memory budget. While
/// more than a quarter of the budget is in use, only one works at a time.
///
/// ```
/// # use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_records::{LineFormat, RowReader, Selection, write_lines};
///
/// # let schema = "message m { required int32 n; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # writer.write(&[BatchRef::new(&[7, 3])])?;
/// # let reader = Reader::from_bytes(writer.finish()?)?;
/// let mut json = Vec::new();
/// write_lines(RowReader::new(&reader, &Selection::default())?, LineFormat::Json, 4, &mut json)?;
/// assert_eq!(json, b"{\"n\":7}\n{\"n\":3}\n");
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn write_lines(
    rows: RowReader,
    format: LineFormat,
    threads: usize,
    sink: impl Write + Send,
) -> Result<()> {
    write_lines_with(rows, format, Additions::PLAIN, threads, sink)
}

/// As [`write_lines`], for a file that is a part of a table.
#[doc(hidden)]
pub fn write_lines_with(
    rows: RowReader,
    format: LineFormat,
    additions: Additions<'_>,
    threads: usize,
    sink: impl Write + Send,
) -> Result<()> {
    let turns = Turns::new(sink);
    let (job, printer) = Job::begin(rows, format, additions, threads, &turns)?;
    thread::scope(|scope| job.work_in(scope, printer, &turns));
    turns.finish()
}

/// The same without threads, for a sink that cannot be sent to one.
pub(super) fn write_alone(rows: RowReader, format: LineFormat, sink: impl Write) -> Result<()> {
    let turns = Turns::new(sink);
    let (job, printer) = Job::begin(rows, format, Additions::PLAIN, 1, &turns)?;
    job.work(printer, &turns, &|_| {});
    turns.finish()
}

struct Job<'a> {
    format: LineFormat,
    additions: Additions<'a>,
    supply: Supply,
    threads_to_start: AtomicUsize,
}

impl<'a> Job<'a> {
    /// Writes turn 0: the header, and the rest of a batch that the caller has begun.
    fn begin(
        mut rows: RowReader,
        format: LineFormat,
        additions: Additions<'a>,
        threads: usize,
        turns: &Turns<dyn Write + '_>,
    ) -> Result<(Self, Printer)> {
        rows.failure.map_or(Ok(()), Err)?;
        rows.batches.keeps_keys = true;
        let budget = &rows.batches.reader.options().memory;
        let threads = threads.min(budget.limit() / BUDGET_PER_THREAD);
        let mut printer = Printer::new(format, &additions, rows.assembler, &rows.batches);
        let mut lines = Lines::new(turns);
        let header = printer.write_header(&additions, &mut lines);
        let outcome = header.and_then(|()| printer.write(&mut rows.load, &mut lines));
        let job = Self {
            format,
            additions,
            supply: Supply::new(rows.batches, rows.load, threads > 1),
            threads_to_start: threads.saturating_sub(1).into(),
        };
        if !lines.end_batch(outcome) {
            job.supply.close();
        }
        Ok((job, printer))
    }

    fn work_in<'s>(
        &'s self,
        scope: &'s Scope<'s, '_>,
        printer: Printer,
        turns: &'s Turns<dyn Write + Send + 's>,
    ) {
        // The job can do without a thread that is not to be had.
        self.work(printer, turns, &|batches| {
            let one_fewer = |left: usize| left.checked_sub(1);
            if (self
                .threads_to_start
                .fetch_update(Relaxed, Relaxed, one_fewer))
            .is_ok()
                && let Ok(assembler) = Assembler::new(batches)
            {
                let printer = Printer::new(self.format, &self.additions, assembler, batches);
                let work = move || self.work_in(scope, printer, turns);
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
        });
    }

    /// Takes batches until there are no more. `start` may start another thread.
    fn work(&self, mut printer: Printer, turns: &Turns<dyn Write + '_>, start: &dyn Fn(&Batches)) {
        let (_exit, mut lines) = (Exit(&self.supply, turns), Lines::new(turns));
        while let Some(mut parcel) = self.supply.take(start) {
            lines.turn = parcel.turn;
            let read = parcel.outcome.clone();
            let outcome = read.and_then(|()| printer.write(&mut parcel.load, &mut lines));
            if !lines.end_batch(outcome) {
                return;
            }
            self.supply.recycle(parcel);
        }
    }
}

/// Keeps the other threads from waiting for one that has failed, or whose sink or source panicked.
struct Exit<'a, 'w>(&'a Supply, &'a Turns<dyn Write + 'w>);

impl Drop for Exit<'_, '_> {
    fn drop(&mut self) {
        self.0.close();
        if thread::panicking() {
            (self.1).abort(io::Error::other("a thread has panicked").into());
        }
    }
}
