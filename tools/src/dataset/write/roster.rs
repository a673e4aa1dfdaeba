//! The paths of the new parts, which must differ from each other and from all that stays.

use std::collections::{HashMap, HashSet};
use std::time::SystemTime;

use parqodec::{Codec, Error, Result};

use super::super::hive;
use super::names::{self, NewPart, PartNames};

pub(super) struct Roster {
    names: PartNames,
    time: SystemTime,
    /// Each part's folder, its number there, and its name unless that is the default.
    parts: Vec<(String, u64, Option<String>)>,
    folders: HashMap<String, Numbers>,
    /// Paths in lower case, since the data set may be copied to a disk that ignores case.
    staying: HashSet<String>,
    given: HashSet<String>,
    /// On such a disk, the spelling that each folder has.
    spellings: Option<HashMap<String, String>>,
}

#[derive(Clone, Copy, Default)]
struct Numbers {
    next: u64,
    /// The digits of the names that stay.
    width: Option<usize>,
}

impl Roster {
    /// `parts` are appended to. `folders` are the partitions that exist, if the disk ignores case.
    pub(super) fn new<'a>(
        names: PartNames,
        parts: impl Iterator<Item = &'a String>,
        folders: Option<&[String]>,
    ) -> Self {
        let (mut numbers, mut staying) = (HashMap::<_, Numbers>::new(), HashSet::new());
        for path in parts {
            let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            let numbers = numbers.entry(folder.to_owned()).or_default();
            if names.0.is_some() {
                numbers.next += 1;
                staying.insert(path.to_lowercase());
            } else if let Some((number, digits)) = names::number_in(name) {
                numbers.next = numbers.next.max(number + 1);
                numbers.width = Some(numbers.width.unwrap_or(digits).min(digits));
            }
        }
        let spell = |folder: &String| (folder.to_lowercase(), folder.clone());
        Self {
            names,
            time: SystemTime::now(),
            parts: Vec::new(),
            folders: numbers,
            staying,
            given: HashSet::new(),
            spellings: folders.map(|folders| folders.iter().map(spell).collect()),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.parts.len()
    }

    /// Appends the partition with this `value` of `key` to `folder`, with a `/` after it.
    pub(super) fn enter(
        &mut self,
        folder: &mut String,
        key: &str,
        value: Option<&str>,
    ) -> Result<()> {
        let mut path = folder.clone() + &hive::folder(key, value)?;
        if let Some(spellings) = &mut self.spellings {
            let first = (spellings.entry(path.to_lowercase())).or_insert_with(|| path.clone());
            // The disk would put both values in the first one's folder.
            if *first != path {
                path = folder.clone() + &hive::spell(key, value, true)?;
            }
        }
        *folder = path + "/";
        Ok(())
    }

    pub(super) fn add(&mut self, folder: &str, codec: Codec) -> Result<()> {
        let next = &mut self.folders.entry(folder.to_owned()).or_default().next;
        let mut name = None;
        if let Some(namer) = &self.names.0 {
            let time = self.time;
            let name_of = |number| {
                namer(&NewPart {
                    folder,
                    number,
                    time,
                    codec,
                })
            };
            let fold = |name: &str| format!("{folder}{name}").to_lowercase();
            let (mut candidate, last) = (name_of(*next), *next + self.staying.len() as u64);
            // The numbers of the parts that stay can have gaps.
            while self.staying.contains(&fold(&candidate)) && *next < last {
                *next += 1;
                candidate = name_of(*next);
            }
            names::check(&candidate)?;
            if self.staying.contains(&fold(&candidate)) || !self.given.insert(fold(&candidate)) {
                return Err(Error::invalid_input(format_args!(
                    "two parts would be named {:?}; put a number or a UUID in the name",
                    format!("{folder}{candidate}")
                )));
            }
            name = Some(candidate);
        }
        self.parts.push((folder.to_owned(), *next, name));
        *next += 1;
        Ok(())
    }

    /// The paths, in the order in which the parts were added.
    pub(super) fn into_paths(self) -> Vec<String> {
        let path = |(folder, number, name): (String, u64, Option<String>)| {
            let Numbers { next, width } = self.folders[&folder];
            let width = width.unwrap_or((next - 1).to_string().len());
            folder + &name.unwrap_or_else(|| names::numbered(number, width))
        };
        self.parts.into_iter().map(path).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_differ_in_case_stay_apart_on_a_disk_that_ignores_it() {
        let existing = ["k=AB".to_owned()];
        let mut roster = Roster::new(PartNames::default(), [].iter(), Some(&existing));
        let folders = ["ab", "AB", "Ab", "ab", "c"].map(|value| {
            let mut folder = String::new();
            roster.enter(&mut folder, "k", Some(value)).unwrap();
            let parsed = hive::parse(folder.trim_end_matches('/')).unwrap();
            assert_eq!(parsed.1.as_deref(), Some(value));
            folder
        });
        assert_eq!(
            folders,
            ["k=%61%62/", "k=AB/", "k=%41%62/", "k=%61%62/", "k=c/"]
        );
    }
}
