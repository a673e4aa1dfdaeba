//! A walk through ISO well-known binary that allocates nothing.
#![deny(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

use std::fmt::Display;

use super::shape_type::{Body, ShapeType};
use crate::error::invalid;
use crate::{Error, Result};

/// The most collections around a shape.
const MAX_DEPTH: usize = 64;
/// PostGIS marks Z, M and a reference system with these bits of the type code.
const EXTENDED_FLAGS: u32 = 0xe000_0000;
const CURVE_POLYGON: i32 = 10;

/// What joins the vertices of a path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Point,
    Line,
    /// The outer ring of a polygon.
    Shell,
    Hole,
    /// A part of a curved shape, which its vertices do not bound.
    Curve,
}

/// The vertices of a point, a line or a ring.
#[derive(Clone, Copy)]
pub(super) struct Path<'a> {
    pub(super) role: Role,
    header: Header,
    numbers: &'a [[u8; 8]],
}

#[derive(Clone, Copy)]
struct Header {
    shape: ShapeType,
    is_big_endian: bool,
}

impl Header {
    fn dimensions(self) -> usize {
        match (self.shape.has_z(), self.shape.has_m()) {
            (false, false) => 2,
            (true, true) => 4,
            _ => 3,
        }
    }
}

impl Path<'_> {
    /// X, Y, Z and M of each vertex. What the shape lacks is NaN.
    pub(super) fn vertices(self) -> impl Iterator<Item = [f64; 4]> {
        let header = self.header;
        let (has_z, has_m) = (header.shape.has_z(), header.shape.has_m());
        let number = move |stored: Option<&[u8; 8]>| match stored {
            Some(&bytes) if header.is_big_endian => f64::from_be_bytes(bytes),
            Some(&bytes) => f64::from_le_bytes(bytes),
            None => f64::NAN,
        };
        let vertices = self.numbers.chunks_exact(header.dimensions());
        vertices.map(move |vertex| {
            let z = vertex.get(2).filter(|_| has_z);
            let m = vertex.last().filter(|_| has_m);
            [vertex.first(), vertex.get(1), z, m].map(number)
        })
    }
}

/// Fails unless `value` is exactly one shape.
pub(crate) fn check(value: &[u8]) -> Result<()> {
    walk(value, &mut |_| {}).map(drop)
}

/// Shows each path of `value` to `visit`, and returns the type of the outermost shape.
pub(super) fn walk(value: &[u8], visit: &mut impl FnMut(Path<'_>)) -> Result<ShapeType> {
    let mut cursor = Cursor { value, rest: value };
    let header = cursor.header()?;
    cursor.body(header, 0, false, visit)?;
    match cursor.rest.len() {
        0 => Ok(header.shape),
        more => Err(cursor.fault(0, format_args!("{more} bytes follow the shape"))),
    }
}

struct Cursor<'a> {
    value: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    fn body(
        &mut self,
        header: Header,
        depth: usize,
        in_curve: bool,
        visit: &mut impl FnMut(Path<'_>),
    ) -> Result<()> {
        let Some((_, body)) = header.shape.describe() else {
            let code = header.shape.0.cast_unsigned();
            let hint = match code & EXTENDED_FLAGS {
                0 => "",
                _ => " (it may be PostGIS's extended WKB)",
            };
            return Err(self.fault(4, format_args!("{code} is not an ISO type code{hint}")));
        };
        let count = match body {
            Body::Point => 1,
            _ => self.integer(header.is_big_endian)?,
        };
        // Each turn of the loops takes bytes or fails, so a false count costs nothing.
        match body {
            Body::Point => visit(self.path(header, Role::Point, count)?),
            Body::Line if !in_curve => visit(self.path(header, Role::Line, count)?),
            Body::Line | Body::Arcs => visit(self.path(header, Role::Curve, count)?),
            Body::Rings => {
                for ring in 0..count {
                    let role = if ring == 0 { Role::Shell } else { Role::Hole };
                    let vertices = self.integer(header.is_big_endian)?;
                    visit(self.path(header, role, vertices)?);
                }
            }
            Body::Members(_) if depth == MAX_DEPTH => {
                let cause = format_args!("collections are nested more than {MAX_DEPTH} deep");
                return Err(self.fault(9, cause));
            }
            Body::Members(kinds) => {
                let in_curve = in_curve || header.shape.kind() == CURVE_POLYGON;
                for _ in 0..count {
                    let member = self.header()?;
                    let (outer, inner) = (header.shape, member.shape);
                    if !kinds.is_empty() && !kinds.contains(&inner.kind()) {
                        return Err(self.fault(4, format_args!("a {outer} holds a {inner}")));
                    }
                    self.body(member, depth.saturating_add(1), in_curve, visit)?;
                }
            }
        }
        Ok(())
    }

    fn header(&mut self) -> Result<Header> {
        let is_big_endian = match self.take()? {
            [0] => true,
            [1] => false,
            [other] => return Err(self.fault(1, format_args!("{other} is not a byte order"))),
        };
        Ok(Header {
            shape: ShapeType(self.integer(is_big_endian)?.cast_signed()),
            is_big_endian,
        })
    }

    fn path(&mut self, header: Header, role: Role, vertices: u32) -> Result<Path<'a>> {
        let size = (vertices as usize).saturating_mul(header.dimensions().saturating_mul(8));
        let Some(bytes) = self.rest.split_off(..size) else {
            let cause = format_args!("it has no room for {size} bytes of coordinates");
            return Err(self.fault(0, cause));
        };
        Ok(Path {
            role,
            header,
            numbers: bytes.as_chunks().0,
        })
    }

    fn integer(&mut self, is_big_endian: bool) -> Result<u32> {
        self.take().map(match is_big_endian {
            true => u32::from_be_bytes,
            false => u32::from_le_bytes,
        })
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let Some((&bytes, rest)) = self.rest.split_first_chunk() else {
            return Err(self.fault(0, "it is cut short"));
        };
        self.rest = rest;
        Ok(bytes)
    }

    /// An error about what starts `back` bytes before the cursor.
    #[cold]
    fn fault(&self, back: usize, cause: impl Display) -> Error {
        let size = self.value.len();
        let at = size.saturating_sub(self.rest.len()).saturating_sub(back);
        invalid!("a {size}-byte value is not WKB: at byte {at}, {cause}")
    }
}
