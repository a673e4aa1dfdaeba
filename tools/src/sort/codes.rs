//! Byte arrays that repeat are held, spilled and merged as their numbers in a dictionary.
//!
//! Such a batch of a BYTE_ARRAY column has INT32 values. Once a dictionary is full, the batches
//! that follow hold the bytes.

use std::sync::Arc;

use bytemuck::cast_slice;
use parqodec::encodings::dictionary::Builder;
use parqodec::encodings::{Decoder, Encoder, ValueType};
use parqodec::schema::{Column, PhysicalType};
use parqodec::{Batch, BatchRef, Encoding, Result, Values, ValuesRef};

/// Values between two looks at the dictionary's size.
const STEP: usize = 1024;

/// The dictionary of one column.
#[derive(Debug)]
pub(super) enum Codes {
    /// The column has none.
    Plain,
    Open(Box<Builder>),
    Closed(Arc<Values>),
}

impl Codes {
    pub(super) fn new(column: &Column) -> Self {
        match column.physical_type() {
            PhysicalType::ByteArray => Self::Open(Builder::new(ValueType::ByteArray).into()),
            _ => Self::Plain,
        }
    }

    /// The numbers of `values`, unless the dictionary would pass `limit` bytes.
    pub(super) fn encode(
        &mut self,
        values: ValuesRef<'_>,
        limit: usize,
    ) -> Result<Option<Vec<u32>>> {
        if let ValuesRef::Dictionary { keys, entries } = values
            && entries.len() <= keys.len()
        {
            let Some(codes) = self.encode(entries.as_ref(), limit)? else {
                return Ok(None);
            };
            // A key without an entry is reported when the values are gathered.
            return Ok(keys
                .iter()
                .map(|&key| codes.get(key as usize).copied())
                .collect());
        }
        let mut codes = Vec::new();
        for start in (0..values.len()).step_by(STEP) {
            let has_room = self.memory_size() <= limit;
            let step = values.slice(start..values.len().min(start + STEP));
            match (&mut *self, step) {
                (Self::Open(builder), Some(step)) if has_room && step.plain_size() <= limit => {
                    codes.reserve(values.len() - start);
                    builder.insert(step, &mut codes)?;
                }
                _ => return self.close().map(|()| None),
            }
        }
        Ok((!matches!(self, Self::Plain)).then_some(codes))
    }

    /// Takes no more entries.
    pub(super) fn close(&mut self) -> Result<()> {
        if let Self::Open(builder) = self {
            // A writer knows values in a shared buffer by their place, without hashing them.
            let (mut page, mut entries) = (Vec::new(), Values::new(ValueType::ByteArray));
            let mut encoder = Encoder::new(Encoding::Plain, ValueType::ByteArray)?;
            encoder.write(builder.entries())?;
            encoder.finish(&mut page);
            Decoder::new(Encoding::Plain, ValueType::ByteArray, page.into())?
                .read(builder.entries().len(), &mut entries)?;
            *self = Self::Closed(entries.into());
        }
        Ok(())
    }

    /// With the tables that find an entry.
    pub(super) fn memory_size(&self) -> usize {
        match self {
            Self::Plain => 0,
            Self::Open(builder) => {
                let count = builder.entries().len();
                builder.entries().allocated() + 32 * count + 640 * count.min(512)
            }
            Self::Closed(entries) => entries.memory_size(),
        }
    }

    pub(super) fn is_coded(&self, batch: &Batch) -> bool {
        !matches!(self, Self::Plain) && matches!(batch.values, Values::Int32(_))
    }

    /// `batch` with the values that its numbers stand for.
    pub(super) fn view<'a>(&'a self, batch: &'a Batch) -> BatchRef<'a> {
        let (codes, entries) = match (&batch.values, self) {
            (Values::Int32(codes), Self::Open(builder)) => (codes, builder.entries()),
            (Values::Int32(codes), Self::Closed(entries)) => (codes, &**entries),
            _ => return batch.as_ref(),
        };
        let keys = cast_slice(codes);
        BatchRef {
            values: ValuesRef::Dictionary { keys, entries },
            ..batch.as_ref()
        }
    }

    /// The same for a batch that leaves the sort, once the dictionary is closed.
    pub(super) fn release(&self, batch: &mut Batch) {
        if let (Values::Int32(codes), Self::Closed(entries)) = (&batch.values, self) {
            let (keys, entries) = (cast_slice(codes).to_vec(), entries.clone());
            batch.values = Values::Dictionary { keys, entries };
        }
    }
}
