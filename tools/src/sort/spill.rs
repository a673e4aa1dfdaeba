//! Runs of blocks in a file that has no name, so that the system removes it however we end.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use parqodec::encodings::{Decoder, Encoder, ValueType};
use parqodec::{Batch, Bytes, Encoding, Error, Result, Source};

use super::block::{Block, Layout, reset};
use super::merge::Merge;

/// The places of a run's blocks.
pub(super) type Extents = VecDeque<Range<u64>>;

/// Before each column of a block: whether it holds codes, and the sizes of its parts.
type Header = [usize; 5];

#[derive(Debug)]
pub(super) struct Spill {
    file: File,
    folder: PathBuf,
    size: u64,
    /// The weight of the heaviest block.
    pub(super) heaviest: usize,
}

impl Spill {
    pub(super) fn new(folder: &Path) -> Result<Self> {
        Ok(Self {
            file: tempfile::tempfile_in(folder).map_err(|error| failure(folder, &error))?,
            folder: folder.to_owned(),
            size: 0,
            heaviest: 0,
        })
    }

    /// Appends the rows of `merge` as a run, in blocks of at most `weight` or of one row.
    pub(super) fn write(
        &mut self,
        layout: &Layout,
        mut merge: Merge,
        from: Option<&Self>,
        weight: usize,
    ) -> Result<Extents> {
        let (mut ready, mut next, mut bytes) = (Vec::new(), Vec::new(), Vec::new());
        let mut extents = Extents::new();
        let mut found = merge.read(layout, from, weight, &mut ready)?;
        while found.rows > 0 {
            self.heaviest = self.heaviest.max(found.weight);
            let (written, read) = rayon::join(
                || self.append(&ready, &mut bytes),
                || merge.read(layout, from, weight, &mut next),
            );
            extents.push_back(written?);
            found = read?;
            std::mem::swap(&mut ready, &mut next);
        }
        Ok(extents)
    }

    fn append(&mut self, columns: &[Batch], bytes: &mut Vec<u8>) -> Result<Range<u64>> {
        bytes.clear();
        for batch in columns {
            let (start, value_type) = (bytes.len(), batch.values.value_type());
            bytes.resize(start + size_of::<Header>(), 0);
            bytes.extend_from_slice(&batch.repetition);
            bytes.extend_from_slice(&batch.definition);
            let levels_end = bytes.len();
            let mut encoder = Encoder::new(Encoding::Plain, value_type)?;
            encoder.write(&batch.values)?;
            encoder.finish(bytes);
            let header: Header = [
                usize::from(value_type == ValueType::Int32),
                batch.values.len(),
                batch.repetition.len(),
                batch.definition.len(),
                bytes.len() - levels_end,
            ];
            bytes[start..][..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        }
        (self.file.write_all(bytes)).map_err(|error| failure(&self.folder, &error))?;
        let start = self.size;
        self.size += bytes.len() as u64;
        Ok(start..self.size)
    }

    pub(super) fn read(&self, layout: &Layout, extent: Range<u64>) -> Result<Block> {
        let bytes = Source::read(&self.file, extent, Vec::new());
        let mut bytes = bytes.map_err(|error| failure(&self.folder, &error))?;
        let mut take = |size| match size <= bytes.len() {
            true => Ok(bytes.split_to(size)),
            false => Err(failure(&self.folder, &io::ErrorKind::InvalidData.into())),
        };
        let mut columns = Vec::with_capacity(layout.codes.len());
        for column in layout.schema.columns() {
            let header: Header = bytemuck::pod_read_unaligned(&take(size_of::<Header>())?);
            let [is_coded, count, repetition, definition, size] = header;
            let mut batch = Batch::new();
            reset(&mut batch, column, is_coded == 1);
            batch.repetition = take(repetition)?.to_vec();
            batch.definition = take(definition)?.to_vec();
            let (mut page, value_type) = (take(size)?, batch.values.value_type());
            if value_type == ValueType::ByteArray {
                // Its views would keep the other columns' bytes alive too.
                page = Bytes::copy_from_slice(&page);
            }
            Decoder::new(Encoding::Plain, value_type, page)?.read(count, &mut batch.values)?;
            columns.push(batch);
        }
        Block::from_sorted(layout, columns)
    }
}

fn failure(folder: &Path, error: &io::Error) -> Error {
    let cause = format!(
        "cannot keep the sort's temporary rows in {}: {error}",
        folder.display()
    );
    io::Error::new(error.kind(), cause).into()
}
