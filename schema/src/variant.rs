//! The fields of a VARIANT group, shredded or not.

use std::collections::HashSet;
use std::fmt;

use crate::layout::{Layout, Role};
use crate::quoting::quote_path;
use crate::{Field, LogicalType, MAX_DEPTH, PhysicalType, Repetition, TimeUnit};

/// The one version of the specification.
pub(crate) const VERSION: i8 = 1;
const MOST_DIGITS: u32 = 38;

/// What is wrong with a VARIANT group. It comes from [`Field::variant_fault`], and displays as its
/// cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariantFault {
    kind: VariantFaultKind,
    cause: String,
}

/// The class of a [`VariantFault`], from the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum VariantFaultKind {
    /// The VARIANT has no `value`, an unshredded one's is optional, or one of a `value` and the
    /// `typed_value` beside it is required. Readers cope with it.
    Repetition,
    /// The group of a shredded field or element is not required, or an optional `typed_value` is a
    /// group without fields. The values are still clear.
    Form,
    /// A `typed_value` has a type that Variant lacks.
    Type,
    /// The fields are not those of a Variant. In a footer, such a group is read as a plain one.
    Fields,
    /// The version is not 1, so the rules are unknown. A schema may have such a group.
    Version,
}

impl VariantFault {
    /// The class of this fault.
    pub fn kind(&self) -> VariantFaultKind {
        self.kind
    }
}

impl fmt::Display for VariantFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl Field {
    /// The gravest fault of this field, if it is a VARIANT that has one.
    ///
    /// ```
    /// use parqodec_schema::{Field, LogicalType, PhysicalType, Repetition};
    ///
    /// let fields = [Field::required("value", PhysicalType::ByteArray)];
    /// let group = Field::group("v", Repetition::Optional, fields)
    ///     .with_logical_type(LogicalType::Variant { version: 1 });
    /// assert_eq!(group.variant_fault().unwrap().to_string(), "the VARIANT has no `metadata`");
    /// ```
    pub fn variant_fault(&self) -> Option<VariantFault> {
        let &LogicalType::Variant { version } = self.logical_type()? else {
            return None;
        };
        let mut walk = Walk::default();
        if version == VERSION {
            walk.pair(self, &["metadata", "value", "typed_value"]);
            walk.top(self);
        } else {
            let cause = format_args!("has version {version}, not {VERSION}");
            walk.note(VariantFaultKind::Version, cause);
        }
        walk.fault
    }
}

#[derive(Default)]
struct Walk<'a> {
    /// From the VARIANT's child down.
    path: Vec<&'a str>,
    fault: Option<VariantFault>,
}

impl<'a> Walk<'a> {
    /// What only the outermost group must have.
    fn top(&mut self, group: &Field) {
        let cause = match ["value", "typed_value"].map(|name| repetition(group, name)) {
            [None, _] => "has no `value`",
            [Some(Repetition::Optional), None] => {
                "is not shredded, so its `value` must be required"
            }
            _ => return,
        };
        self.note(VariantFaultKind::Repetition, cause);
    }

    /// A group that may have the fields `allowed`, and needs `metadata` if that is among them.
    fn pair(&mut self, group: &'a Field, allowed: &[&str]) {
        let has = |name| repetition(group, name).is_some();
        if allowed.contains(&"metadata") && !has("metadata") {
            self.misfit("has no `metadata`");
        } else if !has("value") && !has("typed_value") {
            self.misfit("has neither `value` nor `typed_value`");
        }
        if let [Some(value), Some(typed)] =
            ["value", "typed_value"].map(|name| repetition(group, name))
            && [value, typed].contains(&Repetition::Required)
        {
            let cause = "has a `value` and a `typed_value`, so both must be optional";
            self.note(VariantFaultKind::Repetition, cause);
        }
        self.each(group, |walk, field| match field.name() {
            name if !allowed.contains(&name) => walk.misfit(format_args!("is none of {allowed:?}")),
            _ if field.is_repeated() => walk.misfit("must not be repeated"),
            "typed_value" => walk.typed(field),
            "metadata" if field.repetition() != Repetition::Required => {
                walk.misfit("must be required");
            }
            _ if field.physical_type() != Some(PhysicalType::ByteArray)
                || field.logical_type().is_some() =>
            {
                walk.misfit("must be a BYTE_ARRAY without an annotation");
            }
            _ => {}
        });
    }

    fn typed(&mut self, field: &'a Field) {
        let logical = field.logical_type();
        if let Some(physical) = field.physical_type() {
            if !is_shredded_type(physical, logical) {
                let name = logical.map_or_else(|| physical.to_string(), LogicalType::to_string);
                let cause = format_args!("cannot be shredded as {name}");
                self.note(VariantFaultKind::Type, cause);
            }
            return;
        }
        match (logical, Layout::of(field, Role::Ordinary)) {
            (None, _) if !field.fields().is_empty() => {
                self.each(field, |walk, member| match member.is_repeated() {
                    true => walk.misfit("must not be repeated"),
                    false => walk.member(member),
                })
            }
            (None, _) if field.repetition() == Repetition::Optional => {
                self.note(VariantFaultKind::Form, "has no fields");
            }
            (Some(LogicalType::List), Ok(Layout::TwoLevelList { .. })) => {
                self.each(field, Self::member);
            }
            (Some(LogicalType::List), Ok(Layout::ThreeLevelList { .. })) => {
                self.each(field, |walk, list| match list.logical_type() {
                    None => walk.each(list, Self::member),
                    Some(_) => walk.misfit("must have no annotation"),
                });
            }
            _ => self.misfit("must be a leaf, a LIST or a group of fields"),
        }
    }

    /// A field of a shredded object, or the element of a shredded array.
    fn member(&mut self, group: &'a Field) {
        if !group.is_group() || group.logical_type().is_some() {
            return self.misfit("must be a group without an annotation");
        }
        if group.repetition() != Repetition::Required {
            self.note(VariantFaultKind::Form, "must be a required group");
        }
        self.pair(group, &["value", "typed_value"]);
    }

    fn each(&mut self, group: &'a Field, check: impl Fn(&mut Self, &'a Field)) {
        // No schema is deeper, but a field that is not in one yet can be.
        if self.path.len() >= MAX_DEPTH {
            return;
        }
        let mut names = HashSet::new();
        for field in group.fields() {
            self.path.push(field.name());
            match names.insert(field.name()) {
                true => check(self, field),
                false => self.misfit("occurs twice"),
            }
            self.path.pop();
        }
    }

    fn misfit(&mut self, cause: impl fmt::Display) {
        self.note(VariantFaultKind::Fields, cause);
    }

    fn note(&mut self, kind: VariantFaultKind, cause: impl fmt::Display) {
        if self.fault.as_ref().is_some_and(|fault| fault.kind >= kind) {
            return;
        }
        let cause = match self.path.is_empty() {
            true => format!("the VARIANT {cause}"),
            false => {
                let path = quote_path(self.path.iter().copied());
                format!("the VARIANT's field {path} {cause}")
            }
        };
        self.fault = Some(VariantFault { kind, cause });
    }
}

fn repetition(group: &Field, name: &str) -> Option<Repetition> {
    let field = group.fields().iter().find(|field| field.name() == name)?;
    Some(field.repetition())
}

fn is_shredded_type(physical: PhysicalType, logical: Option<&LogicalType>) -> bool {
    use LogicalType::{Date, Decimal, Integer, String, Time, Timestamp, Uuid};
    use PhysicalType::{FixedLenByteArray, Int96};
    match logical {
        None => !matches!(physical, Int96 | FixedLenByteArray(_)),
        Some(&Integer { signed, .. }) => signed,
        Some(&Decimal { precision, .. }) => precision <= MOST_DIGITS,
        Some(&Time { unit, utc }) => unit == TimeUnit::Micros && !utc,
        Some(&Timestamp { unit, .. }) => unit != TimeUnit::Millis,
        Some(other) => matches!(other, Date | String | Uuid),
    }
}
