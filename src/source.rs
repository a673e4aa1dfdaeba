#[cfg(any(unix, windows))]
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use crate::plan::Plan;

/// Bytes that can be read at any position, by many threads at once.
///
/// ```
/// use std::{io, ops::Range};
/// use parqodec::{Bytes, Source};
///
/// /// A Parquet file that starts inside another source.
/// struct Embedded<S>(S, u64);
///
/// impl<S: Source> Source for Embedded<S> {
///     fn size(&self) -> io::Result<u64> {
///         Ok(self.0.size()?.saturating_sub(self.1))
///     }
///
///     fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> io::Result<Bytes> {
///         self.0.read(range.start + self.1..range.end + self.1, recycled)
///     }
/// }
/// ```
pub trait Source: Send + Sync {
    /// The number of bytes. It is asked for once.
    fn size(&self) -> io::Result<u64>;

    /// Exactly the bytes in `range`. `recycled` is a buffer of any length and content that the
    /// source may fill and return instead of allocating. The memory budget counts the larger of
    /// that buffer and the range, and nothing else that a source allocates.
    ///
    /// A read that fails with [`io::ErrorKind::Interrupted`] is tried again.
    fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> io::Result<Bytes>;

    /// Whether reads only point into bytes that are in memory anyway. Then no buffer is offered,
    /// and what is read does not count against the budget.
    fn is_in_memory(&self) -> bool {
        false
    }

    /// Hears which bytes are [likely to be read next](crate::Reader::announce). Making the plan
    /// takes time and may read from this source, so by default it is not made.
    fn announce(&self, _plan: &dyn Fn() -> Plan) {}
}

impl Source for Bytes {
    fn size(&self) -> io::Result<u64> {
        Ok(self.len() as u64)
    }

    fn read(&self, range: Range<u64>, _: Vec<u8>) -> io::Result<Bytes> {
        match range.start <= range.end && range.end <= self.len() as u64 {
            true => Ok(self.slice(range.start as usize..range.end as usize)),
            false => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }

    fn is_in_memory(&self) -> bool {
        true
    }
}

#[cfg(any(unix, windows))]
impl Source for File {
    fn size(&self) -> io::Result<u64> {
        // Unlike the metadata's length, this fails for a pipe and is right for a device.
        match self.metadata()?.is_dir() {
            true => Err(io::ErrorKind::IsADirectory.into()),
            false => io::Seek::seek(&mut &*self, io::SeekFrom::End(0)),
        }
    }

    fn read(&self, range: Range<u64>, mut buffer: Vec<u8>) -> io::Result<Bytes> {
        let size =
            usize::try_from(range.end.saturating_sub(range.start)).map_err(io::Error::other)?;
        buffer.try_reserve_exact(size.saturating_sub(buffer.len()))?;
        buffer.resize(size, 0);
        io::Read::read_exact(&mut Positioned(self, range.start), &mut buffer)?;
        Ok(buffer.into())
    }
}

/// Reads a file from a position of its own.
#[cfg(any(unix, windows))]
struct Positioned<'a>(&'a File, u64);

#[cfg(any(unix, windows))]
impl io::Read for Positioned<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let size = std::os::unix::fs::FileExt::read_at(self.0, buffer, self.1)?;
        #[cfg(windows)]
        let size = std::os::windows::fs::FileExt::seek_read(self.0, buffer, self.1)?;
        self.1 += size as u64;
        Ok(size)
    }
}

impl<S: Source + ?Sized> Source for Arc<S> {
    fn size(&self) -> io::Result<u64> {
        S::size(self)
    }

    fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> io::Result<Bytes> {
        S::read(self, range, recycled)
    }

    fn is_in_memory(&self) -> bool {
        S::is_in_memory(self)
    }

    fn announce(&self, plan: &dyn Fn() -> Plan) {
        S::announce(self, plan);
    }
}
