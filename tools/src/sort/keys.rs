//! The keys of a row as bytes that compare as the rows do. No row's bytes start another's.

use std::collections::HashSet;

use parqodec::format::{ColumnOrder, SortingColumn};
use parqodec::schema::{Column, PhysicalType};
use parqodec::statistics::Order;
use parqodec::{Error, Result, Schema, Value, ValuesRef};
use parqodec_records::flow::RowIndex;

use super::options::SortKey;

/// The order to sort `column` in, if it has one.
pub(super) fn order(column: &Column) -> Option<Order> {
    match column.physical_type() {
        PhysicalType::Int96 => Some(Order::Int96Timestamp),
        _ => Order::of(column),
    }
}

#[derive(Clone, Debug)]
struct Key {
    sorting: SortingColumn,
    order: Order,
    /// Whether floats are in IEEE 754 total order.
    is_total: bool,
    is_nullable: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Keys(Vec<Key>);

impl Keys {
    /// `stated` has the order of each column in the output, or is empty.
    pub(super) fn new(schema: &Schema, keys: &[SortKey], stated: &[ColumnOrder]) -> Result<Self> {
        let (mut resolved, mut seen) = (Vec::new(), HashSet::new());
        for key in keys {
            let sorting = key.resolve(schema)?;
            let column = schema.find(sorting.column_idx as usize)?;
            if !seen.insert(column.index()) {
                let path = column.path();
                return Err(Error::invalid_input(format_args!(
                    "{path} is given twice to sort by"
                )));
            }
            resolved.extend(order(column).map(|order| Key {
                sorting,
                order,
                is_total: key.is_exact
                    || stated.get(column.index()) == Some(&ColumnOrder::Ieee754TotalOrder),
                is_nullable: column.max_definition_level() > 0,
            }));
        }
        match resolved.is_empty() {
            true => Err(Error::invalid_input("there is no column to sort by")),
            false => Ok(Self(resolved)),
        }
    }

    pub(super) fn sorting_columns(&self) -> Vec<SortingColumn> {
        Vec::from_iter(self.0.iter().map(|key| key.sorting.clone()))
    }

    /// The indices of their columns, the foremost first.
    pub(super) fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|key| key.sorting.column_idx as usize)
    }

    /// The bytes of each of `rows`, from the values of those [`columns`](Self::columns).
    pub(super) fn encode(
        &self,
        columns: &[(ValuesRef<'_>, RowIndex)],
        rows: &[usize],
    ) -> Result<KeyBytes> {
        let mut out = KeyBytes::default();
        out.bytes.reserve(16 * rows.len());
        out.ends.reserve(rows.len());
        for &row in rows {
            for (key, (values, index)) in self.0.iter().zip(columns) {
                let at = index.values(row).and_then(|mut range| range.next());
                key.append(at.and_then(|at| values.get(at)), &mut out.bytes);
            }
            out.ends.push(out.bytes.len() as u32);
        }
        if u32::try_from(out.bytes.len()).is_err() {
            let cause = format!("the sort key of a row takes {} bytes", out.bytes.len());
            return Err(Error::limit_exceeded(cause));
        }
        Ok(out)
    }
}

impl Key {
    #[inline]
    fn append(&self, value: Option<Value<'_>>, out: &mut Vec<u8>) {
        if self.is_nullable {
            out.push(u8::from(value.is_some() == self.sorting.nulls_first));
        }
        let Some(value) = value else { return };
        let start = out.len();
        match (value, self.order) {
            (Value::Boolean(value), _) => out.push(value.into()),
            (Value::Int32(value), Order::UInt32) => out.extend(value.to_be_bytes()),
            (Value::Int32(value), _) => out.extend((value ^ i32::MIN).to_be_bytes()),
            (Value::Int64(value), Order::UInt64) => out.extend(value.to_be_bytes()),
            (Value::Int64(value), _) => out.extend((value ^ i64::MIN).to_be_bytes()),
            (Value::Int96(mut value), _) => {
                // The day and then the nanoseconds, both signed.
                value.reverse();
                value[0] ^= 0x80;
                value[4] ^= 0x80;
                out.extend(value);
            }
            (Value::Float(value), _) => {
                let bits = u64::from(value.to_bits()) << 32;
                out.extend(&self.rank(bits, value.is_nan())[..4]);
            }
            (Value::Double(value), _) => out.extend(self.rank(value.to_bits(), value.is_nan())),
            (Value::Bytes(&[low, high]), Order::Float16) => {
                let value = parqodec_records::f16::from_le_bytes([low, high]);
                out.extend(&self.rank(u64::from(value.to_bits()) << 48, value.is_nan())[..2]);
            }
            (Value::Bytes(value), Order::Decimal) => append_decimal(value, out),
            (Value::Bytes(value), _) => append_bytes(value, out),
        }
        if self.sorting.descending {
            out[start..].iter_mut().for_each(|byte| *byte = !*byte);
        }
    }

    /// For a float whose `bits` are at the top.
    fn rank(&self, bits: u64, is_nan: bool) -> [u8; 8] {
        const SIGN: u64 = 1 << 63;
        match bits {
            _ if is_nan && !self.is_total => u64::MAX,
            SIGN if !self.is_total => SIGN,
            SIGN.. => !bits,
            _ => bits | SIGN,
        }
        .to_be_bytes()
    }
}

/// The number of significant bytes, negative for a negative number, and then those bytes.
fn append_decimal(value: &[u8], out: &mut Vec<u8>) {
    let is_negative = value.first().is_some_and(|&byte| byte >= 0x80);
    let fill = if is_negative { 0xff } else { 0 };
    let digits = &value[value.iter().take_while(|&&byte| byte == fill).count()..];
    let length = digits.len() as i32;
    out.extend((if is_negative { !length } else { length } ^ i32::MIN).to_be_bytes());
    out.extend_from_slice(digits);
}

/// Two zeros end the value, so a 1 follows each zero in it.
fn append_bytes(value: &[u8], out: &mut Vec<u8>) {
    // Without an early exit, this is vectorised.
    if value.iter().fold(false, |any, &byte| any | (byte == 0)) {
        for &byte in value {
            out.push(byte);
            out.extend((byte == 0).then_some(1));
        }
    } else {
        out.extend_from_slice(value);
    }
    out.extend([0, 0]);
}

/// Encoded keys, back to back.
#[derive(Debug)]
pub(super) struct KeyBytes {
    pub(super) bytes: Vec<u8>,
    /// After a 0.
    pub(super) ends: Vec<u32>,
}

impl Default for KeyBytes {
    fn default() -> Self {
        let (bytes, ends) = (Vec::new(), vec![0]);
        Self { bytes, ends }
    }
}

impl KeyBytes {
    #[inline]
    pub(super) fn push(&mut self, key: &[u8]) {
        self.bytes.extend_from_slice(key);
        self.ends.push(self.bytes.len() as u32);
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len() - 1
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.ends[index] as usize..self.ends[index + 1] as usize]
    }

    /// Eight bytes of a key from `depth` on, with zeros past its end.
    #[inline]
    pub(super) fn word(&self, index: usize, depth: usize) -> u64 {
        let (start, end) = (
            self.ends[index] as usize + depth,
            self.ends[index + 1] as usize,
        );
        let word = self.bytes[start..]
            .first_chunk()
            .copied()
            .unwrap_or_else(|| {
                let mut word = [0; 8];
                word[..end - start].copy_from_slice(&self.bytes[start..end]);
                word
            });
        let surplus = u64::MAX.checked_shr(8 * (end - start).min(8) as u32);
        u64::from_be_bytes(word) & !surplus.unwrap_or(0)
    }

    /// The number of keys, which must be sorted, that `is_before` holds for.
    pub(super) fn partition_point(&self, is_before: impl Fn(&[u8]) -> bool) -> usize {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            match is_before(self.get(middle)) {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        low
    }
}
