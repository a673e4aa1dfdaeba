//! The options that commands share.

use std::fs::File;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use clap::{Args, ValueEnum};
use parqodec::{Budget, ReadOptions, Reader, Schema, Source, schema};
use parqodec_records::Selection;
use parqodec_tools::byte_map::ByteMap;

use crate::failure::{Failure, Result};
use crate::keys::{Decrypting, DecryptingOther};
use crate::{output, remote, settings};

#[derive(Args, Clone)]
pub(crate) struct Input {
    /// The Parquet file, or its URL
    pub(crate) file: PathBuf,
    /// The most memory to hold of the input, over all threads, such as 512MiB [default: 4GiB]
    #[arg(long, value_name = "SIZE", value_parser = settings::size, help_heading = "Checks")]
    memory: Option<usize>,
    #[command(flatten)]
    pub(crate) keys: Decrypting,
}

impl Input {
    pub(crate) fn open(&self) -> Result<Reader> {
        self.open_with(ReadOptions::default())
    }

    pub(crate) fn open_without_checksums(&self) -> Result<Reader> {
        let mut options = ReadOptions::default();
        options.verify_checksums = false;
        self.open_with(options)
    }

    /// A new budget of the size asked for.
    pub(crate) fn budget(&self) -> Budget {
        let left = self.memory.map(|all| all - self.cache().unwrap_or(0));
        left.map(Budget::new).unwrap_or_default()
    }

    /// The share of `--memory` that holds what is fetched from a URL.
    pub(crate) fn cache(&self) -> Option<usize> {
        remote::url(&self.file).and(self.memory).map(|all| all / 4)
    }

    /// The bytes, for a command that does not need them to open as Parquet.
    pub(crate) fn source(&self) -> Result<Arc<dyn Source>> {
        source(&self.file, self.cache())
    }

    /// Unlike [`Reader::open`], this leaves it to the report to name the file.
    pub(crate) fn open_with(&self, options: ReadOptions) -> Result<Reader> {
        let options = self.complete(options)?;
        Ok(Reader::new(self.source()?, options)?)
    }

    /// Opens a file that may be damaged or lack its keys.
    pub(crate) fn map(&self) -> Result<ByteMap> {
        let options = self.complete(ReadOptions::default())?;
        Ok(ByteMap::new(self.source()?, options)?)
    }

    /// `options` with the memory and the keys.
    pub(crate) fn complete(&self, mut options: ReadOptions) -> Result<ReadOptions> {
        options.memory = self.budget();
        options.decryption = self.keys.resolve()?;
        Ok(options)
    }

    /// Opens a second file with the checks and the very budget of the `first`, and with its keys
    /// unless it has its own.
    pub(crate) fn open_other(
        &self,
        file: &Path,
        keys: &DecryptingOther,
        first: &Reader,
    ) -> Result<Reader> {
        let source = source(file, self.memory.map(|all| all / 4))?;
        let mut options = first.options().clone();
        options.decryption = keys.resolve(&self.keys)?.or(options.decryption);
        Ok(Reader::new(source, options)?)
    }
}

/// Opens a file, or a URL with a `cache` of so many bytes.
pub(crate) fn source(path: &Path, cache: Option<usize>) -> Result<Arc<dyn Source>> {
    match remote::url(path) {
        Some(url) => remote::open(url, cache),
        None => Ok(Arc::new(File::open(path)?)),
    }
}

/// The input of a command that reads pages.
#[derive(Args)]
pub(crate) struct CheckedInput {
    #[command(flatten)]
    pub(crate) input: Input,
    /// Accept text that is not UTF-8; such values print as hex
    #[arg(long, help_heading = "Checks")]
    no_utf8_check: bool,
    /// Accept pages whose checksum does not match
    #[arg(long, help_heading = "Checks")]
    no_checksums: bool,
}

impl CheckedInput {
    pub(crate) fn open(&self) -> Result<Reader> {
        let options = self.options()?;
        Ok(Reader::new(self.input.source()?, options)?)
    }

    pub(crate) fn options(&self) -> Result<ReadOptions> {
        let mut options = ReadOptions::default();
        options.check_utf8 = !self.no_utf8_check;
        options.verify_checksums = !self.no_checksums;
        self.input.complete(options)
    }
}

#[derive(Args)]
pub(crate) struct Columns {
    /// Only this column or group, by path or index (repeatable)
    #[arg(long = "column", value_name = "PATH")]
    columns: Vec<String>,
}

impl Columns {
    pub(crate) fn is_given(&self) -> bool {
        !self.columns.is_empty()
    }

    /// The indices in the file's order.
    pub(crate) fn resolve(&self, reader: &Reader) -> Result<Vec<usize>> {
        self.resolve_in(reader.schema())
    }

    /// The indices in the order of `schema`.
    pub(crate) fn resolve_in(&self, schema: &Schema) -> Result<Vec<usize>> {
        let mut is_chosen = vec![!self.is_given(); schema.columns().len()];
        for path in &self.columns {
            (select(schema, path)?.into_iter()).for_each(|column| is_chosen[column] = true);
        }
        Ok((0..is_chosen.len()).filter(|&at| is_chosen[at]).collect())
    }
}

/// The columns at or under `path`.
pub(crate) fn select(schema: &Schema, path: &str) -> Result<Vec<usize>> {
    or_index(schema.select(path), path, |index| {
        Ok(vec![schema.find(index)?.index()])
    })
}

/// Takes `3` or `#3` for an index, if it is no column's name.
pub(crate) fn or_index<T>(
    by_name: schema::Result<T>,
    path: &str,
    by_index: impl FnOnce(usize) -> schema::Result<T>,
) -> Result<T> {
    let is_unknown = |error: &schema::Error| error.kind() == schema::ErrorKind::NotFound;
    match (by_name, path.strip_prefix('#').unwrap_or(path).parse()) {
        (Err(error), Ok(index)) if is_unknown(&error) => by_index(index),
        (Err(error), _) if is_unknown(&error) && path.contains(',') => {
            let cause = format!("{error}; for several columns, repeat the option");
            return Err(Failure::Usage(cause));
        }
        (result, _) => result,
    }
    .map_err(Failure::usage)
}

#[derive(Args, Default)]
pub(crate) struct RowGroups {
    /// Only this row group, counting from 0 (repeatable)
    #[arg(long = "row-group", value_name = "N")]
    row_groups: Vec<usize>,
}

impl RowGroups {
    pub(crate) fn is_given(&self) -> bool {
        !self.row_groups.is_empty()
    }

    /// The indices in the file's order.
    pub(crate) fn resolve(&self, reader: &Reader) -> Result<Vec<usize>> {
        let mut selection = Selection::default();
        selection.row_groups = (!self.row_groups.is_empty()).then(|| self.row_groups.clone());
        selection.row_groups_of(reader).map_err(Failure::usage)
    }
}

#[derive(Args)]
pub(crate) struct Rows {
    #[command(flatten)]
    pub(crate) row_groups: RowGroups,
    /// Pass over the first N rows
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    skip: u64,
    /// Stop after N rows
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

impl Rows {
    pub(crate) fn resolve(&self, reader: &Reader) -> Result<Selection> {
        let mut selection = self.span();
        selection.row_groups = Some(self.row_groups.resolve(reader)?);
        Ok(selection)
    }

    /// Without the row groups.
    pub(crate) fn span(&self) -> Selection {
        let mut selection = Selection::default();
        (selection.skip, selection.limit) = (self.skip, self.limit);
        selection
    }
}

#[derive(Args, Default)]
pub(crate) struct Threads {
    /// The threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = settings::count)]
    threads: Option<NonZeroUsize>,
}

impl Threads {
    pub(crate) fn count(&self) -> usize {
        let count = (self.threads).or_else(|| thread::available_parallelism().ok());
        count.map_or(1, NonZeroUsize::get)
    }

    /// Gives rayon's global pool, which sources of batches work on, so many threads. Call it once.
    pub(crate) fn start_pool(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.count());
        let pool = pool.start_handler(|_| output::survive_size_limit());
        pool.build_global().map_err(|cause| {
            let count = self.count();
            Failure::Refusal(format!("cannot start {count} threads: {cause}"))
        })
    }
}

#[derive(Args)]
pub(crate) struct Printing {
    /// How to print
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub(crate) format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Table,
    Jsonl,
}
