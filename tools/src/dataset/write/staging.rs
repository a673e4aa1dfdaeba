//! The hidden folder in which new files wait, and whose lock keeps other writers out.
//!
//! It is beside the data set's folder, where no reader of that looks. If the folder above cannot be
//! written or is on another disk, it is inside. Waiting files have no extension, so that a glob
//! which enters hidden folders does not match them.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::disk;
use super::journal::{self, JOURNAL};

const INSIDE: &str = ".parqodec";
const PROBE: &str = ".parqodec-probe";
const LOCK: &str = "lock";
/// Holds the waiting files.
const NEW: &str = "new";

/// Whether a name in the data set's folder belongs to a write that is under way.
pub(super) fn is_own(name: &str) -> bool {
    [INSIDE, PROBE, JOURNAL].contains(&name)
}

pub(super) struct Staging {
    pub(super) path: PathBuf,
    /// The data set's, without links.
    pub(super) folder: PathBuf,
    _lock: File,
}

impl Staging {
    /// Locks `folder`, which need not exist, and undoes what a killed writer has left.
    pub(super) fn open(folder: &Path) -> io::Result<Self> {
        let inside = folder.join(INSIDE);
        let beside = folder.file_name().map(|name| {
            let hidden = OsString::from_iter([".".as_ref(), name, INSIDE.as_ref()]);
            folder.with_file_name(hidden)
        });
        let exists = |path: &Path| fs::symlink_metadata(path).is_ok();
        let mut held = Vec::new();
        // Each writer takes its own place before it looks at the other, so two cannot both pass.
        if let Some(beside) = &beside {
            match Self::lock(beside, folder) {
                Ok(staging) => held.push(staging),
                Err(error) if is_busy(&error) || exists(beside) || !exists(folder) => {
                    return Err(error);
                }
                Err(_) => {}
            }
        }
        if held.is_empty() || exists(&inside) {
            held.push(Self::lock(&inside, folder)?);
        }
        if held[0].path == inside && beside.as_deref().is_some_and(exists) {
            return Err(busy());
        }
        journal::recover(folder, held.iter().map(|staging| &*staging.path))?;
        held.iter().try_for_each(|staging| clear(&staging.path))?;

        let first = held.swap_remove(0);
        match first.start() {
            Ok(()) => return Ok(first),
            Err(error) if first.is_inside() || !exists(folder) => return Err(error),
            Err(_) => {}
        }
        let second = held.pop().map_or_else(|| Self::lock(&inside, folder), Ok)?;
        second.start().map(|()| second)
    }

    fn lock(path: &Path, folder: &Path) -> io::Result<Self> {
        match disk::create_private_folder(path) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let name = path.join(LOCK);
        if path.is_symlink() || name.is_symlink() {
            let cause = format!("{} is or holds a link", path.display());
            return Err(io::Error::other(cause));
        }
        let lock = match File::options().append(true).create(true).open(&name) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(busy()),
            result => result,
        }?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err(busy()),
            Err(TryLockError::Error(error)) if error.kind() != io::ErrorKind::Unsupported => {
                Err(error)
            }
            // A writer that ends removes the file, and a third may have made it anew.
            _ if !disk::names(&name, &lock) => Err(busy()),
            _ => Ok(Self {
                path: path.to_owned(),
                folder: folder.to_owned(),
                _lock: lock,
            }),
        }
    }

    /// Makes the folder for new files within the data set's, so that they inherit what files there
    /// do. That it can be moved here proves that they can be moved back.
    fn start(&self) -> io::Result<()> {
        if !self.folder.exists() {
            return fs::create_dir(self.path.join(NEW));
        }
        let probe = self.folder.join(PROBE);
        _ = fs::remove_dir(&probe);
        fs::create_dir(&probe)?;
        fs::rename(&probe, self.path.join(NEW)).inspect_err(|_| _ = fs::remove_dir(&probe))
    }

    /// Where the new file with this number waits.
    pub(super) fn file(&self, number: usize) -> PathBuf {
        self.path.join(NEW).join(number.to_string())
    }

    /// Where a whole new data set is put together.
    pub(super) fn tree(&self) -> PathBuf {
        self.path.join(NEW).join("tree")
    }

    /// What does the work of dropping it, from another thread.
    pub(super) fn canceller(&self) -> impl Fn() + Send + use<> {
        let (path, folder) = (self.path.clone(), self.folder.clone());
        move || discard(&path, &folder)
    }

    pub(super) fn is_inside(&self) -> bool {
        self.path.starts_with(&self.folder)
    }

    pub(super) fn ignores_case(&self) -> bool {
        self.path.join(LOCK.to_uppercase()).exists()
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        discard(&self.path, &self.folder);
    }
}

/// Removes the staging folder at `path`, unless a commit has yet to be undone with what it holds.
fn discard(path: &Path, folder: &Path) {
    // A file that another thread makes meanwhile can spoil the first attempt.
    if !folder.join(JOURNAL).exists() && clear(path).or_else(|_| clear(path)).is_ok() {
        _ = fs::remove_file(path.join(LOCK)).and_then(|()| fs::remove_dir(path));
    }
}

fn clear(path: &Path) -> io::Result<()> {
    for name in [NEW, journal::OLD] {
        match fs::remove_dir_all(path.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !path.join(name).exists() => {}
            result => result?,
        }
    }
    Ok(())
}

fn busy() -> io::Error {
    io::Error::new(io::ErrorKind::ResourceBusy, "another writer has the folder")
}

fn is_busy(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::ResourceBusy
}
