//! Which encoding the writer ends up with when it is left to choose.

use parqodec::encodings::FixedArraysRef;
use parqodec::format::Encoding;
use parqodec::{BatchRef, ByteArrays, EncodingChoice, Reader, ValuesRef, WriteOptions, Writer};

const ROWS: u64 = 60_000;

/// Numbers that look random.
fn noise() -> impl Iterator<Item = u64> {
    (1..=ROWS).map(|n| {
        let mixed = n.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 20
    })
}

/// The encodings of the data pages, without repeats.
fn chosen<'a>(
    choice: EncodingChoice,
    leaf: &str,
    values: impl Into<ValuesRef<'a>>,
) -> Vec<Encoding> {
    let schema = format!("message m {{ required {leaf} v; }}")
        .parse()
        .unwrap();
    let mut writer =
        Writer::new(Vec::new(), schema, &WriteOptions::new().encoding(choice)).unwrap();
    writer.write(&[BatchRef::new(values)]).unwrap();
    let chunk = Reader::from_bytes(writer.finish().unwrap())
        .unwrap()
        .chunk(0, 0)
        .unwrap();
    let pages = chunk
        .pages()
        .unwrap()
        .filter_map(|page| page.unwrap().encoding());
    let mut encodings: Vec<_> = pages.collect();
    encodings.dedup();
    encodings
}

fn strings(make: impl Fn(usize, u64) -> String) -> ByteArrays {
    let mut strings = ByteArrays::new();
    for (row, number) in noise().enumerate() {
        strings.push_str(&make(row, number)).unwrap();
    }
    strings
}

#[test]
fn the_default_keeps_a_dictionary_only_where_values_repeat() {
    let below = |bound: u64| Vec::from_iter(noise().map(|n| (n % bound) as i64));
    let default = |values: &[i64]| chosen(EncodingChoice::Default, "int64", values);
    assert_eq!(default(&below(1 << 40)), [Encoding::PLAIN]);
    assert_eq!(default(&below(100)), [Encoding::RLE_DICTIONARY]);
    // Most of the first page is distinct, but the column is not.
    assert_eq!(default(&below(80_000)), [Encoding::RLE_DICTIONARY]);

    let long = strings(|_, n| format!("{:0>300}", n % 5000));
    assert_eq!(
        chosen(EncodingChoice::Default, "binary", &long),
        [Encoding::RLE_DICTIONARY]
    );
}

#[test]
fn auto_fits_the_encoding_to_the_values() {
    let auto = |leaf, values: ValuesRef<'_>| chosen(EncodingChoice::Auto, leaf, values);
    let times = Vec::from_iter(noise().scan(1 << 50, |time, n| {
        *time += n as i64 % 1000;
        Some(*time)
    }));
    assert_eq!(
        auto("int64", (&times).into()),
        [Encoding::DELTA_BINARY_PACKED]
    );
    let readings = Vec::from_iter(noise().map(|n| 1000.0 + n as f64 / 1e13));
    assert_eq!(
        auto("double", (&readings).into()),
        [Encoding::BYTE_STREAM_SPLIT]
    );

    let few = strings(|_, n| format!("city {}", n % 50));
    assert_eq!(auto("binary", (&few).into()), [Encoding::RLE_DICTIONARY]);
    let sorted = strings(|row, _| format!("https://example.com/items/{row:08}"));
    assert_eq!(
        auto("binary", (&sorted).into()),
        [Encoding::DELTA_BYTE_ARRAY]
    );

    let ids = Vec::from_iter(noise().flat_map(|n| (n as u32).to_be_bytes()));
    let ids = FixedArraysRef::new(4, &ids).unwrap();
    assert_eq!(
        auto("fixed_len_byte_array(4)", ids.into()),
        [Encoding::PLAIN]
    );
}
