use std::env;
use std::path::PathBuf;
use std::str::FromStr;

use parqodec::format::SortingColumn;
use parqodec::{Budget, Columns, Error, Result, Schema};

/// A column to sort by. It parses from `COLUMN[:asc|:desc][:nulls-first|:nulls-last]`.
///
/// ```
/// use parqodec_tools::sort::SortKey;
///
/// let key: SortKey = "trip.fare:desc".parse()?;
/// assert_eq!(key.column, "trip.fare".into());
/// assert!(key.descending && !key.nulls_first);
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SortKey {
    /// A leaf column outside any list or map.
    pub column: Columns,
    /// Whether the greatest value comes first.
    pub descending: bool,
    /// Whether nulls come before all values, in either direction.
    pub nulls_first: bool,
    /// Whether 0 and -0 stay apart, as the folders of a partition do.
    pub(crate) is_exact: bool,
}

impl SortKey {
    /// Ascending, with nulls last.
    pub fn new(column: impl Into<Columns>) -> Self {
        Self {
            column: column.into(),
            descending: false,
            nulls_first: false,
            is_exact: false,
        }
    }

    /// The key as a footer states it. Fails if `schema` cannot be sorted by it.
    pub fn resolve(&self, schema: &Schema) -> Result<SortingColumn> {
        let column = match &self.column {
            Columns::Index(index) => schema.find(*index)?,
            Columns::Path(path) => schema.find(path).map_err(|error| match path.contains(':') {
                true => Error::invalid_input(format_args!(
                    "{error}; a column can be followed by :asc or :desc, and by :nulls-first or :nulls-last"
                )),
                false => error.into(),
            })?,
        };
        let path = column.path();
        if column.max_repetition_level() > 0 {
            return Err(Error::invalid_input(format_args!(
                "cannot sort by {path}: it is in a list or a map, so a row has no single value of it"
            )));
        }
        if super::keys::order(column).is_none() {
            return Err(Error::invalid_input(format_args!(
                "cannot sort by {path}: the format defines no order for its type"
            )));
        }
        Ok(SortingColumn {
            column_idx: column.index() as i32,
            descending: self.descending,
            nulls_first: self.nulls_first,
        })
    }
}

impl FromStr for SortKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (mut column, mut descending, mut nulls_first) = (text, None, None);
        while let Some((rest, word)) = column.rsplit_once(':') {
            let earlier = match word.to_ascii_lowercase().replace('_', "-").as_str() {
                "asc" => descending.replace(false),
                "desc" => descending.replace(true),
                "nulls-first" => nulls_first.replace(true),
                "nulls-last" => nulls_first.replace(false),
                // Names can have colons.
                _ => break,
            };
            if earlier.is_some() {
                return Err(Error::invalid_input(format_args!(
                    "{text:?} gives the same choice twice"
                )));
            }
            column = rest;
        }
        Ok(Self {
            column: column.into(),
            descending: descending.unwrap_or(false),
            nulls_first: nulls_first.unwrap_or(false),
            is_exact: false,
        })
    }
}

/// How to sort.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SortOptions {
    /// The keys, the first one foremost.
    pub keys: Vec<SortKey>,
    /// The sort reserves half of this. Give it the very budget that the source reads within, so
    /// that the source keeps to the other half. 4 GiB by default.
    pub memory: Budget,
    /// The folder for rows that do not fit in memory. The system's temporary folder by default.
    pub spill_folder: PathBuf,
}

impl SortOptions {
    /// The defaults, with these keys.
    pub fn new(keys: impl IntoIterator<Item = SortKey>) -> Self {
        Self {
            keys: keys.into_iter().collect(),
            memory: Budget::default(),
            spill_folder: env::temp_dir(),
        }
    }
}
