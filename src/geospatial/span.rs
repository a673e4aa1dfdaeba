/// The least and the greatest of some numbers. NaN is skipped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    min: f64,
    max: f64,
}

impl Span {
    pub(super) const EMPTY: Self = Self {
        min: f64::INFINITY,
        max: f64::NEG_INFINITY,
    };

    #[inline]
    pub(super) fn include(&mut self, number: f64) {
        self.min = if number < self.min { number } else { self.min };
        self.max = if number > self.max { number } else { self.max };
    }

    pub(super) fn get(self) -> Option<[f64; 2]> {
        (self.min <= self.max).then_some([self.min, self.max])
    }
}
