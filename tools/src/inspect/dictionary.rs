//! A chunk's dictionary, and how often each entry is used.

use std::cmp::Reverse;
use std::sync::Arc;

use parqodec::format::{Encoding, PageType};
use parqodec::pages::{Page, PageContents, PageDecoder, PageStreams};
use parqodec::{Chunk, Error, Reservation, Result, Values, encodings};

/// What [`dictionary`] finds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Dictionary {
    /// The entries, by key.
    pub entries: Arc<Values>,
    /// For each entry, the values that refer to it.
    pub uses: Vec<u64>,
    /// The bytes of its page in the file, with the header.
    pub stored_size: u64,
    /// Whether the writer says that the entries ascend.
    pub is_sorted: Option<bool>,
    /// The chunk's data pages.
    pub data_pages: u64,
    /// Those of them that hold keys. The others fell back to another encoding.
    pub keyed_pages: u64,
    _reservations: (PageDecoder, Reservation),
}

impl Dictionary {
    /// The keys, from the most used to the least.
    pub fn ranked(&self) -> Vec<usize> {
        let mut keys = Vec::from_iter(0..self.uses.len());
        keys.sort_by_key(|&key| Reverse(self.uses.get(key)));
        keys
    }
}

/// Decodes the dictionary of `chunk`, if it has one, and counts its keys. Pages in
/// other encodings are not read.
pub fn dictionary(chunk: &Chunk) -> Result<Option<Dictionary>> {
    match chunk.rows() {
        0 => Ok(None),
        _ => read(chunk).map_err(|error| chunk.locate(error)),
    }
}

fn read(chunk: &Chunk) -> Result<Option<Dictionary>> {
    let is_dictionary = |page: &Page| page.header.r#type == PageType::DICTIONARY_PAGE;
    let mut pages = chunk.pages()?;
    let first = pages.next_with_body_if(is_dictionary).transpose()?;
    let Some(first) = first.filter(is_dictionary) else {
        return Ok(None);
    };
    let mut decoder = PageDecoder::new(chunk)?;
    let body = decoder.decompress(&first, None)?;
    let PageContents::Dictionary(entries) = decoder.open(body)? else {
        return Ok(None);
    };
    // The counts, and the keys that `ranked` sorts.
    let size = entries.len().saturating_mul(const { 3 * size_of::<u64>() });
    let reservation = chunk
        .file()
        .options()
        .memory
        .reserve("the use counts", size)?;
    let mut uses = vec![0; entries.len()];

    let (mut data_pages, mut keyed_pages) = (0_u64, 0_u64);
    while let Some(page) = pages.next_with_body_if(has_keys).transpose()? {
        let corrupt = |cause: String| Error::corrupt(cause).at(page.offset);
        if is_dictionary(&page) {
            return Err(corrupt("the chunk has a second dictionary page".into()));
        }
        data_pages = data_pages.saturating_add(page.num_values().is_some().into());
        if has_keys(&page) {
            keyed_pages = keyed_pages.saturating_add(1);
            let body = decoder.decompress(&page, None)?;
            if let PageContents::Data(streams) = decoder.open(body)? {
                count_keys(streams, &entries, &mut uses)
                    .map_err(|error| corrupt(error.to_string()))?;
            }
        }
    }
    let header = first.header.dictionary_page_header.as_ref();
    Ok(Some(Dictionary {
        entries,
        uses,
        stored_size: first.stored_size(),
        is_sorted: header.and_then(|header| header.is_sorted),
        data_pages,
        keyed_pages,
        _reservations: (decoder, reservation),
    }))
}

fn has_keys(page: &Page) -> bool {
    page.encoding().is_some_and(Encoding::is_dictionary)
}

fn count_keys(
    mut page: PageStreams,
    entries: &Values,
    uses: &mut [u64],
) -> Result<(), encodings::Error> {
    let mut left = match &mut page.definition {
        Some(levels) => levels.skip(page.entries)?,
        None => page.entries,
    };
    let mut block = Values::new(entries.value_type());
    while let size @ 1.. = left.min(4096) {
        block.clear();
        page.values.read_keys(size, &mut block)?;
        if let Values::Dictionary { keys, .. } = &block {
            for &key in keys {
                if let Some(count) = uses.get_mut(key as usize) {
                    *count = count.saturating_add(1);
                }
            }
        }
        left = left.saturating_sub(size);
    }
    Ok(())
}
