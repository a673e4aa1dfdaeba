//! The ids, names and types of `parquet.thrift`, stated apart from the library's declarations.

use std::fmt::Debug;

use parqodec_format::*;

/// Decodes bytes to the value's `Debug` text, its encoding, and the count of bytes taken.
type Transcode = fn(&[u8]) -> Result<(String, Vec<u8>, usize), Error>;

/// A struct or union of the specification, beside the library's type of that name.
#[derive(Debug)]
pub(crate) struct Struct {
    pub(crate) name: &'static str,
    fields: &'static str,
    pub(crate) description: &'static StructDescription,
    pub(crate) transcode: Transcode,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Field {
    pub(crate) id: i16,
    pub(crate) name: &'static str,
    /// A base type, a declared type, or `[T]` for a list.
    pub(crate) kind: &'static str,
    /// `!` required, `~` required but forgiven, `?` optional, `|` a member of a union.
    pub(crate) mark: &'static str,
}

/// An enum of the specification, beside the library's type of that name.
pub(crate) struct Enum {
    pub(crate) name: &'static str,
    values: &'static str,
    pub(crate) description: &'static EnumDescription,
}

impl Struct {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        STRUCTS.iter().find(|known| known.name == name)
    }

    pub(crate) fn fields(&self) -> Vec<Field> {
        let parse = |text: &'static str| {
            let (text, mark) = text.split_at(text.len() - 1);
            let [id, name, kind] = text.split(':').collect::<Vec<_>>().try_into().unwrap();
            Field {
                id: id.parse().unwrap(),
                name,
                kind,
                mark,
            }
        };
        self.fields.split_whitespace().map(parse).collect()
    }

    pub(crate) fn is_union(&self) -> bool {
        self.fields.ends_with('|')
    }
}

impl Enum {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        ENUMS.iter().find(|known| known.name == name)
    }

    pub(crate) fn values(&self) -> Vec<(i32, &'static str)> {
        let pairs = self
            .values
            .split_whitespace()
            .map(|text| text.split_once('=').unwrap());
        pairs
            .map(|(number, name)| (number.parse().unwrap(), name))
            .collect()
    }
}

/// The element type of a list type.
pub(crate) fn element(kind: &str) -> Option<&str> {
    kind.strip_prefix('[')?.strip_suffix(']')
}

pub(crate) fn encoded(value: &impl Thrift) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}

fn transcode<T: Thrift + Debug>(bytes: &[u8]) -> Result<(String, Vec<u8>, usize), Error> {
    let (value, length) = T::decode(bytes)?;
    Ok((format!("{value:?}"), encoded(&value), length))
}

macro_rules! structs {
    ($($name:ident $fields:literal)*) => {
        pub(crate) static STRUCTS: &[Struct] = &[$(Struct {
            name: stringify!($name),
            fields: $fields,
            description: $name::DESCRIPTION,
            transcode: transcode::<$name>,
        }),*];
    };
}

macro_rules! enums {
    ($($name:ident $values:literal)*) => {
        pub(crate) static ENUMS: &[Enum] = &[$(Enum {
            name: stringify!($name),
            values: $values,
            description: $name::DESCRIPTION,
        }),*];
    };
}

structs! {
    SizeStatistics "1:unencoded_byte_array_data_bytes:i64? 2:repetition_level_histogram:[i64]?
        3:definition_level_histogram:[i64]?"
    BoundingBox "1:xmin:double! 2:xmax:double! 3:ymin:double! 4:ymax:double! 5:zmin:double?
        6:zmax:double? 7:mmin:double? 8:mmax:double?"
    GeospatialStatistics "1:bbox:BoundingBox? 2:geospatial_types:[i32]?"
    Statistics "1:max:binary? 2:min:binary? 3:null_count:i64? 4:distinct_count:i64?
        5:max_value:binary? 6:min_value:binary? 7:is_max_value_exact:bool?
        8:is_min_value_exact:bool? 9:nan_count:i64?"
    StringType ""
    UUIDType ""
    MapType ""
    ListType ""
    EnumType ""
    DateType ""
    Float16Type ""
    NullType ""
    DecimalType "1:scale:i32! 2:precision:i32!"
    MilliSeconds ""
    MicroSeconds ""
    NanoSeconds ""
    TimeUnit "1:Millis:MilliSeconds| 2:Micros:MicroSeconds| 3:Nanos:NanoSeconds|"
    TimestampType "1:is_adjusted_to_utc:bool! 2:unit:TimeUnit!"
    TimeType "1:is_adjusted_to_utc:bool! 2:unit:TimeUnit!"
    IntType "1:bit_width:i8! 2:is_signed:bool!"
    JsonType ""
    BsonType ""
    VariantType "1:specification_version:i8?"
    GeometryType "1:crs:string?"
    GeographyType "1:crs:string? 2:algorithm:EdgeInterpolationAlgorithm?"
    FileType ""
    LogicalType "1:String:StringType| 2:Map:MapType| 3:List:ListType| 4:Enum:EnumType|
        5:Decimal:DecimalType| 6:Date:DateType| 7:Time:TimeType|
        8:Timestamp:TimestampType| 10:Integer:IntType| 11:Unknown:NullType|
        12:Json:JsonType| 13:Bson:BsonType| 14:Uuid:UUIDType| 15:Float16:Float16Type|
        16:Variant:VariantType| 17:Geometry:GeometryType| 18:Geography:GeographyType|
        19:File:FileType|"
    SchemaElement "1:type:Type? 2:type_length:i32? 3:repetition_type:FieldRepetitionType?
        4:name:string! 5:num_children:i32? 6:converted_type:ConvertedType?
        7:scale:i32? 8:precision:i32? 9:field_id:i32? 10:logical_type:LogicalType?"
    DataPageHeader "1:num_values:i32! 2:encoding:Encoding! 3:definition_level_encoding:Encoding!
        4:repetition_level_encoding:Encoding! 5:statistics:Statistics?"
    IndexPageHeader ""
    DictionaryPageHeader "1:num_values:i32! 2:encoding:Encoding! 3:is_sorted:bool?"
    DataPageHeaderV2 "1:num_values:i32! 2:num_nulls:i32! 3:num_rows:i32! 4:encoding:Encoding!
        5:definition_levels_byte_length:i32! 6:repetition_levels_byte_length:i32!
        7:is_compressed:bool? 8:statistics:Statistics?"
    SplitBlockAlgorithm ""
    BloomFilterAlgorithm "1:Block:SplitBlockAlgorithm|"
    XxHash ""
    BloomFilterHash "1:XxHash:XxHash|"
    Uncompressed ""
    BloomFilterCompression "1:Uncompressed:Uncompressed|"
    BloomFilterHeader "1:num_bytes:i32! 2:algorithm:BloomFilterAlgorithm!
        3:hash:BloomFilterHash! 4:compression:BloomFilterCompression!"
    PageHeader "1:type:PageType! 2:uncompressed_page_size:i32! 3:compressed_page_size:i32!
        4:crc:i32? 5:data_page_header:DataPageHeader?
        6:index_page_header:IndexPageHeader?
        7:dictionary_page_header:DictionaryPageHeader?
        8:data_page_header_v2:DataPageHeaderV2?"
    KeyValue "1:key:string! 2:value:string?"
    SortingColumn "1:column_idx:i32! 2:descending:bool! 3:nulls_first:bool!"
    PageEncodingStats "1:page_type:PageType! 2:encoding:Encoding! 3:count:i32!"
    ColumnMetaData "1:type:Type! 2:encodings:[Encoding]~ 3:path_in_schema:[string]~
        4:codec:CompressionCodec! 5:num_values:i64! 6:total_uncompressed_size:i64!
        7:total_compressed_size:i64! 8:key_value_metadata:[KeyValue]?
        9:data_page_offset:i64! 10:index_page_offset:i64?
        11:dictionary_page_offset:i64? 12:statistics:Statistics?
        13:encoding_stats:[PageEncodingStats]? 14:bloom_filter_offset:i64?
        15:bloom_filter_length:i32? 16:size_statistics:SizeStatistics?
        17:geospatial_statistics:GeospatialStatistics?"
    EncryptionWithFooterKey ""
    EncryptionWithColumnKey "1:path_in_schema:[string]! 2:key_metadata:binary?"
    ColumnCryptoMetaData "1:EncryptionWithFooterKey:EncryptionWithFooterKey|
        2:EncryptionWithColumnKey:EncryptionWithColumnKey|"
    ColumnChunk "1:file_path:string? 2:file_offset:i64~ 3:meta_data:ColumnMetaData?
        4:offset_index_offset:i64? 5:offset_index_length:i32?
        6:column_index_offset:i64? 7:column_index_length:i32?
        8:crypto_metadata:ColumnCryptoMetaData? 9:encrypted_column_metadata:binary?"
    RowGroup "1:columns:[ColumnChunk]! 2:total_byte_size:i64! 3:num_rows:i64!
        4:sorting_columns:[SortingColumn]? 5:file_offset:i64? 6:total_compressed_size:i64?
        7:ordinal:i16?"
    TypeDefinedOrder ""
    IEEE754TotalOrder ""
    Int96TimestampOrder ""
    ColumnOrder "1:TypeOrder:TypeDefinedOrder| 2:Ieee754TotalOrder:IEEE754TotalOrder|
        3:Int96TimestampOrder:Int96TimestampOrder|"
    PageLocation "1:offset:i64! 2:compressed_page_size:i32! 3:first_row_index:i64!"
    OffsetIndex "1:page_locations:[PageLocation]! 2:unencoded_byte_array_data_bytes:[i64]?"
    ColumnIndex "1:null_pages:[bool]! 2:min_values:[binary]! 3:max_values:[binary]!
        4:boundary_order:BoundaryOrder! 5:null_counts:[i64]?
        6:repetition_level_histograms:[i64]? 7:definition_level_histograms:[i64]?
        8:nan_counts:[i64]?"
    AesGcmV1 "1:aad_prefix:binary? 2:aad_file_unique:binary? 3:supply_aad_prefix:bool?"
    AesGcmCtrV1 "1:aad_prefix:binary? 2:aad_file_unique:binary? 3:supply_aad_prefix:bool?"
    EncryptionAlgorithm "1:AesGcmV1:AesGcmV1| 2:AesGcmCtrV1:AesGcmCtrV1|"
    FileMetaData "1:version:i32! 2:schema:[SchemaElement]! 3:num_rows:i64!
        4:row_groups:[RowGroup]! 5:key_value_metadata:[KeyValue]? 6:created_by:string?
        7:column_orders:[ColumnOrder]? 8:encryption_algorithm:EncryptionAlgorithm?
        9:footer_signing_key_metadata:binary?"
    FileCryptoMetaData "1:encryption_algorithm:EncryptionAlgorithm! 2:key_metadata:binary?"
}

enums! {
    Type "0=BOOLEAN 1=INT32 2=INT64 3=INT96 4=FLOAT 5=DOUBLE 6=BYTE_ARRAY 7=FIXED_LEN_BYTE_ARRAY"
    ConvertedType "0=UTF8 1=MAP 2=MAP_KEY_VALUE 3=LIST 4=ENUM 5=DECIMAL 6=DATE 7=TIME_MILLIS
        8=TIME_MICROS 9=TIMESTAMP_MILLIS 10=TIMESTAMP_MICROS 11=UINT_8 12=UINT_16
        13=UINT_32 14=UINT_64 15=INT_8 16=INT_16 17=INT_32 18=INT_64 19=JSON 20=BSON
        21=INTERVAL"
    FieldRepetitionType "0=REQUIRED 1=OPTIONAL 2=REPEATED"
    EdgeInterpolationAlgorithm "0=SPHERICAL 1=VINCENTY 2=THOMAS 3=ANDOYER 4=KARNEY"
    Encoding "0=PLAIN 2=PLAIN_DICTIONARY 3=RLE 4=BIT_PACKED 5=DELTA_BINARY_PACKED
        6=DELTA_LENGTH_BYTE_ARRAY 7=DELTA_BYTE_ARRAY 8=RLE_DICTIONARY 9=BYTE_STREAM_SPLIT
        10=ALP"
    CompressionCodec "0=UNCOMPRESSED 1=SNAPPY 2=GZIP 3=LZO 4=BROTLI 5=LZ4 6=ZSTD 7=LZ4_RAW"
    PageType "0=DATA_PAGE 1=INDEX_PAGE 2=DICTIONARY_PAGE 3=DATA_PAGE_V2"
    BoundaryOrder "0=UNORDERED 1=ASCENDING 2=DESCENDING"
}
