use crate::Budget;
use crate::encryption::Decryption;

/// How a [`Reader`](crate::Reader) checks a file.
///
/// ```
/// use parqodec::{Budget, ReadOptions};
///
/// let options = ReadOptions::new().verify_checksums(false).memory(Budget::new(64 << 20));
/// assert!(options.check_utf8);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Whether pages that have a checksum must match it. On by default.
    pub verify_checksums: bool,
    /// Whether STRING, ENUM and JSON values must be UTF-8. On by default.
    pub check_utf8: bool,
    /// The memory that the reader and all that come from it may hold together. 4 GiB by default.
    /// Clones of the options share it.
    pub memory: Budget,
    /// The keys of an encrypted file. With them, a plain file is refused unless they allow it.
    pub decryption: Option<Decryption>,
}

impl ReadOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`verify_checksums`](field@Self::verify_checksums).
    pub fn verify_checksums(mut self, enabled: bool) -> Self {
        self.verify_checksums = enabled;
        self
    }

    /// Sets [`check_utf8`](field@Self::check_utf8).
    pub fn check_utf8(mut self, enabled: bool) -> Self {
        self.check_utf8 = enabled;
        self
    }

    /// Sets [`memory`](field@Self::memory).
    pub fn memory(mut self, budget: Budget) -> Self {
        self.memory = budget;
        self
    }

    /// Sets [`decryption`](field@Self::decryption).
    pub fn decryption(mut self, keys: Decryption) -> Self {
        self.decryption = Some(keys);
        self
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            verify_checksums: true,
            check_utf8: true,
            memory: Budget::default(),
            decryption: None,
        }
    }
}
