use std::borrow::Cow;
use std::ops::Range;

use parqodec::schema::Shape;
use parqodec::{Error, Reader, Reservation, Result};

use super::layout::{Field, Layout, Pair, Part, Typed};
use crate::variant::checker::{Checker, check_name_bytes};
use crate::variant::dictionary::OwnedMetadata;
use crate::variant::encoder::Encoder;
use crate::variant::header::basic_type;
use crate::variant::order::sorted;
use crate::variant::{Metadata, Object, Oddity, Primitive, Value, Variant, error};

/// The next entries of the columns of a VARIANT group, which are numbered from its first.
///
/// `repetition` is the level that those entries must have.
pub(crate) trait Entries {
    /// If nothing is defined beyond `definition`, passes the entry that says so in each column.
    fn pass_absent(
        &mut self,
        columns: Range<usize>,
        repetition: u8,
        definition: u8,
    ) -> Result<bool>;

    /// Passes an entry that must have a value.
    fn take(&mut self, column: usize, repetition: u8) -> Result<parqodec::Value<'_>>;

    /// Whether the next entry has this repetition level.
    fn repeats_at(&self, column: usize, repetition: u8) -> bool;

    /// Adds the row and the column to an error.
    fn locate(&self, error: Error, column: usize) -> Error;
}

/// Rebuilds the Variants of one group. Each keeps the names that its row has, and lists its fields
/// in order even if the file does not.
#[derive(Debug)]
pub(crate) struct Rebuilder {
    layout: Layout,
    /// The latest, which the next row is likely to have too.
    metadata: OwnedMetadata,
    metadata_reservation: Reservation,
    /// Its ID for each of the layout's names.
    ids: Vec<Option<u32>>,
    encoder: Encoder,
    /// The latest, until it is taken.
    oddity: Option<Oddity>,
    /// The group's first column in the file.
    first_column: usize,
}

impl Rebuilder {
    /// Fails if the group has an unknown version, or a type that Variant lacks.
    pub(crate) fn new(group: &Shape, reader: &Reader) -> Result<Self> {
        let layout = Layout::of(group, reader.schema())?;
        // Levels and dictionaries let a small file describe a huge value.
        let reservation = (reader.options().memory).reserve("a rebuilt Variant", 0)?;
        Ok(Self {
            ids: vec![None; layout.names.len()],
            layout,
            metadata: OwnedMetadata::default(),
            metadata_reservation: (reader.options().memory).reserve("a Variant's metadata", 0)?,
            encoder: Encoder::new(Some(reservation)),
            oddity: None,
            first_column: group.columns.start,
        })
    }

    pub(crate) fn take_oddity(&mut self) -> Option<(usize, Oddity)> {
        Some((self.first_column, self.oddity.take()?))
    }

    /// The Variant of a group that is not null.
    pub(crate) fn read(
        &mut self,
        entries: &mut impl Entries,
        repetition: u8,
    ) -> Result<Variant<'_>> {
        let column = self.layout.metadata;
        let bytes = as_bytes(entries.take(column, repetition)?);
        (self.use_metadata(bytes)).map_err(|error| entries.locate(error, column))?;
        self.encoder.clear();
        let metadata = self.metadata.get();
        let mut row = Row {
            metadata,
            ids: &self.ids,
            encoder: &mut self.encoder,
            name_bytes: 0,
            oddity: &mut self.oddity,
        };
        row.required(&self.layout.root, entries, repetition)?;
        check_name_bytes(row.name_bytes, metadata, self.encoder.bytes.len())
            .map_err(|error| entries.locate(error, column))?;
        Ok(Variant::trusted(metadata, &self.encoder.bytes))
    }

    fn use_metadata(&mut self, bytes: &[u8]) -> Result<()> {
        if bytes == self.metadata.get().as_bytes() && !bytes.is_empty() {
            return Ok(());
        }
        let metadata = Metadata::new(bytes)?;
        // The names are held twice, in vectors that double.
        let size = bytes.len().saturating_mul(4);
        if size > self.metadata_reservation.size() {
            self.metadata_reservation.resize(size)?;
        }
        self.metadata.set(metadata);
        if metadata.is_marked_sorted() && !self.metadata.get().is_marked_sorted() {
            self.oddity = Some(Oddity::UnsortedNames);
        }
        if !self.ids.is_empty() {
            self.ids.fill(None);
            for (id, name) in metadata.iter().enumerate() {
                if let Some(slot) = (self.layout.names.get(name)).and_then(|&n| self.ids.get_mut(n))
                {
                    slot.get_or_insert(id as u32);
                }
            }
        }
        Ok(())
    }
}

struct Row<'a> {
    metadata: Metadata<'a>,
    ids: &'a [Option<u32>],
    encoder: &'a mut Encoder,
    /// The bytes of the names so far, counted at each use.
    name_bytes: usize,
    oddity: &'a mut Option<Oddity>,
}

impl Row<'_> {
    /// Only a field can be missing. Elsewhere that reads as the Variant null.
    #[inline]
    fn required(&mut self, pair: &Pair, entries: &mut impl Entries, repetition: u8) -> Result<()> {
        if !self.pair(pair, entries, repetition)? {
            *self.oddity = Some(Oddity::MissingValue);
            let typed = pair.typed_value.as_ref().map(|(part, _)| part);
            let column = (pair.value.as_ref().or(typed)).map_or(0, |part| part.columns.start);
            (self.encoder.primitive(Primitive::Null)).map_err(|e| entries.locate(e, column))?;
        }
        Ok(())
    }

    /// Adds the value, or returns `false` if it is missing.
    fn pair(&mut self, pair: &Pair, entries: &mut impl Entries, repetition: u8) -> Result<bool> {
        if let Some(group) = &pair.group
            && !is_present(group, entries, repetition)?
        {
            return Ok(false);
        }
        let value = match &pair.value {
            Some(part) if is_present(part, entries, repetition)? => Some(part.columns.start),
            _ => None,
        };
        let (part, typed) = match &pair.typed_value {
            Some((part, typed)) if is_present(part, entries, repetition)? => (part, typed),
            absent => {
                if let Some(column) = value {
                    let bytes = as_bytes(entries.take(column, repetition)?);
                    (self.unshredded(bytes, absent.as_ref().map(|(_, typed)| typed)))
                        .map_err(|error| entries.locate(error, column))?;
                }
                return Ok(value.is_some());
            }
        };
        let first = part.columns.start;
        match (typed, value) {
            (Typed::Object(fields), _) => self.object(fields, value, first, entries, repetition)?,
            (_, Some(column)) => {
                let error = error!(Corrupt, "a Variant has both a `value` and a `typed_value`");
                return Err(entries.locate(error, column));
            }
            (Typed::Primitive(shredded_type), None) => {
                (shredded_type.apply(entries.take(first, repetition)?))
                    .and_then(|primitive| self.encoder.primitive(primitive))
                    .map_err(|error| entries.locate(error, first))?;
            }
            (
                Typed::Array {
                    repetition_level,
                    empty_level,
                    element,
                },
                None,
            ) => {
                let open = self.encoder.open().map_err(|e| entries.locate(e, first))?;
                let is_empty =
                    entries.pass_absent(part.columns.clone(), repetition, *empty_level)?;
                let mut next = (!is_empty).then_some(repetition);
                while let Some(repetition) = next {
                    self.encoder.child(self.encoder.bytes.len(), 0, 0);
                    self.required(element, entries, repetition)?;
                    next = Some(*repetition_level).filter(|&at| entries.repeats_at(first, at));
                }
                (self.encoder.close(open, false)).map_err(|e| entries.locate(e, first))?;
            }
        }
        Ok(true)
    }

    /// `value` is the column that has the fields that are not shredded, if there are any.
    fn object(
        &mut self,
        fields: &[Field],
        value: Option<usize>,
        first: usize,
        entries: &mut impl Entries,
        repetition: u8,
    ) -> Result<()> {
        let depth = self.encoder.depth();
        let open = self.encoder.open().map_err(|e| entries.locate(e, first))?;
        if let Some(column) = value {
            let bytes = as_bytes(entries.take(column, repetition)?);
            (self.check(bytes, depth))
                .and_then(
                    |variant| match Variant::trusted(self.metadata, &variant).get() {
                        Value::Object(object) => self.other_fields(object, fields),
                        _ => Err(error!(
                            Corrupt,
                            "a Variant has shredded fields, but its `value` is not an object"
                        )),
                    },
                )
                .map_err(|error| entries.locate(error, column))?;
        }
        for (index, field) in fields.iter().enumerate() {
            let start = self.encoder.bytes.len();
            if !self.pair(&field.pair, entries, repetition)? {
                continue;
            }
            let Some(&Some(id)) = self.ids.get(field.number) else {
                let name = &field.name;
                let error = error!(Corrupt, "the Variant metadata lacks the name {name:?}");
                return Err(entries.locate(error, field.first_column));
            };
            self.name_bytes = self.name_bytes.saturating_add(field.name.len());
            self.encoder.child(start, id, order(index, u32::MAX));
        }
        if value.is_some() {
            (self.encoder.fields(open)).sort_unstable_by_key(|field| field.order);
        }
        (self.encoder.close(open, true)).map_err(|error| entries.locate(error, first))
    }

    fn other_fields(&mut self, object: Object<'_>, shredded: &[Field]) -> Result<()> {
        // The values move together, since one of an unknown type does not tell where it ends.
        let (object, base) = (object.values.container, self.encoder.bytes.len());
        for index in 0..object.len {
            let name = object.name(index, self.metadata);
            let Err(next) = shredded.binary_search_by(|field| (*field.name).cmp(name)) else {
                return Err(error!(
                    Corrupt,
                    "the Variant field {name:?} is shredded, but is in `value`"
                ));
            };
            let start = base.saturating_add(object.offsets.get(index).unwrap_or_default());
            let id = object.ids.get(index).unwrap_or_default() as u32;
            self.encoder.child(start, id, order(next, index as u32));
        }
        self.encoder.copy(object.data)
    }

    /// A value whose `typed_value` is null, or is left out.
    fn unshredded(&mut self, bytes: &[u8], typed: Option<&Typed>) -> Result<()> {
        let bytes = self.check(bytes, self.encoder.depth())?;
        let what = match (typed, bytes.first().map(|b| b & basic_type::MASK)) {
            (Some(Typed::Object(_)), Some(basic_type::OBJECT)) => "object",
            (Some(Typed::Array { .. }), Some(basic_type::ARRAY)) => "array",
            _ => return self.encoder.copy(&bytes),
        };
        Err(error!(
            Corrupt,
            "a Variant {what} is in `value`, but belongs in the null `typed_value`"
        ))
    }

    /// Returns the value with its fields in order.
    fn check<'v>(&mut self, value: &'v [u8], depth: usize) -> Result<Cow<'v, [u8]>> {
        let mut checker = self.checker(value);
        let variant = checker.check(depth)?;
        let name_bytes = checker.name_bytes;
        let mut value = Cow::Borrowed(value);
        if !variant.is_ordered {
            value = Cow::Owned(sorted(variant));
            // Where values overlap, sorting one changes the other.
            if !self.checker(&value).check(depth)?.is_ordered {
                return Err(error!(Corrupt, "the objects of a Variant overlap"));
            }
            *self.oddity = Some(Oddity::UnorderedFields);
        }
        self.name_bytes = name_bytes;
        Ok(value)
    }

    fn checker<'v>(&'v self, value: &'v [u8]) -> Checker<'v> {
        let mut checker = Checker::new(self.metadata, value);
        (checker.earlier, checker.name_bytes) = (self.encoder.bytes.len(), self.name_bytes);
        checker
    }
}

/// Sorts a field by the first shredded field that is not before it, and then by `rank`.
fn order(shredded: usize, rank: u32) -> u64 {
    (shredded as u64) << 32 | u64::from(rank)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn is_present(part: &Part, entries: &mut impl Entries, repetition: u8) -> Result<bool> {
    match part.null_level {
        Some(level) => Ok(!entries.pass_absent(part.columns.clone(), repetition, level)?),
        None => Ok(true),
    }
}

/// The layout has made sure that the column is a BYTE_ARRAY.
#[cfg_attr(not(debug_assertions), inline(always))]
fn as_bytes(value: parqodec::Value<'_>) -> &[u8] {
    match value {
        parqodec::Value::Bytes(bytes) => bytes,
        _ => &[],
    }
}
