//! Each limit stops what it should, and names itself.

use parqodec::{
    Batch, BatchRef, Bytes, Encoding, EncodingChoice, ErrorKind, Limits, ReadOptions, Reader,
    Result, WriteOptions,
};

use crate::model::{footer_start, uncompressed, write, write_stored};

fn open_with(bytes: &Bytes, set: impl FnOnce(&mut Limits)) -> Result<Reader> {
    let mut options = ReadOptions::default();
    set(&mut options.limits);
    Reader::new(bytes.clone(), options)
}

fn read(file: Result<Reader>, rows: usize) -> Result<usize> {
    file?.column(0)?.read(rows, &mut Batch::new())
}

#[track_caller]
fn assert_exceeds<T: std::fmt::Debug>(result: Result<T>, limit: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded, "{error}");
    assert!(
        error.to_string().contains(&format!("Limits::{limit}")),
        "{error}"
    );
}

#[test]
fn metadata_size() {
    let bytes = write(
        "required int32 n;",
        &uncompressed().page_rows(1),
        &[BatchRef::new(&[7; 500])],
    );
    let footer = bytes.len() - 8 - footer_start(&bytes);
    assert_exceeds(
        open_with(&bytes, |limits| limits.metadata_size = footer - 1),
        "metadata_size",
    );
    let chunk = open_with(&bytes, |limits| limits.metadata_size = footer)
        .unwrap()
        .chunk(0, 0)
        .unwrap();
    assert_exceeds(chunk.column_index(), "metadata_size");
    assert_exceeds(chunk.offset_index(), "metadata_size");
}

#[test]
fn page_size_counts_the_uncompressed_bytes() {
    let options = WriteOptions::new().encoding(Encoding::Plain);
    let bytes = write("required int32 n;", &options, &[BatchRef::new(&[7; 1000])]);
    assert_exceeds(
        read(open_with(&bytes, |limits| limits.page_size = 3999), 1),
        "page_size",
    );
    assert_eq!(
        read(open_with(&bytes, |limits| limits.page_size = 4000), 1).unwrap(),
        1
    );
}

#[test]
fn batch_size_counts_what_small_pages_expand_to() {
    let encoded = |encoding: EncodingChoice| uncompressed().encoding(encoding);
    let none: &[i32] = &[];
    for bytes in [
        write(
            "optional int32 n;",
            &uncompressed(),
            &[BatchRef::new(none).with_definition(&vec![0; 150_000])],
        ),
        write(
            "required int64 n;",
            &uncompressed(),
            &[BatchRef::new(&vec![7_i64; 15_000])],
        ),
        write(
            "required int64 n;",
            &encoded(Encoding::DeltaBinaryPacked.into()),
            &[BatchRef::new(&vec![7_i64; 15_000])],
        ),
        write_stored(
            "required binary b;",
            &encoded(Encoding::DeltaByteArray.into()),
            (0..200).map(|n| vec![7; 1000 + n]),
        ),
        write_stored(
            "required fixed_len_byte_array(1000) b;",
            &uncompressed(),
            vec![[7; 1000]; 200],
        ),
    ] {
        let file = || open_with(&bytes, |limits| limits.batch_size = 100_000);
        assert_exceeds(read(file(), usize::MAX), "batch_size");
        assert_eq!(read(file(), 20).unwrap(), 20);
    }
}

#[test]
fn batch_size_stops_one_huge_row_which_can_still_be_skipped() {
    let mut repetition = vec![1; 60_002];
    (repetition[0], repetition[60_001]) = (0, 0);
    let (none, definition): (&[i32], _) = (&[], vec![1; 60_002]);
    let batch = BatchRef::new(none)
        .with_repetition(&repetition)
        .with_definition(&definition);
    let bytes = write(
        "repeated group g { optional int32 n; }",
        &uncompressed(),
        &[batch],
    );
    let file = || open_with(&bytes, |limits| limits.batch_size = 100_000);
    assert_exceeds(read(file(), 1), "batch_size");
    let mut column = file().unwrap().column(0).unwrap();
    assert_eq!(
        (
            column.skip(1).unwrap(),
            column.read(9, &mut Batch::new()).unwrap()
        ),
        (1, 1)
    );
}
