//! Checks a file against the specification and against itself. Start at [`verify()`].
#![deny(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

// `footer` and `schema` look at the footer alone. `chunk` walks the pages of one column chunk and
// compares what it counted with what is stated; a check of a further statistic, such as a
// bounding box, adds to its `Tally`. `layout` accounts for the bytes of the whole file.

mod bloom_filter;
mod bounds;
mod chunk;
mod column_index;
mod contents;
mod dictionary;
mod distinct;
mod domain;
mod files;
mod footer;
mod groups;
mod layout;
mod page_index;
mod pages;
mod report;
mod rules;
mod schema;
mod siblings;
mod signed;
mod sorting;
mod statistics;
mod tally;
mod totals;
mod variants;

use std::ops::Range;
use std::sync::Mutex;

use parqodec::encryption::Decryption;
use parqodec::{Budget, Reader, Result, Source};
use parqodec_records::Selection;

use crate::Progress;
use crate::parallel::{counted, for_each_chunk};
use layout::Layout;
pub(crate) use report::Notes;
pub use report::{Finding, Report};
pub use rules::{Rule, Severity};
use siblings::Outline;

/// What [`verify`] looks at, and with what means.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// The indices of the columns whose chunks are checked. By default, all.
    pub columns: Option<Vec<usize>>,
    /// The row groups that are checked. By default, all.
    pub row_groups: Option<Vec<usize>>,
    /// The most threads to use. The report does not depend on it, unless `memory` runs out.
    /// 0, the default, means as many as rayon's current pool has.
    pub threads: usize,
    /// The findings to keep of each rule. Later ones are only counted. By default, 10.
    pub findings_per_rule: usize,
    /// The memory for all threads. What needs more is reported under [`Rule::Limit`].
    pub memory: Budget,
    /// The keys of an encrypted file. What lacks its key is reported under [`Rule::Encrypted`].
    pub decryption: Option<Decryption>,
    /// Told how far the job has come.
    pub progress: Progress,
}

impl Default for VerifyOptions {
    fn default() -> Self {
        Self {
            columns: None,
            row_groups: None,
            threads: 0,
            findings_per_rule: 10,
            memory: Budget::default(),
            decryption: None,
            progress: Progress::default(),
        }
    }
}

/// Checks a file against the specification and against itself, and goes on after each finding.
///
/// Whatever the bytes are, the result is a report. It fails only if `source` does, or if `options`
/// name a column or row group that the file lacks.
///
/// ```
/// use parqodec::{BatchRef, Bytes, WriteOptions, Writer};
/// use parqodec_tools::verify::{Rule, VerifyOptions, verify};
///
/// let schema = "message m { required int32 n; }".parse()?;
/// let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// writer.write(&[BatchRef::new(&[7, 3, 5])])?;
/// let file = Bytes::from(writer.finish()?);
///
/// let report = verify(file.clone(), &VerifyOptions::default())?;
/// assert!(report.is_valid(), "{report}");
///
/// let report = verify(file.slice(..file.len() - 1), &VerifyOptions::default())?;
/// assert_eq!(report.findings[0].rule, Rule::Framing);
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn verify(source: impl Source + 'static, options: &VerifyOptions) -> Result<Report> {
    let mut notes = Notes::new(options.findings_per_rule);
    if let Some((reader, has_plain_footer)) = footer::open(source, options, &mut notes)? {
        File::new(&reader, has_plain_footer, options)?.check(&mut notes)?;
    }
    Ok(notes.report)
}

/// An open file, and the part of it that is to be checked.
struct File<'a> {
    reader: &'a Reader,
    options: &'a VerifyOptions,
    /// Both in ascending order.
    columns: Vec<usize>,
    row_groups: Vec<usize>,
    /// Where the footer starts.
    data_end: u64,
    has_plain_footer: bool,
    /// The rules that earlier chunks have filled, whose findings later ones need not spell out.
    full: Mutex<u128>,
}

impl<'a> File<'a> {
    fn new(reader: &'a Reader, has_plain_footer: bool, options: &'a VerifyOptions) -> Result<Self> {
        let mut chosen = Selection::default();
        (chosen.columns, chosen.row_groups) = (options.columns.clone(), options.row_groups.clone());
        Ok(Self {
            columns: chosen.columns_of(reader)?,
            row_groups: chosen.row_groups_of(reader)?,
            has_plain_footer,
            data_end: reader.data_end(),
            full: Mutex::new(0),
            reader,
            options,
        })
    }

    fn check(mut self, notes: &mut Notes) -> Result<()> {
        let (reader, all_columns) = (self.reader, self.reader.schema().columns());
        footer::check(reader, notes.at(self.data_end));
        schema::check(reader, notes);
        (self.row_groups).retain(|&index| footer::check_row_group(reader, index, notes));

        let is_whole = self.columns.len() == all_columns.len()
            && self.row_groups.len() == reader.row_groups().len();
        let mut layout = Layout::new(is_whole);
        let mut before = None;
        let consume = |_, checked: chunk::Checked| {
            let full = notes.full;
            notes.append(checked.report);
            if notes.full != full
                && let Ok(mut shared) = self.full.lock()
            {
                *shared = notes.full;
            }
            layout.append(checked.layout);
            if let Some((before, outline)) = before.as_ref().zip(checked.outline.as_ref()) {
                Outline::check(outline, before, reader.schema(), notes);
            }
            before = checked.outline;
            Ok(())
        };
        let work = |chunk| chunk::check(&self, &chunk);
        let progress = &self.options.progress;
        let work = counted(progress, reader, &self.columns, &self.row_groups, work);
        let threads = crate::parallel::threads(self.options.threads);
        for_each_chunk(
            reader,
            &self.columns,
            &self.row_groups,
            threads,
            work,
            consume,
        )?;
        // Reading rows would only meet the faults of pages and of the schema again.
        if notes.report.is_valid() {
            variants::check(&self, notes)?;
            // The bytes that they point at lie in what would be gaps.
            let has_self_references = files::check(&self, notes)?;
            layout.is_whole &= !has_self_references;
        }
        notes.place = Default::default();
        layout.check(reader.schema(), self.data_end, notes);
        Ok(())
    }

    fn has_chosen(&self, mut columns: Range<usize>) -> bool {
        columns.all(|column| self.columns.binary_search(&column).is_ok())
    }
}
