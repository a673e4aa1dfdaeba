//! Reading and writing record batches, with strings as offsets and as views.

use std::hint::black_box;

use parqodec::{Bytes, Reader, WriteOptions};
use parqodec_arrow::{ArrowReadOptions, ArrowReader, ArrowWriter};
use parquet_peer::{ArrowTable, Codec, Layout, Strings, read_arrow};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Result;
use crate::arguments::{Common, Contender, Write};
use crate::race::{Outcome, Race};
use crate::read::{PEER_BATCH_ROWS, counted, select};
use crate::write::{Sink, collect, layout, options};

/// Each layout has a race of its own, so that neither peer drops out for being behind the other.
const RACES: [(Strings, Contender, Contender); 2] = [
    (Strings::Offsets, Contender::Ours, Contender::Arrow),
    (Strings::Views, Contender::OursViews, Contender::Views),
];

/// A table that is only loaded.
const ANY_LAYOUT: Layout = Layout {
    codec: Codec::None,
    row_group_rows: 1,
    page_size: None,
    batch_rows: None,
    alp: false,
};

fn pool(threads: usize) -> Result<ThreadPool> {
    Ok(ThreadPoolBuilder::new().num_threads(threads).build()?)
}

fn open(file: &Bytes, strings: Strings, batch_rows: Option<usize>) -> Result<ArrowReader> {
    let mut options = ArrowReadOptions::new()
        .views(matches!(strings, Strings::Views))
        .ignore_arrow_schema(true);
    options.batch_rows = batch_rows;
    Ok(ArrowReader::new(
        &Reader::from_bytes(file.clone())?,
        &options,
    )?)
}

pub fn read(file: &Bytes, common: &Common) -> Result<Vec<Outcome>> {
    let reader = Reader::from_bytes(file.clone())?;
    let (selection, rows) = (&select(&reader, None)?, usize::try_from(reader.rows())?);
    let (one_thread, two_threads) = (&pool(1)?, &pool(2)?);
    let mut outcomes = Vec::new();
    for (strings, ours, peer) in RACES {
        if common.verifies() {
            let table = ArrowTable::load(file, strings, ANY_LAYOUT)?;
            for pool in [one_thread, two_threads] {
                pool.install(|| -> Result<()> {
                    Ok(table.check(&mut open(file, strings, None)?)?)
                })?;
            }
        }
        let mut race = Race::new(common);
        let read = move |size| {
            let batches = open(file, strings, size)?;
            (batches.map(|it| Ok(black_box(it?).num_rows()))).sum::<Result<usize>>()
        };
        for size in [None, Some(2048)] {
            let setting = size.map(|size| format!("batches of {size}"));
            race.enter(ours, setting, move || {
                counted(rows, || one_thread.install(|| read(size)))
            });
        }
        if ours == Contender::Ours {
            race.enter(Contender::Threads, None, move || {
                counted(rows, || two_threads.install(|| read(None)))
            });
        }
        for &size in &PEER_BATCH_ROWS[..2] {
            race.enter(peer, Some(format!("batches of {size}")), move || {
                counted(rows, || Ok(read_arrow(file, selection, size, strings)?))
            });
        }
        outcomes.extend(race.run()?);
    }
    Ok(outcomes)
}

pub fn write(file: &Bytes, arguments: &Write) -> Result<Vec<Outcome>> {
    let common = &arguments.common;
    let (layout, compression) = layout(&Reader::from_bytes(file.clone())?, arguments)?;
    let (options, sink) = (&options(&layout, compression), &Sink::new(4 * file.len()));
    let one_thread = &pool(1)?;
    let mut outcomes = Vec::new();
    for (strings, ours, peer) in RACES {
        if !common.wants(ours) && !common.wants(peer) {
            continue;
        }
        let table = &ArrowTable::load(file, strings, layout)?;
        let write = |sink: &mut Vec<u8>| one_thread.install(|| write_table(table, options, sink));
        if common.verifies() {
            table.check_file(&collect(write)?, strings)?;
        }
        let mut race = Race::new(common);
        race.enter(ours, None, || sink.lap(write));
        race.enter(peer, None, || sink.lap(|sink| Ok(table.write(sink)?)));
        outcomes.extend(race.run()?);
    }
    Ok(outcomes)
}

fn write_table(table: &ArrowTable, options: &WriteOptions, sink: &mut Vec<u8>) -> Result<()> {
    let mut writer = ArrowWriter::new(sink, table.schema(), options)?;
    (table.batches().iter()).try_for_each(|batch| writer.write(batch))?;
    writer.finish()?;
    Ok(())
}
