use std::io;

use clap::Args;
use parqodec_records::Meaning;
use parqodec_tools::inspect::{Dictionary, dictionary};

use super::LONGEST_VALUE;
use super::listing::{Chunks, Listing};
use crate::failure::Result;
use crate::options::CheckedInput;
use crate::print::{bytes, counted, shortened};

const EXAMPLES: &str = "\
Examples:
  parqodec dict trips.parquet --column zone
  parqodec dict trips.parquet --column zone --row-group 0 --most-used --limit 10";

/// List the entries of each chunk's dictionary, and how often each is used
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    chunks: Chunks,
    /// List the most used entries first, instead of by key
    #[arg(long)]
    most_used: bool,
    #[command(flatten)]
    pub(crate) input: CheckedInput,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let reader = arguments.input.open()?;
    let header = ["key", "uses", "value"];
    arguments.chunks.print(&reader, &header, |chunk, listing| {
        let dictionary = dictionary(chunk)?;
        add_heading(listing, dictionary.as_ref())?;
        let Some(dictionary) = dictionary else {
            return Ok(());
        };
        let keys = match arguments.most_used {
            true => dictionary.ranked(),
            false => Vec::from_iter(0..dictionary.uses.len()),
        };
        let (meaning, mut keys) = (Meaning::of(chunk.column()), keys.into_iter());
        while let Some(key) = listing.next(&mut keys) {
            let value = (dictionary.entries.get(key)).map(|value| meaning.apply(value));
            let (uses, text) = (dictionary.uses[key], || {
                shortened(value.into(), LONGEST_VALUE)
            });
            listing.add(
                "entry",
                |row| _ = row.number(key).number(uses).text(text()),
                |object| {
                    _ = object
                        .field("key", key)
                        .field("uses", uses)
                        .field("value", value)
                },
            )?;
        }
        Ok(())
    })
}

fn add_heading(listing: &mut Listing<'_>, dictionary: Option<&Dictionary>) -> io::Result<()> {
    let describe = |found: &Dictionary| {
        format!(
            "({} in {}, used by {} of {})",
            counted(found.uses.len() as u64, "key"),
            bytes(found.stored_size as f64),
            found.keyed_pages,
            counted(found.data_pages, "data page")
        )
    };
    let text = || dictionary.map_or_else(|| "(no dictionary)".to_owned(), describe);
    listing.add_heading(
        "dictionary",
        |row| _ = row.number("").number("").text(text()),
        |object| {
            object
                .field("entries", dictionary.map(|found| found.uses.len()))
                .field("stored_size", dictionary.map(|found| found.stored_size))
                .field("sorted", dictionary.and_then(|found| found.is_sorted))
                .field("data_pages", dictionary.map(|found| found.data_pages))
                .field("keyed_pages", dictionary.map(|found| found.keyed_pages));
        },
    )
}
