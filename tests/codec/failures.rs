//! A sink or a source that fails gives an error, never a file that looks complete.

use std::io::{self, ErrorKind::*, Write};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use parqodec::format::{BloomFilterHeader, Thrift};
use parqodec::{BatchRef, Bytes, ErrorKind, ReadOptions, Reader, Result, Source, Writer};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};

use crate::model::{on_disk, open, read_all, schema, uncompressed};

/// Two row groups, with page indexes and Bloom filters.
fn write<W: Write>(sink: W) -> Result<W> {
    let options = uncompressed()
        .page_rows(2)
        .encoding(parqodec::Encoding::DeltaBinaryPacked);
    let mut writer = Writer::new(sink, schema("required int32 n;"), &options)?;
    let mut filter = Vec::new();
    BloomFilterHeader {
        num_bytes: 32,
        ..Default::default()
    }
    .encode(&mut filter);
    filter.extend([0xff; 32]);
    for values in [[1, 2, 3], [4, 5, 6]] {
        let mut column = writer.column_writers().open(0)?;
        column.write(BatchRef::new(&values))?;
        let mut chunk = column.finish()?;
        chunk.bloom_filter = Some(filter.clone().into());
        writer.append(chunk)?;
    }
    writer.finish()
}

fn sample() -> Bytes {
    write(Vec::new()).unwrap().into()
}

fn rewrites() -> impl Iterator<Item = RewriteOptions> {
    [(false, 1), (true, 1), (false, 2)]
        .into_iter()
        .map(|(reencode, threads)| {
            let mut options = RewriteOptions::default();
            (options.reencode, options.threads) = (reencode, threads);
            options
        })
}

/// Takes at most three bytes a call, is interrupted at every other, and has room for `room`.
struct Sink {
    bytes: Vec<u8>,
    room: usize,
    /// What a write gives when there is no room.
    full: fn() -> io::Result<usize>,
    is_interrupted: bool,
}

impl Sink {
    fn new(room: usize, full: fn() -> io::Result<usize>) -> Self {
        Self {
            bytes: Vec::new(),
            room,
            full,
            is_interrupted: false,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.is_interrupted ^= true;
        match (self.room - self.bytes.len()).min(3) {
            _ if self.is_interrupted => Err(Interrupted.into()),
            0 => (self.full)(),
            room => self.bytes.write(&bytes[..bytes.len().min(room)]),
        }
    }

    /// Fails if the sink is exactly full, as one that reports its errors late.
    fn flush(&mut self) -> io::Result<()> {
        match self.bytes.len() < self.room {
            true => Ok(()),
            false => Err(StorageFull.into()),
        }
    }
}

fn check_sinks(run: impl Fn(&mut Sink) -> Result<()>) {
    let mut whole = Sink::new(usize::MAX, || Ok(0));
    run(&mut whole).unwrap();
    let rows = |file: Bytes| read_all(&open(&file)).unwrap();
    assert_eq!(rows(whole.bytes.clone().into()), rows(sample()));
    for room in 0..=whole.bytes.len() {
        let mut sink = match room % 2 {
            0 => Sink::new(room, || Err(StorageFull.into())),
            _ => Sink::new(room, || Ok(0)),
        };
        let error = run(&mut sink).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io, "{room}: {error}");
        assert_eq!(sink.bytes, whole.bytes[..room]);
        assert_eq!(
            Reader::from_bytes(sink.bytes).is_ok(),
            room == whole.bytes.len()
        );
    }
}

#[test]
fn a_writer_whose_sink_is_slow_full_at_any_byte_or_cannot_flush() {
    check_sinks(|sink| write(sink).map(drop));
}

#[test]
fn a_rewrite_whose_sink_is_slow_full_at_any_byte_or_cannot_flush() {
    let file = open(&sample());
    for options in rewrites() {
        check_sinks(|sink| rewrite(&file, sink, &options).map(drop));
    }
}

/// Gives `fault`'s answer to read number `at`, and only to that.
struct Faulty {
    bytes: Bytes,
    reads: Arc<AtomicUsize>,
    at: usize,
    fault: fn(Bytes) -> io::Result<Bytes>,
}

impl Source for Faulty {
    fn size(&self) -> io::Result<u64> {
        self.bytes.size()
    }

    fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> io::Result<Bytes> {
        let bytes = self.bytes.read(range, recycled)?;
        match self.reads.fetch_add(1, SeqCst) == self.at {
            true => (self.fault)(bytes),
            false => Ok(bytes),
        }
    }
}

/// The result of a rewrite, and the number of its reads.
fn rewrite_with(
    options: &RewriteOptions,
    at: usize,
    fault: fn(Bytes) -> io::Result<Bytes>,
) -> (Result<Vec<u8>>, usize) {
    let (reads, mut sink) = (Arc::new(AtomicUsize::new(0)), Vec::new());
    let source = Faulty {
        bytes: sample(),
        reads: reads.clone(),
        at,
        fault,
    };
    let result = Reader::new(source, ReadOptions::default())
        .and_then(|file| rewrite(&file, &mut sink, options).map(drop));
    assert_eq!(Reader::from_bytes(sink.clone()).is_ok(), result.is_ok());
    (result.map(|()| sink), reads.load(SeqCst))
}

#[test]
fn a_rewrite_fails_if_any_one_read_does_even_of_an_index_or_a_filter() {
    for options in rewrites() {
        let (whole, reads) = rewrite_with(&options, usize::MAX, Ok);
        let whole = whole.unwrap();
        for at in 0..reads {
            let faults: [fn(Bytes) -> _; 2] =
                [|_| Err(TimedOut.into()), |bytes| Ok(bytes.slice(1..))];
            for fault in faults {
                let error = rewrite_with(&options, at, fault)
                    .0
                    .expect_err("a fault went unnoticed");
                assert_eq!(error.kind(), ErrorKind::Io, "read {at}: {error}");
                assert!(error.place().offset.is_some(), "read {at}: {error}");
            }
            let retried = rewrite_with(&options, at, |_| Err(Interrupted.into())).0;
            assert_eq!(retried.unwrap(), whole, "read {at}");
        }
    }
}

#[test]
fn a_rewrite_fails_if_its_file_shrinks_to_any_size() {
    let (bytes, options) = (sample(), RewriteOptions::default());
    let stored = on_disk(&bytes);
    let file = Reader::open(stored.path()).unwrap();
    for size in (0..crate::model::footer_start(&bytes)).rev() {
        stored.as_file().set_len(size as u64).unwrap();
        let mut sink = Vec::new();
        let error = rewrite(&file, &mut sink, &options).unwrap_err();
        assert!(
            error.to_string().contains("the file has shrunk"),
            "{size}: {error}"
        );
        assert!(Reader::from_bytes(sink).is_err());
    }
}
