//! What the headers of a chunk's pages add up to, against the chunk's metadata.

use parqodec::format::{Encoding, PageType};
use parqodec::pages::Page;
use parqodec::schema::Column;

use super::Rule;
use super::chunk::Stored;
use super::report::{Notes, note};

/// With so many kinds of page, most are in unknown encodings, which have findings of their own.
const MOST_KINDS: usize = 64;

#[derive(Default)]
pub(super) struct Totals {
    /// Whether every header could be read.
    pub(super) is_whole: bool,
    pub(super) size: u64,
    uncompressed_size: u64,
    pub(super) entries: u64,
    pub(super) dictionary_page: Option<u64>,
    pub(super) first_data_page: Option<u64>,
    pages: Vec<(Kind, i64)>,
    /// Whether there are levels in RLE, and in BIT_PACKED.
    levels: [bool; 2],
}

impl Totals {
    pub(super) fn add(&mut self, page: &Page, column: &Column) {
        let header = &page.header;
        self.size = self.size.saturating_add(page.stored_size());
        self.uncompressed_size = (self.uncompressed_size)
            .saturating_add(page.header_size as u64)
            .saturating_add(header.uncompressed_page_size.cast_unsigned().into());
        let mut encoding = page.encoding();
        if let Some(entries) = page.num_values() {
            self.entries = self.entries.saturating_add(entries);
            self.first_data_page.get_or_insert(page.offset);
            for used in level_encodings(page, column) {
                self.levels[0] |= used == Encoding::RLE;
                self.levels[1] |= used == Encoding::BIT_PACKED;
            }
        } else if header.r#type == PageType::DICTIONARY_PAGE {
            self.dictionary_page.get_or_insert(page.offset);
            encoding = header
                .dictionary_page_header
                .as_ref()
                .map(|header| header.encoding);
        }
        if let Some(encoding) = encoding {
            let (kind, is_full) = ((header.r#type, encoding), self.pages.len() == MOST_KINDS);
            match self.pages.iter_mut().find(|(other, _)| *other == kind) {
                Some((_, count)) => *count = count.saturating_add(1),
                None if is_full => {}
                None => self.pages.push((kind, 1)),
            }
        }
    }

    pub(super) fn check(&self, stored: &Stored<'_>, has_pages: bool, notes: &mut Notes) {
        let metadata = stored.metadata;
        notes.compare(
            Rule::ValueCount,
            "num_values",
            metadata.num_values,
            self.entries,
        );
        if !has_pages {
            return;
        }
        notes.compare(
            Rule::ChunkSize,
            "total_compressed_size",
            metadata.total_compressed_size,
            self.size,
        );
        let (stated, actual) = (metadata.total_uncompressed_size, self.uncompressed_size);
        notes.compare(
            Rule::UncompressedSize,
            "total_uncompressed_size",
            stated,
            actual,
        );
        self.check_offsets(stored, notes);
        if self.pages.len() == MOST_KINDS {
            return;
        }
        self.check_encodings(&metadata.encodings, notes);
        if let Some(stats) = &metadata.encoding_stats {
            let stated = stats
                .iter()
                .map(|kind| ((kind.page_type, kind.encoding), kind.count.into()));
            self.check_encoding_stats(stated, notes);
        }
    }

    /// Readers start at the lower offset that is not 0, so a loose one does them no harm.
    fn check_offsets(&self, stored: &Stored<'_>, notes: &mut Notes) {
        let metadata = stored.metadata;
        if let Some(actual) = self.first_data_page {
            let rule = match metadata.data_page_offset.cast_unsigned() < actual {
                true => Rule::LoosePageOffset,
                false => Rule::PageOffset,
            };
            notes.compare(rule, "data_page_offset", metadata.data_page_offset, actual);
        }
        match (metadata.dictionary_page_offset, self.dictionary_page) {
            (None, None) => {}
            (Some(stated @ 1..), Some(actual)) => {
                notes.compare(Rule::PageOffset, "dictionary_page_offset", stated, actual);
            }
            (Some(stated @ 1..), None) => {
                note!(
                    notes,
                    PageOffset,
                    "dictionary_page_offset is {stated}, but there is no dictionary page"
                );
            }
            (Some(stated), _) => {
                note!(notes, LoosePageOffset, "dictionary_page_offset is {stated}")
            }
            (None, Some(_)) => note!(
                notes,
                LoosePageOffset,
                "there is a dictionary page, but no dictionary_page_offset"
            ),
        }
    }

    fn check_encodings(&self, listed: &[Encoding], notes: &mut Notes) {
        for &((kind, used), _) in self
            .pages
            .iter()
            .filter(|(kind, _)| !listed.contains(&kind.1))
        {
            let is_meant = |&listed: &Encoding| plainly((kind, listed)) == plainly((kind, used));
            let misleads = kind != PageType::DICTIONARY_PAGE && !listed.is_empty();
            let rule = match !misleads || listed.iter().any(is_meant) {
                true => Rule::LooseEncodings,
                false => Rule::Encodings,
            };
            notes.add(
                rule,
                format_args!("encodings lacks {used}, which a {kind} has"),
            );
        }
        for (used, is_used) in [Encoding::RLE, Encoding::BIT_PACKED]
            .iter()
            .zip(self.levels)
        {
            if is_used && !listed.contains(used) {
                note!(
                    notes,
                    LooseEncodings,
                    "encodings lacks {used}, which the levels have"
                );
            }
        }
        if self.levels[1] {
            note!(
                notes,
                Deprecated,
                "the levels are BIT_PACKED; RLE replaces that"
            );
        }
    }

    fn check_encoding_stats(
        &self,
        stated: impl Iterator<Item = (Kind, i64)> + Clone,
        notes: &mut Notes,
    ) {
        let actual = self.pages.iter().copied();
        let first_difference = |key: fn(Kind) -> Kind| {
            let add = |kind: Kind, sum: i64, (other, count): (Kind, i64)| match key(other) == kind {
                true => sum.saturating_add(count),
                false => sum,
            };
            let counts = |(kind, _): (Kind, i64)| {
                let kind = key(kind);
                let stated = stated.clone().fold(0, |sum, pages| add(kind, sum, pages));
                (
                    kind,
                    [
                        stated,
                        actual.clone().fold(0, |sum, pages| add(kind, sum, pages)),
                    ],
                )
            };
            let is_real = |kind: Kind| actual.clone().any(|(other, _)| key(other) == key(kind));
            let invented = stated
                .clone()
                .find(|&(kind, count)| count != 0 && !is_real(kind));
            let mut counts = actual.clone().chain(invented).map(counts);
            counts.find(|(_, [stated, actual])| stated != actual)
        };
        let wrong = first_difference(plainly).map(|difference| (Rule::Encodings, difference));
        let loose =
            || first_difference(|kind| kind).map(|difference| (Rule::LooseEncodings, difference));
        if let Some((rule, ((kind, encoding), [stated, actual]))) = wrong.or_else(loose) {
            let name = format_args!("the count of {kind} in {encoding} in encoding_stats");
            notes.compare(rule, name, stated, actual);
        }
    }
}

type Kind = (PageType, Encoding);

/// Without the differences that writers gloss over: page versions, and PLAIN_DICTIONARY.
fn plainly(kind: Kind) -> Kind {
    match kind {
        (PageType::DATA_PAGE_V2, encoding) => plainly((PageType::DATA_PAGE, encoding)),
        (kind @ PageType::DATA_PAGE, Encoding::PLAIN_DICTIONARY) => {
            (kind, Encoding::RLE_DICTIONARY)
        }
        (kind @ PageType::DICTIONARY_PAGE, _) => (kind, Encoding::PLAIN),
        other => other,
    }
}

/// The encodings of the levels that a data page really has.
pub(super) fn level_encodings(page: &Page, column: &Column) -> impl Iterator<Item = Encoding> {
    let encodings = match (&page.header.data_page_header, page.header.r#type) {
        (Some(v1), PageType::DATA_PAGE) => {
            [v1.repetition_level_encoding, v1.definition_level_encoding]
        }
        _ => [Encoding::RLE; 2],
    };
    let maxima = [column.max_repetition_level(), column.max_definition_level()];
    encodings
        .into_iter()
        .zip(maxima)
        .filter_map(|(encoding, max)| (max > 0).then_some(encoding))
}
