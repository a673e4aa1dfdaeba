//! `rewrite` and `scan` on files made here.

use parqodec::format::{
    self, BloomFilterAlgorithm, BloomFilterCompression, BloomFilterHash, BloomFilterHeader,
    FileMetaData, KeyValue, SortingColumn, Thrift, Trailer,
};
use parqodec::pages::Page;
use parqodec::{
    Batch, BatchRef, ByteArrays, Bytes, Chunk, Codec, Encoding, ErrorKind, PageVersion, Reader,
    StatisticsLevel, WriteOptions, Writer,
};
use parqodec_tools::inspect::{ScanOptions, scan};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};

const SCHEMA: &str = "message m {
    required int64 id = 7;
    optional group tags (LIST) = 8 { repeated group list { required binary element (STRING); } }
}";

/// Three row groups of 100 rows, with every kind of metadata. Every fourth list is empty.
fn sample(version: PageVersion) -> Vec<u8> {
    let options = WriteOptions::new()
        .page_rows(30)
        .page_version(version)
        .page_header_statistics(true);
    let mut writer = Writer::new(Vec::new(), SCHEMA.parse().unwrap(), &options).unwrap();
    writer.add_metadata(("binary", b"\xff\0\xfe"));
    writer.add_metadata(KeyValue {
        key: "bare".into(),
        value: None,
    });
    let words = ByteArrays::from_strs(&["red", "green", "blue", "red"].repeat(25)[..]).unwrap();
    let (repetition, definition) = ([0, 1, 0, 0, 0].repeat(25), [2, 2, 2, 1, 2].repeat(25));
    let tags = BatchRef::new(&words)
        .with_repetition(&repetition)
        .with_definition(&definition);
    for group in 0..3 {
        let ids = Vec::from_iter(group * 100..group * 100 + 100_i64);
        let by_id = [SortingColumn {
            column_idx: 0,
            descending: false,
            nulls_first: group == 0,
        }];
        writer
            .set_sorting_columns(if group == 1 { &[] } else { &by_id })
            .unwrap();
        for (index, batch) in [BatchRef::new(&ids), tags].into_iter().enumerate() {
            let mut column = writer.column_writers().open(index).unwrap();
            column.write(batch).unwrap();
            let mut chunk = column.finish().unwrap();
            chunk.bloom_filter = Some(bloom_filter(group as u8 * 2 + index as u8));
            chunk.metadata.key_value_metadata = Some(vec![("group", group.to_string()).into()]);
            writer.append(chunk).unwrap();
        }
    }
    writer.finish().unwrap()
}

/// It holds every value, and only its size tells it from the others.
fn bloom_filter(number: u8) -> Bytes {
    let bits = vec![0xff; 512 + 32 * usize::from(number)];
    let header = BloomFilterHeader {
        num_bytes: bits.len() as i32,
        algorithm: BloomFilterAlgorithm::Block,
        hash: BloomFilterHash::XxHash,
        compression: BloomFilterCompression::Uncompressed,
    };
    let mut filter = Vec::new();
    header.encode(&mut filter);
    filter.extend(bits);
    filter.into()
}

fn open(bytes: Vec<u8>) -> Reader {
    Reader::from_bytes(bytes).unwrap()
}

fn with(set: impl FnOnce(&mut RewriteOptions)) -> RewriteOptions {
    let mut options = RewriteOptions::default();
    set(&mut options);
    options
}

fn rewritten(file: &Reader, options: &RewriteOptions) -> Reader {
    open(rewrite(file, Vec::new(), options).unwrap().sink)
}

/// Copying, recompressing and reencoding.
fn ways() -> [RewriteOptions; 3] {
    [
        RewriteOptions::default(),
        with(|options| options.compression.all = Some("zstd".parse().unwrap())),
        with(|options| options.reencode = true),
    ]
}

fn chunks(file: &Reader, column: usize) -> impl Iterator<Item = Chunk> {
    file.row_groups()
        .map(move |group| file.chunk(group, column).unwrap())
}

fn pages(file: &Reader, column: usize) -> Vec<Page> {
    let pages = chunks(file, column).flat_map(|chunk| chunk.pages().unwrap());
    pages.map(Result::unwrap).collect()
}

fn rows(file: &Reader) -> [Batch; 2] {
    [0, 1].map(|column| {
        let mut batch = Batch::new();
        file.column(column)
            .unwrap()
            .read(usize::MAX, &mut batch)
            .unwrap();
        batch
    })
}

fn edit_footer(mut file: Vec<u8>, edit: impl FnOnce(&mut FileMetaData)) -> Reader {
    let length = Trailer::decode(*file.last_chunk().unwrap())
        .unwrap()
        .footer_length;
    let start = file.len() - Trailer::SIZE - length as usize;
    let (mut footer, _) = FileMetaData::decode(&file.split_off(start)).unwrap();
    edit(&mut footer);
    footer.encode(&mut file);
    let footer_length = (file.len() - start) as u32;
    file.extend(
        Trailer {
            footer_length,
            encrypted: false,
        }
        .encode(),
    );
    open(file)
}

#[test]
fn every_way_keeps_the_rows_and_the_metadata() {
    let file = open(sample(PageVersion::V1));
    for options in ways() {
        let copy = rewritten(&file, &options);
        assert_eq!((copy.schema(), rows(&copy)), (file.schema(), rows(&file)));
        let pairs = copy.footer().key_value_metadata.clone().unwrap();
        assert_eq!(
            pairs,
            [
                ("binary", b"\xff\0\xfe").into(),
                KeyValue {
                    key: "bare".into(),
                    value: None
                }
            ]
        );
        let sorting = |file: &Reader| {
            Vec::from_iter(
                file.footer()
                    .row_groups
                    .iter()
                    .map(|group| group.sorting_columns.clone()),
            )
        };
        assert_eq!(sorting(&copy), sorting(&file));
        for column in [0, 1] {
            for (group, (new, old)) in chunks(&copy, column).zip(chunks(&file, column)).enumerate()
            {
                assert_eq!(
                    new.bloom_filter_bytes().unwrap(),
                    Some(bloom_filter((group * 2 + column) as u8))
                );
                assert_eq!(
                    new.metadata().unwrap().key_value_metadata,
                    old.metadata().unwrap().key_value_metadata
                );
                assert_eq!(new.summary().unwrap(), old.summary().unwrap());
            }
        }
    }
}

#[test]
fn a_copy_of_our_own_file_is_that_file() {
    for version in [PageVersion::V1, PageVersion::V2] {
        let copy = rewrite(
            &open(sample(version)),
            Vec::new(),
            &RewriteOptions::default(),
        );
        assert!(copy.unwrap().sink == sample(version));
    }
}

#[test]
fn a_new_codec_changes_only_the_compression_of_its_column() {
    for version in [PageVersion::V1, PageVersion::V2] {
        let file = open(sample(version));
        let copy = rewritten(
            &file,
            &with(|options| {
                options
                    .compression
                    .columns
                    .push(("id".into(), "gzip".parse().unwrap()))
            }),
        );
        let decompress = |file, codec| {
            Vec::from_iter(
                pages(file, 0)
                    .iter()
                    .map(|page| page.decompress(codec).unwrap()),
            )
        };
        assert_eq!(
            decompress(&copy, Codec::Gzip),
            decompress(&file, Codec::Snappy)
        );
        let stored = |file| {
            Vec::from_iter(
                pages(file, 1)
                    .into_iter()
                    .map(|page| (page.header, page.body)),
            )
        };
        assert_eq!(stored(&copy), stored(&file));
        let index = |file| {
            Vec::from_iter(chunks(file, 0).map(|chunk| chunk.column_index().unwrap().unwrap()))
        };
        assert_eq!(index(&copy), index(&file));
    }
}

#[test]
fn new_encodings_and_page_layouts_are_applied() {
    let file = open(sample(PageVersion::V1));
    let options = with(|options| {
        options.encoding.all = Some(Encoding::DeltaBinaryPacked.into());
        options
            .encoding
            .columns
            .push(("tags".into(), Encoding::DeltaByteArray.into()));
        (options.page_version, options.page_rows) = (Some(PageVersion::V2), Some(50));
    });
    let copy = rewritten(&file, &options);
    assert_eq!(rows(&copy), rows(&file));
    for (column, encoding) in [
        (0, format::Encoding::DELTA_BINARY_PACKED),
        (1, format::Encoding::DELTA_BYTE_ARRAY),
    ] {
        let headers = pages(&copy, column)
            .into_iter()
            .map(|page| page.header.data_page_header_v2.unwrap());
        assert!(
            headers
                .map(|header| (header.encoding, header.num_rows))
                .eq([(encoding, 50); 6])
        );
    }
}

/// Whether the footer, the column index and the page headers have statistics.
fn statistics_in(file: &Reader, column: usize) -> [bool; 3] {
    let in_header = |page: Page| {
        let (v1, v2) = (
            page.header.data_page_header,
            page.header.data_page_header_v2,
        );
        v1.and_then(|v1| v1.statistics)
            .or(v2.and_then(|v2| v2.statistics))
            .is_some()
    };
    [
        chunks(file, column).any(|chunk| chunk.metadata().unwrap().statistics.is_some()),
        chunks(file, column).any(|chunk| chunk.column_index().unwrap().is_some()),
        pages(file, column).into_iter().any(in_header),
    ]
}

#[test]
fn omitted_statistics_leave_no_bounds_anywhere() {
    for version in [PageVersion::V1, PageVersion::V2] {
        let file = open(sample(version));
        for mut options in ways() {
            options
                .statistics
                .columns
                .push(("tags".into(), StatisticsLevel::None));
            let copy = rewritten(&file, &options);
            assert_eq!(rows(&copy), rows(&file));
            assert_eq!(statistics_in(&copy, 1), [false; 3]);
            assert_eq!(statistics_in(&copy, 0), [true, true, !options.reencode]);
        }
    }
}

#[test]
fn a_copy_drops_bounds_that_only_the_writers_name_reveals_as_unsafe() {
    let old = edit_footer(sample(PageVersion::V1), |footer| {
        footer.created_by = Some("parquet-mr version 1.7.0".into())
    });
    let copy = rewritten(&old, &RewriteOptions::default());
    assert!(chunks(&copy, 1).all(|chunk| chunk.summary().unwrap().bounds.is_none()));
    assert_eq!(
        (statistics_in(&copy, 0), statistics_in(&copy, 1)),
        ([true; 3], [true, false, false])
    );
}

#[test]
fn a_sorting_column_that_does_not_exist_ends_the_declared_order() {
    let by = |columns: &[i32]| {
        Some(
            columns
                .iter()
                .map(|&column_idx| SortingColumn {
                    column_idx,
                    ..SortingColumn::default()
                })
                .collect(),
        )
    };
    let file = edit_footer(sample(PageVersion::V1), |footer| {
        footer.row_groups[0].sorting_columns = by(&[0, 2, 1]);
        footer.row_groups[2].sorting_columns = by(&[-1]);
    });
    let copy = rewritten(&file, &RewriteOptions::default());
    let sorting = copy
        .footer()
        .row_groups
        .iter()
        .map(|group| group.sorting_columns.clone());
    assert!(sorting.eq([by(&[0]), None, None]));
}

#[test]
fn a_chunk_with_the_wrong_number_of_rows_is_not_copied() {
    for rows in [99, 101] {
        let file = edit_footer(sample(PageVersion::V1), |footer| {
            footer.row_groups[1].num_rows = rows
        });
        for options in ways() {
            let error = rewrite(&file, Vec::new(), &options).map(drop).unwrap_err();
            assert_eq!(
                (error.kind(), error.place().row_group),
                (ErrorKind::Corrupt, Some(1)),
                "{error}"
            );
        }
    }
}

#[test]
fn a_codec_that_cannot_be_written_is_refused_with_its_place() {
    let file = edit_footer(sample(PageVersion::V1), |footer| {
        let chunk = footer.row_groups[0].columns[1].meta_data.as_mut().unwrap();
        chunk.codec = format::CompressionCodec::LZO;
    });
    for options in ways() {
        let error = rewrite(&file, Vec::new(), &options).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        let place = error.place();
        assert_eq!(place.row_group, Some(0));
        assert_eq!(
            place.column.as_ref(),
            Some(file.schema().columns()[1].path())
        );
    }
}

#[test]
fn options_that_do_not_fit_the_schema_write_nothing() {
    let file = open(sample(PageVersion::V1));
    for options in [
        with(|options| {
            options
                .statistics
                .columns
                .push(("typo".into(), StatisticsLevel::None))
        }),
        with(|options| {
            options
                .encoding
                .columns
                .push(("id".into(), Encoding::DeltaByteArray.into()))
        }),
    ] {
        let mut sink = Vec::new();
        assert_eq!(
            rewrite(&file, &mut sink, &options).unwrap_err().kind(),
            ErrorKind::InvalidInput
        );
        assert!(sink.is_empty());
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let file = open(sample(PageVersion::V1));
    for mut options in ways() {
        let [one, three] = [1, 3].map(|threads| {
            options.threads = threads;
            rewrite(&file, Vec::new(), &options).unwrap().sink
        });
        assert!(one == three);
    }
}

#[test]
fn scan_counts_the_chosen_columns_and_row_groups() {
    let file = open(sample(PageVersion::V1));
    let size = |column: usize| {
        [0, 2]
            .map(|group| {
                file.footer().row_groups[group].columns[column].total_compressed_size as u64
            })
            .iter()
            .sum()
    };
    for threads in [1, 3] {
        let found = scan(
            &file,
            &ScanOptions::new()
                .columns(&[1, 0])
                .row_groups(&[2, 0])
                .threads(threads),
        )
        .unwrap()
        .into_iter();
        let found = found.map(|scan| {
            (
                scan.column,
                scan.rows,
                scan.values,
                scan.nulls,
                scan.stored_size,
            )
        });
        assert_eq!(
            Vec::from_iter(found),
            [(1, 200, 200, 50, size(1)), (0, 200, 200, 0, size(0))]
        );
        for (column, group) in [(2, 0), (0, 3)] {
            assert_eq!(
                scan(
                    &file,
                    &ScanOptions::new()
                        .columns(&[0, column])
                        .row_groups(&[group])
                        .threads(threads)
                )
                .unwrap_err()
                .kind(),
                ErrorKind::InvalidInput
            );
        }
    }
}

#[test]
fn the_first_error_in_the_file_is_the_one_reported() {
    let mut bytes = sample(PageVersion::V1);
    let sound = open(bytes.clone());
    for (group, column) in [(1, 1), (2, 0)] {
        bytes[sound
            .chunk(group, column)
            .unwrap()
            .byte_range()
            .unwrap()
            .end as usize
            - 1] ^= 1;
    }
    let file = open(bytes);
    for threads in [1, 3] {
        let scanned = scan(
            &file,
            &ScanOptions::new()
                .columns(&[0, 1])
                .row_groups(&[0, 1, 2])
                .threads(threads),
        )
        .unwrap_err();
        let copied = rewrite(
            &file,
            Vec::new(),
            &with(|options| options.threads = threads),
        )
        .unwrap_err();
        for error in [scanned, copied] {
            assert!(
                error
                    .to_string()
                    .contains("(row group 1, column tags.list.element"),
                "{error}"
            );
        }
    }
}

#[test]
fn a_large_chunk_is_scanned_once_however_many_threads_share_it() {
    let schema = "message m { optional fixed_len_byte_array(1000) blob; }"
        .parse()
        .unwrap();
    let options = WriteOptions::new()
        .compression("none".parse().unwrap())
        .encoding(Encoding::Plain);
    let mut writer = Writer::new(Vec::new(), schema, &options).unwrap();
    let (bytes, definition) = (vec![7; 26_002_000], [1, 0, 1].repeat(13_001));
    let values = parqodec::encodings::FixedArraysRef::new(1000, &bytes).unwrap();
    writer
        .write(&[BatchRef::new(values).with_definition(&definition)])
        .unwrap();
    let mut file = writer.finish().unwrap();

    let sound = Reader::from_bytes(file.clone()).unwrap();
    for threads in [1, 2, 3] {
        let found = &scan(&sound, &ScanOptions::new().threads(threads)).unwrap()[0];
        assert_eq!(
            (found.rows, found.values, found.nulls),
            (39_003, 26_002, 13_001)
        );
    }
    file[25_000_500] ^= 1;
    let error = scan(
        &Reader::from_bytes(file).unwrap(),
        &ScanOptions::new().columns(&[0]).row_groups(&[0]).threads(3),
    )
    .unwrap_err();
    assert_eq!(error.failed_check(), Some(parqodec::Check::Checksum));
}
