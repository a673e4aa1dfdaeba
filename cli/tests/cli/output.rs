//! What `-o` may and may not touch.

use std::fs;

use crate::{Place, ROWS};

#[test]
fn an_existing_output_needs_force() {
    let place = Place::new();
    fs::write(place.path("out"), "old").unwrap();
    place.fails(
        "rewrite in.parquet -o out",
        2,
        "out: the output exists; pass --force",
    );
    assert_eq!(place.read("out"), b"old");
    place.ok("rewrite in.parquet -o out --force");
    assert_eq!(place.ok("cat out --format jsonl"), ROWS);
    assert_eq!(place.files(), ["in.parquet", "out"]);
}

#[test]
fn the_input_is_never_the_output() {
    let place = Place::new();
    let before = place.read("in.parquet");
    let mut names = vec!["in.parquet", "./in.parquet", "hard"];
    fs::hard_link(place.path("in.parquet"), place.path("hard")).unwrap();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("in.parquet", place.path("soft")).unwrap();
        names.push("soft");
    }
    for name in names {
        for (input, output) in [("in.parquet", name), (name, "in.parquet")] {
            let arguments = format!("rewrite {input} -o {output} --force --compression zstd");
            place.fails(&arguments, 2, "the output is the input");
        }
    }
    assert_eq!(place.read("in.parquet"), before);
}

#[test]
fn a_failure_leaves_nothing_behind() {
    let place = Place::new();
    place.damage_title();
    fs::write(place.path("old"), "old").unwrap();
    place.fails(
        "rewrite in.parquet -o new --reencode",
        1,
        "in.parquet: checksum",
    );
    place.fails(
        "rewrite in.parquet -o old --reencode --force",
        1,
        "in.parquet: checksum",
    );
    assert_eq!(place.files(), ["in.parquet", "old"]);
    assert_eq!(place.read("old"), b"old");
}

#[test]
fn an_unusable_output_is_named() {
    let place = Place::new();
    place.fails(
        "rewrite in.parquet -o nowhere/out",
        1,
        "nowhere/out: cannot write",
    );
    fs::create_dir(place.path("folder")).unwrap();
    place.fails(
        "rewrite in.parquet -o folder --force",
        2,
        "not a regular file",
    );
    assert_eq!(place.files(), ["folder", "in.parquet"]);
}

#[test]
#[cfg(unix)]
fn a_new_file_has_ordinary_permissions_and_a_replaced_one_keeps_its_own() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let place = Place::new();
    let permissions = |name| fs::metadata(place.path(name)).unwrap().permissions();
    place.ok("rewrite in.parquet -o new");
    assert_eq!(permissions("new"), permissions("in.parquet"));

    fs::write(place.path("private"), "old").unwrap();
    fs::set_permissions(place.path("private"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("private", place.path("link")).unwrap();
    place.ok("rewrite in.parquet -o link --force");
    assert!(place.path("link").is_symlink());
    assert_eq!(place.read("private"), place.read("new"));
    assert_eq!(permissions("private").mode() & 0o777, 0o600);
}
