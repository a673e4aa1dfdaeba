//! Runs of blocks in a file that has no name, so that the system removes it however we end.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::mem;
use std::ops::Range;
use std::path::{Path, PathBuf};

use parqodec::{Batch, Error, Result, Source};
use rayon::prelude::*;

use super::block::{Block, Outline, encode, store};
use super::layout::Layout;
use super::merge::Merge;
use super::seal::Seal;

/// The places of a run's blocks.
pub(super) type Extents = VecDeque<Range<u64>>;

#[derive(Debug)]
pub(super) struct Spill {
    file: File,
    folder: PathBuf,
    seal: Option<Seal>,
    size: u64,
    /// The bytes of the largest block.
    pub(super) largest: usize,
}

impl Spill {
    pub(super) fn new(folder: &Path, is_encrypted: bool) -> Result<Self> {
        Ok(Self {
            file: tempfile::tempfile_in(folder).map_err(|error| failure(folder, &error))?,
            folder: folder.to_owned(),
            seal: is_encrypted.then(Seal::new).transpose()?,
            size: 0,
            largest: 0,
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
        let mut read = |batches: &mut Vec<Batch>| {
            let mut outline = Outline::default();
            (merge.read(layout, from, weight, batches, Some(&mut outline))).map(|_| outline)
        };
        let (mut extents, mut outline) = (Extents::new(), read(&mut ready)?);
        while !outline.weights.is_empty() {
            let append = || self.append(layout, &outline, &ready, &mut bytes);
            let (written, read) = rayon::join(append, || read(&mut next));
            extents.push_back(written?);
            outline = read?;
            mem::swap(&mut ready, &mut next);
        }
        Ok(extents)
    }

    fn append(
        &mut self,
        layout: &Layout,
        outline: &Outline,
        batches: &[Batch],
        bytes: &mut Vec<u8>,
    ) -> Result<Range<u64>> {
        let columns = (layout.schema.columns(), batches).into_par_iter();
        let pages = columns.map(|(column, batch)| encode(column, batch));
        bytes.clear();
        store(outline, &pages.collect::<Result<Vec<_>>>()?, bytes);
        self.largest = self.largest.max(bytes.len());
        if let Some(seal) = &self.seal {
            *bytes = seal.close(mem::take(bytes))?;
        }
        (self.file.write_all(bytes)).map_err(|error| failure(&self.folder, &error))?;
        let start = self.size;
        self.size += bytes.len() as u64;
        Ok(start..self.size)
    }

    pub(super) fn read(&self, layout: &Layout, extent: Range<u64>) -> Result<Block> {
        let bytes = Source::read(&self.file, extent, Vec::new());
        let mut bytes = bytes.map_err(|error| failure(&self.folder, &error))?;
        if let Some(seal) = &self.seal {
            bytes = seal.open(bytes)?;
        }
        Block::load(layout, bytes)
    }
}

fn failure(folder: &Path, error: &io::Error) -> Error {
    let cause = format!(
        "cannot keep the sort's temporary rows in {}: {error}",
        folder.display()
    );
    io::Error::new(error.kind(), cause).into()
}
