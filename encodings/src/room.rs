//! Growing vectors with the caller's consent, and without aborting when memory runs out.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::mem;

use bitvec::vec::BitVec;

use crate::{Error, Result, Values};

/// Is given the size of each allocation before it is made, and says whether it may be. It is not
/// told what is freed.
pub type Allow<'a> = &'a mut dyn FnMut(usize) -> bool;

/// The slots that a kernel may write past the last value.
pub(crate) const SLACK: usize = 16;

/// Makes room for `more` items, at least doubling the capacity if it must grow. Fails with
/// [`Error::LimitExceeded`] if `allow` or the allocator refuses.
#[inline]
pub fn reserve_within<T>(items: &mut Vec<T>, more: usize, allow: Allow<'_>) -> Result<()> {
    match items.spare_capacity_mut().len() >= more {
        true => Ok(()),
        false => grow(items, more, allow),
    }
}

#[cold]
fn grow<T>(items: &mut Vec<T>, more: usize, allow: Allow<'_>) -> Result<()> {
    let capacity = (items.len().saturating_add(more)).max(items.capacity().saturating_mul(2));
    let needed = capacity.saturating_mul(size_of::<T>());
    let more = capacity.saturating_sub(items.len());
    match allow(needed) && items.try_reserve_exact(more).is_ok() {
        true => Ok(()),
        false => Err(Error::LimitExceeded { needed }),
    }
}

pub(crate) fn allocated<T>(items: &Vec<T>) -> usize {
    items.capacity().saturating_mul(size_of::<T>())
}

impl Values {
    /// Makes room to decode `count` more values or keys, as [`reserve_within`] does.
    pub fn reserve_within(&mut self, count: usize, allow: Allow<'_>) -> Result<()> {
        let slots = count.saturating_add(SLACK);
        match self {
            Self::Boolean(bits)
                if bits.len().saturating_add(count).saturating_add(256) <= bits.capacity() =>
            {
                Ok(())
            }
            Self::Boolean(bits) => {
                bits.force_align();
                let len = bits.len();
                let mut words = mem::take(bits).into_vec();
                let result = reserve_within(
                    &mut words,
                    (count / crate::bits::WORD).saturating_add(8),
                    allow,
                );
                *bits = BitVec::from_vec(words);
                bits.truncate(len);
                result
            }
            Self::Int32(values) => reserve_within(values, slots, allow),
            Self::Int64(values) => reserve_within(values, slots, allow),
            Self::Int96(values) => reserve_within(values, slots, allow),
            Self::Float(values) => reserve_within(values, slots, allow),
            Self::Double(values) => reserve_within(values, slots, allow),
            Self::ByteArray(values) => values.reserve_views(slots, allow),
            Self::Fixed(values) => {
                let size = count.saturating_mul(values.width());
                values.bytes.reserve_within(size, allow)
            }
            Self::Dictionary { keys, .. } => reserve_within(keys, slots, allow),
        }
    }

    /// The bytes allocated for the values and their dictionary, in use or not. Buffers that byte
    /// arrays share with others are left out.
    #[doc(hidden)]
    pub fn allocated(&self) -> usize {
        match self {
            Self::Boolean(bits) => bits.capacity() / 8,
            Self::Int32(values) => allocated(values),
            Self::Int64(values) => allocated(values),
            Self::Int96(values) => allocated(values),
            Self::Float(values) => allocated(values),
            Self::Double(values) => allocated(values),
            Self::ByteArray(values) => values.allocated(),
            Self::Fixed(values) => values.bytes.allocated(),
            Self::Dictionary { keys, entries } => {
                allocated(keys).saturating_add(entries.allocated())
            }
        }
    }

    /// As [`expand`](Self::expand), asking before it allocates.
    pub(crate) fn expand_within(&mut self, allow: Allow<'_>) -> Result<()> {
        if let Self::Dictionary { keys, entries } = self {
            let mut values = Self::new(entries.value_type());
            values.reserve_within(keys.len(), allow)?;
            values.gather(entries, keys.as_slice())?;
            *self = values;
        }
        Ok(())
    }
}
