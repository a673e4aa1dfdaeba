//! What a folder holds. No link is followed.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use parqodec::format::{ENCRYPTED_MAGIC, MAGIC};

use super::super::hive::{self, COMMON_METADATA, METADATA};
use super::{names, staging};

/// Lists the parts whose names do not tell them from other Parquet files.
pub(super) const PART_LIST: &str = ".parqodec-parts";

/// Sorted paths below the folder.
#[derive(Default)]
pub(super) struct Contents {
    /// The files in partitions or beside them that have a usual or a listed name.
    pub(super) parts: Vec<String>,
    /// Other files that readers take for parts. They are never removed.
    pub(super) strays: Vec<String>,
    /// The summaries and the list of parts.
    pub(super) extras: Vec<String>,
    /// A part or a summary, and the file with its checksums. These are in no order.
    pub(super) checksums: Vec<(String, String)>,
    /// The partitions.
    pub(super) folders: Vec<String>,
    /// The files and whole folders that are not the data set's, strays included.
    pub(super) others: Vec<PathBuf>,
    /// What forbids any write, and why.
    pub(super) obstacle: Option<(String, &'static str)>,
}

impl Contents {
    pub(super) fn of(root: &Path) -> io::Result<Self> {
        let mut this = Self::default();
        let list = root.join(PART_LIST);
        let list = match list.is_file() {
            true => fs::read_to_string(list)?,
            false => String::new(),
        };
        let listed = HashSet::<_>::from_iter(list.lines());
        let mut pending = Vec::from_iter(root.exists().then(|| (String::new(), true)));
        while let Some((folder, is_ours)) = pending.pop() {
            let entries = match fs::read_dir(root.join(&folder)) {
                // Such as `lost+found`.
                Err(error) if !is_ours && error.kind() == io::ErrorKind::PermissionDenied => {
                    continue;
                }
                entries => entries?,
            };
            for entry in entries {
                let entry = entry?;
                let (kind, exact) = (entry.file_type()?, entry.file_name());
                let name = exact.to_str().unwrap_or_default();
                let (path, is_top) = (format!("{folder}{name}"), folder.is_empty());
                let is_visible = !name.is_empty() && !hive::is_hidden(name);
                let is_partition = is_ours && is_visible && hive::parse(name).is_some();
                let is_extra = is_top && [METADATA, COMMON_METADATA, PART_LIST].contains(&name);
                let is_part = hive::is_part(name);
                let is_own = names::is_usual(name) || listed.contains(&*path);
                // Hadoop's checksum, which would not fit a new file of that name.
                let summed = name
                    .strip_prefix('.')
                    .and_then(|it| it.strip_suffix(".crc"));
                let is_ours_to_sum = |it| {
                    [METADATA, COMMON_METADATA].contains(&it)
                        || hive::is_part(it) && names::is_usual(it)
                };
                if is_ours && hive::LOGS.contains(&name) {
                    let cause = "this log says which files count, and is not written; write to another folder";
                    this.obstacle = Some((path, cause));
                } else if let Some(summed) =
                    summed.filter(|&it| is_ours && kind.is_file() && is_ours_to_sum(it))
                {
                    this.checksums.push((format!("{folder}{summed}"), path));
                } else if is_partition && kind.is_dir() {
                    pending.push((format!("{path}/"), true));
                    this.folders.push(path);
                } else if is_partition && kind.is_symlink() && entry.path().is_dir() {
                    this.obstacle = Some((path, "the partition is a link, and none is followed"));
                } else if is_extra || is_ours && is_part && is_own {
                    match (kind.is_file() || kind.is_symlink(), is_extra) {
                        (false, _) => this.obstacle = Some((path, "it is not a regular file")),
                        (true, true) => this.extras.push(path),
                        (true, false) => this.parts.push(path),
                    }
                } else if !(is_top && staging::is_own(name)) {
                    if is_ours {
                        this.others.push(Path::new(&folder).join(&exact));
                    }
                    if kind.is_dir() && is_visible {
                        pending.push((format!("{path}/"), false));
                    } else if is_visible
                        && entry.path().is_file()
                        && (is_part || is_parquet(&entry.path()))
                    {
                        this.strays.push(path);
                    }
                }
            }
        }
        for list in [
            &mut this.parts,
            &mut this.strays,
            &mut this.extras,
            &mut this.folders,
        ] {
            list.sort_unstable();
        }
        Ok(this)
    }

    /// All that readers take for parts.
    pub(super) fn visible(&self) -> impl Iterator<Item = &String> {
        self.parts.iter().chain(&self.strays)
    }
}

pub(super) fn is_parquet(path: &Path) -> bool {
    let mut start = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && [MAGIC, ENCRYPTED_MAGIC].contains(&start)
}
