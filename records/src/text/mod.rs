//! Rows as text.

mod additions;
mod cells;
mod csv;
mod dictionary;
mod escapes;
mod format;
mod json;
mod leaf;
mod lines;
mod nested;
mod plain;
mod printer;
mod slot;
mod turns;
mod workers;

pub use additions::{Additions, Constant};
pub use cells::{Cell, Cells};
pub use csv::{CsvWriteOptions, write_csv};
pub use escapes::escape_hidden;
pub(crate) use escapes::write_json_string;
pub use format::LineFormat;
pub use json::write_json_lines;
pub(crate) use leaf::WIDEST;
pub(crate) use slot::Snippet;
pub(crate) use turns::lock;
pub use workers::{write_lines, write_lines_with};
