use std::fmt;
use std::sync::Arc;

use crate::{LogicalType, PhysicalType};

/// How many times a field occurs in its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repetition {
    /// Exactly once.
    Required,
    /// At most once.
    Optional,
    /// Any number of times.
    Repeated,
}

impl fmt::Display for Repetition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Required => "required",
            Self::Optional => "optional",
            Self::Repeated => "repeated",
        })
    }
}

/// A node of the schema tree: a leaf with a physical type, or a group of fields.
///
/// Building a field never fails; [`Schema::new`](crate::Schema::new) checks the whole tree.
/// Clones share their name and children.
///
/// ```
/// use parqodec_schema::{Field, LogicalType, PhysicalType, Repetition, Schema};
///
/// let text = Field::optional("", PhysicalType::ByteArray).with_logical_type(LogicalType::String);
/// let schema = Schema::new("post", [
///     Field::required("id", PhysicalType::Int64).with_id(1),
///     Field::list("tags", Repetition::Optional, text),
/// ])?;
/// assert_eq!(schema.columns()[1].path().to_string(), "tags.list.element");
/// # Ok::<(), parqodec_schema::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    name: Arc<str>,
    repetition: Repetition,
    id: Option<i32>,
    logical_type: Option<LogicalType>,
    content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Content {
    Leaf(PhysicalType),
    Group(Children),
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Children(Arc<Vec<Field>>);

impl Field {
    fn with_content(name: &str, repetition: Repetition, content: Content) -> Self {
        Self {
            name: name.into(),
            repetition,
            id: None,
            logical_type: None,
            content,
        }
    }

    /// A leaf, which holds the values of one column.
    pub fn leaf(name: impl AsRef<str>, repetition: Repetition, physical: PhysicalType) -> Self {
        Self::with_content(name.as_ref(), repetition, Content::Leaf(physical))
    }

    /// A required leaf.
    pub fn required(name: impl AsRef<str>, physical: PhysicalType) -> Self {
        Self::leaf(name, Repetition::Required, physical)
    }

    /// An optional leaf.
    pub fn optional(name: impl AsRef<str>, physical: PhysicalType) -> Self {
        Self::leaf(name, Repetition::Optional, physical)
    }

    /// A repeated leaf. More readers understand [`Field::list`].
    pub fn repeated(name: impl AsRef<str>, physical: PhysicalType) -> Self {
        Self::leaf(name, Repetition::Repeated, physical)
    }

    /// A group of fields.
    pub fn group(
        name: impl AsRef<str>,
        repetition: Repetition,
        fields: impl IntoIterator<Item = Field>,
    ) -> Self {
        let children = Children(Arc::new(fields.into_iter().collect()));
        Self::with_content(name.as_ref(), repetition, Content::Group(children))
    }

    /// A standard three-level list. `element` is renamed `element`, and should not be repeated.
    pub fn list(name: impl AsRef<str>, repetition: Repetition, element: Field) -> Self {
        let list = Self::group("list", Repetition::Repeated, [element.with_name("element")]);
        Self::group(name, repetition, [list]).with_logical_type(LogicalType::List)
    }

    /// A standard map. Its two fields are renamed `key` and `value`, and the key is made required.
    pub fn map(name: impl AsRef<str>, repetition: Repetition, key: Field, value: Field) -> Self {
        let key = key.with_name("key").with_repetition(Repetition::Required);
        let pair = [key, value.with_name("value")];
        let entries = Self::group("key_value", Repetition::Repeated, pair);
        Self::group(name, repetition, [entries]).with_logical_type(LogicalType::Map)
    }

    /// Replaces the name.
    #[must_use]
    pub fn with_name(mut self, name: impl AsRef<str>) -> Self {
        self.name = name.as_ref().into();
        self
    }

    /// Replaces the repetition.
    #[must_use]
    pub fn with_repetition(mut self, repetition: Repetition) -> Self {
        self.repetition = repetition;
        self
    }

    /// Sets the field id, or removes it when given `None`.
    #[must_use]
    pub fn with_id(mut self, id: impl Into<Option<i32>>) -> Self {
        self.id = id.into();
        self
    }

    /// Sets the annotation, or removes it when given `None`.
    #[must_use]
    pub fn with_logical_type(mut self, logical_type: impl Into<Option<LogicalType>>) -> Self {
        self.logical_type = logical_type.into();
        self
    }

    /// The name, which may be any text and need not be unique.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many times the field occurs in its parent.
    pub fn repetition(&self) -> Repetition {
        self.repetition
    }

    /// The field id, by which table formats follow a field across renames.
    pub fn id(&self) -> Option<i32> {
        self.id
    }

    /// The annotation.
    pub fn logical_type(&self) -> Option<&LogicalType> {
        self.logical_type.as_ref()
    }

    /// The physical type of a leaf, or `None` for a group.
    pub fn physical_type(&self) -> Option<PhysicalType> {
        match self.content {
            Content::Leaf(physical) => Some(physical),
            Content::Group(_) => None,
        }
    }

    /// Whether this is a group, even an empty one.
    pub fn is_group(&self) -> bool {
        self.physical_type().is_none()
    }

    /// The children of a group. A leaf has none.
    pub fn fields(&self) -> &[Field] {
        match &self.content {
            Content::Leaf(_) => &[],
            Content::Group(children) => &children.0,
        }
    }

    pub(crate) fn is_repeated(&self) -> bool {
        self.repetition == Repetition::Repeated
    }

    pub(crate) fn with_fields(mut self, fields: Vec<Field>) -> Self {
        self.content = Content::Group(Children(Arc::new(fields)));
        self
    }

    pub(crate) fn fields_mut(&mut self) -> &mut [Field] {
        match &mut self.content {
            Content::Leaf(_) => &mut [],
            Content::Group(children) => Arc::make_mut(&mut children.0).as_mut_slice(),
        }
    }

    pub(crate) fn remove_logical_type(&mut self) {
        self.logical_type = None;
    }
}

// A loop, not recursion: a tree that `Schema::new` refuses for its depth must still be freed.
impl Drop for Children {
    fn drop(&mut self) {
        let Some(pending) = Arc::get_mut(&mut self.0) else {
            return;
        };
        while let Some(mut field) = pending.pop() {
            if let Content::Group(children) = &mut field.content
                && let Some(fields) = Arc::get_mut(&mut children.0)
            {
                pending.append(fields);
            }
        }
    }
}
