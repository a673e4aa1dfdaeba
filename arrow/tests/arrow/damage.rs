//! Damaged files give an error or valid arrays.

use arrow_array::RecordBatch;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use parqodec::{BatchRef, Budget, Bytes, ReadOptions, Reader, WriteOptions};
use parqodec_arrow::ArrowReadOptions;

use crate::samples::{around, leaves};
use crate::{assert_fails, batches, read, stored, write_with};

fn sample() -> Bytes {
    let leaves = leaves();
    let nested = [(27, 0), (23, 4), (1, 3), (11, 5)]
        .map(|(leaf, kind)| around(&leaves[leaf]).swap_remove(kind));
    let columns = ["a", "b", "c", "d"]
        .into_iter()
        .zip(nested.map(|it| it.slice(0, 9)));
    let options = WriteOptions::new()
        .checksums(false)
        .compression("none".parse().unwrap());
    write_with(&[RecordBatch::try_from_iter(columns).unwrap()], &options).unwrap()
}

/// Returns whether the file could be read.
fn survives(file: Vec<u8>, views: bool) -> bool {
    let (mut limits, mut options) = (ReadOptions::default(), ArrowReadOptions::default());
    (limits.memory, limits.check_utf8, options.views) = (Budget::new(1 << 22), false, views);
    Reader::new(Bytes::from(file), limits)
        .and_then(|file| batches(&file, &options))
        .is_ok()
}

#[test]
fn no_byte_of_the_pages_causes_a_panic() {
    let file = sample();
    let reader = Reader::from_bytes(file.clone()).unwrap();
    let chunks = reader.footer().row_groups[0].columns.iter();
    let size: i64 = chunks.map(|chunk| chunk.total_compressed_size).sum();
    let outcomes = Vec::from_iter((4..4 + size as usize).map(|at| {
        let mut damaged = file.to_vec();
        damaged[at] ^= [1, 2, 0x80, 4, 0xff][at % 5];
        survives(damaged, at % 2 == 0)
    }));
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn no_byte_of_the_embedded_schema_causes_a_panic() {
    let file = sample();
    let pairs = Reader::from_bytes(file.clone())
        .unwrap()
        .footer()
        .key_value_metadata
        .clone();
    let text = pairs.unwrap().remove(0).value.unwrap();
    let start = file
        .windows(text.len())
        .position(|it| it == &text[..])
        .unwrap();
    let message = STANDARD.decode(&text).unwrap();
    let outcomes = (0..message.len()).map(|at| {
        let (mut damaged, mut message) = (file.to_vec(), message.clone());
        message[at] ^= [1, 4, 0x80][at % 3];
        damaged[start..][..text.len()].copy_from_slice(STANDARD.encode(message).as_bytes());
        survives(damaged, false)
    });
    // A hint that cannot be parsed is passed over.
    assert!(outcomes.filter(|&is_read| is_read).count() > message.len() * 9 / 10);
}

#[test]
fn siblings_that_disagree_are_an_error() {
    let fields = "repeated group g { required int32 a; required int32 b; }";
    let list = |repetition| {
        BatchRef::new(&[1, 2, 3])
            .with_repetition(repetition)
            .with_definition(&[1; 3])
    };
    let files = [&[0, 1, 0], &[0, 0, 1]].map(|levels| stored(fields, &[list(levels); 2], None));
    // The writer refuses such a file, so its first chunk comes from another.
    let end = Reader::from_bytes(files[0].clone())
        .unwrap()
        .footer()
        .row_groups[0]
        .columns[1]
        .first_page_offset as usize;
    let mixed = [&files[0][..end], &files[1][end..]].concat();
    assert_fails(
        read(&mixed.into()),
        &["contradict those of g.a", "column g.b"],
    );
}
