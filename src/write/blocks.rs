//! Memory for encoded pages, in blocks that go round between a file's column writers.
//!
//! Growing one vector for each chunk would copy it, and then fault in fresh pages from the
//! operating system, which costs more than encoding does.

use std::mem;
use std::sync::{Arc, Mutex, PoisonError};

use super::chunk::Outlet;
use crate::Result;

const BLOCK: usize = 64 * 1024;

/// Empty blocks.
#[derive(Clone, Debug, Default)]
pub(super) struct Pool(Arc<Mutex<Vec<Vec<u8>>>>);

impl Pool {
    fn with<T>(&self, work: impl FnOnce(&mut Vec<Vec<u8>>) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// A run of bytes. Its blocks return to the pool when it is dropped.
#[derive(Clone, Debug)]
pub(super) struct Blocks {
    full: Vec<Vec<u8>>,
    /// It starts small and outside the pool, for the sake of files with thousands of columns.
    last: Vec<u8>,
    pool: Pool,
}

impl Blocks {
    pub(super) fn new(pool: Pool) -> Self {
        Self {
            full: Vec::new(),
            last: Vec::new(),
            pool,
        }
    }

    pub(super) fn extend(&mut self, mut bytes: &[u8]) {
        loop {
            let (now, later) = bytes.split_at(bytes.len().min(BLOCK - self.last.len()));
            self.last.extend_from_slice(now);
            if later.is_empty() {
                return;
            }
            let next = self
                .pool
                .with(Vec::pop)
                .unwrap_or_else(|| Vec::with_capacity(BLOCK));
            self.full.push(mem::replace(&mut self.last, next));
            bytes = later;
        }
    }

    /// Passes the bytes to `outlet`, and forgets them.
    pub(super) fn drain(&mut self, outlet: Outlet<'_>) -> Result<()> {
        self.full
            .iter()
            .chain([&self.last])
            .try_for_each(|block| outlet(block))?;
        self.clear();
        Ok(())
    }

    /// Moves the bytes out.
    pub(super) fn take(&mut self) -> Self {
        mem::replace(self, Self::new(self.pool.clone()))
    }

    /// Forgets the bytes and keeps a block.
    fn clear(&mut self) {
        self.last.clear();
        if !self.full.is_empty() {
            self.full.iter_mut().for_each(Vec::clear);
            self.pool.with(|pool| pool.append(&mut self.full));
        }
    }
}

impl Drop for Blocks {
    fn drop(&mut self) {
        // The first block was not the pool's, so keeping back the last leaves the pool no larger.
        self.clear();
    }
}
