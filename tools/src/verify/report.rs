//! Findings, and how their number is kept down.

use std::collections::BTreeMap;
use std::fmt;

use parqodec::{Error, ErrorKind, Place, Result};
use parqodec_records::escape_hidden;

use super::{Rule, Severity};

/// One thing that is wrong with a file, or that could not be checked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The rule, which has the severity.
    pub rule: Rule,
    /// The file, if it is one of a data set.
    pub file: Option<String>,
    /// Where it is. The offset is that of the structure which is at fault. Only a finding on how
    /// the files of a data set fit together has none.
    pub place: Place,
    /// What is wrong. Text from the file is escaped.
    pub message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            rule,
            file,
            place,
            message,
        } = self;
        if let Some(file) = file {
            write!(f, "{}: ", escape_hidden(file))?;
        }
        write!(f, "{} {rule}: {message}", rule.severity())?;
        match *place == Place::default() {
            true => Ok(()),
            false => write!(f, " ({place})"),
        }
    }
}

/// What [`verify`](super::verify) found. It displays as one line for each finding.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The first findings of each rule: those on the footer, then each row group's, then overlaps
    /// and gaps.
    pub findings: Vec<Finding>,
    /// The number of findings of each rule that has any, with those that were left out.
    pub counts: BTreeMap<Rule, u64>,
    /// The column chunks that were looked at.
    pub chunks: u64,
    /// The pages that were read.
    pub pages: u64,
}

impl Report {
    /// The number of findings of `severity`, with those that were left out.
    pub fn count(&self, severity: Severity) -> u64 {
        let counts = self.counts.iter();
        let counts = counts.filter(|(rule, _)| rule.severity() == severity);
        counts.map(|(_, count)| count).sum()
    }

    /// Whether all that was asked for could be checked, and has no error. It may have warnings.
    pub fn is_valid(&self) -> bool {
        (self.counts.keys()).all(|rule| rule.severity() == Severity::Warning)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.findings.iter()).try_for_each(|finding| writeln!(f, "{finding}"))
    }
}

/// A report in the making, and the place of its next findings.
pub(crate) struct Notes {
    pub(crate) report: Report,
    pub(super) place: Place,
    per_rule: u64,
    /// A bit for each rule of which no more findings are kept.
    pub(super) full: u128,
}

/// Adds a finding. Its message is only formatted if it is kept.
macro_rules! note {
    ($notes:expr, $rule:ident, $($message:tt)*) => {
        $notes.add($crate::verify::Rule::$rule, format_args!($($message)*))
    };
}
pub(super) use note;

impl Notes {
    pub(crate) fn new(per_rule: usize) -> Self {
        Self {
            report: Report::default(),
            place: Place::default(),
            per_rule: per_rule as u64,
            full: 0,
        }
    }

    pub(super) fn at(&mut self, offset: u64) -> &mut Self {
        self.place.offset = Some(offset);
        self
    }

    #[cold]
    pub(crate) fn add(&mut self, rule: Rule, message: impl fmt::Display) {
        if self.count_one(rule) {
            self.report.findings.push(Finding {
                rule,
                file: None,
                place: self.place.clone(),
                message: message.to_string(),
            });
        }
    }

    /// Returns whether the finding is to be kept.
    fn count_one(&mut self, rule: Rule) -> bool {
        const { assert!(Rule::ALL.len() <= u128::BITS as usize) };
        if self.count(rule, 1) > self.per_rule {
            self.full |= 1 << rule as u8;
        }
        self.full & 1 << rule as u8 == 0
    }

    fn count(&mut self, rule: Rule, more: u64) -> u64 {
        let count = self.report.counts.entry(rule).or_default();
        *count = count.saturating_add(more);
        *count
    }

    /// Adds a finding if the field `name` is there and is not `actual`.
    pub(super) fn compare(
        &mut self,
        rule: Rule,
        name: impl fmt::Display,
        stated: impl Into<Option<i64>>,
        actual: impl Into<i128>,
    ) {
        let actual = actual.into();
        if let Some(stated) = stated.into().filter(|&stated| i128::from(stated) != actual) {
            self.add(
                rule,
                format_args!("{name} is {stated}, but should be {actual}"),
            );
        }
    }

    /// Adds `error` under `rule` if the file is to blame. Only a failure of the source is returned.
    pub(super) fn failure(&mut self, rule: Rule, error: Error) -> Result<()> {
        let rule = match error.kind() {
            ErrorKind::Io => return Err(error),
            ErrorKind::Unsupported => Rule::Unsupported,
            ErrorKind::LimitExceeded => Rule::Limit,
            _ => rule,
        };
        let offset = self.place.offset;
        self.place.offset = error.place().offset.or(offset);
        self.add(rule, error.cause());
        self.place.offset = offset;
        Ok(())
    }

    /// Adds a later part's report.
    pub(crate) fn append(&mut self, mut other: Report) {
        for finding in other.findings {
            let left = other.counts.entry(finding.rule).or_default();
            *left = left.saturating_sub(1);
            if self.count_one(finding.rule) {
                self.report.findings.push(finding);
            }
        }
        for (rule, left) in other.counts {
            self.count(rule, left);
        }
        self.report.chunks = self.report.chunks.saturating_add(other.chunks);
        self.report.pages = self.report.pages.saturating_add(other.pages);
    }
}

/// Bytes from the file in quotes, escaped and cut short.
pub(super) struct Quoted<'a>(pub(super) &'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, rest) = self.0.split_at(self.0.len().min(48));
        f.write_str("\"")?;
        for chunk in shown.utf8_chunks() {
            let (text, bytes) = (chunk.valid(), chunk.invalid());
            write!(f, "{}{}", text.escape_debug(), bytes.escape_ascii())?;
        }
        f.write_str(if rest.is_empty() { "\"" } else { "…\"" })
    }
}
