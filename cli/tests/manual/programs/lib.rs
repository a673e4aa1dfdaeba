//! The manual's `no_run` blocks. They open files, and the hidden lines with which a doctest would
//! make those show on GitHub.

/// A block's `main`.
pub type Program = fn() -> Result<(), Box<dyn std::error::Error>>;

/// Each block's text, and that text compiled.
pub const PROGRAMS: &[(&str, Program)] = &include!(concat!(env!("OUT_DIR"), "/programs.rs"));
