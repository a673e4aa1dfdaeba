//! Sound pages that hold what a writer refuses, or what takes much memory.

use parqodec::PageVersion::V1;
use parqodec::encodings::levels;
use parqodec::format::{self, DictionaryPageHeader, PageHeader, PageType};
use parqodec::pages::ChunkBuilder;
use parqodec::{BatchRef, Check, Codec, Compression, Schema, WriteOptions, Writer};

use crate::samples::{ROWS, options, page_header, write};
use crate::*;

/// One column of `rows` rows, in the pages given.
fn of_pages(field: &str, codec: Codec, rows: u64, pages: &[(PageHeader, &[u8])]) -> Vec<u8> {
    let schema: Schema = format!("message m {{ {field} }}").parse().unwrap();
    let mut builder = ChunkBuilder::new(&schema.columns()[0], codec).unwrap();
    for (header, body) in pages {
        let compression = Compression::new(codec).unwrap();
        builder
            .push_uncompressed(header.clone(), body, compression, None)
            .unwrap();
    }
    let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new()).unwrap();
    writer.append(builder.finish(rows)).unwrap();
    writer.finish().unwrap()
}

fn dictionary_header(num_values: i32) -> PageHeader {
    PageHeader {
        r#type: PageType::DICTIONARY_PAGE,
        dictionary_page_header: Some(DictionaryPageHeader {
            num_values,
            encoding: format::Encoding::PLAIN,
            is_sorted: None,
        }),
        ..PageHeader::default()
    }
}

#[test]
fn a_value_outside_its_type_costs_its_page_and_only_if_it_cannot_be_copied() {
    let ids = Vec::from_iter(0..ROWS as i64);
    let mut amounts = vec![5; ROWS as usize];
    amounts[30] = 1000;
    let schema = "message m { required int64 id; required int32 d (DECIMAL(3,0)); }";
    let batches = [BatchRef::new(&ids), BatchRef::new(&amounts)];
    let wide = write(
        &schema.replace("(3,", "(9,"),
        &options("none", V1).encoding(parqodec::Encoding::Plain),
        &batches,
    );
    let file = with_footer(&wide, |footer| {
        footer.schema = schema.parse::<Schema>().unwrap().to_elements();
    });
    assert_eq!(salvaged(&file, &file).report.losses, []);
    let outcome = salvaged(&file, &flipped(&file, &[body_byte(&pages(&file, 0, 0)[0])]));
    assert_eq!(outcome.lost(ROWS), [0..12, 24..36]);
    assert!(outcome.report.losses[1].cause.contains("value 1000"));
}

#[test]
fn placeholders_of_a_null_array_are_not_copied() {
    let of_levels = |repetition: &[u8], definition: &[u8]| {
        let mut body = Vec::new();
        levels::encode_prefixed(repetition, 1, &mut body).unwrap();
        levels::encode_prefixed(definition, 2, &mut body).unwrap();
        body.extend([7; 8]);
        let page = (page_header(repetition.len() as i32), &body[..]);
        of_pages(
            "optional group a { repeated int32 n; }",
            Codec::Uncompressed,
            2,
            &[page],
        )
    };
    let plain = of_levels(&[0, 1, 0], &[2, 2, 0]);
    let report = salvaged(&plain, &of_levels(&[0, 1, 0, 1], &[2, 2, 0, 0])).report;
    assert_eq!((report.rows_kept, report.encoded_chunks), (2, 1));
    let broken = salvaged(&plain, &of_levels(&[0, 1, 0, 1], &[2, 2, 0, 1])).report;
    assert!(broken.losses[0].cause.contains("null or empty"));
}

#[test]
fn an_empty_dictionary_does_not_tell_the_codec() {
    let mut body = Vec::new();
    levels::encode_prefixed(&[0; 20], 1, &mut body).unwrap();
    body.push(0);
    let mut keys = page_header(20);
    keys.data_page_header.as_mut().unwrap().encoding = format::Encoding::RLE_DICTIONARY;
    for codec in [
        Codec::Lz4Raw,
        Codec::Snappy,
        Codec::Zstd,
        Codec::Gzip,
        Codec::Brotli,
    ] {
        let pages = [(dictionary_header(0), &[][..]), (keys.clone(), &body[..])];
        let file = of_pages("optional int32 n;", codec, 20, &pages);
        let Outcome { report, output } = salvaged(&file, &file[..footer_start(&file) + 30]);
        assert_eq!(report.rows_kept, 20, "{codec:?}");
        assert_eq!(open(&output).chunk(0, 0).unwrap().codec().unwrap(), codec);
    }
}

#[test]
fn a_chunk_without_rows_is_a_misfit_with_a_cause() {
    let [first, second] = [Codec::Snappy, Codec::Zstd].map(|codec| {
        let pages = [
            (dictionary_header(1), &[1; 4][..]),
            (page_header(1), &[2; 4][..]),
        ];
        of_pages("required int32 n;", codec, 1, &pages)
    });
    let [a, b] = [&first, &second].map(|file| header_byte(&pages(file, 0, 0)[1]));
    let spliced = [&first[..a], &second[b..footer_start(&second)]].concat();
    let error = try_salvage(&spliced, Some(&Template::like(&open(&first))), &[])
        .err()
        .unwrap();
    assert!(
        error
            .to_string()
            .ends_with("offset 4: no row starts in the pages that could be its chunk"),
        "{error}"
    );
}

#[test]
fn a_dictionary_counts_against_the_memory_budget() {
    // Empty strings take four bytes in the page, and more once decoded.
    let entries = vec![0; 400_000];
    let pages = [
        (dictionary_header(100_000), &entries[..]),
        (page_header(1), &[0; 4][..]),
    ];
    let file = Bytes::from(of_pages("required binary b;", Codec::Zstd, 1, &pages));
    let within = |limit, taken| {
        let memory = Budget::new(limit);
        let _others = memory.reserve("something else", taken)?;
        let file = DamagedFile::new(file.clone(), None, memory)?;
        salvage(&file, std::io::sink(), &SalvageOptions::default())
    };
    assert_eq!(within(64 << 20, 0).unwrap().copied_chunks, 1);
    let error = within(64 << 20, 63 << 20).unwrap_err();
    assert_eq!(error.failed_check(), Some(Check::Memory));
    assert!(error.to_string().starts_with("a dictionary"), "{error}");
    // One that could never fit is lost, and the page that does not use it is encoded anew.
    assert_eq!(within(1 << 20, 0).unwrap().encoded_chunks, 1);
}
