use parqodec::select::Predicate;
use parqodec::{Error, ErrorKind, Reader, Result, RowSelection};

/// The part of a file to read. By default, all of it.
///
/// Columns and row groups are sets: they are read once each, in the file's order.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Selection {
    /// The indices of the leaf columns. Fields without any of them are left out of the rows.
    pub columns: Option<Vec<usize>>,
    /// The indices of the row groups.
    pub row_groups: Option<Vec<usize>>,
    /// The rows to take from those row groups, counted from the start of the file. Any past its
    /// end are ignored.
    pub rows: Option<RowSelection>,
    /// What rows must match. Its columns need not be among those above.
    pub predicate: Option<Predicate>,
    /// The matching rows of those row groups to pass over first.
    pub skip: u64,
    /// The most rows to read.
    pub limit: Option<u64>,
}

impl Selection {
    /// The selected columns in ascending order. Fails if the file lacks one.
    pub fn columns_of(&self, reader: &Reader) -> Result<Vec<usize>> {
        let count = reader.schema().columns().len();
        resolve("column", self.columns.as_deref(), count)
    }

    /// The selected row groups in ascending order. Fails if the file lacks one.
    pub fn row_groups_of(&self, reader: &Reader) -> Result<Vec<usize>> {
        let count = reader.row_groups().len();
        resolve("row group", self.row_groups.as_deref(), count)
    }
}

fn resolve(what: &str, chosen: Option<&[usize]>, count: usize) -> Result<Vec<usize>> {
    let mut indices = chosen.map_or_else(|| (0..count).collect(), <[_]>::to_vec);
    indices.sort_unstable();
    indices.dedup();
    match indices.last() {
        Some(&last) if last >= count => Err(Error::new(
            ErrorKind::InvalidInput,
            format_args!("there is no {what} {last}; the file has {count}, numbered from 0"),
        )),
        _ => Ok(indices),
    }
}
