//! A footer whose trailer is missing or damaged.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use parqodec::format::{Footer, MAGIC, Trailer};
use parqodec::{Budget, Bytes, ReadOptions, Reader, Result, Source};

use super::filler::filler;
use super::window::{Found, Window, may_be_footer};

const BLOCK: u64 = 1 << 20;
/// The largest footer that is searched for.
const LARGEST: usize = 256 << 20;
/// Each attempt may read to the end of the file, so their number is fixed.
const ATTEMPTS: usize = 8;

/// The size of a whole file to which a transfer has added zeros or line ends. Of any other, `size`.
pub(super) fn unpadded_size(source: &dyn Source, size: u64) -> Result<u64> {
    let (mut window, mut end) = (Window::new(source, 0..size), size);
    while end > 0 {
        let start = end.saturating_sub(BLOCK);
        let bytes = window.read(start, end.saturating_sub(start))?;
        if let Some(last) = bytes.iter().rposition(|byte| !b"\0\r\n".contains(byte)) {
            let end = start.saturating_add(last as u64).saturating_add(1);
            let is_whole = end > 8 && window.read(end.saturating_sub(4), 4)? == MAGIC.as_slice();
            return Ok(if is_whole { end } else { size });
        }
        end = start;
    }
    Ok(size)
}

/// The start of a footer that ends within the last eight bytes.
pub(super) fn find(source: &dyn Source, size: u64, memory: &Budget) -> Result<Option<u64>> {
    let mut window = Window::new(source, 0..size);
    // A footer's last byte is 0.
    if !window.read(size.saturating_sub(9), 9)?.contains(&0) {
        return Ok(None);
    }
    let lowest = size.saturating_sub(memory.limit().min(LARGEST) as u64);
    let (mut end, mut attempts) = (size, 0..ATTEMPTS);
    while end > lowest {
        let start = end.saturating_sub(BLOCK).max(lowest);
        let bytes = window.read(start, end.saturating_sub(start).saturating_add(3))?;
        let offsets = bytes.windows(4).enumerate().rev();
        for (at, _) in offsets.filter(|(_, bytes)| bytes.first_chunk().is_some_and(may_be_footer)) {
            let at = start.saturating_add(at as u64);
            if !window.starts_footer(at)? {
                continue;
            } else if attempts.next().is_none() {
                return Ok(None);
            } else if is_the_files_own(&mut window, at)? {
                return Ok(Some(at));
            }
        }
        end = start;
    }
    Ok(None)
}

/// A value may be a Parquet file itself. Its footer counts offsets from elsewhere, so what it
/// points to does not lead up to it.
fn is_the_files_own(window: &mut Window<'_>, start: u64) -> Result<bool> {
    let mut size = BLOCK;
    let footer = loop {
        let bytes = window.read(start, size)?;
        let is_all = start.saturating_add(size) >= window.end();
        match Footer::decode(bytes) {
            Ok(footer) if is_all => break footer,
            Ok(_) if start.saturating_add(size).saturating_add(8) < window.end() => {
                return Ok(false);
            }
            Err(error) if is_all || !error.is_truncated() => return Ok(false),
            _ => size = size.saturating_mul(4),
        }
    };
    if footer.rest().len() > Trailer::SIZE {
        return Ok(false);
    }
    let (mut at, mut last_chunk) = (4_i64, 0_i64);
    for flat in footer.row_groups.iter().flat_map(|group| &group.columns) {
        let Ok(chunk) = footer.column_chunk(flat) else {
            continue;
        };
        last_chunk = last_chunk.max(flat.first_page_offset);
        let index = chunk.offset_index_offset.zip(chunk.offset_index_length);
        let index_end = index.map_or(0, |(offset, length)| offset.saturating_add(length.into()));
        at = at.max(index_end).max(
            flat.first_page_offset
                .saturating_add(flat.total_compressed_size),
        );
    }
    let mut at = at.cast_unsigned();
    // Shifted offsets could still hit one of the indexes by chance.
    if at != start && window.head(last_chunk.cast_unsigned())?.is_none() {
        return Ok(false);
    }
    while at < start
        && let Found::Whole(_, end) = filler(window, at)?
    {
        at = end;
    }
    Ok(at == start)
}

/// Reads `source` as if `added` and then a trailer followed, for a footer that begins at `start`.
pub(super) fn reopen(
    source: &Arc<dyn Source>,
    size: u64,
    start: u64,
    mut added: Vec<u8>,
    options: ReadOptions,
) -> Result<Reader> {
    let length = size
        .saturating_sub(start)
        .saturating_add(added.len() as u64);
    let footer_length = u32::try_from(length).unwrap_or(u32::MAX);
    added.extend(
        Trailer {
            footer_length,
            encrypted: false,
        }
        .encode(),
    );
    let (source, added) = (source.clone(), added.into());
    Reader::new(
        Extended {
            source,
            size,
            added,
        },
        options,
    )
}

struct Extended {
    source: Arc<dyn Source>,
    size: u64,
    added: Bytes,
}

impl Source for Extended {
    fn size(&self) -> io::Result<u64> {
        Ok(self.size.saturating_add(self.added.len() as u64))
    }

    /// No read crosses the seam: a reader takes the trailer, the footer and the data apart.
    fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> io::Result<Bytes> {
        match range.start.checked_sub(self.size) {
            Some(start) => self
                .added
                .read(start..range.end.saturating_sub(self.size), recycled),
            None => self.source.read(range, recycled),
        }
    }
}
