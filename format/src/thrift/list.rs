//! Lists.

use super::{Reader, Shape, Value, WireType, writer};
use crate::error::Result;

/// The most memory that a list's header may reserve per byte of input left. Beyond that, a list
/// grows as its elements arrive.
const RESERVED_PER_BYTE: usize = 8;

impl<T: Value> Value for Vec<T> {
    const WIRE: WireType = WireType::List;
    const SHAPE: Shape = Shape::List(&T::SHAPE);

    #[inline(always)]
    fn is_usual(reader: &Reader<'_>) -> bool {
        reader.peek() & 0x0f == T::WIRE as u8
    }

    fn accepts(mut reader: Reader<'_>, wire: WireType) -> bool {
        if wire != Self::WIRE {
            return false;
        }
        // A broken header is accepted so that reading reports it.
        let Ok((length, element)) = reader.list_header() else {
            return true;
        };
        element == T::WIRE
            || (0..length)
                .all(|_| T::accepts(reader, element) && T::check(&mut reader, element).is_ok())
    }

    #[inline(always)]
    fn read(&mut self, reader: &mut Reader<'_>, _: WireType) -> Result<()> {
        reader.detached(|reader| {
            read_list(self, reader, |item, reader, declared| {
                let wire = element_type::<T>(reader, declared)?;
                item.read(reader, wire)
            })
        })
    }

    #[inline(always)]
    fn check(reader: &mut Reader<'_>, _: WireType) -> Result<()> {
        let (length, declared) = reader.list_header()?;
        for _ in 0..length {
            let wire = element_type::<T>(reader, declared)?;
            T::check(reader, wire)?;
        }
        Ok(())
    }

    #[inline]
    fn write(&self, out: &mut Vec<u8>) {
        writer::list_header(out, self.len(), T::WIRE);
        for item in self {
            if T::WIRE.is_bool() {
                out.push(item.wire_type() as u8);
            }
            item.write(out);
        }
    }
}

/// [`Reader::element_type`], compiled away for all but booleans.
#[inline(always)]
fn element_type<T: Value>(reader: &mut Reader<'_>, declared: WireType) -> Result<WireType> {
    if T::WIRE.is_bool() {
        reader.element_type(declared)
    } else {
        Ok(declared)
    }
}

/// Replaces `list` with the list ahead. `read` fills in each element, which starts as a default.
#[inline(never)]
pub(crate) fn read_list<'a, T: Default>(
    list: &mut Vec<T>,
    reader: &mut Reader<'a>,
    mut read: impl FnMut(&mut T, &mut Reader<'a>, WireType) -> Result<()>,
) -> Result<()> {
    reader.detached(
        #[inline(always)]
        |reader| {
            let (length, declared) = reader.list_header()?;
            let budget = reader.remaining().saturating_mul(RESERVED_PER_BYTE);
            let believed = budget.checked_div(size_of::<T>()).unwrap_or(0).max(1);
            *list = Vec::new();
            for done in 0..length {
                if done == list.capacity() {
                    reader.reserve(list, done.max(believed).min(length.wrapping_sub(done)))?;
                }
                list.push(T::default());
                if let Some(item) = list.last_mut() {
                    read(item, reader, declared)?;
                }
            }
            Ok(())
        },
    )
}
