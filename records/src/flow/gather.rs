//! Rows picked by their numbers, from batches of any nesting.
#![deny(clippy::indexing_slicing)]

use std::hint::black_box;
use std::ops::Range;

use parqodec::encodings::{ByteArraysRef, FixedArraysRef, levels};
use parqodec::schema::Column;
use parqodec::{
    Batch, BatchRef, ByteArrays, Error, ErrorKind, FixedArrays, Result, Value, Values, ValuesRef,
};

/// Where each row of a batch starts, for [`gather`].
#[derive(Clone, Debug, Default)]
pub struct RowIndex {
    rows: usize,
    max_definition: u8,
    /// Each row's first level, and the end. Empty unless the column is repeated.
    entries: Vec<u32>,
    /// Each row's first value, and the end. Empty if it is flat and has no nulls.
    values: Vec<u32>,
}

impl RowIndex {
    /// Fails if the levels and values of `batch` are not whole rows of `column`.
    pub fn new(column: &Column, batch: BatchRef<'_>) -> Result<Self> {
        let (max, is_repeated) = (
            column.max_definition_level(),
            column.max_repetition_level() > 0,
        );
        let (definition, repetition) = (batch.definition, batch.repetition);
        let count = batch.values.len();
        let fits = match max {
            0 => definition.is_empty(),
            _ => levels::count(definition, max) == count,
        } && repetition.len() == if is_repeated { definition.len() } else { 0 }
            && repetition.first().is_none_or(|&level| level == 0)
            && u32::try_from(count.max(definition.len())).is_ok();
        if !fits {
            let cause = format!(
                "{count} values, {} definition levels and {} repetition levels are not a batch of whole rows",
                definition.len(),
                repetition.len()
            );
            return Err(Error::new(ErrorKind::InvalidInput, cause).in_column(column));
        }
        let mut index = Self {
            rows: batch.rows(),
            max_definition: max,
            ..Self::default()
        };
        if !is_repeated && count == index.rows {
            return Ok(index);
        }
        let mut seen = 0;
        let firsts = definition.iter().map(|&level| {
            let first = seen;
            seen += u32::from(level == max);
            first
        });
        index.values.reserve_exact(index.rows + 1);
        if is_repeated {
            index.entries.reserve_exact(index.rows + 1);
            for ((entry, first), &level) in (0..).zip(firsts).zip(repetition) {
                if level == 0 {
                    index.entries.push(entry);
                    index.values.push(first);
                }
            }
            index.entries.push(definition.len() as u32);
        } else {
            index.values.extend(firsts);
        }
        index.values.push(count as u32);
        Ok(index)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The positions of the values of `row`, if there is such a row.
    #[inline]
    pub fn values(&self, row: usize) -> Option<Range<usize>> {
        self.span(&self.values, row)
    }

    /// The positions of its levels, if the column has any.
    #[inline]
    pub fn entries(&self, row: usize) -> Option<Range<usize>> {
        self.span(&self.entries, row)
    }

    /// The bytes that the index takes.
    pub fn memory_size(&self) -> usize {
        size_of::<u32>() * (self.entries.len() + self.values.len())
    }

    #[inline]
    fn span(&self, starts: &[u32], row: usize) -> Option<Range<usize>> {
        match starts.get(row..) {
            Some([start, end, ..]) => Some(*start as usize..*end as usize),
            _ => (row < self.rows).then(|| row..row + 1),
        }
    }
}

/// Appends `rows` to `out`. Each is a position in `sources`, which are batches of one column, and
/// a row of that batch. Byte arrays are copied, so `out` keeps no page alive.
///
/// Fails if there is no such row, or if `out` has another type. `out` may then hold part of a row.
///
/// ```
/// use parqodec::{Batch, BatchRef, Schema, Values};
/// use parqodec_records::{RowIndex, gather};
///
/// let schema: Schema = "message m { repeated int32 n; }".parse()?;
/// let column = schema.find("n")?;
/// // [1, 2], [] and [3]
/// let batch = BatchRef::new(&[1, 2, 3]).with_repetition(&[0, 1, 0, 0]).with_definition(&[1, 1, 0, 1]);
/// let index = RowIndex::new(column, batch)?;
///
/// let mut picked = Batch::for_column(column);
/// gather(&[(batch, &index)], &[(0, 2), (0, 0)], &mut picked)?;
/// assert_eq!(picked.values, Values::Int32(vec![3, 1, 2]));
/// assert_eq!(picked.repetition, [0, 0, 1]);
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn gather(
    sources: &[(BatchRef<'_>, &RowIndex)],
    rows: &[(u32, u32)],
    out: &mut Batch,
) -> Result<()> {
    out.values.expand()?;
    let values = Vec::from_iter(sources.iter().map(|source| source.0.values));
    let gathered = if sources.iter().all(|source| source.1.values.is_empty()) {
        if let Some(max @ 1..) = sources.first().map(|source| source.1.max_definition) {
            (out.definition).resize(out.definition.len() + rows.len(), max);
        }
        gather_values(&values, rows, &mut out.values)
    } else {
        match sources.iter().all(|source| source.1.entries.is_empty()) {
            true => gather_nulls(sources, rows, &mut out.definition),
            false => gather_lists(sources, rows, out),
        }
        .and_then(|picks| gather_values(&values, &picks, &mut out.values))
    };
    gathered.ok_or_else(|| {
        let cause = format!(
            "a row to gather is not among those of {} batches of {} values",
            sources.len(),
            out.values.value_type()
        );
        Error::new(ErrorKind::InvalidInput, cause)
    })
}

/// Appends the levels of flat rows, and returns the places of their values.
fn gather_nulls(
    sources: &[(BatchRef<'_>, &RowIndex)],
    rows: &[(u32, u32)],
    definition: &mut Vec<u8>,
) -> Option<Vec<(u32, u32)>> {
    let (mut picks, mut found) = (vec![(0, 0); rows.len()], 0);
    let start = definition.len();
    definition.resize(start + rows.len(), 0);
    for (&(source, row), level) in rows.iter().zip(definition.get_mut(start..)?) {
        let (batch, index) = sources.get(source as usize)?;
        *level = *batch.definition.get(row as usize)?;
        // A null's pick is overwritten, so that no branch depends on the data.
        *picks.get_mut(found)? = (source, *index.values.get(row as usize).unwrap_or(&row));
        found += usize::from(*level == index.max_definition);
    }
    picks.truncate(found);
    Some(picks)
}

/// The same for a repeated column.
fn gather_lists(
    sources: &[(BatchRef<'_>, &RowIndex)],
    rows: &[(u32, u32)],
    out: &mut Batch,
) -> Option<Vec<(u32, u32)>> {
    let mut picks = Vec::with_capacity(rows.len());
    for &(source, row) in rows {
        let (batch, index) = sources.get(source as usize)?;
        let entries = index.entries(row as usize)?;
        (out.repetition).extend_from_slice(batch.repetition.get(entries.clone())?);
        (out.definition).extend_from_slice(batch.definition.get(entries)?);
        picks.extend((index.values(row as usize)?).map(|value| (source, value as u32)));
    }
    Some(picks)
}

fn gather_values(sources: &[ValuesRef<'_>], picks: &[(u32, u32)], out: &mut Values) -> Option<()> {
    /// Takes a loop of its own if all sources are of one variant.
    macro_rules! specialise {
        ($($variant:ident => $gather:expr,)*) => {$(
            if let Values::$variant(out) = out
                && let Some(sources) = (sources.iter())
                    .map(|source| match *source {
                        ValuesRef::$variant(values) => Some(values),
                        _ => None,
                    })
                    .collect::<Option<Vec<_>>>()
            {
                return $gather(&sources, picks, out);
            }
        )*};
    }
    specialise! {
        Int32 => gather_numbers,
        Int64 => gather_numbers,
        Int96 => gather_numbers,
        Float => gather_numbers,
        Double => gather_numbers,
        Fixed => gather_fixed,
    }
    if let Values::ByteArray(out) = out
        && let Some(sources) = sources.iter().map(arrays).collect::<Option<Vec<_>>>()
    {
        return gather_bytes(&sources, picks, out);
    }
    picks.iter().try_for_each(|&(source, at)| {
        match (&mut *out, sources.get(source as usize)?.get(at as usize)?) {
            (Values::ByteArray(out), Value::Bytes(value)) => out.push(value).ok()?,
            (Values::Boolean(out), Value::Boolean(value)) => out.push(value),
            (Values::Int32(out), Value::Int32(value)) => out.push(value),
            (Values::Int64(out), Value::Int64(value)) => out.push(value),
            (Values::Int96(out), Value::Int96(value)) => out.push(value),
            (Values::Float(out), Value::Float(value)) => out.push(value),
            (Values::Double(out), Value::Double(value)) => out.push(value),
            (Values::Fixed(out), Value::Bytes(value)) if value.len() == out.width() => {
                out.extend_from_slice(value).ok()?;
            }
            _ => return None,
        }
        Some(())
    })
}

fn gather_numbers<T: Copy + Default>(
    sources: &[&[T]],
    picks: &[(u32, u32)],
    out: &mut Vec<T>,
) -> Option<()> {
    let mut is_whole = true;
    out.extend(picks.iter().map(|&(source, at)| {
        let value = (sources.get(source as usize)).and_then(|values| values.get(at as usize));
        is_whole &= value.is_some();
        value.copied().unwrap_or_default()
    }));
    is_whole.then_some(())
}

/// Byte arrays, and the keys into them if they are a dictionary.
type Arrays<'a> = (ByteArraysRef<'a>, Option<&'a [u32]>);

fn arrays<'a>(values: &ValuesRef<'a>) -> Option<Arrays<'a>> {
    match *values {
        ValuesRef::ByteArray(arrays) => Some((arrays, None)),
        ValuesRef::Dictionary {
            keys,
            entries: Values::ByteArray(entries),
        } => Some((entries.as_ref(), Some(keys))),
        _ => None,
    }
}

fn gather_bytes(sources: &[Arrays<'_>], picks: &[(u32, u32)], out: &mut ByteArrays) -> Option<()> {
    const STEP: usize = 64;
    let mut values: [&[u8]; STEP] = [&[]; STEP];
    for picks in picks.chunks(STEP) {
        // Loads in a loop of their own wait for memory together, and copies one after another.
        let mut touched = 0;
        for (&(source, at), value) in picks.iter().zip(&mut values) {
            let (arrays, keys) = sources.get(source as usize)?;
            let at = keys.map_or(Some(&at), |keys| keys.get(at as usize))?;
            *value = arrays.get(*at as usize)?;
            touched ^= value.first().unwrap_or(&0) ^ value.last().unwrap_or(&0);
        }
        black_box(touched);
        (values.iter().take(picks.len())).try_for_each(|value| out.push(value).ok())?;
    }
    Some(())
}

fn gather_fixed(
    sources: &[FixedArraysRef<'_>],
    picks: &[(u32, u32)],
    out: &mut FixedArrays,
) -> Option<()> {
    /// Copies `N` bytes for each value, of which the next overwrites the surplus.
    fn copy<const N: usize>(
        sources: &[&[u8]],
        picks: &[(u32, u32)],
        width: usize,
        to: &mut [u8],
    ) -> Option<()> {
        for (position, &(source, at)) in picks.iter().enumerate() {
            let from = sources.get(source as usize)?.get(at as usize * width..)?;
            let to = to.get_mut(position * width..)?;
            match (from.first_chunk::<N>(), to.first_chunk_mut::<N>()) {
                (Some(from), Some(to)) if width <= N => *to = *from,
                _ => to.get_mut(..width)?.copy_from_slice(from.get(..width)?),
            }
        }
        Some(())
    }
    let width = out.width();
    let same = sources
        .iter()
        .map(|source| (source.width() == width).then(|| source.as_bytes()));
    let sources = same.collect::<Option<Vec<_>>>()?;
    let mut bytes = vec![0; picks.len().min(1024) * width];
    picks.chunks(1024).try_for_each(|picks| {
        let bytes = bytes.get_mut(..picks.len() * width)?;
        match width {
            ..=8 => copy::<8>(&sources, picks, width, bytes),
            _ => copy::<16>(&sources, picks, width, bytes),
        }?;
        out.extend_from_slice(bytes).ok()
    })
}
