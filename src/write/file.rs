//! The layout of a file: chunks, Bloom filters, the page index, the footer.

use std::io::{BufWriter, Write};
use std::mem;

use super::page::to_i32;
use super::structure::Fingerprints;
use super::{EncodedChunk, WriteOptions};
use crate::encryption::{Encryptor, Module, Modules, PageEncryptor};
use crate::error::{corrupt, invalid};
use crate::format::{
    ColumnChunk, ColumnOrder, ENCRYPTED_MAGIC, FileMetaData, KeyValue, MAGIC, RowGroup,
    SortingColumn, Thrift, Trailer,
};
use crate::{Bytes, Result, Schema};

const CREATED_BY: &str = concat!("parqodec version ", env!("CARGO_PKG_VERSION"));

#[derive(Debug)]
pub(super) struct FileWriter<W: Write> {
    sink: BufWriter<W>,
    pub(super) position: i64,
    /// Where the next chunk starts, if some of its pages have been written.
    chunk_start: Option<i64>,
    /// The bytes of those pages, before any encryption.
    chunk_size: usize,
    pub(super) schema: Schema,
    pub(super) metadata: Vec<KeyValue>,
    pub(super) sorting_columns: Option<Vec<SortingColumn>>,
    row_groups: Vec<RowGroup>,
    /// The row group being appended to, and what its last chunk said of its structure.
    open: RowGroup,
    fingerprints: Option<Fingerprints>,
    /// The open row group's Bloom filters, by column.
    bloom_filters: Vec<(usize, Bytes)>,
    /// All indexes of one kind lie together before the footer. Until then, offsets count from here.
    column_indexes: Vec<u8>,
    offset_indexes: Vec<u8>,
    encryptor: Option<Encryptor>,
    page_encryptor: PageEncryptor,
}

impl<W: Write> FileWriter<W> {
    pub(super) fn new(sink: W, schema: Schema, options: &WriteOptions) -> Result<Self> {
        if let Some(column) = schema.columns().iter().find(|it| it.has_oversized_scale()) {
            let physical = column.physical_type();
            let error =
                corrupt!("the DECIMAL's scale is beyond {physical}, so it cannot be written");
            return Err(error.in_column(column));
        }
        let encryptor = (options.encryption.as_ref()).map(|how| Encryptor::new(how, &schema));
        let mut writer = Self {
            encryptor: encryptor.transpose()?,
            page_encryptor: PageEncryptor::new(options.all.checksums),
            sink: BufWriter::with_capacity(64 * 1024, sink),
            position: 0,
            chunk_start: None,
            chunk_size: 0,
            schema,
            metadata: Vec::new(),
            sorting_columns: None,
            row_groups: Vec::new(),
            open: RowGroup::default(),
            fingerprints: None,
            bloom_filters: Vec::new(),
            column_indexes: Vec::new(),
            offset_indexes: Vec::new(),
        };
        writer.write(match writer.encrypts_footer() {
            true => &ENCRYPTED_MAGIC,
            false => &MAGIC,
        })?;
        Ok(writer)
    }

    fn encrypts_footer(&self) -> bool {
        (self.encryptor.as_ref()).is_some_and(|encryptor| encryptor.encrypts_footer)
    }

    /// What encrypts the chunk that will be appended next, unless its column is plain.
    fn modules(&self) -> Option<Modules> {
        (self.encryptor.as_ref()?).chunk(self.row_groups.len(), self.open.columns.len())
    }

    /// Returns where the bytes start.
    fn write(&mut self, bytes: &[u8]) -> Result<i64> {
        let start = self.position;
        self.sink
            .write_all(bytes)
            .map_err(|error| crate::Error::from(error).at(start.cast_unsigned()))?;
        self.position += bytes.len() as i64;
        Ok(start)
    }

    /// Writes bytes of the chunk that will be appended next.
    pub(super) fn write_pages(&mut self, bytes: &[u8]) -> Result<()> {
        self.chunk_start.get_or_insert(self.position);
        self.chunk_size += bytes.len();
        let Some(modules) = self.modules() else {
            return self.write(bytes).map(drop);
        };
        let mut pages = mem::take(&mut self.page_encryptor);
        let result = pages.push(&modules, bytes, &mut |bytes| self.write(bytes).map(drop));
        self.page_encryptor = pages;
        result
    }

    /// Fails while a row group lacks some of its chunks.
    pub(super) fn check_between_row_groups(&self) -> Result<()> {
        match self.open.columns.len() {
            0 => Ok(()),
            appended => Err(invalid!(
                "the row group has only {appended} of its {} chunks",
                self.schema.columns().len()
            )
            .in_row_group(self.row_groups.len())),
        }
    }

    pub(super) fn append(&mut self, chunk: EncodedChunk) -> Result<()> {
        let (column, row_group) = (chunk.column.clone(), self.row_groups.len());
        (self
            .check_fits(&chunk)
            .and_then(|()| self.write_chunk(chunk)))
        .map_err(|error| error.in_column(&column).in_row_group(row_group))
    }

    fn check_fits(&self, chunk: &EncodedChunk) -> Result<()> {
        let (columns, index) = (self.schema.columns(), self.open.columns.len());
        let Some(expected) = columns.get(index) else {
            return Err(invalid!("the schema has no columns"));
        };
        let given = &chunk.column;
        let same = given.field() == expected.field()
            && given.path() == expected.path()
            && given.max_definition_level() == expected.max_definition_level()
            && given.repeated_definition_levels() == expected.repeated_definition_levels();
        if !same {
            return Err(invalid!(
                "the next chunk must be of column {index}, {}, as the schema has it",
                expected.path()
            ));
        }
        let (rows, values) = (chunk.rows, chunk.metadata.num_values.cast_unsigned());
        if values < rows || values > rows && (rows == 0 || given.max_repetition_level() == 0) {
            return Err(invalid!(
                "{values} values and nulls cannot make {rows} rows"
            ));
        }
        let Some(before) = index.checked_sub(1).map(|before| columns[before].path()) else {
            return Ok(());
        };
        if chunk.rows != self.open.num_rows.cast_unsigned() {
            return Err(invalid!(
                "the column has {} rows, but {before} has {}",
                chunk.rows,
                self.open.num_rows
            ));
        }
        match (self.fingerprints, chunk.fingerprints) {
            (Some([_, theirs]), Some([ours, _])) if theirs != ours => Err(invalid!(
                "the levels disagree with those of {before} on the nulls or list lengths of a group that they share"
            )),
            _ => Ok(()),
        }
    }

    fn write_chunk(&mut self, chunk: EncodedChunk) -> Result<()> {
        self.fingerprints = chunk.fingerprints;
        self.open.num_rows =
            i64::try_from(chunk.rows).map_err(|_| invalid!("{} rows are too many", chunk.rows))?;
        let entry = match chunk.rows {
            0 => {
                // Pages without rows belong to no chunk.
                (self.chunk_start, self.chunk_size) = (None, 0);
                ColumnChunk::default()
            }
            _ => self.place(chunk)?,
        };
        self.open.columns.push(entry);
        if self.open.columns.len() < self.schema.columns().len() {
            return Ok(());
        }
        let mut group = mem::take(&mut self.open);
        for (column, filter) in mem::take(&mut self.bloom_filters) {
            if let Some(metadata) = &mut group.columns[column].meta_data {
                metadata.bloom_filter_length = Some(to_i32(filter.len(), "bytes")?);
                metadata.bloom_filter_offset = Some(self.write(&filter)?);
            }
        }
        // Some readers fail on an empty row group.
        if group.num_rows > 0 {
            group.sorting_columns.clone_from(&self.sorting_columns);
            self.row_groups.push(group);
        }
        Ok(())
    }

    /// Writes the pages, keeps the indexes for later, and returns the footer's entry.
    fn place(&mut self, mut chunk: EncodedChunk) -> Result<ColumnChunk> {
        let mut metadata = chunk.metadata;
        for blocks in &mut chunk.pages {
            blocks.drain(&mut |bytes| self.write_pages(bytes))?;
        }
        if mem::take(&mut self.chunk_size) != chunk.size {
            return Err(invalid!(
                "the pages that were pushed are not those of the next chunk"
            ));
        }
        let modules = self.modules();
        if let Some(modules) = &modules {
            let index = chunk.offset_index.as_mut();
            chunk.dictionary_size = self.page_encryptor.finish(&mut metadata, index)?;
            if let Some(filter) = &mut chunk.bloom_filter {
                *filter = Encryptor::bloom_filter(modules, filter)?.into();
            }
        }
        let start = self.chunk_start.take().unwrap_or(self.position);
        metadata.data_page_offset = start + chunk.dictionary_size as i64;
        metadata.dictionary_page_offset = (chunk.dictionary_size > 0).then_some(start);
        (metadata.bloom_filter_offset, metadata.bloom_filter_length) = (None, None);
        self.bloom_filters.extend(
            chunk
                .bloom_filter
                .map(|filter| (self.open.columns.len(), filter)),
        );

        let group = &mut self.open;
        group.file_offset.get_or_insert(start);
        group.total_byte_size = group
            .total_byte_size
            .saturating_add(metadata.total_uncompressed_size);
        *group.total_compressed_size.get_or_insert(0) += self.position - start;

        let mut entry = ColumnChunk::default();
        if let Some(mut index) = chunk.offset_index {
            for page in &mut index.page_locations {
                page.offset = page.offset.saturating_add(metadata.data_page_offset);
            }
            (entry.offset_index_offset, entry.offset_index_length) = stash(
                &index,
                Module::OffsetIndex,
                modules.as_ref(),
                &mut self.offset_indexes,
            )?;
            if let Some(index) = &chunk.column_index {
                (entry.column_index_offset, entry.column_index_length) = stash(
                    index,
                    Module::ColumnIndex,
                    modules.as_ref(),
                    &mut self.column_indexes,
                )?;
            }
        }
        entry.meta_data = Some(metadata);
        Ok(entry)
    }

    pub(super) fn finish(mut self, orders: Vec<ColumnOrder>) -> Result<W> {
        self.check_between_row_groups()?;
        let indexes = [
            mem::take(&mut self.column_indexes),
            mem::take(&mut self.offset_indexes),
        ];
        let (column_indexes, offset_indexes) = (self.write(&indexes[0])?, self.write(&indexes[1])?);
        for entry in self
            .row_groups
            .iter_mut()
            .flat_map(|group| &mut group.columns)
        {
            entry.column_index_offset = entry.column_index_offset.map(|at| at + column_indexes);
            entry.offset_index_offset = entry.offset_index_offset.map(|at| at + offset_indexes);
        }
        let footer = FileMetaData {
            version: 1,
            schema: self.schema.to_elements(),
            num_rows: self
                .row_groups
                .iter()
                .fold(0, |rows, group| group.num_rows.saturating_add(rows)),
            row_groups: mem::take(&mut self.row_groups),
            key_value_metadata: Some(mem::take(&mut self.metadata))
                .filter(|pairs| !pairs.is_empty()),
            created_by: Some(CREATED_BY.into()),
            column_orders: Some(orders),
            ..FileMetaData::default()
        };
        let mut bytes = Vec::new();
        match &self.encryptor {
            Some(encryptor) => bytes = encryptor.footer(footer, &self.schema)?,
            None => footer.encode(&mut bytes),
        }
        let footer_length = to_i32(bytes.len(), "bytes of footer")?.cast_unsigned();
        bytes.extend(
            Trailer {
                footer_length,
                encrypted: self.encrypts_footer(),
            }
            .encode(),
        );
        let written = self.write(&bytes).and_then(|_| Ok(self.sink.flush()?));
        // Dropped whole, the buffer would try again, and could complete a file that was reported
        // as failed.
        let (sink, _) = self.sink.into_parts();
        written.map(|()| sink)
    }
}

/// Appends `index` to `indexes`, and returns its offset there and its length.
fn stash(
    index: &impl Thrift,
    module: Module,
    modules: Option<&Modules>,
    indexes: &mut Vec<u8>,
) -> Result<(Option<i64>, Option<i32>)> {
    let start = indexes.len();
    match modules {
        Some(modules) => modules.encrypt_thrift(module, index, indexes)?,
        None => index.encode(indexes),
    }
    Ok((
        Some(start as i64),
        Some(to_i32(indexes.len() - start, "bytes of index")?),
    ))
}
