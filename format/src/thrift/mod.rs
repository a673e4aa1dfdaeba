//! The Thrift compact protocol, on slices.
//!
//! The macros turn one declaration into a type and an implementation of [`Struct`], which walks
//! the encoded fields and hands each to a [`Visitor`]. Decoding, checking and flattening are three
//! visitors of that one walk, so they accept exactly the same bytes.

mod description;
mod fields;
mod list;
mod macros;
mod node;
mod nodes;
mod reader;
mod skip;
mod value;
mod wire;
mod writer;

pub use description::{EnumDescription, FieldDescription, Presence, Shape, StructDescription};
pub use node::{Content, Node, Step};
pub use nodes::Nodes;
pub use wire::{UnknownField, WireType};

pub(crate) use description::unraw;
pub(crate) use fields::{Checker, Fields, Struct, Visitor, read_struct};
pub(crate) use list::read_list;
pub(crate) use macros::*;
pub(crate) use reader::Reader;
pub(crate) use value::Value;
pub(crate) use writer::{FieldWriter, binary, list_header};

use crate::Error;

/// Is given the size of each allocation before it is made, and says whether it may be. Decoded
/// metadata can be hundreds of times as large as its bytes.
pub type Allow<'a> = &'a dyn Fn(usize) -> bool;

/// A struct or union of `parquet.thrift`, in the compact protocol.
///
/// ```
/// use parqodec_format::{PageHeader, PageType, Thrift};
///
/// let header = PageHeader { r#type: PageType::INDEX_PAGE, crc: Some(7), ..Default::default() };
/// let mut bytes = Vec::new();
/// header.encode(&mut bytes);
/// let length = bytes.len();
/// bytes.extend(b"the page's body");
/// assert_eq!(PageHeader::decode(&bytes)?, (header, length));
/// # Ok::<(), parqodec_format::Error>(())
/// ```
pub trait Thrift: Sized {
    /// The type's name and fields, for tools that print or walk encoded metadata.
    const DESCRIPTION: &'static StructDescription;

    /// Reads a value from the start of `bytes`, and says how many of them it took.
    #[inline]
    fn decode(bytes: &[u8]) -> Result<(Self, usize), Error> {
        Self::decode_within(bytes, &|_| true)
    }

    /// As [`decode`](Self::decode), but fails where `allow` refuses an allocation.
    fn decode_within(bytes: &[u8], allow: Allow<'_>) -> Result<(Self, usize), Error>;

    /// Appends the value to `out`.
    fn encode(&self, out: &mut Vec<u8>);
}
