//! Against a store in memory that keeps a log. tests/peers/remote.py uses real servers.

mod folders;
mod reading;
mod urls;
mod watched;
mod writing;

use std::io::Write;

use parqodec::{BatchRef, Bytes, Compression, Encoding, WriteOptions, Writer};
use parqodec_store::Location;

/// Uncompressed INT64 columns that each count from 0.
fn numbers(columns: usize, rows: i64, options: WriteOptions) -> Bytes {
    let fields = String::from_iter((0..columns).map(|n| format!("required int64 c{n};")));
    let schema = format!("message m {{ {fields} }}").parse().unwrap();
    let options = (options.compression(Compression::UNCOMPRESSED)).encoding(Encoding::Plain);
    let mut writer = Writer::new(Vec::new(), schema, &options).unwrap();
    let values = Vec::from_iter(0..rows);
    writer
        .write(&vec![BatchRef::new(&values); columns])
        .unwrap();
    writer.finish().unwrap().into()
}

fn put(location: &Location, bytes: &[u8]) {
    let mut upload = location.replace().unwrap();
    upload.write_all(bytes).unwrap();
    upload.finish().unwrap();
}
