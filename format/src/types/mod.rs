//! The types of `parquet.thrift`.

mod bloom_filter;
mod encryption;
mod logical_type;
mod metadata;
mod page;
mod page_index;
mod schema;
mod statistics;

pub use bloom_filter::*;
pub use encryption::*;
pub use logical_type::*;
pub use metadata::*;
pub use page::*;
pub use page_index::*;
pub use schema::*;
pub use statistics::*;
