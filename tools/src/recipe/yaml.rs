//! A recipe as it is written, with the line of everything that may be wrong.

use std::fmt;
use std::marker::PhantomData;

use parqodec::{Error, Result};
use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_saphyr::{MergeKeyPolicy, Spanned, UserMessageFormatter};

pub(super) type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Written {
    pub(super) table_name: Text,
    pub(super) description: Option<String>,
    pub(super) input_path_suffix: Text,
    pub(super) id_column: Option<Text>,
    pub(super) columns: Spanned<Pairs<Text>>,
    pub(super) header: Option<Pairs<usize>>,
    pub(super) columns_to_split: Option<Pairs<WrittenSplit>>,
    pub(super) columns_to_sort: Option<Vec<Text>>,
    /// The memory budget does their job.
    #[serde(rename = "chunk_samples")]
    _chunk_samples: Option<IgnoredAny>,
    #[serde(rename = "chunk_size")]
    _chunk_size: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenSplit {
    pub(super) delimiter: Text,
    pub(super) parts: Pairs<usize>,
}

/// A mapping in the order of its lines.
pub(super) struct Pairs<T>(pub(super) Vec<(Text, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Pairs<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collector<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Collector<T> {
            type Value = Pairs<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("lines of `name: value`")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Pairs<T>, A::Error> {
                let pairs = std::iter::from_fn(|| map.next_entry().transpose());
                pairs.collect::<Result<_, _>>().map(Pairs)
            }
        }

        deserializer.deserialize_map(Collector(PhantomData))
    }
}

/// One recipe, or several under names of their own.
pub(super) fn parse(text: &str) -> Result<Vec<Written>> {
    let keys: Pairs<IgnoredAny> = read(text)?;
    let is_needed =
        |key: &Text| ["table_name", "input_path_suffix", "columns"].contains(&&*key.value);
    match keys.0.is_empty() || keys.0.iter().any(|(key, _)| is_needed(key)) {
        true => Ok(vec![read(text)?]),
        false => Ok(read::<Pairs<Written>>(text)?
            .0
            .into_iter()
            .map(|pair| pair.1)
            .collect()),
    }
}

fn read<T: DeserializeOwned>(text: &str) -> Result<T> {
    // Merged keys would come after the others, wherever the merge is, and so swap columns.
    let options = serde_saphyr::options! { merge_keys: MergeKeyPolicy::Error };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let cause = error
            .without_snippet()
            .render_with_formatter(&UserMessageFormatter);
        Error::invalid_input(cause)
    })
}

/// An error about `what`, in the form of the parser's own.
pub(super) fn fault<T>(what: &Spanned<T>, cause: impl fmt::Display) -> Error {
    let (line, column) = (what.referenced.line(), what.referenced.column());
    Error::invalid_input(format_args!("{cause} at line {line}, column {column}"))
}
