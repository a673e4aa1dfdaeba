//! Against the `parquet-variant` crate.

use std::collections::BTreeMap;

use parqodec_records::variant::{Builder, Primitive, Value, Variant};
use parquet_variant::{
    ObjectFieldBuilder, Variant as Theirs, VariantBuilder, VariantBuilderExt, VariantDecimal4,
    VariantDecimal8, VariantDecimal16,
};
use proptest::prelude::*;

use crate::{Parts, seeded};

/// A Variant that owns its parts. The fields are in no order.
#[derive(Clone, Debug)]
pub(crate) enum Tree {
    Fixed(Primitive<'static>),
    Text(String),
    Bytes(Vec<u8>),
    Array(Vec<Tree>),
    Object(Vec<(String, Tree)>),
}

fn fixed() -> impl Strategy<Value = Primitive<'static>> {
    // The peer's calendar ends at about 262,000 years.
    let micros = || -(1_i64 << 62)..1 << 62;
    let digits = |count| 1 - 10_i128.pow(count)..10_i128.pow(count);
    prop_oneof![
        Just(Primitive::Null),
        any::<bool>().prop_map(Primitive::Boolean),
        any::<i8>().prop_map(Primitive::Int8),
        any::<i16>().prop_map(Primitive::Int16),
        any::<i32>().prop_map(Primitive::Int32),
        any::<i64>().prop_map(Primitive::Int64),
        any::<f32>().prop_map(Primitive::Float),
        any::<f64>().prop_map(Primitive::Double),
        (digits(9), 0..=9_u8).prop_map(|(n, scale)| Primitive::Decimal4(n as i32, scale)),
        (digits(18), 0..=18_u8).prop_map(|(n, scale)| Primitive::Decimal8(n as i64, scale)),
        (digits(38), 0..=38_u8).prop_map(|(n, scale)| Primitive::Decimal16(n, scale)),
        (-90_000_000..90_000_000).prop_map(Primitive::Date),
        (0..86_400_000_000_i64).prop_map(Primitive::Time),
        micros().prop_map(Primitive::Timestamp),
        micros().prop_map(Primitive::TimestampNtz),
        any::<i64>().prop_map(Primitive::TimestampNanos),
        any::<i64>().prop_map(Primitive::TimestampNtzNanos),
        any::<[u8; 16]>().prop_map(Primitive::Uuid),
    ]
}

pub(crate) fn trees() -> impl Strategy<Value = Tree> {
    let leaf = prop_oneof![
        6 => fixed().prop_map(Tree::Fixed),
        2 => (0..70_usize, any::<char>()).prop_map(|(n, c)| Tree::Text(format!("{c:x<n$}"))),
        1 => prop::collection::vec(any::<u8>(), 0..300).prop_map(Tree::Bytes),
    ];
    // Some agree in their first 8 bytes, and the last two sort otherwise in UTF-16.
    let names = [
        "a",
        "b",
        "c",
        "",
        "a\0",
        "longname",
        "longname1",
        "longname0",
        "\u{ff21}",
        "😀",
    ];
    leaf.prop_recursive(4, 40, 6, move |inner| {
        let name = prop::sample::select(names.to_vec()).prop_map(str::to_owned);
        let fields = prop::collection::btree_map(name, inner.clone(), 0..6);
        prop_oneof![
            prop::collection::vec(inner, 0..6).prop_map(Tree::Array),
            (fields.prop_map(Vec::from_iter).prop_shuffle()).prop_map(Tree::Object),
        ]
    })
}

impl Tree {
    fn build(&self, builder: &mut Builder) {
        match self {
            Self::Fixed(primitive) => builder.value(*primitive),
            Self::Text(text) => builder.value(text.as_str()),
            Self::Bytes(bytes) => builder.value(bytes.as_slice()),
            Self::Array(elements) => {
                builder.start_array();
                elements.iter().for_each(|element| element.build(builder));
                builder.end()
            }
            Self::Object(fields) => {
                builder.start_object();
                (fields.iter()).for_each(|(name, value)| value.build(builder.field(name)));
                builder.end()
            }
        };
    }

    pub(crate) fn parts(&self) -> Parts {
        let mut builder = Builder::new();
        self.build(&mut builder);
        Parts::of(builder.finish().unwrap())
    }

    /// As a Variant with this content prints for debugging.
    fn typed_text(&self) -> String {
        match self {
            Self::Fixed(primitive) => format!("{primitive:?}"),
            Self::Text(text) => format!("String({text:?})"),
            Self::Bytes(bytes) => format!("Binary({bytes:?})"),
            Self::Array(elements) => {
                format!(
                    "[{}]",
                    Vec::from_iter(elements.iter().map(Self::typed_text)).join(", ")
                )
            }
            Self::Object(fields) => {
                let sorted = BTreeMap::from_iter(fields.iter().map(|(name, value)| (name, value)));
                let fields = sorted
                    .iter()
                    .map(|(n, v)| format!("{n:?}: {}", v.typed_text()));
                format!("{{{}}}", Vec::from_iter(fields).join(", "))
            }
        }
    }

    fn from_peer(value: &Theirs<'_, '_>) -> Self {
        Self::Fixed(match value {
            Theirs::Null => Primitive::Null,
            Theirs::BooleanTrue => Primitive::Boolean(true),
            Theirs::BooleanFalse => Primitive::Boolean(false),
            Theirs::Int8(n) => Primitive::Int8(*n),
            Theirs::Int16(n) => Primitive::Int16(*n),
            Theirs::Int32(n) => Primitive::Int32(*n),
            Theirs::Int64(n) => Primitive::Int64(*n),
            Theirs::Float(n) => Primitive::Float(*n),
            Theirs::Double(n) => Primitive::Double(*n),
            Theirs::Decimal4(n) => Primitive::Decimal4(n.integer(), n.scale()),
            Theirs::Decimal8(n) => Primitive::Decimal8(n.integer(), n.scale()),
            Theirs::Decimal16(n) => Primitive::Decimal16(n.integer(), n.scale()),
            Theirs::Date(day) => Primitive::Date(day.to_epoch_days()),
            Theirs::Time(time) => {
                let since_midnight = time.signed_duration_since(Default::default());
                Primitive::Time(since_midnight.num_microseconds().unwrap())
            }
            Theirs::TimestampMicros(t) => Primitive::Timestamp(t.timestamp_micros()),
            Theirs::TimestampNtzMicros(t) => {
                Primitive::TimestampNtz(t.and_utc().timestamp_micros())
            }
            Theirs::TimestampNanos(t) => {
                Primitive::TimestampNanos(t.timestamp_nanos_opt().unwrap())
            }
            Theirs::TimestampNtzNanos(t) => {
                Primitive::TimestampNtzNanos(t.and_utc().timestamp_nanos_opt().unwrap())
            }
            Theirs::Uuid(uuid) => Primitive::Uuid(uuid.into_bytes()),
            Theirs::Binary(bytes) => return Self::Bytes(bytes.to_vec()),
            Theirs::String(_) | Theirs::ShortString(_) => {
                return Self::Text(value.as_string().unwrap().to_owned());
            }
            Theirs::List(list) => {
                return Self::Array(list.iter().map(|value| Self::from_peer(&value)).collect());
            }
            Theirs::Object(object) => {
                let field = |(name, value): (&str, _)| (name.to_owned(), Self::from_peer(&value));
                return Self::Object(object.iter().map(field).collect());
            }
        })
    }

    /// The peer lays out and encodes everything. It gets leaves by reading ours.
    fn build_in_peer(&self, builder: &mut impl VariantBuilderExt) {
        match self {
            Self::Array(elements) => {
                let mut list = builder.new_list();
                elements
                    .iter()
                    .for_each(|value| value.build_in_peer(&mut list));
                list.finish();
            }
            Self::Object(fields) => {
                let mut object = builder.new_object();
                for (name, value) in fields {
                    value.build_in_peer(&mut ObjectFieldBuilder::new(name, &mut object));
                }
                object.finish();
            }
            leaf => {
                let Parts(metadata, value) = leaf.parts();
                builder.append_value(Theirs::try_new(&metadata, &value).unwrap());
            }
        }
    }
}

/// The peer accepts the bytes in full, and finds the types and values that we find.
pub(crate) fn assert_reads_alike(parts: &Parts) {
    let theirs = Theirs::try_new(&parts.0, &parts.1).unwrap();
    assert_eq!(Tree::from_peer(&theirs).typed_text(), parts.typed_text());
}

fn assert_lookups_find_everything(variant: Variant<'_>) {
    match variant.get() {
        Value::Primitive(_) => assert_eq!((variant.field(""), variant.element(0)), (None, None)),
        Value::Array(array) => {
            assert_eq!(array.get(array.len()), None);
            for (index, element) in array.iter().enumerate() {
                assert_eq!(variant.element(index), Some(element));
                assert_lookups_find_everything(element);
            }
        }
        Value::Object(object) => {
            for (name, value) in object.iter() {
                assert_eq!(variant.field(name), Some(value));
                assert_eq!(variant.field(&format!("{name}?")), None);
                assert_lookups_find_everything(value);
            }
        }
    }
}

fn assert_both_ways(tree: &Tree) {
    let ours = tree.parts();
    assert_eq!(ours.typed_text(), tree.typed_text());
    assert_reads_alike(&ours);
    assert_lookups_find_everything(ours.view());

    let mut builder = VariantBuilder::new();
    tree.build_in_peer(&mut builder);
    let (metadata, value) = builder.finish();
    assert!(ours.0.len() <= metadata.len() && ours.1.len() <= value.len());
    assert_eq!(Parts(metadata, value).typed_text(), tree.typed_text());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_reads_what_the_other_builds(tree in trees()) {
        assert_both_ways(&tree);
    }

    #[test]
    fn the_peer_accepts_the_narrowest_decimal(n in any::<i128>(), shift in 2..127, scale in 0..=38_u8) {
        let n = n >> shift;
        let narrow = i32::try_from(n).is_ok_and(|n| VariantDecimal4::try_new(n, scale).is_ok());
        let medium = i64::try_from(n).is_ok_and(|n| VariantDecimal8::try_new(n, scale).is_ok());
        prop_assert!(VariantDecimal16::try_new(n, scale).is_ok());
        let expected = match (narrow, medium) {
            (true, _) => Primitive::Decimal4(n as i32, scale),
            (_, true) => Primitive::Decimal8(n as i64, scale),
            _ => Primitive::Decimal16(n, scale),
        };
        prop_assert_eq!(Primitive::decimal(n, scale), Some(expected));
    }
}

#[test]
fn each_reads_the_others_wide_containers() {
    for count in [255, 256, 257, 9000] {
        let number = |n| Tree::Fixed(Primitive::Int64(n));
        let fields = (0..count).map(|n| (format!("field {n}"), number(n)));
        assert_both_ways(&Tree::Object(fields.collect()));
        assert_both_ways(&Tree::Array((0..count).map(number).collect()));
    }
}
