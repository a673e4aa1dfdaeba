//! What differs between operating systems.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Returns once the files or folders at `paths`, which are on the disk of `near`, are stored.
pub(super) fn sync(near: &Path, paths: impl ExactSizeIterator<Item = PathBuf>) -> io::Result<()> {
    // Each `fsync` waits for the disk, so from a few dozen on it is quicker to store everything.
    #[cfg(target_os = "linux")]
    if paths.len() > 32 {
        return Ok(rustix::fs::syncfs(File::open(near)?)?);
    }
    let _ = near;
    for path in paths {
        let file = match cfg!(unix) {
            true => File::open(path)?,
            false if path.is_dir() => continue,
            false => File::options().write(true).open(path)?,
        };
        match file.sync_all() {
            // Some file systems have no such thing for folders.
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => {}
            result => result?,
        }
    }
    Ok(())
}

pub(super) fn sync_one(path: &Path) -> io::Result<()> {
    sync(path, [path.to_owned()].into_iter())
}

/// A rename that replaces nothing.
pub(super) fn move_to_free(from: &Path, to: &Path) -> io::Result<()> {
    if fs::symlink_metadata(to).is_ok() {
        let cause = format!("{} is in the way", to.display());
        return Err(io::Error::new(io::ErrorKind::AlreadyExists, cause));
    }
    fs::rename(from, to)
}

#[cfg(unix)]
pub(super) fn create_private_folder(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::DirBuilderExt;
    fs::DirBuilder::new().mode(0o700).create(path)
}

#[cfg(not(unix))]
pub(super) fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

/// Whether `path` still names the open `file`.
#[cfg(unix)]
pub(super) fn names(path: &Path, file: &File) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |metadata: fs::Metadata| (metadata.dev(), metadata.ino());
    let named = fs::symlink_metadata(path).map(identity);
    named.is_ok_and(|named| file.metadata().map(identity).ok() == Some(named))
}

#[cfg(not(unix))]
pub(super) fn names(path: &Path, _: &File) -> bool {
    path.exists()
}

pub(super) use exchanging::{exchange, imitate};

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
mod exchanging {
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;
    use std::{fs, io};

    use rustix::fs::{CWD, RenameFlags, getxattr, renameat_with};

    /// Swaps two folders in one step.
    pub(in super::super) fn exchange(a: &Path, b: &Path) -> io::Result<()> {
        Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
    }

    /// Gives the folder `new` the permissions of `old`. Fails if that takes more than a mode.
    pub(in super::super) fn imitate(old: &Path, new: &Path) -> io::Result<()> {
        let (theirs, ours) = (fs::metadata(old)?, fs::metadata(new)?);
        let has_list = |name| getxattr(old, name, &mut [0_u8; 0][..]).is_ok();
        if (theirs.uid(), theirs.gid()) != (ours.uid(), ours.gid())
            || theirs.mode() & 0o700 != 0o700
            || has_list("system.posix_acl_access")
            || has_list("system.posix_acl_default")
        {
            return Err(io::ErrorKind::Unsupported.into());
        }
        match theirs.mode() == ours.mode() {
            true => Ok(()),
            false => fs::set_permissions(new, theirs.permissions()),
        }
    }
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
mod exchanging {
    use std::io;
    use std::path::Path;

    pub(in super::super) fn exchange(_: &Path, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(in super::super) use exchange as imitate;
}
