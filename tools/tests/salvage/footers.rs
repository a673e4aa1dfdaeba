//! Files whose footer is missing or damaged.

use parqodec::PageVersion::{V1, V2};
use parqodec::format::{BloomFilterHeader, ColumnChunk};
use parqodec::{BatchRef, ByteArrays, Encoding, ErrorKind};
use parqodec_tools::salvage::FooterState;

use crate::samples::{ROWS, mixed, options, spanning, write};
use crate::*;

fn chunk_range(file: &[u8], row_group: usize, column: usize) -> Range<usize> {
    let range = open(file)
        .chunk(row_group, column)
        .unwrap()
        .byte_range()
        .unwrap();
    range.start as usize..range.end as usize
}

#[test]
fn a_footer_without_its_trailer_needs_no_template() {
    let file = mixed(&options("snappy", V1));
    let cuts = (1..=8).map(|missing| file[..file.len() - missing].to_vec());
    for damaged in cuts.chain((1..=8).map(|back| flipped(&file, &[file.len() - back]))) {
        let report = try_salvage(&damaged, None, &[])
            .unwrap()
            .check(&rows(&file))
            .report;
        assert_eq!(
            (report.footer, report.losses.len()),
            (FooterState::Found, 0)
        );
    }
    let error = try_salvage(&file[..file.len() - 9], None, &[])
        .err()
        .unwrap();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
}

#[test]
fn the_footer_of_a_file_within_a_value_is_not_taken() {
    let inner = mixed(&options("none", V1));
    let mut values = ByteArrays::new();
    values.push(&inner).unwrap();
    let options = options("none", V1).encoding(Encoding::Plain);
    let file = write(
        "message m { required binary b; }",
        &options,
        &[BatchRef::new(&values)],
    );
    let cut = &file[..chunk_range(&file, 0, 0).end - 2];
    assert_eq!(
        try_salvage(cut, None, &[]).err().unwrap().kind(),
        ErrorKind::InvalidInput
    );
}

#[test]
fn a_cut_keeps_the_row_groups_before_it_under_every_codec() {
    for (codec, version) in ["none", "snappy", "gzip", "zstd", "lz4", "brotli"]
        .into_iter()
        .zip([V1, V2].into_iter().cycle())
    {
        let file = mixed(&options(codec, version));
        let report = salvaged(&file, &file[..chunk_range(&file, 2, 1).end]).report;
        assert_eq!(
            (report.footer, report.rows_kept, report.copied_chunks),
            (FooterState::Rebuilt, 100, 8),
            "{codec}"
        );
        assert_eq!(
            (report.losses[0].first_row, report.losses[0].rows),
            (100, None)
        );
        // Pages that lead up to the start of a footer are all there are.
        assert_eq!(salvaged(&file, &file[..file.len() - 40]).report.losses, []);
    }
}

#[test]
fn a_cut_row_group_keeps_the_rows_that_the_chosen_columns_have() {
    let file = mixed(&options("snappy", V2));
    let cut = body_byte(pages(&file, 2, 3).iter().nth_back(2).unwrap());
    assert_eq!(salvaged(&file, &file[..cut]).report.rows_kept, 124);
    let (template, cut) = (
        Template::like(&open(&file)),
        chunk_range(&file, 2, 2).start + 9,
    );
    let first_two = try_salvage(&file[..cut], Some(&template), &[0, 1]).unwrap();
    assert_eq!(
        first_two
            .check(&rows_of(&open(&file), [0, 1]).unwrap())
            .report
            .rows_kept,
        ROWS
    );
}

#[test]
fn a_cut_in_the_second_column_costs_the_first_nothing() {
    let file = mixed(&options("snappy", V1));
    let (template, ids) = (
        Template::like(&open(&file)),
        rows_of(&open(&file), [0]).unwrap(),
    );
    for page in pages(&file, 2, 1) {
        let outcome = try_salvage(&file[..body_byte(&page)], Some(&template), &[0]).unwrap();
        assert_eq!(outcome.check(&ids).report.rows_kept, ROWS);
    }
}

#[test]
fn a_row_that_may_go_on_past_the_cut_is_dropped() {
    let file = spanning(16);
    let kept = |page: &Page| salvaged(&file, &file[..header_byte(page)]).report.rows_kept;
    // Seven entries make four rows, so 32 reach the 19th row and 48 the 28th.
    assert_eq!(
        Vec::from_iter(pages(&file, 0, 1)[2..4].iter().map(kept)),
        [18, 27]
    );
}

#[test]
fn damage_and_a_cut_together() {
    let file = mixed(&options("snappy", V1));
    let damaged = flipped(&file, &[body_byte(pages(&file, 0, 0).last().unwrap())]);
    let outcome = salvaged(&file, &damaged[..chunk_range(&file, 2, 1).end]);
    assert_eq!(outcome.lost(ROWS), [48..50, 100..150]);
}

#[test]
fn zeros_after_a_cut_become_no_values() {
    let numbers = Vec::from_iter(1..=ROWS as i64);
    let options = options("none", V1)
        .checksums(false)
        .encoding(Encoding::Plain);
    let file = write(
        "message m { required int64 n; }",
        &options,
        &[BatchRef::new(&numbers)],
    );
    let mut zeroed = file.clone();
    zeroed[body_byte(&pages(&file, 1, 0)[1]) - 20..].fill(0);
    assert_eq!(salvaged(&file, &zeroed).report.rows_kept, 62);
}

fn twins() -> Vec<u8> {
    let [a, b] = [0, 1000].map(|start| Vec::from_iter(start..start + ROWS as i64));
    let options = options("snappy", V1).encoding(Encoding::Plain);
    write(
        "message m { required int64 a; required int64 b; }",
        &options,
        &[BatchRef::new(&a), BatchRef::new(&b)],
    )
}

#[test]
fn columns_that_look_alike_need_more_evidence() {
    let file = twins();
    let cut = &file[..chunk_range(&file, 2, 1).start + 20];
    let report = salvaged(&file, cut).report;
    assert!(!report.has_output() && report.losses[0].cause.contains("more than one way"));

    let mut template = Template::like(&open(&file));
    template.row_group_rows = Some(50);
    assert_eq!(
        try_salvage(cut, Some(&template), &[])
            .unwrap()
            .check(&rows(&file))
            .report
            .rows_kept,
        100
    );
    // The offset indexes lie before the footer.
    assert_eq!(
        salvaged(&file, &file[..footer_start(&file)])
            .report
            .rows_kept,
        ROWS
    );
}

#[test]
fn what_lies_between_chunks_marks_their_ends() {
    let file = twins();
    for kind in 0..4 {
        let mut spread = MAGIC.to_vec();
        for (group, column) in (0..3).flat_map(|group| [(group, 0), (group, 1)]) {
            let chunk = open(&file).chunk(group, column).unwrap();
            spread.extend(&file[chunk_range(&file, group, column)]);
            let meta_data = chunk.metadata().unwrap();
            match kind {
                0 => meta_data.encode(&mut spread),
                1 => ColumnChunk {
                    meta_data: Some(meta_data),
                    ..Default::default()
                }
                .encode(&mut spread),
                2 => chunk.column_index().unwrap().unwrap().encode(&mut spread),
                _ => {
                    BloomFilterHeader {
                        num_bytes: 32,
                        ..Default::default()
                    }
                    .encode(&mut spread);
                    spread.extend([0x15; 32]);
                }
            }
        }
        assert_eq!(salvaged(&file, &spread).report.rows_kept, ROWS, "{kind}");
    }
}

#[test]
fn a_wrong_schema_is_an_error() {
    let file = mixed(&options("snappy", V1));
    let text = open(&file).schema().to_string();
    for (right, wrong) in [
        ("int64 id", "int32 id"),
        ("required int64", "optional int64"),
        ("optional binary", "required binary"),
        ("binary name (STRING)", "int64 name"),
        ("required double price;", ""),
        (
            "required double price;",
            "required double price; required boolean more;",
        ),
        ("repeated group", "optional group"),
    ] {
        let template = Template::new(text.replace(right, wrong).parse().unwrap());
        let error = try_salvage(&file[..chunk_range(&file, 2, 1).end], Some(&template), &[])
            .err()
            .expect(wrong);
        assert!(
            error
                .to_string()
                .starts_with("the schema is not this file's"),
            "{error}"
        );
    }
}

#[test]
fn wrong_places_and_counts_in_a_footer_move_no_row() {
    let file = without_indexes(&twins());
    let page = (pages(&file, 0, 0)[1].offset - 4) as i64;
    for (group, column, shift) in [(0, 1, -page), (1, 0, page), (2, 1, page)] {
        let moved = with_footer(&file, |footer| {
            footer.row_groups[group].columns[column]
                .meta_data
                .as_mut()
                .unwrap()
                .data_page_offset += shift;
        });
        assert!(salvaged(&file, &moved).report.rows_kept >= 50);
    }
    let miscounted = with_footer(&file, |footer| footer.row_groups[1].num_rows = 49);
    assert_eq!(salvaged(&file, &miscounted).report.rows_kept, ROWS);
    let shortened = with_footer(&file, |footer| footer.row_groups.truncate(2));
    let error = try_salvage(&shortened, None, &[]).err().unwrap();
    assert_eq!(
        error.to_string(),
        "the footer lists only 100 of its 150 rows"
    );
}

#[test]
fn a_footer_before_padding_needs_no_template() {
    let file = mixed(&options("snappy", V1));
    for padding in [&b"\n"[..], b"\r\n", &[0; 4096]] {
        let outcome = try_salvage(&[&file, padding].concat(), None, &[]).unwrap();
        assert_eq!(outcome.check(&rows(&file)).report.losses, []);
    }
}

#[test]
fn what_is_left_of_a_footer_refutes_a_schema_that_the_pages_admit() {
    let columns = [&[1_i64, 2], &[3, 4]].map(BatchRef::new);
    let schema = "message m { required int64 a; required int64 b; }";
    let file = write(schema, &options("none", V1), &columns);
    let file = without_indexes(&file);
    for (fields, difference) in [
        ("required int64 a;", "has 2 columns, not 1"),
        (
            "required int64 a; required double b;",
            "gives column b another type",
        ),
    ] {
        let template = Template::new(format!("message m {{ {fields} }}").parse().unwrap());
        let error = try_salvage(&file[..file.len() - 20], Some(&template), &[])
            .err()
            .unwrap();
        assert!(error.to_string().contains(difference), "{error}");
    }
}
