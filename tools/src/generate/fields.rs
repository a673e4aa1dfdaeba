//! Draws the fields of a case.

use parqodec::schema::{
    EdgeInterpolationAlgorithm, LogicalType, PhysicalType, Shape, ShapeKind, TimeUnit,
};
use parqodec::{Encoding, Schema};

use super::census::storage_features;
use super::choices::Choices;
use super::{Feature, Features, Kind, Layout, Leaf, Node, Storage, annotated};

const GROUPS: Features = {
    use Feature::*;
    Features::of(&[Struct, List, Map, Variant, File])
};

/// Types in which different bytes can be equal values, or that have no value, make no keys.
const NO_KEYS: Features = {
    use Feature::*;
    Features::of(&[
        Float,
        Double,
        Float16,
        DecimalBinary,
        DecimalWide,
        Interval,
        Unknown,
    ])
};

const ODD_NAMES: [&str; 6] = [
    "a.b",
    "two words",
    "\"quoted\"",
    "größe",
    "列",
    "back\\slash.",
];

pub(super) fn draw(palette: Features, layout: &Layout, choices: &mut Choices<'_>) -> Vec<Node> {
    let depth = match palette.contains(Feature::Nested) {
        true => choices.pick(&[2, 2, 3, 4, 7]),
        false => 1,
    };
    let count = match palette.contains(Feature::Columns) {
        true => choices.within(2..=5),
        false => 1,
    };
    let style = layout.one_of(Features::LIST_STYLES);
    let mut drawer = Drawer {
        palette: palette - (style == Some(Feature::BareRepeated)).then_some(Feature::Map),
        style,
        groups_left: 9,
        choices,
    };
    drawer.fields(count, depth)
}

struct Drawer<'a, 'b> {
    palette: Features,
    style: Option<Feature>,
    groups_left: usize,
    choices: &'a mut Choices<'b>,
}

impl Drawer<'_, '_> {
    fn sometimes(&mut self, feature: Feature) -> bool {
        self.palette.contains(feature) && self.choices.chance(2, 3)
    }

    fn fields(&mut self, count: usize, depth: usize) -> Vec<Node> {
        let field = |index| {
            let name = match self.sometimes(Feature::OddNames) {
                true => format!("{index}{}", self.choices.pick(&ODD_NAMES)),
                false => format!("f{index}"),
            };
            let node = self.node(depth, self.palette);
            Node { name, ..node }
        };
        (0..count).map(field).collect()
    }

    /// A node with up to `depth` levels of groups, whose own kind is among `kinds`.
    fn node(&mut self, depth: usize, kinds: Features) -> Node {
        let is_group = depth > 0 && self.groups_left > 0 && self.choices.chance(2, 3);
        let group = (self.choices).pick_any((kinds & GROUPS).iter().filter(|_| is_group));
        self.groups_left -= usize::from(group.is_some());
        let is_bare = self.style == Some(Feature::BareRepeated);
        let mut nullable = kinds.contains(Feature::Optional) && self.choices.chance(2, 3);
        let kind = match group {
            Some(Feature::Struct) => {
                let count = self.choices.within(1..=3);
                Kind::Struct(self.fields(count, depth - 1))
            }
            Some(Feature::List) => {
                nullable &= !is_bare;
                let kinds = match self.style {
                    None | Some(Feature::ListNames) => self.palette,
                    _ if is_bare => self.palette - Feature::Optional - Feature::List,
                    _ => self.palette - Feature::Optional - Feature::Map,
                };
                Kind::List(self.node(depth - 1, kinds).into())
            }
            Some(feature @ (Feature::Variant | Feature::File)) => annotated::kind(feature),
            Some(_) => {
                let mut entry = vec![self.node(0, self.palette - Feature::Optional - NO_KEYS)];
                if !self.sometimes(Feature::MapWithoutValues) {
                    entry.push(self.node(depth - 1, self.palette));
                }
                Kind::Map(entry)
            }
            None => Kind::Leaf(self.leaf(kinds - (!nullable).then_some(Feature::Unknown))),
        };
        Node {
            name: String::new(),
            nullable,
            kind,
        }
    }

    fn leaf(&mut self, kinds: Features) -> Leaf {
        let types = (kinds & Features::TYPES).iter().flat_map(|t| [Some(t); 3]);
        let feature = self.choices.pick_any([None].into_iter().chain(types));
        let mut leaf = feature.flatten().map_or(Leaf::BASELINE, |t| self.typed(t));
        let direct = Encoding::ALL.iter().map(|&one| Storage::Direct(one));
        let storages = direct.chain([Storage::Dictionary, Storage::Fallback]);
        let fitting = storages.filter(|&storage| {
            let features = storage_features(storage, leaf.physical);
            let extra = (storage == Storage::Fallback).then_some(Feature::DictionaryFallback);
            features.is_some_and(|features| self.palette.contains(features | extra))
        });
        leaf.storage = self.choices.pick_any(fitting).unwrap_or(leaf.storage);
        leaf
    }

    fn typed(&mut self, feature: Feature) -> Leaf {
        use PhysicalType::{ByteArray, FixedLenByteArray as Fixed, Int32, Int64};
        use TimeUnit::{Micros, Millis, Nanos};
        use {Feature as F, LogicalType as L};
        let utc = self.sometimes(F::Utc);
        let choices = &mut *self.choices;
        let bare = |physical| Leaf::plain(physical, None);
        let leaf = |physical, logical| Leaf::plain(physical, Some(logical));
        let time = |physical, unit| leaf(physical, L::Time { unit, utc });
        let timestamp = |unit| leaf(Int64, L::Timestamp { unit, utc });
        match feature {
            F::Boolean => bare(PhysicalType::Boolean),
            F::Int64 => bare(Int64),
            F::Int96 => bare(PhysicalType::Int96),
            F::Float => bare(PhysicalType::Float),
            F::Double => bare(PhysicalType::Double),
            F::Binary => bare(ByteArray),
            F::Fixed => bare(Fixed(choices.pick(&[1, 2, 3, 4, 8, 12, 13, 16, 21, 70]))),
            F::String => leaf(ByteArray, L::String),
            F::Enum => leaf(ByteArray, L::Enum),
            F::Json => leaf(ByteArray, L::Json),
            F::Bson => leaf(ByteArray, L::Bson),
            F::Uuid => leaf(Fixed(16), L::Uuid),
            F::Signed | F::Unsigned => {
                let (bits, signed) = (choices.pick(&[32, 8, 16, 64]), feature == F::Signed);
                let physical = if bits == 64 { Int64 } else { Int32 };
                leaf(physical, L::Integer { bits, signed })
            }
            F::Float16 => leaf(Fixed(2), L::Float16),
            F::DecimalInt32 => decimal(Int32, 1, 9, choices),
            F::DecimalInt64 => decimal(Int64, 1, 18, choices),
            F::DecimalBinary => decimal(ByteArray, 1, 38, choices),
            F::DecimalWide if choices.chance(1, 2) => decimal(ByteArray, 39, 76, choices),
            F::DecimalFixed | F::DecimalWide => {
                let (width, least) = match feature {
                    F::DecimalFixed => (choices.within(1..=16), 1),
                    _ => (choices.within(17..=32), 39),
                };
                // Each bit but the sign holds log10(2) digits.
                let most = (8 * width - 1) * 30_102 / 100_000;
                decimal(Fixed(width), least, most, choices)
            }
            F::Date => leaf(Int32, L::Date),
            F::TimeMillis => time(Int32, Millis),
            F::TimeMicros => time(Int64, Micros),
            F::TimeNanos => time(Int64, Nanos),
            F::TimestampMillis => timestamp(Millis),
            F::TimestampMicros => timestamp(Micros),
            F::TimestampNanos => timestamp(Nanos),
            F::Interval => leaf(Fixed(12), L::Interval),
            F::Geometry => leaf(ByteArray, L::Geometry { crs: None }),
            F::Geography => {
                let algorithm = choices.pick(&[None, Some(EdgeInterpolationAlgorithm::SPHERICAL)]);
                let crs = None;
                leaf(ByteArray, L::Geography { crs, algorithm })
            }
            F::Unknown => leaf(Int32, L::Null),
            _ => Leaf::BASELINE,
        }
    }
}

fn decimal(physical: PhysicalType, least: usize, most: usize, choices: &mut Choices<'_>) -> Leaf {
    let any = choices.within(least..=most);
    let precision = choices.pick(&[most, any]);
    let any = choices.within(0..=precision);
    let scale = choices.pick(&[0, any, any, precision]) as u32;
    let precision = precision as u32;
    Leaf::plain(physical, Some(LogicalType::Decimal { precision, scale }))
}

/// The fields of any schema. They have its levels, however it spells its lists and maps.
pub(super) fn of_schema(schema: &Schema) -> Vec<Node> {
    fn node(shape: &Shape, schema: &Schema) -> Node {
        let child = |shape: &Shape| node(shape, schema);
        let kind = match &shape.kind {
            ShapeKind::Leaf(index) => {
                let column = &schema.columns()[*index];
                let logical = column.logical_type().cloned();
                Kind::Leaf(Leaf::plain(column.physical_type(), logical))
            }
            ShapeKind::Struct(fields) => Kind::Struct(fields.iter().map(child).collect()),
            ShapeKind::List { element, .. } => Kind::List(child(element).into()),
            ShapeKind::Map { key, value, .. } => {
                Kind::Map([key].into_iter().chain(value).map(|s| child(s)).collect())
            }
        };
        Node {
            name: shape.name.clone(),
            nullable: shape.nullable,
            kind,
        }
    }
    let fields = schema.shape().fields().iter();
    fields.map(|shape| node(shape, schema)).collect()
}
