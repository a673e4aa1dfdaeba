//! ALP pages worked out from the specification, whole and malformed.

use bytemuck::cast_slice;
use bytes::Bytes;
use parqodec_encodings::{Decoder, Encoder, Encoding, Error, Oddity, ValueType, Values, ValuesRef};

fn encode<'a>(values: impl Into<ValuesRef<'a>>) -> Vec<u8> {
    let values = values.into();
    let mut encoder = Encoder::new(Encoding::Alp, values.value_type()).unwrap();
    let mut page = Vec::new();
    encoder.write(values).unwrap();
    encoder.finish(&mut page);
    page
}

fn open(of: ValueType, page: &[u8]) -> Result<Decoder, Error> {
    Decoder::new(Encoding::Alp, of, Bytes::copy_from_slice(page))
}

/// The bytes of the `count` values after the first `skip`, which must be the last.
fn decode(of: ValueType, page: &[u8], skip: usize, count: usize) -> Result<Vec<u8>, Error> {
    let (mut decoder, mut values) = (open(of, page)?, Values::new(of));
    decoder.skip(skip)?;
    decoder.read(count, &mut values)?;
    decoder.finish()?;
    Ok(match values {
        Values::Float(values) => cast_slice(&values).to_vec(),
        Values::Double(values) => cast_slice(&values).to_vec(),
        _ => unreachable!(),
    })
}

fn page(log_vector_size: u8, count: usize, vectors: &[Vec<u8>]) -> Vec<u8> {
    let mut page = vec![0, 0, log_vector_size];
    page.extend((count as u32).to_le_bytes());
    let mut offset = 4 * vectors.len();
    for vector in vectors {
        page.extend((offset as u32).to_le_bytes());
        offset += vector.len();
    }
    [page, vectors.concat()].concat()
}

/// The vector of the specification's worked example.
fn worked_example() -> Vec<u8> {
    let deltas: u64 = 11665 | 11665 << 15 | 21665 << 30;
    let parts: [&[u8]; 6] = [
        &[4, 3, 1, 0],
        &3335_i64.to_le_bytes(),
        &[15],
        &deltas.to_le_bytes(),
        &[1, 0],
        &f64::NAN.to_le_bytes(),
    ];
    parts.concat()
}

#[test]
fn the_worked_example_is_written_and_read() {
    let (values, vector) = ([1500.0, f64::NAN, 2500.0, 333.5], worked_example());
    assert_eq!(vector.len(), 31);
    let (theirs, ours) = (page(10, 4, &[vector]), encode(&values));
    for page in [&theirs, &ours] {
        let read = decode(ValueType::Double, page, 0, 4).unwrap();
        assert_eq!(read, cast_slice::<_, u8>(&values));
    }
    // The encoder is free to pick another scale of one digit.
    let mut expected = theirs;
    expected[11..13].copy_from_slice(&[ours[11], ours[11] - 1]);
    assert_eq!(ours, expected);
}

#[test]
fn the_frame_of_reference_example_is_written_and_read() {
    let values = [123.0_f32, 456.0, 789.0, 12.0];
    let deltas = (111_u64 | 444 << 10 | 777 << 20).to_le_bytes();
    let with_exponent = |e| {
        page(
            10,
            4,
            &[[&[e, e, 0, 0, 12, 0, 0, 0, 10], &deltas[..5]].concat()],
        )
    };
    let ours = encode(&values);
    assert_eq!(ours, with_exponent(ours[11]));
    let read = decode(ValueType::Float, &with_exponent(0), 0, 4).unwrap();
    assert_eq!(read, cast_slice::<_, u8>(&values));
}

#[test]
fn no_values_and_equal_values_take_only_headers() {
    assert_eq!(encode(&[0.0_f32; 0]), page(10, 0, &[]));
    assert_eq!(encode(&[2.5_f64; 2048]).len(), 7 + 2 * (4 + 13));
}

#[test]
fn odd_values_come_back_bit_for_bit() {
    macro_rules! check {
        ($float:ty, $of:expr) => {
            let (nan, infinity) = (<$float>::NAN.to_bits(), <$float>::INFINITY.to_bits());
            let bits = [
                0,
                1,
                0x7f_ffff,
                infinity - 1,
                infinity,
                infinity + 1,
                nan,
                nan + 0xabc,
            ];
            let limits = [22, 23, 24, 31, 32, 51, 52, 53, 63, 64].map(|n| (1_u128 << n) as $float);
            let near = limits.iter().flat_map(|&n| [n.next_down(), n, n.next_up()]);
            let odd = bits.map(<$float>::from_bits).into_iter().chain(near);
            let odd = Vec::from_iter(odd.flat_map(|value| [value, -value]));
            let among_decimals = odd.iter().flat_map(|&value| [0.25, value, 17.5, 3.0]);
            let alone = odd.iter().map(|&value| vec![value; 3]);
            for values in alone.chain([odd.repeat(15), among_decimals.collect()]) {
                let read = decode($of, &encode(&values[..]), 0, values.len()).unwrap();
                assert_eq!(read, cast_slice::<_, u8>(&values));
            }
        };
    }
    check!(f32, ValueType::Float);
    check!(f64, ValueType::Double);
}

/// Vectors of bytes above their first position, with their last and first values as exceptions.
fn counting_page(log_vector_size: u8, count: usize) -> (Vec<u8>, Vec<f32>) {
    let (mut vectors, mut values) = (Vec::new(), Vec::new());
    while values.len() < count {
        let (start, size) = (
            values.len(),
            (count - values.len()).min(1 << log_vector_size),
        );
        let mut vector = [&[0, 0, 2, 0], &(start as i32).to_le_bytes()[..], &[8]].concat();
        vector.extend((0..size).map(|index| index as u8));
        vector.extend(cast_slice::<_, u8>(&[size as u16 - 1, 0]));
        vector.extend(cast_slice::<_, u8>(&[0.75_f32, 0.25]));
        vectors.push(vector);
        values.extend((0..size).map(|index| (start + index % 256) as f32));
        (values[start], values[start + size - 1]) = (0.25, 0.75);
    }
    (page(log_vector_size, count, &vectors), values)
}

#[test]
fn every_vector_size_is_read_and_skipped_in_pieces_of_any_length() {
    for log_vector_size in 3..=15 {
        let size = 1 << log_vector_size;
        let (page, values) = counting_page(log_vector_size, 3 * size + 5);
        for (skip, read) in [
            (0, 4 * size),
            (0, size),
            (0, 7),
            (3, 1),
            (size + 1, size + 2),
        ] {
            let mut decoder = open(ValueType::Float, &page).unwrap();
            let (mut actual, mut expected) = (Values::new(ValueType::Float), Vec::new());
            for piece in values.chunks(skip + read) {
                let (skipped, kept) = piece.split_at(skip.min(piece.len()));
                decoder.skip(skipped.len()).unwrap();
                decoder.read(kept.len(), &mut actual).unwrap();
                expected.extend(kept);
            }
            decoder.finish().unwrap();
            assert!(actual == Values::Float(expected), "{size}: {skip}, {read}");
        }
    }
}

#[test]
fn each_malformed_field_is_named() {
    // The offsets are at 7 and 11, and the vectors at 15 and 44.
    let (page, _) = counting_page(3, 13);
    #[rustfmt::skip]
    let cases = [
        (0, 1, "ALP compression mode 1 is not supported"),
        (1, 2, "ALP integer encoding 2 is not supported"),
        (2, 2, "2 is not a valid ALP log vector size"),
        (2, 16, "16 is not a valid ALP log vector size"),
        (3, 12, "expected 13 ALP values, found 12"),
        (3, 14, "an ALP vector cut short: the data ends after 70 bytes"),
        (6, 0x7f, "the ALP offsets cut short: the data ends after 70 bytes"),
        (6, 0x80, "-2147483635 is not a valid number of ALP values"),
        (7, 9, "the offset of ALP vector 0 is 9, but must be 8"),
        (11, 8, "the offset of ALP vector 1 is 8, but must be 37"),
        (12, 1, "the offset of ALP vector 1 is 293, but must be 37"),
        (44, 11, "the exponent of ALP vector 1 is 11, but can be at most 10"),
        (45, 1, "the factor of ALP vector 1 is 1, but can be at most 0"),
        (46, 6, "the number of exceptions of ALP vector 1 is 6, but can be at most 5"),
        (52, 33, "the bit width of ALP vector 1 is 33, but can be at most 32"),
        (58, 5, "the exception position of ALP vector 1 is 5, but can be at most 4"),
    ];
    for (at, byte, message) in cases {
        let mut page = page.clone();
        page[at] = byte;
        for skip in [0, 9] {
            let error = decode(ValueType::Float, &page, skip, 13 - skip).unwrap_err();
            assert_eq!(error.to_string(), message);
        }
    }
    for size in 1..page.len() {
        let error = decode(ValueType::Float, &page[..size], 0, 13).unwrap_err();
        assert!(matches!(error, Error::Truncated { size: found, .. } if found == size));
    }
}

#[test]
fn bytes_after_the_last_vector_are_only_odd() {
    let (mut page, values) = counting_page(3, 13);
    assert_eq!(open(ValueType::Float, &page).unwrap().oddity(), None);
    page.extend([0; 3]);
    let read = decode(ValueType::Float, &page, 0, 13).unwrap();
    assert_eq!(read, cast_slice::<_, u8>(&values));
    let oddity = open(ValueType::Float, &page).unwrap().oddity();
    assert_eq!(oddity, Some(Oddity::SpareBytes(3)));
}

#[test]
fn doubles_have_their_own_limits() {
    for (at, byte, message) in [
        (
            0,
            19,
            "the exponent of ALP vector 0 is 19, but can be at most 18",
        ),
        (
            12,
            65,
            "the bit width of ALP vector 0 is 65, but can be at most 64",
        ),
    ] {
        let mut vector = worked_example();
        vector[at] = byte;
        let error = decode(ValueType::Double, &page(10, 4, &[vector]), 0, 4).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn the_scale_follows_the_digits_up_and_down() {
    let vectors = [2, 2, 6, 6, 0, 3, 3, 1].map(|digits| {
        let power = 10_u64.pow(digits);
        let numbers = (0..1024).map(|index| index * 2_654_435_761 % (100 * power));
        Vec::from_iter(numbers.map(|number| number as f64 / power as f64))
    });
    let apart: usize = vectors.iter().map(|vector| encode(&vector[..]).len()).sum();
    assert!(encode(&vectors.concat()[..]).len() <= apart);
}
