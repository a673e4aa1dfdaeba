use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use parqodec::format::SortingColumn;
use parqodec::{
    Budget, Bytes, EncodingChoice, ErrorKind, ReadOptions, Reader, Result, Source, WriteOptions,
};
use parqodec_records::{
    BatchSource, FromParquet, Record, RecordReader, RecordWriter, Row, Selection, StructBatches,
    parse_predicate,
};

use super::{One, read, try_write};

#[derive(Clone, Debug, PartialEq, Record)]
struct Entry {
    a: Option<u32>,
    text: String,
    list: Vec<u16>,
}

fn entries(count: u32) -> Vec<Entry> {
    let entry = |n: u32| Entry {
        a: (n != 20_000).then_some(n),
        text: (n % 7).to_string(),
        list: vec![n as u16; n as usize % 3],
    };
    (0..count).map(entry).collect()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.unwrap().install(work)
}

#[test]
fn threads_change_no_byte_no_row_and_no_error() {
    let (rows, options) = (entries(26_000), WriteOptions::new().row_group_rows(3000));
    let options = options.compression("none".parse().unwrap());
    let [one, three] = [1, 3].map(|threads| {
        on_threads(threads, || {
            let declaration = Entry::declaration().unwrap();
            let mut writer = RecordWriter::new(Vec::new(), declaration, &options).unwrap();
            writer.push(&rows[0]).unwrap();
            writer.write(&rows[1..]).unwrap();
            let bytes = writer.finish().unwrap();
            let file = Reader::from_bytes(bytes.clone()).unwrap();
            assert!(read::<Entry>(&file).unwrap() == rows);

            let mut strict = RecordReader::<One<u32>>::new(&file, &Selection::default()).unwrap();
            assert!((strict.by_ref().take(20_000).map(|row| row.unwrap().a)).eq(0..20_000));
            let error = "row 2000: field a (INT32, INTEGER(32,false)) is null, which u32 cannot \
                         hold (row group 6)";
            assert_eq!(strict.next().unwrap().unwrap_err().to_string(), error);
            assert!(strict.next().is_none());
            assert_eq!(strict.read(&mut Vec::new()).unwrap_err().to_string(), error);
            bytes
        })
    });
    assert!(one == three);
}

#[test]
fn rows_that_are_left_in_the_vector_never_come_back() {
    let rows = entries(26_000);
    let file = try_write(&rows, &WriteOptions::new().row_group_rows(9001)).unwrap();
    let file = Reader::from_bytes(file).unwrap();
    #[derive(Debug, Record)]
    struct Strict {
        a: u32,
        text: String,
    }
    for threads in [1, 3] {
        on_threads(threads, || {
            let mut reader = RecordReader::<Entry>::new(&file, &Selection::all()).unwrap();
            let (mut found, mut batch) = (Vec::new(), entries(10_000));
            while reader.read(&mut batch).unwrap() > 0 {
                found.extend_from_slice(&batch);
            }
            assert!(found == rows && batch.is_empty());

            let mut reader = RecordReader::<Strict>::new(&file, &Selection::all()).unwrap();
            let (mut found, mut batch) = (Vec::new(), Vec::new());
            while reader.read(&mut batch).is_ok() {
                found.extend(batch.iter().map(|row| row.a));
            }
            assert!(found.into_iter().eq(0..20_000) && batch.is_empty());
        });
    }
}

#[test]
fn the_writer_tells_its_size_and_declares_an_order() {
    let declaration = One::<i64>::declaration().unwrap();
    let (schema, options) = (
        declaration.schema.clone(),
        WriteOptions::new().row_group_rows(100),
    );
    let mut writer = RecordWriter::new(Vec::new(), declaration, &options).unwrap();
    assert_eq!(writer.schema(), &schema);
    let (rows, before) = (
        Vec::from_iter((0..100_i64).map(|a| One { a })),
        writer.size(),
    );
    writer.write(&rows).unwrap();
    assert_eq!(writer.size() - before, 800);

    let by = |column_idx| SortingColumn {
        column_idx,
        descending: false,
        nulls_first: false,
    };
    assert!(writer.set_sorting_columns(&[by(1)]).is_err());
    writer.set_sorting_columns(&[by(0)]).unwrap();
    writer.write(&rows).unwrap();
    let file = Reader::from_bytes(writer.finish().unwrap()).unwrap();
    let orders = file
        .footer()
        .row_groups
        .iter()
        .map(|it| it.sorting_columns.clone());
    assert_eq!(Vec::from_iter(orders), [None, Some(vec![by(0)])]);
}

#[test]
fn rows_are_skipped_limited_and_filtered() {
    let rows = entries(100);
    let file = try_write(&rows, &WriteOptions::new().row_group_rows(30)).unwrap();
    let file = Reader::from_bytes(file).unwrap();
    let predicate = parse_predicate("text = '3'", file.schema()).unwrap();
    let selection = Selection::all().predicate(predicate).skip(3).limit(5);
    let mut reader = RecordReader::<One<u32>>::new(&file, &selection).unwrap();
    let (mut found, mut batch) = (vec![reader.next().unwrap().unwrap().a], Vec::new());
    while reader.read(&mut batch).unwrap() > 0 {
        found.extend(batch.iter().map(|row| row.a));
    }
    assert_eq!(found, [24, 31, 38, 45, 52]);
}

struct Counting(Bytes, Arc<Mutex<Vec<Range<u64>>>>);

impl Source for Counting {
    fn size(&self) -> io::Result<u64> {
        Ok(self.0.len() as u64)
    }

    fn read(&self, range: Range<u64>, _: Vec<u8>) -> io::Result<Bytes> {
        self.1.lock().unwrap().push(range.clone());
        Ok(self.0.slice(range.start as usize..range.end as usize))
    }
}

#[test]
fn only_the_columns_of_the_struct_are_read() {
    #[derive(Debug, PartialEq, Record)]
    struct Reordered {
        list: Vec<u16>,
        a: u32,
    }
    #[derive(Record)]
    struct Outer {
        before: u64,
        a: Entry,
    }
    let rows = Vec::from_iter(entries(500).into_iter().map(|a| Outer { before: 1, a }));
    let (bytes, log) = (
        try_write(&rows, &WriteOptions::new()).unwrap(),
        Arc::default(),
    );
    let file = Reader::new(
        Counting(bytes.into(), Arc::clone(&log)),
        ReadOptions::default(),
    );
    let file = file.unwrap();
    log.lock().unwrap().clear();

    let last = read::<One<Reordered>>(&file).unwrap().pop().unwrap().a;
    assert_eq!(
        last,
        Reordered {
            list: vec![499],
            a: 499
        }
    );
    let size = |column| {
        file.chunk(0, column)
            .unwrap()
            .metadata()
            .unwrap()
            .total_compressed_size
    };
    let bytes_read: u64 = log.lock().unwrap().iter().map(|it| it.end - it.start).sum();
    assert_eq!(bytes_read, (size(1) + size(3)) as u64);
}

#[test]
fn a_dictionary_cannot_make_rows_outgrow_the_budget() {
    let text = "x".repeat(50_000);
    let options = WriteOptions::new().encoding(EncodingChoice::Dictionary);
    let open = |bytes: Result<Vec<u8>>| {
        let mut options = ReadOptions::default();
        options.memory = Budget::new(4 << 20);
        Reader::new(Bytes::from(bytes.unwrap()), options).unwrap()
    };
    let many = open(try_write(&vec![One { a: &text }; 100], &options));
    let mut reader = RecordReader::<One<String>>::new(&many, &Selection::default()).unwrap();
    assert!((1..=5).contains(&reader.read(&mut Vec::new()).unwrap()));
    assert!(reader.count() >= 95);

    let mut rows = vec![One { a: Vec::new() }; 1000];
    rows[700].a = vec![&text; 100];
    let huge = open(try_write(&rows, &options));
    let error = read::<One<Vec<String>>>(&huge).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}

#[test]
fn nulls_count_with_the_size_of_their_type() {
    /// The rows that are converted at once, with 256 KiB for that.
    fn first<T: FromParquet + Send>(file: &[u8]) -> Result<usize> {
        let mut options = ReadOptions::default();
        options.memory = Budget::new(4 << 20);
        let file = Reader::new(Bytes::from(file.to_vec()), options)?;
        RecordReader::<T>::new(&file, &Selection::default())?.read(&mut Vec::new())
    }
    type Page = Option<[u8; 4096]>;
    let (options, null) = (WriteOptions::new(), None::<&[u8; 4096]>);

    let list = try_write(
        &[One {
            a: vec![null; 2000],
        }],
        &options,
    )
    .unwrap();
    let map = try_write(
        &[One {
            a: vec![(1, null); 2000],
        }],
        &options,
    )
    .unwrap();
    for outcome in [
        first::<One<Vec<Page>>>(&list),
        first::<One<Vec<Box<Page>>>>(&list),
        first::<One<Vec<(i32, Page)>>>(&map),
    ] {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::LimitExceeded);
    }
    assert_eq!(
        first::<One<Vec<Option<Box<[u8; 4096]>>>>>(&list).unwrap(),
        1
    );

    let flat = try_write(&vec![One { a: null }; 500], &options).unwrap();
    assert!((1..64).contains(&first::<One<Page>>(&flat).unwrap()));
    let fields = String::from_iter((0..40).map(|n| format!("optional int32 c{n};")));
    let schema: parqodec::Schema = format!("message m {{ {fields} }}").parse().unwrap();
    let mut writer = RecordWriter::new(Vec::new(), schema, &options).unwrap();
    writer
        .write(&vec![Row::from_iter([("c0", None::<i32>)]); 500])
        .unwrap();
    let rows = first::<Row>(&writer.finish().unwrap()).unwrap();
    assert!(
        rows * 40 * size_of::<parqodec_records::Datum>() <= 256 << 10,
        "{rows}"
    );
}

#[test]
fn large_rows_make_short_batches() {
    let blob = vec![7_u8; 1 << 20];
    let row = |n| One {
        a: &blob[..if n % 8192 < 10 { blob.len() } else { 1 }],
    };
    let rows = Vec::from_iter((0..8192 + 20).map(row));
    for threads in [1, 3] {
        let lengths = on_threads(threads, || {
            let schema = One::<&[u8]>::declaration().unwrap().schema;
            let (mut source, mut batches) = (StructBatches::new(&rows, schema).unwrap(), vec![]);
            let next = || Some(source.read(&mut batches).unwrap()).filter(|&rows| rows > 0);
            Vec::from_iter(std::iter::from_fn(next))
        });
        assert_eq!(lengths, [8, 8184, 8, 12]);
    }
    let options = WriteOptions::new().encoding(EncodingChoice::Dictionary);
    let file = Reader::from_bytes(try_write(&rows[8190..], &options).unwrap()).unwrap();
    let read = read::<One<Vec<u8>>>(&file).unwrap();
    assert!(
        read.iter()
            .map(|it| &it.a[..])
            .eq(rows[8190..].iter().map(|it| it.a))
    );
}
