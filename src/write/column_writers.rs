use std::sync::Arc;

use super::blocks::Pool;
use super::options::Settings;
use super::{ColumnWriter, WriteOptions};
use crate::format::ColumnOrder;
use crate::schema::ColumnSelector;
use crate::{Compression, Result, Schema};

/// Opens [`ColumnWriter`]s for a file. It comes from [`Writer::column_writers`].
///
/// Each column can be encoded on a thread of its own, and the bytes do not depend on which.
///
/// ```
/// use parqodec::{BatchRef, WriteOptions, Writer};
///
/// let schema = "message m { required int64 id; required double price; }".parse()?;
/// let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// let mut jobs = Vec::new();
/// for (name, batch) in [("id", BatchRef::new(&[1_i64])), ("price", BatchRef::new(&[9.5]))] {
///     let mut column = writer.column_writers().open(name)?;
///     jobs.push(std::thread::spawn(move || {
///         column.write(batch)?;
///         column.finish()
///     }));
/// }
/// for job in jobs {
///     writer.append(job.join().unwrap()?)?;
/// }
/// let file = writer.finish()?;
/// # Ok::<(), parqodec::Error>(())
/// ```
///
/// [`Writer::column_writers`]: crate::Writer::column_writers
#[derive(Clone, Debug)]
pub struct ColumnWriters {
    schema: Schema,
    settings: Arc<[Settings]>,
    pool: Pool,
}

impl ColumnWriters {
    /// For a worker that has no [`Writer`](crate::Writer). The one that appends its chunks must
    /// have the same schema and options.
    pub fn new(schema: Schema, options: &WriteOptions) -> Result<Self> {
        let settings = options.resolve(&schema)?.into();
        Ok(Self {
            schema,
            settings,
            pool: Pool::default(),
        })
    }

    /// The codec and level of one column.
    pub fn compression(&self, column: impl ColumnSelector) -> Result<Compression> {
        Ok(self.settings[self.schema.find(column)?.index()].compression)
    }

    /// The order that the file states for the bounds of each column.
    pub fn column_orders(&self) -> Vec<ColumnOrder> {
        let columns = self.schema.columns().iter().zip(&*self.settings);
        Vec::from_iter(columns.map(|(column, settings)| settings.orders.of(column)))
    }

    /// A new writer of one column, chosen by path or index.
    pub fn open(&self, column: impl ColumnSelector) -> Result<ColumnWriter> {
        let column = self.schema.find(column)?;
        ColumnWriter::new(
            &self.schema,
            column,
            self.settings[column.index()],
            self.pool.clone(),
        )
    }
}
