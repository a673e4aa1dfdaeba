//! Damaged pages under a sound footer.

use parqodec::PageVersion::{V1, V2};
use parqodec::format::{KeyValue, PageHeader, SortingColumn, Thrift};
use parqodec::{BatchRef, Encoding, ErrorKind, Value};

use crate::samples::{ROWS, mixed, options, spanning, write};
use crate::*;

fn lost(outcome: &Outcome) -> Vec<(u64, u64)> {
    outcome
        .lost(ROWS)
        .iter()
        .map(|rows| (rows.start, rows.end))
        .collect()
}

/// The page of `column` that holds rows 62 to 73, and the one `later` pages on.
fn second_page(file: &[u8], column: usize, later: usize) -> Page {
    let pages = pages(file, 1, column);
    pages[pages.len() - 4 + later].clone()
}

#[test]
fn an_intact_file_is_copied() {
    let file = mixed(&options("zstd", V1));
    let Outcome { report, output } = salvaged(&file, &file);
    assert_eq!(
        (
            report.losses.len(),
            report.copied_chunks,
            report.encoded_chunks
        ),
        (0, 12, 0)
    );
    assert_eq!(report.unchecked_pages, 0);
    assert_eq!(pages(&output, 2, 1)[1].body, pages(&file, 2, 1)[1].body);
    let [old, new] = [&file, &output].map(|file| open(file).chunk(1, 0).unwrap());
    assert_eq!(
        old.stated_page_summaries().unwrap(),
        new.stated_page_summaries().unwrap()
    );
    assert_eq!(
        open(&output).footer().key_value_metadata,
        open(&file).footer().key_value_metadata
    );
}

#[test]
fn one_damaged_page_loses_its_rows() {
    for (version, has_index) in [(V1, true), (V1, false), (V2, true), (V2, false)] {
        let file = mixed(&options("snappy", version));
        let file = if has_index {
            file
        } else {
            without_indexes(&file)
        };
        for column in 0..4 {
            let page = second_page(&file, column, 0);
            // Nothing else shows that row 61 ends with its page.
            let first = if column >= 2 && version == V1 && !has_index {
                61
            } else {
                62
            };
            for at in [header_byte(&page), body_byte(&page)] {
                let outcome = salvaged(&file, &flipped(&file, &[at]));
                assert_eq!(
                    lost(&outcome),
                    [(first, 74)],
                    "{version:?} {has_index} {column}"
                );
                let place = &outcome.report.losses[0].place;
                assert_eq!(
                    (place.row_group, place.page, place.offset),
                    (Some(1), Some(page.index), Some(page.offset))
                );
                assert_eq!(
                    place.column.as_ref(),
                    Some(open(&file).schema().columns()[column].path())
                );
                assert_eq!(
                    (outcome.report.copied_chunks, outcome.report.encoded_chunks),
                    (8, 4)
                );
            }
        }
    }
}

#[test]
fn a_page_between_two_damaged_ones_needs_an_index_or_their_headers() {
    let indexed = mixed(&options("none", V1));
    let bare = without_indexes(&indexed);
    let both = [0, 2].map(|later| second_page(&bare, 0, later));
    let (headers, bodies) = (
        both.each_ref().map(header_byte),
        both.each_ref().map(body_byte),
    );
    assert_eq!(
        lost(&salvaged(&indexed, &flipped(&indexed, &headers))),
        [(62, 74), (86, 98)]
    );
    assert_eq!(
        lost(&salvaged(&bare, &flipped(&bare, &bodies))),
        [(62, 74), (86, 98)]
    );
    assert_eq!(
        lost(&salvaged(&bare, &flipped(&bare, &headers))),
        [(62, 98)]
    );
}

#[test]
fn rows_that_span_pages_are_lost_whole() {
    for step in [1, 2, 13] {
        let file = spanning(step);
        let (original, pages) = (rows(&file), pages(&file, 0, 1));
        for page in pages.iter().take(9).chain(pages.last()) {
            for at in [header_byte(page), body_byte(page)] {
                let outcome = try_salvage(&flipped(&file, &[at]), None, &[])
                    .unwrap()
                    .check(&original);
                assert!((1..=step as u64 + 1).contains(&outcome.report.rows_lost));
            }
        }
    }
}

#[test]
fn a_lost_dictionary_loses_its_chunk_unless_the_column_is_left_out() {
    let file = mixed(&options("snappy", V1));
    let dictionary = &pages(&file, 1, 1)[0];
    assert!(dictionary.header.dictionary_page_header.is_some());
    for file in [without_indexes(&file), file.clone()] {
        for at in [header_byte(dictionary), body_byte(dictionary)] {
            let damaged = flipped(&file, &[at]);
            let outcome = salvaged(&file, &damaged);
            assert_eq!(lost(&outcome), [(50, 100)]);
            assert!(
                outcome.report.losses[0]
                    .cause
                    .starts_with("the dictionary is lost")
            );
            let rest = try_salvage(&damaged, None, &[3, 0]).unwrap();
            assert_eq!(
                rest.check(&rows_of(&open(&file), [0, 3]).unwrap())
                    .report
                    .rows_kept,
                ROWS
            );
        }
    }
}

#[test]
fn a_count_lowered_within_the_padding_shifts_no_row() {
    let file = mixed(&options("none", V1));
    // Row 97 is null, so the page decodes without it.
    let page = second_page(&file, 1, 2);
    let (mut header, mut bytes): (PageHeader, _) = (page.header.clone(), Vec::new());
    header.data_page_header.as_mut().unwrap().num_values -= 1;
    header.encode(&mut bytes);
    for (mut damaged, expected) in [
        (file.clone(), (86, 98)),
        (without_indexes(&file), (50, 100)),
    ] {
        damaged[header_byte(&page)..][..bytes.len()].copy_from_slice(&bytes);
        assert_eq!(lost(&salvaged(&file, &damaged)), [expected]);
    }
}

#[test]
fn statistics_reveal_damage_where_there_is_no_checksum() {
    let file = mixed(
        &options("none", V1)
            .checksums(false)
            .encoding(Encoding::Plain),
    );
    let outcome = salvaged(
        &file,
        &flipped(&file, &[body_byte(&second_page(&file, 0, 0))]),
    );
    assert_eq!(lost(&outcome), [(62, 74)]);
    assert_eq!(
        outcome.report.losses[0].cause,
        "a value lies outside the column index"
    );
    assert_eq!(outcome.report.unchecked_pages, 59);
}

#[test]
fn checksums_overrule_statistics_which_are_then_made_anew() {
    let file = mixed(&options("none", V1));
    let wrong = with_footer(&file, |footer| {
        let metadata = footer.row_groups[0].columns[0].meta_data.as_mut().unwrap();
        metadata.statistics.as_mut().unwrap().max_value = Some(5_i64.to_le_bytes().into());
    });
    let Outcome { report, output } = salvaged(&file, &wrong);
    assert_eq!((report.rows_kept, report.encoded_chunks), (ROWS, 1));
    let bounds = open(&output)
        .chunk(0, 0)
        .unwrap()
        .summary()
        .unwrap()
        .bounds
        .unwrap();
    assert_eq!(bounds.max(), Value::Int64(49 * 1_000_003));
}

#[test]
fn metadata_stays_where_it_is_true() {
    let file = with_footer(&mixed(&options("none", V1)), |footer| {
        let pairs = [
            ("pandas", r#"{"index_columns": [{"kind": "range"}]}"#),
            ("ARROW:schema", ""),
        ];
        footer
            .key_value_metadata
            .as_mut()
            .unwrap()
            .extend(pairs.map(KeyValue::from));
        let key = |column_idx| SortingColumn {
            column_idx,
            ..SortingColumn::default()
        };
        footer.row_groups[0].sorting_columns = Some(vec![key(1), key(0), key(2)]);
    });
    let damaged = flipped(&file, &[body_byte(&second_page(&file, 0, 0))]);
    assert_eq!(salvaged(&file, &file).report.dropped_metadata, [""; 0]);
    assert_eq!(
        salvaged(&file, &damaged).report.dropped_metadata,
        ["pandas"]
    );
    let fewer = try_salvage(&damaged, None, &[1, 2]).unwrap();
    assert_eq!(fewer.report.dropped_metadata, ["pandas", "ARROW:schema"]);
    let keys = open(&fewer.output).footer().row_groups[0]
        .sorting_columns
        .clone();
    assert_eq!(keys, Some(vec![SortingColumn::default()]));
}

#[test]
fn map_values_need_their_keys() {
    let schema = "message m { required group m (MAP) {
        repeated group key_value { required int32 key; required int32 value; } } }";
    let batch = BatchRef::new(&[1])
        .with_repetition(&[0])
        .with_definition(&[1]);
    let file = write(schema, &options("none", V1), &[batch; 2]);
    assert_eq!(
        try_salvage(&file, None, &[1]).err().unwrap().kind(),
        ErrorKind::InvalidInput
    );
}
