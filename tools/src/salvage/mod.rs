//! The intact rows of a damaged file. Start at [`salvage()`].
#![deny(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

// From a damaged file to a sound one: find or rebuild the footer, survey each chunk's pages,
// place them among the rows, and write the rows that every column has.

mod chunk;
mod evidence;
mod extents;
mod file;
mod filler;
mod footer;
mod framing;
mod head;
mod metadata;
mod page;
mod placement;
mod rebuild;
mod report;
mod row_group;
mod seam;
mod survey;
mod trail;
mod window;

use std::io::{self, Write};

use parqodec::{
    Check, ColumnOptions, Compression, Error, ErrorKind, Place, Result, WriteOptions, Writer,
};

use crate::Progress;
use crate::rewrite::{projection, references};
pub use file::{DamagedFile, Template};
pub use report::{FooterState, Loss, SalvageReport};
pub(crate) use trail::follow_pages;

/// What [`salvage`] keeps. By default, every column.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SalvageOptions {
    /// The indices of the columns to keep, or none for all. Damage in the others loses no rows.
    pub columns: Vec<usize>,
    /// The threads to use; 0, the default, means as many as rayon's current pool has.
    /// The output does not depend on it.
    pub threads: usize,
    /// Told how far the job has come.
    pub progress: Progress,
}

/// Writes to `sink` the rows of `file` that are intact in every column, and reports the others.
///
/// If no row is left, nothing is written. Damage is not an error: this fails only on bad
/// `options`, when the source or the sink does, and when the memory budget runs out.
///
/// ```
/// use parqodec::{BatchRef, Budget, Bytes, Reader, WriteOptions, Writer};
/// use parqodec_tools::salvage::{DamagedFile, SalvageOptions, salvage};
///
/// let schema = "message m { required int32 n; }".parse()?;
/// let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new().page_rows(2))?;
/// writer.write(&[BatchRef::new(&[1, 2, 3, 4, 5, 6])])?;
/// let mut bytes = writer.finish()?;
/// let index = Reader::from_bytes(bytes.clone())?.chunk(0, "n")?.offset_index()?.unwrap();
/// bytes[index.page_locations[1].offset as usize] = 0xff;
///
/// let file = DamagedFile::new(Bytes::from(bytes), None, Budget::default())?;
/// let mut output = Vec::new();
/// let report = salvage(&file, &mut output, &SalvageOptions::default())?;
/// assert_eq!((report.losses[0].first_row, report.losses[0].rows), (2, Some(2)));
/// assert_eq!(Reader::from_bytes(output)?.rows(), 4);
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn salvage(
    file: &DamagedFile,
    sink: impl Write,
    options: &SalvageOptions,
) -> Result<SalvageReport> {
    let (reader, footer) = (&file.reader, file.reader.footer());
    let columns = chosen_columns(file, options)?;
    let schema = file.schema().project(&columns)?;
    if let Err(error) = unless_damaged(references::check(reader, &columns))?
        && error.kind() == ErrorKind::Unsupported
    {
        return Err(error);
    }
    let write_options = write_options(file, &columns)?;
    let job = row_group::Job {
        file,
        columns: &columns,
        schema: &schema,
        writers: parqodec::ColumnWriters::new(schema.clone(), &write_options)?,
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(
        crate::parallel::threads(options.threads)
            .min(columns.len())
            .max(1),
    );
    let pool = pool.build().map_err(io::Error::other)?;

    let mut report = SalvageReport {
        footer: file.footer,
        ..SalvageReport::default()
    };
    // The writer starts with the first rows, so that without any the sink stays untouched.
    let (mut sink, mut writer) = (Some(sink), None);
    let mut start = || {
        sink.take()
            .map(|sink| Writer::new(sink, schema.clone(), &write_options))
            .transpose()
    };
    options.progress.expect(footer.row_groups.len() as u64);
    for (group, stored) in footer.row_groups.iter().enumerate() {
        let open = file
            .tail
            .as_ref()
            .and_then(|tail| tail.open)
            .filter(|open| open.row_group == group);
        if open.is_some_and(|open| columns.last() > Some(&open.column)) {
            break;
        }
        // If the file ends after the columns that are kept, their rows are all there.
        let open = open.filter(|open| columns.last() == Some(&open.column));
        let chunks = pool.install(|| job.run(group, open, &mut report))?;
        options.progress.advance(1);
        if !chunks.is_empty() {
            writer = start()?.or(writer);
        }
        if let Some(writer) = &mut writer {
            let keys = stored.sorting_columns.as_deref().unwrap_or_default();
            writer.set_sorting_columns(&projection::sorting(keys, &columns))?;
            chunks
                .into_iter()
                .try_for_each(|chunk| writer.append(chunk))?;
        }
    }
    report.losses.sort_by_key(|loss| loss.first_row);
    if let Some(tail) = &file.tail {
        let first_row = report.rows_kept.saturating_add(report.rows_lost);
        report.losses.push(
            tail.fault
                .clone()
                .into_loss(first_row, None, Place::default()),
        );
    }

    if report.has_output()
        && let Some(mut writer) = start()?.or(writer)
    {
        let has_all_columns = columns.len() == reader.schema().columns().len();
        for pair in footer.key_value_metadata.iter().flatten() {
            match metadata::stays_true(pair, report.losses.is_empty(), has_all_columns) {
                true => writer.add_metadata(pair.clone()),
                false => report.dropped_metadata.push(pair.key.to_string()),
            }
        }
        writer.finish()?;
    }
    Ok(report)
}

fn chosen_columns(file: &DamagedFile, options: &SalvageOptions) -> Result<Vec<usize>> {
    let mut columns = options.columns.clone();
    columns.sort_unstable();
    columns.dedup();
    match columns.last() {
        Some(&last) => _ = file.schema().find(last)?,
        None => columns.extend(0..file.schema().columns().len()),
    }
    match columns.is_empty() && file.reader.rows() > 0 {
        true => Err(Error::corrupt(
            "the file has rows, but its schema has no columns",
        )),
        false => Ok(columns),
    }
}

/// Columns keep their order. Chunks that are encoded anew get the codec of the column's first
/// chunk, if it can be written.
fn write_options(file: &DamagedFile, columns: &[usize]) -> Result<WriteOptions> {
    let mut options = WriteOptions::new();
    for (position, &column) in columns.iter().enumerate() {
        let has_other = file.has_other_order(file.schema().find(column)?);
        let mut own = (ColumnOptions::new().total_order(has_other)).int96_order(has_other);
        let codec = file.reader.chunk(0, column).and_then(|chunk| chunk.codec());
        if let Ok(Ok(compression)) = codec.map(Compression::new) {
            own = own.compression(compression);
        }
        options = options.column(position, own);
    }
    Ok(options)
}

/// Sets the file's own faults, which lose rows, apart from those of the source and of the
/// memory budget, which end the salvage.
fn unless_damaged<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(error)
            if error.kind() == ErrorKind::Io || error.failed_check() == Some(Check::Memory) =>
        {
            Err(error)
        }
        result => Ok(result),
    }
}
