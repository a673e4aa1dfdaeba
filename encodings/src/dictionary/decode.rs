#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::sync::Arc;

use bytemuck::Pod;
use bytes::{Buf, Bytes};

use crate::kernels::{self, Lookup, Planes, with_simd};
use crate::values::gather::Keys;
use crate::{Error, Result, Values, hybrid};

/// Keys unpacked at a time. They stay in the first-level cache until they are looked up.
const BLOCK: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Decoder {
    entries: Arc<Values>,
    keys: hybrid::Decoder,
}

impl Decoder {
    pub(crate) fn new(entries: Arc<Values>, mut data: Bytes) -> Result<Self> {
        // A page of nulls may leave out even the width.
        let width = data.try_get_u8().unwrap_or(0);
        let keys = hybrid::Decoder::new(data, width)?;
        Ok(Self { entries, keys })
    }

    pub(crate) fn read(&mut self, count: usize, out: &mut Values) -> Result<()> {
        let keys = &mut self.keys;
        let is_small = self.entries.len() <= 16 && keys.width() <= 8;
        match (&*self.entries, out) {
            (Values::Int32(entries), Values::Int32(out)) if is_small => {
                look_up_small::<4, _>(entries, keys, count, out)
            }
            (Values::Float(entries), Values::Float(out)) if is_small => {
                look_up_small::<4, _>(entries, keys, count, out)
            }
            (Values::Int64(entries), Values::Int64(out)) if is_small => {
                look_up_small::<8, _>(entries, keys, count, out)
            }
            (Values::Double(entries), Values::Double(out)) if is_small => {
                look_up_small::<8, _>(entries, keys, count, out)
            }
            (entries, out) => out.gather(entries, Packed(keys, count)),
        }
    }

    /// Appends keys to `out` if that is empty or holds keys, and else values.
    pub(crate) fn read_keys(&mut self, count: usize, out: &mut Values) -> Result<()> {
        match out {
            Values::Dictionary { keys, entries } if keys.is_empty() => {
                entries.clone_from(&self.entries);
            }
            _ if out.is_empty() => {
                let (keys, entries) = (Vec::new(), self.entries.clone());
                *out = Values::Dictionary { keys, entries };
            }
            _ => {}
        }
        let Values::Dictionary { keys, entries } = out else {
            return self.read(count, out);
        };
        let first = keys.len();
        for size in crate::blocks(count, BLOCK) {
            let start = keys.len();
            keys.resize(start.wrapping_add(size), 0);
            let block = keys.get_mut(start..).unwrap_or_default();
            (self.keys.read(block))
                .and_then(|()| kernels::check_keys(block, self.entries.len()))
                .inspect_err(|_| keys.truncate(first))?;
        }
        if !Arc::ptr_eq(entries, &self.entries) {
            self.join(keys.get_mut(first..).unwrap_or_default(), entries)?;
        }
        Ok(())
    }

    /// Makes `keys` refer to `entries`, which belong to an earlier chunk, by adding to them.
    fn join(&self, keys: &mut [u32], entries: &mut Arc<Values>) -> Result<()> {
        let entries = Arc::make_mut(entries);
        let mut used = keys.to_vec();
        used.sort_unstable();
        used.dedup();
        let total = entries.len().saturating_add(used.len()) as u64;
        if total > u32::MAX.into() {
            return Err(Error::too_large(
                "the number of entries",
                total,
                u32::MAX.into(),
            ));
        }
        for key in keys {
            *key = entries
                .len()
                .wrapping_add(used.partition_point(|other| other < key)) as u32;
        }
        entries.expand()?;
        entries.gather(&self.entries, used.as_slice())
    }

    pub(crate) fn skip(&mut self, count: usize) -> Result<()> {
        self.keys.skip(count)
    }
}

/// So many keys that are still in their runs.
struct Packed<'a>(&'a mut hybrid::Decoder, usize);

impl Keys for Packed<'_> {
    fn feed(self, lookup: impl Lookup) -> Result<Result<(), usize>> {
        self.0.look_up(self.1, lookup)
    }
}

/// For up to sixteen entries of `K` bytes.
fn look_up_small<const K: usize, T: Pod>(
    entries: &[T],
    runs: &mut hybrid::Decoder,
    count: usize,
    out: &mut Vec<T>,
) -> Result<()> {
    let (planes, mut keys) = (Planes::<K>::new(entries), [0_u8; BLOCK]);
    for size in crate::blocks(count, BLOCK) {
        if let Some(key) = runs.take_repeated(size)? {
            let entry = entries.get(key as usize).ok_or(Error::KeyOutOfRange {
                key,
                entries: entries.len(),
            })?;
            out.resize(out.len().wrapping_add(size), *entry);
            continue;
        }
        let keys = keys.get_mut(..size).unwrap_or_default();
        runs.read(keys)?;
        kernels::check_keys(keys, entries.len())?;
        with_simd!(simd => planes.look_up(simd, keys, out));
    }
    Ok(())
}
