//! One delimited file in each of many folders, gathered into sorted Parquet files.
//!
//! ```
//! use parqodec::{Reader, WriteOptions};
//! use parqodec_store::Folder;
//! use parqodec_tools::recipe::{Recipe, RecipeOptions, Samples};
//!
//! # let place = tempfile::tempdir()?;
//! # let folder = place.path();
//! for (id, text) in [("a1", "#v2\nTP53\t7\n"), ("b2", "#v3\nBRCA1\t4\n")] {
//!     std::fs::create_dir(folder.join(id))?;
//!     std::fs::write(folder.join(id).join("counts.tsv"), text)?;
//! }
//! let recipe = &Recipe::parse("
//! table_name: counts
//! input_path_suffix: counts.tsv
//! columns: {gene: VARCHAR, reads: INTEGER}
//! header: {version: 1}
//! columns_to_sort: [gene]
//! ")?[0];
//! let samples = Samples::new(Folder::new(folder)?, None)?;
//! let (write, options) = (WriteOptions::new(), RecipeOptions::default());
//! let mut made = recipe.run(&samples, &write, &options, |_name| Ok(Vec::new()))?;
//! assert_eq!(Reader::from_bytes(made.sinks.remove(0))?.rows(), 2);
//! # Ok::<(), parqodec::Error>(())
//! ```

mod plan;
mod preamble;
mod sample;
mod samples;
mod split;
mod sql;
mod yaml;

use std::io::{self, Write};
use std::path::PathBuf;

use parqodec::format::KeyValue;
use parqodec::{Batch, BatchRef, Budget, Result, WriteOptions};
use parqodec_records::flow::parallel_writer;
use parqodec_records::{CsvReadOptions, write_file};
use rayon::prelude::*;

use crate::Progress;
use crate::sort::{self, Sorter};
use crate::sort::{SortKey, SortOptions, Sorted};
pub use plan::Recipe;
pub use samples::Samples;
use samples::Waves;

/// How to run a [`Recipe`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RecipeOptions {
    /// How to read each file. The delimiter is a comma if its name says CSV, and else a tab.
    pub csv: CsvReadOptions,
    /// What reading, sorting and writing share.
    pub memory: Budget,
    /// The folder for rows that do not fit in memory, if not the system's temporary one.
    pub spill_folder: Option<PathBuf>,
    /// Key-value metadata for each output, beside the recipe's `description`.
    pub metadata: Vec<KeyValue>,
    /// Counts the samples that have been read.
    pub progress: Progress,
}

/// What a [`Recipe`] has made.
#[derive(Debug)]
#[non_exhaustive]
pub struct Consolidated<W> {
    /// A complete file for each of [`Recipe::file_names`].
    pub sinks: Vec<W>,
    /// A sentence on each sample that has no rows.
    pub notices: Vec<String>,
}

impl Recipe {
    /// Reads each sample once, on rayon's current pool, and writes each output to the sink that
    /// `create` gives for its name. An error names the sample's file, and its line.
    pub fn run<W: Write + Send>(
        &self,
        samples: &Samples,
        write: &WriteOptions,
        options: &RecipeOptions,
        mut create: impl FnMut(&str) -> io::Result<W>,
    ) -> Result<Consolidated<W>> {
        samples.check_output(self)?;
        let mut metadata = options.metadata.clone();
        if !metadata.iter().any(|pair| pair.key == "description") {
            metadata.extend((self.description.as_deref()).map(|text| ("description", text).into()));
        }
        // Samples come in the order of their ids, so that output is written as they are read.
        let by_id = self
            .outputs
            .iter()
            .position(|output| output.1 == self.id_column());
        let sorts = self.outputs.len() - usize::from(by_id.is_some());
        let (mut sorters, mut writer, mut fitted) = (Vec::new(), None, write.clone());
        for (position, (name, column)) in self.outputs.iter().enumerate() {
            let mut sort = SortOptions::new([SortKey::new(*column)]);
            sort.memory = options.memory.clone();
            sort.spill_folder = options.spill_folder.clone().unwrap_or(sort.spill_folder);
            let sorter;
            (sorter, fitted) = sort::plan(&self.schema, &sort, write, sorts.max(1))?;
            if by_id == Some(position) {
                let new = writer.insert(parallel_writer(
                    create(name)?,
                    self.schema.clone(),
                    &fitted,
                )?);
                new.set_sorting_columns(&sorter.sorting_columns())?;
                metadata
                    .iter()
                    .for_each(|pair| new.add_metadata(pair.clone()));
            } else {
                sorters.push((name, sorter));
            }
        }

        let mut waves = Waves::new(self, samples, options);
        let mut wave = waves.next()?;
        while !wave.is_empty() {
            let pieces = Vec::from_iter(
                wave.iter()
                    .map(|piece| Vec::from_iter(piece.iter().map(Batch::as_ref))),
            );
            let each = |take: &mut dyn FnMut(&[BatchRef<'_>]) -> Result<()>| {
                pieces.iter().try_for_each(|piece| take(piece))
            };
            let sort = |(_, sorter): &mut (_, Sorter)| each(&mut |piece| sorter.push(piece));
            let write = || {
                writer
                    .iter_mut()
                    .try_for_each(|writer| each(&mut |piece| writer.write(piece)))
            };
            let consume = || rayon::join(write, || sorters.par_iter_mut().try_for_each(sort));
            let ((written, sorted), next) = rayon::join(consume, || waves.next());
            wave = written.and(sorted).and(next)?;
        }

        let in_order = writer.map(|writer| writer.finish()).transpose()?;
        let mut sinks = Vec::new();
        for (name, sorter) in sorters {
            let mut rows = Sorted::filled(sorter, metadata.clone());
            sinks.push(write_file(&mut rows, create(name)?, &fitted)?);
        }
        if let Some((position, sink)) = by_id.zip(in_order) {
            sinks.insert(position, sink);
        }
        let notice = |id| {
            format!(
                "{id}/{} has no rows, so the sample is in no output",
                self.path
            )
        };
        let notices = waves.empty.iter().map(notice).collect();
        Ok(Consolidated { sinks, notices })
    }
}
