use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use super::{ColumnReader, PageReader, Reader};
use crate::encodings::ValueType;
use crate::encryption::{ChunkDecryptor, Module};
use crate::error::{corrupt, unsupported};
use crate::format::{
    BloomFilterHeader, ColumnChunk, ColumnIndex, ColumnMetaData, Encoding, FlatChunk, MAGIC,
    OffsetIndex, Statistics, Thrift,
};
use crate::schema::{Column, PhysicalType};
use crate::statistics::{PageSummary, Summary, Trust};
use crate::{Codec, Error, ErrorKind, Reservation, Result, mapping};

const BLOOM_FILTER: &str = "the Bloom filter";
pub(crate) const BLOOM_HEADER_GUESS: i64 = 256;

/// One column in one row group. It comes from [`Reader::chunk`].
///
/// ```
/// # use parqodec::*;
/// # let schema = "message m { required int32 n; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # writer.write(&[BatchRef::new(&[7, 3, 5])])?;
/// # let reader = Reader::from_bytes(writer.finish()?)?;
/// let chunk = reader.chunk(0, "n")?;
/// if let Some(bounds) = chunk.summary()?.bounds {
///     assert_eq!((bounds.min(), bounds.max()), (Value::Int32(3), Value::Int32(7)));
/// }
/// for page in chunk.pages()? {
///     let page = page?;
///     println!("{} at {}", page.header.r#type, page.offset);
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Chunk {
    pub(super) reader: Reader,
    pub(super) column: Column,
    pub(super) row_group: usize,
    pub(super) rows: u64,
    pub(super) flat: FlatChunk,
}

impl Chunk {
    /// The column.
    pub fn column(&self) -> &Column {
        &self.column
    }

    /// The index of the row group.
    pub fn row_group(&self) -> usize {
        self.row_group
    }

    /// The rows of the row group.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The codec of the pages.
    pub fn codec(&self) -> Result<Codec> {
        self.locating(|| mapping::codec(self.flat.codec))
    }

    /// A reader of this chunk's values and levels.
    pub fn reader(&self) -> ColumnReader {
        let row_groups = self.row_group..self.row_group.saturating_add(1);
        ColumnReader::new(self.reader.clone(), self.column.clone(), row_groups)
    }

    /// The pages as stored. Encrypted ones come as a plain file would store them.
    pub fn pages(&self) -> Result<PageReader> {
        Ok(PageReader::new(self.clone(), self.checked_range()?))
    }

    /// The [`byte_range`](Self::byte_range), for reading all of it.
    pub(super) fn checked_range(&self) -> Result<Range<u64>> {
        let range = self.byte_range()?;
        let size = range.end.saturating_sub(range.start);
        self.locating(|| self.reader.check_pages_overlap(size))?;
        Ok(range)
    }

    /// Becomes the same column's chunk in another row group.
    pub(super) fn move_to(&mut self, row_group: usize) -> Result<()> {
        let (rows, flat) = self.reader.flat_chunk(row_group, &self.column)?;
        (self.row_group, self.rows, self.flat) = (row_group, rows, *flat);
        Ok(())
    }

    /// What readers decode the values as.
    pub(crate) fn value_type(&self) -> ValueType {
        self.reader.value_type(&self.column)
    }

    /// The pages that start in `range`, whatever the metadata says of their place and their
    /// values. Their indices count from the first of them.
    ///
    /// The last may pass the end of `range` by up to 64 times the size of an average chunk.
    pub fn pages_in(&self, range: Range<u64>) -> PageReader {
        let end = range.end.min(self.reader.data_end());
        PageReader::new(self.clone(), range.start..end).uncounted()
    }

    /// Whether a page may need the page before it, so that it cannot be decoded or copied alone.
    /// That is so for DELTA_BYTE_ARRAY from parquet-mr before 1.8.0.
    pub fn has_dependent_pages(&self) -> bool {
        self.reader.faults().prefixes_cross_pages && self.lists(Encoding::DELTA_BYTE_ARRAY)
    }

    /// Whether INT32 deltas may be wider than 32 bits, which many readers refuse.
    /// That is so for DELTA_BINARY_PACKED from DuckDB and arrow-go.
    pub fn may_have_wide_deltas(&self) -> bool {
        self.reader.faults().wide_deltas
            && self.column.physical_type() == PhysicalType::Int32
            && self.lists(Encoding::DELTA_BINARY_PACKED)
    }

    fn lists(&self, encoding: Encoding) -> bool {
        self.lists_any(|listed| listed == encoding)
    }

    /// Without the memory to find out, the careful answer is yes.
    fn lists_any(&self, is_wanted: impl Fn(Encoding) -> bool) -> bool {
        match self.metadata() {
            Ok(metadata) => metadata.encodings.iter().copied().any(is_wanted),
            Err(error) => error.kind() == ErrorKind::LimitExceeded,
        }
    }

    /// Where the pages lie, according to the metadata. Empty if the chunk has no values.
    pub fn byte_range(&self) -> Result<Range<u64>> {
        let flat = &self.flat;
        self.locating(|| {
            self.check_readable()?;
            // Writers leave the offsets of an empty chunk at anything.
            if flat.num_values == 0 {
                return Ok(0..0);
            }
            let start = self
                .check_range("the chunk", flat.first_page_offset, 0)?
                .start;
            let Ok(size) = u64::try_from(flat.total_compressed_size) else {
                return Err(corrupt!(
                    "{} is not a valid chunk size",
                    flat.total_compressed_size
                ));
            };
            Ok(start..start.saturating_add(size).min(self.reader.data_end()))
        })
    }

    /// Whether the chunk is encrypted.
    pub fn is_encrypted(&self) -> bool {
        self.flat.is_encrypted
    }

    /// `None` for a plain chunk. Fails without the right key.
    pub(super) fn decryptor(&self) -> Result<Option<&Arc<ChunkDecryptor>>> {
        self.reader.decryptor().chunk(&self.flat)
    }

    fn check_readable(&self) -> Result<()> {
        self.decryptor()?;
        let (flat, expected) = (&self.flat, self.column.physical_type().to_thrift());
        if flat.has_file_path {
            Err(unsupported!(
                "the pages are in another file, which is not supported"
            ))
        } else if !flat.has_meta_data {
            Err(corrupt!("the chunk has no metadata"))
        } else if flat.r#type != expected {
            Err(corrupt!(
                "the chunk holds {}, but the schema says {expected}",
                flat.r#type
            ))
        } else if flat.num_values < 0 {
            Err(corrupt!(
                "{} is not a valid number of values",
                flat.num_values
            ))
        } else {
            Ok(())
        }
    }

    /// The metadata as stored. Its statistics may mislead; see [`summary`](Self::summary).
    pub fn metadata(&self) -> Result<ColumnMetaData> {
        let metadata = self.entry()?.meta_data;
        let why =
            || (self.decryptor().err()).unwrap_or_else(|| corrupt!("the chunk has no metadata"));
        self.locating(|| metadata.ok_or_else(why))
    }

    /// The statistics that are safe to prune with.
    pub fn summary(&self) -> Result<Summary> {
        let metadata = self.entry()?.meta_data;
        let stored = metadata.and_then(|metadata| metadata.statistics);
        self.summary_of(&stored.unwrap_or_default())
    }

    /// As [`summary`](Self::summary), for a caller who has the chunk's `stored` statistics.
    pub fn summary_of(&self, stored: &Statistics) -> Result<Summary> {
        let bounds = [
            &stored.min,
            &stored.max,
            &stored.min_value,
            &stored.max_value,
        ];
        let size: usize = bounds.into_iter().flatten().map(Vec::len).sum();
        let _both_copies = self.reserve("the summary", size.saturating_mul(2))?;
        Ok(self.trust().chunk(stored, self.flat.num_values))
    }

    /// For each data page, what the page index states that its writer can be trusted with. `None`
    /// if the chunk has no page index, or one that contradicts itself. Prune with
    /// [`sound_page_summaries`](Self::sound_page_summaries), which also holds it against the chunk.
    pub fn stated_page_summaries(&self) -> Result<Option<Vec<PageSummary>>> {
        let index = self.page_index(&mut self.nothing("the summary"))?;
        Ok(index.map(|(summaries, _)| summaries))
    }

    /// The same with the offset index that they come from. `reservation` grows to cover them.
    pub(crate) fn page_index(
        &self,
        reservation: &mut Reservation,
    ) -> Result<Option<(Vec<PageSummary>, OffsetIndex)>> {
        let trust = self.trust();
        let indexes = self.read_column_index()?.zip(self.read_offset_index()?);
        let Some(((bounds, for_bounds), (pages, _for_pages))) = indexes else {
            return Ok(None);
        };
        // The bounds are copied, and the list doubles as it grows.
        let list =
            (pages.page_locations.len()).saturating_mul(const { 3 * size_of::<PageSummary>() });
        self.locating(|| reservation.resize(list.saturating_add(for_bounds.size())))?;
        Ok(trust.pages(&bounds, &pages, self.rows).zip(Some(pages)))
    }

    /// Reads the column index as stored.
    pub fn column_index(&self) -> Result<Option<ColumnIndex>> {
        Ok(self.read_column_index()?.map(|(index, _)| index))
    }

    /// Reads the offset index as stored.
    pub fn offset_index(&self) -> Result<Option<OffsetIndex>> {
        Ok(self.read_offset_index()?.map(|(index, _)| index))
    }

    fn read_column_index(&self) -> Result<Option<(ColumnIndex, Reservation)>> {
        let ColumnChunk {
            column_index_offset,
            column_index_length,
            ..
        } = self.entry()?;
        self.read_index(
            Module::ColumnIndex,
            column_index_offset,
            column_index_length,
        )
    }

    fn read_offset_index(&self) -> Result<Option<(OffsetIndex, Reservation)>> {
        let ColumnChunk {
            offset_index_offset,
            offset_index_length,
            ..
        } = self.entry()?;
        self.read_index(
            Module::OffsetIndex,
            offset_index_offset,
            offset_index_length,
        )
    }

    /// Reads the Bloom filter as a plain file stores it: its header, then its bit set.
    pub fn bloom_filter_bytes(&self) -> Result<Option<Bytes>> {
        let range = self.bloom_filter_range()?;
        range.map(|range| self.read_bloom_filter(range)).transpose()
    }

    /// Where the Bloom filter lies. This reads its header, since old writers store no length.
    pub fn bloom_filter_range(&self) -> Result<Option<Range<u64>>> {
        let Some(offset @ 1..) = self.metadata()?.bloom_filter_offset else {
            return Ok(None);
        };
        self.locating(|| {
            let room = self.reader.data_end().cast_signed().saturating_sub(offset);
            let head = self.read_metadata(BLOOM_FILTER, offset, room.min(BLOOM_HEADER_GUESS))?;
            let start = offset.cast_unsigned();
            let size = if self.is_encrypted() {
                ChunkDecryptor::bloom_filter_size(&head).map_err(|error| error.at(start))?
            } else {
                let (header, size) = BloomFilterHeader::decode(&head)
                    .map_err(|error| Error::thrift(&error, start))?;
                u64::from(header.num_bytes.cast_unsigned()).saturating_add(size as u64)
            };
            Ok(Some(start..start.saturating_add(size)))
        })
    }

    /// Reads the filter in its [range](Self::bloom_filter_range).
    pub(crate) fn read_bloom_filter(&self, Range { start, end }: Range<u64>) -> Result<Bytes> {
        let size = end.saturating_sub(start).cast_signed();
        self.locating(|| {
            let chunk = [self.row_group, self.column.index()];
            self.reader
                .check_filters_overlap(chunk, size.cast_unsigned())?;
            let stored = self.read_metadata(BLOOM_FILTER, start.cast_signed(), size)?;
            let Some(decryptor) = self.decryptor()? else {
                return Ok(stored);
            };
            (decryptor.bloom_filter(&stored, self.reader.budget())).map_err(|error| error.at(start))
        })
    }

    pub(crate) fn nothing(&self, what: &'static str) -> Reservation {
        self.reader.budget().nothing(what)
    }

    fn reserve(&self, what: &'static str, size: usize) -> Result<Reservation> {
        self.locating(|| self.reader.budget().reserve(what, size))
    }

    /// The file that the chunk is in.
    pub fn file(&self) -> &Reader {
        &self.reader
    }

    /// The whole of the chunk's entry in the footer, as stored.
    pub fn entry(&self) -> Result<ColumnChunk> {
        self.locating(|| self.reader.entry(&self.flat))
    }

    /// The judge of this chunk's statistics, which also tells why it doubts one.
    pub fn trust(&self) -> Trust {
        let order = self.reader.column_order(&self.column);
        let has_dictionary = || self.lists_any(Encoding::is_dictionary);
        Trust::new(&self.column, order, self.reader.faults(), has_dictionary)
    }

    fn read_index<T: Thrift>(
        &self,
        module: Module,
        offset: Option<i64>,
        length: Option<i32>,
    ) -> Result<Option<(T, Reservation)>> {
        let (Some(offset), Some(length @ 1..)) = (offset, length) else {
            return Ok(None);
        };
        self.locating(|| {
            let what = module.name();
            let mut bytes = self.read_metadata(what, offset, length.into())?;
            if let Some(decryptor) = self.decryptor()? {
                let text = (decryptor.modules).decrypt(module, &bytes, self.reader.budget());
                bytes = text.map_err(|error| error.at(offset.cast_unsigned()))?;
            }
            let mut reservation = self.reader.budget().nothing(what);
            let index = reservation.parse(&mut 0, |allow| T::decode_within(&bytes, allow))?;
            let (index, _) =
                index.map_err(|error| Error::thrift(&error, offset.cast_unsigned()))?;
            Ok(Some((index, reservation)))
        })
    }

    fn read_metadata(&self, what: &'static str, offset: i64, size: i64) -> Result<Bytes> {
        self.check_readable()?;
        let range = self.check_range(what, offset, size)?;
        self.reader.check_indexes_overlap(size.cast_unsigned())?;
        self.reader.read_counted(what, range)
    }

    fn check_range(&self, what: &str, offset: i64, size: i64) -> Result<Range<u64>> {
        let (end, limit) = (offset.saturating_add(size), self.reader.data_end());
        match offset >= MAGIC.len() as i64 && size >= 0 && end.cast_unsigned() <= limit {
            true => Ok(offset.cast_unsigned()..end.cast_unsigned()),
            false => Err(corrupt!(
                "{what} at offset {offset} is not within the {limit} bytes of data"
            )),
        }
    }

    /// Adds this chunk's row group and column to the place of `error`.
    pub fn locate(&self, error: Error) -> Error {
        let error = error.in_encrypted_chunk(self.is_encrypted());
        error.in_row_group(self.row_group).in_column(&self.column)
    }

    fn locating<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error| self.locate(error))
    }
}
