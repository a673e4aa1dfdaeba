//! The work stays in proportion to the file, and what does not fit the memory is not called valid.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parqodec::format::{BloomFilterHeader, SortingColumn, Thrift};
use parqodec::{BatchRef, Budget, Bytes, Encoding, Source, WriteOptions};
use parqodec_tools::verify::{Rule, VerifyOptions, verify};

use crate::draft::{Draft, write};
use crate::rules;

struct Counting(Bytes, Arc<AtomicU64>);

impl Source for Counting {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> io::Result<Bytes> {
        self.1.fetch_add(range.end - range.start, Relaxed);
        self.0.read(range, recycled)
    }
}

/// Columns of one large page each.
fn large_pages(columns: usize) -> Draft {
    let fields = String::from_iter((0..columns).map(|name| format!("required int64 c{name};")));
    let options = WriteOptions::new()
        .encoding(Encoding::Plain)
        .compression("none".parse().unwrap());
    let values = Vec::from_iter(0..20_000_i64);
    let batches = vec![BatchRef::new(&values); columns];
    Draft::of(write(
        &format!("message m {{ {fields} }}"),
        &options,
        &batches,
    ))
}

/// Gives the file 1,000 copies of its row group, and returns how many times over it is read.
fn times_read(mut draft: Draft) -> u64 {
    let group = draft.strip().group().clone();
    draft.footer.row_groups = vec![group; 1000];
    let (file, read) = (Bytes::from(draft.finish()), Arc::<AtomicU64>::default());
    let report = verify(
        Counting(file.clone(), read.clone()),
        &VerifyOptions::default(),
    );
    assert!(!report.unwrap().is_valid());
    read.load(Relaxed) / file.len() as u64
}

#[test]
fn tiny_chunks_do_not_each_read_one_large_page() {
    let mut draft = large_pages(1);
    draft.metadata(0).total_compressed_size = 1;
    assert!(times_read(draft) < 70);
}

#[test]
fn chunks_do_not_each_read_one_large_bloom_filter_of_unstated_length() {
    let mut draft = Draft::single("required int32 n;", BatchRef::new(&[1]));
    draft.metadata(0).bloom_filter_offset = Some(draft.data.len() as i64);
    let header = BloomFilterHeader {
        num_bytes: 1 << 18,
        ..BloomFilterHeader::default()
    };
    header.encode(&mut draft.data);
    draft.data.extend(vec![0xff; 1 << 18]);
    assert!(times_read(draft) < 70);
}

#[test]
fn sorting_columns_that_do_not_fit_together_are_unchecked() {
    let mut options = VerifyOptions::default();
    options.memory = Budget::new(1 << 20);
    // The bytes of a source in memory would not count.
    let source = |draft: Draft| Counting(draft.finish().into(), Arc::default());
    let check = |draft| verify(source(draft), &options).unwrap();
    assert!(check(large_pages(12)).is_valid());

    let mut draft = large_pages(12);
    let key = |column_idx| SortingColumn {
        column_idx,
        ..SortingColumn::default()
    };
    draft.group().sorting_columns = Some((0..12).map(key).collect());
    assert_eq!(rules(&check(draft)), [Rule::Limit]);
}
