//! From a source to batches: the footer, a chunk's pages, their decompression, their decoding.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

mod buffers;
mod chunk;
mod chunk_decoder;
mod column;
mod data_page;
mod decompress;
mod dictionary;
mod options;
mod overlap;
mod page;
mod page_decoder;
mod page_levels;
mod page_map;
mod pages;
mod reader;
mod streams;
mod target;
mod thrift_module;

pub(crate) use buffers::{Buffers, Counted};
pub(crate) use chunk::BLOOM_HEADER_GUESS;
pub use chunk::Chunk;
pub use column::ColumnReader;
pub(crate) use dictionary::Dictionary;
pub use dictionary::decode_dictionary;
pub use options::ReadOptions;
pub use page::Page;
pub use page_decoder::{PageBody, PageContents, PageDecoder};
pub use page_levels::PageLevels;
pub(crate) use page_map::{PageMap, hint, unless_damaged};
pub(crate) use pages::OVERRUN;
pub use pages::PageReader;
pub use reader::Reader;
pub use streams::PageStreams;
pub use thrift_module::ThriftModule;
