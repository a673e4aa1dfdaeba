//! Text in any encoding as UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::ops::Range;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

const BUFFER: usize = 16 << 10;

/// `input` as UTF-8 without a byte-order mark, which wins over `encoding`. UTF-8 itself passes
/// unchecked, and a fault in another encoding becomes one in UTF-8, so that its line is named.
pub(crate) fn decoded<'r>(
    mut input: impl Read + Send + 'r,
    encoding: Option<&'static Encoding>,
) -> io::Result<Box<dyn Read + Send + 'r>> {
    let mut start = Vec::new();
    input.by_ref().take(3).read_to_end(&mut start)?;
    let (encoding, mark) = Encoding::for_bom(&start).unwrap_or((encoding.unwrap_or(UTF_8), 0));
    let input = Cursor::new(start.split_off(mark)).chain(input);
    if encoding == UTF_8 {
        return Ok(Box::new(input));
    }
    Ok(Box::new(Decoded {
        input: BufReader::new(input),
        decoder: Some(encoding.new_decoder_without_bom_handling()),
        buffer: vec![0; BUFFER],
        unread: 0..0,
    }))
}

struct Decoded<R> {
    input: BufReader<R>,
    /// `None` at the end.
    decoder: Option<Decoder>,
    buffer: Vec<u8>,
    unread: Range<usize>,
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty()
            && let Some(decoder) = &mut self.decoder
        {
            let raw = self.input.fill_buf()?;
            let is_last = raw.is_empty();
            // The last byte is kept for a fault.
            let room = self.buffer.get_mut(..BUFFER - 1).unwrap_or_default();
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(raw, room, is_last);
            self.input.consume(read);
            self.unread = 0..written;
            match (result, self.buffer.get_mut(written)) {
                (DecoderResult::Malformed(..), Some(byte)) => {
                    (*byte, self.unread.end) = (0xff, written.saturating_add(1));
                }
                (DecoderResult::InputEmpty, _) if is_last => self.decoder = None,
                _ => {}
            }
        }
        let count = (self.buffer.get(self.unread.clone()).unwrap_or_default()).read(out)?;
        self.unread.start = self.unread.start.saturating_add(count);
        Ok(count)
    }
}
