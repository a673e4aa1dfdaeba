//! The wrappers of the other codecs, against their libraries' streaming readers.
//!
//! The input is a codec, a level, a size to claim and a stream.
#![cfg_attr(fuzzing, no_main)]

#[allow(unused)]
#[path = "../../compression/tests/codecs"]
mod tests {
    pub mod foreign;
    pub mod pages;
    pub mod streams;
}

use std::io::Read;

use parqodec_compression::{Codec, Compression, Decompressor};
use parqodec_fuzz::take;
use tests::pages::{compress, decompress, noise, prose, writable};
use tests::{foreign, streams};

parqodec_fuzz::target!(check, seeds);

const CODECS: [Codec; 7] = {
    use Codec::*;
    [Uncompressed, Gzip, Zstd, Lz4Raw, Lz4, Brotli, Lzo]
};
/// Streams that hold more are not compared.
const MOST: usize = 1 << 16;

fn check(mut input: &[u8]) {
    let [codec, level] = take(&mut input);
    let codec = CODECS[usize::from(codec) % CODECS.len()];
    let claimed = u32::from_le_bytes(take(&mut input)) as usize;
    // An empty input is an empty page here, and an error to the libraries.
    let expected = by_library(codec, input).filter(|_| !input.is_empty());

    // The context and the buffer carry over from a call that most likely fails.
    let (mut decompressor, mut out) = (Decompressor::new(), vec![0xaa; 40]);
    if claimed <= MOST || expected.is_some() {
        let result = decompressor.decompress(codec, input, claimed, &mut out);
        assert_eq!(out.len(), if result.is_ok() { claimed } else { 0 });
        assert!(out.capacity() <= (8 << 20).max(32 * input.len()));
        let wrong_size = expected.as_ref().is_some_and(|page| page.len() != claimed);
        assert!(!(wrong_size && result.is_ok()));
    }
    if let Some(expected) = expected {
        let result = decompressor.decompress(codec, input, expected.len(), &mut out);
        assert_eq!((result, &out), (Ok(()), &expected));
        for size in [expected.len().wrapping_sub(1), expected.len() + 1] {
            assert!(decompress(codec, input, size).is_err());
        }
    }

    // Compressing is slow, so few inputs ask for it.
    if let Some(level) = level.checked_sub(246)
        && let Ok(usual) = Compression::new(codec)
    {
        let compression = Compression::with_level(codec, level.into()).unwrap_or(usual);
        let stored = compress(compression, input);
        assert_eq!(decompress(codec, &stored, input.len()).unwrap(), input);
    }
}

/// What a valid stream holds, if nothing follows it.
fn by_library(codec: Codec, mut input: &[u8]) -> Option<Vec<u8>> {
    let page = match codec {
        Codec::Uncompressed => read(&mut input),
        Codec::Gzip => read(flate2::bufread::MultiGzDecoder::new(&mut input)),
        Codec::Zstd => {
            let mut reader = zstd::Decoder::with_buffer(&mut input).unwrap();
            reader.window_log_max(22).unwrap();
            read(reader)
        }
        // Windows beyond 16 MiB are an extension, which this first byte announces.
        Codec::Brotli if input.first()? & 0x7f == 0x11 => None,
        Codec::Brotli => read(brotli::Decompressor::new(&mut input, 1)),
        Codec::Lz4 if input.starts_with(&[0x04, 0x22, 0x4d, 0x18]) => {
            read(lz4_flex::frame::FrameDecoder::new(&mut input))
        }
        Codec::Lz4 | Codec::Lz4Raw => {
            return lz4_flex::block::decompress(input, MOST.min(255 * input.len())).ok();
        }
        _ => None,
    };
    page.filter(|_| input.is_empty())
}

fn read(reader: impl Read) -> Option<Vec<u8>> {
    let mut page = Vec::new();
    let size = reader.take(MOST as u64).read_to_end(&mut page).ok()?;
    (size < MOST).then_some(page)
}

fn seeds() -> Vec<Vec<u8>> {
    let seed = |codec, size: usize, stream: &[u8]| {
        let codec = CODECS.iter().position(|&known| known == codec)? as u8;
        let level = if size == 300 { 247 } else { 0 };
        Some([&[codec, level], &(size as u32).to_le_bytes()[..], stream].concat())
    };
    let pages = [vec![], vec![7; 5000], noise(1, 300), prose(1, 3000)];
    let ours = writable().flat_map(|compression| {
        let stored = move |page| compress(compression, page);
        let pages = pages.iter();
        pages.map(move |page| seed(compression.codec(), page.len(), &stored(page)))
    });
    let theirs = foreign::samples().map(|s| seed(s.codec, s.times * streams::TEXT.len(), &s.input));
    ours.chain(theirs).flatten().collect()
}
