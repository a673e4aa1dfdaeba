//! Opening a file and decoding its values and levels.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::ops::Range;

use parqodec::schema::Field;
use parqodec::{Batch, Bytes, ColumnReader, Reader};
use parqodec_tools::inspect;
use parquet_peer::{ColumnFile, Selection, Strings, read_arrow};

use crate::arguments::{Contender, Read};
use crate::floor::ReadFloor;
use crate::race::{Lap, Outcome, Race, side_by_side};
use crate::{Result, verify};

/// The sizes that the crate's readers try, the usual winner first.
pub const PEER_BATCH_ROWS: [usize; 3] = [8192, 1024, 65_536];

pub fn measure(file: &Bytes, fields: Option<&[Field]>, arguments: &Read) -> Result<Vec<Outcome>> {
    let (reader, common) = (Reader::from_bytes(file.clone())?, &arguments.common);
    let batch_rows = arguments.batch.map(NonZeroUsize::get);
    let mut selection = select(&reader, fields)?;
    if let Some(skip) = arguments.skip {
        let (total, take) = (usize::try_from(reader.rows())?, arguments.take.get());
        let starts = (skip.get()..total).step_by(skip.get() + take);
        selection.rows = starts.map(|start| start..total.min(start + take)).collect();
    }
    let selection = &selection;
    if common.verifies() {
        verify::same_columns(&reader, file, selection, batch_rows)?;
    }
    let rows: usize = selection.rows.iter().map(Range::len).sum();
    let cells = rows * selection.columns.len();

    let mut race = Race::new(common);
    race.enter(Contender::Ours, None, || {
        counted(cells, || read(file, selection, batch_rows))
    });
    if let Some(threads) = arguments.threads {
        race.enter(
            Contender::Threads,
            Some(format!("{threads} threads")),
            move || counted(cells, || scan(file, &selection.columns, threads.get())),
        );
        race.enter(Contender::Copies, None, move || {
            side_by_side(0..threads.get(), |_| {
                counted(cells, || read(file, selection, batch_rows))
            })
        });
    }
    // A reader that skips need not touch every page.
    if arguments.skip.is_none() {
        let mut floor = ReadFloor::new(&reader, &selection.columns)?;
        race.enter(Contender::Floor, None, move || Lap::of(|| floor.run()));
    }
    for size in batch_rows.map_or(PEER_BATCH_ROWS.to_vec(), |rows| vec![rows]) {
        let setting = || Some(format!("batches of {size}"));
        race.enter(Contender::Columns, setting(), move || {
            counted(cells, || Ok(ColumnFile::open(file)?.read(selection, size)?))
        });
        for (contender, strings) in [
            (Contender::Arrow, Strings::Offsets),
            (Contender::Views, Strings::Views),
        ] {
            race.enter(contender, setting(), move || {
                counted(rows, || Ok(read_arrow(file, selection, size, strings)?))
            });
        }
    }
    race.run()
}

/// All rows of the columns under `fields`, or of all columns.
pub fn select(reader: &Reader, fields: Option<&[Field]>) -> Result<Selection> {
    let mut columns = Vec::new();
    match fields {
        None => columns.extend(0..reader.schema().columns().len()),
        Some(fields) => {
            for field in fields {
                columns.extend(reader.schema().select(field.name())?);
            }
        }
    }
    let all = 0..usize::try_from(reader.rows())?;
    Ok(Selection {
        columns,
        rows: vec![all],
    })
}

/// Times `work`, which must count `expected` rows.
pub fn counted(expected: usize, work: impl FnOnce() -> Result<usize>) -> Result<Lap> {
    Lap::of(|| match work()? {
        actual if actual == expected => Ok(()),
        actual => Err(format!("a reader returned {actual} rows of {expected}").into()),
    })
}

fn read(file: &Bytes, selection: &Selection, batch_rows: Option<usize>) -> Result<usize> {
    let (reader, mut batch) = (Reader::from_bytes(file.clone())?, Batch::new());
    let read_column = |&column: &usize| {
        visit(
            reader.column(column)?,
            &selection.rows,
            batch_rows,
            &mut batch,
            |batch| {
                black_box(batch);
            },
        )
    };
    selection.columns.iter().map(read_column).sum()
}

/// Hands each batch of `rows` to `consume`, and returns the number of rows.
pub fn visit(
    mut column: ColumnReader,
    rows: &[Range<usize>],
    batch_rows: Option<usize>,
    batch: &mut Batch,
    mut consume: impl FnMut(&Batch),
) -> Result<usize> {
    let batch_rows = batch_rows.unwrap_or_else(|| column.suggested_rows());
    let (mut at, mut total) = (0, 0);
    for range in rows {
        column.skip(range.start - at)?;
        for start in range.clone().step_by(batch_rows) {
            total += column.read(batch_rows.min(range.end - start), batch)?;
            consume(batch);
        }
        at = range.end;
    }
    Ok(total)
}

fn scan(file: &Bytes, columns: &[usize], threads: usize) -> Result<usize> {
    let reader = Reader::from_bytes(file.clone())?;
    let options = inspect::ScanOptions::new()
        .columns(columns)
        .threads(threads);
    let scans = inspect::scan(&reader, &options)?;
    Ok(scans.iter().map(|scan| scan.rows as usize).sum())
}
