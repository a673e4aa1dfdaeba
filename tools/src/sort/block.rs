//! Sorted rows that own their memory: the unit that is held, spilled and merged.
//!
//! A merge reads each block from front to back, so its columns can be encoded. Fresh memory costs
//! more than packing and unpacking does, and more rows fit the budget.

use std::io;
use std::ops::Range;

use bytemuck::cast_slice;
use parqodec::encodings::{Decoder, Encoder, ValueType, levels};
use parqodec::schema::Column;
use parqodec::{Batch, Bytes, Encoding, Result};

use super::keys::KeyBytes;
use super::layout::Layout;

/// What a block takes for each column, however few its rows.
pub(super) const COLUMN_OVERHEAD: usize = 768;
/// More rows than this would not be sorted and gathered in cache.
pub(super) const MOST_ROWS: usize = 1 << 16;

/// What a merge needs to know of a block without decoding it.
#[derive(Debug, Default)]
pub(super) struct Outline {
    /// The distinct keys. Merging these instead of rows is quick where many rows share one.
    pub(super) keys: KeyBytes,
    /// The first row of each.
    pub(super) starts: Vec<u32>,
    pub(super) weights: Vec<u32>,
}

impl Outline {
    /// Notes that the rows from `start` on have `key`, which may be that of the rows before.
    #[inline]
    pub(super) fn add(&mut self, key: &[u8], start: u32) {
        if self.starts.is_empty() || self.keys.get(self.starts.len() - 1) != key {
            self.keys.push(key);
            self.starts.push(start);
        }
    }

    /// The rows of the key at `position`.
    #[inline]
    pub(super) fn rows(&self, position: usize) -> Range<usize> {
        let end = (self.starts.get(position + 1)).map_or(self.weights.len(), |&end| end as usize);
        self.starts[position] as usize..end
    }
}

#[derive(Debug)]
pub(super) struct Block {
    pub(super) outline: Outline,
    pub(super) pages: Vec<Page>,
    pub(super) memory_size: usize,
}

impl Block {
    /// `pages` come from [`encode`].
    pub(super) fn new(layout: &Layout, mut outline: Outline, pages: Vec<Bytes>) -> Result<Self> {
        outline.keys.bytes.shrink_to_fit();
        outline.keys.ends.shrink_to_fit();
        outline.starts.shrink_to_fit();
        let size: usize = sections(&outline, &pages).map(<[u8]>::len).sum();
        let pages = layout.schema.columns().iter().zip(pages);
        Ok(Self {
            outline,
            pages: Result::from_iter(pages.map(|(column, page)| Page::new(column, page)))?,
            memory_size: size + layout.block_overhead(),
        })
    }

    /// Reads what [`store`] has written.
    pub(super) fn load(layout: &Layout, mut bytes: Bytes) -> Result<Self> {
        let numbers = |bytes: Bytes| {
            Vec::from_iter((bytes.as_chunks().0.iter().copied()).map(u32::from_ne_bytes))
        };
        let mut next = || take_section(&mut bytes);
        let (bytes, ends) = (next()?.to_vec(), numbers(next()?));
        let outline = Outline {
            keys: KeyBytes { bytes, ends },
            starts: numbers(next()?),
            weights: numbers(next()?),
        };
        // Copies, so that the outline is not held twice.
        let pages = (layout.codes.iter()).map(|_| Ok(Bytes::copy_from_slice(&next()?)));
        Self::new(layout, outline, pages.collect::<Result<_>>()?)
    }
}

/// Appends a block to `out`.
pub(super) fn store(outline: &Outline, pages: &[Bytes], out: &mut Vec<u8>) {
    sections(outline, pages).for_each(|section| put_section(section, out));
}

fn sections<'a>(outline: &'a Outline, pages: &'a [Bytes]) -> impl Iterator<Item = &'a [u8]> {
    let numbers = [&outline.keys.ends, &outline.starts, &outline.weights];
    ([&outline.keys.bytes[..]].into_iter())
        .chain(numbers.map(|numbers| cast_slice(numbers)))
        .chain(pages.iter().map(|page| &page[..]))
}

fn put_section(section: &[u8], out: &mut Vec<u8>) {
    out.extend(section.len().to_ne_bytes());
    out.extend_from_slice(section);
}

fn take_section(bytes: &mut Bytes) -> Result<Bytes> {
    let mut take = |size| (size <= bytes.len()).then(|| bytes.split_to(size));
    let size = take(size_of::<usize>()).map(|size| bytemuck::pod_read_unaligned(&size));
    Ok((size.and_then(take)).ok_or(io::Error::from(io::ErrorKind::InvalidData))?)
}

fn encoding(value_type: ValueType) -> Encoding {
    match value_type {
        ValueType::Int32 | ValueType::Int64 => Encoding::DeltaBinaryPacked,
        ValueType::ByteArray => Encoding::DeltaLengthByteArray,
        _ => Encoding::Plain,
    }
}

/// A copy of `batch` as a page: whether it has INT32 values, its levels, and its values.
pub(super) fn encode(column: &Column, batch: &Batch) -> Result<Bytes> {
    let (value_type, mut definition) = (batch.values.value_type(), Vec::new());
    levels::encode(
        &batch.definition,
        column.max_definition_level(),
        &mut definition,
    )?;
    let mut page = Vec::new();
    put_section(&[u8::from(value_type == ValueType::Int32)], &mut page);
    put_section(&batch.repetition, &mut page);
    put_section(&definition, &mut page);
    let mut encoder = Encoder::new(encoding(value_type), value_type)?;
    encoder.write(&batch.values)?;
    encoder.finish(&mut page);
    // It has grown by doubling, and a copy has no spare capacity.
    Ok(Bytes::copy_from_slice(&page))
}

/// The unread rows of one column of a block.
#[derive(Debug)]
pub(super) struct Page {
    /// That of the column, or of its codes.
    pub(super) value_type: ValueType,
    repetition: Bytes,
    definition: Option<levels::Decoder>,
    values: Decoder,
}

impl Page {
    fn new(column: &Column, mut page: Bytes) -> Result<Self> {
        let value_type = match take_section(&mut page)?[..] {
            [1] => ValueType::Int32,
            _ => Batch::for_column(column).values.value_type(),
        };
        let (repetition, definition) = (take_section(&mut page)?, take_section(&mut page)?);
        let max = column.max_definition_level();
        Ok(Self {
            value_type,
            repetition,
            definition: (max > 0).then(|| levels::Decoder::new(definition, max)),
            values: Decoder::new(encoding(value_type), value_type, page)?,
        })
    }

    /// Appends the next `rows` to `out`. Byte arrays stay where they are.
    pub(super) fn read(&mut self, rows: usize, out: &mut Batch) -> Result<()> {
        let mut count = rows;
        if !self.repetition.is_empty() {
            count = levels::find_row(&self.repetition, rows).unwrap_or(self.repetition.len());
            (out.repetition).extend_from_slice(&self.repetition.split_to(count));
        }
        if let Some(definition) = &mut self.definition {
            count = definition.read(count, &mut out.definition)?;
        }
        Ok(self.values.read(count, &mut out.values)?)
    }
}
