//! Files from other writers.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use parqodec_tools::verify::Rule::{self, *};
use parqodec_tools::verify::{Report, Severity, VerifyOptions, verify};

/// A debug build takes too long over its gigabytes of text.
const SLOW: &str = "large_string_map.brotli.parquet";

fn files(directory: &Path) -> Vec<PathBuf> {
    let paths = directory
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let expand = |path: PathBuf| {
        if path.is_dir() {
            files(&path)
        } else {
            vec![path]
        }
    };
    paths.flat_map(expand).collect()
}

fn reports(directory: &str, extension: &str) -> BTreeMap<String, Report> {
    let root = PathBuf::from(std::env::var_os("PARQODEC_CORPUS").expect("PARQODEC_CORPUS"));
    let mut paths = files(&root.join(directory));
    paths.retain(|path| path.extension() == Some(extension.as_ref()) && !path.ends_with(SLOW));
    let check = |path: &PathBuf| {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        (
            name,
            verify(File::open(path).unwrap(), &VerifyOptions::default()).unwrap(),
        )
    };
    paths.iter().map(check).collect()
}

/// Checks that `expected` has exactly the files with findings of `severity`, and their rules.
fn expect(reports: &BTreeMap<String, Report>, severity: Severity, expected: &[(&str, &[Rule])]) {
    let found = reports.iter().map(|(name, report)| {
        let rules = report.counts.keys().copied();
        (
            name.as_str(),
            Vec::from_iter(rules.filter(|rule| rule.severity() == severity)),
        )
    });
    let found = Vec::from_iter(found.filter(|(_, rules)| !rules.is_empty()));
    let expected = Vec::from_iter(expected.iter().map(|&(name, rules)| (name, rules.to_vec())));
    assert_eq!(found, expected);
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn parquet_testing_has_only_its_known_faults() {
    let reports = reports("parquet-testing", "parquet");
    assert!(reports.len() > 200);
    let expected: &[(&str, &[Rule])] = &[
        // These Variants are meant to be invalid.
        ("case-040", &[Domain]),
        ("case-042", &[Domain]),
        ("case-043-INVALID", &[Domain]),
        ("case-084-INVALID", &[GroupLayout]),
        ("case-087", &[Domain]),
        ("case-125-INVALID", &[Domain]),
        ("case-127", &[GroupLayout]),
        ("case-128", &[Domain]),
        ("case-137", &[GroupLayout]),
        // The column indexes mark every page of a required column as null, with -1 nulls.
        (
            "datapage_v1-corrupt-checksum",
            &[Checksum, NullCount, NullPage],
        ),
        (
            "datapage_v1-snappy-compressed-checksum",
            &[NullCount, NullPage],
        ),
        ("datapage_v1-uncompressed-checksum", &[NullCount, NullPage]),
        // Its keys are optional.
        ("incorrect_map_schema", &[GroupLayout]),
        // The sizes leave out the dictionary page's header.
        ("nation.dict-malformed", &[ChunkSize]),
        // The footer counts 0 of its 6 rows.
        ("repeated_no_annotation", &[FileRows]),
        ("rle-dict-uncompressed-corrupt-checksum", &[Checksum]),
    ];
    expect(&reports, Severity::Error, expected);
    expect(&reports, Severity::Unchecked, &[]);
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn encrypted_files_are_unchecked_and_not_corrupt() {
    let reports = reports("parquet-testing", "encrypted");
    assert!(!reports.is_empty());
    for (name, report) in reports {
        assert!(
            report.counts.contains_key(&Encrypted) && report.count(Severity::Error) == 0,
            "{name}: {report}"
        );
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn bad_hints_are_errors_and_tolerated_quirks_are_warnings() {
    let reports = reports("quirks", "parquet");
    let bad_hints: &[(&str, &[Rule])] = &[
        ("index_null_pages_contradiction", &[NullPage]),
        ("stats_decimal_wrong_order", &[Bounds]),
        ("stats_null_count_too_high", &[NullCount]),
    ];
    expect(&reports, Severity::Error, bad_hints);
    expect(&reports, Severity::Unchecked, &[]);
    for (name, rule) in [
        ("data_page_offset_inside_dictionary", LoosePageOffset),
        ("delta_int32_width_33", EncodingForm),
        ("delta_prefix_crosses_pages", EncodingForm),
        ("hybrid_last_group_cut_short", EncodingForm),
        ("lz4_frame_format", Deprecated),
        ("map_entries_annotated_unknown", IgnoredAnnotation),
        ("page_trailing_padding", EncodingForm),
        ("schema_converted_type_24", IgnoredAnnotation),
        ("schema_root_repeated", SchemaForm),
        ("stats_legacy_signed_order", IgnoredBounds),
        ("v2_compressed_despite_flag", CompressionFlag),
    ] {
        assert!(reports[name].counts.contains_key(&rule), "{name}");
    }
}
