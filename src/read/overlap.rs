//! Chunks may share bytes, but if all of them point at the same ones, reading a file takes time
//! that is quadratic in its size.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::Result;
use crate::error::corrupt;

/// How many times over the chunks may cover the data. Wrong sizes in a few stay far below it.
const MOST_COVERS: u64 = 64;

/// Bounds the sum of the sizes of one kind of part: chunks' pages, or their indexes.
#[derive(Debug)]
pub(super) struct Overlap {
    data_size: u64,
    /// Parts up to this size stay within the bound, even if every chunk has one.
    pub(super) harmless: u64,
    /// Worked out only when a larger part is asked for.
    total: OnceLock<u64>,
    /// The chunks whose large parts have been counted one by one, and the sum of those.
    counted: Mutex<(BTreeSet<[usize; 2]>, u64)>,
}

impl Overlap {
    pub(super) fn new(data_size: u64, chunks: usize) -> Self {
        let most = data_size.saturating_mul(MOST_COVERS);
        Self {
            data_size,
            harmless: most.checked_div(chunks as u64).unwrap_or(most),
            total: OnceLock::new(),
            counted: Mutex::default(),
        }
    }

    /// Fails if a part of `size` bytes is one of too many large ones. `sizes` are those of all.
    pub(super) fn check(
        &self,
        what: &str,
        size: u64,
        sizes: impl Iterator<Item = i64>,
    ) -> Result<()> {
        if size <= self.harmless {
            return Ok(());
        }
        let data_size = self.data_size;
        let sizes = sizes.map(|size| size.max(0).cast_unsigned().min(data_size));
        let total = *self
            .total
            .get_or_init(|| sizes.fold(0, u64::saturating_add));
        self.judge(what, total)
    }

    /// The same for a part whose size the footer need not tell. Each `chunk` counts once.
    pub(super) fn count(&self, what: &str, chunk: [usize; 2], size: u64) -> Result<()> {
        if size <= self.harmless {
            return Ok(());
        }
        let mut counted = self.counted.lock().unwrap_or_else(PoisonError::into_inner);
        let (chunks, total) = &mut *counted;
        if !chunks.contains(&chunk) {
            let sum = total.saturating_add(size.min(self.data_size));
            self.judge(what, sum)?;
            *total = sum;
            chunks.insert(chunk);
        }
        Ok(())
    }

    fn judge(&self, what: &str, total: u64) -> Result<()> {
        let data_size = self.data_size;
        match total <= data_size.saturating_mul(MOST_COVERS) {
            true => Ok(()),
            false => Err(corrupt!(
                "the {what} overlap: together they claim {total} of the {data_size} bytes of data"
            )),
        }
    }
}
