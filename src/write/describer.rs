use std::mem;

use super::bloom::FilterBuilder;
use super::chunk::offset_index;
use super::domain::Domain;
use super::{ColumnOptions, EncodedChunk, StatisticsLevel};
use crate::bloom_filter::check_rate;
use crate::encodings::levels;
use crate::error::invalid;
use crate::schema::PhysicalType;
use crate::statistics::{Collector, PageFacts};
use crate::{BatchRef, Result, ValuesRef, mapping};

/// Gives a chunk of raw pages new statistics, a page index and a Bloom filter, from its decoded
/// rows. The pages stay as they are.
///
/// ```
/// # use parqodec::{pages::*, *};
/// # let schema = "message m { required int32 n; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # writer.write(&[BatchRef::new(&[7, 3, 5])])?;
/// # let chunk = Reader::from_bytes(writer.finish()?)?.chunk(0, "n")?;
/// let mut builder = ChunkBuilder::new(chunk.column(), chunk.codec()?)?;
/// for page in chunk.pages()? {
///     let page = page?;
///     builder.push(&page.header, &page.body, None)?;
/// }
/// let wanted = ColumnOptions::new().statistics(StatisticsLevel::All).bloom_filter(0.01);
/// let mut describer = Describer::new(builder.finish(chunk.rows()), wanted)?;
/// let (mut reader, mut batch) = (chunk.reader(), Batch::new());
/// while reader.read(1024, &mut batch)? > 0 {
///     describer = describer.observe(&batch)?;
/// }
/// let copy = describer.finish()?;
/// assert!(copy.column_index.is_some() && copy.bloom_filter.is_some());
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Describer {
    chunk: EncodedChunk,
    level: Option<StatisticsLevel>,
    statistics: Collector,
    filter: Option<FilterBuilder>,
    domain: Domain,
    /// The data page being observed, and its position.
    page: PageFacts,
    index: usize,
    rows: u64,
    pages_start_rows: bool,
}

impl Describer {
    /// Of `options`, only the statistics, their order and the Bloom filter count. What they leave
    /// unset stays as it is in `chunk`. Any level of statistics comes with an offset index.
    pub fn new(chunk: EncodedChunk, options: ColumnOptions) -> Result<Self> {
        let (column, rate) = (&chunk.column, options.bloom_filter.map(f64::from_bits));
        rate.map_or(Ok(()), check_rate)?;
        let rate = rate.filter(|_| column.physical_type() != PhysicalType::Boolean);
        Ok(Self {
            level: options.statistics,
            statistics: Collector::new(column, &options.orders.of(column)),
            filter: rate.map(|rate| FilterBuilder::new(rate, true)),
            domain: Domain::of(column),
            page: PageFacts::default(),
            index: 0,
            rows: 0,
            pages_start_rows: true,
            chunk,
        })
    }

    /// Takes the next values and levels that the pages hold. They must not be dictionary keys.
    pub fn observe<'a>(mut self, batch: impl Into<BatchRef<'a>>) -> Result<Self> {
        match self.divide(batch.into()) {
            Ok(()) => Ok(self),
            Err(error) => Err(error.in_column(&self.chunk.column)),
        }
    }

    /// Cuts `batch` where the pages end.
    fn divide(&mut self, batch: BatchRef<'_>) -> Result<()> {
        let (column, entries) = (&self.chunk.column, batch.entries());
        let max = column.max_definition_level();
        let fits = |levels: &[u8], max| levels.len() == if max > 0 { entries } else { 0 };
        if batch.values.value_type() != mapping::value_type(column)
            || matches!(batch.values, ValuesRef::Dictionary { .. })
            || !fits(batch.repetition, column.max_repetition_level())
            || !fits(batch.definition, max)
        {
            return Err(invalid!("the batch lacks the column's values or levels"));
        }
        let (mut entry, mut value) = (0, 0);
        while entry < entries {
            let Some(&(_, size)) = self.chunk.data_pages.get(self.index) else {
                return Err(invalid!("the rows have more values than the pages"));
            };
            let count = (entries - entry).min(size - self.page.entries);
            let [repetition, definition] = [batch.repetition, batch.definition]
                .map(|levels| levels.get(entry..entry + count).unwrap_or_default());
            let defined = match max {
                0 => count,
                _ => levels::count(definition, max),
            };
            let values = (batch.values.slice(value..value + defined))
                .ok_or_else(|| invalid!("the batch has fewer values than its levels say"))?;
            self.add(BatchRef {
                values,
                repetition,
                definition,
            })?;
            if self.page.entries == size {
                self.finish_page();
            }
            (entry, value) = (entry + count, value + defined);
        }
        Ok(())
    }

    fn add(&mut self, piece: BatchRef<'_>) -> Result<()> {
        let (page, values) = (&mut self.page, piece.values);
        let continues_row = piece.repetition.first().is_some_and(|&level| level > 0);
        self.pages_start_rows &= page.entries > 0 || !continues_row;
        page.rows += piece.rows();
        page.entries += piece.entries();
        if let Some(filter) = &mut self.filter {
            filter.insert(values);
        }
        if let Some(StatisticsLevel::All | StatisticsLevel::Chunk) = self.level {
            // Bounds mean nothing for values outside the type.
            self.domain.check(values, &self.chunk.column)?;
            page.values += values.len();
            page.plain_size += values.plain_size();
            if let Some(order) = self.statistics.order {
                page.nans += page.extremes.observe(order, values);
            }
            self.statistics.observe(values, page)?;
            self.statistics
                .count_levels([piece.repetition, piece.definition]);
        }
        Ok(())
    }

    fn finish_page(&mut self) {
        let page = mem::take(&mut self.page);
        if let Some(StatisticsLevel::All | StatisticsLevel::Chunk) = self.level {
            self.statistics.add_page(&page, [&[], &[]]);
        }
        self.chunk.data_pages[self.index].0.first_row_index = self.rows.cast_signed();
        self.pages_start_rows &= page.rows > 0;
        self.rows += page.rows as u64;
        self.index += 1;
    }

    /// Returns the chunk, once all its rows have been observed. If one of its pages does not start
    /// a row, it gets no page index.
    pub fn finish(mut self) -> Result<EncodedChunk> {
        let mut chunk = self.chunk;
        let missed = &chunk.data_pages[self.index..];
        if self.rows != chunk.rows || missed.iter().any(|&(_, entries)| entries > 0) {
            let error = invalid!("the rows are not the {} of the pages", chunk.rows);
            return Err(error.in_column(&chunk.column));
        }
        if let Some(filter) = &mut self.filter {
            chunk.bloom_filter = Some(filter.finish().encode().into());
        }
        if let Some(level) = self.level {
            let can_be_indexed = self.pages_start_rows && missed.is_empty();
            chunk.offset_index = can_be_indexed.then(|| offset_index(&chunk.data_pages));
            chunk.set_statistics(self.statistics.finish(), level);
        }
        Ok(chunk)
    }
}
