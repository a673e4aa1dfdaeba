//! Rows as text.

mod cells;
mod csv;
mod escapes;
mod json;
mod lines;

pub use cells::{Cell, Cells};
pub use csv::{CsvOptions, write_csv};
pub use escapes::escape_hidden;
pub(crate) use escapes::write_json_string;
pub use json::write_json_lines;
