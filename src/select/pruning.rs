//! Ruling rows out by metadata: the cheapest first, and only while it can pay.

use std::fmt;

use super::evidence::{Facts, Found};
use super::predicate::Tree;
use super::term::Term;
use super::{Filter, RowSelection};
use crate::Result;

/// What [`Filter::prune`] leaves of a row group, and why.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pruning {
    /// The rows that may match, counted from the start of the row group.
    pub rows: RowSelection,
    /// What was considered, in order. What a chunk lacks, or what could rule out no row, is absent.
    pub steps: Vec<Step>,
}

/// One piece of metadata that pruning considered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The index of its column.
    pub column: usize,
    /// What it is.
    pub evidence: Evidence,
    /// Its bytes in the file, if they are known. Statistics come with the footer, and count as 0.
    pub size: Option<u64>,
    /// What came of it.
    pub outcome: Outcome,
}

/// A kind of metadata that can rule rows out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// A chunk's safe bounds and counts.
    Statistics,
    /// Those of its pages.
    PageIndex,
    /// Its Bloom filter.
    BloomFilter,
    /// Its dictionary, if every page uses it.
    Dictionary,
}

/// What came of a [`Step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It ruled out this many more rows, perhaps together with the steps before it.
    RuledOut(u64),
    /// It was not read, because it is too large beside the pages that it could spare.
    TooLarge,
    /// It is too large for what is left of the memory [`Budget`](crate::Budget).
    OverBudget,
    /// It was read, but is damaged or contradicts other metadata.
    Distrusted,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Statistics => "statistics",
            Self::PageIndex => "page index",
            Self::BloomFilter => "Bloom filter",
            Self::Dictionary => "dictionary",
        })
    }
}

/// What is known of one term.
struct Standing<'a> {
    term: &'a Term,
    /// The rows where it may be true.
    possible: RowSelection,
    /// What has not been tried yet, and could lessen them.
    hopes: Vec<Evidence>,
}

#[allow(clippy::indexing_slicing, reason = "each term has a standing")]
pub(super) fn prune(filter: &Filter, row_group: usize) -> Result<Pruning> {
    let chunks = filter.chunks(row_group)?;
    let all = RowSelection::from(0..chunks.first().map_or(0, |chunk| chunk.rows()));
    let facts = chunks
        .into_iter()
        .map(Facts::of)
        .collect::<Result<Vec<_>>>()?;
    let mut standings = Vec::from_iter(filter.terms.iter().map(|term| Standing {
        term,
        possible: all.clone(),
        hopes: Vec::new(),
    }));
    let columns = || facts.iter().zip(filter.by_column.values());
    for (facts, terms) in columns() {
        for &term in terms {
            standings[term].hopes = facts.hopes(&filter.terms[term]);
        }
    }

    let mut pruning = Pruning {
        rows: all,
        steps: Vec::new(),
    };
    use Evidence::*;
    for evidence in [Statistics, PageIndex, BloomFilter, Dictionary] {
        for (of_column, terms) in columns() {
            let mut asking = terms.clone();
            asking.retain(|&term| standings[term].hopes.contains(&evidence));
            if !asking.is_empty() {
                let mut relevant = vec![false; standings.len()];
                mark_relevant(&filter.tree, &standings, &pruning.rows, &mut relevant);
                asking.retain(|&term| relevant[term]);
            }
            for &term in terms {
                standings[term].hopes.retain(|&hope| hope != evidence);
            }
            if asking.is_empty() {
                continue;
            }
            let rows = pruning.rows.len();
            let stake =
                (facts.iter()).fold(0, |sum: u64, facts| sum.saturating_add(facts.cost_of(rows)));
            let mut reservation = filter.reader.options().memory.nothing("pruning");
            let outcome = match of_column.fetch(evidence, stake, &mut reservation)? {
                Found::Nothing(outcome) => outcome,
                found => {
                    for term in asking {
                        let Standing { term, possible, .. } = &mut standings[term];
                        *possible = possible.intersection(&of_column.possible(term, &found));
                    }
                    pruning.rows = evaluate(&filter.tree, &|term| standings[term].possible.clone());
                    Outcome::RuledOut(rows.saturating_sub(pruning.rows.len()))
                }
            };
            pruning.steps.push(Step {
                column: of_column.chunk.column().index(),
                evidence,
                size: of_column.size(evidence),
                outcome,
            });
        }
    }
    Ok(pruning)
}

#[allow(clippy::indexing_slicing, reason = "each leaf has a term")]
pub(super) fn may_match(filter: &Filter, row_group: usize) -> Result<bool> {
    let mut possible = vec![false; filter.terms.len()];
    for (chunk, terms) in (filter.chunks(row_group)?.iter()).zip(filter.by_column.values()) {
        let summary = chunk.summary()?;
        for &at in terms {
            let term = &filter.terms[at];
            possible[at] = term.is_about_group() || term.may_match(&summary, chunk.rows());
        }
    }
    let of_term = |term: usize| RowSelection::from(0..u64::from(possible[term]));
    Ok(!evaluate(&filter.tree, &of_term).is_empty())
}

/// The rows where `tree` may be true, given those of each term.
fn evaluate(tree: &Tree<usize>, of_term: &dyn Fn(usize) -> RowSelection) -> RowSelection {
    match tree {
        &Tree::Leaf(term) => of_term(term),
        Tree::All(parts) => (parts.iter().map(|part| evaluate(part, of_term)))
            .reduce(|a, b| a.intersection(&b))
            .unwrap_or_default(),
        Tree::Any(parts) => (parts.iter())
            .flat_map(|part| evaluate(part, of_term).ranges().to_vec())
            .collect(),
    }
}

/// Marks the terms that, if they were refuted, could help to rule out some of `rows`. None can
/// within an OR that holds for all of them, whatever is still to be learnt.
#[allow(clippy::indexing_slicing, reason = "each term has a standing")]
fn mark_relevant(
    tree: &Tree<usize>,
    standings: &[Standing<'_>],
    rows: &RowSelection,
    marks: &mut [bool],
) {
    let at_best = |term: usize| match &standings[term] {
        standing if standing.hopes.is_empty() => standing.possible.clone(),
        _ => RowSelection::default(),
    };
    match tree {
        &Tree::Leaf(term) => marks[term] = !standings[term].possible.intersection(rows).is_empty(),
        Tree::Any(_) if evaluate(tree, &at_best).intersection(rows) == *rows => {}
        Tree::All(parts) | Tree::Any(parts) => {
            (parts.iter()).for_each(|part| mark_relevant(part, standings, rows, marks));
        }
    }
}
