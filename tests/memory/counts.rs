//! Small files that claim huge counts. Work in proportion to those would not end for hours.

use parqodec::format::*;
use parqodec::{Batch, Budget, ErrorKind, Result, Values};
use parqodec_records::{RowReader, Selection, write_json_lines};

use crate::allocator::peak;
use crate::forge::*;

const MOST: i32 = i32::MAX;

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(cause), "{error}");
    assert_ne!(*error.place(), Default::default(), "{error}");
}

/// 5,000 pages of two billion entries at one repetition level, then a last row that holds 7.
fn long_runs(level: u8, rows: i64) -> Forged {
    let page = |pages: Pages, level, count, first| {
        let body = [
            levels(&[(level, count)]),
            levels(&[(1, count)]),
            deltas(count, first, 1),
        ];
        pages.data(count, Encoding::DELTA_BINARY_PACKED, &body.concat())
    };
    let start = page(Pages::new("none"), 0, 1, 0);
    let middle = (0..5000).fold(start, |pages, _| page(pages, level, MOST, 0));
    Forged::new("repeated int64 n;", 1, rows, &page(middle, 0, 1, 7))
}

#[test]
#[cfg(target_pointer_width = "64")]
fn skipping_passes_runs_of_rows_and_of_elements_at_once() {
    for (level, rows) in [(0, 5000 * i64::from(MOST) + 2), (1, 2)] {
        let mut column = long_runs(level, rows).open().unwrap().column(0).unwrap();
        let mut batch = Batch::new();
        assert_eq!(column.skip(rows as usize - 1).unwrap(), rows as usize - 1);
        assert_eq!(column.read(9, &mut batch).unwrap(), 1);
        assert_eq!(batch.values, Values::Int64(vec![7]));
    }
}

#[test]
fn a_skip_that_ends_inside_a_run_lands_on_its_row() {
    let mut column = long_runs(0, i64::MAX).open().unwrap().column(0).unwrap();
    let mut batch = Batch::new();
    column.skip(100_001).unwrap();
    column.read(2, &mut batch).unwrap();
    assert_eq!(batch.values, Values::Int64(vec![100_000, 100_001]));
}

#[test]
fn an_endless_row_is_refused() {
    let file = open_in(&long_runs(1, 2).bytes(), &Budget::new(1 << 20)).unwrap();
    let read = file.column(0).unwrap().read(1, &mut Batch::new());
    assert_fails(read, ErrorKind::LimitExceeded, "the batch needs");
}

#[test]
fn a_fixed_length_alone_allocates_nothing() {
    let field = format!("required fixed_len_byte_array({MOST}) f;");
    for pages in [
        Pages::new("none").data(1, PLAIN, &[0; 4]),
        Pages::new("none").data(1, KEYS, &zero_keys(1)),
        Pages::new("none")
            .dictionary(1, &[0; 4])
            .data(1, KEYS, &zero_keys(1)),
    ] {
        let file = Forged::new(&field, 1, 1, &pages).open().unwrap();
        let most = peak(|| {
            let read = file.column(0).unwrap().read(1, &mut Batch::new());
            assert_fails(read, ErrorKind::Corrupt, "page 0");
        });
        assert!(most < 1 << 16, "{most}");
    }
}

#[test]
fn rows_without_columns_need_a_limit() {
    let print = |rows, limit| {
        let mut selection = Selection::default();
        selection.limit = limit;
        let (file, mut text) = (Forged::new("", 2, rows, &Pages::new("none")), Vec::new());
        write_json_lines(RowReader::new(&file.open()?, &selection)?, &mut text).map(|()| text)
    };
    assert_eq!(print(1, None).unwrap(), b"{}\n{}\n");
    assert_eq!(print(1 << 60, Some(1)).unwrap(), b"{}\n");
    assert_fails(
        print(1 << 60, None),
        ErrorKind::LimitExceeded,
        "have no columns",
    );
}

#[test]
fn row_groups_cannot_lack_chunks_without_bound() {
    let file = |groups| {
        let mut file = Forged::new(&columns(1100, "required int32"), 0, 0, &Pages::new("none"));
        file.footer.row_groups = vec![RowGroup::default(); groups];
        file.open()
    };
    assert_eq!(file(3).unwrap().column(9).unwrap().skip(1).unwrap(), 0);
    assert_fails(file(1000), ErrorKind::Corrupt, "have only 0 chunks");
}

#[test]
fn chunks_and_indexes_may_be_shared_but_not_without_bound() {
    let shared = |groups, page_size, index_pages| {
        let pages = Pages::new("none").data(1, PLAIN, &vec![0; page_size]);
        let mut file = Forged::new("required int32 n;", 1, 1, &pages);
        let page_locations = vec![PageLocation::default(); index_pages];
        let place = file.append(&OffsetIndex {
            page_locations,
            ..Default::default()
        });
        (
            file.chunk().offset_index_offset,
            file.chunk().offset_index_length,
        ) = place;
        file.footer.row_groups = vec![file.footer.row_groups[0].clone(); groups];
        file.open().unwrap()
    };
    let read = |file: parqodec::Reader| file.column(0)?.read(1000, &mut Batch::new());
    assert_eq!(read(shared(60, 10_000, 1)).unwrap(), 60);
    assert_fails(
        read(shared(100, 10_000, 1)),
        ErrorKind::Corrupt,
        "the chunks overlap",
    );
    let index = |groups| shared(groups, 4, 1000).chunk(0, 0)?.offset_index();
    assert_eq!(index(60).unwrap().unwrap().page_locations.len(), 1000);
    assert_fails(index(100), ErrorKind::Corrupt, "the indexes overlap");
}

#[test]
fn a_chunk_cannot_hide_its_size() {
    let pages = Pages::new("none").data(1, PLAIN, &[0; 10_000]);
    let mut file = Forged::new("required int32 n;", 1, 1, &pages);
    file.metadata().total_compressed_size = 1;
    let read = file
        .open()
        .unwrap()
        .column(0)
        .unwrap()
        .read(1, &mut Batch::new());
    assert_fails(read, ErrorKind::Corrupt, "runs past the end of the chunk");
}
