//! What readers and writers hold, under a counting allocator.

mod allocator;
mod forge;
#[path = "../../examples/damage/reading.rs"]
mod reading;

mod bombs;
mod counts;
mod damage;
mod growth;
