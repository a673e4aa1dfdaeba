use std::io::{ErrorKind, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parqodec_store::{Location, StoreOptions};

use crate::put;
use crate::watched::Watched;

/// Parts have ten bytes.
fn start() -> (Arc<Watched>, Location) {
    let (store, location) = Watched::start();
    let mut options = StoreOptions::default();
    options.part_size = 10;
    (store, location.with_options(options))
}

fn count(store: &Watched, event: &str) -> usize {
    let log = store.uploads.log.lock().unwrap();
    log.iter().filter(|&&logged| logged == event).count()
}

#[test]
fn parts_go_up_during_writing_and_the_object_appears_at_the_end() {
    for (size, early_parts, parts) in [(0, 0, 0), (10, 0, 0), (11, 1, 2), (200, 19, 20)] {
        let (store, location) = start();
        let (mut upload, bytes) = (location.create().unwrap(), Vec::from_iter(0..size));
        bytes
            .chunks(7)
            .for_each(|piece| upload.write_all(piece).unwrap());
        assert_eq!(count(&store, "part"), early_parts);
        assert!(!location.exists().unwrap());
        upload.finish().unwrap();
        assert_eq!((count(&store, "part"), count(&store, "abort")), (parts, 0));
        assert_eq!(location.read(200).unwrap(), bytes);
    }
}

#[test]
fn parts_grow_so_that_ten_thousand_are_enough() {
    let (store, location) = start();
    put(&location, &vec![1; 2_000_000]);
    assert!(count(&store, "part") < 10_000);
    assert_eq!(
        location.read(99).unwrap_err().kind(),
        ErrorKind::FileTooLarge
    );
}

#[test]
fn a_dropped_cancelled_or_failed_upload_is_aborted() {
    for ending in ["drop", "cancel", "early failure", "late failure"] {
        let (store, location) = start();
        put(&location, b"old");
        let mut upload = location.replace().unwrap();
        upload.write_all(&[1; 35]).unwrap();
        store
            .uploads
            .fail
            .store(ending.ends_with("failure"), Relaxed);
        match ending {
            "cancel" => upload.canceller().cancel().unwrap(),
            // No more than four parts go unchecked.
            "early failure" => assert!(upload.write_all(&[1; 50]).is_err()),
            _ => {}
        }
        store.uploads.fail.store(ending == "late failure", Relaxed);
        match ending {
            "drop" => drop(upload),
            _ => assert!(upload.finish().is_err()),
        }
        assert_eq!((count(&store, "abort"), count(&store, "complete")), (1, 0));
        assert_eq!(location.read(9).unwrap(), "old");
    }
}

#[test]
fn creating_replaces_nothing() {
    for size in [5, 50] {
        let (_, location) = start();
        let mut upload = location.create().unwrap();
        upload.write_all(&vec![1; size]).unwrap();
        put(&location, b"first");
        assert_eq!(
            upload.finish().unwrap_err().kind(),
            ErrorKind::AlreadyExists
        );
        assert_eq!(
            location.create().unwrap_err().kind(),
            ErrorKind::AlreadyExists
        );
        assert_eq!(location.read(9).unwrap(), "first");
    }
}

#[test]
fn folders_list_their_own_objects_by_their_exact_names() {
    let (_, root) = start();
    for name in ["a/k=x%2Fy/é ?#.txt", "a/b", "ab", "a"] {
        put(&root.child(name).unwrap(), name.as_bytes());
    }
    let folder = root.child("a").unwrap();
    let names = || Vec::from_iter(folder.list().unwrap().into_iter().map(|entry| entry.name));
    assert_eq!(names(), ["b", "k=x%2Fy/é ?#.txt"]);
    for name in names() {
        let child = folder.child(&name).unwrap();
        assert_eq!(child.read(99).unwrap(), format!("a/{name}"));
    }
    let absent = folder.child("c").unwrap().open();
    assert_eq!(absent.unwrap_err().kind(), ErrorKind::NotFound);
    for name in ["../ab", "/ab", "x//y"] {
        assert_eq!(
            folder.child(name).unwrap_err().kind(),
            ErrorKind::InvalidInput
        );
    }
}
