//! Modular encryption. tests/peers/encrypted.py checks it against pyarrow.

mod corpus;
mod damage;
mod keys;
mod modes;
mod sample;
mod tools;
