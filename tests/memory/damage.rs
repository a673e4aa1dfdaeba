//! Damage at every byte stays inside a small budget, however the file is read.

use parqodec::{
    BatchRef, Budget, ByteArrays, Bytes, Encoding, EncodingChoice, WriteOptions, Writer,
};

use crate::allocator::Meter;
use crate::bombs::SLACK;
use crate::forge::open_in;
use crate::reading::{is_located, read_in_every_way};

const LIMIT: usize = 256 << 10;
/// The lines of JSON, which are outside the budget.
const TEXT: usize = 16 << 10;

fn sample(codec: &str, encoding: EncodingChoice) -> Vec<u8> {
    let schema = "message m { optional group g { repeated binary s (STRING); } }";
    let options = (WriteOptions::new().checksums(false).page_rows(2))
        .compression(codec.parse().unwrap())
        .encoding(encoding);
    let strings =
        ByteArrays::from_strs(["a rather long string", "a rather short one", ""]).unwrap();
    let batch = (BatchRef::new(&strings).with_repetition(&[0, 1, 0, 0, 0]))
        .with_definition(&[2, 2, 0, 1, 2]);
    let mut writer = Writer::new(Vec::new(), schema.parse().unwrap(), &options).unwrap();
    writer.write(&[batch]).unwrap();
    writer.finish().unwrap()
}

/// Returns whether anything failed.
fn check(bytes: Vec<u8>, what: std::fmt::Arguments<'_>) -> bool {
    let (bytes, budget) = (Bytes::from(bytes), Budget::new(LIMIT));
    let meter = Meter::new(&budget);
    let errors = meter.run(|| read_in_every_way(open_in(&bytes, &budget)));
    assert!(
        meter.uncounted() <= LIMIT / 16 + SLACK + TEXT,
        "{what}: {}",
        meter.uncounted()
    );
    assert_eq!(budget.used(), 0, "{what}");
    assert!(
        errors.iter().all(|error| is_located(error, &bytes)),
        "{what}: {errors:?}"
    );
    !errors.is_empty()
}

#[test]
fn a_huge_number_or_a_cut_at_every_byte() {
    // As a varint, a zigzag varint and a length, this is tens of millions.
    const HUGE: [u8; 4] = [0xfe, 0xff, 0xff, 0x3f];
    for (codec, encoding) in [
        ("none", EncodingChoice::Dictionary),
        ("none", Encoding::DeltaByteArray.into()),
        ("zstd", Encoding::Plain.into()),
    ] {
        let file = sample(codec, encoding);
        assert!(!check(file.clone(), format_args!("{codec}")));
        let (body, trailer) = file.split_at(file.len() - 8);
        let footer_length = u32::from_le_bytes(trailer[..4].try_into().unwrap()) as usize;
        let (footer, mut noticed) = (body.len() - footer_length, 0);
        for at in 0..body.len() {
            // Pages keep their places, and the footer keeps a length that fits.
            let finish = |mut body: Vec<u8>| {
                let length = body.len().saturating_sub(footer) as u32;
                body.extend(length.to_le_bytes().iter().chain(b"PAR1"));
                body
            };
            let rest = &body[if at < footer {
                (at + 4).min(footer)
            } else {
                at + 1
            }..];
            let huge = finish([&body[..at], &HUGE, rest].concat());
            noticed += usize::from(check(huge, format_args!("{codec}, huge at {at}")));
            assert!(check(
                finish(body[..at].to_vec()),
                format_args!("{codec}, cut at {at}")
            ));
        }
        assert!(noticed > body.len() / 2, "{codec}: {noticed}");
    }
}
