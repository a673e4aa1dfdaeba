use std::mem;

use parqodec::{Batch, Error, Reader, Result, Schema};

use super::BatchSource;
use crate::Selection;
use crate::rows::{Batches, Load};

/// The selected rows of a Parquet file, with its columns in step. No batch spans two row groups.
///
/// The columns of a large batch are decoded on the threads of rayon's current pool.
/// After an error, every call returns that error again.
#[derive(Debug)]
pub struct FileBatches {
    schema: Schema,
    batches: Batches,
    load: Load,
    failure: Option<Error>,
}

impl FileBatches {
    /// Fails if `selection` does not suit the file, or has a map's values without its keys.
    pub fn new(reader: &Reader, selection: &Selection) -> Result<Self> {
        let columns = selection.columns_of(reader)?;
        let mut batches = Batches::new(reader, &columns, selection)?;
        batches.uses_threads = true;
        Ok(Self {
            schema: reader.schema().project(&columns)?,
            load: Load::new(&batches),
            batches,
            failure: None,
        })
    }

    /// Makes batches this long, but for the last of each row group. By default their columns
    /// [suggest](parqodec::ColumnReader::suggested_rows) a length.
    pub fn batch_rows(mut self, rows: usize) -> Self {
        self.batches.fixed_rows = Some(rows.max(1));
        self
    }

    /// Makes these columns of the file [keep](parqodec::ColumnReader::keep_dictionary) their keys.
    pub fn keep_dictionaries(mut self, columns: impl IntoIterator<Item = usize>) -> Self {
        self.batches.keeps_keys_of.extend(columns);
        self.batches.keeps_keys_of.sort_unstable();
        self
    }

    /// Whether the columns of the latest batches were decoded on several threads. Further work on
    /// them is then best shared too, as they lie in those threads' caches.
    pub fn is_shared(&self) -> bool {
        self.batches.is_shared
    }

    /// The row group that the latest batches come from.
    pub fn row_group(&self) -> usize {
        self.batches.row_group()
    }
}

impl BatchSource for FileBatches {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn is_encrypted(&self) -> bool {
        self.batches.reader.is_encrypted()
    }

    fn read(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        if let Some(error) = &self.failure {
            return Err(error.clone());
        }
        batches.resize_with(self.load.cursors.len(), Batch::new);
        let mut lend = |load: &mut Load| {
            for (cursor, batch) in load.cursors.iter_mut().zip(&mut *batches) {
                mem::swap(&mut cursor.batch, batch);
            }
        };
        lend(&mut self.load);
        let refilled = self.load.refill(&mut self.batches);
        lend(&mut self.load);
        refilled.inspect_err(|error| self.failure = Some(error.clone()))?;
        Ok(self.load.take_rows())
    }
}
