//! The changes that `rewrite`, `concat` and `split` can make on the way.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use parqodec::{Check, Columns, Error, ErrorKind, ReadOptions, Reader, Schema};
use parqodec_records::escape_hidden;
use parqodec_tools::rewrite::RewriteOptions;

use crate::failure::{Failure, Result};
use crate::keys;
use crate::layout::{self, COLUMNS, Layout, PAGES, STATISTICS};
use crate::options::Input;
use crate::settings;

#[derive(Args)]
pub(crate) struct Changes {
    /// Keep only this column or group, by path or index (repeatable)
    #[arg(long = "column", value_name = "PATH", help_heading = COLUMNS)]
    select: Vec<String>,
    /// Leave out this column or group (repeatable)
    #[arg(long, value_name = "PATH", help_heading = COLUMNS)]
    drop: Vec<String>,
    /// Give the column or group at the path OLD the name NEW (repeatable)
    #[arg(long, value_name = "OLD=NEW", value_parser = settings::renaming, help_heading = COLUMNS)]
    rename: Vec<(String, String)>,
    /// Leave this key out of the key-value metadata (repeatable)
    #[arg(long, value_name = "KEY", help_heading = COLUMNS)]
    remove_metadata: Vec<String>,
    #[command(flatten)]
    pub(crate) layout: Layout,
    /// Decode and encode even the pages that could be copied
    #[arg(long, help_heading = PAGES)]
    reencode: bool,
    /// Give a checksum to each page that lacks one
    #[arg(long, help_heading = PAGES)]
    checksums: bool,
    /// Give a page index to each chunk that lacks one
    #[arg(long, help_heading = STATISTICS)]
    page_index: bool,
    /// Accept pages whose checksum does not match; copies of them get no checksum
    #[arg(long, help_heading = "Checks")]
    no_checksums: bool,
    /// Write a plain copy of an encrypted file
    #[arg(
        long,
        requires = "keys",
        conflicts_with_all = ["encrypt", "cipher", "plain_footer", "plain_column", "new_aad_prefix"],
        help_heading = keys::OUTPUT
    )]
    decrypt: bool,
}

impl Changes {
    pub(crate) fn open(&self, input: &Input) -> Result<Reader> {
        let options = self.read_options(input)?;
        self.admit(Reader::new(input.source()?, options)?)
    }

    pub(crate) fn read_options(&self, input: &Input) -> Result<ReadOptions> {
        let mut checks = ReadOptions::default();
        checks.verify_checksums = !self.no_checksums;
        input.complete(checks)
    }

    /// Fails for an encrypted file whose copy would be plain, unless that was asked for.
    pub(crate) fn admit(&self, reader: Reader) -> Result<Reader> {
        match reader.is_encrypted() && self.layout.key_file().is_none() && !self.decrypt {
            true => Err(Failure::usage(
                "the file is encrypted; pass --encrypt KEYFILE, or --decrypt for a plain copy",
            )),
            false => Ok(reader),
        }
    }

    /// They are inputs too, which no output may replace.
    pub(crate) fn key_files<'a>(&'a self, input: &'a Input) -> impl Iterator<Item = &'a PathBuf> {
        input.keys.keys.iter().chain(self.layout.key_file())
    }

    /// All files that are read.
    pub(crate) fn inputs<'a>(&'a self, input: &'a Input) -> Vec<&'a Path> {
        let all = [&input.file].into_iter().chain(self.key_files(input));
        all.map(PathBuf::as_path).collect()
    }

    pub(crate) fn resolve(&self, schema: &Schema) -> Result<RewriteOptions> {
        let all = |paths: &[String]| -> Result<_> {
            paths
                .iter()
                .map(|path| self.columns(schema, path))
                .collect()
        };

        let mut options = RewriteOptions::default();
        (options.select, options.drop) = (all(&self.select)?, all(&self.drop)?);
        for (old, new) in &self.rename {
            options
                .rename
                .push((self.columns(schema, old)?, new.clone()));
        }
        options.remove_metadata = self.remove_metadata.clone();
        (options.reencode, options.checksums) = (self.reencode, self.checksums);
        options.page_index = self.page_index;
        options.decrypt = self.decrypt;
        (self.layout).complete(options, schema, |path| self.columns(schema, path))
    }

    fn columns(&self, schema: &Schema, path: &str) -> Result<Columns> {
        layout::columns(schema, path).map_err(|failure| {
            let is_new = |new: &str| path == new || path.split('.').any(|name| name == new);
            match self.rename.iter().find(|(old, new)| old != path && is_new(new)) {
                Some((old, new)) => Failure::usage(format!(
                    "no column {path:?}: options use the names in the input, so write {old} for {new}"
                )),
                None => failure,
            }
        })
    }
}

pub(crate) fn explain(error: Error) -> Failure {
    let names_key = error.cause().contains(", remove the metadata \"");
    match (error.kind(), &error.place().column) {
        // Only the refusal to lose a categorical's dictionary has both a key and a column.
        (ErrorKind::InvalidInput, Some(column)) if names_key => Failure::usage(format!(
            "{error} with --remove-metadata, or else pass --encoding {column}=dictionary"
        )),
        (ErrorKind::InvalidInput, _) if names_key => {
            Failure::usage(format!("{error} with --remove-metadata"))
        }
        (ErrorKind::InvalidInput, _) => Failure::usage(error),
        // The writer refuses such text too, so there is no check to turn off.
        (kind, ..) if error.failed_check() == Some(Check::Utf8) => Error::new(kind, error).into(),
        _ => error.into(),
    }
}

pub(crate) fn print_notices(notices: &[String]) {
    for notice in notices {
        // The output is complete, whether or not this can be said.
        let _ = writeln!(io::stderr(), "note: {}", escape_hidden(notice));
    }
}
