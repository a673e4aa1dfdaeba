#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::cell::RefCell;
use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::too_large;
use crate::{Check, Error, Result, encodings, format};

/// What an allocator adds to an allocation.
const PER_ALLOCATION: usize = 32;
/// Each time that this much more is in use, the system is asked whether it has twice that left.
const PROBE_STEP: usize = 32 << 20;

/// A cap on the memory that readers hold at one time. Clones share it, across threads and files.
///
/// It covers footers and schemas, indexes while they are decoded, pages for as long as anything
/// points into them, dictionaries, the codecs' working memory, and the batch that each column
/// reader filled last. Outside it, each thread keeps a zstd context, and spare buffers of at most
/// a sixteenth of the limit or 8 MiB.
///
/// ```
/// use parqodec::{Budget, ErrorKind};
///
/// let budget = Budget::new(1 << 20);
/// let mut options = parqodec::ReadOptions::default();
/// options.memory = budget.clone();
///
/// // Your own memory can count against it too.
/// let table = budget.reserve("the hash table", 700_000)?;
/// let error = budget.reserve("the sort buffer", 700_000).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::LimitExceeded);
/// drop(table);
/// assert_eq!(budget.used(), 0);
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Budget(Arc<Account>);

#[derive(Debug)]
struct Account {
    limit: usize,
    used: AtomicUsize,
    /// The use at which the system is asked next.
    next_probe: AtomicUsize,
}

impl Budget {
    /// A budget of `limit` bytes, none of them used.
    pub fn new(limit: usize) -> Self {
        Self(Arc::new(Account {
            limit,
            used: AtomicUsize::new(0),
            next_probe: AtomicUsize::new(PROBE_STEP),
        }))
    }

    /// The most bytes that can be in use.
    pub fn limit(&self) -> usize {
        self.0.limit
    }

    /// The bytes in use now.
    pub fn used(&self) -> usize {
        self.0.used.load(Relaxed)
    }

    /// Counts `size` bytes as used until the result is dropped. Fails at once, naming `what`, if
    /// they are not free or the system has no room for them.
    pub fn reserve(&self, what: &'static str, size: usize) -> Result<Reservation> {
        let mut reservation = self.nothing(what);
        reservation.resize(size).map(|()| reservation)
    }

    pub(crate) fn nothing(&self, what: &'static str) -> Reservation {
        Reservation {
            budget: self.clone(),
            what,
            size: 0,
        }
    }

    /// Large allocations fail with an error, but small ones abort. So stopping while the system
    /// still has some room is the only way to an error, if it has less than the limit.
    fn system_has_room(&self, size: usize) -> bool {
        let used = self.used();
        if size < PROBE_STEP && used < self.0.next_probe.load(Relaxed) {
            return true;
        }
        let headroom = self.limit().saturating_sub(used).min(2 * PROBE_STEP);
        let mut probe = Vec::<u8>::new();
        let has_room = probe
            .try_reserve_exact(size.saturating_add(headroom))
            .is_ok();
        // Nothing is touched, so this takes address space for a moment and no memory.
        drop(black_box(probe));
        if has_room {
            (self.0.next_probe).store(used.saturating_add(PROBE_STEP), Relaxed);
        }
        has_room
    }
}

/// 4 GiB, which admits the largest dictionary page and data page of most files together.
impl Default for Budget {
    fn default() -> Self {
        Self::new(usize::try_from(4_u64 << 30).unwrap_or(usize::MAX))
    }
}

/// Budgets are equal when their limits are.
impl PartialEq for Budget {
    fn eq(&self, other: &Self) -> bool {
        self.limit() == other.limit()
    }
}

impl Eq for Budget {}

/// A part of a [`Budget`], given back when this is dropped.
#[derive(Debug)]
#[must_use = "dropping it gives the bytes back"]
pub struct Reservation {
    budget: Budget,
    what: &'static str,
    size: usize,
}

impl Reservation {
    /// The bytes reserved.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Reserves `size` bytes in all. If that fails, nothing changes.
    pub fn resize(&mut self, size: usize) -> Result<()> {
        let before = self.size;
        self.claim(size)?;
        if size > before && !self.budget.system_has_room(size.saturating_sub(before)) {
            self.claim(before)?;
            return Err(out_of_memory(self.what, size));
        }
        Ok(())
    }

    /// Reserves at least `size` bytes. Threads share nothing while that is so already.
    #[inline]
    pub(crate) fn cover(&mut self, size: usize) -> Result<()> {
        match size <= self.size {
            true => Ok(()),
            false => self.resize(size),
        }
    }

    /// As [`resize`](Self::resize), for a size that only a header vouches for and that is
    /// allocated without aborting. The system is not asked.
    pub(crate) fn claim(&mut self, size: usize) -> Result<()> {
        let Account { limit, used, .. } = &*self.budget.0;
        if size != self.size {
            let change = |used: usize| {
                (used.saturating_sub(self.size).checked_add(size)).filter(|total| total <= limit)
            };
            used.fetch_update(Relaxed, Relaxed, change)
                .map_err(|used| self.refusal(size, used.saturating_sub(self.size)))?;
            self.size = size;
        }
        Ok(())
    }

    /// Fails if the system is about to run out, now that a claim has been allocated.
    pub(crate) fn confirm(&self) -> Result<()> {
        match self.budget.system_has_room(0) {
            true => Ok(()),
            false => Err(out_of_memory(self.what, self.size)),
        }
    }

    #[cold]
    fn refusal(&self, size: usize, others: usize) -> Error {
        let (what, limit) = (self.what, self.budget.limit());
        let free = limit.saturating_sub(others);
        too_large!("{what} needs {size} bytes, but the memory budget of {limit} has {free} free")
            .failing(Check::Memory)
    }

    /// Runs a decoder of values that asks before each allocation. `held` counts the bytes.
    pub(crate) fn decode<T>(
        &mut self,
        held: &mut usize,
        decode: impl FnOnce(encodings::Allow<'_>) -> Result<T, encodings::Error>,
    ) -> Result<T> {
        let mut refusal = None;
        let result = decode(&mut |size| self.allow(held, size, &mut refusal));
        result.map_err(|error| match error {
            encodings::Error::LimitExceeded { needed } => {
                refusal.unwrap_or_else(|| out_of_memory(self.what, needed))
            }
            error => Error::decoding(error),
        })
    }

    /// The same for a decoder of Thrift. The inner error is the fault of the bytes.
    pub(crate) fn parse<T>(
        &mut self,
        held: &mut usize,
        parse: impl FnOnce(format::Allow<'_>) -> Result<T, format::Error>,
    ) -> Result<Result<T, format::Error>> {
        let (what, mut refusal) = (self.what, None);
        let allow = RefCell::new(|size| self.allow(held, size, &mut refusal));
        let result = parse(&|size| allow.borrow_mut()(size));
        match result
            .as_ref()
            .err()
            .and_then(format::Error::refused_allocation)
        {
            Some(size) => Err(refusal.unwrap_or_else(|| out_of_memory(what, size))),
            None => Ok(result),
        }
    }

    fn allow(&mut self, held: &mut usize, size: usize, refusal: &mut Option<Error>) -> bool {
        *held = held.saturating_add(size).saturating_add(PER_ALLOCATION);
        *refusal = self.cover(*held).err();
        refusal.is_none()
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if self.size > 0 {
            self.budget.0.used.fetch_sub(self.size, Relaxed);
        }
    }
}

#[cold]
pub(crate) fn out_of_memory(what: &str, size: usize) -> Error {
    too_large!("{what} needs {size} bytes, but the system has no more memory for this process")
}
