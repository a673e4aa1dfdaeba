use parqodec::encryption::Encryption;
use parqodec::format::KeyValue;
use parqodec::{
    Columns, Compression, EncodingChoice, PageVersion, Result, Schema, StatisticsLevel,
};

use super::projection::Projection;
use crate::Progress;

/// A setting for all columns, for some, or for none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PerColumn<T> {
    /// For the columns that are not named below.
    pub all: Option<T>,
    /// For some columns. Later ones win.
    pub columns: Vec<(Columns, T)>,
}

impl<T> Default for PerColumn<T> {
    fn default() -> Self {
        Self {
            all: None,
            columns: Vec::new(),
        }
    }
}

impl<T: Copy> PerColumn<T> {
    /// For each column, the setting that names it.
    pub(super) fn named(&self, schema: &Schema) -> Result<Vec<Option<T>>> {
        let mut settings = vec![None; schema.columns().len()];
        for (columns, setting) in &self.columns {
            for column in columns.indices(schema)? {
                settings[column] = Some(*setting);
            }
        }
        Ok(settings)
    }
}

/// What [`rewrite`](crate::rewrite::rewrite) changes. By default, nothing.
///
/// Columns go by their paths and indices in the source, apart from those in `encryption`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RewriteOptions {
    /// The columns and groups to keep, or none for all. They keep the source's order.
    pub select: Vec<Columns>,
    /// The columns and groups to leave out. A group goes with the last of its columns.
    pub drop: Vec<Columns>,
    /// Columns and groups, each with its new name, which may be in quotes as in a path.
    pub rename: Vec<(Columns, String)>,
    /// Key-value metadata to add, in place of any with the same key.
    pub set_metadata: Vec<KeyValue>,
    /// The keys of the metadata to leave out.
    pub remove_metadata: Vec<String>,
    /// The rows of each row group but the last. Those that have them already are copied.
    pub row_group_rows: Option<usize>,
    /// Roughly the stored bytes of each row group. Those of half to all of that are copied.
    pub row_group_size: Option<usize>,
    /// The codec and level. Other columns keep their codec, but legacy LZ4 becomes LZ4_RAW.
    pub compression: PerColumn<Compression>,
    /// The encoding. The one for all columns applies to those whose type allows it. Other
    /// columns keep an encoding that all their pages share, unless it is PLAIN or a dictionary.
    pub encoding: PerColumn<EncodingChoice>,
    /// Which statistics to compute anew. Other columns keep those that are safe, or stay without.
    pub statistics: PerColumn<StatisticsLevel>,
    /// The false-positive rate of new Bloom filters. Other columns keep the filters that they have.
    pub bloom_filter: PerColumn<f64>,
    /// Whether chunks without a usable page index get one, with statistics unless they are off.
    pub page_index: bool,
    /// Whether copied pages without a checksum get one. New pages always do.
    pub checksums: bool,
    /// Whether to repeat each page's statistics in its header.
    pub page_header_statistics: bool,
    /// Whether floats are in IEEE 754 total order. Other columns keep their order.
    pub total_order: PerColumn<bool>,
    /// Whether INT96 is ordered as timestamps. Other columns keep their order.
    pub int96_order: PerColumn<bool>,
    /// The layout of data pages.
    pub page_version: Option<PageVersion>,
    /// The most rows in a page.
    pub page_rows: Option<usize>,
    /// The size that a page aims to stay within.
    pub page_size: Option<usize>,
    /// Whether to decode and encode even the chunks that could be copied.
    pub reencode: bool,
    /// How to encrypt the output. Nothing of the input's encryption carries over.
    pub encryption: Option<Encryption>,
    /// Whether an encrypted input may give a plain output, which it does without `encryption`.
    pub decrypt: bool,
    /// The threads to use; 0, the default, means as many as rayon's current pool has.
    /// Apart from its nonces, the output does not depend on it.
    pub threads: usize,
    /// Told how far the job has come.
    pub progress: Progress,
}

impl RewriteOptions {
    /// The schema of a copy of a file with the schema `source`. Fails if columns cannot be dropped
    /// or renamed as asked.
    pub fn schema_of_copy(&self, source: &Schema) -> Result<Schema> {
        Ok(Projection::new(source, self)?.schema)
    }

    /// For each column of such a copy, its index in `source`.
    pub fn columns_of_copy(&self, source: &Schema) -> Result<Vec<usize>> {
        Ok(Projection::new(source, self)?.columns)
    }

    pub(super) fn resizes_row_groups(&self) -> bool {
        self.row_group_rows.or(self.row_group_size).is_some()
    }
}
