//! Tests every seed, then shrinks one failure for each cause.

use std::ops::RangeInclusive;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use parqodec::Result;

use super::worker::Worker;
use super::{Cause, Failure, ReaderCommand, Report};
use crate::generate::{Feature, Features, Generator};

/// Causes beyond these are reported as they were generated.
const MOST_SHRUNK: usize = 60;

/// What [`conform`] runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConformOptions {
    /// The source of the files.
    pub generator: Generator,
    /// One file for each. 0 to 199 by default, which has every feature.
    pub seeds: RangeInclusive<u64>,
    /// The readers to run at once. The report does not depend on it. 1 by default.
    pub threads: usize,
    /// The time for one file, with that for starting the reader. 10 seconds by default.
    pub timeout: Duration,
    /// The most runs of the reader for shrinking one cause. 200 by default.
    pub shrink_tries: usize,
    /// Set this from any thread to stop the readers and fail with an I/O error. They are in
    /// process groups of their own, which a terminal's Ctrl-C does not reach.
    pub interrupted: Arc<AtomicBool>,
}

impl Default for ConformOptions {
    fn default() -> Self {
        Self {
            generator: Generator::new(),
            seeds: 0..=199,
            threads: 1,
            timeout: Duration::from_secs(10),
            shrink_tries: 200,
            interrupted: Arc::default(),
        }
    }
}

struct Outcome {
    seed: u64,
    features: Features,
    rows: usize,
    failure: Option<Failure>,
}

/// Has `reader` read generated files, and compares the rows that it prints with the right ones.
///
/// A reader's failures are in the report. This fails only if the reader cannot be started, a
/// temporary file cannot be written, or the run is interrupted.
pub fn conform(reader: &ReaderCommand, options: &ConformOptions) -> Result<Report> {
    let count = options.seeds.clone().take(options.threads.max(1));
    let workers = count.map(|_| Worker::new(reader, options));
    let mut workers = workers.collect::<Result<Vec<_>>>()?;
    let mut outcomes = share(&mut workers, options.seeds.clone(), |worker, seed| {
        let case = options.generator.case(seed);
        Ok(Outcome {
            seed,
            features: case.features(),
            rows: case.rows.len(),
            failure: worker.test(&case)?,
        })
    })?;
    outcomes.sort_by_key(|outcome| (outcome.features.len(), outcome.rows));
    let mut causes = find_causes(&outcomes, &mut workers, options)?;
    causes.sort_by_key(|cause| (cause.features.len(), cause.features));
    let passed = |outcome: &Outcome| match outcome.failure {
        // Printing nothing proves nothing about the types and encodings of a file without rows.
        None if outcome.rows == 0 => {
            let proven = Features::of(&[Feature::EmptyFile, Feature::EmptyRowGroups]);
            (outcome.features & proven, true)
        }
        ref failure => (outcome.features, failure.is_none()),
    };
    Ok(Report::new(
        &Vec::from_iter(outcomes.iter().map(passed)),
        causes,
    ))
}

fn find_causes(
    outcomes: &[Outcome],
    workers: &mut [Worker<'_>],
    options: &ConformOptions,
) -> Result<Vec<Cause>> {
    let failures = outcomes
        .iter()
        .filter_map(|o| Some((o, o.failure.as_ref()?)));
    let (mut pending, mut causes) = (Vec::from_iter(failures), Vec::<Cause>::new());
    let explains = |cause: &Cause, (outcome, failure): &(&Outcome, &Failure)| {
        cause.failure.verdict == failure.verdict && outcome.features.contains(cause.features)
    };
    while !pending.is_empty() {
        // Each thread shrinks a failure. One that an earlier cause turns out to explain is dropped.
        let (tries, width) = match MOST_SHRUNK.saturating_sub(causes.len()) {
            0 => (0, 1),
            left => (options.shrink_tries, left.min(workers.len())),
        };
        let wave = pending.iter().take(width);
        let found = share(workers, wave, |worker, &(outcome, failure)| {
            let case = options.generator.case(outcome.seed);
            let (case, failure) = worker.shrink(case, failure.clone(), tries)?;
            let cause = Cause {
                features: case.features(),
                case,
                failure,
                seeds: Vec::new(),
            };
            Ok((outcome.seed, cause))
        })?;
        for (seed, mut cause) in found {
            if pending.first().is_some_and(|first| first.0.seed == seed) {
                let explained = pending.extract_if(.., |failure| explains(&cause, failure));
                cause.seeds = explained.map(|failure| failure.0.seed).collect();
                causes.push(cause);
            }
        }
    }
    Ok(causes)
}

/// Does the `jobs` on a thread for each worker, and returns the results in the jobs' order.
fn share<'a, Job, T: Send>(
    workers: &mut [Worker<'a>],
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(&mut Worker<'a>, Job) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (jobs, failed) = (Mutex::new(jobs.enumerate()), AtomicBool::new(false));
    let next = || (jobs.lock().ok()?.next()).filter(|_| !failed.load(Ordering::Relaxed));
    let run = |worker: &mut Worker<'a>| {
        let results = std::iter::from_fn(next).map(|(index, job)| Ok((index, work(worker, job)?)));
        let results: Result<Vec<_>> = results.collect();
        results.inspect_err(|_| failed.store(true, Ordering::Relaxed))
    };
    let mut all = Vec::new();
    thread::scope(|scope| {
        let spawn = |worker| thread::Builder::new().spawn_scoped(scope, || run(worker));
        for thread in Vec::from_iter(workers.iter_mut().map(spawn)) {
            all.extend(
                thread?
                    .join()
                    .unwrap_or_else(|panic| resume_unwind(panic))?,
            );
        }
        Ok::<_, parqodec::Error>(())
    })?;
    all.sort_by_key(|result| result.0);
    Ok(all.into_iter().map(|result| result.1).collect())
}
