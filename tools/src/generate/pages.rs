//! A column chunk, put together page by page so that the layout decides every part of it.

use parqodec::compression::Compressor;
use parqodec::encodings::{Encoder, dictionary, hybrid, levels};
use parqodec::format::{
    self, DataPageHeader, DataPageHeaderV2, DictionaryPageHeader, PageHeader, PageType,
};
use parqodec::mapping;
use parqodec::pages::ChunkBuilder;
use parqodec::schema::Column;
use parqodec::{Batch, Codec, ColumnWriters, Compression, EncodedChunk, Encoding, Result, Values};

use super::shredding::{Entry, batch, paginate};
use super::{Feature, Layout, Storage};

pub(super) struct ChunkWriter<'a> {
    pub(super) layout: &'a Layout,
    /// The library's writer, set to make the same pages. Only its statistics are used.
    pub(super) twins: ColumnWriters,
    pub(super) compressor: Compressor,
}

impl ChunkWriter<'_> {
    pub(super) fn chunk(
        &mut self,
        column: &Column,
        storage: Storage,
        entries: &[Entry<'_>],
    ) -> Result<EncodedChunk> {
        let layout = self.layout;
        let mut pages = paginate(entries, layout);
        let mut encodings = match storage {
            Storage::Direct(encoding) => vec![Some(encoding); pages.len()],
            Storage::Dictionary => vec![None; pages.len()],
            Storage::Fallback => vec![None; pages.len().div_ceil(2)],
        };
        encodings.resize(pages.len(), Some(Encoding::Plain));
        if layout.has(Feature::EmptyPages) {
            let place = pages.len() / 2;
            pages.insert(place, &[]);
            encodings.insert(place, encodings[place]);
        }
        let [entries_name, keys_name] = match layout.has(Feature::PlainDictionary) {
            true => [format::Encoding::PLAIN_DICTIONARY; 2],
            false => [format::Encoding::PLAIN, format::Encoding::RLE_DICTIONARY],
        };

        let mut builder = ChunkBuilder::new(column, layout.codec())?;
        let mut distinct = dictionary::Builder::new(parqodec::mapping::value_type(column));
        for (index, (page, encoding)) in pages.into_iter().zip(encodings).enumerate() {
            let batch = batch(column, page)?;
            let (values, name) = match encoding {
                Some(encoding) => (
                    encode(&batch.values, encoding)?,
                    mapping::stored_encoding(encoding)?,
                ),
                None => {
                    let (mut keys, mut bytes) = (Vec::new(), Vec::new());
                    distinct.insert(&batch.values, &mut keys)?;
                    dictionary::encode_keys(&keys, &mut bytes);
                    (bytes, keys_name)
                }
            };
            let is_compressed = !(layout.has(Feature::UncompressedPages) && index % 2 == 0);
            let (header, body) = self.data_page(column, &batch, name, &values, is_compressed)?;
            let rows = layout.has(Feature::PageIndex).then(|| rows_in(page));
            self.push(&mut builder, header, &body, rows)?;
        }
        if !matches!(storage, Storage::Direct(_)) {
            let body = encode(distinct.entries(), Encoding::Plain)?;
            let header = PageHeader {
                r#type: PageType::DICTIONARY_PAGE,
                uncompressed_page_size: body.len() as i32,
                dictionary_page_header: Some(DictionaryPageHeader {
                    num_values: distinct.entries().len() as i32,
                    encoding: entries_name,
                    is_sorted: None,
                }),
                ..PageHeader::default()
            };
            let body = self.compress(&body)?;
            self.push(&mut builder, header, &body, None)?;
        }

        let mut chunk = builder.finish(rows_in(entries));
        if layout.has(Feature::Statistics) || layout.has(Feature::PageIndex) {
            let twin = self.twin(column, &batch(column, entries)?)?;
            chunk.column_index = twin.column_index;
            if layout.has(Feature::Statistics) {
                chunk.metadata.statistics = twin.metadata.statistics;
                chunk.metadata.size_statistics = twin.metadata.size_statistics;
            }
        }
        Ok(chunk)
    }

    fn twin(&self, column: &Column, batch: &Batch) -> Result<EncodedChunk> {
        let mut writer = self.twins.open(column.index())?;
        writer.write(batch)?;
        writer.finish()
    }

    fn data_page(
        &mut self,
        column: &Column,
        batch: &Batch,
        encoding: format::Encoding,
        values: &[u8],
        is_compressed: bool,
    ) -> Result<(PageHeader, Vec<u8>)> {
        let is_v2 = self.layout.has(Feature::PageV2);
        let is_packed =
            self.layout.has(Feature::BitPackedLevels) && column.max_definition_level() > 0;
        let (mut body, mut ends) = (Vec::new(), [0; 2]);
        let both = [
            (&batch.repetition, column.max_repetition_level()),
            (&batch.definition, column.max_definition_level()),
        ];
        for ((levels, max), end) in both.into_iter().zip(&mut ends) {
            match max {
                0 => {}
                _ if is_v2 => levels::encode(levels, max, &mut body)?,
                _ if is_packed => pack_levels(levels, max, &mut body),
                _ => levels::encode_prefixed(levels, max, &mut body)?,
            }
            *end = body.len() as i32;
        }
        let num_values = batch.definition.len().max(batch.values.len()) as i32;
        let mut statistics = None;
        if self.layout.has(Feature::PageStatistics) && num_values > 0 {
            // To the twin, the page is a whole chunk, which starts a row.
            let mut whole = batch.clone();
            whole
                .repetition
                .iter_mut()
                .take(1)
                .for_each(|level| *level = 0);
            statistics = self.twin(column, &whole)?.metadata.statistics;
        }
        let mut header = PageHeader {
            uncompressed_page_size: (body.len() + values.len()) as i32,
            ..PageHeader::default()
        };
        if is_v2 {
            header.r#type = PageType::DATA_PAGE_V2;
            header.data_page_header_v2 = Some(DataPageHeaderV2 {
                num_values,
                num_nulls: num_values - batch.values.len() as i32,
                num_rows: batch.as_ref().rows() as i32,
                encoding,
                repetition_levels_byte_length: ends[0],
                definition_levels_byte_length: ends[1] - ends[0],
                is_compressed: (!is_compressed).then_some(false),
                statistics,
            });
            match is_compressed {
                true => body.extend(self.compress(values)?),
                false => body.extend(values),
            }
            return Ok((header, body));
        }
        let level_encoding = match is_packed {
            true => format::Encoding::BIT_PACKED,
            false => format::Encoding::RLE,
        };
        header.r#type = PageType::DATA_PAGE;
        header.data_page_header = Some(DataPageHeader {
            num_values,
            encoding,
            definition_level_encoding: level_encoding,
            repetition_level_encoding: level_encoding,
            statistics,
        });
        body.extend(values);
        Ok((header, self.compress(&body)?))
    }

    fn compress(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        let codec = self.layout.codec();
        let is_hadoop = codec == Codec::Lz4;
        let compression = Compression::new(if is_hadoop { Codec::Lz4Raw } else { codec })?;
        let block = self.compressor.compress(compression, bytes)?;
        let lengths = [bytes.len(), block.len()].map(|length| (length as u32).to_be_bytes());
        Ok([
            if is_hadoop {
                lengths.as_flattened()
            } else {
                &[]
            },
            block,
        ]
        .concat())
    }

    fn push(
        &self,
        builder: &mut ChunkBuilder,
        mut header: PageHeader,
        body: &[u8],
        rows: Option<u64>,
    ) -> Result<()> {
        header.compressed_page_size = body.len() as i32;
        let has_checksum = self.layout.has(Feature::Checksums);
        header.crc = has_checksum.then(|| crc32fast::hash(body).cast_signed());
        builder.push(&header, body, rows)
    }
}

fn rows_in(entries: &[Entry<'_>]) -> u64 {
    entries.iter().filter(|entry| entry.repetition == 0).count() as u64
}

fn encode(values: &Values, encoding: Encoding) -> Result<Vec<u8>> {
    let (mut encoder, mut bytes) = (Encoder::new(encoding, values.value_type())?, Vec::new());
    encoder.write(values)?;
    encoder.finish(&mut bytes);
    Ok(bytes)
}

/// BIT_PACKED: no length, and the most significant bit first.
fn pack_levels(levels: &[u8], max: u8, out: &mut Vec<u8>) {
    let width = hybrid::bit_width(max.into());
    let bits_of = |&level: &u8| (0..width).rev().map(move |bit| level >> bit & 1);
    let bits = Vec::from_iter(levels.iter().flat_map(bits_of));
    let byte = |bits: &[u8]| bits.iter().fold(0, |byte, bit| byte << 1 | bit) << (8 - bits.len());
    out.extend(bits.chunks(8).map(byte));
}
