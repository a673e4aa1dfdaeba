use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

use bytes::Bytes;

use super::buffers::Counted;
use super::dictionary::RecentDictionaries;
use super::overlap::Overlap;
use super::{Chunk, ColumnReader, ReadOptions};
use crate::budget::out_of_memory;
use crate::encodings::ValueType;
use crate::encryption::Decryptor;
use crate::error::{corrupt, invalid};
use crate::format::{ColumnChunk, ColumnOrder, ENCRYPTED_MAGIC, FlatChunk, Footer, MAGIC, Trailer};
use crate::plan::Plan;
use crate::schema::{Column, ColumnSelector};
use crate::statistics::KnownFaults;
use crate::{Budget, Error, Reservation, Result, Schema, Source, mapping};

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
    decryptor: Decryptor,
    schema: Schema,
    rows: u64,
    faults: KnownFaults,
    options: ReadOptions,
    pages_overlap: Overlap,
    indexes_overlap: Overlap,
    recent_dictionaries: RecentDictionaries,
    /// For the decoded footer, and for the schema.
    _reservations: [Reservation; 2],
}

impl Reader {
    /// Opens the file at `path`.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), with the file's name.
    #[cfg(any(unix, windows))]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        Self::open_with(path, ReadOptions::new())
    }

    /// As [`open`](Self::open), with options.
    #[cfg(any(unix, windows))]
    pub fn open_with(path: impl AsRef<std::path::Path>, options: ReadOptions) -> Result<Self> {
        let open = || Self::new(std::fs::File::open(&path)?, options);
        open().map_err(|error| error.in_file(format_args!("{:?}", path.as_ref())))
    }

    /// Opens a file that is in memory. Its uncompressed byte arrays are never copied.
    pub fn from_bytes(bytes: impl Into<Bytes>) -> Result<Self> {
        Self::new(bytes.into(), ReadOptions::default())
    }

    /// Opens any source.
    ///
    /// # Errors
    ///
    /// `Corrupt` if it is not Parquet or its footer is damaged, `LimitExceeded` if the footer does
    /// not fit the budget, and `Io` if the source fails. [`Error::failed_check`] tells of a missing key.
    pub fn new(source: impl Source + 'static, options: ReadOptions) -> Result<Self> {
        Self::from_boxed(Box::new(source), options)
    }

    fn from_boxed(source: Box<dyn Source>, options: ReadOptions) -> Result<Self> {
        let size = source.size()?;
        let (range, is_encrypted) = locate_footer(&*source, size)?;
        let data_end = range.start;
        let (budget, in_footer) = (&options.memory, |error: Error| error.at(data_end));
        let mut bytes = read_counted(&*source, budget, "the footer", range).map_err(in_footer)?;
        let mut decryptor = Decryptor::new(&options);
        if is_encrypted {
            bytes = decryptor.decrypt_footer(&bytes).map_err(in_footer)?;
        }
        let mut for_footer = budget.nothing("the decoded footer");
        let mut footer = for_footer
            .parse(&mut size_of::<File>(), |allow| {
                Footer::decode_within(bytes, allow)
            })
            .map_err(in_footer)?
            .map_err(|error| Error::thrift(&error, data_end))?;
        decryptor.authenticate(&mut footer).map_err(in_footer)?;
        let for_schema = budget
            .reserve("the schema", Schema::memory_bound(&footer.schema))
            .map_err(in_footer)?;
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
        let chunks = count_chunks(&footer, &schema).map_err(in_footer)?;
        decryptor.unlock(&mut footer, &schema).map_err(in_footer)?;
        Ok(Self(Arc::new(File {
            faults: KnownFaults::of(footer.created_by.as_deref().unwrap_or_default()),
            source,
            size,
            data_end,
            footer,
            decryptor,
            schema,
            rows,
            options,
            pages_overlap: Overlap::new(data_end, chunks),
            indexes_overlap: Overlap::new(data_end, chunks),
            recent_dictionaries: RecentDictionaries::default(),
            _reservations: [for_footer, for_schema],
        })))
    }

    /// The schema.
    pub fn schema(&self) -> &Schema {
        &self.0.schema
    }

    /// The metadata as stored. An encrypted footer is decrypted, and given the file's algorithm.
    pub fn footer(&self) -> &Footer {
        &self.0.footer
    }

    /// The order that the footer states for the bounds of `column`.
    pub fn column_order(&self, column: &Column) -> Option<&ColumnOrder> {
        let orders = self.footer().column_orders.as_deref()?;
        // A list of another length cannot be matched to the columns.
        let is_complete = orders.len() == self.schema().columns().len();
        orders.get(column.index()).filter(|_| is_complete)
    }

    /// Whether the file uses encryption, for its footer or for any column.
    pub fn is_encrypted(&self) -> bool {
        self.footer().encryption_algorithm.is_some()
    }

    /// Whether the footer was decrypted or had its signature checked.
    pub fn is_authenticated(&self) -> bool {
        self.0.decryptor.is_authenticated
    }

    /// Fails if a column's key was given, but does not fit. Otherwise that shows only when the
    /// column is read. A missing key is no failure.
    pub fn check_keys(&self) -> Result<()> {
        self.0.decryptor.check_keys()
    }

    pub(super) fn decryptor(&self) -> &Decryptor {
        &self.0.decryptor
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
    ///
    /// # Errors
    ///
    /// `InvalidInput` if there is no such column.
    pub fn column(&self, column: impl ColumnSelector) -> Result<ColumnReader> {
        let column = self.schema().find(column)?.clone();
        Ok(ColumnReader::new(self.clone(), column, self.row_groups()))
    }

    /// One column in one row group: its metadata, statistics, pages and values.
    pub fn chunk(&self, row_group: usize, column: impl ColumnSelector) -> Result<Chunk> {
        let column = self.schema().find(column)?;
        let (rows, flat) = self.flat_chunk(row_group, column)?;
        Ok(Chunk {
            reader: self.clone(),
            column: column.clone(),
            row_group,
            rows,
            flat: *flat,
        })
    }

    /// The rows of a row group, and what the footer says of `column` in it.
    pub(super) fn flat_chunk(
        &self,
        row_group: usize,
        column: &Column,
    ) -> Result<(u64, &FlatChunk)> {
        let groups = &self.footer().row_groups;
        let Some(group) = groups.get(row_group) else {
            return Err(invalid!(
                "there is no row group {row_group}; the file has {}",
                groups.len()
            ));
        };
        let (expected, actual) = (self.schema().columns().len(), group.columns.len());
        match group.columns.get(column.index()) {
            Some(flat) if expected == actual => Ok((group.num_rows.cast_unsigned(), flat)),
            _ => Err(
                corrupt!("the schema has {expected} columns, but the row group has {actual}")
                    .in_row_group(row_group),
            ),
        }
    }

    pub(super) fn value_type(&self, column: &Column) -> ValueType {
        mapping::decoded_type(column, self.options().check_utf8)
    }

    pub(super) fn recent_dictionaries(&self) -> &RecentDictionaries {
        &self.0.recent_dictionaries
    }

    /// Tells the source what is about to be read, so that a slow one can fetch it in few requests
    /// and ahead of time. `fill` runs only for such a source. Its errors are left to the read.
    pub fn announce(&self, fill: impl Fn(&mut Plan) -> Result<()>) {
        self.0.source.announce(&|| {
            let mut plan = Plan::new();
            _ = fill(&mut plan);
            plan
        });
    }

    /// The options that the file was opened with.
    pub fn options(&self) -> &ReadOptions {
        &self.0.options
    }

    pub(super) fn faults(&self) -> KnownFaults {
        self.0.faults
    }

    /// Where the footer starts.
    pub fn data_end(&self) -> u64 {
        self.0.data_end
    }

    pub(super) fn budget(&self) -> &Budget {
        &self.0.options.memory
    }

    /// The bytes that every chunk could claim without making a great overlap.
    pub(super) fn harmless_size(&self) -> u64 {
        self.0.pages_overlap.harmless
    }

    /// Fails if `size` bytes of pages are part of a great overlap.
    pub(super) fn check_pages_overlap(&self, size: u64) -> Result<()> {
        let sizes = self.flat_chunks().map(|chunk| chunk.total_compressed_size);
        self.0.pages_overlap.check("chunks", size, sizes)
    }

    /// The same for an index or a Bloom filter.
    pub(super) fn check_indexes_overlap(&self, size: u64) -> Result<()> {
        let entries = self
            .flat_chunks()
            .filter_map(|chunk| self.entry(chunk).ok());
        let sizes = entries.flat_map(|entry| {
            let filter = entry
                .meta_data
                .and_then(|metadata| metadata.bloom_filter_length);
            [entry.column_index_length, entry.offset_index_length, filter]
        });
        self.0
            .indexes_overlap
            .check("indexes", size, sizes.flatten().map(i64::from))
    }

    /// The same for a Bloom filter, by the `size` in its own header.
    pub(super) fn check_filters_overlap(&self, chunk: [usize; 2], size: u64) -> Result<()> {
        self.0.indexes_overlap.count("Bloom filters", chunk, size)
    }

    fn flat_chunks(&self) -> impl Iterator<Item = &FlatChunk> {
        self.footer()
            .row_groups
            .iter()
            .flat_map(|group| &group.columns)
    }

    /// The whole of a chunk's entry in the footer.
    pub(super) fn entry(&self, chunk: &FlatChunk) -> Result<ColumnChunk> {
        let mut reservation = self.budget().nothing("the chunk's metadata");
        let entry = reservation.parse(&mut 0, |allow| {
            self.footer().column_chunk_within(chunk, allow)
        })?;
        let mut entry = entry.map_err(|error| Error::thrift(&error, self.data_end()))?;
        self.0.decryptor.reveal(chunk, &mut entry)?;
        Ok(entry)
    }

    /// Reads into a new buffer, which counts against the budget while it lives.
    pub(super) fn read_counted(&self, what: &'static str, range: Range<u64>) -> Result<Bytes> {
        read_counted(&*self.0.source, self.budget(), what, range)
    }

    pub(super) fn is_in_memory(&self) -> bool {
        self.0.source.is_in_memory()
    }

    pub(super) fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> Result<Bytes> {
        read_exactly(&*self.0.source, range, recycled)
    }
}

/// The chunks that the row groups should have. A few empty groups may lack theirs, but not so many
/// that looking for them all takes quadratic time.
fn count_chunks(footer: &Footer, schema: &Schema) -> Result<usize> {
    const MOST_MISSING: usize = 1 << 20;
    let (groups, columns) = (footer.row_groups.len(), schema.columns().len());
    let expected = groups.saturating_mul(columns);
    let actual: usize = footer
        .row_groups
        .iter()
        .map(|group| group.columns.len())
        .sum();
    match expected.saturating_sub(actual) <= MOST_MISSING {
        true => Ok(expected),
        false => Err(corrupt!(
            "{groups} row groups of {columns} columns have only {actual} chunks"
        )),
    }
}

fn read_counted(
    source: &dyn Source,
    budget: &Budget,
    what: &'static str,
    range: Range<u64>,
) -> Result<Bytes> {
    if source.is_in_memory() {
        return read_exactly(source, range, Vec::new());
    }
    let size = usize::try_from(range.end.saturating_sub(range.start)).unwrap_or(usize::MAX);
    let reservation = Counted::reserve(budget, what, size)?;
    let bytes = read_exactly(source, range, Vec::new())?;
    Counted { bytes, reservation }.share()
}

fn read_exactly(source: &dyn Source, range: Range<u64>, recycled: Vec<u8>) -> Result<Bytes> {
    let (start, size) = (range.start, range.end.saturating_sub(range.start));
    let mut result = source.read(range.clone(), recycled);
    while (result.as_ref()).is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {
        result = source.read(range.clone(), Vec::new());
    }
    let bytes = result.and_then(|bytes| match bytes.len() {
        actual if actual as u64 == size => Ok(bytes),
        actual => Err(io::Error::other(format!(
            "asked the source for {size} bytes, got {actual}"
        ))),
    });
    bytes.map_err(|error| match error.kind() {
        io::ErrorKind::OutOfMemory => out_of_memory("the read", size as usize).at(start),
        io::ErrorKind::UnexpectedEof => {
            let cause = format!("the file has shrunk: {size} bytes that it had cannot be read");
            Error::from(io::Error::new(error.kind(), cause)).at(start)
        }
        _ => Error::from(error).at(start),
    })
}

/// Where the footer is, and whether it is encrypted.
fn locate_footer(source: &dyn Source, size: u64) -> Result<(Range<u64>, bool)> {
    let end = size.saturating_sub(Trailer::SIZE as u64);
    let tail = read_exactly(source, end..size, Vec::new())?;
    let Some(trailer) = tail
        .first_chunk()
        .and_then(|&tail| Trailer::decode(tail).ok())
    else {
        return Err(match read_exactly(source, 0..size.min(4), Vec::new())? {
            head if head.is_empty() => corrupt!("not a Parquet file: it is empty"),
            head if head == MAGIC.as_slice() || head == ENCRYPTED_MAGIC.as_slice() => corrupt!(
                "the footer is missing: the file was cut short at {size} bytes, is still being written, or has bytes added"
            ),
            _ => corrupt!("not a Parquet file: it neither starts nor ends with PAR1"),
        });
    };
    let length = trailer.footer_length;
    match trailer.footer_start(size) {
        Some(start) => Ok((start..end, trailer.encrypted)),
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
