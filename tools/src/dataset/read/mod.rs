//! Reading many files as one table.
#![deny(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

mod batches;
mod checking;
mod keys;
mod layout;
mod listing;
mod measures;
mod names;
mod opening;
mod pattern;
mod pieces;
mod summary;
mod survey;
mod text;
mod types;
mod waves;

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use parqodec::{Error, ReadOptions, Reader, Result, Schema};
use parqodec_records::{LogicalValue, Meaning, escape_hidden};
use parqodec_store::Folder;

use super::write::check_meanings;
use crate::rewrite::agreement;
pub use batches::DatasetBatches;
use layout::Layout;
pub use opening::DatasetReadOptions;
pub(super) use opening::NO_PARTS;
use summary::Summary;
pub use survey::Survey;
pub use text::DatasetCells;

/// Parquet files with the same columns, as one table that also has the columns which their
/// `key=value` folders stand for. Clones share it.
///
/// Its jobs work on rayon's current pool, and have only a few files open at a time. A part is
/// checked against the schema when it is opened. Every error [names its file](Error::file).
///
/// ```no_run
/// use parqodec_records::parse_predicate;
/// use parqodec_tools::dataset::{Dataset, DatasetReadOptions};
///
/// let trips = Dataset::open(&["trips"], &DatasetReadOptions::default())?;
/// let predicate = parse_predicate("year = 2024 AND fare > 5", trips.schema())?;
/// println!("{}", trips.count(Some(&predicate), &Default::default())?);
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dataset(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    options: ReadOptions,
    parts: Vec<PartFile>,
    /// The part that has given the schema, or `_common_metadata` if there is none.
    first: Reader,
    first_index: usize,
    first_path: String,
    layout: Layout,
    summary_file: Option<PartFile>,
    summary: Option<Summary>,
    /// Why the summary is not used, or no longer.
    staleness: OnceLock<Error>,
    notices: Vec<String>,
}

/// One file of a [`Dataset`].
#[derive(Clone, Debug)]
pub struct PartFile {
    place: Folder,
    path: String,
    /// Where the folders that can be partitions start in the path.
    name_start: usize,
    size: OnceLock<u64>,
    /// When it was modified, and when it was changed.
    times: [SystemTime; 2],
}

impl PartFile {
    /// Its path, or its URL without secrets.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its bytes when it was listed, or first asked for. 0 if it had gone by then.
    pub fn size(&self) -> u64 {
        let measure = || Some(self.place.path()?.metadata().ok()?.len());
        *self.size.get_or_init(|| measure().unwrap_or(0))
    }

    pub(super) fn name(&self) -> &str {
        self.path.get(self.name_start..).unwrap_or_default()
    }

    fn open(&self, options: &ReadOptions) -> Result<Reader> {
        let open = || Reader::new(self.place.open_as_file()?, options.clone());
        open().map_err(|error| self.blame(error))
    }

    fn blame(&self, error: Error) -> Error {
        named(error, &self.path)
    }
}

impl Dataset {
    /// The columns of the parts, and those of the partitions: where the writer has recorded them,
    /// or else at the end.
    pub fn schema(&self) -> &Schema {
        &self.0.layout.schema
    }

    /// The files, in natural order: `part.2` comes before `part.10`.
    pub fn parts(&self) -> &[PartFile] {
        &self.0.parts
    }

    /// The bytes of all parts.
    pub fn size(&self) -> u64 {
        (self.parts().iter().map(PartFile::size)).fold(0, u64::saturating_add)
    }

    /// The indices of the columns that folders give, from the outermost in.
    pub fn partition_columns(&self) -> impl Iterator<Item = usize> {
        self.0.layout.partitions.iter().map(|it| it.column)
    }

    /// The values of the [`partition_columns`](Self::partition_columns) in the part at `index`.
    pub fn partition_values(&self, index: usize) -> impl Iterator<Item = LogicalValue<'_>> {
        self.0.layout.partitions.iter().map(move |partition| {
            let meaning = Meaning::of(&partition.typed.column);
            (partition.value(index)).map_or(LogicalValue::Null, |value| meaning.apply(value))
        })
    }

    /// The indices within each part of those of `columns` that the parts store.
    pub fn stored_columns(&self, columns: &[usize]) -> Vec<usize> {
        self.0.layout.stored(columns)
    }

    /// Opens the part at `index`. Fails if its columns are not those of the others.
    pub fn open_part(&self, index: usize) -> Result<Reader> {
        let (this, part) = (&*self.0, self.part(index)?);
        if index == this.first_index {
            return Ok(this.first.clone());
        }
        let reader = part.open(&this.options)?;
        self.check_schema(&reader).map_err(|it| part.blame(it))?;
        if let Some(summary) = self.summary().filter(|it| it.current(index).is_none())
            && let Err(error) = summary.compare(index, part, &reader)
        {
            _ = this.staleness.set(error);
        }
        Ok(reader)
    }

    /// Whether there is a `_metadata` that has not turned out to be stale.
    pub fn uses_summary(&self) -> bool {
        self.summary().is_some()
    }

    /// What has been passed over or ignored. Reading can add to it, so ask at the end.
    pub fn notices(&self) -> Vec<String> {
        let stale = (self.0.summary_file.as_ref()).zip(self.0.staleness.get());
        let stale = stale.map(|(file, error)| opening::unused(file, error));
        self.0.notices.iter().cloned().chain(stale).collect()
    }

    fn part(&self, index: usize) -> Result<&PartFile> {
        let count = self.parts().len();
        (self.parts().get(index)).ok_or_else(|| {
            Error::invalid_input(format!("there is no part {index}; there are {count}"))
        })
    }

    /// Names the part at `index` in an error of `work`.
    pub(crate) fn in_part<T>(&self, index: usize, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let part = self.part(index)?;
        work().map_err(|error| part.blame(error))
    }

    fn summary(&self) -> Option<&Summary> {
        (self.0.summary.as_ref()).filter(|_| self.0.staleness.get().is_none())
    }

    /// A footer with the row groups of the part: the summary's, if that can stand for it.
    fn footer(&self, index: usize) -> Result<(Reader, Range<usize>)> {
        let current = (self.summary()).and_then(|it| Some((it.reader.clone(), it.current(index)?)));
        current.map_or_else(|| self.own_footer(index), Ok)
    }

    fn own_footer(&self, index: usize) -> Result<(Reader, Range<usize>)> {
        let reader = self.open_part(index)?;
        Ok((reader.clone(), reader.row_groups()))
    }

    /// The same, where the statistics matter.
    fn footer_with_statistics(&self, index: usize) -> Result<(Reader, Range<usize>)> {
        match self.has_summary_statistics(index) {
            true => self.footer(index),
            false => self.own_footer(index),
        }
    }

    fn has_summary_statistics(&self, index: usize) -> bool {
        (self.summary())
            .is_some_and(|it| it.current(index).is_some() && it.has_orders_of(&self.0.first))
    }

    fn check_schema(&self, reader: &Reader) -> Result<()> {
        let first = &self.0.first;
        let is_alike = first.footer().key_value_metadata == reader.footer().key_value_metadata;
        let checked =
            agreement::check(first.schema(), reader.schema()).and_then(|()| match is_alike {
                true => Ok(()),
                false => check_meanings(first, reader),
            });
        checked.map_err(|error| {
            let (cause, first) = (error.cause(), escape_hidden(&self.0.first_path));
            Error::corrupt(format!("{cause}; the first file is {first}"))
        })
    }
}

fn named(error: Error, path: &str) -> Error {
    error.in_file(escape_hidden(path))
}
