//! Bytes and Thrift structs from any offset of a damaged file.

use std::io;
use std::ops::Range;

use parqodec::format::{SchemaElement, Thrift};
use parqodec::{Bytes, Result, Source};

use super::head::Head;

const READ_AHEAD: u64 = 64 << 10;
/// The first and the last guess at the size of a struct.
const GUESSES: Range<u64> = 256..64 << 20;

/// What lies at an offset.
pub(super) enum Found<T> {
    /// The struct, and where it ends.
    Whole(T, u64),
    /// Perhaps the start of one, which the window's end cuts short.
    Cut,
    Nothing,
}

/// Reads within a range of a source. Its only errors are the source's.
pub(super) struct Window<'a> {
    source: &'a dyn Source,
    end: u64,
    start: u64,
    bytes: Bytes,
    /// The bytes that may still be examined. Crafted input could make every offset look like the
    /// start of something long; past this allowance, nothing more is found.
    allowance: u64,
}

impl<'a> Window<'a> {
    pub(super) fn new(source: &'a dyn Source, range: Range<u64>) -> Self {
        let size = range.end.saturating_sub(range.start);
        Self {
            source,
            end: range.end,
            start: range.start,
            bytes: Bytes::new(),
            allowance: size.saturating_add(READ_AHEAD).saturating_mul(32),
        }
    }

    pub(super) fn end(&self) -> u64 {
        self.end
    }

    pub(super) fn charge(&mut self, bytes: u64) {
        self.allowance = self.allowance.saturating_sub(bytes);
    }

    /// The `size` bytes at `at`, or those before the window's end.
    pub(super) fn read(&mut self, at: u64, size: u64) -> Result<Bytes> {
        let end = at.saturating_add(size).min(self.end);
        if at >= end {
            return Ok(Bytes::new());
        }
        if at < self.start || end > self.start.saturating_add(self.bytes.len() as u64) {
            let ahead = end.saturating_add(GUESSES.start);
            let ahead = ahead.max(at.saturating_add(READ_AHEAD)).min(self.end);
            let recycled = recycle(&mut self.bytes);
            (self.bytes, self.start) = (self.source.read(at..ahead, recycled)?, at);
            if self.bytes.len() as u64 != ahead.saturating_sub(at) {
                return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
            }
        }
        let within = |offset: u64| offset.saturating_sub(self.start) as usize;
        Ok(self.bytes.slice(within(at)..within(end)))
    }

    /// As [`read`](Self::read), for a few bytes that are no reason to read ahead.
    pub(super) fn peek(&mut self, at: u64, size: u64) -> Result<Bytes> {
        let end = at.saturating_add(size).min(self.end);
        match self.bytes.is_empty() && at < end {
            true => Ok(self.source.read(at..end, Vec::new())?),
            false => self.read(at, size),
        }
    }

    pub(super) fn decode<T: Thrift>(&mut self, at: u64) -> Result<Found<T>> {
        let mut size = GUESSES.start;
        while size <= GUESSES.end && self.allowance > 0 {
            let bytes = self.read(at, size)?;
            match T::decode(&bytes) {
                Ok((value, used)) => {
                    self.charge(used as u64);
                    return Ok(Found::Whole(value, at.saturating_add(used as u64)));
                }
                Err(error) if !error.is_truncated() => {
                    self.charge(error.offset() as u64);
                    break;
                }
                Err(_) => self.charge(bytes.len() as u64),
            }
            if at.saturating_add(size) >= self.end {
                return Ok(Found::Cut);
            }
            size = size.saturating_mul(8);
        }
        Ok(Found::Nothing)
    }

    /// The page header at `at`, if it makes sense. Its body may reach past the window.
    pub(super) fn head(&mut self, at: u64) -> Result<Option<Head>> {
        Ok(match self.decode(at)? {
            Found::Whole(header, end) => Head::new(header, at..end),
            _ => None,
        })
    }

    pub(super) fn body(&mut self, head: &Head) -> Result<Bytes> {
        self.read(head.body.start, head.body_size())
    }

    /// The first offset in `range` at which a page seems to start.
    pub(super) fn search(&mut self, range: Range<u64>) -> Result<Option<u64>> {
        for block in range.clone().step_by(GUESSES.start as usize) {
            let bytes = self.read(block, GUESSES.start.saturating_add(2))?;
            for (at, start) in (block..range.end).zip(bytes.windows(3)) {
                // Every writer starts a header with the page's type and its size.
                if matches!(start, [0x15, 0 | 4 | 6, 0x15])
                    && self.head(at)?.is_some_and(|head| head.body.end <= self.end)
                {
                    return Ok(Some(at));
                }
            }
        }
        Ok(None)
    }

    /// Whether a footer starts at `at`, going by its version and the root of its schema.
    pub(super) fn starts_footer(&mut self, at: u64) -> Result<bool> {
        Ok(self.schema_root(at)?.is_some())
    }

    /// Where the schema's elements start, if a footer does at `at`.
    pub(super) fn schema_root(&mut self, at: u64) -> Result<Option<u64>> {
        let bytes = self.read(at, 9)?;
        let Some((list, count)) = bytes.split_first_chunk().filter(|(b, _)| may_be_footer(b))
        else {
            return Ok(None);
        };
        let count_size = match list {
            [_, _, _, 0xfc] => count
                .iter()
                .take_while(|&&byte| byte >= 0x80)
                .count()
                .saturating_add(1),
            _ => 0,
        };
        let root = at.saturating_add(4).saturating_add(count_size as u64);
        Ok(match self.decode::<SchemaElement>(root)? {
            Found::Whole(element, _) => element.num_children.map(|_| root),
            _ => None,
        })
    }
}

/// Whether `bytes` are a version and then a list of structs.
pub(super) fn may_be_footer(bytes: &[u8; 4]) -> bool {
    matches!(bytes, [0x15, 2 | 4, 0x19, list] if list & 0x0f == 0x0c)
}

/// Takes the memory of `bytes`, unless something else still points into it.
pub(super) fn recycle(bytes: &mut Bytes) -> Vec<u8> {
    let unique = std::mem::take(bytes).try_into_mut();
    unique.map(Vec::from).unwrap_or_default()
}
