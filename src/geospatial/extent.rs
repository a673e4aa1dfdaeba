use super::span::Span;
use super::sphere::Sphere;
use super::summary::overlap;
use super::wkb::{self, Path, Role};
use super::{BoundingBox, ShapeType};
use crate::Result;
use crate::error::corrupt;
use crate::format::GeospatialStatistics;
use crate::schema::{Column, EdgeInterpolationAlgorithm, LogicalType};

/// Degrees, about 10 cm, by which two writers' arithmetic on the sphere may differ.
const TOLERANCE: f64 = 1e-6;

/// The types of some shapes, and where they lie.
///
/// ```
/// use parqodec::{Schema, geospatial::Extent};
///
/// let schema: Schema = "message m { required binary shape (GEOMETRY); }".parse()?;
/// let mut extent = Extent::of(schema.find("shape")?).unwrap();
/// extent.add(&[&[0, 0, 0, 0, 1][..], &3_f64.to_be_bytes(), &4_f64.to_be_bytes()].concat())?;
/// assert_eq!(extent.bounding_box().unwrap().y, [4.0, 4.0]);
/// assert!(extent.add(b"POINT (3 4)").is_err());
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Extent {
    /// Ascending.
    types: Vec<ShapeType>,
    /// X, Y, Z and M of the vertices.
    axes: [Span; 4],
    /// For a geography.
    sphere: Option<Sphere>,
    /// Whether edges are geodesics on an ellipsoid, or of a kind that we do not know.
    has_other_edges: bool,
    /// Whether some shape may reach beyond all that is recorded here.
    is_unbounded: bool,
}

impl Extent {
    /// No shapes yet. `None` unless `column` is a GEOMETRY or a GEOGRAPHY.
    pub fn of(column: &Column) -> Option<Self> {
        let (sphere, algorithm) = match column.logical_type()? {
            LogicalType::Geometry { .. } => (None, None),
            LogicalType::Geography { algorithm, .. } => (Some(Sphere::new()), *algorithm),
            _ => return None,
        };
        Some(Self {
            types: Vec::new(),
            axes: [Span::EMPTY; 4],
            sphere,
            has_other_edges: algorithm.is_some_and(|a| a != EdgeInterpolationAlgorithm::SPHERICAL),
            is_unbounded: false,
        })
    }

    /// Takes in a shape. Fails if it is not ISO WKB, and may then have taken in a part of it.
    pub fn add(&mut self, shape: &[u8]) -> Result<()> {
        let shape_type = wkb::walk(shape, &mut |path| self.add_path(path))?;
        if let Err(at) = self.types.binary_search(&shape_type) {
            self.types.insert(at, shape_type);
        }
        Ok(())
    }

    fn add_path(&mut self, path: Path<'_>) {
        let mut axes = self.axes;
        for vertex in path.vertices() {
            for (axis, number) in axes.iter_mut().zip(vertex) {
                axis.include(number);
            }
        }
        self.axes = axes;
        let places = || path.vertices().map(|[x, y, ..]| [x, y]);
        let mut has_known_edges = path.role != Role::Curve;
        if let Some(sphere) = &mut self.sphere {
            for [x, y] in places() {
                let is_astray = is_off_globe([x, y]);
                if !is_astray {
                    sphere.add_vertex([x, y]);
                }
                let has_gap = x.is_nan() || y.is_nan();
                has_known_edges &=
                    !is_astray && (path.role == Role::Point || !has_gap && !self.has_other_edges);
            }
            if has_known_edges && path.role != Role::Point {
                sphere.add_edges(path.role, places());
            }
        }
        self.is_unbounded |= !has_known_edges && places().next().is_some();
    }

    /// A box around the shapes. `None` if they have no X or no Y, or if one cannot be bounded: a
    /// curve, or a geography that is out of range or has an edge that is not a known great circle.
    pub fn bounding_box(&self) -> Option<BoundingBox> {
        let [x, y, z, m] = self.axes.map(Span::get);
        let [x, y] = match &self.sphere {
            _ if self.is_unbounded => return None,
            Some(sphere) => sphere.ranges()?,
            None => [x?, y?],
        };
        Some(BoundingBox { x, y, z, m })
    }

    /// The box and the types, as a chunk stores them.
    pub fn statistics(&self) -> GeospatialStatistics {
        GeospatialStatistics {
            bbox: self.bounding_box().map(Into::into),
            geospatial_types: Some(self.types.iter().map(|shape| shape.0).collect()),
        }
    }

    /// Fails if `stated` repeats a type, has a geography's box off the globe, or leaves out a type
    /// or a place that the shapes have however they are read. It may cover more than they need.
    pub fn check(&self, stated: &GeospatialStatistics) -> Result<()> {
        let mut codes = stated.geospatial_types.clone().unwrap_or_default();
        codes.sort_unstable();
        if let Some(pair) = codes.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(corrupt!("the types list {} twice", ShapeType(pair[0])));
        }
        let mut types = self.types.iter();
        if let Some(lacking) = types.find(|shape| !codes.is_empty() && !codes.contains(&shape.0)) {
            return Err(corrupt!("the types leave out {lacking}"));
        }
        let Some(stated) = stated.bbox.as_ref().map(BoundingBox::from) else {
            return Ok(());
        };
        let [x, y, z, m] = self.axes.map(|axis| Vec::from_iter(axis.get()));
        if let Some(sphere) = &self.sphere {
            if !stated.is_on_globe() {
                let BoundingBox { x, y, .. } = stated;
                return Err(corrupt!(
                    "the box has X {x:?} and Y {y:?}, which are not on the globe"
                ));
            }
            check_axis("X", stated.x, sphere.longitudes.parts(), holds_longitude)?;
            check_axis("Y", stated.y, sphere.latitudes.get(), holds_latitude)?;
        } else {
            check_axis("X", stated.x, x, |range, x| overlap(range, [x; 2]))?;
            check_axis("Y", stated.y, y, holds)?;
        }
        (stated.z).map_or(Ok(()), |range| check_axis("Z", range, z, holds))?;
        (stated.m).map_or(Ok(()), |range| check_axis("M", range, m, holds))
    }
}

/// The X and Y of the first vertex of `shape` that is beyond 180 or 90 degrees, which a GEOGRAPHY
/// cannot have. Fails if it is not ISO WKB.
pub fn find_off_globe(shape: &[u8]) -> Result<Option<[f64; 2]>> {
    let mut found = None;
    wkb::walk(shape, &mut |path| {
        let mut places = path.vertices().map(|[x, y, ..]| [x, y]);
        found = found.or_else(|| places.find(|&place| is_off_globe(place)));
    })?;
    Ok(found)
}

fn is_off_globe([x, y]: [f64; 2]) -> bool {
    x.abs() > 180.0 || y.abs() > 90.0
}

/// Fails unless `range` holds both ends of each of the `parts` that shapes cover.
fn check_axis(
    axis: &str,
    range @ [min, max]: [f64; 2],
    parts: impl IntoIterator<Item = [f64; 2]>,
    holds: fn([f64; 2], f64) -> bool,
) -> Result<()> {
    match parts.into_iter().flatten().find(|&end| !holds(range, end)) {
        Some(outlier) => Err(corrupt!(
            "the box has {axis} from {min:?} to {max:?}, but a shape reaches {outlier:?}"
        )),
        None => Ok(()),
    }
}

fn holds([min, max]: [f64; 2], number: f64) -> bool {
    (min..=max).contains(&number)
}

fn holds_latitude([min, max]: [f64; 2], y: f64) -> bool {
    min <= max && holds([min - TOLERANCE, max + TOLERANCE], y)
}

/// The range may wrap, and -180 and 180 are one meridian.
fn holds_longitude(range: [f64; 2], x: f64) -> bool {
    let is_near = |x: f64| overlap(range, [x - TOLERANCE, x + TOLERANCE]);
    is_near(x) || x.abs() == 180.0 && is_near(-x)
}
