use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::file::properties::WriterProperties;

use crate::Result;

/// The codecs that are compared.
#[derive(Clone, Copy, Debug)]
pub enum Codec {
    None,
    Snappy,
    /// At level 1.
    Zstd,
}

/// Where a write departs from the writer's defaults.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub codec: Codec,
    /// The most rows in a row group.
    pub row_group_rows: usize,
    /// The bytes in a page, which then has no limit on its rows.
    pub page_size: Option<usize>,
    /// The rows in each call to the writer.
    pub batch_rows: Option<usize>,
    /// Whether all columns, which must be of floats, are written as ALP.
    pub alp: bool,
}

impl Layout {
    pub(crate) fn properties(&self) -> Result<WriterProperties> {
        let mut builder = WriterProperties::builder()
            .set_max_row_group_row_count(Some(self.row_group_rows))
            .set_compression(match self.codec {
                Codec::None => Compression::UNCOMPRESSED,
                Codec::Snappy => Compression::SNAPPY,
                Codec::Zstd => Compression::ZSTD(ZstdLevel::try_new(1)?),
            });
        if let Some(size) = self.page_size {
            builder = builder
                .set_data_page_size_limit(size)
                .set_data_page_row_count_limit(usize::MAX);
        }
        if self.alp {
            builder = builder
                .set_dictionary_enabled(false)
                .set_encoding(Encoding::ALP);
        }
        Ok(builder.build())
    }
}
