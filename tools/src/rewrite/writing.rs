//! [`RewriteOptions`] as the writer takes them.

use parqodec::{ColumnOptions, Result, Schema, WriteOptions};

use super::projection::Projection;
use super::{PerColumn, RewriteOptions};

impl RewriteOptions {
    /// These options for a writer that encodes all rows anew, such as those of text or of a sort.
    /// Its schema is [`schema_of_copy(source)`](Self::schema_of_copy), and what is not set here has
    /// the writer's default. The key-value metadata is left to the caller.
    ///
    /// ```
    /// use parqodec::{Compression, WriteOptions};
    ///
    /// let zstd: Compression = "zstd:9".parse()?;
    /// let mut options = parqodec_tools::rewrite::RewriteOptions::default();
    /// options.compression.all = Some(zstd);
    /// let write = options.write_options(&"message m { required int32 n; }".parse()?)?;
    /// assert_eq!(write, WriteOptions::new().compression(zstd));
    /// # Ok::<(), parqodec::Error>(())
    /// ```
    pub fn write_options(&self, source: &Schema) -> Result<WriteOptions> {
        let mut write = self.for_pages();
        write = set(write, self.row_group_size, WriteOptions::row_group_size);
        write = set(write, self.encryption.clone(), WriteOptions::encryption);
        write = set(write, self.compression.all, WriteOptions::compression);
        write = set(write, self.encoding.all, WriteOptions::encoding);
        write = set(write, self.statistics.all, WriteOptions::statistics);
        write = set(write, self.total_order.all, WriteOptions::total_order);
        write = set(write, self.int96_order.all, WriteOptions::int96_order);
        // Either limit alone lifts the writer's default for the other.
        write = match (self.row_group_rows, self.row_group_size) {
            (Some(_), None) => write.row_group_size(usize::MAX),
            (None, Some(bytes)) => write.row_group_rows(bytes.max(1 << 20)),
            _ => write,
        };

        let blank = set(
            ColumnOptions::new(),
            self.bloom_filter.all,
            ColumnOptions::bloom_filter,
        );
        let mut columns = vec![blank; source.columns().len()];
        (self.compression).apply(source, &mut columns, ColumnOptions::compression)?;
        (self.encoding).apply(source, &mut columns, ColumnOptions::encoding)?;
        (self.statistics).apply(source, &mut columns, ColumnOptions::statistics)?;
        (self.bloom_filter).apply(source, &mut columns, ColumnOptions::bloom_filter)?;
        (self.total_order).apply(source, &mut columns, ColumnOptions::total_order)?;
        (self.int96_order).apply(source, &mut columns, ColumnOptions::int96_order)?;
        for (position, index) in Projection::new(source, self)?
            .columns
            .into_iter()
            .enumerate()
        {
            if columns[index] != ColumnOptions::new() {
                write = write.column(position, columns[index]);
            }
        }
        Ok(write)
    }

    /// What holds for every page that is encoded.
    pub(super) fn for_pages(&self) -> WriteOptions {
        let mut write = WriteOptions::new().page_header_statistics(self.page_header_statistics);
        write = set(write, self.page_version, WriteOptions::page_version);
        write = set(write, self.page_rows, WriteOptions::page_rows);
        write = set(write, self.page_size, WriteOptions::page_size);
        set(write, self.row_group_rows, WriteOptions::row_group_rows)
    }
}

impl<T: Copy> PerColumn<T> {
    /// Gives each column that is named its setting.
    fn apply(
        &self,
        schema: &Schema,
        columns: &mut [ColumnOptions],
        with: fn(ColumnOptions, T) -> ColumnOptions,
    ) -> Result<()> {
        for (column, setting) in columns.iter_mut().zip(self.named(schema)?) {
            *column = set(*column, setting, with);
        }
        Ok(())
    }
}

fn set<O, T>(options: O, setting: Option<T>, with: fn(O, T) -> O) -> O {
    match setting {
        Some(setting) => with(options, setting),
        None => options,
    }
}
