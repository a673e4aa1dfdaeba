//! `rewrite`, `verify` and `salvage` on encrypted files.

use parqodec::encryption::{Algorithm, Decryption, Encryption};
use parqodec::{Budget, Bytes};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};
use parqodec_tools::salvage::{DamagedFile, Template};
use parqodec_tools::verify::{Rule, Severity, VerifyOptions, verify};

use crate::sample::*;

#[test]
fn rewrite_encrypts_changes_keys_and_decrypts_only_on_request() {
    let original = open(&plain(), None).unwrap();
    let expected = contents(&original).unwrap();
    let mut reader = original.clone();
    for (size, algorithm) in [(16, Algorithm::GcmCtr), (32, Algorithm::Gcm)] {
        let mut options = RewriteOptions::default();
        options.encryption = Some(Encryption::new(keys(size)).algorithm(algorithm));
        options.threads = 2;
        let file = rewrite(&reader, Vec::new(), &options).unwrap().sink.into();
        reader = open(&file, Decryption::new(keys(size))).unwrap();
        assert_eq!(contents(&reader).unwrap(), expected);
    }
    let (mut options, mut sink) = (RewriteOptions::default(), Vec::new());
    fails(
        rewrite(&reader, &mut sink, &options),
        "the file is encrypted",
    );
    assert!(sink.is_empty());
    let copy = rewrite(&original, Vec::new(), &options).unwrap().sink;
    options.decrypt = true;
    assert_eq!(rewrite(&reader, Vec::new(), &options).unwrap().sink, copy);
}

#[test]
fn verify_checks_what_it_has_keys_for() {
    let file = encrypted(Encryption::new(keys(16)));
    let counts = |file: &Bytes, decryption: Option<Decryption>| {
        let mut options = VerifyOptions::default();
        options.decryption = decryption;
        let report = verify(file.clone(), &options).unwrap();
        let unchecked = report.counts.get(&Rule::Encrypted).copied().unwrap_or(0);
        (report.count(Severity::Error), unchecked, report.pages)
    };
    let all = || Some(Decryption::new(keys(16)));
    assert_eq!(counts(&file, all()), (0, 0, 20));
    assert_eq!(counts(&file, None), (0, 1, 0));
    assert_eq!(counts(&file, Some(Decryption::new(key(1, 16)))), (0, 2, 12));
    assert_eq!(counts(&file, Some(Decryption::new(key(3, 16)))), (1, 0, 0));

    // It goes on after a page that fails.
    let chunk = open(&file, all()).unwrap().chunk(0, "name").unwrap();
    let mut changed = file.to_vec();
    changed[chunk.offset_index().unwrap().unwrap().page_locations[1].offset as usize + 20] ^= 1;
    assert_eq!(counts(&changed.into(), all()), (1, 0, 19));

    let options = options().encryption(Encryption::new(keys(16)));
    let lying = write(&options, 1, 6, |chunk| {
        chunk.metadata.statistics.as_mut().unwrap().null_count = Some(99);
    });
    assert_eq!(counts(&lying, all()), (3, 0, 10));
}

#[test]
fn salvage_refuses() {
    let template = Template::like(&open(&plain(), None).unwrap());
    let encryption = Encryption::new(keys(16)).plain_column("id");
    let hidden = encrypted(encryption.clone());
    for file in [
        hidden.slice(..300),
        hidden,
        encrypted(encryption.plain_footer(true)),
    ] {
        let opened = DamagedFile::new(file, Some(&template), Budget::default());
        fails(opened, "salvage takes only plain files");
    }
}
