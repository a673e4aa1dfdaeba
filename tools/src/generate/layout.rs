use parqodec::Codec;

use super::choices::Choices;
use super::{Feature, Features};

pub(super) const CODECS: [(Feature, Codec); 6] = [
    (Feature::Snappy, Codec::Snappy),
    (Feature::Gzip, Codec::Gzip),
    (Feature::Zstd, Codec::Zstd),
    (Feature::Brotli, Codec::Brotli),
    (Feature::Lz4Raw, Codec::Lz4Raw),
    (Feature::Lz4Hadoop, Codec::Lz4),
];

/// How a case's rows are stored. No part of it changes what they mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// Any of [`Features::OPTIONS`]. Each applies where it can, and of those that exclude each
    /// other, such as two codecs, the first does.
    pub options: Features,
    /// The most rows in a row group.
    pub row_group_rows: Option<usize>,
    /// The most rows in a page, or the most level entries if rows span pages.
    pub page_rows: Option<usize>,
}

impl Layout {
    pub(super) fn draw(palette: Features, rows: usize, choices: &mut Choices<'_>) -> Self {
        let mut options = palette & Features::SWITCHES;
        for group in [
            Features::CODECS,
            Features::LIST_STYLES,
            Features::MAP_STYLES,
        ] {
            options.add(choices.pick_any((palette & group).iter()));
        }
        let mut cut = |feature, rows: usize, most_parts: usize| {
            let least = rows.div_ceil(most_parts).max(1);
            (palette.contains(feature)).then(|| choices.within(least..=least.max(rows * 2 / 3)))
        };
        let row_group_rows = cut(Feature::RowGroups, rows, 6);
        Self {
            options,
            row_group_rows,
            page_rows: cut(Feature::Pages, row_group_rows.unwrap_or(rows), 12),
        }
    }

    /// Whether `option` is on, and no other rules it out.
    pub(super) fn has(&self, option: Feature) -> bool {
        use Feature::*;
        self.options.contains(option)
            && match option {
                PlainDictionary | BitPackedLevels | RowsSpanPages => !self.has(PageV2),
                UncompressedPages => self.has(PageV2) && self.codec() != Codec::Uncompressed,
                // Each page in the offset index starts a row of its own.
                PageIndex => !self.has(RowsSpanPages) && !self.has(EmptyPages),
                _ => true,
            }
    }

    pub(super) fn one_of(&self, group: Features) -> Option<Feature> {
        (self.options & group).iter().next()
    }

    pub(super) fn codec(&self) -> Codec {
        let chosen = CODECS.iter().find(|pair| self.options.contains(pair.0));
        chosen.map_or(Codec::Uncompressed, |pair| pair.1)
    }
}
