use std::fmt;

/// A way in which a stored Variant departs from the specification and can still be read.
/// [`RowReader::take_variant_oddity`](crate::RowReader::take_variant_oddity) finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Oddity {
    /// An object does not list its fields in the order of their names.
    UnorderedFields,
    /// The names of the metadata are marked as sorted and unique, but are not.
    UnsortedNames,
    /// The whole value, or an element of an array, has neither a `value` nor a `typed_value`.
    MissingValue,
}

impl fmt::Display for Oddity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UnorderedFields => "an object's fields are not in the order of their names",
            Self::UnsortedNames => "the metadata's names are marked as sorted, but are not",
            Self::MissingValue => "a Variant or an element has neither `value` nor `typed_value`",
        })
    }
}
