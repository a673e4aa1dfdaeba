//! The search for the simplest case that still fails.

use super::Case;
use super::steps::{Step, apply, steps};

/// Proposes simpler cases, and is told which to accept.
#[derive(Clone, Debug)]
pub(crate) struct Shrinker {
    pub(crate) best: Case,
    steps: Vec<Step>,
    next: usize,
    /// Whether this pass over the steps has accepted any.
    progressed: bool,
}

impl Shrinker {
    pub(crate) fn new(best: Case) -> Self {
        Self {
            steps: steps(&best),
            best,
            next: 0,
            progressed: false,
        }
    }

    /// The next case to try. It has no feature that the best one lacks.
    pub(crate) fn propose(&mut self) -> Option<Case> {
        let features = self.best.features();
        loop {
            if self.next >= self.steps.len() && std::mem::take(&mut self.progressed) {
                self.next = 0;
            }
            let case = apply(&self.best, self.steps.get(self.next)?);
            self.next += 1;
            if case != self.best && features.contains(case.features()) {
                return Some(case);
            }
        }
    }

    /// Goes on from the last proposal. The steps before it have just failed, so they wait.
    pub(crate) fn accept(&mut self, case: Case) {
        let kind = |step: &Step| std::mem::discriminant(step);
        let last = &self.steps[self.next - 1];
        let steps = steps(&case);
        let restart = steps.iter().position(|step| kind(step) == kind(last));
        self.next = match last {
            Step::DropRows(_) => restart.unwrap_or(0),
            _ => self.next - 1,
        };
        (self.steps, self.best, self.progressed) = (steps, case, true);
    }
}

impl Case {
    /// The simplest case found from this one of which `fails` holds, in at most `tries` calls.
    ///
    /// ```
    /// # use parqodec_tools::generate::{Case, Feature};
    /// let has_map = |case: &Case| case.features().contains(Feature::Map);
    /// let case = (0..).map(Case::from_seed).find(has_map).unwrap();
    /// assert_eq!(case.shrink(1000, has_map).rows.len(), 1);
    /// ```
    #[must_use]
    pub fn shrink(self, tries: usize, mut fails: impl FnMut(&Case) -> bool) -> Case {
        let mut shrinker = Shrinker::new(self);
        for _ in 0..tries {
            match shrinker.propose() {
                Some(case) if fails(&case) => shrinker.accept(case),
                Some(_) => {}
                None => break,
            }
        }
        shrinker.best
    }
}
