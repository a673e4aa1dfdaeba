//! Byte arrays that repeat are held, spilled and merged as their numbers in a dictionary.
//!
//! Such a batch of a BYTE_ARRAY column has INT32 values. Once a dictionary is full, the batches
//! that follow hold the bytes.

use std::mem;
use std::sync::Arc;

use bytemuck::cast_slice;
use parqodec::encodings::dictionary::Builder;
use parqodec::encodings::{Decoder, Encoder, ValueType};
use parqodec::schema::{Column, PhysicalType};
use parqodec::{Encoding, Result, Values, ValuesRef};

/// Values between two looks at the dictionary's size.
const STEP: usize = 1024;
/// The bytes past which a dictionary grows only if its values repeat.
const ON_TRUST: usize = 4 << 20;

/// The dictionary of one column.
#[derive(Debug)]
pub(super) enum Codes {
    /// The column has none.
    Plain,
    /// With the number of values that it has coded.
    Open(Box<Builder>, usize),
    Closed(Arc<Values>),
}

impl Codes {
    pub(super) fn new(column: &Column) -> Self {
        match column.physical_type() {
            PhysicalType::ByteArray => Self::Open(Builder::new(ValueType::ByteArray).into(), 0),
            _ => Self::Plain,
        }
    }

    /// Appends `values` to `out`, as numbers while it has those and the dictionary has room.
    pub(super) fn append(
        &mut self,
        values: ValuesRef<'_>,
        limit: usize,
        out: &mut Values,
    ) -> Result<()> {
        if let (Some(codes), Values::Int32(out)) = (self.encode(values, limit)?, &mut *out) {
            out.extend_from_slice(cast_slice(&codes));
            return Ok(());
        }
        if let ValuesRef::Dictionary { .. } = self.view(out) {
            let coded = mem::replace(out, Values::new(ValueType::ByteArray));
            out.extend(self.view(&coded))?;
        }
        Ok(out.extend(values)?)
    }

    /// The numbers of `values`, unless the dictionary would pass `limit` bytes.
    fn encode(&mut self, values: ValuesRef<'_>, limit: usize) -> Result<Option<Vec<u32>>> {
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
            let size = self.memory_size();
            let step = values.slice(start..values.len().min(start + STEP));
            match (&mut *self, step) {
                (Self::Open(builder, seen), Some(step))
                    if size.max(step.plain_size()) <= limit
                        && (size <= ON_TRUST || builder.entries().len() < *seen / 8 * 7) =>
                {
                    *seen += step.len();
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
        if let Self::Open(builder, _) = self {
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
            Self::Open(builder, _) => {
                let count = builder.entries().len();
                builder.entries().allocated() + 32 * count + 640 * count.min(512)
            }
            Self::Closed(entries) => entries.memory_size(),
        }
    }

    /// `values`, or what they stand for if they are numbers.
    pub(super) fn view<'a>(&'a self, values: &'a Values) -> ValuesRef<'a> {
        let (codes, entries) = match (values, self) {
            (Values::Int32(codes), Self::Open(builder, _)) => (codes, builder.entries()),
            (Values::Int32(codes), Self::Closed(entries)) => (codes, &**entries),
            _ => return values.as_ref(),
        };
        let keys = cast_slice(codes);
        ValuesRef::Dictionary { keys, entries }
    }

    /// The same for values that leave the sort, once the dictionary is closed.
    pub(super) fn release(&self, values: &mut Values) {
        if let (Values::Int32(codes), Self::Closed(entries)) = (&*values, self) {
            let (keys, entries) = (cast_slice(codes).to_vec(), entries.clone());
            *values = Values::Dictionary { keys, entries };
        }
    }
}
