//! What a field can hold, and the scalars among those.

use bstr::BString;

use super::{Reader, Shape, WireType, writer};
use crate::error::Result;

/// The type of a field or list element.
pub(crate) trait Value: Default {
    /// The type it is written as. Booleans say `True`.
    const WIRE: WireType;
    const SHAPE: Shape;

    /// Whether a value whose header says [`Self::WIRE`] is plainly one of these.
    #[inline(always)]
    fn is_usual(_reader: &Reader<'_>) -> bool {
        true
    }

    /// Whether the value ahead is one of these. If not, its writer meant something else by the id.
    fn accepts(_reader: Reader<'_>, wire: WireType) -> bool {
        wire == Self::WIRE
    }

    /// Overwrites `self`, in place because structs are large. A struct must start as its default.
    fn read(&mut self, reader: &mut Reader<'_>, wire: WireType) -> Result<()>;

    /// Moves and fails exactly as [`Self::read`] does, but allocates nothing.
    #[inline(always)]
    fn check(reader: &mut Reader<'_>, wire: WireType) -> Result<()> {
        Self::default().read(reader, wire)
    }

    /// The type in this value's field header.
    #[inline(always)]
    fn wire_type(&self) -> WireType {
        Self::WIRE
    }

    /// Writes what follows the field header.
    fn write(&self, out: &mut Vec<u8>);
}

impl Value for bool {
    const WIRE: WireType = WireType::True;
    const SHAPE: Shape = Shape::Bool;

    fn accepts(_: Reader<'_>, wire: WireType) -> bool {
        wire.is_bool()
    }

    #[inline(always)]
    fn read(&mut self, _: &mut Reader<'_>, wire: WireType) -> Result<()> {
        *self = wire == WireType::True;
        Ok(())
    }

    #[inline(always)]
    fn wire_type(&self) -> WireType {
        WireType::of_bool(*self)
    }

    #[inline(always)]
    fn write(&self, _: &mut Vec<u8>) {}
}

macro_rules! integer {
    ($type:ty, $name:ident) => {
        impl Value for $type {
            const WIRE: WireType = WireType::$name;
            const SHAPE: Shape = Shape::$name;

            fn accepts(mut reader: Reader<'_>, wire: WireType) -> bool {
                wire == Self::WIRE || wire.is_integer() && Self::check(&mut reader, wire).is_ok()
            }

            #[inline(always)]
            fn read(&mut self, reader: &mut Reader<'_>, wire: WireType) -> Result<()> {
                *self = reader.integer(wire)?;
                Ok(())
            }

            #[inline(always)]
            fn write(&self, out: &mut Vec<u8>) {
                match Self::WIRE {
                    WireType::I8 => out.extend(self.to_le_bytes()),
                    _ => writer::zigzag(out, i64::from(*self)),
                }
            }
        }
    };
}

integer!(i8, I8);
integer!(i16, I16);
integer!(i32, I32);
integer!(i64, I64);

impl Value for f64 {
    const WIRE: WireType = WireType::Double;
    const SHAPE: Shape = Shape::Double;

    #[inline(always)]
    fn read(&mut self, reader: &mut Reader<'_>, _: WireType) -> Result<()> {
        *self = Self::from_le_bytes(reader.array()?);
        Ok(())
    }

    #[inline(always)]
    fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.to_le_bytes());
    }
}

macro_rules! binary {
    ($type:ty, $shape:ident, $from_bytes:expr) => {
        impl Value for $type {
            const WIRE: WireType = WireType::Binary;
            const SHAPE: Shape = Shape::$shape;

            #[inline(always)]
            fn read(&mut self, reader: &mut Reader<'_>, _: WireType) -> Result<()> {
                let bytes = reader.binary()?;
                *self = $from_bytes(*reader, bytes)?.into();
                Ok(())
            }

            #[inline(always)]
            fn check(reader: &mut Reader<'_>, _: WireType) -> Result<()> {
                reader.skip_binary()
            }

            #[inline(always)]
            fn write(&self, out: &mut Vec<u8>) {
                writer::binary(out, self.as_ref());
            }
        }
    };
}

binary!(Vec<u8>, Binary, copy);
binary!(BString, String, copy);
binary!(String, String, text);

#[inline]
fn copy(reader: Reader<'_>, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut copy = Vec::new();
    reader.reserve(&mut copy, bytes.len())?;
    copy.extend_from_slice(bytes);
    Ok(copy)
}

#[inline]
fn text(reader: Reader<'_>, bytes: &[u8]) -> Result<String> {
    // The strict check is much the faster one, and nearly always passes.
    String::from_utf8(copy(reader, bytes)?).or_else(|_| {
        // A replacement takes three bytes, and the string doubles as it grows.
        reader.ask(bytes.len().saturating_mul(9))?;
        Ok(String::from_utf8_lossy(bytes).into_owned())
    })
}
