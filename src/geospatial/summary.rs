//! Stored geospatial statistics, as far as they are safe to prune with.

use super::ShapeType;
use crate::schema::LogicalType;
use crate::{Chunk, Result, format};

/// The least and the greatest of each coordinate of some shapes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundingBox {
    /// West and east. If the first is greater, the box [wraps](Self::wraps).
    pub x: [f64; 2],
    /// South and north.
    pub y: [f64; 2],
    /// Heights.
    pub z: Option<[f64; 2]>,
    /// Measures.
    pub m: Option<[f64; 2]>,
}

impl BoundingBox {
    /// Whether it crosses the antimeridian: it has each X from the first up, and each X up to the
    /// second.
    pub fn wraps(&self) -> bool {
        self.x[0] > self.x[1]
    }

    /// Whether X and Y can be longitudes and latitudes.
    pub(super) fn is_on_globe(&self) -> bool {
        within(self.x, 180.0) && within(self.y, 90.0)
    }

    /// Without what cannot be true.
    fn checked(self, is_geography: bool) -> Option<Self> {
        let is_ordered = |&[min, max]: &[f64; 2]| min <= max;
        // From infinity down to its negative is an empty range, not one that wraps.
        let is_sound = (is_ordered(&self.x) || within(self.x, f64::MAX))
            && is_ordered(&self.y)
            && (!is_geography || self.is_on_globe());
        is_sound.then_some(Self {
            z: self.z.filter(is_ordered),
            m: self.m.filter(is_ordered),
            ..self
        })
    }
}

fn within(range: [f64; 2], limit: f64) -> bool {
    range.iter().all(|end| end.abs() <= limit)
}

impl From<&format::BoundingBox> for BoundingBox {
    fn from(stored: &format::BoundingBox) -> Self {
        Self {
            x: [stored.xmin, stored.xmax],
            y: [stored.ymin, stored.ymax],
            z: stored.zmin.zip(stored.zmax).map(Into::into),
            m: stored.mmin.zip(stored.mmax).map(Into::into),
        }
    }
}

impl From<BoundingBox> for format::BoundingBox {
    fn from(BoundingBox { x, y, z, m }: BoundingBox) -> Self {
        let [(zmin, zmax), (mmin, mmax)] =
            [z, m].map(|range| range.map(<(f64, f64)>::from).unzip());
        Self {
            xmin: x[0],
            xmax: x[1],
            ymin: y[0],
            ymax: y[1],
            zmin,
            zmax,
            mmin,
            mmax,
        }
    }
}

/// What is known about the shapes of a chunk. It comes from [`Chunk::geospatial_summary`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GeospatialSummary {
    /// The types of the outermost shapes. Empty means unknown.
    pub types: Vec<ShapeType>,
    /// A box around them, if one is stored that can be true.
    pub bounding_box: Option<BoundingBox>,
    is_geography: bool,
}

impl GeospatialSummary {
    /// Whether a shape may have a point in the window from west to east (`x`) and from south to
    /// north (`y`), borders included. Like the box, the window wraps if its west is the greater.
    pub fn may_intersect(&self, x: [f64; 2], y: [f64; 2]) -> bool {
        let Some(ours) = self.bounding_box else {
            return true;
        };
        // On the globe, a pole has every longitude, and the antimeridian has two.
        let both_have = |a, b, place: f64| overlap(a, [place; 2]) && overlap(b, [place; 2]);
        let shares_pole = both_have(ours.y, y, -90.0) || both_have(ours.y, y, 90.0);
        let has_antimeridian = |x| overlap(x, [-180.0; 2]) || overlap(x, [180.0; 2]);
        let meets = shares_pole || has_antimeridian(ours.x) && has_antimeridian(x);
        overlap(ours.y, y) && (overlap(ours.x, x) || self.is_geography && meets)
    }
}

/// Whether two ranges, of which either may wrap, have a number in common.
pub(super) fn overlap(a: [f64; 2], b: [f64; 2]) -> bool {
    match (a[0] > a[1], b[0] > b[1]) {
        (false, false) => a[0] <= b[1] && b[0] <= a[1],
        (true, true) => true,
        _ => a[0] <= b[1] || b[0] <= a[1],
    }
}

impl Chunk {
    /// The geospatial statistics that are safe to prune with. Nothing is known of a column that is
    /// neither a GEOMETRY nor a GEOGRAPHY.
    pub fn geospatial_summary(&self) -> Result<GeospatialSummary> {
        let is_geography = match self.column().logical_type() {
            Some(LogicalType::Geometry { .. }) => false,
            Some(LogicalType::Geography { .. }) => true,
            _ => return Ok(GeospatialSummary::default()),
        };
        let stored = self.metadata()?.geospatial_statistics.unwrap_or_default();
        let codes = stored.geospatial_types.unwrap_or_default();
        let bounding_box = stored.bbox.as_ref().map(BoundingBox::from);
        Ok(GeospatialSummary {
            types: codes.into_iter().map(ShapeType).collect(),
            bounding_box: bounding_box.and_then(|stated| stated.checked(is_geography)),
            is_geography,
        })
    }
}
