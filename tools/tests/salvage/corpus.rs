//! Other writers' files, whose habits must not be taken for damage.

use std::path::PathBuf;
use std::{env, fs};

use crate::*;

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn readable_files_lose_nothing_and_cut_ones_gain_nothing() {
    let corpus = PathBuf::from(env::var_os("PARQODEC_CORPUS").expect("PARQODEC_CORPUS is not set"));
    let folders =
        ["quirks", "parquet-testing/data"].map(|folder| corpus.join(folder).read_dir().unwrap());
    let (mut checked, mut rebuilt, mut failures) = (0, 0, Vec::new());
    for path in folders
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
    {
        // That one holds gigabytes.
        let file = fs::read(&path)
            .ok()
            .filter(|_| !path.ends_with("large_string_map.brotli.parquet"));
        let Some((file, reader)) =
            file.and_then(|file| Some((file.clone(), Reader::from_bytes(file).ok()?)))
        else {
            continue;
        };
        let Ok(original) = rows_of(&reader, 0..reader.schema().columns().len()) else {
            continue;
        };
        let losses = try_salvage(&file, None, &[])
            .unwrap()
            .check(&original)
            .report
            .losses;
        failures.extend(losses.first().map(|loss| format!("{path:?}: {loss:?}")));
        match try_salvage(
            &file[..footer_start(&file)],
            Some(&Template::like(&reader)),
            &[],
        ) {
            Ok(outcome) => {
                rebuilt += usize::from(outcome.check(&original).report.rows_kept == reader.rows())
            }
            Err(error) => failures.push(format!("{path:?} without its footer: {error}")),
        }
        checked += 1;
    }
    println!("{checked} files, of which {rebuilt} come back whole without their footer");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(checked > 90 && rebuilt > 60);
}
