//! What each byte of a file is, down to the Thrift field.
//!
//! ```
//! use parqodec::{BatchRef, Bytes, ReadOptions, WriteOptions, Writer};
//! use parqodec_tools::byte_map::{ByteMap, Part};
//!
//! let schema = "message m { required int32 n; }".parse()?;
//! let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
//! writer.write(&[BatchRef::new(&[7, 3, 5])])?;
//! let map = ByteMap::new(Bytes::from(writer.finish()?), ReadOptions::default())?;
//!
//! let pages = map.region_at(4).unwrap();
//! assert_eq!((pages.part, pages.chunk), (Part::Pages, Some((0, 0))));
//! let division = map.divide(pages)?;
//! let mut fields = Vec::new();
//! map.for_each_field(&division.regions()[0], |field| {
//!     fields.push((field.bytes.start, field.path_text()));
//!     Ok(())
//! })?;
//! assert_eq!(fields[1], (4, "type".to_owned()));
//! # Ok::<(), parqodec::Error>(())
//! ```
#![deny(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

mod claims;
mod division;
mod field;
mod frame;
mod region;
mod regions;
mod thrift;

use std::fmt;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use parqodec::{
    Budget, Bytes, Check, Chunk, Error, ErrorKind, ReadOptions, Reader, Reservation, Result, Source,
};

pub use division::Division;
pub use field::Field;
pub use region::{Part, Region};
use regions::Regions;

/// The regions of a file, which need not be sound. Every byte is in exactly one.
///
/// They come from the footer, so making the map reads few pages or none. Where the footer gives
/// bytes to two owners, the one that starts first has them.
pub struct ByteMap {
    file: File,
    reader: Result<Reader>,
    regions: Regions,
    fault: Option<Error>,
}

struct File {
    source: Arc<dyn Source>,
    size: u64,
    budget: Budget,
}

impl ByteMap {
    /// Maps `source`. Damage is a [`fault`](Self::fault), not an error. Checksums are not checked.
    pub fn new(source: impl Source + 'static, mut options: ReadOptions) -> Result<Self> {
        let file = File {
            size: source.size()?,
            source: Arc::new(source),
            budget: options.memory.clone(),
        };
        options.verify_checksums = false;
        let has_keys = options.decryption.is_some();
        let reader = Reader::new(file.source.clone(), options);
        let fault = match reader.as_ref().err().cloned() {
            Some(error) if error.kind() == ErrorKind::Io => return Err(error),
            error => error.filter(|error| has_keys || !lacks_key(error)),
        };
        let mut map = Self {
            regions: Regions::new(&file.budget)?,
            file,
            reader,
            fault,
        };
        map.regions = map.survey()?;
        Ok(map)
    }

    /// The regions in the file's order.
    pub fn regions(&self) -> &[Region] {
        &self.regions.list
    }

    /// The region that has the byte at `offset`, unless that is past the end.
    pub fn region_at(&self, offset: u64) -> Option<&Region> {
        find(self.regions(), offset)
    }

    /// The size of the file.
    pub fn size(&self) -> u64 {
        self.file.size
    }

    /// The open file, or why its footer cannot be read.
    pub fn reader(&self) -> Result<&Reader, &Error> {
        self.reader.as_ref()
    }

    /// Why the footer cannot be read or a row group cannot be mapped. That an encrypted file was
    /// given no keys is no fault.
    pub fn fault(&self) -> Option<&Error> {
        self.fault.as_ref()
    }

    fn chunk(&self, position: Option<(usize, usize)>) -> Option<Chunk> {
        let (row_group, column) = position?;
        self.reader().ok()?.chunk(row_group, column).ok()
    }
}

impl File {
    /// The bytes count against the budget while the reservation lives.
    fn read(&self, range: Range<u64>) -> Result<(Bytes, Reservation)> {
        let size = range.end.saturating_sub(range.start);
        let size = usize::try_from(size).unwrap_or(usize::MAX);
        let reservation = self.budget.reserve("the metadata", size)?;
        match self.source.read(range, Vec::new())? {
            bytes if bytes.len() == size => Ok((bytes, reservation)),
            _ => Err(io::Error::from(io::ErrorKind::UnexpectedEof).into()),
        }
    }
}

fn find(regions: &[Region], offset: u64) -> Option<&Region> {
    regions.get(regions.partition_point(|region| region.range.end <= offset))
}

fn lacks_key(error: &Error) -> bool {
    error.failed_check() == Some(Check::Key)
}

impl fmt::Debug for ByteMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ByteMap")
            .field("size", &self.size())
            .field("regions", &self.regions().len())
            .finish_non_exhaustive()
    }
}
