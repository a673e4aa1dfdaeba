//! Schemas in the two text forms of xitongsys/parquet-go: a JSON tree of tags, and a list of tags.
//! A `tag` is `key=value` pairs, a `tree` of them comes from either form, and `fields` and `types`
//! give it its meaning.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

mod fields;
mod printer;
mod tag;
mod tree;
mod types;

use std::fmt::Display;
use std::str::FromStr;

use parqodec::{Error, Result, Schema};

use crate::Declaration;
pub use printer::{to_json_tags, to_tag_list};

/// Parses any text form. A JSON tree of tags starts with `{`, a list of tags with `[` or `key=`,
/// and all else is `message` text.
///
/// ```
/// use parqodec_records::Declaration;
///
/// let message: Declaration = "message root { required int32 age; }".parse()?;
/// let tree = r#"{"Tag": "name=root", "Fields": [{"Tag": "name=age, type=INT32"}]}"#;
/// assert_eq!(tree.parse::<Declaration>()?, message);
/// let list: Declaration = "name=age, type=INT32, omitstats=true".parse()?;
/// assert_eq!((list.schema.fields(), list.columns.len()), (message.schema.fields(), 1));
/// # Ok::<(), parqodec::Error>(())
/// ```
impl FromStr for Declaration {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let is_key = |word: &str| word.chars().all(|c| c.is_ascii_alphabetic() || c == '.');
        let first = tree::lines(text).next().map_or("", |(_, line)| line);
        match first.chars().next() {
            Some('{') => fields::of_root(&tree::from_object(text)?),
            Some('[') => fields::of_list(&tree::from_array(text)?),
            _ if (first.split_once('=')).is_some_and(|(word, _)| is_key(word.trim_end())) => {
                fields::of_list(&tree::from_lines(text)?)
            }
            _ => Ok(text.parse::<Schema>()?.into()),
        }
    }
}

/// An error at the place in a text that follows `before`.
fn invalid_after(before: &str, cause: impl Display) -> Error {
    Error::invalid_input(format_args!("line {}: {cause}", before.split('\n').count()))
}
