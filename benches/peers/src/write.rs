//! Writing decoded columns to a sink in memory.

use std::cell::RefCell;
use std::fs::File;
use std::io::Write as _;
use std::num::NonZeroUsize;

use parqodec::schema::Field;
use parqodec::{Bytes, Compression, Encoding, EncodingChoice, Reader, Schema, WriteOptions};
use parquet_peer::{ArrowTable, ColumnTable, Layout, Strings};

use crate::arguments::{Codec, Contender, Write};
use crate::floor::WriteFloor;
use crate::race::{Lap, Outcome, Race, side_by_side};
use crate::table::Table;
use crate::{Result, read, verify};

pub fn measure(file: &Bytes, fields: Option<&[Field]>, arguments: &Write) -> Result<Vec<Outcome>> {
    let (reader, common) = (Reader::from_bytes(file.clone())?, &arguments.common);
    let (layout, compression) = layout(&reader, arguments)?;
    let options = options(&layout, compression);
    let auto = options.clone().encoding(EncodingChoice::Auto);
    let schema = match fields {
        Some(fields) => Schema::new(reader.schema().name(), fields.iter().cloned())?,
        None => reader.schema().clone(),
    };
    let table = Table::load(
        &reader,
        schema,
        &read::select(&reader, fields)?.columns,
        &layout,
    )?;

    let output = collect(|sink| table.write(&options, sink))?;
    // The peers load whole files, so for some of the fields they start from our output.
    let source = if fields.is_some() { &output } else { file };
    let check = |written: &Bytes| {
        let source = Reader::from_bytes(source.clone())?;
        verify::same_columns(&source, written, &read::select(&source, None)?, None)
    };
    if common.verifies() {
        check(&output)?;
    }
    if common.verifies() && common.wants(Contender::Auto) || arguments.keep_auto.is_some() {
        let output = collect(|sink| table.write(&auto, sink))?;
        check(&output)?;
        if let Some(path) = &arguments.keep_auto {
            File::create_new(path)?.write_all(&output)?;
        }
    }
    if let Some(threads) = arguments.threads.filter(|_| common.verifies()) {
        let write_on = |threads| collect(|sink| table.write_on(threads, &options, sink));
        let parallel = write_on(threads.get())?;
        if parallel != write_on(1)? {
            return Err(format!("{threads} threads write other bytes than one").into());
        }
        if parallel != output {
            check(&parallel)?;
        }
    }

    let sink = &Sink::new(2 * output.len().max(source.len()));
    let (table, options) = (&table, &options);
    let mut race = Race::new(common);
    race.enter(Contender::Ours, None, || {
        sink.lap(|sink| table.write(options, sink))
    });
    race.enter(Contender::Auto, None, || {
        sink.lap(|sink| table.write(&auto, sink))
    });
    if let Some(threads) = arguments.threads {
        race.enter(
            Contender::Threads,
            Some(format!("{threads} threads")),
            move || sink.lap(|sink| table.write_on(threads.get(), options, sink)),
        );
        let mut sinks = Vec::from_iter((0..threads.get()).map(|_| Sink::new(output.len())));
        race.enter(Contender::Copies, None, move || {
            side_by_side(&mut sinks, |sink| {
                sink.lap(|sink| table.write(options, sink))
            })
        });
    }
    if common.wants(Contender::Floor) {
        let mut floor = WriteFloor::new(&Reader::from_bytes(output.clone())?, compression)?;
        race.enter(Contender::Floor, None, move || {
            sink.lap(|sink| floor.run(sink))
        });
    }
    if common.wants(Contender::Columns) {
        let table = ColumnTable::load(source, layout)?;
        if let Some(path) = &arguments.keep_columns {
            File::create_new(path)?.write_all(&collect(|sink| Ok(table.write(sink)?))?)?;
        }
        race.enter(Contender::Columns, None, move || {
            sink.lap(|sink| Ok(table.write(sink)?))
        });
    }
    for (contender, strings) in [
        (Contender::Arrow, Strings::Offsets),
        (Contender::Views, Strings::Views),
    ] {
        if common.wants(contender) {
            let table = ArrowTable::load(source, strings, layout)?;
            race.enter(contender, None, move || {
                sink.lap(|sink| Ok(table.write(sink)?))
            });
        }
    }
    race.run()
}

pub fn layout(reader: &Reader, arguments: &Write) -> Result<(Layout, Compression)> {
    let codec = match arguments.codec {
        Some(codec) => codec,
        None => match reader.chunk(0, 0)?.codec()? {
            parqodec::Codec::Uncompressed => Codec::None,
            parqodec::Codec::Snappy => Codec::Snappy,
            parqodec::Codec::Zstd => Codec::Zstd,
            other => return Err(format!("{other} is not compared; choose a --codec").into()),
        },
    };
    let (codec, name) = match codec {
        Codec::None => (parquet_peer::Codec::None, "none"),
        Codec::Snappy => (parquet_peer::Codec::Snappy, "snappy"),
        Codec::Zstd => (parquet_peer::Codec::Zstd, "zstd:1"),
    };
    let layout = Layout {
        codec,
        row_group_rows: arguments.row_group_rows.get(),
        page_size: arguments.page_size.map(NonZeroUsize::get),
        batch_rows: arguments.batch.map(NonZeroUsize::get),
        alp: arguments.alp,
    };
    Ok((layout, name.parse()?))
}

pub fn options(layout: &Layout, compression: Compression) -> WriteOptions {
    let options = WriteOptions::new()
        .compression(compression)
        .encoding(match layout.alp {
            true => Encoding::Alp.into(),
            false => EncodingChoice::Default,
        })
        .row_group_rows(layout.row_group_rows);
    match layout.page_size {
        Some(size) => options.page_size(size).page_rows(layout.row_group_rows),
        None => options,
    }
}

pub fn collect(write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<Bytes> {
    let mut sink = Vec::new();
    write(&mut sink)?;
    Ok(sink.into())
}

/// One buffer for all writers.
pub struct Sink(RefCell<Vec<u8>>);

impl Sink {
    /// Touches the memory, so that no writer pays for its page faults.
    pub fn new(size: usize) -> Self {
        Self(RefCell::new(vec![1; size]))
    }

    pub fn lap(&self, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<Lap> {
        let mut sink = self.0.borrow_mut();
        sink.clear();
        let Lap(time, _) = Lap::of(|| write(&mut sink))?;
        Ok(Lap(time, Some(sink.len())))
    }
}
