//! Our own files, and what the options do.

use std::io;
use std::ops::Range;

use parqodec::{
    BatchRef, ByteArrays, Bytes, EncodingChoice, ErrorKind, PageVersion, Source, StatisticsLevel,
    WriteOptions,
};
use parqodec_tools::generate::Generator;
use parqodec_tools::verify::{Rule, VerifyOptions, verify};

use crate::draft::*;
use crate::{check, rules};

#[test]
fn our_own_files_have_no_findings() {
    for codec in ["none", "snappy", "gzip", "zstd", "lz4", "brotli"] {
        for version in [PageVersion::V1, PageVersion::V2] {
            for (encoding, statistics) in [
                (EncodingChoice::Default, StatisticsLevel::All),
                (EncodingChoice::Dictionary, StatisticsLevel::Chunk),
                (EncodingChoice::Auto, StatisticsLevel::None),
            ] {
                let options = options()
                    .compression(codec.parse().unwrap())
                    .checksums(true)
                    .row_group_rows(4);
                let report = check(sample(
                    options
                        .page_version(version)
                        .encoding(encoding)
                        .statistics(statistics),
                ));
                assert_eq!((report.to_string().as_str(), report.chunks), ("", 10));
            }
        }
    }
}

#[test]
fn generated_files_are_valid() {
    for seed in 0..1000 {
        let report = check(Generator::new().case(seed).file().unwrap());
        assert!(report.is_valid(), "seed {seed}:\n{report}");
    }
}

/// Pages of several batches over a small dictionary, each with only some of its entries.
fn keyed() -> Vec<u8> {
    let numbers = Vec::from_iter((0..30_000_i64).map(|row| row * 7 % 13 + row / 10_000 * 5));
    let texts = Vec::from_iter(numbers.iter().map(|&number| "ab".repeat(number as usize)));
    let texts =
        ByteArrays::from_strs(&Vec::from_iter(texts.iter().map(String::as_str))[..]).unwrap();
    let floats = Vec::from_iter(
        numbers
            .iter()
            .map(|&n| if n == 3 { f32::NAN } else { n as f32 }),
    );
    let options = options()
        .encoding(EncodingChoice::Dictionary)
        .page_rows(10_000);
    let schema = "message m { required int64 n; required binary s (STRING); required float x; }";
    write(
        schema,
        &options,
        &[
            BatchRef::new(&numbers),
            BatchRef::new(&texts),
            BatchRef::new(&floats),
        ],
    )
}

#[test]
fn keys_stand_for_the_entries_that_a_page_has() {
    assert_eq!(check(keyed()).to_string(), "");
    let mut draft = Draft::of(keyed());
    draft.columns(0).min_values[1] = 6_i64.to_le_bytes().into();
    draft.columns(1).max_values[0] = "ab".repeat(11).into();
    let messages = Vec::from_iter(
        check(draft.finish())
            .findings
            .into_iter()
            .map(|finding| finding.message),
    );
    assert_eq!(messages.len(), 2);
    assert!(messages[0].ends_with("the least value is 5"));
    assert!(messages[1].ends_with(&format!("the greatest value is {:?}", "ab".repeat(12))));
}

#[test]
fn texts_that_start_alike_have_their_exact_extremes() {
    // Some are shorter than sixteen bytes, and many differ only after them.
    let url = |row: usize| {
        format!(
            "https://{}.example.org/{}",
            row * 7919 % 1009,
            row * 31 % 97
        )
    };
    let urls = Vec::from_iter((0..20_000).map(|row| match row % 4999 {
        4998 => url(row)[..9].to_owned(),
        _ => url(row),
    }));
    let urls = ByteArrays::from_strs(&Vec::from_iter(urls.iter().map(String::as_str))[..]).unwrap();
    let schema = "message m { required binary url (STRING); }";
    let file = write(schema, &options().page_rows(3000), &[BatchRef::new(&urls)]);
    assert_eq!(check(file).to_string(), "");
}

/// Every page of three columns has a wrong checksum.
fn repetitive() -> Bytes {
    let numbers = Vec::from_iter(0..600);
    let schema = "message m { required int32 a; required int32 b; required int32 c; }";
    let mut draft = Draft::of(write(schema, &options(), &[BatchRef::new(&numbers); 3]));
    for (header, _) in draft.chunks.iter_mut().flat_map(|parts| &mut parts.pages) {
        header.crc = Some(0);
    }
    draft.lay_out();
    draft.finish().into()
}

#[test]
fn a_repeated_fault_is_counted_alike_on_any_threads() {
    let (file, mut options) = (repetitive(), VerifyOptions::default());
    for kept in [0, 10, 250] {
        (options.findings_per_rule, options.threads) = (kept, 1);
        let report = verify(file.clone(), &options).unwrap();
        assert_eq!(
            (report.findings.len(), report.counts[&Rule::Checksum]),
            (kept, 600)
        );
        options.threads = 3;
        assert_eq!(verify(file.clone(), &options).unwrap(), report);
    }
}

#[test]
fn only_the_chosen_chunks_are_checked() {
    let mut options = VerifyOptions::default();
    options.columns = Some(vec![2, 2]);
    let report = verify(repetitive(), &options).unwrap();
    assert_eq!(
        (rules(&report), report.chunks, report.pages),
        (vec![Rule::Checksum], 1, 200)
    );
    assert_eq!(
        report.findings[0]
            .place
            .column
            .as_ref()
            .unwrap()
            .to_string(),
        "c"
    );

    options.row_groups = Some(vec![1]);
    assert_eq!(
        verify(repetitive(), &options).unwrap_err().kind(),
        ErrorKind::InvalidInput
    );
}

#[test]
fn what_passes_a_limit_is_unchecked() {
    let mut options = VerifyOptions::default();
    options.memory = parqodec::Budget::new(100);
    let report = verify(Bytes::from(sample(WriteOptions::new())), &options).unwrap();
    assert_eq!(
        (rules(&report), report.is_valid()),
        (vec![Rule::Limit], false)
    );
}

#[test]
fn a_failing_source_is_no_finding() {
    struct Failing(Bytes);
    impl Source for Failing {
        fn size(&self) -> io::Result<u64> {
            self.0.size()
        }
        fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> io::Result<Bytes> {
            match range.contains(&10) {
                true => Err(io::Error::other("a bad sector")),
                false => self.0.read(range, recycled),
            }
        }
    }
    let error = verify(Failing(sample(options()).into()), &VerifyOptions::default());
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Io);
}
