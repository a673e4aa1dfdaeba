//! Filtered reads, against a full read followed by the plainest filter.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

use parqodec::format::PageType;
use parqodec::schema::{Column, PhysicalType};
use parqodec::select::{Comparison, Filter, Literal, Outcome, Predicate};
use parqodec::{
    Chunk, ColumnOptions, EncodingChoice, Reader, StatisticsLevel, WriteOptions, Writer,
};
use parqodec_tools::generate::{Feature, Generator};

use crate::audit::{Key, has_order, key};
use crate::generate::Random;
use crate::model::{Row, assert_rows, chunks, open, read, read_all, to_batch, to_rows, values_in};

type Holds = fn(Ordering) -> bool;

const COMPARISONS: [(Comparison, Holds); 6] = [
    (Comparison::Equal, Ordering::is_eq),
    (Comparison::NotEqual, Ordering::is_ne),
    (Comparison::Less, Ordering::is_lt),
    (Comparison::LessOrEqual, Ordering::is_le),
    (Comparison::Greater, Ordering::is_gt),
    (Comparison::GreaterOrEqual, Ordering::is_ge),
];

/// A predicate, and for each row whether it is true, false or unknown.
type Sample = (Predicate, Vec<Option<bool>>);

fn order(a: &Key<'_>, b: &Key<'_>) -> Ordering {
    let is_nan = |key: &Key<'_>| matches!(key, Key::Float(number) if number.is_nan());
    (a.partial_cmp(b)).unwrap_or(is_nan(a).cmp(&is_nan(b)))
}

fn key_of<'a>(column: &Column, row: &'a Row) -> Option<Key<'a>> {
    row[0].value.as_deref().map(|value| key(column, value))
}

/// Mostly a value of the column or one beside it, and sometimes a null.
fn pick_key<'a>(column: &Column, rows: &'a [Row], random: &mut Random) -> Option<Key<'a>> {
    let values = Vec::from_iter(values_in(rows));
    if values.is_empty() || random.below(20) == 0 {
        return None;
    }
    let has_neighbours = !matches!(
        column.physical_type(),
        PhysicalType::Boolean | PhysicalType::Int96
    );
    Some(match (key(column, random.pick(&values)), random.below(6)) {
        (Key::Integer(n), 0 | 1) if has_neighbours => {
            Key::Integer(n.saturating_add(random.pick(&[-1, 1, 1 << 32, -1 << 64])))
        }
        (Key::Float(x), 0 | 1) => {
            Key::Float(random.pick(&[f64::NAN, 0.0, -0.0, -x, x.next_up(), f64::INFINITY]))
        }
        (Key::Bytes(bytes), 0 | 1) if has_neighbours => {
            Key::Bytes(&bytes[..random.below(bytes.len() + 1)])
        }
        (key, _) => key,
    })
}

fn literal(column: &Column, key: &Option<Key<'_>>) -> Literal {
    match (key, column.physical_type()) {
        (None, _) => Literal::Null,
        (Some(Key::Bytes(bytes)), PhysicalType::Boolean) => (*bytes == [1]).into(),
        (Some(Key::Integer(n)), PhysicalType::Int96) => {
            (((n >> 64) - 2_440_588) * 86_400_000_000_000 + i128::from(*n as i64)).into()
        }
        (Some(Key::Integer(n)), _) => (*n).into(),
        (Some(Key::Float(x)), _) => (*x).into(),
        (Some(Key::Bytes(bytes)), _) => (*bytes).into(),
    }
}

fn or(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    match (a, b) {
        (Some(true), _) | (_, Some(true)) => Some(true),
        (Some(false), Some(false)) => Some(false),
        _ => None,
    }
}

fn not(a: Option<bool>) -> Option<bool> {
    a.map(|a| !a)
}

pub(crate) fn sample(
    columns: &[(&Column, &Vec<Row>)],
    depth: usize,
    random: &mut Random,
) -> Sample {
    let (column, rows) = random.pick(columns);
    let values = rows.iter().map(|row| key_of(column, row));
    match random.below(if depth == 0 { 5 } else { 9 }) {
        0 => (
            Predicate::is_null(column.index()),
            values.map(|value| Some(value.is_none())).collect(),
        ),
        1 | 2 => {
            let keys =
                Vec::from_iter((0..1 + random.below(3)).map(|_| pick_key(column, rows, random)));
            let is_in = |value: Option<Key<'_>>| {
                let equals =
                    |key: &Option<Key<'_>>| Some(order(value.as_ref()?, key.as_ref()?).is_eq());
                keys.iter().map(equals).fold(Some(false), or)
            };
            let literals = keys.iter().map(|key| literal(column, key));
            (
                Predicate::is_in(column.index(), literals),
                values.map(is_in).collect(),
            )
        }
        3 | 4 => {
            let is_ordered = has_order(column) || column.physical_type() == PhysicalType::Int96;
            let (comparison, holds) = COMPARISONS[random.below(if is_ordered { 6 } else { 2 })];
            let key = pick_key(column, rows, random);
            let truths = values.map(|value| Some(holds(order(&value?, key.as_ref()?))));
            (
                Predicate::compare(column.index(), comparison, literal(column, &key)),
                truths.collect(),
            )
        }
        5 | 6 => {
            let (predicate, truths) = sample(columns, depth - 1, random);
            (!predicate, truths.into_iter().map(not).collect())
        }
        choice => {
            let [(a, left), (b, right)] = [(); 2].map(|()| sample(columns, depth - 1, random));
            let pairs = left.into_iter().zip(right);
            match choice {
                7 => (a.or(b), pairs.map(|(a, b)| or(a, b)).collect()),
                _ => (
                    a.and(b),
                    pairs.map(|(a, b)| not(or(not(a), not(b)))).collect(),
                ),
            }
        }
    }
}

/// Tries `count` predicates, and counts how often each kind of evidence ruled rows out.
fn check(
    file: &Reader,
    rows: &[Vec<Row>],
    count: usize,
    what: &str,
    tally: &mut HashMap<String, usize>,
) {
    let mut columns = Vec::from_iter(file.schema().columns().iter().zip(rows));
    columns.retain(|(column, _)| column.max_repetition_level() == 0);
    let mut random = Random(
        what.bytes()
            .fold(0, |seed, byte| seed.wrapping_mul(31) ^ u64::from(byte)),
    );
    for _ in 0..if columns.is_empty() { 0 } else { count } {
        let (predicate, truths) = sample(&columns, random.below(4), &mut random);
        let what = format!("{what}: {predicate:?}");
        let filter = Filter::new(file, &predicate).expect(&what);
        let matches = filter.matches().expect(&what);
        let expected = (0..).zip(&truths).filter(|pair| *pair.1 == Some(true));
        assert_eq!(
            Vec::from_iter(matches.iter()),
            Vec::from_iter(expected.map(|pair| pair.0)),
            "{what}"
        );

        let other = random.below(rows.len());
        let expected = Vec::from_iter(matches.iter().map(|row| rows[other][row as usize].clone()));
        let actual = read(file.column(other).unwrap().select(&matches), 100).expect(&what);
        assert_rows(&actual, &expected, &what);

        *tally.entry("predicates".into()).or_default() += 1;
        for step in file
            .row_groups()
            .flat_map(|group| filter.prune(group).unwrap().steps)
        {
            if let Outcome::RuledOut(1..) = step.outcome {
                *tally.entry(step.evidence.to_string()).or_default() += 1;
            }
        }
    }
}

#[test]
fn filtered_reads_equal_a_full_read_and_a_plain_filter() {
    // The plain filter's decimals have 128 bits.
    let generator = Generator::new()
        .without(Feature::DecimalWide)
        .without(Feature::ManyRows);
    let mut tally = HashMap::new();
    for seed in 0..400 {
        let (mut case, mut random) = (generator.case(seed), Random(seed));
        case.layout.options = case.layout.options | Feature::Statistics | Feature::PageIndex;
        let schema = case.schema().unwrap();
        let columns = schema.columns();
        let rows = Vec::from_iter(
            columns
                .iter()
                .zip(case.batches().unwrap())
                .map(|(c, batch)| to_rows(c, &batch)),
        );
        check(
            &open(&case.file().unwrap().into()),
            &rows,
            6,
            &format!("seed {seed}"),
            &mut tally,
        );

        // The same rows sorted by a column, so that bounds are narrow, and with Bloom filters.
        let mut places = Vec::from_iter(0..case.rows.len());
        let by = &columns[random.below(columns.len())];
        places.sort_by(
            |&a, &b| match [a, b].map(|row| key_of(by, &rows[by.index()][row])) {
                [Some(a), Some(b)] => order(&a, &b),
                [a, b] => a.is_some().cmp(&b.is_some()),
            },
        );
        let sort = |rows: &Vec<Row>| Vec::from_iter(places.iter().map(|&row| rows[row].clone()));
        let rows = Vec::from_iter(rows.iter().map(sort));
        let mut options = WriteOptions::new()
            .total_order(seed % 2 == 0)
            .int96_order(seed % 2 == 0)
            .page_rows(random.pick(&[1, 3, 10]))
            .row_group_rows(random.pick(&[7, 40, 1000]))
            .encoding(random.pick(&[EncodingChoice::Default, EncodingChoice::Dictionary]))
            .dictionary_size(random.pick(&[30, 1 << 20]))
            .statistics(random.pick(&[
                StatisticsLevel::All,
                StatisticsLevel::All,
                StatisticsLevel::None,
            ]));
        for column in columns.iter().filter(|_| random.below(2) == 0) {
            options = options.column(column.index(), ColumnOptions::new().bloom_filter(0.01));
        }
        let batches = Vec::from_iter(
            columns
                .iter()
                .zip(&rows)
                .map(|(column, rows)| to_batch(column, rows)),
        );
        let mut writer = Writer::new(Vec::new(), schema.clone(), &options).unwrap();
        writer
            .write(&Vec::from_iter(batches.iter().map(|batch| batch.as_ref())))
            .unwrap();
        check(
            &open(&writer.finish().unwrap().into()),
            &rows,
            10,
            &format!("sorted seed {seed}"),
            &mut tally,
        );
    }
    println!("{tally:?}");
    for evidence in ["statistics", "page index", "Bloom filter", "dictionary"] {
        assert!(tally[evidence] > 50, "{tally:?}");
    }
}

/// What the chunk has, but pruning would not believe.
fn unsound(chunk: &Chunk) -> impl Iterator<Item = &'static str> {
    let has_index = chunk.column_index().unwrap().is_some();
    let has_offsets = chunk.offset_index().unwrap().is_some();
    let has_filter = chunk.bloom_filter_bytes().unwrap().is_some();
    // Only a footer that counts the pages, and says where they start, is sure to offer it.
    let metadata = chunk.metadata().unwrap();
    let has_dictionary = chunk.byte_range().unwrap().start < metadata.data_page_offset as u64
        && metadata.num_values > 0
        && metadata.encoding_stats.is_some_and(|kinds| {
            let mut data = kinds
                .iter()
                .filter(|it| it.page_type != PageType::DICTIONARY_PAGE);
            !kinds.is_empty() && data.all(|it| it.encoding.to_string().ends_with("DICTIONARY"))
        });
    [
        (
            "column index",
            has_index && chunk.sound_page_summaries().unwrap().is_none(),
        ),
        (
            "offset index",
            has_offsets && chunk.sound_offset_index().unwrap().is_none(),
        ),
        (
            "Bloom filter",
            has_filter && chunk.sound_bloom_filter().unwrap().is_none(),
        ),
        (
            "dictionary",
            has_dictionary && chunk.sound_dictionary().unwrap().is_none(),
        ),
    ]
    .into_iter()
    .filter_map(|(what, is_unsound)| is_unsound.then_some(what))
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn so_do_those_of_the_corpus() {
    let (mut tally, mut distrusted) = (HashMap::new(), BTreeSet::new());
    for (name, bytes) in crate::corpus::small_sound_files() {
        let file = open(&bytes);
        for (chunk, _) in chunks(&file) {
            let path = chunk.column().path();
            distrusted.extend(unsound(&chunk).map(|what| format!("{name}: {what} of {path}")));
        }
        // Its last timestamp has wrapped around, which the plain filter does not undo.
        if name == "int96_from_spark" {
            continue;
        }
        check(&file, &read_all(&file).unwrap(), 25, &name, &mut tally);
    }
    println!("{tally:?}");
    assert!(tally["predicates"] > 1000);
    assert_eq!(
        Vec::from_iter(distrusted),
        [
            "datapage_v1-snappy-compressed-checksum: column index of a",
            "datapage_v1-snappy-compressed-checksum: column index of b",
            "datapage_v1-uncompressed-checksum: column index of a",
            "datapage_v1-uncompressed-checksum: column index of b",
            "index_null_pages_contradiction: column index of n",
        ]
    );
}
