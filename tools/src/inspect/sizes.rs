//! What the bytes of a file are spent on.

use std::cmp::Reverse;
use std::ops::AddAssign;

use parqodec::format::{MAGIC, Trailer};
use parqodec::{Chunk, Error, Reader, Result};

use super::parts::{length, sum};
use super::{Parts, ScanOptions, chunk_size, with_chunks};
use crate::parallel::{counted, for_each_chunk};
use crate::sweep::{Stretch, sweep};

/// The bytes of one column.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ColumnSize {
    /// The column's index.
    pub column: usize,
    /// What they hold.
    pub parts: Parts,
    /// The first reason why something could not be read.
    pub fault: Option<Error>,
}

/// Every byte of a file: the columns and the [`rest`](Self::rest), less the
/// [`overlap`](Self::overlap), add up to its size.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sizes {
    /// In the order that was asked for.
    pub columns: Vec<ColumnSize>,
    /// The footer, without those columns' statistics and without `key_values`.
    pub footer: u64,
    /// The keys and values of the file's metadata, which are in the footer too.
    pub key_values: u64,
    /// The two magic numbers and the footer's length.
    pub framing: u64,
    /// What lies before the footer and belongs to none of the chunks that were asked for.
    pub gaps: u64,
    /// The bytes that were counted again because several chunks claim them. 0 in a sound file.
    pub overlap: u64,
}

impl Sizes {
    /// The columns, largest first.
    pub fn ranked(&self) -> Vec<&ColumnSize> {
        let mut ranked = Vec::from_iter(&self.columns);
        ranked.sort_by_key(|column| Reverse(column.parts.total()));
        ranked
    }

    /// All the columns together.
    pub fn parts(&self) -> Parts {
        self.columns.iter().map(|column| column.parts).sum()
    }

    /// The bytes that belong to no column.
    pub fn rest(&self) -> u64 {
        sum([self.footer, self.key_values, self.framing, self.gaps])
    }
}

/// Measures each chunk with [`chunk_size`].
pub fn sizes(reader: &Reader, options: &ScanOptions) -> Result<Sizes> {
    let (columns, row_groups, threads) = &options.resolve(reader);
    let mut sizes = Sizes::default();
    sizes
        .columns
        .extend(columns.iter().map(|&column| ColumnSize {
            column,
            ..ColumnSize::default()
        }));
    let (row_groups, mut regions) = (with_chunks(reader, row_groups), Vec::new());
    let work = |chunk: Chunk| chunk_size(&chunk);
    for_each_chunk(
        reader,
        columns,
        &row_groups,
        *threads,
        counted(&options.progress, reader, columns, &row_groups, work),
        |(_, position), chunk| {
            if let Some(column) = sizes.columns.get_mut(position) {
                column.parts.add_assign(chunk.parts);
                column.fault = column.fault.take().or(chunk.fault);
            }
            let own = [
                chunk.pages,
                chunk.column_index,
                chunk.offset_index,
                chunk.bloom_filter,
            ];
            regions.extend(own.into_iter().filter(|range| !range.is_empty()));
            Ok(())
        },
    )?;

    let (head, tail) = (MAGIC.len() as u64, Trailer::SIZE as u64);
    let pairs = reader.footer().key_value_metadata.iter().flatten();
    let texts = pairs.flat_map(|pair| pair.value.iter().chain([&pair.key]));
    sizes.key_values = sum(texts.map(|text| text.len() as u64));
    sizes.framing = sum([head, tail]);
    sweep(
        &mut regions,
        |region| region,
        head..reader.data_end(),
        |range, stretch| {
            if let Stretch::Gap(_) = stretch {
                sizes.gaps = sum([sizes.gaps, length(&range)]);
            }
        },
    );
    let parts = sizes.parts();
    let elsewhere = [
        reader.data_end(),
        tail,
        sizes.key_values,
        parts.footer_statistics,
    ];
    sizes.footer = reader.size().saturating_sub(sum(elsewhere));
    sizes.overlap = sum([parts.total(), sizes.rest()]).saturating_sub(reader.size());
    Ok(sizes)
}
