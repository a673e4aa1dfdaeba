//! Damage that runs across the end of a page.

use parqodec::PageVersion::V1;
use parqodec::{BatchRef, Encoding, EncodingChoice, StatisticsLevel};

use crate::samples::{ROWS, options, write};
use crate::*;

/// Two columns in which any bytes decode, and which no statistics protect.
fn numbers(encoding: impl Into<EncodingChoice>, checksums: bool) -> Vec<u8> {
    let [a, b] = [1, 1000].map(|start| Vec::from_iter((start..start + ROWS as i64).map(|n| -n)));
    let options = options("none", V1).statistics(StatisticsLevel::None);
    write(
        "message m { required int64 a; required int64 b; }",
        &options.encoding(encoding).checksums(checksums),
        &[BatchRef::new(&a), BatchRef::new(&b)],
    )
}

fn filled(file: &[u8], bytes: Range<usize>, byte: u8) -> Vec<u8> {
    let mut file = file.to_vec();
    file[bytes].fill(byte);
    file
}

#[test]
fn damage_across_the_end_of_any_page_gives_no_wrong_value() {
    for encoding in [Encoding::Plain.into(), EncodingChoice::Dictionary] {
        let indexed = numbers(encoding, false);
        let [original, first] = [0..2, 0..1].map(|it| rows_of(&open(&indexed), it).unwrap());
        let chunks = [(0, 0), (0, 1), (2, 1)].map(|(group, at)| pages(&indexed, group, at));
        let ends = Vec::from_iter(chunks.iter().flatten().map(|page| body_byte(page) + 1));
        // Only the footer tells that an index follows the last page.
        for (file, skip) in [(without_indexes(&indexed), 1), (indexed, 0)] {
            for &end in &ends[..ends.len() - skip] {
                for (reach, byte) in [(1, 0), (30, 0), (150, 0), (30, 0x55), (30, 0xff)] {
                    let stop = footer_start(&file).min(end + reach);
                    let damaged = filled(&file, end - 2..stop, byte);
                    let all = try_salvage(&damaged, None, &[]).unwrap().check(&original);
                    assert!(all.report.rows_kept >= 50);
                    try_salvage(&damaged, None, &[0]).unwrap().check(&first);
                }
            }
        }
    }
}

#[test]
fn the_page_before_stays_if_it_has_a_checksum_or_the_headers_start_survives() {
    for (checksums, skip, first) in [(false, 0, 50), (false, 2, 62), (true, 0, 62)] {
        let indexed = numbers(Encoding::Plain, checksums);
        for file in [without_indexes(&indexed), indexed] {
            let at = header_byte(&pages(&file, 1, 0)[1]);
            let outcome = salvaged(&file, &filled(&file, at + skip..at + 30, 0));
            assert_eq!(outcome.report.losses[0].first_row, first);
            assert_eq!(outcome.report.rows_lost, 74 - first);
        }
    }
}

#[test]
fn damage_to_the_footers_start_may_have_begun_in_the_last_page() {
    for (checksums, back, kept) in [(false, 3, 148), (true, 0, ROWS)] {
        let file = numbers(Encoding::Plain, checksums);
        let end = body_byte(pages(&file, 2, 1).last().unwrap()) + 1;
        let bare = [&file[..end], &file[footer_start(&file)..]].concat();
        let mut template = Template::like(&open(&file));
        template.row_group_rows = Some(50);
        let outcome = try_salvage(&filled(&bare, end - back..end + 9, 0), Some(&template), &[]);
        assert_eq!(outcome.unwrap().check(&rows(&file)).report.rows_kept, kept);
    }
}
