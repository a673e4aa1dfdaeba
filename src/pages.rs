//! Single pages, in both directions.
//!
//! | To | Use |
//! |---|---|
//! | Get a chunk's pages as stored | [`Chunk::pages`](crate::Chunk::pages) |
//! | Decompress one, or see only its levels | [`Page::decompress`], [`Page::levels`] |
//! | Get the decoders of each page of a chunk | [`PageDecoder`] |
//! | The same without a file | [`PageStreams::open`], [`decode_dictionary`] |
//! | Make a chunk of raw pages | [`ChunkBuilder`] |
//! | Give such a chunk statistics, a page index and a Bloom filter | [`Describer`] |

pub use crate::read::{
    Page, PageBody, PageContents, PageDecoder, PageLevels, PageReader, PageStreams, ThriftModule,
    decode_dictionary,
};
pub use crate::write::{ChunkBuilder, Describer};
