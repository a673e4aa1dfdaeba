//! Small files that expand in every way that we know. At each allocation, all that is held must
//! already be counted by the budget.

use parqodec::format::*;
use parqodec::{Batch, Budget, Check, Error, Reader, Result};
use parqodec_records::{Event, RowReader, Selection};

use crate::allocator::Meter;
use crate::forge::*;

const MIB: usize = 1 << 20;
/// Errors, and the like.
pub(crate) const SLACK: usize = 4096;

/// Runs `work` under budgets from 64 KiB up, until one is enough. The first must not be.
#[track_caller]
fn check(file: &Forged, work: impl Fn(&Reader) -> Result<()> + Sync) {
    let bytes = file.bytes();
    for limit in (16..26).map(|bits| 1 << bits) {
        let budget = Budget::new(limit);
        let meter = Meter::new(&budget);
        let result = meter.run(|| work(&open_in(&bytes, &budget)?));
        let (uncounted, allowed) = (meter.uncounted(), limit / 16 + SLACK);
        assert!(
            uncounted <= allowed,
            "{uncounted} outside {limit}: {result:?}"
        );
        assert_eq!(budget.used(), 0);
        match result {
            Ok(()) => return assert!(limit > 1 << 16 && meter.peak() > MIB / 4, "no bomb"),
            Err(error) => assert_refusal(&error),
        }
    }
    panic!("no budget was enough");
}

#[track_caller]
fn assert_refusal(error: &Error) {
    assert_eq!(error.failed_check(), Some(Check::Memory), "{error}");
    assert_ne!(*error.place(), Default::default(), "{error}");
}

fn read_all(file: &Reader) -> Result<()> {
    let rows = file.column(0)?.read(usize::MAX, &mut Batch::new())?;
    assert_eq!(rows as u64, file.rows());
    Ok(())
}

fn read_keys(file: &Reader) -> Result<()> {
    (file
        .column(0)?
        .keep_dictionary()
        .read(usize::MAX, &mut Batch::new()))
    .map(drop)
}

fn read_rows(file: &Reader) -> Result<()> {
    let mut rows = RowReader::new(file, &Selection::default())?;
    while rows.read(&mut |_: Event<'_>| Ok(()))? {}
    Ok(())
}

fn decompress_pages(file: &Reader) -> Result<()> {
    let chunk = file.chunk(0, 0)?;
    (chunk.pages()?).try_for_each(|page| page?.decompress(chunk.codec()?).map(drop))
}

#[test]
fn footers() {
    let edits: [fn(&mut Forged); 5] = [
        |file| file.footer.key_value_metadata = Some(vec![KeyValue::default(); 20_000]),
        |file| file.footer.row_groups.resize(10_000, RowGroup::default()),
        |file| {
            file.footer.row_groups[0]
                .columns
                .resize(20_000, ColumnChunk::default())
        },
        |file| file.footer.column_orders = Some(vec![ColumnOrder::TypeOrder; 20_000]),
        |file| file.footer.created_by = Some("x".repeat(MIB)),
    ];
    for edit in edits {
        check(&Forged::tiny().with(edit), |_| Ok(()));
    }
}

#[test]
fn schemas_with_their_shapes_indexes_and_row_plans() {
    let nest = |depth, name: &str, inner: &str| {
        format!("repeated group {name} {{").repeat(depth) + inner + &"}".repeat(depth)
    };
    for fields in [
        columns(2000, "repeated int32"),
        nest(100, "g", "repeated int32 n;").repeat(10),
        nest(3, &"İ".repeat(20_000), &columns(20, "required int32")),
    ] {
        check(&Forged::new(&fields, 0, 0, &Pages::new("none")), |file| {
            let path = file.schema().columns()[0].path().to_string();
            assert!(file.schema().find("none").is_err() && !path.is_empty());
            read_rows(file)
        });
    }
}

#[test]
fn metadata_indexes_and_headers() {
    let paths =
        Forged::tiny().with(|file| file.metadata().path_in_schema = vec![String::new(); 30_000]);
    check(&paths, |file| file.chunk(0, 0)?.metadata().map(drop));

    let pages = 10_000;
    let mut file = Forged::new("required binary b;", 1, pages as i64, &Pages::new("none"));
    let bounds = file.append(&ColumnIndex {
        null_pages: vec![false; pages],
        min_values: vec![vec![1]; pages],
        max_values: vec![vec![2]; pages],
        ..Default::default()
    });
    let location = |first_row_index| PageLocation {
        first_row_index,
        ..Default::default()
    };
    let page_locations = (0..pages as i64).map(location).collect();
    let offsets = file.append(&OffsetIndex {
        page_locations,
        ..Default::default()
    });
    let chunk = file.chunk();
    (chunk.column_index_offset, chunk.column_index_length) = bounds;
    (chunk.offset_index_offset, chunk.offset_index_length) = offsets;
    check(&file, |file| {
        assert_eq!(
            file.chunk(0, 0)?.stated_page_summaries()?.unwrap().len(),
            pages
        );
        Ok(())
    });

    let statistics = Statistics {
        min_value: Some(vec![0; MIB / 2]),
        ..Default::default()
    };
    let add = |pages: Pages, _| {
        pages.edited_data(1, PLAIN, &[0; 4], |header, _| {
            header.statistics = Some(statistics.clone())
        })
    };
    let pages = (0..3).fold(Pages::new("snappy"), add);
    check(&Forged::new("required int32 n;", 1, 3, &pages), read_all);
}

#[test]
fn pages_of_every_codec() {
    for codec in ["none", "snappy", "gzip", "zstd", "lz4", "brotli"] {
        let add = |pages: Pages, size| pages.data(1, PLAIN, &vec![0; size]);
        let pages = [300_000, 310_000, MIB, 4]
            .into_iter()
            .fold(Pages::new(codec), add);
        let file = Forged::new("required binary b;", 2, 4, &pages);
        check(&file, read_all);
        check(&file, decompress_pages);
    }
}

#[test]
fn the_windows_of_brotli_and_lz4_frames() {
    let widen = |_: &mut _, stored: &mut Vec<u8>| stored[0] |= 0xf;
    let pages = Pages::new("brotli").edited_data(1, PLAIN, &vec![0; 200_000], widen);
    check(&Forged::new("required int32 n;", 1, 1, &pages), read_all);

    // Linked blocks of up to 4 MiB, and one that holds four bytes as they are.
    let frame = b"\x04\x22\x4d\x18\x40\x70\xdf\x04\0\0\x80\0\0\0\0\0\0\0\0";
    let pages =
        Pages::new("none").edited_data(1, PLAIN, &[0; 4], |_, stored| *stored = frame.to_vec());
    let file = Forged::new("required int32 n;", 1, 1, &pages);
    check(
        &file.with(|file| file.metadata().codec = CompressionCodec::LZ4),
        read_all,
    );
}

#[test]
fn dictionaries_as_values_as_keys_and_joined() {
    let keys = |count| {
        Pages::new("zstd")
            .dictionary(50_000, &[0; 200_000])
            .data(count, KEYS, &zero_keys(count))
    };
    let falls_back = keys(60_000).data(1, PLAIN, &[0; 4]);
    for field in ["required binary b;", "required fixed_len_byte_array(4) f;"] {
        for file in [
            Forged::new(field, 3, 30_000, &keys(30_000)),
            Forged::new(field, 1, 60_001, &falls_back),
        ] {
            check(&file, read_all);
            check(&file, read_keys);
        }
    }
    let wide = Pages::new("zstd")
        .dictionary(1, &[0; 100_000])
        .data(30, KEYS, &zero_keys(30));
    check(
        &Forged::new("required fixed_len_byte_array(100000) f;", 1, 30, &wide),
        read_all,
    );
}

#[test]
fn runs_and_prefixes() {
    const COUNT: i32 = 500_000;
    let one_row = [levels(&[(0, 1), (1, COUNT - 1)]), levels(&[(1, COUNT)])].concat();
    let run = |levels: &[u8], encoding, values: &[u8]| {
        Pages::new("none").data(COUNT, encoding, &[levels, values].concat())
    };
    let numbers = run(
        &one_row,
        Encoding::DELTA_BINARY_PACKED,
        &deltas(COUNT, 0, 1),
    );
    check(&Forged::new("repeated int32 n;", 1, 1, &numbers), read_all);
    let booleans = run(&one_row, Encoding::RLE, &levels(&[(1, COUNT)]));
    check(
        &Forged::new("repeated boolean b;", 1, 1, &booleans),
        read_all,
    );

    // Each value is the one before and one more byte. Plain pages come in between.
    let growing = [deltas(1000, 0, 1), deltas(1000, 1, 0), vec![b'x'; 1000]].concat();
    let add = |pages: Pages, _| {
        pages
            .data(1000, Encoding::DELTA_BYTE_ARRAY, &growing)
            .data(1, PLAIN, &[0; 4])
    };
    let pages = (0..3).fold(Pages::new("none"), add);
    check(
        &Forged::new("required binary b;", 1, 3003, &pages),
        read_all,
    );
}

#[test]
fn a_batch_across_many_small_pages() {
    let pages = Pages::new("none").data(1, PLAIN, &[&[250, 0, 0, 0], &[0; 250][..]].concat());
    check(
        &Forged::new("required binary b;", 2000, 1, &pages),
        read_all,
    );
}

fn bomb_in_every_column(count: usize) -> Forged {
    let pages = Pages::new("zstd").data(1, PLAIN, &[0; 100_000]);
    Forged::new(&columns(count, "required binary"), 2, 1, &pages)
}

#[test]
fn rows_of_many_columns() {
    check(&bomb_in_every_column(100), read_rows);
}

#[test]
fn threads_share_one_budget() {
    let (bytes, budget) = (bomb_in_every_column(200).bytes(), Budget::new(4 * MIB));
    let meter = Meter::new(&budget);
    let file = meter.run(|| open_in(&bytes, &budget)).unwrap();
    // Each thread keeps all that it has read, until it is refused.
    let hoard = |first: usize| {
        let mut kept = Vec::with_capacity(50);
        let refusal = (first..first + 50).find_map(|index| {
            let (mut column, mut batch) = (file.column(index).unwrap(), Batch::new());
            let result = column.read(1, &mut batch);
            kept.push((column, batch));
            result.err()
        });
        assert_refusal(&refusal.unwrap());
        kept
    };
    let kept = std::thread::scope(|scope| {
        let threads =
            [0, 50, 100, 150].map(|first| scope.spawn(move || meter.run(|| hoard(first))));
        threads.map(|thread| thread.join().unwrap())
    });
    assert!(
        (3 * MIB..=4 * MIB).contains(&meter.peak()),
        "{}",
        meter.peak()
    );
    drop((kept, file));
    assert_eq!(budget.used(), 0);
}
