//! The header of a Bloom filter.

use crate::thrift::{thrift_struct, thrift_union};

thrift_struct! {
    /// What precedes the bits of a Bloom filter.
    #[derive(Eq)]
    struct BloomFilterHeader {
        /// The size of the bit set that follows.
        1: required num_bytes: i32;
        /// How a hash selects bits.
        2: required algorithm: BloomFilterAlgorithm;
        /// How a value is hashed.
        3: required hash: BloomFilterHash;
        /// How the bit set is stored.
        4: required compression: BloomFilterCompression;
    }

    /// The empty payload of [`BloomFilterAlgorithm::Block`].
    struct SplitBlockAlgorithm {}
    /// The empty payload of [`BloomFilterHash::XxHash`].
    struct XxHash {}
    /// The empty payload of [`BloomFilterCompression::Uncompressed`].
    struct Uncompressed {}
}

thrift_union! {
    /// How a hash selects the bits of a Bloom filter.
    union BloomFilterAlgorithm {
        /// One bit in each of the eight words of one block.
        1: Block = SplitBlockAlgorithm;
    }

    /// How values are hashed for a Bloom filter.
    union BloomFilterHash {
        /// XXH64 with seed 0.
        1: XxHash = XxHash;
    }

    /// How the bits of a Bloom filter are stored.
    union BloomFilterCompression {
        /// As they are.
        1: Uncompressed = Uncompressed;
    }
}
