//! Cases for proptest.

use proptest::prelude::{Arbitrary, Rng, Strategy};
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;

use super::choices::Choices;
use super::shrinking::Shrinker;
use super::{Case, Generator};

/// A proptest strategy of cases that mix features. `any::<Case>()` is the one of all features.
///
/// ```
/// use parqodec::Reader;
/// use parqodec_tools::generate::{Feature, Generator};
///
/// let cases = Generator::new().without(Feature::ManyRows).strategy();
/// proptest::proptest!(proptest::test_runner::Config::with_cases(8), |(case in cases)| {
///     assert_eq!(Reader::from_bytes(case.file()?)?.rows(), case.rows.len() as u64);
/// });
/// ```
#[derive(Clone, Debug)]
pub struct Cases(Generator);

/// A case on its way to a simpler one.
#[derive(Clone, Debug)]
pub struct CaseTree {
    case: Case,
    /// Made when the first case fails.
    shrinker: Option<Shrinker>,
    is_proposal: bool,
}

impl Generator {
    /// A proptest strategy of this generator's cases.
    pub fn strategy(self) -> Cases {
        Cases(self)
    }
}

impl Arbitrary for Case {
    type Parameters = Generator;
    type Strategy = Cases;

    fn arbitrary_with(generator: Generator) -> Cases {
        Cases(generator)
    }
}

impl Strategy for Cases {
    type Tree = CaseTree;
    type Value = Case;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(CaseTree {
            case: self.0.mixed(&mut Choices::Seeded(runner.rng().next_u64())),
            shrinker: None,
            is_proposal: false,
        })
    }
}

impl CaseTree {
    /// Moves to the next proposal, or else back to the best case.
    fn advance(&mut self, accept: bool) -> bool {
        let shrinker = (self.shrinker).get_or_insert_with(|| Shrinker::new(self.case.clone()));
        if accept && self.is_proposal {
            shrinker.accept(self.case.clone());
        }
        let proposal = shrinker.propose();
        self.is_proposal = proposal.is_some();
        self.case = proposal.unwrap_or_else(|| shrinker.best.clone());
        self.is_proposal
    }
}

impl ValueTree for CaseTree {
    type Value = Case;

    fn current(&self) -> Case {
        self.case.clone()
    }

    fn simplify(&mut self) -> bool {
        self.advance(true)
    }

    fn complicate(&mut self) -> bool {
        // Falling back on the best case is a change too.
        let changes = self.is_proposal;
        if changes {
            self.advance(false);
        }
        changes
    }
}
