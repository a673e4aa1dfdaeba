//! Reads files that hold the same rows, and fails unless they decode alike and use every codec.

use std::error::Error;

use parqodec::{Batch, Codec, Reader};

fn columns(reader: &Reader) -> parqodec::Result<Vec<Batch>> {
    let read = |column: &parqodec::Column| {
        let mut batch = Batch::new();
        reader.column(column)?.read(usize::MAX, &mut batch)?;
        Ok(batch)
    };
    reader.schema().columns().iter().map(read).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    use Codec::*;
    let (mut expected, mut missing) =
        (None, vec![Uncompressed, Snappy, Gzip, Brotli, Lz4Raw, Zstd]);
    for path in std::env::args().skip(1) {
        let reader = Reader::open(&path)?;
        let (codec, actual) = (reader.chunk(0, 0)?.codec()?, columns(&reader)?);
        if *expected.get_or_insert_with(|| actual.clone()) != actual {
            return Err(format!("{path} has other values than the first file").into());
        }
        missing.retain(|&other| other != codec);
    }
    match missing[..] {
        [] => Ok(()),
        _ => Err(format!("no file uses {missing:?}").into()),
    }
}
