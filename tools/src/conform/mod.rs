//! Runs someone else's reader over generated files, and finds out what it cannot read.
//!
//! ```no_run
//! use parqodec_tools::conform::{ConformOptions, ReaderCommand, conform};
//!
//! let reader = ReaderCommand::per_file("python3 adapters/read_pyarrow.py {}")?;
//! for cause in conform(&reader, &ConformOptions::default())?.causes {
//!     println!("{}: {}", cause.features, cause.failure.message);
//! }
//! # Ok::<(), parqodec::Error>(())
//! ```

mod command;
mod comparison;
mod process;
mod report;
mod run;
mod scalar;
mod worker;

pub use command::ReaderCommand;
pub use comparison::compare_rows;
pub use report::{Cause, Failure, Report, Support, Verdict};
pub use run::{ConformOptions, conform};
