//! The least work that gives each column what was asked for.

use parqodec::format;
use parqodec::schema::{Column, LogicalType};
use parqodec::{
    Codec, ColumnOptions, Compression, EncodingChoice, Error, Reader, Result, StatisticsLevel,
    WriteOptions,
};

use super::metadata::{self, Categorical};
use super::orders::{self, OtherOrder};
use super::{RewriteOptions, encodings, groups_with_rows};

/// The rate of a Bloom filter that replaces one of the source's, which does not tell its own.
const USUAL_RATE: f64 = 0.01;

/// What was asked for one column. By default, nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct ColumnPlan {
    pub(super) reencode: bool,
    pub(super) encoding: Option<EncodingChoice>,
    /// It keeps its dictionary, whatever `encoding` would choose.
    pub(super) categorical: Option<Categorical>,
    pub(super) compression: Option<Compression>,
    pub(super) statistics: Option<StatisticsLevel>,
    pub(super) bloom_filter: Option<f64>,
    pub(super) order: OtherOrder,
    pub(super) adds_page_index: bool,
    pub(super) adds_checksums: bool,
    /// Whether pages with a wrong checksum get this far.
    pub(super) ignores_checksums: bool,
}

/// A plan for each of `columns`. If the output has begun, `stated` has its orders.
pub(super) fn plan(
    reader: &Reader,
    columns: &[usize],
    options: &RewriteOptions,
    stated: Option<&[bool]>,
) -> Result<Vec<ColumnPlan>> {
    let schema = reader.schema();
    let new_pages = options.reencode
        || options.page_header_statistics
        || options.page_version.is_some()
        || options.page_rows.or(options.page_size).is_some();
    let compressions = options.compression.named(schema)?;
    let encodings = options.encoding.named(schema)?;
    let statistics = options.statistics.named(schema)?;
    let rates = options.bloom_filter.named(schema)?;
    let orders = orders::plan(reader, options)?;
    let categoricals = metadata::categoricals(reader, options);
    let new_precisions = has_new_precision(reader);
    let plan_column = |(position, &index): (usize, &usize)| {
        let mut order = orders[index];
        // An order is asked for to get bounds in it.
        let for_order = (order.changes() && order.in_copy).then_some(StatisticsLevel::All);
        order.in_copy = stated.map_or(order.in_copy, |stated| stated[position]);
        let applies = |encoding: &EncodingChoice| encoding.suits(&schema.columns()[index]);
        let encoding = encodings[index].or(options.encoding.all.filter(applies));
        let categorical = categoricals[index];
        if let (Some(EncodingChoice::Fixed(fixed)), Some(own)) = (encoding, categorical) {
            return Err(Error::invalid_input(format_args!(
                "a categorical needs its dictionary, which {fixed} would lose; to make it an \
                 ordinary column, remove the metadata {:?}",
                own.key
            ))
            .in_column(&schema.columns()[index]));
        }
        Ok(ColumnPlan {
            reencode: new_pages || encoding.is_some() || new_precisions[index],
            encoding,
            categorical,
            compression: compressions[index].or(options.compression.all),
            statistics: statistics[index].or(options.statistics.all).or(for_order),
            bloom_filter: rates[index].or(options.bloom_filter.all),
            order,
            adds_page_index: options.page_index,
            adds_checksums: options.checksums,
            ignores_checksums: !reader.options().verify_checksums,
        })
    };
    columns.iter().enumerate().map(plan_column).collect()
}

/// For each column, whether it is a DECIMAL that a copy gives another precision than the stored
/// one. Only encoding its values shows that they fit.
fn has_new_precision(reader: &Reader) -> Vec<bool> {
    let leaves = (reader.footer().schema.iter().skip(1))
        .filter(|element| element.r#type.is_some() && element.num_children.unwrap_or(0) == 0);
    let differs = |(column, element): (&Column, &format::SchemaElement)| {
        let stored = match &element.logical_type {
            Some(format::LogicalType::Decimal(decimal)) => Some(decimal.precision),
            _ => element.precision,
        };
        matches!(column.logical_type(), Some(LogicalType::Decimal { precision, .. })
            if stored != Some(precision.cast_signed()))
    };
    Vec::from_iter(reader.schema().columns().iter().zip(leaves).map(differs))
}

impl ColumnPlan {
    /// Whether the source's statistics are to be copied, as far as they are safe.
    pub(super) fn copies_statistics(&self) -> bool {
        self.statistics.is_none() && !self.order.changes()
    }

    /// Whether it may take decoded values to tell what the copy must say of a chunk.
    pub(super) fn may_describe(&self) -> bool {
        self.statistics
            .is_some_and(|level| level != StatisticsLevel::None)
            || self.order.changes()
            || self.bloom_filter.is_some()
            || self.adds_page_index
    }

    /// The order and the Bloom filter.
    pub(super) fn description(&self) -> ColumnOptions {
        let settings = ColumnOptions::new()
            .total_order(self.order.in_copy)
            .int96_order(self.order.in_copy);
        (self.bloom_filter).map_or(settings, |rate| settings.bloom_filter(rate))
    }

    /// The same with the encoding: all that a writer can refuse.
    pub(super) fn asked(&self) -> ColumnOptions {
        self.description()
            .encoding(self.encoding.unwrap_or_default())
    }

    /// The settings for encoding `column` anew. Unless they were asked for, it has the codec of its
    /// first chunk, and statistics if any chunk has. With `new_filters`, so too a Bloom filter.
    pub(super) fn settings(
        &self,
        reader: &Reader,
        column: usize,
        new_filters: bool,
    ) -> Result<ColumnOptions> {
        let first = reader.chunk(groups_with_rows(reader).next().unwrap_or(0), column)?;
        let compression = successor(first.codec()?).map_err(|error| first.locate(error))?;
        let (mut has_statistics, mut has_filter) = (false, false);
        for group in groups_with_rows(reader) {
            let stored = reader.chunk(group, column)?.metadata()?;
            has_statistics |= stored.statistics.is_some() || stored.geospatial_statistics.is_some();
            has_filter |= new_filters && stored.bloom_filter_offset > Some(0);
            if has_statistics && has_filter == new_filters {
                break;
            }
        }
        let statistics = match has_statistics || self.adds_page_index {
            true => StatisticsLevel::All,
            false => StatisticsLevel::None,
        };
        let encoding = match self.encoding {
            _ if self.categorical.is_some() => EncodingChoice::Dictionary,
            Some(asked) => asked,
            None => match encodings::to_keep(reader, column) {
                Err(error) if error.is_plain_damage() => Default::default(),
                kept => kept?.unwrap_or_default(),
            },
        };
        let mut settings = (self.description().encoding(encoding))
            .compression(self.compression.unwrap_or(compression))
            .statistics(self.statistics.unwrap_or(statistics));
        if has_filter {
            settings = settings.bloom_filter(self.bloom_filter.unwrap_or(USUAL_RATE));
        }
        Ok(settings)
    }
}

/// The options for the pages that are encoded, with `settings` for each column.
pub(super) fn write_options(
    options: &RewriteOptions,
    settings: impl Iterator<Item = ColumnOptions>,
) -> WriteOptions {
    (settings.enumerate()).fold(options.for_pages(), |write, (index, settings)| {
        write.column(index, settings)
    })
}

/// What pages in `codec` are written with. Many readers refuse legacy LZ4.
pub(crate) fn successor(codec: Codec) -> Result<Compression> {
    Ok(Compression::new(if codec == Codec::Lz4 {
        Codec::Lz4Raw
    } else {
        codec
    })?)
}
