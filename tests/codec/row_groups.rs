//! Row groups written whole, and chunks that start from a given dictionary.

use parqodec::{
    Batch, BatchRef, ByteArrays, Bytes, Encoding, EncodingChoice, ErrorKind, Values, WriteOptions,
    Writer,
};
use proptest::prelude::*;

use crate::generate::{config, table};
use crate::model::{assert_columns, first_chunk, open, read_all, schema, to_batch, to_rows};
use crate::{audit, peer};

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn whole_row_groups_have_the_bytes_of_buffered_ones(table in table(), plain in any::<bool>()) {
        let choice = if plain { Encoding::Plain.into() } else { EncodingChoice::Default };
        let options = WriteOptions::new().page_rows(7).encoding(choice);
        let [whole, buffered] = [true, false].map(|is_whole| {
            let mut writer = Writer::new(Vec::new(), table.schema.clone(), &options).unwrap();
            let rows = table.columns[0].len();
            for range in [0..rows / 2, rows / 2..rows] {
                let columns = table.schema.columns().iter().zip(&table.columns);
                let batches = Vec::from_iter(columns.map(|(column, rows)| to_batch(column, &rows[range.clone()])));
                let batches = Vec::from_iter(batches.iter().map(Batch::as_ref));
                match is_whole {
                    true => writer.write_row_group(&batches),
                    false => writer.write(&batches).and_then(|()| writer.finish_row_group()),
                }
                .unwrap();
            }
            Bytes::from(writer.finish().unwrap())
        });
        assert_columns(&read_all(&open(&whole)).unwrap(), &table.columns, "ours");
        assert_columns(&peer::read(&whole).unwrap(), &table.columns, "the peer's");
        audit::check_written(&open(&whole), &table.columns);
        assert!(whole == buffered);
    }
}

fn words(words: &[&str]) -> Values {
    Values::ByteArray(ByteArrays::from_strs(words).unwrap())
}

#[test]
fn a_started_dictionary_keeps_its_order_and_its_unused_entries() {
    for choice in [
        EncodingChoice::Default,
        EncodingChoice::Auto,
        Encoding::Plain.into(),
    ] {
        let options = WriteOptions::new().encoding(choice).page_rows(2);
        let mut writer =
            Writer::new(Vec::new(), schema("required binary s (STRING);"), &options).unwrap();
        let mut column = writer.column_writers().open(0).unwrap();
        column
            .start_dictionary(&words(&["z", "low", "high", "a"]))
            .unwrap();
        let batch = Batch {
            values: words(&["high", "new", "low"]),
            ..Batch::new()
        };
        column.write(BatchRef::from(&batch)).unwrap();
        let late = column.start_dictionary(&words(&["late"])).unwrap_err();
        assert_eq!(late.kind(), ErrorKind::InvalidInput);
        writer.append(column.finish().unwrap()).unwrap();
        let bytes = Bytes::from(writer.finish().unwrap());

        let expected = [to_rows(column.column(), &batch)];
        assert_columns(&peer::read(&bytes).unwrap(), &expected, "the peer's");
        audit::check_written(&open(&bytes), &expected);
        let mut read = Batch::new();
        first_chunk(&bytes)
            .reader()
            .keep_dictionary()
            .read(3, &mut read)
            .unwrap();
        let entries = words(&["z", "low", "high", "a", "new"]).into();
        assert_eq!(
            read.values,
            Values::Dictionary {
                keys: vec![2, 4, 1],
                entries
            }
        );
    }
}
