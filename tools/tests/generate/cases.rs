//! Generated files, against our reader and against their own description.

use parqodec::format::{CompressionCodec, Encoding, PageType};
use parqodec::schema::PhysicalType;
use parqodec::{Batch, Bytes, ErrorKind, Reader};
use parqodec_records::{RowReader, Selection, write_json_lines};
use parqodec_tools::generate::{Case, Datum, Feature, Features, Generator};
use parqodec_tools::verify::{VerifyOptions, verify};

/// Enough for each feature to have a case of its own.
pub(crate) const ROUND: u64 = 2 * (Feature::ALL.len() as u64 + 1);

fn read(case: &Case) -> parqodec::Result<String> {
    let (reader, mut rows) = (Reader::from_bytes(case.file()?)?, Vec::new());
    write_json_lines(RowReader::new(&reader, &Selection::default())?, &mut rows)?;
    Ok(String::from_utf8(rows).unwrap())
}

pub(crate) fn assert_reads_as_expected(case: &Case) {
    let fails = |case: &Case| read(case).ok() != Some(case.expected_rows().unwrap());
    if fails(case) {
        let case = case.clone().shrink(500, fails);
        panic!("read {:?} from {case:?}", read(&case));
    }
}

#[test]
fn our_reader_finds_the_expected_rows() {
    (0..1000).for_each(|seed| assert_reads_as_expected(&Case::from_seed(seed)));
}

#[test]
fn verify_finds_no_error() {
    let verified =
        |case: &Case| verify(Bytes::from(case.file().unwrap()), &VerifyOptions::default()).unwrap();
    let is_invalid = |case: &Case| !verified(case).is_valid();
    if let Some(case) = (0..1000).map(Case::from_seed).find(is_invalid) {
        let case = case.shrink(500, is_invalid);
        panic!("{:?} in {case:?}", verified(&case).findings);
    }
}

/// Compressed bytes are left out: they belong to the codecs' libraries.
#[test]
fn a_seed_gives_the_same_file_everywhere() {
    let codecs: Features = "snappy+gzip+zstd+brotli+lz4-raw+lz4-hadoop"
        .parse()
        .unwrap();
    let mut hasher = crc32fast::Hasher::new();
    for mut case in (0..ROUND).map(Case::from_seed) {
        case.layout.options = case.layout.options - codecs;
        hasher.update(&case.file().unwrap());
    }
    let advice = "if the generator, an encoder or the version has changed, take the new checksum";
    assert_eq!(hasher.finalize(), 866_018_569, "{advice}");
}

#[test]
fn each_feature_has_a_small_case_of_its_own() {
    assert_eq!(Case::from_seed(0).features(), Features::NONE);
    for (index, &feature) in Feature::ALL.iter().enumerate() {
        let features = Case::from_seed(2 * index as u64 + 2).features();
        assert!(features.contains(feature), "{feature}: {features}");
        assert!(features.len() <= 5, "{feature}: {features}");
    }
}

/// What the footer and the page headers show of the features.
fn seen_in(file: Vec<u8>) -> Features {
    use Feature::*;
    let (reader, mut seen) = (Reader::from_bytes(file).unwrap(), Vec::new());
    let mut note = |condition: bool, feature| seen.extend(condition.then_some(feature));
    note(reader.rows() == 0, EmptyFile);
    for column in reader.schema().columns() {
        note(column.physical_type() == PhysicalType::Int96, Int96);
    }
    let groups = &reader.footer().row_groups;
    note(
        groups.iter().any(|group| group.num_rows == 0),
        EmptyRowGroups,
    );
    note(
        groups.iter().filter(|group| group.num_rows > 0).count() > 1,
        RowGroups,
    );
    for group in (0..groups.len()).filter(|&group| groups[group].num_rows > 0) {
        for column in reader.schema().columns() {
            let chunk = reader.chunk(group, column).unwrap();
            let metadata = chunk.metadata().unwrap();
            let uses = |encoding| metadata.encodings.contains(&encoding);
            note(metadata.codec == CompressionCodec::LZ4, Lz4Hadoop);
            note(metadata.codec == CompressionCodec::BROTLI, Brotli);
            note(metadata.statistics.is_some(), Statistics);
            note(uses(Encoding::BIT_PACKED), BitPackedLevels);
            note(uses(Encoding::PLAIN_DICTIONARY), PlainDictionary);
            note(uses(Encoding::DELTA_BINARY_PACKED), DeltaBinaryPacked);
            let offsets = chunk.offset_index().unwrap();
            note(offsets.is_some(), PageIndex);
            if let Some(bounds) = chunk.column_index().unwrap() {
                assert_eq!(
                    bounds.null_pages.len(),
                    offsets.unwrap().page_locations.len()
                );
            }
            for page in chunk.pages().unwrap().map(Result::unwrap) {
                let v2 = page.header.data_page_header_v2.as_ref();
                let is_plain = page.encoding() == Some(Encoding::PLAIN);
                note(page.header.r#type == PageType::DATA_PAGE_V2, PageV2);
                note(
                    v2.is_some_and(|v2| v2.is_compressed == Some(false)),
                    UncompressedPages,
                );
                note(page.num_values() == Some(0), EmptyPages);
                note(page.header.crc.is_some(), Checksums);
                note(
                    is_plain && metadata.dictionary_page_offset.is_some(),
                    DictionaryFallback,
                );
            }
        }
    }
    Features::from_iter(seen)
}

#[test]
fn the_listed_features_are_those_in_the_file() {
    let files = (0..2 * ROUND).map(Case::from_seed);
    let pairs = Vec::from_iter(files.map(|case| (case.features(), seen_in(case.file().unwrap()))));
    let visible = Features::from_iter(pairs.iter().map(|pair| pair.1));
    assert_eq!(visible.len(), 16);
    for (seed, (listed, seen)) in pairs.into_iter().enumerate() {
        assert_eq!(listed & visible, seen, "seed {seed}");
    }
}

#[test]
fn features_and_combinations_can_be_left_out() {
    let pair: Features = "list+optional".parse().unwrap();
    let generator = Generator::new().without(Feature::NullPages).without(pair);
    let all = Vec::from_iter((0..ROUND).map(|seed| generator.case(seed).features()));
    assert!(
        !all.iter()
            .any(|f| f.contains(Feature::NullPages) || f.contains(pair))
    );
    assert!(Features::from_iter(all).contains(pair));

    let few: Features = "string+MAP+snappy".parse().unwrap();
    let generator = Generator::new().only(few);
    let used = Features::from_iter((0..40).map(|seed| generator.case(seed).features()));
    assert_eq!(used, few);
    assert!("string+sting".parse::<Features>().is_err());
}

#[test]
fn batches_are_what_the_reader_gives() {
    for case in (0..60).map(|seed| Case::from_seed(2 * seed + 1)) {
        let reader = Reader::from_bytes(case.file().unwrap()).unwrap();
        for (index, expected) in case.batches().unwrap().iter().enumerate() {
            let (mut column, mut batch) = (reader.column(index).unwrap(), Batch::new());
            if column.read(usize::MAX, &mut batch).unwrap() > 0 {
                // As text, NaN equals itself.
                let text = |batch: &Batch| format!("{:?}", Vec::from_iter(batch.values.iter()));
                assert_eq!(text(&batch), text(expected));
                assert_eq!(batch.repetition, expected.repetition);
                assert_eq!(batch.definition, expected.definition);
            }
        }
    }
}

#[test]
fn rows_that_do_not_fit_are_refused() {
    for row in [Datum::Null, Datum::Group(vec![Datum::Value(vec![1])])] {
        let mut case = Case::from_seed(0);
        case.rows.insert(1, row);
        let error = case.file().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(format!("{case:?}").contains("row 1 does not fit the fields"));
    }
}

#[test]
fn any_bytes_describe_a_valid_case() {
    use arbitrary::{Arbitrary, Unstructured};
    let noise = Case::from_seed(ROUND + 1).expected_rows().unwrap();
    let noise = Vec::from_iter(
        noise
            .bytes()
            .cycle()
            .zip(0..6000_u32)
            .map(|(byte, n)| byte ^ (n.wrapping_mul(n).wrapping_mul(0x9e37_79b9) >> 24) as u8),
    );
    let inputs = (0..100).map(|n| &noise[n * 7..][..n * n / 2]);
    let mut used = Features::NONE;
    for bytes in inputs.chain([&[0xff; 3000][..]]) {
        let case = Case::arbitrary(&mut Unstructured::new(bytes)).unwrap();
        assert_reads_as_expected(&case);
        used = used | case.features();
    }
    assert!(used.len() > Feature::ALL.len() * 3 / 4, "{used}");
}
