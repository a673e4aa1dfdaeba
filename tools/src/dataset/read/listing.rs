//! From paths, URLs and globs to the files that hold rows.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::OnceLock;

use parqodec::format::{ENCRYPTED_MAGIC, MAGIC};
use parqodec::{Error, Result};
use parqodec_records::escape_hidden;
use parqodec_store::Folder;
use rayon::prelude::*;

use super::names::{self, Role};
use super::pattern::Pattern;
use super::{DatasetReadOptions, PartFile, named};
use crate::dataset::hive;

/// How many of the files that are passed over get a notice of their own.
const MOST_STRAYS: usize = 5;

#[derive(Default)]
pub(super) struct Listing {
    /// In natural order.
    pub(super) parts: Vec<PartFile>,
    /// Only a folder on its own has these.
    pub(super) summary: Option<PartFile>,
    pub(super) common_summary: Option<PartFile>,
    pub(super) notices: Vec<String>,
    /// Whether most parts may never be looked at: a condition prunes, and no summary is checked.
    defers_sizes: bool,
    doubtful: Vec<PartFile>,
    /// Paths and reasons.
    strays: Vec<(String, &'static str)>,
}

impl Listing {
    pub(super) fn new(paths: &[impl AsRef<Path>], options: &DatasetReadOptions) -> Result<Self> {
        let mut listing = Self::default();
        for path in paths.iter().map(AsRef::as_ref) {
            let name = parqodec_store::redact(&path.to_string_lossy());
            (listing.add(path, options, paths.len() == 1)).map_err(|error| named(error, &name))?;
        }
        let doubtful = std::mem::take(&mut listing.doubtful);
        let verdicts: Vec<_> = doubtful.par_iter().map(looks_like_parquet).collect();
        for (file, verdict) in doubtful.into_iter().zip(verdicts) {
            match verdict.map_err(|error| file.blame(error.into()))? {
                true => listing.parts.push(file),
                false => listing.strays.push((file.path, "it is not Parquet")),
            }
        }
        (listing.parts).sort_by(|a, b| names::natural_order(&a.path, &b.path));
        listing.parts.dedup_by(|a, b| a.place == b.place);
        if paths.len() > 1 {
            // Two of them may spell one folder differently.
            let mut seen = BTreeSet::new();
            let real = |part: &PartFile| {
                let path = Path::new(".").join(part.place.path()?);
                Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
            };
            (listing.parts).retain(|part| real(part).is_none_or(|path| seen.insert(path)));
        }
        listing.note_strays();
        Ok(listing)
    }

    fn add(&mut self, path: &Path, options: &DatasetReadOptions, is_alone: bool) -> Result<()> {
        let locate = |path: &Path| {
            let place = Folder::new(path)?;
            io::Result::Ok(options.cache.into_iter().fold(place, Folder::with_cache))
        };
        let place = locate(path)?;
        let size = match place.path() {
            Some(path) => path.metadata().and_then(|found| match found.is_dir() {
                true => Err(io::ErrorKind::IsADirectory.into()),
                false => Ok(found.len()),
            }),
            None => place.open_as_file().and_then(|source| source.size()),
        };
        let (shown, is_local) = (place.to_string(), place.path().is_some());
        self.defers_sizes = is_local
            && options.condition.is_some()
            && (options.ignore_summary || !path.join(hive::METADATA).exists());
        let name = names::last(shown.trim_end_matches('/'));
        // A shell's * brings along what a folder's listing would pass over.
        if !is_alone && name.starts_with('_') && hive::is_hidden(name) && exists(&size) {
            if [hive::METADATA, hive::COMMON_METADATA, "_SUCCESS"].contains(&name) {
                return Ok(());
            } else if size.is_err() {
                self.strays.push((shown, names::HIDDEN));
                return Ok(());
            }
        }
        let absence = match size {
            // An empty object may stand for a folder.
            Ok(0) if !is_local && self.add_folder(&place, None, is_alone).unwrap_or(false) => {
                return Ok(());
            }
            Ok(size) => {
                let (size, file) = (size.into(), PartFile::at(place));
                self.parts.push(PartFile { size, ..file });
                return Ok(());
            }
            Err(error) if error.kind() == io::ErrorKind::IsADirectory => {
                return self.add_folder(&place, None, is_alone).map(drop);
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => error,
            Err(error) => return Err(error.into()),
        };
        let found = match path.to_str().map(Pattern::split).transpose()?.flatten() {
            Some((start, pattern)) => {
                match self.add_folder(&locate(start.as_ref())?, Some(&pattern), false) {
                    Ok(false) => Err(not_found("no file matches")),
                    found => found,
                }
            }
            None if is_local => Ok(false),
            None => self.add_folder(&place, None, is_alone),
        };
        match found {
            Ok(true) => Ok(()),
            // HTTP has no listings.
            Err(error) if !is_unsupported(&error) => Err(error),
            _ => Err(absence.into()),
        }
    }

    /// Returns whether it has any file. The folders above an `is_root` one are no partitions.
    fn add_folder(
        &mut self,
        folder: &Folder,
        pattern: Option<&Pattern>,
        is_root: bool,
    ) -> Result<bool> {
        let is_hidden = |name: &str| {
            hive::is_hidden(names::last(name)) && !pattern.is_some_and(|it| it.reveals(name))
        };
        let mut logs = BTreeSet::new();
        let keep = |name: &str, is_folder: bool| match is_folder {
            true if is_hidden(name) => {
                logs.extend(hive::LOGS.into_iter().find(|&log| log == names::last(name)));
                false
            }
            true => pattern.is_none_or(|pattern| pattern.may_be_below(name)),
            // Editors lock files with broken links.
            false if names::last(name).starts_with('.') && is_hidden(name) => false,
            false => pattern.is_none_or(|pattern| pattern.matches(name)),
        };
        let mut entries = match self.defers_sizes {
            true => Vec::from_iter(
                folder
                    .names_where(keep)?
                    .into_iter()
                    .map(|name| (name, None)),
            ),
            false => Vec::from_iter(
                folder
                    .files_where(keep)?
                    .into_iter()
                    .map(|it| (it.name, Some((it.size, [it.modified, it.changed])))),
            ),
        };
        // Names are shorter than paths, and leave the sort of those nothing to do.
        entries.sort_unstable_by(|a, b| names::natural_order(&a.0, &b.0));
        self.parts.reserve(entries.len());
        self.notices.extend(logs.into_iter().map(|log| {
            format!(
                "{}: the log in {log} is not read, so files that it has removed or never \
                 committed count too",
                escape_hidden(&folder.to_string())
            )
        }));
        let has_files = !entries.is_empty();
        for (name, facts) in entries {
            let mut file = PartFile::at(folder.child(&name)?);
            if let Some((size, times)) = facts {
                (file.size, file.times) = (size.into(), times);
            }
            if is_root {
                file.name_start = file.path.len().saturating_sub(name.len());
            }
            let role = names::role(names::last(&name), || file.size(), is_hidden(&name));
            match (role, name.as_str()) {
                (Role::Part, _) => self.parts.push(file),
                (Role::Doubtful, _) => self.doubtful.push(file),
                (Role::Stray(reason), _) => self.strays.push((file.path, reason)),
                (_, hive::METADATA) if is_root => self.summary = Some(file),
                (_, hive::COMMON_METADATA) if is_root => self.common_summary = Some(file),
                (Role::Bookkeeping, _) => {}
            }
        }
        Ok(has_files)
    }

    fn note_strays(&mut self) {
        self.strays.sort_unstable();
        self.strays.dedup();
        for (path, reason) in self.strays.iter().take(MOST_STRAYS) {
            let path = escape_hidden(path);
            (self.notices).push(format!("{path} is passed over, because {reason}"));
        }
        if let more @ 1.. = self.strays.len().saturating_sub(MOST_STRAYS) {
            (self.notices).push(format!("so are others, {more} in all"));
        }
    }
}

impl PartFile {
    fn at(place: Folder) -> Self {
        Self {
            path: (place.path().and_then(Path::to_str))
                .map_or_else(|| place.to_string(), String::from),
            place,
            name_start: 0,
            size: OnceLock::new(),
            times: [std::time::UNIX_EPOCH; 2],
        }
    }
}

/// Either end will do, so that a damaged part is an error and not a stray.
fn looks_like_parquet(file: &PartFile) -> io::Result<bool> {
    let source = file.place.open_as_file()?;
    let (size, length) = (source.size()?, MAGIC.len() as u64);
    for range in [size.saturating_sub(length)..size, 0..size.min(length)] {
        let bytes = source.read(range, Vec::new())?;
        if bytes == MAGIC.as_slice() || bytes == ENCRYPTED_MAGIC.as_slice() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn exists(size: &io::Result<u64>) -> bool {
    (size.as_ref().err()).is_none_or(|error| error.kind() == io::ErrorKind::IsADirectory)
}

fn is_unsupported(error: &Error) -> bool {
    (error.io_error()).is_some_and(|error| error.kind() == io::ErrorKind::Unsupported)
}

pub(super) fn not_found(cause: &str) -> Error {
    io::Error::new(io::ErrorKind::NotFound, cause).into()
}
