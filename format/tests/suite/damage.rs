//! Bytes that are cut short, changed, or made to mislead.

use parqodec_format::*;
use proptest::prelude::*;

use crate::footer::assert_decoders_agree;
use crate::generate::{Generator, generator};
use crate::spec::STRUCTS;

/// A disguised value, short enough to be decoded once for each of its bytes.
fn sample(random: &mut Generator, kind: &str, lengths: std::ops::Range<usize>) -> Vec<u8> {
    loop {
        let mut tree = random.value(kind);
        if random.below(2) == 0 {
            tree = random.disguise(kind, &tree);
        }
        let bytes = tree.to_bytes();
        if lengths.contains(&bytes.len()) {
            return bytes;
        }
    }
}

/// Copies of `bytes` with one byte changed, three for each place.
fn damaged(bytes: &[u8], random: &mut Generator) -> impl Iterator<Item = Vec<u8>> {
    (0..bytes.len() * 3).map(|step| {
        let mut copy = bytes.to_vec();
        let byte = &mut copy[step / 3];
        *byte = [0xff, *byte ^ 1 << random.below(8), random.below(256) as u8][step % 3];
        copy
    })
}

proptest! {
    #![proptest_config(crate::config(6))]

    #[test]
    fn every_proper_prefix_is_truncated(mut random in generator()) {
        for declared in STRUCTS {
            let bytes = sample(&mut random, declared.name, 0..600);
            for length in 0..bytes.len() {
                let error = (declared.transcode)(&bytes[..length]).unwrap_err();
                prop_assert!(error.is_truncated() && error.offset() <= length, "{error}");
            }
        }
    }

    #[test]
    fn damage_gives_an_error_or_a_value_that_round_trips(mut random in generator()) {
        for declared in STRUCTS {
            let bytes = sample(&mut random, declared.name, 0..300);
            for bytes in damaged(&bytes, &mut random) {
                match (declared.transcode)(&bytes) {
                    Ok((text, written, length)) => {
                        prop_assert!(length <= bytes.len());
                        prop_assert_eq!((declared.transcode)(&written)?.0, text);
                    }
                    Err(error) => prop_assert!(error.offset() <= bytes.len()),
                }
            }
        }
    }

    #[test]
    fn flat_footer_fails_as_the_full_one_does(mut random in generator()) {
        let bytes = sample(&mut random, "FileMetaData", 600..1200);
        damaged(&bytes, &mut random).for_each(|bytes| assert_decoders_agree(&bytes));
        (0..bytes.len()).for_each(|length| assert_decoders_agree(&bytes[..length]));
    }
}

fn failure<T: Thrift + std::fmt::Debug>(bytes: &[u8]) -> (String, bool) {
    let error = T::decode(bytes).unwrap_err();
    (error.to_string(), error.is_truncated())
}

#[test]
fn counts_must_be_backed_by_bytes() {
    assert_eq!(
        failure::<RowGroup>(b"\x19\xfc\xff\xff\xff\xff\x07\0\0"),
        (
            "RowGroup.columns at byte 7: a length of 2147483647 exceeds the 2 bytes that remain"
                .into(),
            true
        )
    );
    assert_eq!(
        failure::<Statistics>(b"\x18\x80\x80\x80\x80\x08\0"),
        (
            "Statistics.max at byte 6: a length of 2147483648 is too large".into(),
            false
        )
    );
}

#[test]
fn skipping_never_loops_without_input() {
    // A list and a map of 2^31 - 1 booleans, then a list and a map whose elements have no type.
    assert!(failure::<IndexPageHeader>(b"\x19\xf1\xff\xff\xff\xff\x07\0").1);
    assert!(failure::<IndexPageHeader>(b"\x1b\xff\xff\xff\xff\x07\x11\0").1);
    for bytes in [b"\x19\x20\0\0\0", b"\x1b\x02\0\0\0"] {
        let (message, _) = failure::<IndexPageHeader>(bytes);
        assert!(
            message.ends_with("0 is not the code of a Thrift type"),
            "{message}"
        );
    }
}

#[test]
fn nesting_is_capped() {
    for opening in [&b"\x1c"[..], b"\x19", b"\x1a"] {
        let (message, truncated) = failure::<IndexPageHeader>(&opening.repeat(100_000));
        assert_eq!(
            message,
            "IndexPageHeader at byte 65: an unknown field nests more than 64 deep"
        );
        assert!(!truncated);
    }
    let maps = [b"\x1b".to_vec(), b"\x01\xbb".repeat(100_000)].concat();
    assert!(
        failure::<IndexPageHeader>(&maps)
            .0
            .ends_with("more than 64 deep")
    );
    assert!(IndexPageHeader::decode(&[[0x1c; 64].as_slice(), &[0; 65]].concat()).is_ok());
}

#[test]
fn integers_are_never_cut_down() {
    assert_eq!(
        failure::<DecimalType>(b"\x15\x80\x80\x80\x80\x10\x15\0\0").0,
        "DecimalType.scale at byte 6: 2147483648 does not fit in an i32"
    );
    assert_eq!(
        failure::<Statistics>(b"\x36\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02\0").0,
        "Statistics.null_count at byte 11: a varint has more than 64 bits"
    );
}
