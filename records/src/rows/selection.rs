use parqodec::select::Predicate;
use parqodec::{Columns, Error, Reader, Result, RowSelection, Schema};

/// The part of a file to read. By default, all of it.
///
/// Columns and row groups are sets: they are read once each, in the file's order.
///
/// ```
/// use parqodec_records::Selection;
///
/// let schema = "message m {
///     required int32 id;
///     required group at { required float x; required float y; }
/// }".parse()?;
/// let selection = Selection::all().columns(&schema, ["at"])?.row_groups(0..2).limit(10);
/// assert_eq!(selection.columns, Some(vec![1, 2]));
/// assert!(Selection::all().columns(&schema, ["z"]).is_err());
/// # Ok::<(), parqodec::Error>(())
/// ```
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
    /// The whole file.
    pub fn all() -> Self {
        Self::default()
    }

    /// Only the columns of `schema` with these indices, or at or under these paths. Fails if it
    /// lacks one.
    pub fn columns(
        mut self,
        schema: &Schema,
        columns: impl IntoIterator<Item: Into<Columns>>,
    ) -> Result<Self> {
        let indices = self.columns.insert(Vec::new());
        for column in columns {
            indices.extend(column.into().indices(schema)?);
        }
        Ok(self)
    }

    /// Only these row groups.
    pub fn row_groups(mut self, row_groups: impl IntoIterator<Item = usize>) -> Self {
        self.row_groups = Some(row_groups.into_iter().collect());
        self
    }

    /// Only these rows, counted from the start of the file.
    pub fn rows(mut self, rows: RowSelection) -> Self {
        self.rows = Some(rows);
        self
    }

    /// Only the rows that match.
    pub fn predicate(mut self, predicate: Predicate) -> Self {
        self.predicate = Some(predicate);
        self
    }

    /// Passes over the first `rows` matching rows.
    pub fn skip(mut self, rows: u64) -> Self {
        self.skip = rows;
        self
    }

    /// At most so many rows.
    pub fn limit(mut self, rows: u64) -> Self {
        self.limit = Some(rows);
        self
    }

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
        Some(&last) if last >= count => Err(Error::invalid_input(format_args!(
            "there is no {what} {last}; the file has {count}, numbered from 0"
        ))),
        _ => Ok(indices),
    }
}
