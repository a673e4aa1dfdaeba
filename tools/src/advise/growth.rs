//! How a dictionary grows with the values in its chunk. It is far from linear.

use parqodec::encodings::dictionary::Builder;
use parqodec::schema::Column;
use parqodec::{Result, Values, ValuesRef};

/// Counts distinct values as they come.
pub(super) struct Counter {
    builder: Builder,
    keys: Vec<u32>,
    pub(super) growth: Growth,
    /// The PLAIN bytes of the entries.
    pub(super) size: usize,
}

impl Counter {
    pub(super) fn new(column: &Column) -> Self {
        Self {
            builder: Builder::new(parqodec::mapping::value_type(column)),
            keys: Vec::new(),
            growth: Growth(vec![(0.0, 0.0)]),
            size: 0,
        }
    }

    pub(super) fn add(&mut self, values: &Values) -> Result<()> {
        self.keys.clear();
        let known = self.entries().len();
        self.builder.insert(values, &mut self.keys)?;
        let new = self.entries().as_ref().slice(known..self.entries().len());
        self.size += new.map_or(0, ValuesRef::plain_size);
        if !values.is_empty() {
            let seen = self.growth.end().0 + values.len() as f64;
            self.growth.0.push((seen, self.entries().len() as f64));
        }
        Ok(())
    }

    pub(super) fn entries(&self) -> &Values {
        self.builder.entries()
    }
}

/// Numbers of values in ascending order, each with the distinct ones among them.
#[derive(Clone)]
pub(super) struct Growth(Vec<(f64, f64)>);

impl Growth {
    pub(super) fn end(&self) -> (f64, f64) {
        self.0.last().copied().unwrap_or_default()
    }

    /// The distinct values among so many.
    pub(super) fn at(&self, values: f64) -> f64 {
        let next = self.0.partition_point(|point| point.0 <= values).max(1);
        match (self.0[next - 1], self.0.get(next)) {
            (from, Some(to)) => from.1 + (to.1 - from.1) * (values - from.0) / (to.0 - from.0),
            (last, None) => last.1,
        }
    }

    /// The curve that is known to end at `distinct` of `values`.
    pub(super) fn ending_at(&self, values: f64, distinct: f64) -> Self {
        let before = self.0[1..]
            .iter()
            .filter(|p| p.0 < values && p.1 <= distinct);
        let points = [(0.0, 0.0)].into_iter().chain(before.copied());
        Self(points.chain([(values, distinct)]).collect())
    }

    /// Continues the curve to `values`, a doubling at a time.
    ///
    /// If all values are new, each doubling adds twice as many entries as the last. The logarithm of
    /// what it falls short of that by, the bend, is steady for a long tail (Heaps' law), and doubles
    /// each time for values that are drawn evenly from a pool. The last doublings tell where between
    /// those the column lies. A `hopeful` curve takes it for a pool, which gives the fewest entries.
    pub(super) fn continued(&self, values: f64, hopeful: bool) -> Self {
        let (mut seen, mut distinct) = self.end();
        let added = [4.0, 2.0, 1.0].map(|n| self.at(seen / n) - self.at(seen / n / 2.0));
        let bends = [0, 1].map(|at| (added[at + 1].max(0.5) / added[at].max(0.5) / 2.0).min(1.0));
        let [earlier, mut bend] = bends.map(f64::ln);
        let pace = match hopeful {
            true => 2.0,
            false => (bend / earlier.min(-1e-9)).clamp(1.0, 2.0),
        };
        let (mut points, mut step) = (self.0.clone(), added[2]);
        while seen > 0.0 && seen < values {
            bend *= pace;
            step *= 2.0 * bend.exp();
            (seen, distinct) = (2.0 * seen, distinct + step);
            points.push((seen, distinct));
        }
        Self(points)
    }
}
