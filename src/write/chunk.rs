use std::mem;

use bytes::Bytes;

use super::StatisticsLevel;
use super::blocks::{Blocks, Pool};
use super::page::{self, to_i32};
use super::structure::Fingerprints;
use crate::error::invalid;
use crate::format::{
    ColumnIndex, ColumnMetaData, CompressionCodec, Encoding, OffsetIndex, PageEncodingStats,
    PageHeader, PageLocation, PageType, Thrift,
};
use crate::schema::Column;
use crate::statistics::Collected;
use crate::{Codec, Compression, Result, mapping};

/// The dictionary page and the data pages of a chunk, as far as they have not been written.
type Pages = [Blocks; 2];

/// The place of a data page, and its number of values, nulls and empty lists.
type DataPage = (PageLocation, usize);

/// Takes a chunk's bytes in their order in the file, as soon as that is known.
pub(super) type Outlet<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// A finished column chunk, ready for [`Writer::append`](crate::Writer::append).
///
/// The public fields are written as they are, so whoever changes them vouches for them.
#[derive(Clone, Debug)]
pub struct EncodedChunk {
    /// The chunk's entry in the footer. The writer sets its offsets.
    pub metadata: ColumnMetaData,
    /// The statistics of the pages. It is written only together with an offset index.
    pub column_index: Option<ColumnIndex>,
    /// The places of the pages, counted from the first data page. The writer moves them.
    pub offset_index: Option<OffsetIndex>,
    /// A Bloom filter as stored: its header, then its bit set.
    pub bloom_filter: Option<Bytes>,
    pub(super) column: Column,
    pub(super) rows: u64,
    pub(super) pages: Pages,
    pub(super) data_pages: Vec<DataPage>,
    /// The bytes of all pages, and of the dictionary page.
    pub(super) size: usize,
    pub(super) dictionary_size: usize,
    /// Unknown for raw pages.
    pub(super) fingerprints: Option<Fingerprints>,
}

impl EncodedChunk {
    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Replaces the statistics by as much of `collected` as `level` asks for.
    pub(super) fn set_statistics(&mut self, collected: Collected, level: StatisticsLevel) {
        let (metadata, is_wanted) = (&mut self.metadata, level != StatisticsLevel::None);
        metadata.statistics = is_wanted.then_some(collected.statistics);
        metadata.size_statistics = collected.sizes.filter(|_| is_wanted);
        metadata.geospatial_statistics = collected.geospatial.filter(|_| is_wanted);
        self.column_index = None;
        if let (StatisticsLevel::All, Some(offsets)) = (level, &mut self.offset_index) {
            self.column_index = collected.index;
            offsets.unencoded_byte_array_data_bytes = collected.page_sizes;
        }
    }
}

/// Makes an [`EncodedChunk`] of raw pages, such as another file's. Their bodies are not checked.
///
/// ```
/// # use parqodec::{pages::*, *};
/// # let schema = "message m { required int32 n; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # writer.write(&[BatchRef::new(&[7, 3, 5])])?;
/// # let reader = Reader::from_bytes(writer.finish()?)?;
/// let chunk = reader.chunk(0, "n")?;
/// let mut builder = ChunkBuilder::new(chunk.column(), chunk.codec()?)?;
/// for page in chunk.pages()? {
///     let page = page?;
///     builder.push(&page.header, &page.body, None)?;
/// }
/// let mut copy = Writer::new(Vec::new(), reader.schema().clone(), &WriteOptions::new())?;
/// copy.append(builder.finish(chunk.rows()))?;
/// assert_eq!(Reader::from_bytes(copy.finish()?)?.rows(), 3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct ChunkBuilder {
    column: Column,
    codec: CompressionCodec,
    pages: Pages,
    /// The bytes of the dictionary page and of the data pages.
    sizes: [usize; 2],
    header_bytes: Vec<u8>,
    values: i64,
    uncompressed_size: i64,
    counts: Vec<PageEncodingStats>,
    level_encodings: Vec<Encoding>,
    data_pages: Vec<DataPage>,
    /// Their rows in all, while every page has told its rows.
    rows: Option<u64>,
}

impl ChunkBuilder {
    /// An empty chunk of `column`, for pages compressed with `codec`.
    pub fn new(column: &Column, codec: Codec) -> Result<Self> {
        Self::with_pool(column, codec, Pool::default())
    }

    pub(super) fn with_pool(column: &Column, codec: Codec, pool: Pool) -> Result<Self> {
        Ok(Self {
            column: column.clone(),
            codec: mapping::stored_codec(codec)?,
            pages: [pool.clone(), pool].map(Blocks::new),
            sizes: [0; 2],
            header_bytes: Vec::new(),
            values: 0,
            uncompressed_size: 0,
            counts: Vec::new(),
            level_encodings: Vec::new(),
            data_pages: Vec::new(),
            rows: Some(0),
        })
    }

    /// Adds a page. A dictionary page is placed first whenever it comes.
    ///
    /// If every data page starts a row and comes with its number of `rows`, the chunk gets an
    /// offset index.
    pub fn push(&mut self, header: &PageHeader, body: &[u8], rows: Option<u64>) -> Result<()> {
        self.push_parts(header, [body, &[]], rows, None)
            .map_err(|error| error.in_column(&self.column))
    }

    /// As [`push`](Self::push), for a `body` that is not yet compressed. This sets the header's
    /// sizes, its flag for compression, and its checksum.
    pub fn push_uncompressed(
        &mut self,
        header: PageHeader,
        body: &[u8],
        compression: Compression,
        rows: Option<u64>,
    ) -> Result<()> {
        let result = match mapping::stored_codec(compression.codec())? {
            codec if codec != self.codec => Err(invalid!(
                "a {codec} page cannot join a {} chunk",
                self.codec
            )),
            _ => page::compress(header, body, compression, true, |header, body| {
                self.push_parts(header, body, rows, None)
            }),
        };
        result.map_err(|error| error.in_column(&self.column))
    }

    /// As [`push`](Self::push), but the page goes to `outlet` at once.
    pub(super) fn pass_on(
        &mut self,
        header: &PageHeader,
        body: &[u8],
        rows: Option<u64>,
        outlet: Outlet<'_>,
    ) -> Result<()> {
        match header.r#type == PageType::DICTIONARY_PAGE && !self.data_pages.is_empty() {
            true => Err(invalid!("a dictionary page follows a data page")),
            false => self.push_parts(header, [body, &[]], rows, Some(outlet)),
        }
        .map_err(|error| error.in_column(&self.column))
    }

    /// With an `outlet`, which means that no dictionary page follows this one, the page is not kept.
    pub(super) fn push_parts(
        &mut self,
        header: &PageHeader,
        body: [&[u8]; 2],
        rows: Option<u64>,
        outlet: Option<Outlet<'_>>,
    ) -> Result<()> {
        let (size, stated) = (body[0].len() + body[1].len(), header.compressed_page_size);
        if usize::try_from(stated) != Ok(size) {
            return Err(invalid!(
                "the page header says {stated} bytes, but the body has {size}"
            ));
        }
        let is_dictionary = header.r#type == PageType::DICTIONARY_PAGE && self.sizes[0] == 0;
        let (values, encoding) = match (header.data_values(), &header.dictionary_page_header) {
            (Some((values, encoding)), _) => (Some(values), encoding),
            (_, Some(dictionary)) if is_dictionary => (None, dictionary.encoding),
            _ => {
                return Err(invalid!(
                    "a chunk takes data pages and one dictionary page, each with its header"
                ));
            }
        };
        self.header_bytes.clear();
        header.encode(&mut self.header_bytes);
        let header_size = self.header_bytes.len();
        let compressed_page_size = to_i32(header_size + size, "bytes")?;

        let kind = usize::from(!is_dictionary);
        let offset = self.sizes[kind] as i64;
        let parts = [&self.header_bytes, body[0], body[1]];
        match outlet {
            Some(outlet) => {
                if !is_dictionary {
                    (self.pages.iter_mut()).try_for_each(|blocks| blocks.drain(outlet))?;
                }
                parts.into_iter().try_for_each(outlet)?;
            }
            None => parts.iter().for_each(|part| self.pages[kind].extend(part)),
        }
        self.sizes[kind] += header_size + size;
        self.uncompressed_size += header_size as i64 + i64::from(header.uncompressed_page_size);
        self.count(header, encoding);
        if let Some(values) = values {
            let place = PageLocation {
                offset,
                compressed_page_size,
                first_row_index: self.rows.unwrap_or(0).cast_signed(),
            };
            self.data_pages.push((place, values.max(0) as usize));
            self.rows = self
                .rows
                .zip(rows)
                .map(|(sum, rows)| sum.saturating_add(rows));
        }
        self.values += i64::from(values.unwrap_or(0));
        Ok(())
    }

    fn count(&mut self, header: &PageHeader, encoding: Encoding) {
        let page_type = header.r#type;
        match self
            .counts
            .iter_mut()
            .find(|kind| (kind.page_type, kind.encoding) == (page_type, encoding))
        {
            Some(kind) => kind.count = kind.count.saturating_add(1),
            None => self.counts.push(PageEncodingStats {
                page_type,
                encoding,
                count: 1,
            }),
        }
        let stated = match &header.data_page_header {
            Some(v1) => [v1.repetition_level_encoding, v1.definition_level_encoding],
            None => [Encoding::RLE; 2],
        };
        for encoding in stated {
            if !self.level_encodings.contains(&encoding) {
                self.level_encodings.push(encoding);
            }
        }
    }

    /// The bytes of the pages so far.
    pub fn size(&self) -> usize {
        self.sizes.iter().sum()
    }

    /// Ends the chunk, which holds `rows` rows, and starts an empty one.
    pub fn finish(&mut self, rows: u64) -> EncodedChunk {
        let mut counts = mem::take(&mut self.counts);
        counts.sort_by_key(|kind| kind.page_type != PageType::DICTIONARY_PAGE);
        let mut encodings = mem::take(&mut self.level_encodings);
        encodings.extend(counts.iter().map(|kind| kind.encoding));
        encodings.sort_unstable();
        encodings.dedup();
        let metadata = ColumnMetaData {
            r#type: self.column.physical_type().to_thrift(),
            encodings,
            path_in_schema: self.column.path().names().map(String::from).collect(),
            codec: self.codec,
            num_values: mem::take(&mut self.values),
            total_uncompressed_size: mem::take(&mut self.uncompressed_size),
            total_compressed_size: self.size() as i64,
            encoding_stats: Some(counts),
            ..ColumnMetaData::default()
        };
        let data_pages = mem::take(&mut self.data_pages);
        EncodedChunk {
            metadata,
            column_index: None,
            offset_index: (self.rows.replace(0) == Some(rows)).then(|| offset_index(&data_pages)),
            data_pages,
            size: self.size(),
            bloom_filter: None,
            column: self.column.clone(),
            rows,
            pages: self.pages.each_mut().map(Blocks::take),
            dictionary_size: mem::take(&mut self.sizes)[0],
            fingerprints: None,
        }
    }
}

pub(super) fn offset_index(data_pages: &[DataPage]) -> OffsetIndex {
    OffsetIndex {
        page_locations: Vec::from_iter(data_pages.iter().map(|page| page.0.clone())),
        unencoded_byte_array_data_bytes: None,
    }
}
