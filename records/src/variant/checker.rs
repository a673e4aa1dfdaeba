//! The one pass over a value after which nothing can fail.

use std::fmt;

use parqodec::{Error, Result};

use super::header::{Container, basic_type, first_value, is_unknown, position, type_id};
use super::primitive::{MOST_DIGITS, has_at_most};
use super::{Metadata, Primitive, Variant, error, order};

/// The most objects and arrays that can lie inside one another.
pub const MAX_DEPTH: usize = 256;

/// Fields share their names, so a long name in many objects would make comparing and printing
/// them quadratic. Counted at each use, they get this many bytes for each byte of the value.
const NAME_BYTES_PER_BYTE: usize = 256;
/// What they get in any case, beside the size of the metadata.
const FREE_NAME_BYTES: usize = 16 << 20;

/// Checks `used`, the bytes of the names of all fields of a value of `size` bytes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn check_name_bytes(used: usize, metadata: Metadata<'_>, size: usize) -> Result<()> {
    if used <= FREE_NAME_BYTES {
        return Ok(());
    }
    let limit = (size.saturating_mul(NAME_BYTES_PER_BYTE))
        .saturating_add(metadata.as_bytes().len())
        .saturating_add(FREE_NAME_BYTES);
    match used <= limit {
        true => Ok(()),
        false => Err(error!(
            LimitExceeded,
            "the field names, counted at each use, pass the limit of {limit} bytes \
             for a Variant value of {size} bytes"
        )),
    }
}

#[cold]
pub(super) fn too_deep() -> Error {
    error!(
        LimitExceeded,
        "objects and arrays are nested more than {MAX_DEPTH} deep"
    )
}

/// Checks a value, which may be one piece of a shredded Variant.
pub(super) struct Checker<'a> {
    metadata: Metadata<'a>,
    value: &'a [u8],
    /// The size of the earlier pieces.
    pub(super) earlier: usize,
    /// The bytes of the names so far, counted at each use.
    pub(super) name_bytes: usize,
    /// Whether all objects so far list their fields in order.
    is_ordered: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn new(metadata: Metadata<'a>, value: &'a [u8]) -> Self {
        Self {
            metadata,
            value,
            earlier: 0,
            name_bytes: 0,
            is_ordered: true,
        }
    }

    /// `depth` containers surround the value.
    pub(super) fn check(&mut self, depth: usize) -> Result<Variant<'a>> {
        let size = self.child(self.value, self.value.len(), depth)?;
        match self.value.get(size..) {
            Some(rest @ [_, ..]) if !is_unknown(self.value) => {
                let cause = format_args!("{} bytes follow the value", rest.len());
                Err(self.corrupt(rest, cause))
            }
            _ => Ok(Variant {
                metadata: self.metadata,
                bytes: self.value,
                is_ordered: self.is_ordered,
            }),
        }
    }

    /// Checks the value that starts `bytes`, and returns its size.
    ///
    /// `room` is what its siblings have left of their container. As they cannot take more bytes
    /// than it has, shared and overlapping offsets cannot multiply the work.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn child(&mut self, bytes: &[u8], room: usize, depth: usize) -> Result<usize> {
        // Of an unknown type, only the header is sure to be the value's.
        let value = first_value(bytes).or_else(|| bytes.get(..1).filter(|it| is_unknown(it)));
        let Some(value @ [header, payload @ ..]) = value else {
            return Err(self.unreadable(bytes));
        };
        if value.len() > room {
            let size = value.len();
            let cause = format_args!(
                "values overlap: one of {size} bytes follows others that leave only {room}"
            );
            return Err(self.corrupt(value, cause));
        }
        match (header & basic_type::MASK, header >> 2) {
            (basic_type::SHORT_STRING, _) => self.text(payload)?,
            (basic_type::PRIMITIVE, type_id::STRING) => {
                self.text(payload.get(4..).unwrap_or_default())?
            }
            (basic_type::PRIMITIVE, type_id::DECIMAL4..=type_id::DECIMAL16) => {
                self.decimal(value)?
            }
            (basic_type::PRIMITIVE, _) => {}
            (kind, _) => self.container(value, kind == basic_type::OBJECT, depth)?,
        }
        Ok(value.len())
    }

    fn container(&mut self, value: &[u8], is_object: bool, depth: usize) -> Result<()> {
        if depth >= MAX_DEPTH {
            return Err(self.located(value, too_deep()));
        }
        let container = Container::parse(value).unwrap_or_default();
        if is_object {
            self.names(&container)?;
        }
        let mut room = container.data.len();
        for index in 0..container.len {
            let Some(child @ [_, ..]) = container.child(index) else {
                return Err(self.stray_offset(&container, index));
            };
            room = room.saturating_sub(self.child(child, room, depth.saturating_add(1))?);
        }
        Ok(())
    }

    fn names(&mut self, object: &Container<'_>) -> Result<()> {
        let size = self.earlier.saturating_add(self.value.len());
        let (mut previous, mut is_ordered) = (None::<&str>, true);
        for index in 0..object.len {
            let place = || object.ids.bytes_from(index);
            let id = object.ids.get(index).unwrap_or(usize::MAX);
            let Some(name) = self.metadata.get(id) else {
                let names = self.metadata.len();
                let cause = format_args!("a field has ID {id}, but the metadata has {names} names");
                return Err(self.corrupt(place(), cause));
            };
            self.name_bytes = self.name_bytes.saturating_add(name.len());
            check_name_bytes(self.name_bytes, self.metadata, size)
                .map_err(|error| self.located(place(), error))?;
            // The first bytes nearly always decide, and save a call.
            if let Some(previous) = previous
                && previous.as_bytes().first() >= name.as_bytes().first()
                && previous >= name
            {
                is_ordered = false;
            }
            previous = Some(name);
        }
        match is_ordered {
            true => Ok(()),
            false => self.unordered_names(object),
        }
    }

    #[cold]
    fn unordered_names(&mut self, object: &Container<'_>) -> Result<()> {
        self.is_ordered = false;
        let mut previous = None;
        for index in order::by_name(object, self.metadata) {
            let name = object.name(index, self.metadata);
            if previous.replace(name) == Some(name) {
                let cause = format_args!("an object has the field {name:?} twice");
                return Err(self.corrupt(object.ids.bytes_from(index), cause));
            }
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn text(&self, bytes: &[u8]) -> Result<()> {
        if bytes.is_ascii() {
            return Ok(());
        }
        simdutf8::compat::from_utf8(bytes)
            .map(drop)
            .map_err(|error| {
                let bad = bytes.get(error.valid_up_to()..).unwrap_or(bytes);
                self.corrupt(bad, format_args!("a string is not UTF-8"))
            })
    }

    /// More digits than a narrow type should have are harmless, and pass.
    fn decimal(&self, value: &[u8]) -> Result<()> {
        match Primitive::decode(value).and_then(Primitive::as_decimal) {
            Some((n, scale, _)) if scale > MOST_DIGITS || !has_at_most(MOST_DIGITS, n) => {
                let cause =
                    format_args!("the decimal {n} with scale {scale} passes {MOST_DIGITS} digits");
                Err(self.corrupt(value, cause))
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn stray_offset(&self, container: &Container<'_>, index: usize) -> Error {
        let offset = container.offsets.get(index).unwrap_or_default();
        let size = container.data.len();
        let cause = format_args!("offset {index} is {offset}, but the values have {size} bytes");
        self.corrupt(container.offsets.bytes_from(index), cause)
    }

    #[cold]
    fn unreadable(&self, bytes: &[u8]) -> Error {
        let what = match bytes.first().map(|header| header & basic_type::MASK) {
            Some(basic_type::OBJECT) => "an object",
            Some(basic_type::ARRAY) => "an array",
            _ => "a value",
        };
        let cause = format_args!("{what} needs more than the {} bytes left", bytes.len());
        self.corrupt(bytes, cause)
    }

    #[cold]
    fn corrupt(&self, part: &[u8], cause: fmt::Arguments<'_>) -> Error {
        self.located(part, Error::corrupt(cause))
    }

    #[cold]
    fn located(&self, part: &[u8], error: Error) -> Error {
        let at = position(part, self.value);
        let cause = format_args!("{error}, at byte {at} of the Variant value");
        Error::new(error.kind(), cause)
    }
}
