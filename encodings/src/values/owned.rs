use std::sync::Arc;

use bitvec::slice::BitSlice;
use bitvec::vec::BitVec;
use bytemuck::{Pod, cast_slice_mut};

use crate::Word;
use crate::kernels::{self, Lane};
use crate::{ByteArrays, Error, FixedArrays, Result, Value, ValueType, ValuesRef, bits};

/// The values of a column. They are dense: a null takes no slot.
///
/// ```
/// use parqodec_encodings::Values;
///
/// let values = Values::Int64(vec![3, 4]);
/// assert_eq!(values.as_int64()?, [3, 4]);
/// assert_eq!(values.as_double().unwrap_err().to_string(), "expected DOUBLE values, found INT64");
/// # Ok::<(), parqodec_encodings::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// BOOLEAN, in Arrow's bit order.
    Boolean(BitVec<Word>),
    /// INT32.
    Int32(Vec<i32>),
    /// INT64.
    Int64(Vec<i64>),
    /// INT96, as stored.
    Int96(Vec<[u8; 12]>),
    /// FLOAT.
    Float(Vec<f32>),
    /// DOUBLE.
    Double(Vec<f64>),
    /// BYTE_ARRAY.
    ByteArray(ByteArrays),
    /// FIXED_LEN_BYTE_ARRAY.
    Fixed(FixedArrays),
    /// Values of any type as positions in a dictionary. Decoders give these only on request.
    Dictionary {
        /// For each value, its index in `entries`.
        keys: Vec<u32>,
        /// The dictionary. It may hold a value twice, and values that no key refers to.
        entries: Arc<Values>,
    },
}

macro_rules! accessors {
    ($($name:ident: $variant:ident -> $values:ty, $expected:expr;)*) => {$(
        #[doc = concat!("The values, if they are [`", stringify!($variant), "`](Self::", stringify!($variant), ").")]
        pub fn $name(&self) -> Result<&$values> {
            match self {
                Self::$variant(values) => Ok(values),
                Self::Dictionary { .. } => Err(Error::Keys),
                _ => Err($expected.mismatch(self.value_type())),
            }
        }
    )*};
}

impl Values {
    accessors! {
        as_boolean: Boolean -> BitSlice<Word>, ValueType::Boolean;
        as_int32: Int32 -> [i32], ValueType::Int32;
        as_int64: Int64 -> [i64], ValueType::Int64;
        as_int96: Int96 -> [[u8; 12]], ValueType::Int96;
        as_float: Float -> [f32], ValueType::Float;
        as_double: Double -> [f64], ValueType::Double;
        as_byte_arrays: ByteArray -> ByteArrays, ValueType::ByteArray;
    }

    /// The values, if they are [`Fixed`](Self::Fixed) and `width` bytes wide.
    pub fn as_fixed(&self, width: usize) -> Result<&FixedArrays> {
        match self {
            Self::Fixed(values) if values.width() == width => Ok(values),
            Self::Dictionary { .. } => Err(Error::Keys),
            _ => Err(ValueType::Fixed(width).mismatch(self.value_type())),
        }
    }

    /// No values of the given type.
    pub fn new(value_type: ValueType) -> Self {
        match value_type {
            ValueType::Boolean => Self::Boolean(BitVec::new()),
            ValueType::Int32 => Self::Int32(Vec::new()),
            ValueType::Int64 => Self::Int64(Vec::new()),
            ValueType::Int96 => Self::Int96(Vec::new()),
            ValueType::Float => Self::Float(Vec::new()),
            ValueType::Double => Self::Double(Vec::new()),
            ValueType::ByteArray | ValueType::Text => Self::ByteArray(ByteArrays::new()),
            ValueType::Fixed(width) => Self::Fixed(FixedArrays::new(width)),
        }
    }

    /// Borrows all values.
    #[inline]
    pub fn as_ref(&self) -> ValuesRef<'_> {
        match self {
            Self::Boolean(values) => ValuesRef::Boolean(values),
            Self::Int32(values) => ValuesRef::Int32(values),
            Self::Int64(values) => ValuesRef::Int64(values),
            Self::Int96(values) => ValuesRef::Int96(values),
            Self::Float(values) => ValuesRef::Float(values),
            Self::Double(values) => ValuesRef::Double(values),
            Self::ByteArray(values) => ValuesRef::ByteArray(values.as_ref()),
            Self::Fixed(values) => ValuesRef::Fixed(values.as_ref()),
            Self::Dictionary { keys, entries } => ValuesRef::Dictionary { keys, entries },
        }
    }

    /// The type of the values; for keys, of their entries. Never [`ValueType::Text`].
    pub fn value_type(&self) -> ValueType {
        self.as_ref().value_type()
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.as_ref().len()
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value at `index`, looked up if it is a key.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Value<'_>> {
        self.as_ref().get(index)
    }

    /// The values in order, looked up if they are keys.
    pub fn iter(&self) -> impl Iterator<Item = Value<'_>> + Clone {
        self.as_ref().iter()
    }

    /// The bytes that the values take, with the buffers and the dictionary that they keep alive.
    pub fn memory_size(&self) -> usize {
        match self {
            Self::ByteArray(values) => values.memory_size(),
            Self::Dictionary { keys, entries } => {
                size_of_val(keys.as_slice()) + entries.memory_size()
            }
            _ => self.as_ref().plain_size(),
        }
    }

    /// Removes all values and keeps the memory.
    pub fn clear(&mut self) {
        match self {
            Self::Boolean(values) => values.clear(),
            Self::Int32(values) => values.clear(),
            Self::Int64(values) => values.clear(),
            Self::Int96(values) => values.clear(),
            Self::Float(values) => values.clear(),
            Self::Double(values) => values.clear(),
            Self::ByteArray(values) => values.clear(),
            Self::Fixed(values) => values.clear(),
            Self::Dictionary { keys, .. } => keys.clear(),
        }
    }

    /// Appends values of the same type. Keys, on either side, are replaced by their entries.
    pub fn extend<'a>(&mut self, values: impl Into<ValuesRef<'a>>) -> Result<()> {
        self.extend_from_ref(values.into())
    }

    fn extend_from_ref(&mut self, values: ValuesRef<'_>) -> Result<()> {
        self.expand()?;
        match (self, values) {
            (this, ValuesRef::Dictionary { keys, entries }) => this.gather(entries, keys)?,
            (Self::Boolean(to), ValuesRef::Boolean(from)) => bits::extend(to, from),
            (Self::Int32(to), ValuesRef::Int32(from)) => to.extend_from_slice(from),
            (Self::Int64(to), ValuesRef::Int64(from)) => to.extend_from_slice(from),
            (Self::Int96(to), ValuesRef::Int96(from)) => to.extend_from_slice(from),
            (Self::Float(to), ValuesRef::Float(from)) => to.extend_from_slice(from),
            (Self::Double(to), ValuesRef::Double(from)) => to.extend_from_slice(from),
            (Self::ByteArray(to), ValuesRef::ByteArray(from)) => to.extend(from)?,
            (Self::Fixed(to), ValuesRef::Fixed(from)) if to.width() == from.width() => {
                to.bytes.extend(from.as_bytes());
            }
            (this, _) => return Err(this.value_type().mismatch(values.value_type())),
        }
        Ok(())
    }

    /// Replaces dictionary keys by their entries. Other values stay as they are.
    pub fn expand(&mut self) -> Result<()> {
        if let Self::Dictionary { keys, entries } = self {
            let mut values = Self::new(entries.value_type());
            values.gather(entries, keys.as_slice())?;
            *self = values;
        }
        Ok(())
    }

    /// Appends `entries[key]` for each of `keys`.
    pub(crate) fn gather<K: Lane>(&mut self, entries: &Self, keys: &[K]) -> Result<()> {
        match (self, entries) {
            (Self::Boolean(to), Self::Boolean(from)) => {
                kernels::check_keys(keys, from.len())?;
                to.extend(keys.iter().map(|&key| from[key.into() as usize]));
                Ok(())
            }
            (Self::Int32(to), Self::Int32(from)) => {
                kernels::gather_numbers::<_, _, 4>(from, keys, to)
            }
            (Self::Int64(to), Self::Int64(from)) => {
                kernels::gather_numbers::<_, _, 8>(from, keys, to)
            }
            (Self::Int96(to), Self::Int96(from)) => kernels::gather(from, keys, to),
            (Self::Float(to), Self::Float(from)) => {
                kernels::gather_numbers::<_, _, 4>(from, keys, to)
            }
            (Self::Double(to), Self::Double(from)) => {
                kernels::gather_numbers::<_, _, 8>(from, keys, to)
            }
            (Self::ByteArray(to), Self::ByteArray(from)) => to.gather(from, keys),
            (Self::Fixed(to), Self::Fixed(from)) if to.width() == from.width() => {
                kernels::gather_fixed(&from.bytes, from.width(), keys, &mut to.bytes)
            }
            (
                this,
                Self::Dictionary {
                    keys: inner,
                    entries,
                },
            ) => {
                let mut resolved = Vec::new();
                kernels::gather(inner, keys, &mut resolved)?;
                this.gather::<u32>(entries, &resolved)
            }
            (this, _) => Err(this.value_type().mismatch(entries.value_type())),
        }
    }

    /// Appends `count` more of the last value.
    pub(crate) fn repeat_last(&mut self, count: usize) {
        fn repeat<T: Copy>(values: &mut Vec<T>, count: usize) {
            if let Some(&last) = values.last() {
                kernels::append_with(values, count, |_| last);
            }
        }
        match self {
            Self::Boolean(values) => {
                let last = values.last().is_some_and(|last| *last);
                values.resize(values.len() + count, last);
            }
            Self::Int32(values) => repeat(values, count),
            Self::Int64(values) => repeat(values, count),
            Self::Int96(values) => repeat(values, count),
            Self::Float(values) => repeat(values, count),
            Self::Double(values) => repeat(values, count),
            Self::ByteArray(values) => repeat(&mut values.views, count),
            Self::Fixed(values) => {
                let width = values.width();
                values.bytes.repeat_end(width, count);
            }
            Self::Dictionary { keys, .. } => repeat(keys, count),
        }
    }

    /// Appends the values of a fixed size whose PLAIN encoding is `bytes`.
    pub(crate) fn extend_from_plain(&mut self, bytes: &[u8]) {
        match self {
            Self::Int32(to) => to.extend(decode(bytes, i32::from_le_bytes)),
            Self::Int64(to) => to.extend(decode(bytes, i64::from_le_bytes)),
            Self::Int96(to) => to.extend_from_slice(bytes.as_chunks().0),
            Self::Float(to) => to.extend(decode(bytes, f32::from_le_bytes)),
            Self::Double(to) => to.extend(decode(bytes, f64::from_le_bytes)),
            Self::Fixed(to) => to.bytes.extend(bytes),
            Self::Boolean(_) | Self::ByteArray(_) | Self::Dictionary { .. } => {}
        }
    }

    /// Appends `count` values of a fixed size, and returns their bytes for the caller to fill.
    pub(crate) fn grow(&mut self, count: usize) -> &mut [u8] {
        fn grow<T: Pod>(values: &mut Vec<T>, count: usize) -> &mut [u8] {
            let start = values.len();
            values.resize(start + count, T::zeroed());
            cast_slice_mut(&mut values[start..])
        }
        match self {
            Self::Int32(values) => grow(values, count),
            Self::Int64(values) => grow(values, count),
            Self::Int96(values) => grow(values, count),
            Self::Float(values) => grow(values, count),
            Self::Double(values) => grow(values, count),
            Self::Fixed(values) => {
                let size = count * values.width();
                &mut values.bytes.spare(size)[..size]
            }
            Self::Boolean(_) | Self::ByteArray(_) | Self::Dictionary { .. } => &mut [],
        }
    }
}

fn decode<const N: usize, T>(
    bytes: &[u8],
    from_bytes: impl Fn([u8; N]) -> T,
) -> impl Iterator<Item = T> {
    bytes.as_chunks().0.iter().copied().map(from_bytes)
}
