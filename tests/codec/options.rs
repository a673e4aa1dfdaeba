//! What the writer's options do to a file.

use parqodec::format::{self, KeyValue, PageType, SortingColumn};
use parqodec::{
    Batch, BatchRef, Chunk, Codec, ColumnOptions, Encoding, EncodingChoice, PageVersion, Values,
    WriteOptions, Writer,
};

use crate::generate::{Table, noise};
use crate::model::{
    data_pages, first_chunk, open, page_encoding, pages, schema, to_batch, uncompressed, write,
    write_stored,
};
use crate::peer;

const KEYS: format::Encoding = format::Encoding::RLE_DICTIONARY;
const PLAIN: format::Encoding = format::Encoding::PLAIN;

/// The encodings of the data pages, without repeats.
fn encodings(chunk: &Chunk) -> Vec<format::Encoding> {
    let mut encodings = Vec::from_iter(data_pages(chunk).iter().map(page_encoding));
    encodings.dedup();
    encodings
}

#[test]
fn a_full_dictionary_falls_back_to_plain_until_the_next_row_group() {
    let values = Vec::from_iter((0..1000).chain([7; 1000]));
    let options = uncompressed()
        .encoding(EncodingChoice::Dictionary)
        .dictionary_size(400);
    let bytes = write(
        "required int32 n;",
        &options.page_rows(50).row_group_rows(1000),
        &[BatchRef::new(&values)],
    );
    let [first, second] = [0, 1].map(|group| open(&bytes).chunk(group, 0).unwrap());
    assert_eq!(
        (encodings(&first), pages(&first)[0].body.len()),
        (vec![KEYS, PLAIN], 400)
    );
    assert_eq!(
        (encodings(&second), &pages(&second)[0].body[..]),
        (vec![KEYS], &[7, 0, 0, 0][..])
    );

    let (mut reader, mut batch) = (first.reader().keep_dictionary(), Batch::new());
    reader.read(60, &mut batch).unwrap();
    assert!(matches!(batch.values, Values::Dictionary { .. }));
    reader.read(60, &mut batch).unwrap();
    assert_eq!(batch.values, Values::Int32((60..120).collect()));
}

#[test]
fn the_default_has_a_dictionary_only_where_it_pays() {
    for (distinct, expected) in [(10, KEYS), (i64::MAX, PLAIN)] {
        let values = Vec::from_iter((0..30_000).map(|n| n % distinct));
        let chunk = first_chunk(&write(
            "required int64 n;",
            &uncompressed(),
            &[BatchRef::new(&values)],
        ));
        assert_eq!(encodings(&chunk), [expected]);
        assert_eq!(
            pages(&chunk)[0].header.r#type == PageType::DICTIONARY_PAGE,
            expected == KEYS
        );
    }
}

#[test]
fn pages_and_row_groups_keep_to_their_rows() {
    let options = uncompressed().page_rows(4).row_group_rows(10);
    let file = open(&write(
        "required int32 n;",
        &options,
        &[BatchRef::new(&[7; 23])],
    ));
    let rows = file.row_groups().map(|group| {
        let pages = data_pages(&file.chunk(group, 0).unwrap());
        Vec::from_iter(pages.iter().flat_map(|page| page.num_values()))
    });
    assert_eq!(Vec::from_iter(rows), [&[4, 4, 2][..], &[4, 4, 2], &[3]]);
}

#[test]
fn pages_keep_to_their_size_unless_one_row_is_larger() {
    let mut values = Vec::from_iter(noise(2000).iter().map(|n| vec![7; usize::from(n % 100)]));
    values[1000] = vec![7; 9000];
    let options = uncompressed().encoding(Encoding::Plain).page_size(4000);
    let pages = data_pages(&first_chunk(&write_stored(
        "required binary b;",
        &options,
        values,
    )));
    let (large, others): (Vec<_>, Vec<_>) = pages.iter().partition(|page| page.body.len() > 4000);
    assert!(large.iter().map(|page| page.num_values()).eq([Some(1)]));
    // About 108 KB fill 27 pages.
    assert!(others.len() <= 34, "{} pages", others.len());
}

#[test]
fn row_groups_keep_to_their_size() {
    let values = Vec::from_iter(0..100_000_i64);
    let options = uncompressed().row_group_size(100_000);
    let file = open(&write(
        "required int64 n;",
        &options,
        &[BatchRef::new(&values)],
    ));
    let (_, full) = file.footer().row_groups.split_last().unwrap();
    let sizes = Vec::from_iter(full.iter().map(|group| group.total_byte_size));
    assert!(
        sizes.len() > 5 && sizes.iter().all(|size| (70_000..120_000).contains(size)),
        "{sizes:?}"
    );
}

#[test]
fn version_2_stores_values_that_do_not_shrink() {
    let values = [noise(500), vec![0; 500]];
    let options = WriteOptions::new()
        .page_version(PageVersion::V2)
        .encoding(Encoding::Plain)
        .page_rows(1);
    let pages = pages(&first_chunk(&write_stored(
        "required binary b;",
        &options,
        values,
    )));
    let flags = pages
        .into_iter()
        .map(|page| page.header.data_page_header_v2.unwrap().is_compressed);
    assert!(flags.eq([Some(false), Some(true)]));
}

#[test]
fn column_options_go_by_path_or_index_and_the_last_wins() {
    let fields = "required group g { required int32 a; required int32 b; } required int32 c; required double d;";
    let codec = |name: &str| ColumnOptions::new().compression(name.parse().unwrap());
    let options = WriteOptions::new()
        .encoding(Encoding::DeltaBinaryPacked)
        .column("g", codec("gzip:9").encoding(Encoding::ByteStreamSplit))
        .column("g.b", codec("zstd"))
        .column(2, codec("none"));
    let (integers, floats) = (BatchRef::new(&[7; 99]), BatchRef::new(&[7.0; 99]));
    let file = open(&write(
        fields,
        &options,
        &[integers, integers, integers, floats],
    ));
    let found = [0, 1, 2, 3].map(|column| file.chunk(0, column).unwrap());
    assert_eq!(
        found.map(|chunk| (chunk.codec().unwrap(), encodings(&chunk)[0])),
        [
            (Codec::Gzip, format::Encoding::BYTE_STREAM_SPLIT),
            (Codec::Zstd, format::Encoding::BYTE_STREAM_SPLIT),
            (Codec::Uncompressed, format::Encoding::DELTA_BINARY_PACKED),
            (Codec::Snappy, KEYS),
        ]
    );
}

#[test]
fn each_column_has_its_own_compression_level() {
    let values = Vec::from_iter(0..5000);
    let level = |name: &str| ColumnOptions::new().compression(name.parse().unwrap());
    let options = WriteOptions::new()
        .column("a", level("gzip:1"))
        .column("b", level("gzip:9"));
    let file = open(&write(
        "required int32 a; required int32 b;",
        &options,
        &[BatchRef::new(&values); 2],
    ));
    let [fast, small] =
        [0, 1].map(|column| file.footer().row_groups[0].columns[column].total_compressed_size);
    assert!(small < fast, "{small} and {fast}");
}

#[test]
fn sorting_columns_and_metadata_reach_the_parquet_crate() {
    let mut writer = Writer::new(
        Vec::new(),
        schema("required int32 a; required int32 b;"),
        &WriteOptions::new(),
    )
    .unwrap();
    let by_b = SortingColumn {
        column_idx: 1,
        descending: true,
        nulls_first: false,
    };
    for sorting in [&[by_b][..], &[]] {
        writer.set_sorting_columns(sorting).unwrap();
        writer.write(&[BatchRef::new(&[2, 1]); 2]).unwrap();
        writer.finish_row_group().unwrap();
    }
    writer.add_metadata(("é", "1"));
    writer.add_metadata(KeyValue {
        key: "é".into(),
        value: None,
    });
    let found = peer::metadata(&writer.finish().unwrap().into());

    let expected = parquet::file::metadata::SortingColumn {
        column_idx: 1,
        descending: true,
        nulls_first: false,
    };
    assert_eq!(found.row_group(0).sorting_columns(), Some(&vec![expected]));
    assert_eq!(found.row_group(1).sorting_columns(), None);
    let pairs = found.file_metadata().key_value_metadata().unwrap().iter();
    assert!(
        pairs
            .map(|pair| (&*pair.key, pair.value.as_deref()))
            .eq([("é", Some("1")), ("é", None)])
    );
}

#[test]
fn columns_encoded_on_threads_give_the_same_bytes() {
    let table = Table::new(
        "required int64 a; repeated group g { optional binary b (STRING); repeated double c; }",
        900,
        5,
    );
    let options = WriteOptions::new()
        .compression("zstd".parse().unwrap())
        .page_rows(100);
    let new_writer = || Writer::new(Vec::new(), table.schema.clone(), &options).unwrap();
    let (mut serial, mut parallel) = (new_writer(), new_writer());
    for rows in [0..500, 500..900] {
        let batch = |index: usize| {
            to_batch(
                &table.schema.columns()[index],
                &table.columns[index][rows.clone()],
            )
        };
        let batches = [0, 1, 2].map(batch);
        serial
            .write(&batches.each_ref().map(Batch::as_ref))
            .unwrap();
        serial.finish_row_group().unwrap();
        let jobs = [0, 1, 2].map(|index| {
            let (mut column, batch) =
                (parallel.column_writers().open(index).unwrap(), batch(index));
            std::thread::spawn(move || column.write(&batch).and_then(|()| column.finish()))
        });
        for job in jobs {
            parallel.append(job.join().unwrap().unwrap()).unwrap();
        }
    }
    assert!(serial.finish().unwrap() == parallel.finish().unwrap());
}
