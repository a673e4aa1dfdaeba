use std::hash::BuildHasher;

use bytemuck::cast_slice;

use super::byte_arrays::ByteArrayKeys;
use super::hashes::Hashes;
use super::numbers::Numbers;
use crate::{Error, FixedArraysRef, Result, ValueType, Values, ValuesRef};

/// Values widened to 64 bits at a time.
const BLOCK: usize = 1024;

/// Collects the distinct values of a column chunk and gives each a key, in order of appearance.
///
/// Floats are distinct when their bits are, so each NaN and each zero survives.
#[derive(Clone, Debug)]
pub struct Builder {
    entries: Values,
    /// For values of up to 64 bits.
    numbers: Numbers,
    byte_arrays: ByteArrayKeys,
    /// For wider values of a fixed size.
    wide: Hashes,
}

impl Builder {
    /// An empty dictionary.
    pub fn new(value_type: ValueType) -> Self {
        Self {
            entries: Values::new(value_type),
            numbers: Numbers::default(),
            byte_arrays: ByteArrayKeys::default(),
            wide: Hashes::default(),
        }
    }

    /// The distinct values so far. PLAIN encoded, they are the dictionary page.
    pub fn entries(&self) -> &Values {
        &self.entries
    }

    /// Forgets all entries and keeps the memory.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.numbers.clear();
        self.byte_arrays.clear();
        self.wide.clear();
    }

    /// Appends the key of each of `values` to `keys`, adding entries for new values.
    pub fn insert<'a>(
        &mut self,
        values: impl Into<ValuesRef<'a>>,
        keys: &mut Vec<u32>,
    ) -> Result<()> {
        self.insert_ref(values.into(), keys)
    }

    fn insert_ref(&mut self, values: ValuesRef<'_>, keys: &mut Vec<u32>) -> Result<()> {
        self.entries.value_type().check(values.value_type())?;
        let most = (self.entries.len() + values.len()) as u64;
        if most > i32::MAX as u64 {
            return Err(Error::too_large(
                "the number of entries",
                most,
                i32::MAX as u64,
            ));
        }
        let start = keys.len();
        keys.resize(start + values.len(), 0);
        let new_keys = &mut keys[start..];
        match values {
            ValuesRef::Boolean(bits) => {
                let numbers: Vec<_> = bits.iter().by_vals().map(i64::from).collect();
                self.numbers.insert(&numbers, new_keys);
            }
            ValuesRef::Int32(numbers) => self.numbers.insert(numbers, new_keys),
            ValuesRef::Float(numbers) => self.numbers.insert::<i32>(cast_slice(numbers), new_keys),
            ValuesRef::Fixed(arrays) if arrays.width() <= 8 => {
                let mut block = [0; BLOCK];
                for (start, keys) in (0..).step_by(BLOCK).zip(new_keys.chunks_mut(BLOCK)) {
                    let arrays = arrays.slice(start..start + keys.len()).unwrap_or(arrays);
                    arrays.for_each_number(|index, number| block[index % BLOCK] = number);
                    self.numbers.insert(&block[..keys.len()], keys);
                }
            }
            ValuesRef::Int64(numbers) => self.numbers.insert(numbers, new_keys),
            ValuesRef::Double(numbers) => self.numbers.insert::<i64>(cast_slice(numbers), new_keys),
            ValuesRef::Int96(arrays) => {
                self.insert_wide(FixedArraysRef::new(12, arrays.as_flattened())?, new_keys);
            }
            ValuesRef::Fixed(arrays) => self.insert_wide(arrays, new_keys),
            ValuesRef::ByteArray(arrays) => {
                if let Values::ByteArray(entries) = &mut self.entries {
                    self.byte_arrays.insert(entries, arrays, new_keys);
                }
            }
            ValuesRef::Dictionary { .. } => {
                keys.truncate(start);
                let mut expanded = Values::new(values.value_type());
                expanded.extend(values)?;
                return self.insert(&expanded, keys);
            }
        }
        self.add_numbers();
        Ok(())
    }

    /// Turns the numbers that are new back into entries.
    fn add_numbers(&mut self) {
        let new = self
            .numbers
            .distinct()
            .get(self.entries.len()..)
            .unwrap_or_default();
        match &mut self.entries {
            Values::Boolean(entries) => entries.extend(new.iter().map(|&n| n != 0)),
            Values::Int32(entries) => entries.extend(new.iter().map(|&n| n as i32)),
            Values::Float(entries) => entries.extend(new.iter().map(|&n| f32::from_bits(n as u32))),
            Values::Int64(entries) => entries.extend_from_slice(new),
            Values::Double(entries) => entries.extend_from_slice(cast_slice(new)),
            Values::Fixed(entries) => {
                for number in new {
                    entries
                        .bytes
                        .extend(&number.to_be_bytes()[8 - entries.width()..]);
                }
            }
            Values::Int96(_) | Values::ByteArray(_) | Values::Dictionary { .. } => {}
        }
    }

    /// For values of a fixed size above eight bytes.
    fn insert_wide(&mut self, values: FixedArraysRef<'_>, keys: &mut [u32]) {
        for (value, key) in values.iter().zip(keys) {
            let hash = self.wide.hasher.hash_one(value) as u32;
            let entries = self.entries.as_ref().fixed_size_bytes();
            let same = |key| entries[key * value.len()..].starts_with(value);
            *key = self.wide.find(hash, same).unwrap_or_else(|| {
                self.entries.extend_from_plain(value);
                self.wide.push(hash)
            });
        }
    }
}
