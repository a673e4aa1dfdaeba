//! Split-block Bloom filters.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::{array, fmt};

use bytemuck::{cast_slice, cast_slice_mut};
use xxhash_rust::xxh64::xxh64;

use crate::error::{corrupt, invalid, unsupported};
use crate::format::{
    BloomFilterAlgorithm, BloomFilterCompression, BloomFilterHash, BloomFilterHeader, Thrift,
};
use crate::{Result, Value, ValuesRef};

type Block = [u32; 8];

const SALT: Block = [
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
];

/// 128 MiB, the most that Arrow C++ reads.
pub(crate) const MOST_BLOCKS: usize = 1 << 22;

/// A set of values that may seem to hold others too, but never misses one of its own.
///
/// It goes by stored bytes. So `0.0` and `-0.0` differ, as do NaNs with other payloads, and a
/// decimal with more bytes than it needs. A [`Filter`](crate::select::Filter) allows for that.
///
/// ```
/// use parqodec::{BatchRef, BloomFilter, ColumnOptions, Reader, Value, WriteOptions, Writer};
///
/// let options = WriteOptions::new().column("id", ColumnOptions::new().bloom_filter(0.01));
/// let mut writer = Writer::new(Vec::new(), "message m { required int32 id; }".parse()?, &options)?;
/// writer.write(&[BatchRef::new(&[7, 3, 5])])?;
///
/// let stored = Reader::from_bytes(writer.finish()?)?.chunk(0, "id")?.bloom_filter_bytes()?;
/// let filter = BloomFilter::decode(&stored.unwrap())?;
/// assert!(filter.may_contain(Value::Int32(3)));
/// assert!(!filter.may_contain(Value::Int32(4)));
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct BloomFilter {
    /// At least one.
    blocks: Vec<Block>,
}

impl BloomFilter {
    /// An empty filter that has at most this false-positive `rate` once it holds `distinct` values,
    /// unless that takes more than 128 MiB. Its size is a power of two, as Arrow C++ demands.
    ///
    /// Fails unless `rate` is at least 1e-9 and below 1.
    pub fn new(distinct: usize, rate: f64) -> Result<Self> {
        check_rate(rate)?;
        Ok(Self::with_blocks(
            blocks_for(distinct, rate).next_power_of_two(),
        ))
    }

    pub(crate) fn with_blocks(blocks: usize) -> Self {
        let blocks = vec![[0; 8]; blocks.max(1)];
        Self { blocks }
    }

    /// Reads a header and the bit set after it, as [`Chunk::bloom_filter_bytes`](crate::Chunk::bloom_filter_bytes)
    /// gives them. Fails on bits that no values could have set.
    pub fn decode(stored: &[u8]) -> Result<Self> {
        let (header, header_size) = BloomFilterHeader::decode(stored)
            .map_err(|error| corrupt!("the Bloom filter's header is damaged: {error}"))?;
        let (size, bits) = (
            header.num_bytes,
            stored.get(header_size..).unwrap_or_default(),
        );
        if header != header_of(size) {
            return Err(unsupported!(
                "the Bloom filter's algorithm, hash or compression is not supported"
            ));
        }
        if size <= 0 || size % 32 != 0 {
            return Err(corrupt!(
                "a Bloom filter of {size} bytes is not whole blocks of 32"
            ));
        }
        if bits.len() != size as usize {
            let actual = bits.len();
            return Err(corrupt!(
                "the Bloom filter's header says {size} bytes, but {actual} follow"
            ));
        }
        let mut filter = Self::with_blocks(bits.len() / 32);
        cast_slice_mut(&mut filter.blocks).copy_from_slice(bits);
        // A value sets a bit in every word of its block.
        match (filter.blocks.iter()).position(|block| block.contains(&0) && *block != [0; 8]) {
            Some(block) => Err(corrupt!(
                "block {block} of the Bloom filter has bits in only some of its words"
            )),
            None => Ok(filter),
        }
    }

    /// The header and the bit set, as a file stores them.
    pub fn encode(&self) -> Vec<u8> {
        let mut stored = Vec::new();
        header_of(self.size() as i32).encode(&mut stored);
        stored.extend_from_slice(cast_slice(&self.blocks));
        stored
    }

    /// The bytes of the bit set.
    pub fn size(&self) -> usize {
        size_of_val(self.blocks.as_slice())
    }

    /// Whether no value has been inserted.
    pub fn is_empty(&self) -> bool {
        self.blocks.iter().all(|block| *block == [0; 8])
    }

    /// Adds `values`.
    pub fn insert<'a>(&mut self, values: impl Into<ValuesRef<'a>>) {
        for_each_hash(values.into(), |hash| self.insert_hash(hash));
    }

    /// False only if `value` was never inserted.
    pub fn may_contain(&self, value: Value<'_>) -> bool {
        let hash = hash(value);
        let block = self.blocks.get(self.position(hash));
        block.is_none_or(|block| {
            block
                .iter()
                .zip(mask(hash))
                .all(|(word, bit)| word & bit != 0)
        })
    }

    /// The share of other values that seem to be in the filter, worked out from its bits.
    pub fn false_positive_rate(&self) -> f64 {
        let share = |word: &u32| f64::from(word.count_ones()) / 32.0;
        let chances = (self.blocks.iter()).map(|block| block.iter().map(share).product::<f64>());
        chances.sum::<f64>() / self.blocks.len() as f64
    }

    #[inline]
    pub(crate) fn insert_hash(&mut self, hash: u64) {
        let position = self.position(hash);
        if let Some(block) = self.blocks.get_mut(position) {
            *block = merge(*block, mask(hash));
        }
    }

    /// The filter that the same values give in half the blocks, if their number is even.
    pub(crate) fn halved(&self) -> Option<Self> {
        let (pairs, []) = self.blocks.as_chunks::<2>() else {
            return None;
        };
        let blocks = pairs.iter().map(|&[a, b]| merge(a, b)).collect();
        Some(Self { blocks })
    }

    #[inline]
    fn position(&self, hash: u64) -> usize {
        ((hash >> 32).wrapping_mul(self.blocks.len() as u64) >> 32) as usize
    }
}

impl fmt::Debug for BloomFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BloomFilter({} bytes)", self.size())
    }
}

fn header_of(num_bytes: i32) -> BloomFilterHeader {
    BloomFilterHeader {
        num_bytes,
        algorithm: BloomFilterAlgorithm::Block,
        hash: BloomFilterHash::XxHash,
        compression: BloomFilterCompression::Uncompressed,
    }
}

#[inline]
fn mask(hash: u64) -> Block {
    SALT.map(|salt| 1 << ((hash as u32).wrapping_mul(salt) >> 27))
}

#[inline]
fn merge(a: Block, b: Block) -> Block {
    let mut pairs = a.into_iter().zip(b);
    array::from_fn(|_| pairs.next().map_or(0, |(a, b)| a | b))
}

#[inline]
fn hash(value: Value<'_>) -> u64 {
    xxh64(value.as_bytes(), 0)
}

pub(crate) fn for_each_hash(values: ValuesRef<'_>, visit: impl FnMut(u64)) {
    values.iter().map(hash).for_each(visit);
}

pub(crate) fn check_rate(rate: f64) -> Result<()> {
    match (1e-9..1.0).contains(&rate) {
        true => Ok(()),
        false => Err(invalid!(
            "a false-positive rate must be at least 1e-9 and below 1, not {rate}"
        )),
    }
}

/// The fewest blocks that hold `distinct` values at `rate`, up to [`MOST_BLOCKS`].
///
/// The textbook formula takes all blocks to be equally full, and so gives too few.
pub(crate) fn blocks_for(distinct: usize, rate: f64) -> usize {
    let (mut low, mut high) = (0.0, 1024.0);
    for _ in 0..40 {
        match f64::midpoint(low, high) {
            load if rate_at(load) <= rate => low = load,
            load => high = load,
        }
    }
    ((distinct as f64 / low).ceil() as usize).clamp(1, MOST_BLOCKS)
}

/// The false-positive rate at `load` values a block on average.
///
/// A block of k values passes another with the chance (1 - (31/32)^k)^8, and k is Poisson
/// distributed. Expanding the power leaves nine terms whose means have a closed form.
fn rate_at(load: f64) -> f64 {
    let binomials = [1.0, -8.0, 28.0, -56.0, 70.0, -56.0, 28.0, -8.0, 1.0];
    let mean = |power| (load * ((31.0_f64 / 32.0).powi(power) - 1.0)).exp();
    (0..9)
        .zip(binomials)
        .map(|(power, factor)| factor * mean(power))
        .sum()
}
