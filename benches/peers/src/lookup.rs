//! Opening a file and decoding all columns of the rows that have one key.

use std::fs::File;
use std::hint::black_box;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parqodec::select::{Comparison, Filter, Predicate};
use parqodec::{Batch, Bytes, ReadOptions, Reader, Source, Values};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};
use parquet_peer::{ColumnFile, Dump, Strings};

use crate::arguments::{Contender, Lookup};
use crate::race::{Lap, Outcome, Race};
use crate::{Result, verify};

/// Adds up the bytes that are asked for.
struct Counting(Bytes, AtomicUsize);

impl Source for Counting {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> io::Result<Bytes> {
        self.1
            .fetch_add((range.end - range.start) as usize, Relaxed);
        self.0.read(range, recycled)
    }
}

pub fn measure(file: &Bytes, arguments: &Lookup) -> Result<Vec<Outcome>> {
    let mut options = RewriteOptions::default();
    (options.reencode, options.page_rows) = (true, arguments.page_rows.map(Into::into));
    let file =
        &Bytes::from(rewrite(&Reader::from_bytes(file.clone())?, Vec::new(), &options)?.sink);
    if let Some(path) = &arguments.keep {
        File::create_new(path)?.write_all(file)?;
    }
    let (reader, keys) = (Reader::from_bytes(file.clone())?, &arguments.key);
    let column = reader.schema().find(&arguments.by)?.index();
    let mut all = Batch::new();
    reader.column(column)?.read(usize::MAX, &mut all)?;
    let (Values::Int64(all), []) = (&all.values, &all.definition[..]) else {
        return Err("the key must be a required INT64 column".into());
    };

    let (mut expected, mut most_bytes) = (0, 0);
    for &key in keys {
        let rows = Vec::from_iter(
            (0..all.len())
                .filter(|&row| all[row] == key)
                .map(|row| row..row + 1),
        );
        let source = Arc::new(Counting(file.clone(), AtomicUsize::new(0)));
        let mut dumps = Vec::new();
        look_up(source.clone(), column, key, |batch| {
            let mut dump = Dump::default();
            verify::append(batch, &mut dump);
            dumps.push(dump);
        })?;
        let theirs = ColumnFile::open(file)?;
        for (column, dump) in dumps
            .iter()
            .enumerate()
            .filter(|_| arguments.common.verifies())
        {
            if *dump != theirs.dump(column, &rows)? {
                return Err(format!("the parquet crate has other values for the key {key}").into());
            }
        }
        (expected, most_bytes) = (
            expected + rows.len(),
            most_bytes.max(source.1.load(Relaxed)),
        );
    }

    // The time is the mean of the keys, since their places in their pages matter.
    let lap = |find: &dyn Fn(i64) -> Result<usize>, bytes| {
        let Lap(time, _) =
            Lap::of(
                || match keys.iter().map(|&key| find(key)).sum::<Result<usize>>()? {
                    actual if actual == expected => Ok(()),
                    actual => Err(format!("a reader found {actual} rows of {expected}").into()),
                },
            )?;
        Ok(Lap(time / keys.len() as u32, bytes))
    };
    let mut race = Race::new(&arguments.common);
    race.enter(Contender::Ours, None, || {
        let find = |key| look_up(file.clone(), column, key, |batch| _ = black_box(batch));
        lap(&find, Some(most_bytes))
    });
    for (contender, strings) in [
        (Contender::Arrow, Strings::Offsets),
        (Contender::Views, Strings::Views),
    ] {
        race.enter(contender, None, move || {
            lap(
                &|key| Ok(parquet_peer::look_up(file, column, key, strings)?),
                None,
            )
        });
    }
    race.run()
}

/// Hands over a batch for each column, and returns the number of rows.
fn look_up(
    source: impl Source + 'static,
    column: usize,
    key: i64,
    mut consume: impl FnMut(&Batch),
) -> Result<usize> {
    let reader = Reader::new(source, ReadOptions::default())?;
    let rows =
        Filter::new(&reader, &Predicate::compare(column, Comparison::Equal, key))?.matches()?;
    let (mut batch, mut count) = (Batch::new(), 0);
    for column in reader.schema().columns() {
        count = reader
            .column(column)?
            .select(&rows)
            .read(usize::MAX, &mut batch)?;
        consume(&batch);
    }
    Ok(count)
}
