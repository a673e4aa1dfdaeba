use std::fmt;

/// An ISO WKB type code: the kind of shape, plus 1000 if it has Z and 2000 if it has M.
///
/// It displays as a name, such as `LineString ZM`, or as its number if it has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeType(pub i32);

/// What follows a shape's header.
#[derive(Clone, Copy)]
pub(super) enum Body {
    Point,
    Line,
    Arcs,
    Rings,
    /// Shapes of these kinds, or of any if there are none.
    Members(&'static [i32]),
}

const CURVES: &[i32] = &[2, 8, 9];

impl ShapeType {
    pub(super) fn kind(self) -> i32 {
        self.0 % 1000
    }

    pub(super) fn has_z(self) -> bool {
        matches!(self.0 / 1000, 1 | 3)
    }

    pub(super) fn has_m(self) -> bool {
        matches!(self.0 / 1000, 2 | 3)
    }

    /// The name of its kind, and its layout. `None` if no shape has this code.
    pub(super) fn describe(self) -> Option<(&'static str, Body)> {
        Some(match self.kind() {
            _ if self.0 >= 4000 => return None,
            1 => ("Point", Body::Point),
            2 => ("LineString", Body::Line),
            3 => ("Polygon", Body::Rings),
            4 => ("MultiPoint", Body::Members(&[1])),
            5 => ("MultiLineString", Body::Members(&[2])),
            6 => ("MultiPolygon", Body::Members(&[3])),
            7 => ("GeometryCollection", Body::Members(&[])),
            8 => ("CircularString", Body::Arcs),
            9 => ("CompoundCurve", Body::Members(&[2, 8])),
            10 => ("CurvePolygon", Body::Members(CURVES)),
            11 => ("MultiCurve", Body::Members(CURVES)),
            12 => ("MultiSurface", Body::Members(&[3, 10])),
            15 => ("PolyhedralSurface", Body::Members(&[3])),
            16 => ("TIN", Body::Members(&[3, 17])),
            17 => ("Triangle", Body::Rings),
            _ => return None,
        })
    }
}

impl fmt::Display for ShapeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dimensions = match (self.has_z(), self.has_m()) {
            (false, false) => "",
            (true, false) => " Z",
            (false, true) => " M",
            (true, true) => " ZM",
        };
        match self.describe() {
            Some((name, _)) => write!(f, "{name}{dimensions}"),
            None => write!(f, "{}", self.0),
        }
    }
}
