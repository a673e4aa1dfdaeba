//! The `message { ... }` text form.

mod annotation;
mod cursor;
mod parser;
mod printer;
