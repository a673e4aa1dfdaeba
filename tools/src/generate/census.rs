//! The features that a case uses, found from what its file will hold.

use parqodec::Encoding;
use parqodec::schema::{LogicalType, PhysicalType, TimeUnit};

use super::node::descendants;
use super::shredding::{Entry, paginate, row_groups, shred};
use super::{Case, Datum, Feature, Features, Kind, Layout, Leaf, Node, Storage, spelling, values};

pub(super) fn features(case: &Case) -> Features {
    let (layout, nodes) = (&case.layout, descendants(&case.fields));
    let mut used = spelling::of(case).1 | Features::from_iter(nodes.iter().map(|n| of_node(n)));
    used.add_if(case.fields.len() > 1, Feature::Columns);
    used.add_if(case.rows.is_empty(), Feature::EmptyFile);
    used.add_if(case.rows.len() > 1000, Feature::ManyRows);
    used.add_if(case.rows.iter().any(has_long_list), Feature::LongLists);
    used.add(layout.options & Features::of(&[Feature::FieldIds, Feature::EmptyRowGroups]));
    if layout.has(Feature::ConvertedTypes)
        && let Ok(schema) = case.schema()
    {
        let removed = spelling::remove_logical_types(&mut schema.to_elements());
        used.add_if(removed, Feature::ConvertedTypes);
    }
    let has_levels =
        |node: &&Node| node.nullable || matches!(node.kind, Kind::List(_) | Kind::Map(_));
    let has_levels = !case.rows.is_empty() && nodes.iter().any(has_levels);
    used.add_if(
        has_levels && layout.has(Feature::BitPackedLevels),
        Feature::BitPackedLevels,
    );
    for (index, rows) in row_groups(&case.rows, layout).enumerate() {
        used.add_if(index > 0, Feature::RowGroups);
        let leaves = nodes.iter().filter_map(|node| node.leaf());
        for (leaf, entries) in leaves.zip(shred(&case.fields, rows)) {
            used.add(of_chunk(leaf, &entries, layout));
        }
    }
    used
}

fn has_long_list(datum: &Datum) -> bool {
    matches!(datum, Datum::List(items) if items.len() > 100)
        || datum.parts().iter().any(has_long_list)
}

fn of_node(node: &Node) -> Features {
    let mut used = match &node.kind {
        Kind::Leaf(leaf) => of_type(leaf),
        Kind::Struct(_) => Feature::Struct.into(),
        Kind::Annotated(LogicalType::File, _) => Feature::File.into(),
        Kind::Annotated(..) => Feature::Variant.into(),
        Kind::List(_) => Feature::List.into(),
        Kind::Map(entry) if entry.len() > 1 => Feature::Map.into(),
        Kind::Map(_) => Features::of(&[Feature::Map, Feature::MapWithoutValues]),
    };
    used.add_if(node.nullable, Feature::Optional);
    used.add_if(has_odd_name(node), Feature::OddNames);
    let is_group = |child: &Node| child.leaf().is_none();
    used.add_if(node.children().iter().any(is_group), Feature::Nested);
    used
}

pub(super) fn has_odd_name(node: &Node) -> bool {
    !node.name.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn of_type(leaf: &Leaf) -> Features {
    use {Feature as F, LogicalType as L, PhysicalType as P};
    let temporal = |[millis, micros, nanos]: [F; 3], unit, utc: bool| {
        Features::from(utc.then_some(F::Utc))
            | match unit {
                TimeUnit::Millis => millis,
                TimeUnit::Micros => micros,
                TimeUnit::Nanos => nanos,
            }
    };
    Features::from(match (&leaf.logical, leaf.physical) {
        (Some(L::String), _) => F::String,
        (Some(L::Enum), _) => F::Enum,
        (Some(L::Json), _) => F::Json,
        (Some(L::Bson), _) => F::Bson,
        (Some(L::Uuid), _) => F::Uuid,
        (Some(L::Integer { signed: true, .. }), _) => F::Signed,
        (Some(L::Integer { .. }), _) => F::Unsigned,
        (Some(L::Float16), _) => F::Float16,
        (Some(L::Decimal { precision, .. }), _) if *precision > 38 => F::DecimalWide,
        (Some(L::Decimal { .. }), P::Int32) => F::DecimalInt32,
        (Some(L::Decimal { .. }), P::Int64) => F::DecimalInt64,
        (Some(L::Decimal { .. }), P::ByteArray) => F::DecimalBinary,
        (Some(L::Decimal { .. }), _) => F::DecimalFixed,
        (Some(L::Date), _) => F::Date,
        (&Some(L::Time { unit, utc }), _) => {
            return temporal([F::TimeMillis, F::TimeMicros, F::TimeNanos], unit, utc);
        }
        (&Some(L::Timestamp { unit, utc }), _) => {
            let units = [F::TimestampMillis, F::TimestampMicros, F::TimestampNanos];
            return temporal(units, unit, utc);
        }
        (Some(L::Interval), _) => F::Interval,
        (Some(L::Geometry { .. }), _) => F::Geometry,
        (Some(L::Geography { .. }), _) => F::Geography,
        (Some(L::Null), _) => F::Unknown,
        (_, P::Int32) => return Features::NONE,
        (_, P::Boolean) => F::Boolean,
        (_, P::Int64) => F::Int64,
        (_, P::Int96) => F::Int96,
        (_, P::Float) => F::Float,
        (_, P::Double) => F::Double,
        (_, P::ByteArray) => F::Binary,
        (_, P::FixedLenByteArray(_)) => F::Fixed,
    })
}

/// `None` if the type cannot be stored that way.
pub(super) fn storage_features(storage: Storage, physical: PhysicalType) -> Option<Features> {
    use {Encoding as E, Feature as F, PhysicalType as P};
    let Storage::Direct(encoding) = storage else {
        return Some(Features::from(match physical {
            P::Boolean => F::DictionaryBoolean,
            _ => F::Dictionary,
        }));
    };
    Some(Features::from(match (encoding, physical) {
        (E::Plain, _) => return Some(Features::NONE),
        (E::Rle, P::Boolean) => F::Rle,
        (E::DeltaBinaryPacked, P::Int32 | P::Int64) => F::DeltaBinaryPacked,
        (E::DeltaLengthByteArray, P::ByteArray) => F::DeltaLengthByteArray,
        (E::DeltaByteArray, P::ByteArray) => F::DeltaByteArray,
        (E::DeltaByteArray, P::FixedLenByteArray(_)) => F::DeltaFixed,
        (E::Alp, P::Float | P::Double) => F::Alp,
        (E::ByteStreamSplit, P::Float | P::Double) => F::SplitFloat,
        (E::ByteStreamSplit, P::Int32 | P::Int64) => F::SplitInteger,
        (E::ByteStreamSplit, P::FixedLenByteArray(_)) => F::SplitFixed,
        _ => return None,
    }))
}

fn of_chunk(leaf: &Leaf, entries: &[Entry<'_>], layout: &Layout) -> Features {
    use Feature::*;
    let values = entries.iter().filter_map(|entry| entry.value);
    let mut used = Features::from_iter(values.map(|value| values::features(leaf, value)));
    used.add(storage_features(leaf.storage, leaf.physical).unwrap_or_default());
    used.add(layout.one_of(Features::CODECS));
    let always = [PageV2, UncompressedPages, EmptyPages, Checksums];
    for option in [&always[..], &[Statistics, PageStatistics, PageIndex]].concat() {
        used.add_if(layout.has(option), option);
    }
    let has_dictionary = !matches!(leaf.storage, Storage::Direct(_));
    used.add_if(
        has_dictionary && layout.has(PlainDictionary),
        PlainDictionary,
    );
    for (index, page) in paginate(entries, layout).into_iter().enumerate() {
        used.add_if(index > 0, Pages);
        used.add_if(
            index > 0 && leaf.storage == Storage::Fallback,
            DictionaryFallback,
        );
        used.add_if(page[0].repetition > 0, RowsSpanPages);
        used.add_if(page.iter().all(|entry| entry.value.is_none()), NullPages);
    }
    used
}
