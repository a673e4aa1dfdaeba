//! The footer in full: the file, its row groups and their column chunks.

use bstr::BString;

use super::{
    ColumnCryptoMetaData, ColumnOrder, Encoding, EncryptionAlgorithm, GeospatialStatistics,
    PageType, SchemaElement, SizeStatistics, Statistics, Type,
};
use crate::thrift::{thrift_enum, thrift_struct};

thrift_struct! {
    /// A whole footer. To open a file, [`Footer`](crate::Footer) is faster and smaller.
    ///
    /// A decoded [`ColumnChunk`] takes about 700 bytes and an encoded one as little as one, so
    /// prefer `Footer` for untrusted input too.
    struct FileMetaData {
        /// 1 or 2. It does not tell which features the file uses.
        1: required version: i32;
        /// The schema's nodes in depth-first order, from the root.
        2: required schema: Vec<SchemaElement>;
        /// The rows of all the row groups together.
        3: required num_rows: i64;
        /// The row groups, in row order.
        4: required row_groups: Vec<RowGroup>;
        /// Whatever the application stored.
        5: optional key_value_metadata: Vec<KeyValue>;
        /// The writer's name and version.
        6: optional created_by: String;
        /// For each leaf, the order of its bounds.
        7: optional column_orders: Vec<ColumnOrder>;
        /// The cipher of an encrypted file whose footer is plain text.
        8: optional encryption_algorithm: EncryptionAlgorithm;
        /// What a reader needs to look up the key that signed such a footer.
        9: optional footer_signing_key_metadata: Vec<u8>;
    }

    /// A run of rows, stored column by column.
    struct RowGroup {
        /// One chunk per leaf, in schema order.
        1: required columns: Vec<ColumnChunk>;
        /// The size of the chunks before compression.
        2: required total_byte_size: i64;
        /// The number of rows.
        3: required num_rows: i64;
        /// What the rows are sorted by, most significant first.
        4: optional sorting_columns: Vec<SortingColumn>;
        /// Where the group's first page starts.
        5: optional file_offset: i64;
        /// The size of the chunks as stored.
        6: optional total_compressed_size: i64;
        /// The group's index in the file, which encryption authenticates.
        7: optional ordinal: i16;
    }

    /// One column of one row group.
    struct ColumnChunk {
        /// Another file that holds the pages, as in a summary file.
        1: optional file_path: String;
        /// Deprecated, and unreliable in real files. Write 0.
        2: expected file_offset: i64;
        /// The chunk's description. Only encryption is a reason to leave it out.
        3: optional meta_data: ColumnMetaData;
        /// Where its [`OffsetIndex`](crate::OffsetIndex) starts.
        4: optional offset_index_offset: i64;
        /// The size of its offset index.
        5: optional offset_index_length: i32;
        /// Where its [`ColumnIndex`](crate::ColumnIndex) starts.
        6: optional column_index_offset: i64;
        /// The size of its column index.
        7: optional column_index_length: i32;
        /// Which key encrypts it, if any does.
        8: optional crypto_metadata: ColumnCryptoMetaData;
        /// Its [`ColumnMetaData`] as ciphertext.
        9: optional encrypted_column_metadata: Vec<u8>;
    }

    /// Where a chunk's pages lie and what is in them.
    struct ColumnMetaData {
        /// The physical type.
        1: required r#type: Type;
        /// Every encoding that the pages use, for levels too.
        2: expected encodings: Vec<Encoding>;
        /// The names from below the root down to the column.
        3: expected path_in_schema: Vec<String>;
        /// How the pages are compressed.
        4: required codec: CompressionCodec;
        /// The number of level entries, so nulls count.
        5: required num_values: i64;
        /// The size of the pages before compression, with their headers.
        6: required total_uncompressed_size: i64;
        /// The size of the pages as stored, with their headers.
        7: required total_compressed_size: i64;
        /// Whatever the application stored.
        8: optional key_value_metadata: Vec<KeyValue>;
        /// Where the header of the first data page starts.
        9: required data_page_offset: i64;
        /// Where an index page starts.
        10: optional index_page_offset: i64;
        /// Where the header of the dictionary page starts.
        11: optional dictionary_page_offset: i64;
        /// Bounds and counts for the whole chunk.
        12: optional statistics: Statistics;
        /// How many pages there are of each type and encoding.
        13: optional encoding_stats: Vec<PageEncodingStats>;
        /// Where its [`BloomFilterHeader`](crate::BloomFilterHeader) starts.
        14: optional bloom_filter_offset: i64;
        /// The size of that header and its bit set together.
        15: optional bloom_filter_length: i32;
        /// Figures from which to estimate the decoded size.
        16: optional size_statistics: SizeStatistics;
        /// The bounds of a geometry or geography column.
        17: optional geospatial_statistics: GeospatialStatistics;
    }

    /// An entry of application metadata. It is declared as text, but real files store any bytes.
    #[derive(Eq)]
    struct KeyValue {
        /// The key, which need not be unique.
        1: required key: BString;
        /// The value.
        2: optional value: BString;
    }

    /// One key of a row group's sort order.
    #[derive(Eq)]
    struct SortingColumn {
        /// The column's index among the leaves.
        1: required column_idx: i32;
        /// Whether greater values come first.
        2: required descending: bool;
        /// Whether nulls come before the values.
        3: required nulls_first: bool;
    }

    /// How many pages of a chunk share a type and an encoding.
    #[derive(Eq)]
    struct PageEncodingStats {
        /// Their type.
        1: required page_type: PageType;
        /// The encoding of their values.
        2: required encoding: Encoding;
        /// How many there are.
        3: required count: i32;
    }
}

thrift_enum! {
    /// How the bodies of pages are compressed.
    enum CompressionCodec {
        /// Not at all.
        UNCOMPRESSED = 0;
        /// A raw Snappy block.
        SNAPPY = 1;
        /// One or more gzip members.
        GZIP = 2;
        /// LZO.
        LZO = 3;
        /// Brotli.
        BROTLI = 4;
        /// Deprecated: LZ4 in a framing that writers disagree on.
        LZ4 = 5;
        /// Zstandard.
        ZSTD = 6;
        /// A raw LZ4 block.
        LZ4_RAW = 7;
    }
}

impl<K: Into<BString>, V: Into<BString>> From<(K, V)> for KeyValue {
    fn from((key, value): (K, V)) -> Self {
        Self {
            key: key.into(),
            value: Some(value.into()),
        }
    }
}
