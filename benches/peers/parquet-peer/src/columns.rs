//! The column reader and writer, which deal in values plus levels.

use std::hint::black_box;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Type;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{self, AsBytes, DataType};
use parquet::file::metadata::ParquetMetaData;
use parquet::file::properties::{ReaderProperties, ReaderPropertiesPtr};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::TypePtr;

use crate::{Layout, Result, Selection, Statistics, open_footer};

/// Calls a method of [`ColumnFile`] with the type of the column as its parameter.
macro_rules! typed {
    ($file:ident.$method:ident($column:expr, $($argument:expr),*)) => {
        match $file.footer.file_metadata().schema_descr().columns()[$column].physical_type() {
            Type::BOOLEAN => $file.$method::<data_type::BoolType>($column, $($argument),*),
            Type::INT32 => $file.$method::<data_type::Int32Type>($column, $($argument),*),
            Type::INT64 => $file.$method::<data_type::Int64Type>($column, $($argument),*),
            Type::INT96 => $file.$method::<data_type::Int96Type>($column, $($argument),*),
            Type::FLOAT => $file.$method::<data_type::FloatType>($column, $($argument),*),
            Type::DOUBLE => $file.$method::<data_type::DoubleType>($column, $($argument),*),
            Type::BYTE_ARRAY => $file.$method::<data_type::ByteArrayType>($column, $($argument),*),
            Type::FIXED_LEN_BYTE_ARRAY => {
                $file.$method::<data_type::FixedLenByteArrayType>($column, $($argument),*)
            }
        }
    };
}

/// A column in a form that two implementations can be compared in.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Dump {
    pub repetition: Vec<i16>,
    pub definition: Vec<i16>,
    lengths: Vec<usize>,
    bytes: Vec<u8>,
}

impl Dump {
    /// Adds a value, as its little-endian bytes.
    pub fn push(&mut self, value: &[u8]) {
        self.lengths.push(value.len());
        self.bytes.extend_from_slice(value);
    }
}

#[derive(Default)]
struct Batch<V> {
    values: Vec<V>,
    repetition: Vec<i16>,
    definition: Vec<i16>,
}

impl<V> Batch<V> {
    fn clear(&mut self) {
        self.values.clear();
        self.repetition.clear();
        self.definition.clear();
    }
}

/// An open file.
pub struct ColumnFile {
    bytes: Arc<Bytes>,
    footer: ParquetMetaData,
    properties: ReaderPropertiesPtr,
}

impl ColumnFile {
    /// Decodes the footer.
    pub fn open(file: &Bytes) -> Result<Self> {
        Ok(Self {
            bytes: Arc::new(file.clone()),
            footer: open_footer(file, Statistics::Skip)?,
            properties: Arc::new(ReaderProperties::builder().build()),
        })
    }

    /// Decodes `selection` into reused buffers. Returns the rows read, summed over the columns.
    pub fn read(&self, selection: &Selection, batch_rows: usize) -> Result<usize> {
        let read = |&column: &usize| typed!(self.read_as(column, &selection.rows, batch_rows));
        selection.columns.iter().map(read).sum()
    }

    /// The values and levels of `rows` in one column.
    pub fn dump(&self, column: usize, rows: &[Range<usize>]) -> Result<Dump> {
        typed!(self.dump_as(column, rows))
    }

    fn read_as<T: DataType>(
        &self,
        column: usize,
        rows: &[Range<usize>],
        batch_rows: usize,
    ) -> Result<usize> {
        self.visit::<T>(column, rows, batch_rows, |batch, _| {
            black_box(batch).clear()
        })
    }

    fn dump_as<T: DataType>(&self, column: usize, rows: &[Range<usize>]) -> Result<Dump> {
        let mut dump = Dump::default();
        self.visit::<T>(column, rows, 4096, |batch, _| {
            dump.repetition.append(&mut batch.repetition);
            dump.definition.append(&mut batch.definition);
            batch
                .values
                .drain(..)
                .for_each(|value| dump.push(value.as_bytes()));
        })?;
        Ok(dump)
    }

    /// Cuts a column into the batches of each row group of `layout`.
    fn load_as<T: DataType>(&self, column: usize, layout: &Layout) -> Result<Box<dyn Loaded>> {
        let total = usize::try_from(self.footer.file_metadata().num_rows())?;
        let cut = |rows: Range<usize>, step: usize| {
            let end = rows.end;
            rows.step_by(step)
                .map(move |start| start..end.min(start + step))
        };
        let ranges: Vec<_> = cut(0..total, layout.row_group_rows)
            .flat_map(|group| cut(group, layout.batch_rows.unwrap_or(total)))
            .collect();
        let mut groups = Groups::<T>(Vec::new());
        groups
            .0
            .resize_with(total.div_ceil(layout.row_group_rows), Vec::new);
        self.visit::<T>(column, &ranges, total, |batch, first_row| {
            groups.0[first_row / layout.row_group_rows].push(std::mem::take(batch));
        })?;
        Ok(Box::new(groups))
    }

    /// Hands each batch and its first row to `consume`, which must empty it.
    fn visit<T: DataType>(
        &self,
        column: usize,
        rows: &[Range<usize>],
        batch_rows: usize,
        mut consume: impl FnMut(&mut Batch<T::T>, usize),
    ) -> Result<usize> {
        let mut batch = Batch::default();
        let (mut group_start, mut total) = (0, 0);
        for group in self.footer.row_groups() {
            let group_end = group_start + usize::try_from(group.num_rows())?;
            let chunk = group.column(column);
            let pages = SerializedPageReader::new_with_properties(
                self.bytes.clone(),
                chunk,
                group_end - group_start,
                None,
                self.properties.clone(),
            )?;
            let mut reader = ColumnReaderImpl::<T>::new(chunk.column_descr_ptr(), Box::new(pages));
            let mut at = group_start;
            let ahead = &rows[rows.partition_point(|range| range.end <= group_start)..];
            for range in ahead.iter().take_while(|range| range.start < group_end) {
                if range.start > at {
                    at += reader.skip_records(range.start - at)?;
                }
                let end = range.end.min(group_end);
                for first_row in (at..end).step_by(batch_rows) {
                    let (read, ..) = reader.read_records(
                        batch_rows.min(end - first_row),
                        Some(&mut batch.definition),
                        Some(&mut batch.repetition),
                        &mut batch.values,
                    )?;
                    total += read;
                    consume(&mut batch, first_row);
                }
                at = end;
            }
            group_start = group_end;
        }
        Ok(total)
    }
}

/// A decoded column of any type.
trait Loaded {
    fn write(&self, row_group: usize, writer: &mut SerializedColumnWriter<'_>) -> Result<()>;
}

struct Groups<T: DataType>(Vec<Vec<Batch<T::T>>>);

impl<T: DataType> Loaded for Groups<T> {
    fn write(&self, row_group: usize, writer: &mut SerializedColumnWriter<'_>) -> Result<()> {
        for batch in &self.0[row_group] {
            let [definition, repetition] = [&batch.definition, &batch.repetition]
                .map(|levels| (!levels.is_empty()).then_some(&levels[..]));
            writer
                .typed::<T>()
                .write_batch(&batch.values, definition, repetition)?;
        }
        Ok(())
    }
}

/// A file decoded into values and levels.
pub struct ColumnTable {
    schema: TypePtr,
    columns: Vec<Box<dyn Loaded>>,
    row_groups: usize,
    layout: Layout,
}

impl ColumnTable {
    /// Decodes all of `file`.
    pub fn load(file: &Bytes, layout: Layout) -> Result<Self> {
        let file = ColumnFile::open(file)?;
        let metadata = file.footer.file_metadata();
        let columns = (0..metadata.schema_descr().num_columns())
            .map(|column| typed!(file.load_as(column, &layout)));
        Ok(Self {
            schema: metadata.schema_descr().root_schema_ptr(),
            columns: columns.collect::<Result<_>>()?,
            row_groups: usize::try_from(metadata.num_rows())?.div_ceil(layout.row_group_rows),
            layout,
        })
    }

    /// Appends a whole file to `sink`.
    pub fn write(&self, sink: &mut Vec<u8>) -> Result<()> {
        let properties = Arc::new(self.layout.properties()?);
        let mut file = SerializedFileWriter::new(sink, self.schema.clone(), properties)?;
        for index in 0..self.row_groups {
            let mut group = file.next_row_group()?;
            for column in &self.columns {
                let mut writer = group.next_column()?.expect("the schema has this column");
                column.write(index, &mut writer)?;
                writer.close()?;
            }
            group.close()?;
        }
        file.close().map(drop)
    }
}
