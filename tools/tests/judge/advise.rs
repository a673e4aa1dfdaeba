use parqodec::format::{Encoding as Stored, SortingColumn};
use parqodec::{
    BatchRef, ByteArrays, Codec, Compression, Encoding, EncodingChoice, FixedArrays, Reader,
    WriteOptions, Writer,
};
use parqodec_tools::advise::{Advice, AdviseOptions, Obstacle, Peer, Problem, advise};
use parqodec_tools::diff::{DiffOptions, diff};
use parqodec_tools::generate::Case;
use parqodec_tools::rewrite::{RewriteOptions, rewrite};

use crate::file_with;

fn usual(reader: &Reader) -> Advice {
    advise(reader, &AdviseOptions::default()).unwrap()
}

fn uncompressed() -> WriteOptions {
    WriteOptions::new().compression(Compression::UNCOMPRESSED)
}

fn noise(n: u64) -> u64 {
    let mixed = (n + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 8
}

fn applied(reader: &Reader, advice: &Advice) -> Reader {
    let (plan, mut options) = (advice.plan.as_ref().unwrap(), RewriteOptions::default());
    options.row_group_rows = plan.row_group_rows.map(|rows| rows as usize);
    options.encoding.all = plan.all.map(|all| all.encoding);
    options.compression.all = plan.all.map(|all| all.compression);
    for &(column, own) in &plan.columns {
        options.encoding.columns.push((column.into(), own.encoding));
        options
            .compression
            .columns
            .push((column.into(), own.compression));
    }
    Reader::from_bytes(rewrite(reader, Vec::new(), &options).unwrap().sink).unwrap()
}

#[track_caller]
fn check_prediction(reader: &Reader, advice: &Advice) -> Reader {
    let result = applied(reader, advice);
    let ratio = advice.size as f64 / result.size() as f64;
    assert!(
        (0.9..1.1).contains(&ratio),
        "{} for {}",
        advice.size,
        result.size()
    );
    result
}

#[test]
fn a_dictionary_is_predicted_beyond_the_sample() {
    const ROWS: u64 = 300_000;
    let from_pool = |n| noise(n) % 40_000;
    let long_tailed = |n| 200_000_f64.powf((noise(n) % 1_000_003) as f64 / 1e6) as u64;
    for draw in [&from_pool as &dyn Fn(u64) -> u64, &long_tailed] {
        let mut texts = ByteArrays::new();
        for id in (0..ROWS).map(draw) {
            let text = format!("{:014x}{:014x}", noise(id), noise(id + ROWS));
            texts.push_str(&text).unwrap();
        }
        let options = uncompressed().encoding(Encoding::Plain);
        let reader = file_with(
            "required binary s (STRING);",
            &options,
            &[BatchRef::new(&texts)],
        );
        let advice = usual(&reader);
        let chosen = advice.columns[0].chosen.unwrap();
        assert_eq!(chosen.setting.encoding, EncodingChoice::Dictionary);
        assert_eq!(usual(&check_prediction(&reader, &advice)).plan, None);
    }
}

#[test]
fn a_column_sorted_by_a_skewed_key_is_predicted() {
    let draw = |n| 20_000_f64.powf((noise(n) % 1_000_003) as f64 / 1e6) as u64;
    let mut keys = Vec::from_iter((0..1_000_000).map(|n| noise(draw(n)) as i64));
    keys.sort_unstable();
    let options = uncompressed().encoding(Encoding::Plain);
    let reader = file_with("required int64 key;", &options, &[BatchRef::new(&keys)]);
    check_prediction(&reader, &usual(&reader));
}

#[test]
fn values_in_one_corner_of_a_column_are_not_missed() {
    let mut levels = vec![0; 2_000_000];
    levels[..40_000].fill(1);
    let values = Vec::from_iter((0..40_000).map(|n| noise(n) as i64 % 1_000_000));
    let rows = BatchRef::new(&values).with_definition(&levels);
    let options = uncompressed()
        .encoding(Encoding::Plain)
        .row_group_rows(1 << 21);
    let reader = file_with("optional int64 n;", &options, &[rows]);
    check_prediction(&reader, &usual(&reader));
}

#[test]
fn generated_files_survive_their_advice() {
    let mut applied_to = 0;
    for seed in 0..100 {
        let reader = Reader::from_bytes(Case::from_seed(seed).file().unwrap()).unwrap();
        let advice = usual(&reader);
        if advice.plan.is_some() {
            let result = check_prediction(&reader, &advice);
            assert!(
                diff(&reader, &result, &DiffOptions::default())
                    .unwrap()
                    .is_equal()
            );
            applied_to += 1;
        }
    }
    assert!(applied_to >= 5, "{applied_to}");
}

#[test]
fn failed_dictionaries_are_pointed_out() {
    let values = Vec::from_iter((0..3000).map(|n| noise(n) as i64));
    let problems = |options: WriteOptions| {
        let options = options.encoding(EncodingChoice::Dictionary).page_rows(1000);
        let advice = usual(&file_with(
            "required int64 n;",
            &options,
            &[BatchRef::new(&values)],
        ));
        Vec::from_iter(advice.findings.iter().map(|finding| finding.problem))
    };
    let (pages, plain_pages) = (3, 2);
    assert_eq!(
        problems(uncompressed().dictionary_size(8000)),
        [Problem::DictionaryFellBack { pages, plain_pages }]
    );
    let (size, plain_size) = (24_000 + 3000 * 12 / 8, 24_000);
    let [
        Problem::DictionaryTooLarge {
            size: found,
            plain_size: 24_000,
        },
    ] = problems(uncompressed())[..]
    else {
        panic!("no finding");
    };
    assert!((plain_size + 1..=size).contains(&found));
}

#[test]
fn long_bounds_are_pointed_out() {
    let text = format!("\"{}\"", "x".repeat(2000));
    let texts = ByteArrays::from_strs([&*text]).unwrap();
    let reader = file_with(
        "required binary j (JSON);",
        &uncompressed(),
        &[BatchRef::new(&texts)],
    );
    let problem = usual(&reader).findings[0].problem;
    assert!(matches!(
        problem,
        Problem::LargeStatistics {
            longest: 2002,
            size: 8008..
        }
    ));
}

#[test]
fn readers_limit_the_encodings() {
    let mut decimals = FixedArrays::new(16);
    for n in 0..5000 {
        decimals
            .extend_from_slice(&(u128::from(noise(0)) << 40 | n).to_be_bytes())
            .unwrap();
    }
    let schema = "required fixed_len_byte_array(16) d (DECIMAL(38,2));";
    let reader = file_with(schema, &uncompressed(), &[BatchRef::new(&decimals)]);
    let mut options = AdviseOptions::default();
    let tried = |advice: &Advice, encoding: Encoding| {
        (advice.columns[0].trials.iter()).any(|trial| trial.setting.encoding == encoding.into())
    };
    options.preference = parqodec_tools::advise::Preference::Size;
    let advice = advise(&reader, &options).unwrap();
    assert!(!tried(&advice, Encoding::ByteStreamSplit));
    let (by, encoding) = (Peer::Polars, Stored::DELTA_BYTE_ARRAY);
    assert_eq!(
        advice.findings[0].problem,
        Problem::Refused { by, encoding }
    );

    options.readers = Peer::ALL.to_vec();
    let advice = advise(&reader, &options).unwrap();
    assert!(!tried(&advice, Encoding::DeltaByteArray) && advice.findings.is_empty());
    options.readers = vec![Peer::Pyarrow];
    assert!(tried(
        &advise(&reader, &options).unwrap(),
        Encoding::ByteStreamSplit
    ));
}

#[test]
fn a_wide_file_gets_few_settings_whatever_the_threads() {
    let numbers = Vec::from_iter((0..200).map(|n| noise(n) as i64 % 100_000));
    let floats = Vec::from_iter((0..200).map(|n| noise(n) as f64));
    let field = |n: usize| format!("required {} c{n};", ["int64", "double"][n % 2]);
    let batches =
        Vec::from_iter((0..400).map(|n| [BatchRef::new(&numbers), BatchRef::new(&floats)][n % 2]));
    let reader = file_with(
        &String::from_iter((0..400).map(field)),
        &uncompressed(),
        &batches,
    );
    let mut options = AdviseOptions::default();
    (options.limit, options.threads) = (5, 3);
    let advice = advise(&reader, &options).unwrap();
    assert!(advice.plan.as_ref().unwrap().columns.len() <= 5);
    assert!(advice.columns.iter().any(|own| own.sampled != own.column));
    check_prediction(&reader, &advice);
    options.threads = 1;
    assert_eq!(advise(&reader, &options).unwrap().plan, advice.plan);
}

#[track_caller]
fn obstacle(advice: &Advice) -> Option<Obstacle> {
    match advice.findings[0].problem {
        Problem::TinyRowGroups { obstacle, .. } => obstacle,
        other => panic!("{other:?}"),
    }
}

#[test]
fn an_untried_column_does_not_keep_tiny_row_groups() {
    let (ids, mut levels) = (Vec::from_iter(0..1_000_000_i64), vec![0; 1_000_000]);
    levels[..5000].fill(1);
    let corner = BatchRef::new(&ids[..5000]).with_definition(&levels);
    let reader = file_with(
        "required int64 id; optional int64 corner;",
        &uncompressed().row_group_rows(10_000),
        &[BatchRef::new(&ids), corner],
    );
    let advice = usual(&reader);
    assert!(advice.columns[1].trials.is_empty());
    let result = applied(&reader, &advice);
    assert_eq!(result.footer().row_groups.len(), 1);
    assert!(result.size() <= advice.size && advice.size < reader.size() / 50);
}

#[test]
fn tiny_row_groups_stay_if_joining_makes_the_file_worse() {
    let mut texts = ByteArrays::new();
    for row in 0..4000_u64 {
        let word =
            |at: u64| ["GET", "POST", "/a/b", "200", "404"][noise(row * 12 + at) as usize % 5];
        texts
            .push_str(&Vec::from_iter((0..12).map(word)).join(" "))
            .unwrap();
    }
    let options = WriteOptions::new()
        .compression(Compression::with_level(Codec::Zstd, 19).unwrap())
        .encoding(Encoding::Plain)
        .row_group_rows(2000);
    let advice = usual(&file_with(
        "required binary s (STRING);",
        &options,
        &[BatchRef::new(&texts)],
    ));
    assert_eq!(obstacle(&advice), Some(Obstacle::NoGain));
    assert_eq!(advice.plan, None);
}

#[test]
fn sorted_row_groups_are_not_joined() {
    let schema = "message m { required int64 id; }".parse().unwrap();
    let mut writer = Writer::new(Vec::new(), schema, &uncompressed().row_group_rows(1000)).unwrap();
    writer
        .set_sorting_columns(&[SortingColumn::default()])
        .unwrap();
    writer
        .write(&[BatchRef::new(&Vec::from_iter(0..4000_i64))])
        .unwrap();
    let reader = Reader::from_bytes(writer.finish().unwrap()).unwrap();
    let advice = usual(&reader);
    assert_eq!(obstacle(&advice), Some(Obstacle::SortOrder));
    let result = applied(&reader, &advice);
    let groups = result.footer().row_groups.iter();
    assert_eq!(
        groups.filter(|own| own.sorting_columns.is_some()).count(),
        4
    );
    assert!(result.size() < reader.size() / 10);
}

#[test]
fn row_groups_are_joined_only_if_their_categories_are_the_same() {
    let pandas = r#"{"index_columns":[],"columns":[{"name":"c","field_name":"c",
        "pandas_type":"categorical","metadata":{"num_categories":2,"ordered":true}}]}"#;
    for (second, expected) in [
        (["lo", "hi"], None),
        (["hi", "lo"], Some(Obstacle::Categories)),
    ] {
        let schema = "message m { required binary c (STRING); }".parse().unwrap();
        let options = uncompressed()
            .encoding(EncodingChoice::Dictionary)
            .row_group_rows(100);
        let mut writer = Writer::new(Vec::new(), schema, &options).unwrap();
        writer.add_metadata(("pandas", pandas));
        let words = [["lo", "hi"].repeat(50), second.repeat(50)]
            .concat()
            .repeat(5);
        writer
            .write(&[BatchRef::new(&ByteArrays::from_strs(&words).unwrap())])
            .unwrap();
        let advice = usual(&Reader::from_bytes(writer.finish().unwrap()).unwrap());
        assert_eq!(obstacle(&advice), expected);
        let rows = advice.plan.and_then(|plan| plan.row_group_rows);
        assert_eq!(rows, expected.is_none().then_some(1000));
    }
}
