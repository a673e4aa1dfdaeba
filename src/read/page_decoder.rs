use std::sync::Arc;

use super::decompress::{Decompressed, Pages};
use super::dictionary::decode_dictionary;
use super::{Chunk, Page, PageStreams};
use crate::encodings::ValueType;
use crate::format::PageType;
use crate::{Reservation, Result, Values, mapping};

/// Opens the pages of a chunk one by one. Unlike a [`ColumnReader`](crate::ColumnReader), it
/// knows nothing of rows, and a bad page does not spoil the next.
///
/// ```
/// # use parqodec::{pages::*, *};
/// # let schema = "message m { required int32 n; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # writer.write(&[BatchRef::new(&[7, 3, 5])])?;
/// # let chunk = Reader::from_bytes(writer.finish()?)?.chunk(0, "n")?;
/// let mut decoder = PageDecoder::new(&chunk)?;
/// let mut values = Batch::for_column(chunk.column()).values;
/// for page in chunk.pages()? {
///     let body = decoder.decompress(&page?, None)?;
///     if let PageContents::Data(mut streams) = decoder.open(body)? {
///         streams.values.read(streams.entries, &mut values)?;
///     }
/// }
/// assert_eq!(values, Values::Int32(vec![7, 3, 5]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct PageDecoder {
    value_type: ValueType,
    dictionary: Option<Arc<Values>>,
    for_dictionary: Reservation,
    /// The offset of the page that may have been decompressed ahead.
    next: Option<u64>,
    pages: Pages,
}

/// A decompressed page, for [`PageDecoder::open`].
#[derive(Debug)]
pub struct PageBody(Decompressed);

/// What a page holds.
#[derive(Debug)]
#[allow(
    clippy::large_enum_variant,
    reason = "nearly all pages are the large one"
)]
#[non_exhaustive]
pub enum PageContents {
    /// The entries that the keys of later pages refer to.
    Dictionary(Arc<Values>),
    /// Levels and values.
    Data(PageStreams),
    /// Nothing: a data page without entries, or a page of another type.
    Nothing,
}

impl PageDecoder {
    /// Pages that expand to more bytes are decompressed alone, so that the `next` one does not
    /// double the memory.
    pub const LARGEST_PAIRED: usize = 4 << 20;

    /// A decoder of the pages of `chunk`.
    pub fn new(chunk: &Chunk) -> Result<Self> {
        Ok(Self {
            value_type: chunk.value_type(),
            dictionary: None,
            for_dictionary: chunk.reader.budget().nothing("the decoded dictionary"),
            next: None,
            pages: Pages::new(chunk.pages_in(0..0), chunk.codec()?),
        })
    }

    /// Whether text must be UTF-8. By default the reader's options say.
    pub fn check_utf8(mut self, enabled: bool) -> Self {
        self.value_type = mapping::decoded_type(&self.pages.stored.chunk.column, enabled);
        self
    }

    /// Decompresses `page`. Some codecs are faster if they are told which page comes `next`.
    pub fn decompress(&mut self, page: &Page, next: Option<&Page>) -> Result<PageBody> {
        let was_next = self.next == Some(page.offset);
        self.next = next.map(|next| next.offset);
        let boxed = |page: &Page| Box::new(page.clone());
        let body = match self.pages.take_ahead() {
            Some(body) if was_next => body,
            _ => (self.pages).decompress_before(boxed(page), |_| next.map(boxed).map(Ok)),
        };
        body.map(PageBody)
    }

    /// Decodes a dictionary page and keeps it for later pages, or splits a data page.
    pub fn open(&mut self, PageBody(page): PageBody) -> Result<PageContents> {
        let (index, offset) = (page.page.index, page.page.offset);
        let contents = if page.page.header.r#type == PageType::DICTIONARY_PAGE {
            let mut reservation = page.page.budget.nothing("the decoded dictionary");
            decode_dictionary(
                &page.page.header,
                page.rest,
                self.value_type,
                &mut reservation,
            )
            .map(|entries| {
                self.for_dictionary = reservation;
                PageContents::Dictionary(self.dictionary.insert(entries.into()).clone())
            })
        } else if !page.page.has_entries() {
            Ok(PageContents::Nothing)
        } else {
            let column = &self.pages.stored.chunk.column;
            let dictionary = self.dictionary.as_ref();
            let (header, levels) = (&page.page.header, page.levels);
            PageStreams::open(
                header,
                levels,
                page.rest,
                column,
                self.value_type,
                dictionary,
            )
            .map(PageContents::Data)
        };
        contents.map_err(|error| error.in_page(index, offset))
    }
}
