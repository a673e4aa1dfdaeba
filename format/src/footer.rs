//! The footer, with its column chunks flattened.

use std::fmt;

use bytes::Bytes;

use crate::error::{Cause, Error, Result};
use crate::thrift::{
    Allow, Reader, Struct, Thrift, Value, Visitor, WireType, read_list, read_struct,
};
use crate::types::*;

/// A [`FileMetaData`] that allocates nothing per column chunk: the fast way to open a file.
///
/// Each chunk is cut down to what locates and decodes its pages. The rest, such as statistics,
/// stays encoded until [`Footer::column_chunk`] is asked for it.
///
/// ```
/// use parqodec_format::*;
///
/// let statistics = Some(Statistics { null_count: Some(3), ..Default::default() });
/// let meta_data = Some(ColumnMetaData { num_values: 10, statistics, ..Default::default() });
/// let columns = vec![ColumnChunk { meta_data, ..Default::default() }];
/// let row_groups = vec![RowGroup { columns: columns.clone(), ..Default::default() }];
/// let mut bytes = Vec::new();
/// FileMetaData { row_groups, ..Default::default() }.encode(&mut bytes);
///
/// let footer = Footer::decode(bytes.into())?;
/// let chunk = &footer.row_groups[0].columns[0];
/// assert_eq!(chunk.num_values, 10);
/// assert_eq!(footer.column_chunk(chunk)?, columns[0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Footer {
    /// See [`FileMetaData::version`].
    pub version: i32,
    /// See [`FileMetaData::schema`].
    pub schema: Vec<SchemaElement>,
    /// See [`FileMetaData::num_rows`].
    pub num_rows: i64,
    /// See [`FileMetaData::row_groups`].
    pub row_groups: Vec<FlatRowGroup>,
    /// See [`FileMetaData::key_value_metadata`].
    pub key_value_metadata: Option<Vec<KeyValue>>,
    /// See [`FileMetaData::created_by`].
    pub created_by: Option<String>,
    /// See [`FileMetaData::column_orders`].
    pub column_orders: Option<Vec<ColumnOrder>>,
    /// See [`FileMetaData::encryption_algorithm`].
    pub encryption_algorithm: Option<EncryptionAlgorithm>,
    /// See [`FileMetaData::footer_signing_key_metadata`].
    pub footer_signing_key_metadata: Option<Vec<u8>>,
    bytes: Bytes,
    size: usize,
}

/// A [`RowGroup`] in a [`Footer`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FlatRowGroup {
    /// See [`RowGroup::columns`].
    pub columns: Vec<FlatChunk>,
    /// See [`RowGroup::total_byte_size`].
    pub total_byte_size: i64,
    /// See [`RowGroup::num_rows`].
    pub num_rows: i64,
    /// See [`RowGroup::sorting_columns`].
    pub sorting_columns: Option<Vec<SortingColumn>>,
    /// See [`RowGroup::file_offset`].
    pub file_offset: Option<i64>,
    /// See [`RowGroup::total_compressed_size`].
    pub total_compressed_size: Option<i64>,
    /// See [`RowGroup::ordinal`].
    pub ordinal: Option<i16>,
}

/// What it takes to read the pages of a [`ColumnChunk`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FlatChunk {
    /// The physical type.
    pub r#type: Type,
    /// See [`ColumnMetaData::codec`].
    pub codec: CompressionCodec,
    /// See [`ColumnMetaData::num_values`].
    pub num_values: i64,
    /// See [`ColumnMetaData::total_uncompressed_size`].
    pub total_uncompressed_size: i64,
    /// See [`ColumnMetaData::total_compressed_size`].
    pub total_compressed_size: i64,
    /// Where the pages start: the lower of [`ColumnMetaData::dictionary_page_offset`] and
    /// [`ColumnMetaData::data_page_offset`] that is above 0, or else 0. Writers use 0 for "none"
    /// in either, and some let the latter miss its page.
    pub first_page_offset: i64,
    /// Whether the chunk has [`ColumnChunk::meta_data`]. Without it, the fields above are 0.
    pub has_meta_data: bool,
    /// Whether [`ColumnChunk::file_path`] is present and not empty.
    pub has_file_path: bool,
    /// Whether the chunk has crypto metadata or encrypted column metadata.
    pub is_encrypted: bool,
    position: u32,
}

const _: () = assert!(size_of::<FlatChunk>() <= 48);

impl FlatChunk {
    /// Where the chunk's entry starts in [`Footer::bytes`].
    pub fn position(&self) -> usize {
        self.position as usize
    }

    /// Takes the fields of `metadata`, such as that of [`ColumnChunk::encrypted_column_metadata`].
    #[doc(hidden)]
    pub fn set_meta_data(&mut self, metadata: &ColumnMetaData) {
        let dictionary = metadata.dictionary_page_offset.unwrap_or(0);
        *self = Self {
            r#type: metadata.r#type,
            codec: metadata.codec,
            num_values: metadata.num_values,
            total_uncompressed_size: metadata.total_uncompressed_size,
            total_compressed_size: metadata.total_compressed_size,
            first_page_offset: first_offset([metadata.data_page_offset, dictionary]),
            has_meta_data: true,
            ..*self
        };
    }
}

#[inline(always)]
fn first_offset(offsets: [i64; 2]) -> i64 {
    let given = offsets.into_iter().filter(|&offset| offset > 0);
    given.min().unwrap_or(0)
}

impl Footer {
    /// Reads a footer, and fails exactly where decoding a [`FileMetaData`] would: the parts left
    /// encoded are checked too.
    ///
    /// Other bytes may follow, as a signature does in an encrypted file with a plaintext footer.
    /// The whole must be under 4 GiB, as every length that a trailer can state is.
    pub fn decode(bytes: Bytes) -> Result<Self> {
        Self::decode_within(bytes, &|_| true)
    }

    /// As [`Footer::decode`], but fails where `allow` refuses an allocation.
    pub fn decode_within(bytes: Bytes, allow: Allow<'_>) -> Result<Self> {
        if u32::try_from(bytes.len()).is_err() {
            let error = Error::new(Cause::LengthTooLarge(bytes.len() as u64), 0);
            return Err(error.within(FileMetaData::DESCRIPTION, None));
        }
        let mut parts = Split::<FileMetaData, FlatRowGroup>::default();
        let mut reader = Reader::new(&bytes, 0, &allow);
        FileMetaData::walk(&mut reader, &mut parts)?;
        let size = reader.position();
        let Split { rest, flat } = parts;
        Ok(Self {
            version: rest.version,
            schema: rest.schema,
            num_rows: rest.num_rows,
            row_groups: flat,
            key_value_metadata: rest.key_value_metadata,
            created_by: rest.created_by,
            column_orders: rest.column_orders,
            encryption_algorithm: rest.encryption_algorithm,
            footer_signing_key_metadata: rest.footer_signing_key_metadata,
            bytes,
            size,
        })
    }

    /// The bytes that follow the Thrift, such as the signature of an encrypted file's footer.
    pub fn rest(&self) -> &[u8] {
        self.bytes.get(self.size..).unwrap_or_default()
    }

    /// Decodes one chunk in full. This cannot fail for a chunk of this footer.
    pub fn column_chunk(&self, chunk: &FlatChunk) -> Result<ColumnChunk> {
        self.column_chunk_within(chunk, &|_| true)
    }

    /// As [`Footer::column_chunk`], but fails where `allow` refuses an allocation.
    pub fn column_chunk_within(&self, chunk: &FlatChunk, allow: Allow<'_>) -> Result<ColumnChunk> {
        let mut full = ColumnChunk::default();
        full.read(
            &mut Reader::new(&self.bytes, chunk.position as usize, &allow),
            WireType::Struct,
        )?;
        Ok(full)
    }

    /// The bytes given to [`Footer::decode`].
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }
}

/// Leaves out the encoded bytes, which can run to megabytes.
impl fmt::Debug for Footer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Footer")
            .field("version", &self.version)
            .field("schema", &self.schema)
            .field("num_rows", &self.num_rows)
            .field("row_groups", &self.row_groups)
            .field("key_value_metadata", &self.key_value_metadata)
            .field("created_by", &self.created_by)
            .field("column_orders", &self.column_orders)
            .field("encryption_algorithm", &self.encryption_algorithm)
            .field(
                "footer_signing_key_metadata",
                &self.footer_signing_key_metadata,
            )
            .finish_non_exhaustive()
    }
}

/// A struct read as usual, except that one of its lists goes to `flat`.
#[derive(Default)]
struct Split<S, T> {
    rest: S,
    flat: Vec<T>,
}

impl Visitor<FileMetaData> for Split<FileMetaData, FlatRowGroup> {
    #[inline(always)]
    fn field<const ID: i16, T: Value>(
        &mut self,
        reader: &mut Reader<'_>,
        wire: WireType,
    ) -> Result<()> {
        type Id = <FileMetaData as Struct>::Id;
        match ID {
            Id::row_groups => read_list(&mut self.flat, reader, read_row_group),
            _ => self.rest.field::<ID, T>(reader, wire),
        }
    }
}

fn read_row_group(group: &mut FlatRowGroup, reader: &mut Reader<'_>, _: WireType) -> Result<()> {
    let mut parts = Split::<RowGroup, FlatChunk>::default();
    read_struct(reader, &mut parts)?;
    let Split { rest, flat } = parts;
    *group = FlatRowGroup {
        columns: flat,
        total_byte_size: rest.total_byte_size,
        num_rows: rest.num_rows,
        sorting_columns: rest.sorting_columns,
        file_offset: rest.file_offset,
        total_compressed_size: rest.total_compressed_size,
        ordinal: rest.ordinal,
    };
    Ok(())
}

impl Visitor<RowGroup> for Split<RowGroup, FlatChunk> {
    #[inline(always)]
    fn field<const ID: i16, T: Value>(
        &mut self,
        reader: &mut Reader<'_>,
        wire: WireType,
    ) -> Result<()> {
        type Id = <RowGroup as Struct>::Id;
        match ID {
            Id::columns => read_list(
                &mut self.flat,
                reader,
                #[inline(always)]
                |chunk, reader, _| {
                    // `Footer::decode` has checked that every position fits.
                    chunk.position = reader.position() as u32;
                    ColumnChunk::walk(reader, chunk)
                },
            ),
            _ => self.rest.field::<ID, T>(reader, wire),
        }
    }
}

impl Visitor<ColumnChunk> for FlatChunk {
    #[inline(always)]
    fn field<const ID: i16, T: Value>(
        &mut self,
        reader: &mut Reader<'_>,
        wire: WireType,
    ) -> Result<()> {
        type Id = <ColumnChunk as Struct>::Id;
        match ID {
            Id::file_path => {
                self.has_file_path = !reader.binary()?.is_empty();
                Ok(())
            }
            Id::meta_data => {
                self.has_meta_data = true;
                let mut parts = FlatMetaData {
                    chunk: self,
                    offsets: [0; 2],
                };
                ColumnMetaData::walk(reader, &mut parts)?;
                self.first_page_offset = first_offset(parts.offsets);
                Ok(())
            }
            Id::crypto_metadata | Id::encrypted_column_metadata => {
                self.is_encrypted = true;
                T::check(reader, wire)
            }
            _ => T::check(reader, wire),
        }
    }
}

struct FlatMetaData<'a> {
    chunk: &'a mut FlatChunk,
    offsets: [i64; 2],
}

impl Visitor<ColumnMetaData> for FlatMetaData<'_> {
    #[inline(always)]
    fn field<const ID: i16, T: Value>(
        &mut self,
        reader: &mut Reader<'_>,
        wire: WireType,
    ) -> Result<()> {
        type Id = <ColumnMetaData as Struct>::Id;
        match ID {
            Id::r#type => self.chunk.r#type.read(reader, wire),
            Id::codec => self.chunk.codec.read(reader, wire),
            Id::num_values => self.chunk.num_values.read(reader, wire),
            Id::total_uncompressed_size => self.chunk.total_uncompressed_size.read(reader, wire),
            Id::total_compressed_size => self.chunk.total_compressed_size.read(reader, wire),
            Id::data_page_offset => self.offsets[0].read(reader, wire),
            Id::dictionary_page_offset => self.offsets[1].read(reader, wire),
            _ => T::check(reader, wire),
        }
    }
}
