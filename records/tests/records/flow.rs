use parqodec::{BatchRef, Reader, WriteOptions, Writer};
use parqodec_records::{FileBatches, Selection, write_file};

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
