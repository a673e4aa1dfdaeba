//! Writes structs, and reads some of their fields back. With a path, it also saves the file.

use std::collections::BTreeMap;

use parqodec::{Reader, Result, WriteOptions};
use parqodec_records::{Record, RecordReader, RecordWriter, Selection, parse_predicate};

#[derive(Record)]
struct Order {
    #[parquet(encoding = "delta_binary_packed")]
    id: u64,
    #[parquet(logical_type = "DATE")]
    day: i32,
    items: Vec<Item>,
    notes: Option<BTreeMap<String, String>>,
}

#[derive(Record)]
struct Item {
    name: String,
    #[parquet(name = "price", logical_type = "DECIMAL(9,2)")]
    cents: i32,
}

/// Only the columns `id` and `items.list.element.price` are read for this.
#[derive(Debug, PartialEq, Record)]
struct Bill {
    id: u64,
    items: Vec<Price>,
}

#[derive(Debug, PartialEq, Record)]
struct Price {
    #[parquet(logical_type = "DECIMAL(18,3)")]
    price: i64,
}

fn write() -> Result<Vec<u8>> {
    let mut writer = RecordWriter::new(Vec::new(), Order::declaration()?, &WriteOptions::new())?;
    for id in 0..3 {
        let item = |n| Item {
            name: format!("item {n}"),
            cents: 250 * n,
        };
        writer.push(&Order {
            id: id as u64,
            day: 20_000 + id,
            items: (1..=id).map(item).collect(),
            notes: (id == 1).then(|| [("gift".into(), "yes".into())].into()),
        })?;
    }
    writer.finish()
}

pub(crate) fn run() -> Result<Vec<u8>> {
    let bytes = write()?;
    let file = Reader::from_bytes(bytes.clone())?;

    let mut selection = Selection::default();
    selection.predicate = Some(parse_predicate("id > 1", file.schema())?);
    let bills: Vec<Bill> = RecordReader::new(&file, &selection)?.collect::<Result<_>>()?;
    let items = vec![Price { price: 2500 }, Price { price: 5000 }];
    assert_eq!(bills, [Bill { id: 2, items }]);
    Ok(bytes)
}

#[cfg_attr(test, allow(dead_code))]
fn main() -> Result<()> {
    let bytes = run()?;
    if let Some(path) = std::env::args_os().nth(1) {
        std::io::Write::write_all(&mut std::fs::File::create_new(path)?, &bytes)?;
    }
    Ok(())
}
