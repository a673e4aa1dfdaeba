//! Files in a folder that appear together, when all are complete.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempDir;

use crate::failure::{Failure, OutputError, Result};
use crate::interruption::Unfinished;
use crate::output::{Named, Output, survive_size_limit};
use crate::remote;

pub(crate) struct Bundle<'a> {
    folder: &'a Path,
    force: bool,
    names: Vec<&'a str>,
    /// Has the new files in `NEW`, under other endings, so that no glob finds one. It goes
    /// before what would remove it at an interruption.
    hidden: TempDir,
    unfinished: Unfinished,
}

const NEW: &str = "new";

/// What the file `name` is called until it is published.
fn waiting(name: &str) -> String {
    format!("{name}~")
}

impl<'a> Bundle<'a> {
    /// Fails if one of `names` exists in the folder `output`, unless it may be replaced and is not
    /// among the `inputs`.
    pub(crate) fn new(output: &'a Output, names: Vec<&'a str>, inputs: &[&Path]) -> Result<Self> {
        let folder = output.output.as_path();
        let refuse = |why| Err(Failure::Refusal(format!("{}: {why}", folder.display())));
        let above = Path::new(".").join(folder.parent().unwrap_or(folder));
        let around = if remote::url(folder).is_some() || folder.as_os_str() == "-" {
            return refuse("the output must be a local folder");
        } else if folder.is_dir() {
            folder
        } else if fs::symlink_metadata(folder.components().as_path()).is_ok() {
            return refuse("the output exists and is not a folder");
        } else if above.is_dir() {
            &above
        } else {
            return refuse("the folder above it does not exist");
        };
        for name in &names {
            let file = Output::new(folder.join(name), output.force);
            (inputs.iter()).try_for_each(|input| file.replaced_file(input).map(drop))?;
        }
        survive_size_limit();
        let create = || -> io::Result<_> {
            let hidden = (tempfile::Builder::new().prefix(".parqodec-").suffix(".tmp"))
                .tempdir_in(around)
                // Its message has the hidden name, which means nothing to the user.
                .map_err(|cause| io::Error::from(cause.kind()))?;
            let path = hidden.path().to_owned();
            fs::create_dir(path.join(NEW))?;
            Ok((hidden, move || _ = fs::remove_dir_all(&path)))
        };
        let started = Unfinished::start(create);
        let (unfinished, hidden) =
            started.map_err(|cause| OutputError::wrap(folder.display(), cause))?;
        let force = output.force;
        Ok(Self {
            folder,
            force,
            names,
            hidden,
            unfinished,
        })
    }

    /// The new file for one of the names.
    pub(crate) fn create(&self, name: &str) -> io::Result<Named<File>> {
        let path = self.folder.join(name);
        let create = || {
            let file = File::create_new(self.hidden.path().join(NEW).join(waiting(name)))?;
            fs::metadata(&path).map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
            Ok(Named::new(path.display(), file))
        };
        create().map_err(|cause| OutputError::wrap(path.display(), cause))
    }

    /// Moves all files into place, or else none. A new folder takes a single rename, and in an old
    /// one no name is ever without a whole file.
    pub(crate) fn publish(self) -> Result<()> {
        let (folder, new) = (self.folder, self.hidden.path().join(NEW));
        let is_new = !folder.is_dir();
        let mut moves = Vec::new();
        for name in &self.names {
            let (from, to) = (
                new.join(waiting(name)),
                if is_new { &new } else { folder }.join(name),
            );
            // Another program may have been here since the first look.
            let replaces = Output::new(to.clone(), self.force)
                .replaced_file(&from)?
                .is_some();
            let kept = replaces.then(|| self.hidden.path().join(waiting(name)));
            moves.push((from, to, kept));
        }
        let hidden = self.hidden;
        let moved = self.unfinished.finish(|| {
            let _removed_last = hidden;
            for (from, to, kept) in &moves {
                let file = File::options().read(true).write(cfg!(windows)).open(from)?;
                file.sync_all()?;
                if let Some(kept) = kept {
                    fs::hard_link(to, kept).or_else(|_| fs::copy(to, kept).map(drop))?;
                }
            }
            for (done, (from, to, _)) in moves.iter().enumerate() {
                fs::rename(from, to).inspect_err(|_| {
                    for (_, to, kept) in &moves[..done] {
                        _ = kept
                            .as_ref()
                            .map_or_else(|| fs::remove_file(to), |it| fs::rename(it, to));
                    }
                })?;
            }
            if is_new {
                fs::rename(&new, folder)
            } else {
                Ok(())
            }
        });
        Ok(moved.map_err(|cause| OutputError::wrap(folder.display(), cause))?)
    }
}
