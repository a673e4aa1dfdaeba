//! Parquet files in S3, GCS and Azure, and behind HTTP(S).
//!
//! ```no_run
//! # #[cfg(feature = "object-store")] {
//! use parqodec::{BatchRef, ReadOptions, Reader, WriteOptions, Writer};
//! use parqodec_store::Location;
//!
//! let location = Location::from_env("s3://bucket/numbers.parquet")?;
//! let schema = "message m { required int32 n; }".parse()?;
//! let mut writer = Writer::new(location.create()?, schema, &WriteOptions::new())?;
//! writer.write(&[BatchRef::new(&[1, 2, 3])])?;
//! writer.finish()?.finish()?;
//!
//! let reader = Reader::new(location.open()?, ReadOptions::default())?;
//! assert_eq!(reader.rows(), 3);
//! # }
//! # Ok::<(), parqodec::Error>(())
//! ```
//!
//! Every call blocks. The requests run on threads of this crate, so a call works the same with or
//! without an async runtime around it.
//!
//! A program also depends on `parqodec`, whose features choose the codecs.
#![forbid(unsafe_code)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod entry;
mod folder;
mod names;
#[cfg(feature = "object-store")]
mod remote;

pub use entry::Entry;
pub use folder::Folder;
pub use names::{is_url, redact};
#[cfg(feature = "object-store")]
pub use {
    object_store,
    remote::{Canceller, Location, Object, StoreOptions, Upload},
};

/// Runs the examples of the manual.
#[cfg(all(doctest, feature = "object-store"))]
#[doc = include_str!("../../docs/remote.md")]
struct Manual;
