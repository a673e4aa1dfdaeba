//! Where rows go: a file, or a folder of parts.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use parqodec::{Budget, Columns, ErrorKind, Reader, Schema, WriteOptions};
use parqodec_records::{BatchSource, write_file};
use parqodec_tools::dataset::{
    Dataset, DatasetReadOptions, DatasetWriteOptions, DatasetWriter, Mode, PartNames,
};
use parqodec_tools::rewrite::{PartSize, RewriteOptions, Rewritten};
use parqodec_tools::sort::{SortKey, Sorted};

use crate::changes::{explain, print_notices};
use crate::failure::{Failure, Result};
use crate::interruption::Unfinished;
use crate::output::{Output, survive_size_limit};
use crate::progress::showing;
use crate::{layout, remote, settings};

pub(crate) const PARTS: &str = "Sorting, parts and partitions";

#[derive(Args)]
pub(crate) struct Destination {
    #[command(flatten)]
    pub(crate) output: Output,
    /// Sort by this column; add :desc or :nulls-first to its name (repeatable)
    #[arg(long, value_name = "COLUMN", value_parser = settings::parsed::<SortKey>, help_heading = PARTS)]
    sort_by: Vec<SortKey>,
    /// Make OUT a folder of parts with N rows each
    #[arg(long, value_name = "N", value_parser = settings::count, group = "part", help_heading = PARTS)]
    part_rows: Option<NonZeroUsize>,
    /// Make OUT a folder of parts of about this size, such as 100MB
    #[arg(long, value_name = "SIZE", value_parser = settings::size, group = "part", help_heading = PARTS)]
    part_size: Option<usize>,
    /// Name the parts with {number}, {number:WIDTH}, {uuid}, {timestamp} and {codec}
    /// [default: part.0.parquet and so on]
    #[arg(long, value_name = "TEMPLATE", value_parser = settings::parsed::<PartNames>, help_heading = PARTS)]
    part_name: Option<PartNames>,
    /// Move this column into the names of folders, OUT/COLUMN=VALUE/ (repeatable)
    #[arg(long, value_name = "COLUMN", help_heading = PARTS)]
    partition_on: Vec<String>,
    /// Also write the summaries OUT/_metadata and OUT/_common_metadata
    #[arg(long, conflicts_with = "encrypt", help_heading = PARTS)]
    write_metadata_file: bool,
    /// Add parts to those in the folder OUT, which must have the same columns
    #[arg(long, conflicts_with = "force", help_heading = PARTS)]
    append: bool,
}

impl Destination {
    /// Fails if the output may not be written, as when it would replace one of the `inputs`. This
    /// spares reading them: [`write`](Self::write) checks again.
    pub(crate) fn check(&self, inputs: &[&Path]) -> Result<()> {
        if self.is_folder() {
            return self.open(&self.options(inputs)).map(drop);
        }
        let path = &self.output.output;
        if path.is_dir() || path.to_string_lossy().ends_with('/') && remote::url(path).is_none() {
            return Err(Failure::Refusal(format!(
                "{}: the output is a folder, not a regular file; for parts in it, pass \
                 --part-rows, --partition-on or --append",
                path.display()
            )));
        }
        self.output.check_is_for_parquet()?;
        (inputs.iter()).try_for_each(|input| self.output.replaced_file(input).map(drop))
    }

    /// Writes the rows of `source` on rayon's current pool, and sorts within `memory`. A failure
    /// leaves nothing, so this can be called again.
    pub(crate) fn write(
        &self,
        source: &mut dyn BatchSource,
        write: &WriteOptions,
        inputs: &[&Path],
        memory: &Budget,
    ) -> Result<()> {
        let schema = source.schema();
        let options = self.resolve(inputs, memory, |path| find(schema, path).map(Into::into))?;
        print_notices(&self.write_rows(source, write, &options)?);
        Ok(())
    }

    /// Writes the rows of `reader` with `changes`, in a folder or in another order. With `parts`, it
    /// is a folder, and that is their size unless an option gives one.
    pub(crate) fn rewrite(
        &self,
        reader: &Reader,
        changes: &RewriteOptions,
        inputs: &[&Path],
        parts: Option<Option<PartSize>>,
    ) -> Result<()> {
        let mut options =
            self.resolve_in_copy(reader.schema(), changes, inputs, &reader.options().memory)?;
        options.part_size = options.part_size.or(parts.flatten());
        let notices = showing(&changes.progress, || {
            if self.is_folder() || parts.is_some() {
                return self.write_folder(&options, |dataset| dataset.rewrite(reader, changes));
            }
            let (mut rows, write) = Rewritten::new(reader, changes).map_err(explain)?;
            self.write_file(&mut rows, &write, &options)?;
            Ok(rows.notices().to_vec())
        })?;
        print_notices(&notices);
        Ok(())
    }

    /// Writes the rows of a data set with `changes`, over none of its parts and other `inputs`.
    pub(crate) fn rewrite_dataset(
        &self,
        dataset: &Dataset,
        changes: &RewriteOptions,
        inputs: &[&Path],
        memory: &Budget,
    ) -> Result<()> {
        let parts = dataset.parts().iter().map(|part| Path::new(part.path()));
        let all = Vec::from_iter(inputs.iter().copied().chain(parts));
        let options = self.resolve_in_copy(dataset.schema(), changes, &all, memory)?;
        self.refuse_inside(inputs)?;
        let (mut rows, write) = Rewritten::of_dataset(dataset, changes).map_err(explain)?;
        let notices = showing(&changes.progress, || {
            self.write_rows(&mut rows, &write, &options)
        })?;
        print_notices(&[rows.notices(), &notices].concat());
        Ok(())
    }

    /// An output inside a folder that is read would become a part of it, and double its rows.
    fn refuse_inside(&self, inputs: &[&Path]) -> Result<()> {
        let output = &self.output.output;
        if output == "-" || output.to_str().is_some_and(parqodec_store::is_url) {
            return Ok(());
        }
        let output = Path::new(".").join(output);
        let existing = output.ancestors().find_map(|path| path.canonicalize().ok());
        let holds_output = |folder: &&&Path| {
            let both = existing.as_ref().zip(folder.canonicalize().ok());
            both.is_some_and(|(output, folder)| output.starts_with(folder))
        };
        match inputs
            .iter()
            .filter(|path| path.is_dir())
            .find(holds_output)
        {
            Some(folder) => Err(Failure::Refusal(format!(
                "{folder:?} is read, and the output would become a part of it; write outside it"
            ))),
            None => Ok(()),
        }
    }

    /// The schema of the data set that is appended to. If it does not open, the write says why.
    pub(crate) fn earlier_schema(&self) -> Option<Schema> {
        let folder = Some(&self.output.output).filter(|it| self.append && it.is_dir())?;
        let dataset = Dataset::open(&[folder], &DatasetReadOptions::default()).ok()?;
        Some(dataset.schema().clone())
    }

    pub(crate) fn is_folder(&self) -> bool {
        self.part_rows.is_some()
            || self.part_size.is_some()
            || self.part_name.is_some()
            || self.partitions()
            || self.write_metadata_file
            || self.append
    }

    pub(crate) fn partitions(&self) -> bool {
        !self.partition_on.is_empty()
    }

    pub(crate) fn sorts(&self) -> bool {
        !self.sort_by.is_empty()
    }

    /// All but those that name columns.
    fn options(&self, inputs: &[&Path]) -> DatasetWriteOptions {
        let mut options = DatasetWriteOptions::default();
        options.mode = match (self.append, self.output.force) {
            (true, _) => Mode::Append,
            (_, true) => Mode::Overwrite,
            _ => Mode::Create,
        };
        let by_rows = self.part_rows.map(|rows| PartSize::Rows(rows.get() as u64));
        options.part_size = by_rows.or(self.part_size.map(|size| PartSize::Bytes(size as u64)));
        options.names = self.part_name.clone().unwrap_or_default();
        options.summary = self.write_metadata_file;
        options.inputs = inputs.iter().map(PathBuf::from).collect();
        options
    }

    fn resolve(
        &self,
        inputs: &[&Path],
        memory: &Budget,
        find: impl Fn(&str) -> Result<Columns>,
    ) -> Result<DatasetWriteOptions> {
        let mut options = self.options(inputs);
        options.partition_on = Result::from_iter(self.partition_on.iter().map(|path| find(path)))?;
        options.sort.memory = memory.clone();
        options.sort.keys = self.sort_by.clone();
        for key in &mut options.sort.keys {
            if let Columns::Path(path) = &key.column {
                key.column = find(path)?;
            }
        }
        Ok(options)
    }

    /// The same for a copy of rows with `schema`, in which columns may have other positions.
    fn resolve_in_copy(
        &self,
        schema: &Schema,
        changes: &RewriteOptions,
        inputs: &[&Path],
        memory: &Budget,
    ) -> Result<DatasetWriteOptions> {
        let kept = changes.columns_of_copy(schema).map_err(explain)?;
        self.resolve(inputs, memory, |path| {
            match kept.binary_search(&find(schema, path)?) {
                Ok(position) => Ok(position.into()),
                Err(_) => Err(Failure::usage(format!(
                    "{path} is left out, so the rows cannot be sorted or partitioned by it"
                ))),
            }
        })
    }

    /// Returns the notices.
    fn write_rows(
        &self,
        source: &mut dyn BatchSource,
        write: &WriteOptions,
        options: &DatasetWriteOptions,
    ) -> Result<Vec<String>> {
        match self.is_folder() {
            true => self.write_folder(options, |dataset| dataset.write(source, write)),
            false => self.write_file(source, write, options).map(|()| Vec::new()),
        }
    }

    fn write_file(
        &self,
        source: &mut dyn BatchSource,
        write: &WriteOptions,
        options: &DatasetWriteOptions,
    ) -> Result<()> {
        let inputs = Vec::from_iter(options.inputs.iter().map(PathBuf::as_path));
        self.check(&inputs)?;
        let fill = |source: &mut dyn BatchSource, write: &WriteOptions| {
            let input = inputs.first().copied().unwrap_or(Path::new(""));
            (self.output).write(input, |sink| {
                let written = write_file(source, sink, write).map(drop);
                // The options have been checked, so whatever is refused now is the fault of the rows.
                written.map_err(|error| match error.kind() {
                    ErrorKind::InvalidInput => error.into(),
                    _ => explain(error),
                })
            })
        };
        if !self.sorts() {
            return fill(source, write);
        }
        let (mut sorted, write) =
            Sorted::for_writing(source, &options.sort, write).map_err(explain)?;
        fill(&mut sorted, &write)
    }

    fn open(&self, options: &DatasetWriteOptions) -> Result<(Unfinished, DatasetWriter)> {
        start_folder(&self.output.output, |folder| {
            DatasetWriter::new(folder, options).map(|dataset| (dataset.canceller(), dataset))
        })
    }

    /// Returns the notices.
    fn write_folder(
        &self,
        options: &DatasetWriteOptions,
        fill: impl FnOnce(&mut DatasetWriter) -> parqodec::Result<()>,
    ) -> Result<Vec<String>> {
        let (unfinished, mut dataset) = self.open(options)?;
        fill(&mut dataset).map_err(explain)?;
        Ok(unfinished.finish(|| dataset.commit())?.notices)
    }
}

/// `open` returns what an interruption is to run, and a writer of the `folder`.
pub(crate) fn start_folder<C: Fn() + Send + 'static, W>(
    folder: &Path,
    open: impl FnOnce(&Path) -> parqodec::Result<(C, W)>,
) -> Result<(Unfinished, W)> {
    if folder.as_os_str() == "-" {
        let refusal = "-: the output must be a local folder";
        return Err(Failure::Refusal(refusal.to_owned()));
    }
    survive_size_limit();
    Ok(Unfinished::start(|| {
        open(folder).map(|(cancel, writer)| (writer, cancel))
    })?)
}

/// The index of the leaf at `path`.
fn find(schema: &Schema, path: &str) -> Result<usize> {
    let column = match layout::columns(schema, path)? {
        Columns::Index(index) => schema.find(index),
        Columns::Path(path) => schema.find(path.as_str()),
    };
    Ok(column.map_err(Failure::usage)?.index())
}
