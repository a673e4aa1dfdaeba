//! Sorting, against a plain stable sort.

use std::cmp::Ordering;

use parqodec::schema::{Column, PhysicalType};
use parqodec::statistics::Order;
use parqodec::{
    Batch, BatchRef, Budget, ByteArrays, ErrorKind, Reader, Result, Schema, Values, WriteOptions,
};
use parqodec_records::flow::FileBatches;
use parqodec_records::{BatchSource, Selection, write_file};
use parqodec_tools::generate::{Feature, Generator};
use parqodec_tools::sort::{SortKey, SortOptions, Sorted};

use crate::{group_rows, json, json_of, sound, write};

fn options(keys: &[&str], memory: usize) -> SortOptions {
    let mut options = SortOptions::new(keys.iter().map(|key| key.parse().unwrap()));
    options.memory = Budget::new(memory);
    options
}

fn sort(file: &Reader, options: &SortOptions) -> Result<Vec<u8>> {
    let mut rows = FileBatches::new(file, &Selection::default())?;
    write_file(
        &mut Sorted::new(&mut rows, options)?,
        Vec::new(),
        &WriteOptions::new(),
    )
}

fn order(column: &Column) -> Option<Order> {
    let is_int96 = column.physical_type() == PhysicalType::Int96;
    Order::of(column).or(is_int96.then_some(Order::Int96Timestamp))
}

fn sortable(file: &Reader) -> Vec<&Column> {
    let is_key = |column: &&Column| column.max_repetition_level() == 0 && order(column).is_some();
    file.schema().columns().iter().filter(is_key).collect()
}

/// Each row's value, as statistics store it.
fn stored(file: &Reader, column: &Column) -> Vec<Option<Vec<u8>>> {
    let (mut batch, rows) = (Batch::new(), file.rows() as usize);
    file.column(column).unwrap().read(rows, &mut batch).unwrap();
    let (mut values, max) = (batch.values.iter(), column.max_definition_level());
    Vec::from_iter((0..rows).map(|row| {
        let is_there = batch.definition.get(row).is_none_or(|&level| level == max);
        is_there.then(|| values.next().unwrap().as_bytes().to_vec())
    }))
}

/// The rows of `file` as JSON, sorted by the order that statistics have.
fn plainly_sorted(file: &Reader, keys: &[SortKey]) -> String {
    let text = json(file);
    let mut lines = Vec::from_iter(text.split_inclusive('\n').enumerate());
    for key in keys.iter().rev() {
        let column =
            &file.schema().columns()[key.resolve(file.schema()).unwrap().column_idx as usize];
        let (values, order) = (stored(file, column), order(column).unwrap());
        let is_nan = |value: &[u8]| order.compare(value, value).is_none();
        let directed = |ordering: Ordering, is_reversed| match is_reversed {
            true => ordering.reverse(),
            false => ordering,
        };
        lines.sort_by(|a, b| match (&values[a.0], &values[b.0]) {
            (Some(a), Some(b)) => directed(
                order.compare(a, b).unwrap_or(is_nan(a).cmp(&is_nan(b))),
                key.descending,
            ),
            (a, b) => directed(a.is_none().cmp(&b.is_none()), key.nulls_first),
        });
    }
    lines.into_iter().map(|line| line.1).collect()
}

#[track_caller]
fn check(file: &Reader, options: &SortOptions) {
    let sorted = sound(sort(file, options).unwrap());
    assert!(
        json(&sorted) == plainly_sorted(file, &options.keys),
        "{:?}\n{}",
        options.keys,
        file.schema()
    );
    for group in &sorted.footer().row_groups {
        let keys = options
            .keys
            .iter()
            .map(|key| key.resolve(file.schema()).unwrap());
        assert_eq!(group.sorting_columns, Some(keys.collect()));
    }
    assert_eq!(options.memory.used(), 0);
}

/// Whether the sort needs its folder.
fn spills(file: &Reader, options: &SortOptions) -> bool {
    let mut options = options.clone();
    options.spill_folder = "no/such/folder".into();
    sort(file, &options).is_err_and(|error| error.to_string().contains("in no/such/folder"))
}

#[test]
fn generated_files_sort_as_a_plain_sort_does() {
    let generator = Generator::new().without(Feature::ManyRows);
    let (mut spilled, mut orders) = (0, Vec::new());
    for seed in 0..300 {
        let case = generator.case(seed as u64);
        let file = Reader::from_bytes(case.file().unwrap()).unwrap();
        let mut columns = sortable(&file);
        if columns.is_empty() || file.rows() < 2 {
            continue;
        }
        let turn = seed % columns.len();
        columns.rotate_left(turn);
        let mut options = SortOptions::new(columns.iter().take(1 + seed % 3).map(|column| {
            let (mut key, bits) = (SortKey::new(column.index()), seed / 3 + column.index());
            (key.descending, key.nulls_first) = (bits & 1 > 0, bits & 2 > 0);
            orders.extend(order(column).filter(|order| !orders.contains(order)));
            key
        }));
        // The least budget that is not refused.
        for memory in (0..).map(|bits| (4096 * file.schema().columns().len()) << bits) {
            options.memory = Budget::new(memory);
            if !sort(&file, &options).is_err_and(|error| error.kind() == ErrorKind::LimitExceeded) {
                break;
            }
        }
        check(&file, &options);
        spilled += usize::from(spills(&file, &options));
    }
    assert!(spilled > 10, "{spilled}");
    assert_eq!(orders.len(), 11, "{orders:?}");
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn real_files_sort_as_a_plain_sort_does() {
    let corpus = std::env::var_os("PARQODEC_CORPUS").expect("PARQODEC_CORPUS is not set");
    let mut checked = 0;
    for path in crate::properties::files(corpus.as_ref()) {
        let Ok(file) = Reader::open(&path) else {
            continue;
        };
        let Some(column) = sortable(&file).pop().filter(|_| file.rows() <= 5000) else {
            continue;
        };
        // Some are damaged, or have values that no writer takes.
        let rows = FileBatches::new(&file, &Selection::default());
        let copy =
            rows.and_then(|mut rows| write_file(&mut rows, Vec::new(), &WriteOptions::new()));
        let Ok(copy) = copy.and_then(Reader::from_bytes) else {
            continue;
        };
        if json_of(&copy, &Selection::default()).is_ok() {
            let options = SortOptions::new([SortKey::new(column.index())]);
            let sorted = Reader::from_bytes(sort(&file, &options).unwrap()).unwrap();
            assert!(
                json(&sorted) == plainly_sorted(&copy, &options.keys),
                "{path:?}"
            );
            checked += 1;
        }
    }
    assert!(checked > 100, "only {checked} files");
}

/// Text that repeats at first and then does not, with long common starts and zeros.
fn texts(rows: usize) -> Reader {
    let (mut texts, mut kinds) = (ByteArrays::new(), ByteArrays::new());
    let numbers = Vec::from_iter((0..rows as i64).map(|row| row * 7919 % 1009 - 500));
    for (row, number) in numbers.iter().enumerate() {
        let (length, tail) = match row < rows / 8 {
            true => (row % 3, 0),
            false => (row * 31 % 300, number % 7),
        };
        texts
            .push_str(&format!(
                "{}{}",
                "\0ab".repeat(length / 3),
                "\0".repeat(tail.unsigned_abs() as usize)
            ))
            .unwrap();
        kinds
            .push_str(["a kind with a long name", "", "b"][row * row % 7 % 3])
            .unwrap();
    }
    let schema = "message m { required binary text (STRING); required binary kind (STRING); required int64 n; }";
    let batches = [
        BatchRef::new(&texts),
        BatchRef::new(&kinds),
        BatchRef::new(&numbers),
    ];
    write(
        schema,
        &WriteOptions::new().row_group_rows(250),
        &[],
        &batches,
    )
}

#[test]
fn runs_are_merged_in_one_pass_or_in_many() {
    let (file, folder) = (texts(1000), tempfile::tempdir().unwrap());
    for (keys, memory) in [
        (&["text"][..], 1 << 30),
        (&["text:desc", "n"], 40 << 10),
        (&["kind"], 40 << 10),
        (&["kind:desc", "n"], 200 << 10),
    ] {
        let mut options = options(keys, memory);
        options.spill_folder = folder.path().into();
        check(&file, &options);
        assert_eq!(spills(&file, &options), memory < 1 << 30);
    }
}

#[test]
fn spilled_rows_have_no_name() {
    let (file, folder) = (texts(500), tempfile::tempdir().unwrap());
    let mut options = options(&["n"], 40 << 10);
    assert!(spills(&file, &options));
    options.spill_folder = folder.path().into();
    let mut rows = FileBatches::new(&file, &Selection::default()).unwrap();
    let mut sorted = Sorted::new(&mut rows, &options).unwrap();
    assert!((1..500).contains(&sorted.read(&mut Vec::new()).unwrap()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

/// A file without a name can be read only through its descriptor.
#[cfg(target_os = "linux")]
#[test]
fn spilled_rows_are_encrypted_if_either_end_is() {
    use parqodec::encryption::{Encryption, Key};
    use parqodec::{Bytes, ReadOptions};
    use parqodec_tools::dataset::{Dataset, DatasetReadOptions};
    use parqodec_tools::rewrite::{RewriteOptions, Rewritten};

    let mut secrets = ByteArrays::new();
    for row in 0..60 {
        secrets
            .push(format!("{}{}", row * 7 % 60, "a secret ".repeat(11_000)))
            .unwrap();
    }
    let (schema, batches) = (
        "message m { required binary b; }",
        [BatchRef::new(&secrets)],
    );
    let (plain, keys) = (
        WriteOptions::new(),
        Encryption::new(Key::new(&[7; 16]).unwrap()),
    );
    let (open, locked) = (
        write(schema, &plain, &[], &batches),
        plain.clone().encryption(keys.clone()),
    );
    let all = |file| FileBatches::new(file, &Selection::default()).unwrap();
    let stored = write_file(&mut all(&open), Vec::new(), &locked).unwrap();
    let (mut read, place) = (ReadOptions::default(), tempfile::tempdir().unwrap());
    read.decryption = Some(keys.decryption());
    std::fs::write(place.path().join("part.parquet"), &stored).unwrap();
    let encrypted = Reader::new(Bytes::from(stored), read.clone()).unwrap();
    let (mut opening, mut changes) = (DatasetReadOptions::default(), RewriteOptions::default());
    (opening.read, changes.decrypt) = (read, true);
    let dataset = Dataset::open(&[place.path()], &opening).unwrap();
    let expected = plainly_sorted(&open, &["b".parse().unwrap()]);

    let shows = |source: &mut dyn BatchSource, write: &WriteOptions| {
        let (mut options, folder) = (options(&["b"], 16 << 20), tempfile::tempdir().unwrap());
        options.spill_folder = folder.path().canonicalize().unwrap();
        let mut source = parqodec_records::flow::with_metadata(source, Vec::new());
        let (mut sorted, _) = Sorted::for_writing(&mut source, &options, write).unwrap();
        let (mut batches, mut spilled) = (Vec::new(), Vec::new());
        let mut copy = parqodec::Writer::new(Vec::new(), open.schema().clone(), &plain).unwrap();
        while sorted.read(&mut batches).unwrap() > 0 {
            copy.write(&[batches[0].as_ref()]).unwrap();
            for link in std::fs::read_dir("/proc/self/fd")
                .unwrap()
                .map(|it| it.unwrap().path())
            {
                if spilled.is_empty()
                    && link
                        .read_link()
                        .is_ok_and(|it| it.starts_with(&options.spill_folder))
                {
                    spilled = std::fs::read(link).unwrap();
                }
            }
        }
        assert!(spilled.len() > 1 << 20);
        assert!(json(&Reader::from_bytes(copy.finish().unwrap()).unwrap()) == expected);
        spilled.windows(8).any(|bytes| bytes == b"a secret")
    };
    assert!(shows(&mut all(&open), &plain));
    assert!(!shows(&mut all(&open), &locked));
    assert!(!shows(
        &mut Rewritten::new(&encrypted, &changes).unwrap().0,
        &plain
    ));
    assert!(!shows(
        &mut Rewritten::of_dataset(&dataset, &changes).unwrap().0,
        &plain
    ));
}

#[test]
fn keys_of_several_blocks_and_rounds_keep_their_rows_in_order() {
    const ROWS: i64 = 30_000;
    let (rows, schema) = (
        Vec::from_iter(0..ROWS),
        "message m { required int64 key; required int64 row; }",
    );
    let shapes: [fn(i64) -> i64; 4] = [
        |row| row * 7919 % 10_007,
        |row| row.wrapping_mul(0x5851_f42d_4c95_7f2d) >> (row % 3 * 20),
        |row| if row < ROWS / 2 { row } else { row * row % 997 },
        |row| -row / 5000,
    ];
    for (shape, memory) in shapes
        .into_iter()
        .flat_map(|it| [(it, 1 << 30), (it, 1 << 20)])
    {
        let keys = Vec::from_iter((0..ROWS).map(shape));
        let file = write(
            schema,
            &WriteOptions::new(),
            &[],
            &[BatchRef::new(&keys), BatchRef::new(&rows)],
        );
        let sorted = Reader::from_bytes(sort(&file, &options(&["key"], memory)).unwrap()).unwrap();
        let (mut batch, mut expected) = (Batch::new(), rows.clone());
        expected.sort_by_key(|&row| keys[row as usize]);
        sorted
            .column("row")
            .unwrap()
            .read(rows.len(), &mut batch)
            .unwrap();
        assert!(batch.values == Values::Int64(expected));
    }
}

#[test]
fn many_rows_sort_alike_on_any_threads() {
    let numbers = Vec::from_iter((0..40_000_i64).map(|n| (n * n % 30_011) << (n % 40)));
    let schema = "message m { optional int64 n; }";
    let batch = BatchRef::new(&numbers).with_definition(&[1; 40_000]);
    let file = write(schema, &WriteOptions::new(), &[], &[batch]);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        (pool.unwrap()).install(|| sort(&file, &options(&["n"], 1 << 30)).unwrap())
    });
    assert!(one == three);
    let (mut batch, mut expected) = (Batch::new(), numbers);
    expected.sort();
    sound(one)
        .column("n")
        .unwrap()
        .read(40_000, &mut batch)
        .unwrap();
    assert!(batch.values == Values::Int64(expected));
}

#[test]
fn floats_are_in_the_order_that_the_file_states() {
    let floats = [f64::NAN, 0.0, -f64::NAN, -0.0, f64::INFINITY, -1.0];
    let file = write(
        "message m { required double x; }",
        &WriteOptions::new(),
        &[],
        &[BatchRef::new(&floats)],
    );
    for (is_total, expected) in [(false, [5, 1, 3, 4, 0, 2]), (true, [2, 5, 3, 1, 4, 0])] {
        let mut rows = FileBatches::new(&file, &Selection::default()).unwrap();
        let write = WriteOptions::new().total_order(is_total);
        let (mut sorted, write) =
            Sorted::for_writing(&mut rows, &options(&["x"], 1 << 30), &write).unwrap();
        let sorted = sound(write_file(&mut sorted, Vec::new(), &write).unwrap());
        let expected = expected.map(|row: usize| Some(floats[row].to_le_bytes().to_vec()));
        assert_eq!(stored(&sorted, &file.schema().columns()[0]), expected);
    }
}

#[test]
fn the_writer_gets_a_share_of_the_budget() {
    let mut values = ByteArrays::new();
    (0..60_u8).for_each(|row| values.push(vec![row; 100_000]).unwrap());
    let plain = WriteOptions::new().compression("none".parse().unwrap());
    let schema = "message m { required int32 n; required binary b; }";
    let file = write(
        schema,
        &plain,
        &[],
        &[BatchRef::new(&[0; 60]), BatchRef::new(&values)],
    );
    let written = |memory| {
        let mut rows = FileBatches::new(&file, &Selection::default())?;
        let (mut sorted, write) = Sorted::for_writing(&mut rows, &options(&["n"], memory), &plain)?;
        Reader::from_bytes(write_file(&mut sorted, Vec::new(), &write)?)
    };
    assert_eq!(group_rows(&written(1 << 30).unwrap()), [60]);
    assert_eq!(group_rows(&written(16 << 20).unwrap()).len(), 3);
    let refusal = written(8 << 20).unwrap_err();
    assert!(refusal.to_string().contains("at least 15MiB"), "{refusal}");
    let refusal = sort(&file, &options(&["n"], 600_000)).unwrap_err();
    assert!(
        refusal.to_string().starts_with("sorting rows of up to 100"),
        "{refusal}"
    );
}

#[test]
fn keys_are_parsed_and_checked() {
    let key: SortKey = "a:b:DESC:nulls-first".parse().unwrap();
    assert_eq!(
        (key.column, key.descending, key.nulls_first),
        ("a:b".into(), true, true)
    );
    assert!("a:asc:desc".parse::<SortKey>().is_err());

    let schema = "message m { repeated int32 list; required fixed_len_byte_array(12) span (INTERVAL); required int32 n; }";
    let parsed: Schema = schema.parse().unwrap();
    for (key, cause) in [
        ("list", "in a list or a map"),
        ("span", "no order"),
        ("n:down", ":desc"),
    ] {
        let error = key
            .parse::<SortKey>()
            .unwrap()
            .resolve(&parsed)
            .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let empty = write(schema, &WriteOptions::new(), &[], &[]);
    assert!(sort(&empty, &options(&[], 1 << 20)).is_err());
    assert!(sort(&empty, &options(&["n", "n:desc"], 1 << 20)).is_err());
    assert_eq!(
        sound(sort(&empty, &options(&["n"], 1 << 20)).unwrap()).rows(),
        0
    );
}
