//! From fields as a reader should see them to a schema that spells them in the layout's style.
//!
//! This is the inverse of the rules that readers apply, and shares no code with ours.

use parqodec::format::{LogicalType as StoredType, SchemaElement};
use parqodec::schema::{Field, LogicalType, Repetition};

use super::node::descendants;
use super::{Case, Feature, Features, Kind, Node};

/// The schema's fields, and the list and map styles that they use.
pub(super) fn of(case: &Case) -> (Vec<Field>, Features) {
    // The specification forbids bare repeated fields beside annotated lists and maps.
    let can_be_bare = |node: &&Node| match &node.kind {
        Kind::List(element) => {
            !node.nullable
                && !element.nullable
                && matches!(element.kind, Kind::Leaf(_) | Kind::Struct(_))
        }
        kind => !matches!(kind, Kind::Map(_)),
    };
    let fits = |&style: &Feature| {
        style != Feature::BareRepeated || descendants(&case.fields).iter().all(can_be_bare)
    };
    let mut speller = Speller {
        lists: case.layout.one_of(Features::LIST_STYLES).filter(fits),
        maps: case.layout.one_of(Features::MAP_STYLES),
        last_id: case.layout.has(Feature::FieldIds).then_some(0),
        used: Features::NONE,
    };
    (speller.fields(&case.fields), speller.used)
}

struct Speller {
    lists: Option<Feature>,
    maps: Option<Feature>,
    last_id: Option<i32>,
    used: Features,
}

impl Speller {
    fn fields(&mut self, nodes: &[Node]) -> Vec<Field> {
        (nodes.iter().map(|node| self.field(node, &node.name))).collect()
    }

    fn field(&mut self, node: &Node, name: &str) -> Field {
        let repetition = match node.nullable {
            true => Repetition::Optional,
            false => Repetition::Required,
        };
        self.last_id = self.last_id.map(|id| id + 1);
        let id = self.last_id;
        let field = match &node.kind {
            Kind::Leaf(leaf) => {
                Field::leaf(name, repetition, leaf.physical).with_logical_type(leaf.logical.clone())
            }
            Kind::Struct(fields) => Field::group(name, repetition, self.fields(fields)),
            Kind::Annotated(annotation, fields) => {
                Field::group(name, repetition, self.fields(fields))
                    .with_logical_type(annotation.clone())
            }
            Kind::List(element) => self.list(name, repetition, element),
            Kind::Map(entry) => self.map(name, repetition, entry),
        };
        field.with_id(id)
    }

    fn list(&mut self, name: &str, repetition: Repetition, element: &Node) -> Field {
        let style = self.lists.filter(|&style| suits(style, element));
        self.used.add(style);
        let mut repeated = |name: &str| {
            self.field(element, name)
                .with_repetition(Repetition::Repeated)
        };
        let inner = match style {
            Some(Feature::BareRepeated) => return repeated(name),
            Some(Feature::ListTwoLevel) => repeated("element"),
            Some(Feature::ListArray) => repeated("array"),
            Some(Feature::ListTuple) => repeated(&format!("{name}_tuple")),
            Some(_) => repeated_group("bag", [self.field(element, "array_element")]),
            None => repeated_group("list", [self.field(element, "element")]),
        };
        Field::group(name, repetition, [inner]).with_logical_type(LogicalType::List)
    }

    fn map(&mut self, name: &str, repetition: Repetition, entry: &[Node]) -> Field {
        use LogicalType::{Map, MapKeyValue};
        self.used.add(self.maps);
        let ([group, names @ ..], outer, inner) = match self.maps {
            None => (["key_value", "key", "value"], Map, None),
            Some(Feature::MapNames) => (["pairs", "name", "item"], Map, None),
            Some(Feature::MapKeyValueInner) => (["map", "key", "value"], Map, Some(MapKeyValue)),
            Some(_) => (["map", "key", "value"], MapKeyValue, None),
        };
        let named = entry.iter().zip(names.into_iter().cycle());
        let fields = named.map(|(node, name)| self.field(node, name));
        let entries = repeated_group(group, fields).with_logical_type(inner);
        Field::group(name, repetition, [entries]).with_logical_type(outer)
    }
}

fn repeated_group(name: &str, fields: impl IntoIterator<Item = Field>) -> Field {
    Field::group(name, Repetition::Repeated, fields)
}

/// Whether readers can tell a list of `element` in this style from any other.
fn suits(style: Feature, element: &Node) -> bool {
    match (style, &element.kind) {
        (Feature::ListNames | Feature::BareRepeated, _) => true,
        _ if element.nullable => false,
        (_, Kind::Leaf(_)) => true,
        (_, Kind::Struct(fields)) => fields.len() > 1 || style != Feature::ListTwoLevel,
        (_, Kind::List(inner)) => suits(style, inner),
        (_, Kind::Map(_) | Kind::Annotated(..)) => false,
    }
}

/// Removes the logical types that say no more than their converted types, and tells if any did.
pub(super) fn remove_logical_types(elements: &mut [SchemaElement]) -> bool {
    let mut removed = false;
    for element in elements {
        let says_more = match &element.logical_type {
            _ if element.converted_type.is_none() => true,
            Some(StoredType::Time(time)) => !time.is_adjusted_to_utc,
            Some(StoredType::Timestamp(time)) => !time.is_adjusted_to_utc,
            _ => false,
        };
        removed |= !says_more && element.logical_type.take().is_some();
    }
    removed
}
