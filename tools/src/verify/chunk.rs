//! All checks of one column chunk.

use std::cell::Cell;

use parqodec::format::{ColumnChunk, ColumnMetaData, CompressionCodec, MAGIC};
use parqodec::{Chunk, ErrorKind, Result};

use super::bloom_filter::Filter;
use super::bounds::Scale;
use super::contents::Contents;
use super::layout::Layout;
use super::page_index::PageIndex;
use super::pages::Walk;
use super::report::{Notes, Quoted, Report, note};
use super::siblings::Outline;
use super::statistics::Claims;
use super::totals::Totals;
use super::{File, Rule, sorting};

pub(super) struct Checked {
    pub(super) report: Report,
    pub(super) layout: Layout,
    /// `None` unless all levels could be read.
    pub(super) outline: Option<Outline>,
}

pub(super) fn check(file: &File<'_>, chunk: &Chunk) -> Result<Checked> {
    // Decoders check UTF-8 fastest, but give up on the page. So a chunk with bad text is read again.
    let checked = check_with(file, chunk, true)?;
    match checked.report.counts.contains_key(&Rule::Utf8) {
        true => check_with(file, chunk, false),
        false => Ok(checked),
    }
}

fn check_with(file: &File<'_>, chunk: &Chunk, decodes_text: bool) -> Result<Checked> {
    let (footer, position) = (
        file.reader.footer(),
        (chunk.row_group(), chunk.column().index()),
    );
    let flat = (footer.row_groups.get(position.0)).and_then(|group| group.columns.get(position.1));
    let flat = flat.copied().unwrap_or_default();
    let free = Cell::new(Some(file.options.memory.limit()));
    let mut entry = footer.column_chunk_within(&flat, &|size| {
        free.update(|free| free?.checked_sub(size));
        free.get().is_some()
    });

    let mut notes = Notes::new(file.options.findings_per_rule);
    notes.full = file.full.lock().map_or(0, |full| *full);
    notes.report.chunks = 1;
    notes.place.row_group = Some(position.0);
    notes.place.column = Some(chunk.column().path().clone());
    let entry_offset = file.data_end.saturating_add(flat.position() as u64);
    notes.at(entry_offset);

    let (mut layout, mut fingerprints) = (Layout::new(false), None);
    let start = flat.first_page_offset.cast_unsigned();
    // Asking for the pages also refuses an overlap so great that it would take quadratic time.
    let mut readable = match flat.total_compressed_size > 4096 {
        true => chunk.pages().map(drop),
        false => chunk.byte_range().map(drop),
    };
    if let (true, Ok(entry)) = (flat.is_encrypted, &mut entry) {
        let has_statistics = |plain: &ColumnMetaData| {
            (plain.statistics.as_ref()).is_some_and(|stated| *stated != Default::default())
                || plain.geospatial_statistics.is_some()
        };
        if file.has_plain_footer && entry.meta_data.as_ref().is_some_and(has_statistics) {
            note!(
                notes,
                ExposedStatistics,
                "the column is encrypted, but the plain footer shows its statistics"
            );
        }
        let decrypted = readable.and_then(|()| chunk.metadata());
        readable = decrypted.map(|metadata| entry.meta_data = Some(metadata));
    }
    match (
        readable,
        entry.as_ref().map(|entry| (entry, &entry.meta_data)),
    ) {
        (Err(error), _) if flat.is_encrypted && error.kind() == ErrorKind::Unsupported => {
            note!(
                notes,
                Encrypted,
                "{}, so it cannot be checked",
                error.cause()
            );
        }
        (Err(error), _) => notes.failure(Rule::ChunkMetadata, error)?,
        // The footer has parsed once, so only memory can be lacking.
        (Ok(()), Err(error)) => notes.add(Rule::Limit, error),
        (Ok(()), Ok((_, None))) => {}
        (Ok(()), Ok((entry, Some(metadata)))) => {
            layout.is_whole = true;
            let stored = Stored {
                file,
                chunk,
                entry,
                metadata,
                entry_offset,
                start,
            };
            stored.check_entry(&mut notes);
            fingerprints = stored.check_pages(decodes_text, &mut layout, &mut notes)?;
            layout.allow_copy(entry.file_offset);
            sorting::check(file, chunk, notes.at(start))?;
        }
    }
    Ok(Checked {
        report: notes.report,
        layout,
        outline: fingerprints.map(|fingerprints| Outline {
            row_group: position.0,
            column: position.1,
            start,
            fingerprints,
        }),
    })
}

/// A chunk whose pages can be found.
pub(super) struct Stored<'a> {
    pub(super) file: &'a File<'a>,
    pub(super) chunk: &'a Chunk,
    pub(super) entry: &'a ColumnChunk,
    pub(super) metadata: &'a ColumnMetaData,
    /// Where the entry is in the file.
    pub(super) entry_offset: u64,
    /// Where the pages start.
    pub(super) start: u64,
}

impl Stored<'_> {
    fn check_entry(&self, notes: &mut Notes) {
        let path = &self.metadata.path_in_schema;
        if !path.iter().eq(self.chunk.column().path().names()) {
            note!(
                notes,
                ChunkMetadata,
                "path_in_schema is {}",
                Quoted(path.join(".").as_bytes())
            );
        }
        if self.metadata.codec == CompressionCodec::LZ4 {
            note!(
                notes,
                Deprecated,
                "writers disagree on the framing of codec LZ4; LZ4_RAW replaces it"
            );
        }
    }

    fn check_pages(
        &self,
        decodes_text: bool,
        layout: &mut Layout,
        notes: &mut Notes,
    ) -> Result<Option<[u64; 2]>> {
        let (chunk, metadata) = (self.chunk, self.metadata);
        let scale = Scale::new(self.file.reader, chunk.column());
        let filter = Filter::read(self, layout, notes)?;
        let mut index = PageIndex::read(self, &scale, layout, notes)?;
        // Writers leave the offsets of an empty chunk at anything.
        let size = match (MAGIC.len() as u64..self.file.data_end).contains(&self.start) {
            true => metadata.total_compressed_size.max(0).cast_unsigned(),
            false => 0,
        };
        let mut contents = Contents::new(self, &scale, index.longest_bound(), filter, decodes_text);
        let contents = match &mut contents {
            Ok(contents) => contents,
            Err(error) => {
                layout.claim(chunk, "the data", self.start, size);
                return notes
                    .failure(Rule::ChunkMetadata, error.clone())
                    .map(|()| None);
            }
        };
        let mut totals = Totals::default();
        let mut walk = Walk {
            stored: self,
            scale: &scale,
            index: &mut index,
            contents,
            totals: &mut totals,
        };
        walk.run(self.start..self.start.saturating_add(size), notes)?;

        notes.place.page = None;
        if totals.is_whole {
            layout.claim(chunk, "the data", self.start, totals.size);
            index.check_end(notes);
            totals.check(self, size > 0, notes.at(self.entry_offset));
        } else {
            layout.claim(chunk, "the data", self.start, size);
        }
        if !totals.is_whole || !contents.is_whole {
            return Ok(None);
        }
        let (rows, actual) = (chunk.rows(), contents.chunk.rows);
        if rows != actual {
            note!(
                notes,
                RowCount,
                "the chunk has {actual} rows, but its row group has {rows}"
            );
        }
        let claims = Claims {
            scale: &scale,
            tally: &contents.chunk,
        };
        if let Some(statistics) = &metadata.statistics {
            claims.check_statistics("the chunk's", statistics, notes);
        }
        if let (Some(stated), Some(extent)) = (&metadata.geospatial_statistics, &contents.extent)
            && let Err(error) = extent.check(stated)
        {
            notes.add(Rule::GeospatialStatistics, error.cause());
        }
        if let Some(sizes) = &metadata.size_statistics {
            claims.check_sizes(sizes, notes);
        }
        Ok((rows == actual).then(|| contents.structure.finish()))
    }
}
