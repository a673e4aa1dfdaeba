use std::sync::Arc;
use std::{fs, io};

use parqodec_store::object_store::memory::InMemory;
use parqodec_store::{Entry, Folder, Location};

const FILES: [(&str, &str); 4] = [
    ("a/deep/x", "one"),
    ("a/empty", ""),
    ("b/y", "three"),
    ("top", "4"),
];

fn names(files: io::Result<Vec<Entry>>) -> Vec<String> {
    files.unwrap().into_iter().map(|file| file.name).collect()
}

fn local() -> (tempfile::TempDir, Folder) {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in FILES {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let folder = Folder::new(root.path()).unwrap();
    (root, folder)
}

fn remote() -> Folder {
    let root = Location::new(Arc::new(InMemory::new()), "root".into());
    // `b` marks a folder.
    for (name, text) in FILES.into_iter().chain([("b", "")]) {
        super::put(&root.child(name).unwrap(), text.as_bytes());
    }
    root.into()
}

#[test]
fn a_disk_and_a_store_look_alike() {
    let (_root, local) = local();
    for folder in [local, remote()] {
        assert_eq!(names(folder.files()), FILES.map(|(name, _)| name));
        assert_eq!(folder.folders().unwrap(), ["a", "b"]);
        let some = folder.files_where(|name, is_folder| !(is_folder && name == "a"));
        assert_eq!(names(some), ["b/y", "top"]);
        let mut all = folder.names_where(|_, _| true).unwrap();
        all.sort();
        assert_eq!(all, FILES.map(|(name, _)| name));
        let below = folder.child("a").unwrap();
        assert_eq!(names(below.files()), ["deep/x", "empty"]);
        for (name, text) in FILES {
            let size = folder.open(name).unwrap().size().unwrap();
            assert_eq!(size, text.len() as u64);
            let stream = folder.read(name).unwrap();
            assert_eq!(io::read_to_string(stream).unwrap(), text);
        }
        let missing = folder.read("b/z").err().unwrap();
        assert_eq!(missing.kind(), io::ErrorKind::NotFound);
        for name in ["../top", "deep/../../top", "/top", "", ".", "deep//x"] {
            let refusal = below.open(name).err().unwrap();
            assert_eq!(refusal.kind(), io::ErrorKind::InvalidInput, "{name}");
        }
    }
}

#[test]
fn an_empty_folder_is_listed() {
    let (root, folder) = local();
    fs::create_dir(root.path().join("aa")).unwrap();
    assert_eq!(folder.folders().unwrap(), ["a", "aa", "b"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_for_ever() {
    let (root, folder) = local();
    let link = |to, name| std::os::unix::fs::symlink(to, root.path().join(name)).unwrap();
    link("../..", "a/deep/up");
    link("b", "c");
    let all = ["a/deep/x", "a/empty", "b/y", "c/y", "top"];
    assert_eq!(names(folder.files()), all);

    link("nowhere", "broken");
    let error = folder.files().unwrap_err().to_string();
    assert!(error.starts_with("broken: "), "{error}");
    let sound = || folder.files_where(|name, _| name != "broken");
    assert_eq!(names(sound()), all);

    link("../a", "b/again");
    let error = sound().unwrap_err().to_string();
    assert!(error.contains("a second time"), "{error}");
}
