//! The Variant that the columns of a VARIANT group stand for.

mod layout;
mod rebuilder;
mod shredded_type;

pub(crate) use rebuilder::{Entries, Rebuilder};
