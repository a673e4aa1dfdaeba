use std::cmp::Reverse;
use std::io::Write;
use std::mem;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use parqodec::format::{KeyValue, SortingColumn};
use parqodec::{Batch, BatchRef, Result, Schema, WriteOptions, Writer};
use rayon::prelude::*;

use super::aligned::Aligned;

/// Yields rows as a batch for each column: from text, from a file, or from another source.
///
/// Sources work on the threads of rayon's current pool, and their rows do not depend on how many
/// those are.
pub trait BatchSource: Send {
    /// The schema of the rows.
    fn schema(&self) -> &Schema;

    /// Refills `batches` with the next rows, and returns their number: 0 at the end. `batches` is
    /// empty or holds what an earlier call left, whose memory is reused.
    fn read(&mut self, batches: &mut Vec<Batch>) -> Result<usize>;

    /// Key-value metadata that is true of any run of the rows.
    fn metadata(&self) -> Vec<KeyValue> {
        Vec::new()
    }

    /// The order that the rows are known to have.
    fn sorting_columns(&self) -> Vec<SortingColumn> {
        Vec::new()
    }

    /// Whether the rows may come from an encrypted file, so that no plain copy may wait on a disk.
    /// A source that wraps another must pass this on.
    fn is_encrypted(&self) -> bool {
        false
    }
}

/// `source` with more key-value metadata, which replaces any of its own under the same key.
pub fn with_metadata(source: &mut dyn BatchSource, pairs: Vec<KeyValue>) -> impl BatchSource {
    WithMetadata(source, pairs)
}

struct WithMetadata<'a>(&'a mut dyn BatchSource, Vec<KeyValue>);

impl BatchSource for WithMetadata<'_> {
    fn schema(&self) -> &Schema {
        self.0.schema()
    }

    fn read(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        self.0.read(batches)
    }

    fn metadata(&self) -> Vec<KeyValue> {
        let mut pairs = self.0.metadata();
        for pair in &self.1 {
            pairs.retain(|old| old.key != pair.key);
            pairs.push(pair.clone());
        }
        pairs
    }

    fn sorting_columns(&self) -> Vec<SortingColumn> {
        self.0.sorting_columns()
    }

    fn is_encrypted(&self) -> bool {
        self.0.is_encrypted()
    }
}

/// Hands all rows of `source` to `consume`, which runs while the next are read.
pub fn drain(
    source: &mut dyn BatchSource,
    mut consume: impl FnMut(&[BatchRef<'_>]) -> Result<()> + Send,
) -> Result<()> {
    // From outside the pool, each join would wake a thread and put this one to sleep.
    rayon::scope(|_| {
        let (mut ready, mut next) = (Vec::new(), Vec::new());
        let mut rows = source.read(&mut ready)?;
        while rows > 0 {
            let batches = Vec::from_iter(ready.iter().map(Batch::as_ref));
            let (consumed, read) = rayon::join(|| consume(&batches), || source.read(&mut next));
            rows = consumed.and(read)?;
            mem::swap(&mut ready, &mut next);
        }
        Ok(())
    })
}

/// As [`Writer::new`], but the writer encodes its columns on rayon's current pool.
pub fn parallel_writer<W: Write>(
    sink: W,
    schema: Schema,
    options: &WriteOptions,
) -> Result<Writer<W>> {
    let spent = Vec::from_iter(schema.columns().iter().map(|_| AtomicU64::new(0)));
    let mut writer = Writer::new(sink, schema, options)?;
    writer.set_threads(move |count, job| match rayon::current_num_threads() {
        1 => (0..count).for_each(job),
        _ => slowest_first(count, job, &spent),
    });
    Ok(writer)
}

/// One column often takes most of the time, and the other threads would wait if it came last.
/// `spent` has the nanoseconds that each has taken so far.
fn slowest_first(count: usize, job: &(dyn Fn(usize) + Sync), spent: &[AtomicU64]) {
    let mut columns = Vec::from_iter(spent.iter().take(count).enumerate());
    columns.sort_by_cached_key(|(_, spent)| Reverse(spent.load(Relaxed)));
    columns
        .into_iter()
        .par_bridge()
        .for_each(|(column, spent)| {
            let start = Instant::now();
            job(column);
            spent.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        });
}

/// Writes the rows of `source` to `sink` as one file, with its metadata and its order.
///
/// ```
/// # use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_records::flow::FileBatches;
/// use parqodec_records::{Selection, write_file};
///
/// # let schema = "message m { required int32 n; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # writer.write(&[BatchRef::new(&[7, 3, 5])])?;
/// # let reader = Reader::from_bytes(writer.finish()?)?;
/// let mut head = FileBatches::new(&reader, &Selection::all().limit(2))?;
/// let file = write_file(&mut head, Vec::new(), &WriteOptions::new())?;
/// assert_eq!(Reader::from_bytes(file)?.rows(), 2);
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn write_file<W: Write + Send>(
    source: &mut dyn BatchSource,
    sink: W,
    options: &WriteOptions,
) -> Result<W> {
    let mut writer = parallel_writer(Aligned::new(sink), source.schema().clone(), options)?;
    writer.set_sorting_columns(&source.sorting_columns())?;
    drain(source, |batches| writer.write(batches))?;
    for pair in source.metadata() {
        writer.add_metadata(pair);
    }
    Ok(writer.finish()?.sink)
}
