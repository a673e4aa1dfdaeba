//! Rows on their way into a block: collected, ranked and then encoded.

use parqodec::encodings::dictionary::Builder;
use parqodec::encodings::{ValueType, ValuesRef};
use parqodec::schema::Column;
use parqodec::{Batch, BatchRef, Result, Values};
use parqodec_records::flow::{RowIndex, gather};
use rayon::prelude::*;

use super::block::{Block, Outline, encode};
use super::codes::Codes;
use super::layout::Layout;
use super::ranking::{Entry, rank};

/// Fewer values than this are copied before another thread is awake.
const FEW_VALUES: usize = 8192;

#[derive(Debug, Default)]
pub(super) struct Unsorted {
    columns: Vec<Batch>,
    pub(super) weights: Vec<u32>,
    /// Their sum.
    pub(super) weight: usize,
}

impl Unsorted {
    /// Adds rows with these `weights`. No dictionary grows past `limit` bytes.
    pub(super) fn append(
        &mut self,
        layout: &mut Layout,
        batches: &[BatchRef<'_>],
        weights: &[u32],
        limit: usize,
    ) -> Result<()> {
        if self.columns.is_empty() {
            let columns = layout.schema.columns().iter().zip(&layout.codes);
            self.columns
                .extend(columns.map(|(column, codes)| match codes {
                    Codes::Plain => Batch::for_column(column),
                    _ => Batch::new(),
                }));
        }
        self.weights.extend_from_slice(weights);
        self.weight += weights.iter().map(|&it| it as usize).sum::<usize>();
        let columns = (&mut self.columns, &mut layout.codes, batches).into_par_iter();
        (columns.with_min_len(FEW_VALUES / weights.len())).try_for_each(|(own, codes, batch)| {
            own.repetition.extend_from_slice(batch.repetition);
            own.definition.extend_from_slice(batch.definition);
            codes.append(batch.values, limit, &mut own.values)
        })
    }

    /// With the pages of the source that it keeps alive.
    pub(super) fn memory_size(&self) -> usize {
        self.columns.iter().map(|it| it.values.memory_size()).sum()
    }

    /// Ranks one row for each group of equal keys, and then counts the others into their places.
    pub(super) fn rank(self, layout: &Layout) -> Result<Ranked> {
        let (mut groups, mut keys) = (Vec::new(), Vec::new());
        for at in layout.keys.columns() {
            let batch = &self.columns[at];
            let index = RowIndex::new(&layout.schema.columns()[at], batch.as_ref())?;
            groups = divide(&groups, &batch.values, &index)?;
            keys.push((layout.codes[at].view(&batch.values), index));
        }
        let (mut firsts, mut sizes) = (Vec::new(), vec![0; groups.len()]);
        for (row, &group) in groups.iter().enumerate() {
            if group as usize == firsts.len() {
                firsts.push(row);
            }
            sizes[group as usize] += 1;
        }
        let keys = layout.keys.encode(&keys, &firsts)?;
        let mut entries = Vec::from_iter((0..firsts.len()).map(|group| Entry::new(0, group)));
        rank(&mut entries, &[&keys]);

        // Groups can have one key, as those of 0 and -0 do.
        let (mut outline, mut ranks, mut start) = (Outline::default(), vec![0; firsts.len()], 0);
        outline.keys.bytes.reserve_exact(keys.bytes.len());
        for group in entries.iter().map(|entry| entry.position()) {
            outline.add(keys.get(group), start);
            ranks[group] = outline.starts.len() as u32 - 1;
            start += sizes[group];
        }
        let (mut order, mut places) = (vec![0; groups.len()], outline.starts.clone());
        for (row, &group) in (0..).zip(&groups) {
            let place = &mut places[ranks[group as usize] as usize];
            order[*place as usize] = row;
            *place += 1;
        }
        outline.weights = Vec::from_iter(order.iter().map(|&row| self.weights[row as usize]));
        let rows = self;
        Ok(Ranked {
            rows,
            order,
            outline,
        })
    }
}

/// Divides the `groups` of the rows, if they have any, by the bits of one more column. Groups are
/// numbered in the order of their first rows.
fn divide(groups: &[u32], values: &Values, index: &RowIndex) -> Result<Vec<u32>> {
    let number = |values: ValuesRef<'_>| -> Result<_> {
        let (mut builder, mut numbers) = (Builder::new(values.value_type()), Vec::new());
        builder.insert(values, &mut numbers)?;
        Ok((numbers, builder.entries().len() as i64))
    };
    let (numbers, null) = number(values.as_ref())?;
    if groups.is_empty() && numbers.len() == index.rows() {
        return Ok(numbers);
    }
    let pairs = Vec::from_iter((0..index.rows()).map(|row| {
        let at = index.values(row).and_then(|mut range| range.next());
        let group = groups.get(row).map_or(0, |&group| i64::from(group));
        group * (null + 1) + at.map_or(null, |at| numbers[at].into())
    }));
    Ok(number(ValuesRef::Int64(&pairs))?.0)
}

#[derive(Debug)]
pub(super) struct Ranked {
    rows: Unsorted,
    order: Vec<u32>,
    outline: Outline,
}

impl Ranked {
    /// Also returns the memory of the rows, for the next ones.
    pub(super) fn into_block(self, layout: &Layout) -> Result<(Block, Unsorted)> {
        let (mut rows, is_sorted) = (self.rows, self.order.is_sorted());
        let page = |(column, batch): (&Column, &Batch)| {
            if is_sorted {
                return encode(column, batch);
            }
            let mut sorted = Batch::new();
            permute(column, batch, &self.order, &mut sorted)?;
            encode(column, &sorted)
        };
        let pages = (layout.schema.columns(), &rows.columns)
            .into_par_iter()
            .map(page);
        let block = Block::new(layout, self.outline, pages.collect::<Result<_>>()?)?;
        rows.columns.iter_mut().for_each(Batch::clear);
        rows.weights.clear();
        rows.weight = 0;
        Ok((block, rows))
    }
}

/// Refills `out` with the rows of `batch` in this `order`.
pub(super) fn permute(
    column: &Column,
    batch: &Batch,
    order: &[u32],
    out: &mut Batch,
) -> Result<()> {
    reset(out, batch.values.value_type());
    gather(batch, &RowIndex::new(column, batch.as_ref())?, order, out)
}

/// Makes `batch` empty, for values of this type. It keeps its memory if it can.
pub(super) fn reset(batch: &mut Batch, value_type: ValueType) {
    let empty = Values::new(value_type);
    batch.clear();
    if batch.values != empty {
        batch.values = empty;
    }
}
