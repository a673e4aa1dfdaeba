//! Work on many parts, with results in their order.

use parqodec::{ErrorKind, Result};
use rayon::prelude::*;

use super::Dataset;
use super::pieces::{Piece, Pieces};
use crate::Progress;

/// The most parts whose results wait at once, and the most columns of theirs.
pub(super) const LONGEST_WAVE: usize = 512;
const WIDEST_WAVE: usize = 1 << 17;

/// The size from which a part is decoded by all threads, not by one beside other parts.
pub(super) const LARGE: u64 = 32 << 20;

/// What takes more memory than the others leave is tried again when they are done.
pub(super) fn side_by_side<T: Send>(
    pieces: &[Piece],
    work: impl Fn(&Piece) -> Result<T> + Sync,
) -> Vec<Result<T>> {
    if pieces.len() == 1 || rayon::current_num_threads() == 1 {
        return pieces.iter().map(work).collect();
    }
    let results: Vec<_> = pieces.par_iter().with_max_len(4).map(&work).collect();
    let again = |(piece, result): (_, Result<T>)| match result {
        Err(error) if error.kind() == ErrorKind::LimitExceeded => work(piece),
        result => result,
    };
    pieces.iter().zip(results).map(again).collect()
}

impl Dataset {
    /// Hands `visit` the pieces in runs of at most `bytes` for each thread. A larger part is alone.
    pub(super) fn for_each_wave(
        &self,
        pieces: Pieces,
        bytes: u64,
        progress: &Progress,
        mut visit: impl FnMut(&[Piece]) -> Result<()>,
    ) -> Result<()> {
        let threads = rayon::current_num_threads();
        let longest = WIDEST_WAVE.checked_div(self.schema().columns().len());
        let longest = longest.unwrap_or(1).min(LONGEST_WAVE).max(threads);
        let size = |piece: &Piece| {
            self.parts()
                .get(piece.part)
                .map_or(0, super::PartFile::size)
        };
        let (mut pieces, mut passed) = (pieces.peekable(), 0);
        progress.expect(self.parts().len() as u64);
        while let Some(first) = pieces.next().transpose()? {
            let mut room = match size(&first) {
                small if small <= bytes => {
                    bytes.saturating_mul(threads as u64).saturating_sub(small)
                }
                _ => 0,
            };
            let mut wave = vec![first];
            while wave.len() < longest
                && let Some(Ok(piece)) =
                    pieces.next_if(|next| next.as_ref().is_ok_and(|it| size(it) <= room.min(bytes)))
            {
                room = room.saturating_sub(size(&piece));
                wave.push(piece);
            }
            visit(&wave)?;
            let end = wave.last().map_or(passed, |it| it.part.saturating_add(1));
            progress.advance(end.saturating_sub(passed) as u64);
            passed = end;
        }
        Ok(())
    }

    /// Runs `work` on each piece, with the threads that it may use, and hands the results to
    /// `consume` in order. Parts of up to `small` bytes are worked on side by side.
    pub(super) fn fold<T: Send>(
        &self,
        pieces: Pieces,
        small: u64,
        progress: &Progress,
        work: impl Fn(&Piece, usize) -> Result<T> + Sync,
        mut consume: impl FnMut(usize, T),
    ) -> Result<()> {
        self.for_each_wave(pieces, small, progress, |wave| {
            let threads = rayon::current_num_threads().checked_div(wave.len());
            let threads = threads.unwrap_or(1).max(1);
            let results = side_by_side(wave, |it| self.in_part(it.part, || work(it, threads)));
            (wave.iter().zip(results))
                .try_for_each(|(piece, result)| result.map(|it| consume(piece.part, it)))
        })
    }
}
