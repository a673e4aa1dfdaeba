use std::time::SystemTime;

/// A file or an object that a listing found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Its path below the folder, with `/` between the parts.
    pub name: String,
    /// Its bytes.
    pub size: u64,
    /// When it was last written.
    pub modified: SystemTime,
    /// When it was last written, renamed or linked, where the system tells. Unlike `modified`,
    /// this cannot be set, and a copy does not keep it.
    pub changed: SystemTime,
}
