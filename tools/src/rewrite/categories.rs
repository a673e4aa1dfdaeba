//! Arrow and pandas take the categories of a categorical, and their order, from the dictionary
//! page. So in their files a dictionary can hold more than the values do.

use std::collections::BTreeMap;

use parqodec::format::PageType;
use parqodec::{Chunk, Error, Reader, Result};

use super::groups_with_rows;
use super::metadata::ordered_categoricals;

/// Whether the file has the metadata that can declare a categorical.
pub(crate) fn may_be_in(reader: &Reader) -> bool {
    let mut pairs = reader.footer().key_value_metadata.iter().flatten();
    pairs.any(|pair| matches!(&pair.key[..], b"ARROW:schema" | b"pandas"))
}

/// The entries, as stored, of the dictionary that every chunk of `column` has, if there is one.
pub(super) fn shared_dictionary(reader: &Reader, column: usize) -> Result<Option<Vec<u8>>> {
    let mut shared = None;
    for index in groups_with_rows(reader) {
        let Some(entries) = dictionary(&reader.chunk(index, column)?)? else {
            return Ok(None);
        };
        if *shared.get_or_insert_with(|| entries.clone()) != entries {
            return Ok(None);
        }
    }
    Ok(shared)
}

fn dictionary(chunk: &Chunk) -> Result<Option<Vec<u8>>> {
    let first = chunk.pages()?.next().transpose()?;
    let page = first.filter(|page| page.header.r#type == PageType::DICTIONARY_PAGE);
    page.map(|page| Ok(page.decompress(chunk.codec()?)?.to_vec()))
        .transpose()
}

/// The categories of each ordered categorical, as they were first met.
#[derive(Default)]
pub(crate) struct CategoryOrders(BTreeMap<usize, Vec<u8>>);

impl CategoryOrders {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the error for a column that `reader` gives other categories than were met before.
    pub(crate) fn meet(&mut self, reader: &Reader) -> Result<Option<parqodec::Error>> {
        let mut conflict = None;
        for (column, listed) in ordered_categoricals(reader) {
            let Some(path) = reader.schema().columns().get(column).map(|it| it.path()) else {
                continue;
            };
            for group in groups_with_rows(reader) {
                let own = match &listed {
                    None => dictionary(&reader.chunk(group, column)?)?,
                    listed => listed.clone(),
                };
                // A chunk of nulls may have an empty dictionary.
                if let Some(own) = own.filter(|own| !own.is_empty())
                    && *self.0.entry(column).or_insert_with(|| own.clone()) != own
                {
                    conflict.get_or_insert_with(|| Error::invalid_input(format_args!(
                        "the ordered categorical {path} has other categories in the new rows, or \
                         has them in another order"
                    )));
                }
            }
        }
        Ok(conflict)
    }
}
