//! Interleaved rounds, so that a noisy moment hurts every contender alike.

use std::hint::black_box;
use std::thread;
use std::time::{Duration, Instant};

use crate::Result;
use crate::arguments::{Common, Contender};

/// A turn repeats its work for at least this long, so that short work runs with warm caches.
const TURN: Duration = Duration::from_millis(5);
/// Work this short gets every round, however far behind it is.
const CHEAP: Duration = Duration::from_millis(30);

/// One run: its time, and the bytes that it reports.
pub struct Lap(pub Duration, pub Option<usize>);

impl Lap {
    /// Times `work`, but not the dropping of its result.
    pub fn of<T>(work: impl FnOnce() -> Result<T>) -> Result<Self> {
        let start = Instant::now();
        let _result = black_box(work()?);
        Ok(Self(start.elapsed(), None))
    }
}

/// Runs `work` once for each of `inputs`, all at the same time, and returns the slowest lap.
pub fn side_by_side<T: Send>(
    inputs: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<Lap> + Sync,
) -> Result<Lap> {
    let mut slowest = Duration::ZERO;
    thread::scope(|scope| {
        let start = |input| scope.spawn(|| work(input));
        for job in Vec::from_iter(inputs.into_iter().map(start)) {
            slowest = slowest.max(job.join().map_err(|_| "a thread panicked")??.0);
        }
        Ok(Lap(slowest, None))
    })
}

/// The best that a contender did at one setting.
#[derive(Clone)]
pub struct Outcome {
    pub contender: Contender,
    pub setting: Option<String>,
    pub best: Duration,
    pub rounds: usize,
    pub bytes: Option<usize>,
}

struct Entry<'a> {
    outcome: Outcome,
    work: Box<dyn FnMut() -> Result<Lap> + 'a>,
}

impl Entry<'_> {
    fn take_turn(&mut self, length: Duration) -> Result<()> {
        let start = Instant::now();
        self.outcome.rounds += 1;
        loop {
            let Lap(time, bytes) = (self.work)()?;
            self.outcome.best = self.outcome.best.min(time);
            self.outcome.bytes = bytes;
            if start.elapsed() >= length {
                return Ok(());
            }
        }
    }
}

pub struct Race<'a> {
    common: &'a Common,
    entries: Vec<Entry<'a>>,
}

impl<'a> Race<'a> {
    pub fn new(common: &'a Common) -> Self {
        let entries = Vec::new();
        Self { common, entries }
    }

    /// Enters a contender, if it is wanted. It may enter again with another setting.
    pub fn enter(
        &mut self,
        contender: Contender,
        setting: Option<String>,
        work: impl FnMut() -> Result<Lap> + 'a,
    ) {
        if self.common.wants(contender) {
            let outcome = Outcome {
                contender,
                setting,
                best: Duration::MAX,
                rounds: 0,
                bytes: None,
            };
            let work = Box::new(work);
            self.entries.push(Entry { outcome, work });
        }
    }

    /// Runs the rounds, and returns each contender's best setting.
    pub fn run(mut self) -> Result<Vec<Outcome>> {
        let (rounds, turn) = match self.common.loop_seconds {
            Some(seconds) => (1, Duration::from_secs(seconds)),
            None => (self.common.rounds.get(), TURN),
        };
        for round in 0..rounds {
            for index in 0..self.entries.len() {
                if self.is_in_contention(&self.entries[index].outcome, round) {
                    self.entries[index].take_turn(turn)?;
                }
            }
        }
        let mut winners = Vec::<Outcome>::new();
        for outcome in self.outcomes() {
            match winners
                .iter_mut()
                .find(|winner| winner.contender == outcome.contender)
            {
                Some(winner) if outcome.best < winner.best => *winner = outcome.clone(),
                Some(_) => {}
                None => winners.push(outcome.clone()),
            }
        }
        Ok(winners)
    }

    /// A peer that is far behind gets no more rounds, and tries no more settings.
    fn is_in_contention(&self, outcome: &Outcome, round: usize) -> bool {
        let peers = || {
            self.outcomes()
                .filter(|other| other.contender.is_peer() && other.rounds > 0)
        };
        let stands_in = |other: &&Outcome| match outcome.rounds {
            0 => other.contender == outcome.contender,
            _ => std::ptr::eq(*other, outcome),
        };
        let Some(time) = peers().filter(stands_in).map(|other| other.best).min() else {
            return true;
        };
        let elsewhere = self.common.peer_micros.map(Duration::from_micros);
        let fastest = peers()
            .map(|other| other.best)
            .chain(elsewhere)
            .fold(time, Duration::min);
        time <= CHEAP.max(fastest.mul_f64(if round < 2 { 1.5 } else { 1.2 }))
    }

    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.entries.iter().map(|entry| &entry.outcome)
    }
}
