//! A prefix in a store, as a folder.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};

use parqodec::Source;

use crate::{Entry, Location, Object};

/// A stream never goes back, so it needs little more than what is fetched ahead.
const STREAM_CACHE: u64 = 32 << 20;

pub(super) fn with_cache(location: Location, cache: u64) -> Location {
    let mut options = location.options();
    options.cache = cache;
    location.with_options(options)
}

pub(super) fn files(
    root: &Location,
    keep: &mut dyn FnMut(&str, bool) -> bool,
) -> io::Result<Vec<Entry>> {
    let all = root.list()?;
    let with_files: HashSet<_> = all.iter().flat_map(|entry| parents(&entry.name)).collect();
    let (mut files, mut folders_in) = (Vec::new(), HashMap::new());
    for entry in &all {
        let name = entry.name.as_str();
        if !(parents(name).all(|parent| keep(parent, true)) && keep(name, false)) {
            continue;
        }
        // An empty object may mark a folder. Listings drop the slash that would tell.
        if entry.size == 0 {
            if with_files.contains(name) {
                continue;
            }
            let (parent, last) = name.rsplit_once('/').unwrap_or(("", name));
            if !folders_in.contains_key(parent) {
                folders_in.insert(parent, root.child(parent)?.folders()?);
            }
            let folders = &folders_in[parent];
            if folders.binary_search_by_key(&last, String::as_str).is_ok() {
                continue;
            }
        }
        files.push(entry.clone());
    }
    Ok(files)
}

fn parents(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('/').map(|(end, _)| &name[..end])
}

/// An object from its start.
struct Stream {
    object: Object,
    position: u64,
}

impl Location {
    /// Opens the object for reading from its start, without a buffer.
    pub fn stream(&self) -> io::Result<impl Read + Send + use<>> {
        let cache = self.options().cache.min(STREAM_CACHE);
        Ok(Stream {
            object: with_cache(self.clone(), cache).open()?,
            position: 0,
        })
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let end = (self.object.size()?).min(self.position + buffer.len() as u64);
        let bytes = self.object.read(self.position..end, Vec::new())?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.position = end;
        Ok(bytes.len())
    }
}
