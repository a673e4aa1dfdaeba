//! From waiting parts to a data set: what leaves, what comes, and in which order.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use parqodec::{Error, ErrorKind, ReadOptions, Reader, Result};
use rayon::prelude::*;

use super::super::hive::{self, COMMON_METADATA, METADATA};
use super::FolderErrorKind::{Exists, Failed, Refused};
use super::contents::{Contents, PART_LIST, is_parquet};
use super::error::cannot_write;
use super::staging::Staging;
use super::{Committed, DatasetWriteOptions, DatasetWriter, Mode, Sink, SummaryWriter};
use super::{disk, journal, names, summary, swap};
use crate::rewrite::agreement;

/// The parts whose footers a thread takes at a time.
const RUN: usize = 64;

/// What the folder holds, unless that forbids the write.
pub(super) fn survey(
    folder: &Path,
    staging: &Staging,
    options: &DatasetWriteOptions,
) -> Result<Contents> {
    let old = Contents::of(&staging.folder).map_err(cannot_write(folder))?;
    if let Some((name, cause)) = &old.obstacle {
        return Err(Refused.at(&folder.join(name), cause));
    }
    for input in &options.inputs {
        // It may be a link, and so may the part.
        let above = Path::new(".").join(input.parent().unwrap_or(input));
        let itself =
            fs::canonicalize(above).map(|it| it.join(input.file_name().unwrap_or_default()));
        for path in [itself, fs::canonicalize(input)].into_iter().flatten() {
            if let Ok(name) = path.strip_prefix(&staging.folder)
                && let Some(name) = name.to_str().map(|name| name.replace('\\', "/"))
                && (old.extras.contains(&name)
                    || options.mode != Mode::Append && old.parts.binary_search(&name).is_ok())
            {
                let cause = "the part is the input; write to another folder";
                return Err(Refused.at(&folder.join(name), cause));
            }
        }
    }
    let is_partition = |path: &&Path| {
        path.file_name()
            .and_then(|it| hive::parse(it.to_str()?))
            .is_some()
    };
    let above = staging
        .folder
        .ancestors()
        .take_while(is_partition)
        .filter_map(Path::parent);
    if let Some(stale) = above.map(|it| it.join(METADATA)).find(|it| it.exists()) {
        let cause = "the folder is a partition, and the summary above it would be stale; write to \
                     the data set's folder, or remove";
        return Err(Refused.at(folder, format_args!("{cause} {}", stale.display())));
    }
    let mut strays = old.strays.iter().filter(|_| options.mode != Mode::Append);
    if let Some(name) = strays.find(|name| is_parquet(&staging.folder.join(name))) {
        let cause = "readers would mix this file with the new parts, and it is not named as a \
                     part that may be replaced; move it, or write to another folder";
        return Err(Refused.at(&folder.join(name), cause));
    }
    match old
        .parts
        .first()
        .or(old.extras.iter().find(|name| *name != PART_LIST))
    {
        Some(name) if options.mode == Mode::Create => {
            let count = old.parts.len();
            let parts = if count == 1 { "part" } else { "parts" };
            let cause = format!("the folder holds a data set of {count} {parts}");
            Err(Exists.at(&folder.join(name), cause))
        }
        _ => Ok(old),
    }
}

/// Fails if the `parts` that would be replaced differ in their partitioning or their columns.
pub(super) fn check_is_one(folder: &Path, parts: &[String]) -> Result<()> {
    let (keys, mut first) = (parts.first().map(|name| summary::keys_in(name)), None);
    for name in parts {
        let path = folder.join(name);
        let mut checked = summary::check_keys(keys.as_deref().unwrap_or_default(), name);
        // One that is damaged or encrypted goes by its name alone.
        if path.is_file()
            && let Ok(part) = Reader::open(&path)
        {
            let first = first.get_or_insert_with(|| part.schema().clone());
            checked = checked.and_then(|()| agreement::check(first, part.schema()));
        }
        if let Err(error) = checked {
            let cause = error.cause().split(';').next().unwrap_or_default();
            let cause =
                format!("the folder's files are not one data set, so none is replaced: {cause}");
            return Err(Refused.at(&path, cause));
        }
    }
    Ok(())
}

pub(super) fn run(writer: DatasetWriter, step: &mut dyn FnMut()) -> Result<Committed> {
    let DatasetWriter {
        folder,
        options,
        staging,
        roster,
        mut notices,
        ..
    } = writer;
    let (root, failed) = (&staging.folder, cannot_write(&folder));
    // Programs that do not know the lock may have been here since the first look.
    let old = survey(&folder, &staging, &options)?;
    let appends = options.mode == Mode::Append;
    let waiting = |(number, name)| (name, staging.file(number));
    let mut coming = Vec::from_iter(roster.into_paths().into_iter().enumerate().map(waiting));
    let count = coming.len();
    let staying = Vec::from_iter(old.parts.iter().filter(|_| appends).chain(&old.strays));
    if !appends && count == 0 && !old.parts.is_empty() {
        notices.add("the old parts are removed, and none takes their place");
    }

    let mut summary = None;
    if options.summary || appends && old.extras.iter().any(|name| name == METADATA) {
        let staying = staying.iter().map(|&name| (name, root.join(name)));
        let new = coming.iter().map(|(name, path)| (name, path.clone()));
        summary = join_footers(&folder, staying.chain(new).collect())?;
    }
    let all = staying
        .iter()
        .copied()
        .filter(|name| old.parts.binary_search(name).is_ok());
    let all = all.chain(coming.iter().map(|(name, _)| name));
    let unusual = all.filter(|name| !names::is_usual(name.rsplit('/').next().unwrap_or(name)));
    let list = String::from_iter(unusual.flat_map(|name| [name, "\n"]));
    let mut extra = |name: &str| {
        let path = staging.file(coming.len());
        coming.push((name.to_owned(), path.clone()));
        Sink::create(&path, &folder)
    };
    if !list.is_empty() {
        extra(PART_LIST)?.write_all(list.as_bytes())?;
    }
    // Another writer's may be all that holds the types of the partitions.
    let keys = old
        .visible()
        .next()
        .map_or(Vec::new(), |name| summary::keys_in(name));
    let has_keys = |common: Reader| {
        (common.schema().fields().iter()).any(|field| keys.iter().any(|key| key == field.name()))
    };
    let common = root.join(COMMON_METADATA);
    let has_types = || common.is_file() && Reader::open(&common).is_ok_and(has_keys);
    let keeps_common = appends && (summary.is_none() || has_types());
    if let Some(summary) = summary {
        if !keeps_common {
            summary.write_common_metadata(extra(COMMON_METADATA)?)?;
        }
        summary.write_metadata(extra(METADATA)?)?;
    }

    // `_metadata` is the first to leave and the last to come, so it is never seen stale.
    let is_still_true = |name: &str| keeps_common && name == COMMON_METADATA;
    let leaving = old.extras.iter().rev().filter(|name| !is_still_true(name));
    let mut leaving = Vec::from_iter(leaving.chain(old.parts.iter().filter(|_| !appends)));
    let stale = (old.checksums.iter()).filter(|(of, _)| !appends || leaving.contains(&of));
    let stale = Vec::from_iter(stale.map(|(_, name)| name));
    leaving.extend(stale);
    let mut publish = || {
        keep_permissions(root, &old.parts, &coming)?;
        disk::sync(&staging.path, coming.iter().map(|(_, path)| path.clone()))?;
        let may_swap = !appends || !root.exists();
        if !(may_swap && swap::commit(&staging, &old, &mut coming, step)?) {
            journal::commit(&staging, &leaving, coming.split_at(count).into(), step)?;
            // Only empty ones go.
            let emptied = old.folders.iter().rev().filter(|_| !appends);
            emptied.for_each(|name| _ = fs::remove_dir(root.join(name)));
        }
        step();
        Ok(())
    };
    publish().map_err(failed)?;
    Ok(Committed {
        parts: coming
            .into_iter()
            .take(count)
            .map(|(name, _)| name)
            .collect(),
        notices: notices.sentences,
    })
}

/// `parts` are each a name, and where the file is now. `None` if there are none.
fn join_footers(
    folder: &Path,
    mut parts: Vec<(&String, PathBuf)>,
) -> Result<Option<SummaryWriter>> {
    // So that `part.10` follows `part.9`.
    parts.sort_by_cached_key(|(name, _)| (name.rsplit_once('/').map(|it| it.0), name.len(), *name));
    let Some(((name, path), rest)) = parts.split_first() else {
        return Ok(None);
    };
    let open = |path| Reader::new(File::open(path)?, ReadOptions::default());
    let blame = |name: &str, error: Error| {
        let kind = if error.kind() == ErrorKind::InvalidInput {
            Refused
        } else {
            Failed
        };
        kind.at(
            &folder.join(name),
            format_args!("cannot be in the summary: {error}"),
        )
    };
    let first = open(path).and_then(|first| SummaryWriter::new(name, &first));
    let mut summary = first.map_err(|error| blame(name, error))?;
    let branches = rest.par_chunks(RUN).map(|run| {
        let mut branch = summary.branch();
        for (name, path) in run {
            let added = open(path).and_then(|part| branch.add(name, &part));
            added.map_err(|error| blame(name, error))?;
        }
        Ok(branch)
    });
    for branch in branches.collect::<Vec<Result<_>>>() {
        summary.append(branch?);
    }
    Ok(Some(summary))
}

/// Gives each new file the permissions of the old one with its name, or else of the first part.
pub(super) fn keep_permissions(
    root: &Path,
    old: &[String],
    coming: &[(String, PathBuf)],
) -> io::Result<()> {
    let of = |name: &String| fs::metadata(root.join(name)).map(|it| it.permissions());
    let Some(Ok(first)) = old.first().map(of) else {
        return Ok(());
    };
    let keep = |(name, path): &(_, _)| fs::set_permissions(path, of(name).unwrap_or(first.clone()));
    coming.iter().try_for_each(keep)
}
