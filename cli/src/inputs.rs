//! The input of a command that takes folders, globs and several files too.

use std::io;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use parqodec::{ReadOptions, Source};
use parqodec_tools::dataset::{Dataset, DatasetReadOptions};

use crate::changes::print_notices;
use crate::failure::{Failure, Result};
use crate::options::{Input, RowGroups, Threads};
use crate::remote;

/// It must follow the [`Input`].
#[derive(Args)]
pub(crate) struct MoreInputs {
    /// More files. Each, and FILE, may also be a folder or a quoted glob; all make one table
    pub(crate) more: Vec<PathBuf>,
    /// Read the footer of each part in a folder, even if its _metadata agrees with the listing
    #[arg(long, help_heading = "Checks")]
    ignore_metadata_file: bool,
}

/// The options of a command that goes through a file or a data set. It must follow the [`Input`].
#[derive(Args)]
pub(crate) struct Scope {
    #[command(flatten)]
    pub(crate) row_groups: RowGroups,
    #[command(flatten)]
    pub(crate) threads: Threads,
    #[command(flatten)]
    more: MoreInputs,
}

pub(crate) enum Found {
    /// A file on its own, which need not be Parquet.
    File(Arc<dyn Source>),
    Dataset(Noting),
}

/// A data set that tells what it has passed over when it is dropped.
pub(crate) struct Noting(Dataset);

impl Scope {
    pub(crate) fn find(
        &self,
        input: &Input,
        read: &ReadOptions,
        condition: Option<&str>,
    ) -> Result<Found> {
        (self.more.find(input, read, &self.threads, condition)?).with(&self.row_groups)
    }
}

impl Found {
    /// Fails if they are given for a data set.
    pub(crate) fn with(self, row_groups: &RowGroups) -> Result<Self> {
        match self {
            Self::Dataset(_) if row_groups.is_given() => Err(Failure::usage(
                "--row-group counts within one file; name one of the parts",
            )),
            found => Ok(found),
        }
    }
}

impl MoreInputs {
    /// For a data set, this starts the pool of `threads`. `condition` is what will be asked of it.
    pub(crate) fn find(
        &self,
        input: &Input,
        read: &ReadOptions,
        threads: &Threads,
        condition: Option<&str>,
    ) -> Result<Found> {
        let is_url = remote::url(&input.file).is_some();
        if self.more.is_empty() {
            match input
                .source()
                .and_then(|source| Ok((source.size()?, source)))
            {
                // An empty object may stand for a folder.
                Ok((0, _)) if is_url => {}
                Ok((_, source)) => return Ok(Found::File(source)),
                Err(Failure::File(error)) if error.io_error().is_some_and(may_be_many) => {}
                Err(failure) => return Err(failure),
            }
        }
        threads.start_pool()?;
        let mut options = DatasetReadOptions::default();
        options.read.clone_from(read);
        // Each thread has a part open, and one stays open for the schema.
        let open_parts = threads.count().saturating_add(1);
        options.cache = input.cache().map(|all| (all / open_parts) as u64);
        options.ignore_summary = self.ignore_metadata_file;
        options.condition = condition.map(str::to_owned);
        let paths = Vec::from_iter([&input.file].into_iter().chain(&self.more));
        Ok(Found::Dataset(Noting(Dataset::open(&paths, &options)?)))
    }
}

fn may_be_many(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, IsADirectory, NotFound, PermissionDenied};
    // Windows says the last two of a glob and of a folder.
    matches!(error.kind(), NotFound | IsADirectory)
        || cfg!(windows) && matches!(error.kind(), InvalidFilename | PermissionDenied)
}

impl Deref for Noting {
    type Target = Dataset;

    fn deref(&self) -> &Dataset {
        &self.0
    }
}

impl Drop for Noting {
    fn drop(&mut self) {
        print_notices(&self.0.notices());
    }
}
