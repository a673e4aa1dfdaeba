//! The tests of `parqodec-format`, with the `thrift` crate as their oracle.

mod corpus;
mod damage;
mod footer;
mod generate;
mod oracle;
mod quirks;
mod spec;
mod tree;

use parqodec_format::Thrift;
use proptest::test_runner::{Config, RngSeed};

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn encoded(value: &impl Thrift) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}
