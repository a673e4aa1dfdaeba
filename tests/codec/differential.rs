//! Random nested tables, written by one implementation and read by the other.

use parqodec::{Bytes, Encoding, EncodingChoice, PageVersion};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};
use parquet::basic::{self, Compression};
use parquet::file::properties::{WriterProperties, WriterVersion};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::ColumnPath;
use proptest::prelude::*;

use crate::audit::{self, is_nan, key};
use crate::generate::{Settings, Table, config, settings, table};
use crate::model::{
    assemble, assert_columns, check_steps, chunks, data_pages, first_chunk, header_statistics,
    open, read_all,
};
use crate::peer;

fn write_with_peer(table: &Table, settings: &Settings) -> Bytes {
    let mut properties = WriterProperties::builder()
        .set_compression(match settings.codec {
            "none" => Compression::UNCOMPRESSED,
            "snappy" => Compression::SNAPPY,
            "gzip" => Compression::GZIP(Default::default()),
            "zstd" => Compression::ZSTD(Default::default()),
            "brotli" => Compression::BROTLI(Default::default()),
            _ if settings.header_statistics => Compression::LZ4,
            _ => Compression::LZ4_RAW,
        })
        .set_writer_version(match settings.version {
            PageVersion::V1 => WriterVersion::PARQUET_1_0,
            _ => WriterVersion::PARQUET_2_0,
        })
        .set_write_batch_size(settings.page_rows.min(16))
        .set_data_page_row_count_limit(settings.page_rows)
        .set_data_page_size_limit(settings.page_size)
        .set_dictionary_page_size_limit(settings.dictionary_size)
        .set_write_page_header_statistics(settings.header_statistics);
    for column in table.schema.columns() {
        let EncodingChoice::Fixed(encoding) = settings.encoding(column) else {
            continue;
        };
        let encoding = match encoding {
            Encoding::Plain => basic::Encoding::PLAIN,
            Encoding::Rle => basic::Encoding::RLE,
            Encoding::DeltaBinaryPacked => basic::Encoding::DELTA_BINARY_PACKED,
            Encoding::DeltaLengthByteArray => basic::Encoding::DELTA_LENGTH_BYTE_ARRAY,
            Encoding::DeltaByteArray => basic::Encoding::DELTA_BYTE_ARRAY,
            Encoding::ByteStreamSplit => basic::Encoding::BYTE_STREAM_SPLIT,
            Encoding::Alp => basic::Encoding::ALP,
            _ => continue,
        };
        let path = ColumnPath::new(column.path().names().map(String::from).collect());
        properties = properties
            .set_column_dictionary_enabled(path.clone(), false)
            .set_column_encoding(path, encoding);
    }
    peer::write(
        &table.schema.to_string(),
        properties.build(),
        &table.columns,
        settings.row_group_rows,
    )
}

/// Both implementations find the table's schema and the same metadata in `bytes`.
fn check_metadata(bytes: &Bytes, table: &Table) {
    let (ours, theirs) = (open(bytes), peer::metadata(bytes));
    let schema = theirs.file_metadata().schema_descr();
    assert_eq!(ours.schema(), &table.schema);
    assert_eq!(
        schema.root_schema(),
        &parse_message_type(&table.schema.to_string()).unwrap()
    );
    for (ours, theirs) in ours.schema().columns().iter().zip(schema.columns()) {
        assert!(ours.path().names().eq(theirs.path().parts()));
        assert_eq!(
            i16::from(ours.max_repetition_level()),
            theirs.max_rep_level()
        );
        assert_eq!(
            i16::from(ours.max_definition_level()),
            theirs.max_def_level()
        );
    }
    assert_eq!(ours.row_groups().len(), theirs.num_row_groups());
    for group in ours.row_groups() {
        for (column, other) in theirs.row_group(group).columns().iter().enumerate() {
            let chunk = ours.chunk(group, column).unwrap();
            let metadata = chunk.metadata().unwrap();
            assert_eq!(
                chunk.offset_index().unwrap(),
                peer::offset_index(&theirs, group, column)
            );
            assert_eq!(
                chunk.column_index().unwrap(),
                peer::column_index(&theirs, group, column)
            );
            assert_eq!(
                metadata.size_statistics.unwrap_or_default(),
                peer::size_statistics(other)
            );
            let (ours, theirs) = (metadata.statistics.unwrap(), other.statistics().unwrap());
            assert_eq!(ours.min_value.as_deref(), theirs.min_bytes_opt());
            assert_eq!(ours.max_value.as_deref(), theirs.max_bytes_opt());
            assert_eq!(
                ours.null_count.map(i64::cast_unsigned),
                theirs.null_count_opt()
            );
            assert_eq!(
                ours.nan_count.map(i64::cast_unsigned),
                theirs.nan_count_opt()
            );
        }
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn the_parquet_crate_reads_what_we_write(table in table(), settings in settings()) {
        let bytes = table.write(&settings.options(&table.schema));
        assert_columns(&peer::read(&bytes).unwrap(), &table.columns, "theirs");
        check_metadata(&bytes, &table);
        audit::check_written(&open(&bytes), &table.columns);
    }

    #[test]
    fn we_read_what_the_parquet_crate_writes(table in table(), settings in settings(), step in 1..40_usize) {
        let bytes = write_with_peer(&table, &settings);
        let file = open(&bytes);
        assert_columns(&read_all(&file).unwrap(), &table.columns, "ours");
        for (index, rows) in table.columns.iter().enumerate() {
            check_steps(file.column(index).unwrap().keep_dictionary(), &[step, 11, 2], rows, "keys");
        }
        check_metadata(&bytes, &table);
        audit::check_summaries(&file, &table.columns, "theirs");
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn both_writers_give_a_chunk_the_same_statistics(table in table(), settings in settings()) {
        let ours = open(&table.write(&settings.options(&table.schema)));
        let theirs = open(&write_with_peer(&table, &settings));
        assert_eq!(ours.row_groups(), theirs.row_groups());
        for ((ours, _), (theirs, _)) in chunks(&ours).into_iter().zip(chunks(&theirs)) {
            let column = ours.column();
            let [ours, theirs] = [&ours, &theirs].map(|chunk| chunk.metadata().unwrap());
            assert_eq!(ours.size_statistics.unwrap_or_default(), theirs.size_statistics.unwrap_or_default());
            let [ours, theirs] = [ours.statistics.unwrap(), theirs.statistics.unwrap()];
            assert_eq!(ours.null_count, theirs.null_count);
            assert_eq!(ours.nan_count.unwrap_or(0), theirs.nan_count.unwrap_or(0));
            for (ours, theirs, exact) in [
                (ours.min_value, theirs.min_value, [ours.is_min_value_exact, theirs.is_min_value_exact]),
                (ours.max_value, theirs.max_value, [ours.is_max_value_exact, theirs.is_max_value_exact]),
            ] {
                if let (Some(ours), Some(theirs), [Some(true), Some(true)]) = (ours, theirs, exact) {
                    assert!(!is_nan(column, &ours));
                    assert_eq!(key(column, &ours), key(column, &theirs), "{}", column.path());
                }
            }
        }
    }

    #[test]
    fn the_parquet_crate_reads_our_copy_of_its_file(table in table(), settings in settings(), recompress: bool) {
        let mut options = RewriteOptions::default();
        options.compression.all = recompress.then(|| "lz4".parse().unwrap());
        let original = open(&write_with_peer(&table, &settings));
        let bytes = rewrite(&original, Vec::new(), &options).unwrap().sink.into();
        assert_columns(&peer::read(&bytes).unwrap(), &table.columns, "theirs");
        check_metadata(&bytes, &table);
        audit::check_summaries(&open(&bytes), &table.columns, "copied");
    }
}

/// The crate's total order allows NaN as a bound. A copy has that order too.
#[test]
fn a_copy_keeps_the_nan_bounds_in_its_page_headers() {
    let values = [1.0, f64::NAN].map(|number| number.to_le_bytes().into());
    let properties = WriterProperties::builder()
        .set_write_batch_size(1)
        .set_data_page_row_count_limit(1)
        .set_write_page_header_statistics(true);
    let rows = assemble(0, &[], &[], values.into());
    let original = peer::write(
        "message m { required double x; }",
        properties.build(),
        &[rows],
        2,
    );
    let copy = rewrite(&open(&original), Vec::new(), &RewriteOptions::default())
        .unwrap()
        .sink;
    let has_nan_bound = |bytes: Bytes| {
        let chunk = first_chunk(&bytes);
        let mut bounds = data_pages(&chunk)
            .into_iter()
            .filter_map(|page| header_statistics(&page)?.max_value);
        bounds.any(|bound| is_nan(chunk.column(), &bound))
    };
    assert_eq!([original, copy.into()].map(has_nan_bound), [true, true]);
}
