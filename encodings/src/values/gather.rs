//! Appending dictionary entries, for keys from any source.

use bitvec::prelude::{BitSlice, BitVec};

use crate::kernels::{self, Fixed, Lookup, Typed};
use crate::{Error, Result, Values};

/// Keys, unpacked or not.
pub(crate) trait Keys {
    /// Passes the keys to `lookup`. The inner error is a key that is out of range.
    fn feed(self, lookup: impl Lookup) -> Result<Result<(), usize>>;
}

impl Keys for &[u32] {
    fn feed(self, mut lookup: impl Lookup) -> Result<Result<(), usize>> {
        Ok(kernels::look_up_keys(&mut lookup, self))
    }
}

/// Appends `entries[key]` for each of `keys`.
pub(crate) fn gather<T: Copy + Default>(
    entries: &[T],
    keys: impl Keys,
    out: &mut Vec<T>,
) -> Result<()> {
    feed(keys, Typed(entries, out), entries.len())
}

fn feed(keys: impl Keys, lookup: impl Lookup, entries: usize) -> Result<()> {
    keys.feed(lookup)?.map_err(|key| Error::KeyOutOfRange {
        key: key as u32,
        entries,
    })
}

impl Values {
    /// Appends `entries[key]` for each of `keys`.
    pub(crate) fn gather(&mut self, entries: &Self, keys: impl Keys) -> Result<()> {
        match (self, entries) {
            (Self::Int32(to), Self::Int32(from)) => gather(from, keys, to),
            (Self::Int64(to), Self::Int64(from)) => gather(from, keys, to),
            (Self::Int96(to), Self::Int96(from)) => gather(from, keys, to),
            (Self::Float(to), Self::Float(from)) => gather(from, keys, to),
            (Self::Double(to), Self::Double(from)) => gather(from, keys, to),
            (Self::ByteArray(to), Self::ByteArray(from)) => to.gather(from, keys),
            (Self::Boolean(to), Self::Boolean(from)) => feed(keys, Booleans(from, to), from.len()),
            (Self::Fixed(to), Self::Fixed(from)) if to.width() == from.width() => {
                let (width, count, from, to) =
                    (from.width(), from.len(), &from.bytes, &mut to.bytes);
                match width {
                    1..=8 => feed(keys, Fixed::<8>::new(from, width, to), count),
                    9..=16 => feed(keys, Fixed::<16>::new(from, width, to), count),
                    _ => feed(keys, Fixed::<0>::new(from, width, to), count),
                }
            }
            (this, Self::Dictionary { .. }) => {
                let mut expanded = entries.clone();
                expanded.expand()?;
                this.gather(&expanded, keys)
            }
            (this, _) => Err(this.value_type().mismatch(entries.value_type())),
        }
    }
}

struct Booleans<'a>(&'a BitSlice<u64>, &'a mut BitVec<u64>);

impl Lookup for Booleans<'_> {
    #[inline(never)]
    fn push<const N: usize>(&mut self, keys: [usize; N]) -> Result<(), usize> {
        for key in keys {
            self.1.push(*self.0.get(key).ok_or(key)?);
        }
        Ok(())
    }
}
