//! Statistics that are safe to prune with.
//!
//! Stored statistics are often wrong, or mean less than they seem to. [`Chunk::summary`] and
//! [`Chunk::stated_page_summaries`] keep only what can be relied on; [`Chunk::metadata`] and
//! [`Chunk::column_index`] give what is stored. Decoding never depends on either.
//!
//! [`Chunk::summary`]: crate::Chunk::summary
//! [`Chunk::stated_page_summaries`]: crate::Chunk::stated_page_summaries
//! [`Chunk::metadata`]: crate::Chunk::metadata
//! [`Chunk::column_index`]: crate::Chunk::column_index

mod collector;
mod doubt;
mod faults;
mod order;
mod summary;
mod total_order;
mod truncation;
mod trust;

pub(crate) use collector::{Collected, Collector, PageFacts};
pub use doubt::{Doubt, Doubts};
pub(crate) use faults::KnownFaults;
pub(crate) use order::decimal_extremes;
pub use order::{Extremes, Order, other_order};
pub use summary::{Bounds, PageSummary, Summary};
pub use total_order::{TotalExtremes, total_cmp};
pub use trust::Trust;
