//! Where results go: standard output, or a file that appears only when it is complete.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use tempfile::NamedTempFile;

use crate::failure::{Failure, OutputError, Result};
use crate::interruption::Unfinished;
use crate::remote;

pub(crate) const IS_INPUT: &str = "the output is the input; write to another file";
pub(crate) const EXISTS: &str = "the output exists; pass --force to replace it";

/// A sink whose errors name it.
pub(crate) struct Named<W> {
    name: String,
    sink: W,
}

impl<W: Write> Write for Named<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.sink.write(bytes)).map_err(|cause| OutputError::wrap(&self.name, cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        (self.sink.flush()).map_err(|cause| OutputError::wrap(&self.name, cause))
    }
}

pub(crate) type Stdout = BufWriter<Named<io::Stdout>>;

/// Runs `print` on buffered standard output. What it printed before a failure is kept.
pub(crate) fn to_stdout(print: impl FnOnce(&mut Stdout) -> Result<()>) -> Result<()> {
    let (name, sink) = ("standard output".to_owned(), io::stdout());
    let mut out = BufWriter::with_capacity(64 << 10, Named { name, sink });
    let printed = print(&mut out);
    let flushed = out.flush();
    printed.and_then(|()| Ok(flushed?))
}

#[derive(Args)]
pub(crate) struct Output {
    /// The file to write, or its URL in a store
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: PathBuf,
    /// Replace OUT if it exists
    #[arg(long)]
    pub(crate) force: bool,
}

impl Output {
    pub(crate) fn new(output: PathBuf, force: bool) -> Self {
        Self { output, force }
    }

    /// Fails if the name promises a text format.
    pub(crate) fn check_is_for_parquet(&self) -> Result<()> {
        let extension = self
            .output
            .extension()
            .unwrap_or_default()
            .to_ascii_lowercase();
        let format = match extension.to_str() {
            Some("csv" | "tsv") => "csv",
            Some("json" | "jsonl" | "ndjson") => "jsonl",
            _ => return Ok(()),
        };
        Err(Failure::Refusal(format!(
            "{}: the output would be Parquet; for text, use `parqodec cat --format {format}`",
            self.output.display()
        )))
    }

    /// Runs `fill` on a new file beside the destination, and renames it if that succeeds, or
    /// on an upload that is completed only then.
    pub(crate) fn write(
        &self,
        input: &Path,
        fill: impl FnOnce(&mut Named<&mut (dyn Write + Send)>) -> Result<()>,
    ) -> Result<()> {
        if self.output.as_os_str() == "-" {
            let refusal =
                "the output must be a file, not standard output; for one named -, write ./-";
            return Err(Failure::Refusal(refusal.to_owned()));
        }
        let named = |cause| OutputError::wrap(self.output.display(), cause);
        let replaced = self.replaced_file(input)?;
        let name = self.output.display().to_string();
        if let Some(url) = remote::url(&self.output) {
            return remote::write(url, self.force, |sink| fill(&mut Named { name, sink }));
        }
        let destination = replaced.as_deref().unwrap_or(&self.output);
        let (_unfinished, temporary) = create_beside(destination).map_err(named)?;
        if let Some(replaced) = &replaced {
            let permissions = fs::metadata(replaced).map_err(named)?.permissions();
            (temporary.as_file().set_permissions(permissions)).map_err(named)?;
        }
        let sink = &mut temporary.as_file();
        fill(&mut Named { name, sink })?;
        settle(temporary.as_file(), replaced.is_some()).map_err(named)?;
        let renamed = match self.force {
            true => temporary.persist(destination),
            false => temporary.persist_noclobber(destination),
        };
        renamed.map_err(|failure| named(failure.error))?;
        Ok(())
    }

    /// The existing file that may be replaced, with links followed. An object that exists is
    /// refused only when it is written.
    pub(crate) fn replaced_file(&self, input: &Path) -> Result<Option<PathBuf>> {
        let path = &self.output;
        let named = |cause| OutputError::wrap(path.display(), cause);
        if let Some(url) = remote::url(path) {
            return remote::check_output(url, input).map(|()| None);
        }
        if fs::symlink_metadata(path).is_err() {
            return Ok(None);
        }
        let refusal = if !path.is_file() {
            "the output exists and is not a regular file"
        // Comparing opens the input, which would disturb a pipe.
        } else if input.is_file() && same_file::is_same_file(input, path).map_err(named)? {
            IS_INPUT
        } else if !self.force {
            EXISTS
        } else {
            return Ok(Some(fs::canonicalize(path).map_err(named)?));
        };
        Err(Failure::Refusal(format!("{}: {refusal}", path.display())))
    }
}

/// A write past `ulimit -f` on this thread then fails, instead of ending the process and leaving
/// the file.
pub(crate) fn survive_size_limit() {
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::SIGXFSZ).thread_block();
}

/// Syncs a file that `replaces` another, or else a power cut could lose both.
fn settle(file: &File, replaces: bool) -> io::Result<()> {
    if replaces {
        return file.sync_all();
    }
    // NFS reports a full disk only on closing, and dropping a file ignores that.
    #[cfg(unix)]
    nix::unistd::close(file.try_clone()?)?;
    Ok(())
}

fn create_beside(destination: &Path) -> io::Result<(Unfinished, NamedTempFile)> {
    survive_size_limit();
    Unfinished::start(|| {
        let directory = destination.parent().unwrap_or(Path::new(""));
        // The builder's own files are private to their owner.
        let temporary = (tempfile::Builder::new().prefix(".parqodec-").suffix(".tmp"))
            .make_in(directory, |path| File::create_new(path))?;
        let path = temporary.path().to_owned();
        Ok((temporary, move || _ = fs::remove_file(&path)))
    })
}
