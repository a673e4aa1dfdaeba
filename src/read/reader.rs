use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

use bytes::Bytes;

use super::{Chunk, ColumnReader, ReadOptions};
use crate::error::{corrupt, invalid, unsupported};
use crate::format::{Footer, MAGIC, Trailer};
use crate::schema::ColumnSelector;
use crate::statistics::KnownFaults;
use crate::{Error, Result, Schema, Source};

/// An open file. Clones share it, and any number of threads can read it at once.
///
/// Opening reads the footer and nothing else.
#[derive(Clone)]
pub struct Reader(Arc<File>);

struct File {
    source: Box<dyn Source>,
    size: u64,
    /// Where the footer starts. Everything that it points to lies before.
    data_end: u64,
    footer: Footer,
    schema: Schema,
    rows: u64,
    faults: KnownFaults,
    options: ReadOptions,
}

impl Reader {
    /// Opens the file at `path`. An error names it.
    #[cfg(any(unix, windows))]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        let open = || Self::new(std::fs::File::open(&path)?, ReadOptions::default());
        open().map_err(|error| error.in_file(path.as_ref()))
    }

    /// Opens a file that is in memory. Its uncompressed byte arrays are never copied.
    pub fn from_bytes(bytes: impl Into<Bytes>) -> Result<Self> {
        Self::new(bytes.into(), ReadOptions::default())
    }

    /// Opens any source.
    pub fn new(source: impl Source + 'static, options: ReadOptions) -> Result<Self> {
        Self::from_boxed(Box::new(source), options)
    }

    fn from_boxed(source: Box<dyn Source>, options: ReadOptions) -> Result<Self> {
        let size = source.size()?;
        let range = locate_footer(&*source, size)?;
        let data_end = range.start;
        options
            .limits
            .check_metadata("the footer", range.end.saturating_sub(data_end))?;
        let footer = Footer::decode(read_exactly(&*source, range, Vec::new())?)
            .map_err(|error| Error::thrift(&error, data_end))?;
        let schema = Schema::from_elements(&footer.schema)
            .map_err(|error| corrupt!("bad schema: {error}").at(data_end))?;
        let mut rows = 0_u64;
        for (index, group) in footer.row_groups.iter().enumerate() {
            let total = u64::try_from(group.num_rows)
                .ok()
                .and_then(|n| rows.checked_add(n));
            rows = total.ok_or_else(|| {
                corrupt!("{} is not a valid number of rows", group.num_rows).in_row_group(index)
            })?;
        }
        Ok(Self(Arc::new(File {
            faults: KnownFaults::of(footer.created_by.as_deref().unwrap_or_default()),
            source,
            size,
            data_end,
            footer,
            schema,
            rows,
            options,
        })))
    }

    /// The schema.
    pub fn schema(&self) -> &Schema {
        &self.0.schema
    }

    /// The metadata as stored.
    pub fn footer(&self) -> &Footer {
        &self.0.footer
    }

    /// The size of the file in bytes.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// The rows of all row groups. Some writers leave the footer's own total wrong.
    pub fn rows(&self) -> u64 {
        self.0.rows
    }

    /// The indices of the row groups.
    pub fn row_groups(&self) -> Range<usize> {
        0..self.0.footer.row_groups.len()
    }

    /// A reader of one column, chosen by path or index, across all row groups.
    pub fn column(&self, column: impl ColumnSelector) -> Result<ColumnReader> {
        let column = self.schema().find(column)?.clone();
        Ok(ColumnReader::new(self.clone(), column, self.row_groups()))
    }

    /// One column in one row group: its metadata, statistics, pages and values.
    pub fn chunk(&self, row_group: usize, column: impl ColumnSelector) -> Result<Chunk> {
        let column = self.schema().find(column)?;
        let groups = &self.footer().row_groups;
        let Some(group) = groups.get(row_group) else {
            return Err(invalid!(
                "there is no row group {row_group}; the file has {}",
                groups.len()
            ));
        };
        let (expected, actual) = (self.schema().columns().len(), group.columns.len());
        let flat = group
            .columns
            .get(column.index())
            .filter(|_| expected == actual);
        let flat = flat.ok_or_else(|| {
            corrupt!("the schema has {expected} columns, but the row group has {actual}")
                .in_row_group(row_group)
        })?;
        Ok(Chunk {
            reader: self.clone(),
            column: column.clone(),
            row_group,
            rows: group.num_rows.cast_unsigned(),
            flat: *flat,
        })
    }

    /// The options that the file was opened with.
    pub fn options(&self) -> &ReadOptions {
        &self.0.options
    }

    pub(super) fn faults(&self) -> KnownFaults {
        self.0.faults
    }

    pub(super) fn data_end(&self) -> u64 {
        self.0.data_end
    }

    pub(super) fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> Result<Bytes> {
        read_exactly(&*self.0.source, range, recycled)
    }
}

fn read_exactly(source: &dyn Source, range: Range<u64>, recycled: Vec<u8>) -> Result<Bytes> {
    let (start, size) = (range.start, range.end.saturating_sub(range.start));
    let bytes = source
        .read(range, recycled)
        .and_then(|bytes| match bytes.len() {
            actual if actual as u64 == size => Ok(bytes),
            actual => Err(io::Error::other(format!(
                "asked the source for {size} bytes, got {actual}"
            ))),
        });
    bytes.map_err(|error| Error::from(error).at(start))
}

fn locate_footer(source: &dyn Source, size: u64) -> Result<Range<u64>> {
    let end = size.saturating_sub(Trailer::SIZE as u64);
    let tail = read_exactly(source, end..size, Vec::new())?;
    let Some(trailer) = tail
        .first_chunk()
        .and_then(|&tail| Trailer::decode(tail).ok())
    else {
        return Err(match read_exactly(source, 0..size.min(4), Vec::new())? {
            head if head.is_empty() => corrupt!("not a Parquet file: it is empty"),
            head if head == MAGIC.as_slice() => corrupt!(
                "the footer is missing: the file was cut short at {size} bytes, or is still being written"
            ),
            _ => corrupt!("not a Parquet file: it neither starts nor ends with PAR1"),
        });
    };
    if trailer.encrypted {
        return Err(unsupported!(
            "the footer is encrypted, which is not supported"
        ));
    }
    let length = trailer.footer_length;
    match end
        .checked_sub(length.into())
        .filter(|&start| start >= MAGIC.len() as u64)
    {
        Some(start) => Ok(start..end),
        None => Err(corrupt!("a footer of {length} bytes does not fit a file of {size}").at(end)),
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("size", &self.size())
            .field("rows", &self.rows())
            .field("columns", &self.schema().columns().len())
            .finish_non_exhaustive()
    }
}
