//! GEOMETRY and GEOGRAPHY: shapes in well-known binary (WKB), and their statistics.
//!
//! ```
//! use parqodec::{BatchRef, ByteArrays, Reader, WriteOptions, Writer};
//!
//! let mut points = ByteArrays::new();
//! for (x, y) in [(178.4_f64, -18.1_f64), (-171.8, -13.8)] {
//!     points.push([&[1, 1, 0, 0, 0][..], &x.to_le_bytes(), &y.to_le_bytes()].concat())?;
//! }
//! let schema = "message m { required binary place (GEOGRAPHY); }".parse()?;
//! let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
//! writer.write(&[BatchRef::new(&points)])?;
//!
//! let chunk = Reader::from_bytes(writer.finish()?)?.chunk(0, "place")?;
//! let summary = chunk.geospatial_summary()?;
//! assert_eq!(summary.types[0].to_string(), "Point");
//! // The box runs east from 178.4, across the antimeridian.
//! assert_eq!(summary.bounding_box.unwrap().x, [178.4, -171.8]);
//! assert!(summary.may_intersect([-180.0, -175.0], [-20.0, 0.0]));
//! assert!(!summary.may_intersect([0.0, 90.0], [-20.0, 0.0]));
//! # Ok::<(), parqodec::Error>(())
//! ```

mod extent;
mod longitudes;
mod shape_type;
mod span;
mod sphere;
mod summary;
mod wkb;

pub use extent::{Extent, find_off_globe};
pub use shape_type::ShapeType;
pub use summary::{BoundingBox, GeospatialSummary};
pub(crate) use wkb::check;
