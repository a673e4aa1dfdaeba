//! Parquet's Thrift metadata and file framing, read from slices and written to vectors.
//!
//! ```
//! use parqodec_format::{FileMetaData, Footer, MAGIC, Thrift, Trailer};
//!
//! // A file is the magic, the pages (none here), the footer and the trailer.
//! let mut file = MAGIC.to_vec();
//! FileMetaData { version: 2, created_by: Some("me".into()), ..Default::default() }
//!     .encode(&mut file);
//! let footer_length = u32::try_from(file.len() - MAGIC.len())?;
//! file.extend(Trailer { footer_length, encrypted: false }.encode());
//!
//! // It is read from the end.
//! let (body, trailer) = file.split_last_chunk().ok_or("too short")?;
//! let length = Trailer::decode(*trailer)?.footer_length as usize;
//! let start = body.len().checked_sub(length).ok_or("too short")?;
//! let footer = Footer::decode(body[start..].to_vec().into())?;
//! assert_eq!(footer.created_by.as_deref(), Some("me"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every type of `parquet.thrift` is here under its own name. Structs and unions implement
//! [`Thrift`]; enums are open, so that any number is a value. [`Footer`] reads the same bytes as
//! [`FileMetaData`] without allocating per column chunk. [`Nodes`] gives every encoded value with
//! its position, unknown ones included.
//!
//! Structs gain fields as the specification does, so build them with `..Default::default()`.
//!
//! # What a reader accepts
//!
//! | Input | Result |
//! |---|---|
//! | Fields in any order, or repeated | Read; the last one counts |
//! | An unknown field, or a known id with another type | Skipped |
//! | An integer of another width | Read if the value fits, skipped if not |
//! | An unknown enum value | Kept |
//! | A union with no known member | Kept as an [`UnknownField`] |
//! | A `String` that is not UTF-8 | Bad sequences become U+FFFD |
//! | No `file_offset` in a [`ColumnChunk`]; no `encodings` or `path_in_schema` in a [`ColumnMetaData`] | Zero, or empty |
//! | Any other required field missing | An [`Error`] |
//! | An unknown field nested more than 64 deep | An [`Error`] |
//!
//! Time and memory are linear in the input, whatever its counts claim. Values are not judged: a
//! size may be negative, and an offset may lie outside the file.

#![forbid(unsafe_code)]
#![deny(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

mod error;
mod footer;
mod joined;
mod thrift;
mod trailer;
mod types;

pub use bstr::BString;
pub use bytes::Bytes;

pub use error::{Error, Result};
pub use footer::{FlatChunk, FlatRowGroup, Footer};
pub use joined::JoinedFooter;
pub use thrift::{
    Allow, Content, EnumDescription, FieldDescription, Node, Nodes, Presence, Shape, Step,
    StructDescription, Thrift, UnknownField, WireType,
};
pub use trailer::{ENCRYPTED_MAGIC, MAGIC, Trailer};
pub use types::*;
