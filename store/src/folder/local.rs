//! Listing a folder on a disk.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::{MAIN_SEPARATOR, Path};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::Entry;

pub(super) fn files(
    root: &Path,
    keep: &mut dyn FnMut(&str, bool) -> bool,
) -> io::Result<Vec<Entry>> {
    let root = existing(root)?;
    let (mut files, mut followed) = (Vec::new(), HashSet::new());
    let mut walk = (WalkDir::new(root).min_depth(1).follow_links(true)).into_iter();
    while let Some(found) = walk.next() {
        let entry = match found {
            Ok(entry) => entry,
            Err(error) => {
                let name = name_below(root, error.path().unwrap_or(root));
                match error.into_io_error() {
                    Some(cause) if keep(&name, false) || keep(&name, true) => {
                        return Err(about(&name, &cause));
                    }
                    // A loop leads only to files that are listed anyway.
                    _ => continue,
                }
            }
        };
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        let name = name_below(root, path);
        if !keep(&name, is_folder) {
            if is_folder {
                walk.skip_current_dir();
            }
        } else if entry.file_name().to_str().is_none() {
            return Err(not_text(&name));
        } else if is_folder && entry.path_is_symlink() {
            // Without a loop, each level of links can still double the ways to a file.
            let parent = path.parent().unwrap_or(root).canonicalize()?;
            if !followed.insert(parent.join(entry.file_name())) {
                let cause = io::Error::other("other links lead to this link a second time");
                return Err(about(&name, &cause));
            }
        } else if entry.file_type().is_file() {
            let metadata = fs::metadata(path).map_err(|cause| about(&name, &cause))?;
            let modified = metadata.modified()?;
            files.push(Entry {
                name,
                size: metadata.len(),
                modified,
                changed: changed(&metadata).unwrap_or(modified),
            });
        }
    }
    files.sort_unstable_by(|a, b| a.name.cmp(&b.name));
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

fn name_below(root: &Path, path: &Path) -> String {
    let name = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
    match MAIN_SEPARATOR {
        '/' => name.into_owned(),
        separator => name.replace(separator, "/"),
    }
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
