//! A chunk cut into pages that are sound and stretches that are not.

use std::ops::Range;

use parqodec::checks::Structure;
use parqodec::format::{ColumnMetaData, Encoding, PageLocation, PageType, Statistics};
use parqodec::statistics::PageSummary;
use parqodec::{Batch, Chunk, Codec, Result};

use super::evidence::Evidence;
use super::extents::Extent;
use super::head::Head;
use super::page::{Count, PageDecoder};
use super::report::Fault;
use super::window::Window;
use super::{DamagedFile, seam, unless_damaged};

/// A page, or the bytes between two pages.
pub(super) struct Piece {
    pub(super) bytes: Range<u64>,
    pub(super) number: usize,
    pub(super) content: Result<Count, Fault>,
    /// What its header says, if that can be read.
    pub(super) claim: Option<Claim>,
    /// Its first row according to the offset index.
    pub(super) indexed: Option<u64>,
    /// Why a writer would refuse its values, although they are what was stored.
    pub(super) outlier: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub(super) entries: u64,
    pub(super) rows: Option<u64>,
    pub(super) is_v2: bool,
    pub(super) has_keys: bool,
    /// Whether the body matches the checksum, if there is one.
    pub(super) checksum: Option<bool>,
}

impl Piece {
    pub(super) fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault {
            page: Some(self.number),
            offset: Some(self.bytes.start),
            cause: cause.into(),
        }
    }

    pub(super) fn reject(&mut self, cause: &str) {
        self.content = Err(self.fault(cause));
    }

    pub(super) fn is_unchecked(&self) -> bool {
        self.content.is_ok() && self.claim.is_some_and(|claim| claim.checksum.is_none())
    }
}

pub(super) struct Survey {
    pub(super) pieces: Vec<Piece>,
    pub(super) extent: Extent,
    /// The entries according to the footer.
    pub(super) entries: u64,
    pub(super) is_repeated: bool,
    /// Whether a copy would keep statistics, counts or levels that are wrong or unchecked.
    pub(super) misleads: bool,
    /// Fingerprints of the groups shared with the columns before and after.
    pub(super) structure: [u64; 2],
}

struct Surveyor<'a> {
    file: &'a DamagedFile,
    chunk: &'a Chunk,
    codec: Codec,
    encodings: Vec<Encoding>,
    statistics: Statistics,
    structure: Structure,
    page_summaries: Vec<PageSummary>,
    window: Window<'a>,
    decoder: PageDecoder<'a>,
    survey: Survey,
    nans: u64,
    /// Whether every data page so far had a null count of its own.
    has_null_counts: bool,
}

/// Fails if the footer's entry for `chunk` is of no use.
pub(super) fn survey(file: &DamagedFile, chunk: &Chunk, extent: Extent) -> Result<Survey> {
    let metadata = chunk.metadata()?;
    let index = unless_damaged(chunk.offset_index())?.ok().flatten();
    let locations = index
        .map(|index| index.page_locations)
        .filter(|pages| covers(pages, &extent.bytes));
    let page_summaries = unless_damaged(chunk.stated_page_summaries())?
        .ok()
        .flatten();
    let mut surveyor = Surveyor {
        file,
        chunk,
        codec: chunk.codec()?,
        encodings: data_encodings(&metadata),
        statistics: chunk.summary()?.into(),
        structure: Structure::new(file.schema(), chunk.column()),
        window: Window::new(&*file.source, extent.bytes.start..extent.limit),
        decoder: file.decoder(chunk.column()),
        survey: Survey {
            pieces: Vec::new(),
            extent,
            entries: metadata.num_values.cast_unsigned(),
            is_repeated: chunk.column().max_repetition_level() > 0,
            // Only bounds in the type-defined order are compared with the values.
            misleads: page_summaries.is_some() && locations.is_none()
                || file.has_other_order(chunk.column()),
            structure: [0; 2],
        },
        page_summaries: page_summaries.unwrap_or_default(),
        nans: 0,
        has_null_counts: true,
    };
    match locations {
        Some(locations) => surveyor.follow_index(&locations)?,
        None => surveyor.follow_headers()?,
    }
    surveyor.check_totals(&metadata);
    surveyor.survey.structure = surveyor.structure.finish();
    Ok(surveyor.survey)
}

/// Whether the pages lie back to back up to the chunk's end, with rising rows.
fn covers(pages: &[PageLocation], bytes: &Range<u64>) -> bool {
    let end = |page: &PageLocation| page.offset.saturating_add(page.compressed_page_size.into());
    let mut pairs = pages.iter().zip(pages.iter().skip(1));
    pages.first().is_some_and(|first| {
        first.first_row_index == 0 && bytes.contains(&first.offset.cast_unsigned())
    }) && pages
        .last()
        .is_some_and(|last| end(last).cast_unsigned() == bytes.end)
        && pages.iter().all(|page| page.compressed_page_size > 0)
        && pairs.all(|(page, next)| {
            end(page) == next.offset && page.first_row_index < next.first_row_index
        })
}

fn data_encodings(metadata: &ColumnMetaData) -> Vec<Encoding> {
    let counts = metadata.encoding_stats.iter().flatten();
    let data = counts.filter(|kind| kind.page_type != PageType::DICTIONARY_PAGE);
    let mut encodings = Vec::from_iter(data.map(|kind| kind.encoding));
    if encodings.is_empty() {
        encodings.clone_from(&metadata.encodings);
    }
    encodings.sort_unstable();
    encodings
}

impl Surveyor<'_> {
    fn follow_index(&mut self, locations: &[PageLocation]) -> Result<()> {
        let Range { mut start, end } = self.survey.extent.bytes;
        let mut page = None;
        // The first stretch is the dictionary page, which the index leaves out.
        let ends = locations
            .iter()
            .map(|page| page.offset.cast_unsigned())
            .chain([end]);
        for (next, end) in ends.enumerate() {
            if start < end {
                let head = self.window.head(start)?.filter(|head| head.body.end == end);
                let mut piece = self.examine(start..end, head.as_ref(), page)?;
                let location = page.and_then(|page| locations.get(page));
                piece.indexed =
                    Some(location.map_or(0, |page| page.first_row_index.cast_unsigned()));
                self.survey.pieces.push(piece);
            }
            (start, page) = (end, Some(next));
        }
        Ok(())
    }

    fn follow_headers(&mut self) -> Result<()> {
        let (Range { mut start, end }, limit) =
            (self.survey.extent.bytes.clone(), self.window.end());
        while start < end {
            // Old parquet-mr understates a chunk's size, so only the next chunk bounds a page.
            let head = self
                .window
                .head(start)?
                .filter(|head| head.body.end <= limit);
            let next = head.as_ref().map_or(start, |head| head.body.end);
            let mut piece = self.examine(start..next, head.as_ref(), None)?;
            // The size of a damaged page is believed only if it leads to another.
            if piece.content.is_err()
                && (head.is_none() || next != end && self.window.head(next)?.is_none())
            {
                self.window.charge(next.saturating_sub(start));
                piece.bytes.end = self
                    .window
                    .search(start.saturating_add(1)..end)?
                    .unwrap_or(end);
                piece.claim = None;
            }
            start = piece.bytes.end;
            self.survey.pieces.push(piece);
        }
        Ok(())
    }

    /// `in_index` is the page's position in the page index.
    fn examine(
        &mut self,
        bytes: Range<u64>,
        head: Option<&Head>,
        in_index: Option<usize>,
    ) -> Result<Piece> {
        let mut piece = Piece {
            bytes,
            number: self.survey.pieces.len(),
            content: Ok(Count::default()),
            claim: None,
            indexed: None,
            outlier: None,
        };
        match head {
            Some(head) => self.read_page(&mut piece, head, in_index)?,
            None => piece.reject("the page header is damaged"),
        }
        let end = piece.bytes.end;
        if piece.is_unchecked()
            && seam::is_torn(self.file, &self.survey.extent, &mut self.window, end)?
        {
            piece.reject(&format!(
                "the page has no checksum, and the damage at offset {end} may have begun in it"
            ));
            if head.is_some_and(Head::is_dictionary) {
                self.decoder.dictionary = None;
            }
        }
        if piece.content.is_err() {
            self.decoder.skip();
        }
        Ok(piece)
    }

    fn read_page(&mut self, piece: &mut Piece, head: &Head, in_index: Option<usize>) -> Result<()> {
        let body = self.window.body(head)?;
        let checksum = head.header.crc.map(|_| !head.fails_checksum(&body));
        piece.claim = Some(Claim {
            entries: head.entries(),
            rows: head.rows(self.survey.is_repeated),
            is_v2: head.v2().is_some(),
            has_keys: head.has_keys(),
            checksum,
        });
        if let Some(cause) = self.objection(head, checksum) {
            piece.reject(&cause);
            return Ok(());
        }
        let evidence = Evidence {
            column: self.chunk.column(),
            chunk: &self.statistics,
            index: in_index.and_then(|page| self.page_summaries.get(page)),
            header_bounds: self.statistics.min_value.is_some(),
        };
        let observe = |batch: &Batch| self.structure.observe(batch.as_ref());
        let verdict = evidence.judge(&mut self.decoder, (head, body), self.codec, observe);
        piece.content = match unless_damaged(verdict)? {
            Ok(verdict) => {
                let count = verdict.count;
                let nulls = count.entries.saturating_sub(count.values);
                let miscounts = head.v2().is_some_and(|v2| {
                    [v2.num_rows, v2.num_nulls].map(i64::from)
                        != [count.rows, nulls].map(u64::cast_signed)
                });
                self.survey.misleads |=
                    miscounts || count.has_placeholders || verdict.contradiction.is_some();
                piece.outlier = verdict.outlier;
                self.nans = self.nans.saturating_add(verdict.nans);
                self.has_null_counts &= verdict.has_null_count || count.entries == 0;
                // A checksum settles that the statistics are what is wrong.
                match verdict.contradiction.filter(|_| checksum.is_none()) {
                    Some(cause) => Err(piece.fault(cause)),
                    None => Ok(count),
                }
            }
            Err(error) => Err(
                match self.survey.pieces.first().map(|first| &first.content) {
                    Some(Err(first)) if head.has_keys() && self.decoder.dictionary.is_none() => {
                        Fault {
                            cause: format!("the dictionary is lost: {}", first.cause),
                            ..*first
                        }
                    }
                    _ => piece.fault(error.to_string()),
                },
            ),
        };
        Ok(())
    }

    /// What speaks against a page before it is decoded.
    fn objection(&self, head: &Head, checksum: Option<bool>) -> Option<String> {
        let lists = |encoding| self.encodings.binary_search(&encoding).is_ok();
        let is_listed = match head.encoding.is_dictionary() {
            true => lists(Encoding::RLE_DICTIONARY) || lists(Encoding::PLAIN_DICTIONARY),
            false => lists(head.encoding),
        };
        if checksum == Some(false) {
            Some("the page does not match its checksum".into())
        } else if head.is_dictionary() {
            (!self.survey.pieces.is_empty())
                .then(|| "a dictionary page is not the chunk's first".into())
        } else {
            (!is_listed && !self.encodings.is_empty() && head.count > 0).then(|| {
                format!(
                    "the footer does not list the page's encoding, {}",
                    head.encoding
                )
            })
        }
    }

    /// Compares the counts of a chunk whose pages are all there with the footer's.
    fn check_totals(&mut self, metadata: &ColumnMetaData) {
        let Some(total) = self
            .survey
            .total()
            .filter(|total| total.entries == self.survey.entries)
        else {
            return;
        };
        let levels = usize::from(self.chunk.column().max_definition_level()).saturating_add(1);
        let sizes = metadata.size_statistics.as_ref();
        let histogram = sizes.and_then(|sizes| sizes.definition_level_histogram.as_ref());
        let stated = (self
            .statistics
            .null_count
            .map(|nulls| total.entries.saturating_sub(nulls.cast_unsigned())))
        .or_else(|| {
            histogram
                .filter(|it| it.len() == levels)?
                .last()
                .map(|n| n.cast_unsigned())
        });
        self.survey.misleads |= self
            .statistics
            .nan_count
            .is_some_and(|nans| nans.cast_unsigned() != self.nans);
        let Some(stated) = stated.filter(|&stated| stated != total.values) else {
            return;
        };
        self.survey.misleads = true;
        let cause = format!(
            "the chunk has {} values that are not null, but the footer says {stated}",
            total.values
        );
        let pieces = &mut self.survey.pieces;
        if !self.has_null_counts && pieces.iter().any(Piece::is_unchecked) {
            pieces
                .iter_mut()
                .for_each(|piece| piece.content = Err(Fault::of_chunk(&cause)));
        }
    }
}

impl Survey {
    /// What the chunk holds, if all of it is sound.
    pub(super) fn total(&self) -> Option<Count> {
        total(&self.pieces)
    }
}

pub(super) fn total(pieces: &[Piece]) -> Option<Count> {
    pieces.iter().try_fold(Count::default(), |sum, piece| {
        let count = piece.content.as_ref().ok()?;
        Some(Count {
            entries: sum.entries.saturating_add(count.entries),
            values: sum.values.saturating_add(count.values),
            rows: sum.rows.saturating_add(count.rows),
            ..sum
        })
    })
}
