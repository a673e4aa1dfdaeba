//! Listing a folder on a disk.

use std::collections::HashSet;
use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use crate::Entry;

type Keep<'a> = &'a mut dyn FnMut(&str, bool) -> bool;

pub(super) fn files(root: &Path, keep: Keep<'_>) -> io::Result<Vec<Entry>> {
    let mut files = walk(root, keep, |name, entry, target| {
        // The entry's own saves the system a walk along the whole path.
        let metadata = target.map_or_else(|| entry.metadata(), Ok);
        let metadata = metadata.map_err(|cause| about(&name, &cause))?;
        let modified = metadata.modified()?;
        Ok(Entry {
            name,
            size: metadata.len(),
            modified,
            changed: changed(&metadata).unwrap_or(modified),
        })
    })?;
    files.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

pub(super) fn names(root: &Path, keep: Keep<'_>) -> io::Result<Vec<String>> {
    walk(root, keep, |name, _, _| Ok(name))
}

/// `describe` is given each file's name and entry, and what that leads to if it is a link.
fn walk<T>(
    root: &Path,
    keep: Keep<'_>,
    describe: impl Fn(String, &DirEntry, Option<Metadata>) -> io::Result<T>,
) -> io::Result<Vec<T>> {
    let root = existing(root)?;
    let (mut files, mut followed) = (Vec::new(), HashSet::new());
    let mut pending = vec![String::new()];
    while let Some(folder) = pending.pop() {
        let path = root.join(&folder);
        let unlisted = |cause| about(folder.trim_end_matches('/'), &cause);
        for entry in fs::read_dir(&path).map_err(unlisted)? {
            let entry = entry.map_err(unlisted)?;
            let exact = entry.file_name();
            let name = [&folder, &*exact.to_string_lossy()].concat();
            let failed = |cause| about(&name, &cause);
            let own_kind = entry.file_type().map_err(failed)?;
            let target = match own_kind.is_symlink().then(|| fs::metadata(entry.path())) {
                Some(Err(_)) if !keep(&name, false) && !keep(&name, true) => continue,
                target => target.transpose().map_err(failed)?,
            };
            let kind = target.as_ref().map_or(own_kind, Metadata::file_type);
            if !keep(&name, kind.is_dir()) {
                continue;
            } else if exact.to_str().is_none() {
                return Err(not_text(&name));
            } else if kind.is_file() {
                files.push(describe(name, &entry, target)?);
            } else if kind.is_dir() && !(own_kind.is_symlink() && is_loop(root, &name)?) {
                // Without a loop, each level of links can still double the ways to a file.
                if own_kind.is_symlink() && !followed.insert(path.canonicalize()?.join(exact)) {
                    let cause = "other links lead to this link a second time";
                    return Err(failed(io::Error::other(cause)));
                }
                pending.push(name + "/");
            }
        }
    }
    Ok(files)
}

pub(super) fn folders(root: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(existing(root)?)? {
        let entry = entry?;
        let (kind, name) = (entry.file_type()?, entry.file_name());
        // A broken link may stand for a folder, so it is not passed over.
        let target = || fs::metadata(entry.path()).map_err(|e| about(&name.to_string_lossy(), &e));
        if kind.is_dir() || (kind.is_symlink() && target()?.is_dir()) {
            names.push((name.into_string()).map_err(|name| not_text(&name.to_string_lossy()))?);
        }
    }
    names.sort_unstable();
    Ok(names)
}

fn existing(root: &Path) -> io::Result<&Path> {
    let is_current = root.as_os_str().is_empty();
    let root = if is_current { Path::new(".") } else { root };
    match fs::metadata(root)?.is_dir() {
        true => Ok(root),
        false => Err(io::ErrorKind::NotADirectory.into()),
    }
}

/// Whether the `link` leads to a folder that it is in, whose files are listed anyway.
fn is_loop(root: &Path, link: &str) -> io::Result<bool> {
    let target = root.join(link).canonicalize()?;
    let mut above = Path::new(link).ancestors().skip(1);
    Ok(above.any(|folder| {
        root.join(folder)
            .canonicalize()
            .is_ok_and(|it| it == target)
    }))
}

#[cfg(unix)]
fn changed(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;

    let (seconds, nanoseconds) = (metadata.ctime(), metadata.ctime_nsec());
    let time = std::time::Duration::new(seconds.try_into().ok()?, nanoseconds.try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(time)
}

#[cfg(not(unix))]
fn changed(_: &Metadata) -> Option<SystemTime> {
    None
}

fn not_text(name: &str) -> io::Error {
    let cause = format!("{name}: the name is not UTF-8");
    io::Error::new(io::ErrorKind::InvalidData, cause)
}

fn about(name: &str, cause: &io::Error) -> io::Error {
    let separator = if name.is_empty() { "" } else { ": " };
    io::Error::new(cause.kind(), format!("{name}{separator}{cause}"))
}
