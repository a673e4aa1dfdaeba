//! Every way to divide the pages into row groups, and the row groups that all those ways share.
//!
//! A row group is one chunk for each column, all with the same rows. So its first page and its
//! number of rows fix the rest. Each such choice that the pages admit is a step from one page to a
//! later one, and a reading is a path of steps from the first page to the end.
#![allow(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    reason = "positions count the inventory's own pages, whose entries are below 2^31"
)]

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use parqodec::schema::Column;
use parqodec::{Error, Result};

use super::fits::{Fit, Fits};
use super::inventory::Inventory;
use crate::salvage::Template;

/// The bytes after which a lone column starts a new row group, since one is held in memory.
const LONGEST_RUN: u64 = 128 << 20;

/// A row group, as the pages of each of its chunks.
pub(super) struct Group {
    pub(super) rows: u64,
    pub(super) chunks: Vec<Range<usize>>,
    /// Whether the end of the last chunk here is unknown, and so is all that follows.
    pub(super) is_open: bool,
}

/// The row groups that are certain, and the page from which the readings part, if they do.
pub(super) type Agreement = (Vec<Group>, Option<usize>);

#[derive(Clone, Copy)]
struct Step {
    rows: u64,
    /// The next row group's first page. `None` if the pages run out.
    next: Option<usize>,
    /// Whether every column gets a page.
    has_rows: bool,
}

enum End {
    At(usize),
    Open(usize),
    Impossible,
}

pub(super) struct Readings<'a> {
    inventory: &'a Inventory,
    columns: &'a [Column],
    row_group_rows: Option<u64>,
    pub(super) fits: Fits<'a>,
    /// The chunks that may still be tried. It keeps the search linear: past it, all is in doubt.
    allowance: usize,
    /// The page, the column and the cause of the failure that came furthest.
    furthest: Option<(usize, usize, String)>,
}

impl<'a> Readings<'a> {
    pub(super) fn new(inventory: &'a Inventory, template: &'a Template, fits: Fits<'a>) -> Self {
        let columns = template.schema.columns();
        Self {
            inventory,
            columns,
            row_group_rows: template.row_group_rows.filter(|_| columns.len() > 1),
            fits,
            allowance: (inventory.pages.len() + 1024) * 64,
            furthest: None,
        }
    }

    pub(super) fn agree(&mut self) -> Result<Agreement> {
        let end = self.inventory.pages.len();
        let (mut steps, mut waiting) = (BTreeMap::new(), BTreeSet::from([0]));
        while let Some(start) = waiting.pop_first().filter(|&start| start < end) {
            let found = self.steps_from(start)?;
            waiting.extend(found.iter().filter_map(|step| step.next));
            steps.insert(start, found);
        }
        let mut leads_to_end = BTreeSet::from([end]);
        for (&start, steps) in steps.iter_mut().rev() {
            steps.retain(|step| step.next.is_none_or(|next| leads_to_end.contains(&next)));
            if !steps.is_empty() {
                leads_to_end.insert(start);
            }
        }
        let (mut groups, mut next) = (Vec::new(), Some(0));
        while let Some((start, steps)) = next.and_then(|start| steps.get_key_value(&start)) {
            match steps[..] {
                [] => return Err(self.misfit()),
                [step] => {
                    groups.extend(self.group(*start, step.rows)?);
                    next = step.next;
                }
                _ => {
                    return Ok((
                        groups,
                        steps.iter().any(|step| step.has_rows).then_some(*start),
                    ));
                }
            }
        }
        Ok((groups, None))
    }

    fn steps_from(&mut self, start: usize) -> Result<Vec<Step>> {
        let pages = &self.inventory.pages;
        let stretch = self.fits.of(0, start)?;
        let is_far = |&page: &usize| {
            pages[page].bytes.start - pages[start].bytes.start > LONGEST_RUN
                && pages[page].may_start
                && !stretch.continues(page)
        };
        let far = (self.columns.len() == 1).then(|| (start + 1..stretch.stop(start)).find(is_far));
        let most = far
            .flatten()
            .map(|page| stretch.rows(start..page))
            .or(self.row_group_rows)
            .unwrap_or(u64::MAX);
        let ends = (start + 1..=stretch.reach(start, most)).rev();
        let mut counts = ends.map(|end| {
            (
                stretch.rows(start..end),
                pages.get(end).is_none_or(|page| page.may_start),
            )
        });
        let (mut steps, mut next, mut tried) = (Vec::<Step>::new(), Some((most, true)), 0);
        // From the most rows down: the readings that run out of pages come first, and cost least.
        while let Some((rows, is_possible)) = next {
            next = counts.next();
            self.allowance = self.allowance.saturating_sub(1);
            if self.allowance == 0 {
                return Ok(vec![
                    Step {
                        rows,
                        next: None,
                        has_rows: true
                    };
                    2
                ]);
            }
            if !is_possible || rows == 0 || std::mem::replace(&mut tried, rows) == rows {
                continue;
            }
            let Some(group) = self.group(start, rows)? else {
                continue;
            };
            let last = &group.chunks[group.chunks.len() - 1];
            if self.row_group_rows.is_some()
                && rows < most
                && !group.is_open
                && last.end < pages.len()
            {
                self.fail(last.end, 0, || {
                    format!("a row group of {rows} rows would not be the last")
                });
                continue;
            }
            if group.is_open && group.chunks.len() == 1 {
                // A first chunk that ends just where the pages do is the same reading.
                tried = stretch.rows(last.clone());
            }
            let has_rows = group.chunks.len() == self.columns.len() && !last.is_empty();
            steps.push(Step {
                rows,
                next: (!group.is_open).then_some(last.end),
                has_rows,
            });
            // One column has the same rows however it is divided, and two open readings are enough.
            if self.columns.len() == 1
                || group.is_open && has_rows && steps.len() > 1 && steps[0].next.is_none()
            {
                break;
            }
        }
        if steps.is_empty() {
            self.fail(start, 0, || {
                "no row starts in the pages that could be its chunk".into()
            });
        }
        Ok(steps)
    }

    fn group(&mut self, mut start: usize, rows: u64) -> Result<Option<Group>> {
        let mut group = Group {
            rows,
            chunks: Vec::new(),
            is_open: false,
        };
        for column in 0..self.columns.len() {
            self.allowance = self.allowance.saturating_sub(1);
            let end;
            (end, group.is_open) = match self.chunk(column, start, rows)? {
                End::At(end) => (end, false),
                End::Open(end) => (end, true),
                End::Impossible => return Ok(None),
            };
            group.chunks.push(start..end);
            start = end;
            if group.is_open {
                break;
            }
        }
        Ok(Some(group))
    }

    /// Where a chunk of `column` with `rows` rows ends if it begins at page `start`.
    fn chunk(&mut self, column: usize, start: usize, rows: u64) -> Result<End> {
        let Inventory {
            pages,
            cut,
            is_sealed,
            ..
        } = self.inventory;
        let Some(first) = pages.get(start) else {
            return Ok(match cut {
                Some(_) => End::Open(start),
                None => self.fail(start, column, || "no pages are left for it".into()),
            });
        };
        let stretch = self.fits.of(column, start)?;
        if !first.may_start || stretch.continues(start + usize::from(first.is_dictionary)) {
            return Ok(self.fail(start, column, || {
                "the page cannot be the first of a chunk".into()
            }));
        }
        let end = stretch.reach(start, rows);
        let found = stretch.rows(start..end);
        let is_repeated = self.columns[column].max_repetition_level() > 0;
        let runs_out = end == pages.len() && cut.is_some();
        match stretch.fit(end) {
            // If no other chunk can start in the stretch, its rows need no counting.
            Some(Fit::Uncounted)
                if column > 0
                    && stretch.last_start == start
                    && (stretch.pages.end < pages.len() || *is_sealed) =>
            {
                return Ok(End::At(stretch.pages.end));
            }
            Some(Fit::Uncounted) => return Ok(End::Open(end)),
            _ if runs_out && found < rows && !is_sealed => return Ok(End::Open(end)),
            _ if found == rows => {}
            Some(Fit::Misfit(cause)) => {
                return Ok(self.fail(end, column, || {
                    cause.as_deref().unwrap_or("it does not decode").into()
                }));
            }
            // With no count to meet, this was only the attempt to run out of pages.
            _ if rows == u64::MAX => return Ok(End::Impossible),
            _ => {
                return Ok(self.fail(end, column, || {
                    format!("its pages hold {found} rows up to here, not {rows}")
                }));
            }
        }
        // A version 1 page may end within a row.
        if is_repeated && runs_out && !is_sealed && !pages[end - 1].is_v2 {
            return Ok(End::Open(end));
        }
        // Pages that only continue the last row could instead start the next chunk.
        let next = (column + 1) % self.columns.len();
        for page in (start + 1..end)
            .rev()
            .take_while(|&page| stretch.rows(page..end) == 0)
        {
            self.allowance = self.allowance.saturating_sub(1);
            let starts_next = matches!(self.fits.of(next, page)?.fit(page), Some(Fit::Sound(count)) if !count.continues);
            if self.allowance == 0 || starts_next && pages[page].may_start {
                return Ok(End::Open(page));
            }
        }
        Ok(End::At(end))
    }

    fn fail(&mut self, page: usize, column: usize, cause: impl FnOnce() -> String) -> End {
        if self
            .furthest
            .as_ref()
            .is_none_or(|furthest| (furthest.0, furthest.1) < (page, column))
        {
            self.furthest = Some((page, column, cause()));
        }
        End::Impossible
    }

    fn misfit(&mut self) -> Error {
        let pages = &self.inventory.pages;
        let (page, column, cause) = self.furthest.take().unwrap_or_default();
        let offset = pages
            .get(page)
            .map_or_else(|| pages[pages.len() - 1].bytes.end, |page| page.bytes.start);
        let or_rows = (self.row_group_rows)
            .map(|rows| format!(" or its row groups do not have {rows} rows,"));
        let or_rows = or_rows.unwrap_or_default();
        let way_out = match page {
            0 => "",
            _ => "; if it is damage, salvage a copy of the bytes before that offset",
        };
        Error::corrupt(format!(
            "the schema is not this file's,{or_rows} or a page is damaged: column {} does not fit at offset {offset}: {cause}{way_out}",
            self.columns[column].path()
        ))
    }
}
