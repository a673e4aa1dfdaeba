//! What pruning rules out, what it reads for that, and what it refuses to believe.

use parqodec::format::{BloomFilterHeader, ColumnIndex, ColumnMetaData, FileMetaData, Thrift};
use parqodec::select::{Comparison, Evidence, Filter, Literal, Outcome, Predicate};
use parqodec::{
    BatchRef, BloomFilter, Budget, Bytes, ColumnOptions, Encoding, EncodingChoice, ErrorKind,
    ReadOptions, Reader, RowSelection, StatisticsLevel, WriteOptions,
};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};

use crate::model::{
    edit_footer, first_chunk, footer_start, open, uncompressed, write, write_stored,
};
use crate::reading::{total, watch};
use crate::selection::{edit_offset_index, insert_before_footer};

use Comparison::*;
use Evidence::{Dictionary, PageIndex};
use Outcome::*;

fn equals(literal: impl Into<Literal>) -> Predicate {
    Predicate::compare(0, Equal, literal)
}

fn matches(file: &Bytes, predicate: &Predicate) -> Vec<u64> {
    let filter = Filter::new(&open(file), predicate).unwrap();
    filter.matches().unwrap().iter().collect()
}

/// The steps of the first row group, other than statistics.
fn steps(file: &Bytes, predicate: &Predicate) -> Vec<(Evidence, Outcome)> {
    let pruning = Filter::new(&open(file), predicate)
        .unwrap()
        .prune(0)
        .unwrap();
    let steps = pruning
        .steps
        .into_iter()
        .map(|step| (step.evidence, step.outcome));
    steps
        .filter(|step| step.0 != Evidence::Statistics)
        .collect()
}

fn copy(file: &Bytes) -> Bytes {
    let copy = rewrite(&open(file), Vec::new(), &RewriteOptions::default());
    copy.unwrap().sink.into()
}

fn with_filter(options: WriteOptions) -> WriteOptions {
    options.column(0, ColumnOptions::new().bloom_filter(0.001))
}

fn metadata(footer: &mut FileMetaData) -> &mut ColumnMetaData {
    footer.row_groups[0].columns[0].meta_data.as_mut().unwrap()
}

/// The even numbers below 20,000 in pages of 1,000, and the same scattered.
fn evens(options: WriteOptions) -> Bytes {
    let sorted = Vec::from_iter((0..10_000_i64).map(|n| 2 * n));
    let scattered = Vec::from_iter(sorted.iter().map(|n| n * 7919 % 20_000));
    let batches = [BatchRef::new(&sorted), BatchRef::new(&scattered)];
    write(
        "required int64 a; required int64 b;",
        &options.page_rows(1000),
        &batches,
    )
}

#[test]
fn a_lookup_reads_one_page_of_each_column() {
    let bytes = evens(
        uncompressed()
            .encoding(Encoding::Plain)
            .row_group_rows(5000),
    );
    let (file, reads) = watch(&bytes);
    reads();
    let filter = Filter::new(&file, &equals(12_346)).unwrap();
    assert_eq!(filter.candidates().unwrap(), RowSelection::from(6000..7000));
    assert!(total(&reads()) < 300, "more than one chunk's page index");
    assert_eq!(filter.matches().unwrap(), RowSelection::from(6173..6174));
    assert!(total(&reads()) < 8500, "more than one page");

    let none = equals(12_347).and(Predicate::compare("b", NotEqual, 5));
    assert!(
        Filter::new(&file, &none)
            .unwrap()
            .matches()
            .unwrap()
            .is_empty()
    );
    assert!(
        total(&reads()) < 8800,
        "b is decoded although a matches nowhere"
    );
}

#[test]
fn a_bloom_filter_is_read_only_where_it_can_pay() {
    let filtered = ColumnOptions::new().bloom_filter(0.01);
    let file = evens(
        uncompressed()
            .encoding(Encoding::Plain)
            .column("a", filtered)
            .column("b", filtered),
    );
    let last = |predicate| steps(&file, &predicate).pop();
    let odd = || Predicate::compare("b", Equal, 10_001);
    assert_eq!(last(odd()), Some((Evidence::BloomFilter, RuledOut(10_000))));
    // The index leaves one page, which is smaller than the filter.
    assert_eq!(
        last(equals(10_001)),
        Some((Evidence::BloomFilter, TooLarge))
    );
    assert_eq!(last(!odd()), Some((PageIndex, RuledOut(0))));
    assert_eq!(
        last(odd().or(Predicate::compare("a", GreaterOrEqual, 0))),
        None
    );
    assert_eq!(last(Predicate::compare("b", Equal, 20_001)), None);

    // Old writers leave the length out.
    let old = edit_footer(&file, |footer| metadata(footer).bloom_filter_length = None);
    let (reader, reads) = watch(&old);
    reads();
    let pruning = Filter::new(&reader, &equals(10_001))
        .unwrap()
        .prune(0)
        .unwrap();
    assert_eq!(pruning.steps.last().unwrap().outcome, TooLarge);
    assert!(total(&reads()) < 1000);
}

#[test]
fn a_dictionary_is_used_only_if_every_page_uses_it() {
    let values =
        Vec::from_iter((0..10_000).map(|n| [0, 10, 20, 100][n % 4] + i32::from(n == 9999) * -95));
    let options = uncompressed()
        .page_rows(1000)
        .statistics(StatisticsLevel::Chunk);
    let file =
        |options: &WriteOptions| write("required int32 n;", options, &[BatchRef::new(&values)]);
    assert_eq!(
        steps(&file(&options), &equals(6)),
        [(Dictionary, RuledOut(10_000))]
    );
    assert_eq!(
        steps(&file(&options), &equals(5)),
        [(Dictionary, RuledOut(0))]
    );

    let fallen = file(
        &options
            .encoding(EncodingChoice::Dictionary)
            .dictionary_size(16),
    );
    let uncounted = edit_footer(&fallen, |footer| metadata(footer).encoding_stats = None);
    for file in [fallen, uncounted] {
        assert_eq!(steps(&file, &equals(5)), []);
        assert_eq!(matches(&file, &equals(5)), [9999]);
    }
    let distinct = evens(uncompressed().encoding(EncodingChoice::Dictionary));
    assert_eq!(
        steps(&distinct, &equals(5)).pop(),
        Some((Dictionary, TooLarge))
    );
}

#[test]
fn each_stored_form_of_a_value_is_found() {
    let options = with_filter(uncompressed().page_rows(1).encoding(Encoding::Plain));
    let check = |field: &str, stored: &[&[u8]], literal: Literal, expected: &[u64]| {
        for level in [StatisticsLevel::All, StatisticsLevel::None] {
            let file = write_stored(field, &options.clone().statistics(level), stored);
            assert_eq!(
                matches(&file, &equals(literal.clone())),
                expected,
                "{field}"
            );
        }
    };
    let [one, zero, nan] = [1.0, -0.0, -f64::NAN].map(f64::to_le_bytes);
    check("required double x;", &[&one, &zero, &one], 0.0.into(), &[1]);
    check(
        "required double x;",
        &[&one, &nan, &one],
        f64::NAN.into(),
        &[1],
    );
    let half = "required fixed_len_byte_array(2) x (FLOAT16);";
    check(
        half,
        &[&[0, 0x3c], &[0, 0x80], &[0, 0xc1]],
        0.0.into(),
        &[1],
    );
    check(
        half,
        &[&[0, 0x3c], &[0, 0x80], &[0, 0xc1]],
        (-2.5).into(),
        &[2],
    );
    let decimals: [&[u8]; 4] = [&[1], &[0xff, 0xff, 0xfe], &[0x80], &[0xff, 0xfe]];
    check(
        "required binary d (DECIMAL(9,2));",
        &decimals,
        (-2).into(),
        &[1, 3],
    );
    let fixed = "required fixed_len_byte_array(3) d (DECIMAL(6,2));";
    check(
        fixed,
        &[&[0, 0, 1], decimals[1], &[0xff, 0, 0]],
        (-2).into(),
        &[1],
    );
    check(
        "required int64 u (UINT_64);",
        &[&[0xff; 8], &[0; 8], &[1; 8]],
        u64::MAX.into(),
        &[0],
    );
    check(
        "required int64 u (UINT_64);",
        &[&[0xff; 8], &[0; 8], &[1; 8]],
        (-1).into(),
        &[],
    );

    // A writer without unsigned types has stored 200 as -56.
    let signed = write(
        "required int32 u (INT_8);",
        &options,
        &[BatchRef::new(&[-100, -56, -1])],
    );
    let unsigned = edit_footer(&signed, |footer| {
        footer.schema = crate::model::schema("required int32 u (UINT_8);").to_elements();
    });
    assert_eq!(matches(&unsigned, &equals(200)), [1]);
    assert_eq!(
        matches(&unsigned, &Predicate::compare(0, Less, 255)),
        [0, 1]
    );
}

#[test]
fn bounds_say_nothing_of_nans_that_are_not_counted() {
    let options = uncompressed().statistics(StatisticsLevel::Chunk);
    let counted = write(
        "required float x;",
        &options,
        &[BatchRef::new(&[1.0, f32::NAN, 1.0])],
    );
    let uncounted = edit_footer(&counted, |footer| {
        metadata(footer).statistics.as_mut().unwrap().nan_count = None
    });
    for file in [counted, uncounted] {
        assert_eq!(
            matches(&file, &Predicate::compare(0, Greater, f64::INFINITY)),
            [1]
        );
        assert_eq!(matches(&file, &!equals(1)), [1]);
        let below = Filter::new(&open(&file), &Predicate::compare(0, Less, 1)).unwrap();
        assert!(below.candidates().unwrap().is_empty());
    }
}

#[test]
fn truncated_bounds_drop_no_row() {
    let long = |end: &str| "é".repeat(3000) + end;
    let file = write_stored(
        "required binary s (STRING);",
        &with_filter(uncompressed().page_rows(1)),
        ["a", "b"].map(long),
    );
    assert_eq!(matches(&file, &equals(long("b"))), [1]);
    assert_eq!(
        matches(&file, &Predicate::compare(0, Greater, long("a"))),
        [1]
    );
    assert_eq!(
        matches(&file, &Predicate::compare(0, LessOrEqual, long("a"))),
        [0]
    );
}

#[test]
fn a_page_index_that_contradicts_other_metadata_is_distrusted() {
    let sound = evens(uncompressed().encoding(Encoding::Plain));
    let edits: [fn(&mut ColumnIndex); 4] = [
        |index| index.min_values[0] = 5_i64.to_le_bytes().into(),
        |index| [index.min_values[1], index.max_values[1]] = [(); 2].map(|()| vec![0x70; 8]),
        |index| index.null_pages[0] = true,
        |index| _ = index.max_values.pop(),
    ];
    let lying = edits.map(|edit| {
        let mut index = first_chunk(&sound).column_index().unwrap().unwrap();
        edit(&mut index);
        let (file, offset, length) = insert_before_footer(&sound, &index);
        edit_footer(&file, |footer| {
            let chunk = &mut footer.row_groups[0].columns[0];
            (chunk.column_index_offset, chunk.column_index_length) = (Some(offset), Some(length));
        })
    });
    let misplaced = edit_offset_index(&sound, |index| index.page_locations[4].offset -= 1);
    for file in lying.into_iter().chain([misplaced]) {
        let predicate = Predicate::is_in(0, [2, 2002]);
        assert_eq!(steps(&file, &predicate), [(PageIndex, Distrusted)]);
        assert_eq!(matches(&file, &predicate), [1, 1001]);
        assert_eq!(first_chunk(&file).sound_page_summaries().unwrap(), None);
        let copy = first_chunk(&copy(&file));
        assert_eq!(copy.column_index().unwrap(), None);
        assert!(copy.sound_offset_index().unwrap().is_some());
    }
}

#[test]
fn a_bloom_filter_that_is_damaged_or_another_chunks_is_distrusted() {
    let sound = evens(with_filter(
        uncompressed()
            .encoding(Encoding::Plain)
            .statistics(StatisticsLevel::Chunk),
    ));
    let filter_of = |values: &[i64]| {
        let mut filter = BloomFilter::new(values.len(), 0.01).unwrap();
        filter.insert(values);
        filter.encode()
    };
    let stored = first_chunk(&sound)
        .bloom_filter_bytes()
        .unwrap()
        .unwrap()
        .to_vec();
    let mut holed = stored.clone();
    holed[1001..1013].fill(0);
    let padded = [&stored[..], &[0]].concat();
    // Its header claims half the bits. The rest is then taken for padding.
    let halved = BloomFilter::decode(&stored).unwrap().size() / 2;
    let (mut header, size) = BloomFilterHeader::decode(&stored).unwrap();
    let mut shrunk = Vec::new();
    header.num_bytes = halved as i32;
    header.encode(&mut shrunk);
    shrunk.extend(&stored[size..]);
    for filter in [
        shrunk,
        filter_of(&[]),
        filter_of(&[1, 3]),
        holed,
        padded,
        vec![0xff; 40],
    ] {
        let (data, footer) = sound.split_at(footer_start(&sound));
        let file = edit_footer(&[data, &filter, footer].concat(), |footer| {
            metadata(footer).bloom_filter_offset = Some(data.len() as i64);
            metadata(footer).bloom_filter_length = Some(filter.len() as i32);
        });
        assert_eq!(
            steps(&file, &equals(6)),
            [(Evidence::BloomFilter, Distrusted)]
        );
        assert_eq!(matches(&file, &equals(6)), [3]);
        assert_eq!(
            first_chunk(&copy(&file)).bloom_filter_bytes().unwrap(),
            None
        );
    }
    let copied = first_chunk(&copy(&sound)).bloom_filter_bytes().unwrap();
    assert_eq!(copied.unwrap(), stored);
}

#[test]
fn a_bound_need_not_occur_if_it_is_said_to_be_inexact() {
    let values = Vec::from_iter((0..10_000).map(|n| n / 1000 * 2));
    let options = with_filter(uncompressed().page_rows(1000));
    let sound = write("required int32 n;", &options, &[BatchRef::new(&values)]);
    for (is_exact, is_believed) in [(Some(false), true), (Some(true), false), (None, false)] {
        let chunk = first_chunk(&edit_footer(&sound, |footer| {
            let statistics = metadata(footer).statistics.as_mut().unwrap();
            statistics.min_value = Some((-7_i32).to_le_bytes().into());
            statistics.is_min_value_exact = is_exact;
        }));
        let believed = [
            chunk.sound_page_summaries().unwrap().is_some(),
            chunk.sound_bloom_filter().unwrap().is_some(),
            chunk.sound_dictionary().unwrap().is_some(),
        ];
        assert_eq!(believed, [is_believed; 3], "{is_exact:?}");
    }
}

#[test]
fn what_the_budget_refuses_is_not_called_damaged() {
    let options = uncompressed().encoding(Encoding::Plain);
    let file = evens(with_filter(options.statistics(StatisticsLevel::Chunk)));
    let mut options = ReadOptions::default();
    options.memory = Budget::new(30_000);
    let reader = Reader::new(file, options).unwrap();
    let pruning = Filter::new(&reader, &equals(7)).unwrap().prune(0).unwrap();
    let step = pruning.steps.last().unwrap();
    assert_eq!(
        (step.evidence, step.outcome),
        (Evidence::BloomFilter, OverBudget)
    );
    let error = reader
        .chunk(0, 0)
        .unwrap()
        .sound_bloom_filter()
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}

#[test]
fn equalities_on_one_column_become_one_list() {
    let file = evens(uncompressed());
    let any = (0..20_000).map(|n| equals(3 * n)).reduce(Predicate::or);
    let any = any.unwrap().or(Predicate::compare("b", Equal, 15_838));
    let mut expected = Vec::from_iter((0..10_000).step_by(3));
    expected.insert(1, 1);
    assert_eq!(matches(&file, &any), expected);
    assert_eq!(matches(&file, &!any).len(), 10_000 - expected.len());

    // Neither of the two can rule out a row alone.
    let values = [1, 2].repeat(5000);
    let options = uncompressed().statistics(StatisticsLevel::Chunk);
    let file = write("required int32 n;", &options, &[BatchRef::new(&values)]);
    let neither = (!equals(1)).and(Predicate::compare("n", NotEqual, 2));
    assert_eq!(steps(&file, &neither), [(Dictionary, RuledOut(10_000))]);
}

#[test]
fn predicates_that_have_no_meaning_are_refused() {
    let fields =
        "required int32 n; repeated int32 r; required fixed_len_byte_array(12) i (INTERVAL);";
    let file = parqodec::Writer::new(Vec::new(), crate::model::schema(fields), &uncompressed());
    let file = open(&file.unwrap().finish().unwrap().into());
    let deep = (0..100_000).fold(equals(1), |deep, _| (!deep).and(equals(2)));
    for (predicate, cause) in [
        (
            Predicate::compare("r", Equal, 1),
            "this column is repeated (column r)",
        ),
        (Predicate::is_null("m"), "no column"),
        (
            equals(2.5),
            "INT32 values cannot be compared with Float(2.5) (column n)",
        ),
        (Predicate::compare("i", Less, vec![0; 12]), "have no order"),
        (deep, "more than 128 levels deep"),
    ] {
        let error = Filter::new(&file, &predicate).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(error.to_string().contains(cause), "{error}");
    }
}
