//! Our writer into our reader, in every way of reading and writing.

use std::sync::Arc;

use parqodec::{Batch, BatchRef, EncodingChoice, Reader, Values, ValuesRef, WriteOptions, Writer};
use proptest::prelude::*;

use crate::generate::{Table, config, encoding_choices, settings, table};
use crate::model::{
    assert_columns, assert_rows, check_steps, on_disk, open, read_all, to_batch, to_rows,
    to_values, values_in, write,
};
use crate::{audit, peer};

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn reads_and_skips_find_their_rows(
        table in table(),
        settings in settings(),
        mut steps in prop::collection::vec(prop_oneof![0..4_usize, 0..70_usize], 1..8),
    ) {
        steps.push(1);
        let bytes = table.write(&settings.options(&table.schema));
        let on_disk = on_disk(&bytes);
        for file in [open(&bytes), Reader::open(on_disk.path()).unwrap()] {
            assert_eq!(file.rows(), table.rows() as u64);
            for (index, rows) in table.columns.iter().enumerate() {
                check_steps(file.column(index).unwrap(), &steps, rows, "values");
                check_steps(file.column(index).unwrap().keep_dictionary(), &steps, rows, "keys");
            }
        }
    }

    #[test]
    fn one_batch_serves_all_columns_in_turn(table in table(), settings in settings(), step in 1..30_usize) {
        let file = open(&table.write(&settings.options(&table.schema)));
        let column = |index| file.column(index).unwrap();
        let both = |index| [column(index).keep_dictionary(), column(index)];
        let mut readers = Vec::from_iter((0..table.columns.len()).flat_map(both));
        let mut batch = Batch::new();
        for start in (0..table.rows()).step_by(step) {
            for reader in &mut readers {
                let count = reader.read(step, &mut batch).unwrap();
                let expected = &table.columns[reader.column().index()][start..][..count];
                assert_eq!(count, step.min(table.rows() - start));
                assert_rows(&to_rows(reader.column(), &batch), expected, "shared");
            }
        }
    }

    #[test]
    fn keys_are_written_as_their_values(table in table(), settings in settings()) {
        let columns = table.schema.columns().iter().zip(&table.columns);
        let batches = Vec::from_iter(columns.map(|(column, rows)| {
            // Each value twice and backwards, so that half of the entries are unused.
            let values = Vec::from_iter(values_in(rows));
            let entries = to_values(column, values.iter().chain(&values).rev());
            let keys = (0..values.len() as u32).rev().collect();
            Batch { values: Values::Dictionary { keys, entries: entries.into() }, ..to_batch(column, rows) }
        }));
        let mut writer = Writer::new(Vec::new(), table.schema.clone(), &settings.options(&table.schema)).unwrap();
        writer.write(&Vec::from_iter(batches.iter().map(Batch::as_ref))).unwrap();
        let file = open(&writer.finish().unwrap().into());
        assert_columns(&read_all(&file).unwrap(), &table.columns, "keys");
        audit::check_written(&file, &table.columns);
    }
}

/// The random tables are too short to fill the writer's and the reader's blocks.
#[test]
fn long_columns_survive_every_encoding() {
    let fields = "optional boolean a; optional int64 b; required binary c (STRING);
        repeated group d { optional float e; repeated int32 f; }";
    let table = Table::new(fields, 9000, 3);
    for encoding in encoding_choices() {
        let bytes = table.write(&WriteOptions::new().encoding(encoding));
        assert_columns(&peer::read(&bytes).unwrap(), &table.columns, "theirs");
        for (index, rows) in table.columns.iter().enumerate() {
            check_steps(
                open(&bytes).column(index).unwrap(),
                &[4097, 2049, 1],
                rows,
                "ours",
            );
        }
    }
}

#[test]
fn a_row_may_be_longer_than_any_block() {
    let values = Vec::from_iter(0..100_000);
    let mut repetition = vec![1; values.len()];
    for start in [0, 16_384, 16_385, 70_000] {
        repetition[start] = 0;
    }
    let definition = vec![1; values.len()];
    let batch = BatchRef::new(&values)
        .with_repetition(&repetition)
        .with_definition(&definition);
    let bytes = write("repeated int32 n;", &WriteOptions::new(), &[batch]);
    let rows = peer::read(&bytes).unwrap().remove(0);
    assert!(rows.iter().map(Vec::len).eq([16_384, 1, 53_615, 30_000]));
    for steps in [&[1][..], &[0, 1, 1, 0], &[2, 1]] {
        check_steps(open(&bytes).column(0).unwrap(), steps, &rows, "long rows");
    }
}

#[test]
fn keys_are_kept_across_pages_and_row_groups() {
    let options = WriteOptions::new()
        .encoding(EncodingChoice::Dictionary)
        .row_group_rows(5)
        .page_rows(2);
    let bytes = write(
        "required int32 n;",
        &options,
        &[BatchRef::new(&[7, 8, 7, 7, 8, 9, 9, 7])],
    );
    let (mut reader, mut batch) = (
        open(&bytes).column(0).unwrap().keep_dictionary(),
        Batch::new(),
    );
    let mut next = |rows| {
        reader.read(rows, &mut batch).unwrap();
        batch.values.clone()
    };
    let keys = |keys: &[u32], entries: &[i32]| Values::Dictionary {
        keys: keys.into(),
        entries: Arc::new(Values::Int32(entries.into())),
    };
    assert_eq!(next(3), keys(&[0, 1, 0], &[7, 8]));
    assert_eq!(next(3), keys(&[0, 1, 2], &[7, 8, 9]));
    assert_eq!(next(3), keys(&[0, 1], &[9, 7]));
}

#[test]
fn unused_entries_reach_neither_the_checks_nor_the_bounds() {
    let entries = Values::Int32(vec![1000, 5, -1000, 6]);
    let values = ValuesRef::Dictionary {
        keys: &[1, 3, 1],
        entries: &entries,
    };
    let bytes = write(
        "required int32 n (INT_8);",
        &WriteOptions::new(),
        &[BatchRef::new(values)],
    );
    let columns = peer::read(&bytes).unwrap();
    assert!(values_in(&columns[0]).eq([5, 6, 5].map(i32::to_le_bytes)));
    audit::check_written(&open(&bytes), &columns);
}
