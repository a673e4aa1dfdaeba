//! The bytes that a footer gives to its chunks.

use std::collections::{BTreeMap, BTreeSet};

use parqodec::format::MAGIC;
use parqodec::{Reader, Result};

use super::{ByteMap, Part, Region, Regions};
use crate::inspect::{Depth, pages, stated_places, with_chunks};
use crate::sweep::{Stretch, sweep};

impl ByteMap {
    /// Also returns the pattern for the bytes that are left over.
    pub(super) fn claim_chunks(&mut self, reader: &Reader) -> Result<(Regions, Region)> {
        let mut claims = Regions::new(&self.file.budget)?;
        let (mut rest, mut copies) = (Region::new(Part::Gap, 0..0), BTreeSet::new());
        for row_group in with_chunks(reader, &Vec::from_iter(reader.row_groups())) {
            for column in 0..reader.schema().columns().len() {
                let chunk = match reader.chunk(row_group, column) {
                    Ok(chunk) => chunk,
                    Err(error) => {
                        self.fault.get_or_insert(error);
                        rest.part = Part::Unknown;
                        break;
                    }
                };
                let entry = chunk.entry()?;
                let places = stated_places(reader, &chunk, &entry)?;
                let lost_filter = places.fault.is_some() && places.bloom_filter.is_empty();
                // A plain footer leaves out where the Bloom filter of an encrypted chunk is.
                let is_locked = chunk.is_encrypted() && chunk.byte_range().is_err();
                if entry.meta_data.is_none() || lost_filter || is_locked {
                    rest.part = Part::Unknown;
                    rest.is_encrypted |= chunk.is_encrypted();
                }
                let mut owner = Region::new(Part::Pages, 0..0).encrypted(chunk.is_encrypted());
                owner.chunk = Some((row_group, column));
                if entry.file_offset.cast_unsigned() == places.pages.end {
                    copies.insert(owner.chunk);
                }
                claims.push(owner.sibling(Part::Pages, places.pages))?;
                claims.push(owner.sibling(Part::ColumnIndex, places.column_index))?;
                claims.push(owner.sibling(Part::OffsetIndex, places.offset_index))?;
                claims.push(owner.sibling(Part::BloomFilter, places.bloom_filter))?;
            }
        }
        self.settle_ends(reader, &mut claims, &copies)?;
        Ok((claims, rest))
    }

    /// Looks at each chunk that a gap or an overlap follows. For those in `copies`, the gap is the
    /// copy of their metadata. The others may state a wrong size, so their pages are asked.
    fn settle_ends(
        &self,
        reader: &Reader,
        claims: &mut Regions,
        copies: &BTreeSet<Option<(usize, usize)>>,
    ) -> Result<()> {
        let mut doubtful = BTreeMap::new();
        let note = |range, stretch: Stretch<'_, Region>| {
            let (claim, gap) = match stretch {
                Stretch::Gap(Some(before)) => (before, Some(range)),
                Stretch::Overlap { earlier, .. } => (earlier, None),
                _ => return,
            };
            if claim.part == Part::Pages {
                doubtful.insert(claim.chunk, gap);
            }
        };
        let data = MAGIC.len() as u64..reader.data_end();
        sweep(&mut claims.list, |claim| &claim.range, data, note);

        let mut found = Vec::new();
        for claim in (claims.list.iter_mut()).filter(|claim| claim.part == Part::Pages) {
            match doubtful.remove(&claim.chunk).zip(self.chunk(claim.chunk)) {
                Some((Some(copy), _)) if copies.contains(&claim.chunk) => {
                    found.push(claim.sibling(Part::MetadataCopy, copy).encrypted(false));
                }
                Some((gap, chunk)) => {
                    match pages(&chunk, Depth::Headers).and_then(|all| all.last().transpose()) {
                        Ok(Some(last)) if gap.is_none() || last.end() > claim.range.end => {
                            *claim = claim.sibling(Part::Pages, claim.range.start..last.end());
                        }
                        Err(error) if !error.is_local() => return Err(error),
                        _ => {}
                    }
                }
                None => {}
            }
        }
        found.into_iter().try_for_each(|copy| claims.push(copy))
    }
}
