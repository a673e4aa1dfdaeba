//! Decoding from only the planned bytes, against a read of the whole file.

use std::ops::Range;

use parqodec::encryption::{Algorithm, Decryption, Encryption, Key};
use parqodec::plan::{Coalescing, Fetched, Missing, Plan};
use parqodec::select::{Comparison, Filter, Predicate};
use parqodec::{
    BatchRef, Bytes, ColumnOptions, ReadOptions, Reader, Result, RowSelection, Source,
    StatisticsLevel, WriteOptions,
};
use parqodec_tools::generate::{Feature, Generator};

use crate::filtering::sample;
use crate::generate::{Random, Table};
use crate::model::{assert_rows, edit_footer, footer_start, open, read, read_all, write};
use crate::selection::random_selection;

/// A file that is elsewhere, and what has been fetched of it.
struct Remote {
    file: Bytes,
    fetched: Fetched,
    reader: Reader,
    coalescing: Coalescing,
}

impl Remote {
    /// Once it is open, nothing is left of the bytes that came with the footer.
    fn new(file: &Bytes, options: &ReadOptions, coalescing: Coalescing) -> Self {
        let (fetched, _) = fetch_footer(file, 100);
        let reader = Reader::new(fetched.clone(), options.clone()).unwrap();
        fetched.clear();
        Self {
            file: file.clone(),
            fetched,
            reader,
            coalescing,
        }
    }

    /// Starts from nothing, and returns the rounds of requests, their bytes, and the last result.
    fn fetch<T>(&self, fill: impl Fn(&mut Plan) -> Result<T>) -> (usize, u64, T) {
        self.fetched.clear();
        let mut bytes = 0;
        for round in 1..40 {
            let mut plan = Plan::new();
            let result = fill(&mut plan).unwrap();
            for range in self.fetched.lacking(&plan, self.coalescing) {
                bytes += range.end - range.start;
                insert(&self.fetched, &self.file, range);
            }
            if plan.is_complete() {
                return (round, bytes, result);
            }
        }
        panic!("the plan never becomes complete");
    }
}

fn insert(fetched: &Fetched, file: &Bytes, range: Range<u64>) {
    fetched.insert(range.start, file.read(range, Vec::new()).unwrap());
}

fn fetch_footer(file: &Bytes, guess: u64) -> (Fetched, Vec<Range<u64>>) {
    let (fetched, mut requests) = (Fetched::new(file.len() as u64), Vec::new());
    while let Some(range) = fetched.lacking_footer(guess) {
        requests.push(range.clone());
        assert!(requests.len() <= 2, "{requests:?}");
        insert(&fetched, file, range);
    }
    (fetched, requests)
}

/// Plans whole chunks, selections, predicates and metadata.
fn check(file: &Bytes, options: &ReadOptions, random: &mut Random, what: &str) {
    let local = Reader::new(file.clone(), options.clone()).unwrap();
    let cut = Coalescing {
        gap: random.pick(&[0, 30]),
        largest: random.pick(&[50, 3000]).max(file.len() as u64 / 200),
    };
    let remote = Remote::new(file, options, random.pick(&[Coalescing::EXACT, cut]));
    let (reader, all) = (&remote.reader, read_all(&local).unwrap());
    for (column, expected) in all.iter().enumerate().take(20) {
        let whole = |plan: &mut Plan| plan.add_row_groups(reader, reader.row_groups(), &[column]);
        assert_eq!(remote.fetch(whole).0, 1);
        let actual = read(reader.column(column).unwrap(), 100).expect(what);
        assert_rows(&actual, expected, what);
    }

    let mut flat = Vec::from_iter(local.schema().columns().iter().zip(&all));
    flat.retain(|(column, _)| column.max_repetition_level() == 0);
    for _ in 0..if local.rows() == 0 || all.is_empty() {
        0
    } else {
        6
    } {
        let (group, column) = (
            random.below(local.row_groups().end),
            random.below(all.len()),
        );
        let Ok(chunk) = local.chunk(group, column) else {
            continue;
        };
        let planned = reader.chunk(group, column).unwrap();
        let compare = |rows: &RowSelection| {
            let what = format!("{what}, chunk {group} {column}, rows {rows:?}");
            let [actual, expected] =
                [&planned, &chunk].map(|chunk| read(chunk.reader().select(rows), 7).expect(&what));
            assert_rows(&actual, &expected, &what);
        };
        let rows = random_selection(random, chunk.rows() as usize);
        assert!(
            remote
                .fetch(|plan| plan.add_rows(reader, group, &[column], &rows))
                .0
                <= 2
        );
        compare(&rows);

        remote.fetch(|plan| {
            plan.add_page_index(&planned)
                .and(plan.add_bloom_filter(&planned))
        });
        assert_eq!(planned.column_index().ok(), chunk.column_index().ok());
        assert_eq!(planned.offset_index().ok(), chunk.offset_index().ok());
        assert_eq!(
            planned.bloom_filter_bytes().ok(),
            chunk.bloom_filter_bytes().ok()
        );

        if !flat.is_empty() {
            let (predicate, _) = sample(&flat, random.below(3), random);
            let [ours, theirs] =
                [reader, &local].map(|file| Filter::new(file, &predicate).unwrap());
            let (.., rows) = remote.fetch(|plan| plan.add_candidates(&ours, group, &[column]));
            let rows = rows.unwrap();
            assert_eq!(rows, theirs.prune(group).unwrap().rows, "{what}");
            let matches = ours.refine(group, &rows).expect(what);
            assert_eq!(matches, theirs.refine(group, &rows).unwrap(), "{what}");
            compare(&matches);
        }
    }
}

#[test]
fn planned_bytes_are_enough_for_generated_files() {
    let generator = Generator::new()
        .without(Feature::DecimalWide)
        .without(Feature::ManyRows);
    for seed in 0..250 {
        let case = generator.case(seed);
        let (file, options) = (case.file().unwrap().into(), ReadOptions::default());
        check(&file, &options, &mut Random(seed), &format!("seed {seed}"));
    }
}

#[test]
fn and_for_our_own_plain_and_encrypted() {
    let fields = "optional int64 a; repeated binary b; required binary c; optional int32 d;";
    let key = Key::new(&[7; 16]).unwrap();
    for seed in 0..80 {
        let mut random = Random(seed);
        let mut writing = WriteOptions::new()
            .page_rows(random.pick(&[3, 40]))
            .row_group_rows(random.pick(&[100, 1000]))
            .dictionary_size(random.pick(&[100, 1 << 20]))
            .page_header_statistics(seed % 3 == 0)
            .statistics(random.pick(&[StatisticsLevel::All, StatisticsLevel::None]))
            .column(random.below(4), ColumnOptions::new().bloom_filter(0.1));
        let mut reading = ReadOptions::default();
        if seed % 4 > 0 {
            let encryption = Encryption::new(key.clone())
                .algorithm(random.pick(&[Algorithm::Gcm, Algorithm::GcmCtr]))
                .plain_footer(seed % 4 == 1);
            writing = writing.encryption(encryption);
            reading.decryption = Some(Decryption::new(key.clone()));
        }
        let file = Table::new(fields, 300, seed).write(&writing);
        check(&file, &reading, &mut random, &format!("seed {seed}"));
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn and_for_the_corpus() {
    for (name, file) in crate::corpus::small_sound_files() {
        check(&file, &ReadOptions::default(), &mut Random(1), &name);
    }
}

fn numbers() -> Bytes {
    let values = Vec::from_iter((0..200_000_i64).map(|n| n * 2));
    let options = (WriteOptions::new().page_rows(500).row_group_rows(50_000))
        .encoding(parqodec::Encoding::Plain);
    let batches = [BatchRef::new(&values), BatchRef::new(&values)];
    write("required int64 a; required int64 b;", &options, &batches)
}

#[test]
fn a_lookup_takes_two_rounds_and_few_bytes() {
    let file = numbers();
    let remote = Remote::new(&file, &ReadOptions::default(), Coalescing::EXACT);
    let predicate = Predicate::compare("a", Comparison::Equal, 123_456);
    let filter = Filter::new(&remote.reader, &predicate).unwrap();
    let (rounds, bytes, ()) = remote.fetch(|plan| {
        (0..4).try_for_each(|group| plan.add_candidates(&filter, group, &[1]).map(drop))
    });
    assert_eq!(rounds, 2);
    assert!(bytes < file.len() as u64 / 100, "{bytes}");
    assert_eq!(filter.matches().unwrap(), (61_728..61_729).into());
}

#[test]
fn a_chunk_that_states_too_small_a_size_is_planned_whole() {
    let file = edit_footer(&numbers(), |footer| {
        let metadata = footer.row_groups[0].columns[0].meta_data.as_mut();
        metadata.unwrap().total_compressed_size -= 20;
    });
    let remote = Remote::new(&file, &ReadOptions::default(), Coalescing::EXACT);
    remote.fetch(|plan| plan.add_row_groups(&remote.reader, [0], &[0]));
    let rows = read(remote.reader.chunk(0, 0).unwrap().reader(), 1000);
    assert_eq!(rows.unwrap().len(), 50_000);
}

#[test]
fn a_footer_takes_one_request_if_the_guess_holds_it_and_else_two() {
    let file = numbers();
    let (start, size) = (footer_start(&file) as u64, file.len() as u64);
    assert_eq!(fetch_footer(&file, size - start).1, vec![start..size; 1]);
    assert_eq!(fetch_footer(&file, u64::MAX).1, vec![0..size; 1]);
    assert_eq!(fetch_footer(&file, 0).1, [size - 8..size, start..size - 8]);
    for bad in [
        file.slice(..0),
        file.slice(..3),
        file.slice(..900),
        file.slice(size as usize - 20..),
    ] {
        let planned = Reader::new(fetch_footer(&bad, 10).0, ReadOptions::default());
        let [actual, expected] = [planned, Reader::from_bytes(bad)].map(Result::unwrap_err);
        assert_eq!(actual.to_string(), expected.to_string());
    }
}

#[test]
fn an_absent_range_is_named() {
    let file = numbers();
    let remote = Remote::new(&file, &ReadOptions::default(), Coalescing::EXACT);
    insert(&remote.fetched, &file, 0..100);
    let error = read(remote.reader.column(0).unwrap(), 10).unwrap_err();
    let range = Missing::within(&error).unwrap().range.clone();
    assert_eq!(range.start, 100);
    let expected = format!("the bytes {range:?} have not been fetched (row group 0, column a");
    assert!(error.to_string().starts_with(&expected), "{error}");
    assert!(Plan::new().add_row_groups(&open(&file), [4], &[0]).is_err());
}

#[test]
fn ranges_and_fetched_bytes_behave_as_sets() {
    let (file, mut random) = (Bytes::from_iter(0..=255), Random(5));
    for _ in 0..500 {
        let [wanted, held] = [(); 2].map(|()| random_selection(&mut random, 100));
        let coalescing = Coalescing {
            gap: random.below(6) as u64,
            largest: random.below(30) as u64,
        };
        let plan = Plan::from_iter(wanted.ranges().iter().rev().cloned());
        let fetched = Fetched::new(256);
        (held.ranges().iter()).for_each(|range| insert(&fetched, &file, range.clone()));
        let lacking = RowSelection::from_iter(fetched.lacking(&plan, Coalescing::EXACT));
        assert!((lacking.iter()).eq(wanted.iter().filter(|&n| !held.overlaps(n..n + 1))));

        let ranges = plan.ranges(coalescing);
        assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start));
        for range in ranges {
            assert!(range.end - range.start <= coalescing.largest.max(1));
            let own = wanted.within(range.clone());
            assert!(own.overlaps(0..1) && wanted.overlaps(range.end - 1..range.end));
            assert!((own.ranges().windows(2)).all(|r| r[1].start - r[0].end <= coalescing.gap));
            insert(&fetched, &file, range);
        }
        for range in wanted.union(&held).ranges() {
            let bytes = fetched.read(range.clone(), vec![9; 3]).unwrap();
            assert!(bytes.iter().map(|&byte| u64::from(byte)).eq(range.clone()));
        }
    }
}
