//! Any character encoding as UTF-8.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

/// No UTF-8 has this byte, so the check of a block finds it, and names its line.
const MALFORMED: u8 = 0xff;

/// `input` as UTF-8 that is still to be checked. A byte-order mark wins over `charset`.
pub(crate) fn decoded<'r>(
    mut input: impl Read + Send + 'r,
    charset: Option<&'static Encoding>,
) -> io::Result<Box<dyn Read + Send + 'r>> {
    let mut head = Vec::new();
    input.by_ref().take(3).read_to_end(&mut head)?;
    let (encoding, mark) = Encoding::for_bom(&head).unwrap_or((charset.unwrap_or(UTF_8), 0));
    let input = Cursor::new(head.split_off(mark)).chain(input);
    if encoding == UTF_8 {
        return Ok(Box::new(input));
    }
    Ok(Box::new(Decoded {
        input: BufReader::new(input),
        decoder: Some(encoding.new_decoder_without_bom_handling()),
        ready: VecDeque::new(),
    }))
}

struct Decoded<R> {
    input: BufReader<R>,
    /// `None` at the end.
    decoder: Option<Decoder>,
    ready: VecDeque<u8>,
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty()
            && let Some(decoder) = &mut self.decoder
        {
            let (bytes, mut text) = (self.input.fill_buf()?, String::with_capacity(8 << 10));
            let is_last = bytes.is_empty();
            let (result, count) =
                decoder.decode_to_string_without_replacement(bytes, &mut text, is_last);
            self.input.consume(count);
            self.ready.extend(text.as_bytes());
            match result {
                DecoderResult::Malformed(..) => self.ready.push_back(MALFORMED),
                DecoderResult::InputEmpty if is_last => self.decoder = None,
                _ => {}
            }
        }
        self.ready.read(buffer)
    }
}
