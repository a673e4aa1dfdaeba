//! Page headers.

use super::Statistics;
use crate::thrift::{thrift_enum, thrift_struct};

thrift_enum! {
    /// What a page holds.
    enum PageType {
        /// Levels and values, compressed together.
        DATA_PAGE = 0;
        /// Reserved: the format gives it no content.
        INDEX_PAGE = 1;
        /// The entries of the chunk's dictionary.
        DICTIONARY_PAGE = 2;
        /// Levels and values, of which only the values are compressed.
        DATA_PAGE_V2 = 3;
    }

    /// How values or levels become bytes.
    enum Encoding {
        /// One value after another.
        PLAIN = 0;
        /// The older name for both a dictionary's entries and its indices.
        PLAIN_DICTIONARY = 2;
        /// Repeated and bit-packed runs, for levels and booleans.
        RLE = 3;
        /// The deprecated packing of levels, high bit first.
        BIT_PACKED = 4;
        /// Packed differences between integers.
        DELTA_BINARY_PACKED = 5;
        /// All the lengths as deltas, then all the bytes.
        DELTA_LENGTH_BYTE_ARRAY = 6;
        /// Each value as a shared prefix and a new suffix.
        DELTA_BYTE_ARRAY = 7;
        /// Runs of indices into the dictionary page.
        RLE_DICTIONARY = 8;
        /// Every value's first byte, then every second byte, and so on.
        BYTE_STREAM_SPLIT = 9;
        /// Floats as scaled integers, with exceptions.
        ALP = 10;
    }
}

thrift_struct! {
    /// What precedes the body of every page.
    #[derive(Eq)]
    struct PageHeader {
        /// Which of the four specific headers applies.
        1: required r#type: PageType;
        /// The size of the body once decompressed.
        2: required uncompressed_page_size: i32;
        /// The size of the body as stored.
        3: required compressed_page_size: i32;
        /// The bits of the CRC-32 of the body as stored.
        4: optional crc: i32;
        /// For [`PageType::DATA_PAGE`].
        5: optional data_page_header: DataPageHeader;
        /// For [`PageType::INDEX_PAGE`].
        6: optional index_page_header: IndexPageHeader;
        /// For [`PageType::DICTIONARY_PAGE`].
        7: optional dictionary_page_header: DictionaryPageHeader;
        /// For [`PageType::DATA_PAGE_V2`].
        8: optional data_page_header_v2: DataPageHeaderV2;
    }

    /// The particulars of a version 1 data page.
    #[derive(Eq)]
    struct DataPageHeader {
        /// The number of level entries, so nulls count.
        1: required num_values: i32;
        /// How the values are encoded.
        2: required encoding: Encoding;
        /// How the definition levels are encoded.
        3: required definition_level_encoding: Encoding;
        /// How the repetition levels are encoded.
        4: required repetition_level_encoding: Encoding;
        /// Bounds and counts for this page.
        5: optional statistics: Statistics;
    }

    /// The particulars of an index page, which has none.
    #[derive(Eq)]
    struct IndexPageHeader {}

    /// The particulars of a dictionary page.
    #[derive(Eq)]
    struct DictionaryPageHeader {
        /// The number of entries.
        1: required num_values: i32;
        /// How the entries are encoded.
        2: required encoding: Encoding;
        /// Whether the entries ascend.
        3: optional is_sorted: bool;
    }

    /// The particulars of a version 2 data page.
    #[derive(Eq)]
    struct DataPageHeaderV2 {
        /// The number of level entries, so nulls count.
        1: required num_values: i32;
        /// How many of those entries have no value.
        2: required num_nulls: i32;
        /// How many of those entries start a row.
        3: required num_rows: i32;
        /// How the values are encoded.
        4: required encoding: Encoding;
        /// The size of the definition levels, which come second in the body.
        5: required definition_levels_byte_length: i32;
        /// The size of the repetition levels, which come first in the body.
        6: required repetition_levels_byte_length: i32;
        /// Whether the chunk's codec applies to the values. Absent means true.
        7: optional is_compressed: bool;
        /// Bounds and counts for this page.
        8: optional statistics: Statistics;
    }
}

impl PageHeader {
    /// The `num_values` and the encoding of a data page of either version. `None` for other pages.
    pub fn data_values(&self) -> Option<(i32, Encoding)> {
        let (v1, v2) = (&self.data_page_header, &self.data_page_header_v2);
        match self.r#type {
            PageType::DATA_PAGE => v1.as_ref().map(|v1| (v1.num_values, v1.encoding)),
            PageType::DATA_PAGE_V2 => v2.as_ref().map(|v2| (v2.num_values, v2.encoding)),
            _ => None,
        }
    }

    /// As [`data_values`](Self::data_values), and the same of a dictionary page.
    pub fn values(&self) -> Option<(i32, Encoding)> {
        match (self.r#type, &self.dictionary_page_header) {
            (PageType::DICTIONARY_PAGE, Some(own)) => Some((own.num_values, own.encoding)),
            _ => self.data_values(),
        }
    }

    /// Removes the statistics of a data page of either version.
    pub fn take_statistics(&mut self) -> Option<Statistics> {
        match self.r#type {
            PageType::DATA_PAGE => self.data_page_header.as_mut()?.statistics.take(),
            PageType::DATA_PAGE_V2 => self.data_page_header_v2.as_mut()?.statistics.take(),
            _ => None,
        }
    }
}

impl DataPageHeaderV2 {
    /// The bytes of both kinds of levels, which start the body and are never compressed. `None` if
    /// either length is negative.
    pub fn levels_size(&self) -> Option<usize> {
        let repetition = usize::try_from(self.repetition_levels_byte_length).ok()?;
        repetition.checked_add(self.definition_levels_byte_length.try_into().ok()?)
    }
}

impl Encoding {
    /// Whether a data page in this encoding holds keys into a dictionary, under either name.
    pub fn is_dictionary(self) -> bool {
        matches!(self, Self::PLAIN_DICTIONARY | Self::RLE_DICTIONARY)
    }
}
