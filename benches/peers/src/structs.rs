//! Reading and writing structs, against `parquet_derive` and `serde_arrow`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hint::black_box;

use parqodec::{Bytes, Reader, WriteOptions};
use parqodec_records::{FromParquet, Record, RecordReader, RecordWriter, Selection};
use parquet_peer::Struct;
use rayon::ThreadPoolBuilder;

use crate::Result;
use crate::arguments::{Contender, Rows, Structs};
use crate::race::{Lap, Outcome, Race};
use crate::write::{Sink, collect, layout, options};

parquet_peer::declare_structs!(flat: ; all: Record);

#[derive(Record)]
struct LineItem {
    l_orderkey: i64,
    l_partkey: i64,
    l_suppkey: i64,
    l_linenumber: i32,
    l_quantity: Cents,
    l_extendedprice: Cents,
    l_discount: Cents,
    l_tax: Cents,
    l_returnflag: String,
    l_linestatus: String,
    l_shipdate: Day,
    l_commitdate: Day,
    l_receiptdate: Day,
    l_shipinstruct: String,
    l_shipmode: String,
    l_comment: String,
}

#[derive(Record)]
struct Cents(#[parquet(logical_type = "DECIMAL(15,2)")] i64);

#[derive(Record)]
struct Day(#[parquet(logical_type = "DATE")] i32);

/// Makes a struct of the numbers in a line item, and of its fields after the type.
macro_rules! from_item {
    ($target:ident $(, $field:ident: $source:ident)*) => {
        |item: LineItem| $target {
            order: item.l_orderkey,
            part: item.l_partkey,
            supplier: item.l_suppkey,
            line: item.l_linenumber,
            quantity: item.l_quantity.0 as f64 / 100.0,
            price: item.l_extendedprice.0 as f64 / 100.0,
            discount: item.l_discount.0 as f64 / 100.0,
            tax: item.l_tax.0 as f64 / 100.0,
            shipped: item.l_shipdate.0,
            committed: item.l_commitdate.0,
            received: item.l_receiptdate.0,
            $($field: item.$source,)*
        }
    };
}

pub fn measure(file: &Bytes, arguments: &Structs) -> Result<Vec<Outcome>> {
    let limit = Some(arguments.rows);
    match arguments.of {
        Rows::Numbers => {
            let rows = load(file, limit, from_item!(Numbers))?;
            compare(&rows, Struct::Numbers, file, arguments)
        }
        Rows::Line => {
            let line = from_item!(
                Line,
                return_flag: l_returnflag,
                status: l_linestatus,
                instructions: l_shipinstruct,
                mode: l_shipmode,
                comment: l_comment
            );
            compare(&load(file, limit, line)?, Struct::Line, file, arguments)
        }
        Rows::Event => {
            let rows = load(file, limit, |event: Event| event)?;
            compare(&rows, Struct::Event, file, arguments)
        }
    }
}

/// The rows are cloned, so that their parts lie in memory as those of the peers do: row by row.
fn load<T: FromParquet + Send, U: Clone>(
    file: &Bytes,
    limit: Option<u64>,
    convert: impl Fn(T) -> U,
) -> Result<Vec<U>> {
    let mut selection = Selection::default();
    selection.limit = limit;
    let rows = RecordReader::new(&Reader::from_bytes(file.clone())?, &selection)?;
    let rows = rows
        .map(|row| row.map(&convert))
        .collect::<parqodec::Result<Vec<_>>>()?;
    Ok(rows.clone())
}

fn read<T: FromParquet + Send>(file: &Bytes) -> Result<usize> {
    let file = Reader::from_bytes(file.clone())?;
    let mut reader = RecordReader::<T>::new(&file, &Selection::default())?;
    let (mut rows, mut count) = (Vec::new(), 0);
    while reader.read(&mut rows)? > 0 {
        count += black_box(&mut rows).len();
    }
    Ok(count)
}

fn write<T: Record + Sync>(rows: &[T], options: &WriteOptions, sink: &mut Vec<u8>) -> Result<()> {
    let mut writer = RecordWriter::new(sink, T::declaration()?, options)?;
    writer.write(rows)?;
    Ok(writer.finish().map(drop)?)
}

fn compare<T>(rows: &[T], of: Struct, source: &Bytes, arguments: &Structs) -> Result<Vec<Outcome>>
where
    T: Record + FromParquet + Clone + PartialEq + Send + Sync,
{
    let common = &arguments.write.common;
    let (layout, compression) = layout(&Reader::from_bytes(source.clone())?, &arguments.write)?;
    let options = &options(&layout, compression);
    let peer = of.load(&collect(|sink| write(rows, options, sink))?)?;
    // Everyone reads what a peer wrote. If we find our rows in it, that peer found them in ours.
    let file = &collect(|sink| Ok(peer.write_serde(layout, 8192, sink)?))?;
    let mut files = vec![file.clone()];
    if peer.is_flat() {
        files.push(collect(|sink| Ok(peer.write_derive(layout, sink)?))?);
    }
    for file in files.iter().filter(|_| common.verifies()) {
        if load(file, None, |row: T| row)? != rows || !peer.are_in(file)? {
            return Err("the contenders disagree on the rows".into());
        }
    }

    let (is_flat, peer) = (peer.is_flat(), &RefCell::new(peer));
    let sink = &Sink::new(2 * file.len());
    let counted = |read: &mut dyn FnMut() -> Result<usize>| {
        Lap::of(|| match read()? == rows.len() {
            true => Ok(()),
            false => Err("rows are missing".into()),
        })
    };
    let mut race = Race::new(common);
    let more = (arguments.write.threads).map(|threads| (Contender::Threads, threads.get()));
    for (contender, threads) in [(Contender::Ours, 1)].into_iter().chain(more) {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        race.enter(contender, None, move || match arguments.read {
            true => counted(&mut || pool.install(|| read::<T>(file))),
            false => sink.lap(|sink| pool.install(|| write(rows, options, sink))),
        });
    }
    if is_flat {
        race.enter(Contender::Columns, None, || match arguments.read {
            true => counted(&mut || Ok(peer.borrow_mut().read_derive(file)?)),
            false => sink.lap(|sink| Ok(peer.borrow().write_derive(layout, sink)?)),
        });
    }
    for batch in [1024, 8192] {
        let setting = Some(format!("{batch} rows"));
        race.enter(Contender::Arrow, setting, move || match arguments.read {
            true => counted(&mut || Ok(peer.borrow().read_serde(file, batch)?)),
            false => sink.lap(|sink| Ok(peer.borrow().write_serde(layout, batch, sink)?)),
        });
    }
    race.run()
}
