//! A commit of one rename, which puts a whole new folder in the place of the old one or of none.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::contents::Contents;
use super::disk;
use super::journal::parents;
use super::staging::Staging;

/// A folder with more files of other kinds than this is not a data set's own, and is not replaced.
const MOST_OTHERS: usize = 1000;

/// Returns whether it was possible. If not, the folder is as it was, and `coming` says where each
/// file waits now.
pub(super) fn commit(
    staging: &Staging,
    old: &Contents,
    coming: &mut [(String, PathBuf)],
    step: &mut dyn FnMut(),
) -> io::Result<bool> {
    let (folder, tree) = (&*staging.folder, staging.tree());
    let is_current = env::current_dir().is_ok_and(|current| current.starts_with(folder));
    // Programs that have a folder open keep the old one, which is worth it only to spare old rows.
    if staging.is_inside() || is_current || old.parts.is_empty() && !old.others.is_empty() {
        return Ok(false);
    }
    fs::create_dir(&tree)?;
    let mut folders = BTreeSet::from([PathBuf::new()]);
    for (name, path) in coming {
        step();
        make_parents(&tree, name.as_ref(), &mut folders)?;
        let named = tree.join(name);
        disk::move_to_free(path, &named)?;
        *path = named;
    }
    let exists = folder.exists();
    if exists && imitate(folder, &tree, old, &mut folders).is_err() {
        return Ok(false);
    }
    disk::sync(&tree, folders.iter().map(|name| tree.join(name)))?;
    step();
    if !exists {
        fs::rename(&tree, folder)?;
    } else if disk::exchange(&tree, folder).is_err() {
        return Ok(false);
    } else {
        // What another program has put in the old folder at the last moment.
        for name in Contents::of(&tree)?.others {
            make_parents(folder, &name, &mut folders)?;
            rescue(&tree.join(&name), &folder.join(&name))?;
        }
    }
    folder.parent().map_or(Ok(()), disk::sync_one)?;
    Ok(true)
}

/// Moves what is at or below `old` to `new`, unless that has it already, or something later.
fn rescue(old: &Path, new: &Path) -> io::Result<()> {
    let (theirs, Ok(ours)) = (fs::symlink_metadata(old)?, fs::symlink_metadata(new)) else {
        return disk::move_to_free(old, new);
    };
    if theirs.is_dir() {
        for entry in fs::read_dir(old)? {
            let name = entry?.file_name();
            rescue(&old.join(&name), &new.join(name))?;
        }
    } else if theirs.modified()? > ours.modified()? {
        fs::rename(old, new)?;
    }
    Ok(())
}

fn make_parents(root: &Path, name: &Path, made: &mut BTreeSet<PathBuf>) -> io::Result<()> {
    if let Some(parent) = name.parent().filter(|&parent| !made.contains(parent)) {
        fs::create_dir_all(root.join(parent))?;
        made.extend(parents(name).map(PathBuf::from));
    }
    Ok(())
}

/// Gives `tree` links to the other files of `folder`, and its permissions.
fn imitate(
    folder: &Path,
    tree: &Path,
    old: &Contents,
    folders: &mut BTreeSet<PathBuf>,
) -> io::Result<()> {
    let (mut pending, mut count) = (old.others.clone(), 0);
    while let Some(name) = pending.pop() {
        count += 1;
        if count + pending.len() > MOST_OTHERS {
            return Err(io::ErrorKind::Unsupported.into());
        }
        make_parents(tree, &name, folders)?;
        let path = folder.join(&name);
        if fs::symlink_metadata(&path)?.is_dir() {
            for entry in fs::read_dir(path)?.take(MOST_OTHERS) {
                pending.push(name.join(entry?.file_name()));
            }
            fs::create_dir(tree.join(&name))?;
            folders.insert(name);
        } else {
            fs::hard_link(path, tree.join(name))?;
        }
    }
    let mut shared = folders.iter().filter(|name| folder.join(name).is_dir());
    shared.try_for_each(|name| disk::imitate(&folder.join(name), &tree.join(name)))
}
