//! A schema from the tallies of the columns.

use hashbrown::HashMap;
use parqodec::{Result, Schema};

use super::CsvReadOptions;
use super::header::ABSENT;
use super::sniffer::Head;
use super::survey::Survey;
use super::table::Origin;
use super::verdict::{Context, Guess, Verdict};
use crate::infer::{Scalar, check_table};
use crate::parse::excerpt;

const MOST_NOTICES: usize = 20;

/// The schema of some inputs, and how their columns write numbers and dates.
///
/// [`CsvReader::infer`](crate::CsvReader::infer) finds it, and
/// [`CsvReader::with_inference`](crate::CsvReader::with_inference) reads by it.
#[derive(Clone, Debug)]
pub struct CsvInference {
    schema: Schema,
    guesses: Vec<Guess>,
    notices: Vec<String>,
    skips_rows: bool,
}

impl CsvInference {
    /// A field for each column, all of them optional.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Which columns stay text where an option would give them a type, and why.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Whether it leaves out empty rows, which a given schema by default takes for rows of nulls.
    pub fn skips_empty_rows(&self) -> bool {
        self.skips_rows
    }

    /// Where each field is in one input.
    pub(super) fn origins(&self, head: &mut Head, options: &CsvReadOptions) -> Vec<Origin> {
        let positions = HashMap::<_, _>::from_iter(head.unique_names().into_iter().zip(0..));
        let mut origins = Vec::new();
        for (field, guess) in self.schema.fields().iter().zip(&self.guesses) {
            let (name, position) = (field.name(), positions.get(field.name()).copied());
            match position.map(|position| head.name(position)) {
                None => head.note_absent(name),
                Some(Some(own)) if own != name => {
                    let (own, name) = (excerpt(own), excerpt(name));
                    (head.notices).push(format!("another column \"{own}\" is named \"{name}\""));
                }
                _ => {}
            }
            let awaits_values = options.can_restart && guess.scalar == Scalar::Null;
            origins.push(Origin {
                position: position.unwrap_or(ABSENT),
                awaits_values,
                notation: guess.notation,
                inferred: Some(guess.scalar),
            });
        }
        origins
    }
}

/// The columns of some inputs, in the order in which their names first appear.
#[derive(Debug, Default)]
pub(super) struct Census {
    indices: HashMap<String, usize>,
    names: Vec<String>,
    verdicts: Vec<Verdict>,
    skips_rows: bool,
}

impl Census {
    pub(super) fn add(&mut self, head: &Head, survey: Survey, options: &CsvReadOptions) {
        let context = Context::new(&survey.tallies, head.dialect.delimiter, options);
        self.skips_rows |= survey.skips_rows;
        for ((position, tally), name) in (0..).zip(survey.tallies).zip(head.unique_names()) {
            // Without a header, only what trailing delimiters leave is no column.
            let is_margin = match head.dialect.header {
                Some(_) => head.name(position).is_none(),
                None => position >= head.grid.least,
            };
            if is_margin && tally.is_empty() {
                continue;
            }
            let index = *self.indices.entry(name.clone()).or_insert(self.names.len());
            let verdict = context.judge(tally);
            match self.verdicts.get_mut(index) {
                Some(known) => *known = known.join(verdict),
                None => {
                    self.names.push(name);
                    self.verdicts.push(verdict);
                }
            }
        }
    }

    pub(super) fn finish(self, options: &CsvReadOptions) -> Result<CsvInference> {
        check_table(self.names.len(), 0, 0)?;
        let (mut fields, mut guesses, mut notices) = (Vec::new(), Vec::new(), Vec::new());
        for (name, verdict) in self.names.iter().zip(&self.verdicts) {
            let (guess, notice) = verdict.finish(options);
            notices.extend(notice.map(|notice| format!("column \"{}\" {notice}", excerpt(name))));
            fields.push(guess.scalar.resolve().field(name));
            guesses.push(guess);
        }
        if let more @ 2.. = notices.len().saturating_sub(MOST_NOTICES) {
            notices.truncate(MOST_NOTICES);
            notices.push(format!("{more} more columns have such notices"));
        }
        Ok(CsvInference {
            schema: Schema::new("schema", fields)?,
            guesses,
            notices,
            skips_rows: self.skips_rows,
        })
    }
}
