//! Verifying each part, and how the parts fit together.

use parqodec::{Error, ErrorKind, Reader, Result};

use super::Dataset;
use super::layout::has_only;
use super::pieces::{NO_ROW_GROUPS, Piece, Pieces};
use super::waves::LARGE;
use crate::verify::Notes;
use crate::verify::{Report, Rule, VerifyOptions, verify};

impl Dataset {
    /// Runs [`verify`] on each part, and compares its footer with the other parts' schema, with its
    /// folders and with `_metadata`. Each finding names its file.
    ///
    /// Of `options` it takes the columns, the findings to keep and the progress. The memory and
    /// the keys are those that it was opened with.
    pub fn verify(&self, options: &VerifyOptions) -> Result<Report> {
        if options.row_groups.is_some() {
            return Err(Error::invalid_input(NO_ROW_GROUPS));
        }
        let (layout, read) = (&self.0.layout, &self.0.options);
        let chosen = options.columns.as_deref().map(|it| layout.choose(Some(it)));
        let stored = chosen.transpose()?.map(|columns| layout.stored(&columns));
        let work = |&Piece { part: index, .. }: &Piece, threads| {
            let (part, mut notes) = (self.part(index)?, Notes::new(options.findings_per_rule));
            let source = part.place.open_as_file()?;
            let mut own = VerifyOptions {
                threads,
                findings_per_rule: options.findings_per_rule,
                memory: read.memory.clone(),
                decryption: read.decryption.clone(),
                ..VerifyOptions::default()
            };
            // Why a part does not open is in its own report.
            let mut staleness = None;
            if let Ok(reader) = Reader::new(source.clone(), read.clone()) {
                if self.check_fit(index, &reader, &mut notes) {
                    own.columns.clone_from(&stored);
                }
                let summary = self.0.summary.as_ref();
                staleness = summary.and_then(|it| it.compare(index, part, &reader).err());
            }
            notes.append(verify(source, &own)?);
            Ok((about(part.path(), notes.report), staleness))
        };
        let mut notes = Notes::new(options.findings_per_rule);
        if self.0.summary.is_none() {
            notes.append(self.summary_report(self.0.staleness.get().cloned()));
        }
        let add = |_, (report, staleness)| {
            notes.append(report);
            notes.append(self.summary_report(staleness));
        };
        self.fold(Pieces::all(self), LARGE, &options.progress, work, add)?;
        Ok(notes.report)
    }

    /// Returns whether the part has the columns of the others.
    fn check_fit(&self, index: usize, reader: &Reader, notes: &mut Notes) -> bool {
        if let Err(error) = self.check_schema(reader) {
            notes.add(Rule::PartSchema, error.cause());
            return false;
        }
        let layout = &self.0.layout;
        for partition in &layout.partitions {
            let stored = layout.origin(partition.column).stored;
            if stored.and_then(|at| has_only(reader, at, partition.value(index))) == Some(false) {
                let name = &partition.key.name;
                let message = format!("its column {name:?} has another value than its folder");
                notes.add(Rule::PartitionValue, message);
            }
        }
        true
    }

    fn summary_report(&self, fault: Option<Error>) -> Report {
        let Some((file, error)) = self.0.summary_file.as_ref().zip(fault) else {
            return Report::default();
        };
        let rule = match error.kind() {
            ErrorKind::Corrupt => Rule::StaleSummary,
            ErrorKind::LimitExceeded => Rule::Limit,
            _ => Rule::Unsupported,
        };
        let mut notes = Notes::new(1);
        notes.add(rule, error.cause());
        about(file.path(), notes.report)
    }
}

fn about(path: &str, mut report: Report) -> Report {
    for finding in &mut report.findings {
        finding.file = Some(path.to_owned());
    }
    report
}
