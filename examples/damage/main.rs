//! Damages valid files at random, reads each in every way, and fails on a panic, an error without
//! a place, memory that the budget does not get back, or a file that takes too long.
//!
//! ```sh
//! (ulimit -v 2097152; target/release/examples/damage 0 100000 3)
//! ```
//!
//! The arguments are the first seed, the number of files, and optionally the seconds that one may
//! take. Files come from the generator, and a third of them from the folder that `PARQODEC_CORPUS`
//! names, if it is set. A file that fails is saved in the temporary folder.

mod damage;
mod numbers;
mod reading;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use parqodec::{Bytes, ReadOptions, Reader};
use parqodec_tools::generate::Case;

use numbers::Random;
use reading::{is_located, read_in_every_way};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let numbers = env::args().skip(1).map(|number| number.parse().ok());
    let (first, count, patience) = match numbers.collect::<Option<Vec<u64>>>().as_deref() {
        Some(&[first, count]) => (first, count, Duration::MAX),
        Some(&[first, count, seconds]) => (first, count, Duration::from_secs(seconds)),
        _ => return Err("usage: damage FIRST_SEED COUNT [SECONDS]".into()),
    };
    let mut corpus = Vec::new();
    if let Some(folder) = env::var_os("PARQODEC_CORPUS") {
        collect(folder.as_ref(), &mut corpus)?;
    }

    let ((files, inbox), (outbox, outcomes)) = (mpsc::channel(), mpsc::channel());
    thread::spawn(move || {
        (inbox.iter()).try_for_each(|(file, checks)| outbox.send(judge(file, checks)))
    });
    let (mut tally, mut slowest) = (BTreeMap::<_, u64>::new(), (Duration::ZERO, first));
    for seed in (first..).take(count as usize) {
        let mut random = Random(seed);
        let (way, file) = make(&corpus, &mut random)?;
        let start = Instant::now();
        files.send((file.clone(), random.below(10) == 0))?;
        let outcome = outcomes
            .recv_timeout(patience)
            .unwrap_or_else(|error| match error {
                RecvTimeoutError::Timeout => Err(format!("not done after {patience:?}")),
                RecvTimeoutError::Disconnected => Err("a panic".to_owned()),
            });
        slowest = slowest.max((start.elapsed(), seed));
        match outcome {
            Ok(outcome) => *tally.entry((way, outcome)).or_default() += 1,
            Err(fault) => {
                let path = env::temp_dir().join(format!("damaged-{seed}.parquet"));
                fs::write(&path, file)?;
                return Err(
                    format!("seed {seed} ({way}), saved as {}: {fault}", path.display()).into(),
                );
            }
        }
    }
    for ((way, outcome), files) in tally {
        println!("{way:14}{outcome:16}{files:8}");
    }
    println!(
        "{count} files, with {} of the corpus to draw on",
        corpus.len()
    );
    println!("the slowest took {:.3?} (seed {})", slowest.0, slowest.1);
    Ok(())
}

/// Adds the files under `path` that read without an error in a modest budget.
fn collect(path: &Path, corpus: &mut Vec<Bytes>) -> Result<()> {
    if path.is_dir() {
        let entries = path.read_dir()?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<Result<Vec<_>>>()?;
        paths.sort();
        return paths.iter().try_for_each(|path| collect(path, corpus));
    }
    if path
        .extension()
        .is_some_and(|extension| extension == "parquet")
    {
        let (file, mut options) = (Bytes::from(fs::read(path)?), ReadOptions::default());
        options.memory = parqodec::Budget::new(256 << 20);
        if read_in_every_way(Reader::new(file.clone(), options)).is_empty() {
            corpus.push(file);
        }
    }
    Ok(())
}

/// A file that is damaged once or a few times, and the first way in which it is.
fn make(corpus: &[Bytes], random: &mut Random) -> Result<(&'static str, Bytes)> {
    let mut file = match random.pick(corpus).filter(|_| random.below(3) == 0) {
        Some(file) => file.to_vec(),
        None => Case::from_seed(random.next()).file()?,
    };
    let (mut ways, wanted) = (Vec::new(), [1, 1, 2, 3][random.below(4)]);
    while ways.len() < wanted {
        let (way, damage) = damage::WAYS[random.below(damage::WAYS.len())];
        if let Some(damaged) = damage(&file, random).filter(|damaged| *damaged != file) {
            file = damaged;
            ways.push(way);
        }
    }
    Ok((ways[0], file.into()))
}

/// The kind of the first error, or what is wrong with how the file was read.
fn judge(file: Bytes, verify_checksums: bool) -> std::result::Result<String, String> {
    let mut options = ReadOptions::default();
    options.verify_checksums = verify_checksums;
    let budget = options.memory.clone();
    let opened = Reader::new(file.clone(), options);
    let when = if opened.is_ok() { "" } else { " at open" };
    let errors = read_in_every_way(opened);
    if let Some(error) = errors.iter().find(|error| !is_located(error, &file)) {
        return Err(format!("an error without a place: {error}"));
    }
    match (budget.used(), errors.first()) {
        (0, None) => Ok("values".to_owned()),
        (0, Some(error)) => Ok(format!("{:?}{when}", error.kind())),
        (used, _) => Err(format!("{used} bytes of the budget were not given back")),
    }
}
