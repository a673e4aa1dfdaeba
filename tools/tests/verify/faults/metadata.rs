use parqodec::format::{
    BloomFilterAlgorithm, BloomFilterCompression, BloomFilterHash, BloomFilterHeader,
    ColumnCryptoMetaData, CompressionCodec, Encoding, PageType, SortingColumn, Thrift, Type,
};

use crate::draft::*;

fn sort_by(draft: &mut Draft, columns: &[(usize, bool, bool)]) {
    let column = |&(index, descending, nulls_first)| SortingColumn {
        column_idx: index as i32,
        descending,
        nulls_first,
    };
    draft.group().sorting_columns = Some(columns.iter().map(column).collect());
}

fn add_bloom_filter(draft: &mut Draft, length_error: i32, bits: [u8; 32]) {
    let start = draft.data.len();
    let header = BloomFilterHeader {
        num_bytes: 32,
        algorithm: BloomFilterAlgorithm::Block,
        hash: BloomFilterHash::XxHash,
        compression: BloomFilterCompression::Uncompressed,
    };
    header.encode(&mut draft.data);
    draft.data.extend(bits);
    draft.metadata(NUMBER).bloom_filter_offset = Some(start as i64);
    draft.metadata(NUMBER).bloom_filter_length =
        Some((draft.data.len() - start) as i32 + length_error);
}

faults! {
    [] "" |_| {};
    [Framing] "starts with \"XAR1\"" |d| d.spoil = |file| file[0] = b'X';
    [Framing] "cut short" |d| d.spoil = |file| _ = file.pop();
    [Framing] "does not fit" |d| d.spoil = |file| *file.iter_mut().nth_back(5).unwrap() = 1;
    [Encrypted] "cannot be checked" |d| d.spoil = |file| *file.last_mut().unwrap() = b'E';
    [Encrypted] "column text" |d| d.strip().entry(TEXT).crypto_metadata = Some(ColumnCryptoMetaData::EncryptionWithFooterKey);
    [Footer] "error footer" |d| d.spoil = |file| *file.iter_mut().nth_back(8).unwrap() = 0xff;
    [Footer] "-1 is not a valid number of rows" |d| d.group().num_rows = -1;
    [FooterForm] "version is 3" |d| d.footer.version = 3;
    [FooterForm] "\"key\" is not UTF-8" |d| d.footer.key_value_metadata = Some(vec![("key", b"\xff").into()]);
    [FooterForm] "\u{fffd}arqodec" |d| d.spoil = |file| {
        let at = file.windows(8).position(|bytes| bytes == b"parqodec").unwrap();
        file[at] = 0xff;
    };
    [FooterForm] "2 bytes follow" |d| d.spoil = |file| {
        let tail = file.split_off(file.len() - 8);
        let length = u32::from_le_bytes(tail[..4].try_into().unwrap()) + 2;
        file.extend([&[0, 0], &length.to_le_bytes()[..], b"PAR1"].concat());
    };
    [] "" |d| {
        d.entry(SECOND).file_offset = d.data.len() as i64;
        d.metadata(SECOND).clone().encode(&mut d.data);
    };
    [Gap] "these 5 bytes" |d| d.data.extend([0; 5]);
    [Overlap, Gap, RowGroupTotals, ChunkMetadata] "with the data of pairs.list.element.first" |d| {
        *d = Draft::of(sample(options().page_rows(100)));
        d.strip().chunks[SECOND].pages = d.chunks[FIRST].pages.clone();
        d.element("second").repetition_type = d.element("first").repetition_type;
        d.lay_out();
        *d.metadata(SECOND) = d.metadata(FIRST).clone();
        d.group().total_byte_size = 0;
    };
    [FileRows] "num_rows is 7, but should be 6" |d| d.footer.num_rows = 7;
    [ColumnCount] "4 chunks for 5 columns" |d| _ = d.group().columns.pop();
    [RowGroupTotals] "total_byte_size" |d| d.group().total_byte_size += 1;
    [RowGroupTotals] "total_compressed_size" |d| d.group().total_compressed_size = Some(1);
    [RowGroupTotals] "file_offset is 5" |d| d.group().file_offset = Some(5);
    [RowGroupTotals] "ordinal is 1" |d| d.group().ordinal = Some(1);
    [RowCount] "has 6 rows, but its row group has 5" |d| (d.footer.num_rows, d.group().num_rows) = (5, 5);
    [RowCount] "has 6 rows, but its row group has 0" |d| (d.footer.num_rows, d.group().num_rows) = (0, 0);

    [ChunkMetadata] "no metadata" |d| d.entry(TEXT).meta_data = None;
    [ChunkMetadata] "holds INT64" |d| d.metadata(NUMBER).r#type = Type::INT64;
    [ChunkMetadata] "path_in_schema is \"\\u{1b}\"" |d| d.metadata(NUMBER).path_in_schema = vec!["\x1b".into()];
    [ChunkMetadata] "not within" |d| d.metadata(FLOAT).data_page_offset = 1 << 40;
    [Unsupported] "another file" |d| d.entry(TEXT).file_path = Some("other".into());
    [Unsupported] "codec 99" |d| d.metadata(TEXT).codec = CompressionCodec(99);
    [RowGroupTotals, ChunkSize] "total_compressed_size" |d| d.metadata(NUMBER).total_compressed_size += 100;
    [RowGroupTotals, ChunkSize] "total_compressed_size" |d| d.metadata(NUMBER).total_compressed_size -= 1;
    [RowGroupTotals, UncompressedSize] "total_uncompressed_size" |d| d.metadata(TEXT).total_uncompressed_size += 1;
    [PageOffset] "data_page_offset" |d| d.metadata(TEXT).data_page_offset += 1;
    [PageOffset] "no dictionary page" |d| d.metadata(NUMBER).dictionary_page_offset = Some(4);
    [LoosePageOffset] "data_page_offset" |d| d.metadata(TEXT).data_page_offset -= 1;
    [LoosePageOffset] "dictionary_page_offset is 0" |d| d.metadata(NUMBER).dictionary_page_offset = Some(0);
    [ValueCount] "num_values is 7, but should be 6" |d| d.metadata(NUMBER).num_values = 7;
    [ValueCount] "num_values is 3, but should be 6" |d| d.metadata(NUMBER).num_values = 3;
    [Encodings] "lacks PLAIN" |d| d.metadata(NUMBER).encodings = vec![Encoding::RLE_DICTIONARY];
    [LooseEncodings] "lacks PLAIN" |d| d.metadata(NUMBER).encodings.clear();
    [Encodings] "encoding_stats is 3" |d| d.metadata(NUMBER).encoding_stats.as_mut().unwrap()[0].count = 3;
    [LooseEncodings] "lacks RLE" |d| d.metadata(FIRST).encodings = vec![Encoding::PLAIN];
    [LooseEncodings] "encoding_stats" |d| {
        d.metadata(NUMBER).encoding_stats.as_mut().unwrap()[0].page_type = PageType::DATA_PAGE_V2;
    };
    [] "" |d| add_bloom_filter(d, 0, [0xff; 32]);
    [BloomFilter] "bloom_filter_length" |d| add_bloom_filter(d, 1, [0xff; 32]);
    [BloomFilter] "only some of its words" |d| add_bloom_filter(d, 0, std::array::from_fn(|at| at as u8 / 8));
    [BloomFilterValue] "lacks the value" |d| add_bloom_filter(d, 0, [0; 32]);
    [BloomFilter] "offset -5 is not within" |d| d.metadata(NUMBER).bloom_filter_offset = Some(-5);
    [BloomFilter] "not within" |d| d.metadata(NUMBER).bloom_filter_offset = Some(1 << 40);

    [] "" |d| sort_by(d, &[(NUMBER, false, false), (TEXT, true, true)]);
    [] "" |d| sort_by(d, &[(FLOAT, false, false)]);
    [Sorting] "column number, row 1 " |d| sort_by(d, &[(NUMBER, true, false)]);
    [Sorting] "column text, row 2 " |d| sort_by(d, &[(TEXT, true, true)]);
    [Sorting] "column text, row 3 " |d| sort_by(d, &[(TEXT, true, false)]);
    [Sorting] "column 9 does not exist" |d| sort_by(d, &[(9, true, false)]);
    [Sorting] "column b, row 8192 " |d| {
        // The tie and its fault lie across two batches.
        let a = Vec::from_iter((0..9000).map(|row| (row + 1) / 2));
        let b = Vec::from_iter((0..9000).map(|row| if row == 8192 { -1 } else { (row + 1) % 2 }));
        let schema = "message m { required int32 a; required int32 b; }";
        let batches = [&a, &b].map(parqodec::BatchRef::new);
        *d = Draft::of(write(schema, &options().page_rows(5000), &batches));
        sort_by(d, &[(0, false, false), (1, false, false)]);
    };
}
