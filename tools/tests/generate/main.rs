//! The generator and the conformance runner.

mod cases;
mod comparison;
mod shrinking;
