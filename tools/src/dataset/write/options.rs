use std::path::PathBuf;

use parqodec::Columns;

use super::PartNames;
use crate::rewrite::PartSize;
use crate::sort::SortOptions;

/// What becomes of the data set that a folder holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// There must be none.
    #[default]
    Create,
    /// It stays, and must have the same columns and partitioning. Its `_metadata` is written anew.
    Append,
    /// Its parts and summaries go, and other files stay. There must be no other Parquet file.
    Overwrite,
}

/// How to write a data set. By default it is new, and one file named `part.0.parquet`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DatasetWriteOptions {
    /// What becomes of the data set that the folder holds.
    pub mode: Mode,
    /// The most that a part holds. Only a copy can count [`PartSize::RowGroups`].
    pub part_size: Option<PartSize>,
    /// The names of the parts.
    pub names: PartNames,
    /// The top-level columns that become `key=value` folders, from the outermost in.
    pub partition_on: Vec<Columns>,
    /// The order of the rows in each folder, and the memory for sorting and partitioning them.
    pub sort: SortOptions,
    /// Whether to write `_metadata` and `_common_metadata`. Encrypted parts cannot have them.
    pub summary: bool,
    /// Files that must not be removed, such as those that the rows come from.
    pub inputs: Vec<PathBuf>,
}

impl Default for DatasetWriteOptions {
    fn default() -> Self {
        Self {
            mode: Mode::Create,
            part_size: None,
            names: PartNames::default(),
            partition_on: Vec::new(),
            sort: SortOptions::new([]),
            summary: false,
            inputs: Vec::new(),
        }
    }
}

impl DatasetWriteOptions {
    /// Whether rows change their order, so that no page can be copied.
    pub fn moves_rows(&self) -> bool {
        !(self.partition_on.is_empty() && self.sort.keys.is_empty())
    }
}
