//! One chunk of an overview, and its pages.

use parqodec::format::{CompressionCodec, Encoding, PageType};
use parqodec::{Chunk, Reader, Reservation, Result};

use super::span::{Span, place};
use crate::inspect::{
    ChunkSize, Claims, Depth, PageFacts, chunk_size, header_claims, indexed_pages, pages,
};

/// One column in one row group.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChunkOverview {
    /// The index of the row group.
    pub row_group: usize,
    /// Its bytes, and why some could not be read.
    pub size: ChunkSize,
    /// Its codec, unless its metadata is missing.
    pub codec: Option<CompressionCodec>,
    /// Its statistics.
    pub span: Span,
    /// The pages that could be read, with their bounds placed among each other's.
    pub pages: Vec<PageOverview>,
    /// The most data pages that their statistics leave to be read for any one value.
    pub overlap: usize,
}

/// One page.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PageOverview {
    /// What its header says, but for the statistics.
    pub facts: PageFacts,
    /// Its statistics from the page index, or else from its header.
    pub span: Span,
}

impl ChunkOverview {
    /// The reservation covers the result.
    pub(super) fn of(reader: &Reader, chunk: &Chunk, hides: bool) -> Result<(Self, Reservation)> {
        let mut held = (reader.options().memory).reserve("the overview", size_of::<Self>())?;
        let mut own = Self {
            row_group: chunk.row_group(),
            size: chunk_size(chunk)?,
            ..Self::default()
        };
        match own.fill(chunk, hides, &mut held) {
            Err(error) if !error.is_local() => return Err(error),
            result => own.size.fault = own.size.fault.take().or(result.err()),
        }
        own.pages.shrink_to_fit();
        let data = own.pages.iter_mut().filter(|page| page.facts.is_data());
        own.overlap = place(chunk.column(), data.map(|page| &mut page.span));
        Ok((own, held))
    }

    fn fill(&mut self, chunk: &Chunk, hides: bool, held: &mut Reservation) -> Result<()> {
        let mut hold = |more: usize| held.resize(held.size().saturating_add(more));
        let metadata = chunk.metadata()?;
        self.codec = Some(metadata.codec);
        if !hides {
            self.span = Span::of(&Claims::of_chunk(chunk, &metadata));
            hold(self.span.memory())?;
        }
        let mut has_header_statistics = false;
        for facts in pages(chunk, Depth::Headers)? {
            hold(size_of::<PageOverview>())?;
            let (mut facts, span) = (facts?, Span::default());
            has_header_statistics |= facts.statistics.take().is_some();
            self.pages.push(PageOverview { facts, span });
        }
        if hides {
            return Ok(());
        }
        let mut add = |claims: Claims, is_all_null: bool| {
            let page = claims.page.and_then(|page| self.pages.get_mut(page));
            let Some(page) = page.filter(|page| !page.span.has_bounds()) else {
                return Ok(());
            };
            page.span = Span::of(&claims);
            page.span.is_all_null |= is_all_null && claims.doubts.null_count.is_none();
            hold(page.span.memory())
        };
        for page in indexed_pages(chunk)? {
            add(page.claims, page.all_null == Some(true))?;
        }
        if has_header_statistics {
            header_claims(chunk)?.try_for_each(|claims| add(claims?, false))?;
        }
        Ok(())
    }

    /// Whether it has a dictionary, and also pages that do not use it.
    pub fn abandons_dictionary(&self) -> bool {
        let pages = || self.pages.iter().map(|page| &page.facts);
        pages().any(|page| page.page_type == PageType::DICTIONARY_PAGE)
            && pages()
                .any(|page| page.is_data() && !page.encoding.is_some_and(Encoding::is_dictionary))
    }
}
