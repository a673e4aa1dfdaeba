//! Bytes worked out from the specification, and the edges of what decoders accept.

use std::sync::Arc;

use bytes::Bytes;
use parqodec_encodings::*;

fn encode<'a>(encoding: Encoding, values: impl Into<ValuesRef<'a>>) -> Vec<u8> {
    let values = values.into();
    let (mut encoder, mut page) = (Encoder::new(encoding, values.value_type()).unwrap(), vec![]);
    encoder.write(values).unwrap();
    encoder.finish(&mut page);
    page
}

fn decode(encoding: Encoding, of: ValueType, page: &[u8], count: usize) -> Result<Values, Error> {
    let mut decoder = Decoder::new(encoding, of, Bytes::copy_from_slice(page))?;
    let mut values = Values::new(of);
    decoder.read(count, &mut values)?;
    decoder.finish().map(|()| values)
}

fn arrays(values: &[&[u8]]) -> ByteArrays {
    let mut arrays = ByteArrays::new();
    values.iter().for_each(|value| arrays.push(value).unwrap());
    arrays
}

#[test]
fn delta_pads_with_zeros_and_leaves_unused_miniblocks_empty() {
    let header = [0x80, 1, 4, 8, 14];
    let block = [3, 2, 0, 0, 0, 0b1100_0000, 0b0011_1111, 0, 0, 0, 0, 0, 0];
    let page = encode(Encoding::DeltaBinaryPacked, &[7, 5, 3, 1, 2, 3, 4, 5]);
    assert_eq!(page, [&header[..], &block].concat());
}

#[test]
fn int32_deltas_wrap_at_32_bits() {
    let page = encode(Encoding::DeltaBinaryPacked, &[i32::MIN, i32::MAX, i32::MIN]);
    assert_eq!(page[9..11], [1, 2], "a least delta of -1, and two bits");
}

#[test]
fn delta_byte_array_stores_prefixes_then_suffixes() {
    let words = arrays(&[b"axis", b"axle", b"babble", b"babyhood"]);
    let expected = [
        encode(Encoding::DeltaBinaryPacked, &[0, 2, 0, 3]),
        encode(Encoding::DeltaBinaryPacked, &[4, 2, 6, 5]),
        b"axislebabbleyhood".to_vec(),
    ];
    assert_eq!(encode(Encoding::DeltaByteArray, &words), expected.concat());
}

#[test]
fn a_prefix_from_the_page_before_needs_that_page() {
    let lengths = |lengths: &[i32]| encode(Encoding::DeltaBinaryPacked, lengths);
    let second = Bytes::from([lengths(&[2]), lengths(&[2]), b"le".to_vec()].concat());
    let open = |page| Decoder::new(Encoding::DeltaByteArray, ValueType::Text, page).unwrap();
    let mut values = Values::new(ValueType::Text);
    assert!(open(second.clone()).read(1, &mut values).is_err());

    let mut first = open(encode(Encoding::DeltaByteArray, &arrays(&[b"axis"])).into());
    first.skip(1).unwrap();
    let mut second = open(second);
    let mut carried = Vec::new();
    first.swap_previous_value(&mut carried);
    second.swap_previous_value(&mut carried);
    second.read(1, &mut values).unwrap();
    assert_eq!(values.get(0), Some(Value::Bytes(b"axle")));
}

#[test]
fn the_limit_stops_prefixes_from_expanding() {
    let page = encode(Encoding::DeltaByteArray, &arrays(&[&[7; 10_000][..]; 1000]));
    let mut decoder =
        Decoder::new(Encoding::DeltaByteArray, ValueType::ByteArray, page.into()).unwrap();
    decoder.set_limit(1_000_000);
    let mut values = Values::new(ValueType::ByteArray);
    assert!(matches!(
        decoder.read(1000, &mut values),
        Err(Error::LimitExceeded { .. })
    ));
    assert!(values.memory_size() < 1_000_000);
}

#[test]
fn byte_stream_split_refuses_spare_values() {
    let page = encode(Encoding::ByteStreamSplit, &[0x0403_0201, 0x0807_0605]);
    assert_eq!(page, [1, 5, 2, 6, 3, 7, 4, 8]);
    assert!(decode(Encoding::ByteStreamSplit, ValueType::Int32, &page, 1).is_err());
}

#[test]
fn legacy_levels_start_at_the_top_bit() {
    let mut page = Bytes::from_static(&[0b0000_0101, 0b0011_1001, 0b0111_0111, 42]);
    let mut read = Vec::new();
    let mut decoder = levels::Decoder::split_bit_packed(&mut page, 7, 8).unwrap();
    assert_eq!(decoder.read(8, &mut read), Ok(1));
    assert_eq!((read, &page[..]), (vec![0, 1, 2, 3, 4, 5, 6, 7], &[42][..]));
}

#[test]
fn levels_above_the_maximum_are_errors_in_both_kinds_of_run() {
    for runs in [&[16, 3][..], &[3, 0xff, 0xff]] {
        let mut decoder = levels::Decoder::new(Bytes::from_static(runs), 2);
        let error = decoder.read(8, &mut Vec::new()).unwrap_err();
        assert_eq!(error.to_string(), "a level is 3, but can be at most 2");
    }
}

#[test]
fn a_cut_run_gives_the_values_it_has_and_no_more() {
    let mut decoder = hybrid::Decoder::new(Bytes::from_static(&[5, 1, 2, 3]), 8).unwrap();
    let mut values = [0_u8; 3];
    decoder.read(&mut values).unwrap();
    assert_eq!(values, [1, 2, 3]);
    assert!(decoder.read(&mut [0_u8]).is_err());
}

#[test]
fn one_entry_takes_a_width_of_zero_and_a_run_header() {
    let mut page = Vec::new();
    dictionary::encode_keys(&[0; 5], &mut page);
    assert_eq!(page, [0, 10]);
}

#[test]
fn keys_of_two_dictionaries_share_a_batch() {
    let mut values = Values::new(ValueType::Int32);
    for (entries, keys) in [([10, 11, 12], [2, 0]), ([20, 21, 22], [2, 1])] {
        let mut page = Vec::new();
        dictionary::encode_keys(&keys, &mut page);
        let decoder =
            Decoder::with_dictionary(Arc::new(Values::Int32(entries.to_vec())), page.into());
        decoder.unwrap().read_keys(2, &mut values).unwrap();
    }
    assert!(matches!(values, Values::Dictionary { .. }));
    values.expand().unwrap();
    assert_eq!(values, Values::Int32(vec![12, 10, 22, 21]));
}

#[test]
fn a_character_split_between_values_is_not_text() {
    // In PLAIN, the second value's length of 0xa9 would complete the first one's "é".
    for values in [
        arrays(&[b"caf\xc3", b"\xa9"]),
        arrays(&[b"caf\xc3", &[b'x'; 0xa9]]),
    ] {
        for encoding in [
            Encoding::Plain,
            Encoding::DeltaLengthByteArray,
            Encoding::DeltaByteArray,
        ] {
            let page = encode(encoding, &values);
            assert_eq!(
                decode(encoding, ValueType::Text, &page, 2),
                Err(Error::InvalidUtf8)
            );
            assert!(decode(encoding, ValueType::ByteArray, &page, 2).is_ok());
        }
    }
}

#[test]
fn views_have_arrows_layout() {
    let page = encode(Encoding::Plain, &arrays(&[b"hi", b"thirteen byte"]));
    let Ok(Values::ByteArray(values)) = decode(Encoding::Plain, ValueType::Text, &page, 2) else {
        unreachable!()
    };
    let (views, buffers) = values.into_parts();
    assert_eq!(
        &views[0].to_bits().to_le_bytes(),
        b"\x02\0\0\0hi\0\0\0\0\0\0\0\0\0\0"
    );
    assert_eq!(
        &views[1].to_bits().to_le_bytes(),
        b"\x0d\0\0\0thir\0\0\0\0\x0a\0\0\0"
    );
    assert_eq!(buffers, [page]);
}
