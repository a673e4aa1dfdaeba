//! A commit of many renames, which the next writer undoes if it was cut short.
//!
//! The journal lists them before the first is made, and its removal completes the commit. It lies
//! in the data set's folder, so that it does not outlive that.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::disk;
use super::staging::Staging;

pub(super) const JOURNAL: &str = ".parqodec-journal";
/// The folder in the staging folder for the files that leave.
pub(super) const OLD: &str = "old";

#[derive(Deserialize, Serialize)]
struct Move {
    /// Below the data set's folder, and below the staging folder.
    name: PathBuf,
    staged: PathBuf,
    /// The size and time of a file that comes, which tell it from any that replaces it later.
    comes: Option<(u64, SystemTime)>,
}

/// Moves the files that are `leaving` out of the folder, and then each list of `coming` in, from
/// where they wait. Each stage is on the disk before the next begins.
pub(super) fn commit(
    staging: &Staging,
    leaving: &[&String],
    coming: [&[(String, PathBuf)]; 2],
    step: &mut dyn FnMut(),
) -> io::Result<()> {
    let (folder, home) = (&*staging.folder, &*staging.path);
    let mut moves = Vec::from_iter(leaving.iter().enumerate().map(|(number, name)| Move {
        name: name.into(),
        staged: Path::new(OLD).join(number.to_string()),
        comes: None,
    }));
    for (name, path) in coming.into_iter().flatten() {
        moves.push(Move {
            name: name.into(),
            staged: path.strip_prefix(home).map_err(io::Error::other)?.into(),
            comes: Some(mark(path)?),
        });
    }
    let (old, journal) = (home.join(OLD), folder.join(JOURNAL));
    fs::create_dir(&old)?;
    let draft = old.join(JOURNAL);
    fs::write(&draft, serde_json::to_vec(&moves)?)?;
    let above = home.parent().unwrap_or(home);
    disk::sync(
        home,
        [&draft, &old, home, above].map(PathBuf::from).into_iter(),
    )?;
    step();
    fs::rename(draft, &journal)?;

    let mut run = || {
        disk::sync_one(folder)?;
        let (out, rest) = moves.split_at(leaving.len());
        let (first, last) = rest.split_at(coming[0].len());
        for stage in [out, first, last] {
            for Move {
                name,
                staged,
                comes,
            } in stage
            {
                step();
                match comes {
                    Some(_) => move_in(&home.join(staged), &folder.join(name))?,
                    None => fs::rename(folder.join(name), home.join(staged))?,
                }
            }
            sync_folders(folder, stage)?;
        }
        step();
        fs::remove_file(&journal)
    };
    // If this fails too, the journal stays for the next writer.
    run().inspect_err(|_| _ = recover(folder, [home].into_iter()))?;
    disk::sync_one(folder)
}

/// Undoes the commit whose journal `folder` holds, with the files in one of the staging folders.
pub(super) fn recover<'a>(
    folder: &Path,
    mut homes: impl Iterator<Item = &'a Path>,
) -> io::Result<()> {
    let journal = folder.join(JOURNAL);
    if !journal.is_file() {
        return Ok(());
    }
    // Without the old files, as in a copy of the folder, the new ones are all that there is.
    if let Some(home) = homes.find(|home| home.join(OLD).is_dir()) {
        let damaged = || io::Error::other(format!("{JOURNAL} is damaged"));
        let moves: Vec<Move> = serde_json::from_slice(&fs::read(&journal)?).or(Err(damaged()))?;
        if !(moves.iter()).all(|it| stays_in(folder, &it.name) && stays_in(home, &it.staged)) {
            return Err(damaged());
        }
        for Move {
            name,
            staged,
            comes,
        } in moves.iter().rev()
        {
            let (path, staged) = (folder.join(name), home.join(staged));
            match (comes, fs::symlink_metadata(&staged).is_ok()) {
                (None, true) => move_in(&staged, &path)?,
                (Some(_), false) if mark(&path).ok() == *comes => fs::rename(&path, &staged)?,
                _ => {}
            }
            if comes.is_some() {
                // Only empty ones go.
                parents(name).for_each(|parent| _ = fs::remove_dir(folder.join(parent)));
            }
        }
        sync_folders(folder, &moves)?;
    }
    fs::remove_file(journal)?;
    disk::sync_one(folder)
}

fn mark(path: &Path) -> io::Result<(u64, SystemTime)> {
    let metadata = fs::symlink_metadata(path)?;
    Ok((metadata.len(), metadata.modified()?))
}

fn move_in(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    disk::move_to_free(from, to)
}

/// The folders in `name`, from the innermost out.
pub(super) fn parents(name: &Path) -> impl Iterator<Item = &Path> {
    (name.ancestors().skip(1)).filter(|parent| !parent.as_os_str().is_empty())
}

fn stays_in(root: &Path, name: &Path) -> bool {
    (name.components()).all(|step| matches!(step, Component::Normal(_)))
        && name.file_name().is_some()
        && !parents(name).any(|parent| root.join(parent).is_symlink())
}

fn sync_folders(root: &Path, moves: &[Move]) -> io::Result<()> {
    let folders = BTreeSet::from_iter(moves.iter().flat_map(|it| it.name.ancestors().skip(1)));
    let paths = folders.into_iter().map(|folder| root.join(folder));
    disk::sync(
        root,
        Vec::from_iter(paths.filter(|path| path.exists())).into_iter(),
    )
}
