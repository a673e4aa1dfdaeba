use parqodec::format::ColumnOrder;
use parqodec::{BatchRef, ColumnOptions, ErrorKind, Reader, WriteOptions};
use parqodec_tools::rewrite::{PartSize, RewriteOptions, concat};

use crate::{bodies, changed, group_rows, joined, json, parts, sound, with, write};

/// Numbers that take 8 bytes each however they are stored.
fn noise(rows: u64, options: WriteOptions) -> Reader {
    let mix = |n: u64| {
        (n.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
    };
    let values = Vec::from_iter((0..rows).map(|n| mix(n).cast_signed()));
    write(
        "message m { required int64 n; }",
        &options,
        &[],
        &[BatchRef::new(&values)],
    )
}

fn in_groups(rows: u64, each: usize) -> Reader {
    noise(rows, WriteOptions::new().row_group_rows(each).page_rows(3))
}

#[test]
fn row_groups_of_the_right_size_are_copied() {
    let file = in_groups(25, 10);
    for options in [
        with(|options| options.row_group_rows = Some(10)),
        with(|options| {
            options.row_group_size =
                Some(file.footer().row_groups[0].total_compressed_size.unwrap() as usize + 20)
        }),
    ] {
        assert_eq!(bodies(&joined(&[&file], &options).0, 0), bodies(&file, 0));
    }
    let (both, _) = joined(
        &[&file, &file],
        &with(|options| options.row_group_rows = Some(10)),
    );
    assert_eq!(
        (group_rows(&both), json(&both)),
        (vec![10; 5], json(&file).repeat(2))
    );
    assert_eq!(bodies(&both, 0)[..8], bodies(&file, 0)[..8]);
}

#[test]
fn row_groups_grow_and_shrink_to_a_size() {
    for each in [100, 40_000] {
        let file = noise(40_000, WriteOptions::new().row_group_rows(each));
        let copy = changed(&file, |options| options.row_group_size = Some(50_000));
        let groups = copy.footer().row_groups.split_last().unwrap().1;
        let sizes = Vec::from_iter(
            groups
                .iter()
                .map(|group| group.total_compressed_size.unwrap()),
        );
        assert!(
            sizes.len() > 4 && sizes.iter().all(|size| (40_000..55_000).contains(size)),
            "{sizes:?}"
        );
    }
}

#[test]
fn new_row_groups_have_bloom_filters_if_the_old_had() {
    let file = noise(
        10,
        WriteOptions::new().column(0, ColumnOptions::new().bloom_filter(0.01)),
    );
    let copy = changed(&file, |options| options.row_group_rows = Some(4));
    assert!((0..3).all(|group| {
        copy.chunk(group, 0)
            .unwrap()
            .bloom_filter_bytes()
            .unwrap()
            .is_some()
    }));
}

#[test]
fn a_large_chunk_is_copied_as_a_small_one_is() {
    let file = noise(
        40_000,
        WriteOptions::new().column(0, ColumnOptions::new().bloom_filter(0.1)),
    );
    let copy = changed(&file, |_| {});
    assert_eq!(
        (copy.footer(), bodies(&copy, 0)),
        (file.footer(), bodies(&file, 0))
    );
}

#[test]
fn parts_have_the_size_that_was_asked_for() {
    let file = in_groups(25, 10);
    let group = file.footer().row_groups[0].total_compressed_size.unwrap() as u64;
    for (size, expected) in [
        (PartSize::RowGroups(2), &[&[10, 10][..], &[5]][..]),
        (PartSize::Rows(12), &[&[10, 2], &[8, 4], &[1]]),
        (PartSize::Bytes(2 * group - 20), &[&[10], &[10, 5]]),
        (PartSize::Bytes(group - 20), &[&[5], &[5], &[5], &[5], &[5]]),
    ] {
        let parts = Vec::from_iter(
            parts(&file, size, &RewriteOptions::default())
                .into_iter()
                .map(sound),
        );
        assert_eq!(
            Vec::from_iter(parts.iter().map(group_rows)),
            expected,
            "{size:?}"
        );
        assert_eq!(String::from_iter(parts.iter().map(json)), json(&file));
    }
    assert_eq!(
        parts(
            &in_groups(0, 1),
            PartSize::Rows(5),
            &RewriteOptions::default()
        )
        .len(),
        1
    );
}

#[test]
fn schemas_that_differ_name_the_column() {
    let file = |fields| {
        write(
            &format!("message m {{ {fields} }}"),
            &WriteOptions::new(),
            &[],
            &[],
        )
    };
    let first = file("optional group g { required int32 a; }");
    for (fields, cause) in [
        (
            "optional group g { optional int32 a (DATE); }",
            "its column g.a is optional INT32 (DATE), but the first file's is required INT32",
        ),
        (
            "optional group g = 4 { required int32 a; }",
            "its column g is optional group with id 4, but the first file's is optional group",
        ),
        (
            "optional group g { required int32 b; }",
            "it has the column g.b where the first file has g.a",
        ),
        (
            "optional group g { required int32 a; } required int32 z;",
            "the first file lacks its column z",
        ),
        ("", "it lacks the first file's column g"),
    ] {
        let error = concat(
            [Ok(first.clone()), Ok(file(fields))],
            Vec::new(),
            &Default::default(),
        )
        .unwrap_err();
        assert_eq!(
            (error.kind(), error.cause()),
            (ErrorKind::InvalidInput, cause)
        );
    }
    let wider = file("required int32 z; optional group g { required int32 a; }");
    let (shared, _) = joined(
        &[&first, &wider],
        &with(|options| options.select.push("g".into())),
    );
    assert_eq!(shared.schema(), first.schema());
}

#[test]
fn bounds_are_brought_into_the_order_of_the_first_file() {
    let [total, typed] = [true, false].map(|total| {
        let options = WriteOptions::new()
            .total_order(total)
            .page_header_statistics(true);
        write(
            "message m { required float x; }",
            &options,
            &[],
            &[BatchRef::new(&[0_f32])],
        )
    });
    for (files, order, min) in [
        ([&total, &typed], ColumnOrder::Ieee754TotalOrder, 0_f32),
        ([&typed, &total], ColumnOrder::TypeOrder, -0.0),
    ] {
        let (both, _) = joined(&files, &RewriteOptions::default());
        let stored = both
            .chunk(1, 0)
            .unwrap()
            .metadata()
            .unwrap()
            .statistics
            .unwrap();
        assert_eq!(both.footer().column_orders, Some(vec![order]));
        assert_eq!(stored.min_value.unwrap(), min.to_le_bytes());
        assert_eq!(bodies(&both, 0)[1..], bodies(files[1], 0));
    }
}

#[test]
fn a_later_chunk_is_enough_for_bloom_filters_and_statistics() {
    let bare = noise(
        5,
        WriteOptions::new().statistics(parqodec::StatisticsLevel::None),
    );
    let full = noise(
        5,
        WriteOptions::new().column(0, ColumnOptions::new().bloom_filter(0.01)),
    );
    let (both, _) = joined(&[&bare, &full], &Default::default());
    let copy = changed(&both, |options| options.row_group_rows = Some(10));
    let stored = copy.chunk(0, 0).unwrap().metadata().unwrap();
    assert!(stored.statistics.is_some() && stored.bloom_filter_offset.is_some());
}
