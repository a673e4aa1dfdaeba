//! Statistics, indexes, Bloom filters and checksums for pages that stay as they are.

use parqodec::format::{DataPageHeader, Encoding, PageHeader, PageType};
use parqodec::pages::{ChunkBuilder, Describer};
use parqodec::{
    BatchRef, ByteArrays, Codec, ColumnOptions, Reader, StatisticsLevel, Value, WriteOptions,
    Writer,
};
use parqodec_tools::rewrite::rewrite;

use crate::{bodies, changed, json, with, write};

/// Lists of words, in pages of 7 rows. Every fourth list is empty.
fn words(options: WriteOptions) -> Reader {
    let words = Vec::from_iter((0..100).map(|n| format!("word {}", n * 37 % 61)));
    let words =
        ByteArrays::from_strs(&Vec::from_iter(words.iter().map(String::as_str))[..]).unwrap();
    let (repetition, definition) = ([0, 1, 0, 0, 0].repeat(25), [1, 1, 1, 0, 1].repeat(25));
    let batch = BatchRef::new(&words)
        .with_repetition(&repetition)
        .with_definition(&definition);
    write(
        "message m { repeated binary w (STRING); }",
        &options.page_rows(7),
        &[],
        &[batch],
    )
}

#[test]
fn what_is_added_is_what_the_writer_would_have_written() {
    let full = words(WriteOptions::new().column(0, ColumnOptions::new().bloom_filter(0.01)));
    let bare = words(
        WriteOptions::new()
            .statistics(StatisticsLevel::None)
            .checksums(false),
    );
    let expected = rewrite(&full, Vec::new(), &Default::default())
        .unwrap()
        .sink;
    for (statistics, page_index) in [(Some(StatisticsLevel::All), false), (None, true)] {
        let options = with(|options| {
            (options.statistics.all, options.page_index) = (statistics, page_index);
            (options.bloom_filter.all, options.checksums) = (Some(0.01), true);
        });
        assert!(rewrite(&bare, Vec::new(), &options).unwrap().sink == expected);
    }

    let filtered = changed(&bare, |options| options.bloom_filter.all = Some(0.01));
    let chunk = filtered.chunk(0, 0).unwrap();
    assert!(
        chunk.bloom_filter_bytes().unwrap().is_some()
            && chunk.metadata().unwrap().statistics.is_none()
    );
    assert_eq!(bodies(&filtered, 0), bodies(&bare, 0));
}

fn plain_page(entries: i32, body: &[u8]) -> PageHeader {
    PageHeader {
        r#type: PageType::DATA_PAGE,
        compressed_page_size: body.len() as i32,
        uncompressed_page_size: body.len() as i32,
        data_page_header: Some(DataPageHeader {
            num_values: entries,
            encoding: Encoding::PLAIN,
            definition_level_encoding: Encoding::RLE,
            repetition_level_encoding: Encoding::RLE,
            statistics: None,
        }),
        ..PageHeader::default()
    }
}

fn writer(schema: &str) -> (Writer<Vec<u8>>, ChunkBuilder) {
    let writer = Writer::new(Vec::new(), schema.parse().unwrap(), &WriteOptions::new()).unwrap();
    let builder = ChunkBuilder::new(&writer.schema().columns()[0], Codec::Uncompressed).unwrap();
    (writer, builder)
}

#[test]
fn wrong_statistics_are_repaired() {
    let (mut writer, _) = writer("message m { required int32 n; }");
    let mut column = writer.column_writers().open(0).unwrap();
    column.write(BatchRef::new(&[7, 3, 5])).unwrap();
    let mut chunk = column.finish().unwrap();
    chunk.metadata.statistics.as_mut().unwrap().max_value = Some(vec![4, 0, 0, 0]);
    writer.append(chunk).unwrap();
    let file = Reader::from_bytes(writer.finish().unwrap()).unwrap();

    let copy = changed(&file, |options| {
        options.statistics.all = Some(StatisticsLevel::Chunk)
    });
    let bounds = copy.chunk(0, 0).unwrap().summary().unwrap().bounds.unwrap();
    assert_eq!(
        (bounds.max(), bodies(&copy, 0)),
        (Value::Int32(7), bodies(&file, 0))
    );
}

#[test]
fn pages_that_cut_a_row_are_replaced_only_for_an_index() {
    let (mut writer, mut builder) = writer("message m { repeated int32 n; }");
    for (repetition, value) in [(0, 8), (1, 9)] {
        let body = [2, 0, 0, 0, 2, repetition, 2, 0, 0, 0, 2, 1, value, 0, 0, 0];
        writer
            .push_page(&mut builder, &plain_page(1, &body), &body, None)
            .unwrap();
    }
    writer.append(builder.finish(1)).unwrap();
    let file = Reader::from_bytes(writer.finish().unwrap()).unwrap();

    let copy = changed(&file, |options| {
        options.statistics.all = Some(StatisticsLevel::Chunk)
    });
    assert_eq!(bodies(&copy, 0), bodies(&file, 0));
    assert!(
        copy.chunk(0, 0)
            .unwrap()
            .summary()
            .unwrap()
            .bounds
            .is_some()
    );
    let indexed = changed(&file, |options| options.page_index = true);
    assert!(
        indexed
            .chunk(0, 0)
            .unwrap()
            .column_index()
            .unwrap()
            .is_some()
    );
    assert_eq!(json(&indexed), "{\"n\":[8,9]}\n");
}

#[test]
fn pages_and_rows_that_are_not_the_chunks_are_refused() {
    let (mut writer, mut builder) = writer("message m { required int32 n; }");
    let (body, header) = ([1, 0, 0, 0], plain_page(1, &[0; 4]));
    builder.push(&header, &body, None).unwrap();
    let chunk = builder.finish(1);
    let describer = || Describer::new(chunk.clone(), ColumnOptions::new()).unwrap();
    assert!(describer().finish().is_err());
    assert!(describer().observe(BatchRef::new(&[1, 2])).is_err());
    assert!(describer().observe(BatchRef::new(&[1_i64])).is_err());

    writer
        .push_page(&mut builder, &header, &body, None)
        .unwrap();
    assert!(
        writer
            .append(chunk)
            .unwrap_err()
            .cause()
            .contains("were pushed")
    );
}
