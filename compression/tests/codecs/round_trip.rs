//! What the compressor writes, and how both halves reuse their memory.

use parqodec_compression::{Codec, Compression, Compressor, Decompressor};

use crate::{compress, decompress, noise, prose, writable};

#[test]
fn output_does_not_depend_on_earlier_calls() {
    let pages = [
        prose(1, 70_000),
        noise(2, 70_000),
        prose(3, 900),
        vec![],
        vec![7],
        noise(4, 200),
        vec![0; 3000],
        prose(5, 5000),
    ];
    let (mut compressor, mut decompressor) = (Compressor::new(), Decompressor::new());
    let mut out = Vec::new();
    for default in writable() {
        let codec = default.codec();
        let others = [-3, 0, 1, 9]
            .into_iter()
            .flat_map(|level| Compression::with_level(codec, level));
        for compression in others.chain([default]) {
            for page in &pages {
                let stored = compressor.compress(compression, page).unwrap();
                // A new thread has no context, even of a library that keeps one for each thread.
                let fresh =
                    std::thread::scope(|scope| scope.spawn(|| compress(compression, page)).join());
                assert!(stored == fresh.unwrap(), "{compression}, {}", page.len());
                decompressor
                    .decompress(codec, stored, page.len(), &mut out)
                    .unwrap();
                assert!(out == *page, "{compression}, {}", page.len());
            }
        }
    }
}

#[test]
fn every_level_round_trips() {
    let page = prose(1, 2000);
    for codec in writable().map(Compression::codec) {
        let levels = (-1..=22)
            .chain([-131_072])
            .flat_map(|level| Compression::with_level(codec, level));
        for compression in levels {
            let stored = compress(compression, &page);
            assert_eq!(
                decompress(codec, &stored, page.len()).unwrap(),
                page,
                "{compression}"
            );
        }
    }
}

#[test]
fn text_shrinks_and_more_so_at_a_higher_level() {
    let page = prose(1, 20_000);
    for compression in writable().filter(|&compression| compression != Compression::UNCOMPRESSED) {
        let len = compress(compression, &page).len();
        assert!(len < page.len() / 2, "{compression}: {len}");
        if let [Ok(low), Ok(high)] =
            [1, 9].map(|level| Compression::with_level(compression.codec(), level))
        {
            assert!(
                compress(high, &page).len() < compress(low, &page).len(),
                "{compression}"
            );
        }
    }
}

#[test]
fn a_page_too_large_to_believe_decodes() {
    let page = vec![0; (8 << 20) + 1];
    for codec in [Codec::Zstd, Codec::Gzip, Codec::Lz4Raw] {
        if let Ok(compression) = Compression::with_level(codec, 1).or(Compression::new(codec)) {
            let stored = compress(compression, &page);
            assert!(stored.len() * 32 < page.len(), "{codec}");
            assert!(
                decompress(codec, &stored, page.len()).unwrap() == page,
                "{codec}"
            );
        }
    }
}

#[test]
fn nothing_decompresses_to_nothing_under_any_codec() {
    use Codec::*;
    for codec in [Uncompressed, Snappy, Gzip, Lzo, Brotli, Lz4, Zstd, Lz4Raw] {
        let mut out = b"stale".to_vec();
        Decompressor::new()
            .decompress(codec, &[], 0, &mut out)
            .unwrap();
        assert!(out.is_empty(), "{codec}");
    }
}

#[test]
fn memory_is_reused() {
    let page = prose(1, 1000);
    let mut compressor = Compressor::new();
    assert!(std::ptr::eq(
        compressor
            .compress(Compression::UNCOMPRESSED, &page)
            .unwrap(),
        &*page
    ));

    let mut out = vec![0xaa; page.len()];
    let address = out.as_ptr();
    for compression in writable() {
        let stored = compressor.compress(compression, &page).unwrap();
        Decompressor::new()
            .decompress(compression.codec(), stored, page.len(), &mut out)
            .unwrap();
        assert_eq!(out.as_ptr(), address, "{compression}");
    }
}

#[test]
fn pairs_decode_under_every_codec() {
    let pages = [prose(1, 3000), prose(2, 500)];
    for compression in writable() {
        let stored = pages.each_ref().map(|page| compress(compression, page));
        let (mut a, mut b) = (Vec::new(), Vec::new());
        let pair = [(&*stored[0], 3000, &mut a), (&*stored[1], 500, &mut b)];
        let results = Decompressor::new().decompress_pair(compression.codec(), pair);
        assert_eq!(results, [Ok(()), Ok(())]);
        assert_eq!([a, b], pages, "{compression}");
    }
}

#[test]
#[cfg(any(feature = "zstd", feature = "zstd-rust"))]
fn the_zstd_window_fits_the_page() {
    let stored = compress(
        Compression::with_level(Codec::Zstd, 22).unwrap(),
        &prose(1, 3000),
    );
    // A single-segment frame has its content size as its window.
    let single_segment = stored[4] & 0x20 != 0;
    assert!(single_segment || 1024 << (stored[5] >> 3) <= 16 << 10);
}
