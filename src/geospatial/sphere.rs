//! What great-circle edges, and the polygons within them, cover beyond their vertices.

use std::f64::consts::TAU;

use super::longitudes::Longitudes;
use super::span::Span;
use super::wkb::Role;

/// Degrees that cover the rounding in a short edge's latitudes many times over.
const MARGIN: f64 = 1e-12;
/// Ends that are nearer than this many radians to being antipodes do not settle an edge's course.
const ANTIPODAL: f64 = 1e-5;
/// The south and the north pole, as signs of Z.
const POLES: [f64; 2] = [-1.0, 1.0];

#[derive(Clone, Debug)]
pub(super) struct Sphere {
    pub(super) longitudes: Longitudes,
    pub(super) latitudes: Span,
    /// Whether a line or a polygon reaches a pole, where all longitudes meet.
    has_pole: bool,
    /// Whether readers may disagree on where a shape lies, so that only the whole globe is safe.
    is_ambiguous: bool,
}

#[derive(Clone, Copy)]
struct Vertex {
    longitude: f64,
    latitude: f64,
    /// From the centre, with Z towards the north pole.
    unit: [f64; 3],
}

impl Vertex {
    fn new([longitude, latitude]: [f64; 2]) -> Self {
        let (y, x) = longitude.to_radians().sin_cos();
        let (z, radius) = latitude.to_radians().sin_cos();
        Self {
            longitude,
            latitude,
            unit: [x * radius, y * radius, z],
        }
    }
}

/// For each pole, the area on the side of a ring that lacks it: positive if that is its left.
#[derive(Default)]
struct Areas {
    sums: [f64; 2],
    /// The size of the terms, to which their rounding is proportional.
    scale: f64,
    /// A sum means nothing if the ring runs through its pole.
    touches: [bool; 2],
}

impl Sphere {
    pub(super) fn new() -> Self {
        Self {
            longitudes: Longitudes::new(),
            latitudes: Span::EMPTY,
            has_pole: false,
            is_ambiguous: false,
        }
    }

    pub(super) fn add_vertex(&mut self, [longitude, latitude]: [f64; 2]) {
        self.longitudes.include(longitude);
        self.latitudes.include(latitude);
    }

    /// Adds the edges between `vertices`, which have been added and are within range.
    pub(super) fn add_edges(&mut self, role: Role, vertices: impl Iterator<Item = [f64; 2]>) {
        let mut vertices = vertices.map(Vertex::new);
        let Some(first) = vertices.next() else { return };
        let (mut from, mut areas) = (first, Areas::default());
        // A ring that is left open is closed, as readers close it.
        for to in vertices.chain((role != Role::Line).then_some(first)) {
            let normal = self.add_edge(from, to, &mut areas.touches);
            if role == Role::Shell {
                areas.add(from.unit, to.unit, normal);
            }
            from = to;
        }
        if role == Role::Shell {
            self.add_interior(&areas);
        }
    }

    /// Returns the cross product of the ends.
    fn add_edge(&mut self, from: Vertex, to: Vertex, touches: &mut [bool; 2]) -> [f64; 3] {
        let (a, b) = (from.unit, to.unit);
        // Unlike the ends, their sum and their difference are never nearly parallel.
        let sum = [0, 1, 2].map(|axis| a[axis] + b[axis]);
        let step = [0, 1, 2].map(|axis| (b[axis] - a[axis]) / 2.0);
        let normal = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| sum[i] * step[j] - sum[j] * step[i]);
        let nearness = length(sum);
        if nearness < ANTIPODAL {
            self.is_ambiguous = true;
            return normal;
        }

        let mut south = from.latitude.min(to.latitude);
        let mut north = from.latitude.max(to.latitude);
        // An edge that rises at one end and falls at the other passes the top of its circle.
        let [start, end] = [a, b].map(|at| normal[0] * at[1] - normal[1] * at[0]);
        let top = || (normal[0].hypot(normal[1]).atan2(normal[2].abs())).to_degrees();
        if start > 0.0 && end < 0.0 {
            north = north.max(top());
        } else if start < 0.0 && end > 0.0 {
            south = south.min(-top());
        }
        let margin = MARGIN / nearness;
        let reach = [(south - margin).max(-90.0), (north + margin).min(90.0)];
        for (latitude, touches) in reach.into_iter().zip(touches) {
            self.latitudes.include(latitude);
            *touches |= latitude.abs() == 90.0;
        }
        if reach[0] == -90.0 || reach[1] == 90.0 {
            self.has_pole = true;
        } else {
            self.longitudes.join(from.longitude, to.longitude);
        }
        normal
    }

    /// Some readers take a ring's smaller side for its inside, and others its left side. They agree
    /// on a ring that runs counterclockwise around less than half of the globe.
    fn add_interior(&mut self, areas: &Areas) {
        const NEARLY_HALF: f64 = TAU - 1e-6;
        const OVER_HALF: f64 = TAU + 1e-6;
        for ((pole, area), touches) in POLES.into_iter().zip(areas.sums).zip(areas.touches) {
            // A ring that encloses nothing may sum to just below zero.
            if touches || (-1e-14 * areas.scale..=NEARLY_HALF).contains(&area) {
                continue;
            }
            if area < -OVER_HALF {
                self.latitudes.include(90.0 * pole);
                self.has_pole = true;
            } else {
                self.is_ambiguous = true;
            }
        }
    }

    /// The longitudes from west to east, and the latitudes.
    pub(super) fn ranges(&self) -> Option<[[f64; 2]; 2]> {
        let [x, y] = [self.longitudes.range()?, self.latitudes.get()?];
        Some(match (self.is_ambiguous, self.has_pole) {
            (true, _) => [[-180.0, 180.0], [-90.0, 90.0]],
            (_, true) => [[-180.0, 180.0], y],
            _ => [x, y],
        })
    }
}

impl Areas {
    /// Adds the triangle between an edge and the opposite pole (Van Oosterom and Strackee).
    fn add(&mut self, a: [f64; 3], b: [f64; 3], normal: [f64; 3]) {
        for (sum, pole) in self.sums.iter_mut().zip(POLES) {
            let cosine = (1.0 - pole * a[2]) * (1.0 - pole * b[2]) + a[0] * b[0] + a[1] * b[1];
            let area = 2.0 * (-pole * normal[2]).atan2(cosine);
            *sum += area;
            self.scale += area.abs() + length(normal);
        }
    }
}

fn length([x, y, z]: [f64; 3]) -> f64 {
    (x * x + y * y + z * z).sqrt()
}
