//! The shortest range around some longitudes, whatever order they come in.

use super::span::Span;

/// What is covered of each degree, from -180 eastwards. A gap within one degree is overlooked.
#[derive(Clone, Debug)]
pub(super) struct Longitudes(Vec<Span>);

fn degree(longitude: f64) -> usize {
    ((longitude + 180.0) as usize).min(359)
}

impl Longitudes {
    pub(super) fn new() -> Self {
        Self(vec![Span::EMPTY; 360])
    }

    pub(super) fn include(&mut self, longitude: f64) {
        self.0[degree(longitude)].include(longitude);
    }

    /// Covers the shorter way between two longitudes that are included already.
    pub(super) fn join(&mut self, a: f64, b: f64) {
        let (west, east) = (a.min(b), a.max(b));
        if east - west <= 180.0 {
            return self.fill(west, east);
        }
        self.include(180.0);
        self.include(-180.0);
        self.fill(east, 180.0);
        self.fill(-180.0, west);
    }

    fn fill(&mut self, west: f64, east: f64) {
        for index in degree(west)..degree(east) {
            let border = index as f64 - 179.0;
            self.0[index].include(border);
            self.0[index + 1].include(border);
        }
    }

    /// The covered parts, from west to east.
    pub(super) fn parts(&self) -> impl Iterator<Item = [f64; 2]> + Clone {
        self.0.iter().filter_map(|span| span.get())
    }

    /// The western and the eastern end: all but the widest gap.
    pub(super) fn range(&self) -> Option<[f64; 2]> {
        let mut best = [self.parts().next()?[0], self.parts().last()?[1]];
        let mut widest = 360.0 - (best[1] - best[0]);
        for ([_, before], [after, _]) in self.parts().zip(self.parts().skip(1)) {
            if after - before > widest {
                (best, widest) = ([after, before], after - before);
            }
        }
        Some(best)
    }
}
