//! The writer's options, for every command that writes rows.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use parqodec::format::KeyValue;
use parqodec::{
    Columns, Compression, EncodingChoice, PageVersion, Schema, StatisticsLevel, WriteOptions,
    Writer,
};
use parqodec_records::Declaration;
use parqodec_tools::rewrite::{PerColumn, RewriteOptions};

use crate::changes::explain;
use crate::failure::Result;
use crate::keys::Encrypting;
use crate::options::{Threads, or_index};
use crate::settings::{self, Setting};

pub(crate) const COLUMNS: &str = "Columns and metadata";
pub(crate) const PAGES: &str = "Row groups and pages";
pub(crate) const STATISTICS: &str = "Statistics and indexes";

#[derive(Args)]
pub(crate) struct Layout {
    #[command(flatten)]
    pub(crate) threads: Threads,
    /// Add this to the key-value metadata, in place of any old value (repeatable)
    #[arg(long, value_name = "KEY=VALUE", value_parser = settings::pair, help_heading = COLUMNS)]
    set_metadata: Vec<(String, String)>,
    /// The rows of each row group but the last
    #[arg(long, value_name = "N", value_parser = settings::count, help_heading = PAGES)]
    row_group_rows: Option<NonZeroUsize>,
    /// About the stored size of each row group, such as 128MiB
    #[arg(long, value_name = "SIZE", value_parser = settings::size, help_heading = PAGES)]
    row_group_size: Option<usize>,
    /// none, snappy, gzip, zstd, lz4 or brotli, with an optional :LEVEL (repeatable)
    #[arg(long, value_name = "[COLUMN=]CODEC", value_parser = settings::compression, help_heading = PAGES)]
    compression: Vec<Setting<Compression>>,
    /// default, auto (the smallest), dictionary, plain, rle, delta-binary-packed,
    /// delta-length-byte-array, delta-byte-array, byte-stream-split or alp; without COLUMN, for all
    /// columns that it suits (repeatable). dictionary also lifts the limit on the dictionary's size.
    /// Polars cannot read the delta-byte-array that auto may
    /// take for decimals and other fixed-length columns
    #[arg(long, value_name = "[COLUMN=]ENCODING", value_parser = settings::encoding, help_heading = PAGES)]
    encoding: Vec<Setting<EncodingChoice>>,
    /// Repeat each page's statistics in its header
    #[arg(long, help_heading = PAGES)]
    page_header_statistics: bool,
    /// The layout of data pages
    #[arg(long, value_name = "1|2", value_parser = settings::page_version, help_heading = PAGES)]
    page_version: Option<PageVersion>,
    /// The most rows in a page
    #[arg(long, value_name = "N", value_parser = settings::count, help_heading = PAGES)]
    page_rows: Option<NonZeroUsize>,
    /// The size of a page before compression, such as 65536 or 1MiB
    #[arg(long, value_name = "SIZE", value_parser = settings::size, help_heading = PAGES)]
    page_size: Option<usize>,
    /// all (chunks and pages), chunk or none; a copy's are computed anew, which repairs wrong ones
    /// (repeatable)
    #[arg(long, value_name = "[COLUMN=]LEVEL", value_parser = settings::statistics, help_heading = STATISTICS)]
    statistics: Vec<Setting<StatisticsLevel>>,
    /// Write no statistics for this column, whatever --statistics says (repeatable)
    #[arg(long, value_name = "COLUMN", help_heading = STATISTICS)]
    omit_stats: Vec<String>,
    /// Give this column Bloom filters, sized for its distinct values (repeatable)
    #[arg(long, value_name = "COLUMN", help_heading = STATISTICS)]
    bloom_filter: Vec<String>,
    /// Their false-positive rate, at most, such as 0.05 or 5%
    #[arg(
        long,
        value_name = "RATE",
        default_value_t = 0.01,
        value_parser = settings::rate,
        requires = "bloom_filter",
        help_heading = STATISTICS
    )]
    bloom_filter_rate: f64,
    /// The order of floats' bounds: total (IEEE 754) or type (repeatable)
    #[arg(long, value_name = "[COLUMN=]ORDER", value_parser = settings::float_order, help_heading = STATISTICS)]
    float_order: Vec<Setting<bool>>,
    /// The order of INT96 bounds: timestamp, or type for no bounds (repeatable)
    #[arg(long, value_name = "[COLUMN=]ORDER", value_parser = settings::int96_order, help_heading = STATISTICS)]
    int96_order: Vec<Setting<bool>>,
    #[command(flatten)]
    encrypting: Encrypting,
}

impl Layout {
    /// It is an input too, which no output may replace.
    pub(crate) fn key_file(&self) -> Option<&PathBuf> {
        self.encrypting.encrypt.as_ref()
    }

    /// The options of a writer of new rows with `schema`, and the metadata to set.
    pub(crate) fn for_rows(
        &self,
        schema: &Schema,
        declaration: Option<&Declaration>,
    ) -> Result<(WriteOptions, Vec<KeyValue>)> {
        let find = |path: &str| columns(schema, path);
        let asked = self.complete(RewriteOptions::default(), schema, find)?;
        let mut options = asked.write_options(schema).map_err(explain)?;
        if asked.row_group_rows.or(asked.row_group_size).is_none() {
            // Half the writer's default, since the open row group is most of the memory in use.
            options = options.row_group_size(64 << 20);
        }
        if let Some(declaration) = declaration {
            options = declaration.apply(options);
        }
        // What the writer refuses now is the fault of the options, and later that of the rows.
        Writer::new(io::sink(), schema.clone(), &options).map_err(explain)?;
        Ok((options, asked.set_metadata))
    }

    /// Adds these options to `options`, whose columns are those of `schema`. `find` gives the
    /// columns that a path names.
    pub(crate) fn complete(
        &self,
        mut options: RewriteOptions,
        schema: &Schema,
        find: impl Fn(&str) -> Result<Columns>,
    ) -> Result<RewriteOptions> {
        let omitted = self.omit_stats.iter().map(|column| Setting {
            column: Some(column.clone()),
            value: StatisticsLevel::None,
        });
        let statistics = Vec::from_iter(self.statistics.iter().cloned().chain(omitted));
        let filtered = self.bloom_filter.iter().map(|column| Setting {
            column: Some(column.clone()),
            value: self.bloom_filter_rate,
        });

        options.set_metadata = self.set_metadata.iter().cloned().map(Into::into).collect();
        options.row_group_rows = self.row_group_rows.map(NonZeroUsize::get);
        options.row_group_size = self.row_group_size;
        options.compression = per_column(&self.compression, &find)?;
        options.encoding = per_column(&self.encoding, &find)?;
        options.page_header_statistics = self.page_header_statistics;
        options.page_version = self.page_version;
        options.page_rows = self.page_rows.map(NonZeroUsize::get);
        options.page_size = self.page_size;
        options.statistics = per_column(&statistics, &find)?;
        options.bloom_filter = per_column(&Vec::from_iter(filtered), &find)?;
        options.total_order = per_column(&self.float_order, &find)?;
        options.int96_order = per_column(&self.int96_order, &find)?;
        options.threads = self.threads.count();
        options.encryption =
            (self.encrypting).resolve(|| options.schema_of_copy(schema).map_err(explain))?;
        Ok(options)
    }
}

/// A path stays one, since it can have another index in another input.
pub(crate) fn columns(schema: &Schema, path: &str) -> Result<Columns> {
    let by_index = |index| schema.find(index).map(|_| Columns::Index(index));
    or_index(schema.select(path).map(|_| path.into()), path, by_index)
}

fn per_column<T: Copy>(
    settings: &[Setting<T>],
    find: impl Fn(&str) -> Result<Columns>,
) -> Result<PerColumn<T>> {
    let mut per_column = PerColumn::default();
    for Setting { column, value } in settings {
        match column {
            Some(path) => per_column.columns.push((find(path)?, *value)),
            None => per_column.all = Some(*value),
        }
    }
    Ok(per_column)
}
