//! The Variant that the columns of a VARIANT group stand for.

mod layout;
mod rebuilder;
mod shredded_type;
mod splitter;

pub(crate) use rebuilder::{Entries, Rebuilder};
pub(crate) use splitter::{Target, part, split};
