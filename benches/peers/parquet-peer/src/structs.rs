//! Structs through `parquet_derive`, and through `serde_arrow` with the Arrow reader and writer.

use std::collections::BTreeMap;
use std::hint::black_box;

use arrow_array::RecordBatchReader;
use arrow_schema::SchemaRef;
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::record::{RecordReader, RecordWriter};
use parquet_derive::{ParquetRecordReader, ParquetRecordWriter};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::arrow::open;
use crate::{Layout, Result, Strings};

/// Declares the structs of the comparison with the derives for flat ones, and those for all.
#[macro_export]
macro_rules! declare_structs {
    (flat: $($flat:path),*; all: $($all:path),*) => {
        #[derive(Clone, Debug, PartialEq, $($flat,)* $($all),*)]
        pub struct Numbers {
            pub order: i64,
            pub part: i64,
            pub supplier: i64,
            pub line: i32,
            pub quantity: f64,
            pub price: f64,
            pub discount: f64,
            pub tax: f64,
            pub shipped: i32,
            pub committed: i32,
            pub received: i32,
        }

        #[derive(Clone, Debug, PartialEq, $($flat,)* $($all),*)]
        pub struct Line {
            pub order: i64,
            pub part: i64,
            pub supplier: i64,
            pub line: i32,
            pub quantity: f64,
            pub price: f64,
            pub discount: f64,
            pub tax: f64,
            pub return_flag: String,
            pub status: String,
            pub shipped: i32,
            pub committed: i32,
            pub received: i32,
            pub instructions: String,
            pub mode: String,
            pub comment: String,
        }

        #[derive(Clone, Debug, PartialEq, $($all),*)]
        pub struct Event {
            pub id: Option<i64>,
            pub items: Option<Vec<Option<Item>>>,
            pub tags: Option<BTreeMap<String, Option<String>>>,
            pub matrix: Option<Vec<Option<Vec<Option<i32>>>>>,
            pub embedding: Option<Vec<Option<f32>>>,
        }

        #[derive(Clone, Debug, PartialEq, $($all),*)]
        pub struct Item {
            pub sku: Option<String>,
            pub quantity: Option<i32>,
            pub price: Option<f64>,
        }
    };
}
declare_structs!(flat: ParquetRecordReader, ParquetRecordWriter; all: Serialize, Deserialize);

/// One of those structs.
#[derive(Clone, Copy, Debug)]
pub enum Struct {
    Numbers,
    Line,
    Event,
}

/// Structs in memory. A read makes every row, batch by batch, and returns their number.
pub trait Structs {
    /// Whether `parquet_derive` takes the struct.
    fn is_flat(&self) -> bool;
    fn read_derive(&mut self, file: &Bytes) -> Result<usize>;
    fn write_derive(&self, layout: Layout, sink: &mut Vec<u8>) -> Result<()>;
    fn read_serde(&self, file: &Bytes, batch_rows: usize) -> Result<usize>;
    fn write_serde(&self, layout: Layout, batch_rows: usize, sink: &mut Vec<u8>) -> Result<()>;
    /// Whether both readers find these rows in `file`.
    fn are_in(&self, file: &Bytes) -> Result<bool>;
}

impl Struct {
    /// Reads all of `file`.
    pub fn load(self, file: &Bytes) -> Result<Box<dyn Structs>> {
        Ok(match self {
            Self::Numbers => Box::new(Table::<Numbers>::load(file, Some(Derived::new()))?),
            Self::Line => Box::new(Table::<Line>::load(file, Some(Derived::new()))?),
            Self::Event => Box::new(Table::<Event>::load(file, None)?),
        })
    }
}

struct Table<T> {
    rows: Vec<T>,
    schema: SchemaRef,
    derived: Option<Derived<T>>,
    /// Kept between reads, so that they do not pay for its page faults.
    row_group: Vec<T>,
}

type Consumer<'a, T> = &'a mut dyn FnMut(&mut Vec<T>);

struct Derived<T> {
    read: fn(&Bytes, &mut Vec<T>, Consumer<'_, T>) -> Result<()>,
    write: fn(&[T], Layout, &mut Vec<u8>) -> Result<()>,
}

impl<T> Derived<T>
where
    Vec<T>: RecordReader<T>,
    for<'a> &'a [T]: RecordWriter<T>,
{
    fn new() -> Self {
        Self {
            read: |file, rows, consume| {
                let reader = SerializedFileReader::new(file.clone())?;
                for index in 0..reader.num_row_groups() {
                    let mut group = reader.get_row_group(index)?;
                    let count = usize::try_from(group.metadata().num_rows())?;
                    rows.read_from_row_group(&mut *group, count)?;
                    consume(rows);
                    rows.clear();
                }
                Ok(())
            },
            write: |rows, layout, sink| {
                let properties = layout.properties()?.into();
                let mut writer = SerializedFileWriter::new(sink, rows.schema()?, properties)?;
                for rows in rows.chunks(layout.row_group_rows) {
                    let mut group = writer.next_row_group()?;
                    rows.write_to_row_group(&mut group)?;
                    group.close()?;
                }
                writer.close().map(drop)
            },
        }
    }
}

fn external(error: serde_arrow::Error) -> ParquetError {
    ParquetError::External(error.into())
}

fn read_serde<T: DeserializeOwned>(
    file: &Bytes,
    batch_rows: usize,
    consume: Consumer<'_, T>,
) -> Result<SchemaRef> {
    let reader = open(file, Strings::Offsets)?
        .with_batch_size(batch_rows)
        .build()?;
    let schema = reader.schema();
    for batch in reader {
        consume(&mut serde_arrow::from_record_batch(&batch?).map_err(external)?);
    }
    Ok(schema)
}

impl<T: DeserializeOwned> Table<T> {
    fn load(file: &Bytes, derived: Option<Derived<T>>) -> Result<Self> {
        let mut rows = Vec::new();
        Ok(Self {
            schema: read_serde(file, 4096, &mut |batch| rows.append(batch))?,
            rows,
            derived,
            row_group: Vec::new(),
        })
    }
}

fn nested() -> ParquetError {
    ParquetError::NYI("parquet_derive takes only flat structs".into())
}

impl<T: PartialEq + Serialize + DeserializeOwned> Structs for Table<T> {
    fn is_flat(&self) -> bool {
        self.derived.is_some()
    }

    fn read_derive(&mut self, file: &Bytes) -> Result<usize> {
        let (read, mut count) = (self.derived.as_ref().ok_or_else(nested)?.read, 0);
        read(file, &mut self.row_group, &mut |rows| {
            count += black_box(rows).len()
        })?;
        Ok(count)
    }

    fn write_derive(&self, layout: Layout, sink: &mut Vec<u8>) -> Result<()> {
        (self.derived.as_ref().ok_or_else(nested)?.write)(&self.rows, layout, sink)
    }

    fn read_serde(&self, file: &Bytes, batch_rows: usize) -> Result<usize> {
        let mut count = 0;
        read_serde::<T>(file, batch_rows, &mut |rows| count += black_box(rows).len())?;
        Ok(count)
    }

    fn write_serde(&self, layout: Layout, batch_rows: usize, sink: &mut Vec<u8>) -> Result<()> {
        let properties = Some(layout.properties()?);
        let mut writer = ArrowWriter::try_new(sink, self.schema.clone(), properties)?;
        for rows in self.rows.chunks(batch_rows) {
            let batch = serde_arrow::to_record_batch(self.schema.fields(), &rows);
            writer.write(&batch.map_err(external)?)?;
        }
        writer.close().map(drop)
    }

    fn are_in(&self, file: &Bytes) -> Result<bool> {
        let mut found = Vec::new();
        if let Some(derived) = &self.derived {
            (derived.read)(file, &mut Vec::new(), &mut |rows| found.append(rows))?;
        }
        let is_derived_equal = self.derived.is_none() || found == self.rows;
        Ok(is_derived_equal && Self::load(file, None)?.rows == self.rows)
    }
}
