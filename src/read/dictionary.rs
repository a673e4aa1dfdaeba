//! Dictionary pages, decoded.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;

use super::Chunk;
use super::decompress::{Decompressed, Pages};
use crate::encodings::{self, Decoder, ValueType};
use crate::error::{corrupt, unsupported};
use crate::format::{Encoding, PageHeader, PageType};
use crate::select::length;
use crate::{Reservation, Result, Values};

/// A dictionary that was read apart from its chunk's other pages.
#[derive(Debug)]
pub(crate) struct Dictionary {
    pub(crate) entries: Arc<Values>,
    /// The row group, the column and the bytes.
    place: (usize, usize, Range<u64>),
    /// With the page that byte arrays point into.
    size: usize,
    _reservation: Reservation,
}

impl Dictionary {
    /// Reads the dictionary page in `range`, unless the file still has it.
    pub(crate) fn read(chunk: &Chunk, range: Range<u64>) -> Result<Arc<Self>> {
        let (recent, budget) = (chunk.reader.recent_dictionaries(), chunk.reader.budget());
        let place = (chunk.row_group, chunk.column.index(), range.clone());
        if let Some(known) = recent.lock().iter().find(|known| known.place == place) {
            return Ok(known.clone());
        }
        let mut reservation = budget.nothing("the decoded dictionary");
        let Decompressed { page, rest, .. } = read_page(chunk, range.clone())?;
        let page_size = rest.len();
        let entries = decode_dictionary(&page.header, rest, chunk.value_type(), &mut reservation)
            .map_err(|error| error.in_page(0, range.start))?;
        let dictionary = Arc::new(Self {
            size: match entries {
                Values::ByteArray(_) => reservation.size().saturating_add(page_size),
                _ => reservation.size(),
            },
            entries: entries.into(),
            place,
            _reservation: reservation,
        });
        // What is only there for speed gives way when memory gets scarce.
        match budget.used() < budget.limit() / 4 {
            true => recent.add(&dictionary, budget.limit() / 16),
            false => recent.lock().clear(),
        }
        Ok(dictionary)
    }
}

/// The last few dictionaries that selective reads of a file needed. Most of a lookup's time goes
/// to them, and pruning, matching and reading all want the same ones.
#[derive(Debug, Default)]
pub(super) struct RecentDictionaries(Mutex<VecDeque<Arc<Dictionary>>>);

impl RecentDictionaries {
    const MOST: usize = 64;
    const MOST_BYTES: usize = 8 << 20;

    fn lock(&self) -> MutexGuard<'_, VecDeque<Arc<Dictionary>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds `dictionary`, and drops the oldest until all fit in `room` bytes.
    fn add(&self, dictionary: &Arc<Dictionary>, room: usize) {
        let (mut recent, room) = (self.lock(), room.min(Self::MOST_BYTES));
        if dictionary.size <= room {
            recent.push_back(dictionary.clone());
        }
        while recent.len() > Self::MOST
            || recent.iter().map(|known| known.size).sum::<usize>() > room
        {
            recent.pop_front();
        }
    }
}

fn read_page(chunk: &Chunk, range: Range<u64>) -> Result<Decompressed> {
    let (offset, size) = (range.start, length(&range));
    let mut pages = Pages::new(chunk.pages()?, chunk.codec()?);
    pages.stored.seek(range, 0, size)?;
    let misfit = || {
        corrupt!("the {size} bytes before the first data page are not one dictionary page")
            .in_page(0, offset)
    };
    let mut dictionary = None;
    while !pages.is_done() {
        let head = pages.stored.head()?;
        match (head.page.header.r#type, &dictionary) {
            (PageType::DICTIONARY_PAGE, None) => dictionary = Some(pages.stored.body(head)?),
            (PageType::DICTIONARY_PAGE | PageType::DATA_PAGE | PageType::DATA_PAGE_V2, _) => {
                return Err(misfit());
            }
            _ => pages.stored.pass(&head),
        }
    }
    pages.decompress(dictionary.ok_or_else(misfit)?, false)
}

/// The entries of a dictionary page whose `body` is decompressed, for code that has no
/// [`Chunk`](crate::Chunk) to make a [`PageDecoder`](crate::pages::PageDecoder) of. `reservation` grows by
/// what they take beside the body.
pub fn decode_dictionary(
    header: &PageHeader,
    body: Bytes,
    value_type: ValueType,
    reservation: &mut Reservation,
) -> Result<Values> {
    let header = header.dictionary_page_header.as_ref();
    let header = header.ok_or_else(|| corrupt!("a DICTIONARY_PAGE lacks its header"))?;
    if !matches!(
        header.encoding,
        Encoding::PLAIN | Encoding::PLAIN_DICTIONARY
    ) {
        return Err(unsupported!(
            "a dictionary in encoding {} is not supported",
            header.encoding
        ));
    }
    let count = usize::try_from(header.num_values)
        .map_err(|_| corrupt!("{} is not a valid number of entries", header.num_values))?;
    let mut entries = Values::new(value_type);
    // A count above this fails before anything more is allocated.
    let most = match value_type {
        ValueType::Boolean => body.len().saturating_mul(8),
        ValueType::ByteArray | ValueType::Text => body.len() / 4,
        fixed => body.len().checked_div(fixed.slot_size()).unwrap_or(0),
    };
    reservation.decode(&mut 0, |allow| {
        entries.reserve_within(count.min(most), allow)?;
        Decoder::new(encodings::Encoding::Plain, value_type, body)?.read(count, &mut entries)
    })?;
    Ok(entries)
}
