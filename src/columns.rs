use crate::{Column, Result, Schema};

/// Some columns, for options, predicates and keys to apply to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Columns {
    /// The column at this path, or all columns under it.
    Path(String),
    /// The column with this index.
    Index(usize),
}

impl Columns {
    /// The indices of these columns in `schema`. Fails if there are none.
    pub fn indices(&self, schema: &Schema) -> Result<Vec<usize>> {
        Ok(match self {
            Self::Path(path) => schema.select(path)?,
            Self::Index(index) => vec![schema.find(*index)?.index()],
        })
    }
}

impl From<&str> for Columns {
    fn from(path: &str) -> Self {
        Self::Path(path.into())
    }
}

impl From<String> for Columns {
    fn from(path: String) -> Self {
        Self::Path(path)
    }
}

impl From<&String> for Columns {
    fn from(path: &String) -> Self {
        Self::Path(path.clone())
    }
}

impl From<&Column> for Columns {
    fn from(column: &Column) -> Self {
        Self::Index(column.index())
    }
}

impl From<usize> for Columns {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}
