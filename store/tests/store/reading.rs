use std::io::ErrorKind;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use parqodec::plan::Plan;
use parqodec::{Batch, ReadOptions, Reader, Result, Source, Values, WriteOptions};
use parqodec_store::{Location, StoreOptions};

use crate::watched::Watched;
use crate::{numbers, put};

fn open(location: &Location) -> Reader {
    Reader::new(location.open().unwrap(), ReadOptions::default()).unwrap()
}

/// Reads the first `rows` rows of `columns` in step, as rows are assembled.
fn read(file: &Reader, columns: &[usize], rows: i64) -> Result<()> {
    let mut readers = Vec::from_iter(columns.iter().map(|&column| file.column(column).unwrap()));
    let mut batch = Batch::new();
    for first in (0..rows).step_by(1000) {
        let expected = Values::Int64(Vec::from_iter(first..rows.min(first + 1000)));
        for reader in &mut readers {
            reader.read(expected.len(), &mut batch)?;
            assert_eq!(batch.values, expected);
        }
    }
    Ok(())
}

fn announce(file: &Reader, columns: &[usize]) {
    file.announce(|plan| plan.add_row_groups(file, file.row_groups(), columns));
}

#[test]
fn opening_takes_at_most_two_requests() {
    let (store, location) = Watched::start();
    put(&location, &numbers(2, 400_000, WriteOptions::new()));
    open(&location);
    assert_eq!(store.traffic(), (1, 128 << 10));
    store.refuses_suffixes.store(true, Relaxed);
    open(&location);
    assert_eq!(store.traffic(), (2, 2 << 20));

    // A footer of many blocks.
    let (store, location) = Watched::start();
    put(
        &location,
        &numbers(100, 60, WriteOptions::new().row_group_rows(1)),
    );
    let mut options = StoreOptions::default();
    options.cache = 1 << 20;
    assert!(open(&location.with_options(options)).footer().bytes().len() > 400_000);
    assert_eq!(store.traffic().0, 2);
}

#[test]
fn reads_take_few_requests_and_little_else() {
    let (store, location) = Watched::start();
    let file = numbers(
        8,
        400_000,
        WriteOptions::new().page_rows(1000).row_group_rows(100_000),
    );
    put(&location, &file);
    let (size, all) = (file.len() as u64, Vec::from_iter(0..8));
    let traffic = |columns: &[usize], rows, is_announced| {
        let file = open(&location);
        store.traffic();
        announce(&file, if is_announced { columns } else { &[] });
        read(&file, columns, rows).unwrap();
        store.traffic()
    };
    for (columns, rows, is_announced, most_requests, most_bytes) in [
        (&all[..], 400_000, true, 7, size),
        (&[3], 400_000, true, 4, size / 8 + 5000),
        (&all, 10, false, 8, 8 << 16),
        // There are 3200 pages.
        (&all, 400_000, false, 250, size),
    ] {
        let (requests, bytes) = traffic(columns, rows, is_announced);
        assert!(
            requests <= most_requests && bytes <= most_bytes,
            "{requests}, {bytes}"
        );
    }
}

#[test]
fn tiny_chunks_come_many_at_a_time_even_unannounced() {
    let (store, location) = Watched::start();
    put(
        &location,
        &numbers(5, 100_000, WriteOptions::new().row_group_rows(100)),
    );
    read(&open(&location), &[0, 1, 2, 3, 4], 100_000).unwrap();
    let (requests, _) = store.traffic();
    assert!(requests < 20, "{requests}");
}

#[test]
fn a_cache_that_is_too_small_does_not_multiply_the_bytes() {
    let (store, location) = Watched::start();
    let file = numbers(40, 60_000, WriteOptions::new().page_rows(2000));
    put(&location, &file);
    let mut options = StoreOptions::default();
    options.cache = 2 << 20;
    let (reader, all) = (open(&location.with_options(options)), Vec::from_iter(0..40));
    announce(&reader, &all);
    read(&reader, &all, 60_000).unwrap();
    let (_, bytes) = store.traffic();
    assert!(bytes < 3 * file.len() as u64, "{bytes} of {}", file.len());
}

#[test]
fn any_reads_from_any_threads_give_the_right_bytes() {
    let (_, location) = Watched::start();
    let file = numbers(1, 300_000, WriteOptions::new());
    put(&location, &file);
    for (cache, largest) in [(0, 20_000), (1 << 20, 0x10000), (u64::MAX, u64::MAX)] {
        let mut options = StoreOptions::default();
        (options.cache, options.coalescing.largest) = (cache, largest);
        let object = location.clone().with_options(options).open().unwrap();
        let work = |mut seed: u64| {
            let mut range = || {
                seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                let start = (seed >> 33) % file.len() as u64;
                start..(start + (((seed >> 12) % 400_000) >> (seed >> 60))).min(file.len() as u64)
            };
            for _ in 0..100 {
                let plan = Plan::from_iter([range(), range(), u64::MAX - 9..u64::MAX]);
                object.announce(&|| plan.clone());
                let range = range();
                let expected = file.read(range.clone(), Vec::new()).unwrap();
                assert!(object.read(range, vec![1; 9]).unwrap() == expected);
            }
        };
        thread::scope(|scope| (0..3).for_each(|seed| drop(scope.spawn(move || work(seed)))));
        assert!(object.read(0..file.len() as u64 + 1, Vec::new()).is_err());
    }
}

#[test]
fn a_replaced_object_is_an_error() {
    let file = numbers(1, 100_000, WriteOptions::new());
    for ignores_conditions in [false, true] {
        let (store, location) = Watched::start();
        store.ignores_conditions.store(ignores_conditions, Relaxed);
        put(&location, &file);
        let reader = open(&location);
        put(&location, &file);
        let error = read(&reader, &[0], 10).unwrap_err();
        assert_eq!(
            error.cause(),
            "the object was replaced while it was being read"
        );
    }
}

#[test]
fn a_silent_server_is_an_error_that_can_pass() {
    let (store, location) = Watched::start();
    put(&location, &numbers(1, 100_000, WriteOptions::new()));
    let mut options = StoreOptions::default();
    options.patience = Duration::from_millis(20);
    let location = location.with_options(options);
    let reader = open(&location);
    store.is_silent.store(true, Relaxed);
    assert_eq!(location.open().unwrap_err().kind(), ErrorKind::TimedOut);
    let error = read(&reader, &[0], 10).unwrap_err();
    assert_eq!(error.cause(), "the server has not answered for 20ms");
    store.is_silent.store(false, Relaxed);
    read(&reader, &[0], 10).unwrap();
}

#[test]
fn everything_works_inside_a_runtime() {
    use tokio::runtime::Builder;
    for mut builder in [Builder::new_current_thread(), Builder::new_multi_thread()] {
        let runtime = builder.build().unwrap();
        let task = runtime.spawn(async {
            let (_, location) = Watched::start();
            put(&location, &numbers(1, 1_200_000, WriteOptions::new()));
            read(&open(&location), &[0], 100_000)
        });
        runtime.block_on(task).unwrap().unwrap();
    }
}

#[test]
fn a_pinned_location_opens_only_its_version() {
    let (_, location) = Watched::start();
    put(&location, b"old");
    let pinned = location.open().unwrap().pinned();
    assert_eq!(pinned.open().unwrap().read(0..3, vec![]).unwrap(), "old");
    put(&location, b"new");
    let error = pinned.open().unwrap_err();
    assert!(error.to_string().contains("was replaced"), "{error}");
}
