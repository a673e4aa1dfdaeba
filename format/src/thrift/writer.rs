//! The protocol's primitives, written.

use super::{UnknownField, Value, WireType};

#[inline(always)]
pub(super) fn varint(out: &mut Vec<u8>, value: u64) {
    // One append for each length: every append checks the capacity and stores the length.
    let more = |shift: u32| (value >> shift) as u8 | 0x80;
    let last = |shift: u32| (value >> shift) as u8;
    match value {
        0..0x80 => out.push(last(0)),
        0x80..0x4000 => out.extend_from_slice(&[more(0), last(7)]),
        0x4000..0x20_0000 => out.extend_from_slice(&[more(0), more(7), last(14)]),
        _ => long_varint(out, value),
    }
}

#[inline(never)]
fn long_varint(out: &mut Vec<u8>, value: u64) {
    out.extend_from_slice(&[0, 7, 14].map(|shift| (value >> shift) as u8 | 0x80));
    varint(out, value >> 21);
}

#[inline(always)]
pub(super) fn zigzag(out: &mut Vec<u8>, value: i64) {
    varint(out, ((value << 1) ^ (value >> 63)).cast_unsigned());
}

#[inline(always)]
pub(crate) fn binary(out: &mut Vec<u8>, bytes: &[u8]) {
    varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

#[inline(always)]
pub(crate) fn list_header(out: &mut Vec<u8>, length: usize, element: WireType) {
    if length < 15 {
        out.push((length as u8) << 4 | element as u8);
    } else {
        out.push(0xf0 | element as u8);
        varint(out, length as u64);
    }
}

/// Writes the fields of one struct.
pub(crate) struct FieldWriter<'a> {
    out: &'a mut Vec<u8>,
    last: i16,
}

impl<'a> FieldWriter<'a> {
    #[inline(always)]
    pub(crate) fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, last: 0 }
    }

    #[inline(always)]
    pub(crate) fn field(&mut self, id: i16, value: &impl Value) {
        self.header(id, value.wire_type());
        value.write(self.out);
    }

    pub(crate) fn unknown(&mut self, field: &UnknownField) {
        if field.wire_type != WireType::Stop {
            self.header(field.id, field.wire_type);
            self.out.extend_from_slice(&field.payload);
        }
    }

    #[inline(always)]
    pub(crate) fn stop(&mut self) {
        self.out.push(WireType::Stop as u8);
    }

    #[inline(always)]
    fn header(&mut self, id: i16, wire: WireType) {
        match id.saturating_sub(self.last) {
            delta @ 1..=15 => self.out.push((delta as u8) << 4 | wire as u8),
            _ => long_header(self.out, id, wire),
        }
        self.last = id;
    }
}

#[cold]
fn long_header(out: &mut Vec<u8>, id: i16, wire: WireType) {
    out.push(wire as u8);
    zigzag(out, id.into());
}
