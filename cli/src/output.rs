//! Where results go: standard output, or a file that appears only when it is complete.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process;
use std::sync::Mutex;

use clap::Args;
use tempfile::NamedTempFile;

use crate::failure::{Failure, OutputError, Result};
use crate::interruption::{INTERRUPTED, on_interruption};

/// The file to remove if a signal ends the process.
static UNFINISHED: Mutex<Option<PathBuf>> = Mutex::new(None);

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

pub(crate) type Stdout = BufWriter<Named<io::StdoutLock<'static>>>;

/// Runs `print` on buffered standard output. What it printed before a failure is kept.
pub(crate) fn to_stdout(print: impl FnOnce(&mut Stdout) -> Result<()>) -> Result<()> {
    let (name, sink) = ("standard output".to_owned(), io::stdout().lock());
    let mut out = BufWriter::with_capacity(64 << 10, Named { name, sink });
    let printed = print(&mut out);
    let flushed = out.flush();
    printed.and_then(|()| Ok(flushed?))
}

#[derive(Args)]
pub(crate) struct Output {
    /// The file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
}

impl Output {
    pub(crate) fn new(output: PathBuf, force: bool) -> Self {
        Self { output, force }
    }

    /// Runs `fill` on a new file beside the destination, and renames it if that succeeds.
    pub(crate) fn write(
        &self,
        input: &Path,
        fill: impl FnOnce(&mut Named<&File>) -> Result<()>,
    ) -> Result<()> {
        if self.output.as_os_str() == "-" {
            let refusal =
                "the output must be a file, not standard output; for one named -, write ./-";
            return Err(Failure::Refusal(refusal.to_owned()));
        }
        let named = |cause| OutputError::wrap(self.output.display(), cause);
        let replaced = self.replaced_file(input)?;
        let destination = replaced.as_deref().unwrap_or(&self.output);
        let temporary = create_beside(destination).map_err(named)?;
        if let Some(replaced) = &replaced {
            let permissions = fs::metadata(replaced).map_err(named)?.permissions();
            (temporary.as_file().set_permissions(permissions)).map_err(named)?;
        }
        fill(&mut Named {
            name: self.output.display().to_string(),
            sink: temporary.as_file(),
        })?;
        let renamed = match self.force {
            true => temporary.persist(destination),
            false => temporary.persist_noclobber(destination),
        };
        renamed.map_err(|failure| named(failure.error))?;
        Ok(())
    }

    /// The existing file that may be replaced, with links followed.
    pub(crate) fn replaced_file(&self, input: &Path) -> Result<Option<PathBuf>> {
        let path = &self.output;
        let named = |cause| OutputError::wrap(path.display(), cause);
        if fs::symlink_metadata(path).is_err() {
            return Ok(None);
        }
        let refusal = if !path.is_file() {
            "the output exists and is not a regular file"
        } else if same_file::is_same_file(input, path).map_err(named)? {
            "the output is the input; write to another file"
        } else if !self.force {
            "the output exists; pass --force to replace it"
        } else {
            return Ok(Some(fs::canonicalize(path).map_err(named)?));
        };
        Err(Failure::Refusal(format!("{}: {refusal}", path.display())))
    }
}

fn create_beside(destination: &Path) -> io::Result<NamedTempFile> {
    // A write past `ulimit -f` then fails, instead of ending the process and leaving the file.
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::SIGXFSZ).thread_block();
    on_interruption(|| {
        let unfinished = UNFINISHED.lock();
        if let Ok(Some(path)) = unfinished.as_deref() {
            let _ = fs::remove_file(path);
        }
        process::exit(INTERRUPTED);
    });
    let mut unfinished = UNFINISHED.lock();
    let directory = destination.parent().unwrap_or(Path::new(""));
    // The builder's own files are private to their owner.
    let temporary = (tempfile::Builder::new().prefix(".parqodec-").suffix(".tmp"))
        .make_in(directory, |path| File::create_new(path))?;
    if let Ok(unfinished) = &mut unfinished {
        **unfinished = Some(temporary.path().to_owned());
    }
    Ok(temporary)
}
