//! Files in a folder that appear together, when all are complete.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::failure::{Failure, OutputError, Result};
use crate::interruption::Unfinished;
use crate::output::{Named, Output, survive_size_limit};
use crate::remote;

pub(crate) struct Bundle<'a> {
    folder: &'a Path,
    force: bool,
    names: Vec<&'a str>,
    /// Has the new files in `NEW`. It goes before what would remove it at an interruption.
    hidden: TempDir,
    unfinished: Unfinished,
}

const NEW: &str = "new";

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
            let file = File::create_new(self.hidden.path().join(NEW).join(name))?;
            fs::metadata(&path).map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
            Ok(Named::new(path.display(), file))
        };
        create().map_err(|cause| OutputError::wrap(path.display(), cause))
    }

    /// Moves all files into place, or else none. A new folder takes a single rename.
    pub(crate) fn publish(self) -> Result<()> {
        let (folder, new) = (self.folder, self.hidden.path().join(NEW));
        let mut moves: Vec<(PathBuf, PathBuf)> = Vec::new();
        if folder.is_dir() {
            for (number, name) in self.names.iter().enumerate() {
                // Another program may have been here since the first look.
                let file = Output::new(folder.join(name), self.force);
                if file.replaced_file(&new.join(name))?.is_some() {
                    moves.push((file.output, self.hidden.path().join(number.to_string())));
                }
            }
            moves.extend((self.names.iter()).map(|name| (new.join(name), folder.join(name))));
        } else {
            moves.push((new, folder.to_owned()));
        }
        let hidden = self.hidden;
        let moved = self.unfinished.finish(|| {
            let _removed_last = hidden;
            (moves.iter().enumerate()).try_for_each(|(done, (from, to))| {
                fs::rename(from, to).inspect_err(|_| {
                    (moves[..done].iter().rev()).for_each(|(from, to)| _ = fs::rename(to, from));
                })
            })
        });
        Ok(moved.map_err(|cause| OutputError::wrap(folder.display(), cause))?)
    }
}
