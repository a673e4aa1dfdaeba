//! How the source's data pages are encoded.

use std::collections::BTreeSet;

use parqodec::format::{self, PageType};
use parqodec::{Chunk, Encoding, EncodingChoice, Reader, Result};

use super::groups_with_rows;

/// The encodings of the values in the data pages of `chunk`.
fn of_data_pages(chunk: &Chunk) -> Result<BTreeSet<format::Encoding>> {
    if let Some(counts) = chunk.metadata()?.encoding_stats
        && !counts.is_empty()
    {
        let data = (counts.iter()).filter(|kind| kind.page_type != PageType::DICTIONARY_PAGE);
        return Ok(data.map(|kind| kind.encoding).collect());
    }
    let encodings = chunk.pages()?.map(|page| Ok(page?.encoding()));
    encodings.filter_map(Result::transpose).collect()
}

/// The encoding of all data pages of `column`, unless that is PLAIN or a dictionary, which the
/// writer chooses between anyway.
pub(super) fn to_keep(reader: &Reader, column: usize) -> Result<Option<EncodingChoice>> {
    let mut kept = None;
    for index in groups_with_rows(reader) {
        let chunk = reader.chunk(index, column)?;
        let keepable = |stored: &format::Encoding| {
            let encoding = parqodec::mapping::encoding(*stored).ok()?;
            let choice = EncodingChoice::from(encoding);
            (encoding != Encoding::Plain && choice.suits(chunk.column())).then_some(choice)
        };
        // The list in the footer spares most columns a look at their pages.
        if chunk
            .metadata()?
            .encodings
            .iter()
            .find_map(keepable)
            .is_none()
        {
            return Ok(None);
        }
        for stored in of_data_pages(&chunk)? {
            if keepable(&stored).is_none_or(|choice| *kept.get_or_insert(choice) != choice) {
                return Ok(None);
            }
        }
    }
    Ok(kept)
}
