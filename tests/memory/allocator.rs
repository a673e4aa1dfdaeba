// An allocator can only be written with `unsafe`, and applies to a whole binary.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use parqodec::Budget;

/// What some threads hold together.
#[derive(Default)]
pub(crate) struct Meter {
    budget: Budget,
    held: AtomicIsize,
    peak: AtomicIsize,
    /// The most that was ever held without being counted by the budget.
    uncounted: AtomicIsize,
}

thread_local! {
    static METER: Cell<Option<&'static Meter>> = const { Cell::new(None) };
}

impl Meter {
    pub(crate) fn new(budget: &Budget) -> &'static Self {
        let budget = budget.clone();
        Box::leak(Box::new(Self {
            budget,
            ..Self::default()
        }))
    }

    /// Counts what `work` allocates, on a new thread, which has no spare buffers yet.
    pub(crate) fn run<T: Send>(&'static self, work: impl FnOnce() -> T + Send) -> T {
        thread::scope(|scope| {
            let thread = scope.spawn(|| {
                METER.set(Some(self));
                work()
            });
            thread.join().unwrap()
        })
    }

    pub(crate) fn peak(&self) -> usize {
        self.peak.load(SeqCst) as usize
    }

    pub(crate) fn uncounted(&self) -> usize {
        self.uncounted.load(SeqCst) as usize
    }
}

fn count(bytes: isize) {
    if let Some(meter) = METER.get() {
        let held = meter.held.fetch_add(bytes, SeqCst) + bytes;
        if bytes > 0 {
            meter.peak.fetch_max(held, SeqCst);
            (meter.uncounted).fetch_max(held - meter.budget.used() as isize, SeqCst);
        }
    }
}

/// A vector that grows counts with its old and its new memory at once, which is the worst case.
struct Counting;

// SAFETY: both methods pass their arguments on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The most bytes that `work` holds at one time.
pub(crate) fn peak(work: impl FnOnce() + Send) -> isize {
    let meter = Meter::new(&Budget::default());
    meter.run(work);
    meter.peak() as isize
}
