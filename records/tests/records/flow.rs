use parqodec::{Batch, BatchRef, Encoding, Reader, Schema, Values, WriteOptions, Writer};
use parqodec_records::flow::{FileBatches, RowIndex, gather};
use parqodec_records::{BatchSource, Selection, write_file};

const SCHEMA: &str = "message m { required int64 a; required int64 b; }";

#[test]
fn bytes_do_not_depend_on_the_threads() {
    let numbers = Vec::from_iter((0..30_000_i64).map(|n| n * n % 1009));
    let options = WriteOptions::new().row_group_rows(12_000);
    let original = super::write(SCHEMA, &options, &[BatchRef::new(&numbers[..]); 2]);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let mut rows = FileBatches::new(&original, &Selection::default()).unwrap();
        (pool.unwrap()).install(|| write_file(&mut rows, Vec::new(), &options).unwrap())
    });
    assert_eq!(one, three);
    assert_eq!(Reader::from_bytes(one).unwrap().rows(), 30_000);
}

#[test]
fn columns_side_by_side_give_the_same_batches_and_the_first_error() {
    let fields = String::from_iter((0..8).map(|n| format!("required int64 c{n};")));
    let numbers = Vec::from_iter((0..8).map(|n| Vec::from_iter(n..n + 30_000_i64)));
    let options = WriteOptions::new().compression("none".parse().unwrap());
    let options = options.encoding(Encoding::Plain).page_rows(1000);
    let schema = format!("message m {{ {fields} }}").parse().unwrap();
    let mut writer = Writer::new(Vec::new(), schema, &options).unwrap();
    let batches = Vec::from_iter(numbers.iter().map(|it| BatchRef::new(&it[..])));
    writer.write(&batches).unwrap();
    let mut bytes = writer.finish().unwrap();
    // Both faults are in the third batch, and the later column meets its own sooner.
    let sound = Reader::from_bytes(bytes.clone()).unwrap();
    for (column, row) in [(3, 22_500), (4, 18_500)] {
        let start = sound.footer().row_groups[0].columns[column].first_page_offset;
        bytes[start as usize + 8 * row] ^= 1;
    }
    let file = Reader::from_bytes(bytes).unwrap();

    let [one, four] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| {
            let mut source = FileBatches::new(&file, &Selection::all()).unwrap();
            let mut batches = Vec::new();
            for start in [0, 8192] {
                assert_eq!(source.read(&mut batches).unwrap(), 8192);
                assert_eq!(source.is_shared(), threads > 1);
                let expected = numbers
                    .iter()
                    .map(|it| Values::Int64(it[start..][..8192].to_vec()));
                assert!(batches.iter().map(|it| it.values.clone()).eq(expected));
            }
            source.read(&mut batches).unwrap_err().to_string()
        })
    });
    assert!(one.contains("column c3"), "{one}");
    assert_eq!(one, four);
}

#[test]
fn lent_threads_that_skip_or_repeat_jobs_change_nothing() {
    let numbers = Vec::from_iter(0..10_000_i64);
    let [plain, odd] = [false, true].map(|lends| {
        let schema = SCHEMA.parse().unwrap();
        let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new()).unwrap();
        if lends {
            writer.set_threads(|count, job| [1, 1, count].into_iter().for_each(job));
        }
        writer.write(&[BatchRef::new(&numbers[..]); 2]).unwrap();
        writer.finish().unwrap()
    });
    assert_eq!(plain, odd);
}

#[test]
fn gathers_nulls_and_lists() {
    let schema = "message m { optional int32 flat; repeated int32 list; }";
    let schema: Schema = schema.parse().unwrap();
    let batch = |values: &[i32], repetition: &[u8], definition: &[u8]| Batch {
        values: Values::Int32(values.into()),
        repetition: repetition.into(),
        definition: definition.into(),
    };
    let pick = |column: usize, batch: &Batch, rows: &[u32]| {
        let column = &schema.columns()[column];
        let mut out = Batch::for_column(column);
        gather(
            batch,
            &RowIndex::new(column, batch.as_ref())?,
            rows,
            &mut out,
        )
        .map(|()| out)
    };
    let full = batch(&[1, 2, 3], &[], &[1, 1, 1]);
    let sparse = batch(&[1, 3], &[], &[1, 0, 1]);
    let lists = batch(&[1, 2, 3], &[0, 1, 0, 0], &[1, 1, 0, 1]);
    for (column, from, expected) in [
        (0, &full, batch(&[3, 2, 1, 3], &[], &[1; 4])),
        (0, &sparse, batch(&[3, 1, 3], &[], &[1, 0, 1, 1])),
        (
            1,
            &lists,
            batch(&[3, 1, 2, 3], &[0, 0, 0, 1, 0], &[1, 0, 1, 1, 1]),
        ),
    ] {
        assert_eq!(pick(column, from, &[2, 1, 0, 2]).unwrap(), expected);
        assert!(pick(column, from, &[3]).is_err());
    }
    assert!(pick(1, &full, &[]).is_err());
}

#[test]
fn chosen_rows_count_from_the_start_of_the_file() {
    use parqodec::{RowSelection, Values};
    use parqodec_records::{BatchSource, parse_predicate};

    let numbers = Vec::from_iter(0..100_i64);
    let options = WriteOptions::new().row_group_rows(20).page_rows(6);
    let file = super::write(SCHEMA, &options, &[BatchRef::new(&numbers[..]); 2]);
    let read = |selection: &Selection| {
        let mut source = FileBatches::new(&file, selection).unwrap().batch_rows(3);
        let (mut batches, mut read) = (Vec::new(), Vec::new());
        while source.read(&mut batches).unwrap() > 0 {
            let Values::Int64(values) = &batches[1].values else {
                panic!("{batches:?}")
            };
            read.push(values.clone());
        }
        read
    };
    let mut selection = Selection::default();
    selection.rows = Some(RowSelection::from_iter([2..4, 18..22, 65..67, 99..200]));
    let all: [&[i64]; 5] = [&[2, 3, 18], &[19], &[20, 21], &[65, 66], &[99]];
    assert_eq!(read(&selection), all);
    selection.row_groups = Some(vec![0, 2, 3, 4]);
    selection.predicate = Some(parse_predicate("a >= 3 and a != 65", file.schema()).unwrap());
    (selection.skip, selection.limit) = (1, Some(3));
    assert_eq!(read(&selection).concat(), [18, 19, 66]);
}
