//! Real files, against the `parquet` crate.

use std::fs;
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use arrow_schema::TimeUnit;
use parqodec::{Bytes, ReadOptions, Reader};
use parqodec_arrow::ArrowReadOptions;

use crate::{batches, edited, json, peer_read, read, without_extension, write};

/// The files that the crate reads in another way.
const DIFFERENT: [&str; 6] = [
    // It checks no checksums without its feature `crc`.
    "datapage_v1-corrupt-checksum",
    // It cuts short the first value of a page.
    "delta_prefix_crosses_pages",
    // It wraps the year 9999 around, where we ask for a coarser unit.
    "int96_from_spark",
    // It takes these levels from the wrong end of each byte.
    "levels_bit_packed_msb",
    // It believes the footer's 0 rows, where the row group has 6.
    "repeated_no_annotation",
    // As the first.
    "rle-dict-uncompressed-corrupt-checksum",
];
/// It holds two strings of 1 GiB, which take too long here.
const HUGE: &str = "large_string_map.brotli";

fn find(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            find(&path, found);
        } else if path.extension() == Some("parquet".as_ref()) {
            found.push(path);
        }
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn every_file_equals_the_crates() {
    let corpus = std::env::var_os("PARQODEC_CORPUS").expect("PARQODEC_CORPUS is not set");
    let (mut paths, mut different, mut equal) = (Vec::new(), Vec::new(), 0);
    find(corpus.as_ref(), &mut paths);
    for path in paths {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        if name == HUGE {
            continue;
        }
        let file = Bytes::from(fs::read(&path).unwrap());
        let (mut unchecked, mut options) = (ReadOptions::default(), ArrowReadOptions::default());
        unchecked.verify_checksums = false;
        (options.views, options.int96_unit) = (true, Some(TimeUnit::Microsecond));
        let reader = Reader::new(file.clone(), unchecked).unwrap();
        let all = batches(&reader, &options).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(
            all.iter().map(|it| it.num_rows() as u64).sum::<u64>(),
            reader.rows()
        );

        let Ok(Ok(theirs)) = std::panic::catch_unwind(|| peer_read(&file)) else {
            println!("the crate cannot read {name}");
            continue;
        };
        let bare = |batch: &RecordBatch| edited(batch, &without_extension);
        match read(&file) {
            Ok(ours) if bare(&ours).as_ref() == bare(&theirs).as_ref() => equal += 1,
            Ok(ours) => {
                println!("{name}: {:.300}", json(&write(&theirs).unwrap()));
                assert_eq!(json(&write(&ours).unwrap()), json(&file), "{name}");
                different.push(name);
            }
            Err(_) => different.push(name),
        }
    }
    different.sort();
    println!("{equal} files are equal");
    assert_eq!(different, DIFFERENT);
    assert!(equal > 200, "{equal}");
}
