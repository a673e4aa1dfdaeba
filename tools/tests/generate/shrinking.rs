//! Shrinking, directly and under proptest.

use parqodec_tools::generate::{Case, Feature, Features};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestError, TestRunner};

use crate::cases::assert_reads_as_expected;

#[test]
fn every_proposal_is_a_valid_case() {
    let cases = (0..60).map(|seed| Case::from_seed(2 * seed + 1));
    for case in cases.filter(|case| case.rows.len() < 20) {
        let (mut turn, features) = (0, case.features());
        let _ = case.shrink(40, |proposal| {
            assert_reads_as_expected(proposal);
            assert!(features.contains(proposal.features()));
            turn += 1;
            turn % 5 == 0
        });
    }
}

#[test]
fn proptest_shrinks_to_the_cause() {
    let mut runner = TestRunner::new(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 2000,
        ..ProptestConfig::default()
    });
    let cause = Features::of(&[Feature::String, Feature::List, Feature::Snappy]);
    let result = runner.run(&any::<Case>(), |case| {
        prop_assert!(!case.features().contains(cause));
        Ok(())
    });
    let Err(TestError::Fail(_, case)) = result else {
        panic!("no case has {cause}");
    };
    assert!((case.features() - Feature::Columns).len() <= 4, "{case:?}");
    assert!(case.expected_rows().unwrap().len() < 40, "{case:?}");
}
