//! Each change on generated files, and on real ones.

use std::path::{Path, PathBuf};

use parqodec::{Bytes, ErrorKind, Reader, StatisticsLevel};
use parqodec_records::Selection;
use parqodec_tools::generate::Case;
use parqodec_tools::rewrite::{PartSize, RewriteOptions, concat, rewrite};
use parqodec_tools::verify::{VerifyOptions, verify};

use crate::{bodies, group_rows, json, json_of, parts, sound, with};

struct Subject {
    /// A plain copy, which has shed what no copy keeps, and then stands for the source.
    plain: Reader,
    source: Reader,
    rows: String,
    is_valid: bool,
    seed: usize,
}

impl Subject {
    fn new(file: Bytes, seed: usize) -> parqodec::Result<Self> {
        let source = Reader::from_bytes(file)?;
        let copy = Bytes::from(rewrite(&source, Vec::new(), &RewriteOptions::default())?.sink);
        let plain = Reader::from_bytes(copy.clone())?;
        Ok(Self {
            rows: json_of(&plain, &Selection::default())?,
            is_valid: verify(copy, &VerifyOptions::default())?.is_valid(),
            plain,
            source,
            seed,
        })
    }

    fn columns(&self) -> std::ops::Range<usize> {
        0..self.source.schema().columns().len()
    }

    fn open(&self, file: Vec<u8>) -> Reader {
        match self.is_valid {
            true => sound(file),
            false => Reader::from_bytes(file).unwrap(),
        }
    }

    fn changed(&self, set: impl FnOnce(&mut RewriteOptions)) -> Reader {
        self.open(rewrite(&self.source, Vec::new(), &with(set)).unwrap().sink)
    }

    /// `None` if the change is refused.
    fn projected(&self, set: impl FnOnce(&mut RewriteOptions)) -> Option<Reader> {
        match rewrite(&self.source, Vec::new(), &with(set)) {
            Err(error) if error.kind() == ErrorKind::InvalidInput => None,
            result => Some(self.open(result.unwrap().sink)),
        }
    }

    fn drop_columns(&self) -> bool {
        let stays = |column: &usize| (column * 7 + self.seed) % 5 > 1;
        let (kept, dropped): (Vec<_>, Vec<_>) = self.columns().partition(stays);
        let drop = dropped.into_iter().map(Into::into).collect();
        let Some(copy) = self.projected(|options| options.drop = drop) else {
            return false;
        };
        for (position, &column) in kept.iter().enumerate() {
            assert!(bodies(&copy, position) == bodies(&self.plain, column));
        }
        let mut selection = Selection::default();
        selection.columns = Some(kept);
        assert_eq!(json(&copy), json_of(&self.plain, &selection).unwrap());
        true
    }

    fn rename(&self) -> bool {
        let index = self.seed % self.columns().len();
        let mut path = Vec::from_iter(self.source.schema().columns()[index].path().names());
        let depth = self.seed / 3 % path.len();
        let quote = |name: &&str| format!("\"{}\"", name.replace('\\', r"\\").replace('"', "\\\""));
        let old = Vec::from_iter(path[..=depth].iter().map(quote)).join(".");
        let renaming = (old.as_str().into(), "renamed".to_owned());
        let Some(copy) = self.projected(|options| options.rename.push(renaming)) else {
            return false;
        };
        path[depth] = "renamed";
        let names = Vec::from_iter(copy.schema().columns()[index].path().names());
        // The repeated group of an old list may have to be called `array` to stay its element.
        assert!(
            names
                .iter()
                .zip(path)
                .all(|(&new, old)| new == old || new == "array")
        );
        assert!(
            self.columns()
                .all(|column| bodies(&copy, column) == bodies(&self.plain, column))
        );
        true
    }

    fn describe(&self) {
        let described = self.changed(|options| {
            options.statistics.all = Some(StatisticsLevel::All);
            (options.bloom_filter.all, options.checksums) = (Some(0.01), true);
        });
        assert_eq!(json(&described), self.rows);
        let encoded = self.changed(|options| {
            (options.statistics.all, options.reencode) = (Some(StatisticsLevel::All), true);
            options.bloom_filter.all = Some(0.01);
        });
        for column in self.columns() {
            let is_flat = described.schema().columns()[column].max_repetition_level() == 0;
            let has_pages = bodies(&described, column) == bodies(&self.plain, column);
            assert!(has_pages || !is_flat);
            for group in described.row_groups() {
                let [ours, theirs] =
                    [&described, &encoded].map(|file| file.chunk(group, column).unwrap());
                // Equal decimals can differ in their bytes, so `verify` has judged the bounds.
                let facts = |chunk: &parqodec::Chunk| {
                    let summary = chunk.summary().unwrap();
                    (
                        summary.bounds.is_some(),
                        summary.null_count,
                        summary.nan_count,
                    )
                };
                assert_eq!(facts(&ours), facts(&theirs));
                assert!(ours.offset_index().unwrap().is_some());
                assert!(
                    ours.pages()
                        .unwrap()
                        .all(|page| page.unwrap().header.crc.is_some())
                );
                assert_eq!(
                    ours.bloom_filter_bytes().unwrap().is_some(),
                    theirs.bloom_filter_bytes().unwrap().is_some()
                );
            }
        }
        assert_eq!(
            json(&self.changed(|options| options.page_index = true)),
            self.rows
        );
    }

    fn regroup(&self) {
        let rows = self.source.rows() as usize;
        let each = rows / (1 + self.seed % 4) + 1;
        let copy =
            self.changed(|options| (options.row_group_rows, options.threads) = (Some(each), 2));
        let expected = (0..rows)
            .step_by(each)
            .map(|start| each.min(rows - start) as i64);
        assert_eq!(
            (json(&copy), group_rows(&copy)),
            (self.rows.clone(), expected.collect())
        );
        let size = self.source.size() as usize / 4;
        assert_eq!(
            json(&self.changed(|options| options.row_group_size = Some(size))),
            self.rows
        );
    }

    fn split_and_join(&self) {
        let size = [
            PartSize::RowGroups(1),
            PartSize::Rows(self.source.rows() / 3 + 1),
            PartSize::Bytes(self.source.size() / 4),
        ][self.seed % 3];
        let options = RewriteOptions::default();
        let parts = parts(&self.source, size, &options)
            .into_iter()
            .map(|part| Ok(self.open(part)));
        assert_eq!(
            json(&self.open(concat(parts, Vec::new(), &options).unwrap().sink)),
            self.rows
        );

        let twice = [Ok(self.source.clone()), Ok(self.source.clone())];
        let twice = self.open(concat(twice, Vec::new(), &options).unwrap().sink);
        for column in self.columns() {
            let once = bodies(&self.plain, column);
            assert!(bodies(&twice, column) == [once.clone(), once].concat());
        }
    }

    /// Whether dropping and renaming were possible.
    fn check(&self) -> [bool; 2] {
        self.describe();
        self.regroup();
        self.split_and_join();
        [self.drop_columns(), self.rename()]
    }
}

#[test]
fn generated_files_take_every_change() {
    let mut done = [0; 2];
    for seed in (0..500).step_by(7) {
        eprintln!("seed {seed}");
        let case = Case::from_seed(seed);
        let subject = Subject::new(case.file().unwrap().into(), seed as usize).unwrap();
        assert!(subject.is_valid);
        if subject.plain.schema() == subject.source.schema() {
            assert_eq!(subject.rows, case.expected_rows().unwrap());
        }
        for (count, is_done) in done.iter_mut().zip(subject.check()) {
            *count += usize::from(is_done);
        }
    }
    assert!(done[0] > 30 && done[1] > 50, "{done:?}");
}

pub(crate) fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut found = Vec::from_iter(paths.flat_map(|path| {
        if path.is_dir() {
            files(&path)
        } else {
            vec![path]
        }
    }));
    found.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "parquet")
    });
    found.sort();
    found
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn real_files_take_every_change() {
    let corpus = std::env::var_os("PARQODEC_CORPUS").expect("PARQODEC_CORPUS is not set");
    let mut checked = 0;
    // The keys of that map have 1 GiB each.
    let is_small = |path: &&PathBuf| !path.to_str().unwrap().contains("large_string_map");
    for (seed, path) in files(corpus.as_ref()).iter().filter(is_small).enumerate() {
        eprintln!("{}", path.display());
        // Some have wrong checksums or invalid Variants.
        if let Ok(subject) = Subject::new(std::fs::read(path).unwrap().into(), seed) {
            subject.check();
            checked += 1;
        }
    }
    assert!(checked > 200, "only {checked} files");
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    for seed in 200..230 {
        let file = Reader::from_bytes(Case::from_seed(seed).file().unwrap()).unwrap();
        let [one, three] = [1, 3].map(|threads| {
            let options =
                with(|options| (options.row_group_size, options.threads) = (Some(500), threads));
            rewrite(&file, Vec::new(), &options).unwrap().sink
        });
        assert!(one == three);
    }
}
