//! An encrypted file, read with its keys, or the text of a key file. The first byte says which.
//!
//! Nothing gets past a tag, so one mode accepts footers without a signature: through those, any
//! crypto metadata, offset and size reaches the code that decrypts.
#![cfg_attr(fuzzing, no_main)]

#[path = "../../cli/src/key_file.rs"]
mod key_file;
#[allow(unused)]
#[path = "../../tests/encryption/sample.rs"]
mod sample;

use parqodec::encryption::{Algorithm, Decryption, Encryption};
use parqodec::{Budget, Bytes, ErrorKind, PageVersion, ReadOptions, Reader};
use parqodec_fuzz::take;
use parqodec_tools::verify::{VerifyOptions, verify};
use sample::{contents, keys, open};

parqodec_fuzz::target!(check, seeds);

const KEY: &str = "000102030405060708090a0b0c0d0e0f";
const STRICT: u8 = 0;
const UNSIGNED: u8 = 1;
const KEY_FILE: u8 = 2;

fn check(mut input: &[u8]) {
    let [mode] = take(&mut input);
    let file = Bytes::copy_from_slice(input);
    match mode % 3 {
        STRICT => {
            let read = open(&file, Decryption::new(keys(16)).require_gcm(true));
            if let Ok(actual) = read.and_then(|reader| contents(&reader)) {
                let plain = open(&write(sample::options()), None).unwrap();
                assert_eq!(actual, contents(&plain).unwrap());
            }
        }
        UNSIGNED => read_unsigned(file),
        _ => {
            if let Err(message) = key_file::parse(input, None) {
                assert!(
                    message.is_ascii() && !message.contains(&KEY[..8]),
                    "{message}"
                );
            }
        }
    }
}

fn read_unsigned(file: Bytes) {
    let (mut options, budget) = (ReadOptions::default(), Budget::new(16 << 20));
    options.memory = budget.clone();
    options.decryption = Some(Decryption::new(keys(16)).allow_plain(true));
    let mut checks = VerifyOptions::default();
    (checks.memory, checks.decryption) = (budget.clone(), options.decryption.clone());
    verify(file.clone(), &checks).unwrap();
    if let Err(error) = Reader::new(file, options).and_then(|reader| contents(&reader)) {
        assert_ne!(error.kind(), ErrorKind::Io, "{error}");
    }
    assert_eq!(budget.used(), 0);
}

fn write(options: parqodec::WriteOptions) -> Bytes {
    sample::write(&options, 1, 4, |_| {})
}

fn seeds() -> Vec<Vec<u8>> {
    let text = format!("# keys\nfooter = {KEY} main\ncolumn a.b = {KEY}{KEY}\n");
    let mut seeds = vec![[&[KEY_FILE], text.as_bytes()].concat()];
    for algorithm in [Algorithm::Gcm, Algorithm::GcmCtr] {
        for version in [PageVersion::V1, PageVersion::V2] {
            let [hidden, signed] = [false, true].map(|plain_footer| {
                let encryption = Encryption::new(keys(16)).algorithm(algorithm);
                let encryption = encryption.aad_prefix("table").plain_footer(plain_footer);
                write(
                    sample::options()
                        .page_version(version)
                        .encryption(encryption),
                )
            });
            let reader = open(&signed, None).unwrap();
            let length = reader.footer().bytes().len() - reader.footer().rest().len();
            let body = &signed[..reader.data_end() as usize + length];
            seeds.push([&[UNSIGNED], body, &(length as u32).to_le_bytes(), b"PAR1"].concat());
            seeds.extend([hidden, signed].map(|file| [&[STRICT], &file[..]].concat()));
        }
    }
    seeds
}
