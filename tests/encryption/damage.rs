//! No change to a file gives other values.

use parqodec::encryption::{Algorithm, Decryption, Encryption};
use parqodec::{BatchRef, Bytes, ReadOptions, Reader, WriteOptions};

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
