//! Where the footer puts each chunk, checked against its neighbours.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use parqodec::format::{FlatChunk, Trailer};
use parqodec::{Error, Reader, Result, Source};

use super::window::Window;

#[derive(Clone, Default)]
pub(super) struct Extent {
    pub(super) bytes: Range<u64>,
    /// Where the next chunk or the footer starts.
    pub(super) limit: u64,
    /// Where the next chunk ends, or 0 if none follows.
    pub(super) next_end: u64,
    /// Whether the footer puts an index or a Bloom filter right after it.
    pub(super) precedes_index: bool,
    /// Whether a page that no chunk claims lies next to it.
    pub(super) is_doubtful: bool,
    overlaps: bool,
}

/// By row group and column.
pub(super) struct Extents {
    chunks: HashMap<(usize, usize), Extent>,
    /// Whether a page follows the last chunk.
    pub(super) has_more_pages: bool,
}

impl Extents {
    pub(super) fn of(reader: &Reader, source: &dyn Source) -> Result<Self> {
        let footer = reader.footer();
        let data_end = reader
            .size()
            .saturating_sub(footer.bytes().len().saturating_add(Trailer::SIZE) as u64);
        let (mut chunks, mut indexes) = (Vec::new(), HashSet::new());
        for (group, stored) in footer.row_groups.iter().enumerate() {
            let has_pages = |(_, flat): &(usize, &FlatChunk)| flat.num_values > 0;
            for (column, flat) in stored.columns.iter().enumerate().filter(has_pages) {
                if !flat.is_encrypted {
                    let entry = footer.column_chunk(flat).unwrap_or_default();
                    let filter = entry.meta_data.and_then(|it| it.bloom_filter_offset);
                    let starts = [entry.column_index_offset, entry.offset_index_offset, filter];
                    indexes.extend(starts.into_iter().flatten().map(i64::cast_unsigned));
                }
                if let Ok(bytes) = reader
                    .chunk(group, column)
                    .and_then(|chunk| chunk.byte_range())
                {
                    chunks.push((
                        (group, column),
                        Extent {
                            bytes,
                            limit: data_end,
                            ..Extent::default()
                        },
                    ));
                }
            }
        }
        chunks.sort_by_key(|(_, extent)| extent.bytes.start);

        let has_page = |bytes: Range<u64>| -> Result<bool> {
            let head = Window::new(source, bytes.clone()).head(bytes.start)?;
            Ok(head.is_some_and(|head| head.entries() > 0))
        };
        let (mut before, mut has_more_pages) = (None::<&mut Extent>, false);
        for (_, extent) in &mut chunks {
            let end = before.as_ref().map_or(4, |before| before.bytes.end);
            extent.overlaps = end > extent.bytes.start;
            extent.is_doubtful = has_page(end..extent.bytes.start)?;
            extent.precedes_index = indexes.contains(&extent.bytes.end);
            if let Some(before) = before {
                before.next_end = extent.bytes.end;
                before.limit = extent.bytes.start;
                before.overlaps |= extent.overlaps;
                before.is_doubtful |= extent.is_doubtful;
            }
            before = Some(extent);
        }
        match before {
            Some(last) => {
                has_more_pages |= has_page(last.bytes.end..data_end)?;
                last.is_doubtful |= has_more_pages;
            }
            None => has_more_pages |= has_page(4..data_end)?,
        }
        Ok(Self {
            chunks: chunks.into_iter().collect(),
            has_more_pages,
        })
    }

    pub(super) fn get(&self, row_group: usize, column: usize) -> Result<Extent> {
        match self.chunks.get(&(row_group, column)) {
            Some(extent) if extent.overlaps => Err(Error::corrupt(
                "the footer gives the chunk's bytes to another chunk too",
            )),
            extent => Ok(extent.cloned().unwrap_or_default()),
        }
    }
}
