//! Lines on any number of threads: their text, their errors, and what is read for them.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parqodec::{
    BatchRef, Budget, ByteArrays, Bytes, Check, Compression, Encoding, ReadOptions, Reader, Result,
    Source, WriteOptions, Writer,
};
use parqodec_records::{
    CsvWriteOptions, Event, LineFormat, LogicalValue, RowReader, Selection, parse_predicate,
    write_lines,
};

use crate::write;

const ROWS: usize = 40_000;

fn word(row: usize) -> String {
    format!("w\"{}", "o".repeat(row % 41))
}

fn expected(rows: impl Iterator<Item = usize>) -> String {
    let line = |row| {
        let word = serde_json::to_string(&(row % 7 > 0).then(|| word(row))).unwrap();
        format!(
            "{{\"n\":{row},\"word\":{word},\"list\":[{},{row}]}}\n",
            row % 5
        )
    };
    rows.map(line).collect()
}

/// The rows of [`expected`], in pages of 500.
fn sample(row_group_rows: usize) -> Bytes {
    let numbers: Vec<_> = (0..ROWS as i64).collect();
    let mut words = ByteArrays::new();
    for row in (0..ROWS).filter(|row| row % 7 > 0) {
        words.push_str(&word(row)).unwrap();
    }
    let has_word: Vec<_> = (0..ROWS).map(|row| u8::from(row % 7 > 0)).collect();
    let elements: Vec<_> = numbers.iter().flat_map(|&row| [row % 5, row]).collect();
    let (repetition, definition) = ([0, 1].repeat(ROWS), vec![1; 2 * ROWS]);
    let list = BatchRef::new(&elements).with_repetition(&repetition);
    let schema =
        "message m { required int64 n; optional binary word (STRING); repeated int64 list; }";
    let options = (WriteOptions::new().compression(Compression::UNCOMPRESSED))
        .page_rows(500)
        .dictionary_size(4096)
        .row_group_rows(row_group_rows);
    let mut writer = Writer::new(Vec::new(), schema.parse().unwrap(), &options).unwrap();
    let words = BatchRef::new(&words).with_definition(&has_word);
    let batches = [
        BatchRef::new(&numbers),
        words,
        list.with_definition(&definition),
    ];
    writer.write(&batches).unwrap();
    writer.finish().unwrap().into()
}

fn rows(reader: &Reader) -> RowReader {
    RowReader::new(reader, &Selection::default()).unwrap()
}

fn print(rows: RowReader, format: LineFormat, threads: usize) -> (String, Result<()>) {
    let mut out = Vec::new();
    let result = write_lines(rows, format, threads, &mut out);
    (String::from_utf8(out).unwrap(), result)
}

fn json(reader: &Reader, selection: &Selection, threads: usize) -> String {
    let rows = RowReader::new(reader, selection).unwrap();
    let (text, result) = print(rows, LineFormat::Json, threads);
    result.unwrap();
    text
}

fn part(skip: usize, limit: usize) -> Selection {
    let mut selection = Selection::default();
    (selection.skip, selection.limit) = (skip as u64, Some(limit as u64));
    selection
}

#[test]
fn any_number_of_threads_keeps_the_order() {
    for (row_group_rows, threads) in [(ROWS, 1), (ROWS, 3), (900, 8)] {
        let reader = Reader::from_bytes(sample(row_group_rows)).unwrap();
        assert!(json(&reader, &Selection::default(), threads) == expected(0..ROWS));

        let mut selection = part(1234, 20_000);
        selection.predicate = Some(parse_predicate("word IS NOT NULL", reader.schema()).unwrap());
        let matching = (0..ROWS).filter(|row| row % 7 > 0);
        assert!(json(&reader, &selection, threads) == expected(matching.skip(1234).take(20_000)));
    }
}

#[test]
fn the_rows_before_a_bad_page_come_out_and_none_after() {
    let mut file = sample(ROWS).to_vec();
    let value = [30_000_i64, 30_001].map(i64::to_le_bytes).concat();
    let at = file.windows(16).position(|bytes| bytes == value).unwrap();
    file[at] ^= 1;
    let reader = Reader::from_bytes(file).unwrap();

    let (mut one_by_one, mut good) = (rows(&reader), 0);
    let error = loop {
        match one_by_one.read(&mut |_: Event<'_>| Ok(())) {
            Ok(has_row) => assert!(has_row),
            Err(error) => break error,
        }
        good += 1;
    };
    assert!(good > 20_000 && error.failed_check() == Some(Check::Checksum));
    for threads in [1, 2, 5] {
        let (text, result) = print(rows(&reader), LineFormat::Json, threads);
        assert_eq!(result.unwrap_err().to_string(), error.to_string());
        assert!(text == expected(0..good));
    }
    let (text, result) = print(one_by_one, LineFormat::Json, 2);
    assert!(text.is_empty() && result.is_err());
}

#[test]
fn a_reader_that_has_begun_goes_on_and_reports_every_row_once() {
    let reader = Reader::from_bytes(sample(15_000)).unwrap();
    let passed = Arc::new(AtomicU64::new(0));
    let counter = passed.clone();
    let rows = RowReader::new(&reader, &part(20_000, ROWS)).unwrap();
    let mut rows = rows.on_progress(move |rows| _ = counter.fetch_add(rows, Relaxed));
    assert!(rows.read(&mut |_: Event<'_>| Ok(())).unwrap());
    assert!(print(rows, LineFormat::Json, 2).0 == expected(20_001..ROWS));
    assert_eq!(passed.load(Relaxed), ROWS as u64);
}

/// Adds up the bytes that it is asked for.
struct Counting(Bytes, Arc<AtomicU64>);

impl Source for Counting {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> io::Result<Bytes> {
        self.1.fetch_add(range.end - range.start, Relaxed);
        self.0.read(range, recycled)
    }
}

/// A file with four chunks of a megabyte, in pages of 80 kB, and the bytes read since it was opened.
fn counted(repetition: &str) -> (Reader, Arc<AtomicU64>) {
    let numbers: Vec<_> = (0..500_000_i64).collect();
    let (zeros, ones) = (vec![0; numbers.len()], vec![1; numbers.len()]);
    let batch = match repetition {
        "repeated" => (BatchRef::new(&numbers).with_repetition(&zeros)).with_definition(&ones),
        _ => BatchRef::new(&numbers),
    };
    let options = (WriteOptions::new().compression(Compression::UNCOMPRESSED))
        .encoding(Encoding::Plain)
        .page_rows(10_000)
        .row_group_rows(125_000);
    let schema = format!("message m {{ {repetition} int64 n; }}");
    let mut writer = Writer::new(Vec::new(), schema.parse().unwrap(), &options).unwrap();
    writer.write(&[batch]).unwrap();
    let asked = Arc::new(AtomicU64::new(0));
    let source = Counting(writer.finish().unwrap().into(), asked.clone());
    let reader = Reader::new(source, ReadOptions::default()).unwrap();
    asked.store(0, Relaxed);
    (reader, asked)
}

#[test]
fn a_limit_reads_only_the_first_page() {
    let (reader, asked) = counted("required");
    assert!(json(&reader, &part(0, 10), 8).ends_with("{\"n\":8}\n{\"n\":9}\n"));
    assert!((80_000..90_000).contains(&asked.load(Relaxed)), "{asked:?}");
}

/// Without the index, the rows of a repeated column are known only from all of its levels.
#[test]
fn skipping_goes_straight_to_the_page() {
    let (reader, asked) = counted("repeated");
    assert_eq!(json(&reader, &part(360_000, 1), 8), "{\"n\":[360000]}\n");
    assert!((80_000..90_000).contains(&asked.load(Relaxed)), "{asked:?}");
}

#[test]
fn a_sink_that_fails_stops_all_threads_at_once() {
    struct Closed;
    impl Write for Closed {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::BrokenPipe.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let (reader, asked) = counted("required");
    let error = write_lines(rows(&reader), LineFormat::Json, 4, Closed).unwrap_err();
    assert_eq!(error.io_error().unwrap().kind(), io::ErrorKind::BrokenPipe);
    assert!(asked.load(Relaxed) < 1_000_000, "{asked:?}");
}

#[test]
fn threads_share_a_budget_that_is_nearly_used_up() {
    let mut options = ReadOptions::default();
    options.memory = Budget::new(1 << 30);
    let budget = options.memory.clone();
    let reader = Reader::new(sample(ROWS), options).unwrap();
    let _others = budget.reserve("the rest", (1 << 30) - (3 << 20)).unwrap();
    let before = budget.used();
    assert!(json(&reader, &Selection::default(), 16) == expected(0..ROWS));
    assert_eq!(budget.used(), before);
}

#[test]
fn a_character_is_escaped_wherever_it_stands_in_text_of_any_length() {
    let mut texts = vec![String::new()];
    for character in ('\0'..='\u{81}').chain(['é', '\u{202e}']) {
        for length in [0, 1, 7, 8, 11, 12, 15, 16, 24] {
            let around = |at| format!("{}{character}{}", "a".repeat(at), "~".repeat(length - at));
            texts.extend((0..=length).map(around));
        }
    }
    let (mut json, mut csv) = (Vec::new(), "s\n".to_owned());
    for text in &texts {
        json.extend(b"{\"s\":");
        LogicalValue::Text(text).write_json(&mut json);
        json.extend(b"}\n");
        csv += &match text.is_empty() || text.contains([',', '"', '\n', '\r']) {
            true => format!("\"{}\"\n", text.replace('"', "\"\"")),
            false => format!("{text}\n"),
        };
    }
    let values =
        ByteArrays::from_strs(&Vec::from_iter(texts.iter().map(String::as_str))[..]).unwrap();
    let schema = "message m { required binary s (STRING); }";
    let options = WriteOptions::new().encoding(Encoding::Plain);
    let reader = write(schema, &options, &[BatchRef::new(&values)]);
    assert!(print(rows(&reader), LineFormat::Json, 1).0.as_bytes() == json);
    assert!(
        print(
            rows(&reader),
            LineFormat::Csv(CsvWriteOptions::default()),
            1
        )
        .0 == csv
    );
}
