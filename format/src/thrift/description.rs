//! The declarations of `parquet.thrift` as data.

/// A struct or union, as declared.
///
/// ```
/// use parqodec_format::{PageHeader, Shape, Thrift};
///
/// let field = PageHeader::DESCRIPTION.field(5).unwrap();
/// assert_eq!(field.name, "data_page_header");
/// assert!(matches!(field.shape, Shape::Struct(nested) if nested.name == "DataPageHeader"));
/// ```
#[derive(Debug, PartialEq, Eq)]
pub struct StructDescription {
    /// The type's name.
    pub name: &'static str,
    /// Whether a value has just one of the fields.
    pub is_union: bool,
    /// The fields, by ascending id.
    pub fields: &'static [FieldDescription],
}

impl StructDescription {
    /// The field with this id.
    pub fn field(&self, id: i16) -> Option<&'static FieldDescription> {
        self.fields.iter().find(|field| field.id == id)
    }
}

/// A field of a struct, or a member of a union.
#[derive(Debug, PartialEq, Eq)]
pub struct FieldDescription {
    /// The id that stands for it in encoded form.
    pub id: i16,
    /// The name of the Rust field or variant.
    pub name: &'static str,
    /// Whether it may be absent.
    pub presence: Presence,
    /// Its type.
    pub shape: Shape,
}

/// Whether a field may be absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Always written, and an error if absent.
    Required,
    /// Required by the specification and always written, but read as its default if absent.
    Expected,
    /// An `Option`, or a member of a union.
    Optional,
}

/// The declared type of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `bool`.
    Bool,
    /// `i8`.
    I8,
    /// `i16`.
    I16,
    /// `i32`.
    I32,
    /// `i64`.
    I64,
    /// `double`.
    Double,
    /// `binary`.
    Binary,
    /// `string`.
    String,
    /// An enum, encoded as an `i32`.
    Enum(&'static EnumDescription),
    /// A list of this type.
    List(&'static Shape),
    /// A struct or union.
    Struct(&'static StructDescription),
}

/// An enum, as declared.
#[derive(Debug, PartialEq, Eq)]
pub struct EnumDescription {
    /// The type's name.
    pub name: &'static str,
    /// Each known number and its name, in ascending order.
    pub values: &'static [(i32, &'static str)],
}

impl EnumDescription {
    /// The name of a value, if it has one.
    pub fn name_of(&self, value: i32) -> Option<&'static str> {
        self.values
            .iter()
            .find(|(known, _)| *known == value)
            .map(|(_, name)| *name)
    }
}

/// Turns `r#type` into `type`.
pub(crate) const fn unraw(identifier: &'static str) -> &'static str {
    match identifier.as_bytes() {
        [b'r', b'#', ..] => identifier.split_at(2).1,
        _ => identifier,
    }
}
