//! No change to a file gives other values.

use parqodec::encryption::{Algorithm, Decryption, Encryption};
use parqodec::select::{Comparison, Filter, Predicate};
use parqodec::{
    BatchRef, Bytes, ColumnOptions, EncodingChoice, ReadOptions, Reader, RowSelection, WriteOptions,
};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};

use crate::sample::*;

/// Changes each byte by each of `masks`.
fn sweep(file: Bytes, masks: &[u8]) {
    let decryption = Decryption::new(keys(16));
    let read = |file: &Bytes| contents(&open(file, decryption.clone())?);
    let (expected, mut unnoticed) = (read(&file).unwrap(), Vec::new());
    for at in 0..file.len() {
        for mask in masks {
            let mut changed = file.to_vec();
            changed[at] ^= mask;
            if let Ok(actual) = read(&changed.into()) {
                assert_eq!(actual, expected, "byte {at} ^ {mask}");
                unnoticed.push(at);
            }
        }
    }
    let (size, harmless) = (file.len(), unnoticed.len());
    println!(
        "{size} bytes, {} changes, {harmless} harmless",
        size * masks.len()
    );
    // Only the first magic and what stands before an encrypted footer lack authentication.
    let end = open(&file, decryption.clone()).unwrap().data_end() as usize;
    assert!(
        unnoticed
            .iter()
            .all(|at| *at < 4 || (end..end + 48).contains(at))
    );
}

#[test]
fn every_changed_byte_is_an_error_or_harmless() {
    let encryption = Encryption::new(keys(16));
    let file = |encryption| write(&options().encryption(encryption), 1, 2, |_| {});
    sweep(file(encryption.clone()), &[0x01, 0x30]);
    sweep(file(encryption.clone().plain_footer(true)), &[0x81]);
    sweep(file(encryption.algorithm(Algorithm::GcmCtr)), &[0x10]);
}

#[test]
#[ignore = "opens 100,000 files"]
fn every_value_of_every_byte_is_an_error_or_harmless() {
    let mut writer = one_column(WriteOptions::new());
    writer.write(&[BatchRef::new(&[7, 3])]).unwrap();
    sweep(writer.finish().unwrap().into(), &Vec::from_iter(1..=255));
}

#[test]
fn a_changed_index_filter_or_dictionary_is_not_passed_over() {
    let column = ColumnOptions::new().bloom_filter(0.01);
    let column = column.encoding(EncodingChoice::Dictionary);
    let mut writer = one_column(WriteOptions::new().page_rows(4).column("n", column));
    writer.write(&[BatchRef::new(&[0, 9].repeat(8))]).unwrap();
    let file = Bytes::from(writer.finish().unwrap());
    let open = |file: &Bytes| open(file, Decryption::new(key(1, 16))).unwrap();
    // Only the dictionary can tell that there is no other value.
    let prune = |reader: &Reader, predicate| Filter::new(reader, &predicate)?.prune(0);
    let (lookup, other) = (
        || Predicate::compare("n", Comparison::Equal, 5),
        || !Predicate::is_in("n", [0, 9]),
    );
    let mut options = RewriteOptions::default();
    options.decrypt = true;

    let chunk = open(&file).chunk(0, "n").unwrap();
    let pages = chunk.offset_index().unwrap().unwrap().page_locations;
    let (bytes, end) = (chunk.byte_range().unwrap(), open(&file).data_end());
    let changed = |at: u64| {
        let mut changed = file.to_vec();
        changed[at as usize] ^= 1;
        open(&changed.into())
    };
    for at in bytes.start..pages[0].offset as u64 {
        assert!(prune(&changed(at), other()).is_err(), "byte {at}");
    }
    for at in bytes.end..end {
        let reader = changed(at);
        assert!(prune(&reader, lookup()).is_err(), "byte {at}");
        assert!(rewrite(&reader, Vec::new(), &options).is_err(), "byte {at}");
    }
    // The offset index comes last.
    let column = changed(end - 1).column("n").unwrap();
    let selected = column.select(&RowSelection::from(9..10));
    fails(values(selected), "the offset index fails authentication");
}

#[test]
fn only_its_checksum_guards_a_ctr_page() {
    let file = encrypted(Encryption::new(keys(16)).algorithm(Algorithm::GcmCtr));
    let chunk = open(&file, Decryption::new(keys(16)))
        .unwrap()
        .chunk(0, "id")
        .unwrap();
    let page = chunk.pages().unwrap().next().unwrap().unwrap();
    assert_eq!(page.matches_checksum(), Some(true));
    let mut changed = file.to_vec();
    changed[(page.offset + page.stored_size()) as usize - 1] ^= 1;
    let changed = Bytes::from(changed);
    let reader = open(&changed, Decryption::new(keys(16))).unwrap();
    fails(values(reader.column("id").unwrap()), "checksum mismatch");

    let mut options = ReadOptions::default();
    (options.verify_checksums, options.decryption) = (false, Some(Decryption::new(keys(16))));
    let chunk = Reader::new(changed, options)
        .unwrap()
        .chunk(0, "id")
        .unwrap();
    let forged = chunk.pages().unwrap().next().unwrap().unwrap();
    assert!(forged.body != page.body && forged.matches_checksum() == Some(false));
}

#[test]
fn a_page_cannot_move() {
    let [file, other] = [(); 2].map(|()| encrypted(Encryption::new(keys(16))));
    let reader = open(&file, Decryption::new(keys(16))).unwrap();
    let place = |group: usize, page: usize| {
        let mut pages = reader.chunk(group, "id").unwrap().pages().unwrap();
        let page = pages.nth(page).unwrap().unwrap();
        page.offset as usize..(page.offset + page.stored_size()) as usize
    };
    for stranger in [&file[place(0, 1)], &file[place(1, 0)], &other[place(0, 0)]] {
        let mut changed = file.to_vec();
        changed[place(0, 0)].copy_from_slice(stranger);
        let reader = open(&changed.into(), Decryption::new(keys(16))).unwrap();
        fails(values(reader.column("id").unwrap()), "fails authentication");
    }
}
