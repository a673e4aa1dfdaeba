use crate::Error;
use crate::error::too_large;

/// How a [`Reader`](crate::Reader) checks a file.
///
/// ```
/// let mut options = parqodec::ReadOptions::default();
/// options.verify_checksums = false;
/// options.limits.page_size = 64 << 20;
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Whether pages that have a checksum must match it. On by default.
    pub verify_checksums: bool,
    /// Whether STRING, ENUM and JSON values must be UTF-8. On by default.
    pub check_utf8: bool,
    /// Caps on memory.
    pub limits: Limits,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            verify_checksums: true,
            check_utf8: true,
            limits: Limits::default(),
        }
    }
}

/// Caps, in bytes, on what a file can make a reader hold. Below them, memory grows only as bytes
/// are really read or produced.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The footer, a page header or an index, as stored. 1 GiB by default.
    pub metadata_size: usize,
    /// One page, compressed or not. By default 2 GiB, the most that the format allows.
    pub page_size: usize,
    /// One batch: its levels, its values and the pages that they point into. 4 GiB by default.
    pub batch_size: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            metadata_size: 1 << 30,
            page_size: i32::MAX as usize,
            batch_size: u32::MAX as usize,
        }
    }
}

impl Limits {
    pub(super) fn check_metadata(&self, what: &str, size: u64) -> Result<(), Error> {
        check(what, size, self.metadata_size, "metadata_size")
    }

    pub(super) fn check_page(&self, size: usize) -> Result<(), Error> {
        check("the page", size as u64, self.page_size, "page_size")
    }

    pub(crate) fn batch_too_large() -> Error {
        too_large!(
            "the batch outgrows its limit; read fewer rows at a time, or raise Limits::batch_size"
        )
    }
}

fn check(what: &str, size: u64, limit: usize, name: &str) -> Result<(), Error> {
    match size <= limit as u64 {
        true => Ok(()),
        false => Err(too_large!(
            "{what} has {size} bytes, past the limit of {limit}; raise Limits::{name}"
        )),
    }
}
