use std::io::{BufWriter, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use parqodec::{Error, Result};

/// A sink that threads write to in the order of their turns, up to the first that fails.
pub(super) struct Turns<W: ?Sized> {
    /// The current turn, or the error that ended the last.
    current: Mutex<Result<u64>>,
    changed: Condvar,
    sink: Mutex<W>,
}

impl<W: Write> Turns<BufWriter<W>> {
    /// Small batches share a write, and large ones pass the buffer by.
    pub(super) fn new(sink: W) -> Self {
        Self {
            current: Mutex::new(Ok(0)),
            changed: Condvar::new(),
            sink: Mutex::new(BufWriter::with_capacity(32 << 10, sink)),
        }
    }

    pub(super) fn finish(self) -> Result<()> {
        let flushed = lock(&self.sink).flush();
        lock(&self.current).clone().and_then(|_| Ok(flushed?))
    }
}

impl<W: Write + ?Sized> Turns<W> {
    /// Whether a write would have to wait.
    pub(super) fn is_early(&self, turn: u64) -> bool {
        matches!(*lock(&self.current), Ok(current) if current < turn)
    }

    pub(super) fn write(&self, turn: u64, bytes: &[u8]) -> Result<()> {
        self.wait(turn)?;
        Ok(lock(&self.sink).write_all(bytes)?)
    }

    /// Returns whether there is a next turn.
    pub(super) fn end(&self, turn: u64, outcome: Result<()>) -> bool {
        let outcome = self.wait(turn).and(outcome);
        let goes_on = outcome.is_ok();
        self.set(outcome.map(|()| turn + 1));
        goes_on
    }

    /// Fails the current turn, whoever has it.
    pub(super) fn abort(&self, error: Error) {
        self.set(Err(error));
    }

    fn set(&self, next: Result<u64>) {
        let mut current = lock(&self.current);
        if current.is_ok() {
            *current = next;
        }
        self.changed.notify_all();
    }

    fn wait(&self, turn: u64) -> Result<()> {
        let is_early = |current: &mut Result<u64>| matches!(*current, Ok(now) if now < turn);
        let current = self.changed.wait_while(lock(&self.current), is_early);
        (current.unwrap_or_else(PoisonError::into_inner).clone()).map(drop)
    }
}

/// A panic reaches the caller when the threads are joined.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
