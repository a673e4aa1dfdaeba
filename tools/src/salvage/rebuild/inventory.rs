//! The pages of a file without a footer, and what they show without a schema.

use std::ops::Range;

use parqodec::format::{Encoding, MAGIC, OffsetIndex, Trailer};
use parqodec::{Bytes, Codec, Result, Source};

use crate::salvage::filler::filler;
use crate::salvage::head::{Head, Unpacker};
use crate::salvage::report::Fault;
use crate::salvage::window::{Found, Window};

/// A raw LZ4 block is valid under the legacy codec too, so LZ4_RAW goes before it.
const CODECS: [Codec; 6] = [
    Codec::Snappy,
    Codec::Zstd,
    Codec::Gzip,
    Codec::Lz4Raw,
    Codec::Lz4,
    Codec::Brotli,
];

pub(super) struct Page {
    pub(super) bytes: Range<u64>,
    pub(super) entries: u64,
    pub(super) is_dictionary: bool,
    pub(super) is_v2: bool,
    has_keys: bool,
    has_checksum: bool,
    pub(super) encoding: Encoding,
    /// A codec that unpacks it. `None` if any would do, or none does.
    pub(super) codec: Option<Codec>,
    is_hollow: bool,
    /// Whether it fails its checksum, or no codec unpacks it.
    pub(super) is_damaged: bool,
    /// Whether a chunk must start here, and whether one may.
    pub(super) must_start: bool,
    pub(super) may_start: bool,
}

impl Page {
    /// Codecs can agree on how to store nothing: a zero byte is both Snappy and LZ4.
    pub(super) fn certain_codec(&self) -> Option<Codec> {
        self.codec.filter(|_| !self.is_hollow)
    }
}

#[derive(Default)]
pub(super) struct Inventory {
    pub(super) pages: Vec<Page>,
    /// Why the pages end, unless they were followed up to the footer.
    pub(super) cut: Option<Fault>,
    /// Whether the last page is known to end its chunk.
    pub(super) is_sealed: bool,
    /// Where the pages lead up to a footer.
    pub(super) footer: Option<u64>,
}

impl Inventory {
    pub(super) fn take(source: &dyn Source, size: u64, limit: usize) -> Result<Self> {
        let mut window = Window::new(source, 0..size);
        let footer_start = stated_footer_start(&mut window)?;
        let (mut inventory, mut unpacker) = (Self::default(), Unpacker::new(limit));
        let mut at = MAGIC.len() as u64;
        let cut_short = || format!("the file ends at {size} bytes, without a footer");
        let cause = loop {
            if Some(at) == footer_start
                && !matches!(window.read(at, 2)?[..], [0x15, 2 | 4])
                && let Some(start) = inventory.drop_torn(at)
            {
                let cause = format!(
                    "the page has no checksum, and the damage at offset {at} may have begun in it"
                );
                at = start;
                break Some(cause);
            }
            if Some(at) == footer_start || window.starts_footer(at)? {
                inventory.seal();
                inventory.footer = Some(at);
                break None;
            }
            let header = window.decode(at)?;
            let is_cut = matches!(header, Found::Cut) && window.read(at, 1)?[..] == [0x15];
            if let Found::Whole(header, end) = header
                && let Some(head) = Head::new(header, at..end)
            {
                if head.is_dictionary() {
                    inventory.seal();
                }
                if head.body.end > size {
                    break Some(cut_short());
                }
                inventory.push(&head, window.body(&head)?, &mut unpacker);
                at = head.body.end;
                continue;
            }
            match filler(&mut window, at)? {
                Found::Whole(index, end) => {
                    inventory.seal();
                    index.inspect(|index| inventory.mark_chunk(index));
                    at = end;
                }
                Found::Nothing if !is_cut => {
                    let cause = format!(
                        "there is no page header at offset {at}, and no footer to say what follows"
                    );
                    at = inventory.drop_torn(at).unwrap_or(at);
                    break Some(cause);
                }
                _ => break Some(cut_short()),
            }
        };
        inventory.cut = cause.map(|cause| Fault {
            page: None,
            offset: Some(at),
            cause,
        });
        inventory.bind_keys();
        Ok(inventory)
    }

    /// What overwrote the bytes at `at` may have begun in the page before. Drops that page unless
    /// it has a checksum, and returns its start.
    fn drop_torn(&mut self, at: u64) -> Option<u64> {
        let page = (self.pages).pop_if(|page| page.bytes.end == at && !page.has_checksum)?;
        self.is_sealed |= page.must_start;
        Some(page.bytes.start)
    }

    /// Ends the current chunk. One with only a dictionary belongs to an empty row group.
    fn seal(&mut self) {
        self.pages.pop_if(|page| page.is_dictionary);
        self.is_sealed = true;
    }

    fn push(&mut self, head: &Head, body: Bytes, unpacker: &mut Unpacker) {
        if head.count == 0 && head.header.uncompressed_page_size == 0 && !head.is_dictionary() {
            return;
        }
        let before = self.pages.last();
        let mut is_damaged = head.fails_checksum(&body);
        let mut codec = None;
        if !is_damaged && !head.ignores_codec() {
            // A compressed page can keep its size by chance, so "none" is the last guess.
            let likely = before
                .and_then(|page| page.codec)
                .filter(|codec| ![Codec::Uncompressed, Codec::Lz4].contains(codec));
            let mut guesses = likely
                .into_iter()
                .chain(CODECS)
                .chain([Codec::Uncompressed]);
            codec = guesses.find(|&codec| unpacker.unpack(head, body.clone(), codec).is_ok());
            is_damaged = codec.is_none();
        }
        // A chunk has one codec, and after its keys one encoding.
        let differs = |before: &Page| {
            let has_values = !(before.is_dictionary || before.has_keys || head.has_keys());
            !head.is_hollow()
                && before
                    .certain_codec()
                    .zip(codec)
                    .is_some_and(|(a, b)| a != b)
                || has_values && before.encoding != head.encoding
        };
        let must_start = self.is_sealed || before.is_none_or(differs);
        self.is_sealed = false;
        self.pages.push(Page {
            bytes: head.start..head.body.end,
            entries: head.entries(),
            is_dictionary: head.is_dictionary(),
            is_v2: head.v2().is_some(),
            has_keys: head.has_keys(),
            has_checksum: head.header.crc.is_some(),
            encoding: head.encoding,
            codec,
            is_hollow: head.is_hollow(),
            is_damaged,
            must_start,
            may_start: true,
        });
    }

    /// An offset index that matches the pages shows one whole chunk.
    fn mark_chunk(&mut self, index: &OffsetIndex) {
        let offsets = index
            .page_locations
            .iter()
            .map(|page| page.offset.cast_unsigned());
        let Some(start) = offsets.clone().next() else {
            return;
        };
        let first = self.pages.partition_point(|page| page.bytes.start < start);
        let rest = self.pages.get_mut(first..).unwrap_or_default();
        let count = offsets.len();
        if !rest
            .iter()
            .take(count)
            .map(|page| page.bytes.start)
            .eq(offsets)
        {
            return;
        }
        for (position, page) in rest.iter_mut().enumerate().skip(1).take(count) {
            page.must_start |= position == count;
            page.may_start &= position == count;
        }
    }

    /// The pages from a dictionary to the last that uses it are one chunk.
    fn bind_keys(&mut self) {
        for stretch in self.pages.chunk_by_mut(|_, next| !next.must_start) {
            if stretch.first().is_some_and(|page| page.is_dictionary) {
                let last = stretch.iter().rposition(|page| page.has_keys).unwrap_or(1);
                stretch
                    .iter_mut()
                    .skip(1)
                    .take(last)
                    .for_each(|page| page.may_start = false);
            }
        }
    }
}

/// Where a sound trailer says that the unreadable footer starts.
fn stated_footer_start(window: &mut Window<'_>) -> Result<Option<u64>> {
    let end = window.end().saturating_sub(Trailer::SIZE as u64);
    let tail = window.read(end, Trailer::SIZE as u64)?;
    let trailer = tail
        .first_chunk()
        .and_then(|&tail| Trailer::decode(tail).ok());
    Ok(trailer.and_then(|trailer| trailer.footer_start(window.end())))
}
