//! Files with one fault each, and all the rules that it must trigger.

use parqodec_tools::verify::Rule;

use crate::draft::{Draft, options, sample};
use crate::{check, rules};

pub(crate) struct Fault {
    pub(crate) rules: &'static [Rule],
    /// A part of some finding, as it displays.
    text: &'static str,
    /// Spoils the sample.
    make: fn(&mut Draft),
}

macro_rules! faults {
    ($([$($rule:ident),*] $text:literal $make:expr;)*) => {
        pub(crate) const FAULTS: &[super::Fault] = &[$(super::Fault {
            rules: &[$(parqodec_tools::verify::Rule::$rule),*],
            text: $text,
            make: $make,
        }),*];
    };
}

mod metadata;
mod pages;
mod schema;
mod statistics;

pub(crate) fn all() -> impl Iterator<Item = &'static Fault> {
    [
        metadata::FAULTS,
        schema::FAULTS,
        pages::FAULTS,
        statistics::FAULTS,
    ]
    .into_iter()
    .flatten()
}

#[test]
fn each_fault_triggers_its_rules_and_no_others() {
    let mut misses = String::new();
    for (number, fault) in all().enumerate() {
        let mut draft = Draft::of(sample(options()));
        (fault.make)(&mut draft);
        let file = draft.finish();
        let (size, report) = (file.len() as u64, check(file));
        let mut offsets = report.findings.iter().map(|finding| finding.place.offset);
        if rules(&report) != fault.rules
            || !report.to_string().contains(fault.text)
            || !offsets.all(|offset| offset.is_some_and(|offset| offset < size))
        {
            misses += &format!(
                "\n{number}: expected {:?} {:?}, found\n{report}",
                fault.rules, fault.text
            );
        }
    }
    assert!(misses.is_empty(), "{misses}");
}
