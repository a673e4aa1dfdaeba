#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::sync::Arc;

use bytes::{Buf, Bytes};

use crate::kernels::{self, Lane};
use crate::{Allow, Error, Oddity, Result, Values, hybrid};

/// Keys unpacked at a time. They stay in the first-level cache until they are looked up.
const BLOCK: usize = 2048;

#[derive(Clone, Debug)]
pub(crate) struct Decoder {
    entries: Arc<Values>,
    keys: hybrid::Decoder,
    /// Memory for unpacked keys of any size.
    block: Vec<u32>,
}

impl Decoder {
    pub(crate) fn new(entries: Arc<Values>, mut data: Bytes) -> Result<Self> {
        // A page of nulls may leave out even the width.
        let width = data.try_get_u8().unwrap_or(0);
        let keys = hybrid::Decoder::new(data, width)?;
        Ok(Self {
            entries,
            keys,
            block: Vec::new(),
        })
    }

    pub(crate) fn read(&mut self, count: usize, out: &mut Values) -> Result<()> {
        match self.keys.width() {
            ..=8 => self.look_up::<u8>(count, out),
            9..=16 => self.look_up::<u16>(count, out),
            _ => self.look_up::<u32>(count, out),
        }
    }

    fn look_up<K: Lane>(&mut self, count: usize, out: &mut Values) -> Result<()> {
        let words = count.min(BLOCK).saturating_mul(size_of::<K>()).div_ceil(4);
        self.block.resize(self.block.len().max(words), 0);
        let keys: &mut [K] = bytemuck::cast_slice_mut(&mut self.block);
        for size in crate::blocks(count, BLOCK) {
            if let Some(key) = self.keys.take_repeated(size)? {
                out.gather(&self.entries, &[key])?;
                out.repeat_last(size.wrapping_sub(1));
                continue;
            }
            let keys = keys.get_mut(..size).unwrap_or_default();
            self.keys.read(keys)?;
            out.gather(&self.entries, keys)?;
        }
        Ok(())
    }

    /// Appends keys to `out` if that is empty or holds keys, and else values.
    pub(crate) fn read_keys(
        &mut self,
        count: usize,
        out: &mut Values,
        allow: Allow<'_>,
    ) -> Result<()> {
        // The keys will keep the entries alive, perhaps longer than this decoder does.
        let has_entries = matches!(out, Values::Dictionary { entries, .. } if Arc::ptr_eq(entries, &self.entries));
        if out.is_empty() && !has_entries {
            ask(allow, self.entries.allocated())?;
        }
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
        out.reserve_within(count, allow)?;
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
            self.join(keys.get_mut(first..).unwrap_or_default(), entries, allow)?;
        }
        Ok(())
    }

    /// Makes `keys` refer to `entries`, which belong to an earlier chunk, by adding to them.
    fn join(&self, keys: &mut [u32], entries: &mut Arc<Values>, allow: Allow<'_>) -> Result<()> {
        let copied = Arc::get_mut(entries).is_none().then(|| entries.allocated());
        ask(allow, size_of_val(keys).saturating_add(copied.unwrap_or(0)))?;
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
        entries.expand_within(allow)?;
        entries.reserve_within(used.len(), allow)?;
        entries.gather(&self.entries, &used)
    }

    pub(crate) fn oddity(&self) -> Option<Oddity> {
        self.keys.oddity()
    }

    pub(crate) fn skip(&mut self, count: usize) -> Result<()> {
        self.keys.skip(count)
    }
}

fn ask(allow: Allow<'_>, needed: usize) -> Result<()> {
    (allow(needed).then_some(())).ok_or(Error::LimitExceeded { needed })
}
