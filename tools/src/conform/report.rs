//! What a run found.

use std::fmt;

use crate::generate::{Case, Feature, Features};

/// The most characters kept of a message.
const LONGEST_MESSAGE: usize = 400;

/// How a reader failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It printed other rows, or no end of them.
    Wrong,
    /// It reported an error.
    Refused,
    /// It died by a signal or panicked.
    Crashed,
    /// It took too long.
    TimedOut,
}

impl Verdict {
    /// Every verdict.
    pub const ALL: [Self; 4] = [Self::Wrong, Self::Refused, Self::Crashed, Self::TimedOut];

    /// `wrong`, `refused`, `crashed` or `timeout`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Wrong => "wrong",
            Self::Refused => "refused",
            Self::Crashed => "crashed",
            Self::TimedOut => "timeout",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A reader's failure on one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// Its kind.
    pub verdict: Verdict,
    /// The first difference, or what the reader said. It may hold control characters.
    pub message: String,
}

impl Failure {
    pub(super) fn new(verdict: Verdict, message: &str) -> Self {
        let message = shortened(message.trim(), LONGEST_MESSAGE);
        Self { verdict, message }
    }
}

pub(super) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// A failure shrunk as far as it would go. It stands for all with its verdict and its features.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// The smallest case found.
    pub case: Case,
    /// Its features.
    pub features: Features,
    /// How the reader fails on it.
    pub failure: Failure,
    /// The seeds that it stands for. It was shrunk from the first.
    pub seeds: Vec<u64>,
}

/// How a reader did on the files with one feature.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Support {
    /// The feature, or `None` for the files that have none.
    pub feature: Option<Feature>,
    /// The files that have it.
    pub files: usize,
    /// Those that were read right.
    pub passed: usize,
    /// Those whose failure is blamed on this feature, for each of [`Verdict::ALL`].
    pub blamed: [usize; 4],
}

impl Support {
    /// `yes`, `partly`, `no`, or `unknown` if every file failed for some other reason.
    pub fn summary(&self) -> &'static str {
        match (self.passed > 0, self.blamed != [0; 4]) {
            (true, false) => "yes",
            (true, true) => "partly",
            (false, true) => "no",
            (false, false) => "unknown",
        }
    }
}

/// The result of [`conform`](super::conform).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The files generated.
    pub files: usize,
    /// Those that were read right.
    pub passed: usize,
    /// A line for each feature that some file had.
    pub support: Vec<Support>,
    /// The distinct failures, those with the fewest features first.
    pub causes: Vec<Cause>,
}

impl Report {
    /// `outcomes` has each file's features, and whether it passed.
    pub(super) fn new(outcomes: &[(Features, bool)], causes: Vec<Cause>) -> Self {
        let concerns = |feature: Option<Feature>, features: Features| match feature {
            Some(feature) => features.contains(feature),
            None => features.is_empty(),
        };
        let line = |feature| {
            let own = outcomes.iter().filter(|file| concerns(feature, file.0));
            Support {
                feature,
                files: own.clone().count(),
                passed: own.filter(|file| file.1).count(),
                blamed: [0; 4],
            }
        };
        let features = Feature::ALL.iter().copied().map(Some);
        let mut support = Vec::from_iter([None].into_iter().chain(features).map(line));
        for cause in &causes {
            // `list-tuple` cannot come without `list`. The one that passes least takes the blame.
            let suspects = support.iter_mut().rev();
            let suspects = suspects.filter(|line| concerns(line.feature, cause.features));
            let rate = |line: &&mut Support| line.passed as u64 * 1000 / line.files.max(1) as u64;
            if let Some(line) = suspects.min_by_key(rate) {
                line.blamed[cause.failure.verdict as usize] += cause.seeds.len();
            }
        }
        support.retain(|line| line.files > 0 || line.blamed != [0; 4]);
        Self {
            files: outcomes.len(),
            passed: outcomes.iter().filter(|file| file.1).count(),
            support,
            causes,
        }
    }
}
