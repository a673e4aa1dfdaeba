//! The choice of each vector's exponent and factor.
//!
//! A search tries the scales on a few values, and the better ones on more and more. The winner
//! serves the vectors that follow. If one of them looks different, the runners-up try it, and if
//! that does not help, there is a new search.

use std::cmp::Reverse;
use std::mem;
use std::ops::Range;

use super::trial::{Sample, Trial};
use crate::kernels::{Float, Scale};

/// The values in each heat of a search, and the most scales that go on from it.
const HEATS: [(usize, usize); 2] = [(32, 20), (256, 6)];
/// The scales that a search tries on its whole vector.
const FINALISTS: usize = 3;
/// The most vectors between two searches, when searching does not help.
const LONGEST_PAUSE: usize = 64;

/// Chooses for the vectors of one page, in order.
pub(super) struct Search<T> {
    best: Trial<T>,
    other: Trial<T>,
    /// The last search's runners-up, and those of them that have had no second chance.
    rivals: Vec<Scale>,
    untried: Range<usize>,
    /// The exceptions in the vector that was last searched, and in the last that all rivals tried.
    searched_exceptions: usize,
    usual_exceptions: Option<usize>,
    /// The vectors that go without a search after a futile one, and how many of them are left.
    pause: usize,
    wait: usize,
}

impl<T: Float> Search<T> {
    /// For vectors of up to `count` values.
    pub(super) fn new(count: usize) -> Self {
        Self {
            best: Trial::new(count),
            other: Trial::new(count),
            rivals: Vec::new(),
            untried: 0..0,
            searched_exceptions: 0,
            usual_exceptions: None,
            pause: 0,
            wait: 0,
        }
    }

    pub(super) fn choose(&mut self, vector: Sample<'_, T>) -> &Trial<T> {
        let Some(usual) = self.usual_exceptions else {
            self.best.bits = usize::MAX;
            self.search(vector);
            return &self.best;
        };
        self.best.run(vector, self.best.frame.scale);
        // Beyond chance, which is about the square root.
        let has_moved = self.best.exceptions.abs_diff(usual) > 3 * usual.isqrt() + 2;
        if has_moved {
            (0..self.rivals.len()).for_each(|rival| self.rematch(vector, rival));
            self.usual_exceptions = Some(self.best.exceptions);
            // A search that was futile on other values may help on these.
            self.wait = 0;
        } else if self.best.exceptions > 0
            && let Some(rival) = self.untried.next()
        {
            self.rematch(vector, rival);
        }

        let (exceptions, bits) = (self.best.exceptions, self.best.bits);
        let is_different = exceptions > self.searched_exceptions * 5 / 4 + 8
            || exceptions == vector.count
            || vector.has_spare_digit(self.best.frame.scale);
        self.wait = self.wait.saturating_sub(1);
        if is_different && self.wait == 0 {
            self.search(vector);
            self.pause = match self.best.bits < bits - bits / 32 {
                true => 0,
                false => (4 * self.pause + 1).min(LONGEST_PAUSE),
            };
            self.wait = self.pause;
        }
        &self.best
    }

    /// A rival that wins changes places with the best.
    fn rematch(&mut self, vector: Sample<'_, T>, rival: usize) {
        if self.challenge(vector, self.rivals[rival]) {
            self.rivals[rival] = self.other.frame.scale;
        }
    }

    /// Whether `scale` beats the best so far, which it then replaces.
    fn challenge(&mut self, vector: Sample<'_, T>, scale: Scale) -> bool {
        self.other.run(vector, scale);
        let wins = self.other.bits < self.best.bits;
        if wins {
            mem::swap(&mut self.best, &mut self.other);
        }
        wins
    }

    fn search(&mut self, vector: Sample<'_, T>) {
        let exponents = T::POWERS.len() as u8;
        let by_digits = (0..exponents).flat_map(|digits| {
            (digits..exponents).map(move |exponent| Scale {
                exponent,
                factor: exponent - digits,
            })
        });
        let mut scales = Vec::from_iter(by_digits);
        for (count, survivors) in HEATS {
            let picks = Vec::from_iter((0..count).map(|index| vector.pick(index)));
            let sample = Sample {
                groups: picks.as_chunks().0,
                count,
            };
            self.heat(
                if count < vector.count { sample } else { vector },
                survivors,
                &mut scales,
            );
        }
        for &scale in scales.iter().take(FINALISTS) {
            self.challenge(vector, scale);
            if self.best.exceptions == 0 && self.best.frame.scale == scale {
                break;
            }
        }
        scales.retain(|&scale| scale != self.best.frame.scale);
        self.untried = 0..scales.len();
        self.searched_exceptions = self.best.exceptions;
        self.rivals = scales;
        self.usual_exceptions = Some(self.best.exceptions);
    }

    /// Cuts `scales` down to the best on `sample`, in order.
    fn heat(&mut self, sample: Sample<'_, T>, survivors: usize, scales: &mut Vec<Scale>) {
        let (mut ranks, mut enough) = (Vec::with_capacity(scales.len()), u8::MAX);
        for &scale in &*scales {
            let digits = scale.exponent - scale.factor;
            if digits > enough {
                continue;
            }
            self.other.run(sample, scale);
            if self.other.exceptions == 0 {
                // More digits only widen the integers, but values outside the sample may need one.
                enough = enough.min(digits + 1);
            }
            // Among equals, high exponents tend to have fewer exceptions on other values.
            ranks.push((self.other.bits as u32, digits, Reverse(scale.exponent)));
        }
        if survivors < ranks.len() {
            ranks.select_nth_unstable(survivors);
            ranks.truncate(survivors);
        }
        ranks.sort_unstable();
        scales.clear();
        scales.extend(ranks.iter().map(|&(_, digits, Reverse(exponent))| Scale {
            exponent,
            factor: exponent - digits,
        }));
    }
}
