//! Input made to waste time, and sources and sinks that fail.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parqodec::PageVersion::V1;
use parqodec::{BatchRef, Check, Compression, Encoding, ErrorKind, Source, WriteOptions};

use crate::samples::{mixed, options, page_header, write};
use crate::*;

/// Fails once it has given out a number of bytes.
struct Rationed(Bytes, AtomicU64);

impl Source for Rationed {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> io::Result<Bytes> {
        let left = self.1.load(Relaxed).checked_sub(range.end - range.start);
        self.1
            .store(left.ok_or(io::ErrorKind::QuotaExceeded)?, Relaxed);
        self.0.read(range, recycled)
    }
}

fn within(ration: usize, file: Vec<u8>, template: Option<&Template>) -> Result<SalvageReport> {
    let source = Arc::new(Rationed(file.into(), (ration as u64).into()));
    salvage(
        &DamagedFile::new(source, template, Budget::default())?,
        io::sink(),
        &SalvageOptions::default(),
    )
}

#[test]
fn a_chunk_of_false_headers_is_read_a_bounded_number_of_times() {
    let mut header = page_header(1);
    (
        header.compressed_page_size,
        header.uncompressed_page_size,
        header.crc,
    ) = (100_001, 100_001, Some(1));
    let mut false_start = Vec::new();
    header.encode(&mut false_start);
    let file = without_indexes(&mixed(&options("none", V1)));
    let (start, junk) = (footer_start(&file), false_start.repeat(20_000));
    let file = with_footer(
        &[&file[..start], &junk, &file[start..]].concat(),
        |footer| {
            let metadata = footer.row_groups[2].columns[0].meta_data.as_mut().unwrap();
            (metadata.data_page_offset, metadata.dictionary_page_offset) = (start as i64, None);
            metadata.total_compressed_size = junk.len() as i64;
        },
    );
    assert_eq!(within(200 * file.len(), file, None).unwrap().rows_kept, 100);
}

#[test]
fn countless_readings_end_in_a_refusal() {
    let mut header = page_header(1);
    (header.compressed_page_size, header.uncompressed_page_size) = (4, 4);
    let mut page = Vec::new();
    header.encode(&mut page);
    page.extend([7; 4]);
    let sound = mixed(&options("none", V1));
    let file = [
        &MAGIC[..],
        &page.repeat(3000),
        &sound[footer_start(&sound)..][..30],
    ]
    .concat();
    let template = Template::new(
        "message m { required int32 a; required float b; }"
            .parse()
            .unwrap(),
    );
    let report = within(20 * file.len(), file, Some(&template)).unwrap();
    assert!(!report.has_output() && report.losses[0].cause.contains("more than one way"));
}

#[test]
fn a_spent_memory_budget_is_an_error_and_not_a_loss() {
    let numbers = Vec::from_iter(0..20_000_i64);
    let options = WriteOptions::new()
        .compression(Compression::UNCOMPRESSED)
        .encoding(Encoding::Plain)
        .page_rows(500);
    let file = write(
        "message m { required int64 n; }",
        &options,
        &[BatchRef::new(&numbers)],
    );
    let damaged = Bytes::from(flipped(&file, &[body_byte(&pages(&file, 0, 0)[3])]));
    let file = DamagedFile::new(damaged, None, Budget::new(64 << 10)).unwrap();
    let error = salvage(&file, io::sink(), &SalvageOptions::default()).unwrap_err();
    assert_eq!(error.failed_check(), Some(Check::Memory));
    assert!(
        error.to_string().starts_with("a chunk of the output"),
        "{error}"
    );
}

#[test]
fn a_failing_source_or_sink_is_an_error_and_not_a_loss() {
    let file = mixed(&options("none", V1));
    for ration in (0..file.len()).step_by(499) {
        assert_eq!(
            within(ration, file.clone(), None).unwrap_err().kind(),
            ErrorKind::Io
        );
    }
    let file = DamagedFile::new(Bytes::from(file), None, Budget::default()).unwrap();
    let full = salvage(&file, &mut [0_u8; 100][..], &SalvageOptions::default());
    assert_eq!(full.unwrap_err().kind(), ErrorKind::Io);
}
