//! A schema as Rust source.

mod names;

use std::collections::HashSet;

use parqodec::Schema;
use parqodec::schema::{LogicalType, PhysicalType, Quoted, Shape, ShapeKind};

use names::Names;

const DERIVE: &str = "#[derive(Clone, Debug, PartialEq, Record)]";

/// Rust structs that derive `Record` and read files of this schema. That of a row is `Row`.
///
/// Dates, times and decimals are the numbers or bytes that are stored, so no feature is needed.
/// A group in which fields share a name is a `Datum`, and at the top such fields are left out.
///
/// ```
/// let schema = "message m { optional binary Type (STRING); }".parse()?;
/// let source = parqodec_records::to_rust_structs(&schema);
/// assert!(source.contains("#[parquet(name = \"Type\")]\n    pub type_: Option<String>,"));
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn to_rust_structs(schema: &Schema) -> String {
    let mut printer = Printer {
        schema,
        items: vec!["use parqodec_records::Record;\n".to_owned()],
        types: Names::of_types(),
    };
    let name = attributes(
        "",
        "\n",
        [Some(format!("name = {}", Quoted(schema.name())))],
    );
    printer.structure("Row", &name, schema.shape().fields());
    printer.items.join("\n")
}

struct Printer<'a> {
    schema: &'a Schema,
    items: Vec<String>,
    types: Names,
}

/// A Rust type, and the annotation that an attribute must give its innermost value.
type Type<'a> = (String, Option<&'a LogicalType>);

impl<'a> Printer<'a> {
    /// Adds a struct, and returns its name.
    fn structure(&mut self, hint: &str, attribute: &str, fields: &'a [Shape]) -> String {
        let (name, position) = (self.types.add(hint), self.items.len());
        // It comes before the structs of its fields.
        self.items.push(String::new());
        let mut item = format!("{DERIVE}\n{attribute}pub struct {name} {{\n");
        let (mut names, shared) = (Names::of_fields(), shared_names(fields));
        for field in fields {
            if shared.contains(&*field.name) {
                let name = Quoted(&field.name);
                item += &format!("    // Left out, since several fields have its name: {name}\n");
                continue;
            }
            let own = names.add(&field.name);
            let renamed = (own != field.name).then(|| format!("name = {}", Quoted(&field.name)));
            let (r#type, annotation) = self.r#type(field, &field.name);
            let all = [renamed, field_id(field), annotation.map(logical_type)];
            let attribute = attributes("    ", "\n", all);
            item += &format!("{attribute}    pub {own}: {type},\n");
        }
        self.items[position] = item + "}\n";
        name
    }

    /// `hint` names a struct that it needs.
    fn r#type(&mut self, shape: &'a Shape, hint: &str) -> Type<'a> {
        let annotation = shape.logical_type.as_ref();
        let (r#type, annotation) = match &shape.kind {
            ShapeKind::Leaf(column) => {
                leaf(self.schema.columns()[*column].physical_type(), annotation)
            }
            ShapeKind::Struct(fields) if !shared_names(fields).is_empty() => {
                ("parqodec_records::Datum".to_owned(), None)
            }
            ShapeKind::Struct(fields) => (self.structure(hint, "", fields), annotation),
            ShapeKind::List { element, .. }
            | ShapeKind::Map {
                key: element,
                value: None,
                ..
            } => match self.part(element, hint, false) {
                // That would be bytes.
                (r#type, _) if r#type == "u8" => ("Vec<i32>".into(), element.logical_type.as_ref()),
                (r#type, annotation) => (format!("Vec<{type}>"), annotation),
            },
            ShapeKind::Map {
                key,
                value: Some(value),
                ..
            } => {
                let (key, _) = self.part(key, &format!("{hint} key"), true);
                let (value, annotation) = self.part(value, hint, false);
                (format!("Vec<({key}, {value})>"), annotation)
            }
        };
        match shape.nullable {
            true => (format!("Option<{type}>"), annotation),
            false => (r#type, annotation),
        }
    }

    /// The type of an element, key or value. It is a newtype if it needs an attribute that the
    /// field's would not give it.
    fn part(&mut self, shape: &'a Shape, hint: &str, is_key: bool) -> Type<'a> {
        let (r#type, annotation) = self.r#type(shape, hint);
        if shape.id.is_none() && !(is_key && annotation.is_some()) {
            return (r#type, annotation);
        }
        let name = self
            .types
            .add(&format!("{hint}{}", if is_key { "" } else { " item" }));
        let attribute = attributes("", " ", [field_id(shape), annotation.map(logical_type)]);
        (self.items).push(format!(
            "{DERIVE}\npub struct {name}({attribute}pub {type});\n"
        ));
        (name, None)
    }
}

/// A struct finds its fields by name, and so cannot have these.
fn shared_names(fields: &[Shape]) -> HashSet<&str> {
    let (names, mut seen) = (fields.iter().map(|field| &*field.name), HashSet::new());
    names.filter(|&name| !seen.insert(name)).collect()
}

fn leaf(physical: PhysicalType, annotation: Option<&LogicalType>) -> Type<'_> {
    let implying = match annotation {
        Some(LogicalType::String) => "String".to_owned(),
        Some(LogicalType::Float16) => "parqodec_records::f16".to_owned(),
        Some(LogicalType::Interval) => "parqodec_records::Interval".to_owned(),
        Some(LogicalType::Integer {
            bits,
            signed: false,
        }) => format!("u{bits}"),
        Some(LogicalType::Integer {
            bits: bits @ (8 | 16),
            ..
        }) => format!("i{bits}"),
        Some(LogicalType::Enum | LogicalType::Json) => return ("String".to_owned(), annotation),
        _ => return (stored(physical), annotation),
    };
    (implying, None)
}

fn stored(physical: PhysicalType) -> String {
    String::from(match physical {
        PhysicalType::Boolean => "bool",
        PhysicalType::Int32 => "i32",
        PhysicalType::Int64 => "i64",
        PhysicalType::Int96 => "parqodec_records::Int96",
        PhysicalType::Float => "f32",
        PhysicalType::Double => "f64",
        PhysicalType::ByteArray => "Vec<u8>",
        PhysicalType::FixedLenByteArray(length) => return format!("[u8; {length}]"),
    })
}

fn field_id(shape: &Shape) -> Option<String> {
    shape.id.map(|id| format!("field_id = {id}"))
}

fn logical_type(annotation: &LogicalType) -> String {
    format!("logical_type = {}", Quoted(&annotation.to_string()))
}

/// The attribute between `before` and `after`, or nothing if it has no `settings`.
fn attributes<const N: usize>(before: &str, after: &str, settings: [Option<String>; N]) -> String {
    match Vec::from_iter(settings.into_iter().flatten()).join(", ") {
        settings if settings.is_empty() => settings,
        settings => format!("{before}#[parquet({settings})]{after}"),
    }
}
