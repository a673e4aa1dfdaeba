//! Compares two files: their schemas, their layouts and their data.
//!
//! ```
//! use parqodec::{BatchRef, Reader, WriteOptions, Writer};
//! use parqodec_tools::diff::{DiffOptions, diff};
//!
//! let file = |values: &[f64]| {
//!     let schema = "message m { required double x; }".parse()?;
//!     let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
//!     writer.write(&[BatchRef::new(values)])?;
//!     Reader::from_bytes(writer.finish()?)
//! };
//! let (a, b) = (file(&[f64::NAN, 1.5])?, file(&[f64::NAN, 2.5])?);
//!
//! let found = diff(&a, &b, &DiffOptions::default())?;
//! assert!(found.schema.is_empty() && !found.is_equal());
//! let first = &found.values[0];
//! assert_eq!((first.row, &*first.path), (1, "x"));
//! assert_eq!(first.found.each_ref().map(ToString::to_string), ["1.5", "2.5"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Wherever there is an array of two, it has what belongs to A, then what belongs to B.

mod column;
mod equality;
mod found;
mod layout;
mod pairing;
mod segments;

use std::collections::BTreeMap;
use std::fmt;

use parqodec::{Error, Reader};

pub use found::{Found, StoredValue, ValueDifference};
pub use layout::{Aspect, LayoutDifference};
pub use pairing::{Change, SchemaDifference};

use crate::Progress;
use crate::parallel::map_largest_first;

/// How [`diff`] works.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiffOptions {
    /// The most rows whose values are reported. All are counted. 10 by default.
    pub limit: usize,
    /// The threads to use; 0, the default, means as many as rayon's current pool has.
    /// The result does not depend on it.
    pub threads: usize,
    /// Told how far the job has come.
    pub progress: Progress,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self {
            limit: 10,
            threads: 0,
            progress: Progress::default(),
        }
    }
}

/// What [`diff`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diff {
    /// How the schemas differ, once the spelling of lists and maps is set aside.
    pub schema: Vec<SchemaDifference>,
    /// How the files differ in ways that change no row.
    pub layout: Vec<LayoutDifference>,
    /// The rows of each file. Only those that both have are compared.
    pub rows: [u64; 2],
    /// The columns whose values were compared, in A's order.
    pub columns: Vec<ComparedColumn>,
    /// The columns of each file that were not, for want of a counterpart of a comparable type.
    pub uncompared: [usize; 2],
    /// For the first rows that differ, the first difference in each column.
    pub values: Vec<ValueDifference>,
}

/// A column that both files have.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComparedColumn {
    /// Its index in each file.
    pub indices: [usize; 2],
    /// The rows in which it differs.
    pub differing_rows: u64,
    /// The first of them.
    pub first_row: Option<u64>,
}

impl Diff {
    /// Whether schema and data are equal. The layout plays no part.
    pub fn is_equal(&self) -> bool {
        self.schema.is_empty() && !self.data_differs()
    }

    /// Whether the numbers of rows or any compared values differ.
    pub fn data_differs(&self) -> bool {
        self.rows[0] != self.rows[1] || self.columns.iter().any(|c| c.differing_rows > 0)
    }
}

/// A file could not be read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DiffError {
    /// 0 for A, 1 for B.
    pub side: usize,
    /// Why.
    pub error: Error,
}

impl fmt::Display for DiffError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = if self.side == 0 { "A" } else { "B" };
        write!(f, "file {file}: {}", self.error)
    }
}

impl std::error::Error for DiffError {}

impl From<DiffError> for Error {
    fn from(DiffError { side, error }: DiffError) -> Self {
        error.in_file(if side == 0 { "file A" } else { "file B" })
    }
}

type Result<T> = std::result::Result<T, DiffError>;

/// Does `work` for side 0, then for side 1.
fn on_both<T>(mut work: impl FnMut(usize) -> parqodec::Result<T>) -> Result<[T; 2]> {
    let mut on = |side| work(side).map_err(|error| DiffError { side, error });
    Ok([on(0)?, on(1)?])
}

/// Compares `a` with `b`: columns by name, rows by position and values by what they mean.
///
/// Every NaN equals every other, and -0 differs from +0. Each thread holds one batch of each file.
pub fn diff(a: &Reader, b: &Reader, options: &DiffOptions) -> Result<Diff> {
    let readers = [a, b];
    let (mut schema, mut pairs) = pairing::pair(readers.map(Reader::schema));
    let threads = crate::parallel::threads(options.threads);
    let layout = layout::compare(readers, &pairs, threads)?;
    pairing::set_units_apart(readers, &mut schema, &mut pairs);
    pairs.retain(|pair| pair.is_comparable);

    let segments = segments::cut(readers, threads);
    let jobs_of = |pair| segments.iter().map(move |rows| (pair, rows.clone()));
    let jobs = Vec::from_iter((0..pairs.len()).flat_map(jobs_of));
    let common_rows = a.rows().min(b.rows());
    (options.progress).expect(common_rows.saturating_mul(pairs.len() as u64));
    let first_group = a.footer().row_groups.first();
    let outcomes = map_largest_first(
        &jobs,
        threads,
        |(pair, _)| {
            let chunk = first_group?.columns.get(pairs[*pair].columns[0].index())?;
            Some(chunk.total_uncompressed_size)
        },
        |(pair, rows)| column::compare(readers, &pairs[*pair], rows.clone(), options),
    )?;

    let mut columns = Vec::from_iter(pairs.iter().map(|pair| ComparedColumn {
        indices: pair.columns.map(|column| column.index()),
        differing_rows: 0,
        first_row: None,
    }));
    let mut by_row = BTreeMap::<u64, Vec<_>>::new();
    for ((pair, _), outcome) in jobs.iter().zip(outcomes) {
        let column = &mut columns[*pair];
        column.differing_rows += outcome.differing_rows;
        column.first_row = column.first_row.or(outcome.first_row);
        for difference in outcome.first {
            by_row.entry(difference.row).or_default().push(difference);
        }
    }
    Ok(Diff {
        schema,
        layout,
        rows: readers.map(Reader::rows),
        uncompared: readers.map(|reader| reader.schema().columns().len() - columns.len()),
        columns,
        values: by_row.into_values().take(options.limit).flatten().collect(),
    })
}
