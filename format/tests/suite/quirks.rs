//! What real writers do beyond the specification, and the ends of ranges.

use parqodec_format::*;
use thrift::protocol::TType;

use crate::encoded;
use crate::tree::Tree;

fn decode<T: Thrift>(bytes: &[u8]) -> T {
    let (value, length) = T::decode(bytes).unwrap();
    assert_eq!(length, bytes.len());
    value
}

#[test]
fn empty_list_may_have_any_element_type() {
    for header in 0..16 {
        let sizes: SizeStatistics = decode(&[0x29, header, 0]);
        assert_eq!(sizes.repetition_level_histogram, Some(vec![]));
    }
}

#[test]
fn booleans_in_a_list_have_two_spellings() {
    for (header, no) in [(0x31, 2), (0x32, 2), (0x31, 0), (0x32, 0)] {
        let index: ColumnIndex = decode(&[0x19, header, no, 1, no, 0x19, 8, 0x19, 8, 0x15, 0, 0]);
        assert_eq!(index.null_pages, [false, true, false]);
    }
}

#[test]
fn value_that_cannot_be_the_field_is_skipped() {
    let clashes = [
        (1, Tree::I64(1 << 40)),
        (
            2,
            Tree::List(TType::I64, vec![Tree::I64(1), Tree::I64(1 << 40)]),
        ),
        (2, Tree::List(TType::Struct, vec![Tree::Struct(vec![])])),
        (2, Tree::List(TType::Bool, vec![Tree::Bool(true)])),
    ];
    let geospatial: GeospatialStatistics = decode(&Tree::Struct(clashes.into()).to_bytes());
    assert_eq!(geospatial, GeospatialStatistics::default());
    let variant: VariantType = decode(&Tree::Struct(vec![(1, Tree::I32(128))]).to_bytes());
    assert_eq!(variant.specification_version, None);
}

#[test]
fn field_ids_do_not_wrap_round() {
    // Unknown booleans from id 32767 on, whose deltas add up to id 3 modulo 2^16.
    let bytes = [&b"\x01\xfe\xff\x03"[..], &[0xf1; 2184], b"\xc6\x02\0"].concat();
    assert_eq!(decode::<Statistics>(&bytes), Statistics::default());
}

#[test]
fn empty_union_is_kept() {
    let order: ColumnOrder = decode(&[0]);
    assert_eq!(order, ColumnOrder::Unrecognized(UnknownField::default()));
    assert_eq!(encoded(&order), [0]);
}

#[test]
fn names_are_read_lossily_and_key_values_exactly() {
    assert_eq!(
        decode::<SchemaElement>(b"\x48\x03a\xffb\0").name,
        "a\u{fffd}b"
    );
    let bytes = b"\x18\x01\xff\x18\x02\0\xfe\0";
    let entry = KeyValue {
        key: b"\xff".into(),
        value: Some(b"\0\xfe".into()),
    };
    assert_eq!(decode::<KeyValue>(bytes), entry);
    assert_eq!(encoded(&entry), bytes);
}

#[test]
fn varints_may_be_padded() {
    assert_eq!(
        decode::<Statistics>(b"\x36\x82\x80\x80\x80\x80\0\0").null_count,
        Some(1)
    );
}

#[test]
fn integers_at_every_boundary_match_the_oracle() {
    let around = |bit: u32| [-1, 0, 1].map(|step| (1i64 << bit).wrapping_add(step));
    for value in (0..64).flat_map(around).flat_map(|value| [value, !value]) {
        let statistics = Statistics {
            null_count: Some(value),
            ..Default::default()
        };
        let bytes = Tree::Struct(vec![(3, Tree::I64(value))]).to_bytes();
        assert_eq!(encoded(&statistics), bytes);
        assert_eq!(decode::<Statistics>(&bytes), statistics);
    }
}

#[test]
fn enums_print_a_name_or_a_number() {
    assert_eq!(
        format!("{:>5}|{:<4?}|", Encoding::RLE, Encoding(-1)),
        "  RLE|-1  |"
    );
    assert_eq!(ConvertedType(24).name(), None);
}
