use crate::Budget;
use crate::encryption::Decryption;

/// How a [`Reader`](crate::Reader) checks a file.
///
/// ```
/// let mut options = parqodec::ReadOptions::default();
/// options.verify_checksums = false;
/// options.memory = parqodec::Budget::new(64 << 20);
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
