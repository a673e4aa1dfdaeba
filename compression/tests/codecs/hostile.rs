//! Sizes that lie and bytes that are damaged.

use parqodec_compression::{Codec, Decompressor, ErrorKind};

use crate::foreign::{Sample, samples};
use crate::streams::TEXT;
use crate::{compress, decompress, noise, writable};

#[test]
fn any_other_size_is_corrupt_and_leaves_no_output() {
    let mut decompressor = Decompressor::new();
    for Sample {
        name,
        codec,
        input,
        times,
    } in samples()
    {
        let size = TEXT.len() * times;
        for lie in [0, 1, size - 1, size + 1, size * 2, 1 << 30, usize::MAX] {
            let mut out = b"stale".to_vec();
            let error = decompressor
                .decompress(codec, &input, lie, &mut out)
                .expect_err(name);
            assert_eq!(error.kind(), ErrorKind::Corrupt, "{name}: {error}");
            let message = error.to_string();
            assert!(message.starts_with(&codec.to_string()), "{name}: {message}");
            assert!(
                message.contains(&format!("stated {lie}")),
                "{name}: {message}"
            );
            assert!(out.is_empty(), "{name}");

            decompressor
                .decompress(codec, &input, size, &mut out)
                .expect(name);
            assert_eq!(out, TEXT.repeat(times), "{name}");
        }
    }
}

#[test]
fn a_claim_within_the_codecs_ratio_is_not_allocated() {
    let page = noise(1, 100_000);
    for compression in writable() {
        let input = compress(compression, &page);
        for lie in [20 << 20, 90 << 20, i32::MAX as usize] {
            let mut out = Vec::new();
            let result = Decompressor::new().decompress(compression.codec(), &input, lie, &mut out);
            assert_eq!(
                result.unwrap_err().kind(),
                ErrorKind::Corrupt,
                "{compression}"
            );
            assert!(
                out.capacity() <= 8 << 20,
                "{compression}: {}",
                out.capacity()
            );
        }
    }
}

#[test]
#[cfg(feature = "zstd")]
fn a_zstd_frame_that_repeats_the_claim_is_not_allocated() {
    // A content size of 1 GiB, then one raw block of 65,536 bytes.
    let input = [
        crate::streams::bytes("28b52ffd803800000040010008"),
        noise(1, 65_536),
    ]
    .concat();
    let mut out = Vec::new();
    let result = Decompressor::new().decompress(Codec::Zstd, &input, 1 << 30, &mut out);
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Corrupt);
    assert!(out.capacity() <= 8 << 20, "{}", out.capacity());
}

#[test]
fn a_cut_at_any_byte_is_corrupt() {
    for Sample {
        name,
        codec,
        input,
        times,
    } in samples()
    {
        for len in 0..input.len() {
            match decompress(codec, &input[..len], TEXT.len() * times) {
                Err(error) => assert_eq!(error.kind(), ErrorKind::Corrupt, "{name} at {len}"),
                // Only an empty last block was lost.
                Ok(out) => assert_eq!(
                    (name, &input[len..], out),
                    ("hadoop blocks", &[0; 4][..], TEXT.repeat(times))
                ),
            }
        }
    }
}

#[test]
fn bytes_after_the_end_are_corrupt() {
    for Sample {
        name,
        codec,
        mut input,
        times,
    } in samples()
    {
        input.extend(b"more");
        let error = decompress(codec, &input, TEXT.len() * times).expect_err(name);
        assert_eq!(error.kind(), ErrorKind::Corrupt, "{name}");
    }
}

#[test]
fn damage_at_any_byte_is_corrupt_or_keeps_the_size() {
    let (mut decompressor, mut out) = (Decompressor::new(), Vec::new());
    for Sample {
        name,
        codec,
        input,
        times,
    } in samples()
    {
        let size = TEXT.len() * times;
        for (at, flip) in (0..input.len()).flat_map(|at| [(at, 0x01), (at, 0x80), (at, 0xff)]) {
            let mut damaged = input.clone();
            damaged[at] ^= flip;
            match decompressor.decompress(codec, &damaged, size, &mut out) {
                Err(error) => assert_eq!(error.kind(), ErrorKind::Corrupt, "{name} at {at}"),
                // Its checksum covers the content.
                Ok(()) if codec == Codec::Gzip => assert_eq!(out, TEXT.repeat(times)),
                Ok(()) => assert_eq!(out.len(), size, "{name} at {at}"),
            }
        }
    }
}

#[test]
#[cfg(feature = "snappy")]
fn errors_carry_their_numbers() {
    let message = |input: &[u8], size| {
        decompress(Codec::Snappy, input, size)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        message(&[5, 0, b'a', 0b01, 2], 5),
        "SNAPPY data is damaged: a copy at output byte 1 has offset 2"
    );
    assert_eq!(
        message(&[2, 0, b'a'], 2),
        "SNAPPY data holds 1 bytes, not the stated 2"
    );
    assert_eq!(
        message(&[0xff, 0x7f], 16_383),
        "SNAPPY data of 2 bytes cannot hold the stated 16383"
    );
}
