//! Batches for threads, read by whichever of them is free.
//!
//! One reader goes through the file, so the batches and the errors are the same for any number of
//! threads, and one row group is shared as well as many.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

use parqodec::{Budget, Reservation, Result, Values};

use crate::rows::{Batches, Cursor, Load};
use crate::text::{WIDEST, lock};

/// The most batches that wait, and their bytes. Columns tend to reach new pages together, and
/// these keep the other threads busy while one decompresses them.
const MOST_READY: (usize, usize) = (8, 32 << 20);

/// The budget that each thread needs for its batch and what it makes of it to be a small part.
pub(crate) const BUDGET_PER_THREAD: usize = 64 << 20;

pub(crate) struct Supply {
    budget: Budget,
    has_threads: bool,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    /// `None` while a thread reads.
    batches: Option<Box<Batches>>,
    ready: VecDeque<Parcel>,
    /// Written ones, whose memory can be used again.
    spare: Vec<Parcel>,
    last_turn: u64,
    /// Whether nothing may be read before the last batch is written.
    is_paused: bool,
    has_ended: bool,
}

pub(crate) struct Parcel {
    pub(crate) turn: u64,
    pub(crate) load: Load,
    /// How reading it ended.
    pub(crate) outcome: Result<()>,
    /// The column readers count only the batch that they filled last, so it needs this before
    /// they fill another.
    share: Option<Reservation>,
}

impl Supply {
    /// `used` is a load that has been written in turn 0.
    pub(crate) fn new(batches: Batches, used: Load, has_threads: bool) -> Self {
        Self {
            budget: batches.reader.options().memory.clone(),
            has_threads,
            state: Mutex::new(State {
                batches: Some(Box::new(batches)),
                ready: VecDeque::new(),
                spare: vec![Parcel::new(used)],
                last_turn: 0,
                is_paused: false,
                has_ended: false,
            }),
            changed: Condvar::new(),
        }
    }

    /// The next batch, if there is one. `has_work` is called when another thread could be of use.
    pub(crate) fn take(&self, has_work: impl Fn(&Batches)) -> Option<Parcel> {
        let mut state = lock(&self.state);
        loop {
            let wants_more = state.wants_more();
            if let Some(mut batches) = state.batches.take_if(|_| wants_more) {
                let spare = state.spare.pop();
                if self.is_tight() {
                    state.spare.clear();
                }
                drop(state);
                let mut parcel = spare.unwrap_or_else(|| Parcel::new(Load::new(&batches)));
                let has_more = self.fill(&mut parcel, &mut batches);
                if parcel.share.is_some() {
                    has_work(&batches);
                }
                state = lock(&self.state);
                state.last_turn += 1;
                parcel.turn = state.last_turn;
                (state.batches, state.is_paused) = (Some(batches), parcel.share.is_none());
                state.has_ended |= !has_more;
                state.ready.push_back(parcel);
                self.changed.notify_all();
            } else if state.has_ended || !state.ready.is_empty() {
                return state.ready.pop_front();
            } else {
                state = (self.changed.wait(state)).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }

    /// Returns whether more rows may follow.
    fn fill(&self, parcel: &mut Parcel, batches: &mut Batches) -> bool {
        parcel.share = None;
        parcel.outcome = parcel.load.refill(batches);
        let has_more = parcel.outcome.is_ok() && !batches.is_done();
        if has_more && self.has_threads && !self.is_tight() {
            parcel.share = self.budget.reserve("the batch", parcel.size()).ok();
        }
        has_more
    }

    /// Takes back a batch that has been written.
    pub(crate) fn recycle(&self, parcel: Parcel) {
        let mut state = lock(&self.state);
        state.is_paused &= parcel.share.is_some();
        state.spare.push(parcel);
        self.changed.notify_all();
    }

    /// Drops the batches that wait, and reads no more.
    pub(crate) fn close(&self) {
        let mut state = lock(&self.state);
        state.has_ended = true;
        state.ready.clear();
        self.changed.notify_all();
    }

    fn is_tight(&self) -> bool {
        self.budget.used() > self.budget.limit() / 4
    }
}

impl State {
    fn wants_more(&self) -> bool {
        let shares = self.ready.iter().flat_map(|parcel| &parcel.share);
        let has_room = self.ready.len() < MOST_READY.0
            && shares.map(Reservation::size).sum::<usize>() < MOST_READY.1;
        has_room && !self.is_paused && !self.has_ended
    }
}

impl Parcel {
    fn new(load: Load) -> Self {
        Self {
            turn: 0,
            load,
            outcome: Ok(()),
            share: None,
        }
    }

    /// Whether no other can be taken before this one is recycled.
    pub(crate) fn is_alone(&self) -> bool {
        self.share.is_none()
    }

    /// The memory of its values, if each had bytes of its own.
    fn size(&self) -> usize {
        let sizes = self.load.cursors.iter().map(size);
        sizes.fold(0, usize::saturating_add)
    }
}

/// The memory of a cursor, with keys counted as the widest values that may replace them.
fn size(Cursor { batch, .. }: &Cursor) -> usize {
    let values = match &batch.values {
        Values::Dictionary { keys, .. } => WIDEST * keys.len(),
        Values::ByteArray(values) => {
            size_of_val(values.as_ref().views()).saturating_add(values.as_ref().total_length())
        }
        values => values.memory_size(),
    };
    let levels = batch.repetition.capacity() + batch.definition.capacity();
    values.saturating_add(levels + size_of::<Cursor>())
}
