use std::sync::Arc;

use super::orders::Orders;
use super::projection::project;
use crate::bloom_filter::check_rate;
use crate::encryption::Encryption;
use crate::error::invalid;
use crate::schema::{Column, PhysicalType};
use crate::{Columns, Compression, Encoding, Result, Schema, Values, mapping};

/// How to encode a column's values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EncodingChoice {
    /// A dictionary for as long as it pays, then PLAIN. Every reader supports this.
    #[default]
    Default,
    /// Whatever is smallest after compression, judged for each chunk from a sample of its first
    /// page. pyarrow and DuckDB read the result. Polars refuses the DELTA_BYTE_ARRAY that this takes
    /// for a FIXED_LEN_BYTE_ARRAY column if that saves a quarter.
    Auto,
    /// A dictionary even where it does not pay, then PLAIN once it is full. Booleans are always
    /// PLAIN, because many readers refuse them in a dictionary.
    Dictionary,
    /// This encoding and no dictionary.
    Fixed(Encoding),
}

impl EncodingChoice {
    /// Whether the type of `column` allows this.
    pub fn suits(self, column: &Column) -> bool {
        check_encoding(self, column).is_ok()
    }
}

impl From<Encoding> for EncodingChoice {
    fn from(encoding: Encoding) -> Self {
        Self::Fixed(encoding)
    }
}

/// Which statistics to write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StatisticsLevel {
    /// For each chunk, and for each page in the column index.
    #[default]
    All,
    /// For each chunk only.
    Chunk,
    /// None, so that no value appears outside its page.
    None,
}

/// The layout of data pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PageVersion {
    /// Levels and values are compressed together. Every reader supports this.
    #[default]
    V1,
    /// Levels stay uncompressed, and so do values that do not shrink.
    V2,
}

/// Settings for some columns. What is left unset follows the [`WriteOptions`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ColumnOptions {
    pub(super) orders: Orders,
    compression: Option<Compression>,
    encoding: Option<EncodingChoice>,
    pub(super) statistics: Option<StatisticsLevel>,
    /// The bits of the rate, so that options can be `Eq`.
    pub(super) bloom_filter: Option<u64>,
}

impl ColumnOptions {
    /// Nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The codec and its level.
    pub fn compression(mut self, compression: Compression) -> Self {
        self.compression = Some(compression);
        self
    }

    /// The encoding, which the columns' types must allow.
    pub fn encoding(mut self, encoding: impl Into<EncodingChoice>) -> Self {
        self.encoding = Some(encoding.into());
        self
    }

    /// Which statistics to write.
    pub fn statistics(mut self, statistics: StatisticsLevel) -> Self {
        self.statistics = Some(statistics);
        self
    }

    /// A Bloom filter for each chunk, sized so that its distinct values give at most this
    /// false-positive `rate`, which must be at least 1e-9 and below 1. Booleans get none.
    pub fn bloom_filter(mut self, rate: f64) -> Self {
        self.bloom_filter = Some(rate.to_bits());
        self
    }
}

/// How to write a file. The defaults are readable by every common reader.
///
/// ```
/// use parqodec::{ColumnOptions, Encoding, StatisticsLevel, WriteOptions};
///
/// let options = WriteOptions::new()
///     .compression("none".parse()?)
///     .column("time", ColumnOptions::new().encoding(Encoding::DeltaBinaryPacked))
///     .column("photo", ColumnOptions::new().statistics(StatisticsLevel::None));
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WriteOptions {
    pub(super) all: Settings,
    columns: Vec<(Columns, ColumnOptions)>,
    pub(super) dictionaries: Vec<(Columns, DictionaryStart)>,
    pub(super) row_group_size: usize,
    pub(super) encryption: Option<Encryption>,
}

/// What the dictionary of each of a column's chunks starts with. Arrow and pandas take the order
/// of a categorical from it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum DictionaryStart {
    /// These entries.
    Given(Arc<Values>),
    /// The entries of the chunk's first batch, if that holds keys.
    FirstBatch,
}

impl From<Arc<Values>> for DictionaryStart {
    fn from(entries: Arc<Values>) -> Self {
        Self::Given(entries)
    }
}

/// Entries are equal only to their clones, so that options can be `Eq` with floats among them.
impl PartialEq for DictionaryStart {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Given(ours), Self::Given(theirs)) => Arc::ptr_eq(ours, theirs),
            (ours, theirs) => matches!((ours, theirs), (Self::FirstBatch, Self::FirstBatch)),
        }
    }
}

impl Eq for DictionaryStart {}

/// Everything that governs one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Settings {
    pub(super) compression: Compression,
    pub(super) encoding: EncodingChoice,
    pub(super) statistics: StatisticsLevel,
    pub(super) bloom_filter: Option<u64>,
    pub(super) exact_bloom_filters: bool,
    pub(super) header_statistics: bool,
    pub(super) checksums: bool,
    pub(super) page_version: PageVersion,
    pub(super) orders: Orders,
    pub(super) page_rows: usize,
    pub(super) page_size: usize,
    pub(super) dictionary_size: usize,
    pub(super) row_group_rows: usize,
}

/// Keeps a page and one more value within the format's 2 GiB.
const LARGEST_PAGE: usize = 1 << 30;

impl WriteOptions {
    /// The bytes at which a dictionary is full by default.
    pub const DICTIONARY_SIZE: usize = 16 << 20;

    /// The defaults.
    pub fn new() -> Self {
        Self {
            all: Settings {
                compression: Compression::default(),
                encoding: EncodingChoice::Default,
                statistics: StatisticsLevel::All,
                bloom_filter: None,
                exact_bloom_filters: false,
                header_statistics: false,
                checksums: true,
                page_version: PageVersion::V1,
                orders: Orders::default(),
                page_rows: 20_000,
                page_size: 1 << 20,
                dictionary_size: Self::DICTIONARY_SIZE,
                row_group_rows: 1 << 20,
            },
            columns: Vec::new(),
            dictionaries: Vec::new(),
            row_group_size: 128 << 20,
            encryption: None,
        }
    }

    /// The codec and its level. Snappy by default.
    pub fn compression(mut self, compression: Compression) -> Self {
        self.all.compression = compression;
        self
    }

    /// The encoding of all columns whose type allows it. The others keep the default.
    pub fn encoding(mut self, encoding: impl Into<EncodingChoice>) -> Self {
        self.all.encoding = encoding.into();
        self
    }

    /// Which statistics to write. All by default.
    pub fn statistics(mut self, statistics: StatisticsLevel) -> Self {
        self.all.statistics = statistics;
        self
    }

    /// Whether columns with [`StatisticsLevel::All`] repeat each page's statistics in its header,
    /// for readers that do not know the page index. Off by default.
    pub fn page_header_statistics(mut self, enabled: bool) -> Self {
        self.all.header_statistics = enabled;
        self
    }

    /// Whether Bloom filters take only the bytes that their rate needs. By default their size is
    /// rounded up to a power of two, because Arrow C++ refuses any other.
    pub fn exact_bloom_filters(mut self, enabled: bool) -> Self {
        self.all.exact_bloom_filters = enabled;
        self
    }

    /// Whether pages get a checksum. On by default.
    pub fn checksums(mut self, enabled: bool) -> Self {
        self.all.checksums = enabled;
        self
    }

    /// The layout of data pages. Version 1 by default.
    pub fn page_version(mut self, version: PageVersion) -> Self {
        self.all.page_version = version;
        self
    }

    /// The most rows in a page. 20,000 by default.
    pub fn page_rows(mut self, rows: usize) -> Self {
        self.all.page_rows = rows.max(1);
        self
    }

    /// The size that a page aims to stay within before compression: 1 MiB by default, at most
    /// 1 GiB. A page always holds at least one whole row.
    pub fn page_size(mut self, bytes: usize) -> Self {
        self.all.page_size = bytes.clamp(1, LARGEST_PAGE);
        self
    }

    /// The size at which a dictionary is full: 16 MiB by default, at most 1 GiB. With
    /// [`EncodingChoice::Default`], only one of byte arrays passes 1 MiB, while it saves a fifth
    /// of their bytes.
    pub fn dictionary_size(mut self, bytes: usize) -> Self {
        self.all.dictionary_size = bytes.min(LARGEST_PAGE);
        self
    }

    /// The most rows in a row group that [`Writer::write`](crate::Writer::write) makes.
    /// 1,048,576 by default.
    pub fn row_group_rows(mut self, rows: usize) -> Self {
        self.all.row_group_rows = rows.max(1);
        self
    }

    /// The bytes of encoded pages at which [`Writer::write`](crate::Writer::write) ends a row
    /// group. This is most of the writer's memory. 128 MiB by default.
    pub fn row_group_size(mut self, bytes: usize) -> Self {
        self.row_group_size = bytes.max(1);
        self
    }

    /// Lowers the sizes of row groups, pages and dictionaries where that is needed for a writer of
    /// `schema` to hold about `bytes` at most.
    pub fn within_memory(self, bytes: usize, schema: &Schema) -> Self {
        let (all, row_group) = (self.all, self.row_group_size.min(bytes / 2));
        let column = bytes / 4 / schema.columns().len().max(1);
        self.row_group_size(row_group)
            .page_size(all.page_size.min(column))
            .dictionary_size(all.dictionary_size.min(column))
    }

    /// Encrypts the file.
    pub fn encryption(mut self, encryption: Encryption) -> Self {
        self.encryption = Some(encryption);
        self
    }

    /// Settings for some columns, chosen by path or index. Later calls override earlier ones.
    pub fn column(mut self, columns: impl Into<Columns>, options: ColumnOptions) -> Self {
        self.columns.push((columns.into(), options));
        self
    }

    /// Settings for columns by index, which lose to those of any call to [`column`](Self::column).
    pub fn column_defaults(
        mut self,
        defaults: impl IntoIterator<Item = (usize, ColumnOptions)>,
    ) -> Self {
        let defaults = (defaults.into_iter()).map(|(index, options)| (index.into(), options));
        self.columns.splice(..0, defaults);
        self
    }

    /// Has [`Writer::write`](crate::Writer::write) start each chunk of a column as
    /// [`ColumnWriter::start_dictionary`](crate::ColumnWriter::start_dictionary) does.
    pub fn dictionary(
        mut self,
        column: impl Into<Columns>,
        start: impl Into<DictionaryStart>,
    ) -> Self {
        self.dictionaries.push((column.into(), start.into()));
        self
    }

    /// These options, whose columns are those of `schema`, for a file with only the `kept` ones,
    /// in ascending order.
    pub fn project(&self, schema: &Schema, kept: &[usize]) -> Result<Self> {
        let encryption = self.encryption.as_ref();
        Ok(Self {
            columns: project(&self.columns, schema, kept)?,
            dictionaries: project(&self.dictionaries, schema, kept)?,
            encryption: (encryption.map(|how| how.project(schema, kept))).transpose()?,
            ..*self
        })
    }

    /// What was given to [`encryption`](Self::encryption).
    pub fn get_encryption(&self) -> Option<&Encryption> {
        self.encryption.as_ref()
    }

    /// The settings of each column.
    pub(super) fn resolve(&self, schema: &Schema) -> Result<Vec<Settings>> {
        let fit = |column| match check_encoding(self.all.encoding, column) {
            Ok(()) => self.all,
            Err(_) => Settings {
                encoding: EncodingChoice::Default,
                ..self.all
            },
        };
        let mut all: Vec<_> = schema.columns().iter().map(fit).collect();
        for (columns, options) in &self.columns {
            (options.bloom_filter.map(f64::from_bits)).map_or(Ok(()), check_rate)?;
            for index in columns.indices(schema)? {
                let settings = &mut all[index];
                settings.orders = options.orders.or(settings.orders);
                settings.compression = options.compression.unwrap_or(settings.compression);
                settings.encoding = options.encoding.unwrap_or(settings.encoding);
                settings.statistics = options.statistics.unwrap_or(settings.statistics);
                // PLAIN gives a boolean no bytes of its own to hash.
                if schema.columns()[index].physical_type() != PhysicalType::Boolean {
                    settings.bloom_filter = options.bloom_filter.or(settings.bloom_filter);
                }
                check_encoding(settings.encoding, &schema.columns()[index])?;
            }
        }
        Ok(all)
    }
}

fn check_encoding(choice: EncodingChoice, column: &Column) -> Result<()> {
    let value_type = mapping::value_type(column);
    match choice {
        EncodingChoice::Fixed(encoding) if !encoding.supports(value_type) => {
            Err(invalid!("{encoding} cannot encode {value_type} values").in_column(column))
        }
        _ => Ok(()),
    }
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self::new()
    }
}
