//! The input of a command that takes folders, globs and several files too.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use parqodec::{ReadOptions, Source};
use parqodec_tools::dataset::{Dataset, OpenOptions};

use crate::changes::print_notices;
use crate::failure::{Failure, Result};
use crate::options::{Input, RowGroups, Threads};
use crate::remote;

/// It must follow the [`Input`].
#[derive(Args)]
pub(crate) struct MoreInputs {
    /// More files. Each, and FILE, may also be a folder or a quoted glob; all make one table
    more: Vec<PathBuf>,
    /// Read the footer of each part in a folder, even if its _metadata agrees with the listing
    #[arg(long, help_heading = "Checks")]
    ignore_metadata_file: bool,
}

pub(crate) enum Found {
    /// A file on its own, which need not be Parquet.
    File(Arc<dyn Source>),
    Dataset(Dataset),
}

/// What bears on how a data set is opened.
pub(crate) struct Request<'a> {
    pub(crate) input: &'a Input,
    pub(crate) read: &'a ReadOptions,
    pub(crate) threads: &'a Threads,
    pub(crate) row_groups: &'a RowGroups,
    pub(crate) condition: Option<&'a str>,
}

impl MoreInputs {
    pub(crate) fn find(&self, request: Request<'_>) -> Result<Found> {
        let (input, is_url) = (request.input, remote::url(&request.input.file).is_some());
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
        request.threads.start_pool()?;
        let mut options = OpenOptions::default();
        options.read.clone_from(request.read);
        // Each thread has a part open, and one stays open for the schema.
        let open_parts = request.threads.count().saturating_add(1);
        options.cache = input.cache().map(|all| (all / open_parts) as u64);
        options.ignore_summary = self.ignore_metadata_file;
        options.condition = request.condition.map(str::to_owned);
        let paths = Vec::from_iter([&input.file].into_iter().chain(&self.more));
        let dataset = Dataset::open(&paths, &options)?;
        match request.row_groups.is_given() {
            true => Err(Failure::usage(
                "--row-group counts within one file; name one of the parts",
            )),
            false => Ok(Found::Dataset(dataset)),
        }
    }
}

fn may_be_many(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, IsADirectory, NotFound, PermissionDenied};
    // Windows says the last two of a glob and of a folder.
    matches!(error.kind(), NotFound | IsADirectory)
        || cfg!(windows) && matches!(error.kind(), InvalidFilename | PermissionDenied)
}

/// Runs `command`, and then tells what it has passed over.
pub(crate) fn noting(dataset: &Dataset, command: impl FnOnce() -> Result<()>) -> Result<()> {
    let result = command();
    print_notices(&dataset.notices());
    result
}
