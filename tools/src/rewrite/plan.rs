//! The least work that gives each column what was asked for.

use parqodec::{
    Codec, ColumnOptions, Compression, EncodingChoice, Reader, Result, StatisticsLevel,
    WriteOptions,
};

use super::RewriteOptions;

pub(super) struct ColumnPlan {
    pub(super) reencode: bool,
    /// The compression that was asked for.
    pub(super) compression: Option<Compression>,
    pub(super) keep_statistics: bool,
    /// Whether pages with a wrong checksum get this far.
    pub(super) ignores_checksums: bool,
}

/// The options for the chunks that are encoded, and a plan for each column.
pub(super) fn plan(
    reader: &Reader,
    options: &RewriteOptions,
) -> Result<(WriteOptions, Vec<ColumnPlan>)> {
    let schema = reader.schema();
    let mut write = WriteOptions::new()
        .encoding(options.encoding.all.unwrap_or_default())
        .page_header_statistics(options.page_header_statistics)
        .page_version(options.page_version.unwrap_or_default());
    if let Some(rows) = options.page_rows {
        write = write.page_rows(rows);
    }
    if let Some(bytes) = options.page_size {
        write = write.page_size(bytes);
    }
    let new_pages = options.reencode
        || options.page_header_statistics
        || options.page_version.is_some()
        || options.page_rows.or(options.page_size).is_some();

    let compressions = options.compression.named(schema)?;
    let encodings = options.encoding.named(schema)?;
    let statistics = options.statistics.named(schema)?;
    let first_group = reader
        .footer()
        .row_groups
        .iter()
        .position(|group| group.num_rows > 0);
    let mut plans = Vec::new();
    for (index, column) in schema.columns().iter().enumerate() {
        let compression = compressions[index].or(options.compression.all);
        let statistics = statistics[index].or(options.statistics.all);
        let first = first_group
            .map(|group| reader.chunk(group, index))
            .transpose()?;
        let (kept_compression, kept_statistics) = match &first {
            Some(chunk) => {
                let has_statistics = chunk.metadata()?.statistics.is_some();
                (
                    successor(chunk.codec()?)?,
                    if has_statistics {
                        StatisticsLevel::All
                    } else {
                        StatisticsLevel::None
                    },
                )
            }
            None => (Compression::UNCOMPRESSED, StatisticsLevel::All),
        };
        let mut settings = ColumnOptions::new()
            .compression(compression.unwrap_or(kept_compression))
            .statistics(statistics.unwrap_or(kept_statistics));
        if let Some(encoding) = encodings[index] {
            settings = settings.encoding(encoding);
        }
        write = write.column(index, settings);
        let applies = |encoding: EncodingChoice| encoding.suits(column);
        plans.push(ColumnPlan {
            reencode: new_pages
                || encodings[index].is_some()
                || options.encoding.all.is_some_and(applies)
                || statistics.is_some_and(|level| level != StatisticsLevel::None),
            compression,
            ignores_checksums: !reader.options().verify_checksums,
            keep_statistics: statistics != Some(StatisticsLevel::None),
        });
    }
    Ok((write, plans))
}

/// What pages in `codec` are written with. Many readers refuse legacy LZ4.
pub(super) fn successor(codec: Codec) -> Result<Compression> {
    Ok(Compression::new(if codec == Codec::Lz4 {
        Codec::Lz4Raw
    } else {
        codec
    })?)
}
