//! Every codec in the build, through the public API.

mod foreign;
mod hostile;
mod options;
mod pages;
mod round_trip;
#[cfg(feature = "snappy")]
mod snappy;
mod streams;

use pages::*;
