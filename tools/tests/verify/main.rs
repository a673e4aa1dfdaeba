//! `verify` on sound files, on files with one fault each, and on damaged ones.

mod corpus;
mod damage;
mod draft;
mod faults;
mod limits;
mod sound;

use std::collections::BTreeSet;

use parqodec::Bytes;
use parqodec_tools::verify::{Report, Rule, VerifyOptions, verify};

fn check(file: impl Into<Bytes>) -> Report {
    verify(file.into(), &VerifyOptions::default()).unwrap()
}

fn rules(report: &Report) -> Vec<Rule> {
    report.counts.keys().copied().collect()
}

#[test]
fn the_manual_lists_exactly_the_rules() {
    let rows = include_str!("../../../docs/verify.md").lines();
    let rows = rows.map(|line| Vec::from_iter(line.split('|').map(str::trim)));
    let listed = rows.filter_map(|cells| match cells[..] {
        [
            "",
            name,
            severity @ ("error" | "warning" | "unchecked"),
            _,
            "",
        ] => Some(format!("{name} {severity}")),
        _ => None,
    });
    let actual = Rule::ALL
        .iter()
        .map(|rule| format!("`{rule}` {}", rule.severity()));
    assert_eq!(Vec::from_iter(listed), Vec::from_iter(actual));
}

#[test]
fn every_rule_has_a_fault_that_triggers_it() {
    let triggered = faults::all().flat_map(|fault| fault.rules.iter().copied());
    // The tests of data sets have these.
    let of_several_files = [Rule::PartSchema, Rule::PartitionValue, Rule::StaleSummary];
    assert_eq!(
        BTreeSet::from_iter(triggered.chain(of_several_files)),
        BTreeSet::from_iter(Rule::ALL.iter().copied())
    );
}
