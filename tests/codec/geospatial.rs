//! GEOMETRY and GEOGRAPHY: what is refused, and the statistics of the rest.

use parqodec::format::GeospatialStatistics;
use parqodec::geospatial::{BoundingBox, Extent, GeospatialSummary};
use parqodec::{
    BatchRef, Bytes, Chunk, Encoding, EncodingChoice, ErrorKind, StatisticsLevel, WriteOptions,
    Writer,
};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::model::{
    edit_footer, first_chunk, open, read, schema, to_values, values_in, write_stored,
};
use crate::wkb::{collection, line, point, polygon, shape};
use crate::{corpus, peer};

const GEOMETRY: &str = "required binary g (GEOMETRY);";
const GEOGRAPHY: &str = "required binary g (GEOGRAPHY);";
const KARNEY: &str = "required binary g (GEOGRAPHY(srid:4326,KARNEY));";
const ALL_AROUND: [f64; 2] = [-180.0, 180.0];
const NAN: f64 = f64::NAN;

fn file(field: &str, shapes: &[Vec<u8>]) -> Bytes {
    write_stored(field, &WriteOptions::new().page_rows(2), shapes)
}

fn summary(field: &str, shapes: &[Vec<u8>]) -> GeospatialSummary {
    first_chunk(&file(field, shapes))
        .geospatial_summary()
        .unwrap()
}

fn stored(chunk: &Chunk) -> Option<GeospatialStatistics> {
    chunk.metadata().unwrap().geospatial_statistics
}

fn is_near(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-9)
}

#[track_caller]
fn check_globe(shapes: &[Vec<u8>], x: [f64; 2], y: [f64; 2]) {
    let found = summary(GEOGRAPHY, shapes).bounding_box.unwrap();
    assert!(found.x == x && is_near(&found.y, &y), "{found:?}");
}

fn mixed() -> Vec<Vec<u8>> {
    let inner = collection(4, &[point(-7.0, 3.0), point(NAN, NAN)]);
    vec![
        shape(true, 1001, &[], &[1.0, 2.0, 30.0]),
        shape(false, 2002, &[2], &[1.0, NAN, -5.0, 2.0, 4.0, NAN]),
        shape(true, 3003, &[1, 1], &[0.0, -1.0, 10.0, 8.0]),
        collection(7, &[inner, line(&[]), collection(7, &[])]),
        point(9.0, NAN),
    ]
}

#[test]
fn a_geometry_gets_its_box_and_its_outermost_types_but_no_bounds() {
    for encoding in [Encoding::Plain.into(), EncodingChoice::Dictionary] {
        let options = WriteOptions::new().encoding(encoding).page_rows(2);
        let chunk = first_chunk(&write_stored(GEOMETRY, &options, mixed()));
        let found = chunk.geospatial_summary().unwrap();
        let expected = BoundingBox {
            x: [-7.0, 9.0],
            y: [-1.0, 4.0],
            z: Some([10.0, 30.0]),
            m: Some([-5.0, 8.0]),
        };
        assert_eq!(found.bounding_box, Some(expected));
        assert_eq!(
            Vec::from_iter(found.types.iter().map(ToString::to_string)).join(", "),
            "Point, GeometryCollection, Point Z, LineString M, Polygon ZM"
        );
        assert_eq!(
            chunk.metadata().unwrap().statistics.unwrap().min_value,
            None
        );
        assert_eq!(chunk.column_index().unwrap(), None);
    }
}

#[test]
fn each_row_group_has_its_own_statistics_if_any_are_wanted() {
    let (shapes, options) = ([point(1.0, 2.0), point(3.0, 4.0)], WriteOptions::new());
    let both = open(&write_stored(
        GEOGRAPHY,
        &options.clone().row_group_rows(1),
        &shapes,
    ));
    let second = both.chunk(1, 0).unwrap().geospatial_summary().unwrap();
    assert_eq!(second.bounding_box.unwrap().x, [3.0, 3.0]);
    let none = write_stored(GEOMETRY, &options.statistics(StatisticsLevel::None), shapes);
    assert_eq!(stored(&first_chunk(&none)), None);
}

#[test]
fn what_cannot_be_bounded_gets_only_types() {
    let arc = shape(false, 8, &[3], &[0.0, 0.0, 1.0, 1.0, 0.0, 1.0]);
    for (field, shape) in [
        (GEOMETRY, point(NAN, NAN)),
        (GEOMETRY, point(1.0, NAN)),
        (GEOGRAPHY, point(NAN, 1.0)),
        (GEOMETRY, collection(9, &[arc])),
        (GEOGRAPHY, point(181.0, 0.0)),
        (GEOGRAPHY, line(&[[0.0, 0.0], [0.0, 91.0]])),
        (GEOGRAPHY, line(&[[0.0, 0.0], [NAN, 5.0], [1.0, 1.0]])),
        (KARNEY, line(&[[0.0, 0.0], [1.0, 1.0]])),
    ] {
        let found = summary(field, &[shape]);
        assert_eq!(
            (found.bounding_box, found.types.len()),
            (None, 1),
            "{field}"
        );
        assert!(found.may_intersect([50.0, 51.0], [50.0, 51.0]));
    }
    assert!(summary(KARNEY, &[point(1.0, 2.0)]).bounding_box.is_some());
}

#[test]
fn what_is_not_wkb_is_refused_with_or_without_statistics() {
    let nested = |depth| (0..depth).fold(point(0.0, 0.0), |inner, _| collection(7, &[inner]));
    assert!(summary(GEOMETRY, &[nested(64)]).bounding_box.is_some());
    let whole = collection(7, &mixed());
    let prefixes = (0..whole.len()).map(|size| (whole[..size].to_vec(), "is not WKB"));
    let faults = [
        (b"POINT (1 2)".to_vec(), "at byte 0, 80 is not a byte order"),
        (
            shape(false, 4001, &[], &[0.0; 2]),
            "at byte 1, 4001 is not an ISO type code",
        ),
        (shape(false, 0x8000_0001, &[], &[0.0; 3]), "extended WKB"),
        (
            shape(false, 1, &[], &[0.0; 3]),
            "at byte 21, 8 bytes follow the shape",
        ),
        (
            shape(false, 2, &[u32::MAX], &[]),
            "at byte 9, it has no room for",
        ),
        (
            shape(false, 3, &[u32::MAX], &[]),
            "at byte 9, it is cut short",
        ),
        (
            collection(4, &[line(&[])]),
            "a MultiPoint holds a LineString",
        ),
        (nested(65), "nested more than 64 deep"),
    ];
    for (value, cause) in prefixes.chain(faults) {
        for level in [StatisticsLevel::All, StatisticsLevel::None] {
            let (schema, options) = (schema(GEOMETRY), WriteOptions::new().statistics(level));
            let values = to_values(&schema.columns()[0], [&value]);
            let mut writer = Writer::new(Vec::new(), schema, &options).unwrap();
            let error = writer.write(&[BatchRef::new(&values)]).unwrap_err();
            let message = error.to_string();
            assert_eq!(error.kind(), ErrorKind::InvalidInput);
            assert!(
                message.contains(cause) && message.contains("column g"),
                "{message}"
            );
            assert!(writer.finish().is_err());
        }
    }
}

#[test]
fn edges_on_the_sphere_bulge_wrap_and_cross_poles() {
    // Midway between two points at 45 degrees that are 90 apart, the tangent is the root of 2.
    let top = 2_f64.sqrt().atan().to_degrees();
    check_globe(
        &[line(&[[0.0, 45.0], [90.0, 45.0]])],
        [0.0, 90.0],
        [45.0, top],
    );
    check_globe(
        &[line(&[[-135.0, -45.0], [135.0, -45.0]])],
        [135.0, -135.0],
        [-top, -45.0],
    );
    check_globe(
        &[line(&[[10.0, 80.0], [-170.0, 70.0]])],
        ALL_AROUND,
        [70.0, 90.0],
    );
    check_globe(
        &[line(&[[10.0, 20.0], [-170.0, -20.0]])],
        ALL_AROUND,
        [-90.0, 90.0],
    );
    let points = [-100.0, 170.0, -20.0, 100.0].map(|x| point(x, 0.0));
    check_globe(&points, [100.0, -20.0], [0.0, 0.0]);
}

#[test]
fn a_polygon_is_covered_whichever_side_a_reader_takes_for_its_inside() {
    let globe = [-90.0, 90.0];
    let cap = |y: f64| [0.0, 120.0, -120.0].map(|x| [x * y.signum(), y]);
    let antarctic = [
        [-180.0, -90.0],
        [180.0, -90.0],
        [180.0, -70.0],
        [60.0, -70.0],
        [-60.0, -70.0],
        [-180.0, -70.0],
    ];
    let tiny = [[7.0, 50.0], [7.000_000_1, 50.0], [7.0, 50.000_000_1]];
    for (ring, x, y) in [
        (
            &[[0.0, 0.0], [10.0, 0.0], [0.0, 10.0]][..],
            [0.0, 10.0],
            [0.0, 10.0],
        ),
        (&tiny, [7.0, 7.000_000_1], [50.0, 50.000_000_1]),
        (&cap(60.0), ALL_AROUND, [60.0, 90.0]),
        (&cap(-60.0), ALL_AROUND, [-90.0, -60.0]),
        (
            &[[0.0, 0.0], [90.0, 0.0], [0.0, 90.0]],
            ALL_AROUND,
            [0.0, 90.0],
        ),
        (&antarctic, ALL_AROUND, [-90.0, -70.0]),
        (&cap(0.0), ALL_AROUND, globe),
    ] {
        check_globe(&[polygon(ring)], x, y);
        let clockwise = Vec::from_iter(ring.iter().rev().copied());
        check_globe(&[polygon(&clockwise)], ALL_AROUND, globe);
    }
    check_globe(
        &[polygon(&[[5.0, 0.0], [5.0, 9.0], [5.0, 4.0]])],
        [5.0, 5.0],
        [0.0, 9.0],
    );
}

/// The place `distance` degrees from `start` on the course `bearing`, by spherical trigonometry.
fn travel(start: [f64; 2], bearing: f64, distance: f64) -> [f64; 2] {
    let [x, y, bearing, distance] = [start[0], start[1], bearing, distance].map(f64::to_radians);
    let north = distance.sin() * bearing.cos();
    let up = y.sin() * distance.cos() + y.cos() * north;
    let (out, east) = (
        y.cos() * distance.cos() - y.sin() * north,
        distance.sin() * bearing.sin(),
    );
    let longitude = ((x + east.atan2(out)).to_degrees() + 180.0).rem_euclid(360.0) - 180.0;
    [longitude, up.atan2(out.hypot(east)).to_degrees()]
}

fn has(found: &GeospatialSummary, [x, y]: [f64; 2]) -> bool {
    found.may_intersect([x - 1e-10, x + 1e-10], [y - 1e-10, y + 1e-10])
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_box_is_just_around_every_point_of_an_edge(
        x in -180.0..180.0, y in -90.0..90.0, bearing in 0.0..360.0, distance in 0.0..179.0_f64,
    ) {
        let along = |step| travel([x, y], bearing, distance * f64::from(step) / 500.0);
        let places = Vec::from_iter((0..=500).map(along));
        let found = summary(GEOGRAPHY, &[line(&[places[0], places[500]])]);
        prop_assert!(places.iter().all(|&place| has(&found, place)));
        let BoundingBox { x, y, .. } = found.bounding_box.unwrap();
        for end in y {
            prop_assert!(places.iter().any(|place| (place[1] - end).abs() < 0.2));
        }
        prop_assert!(x.iter().all(|end| [places[0][0], places[500][0]].contains(end)));
    }

    #[test]
    fn a_box_is_around_the_inside_of_a_polygon(
        x in -180.0..180.0, y in -90.0..90.0_f64, radius in 0.001..85.0_f64,
    ) {
        let ring = Vec::from_iter((0..12).map(|step| travel([x, y], f64::from(step) * -30.0, radius)));
        let found = summary(GEOGRAPHY, &[polygon(&ring)]);
        for step in 0..400 {
            // A twelve-sided polygon holds the circle of at least 0.7 of its radius.
            let distance = radius * 0.7 * f64::from(step % 20) / 19.0;
            prop_assert!(has(&found, travel([x, y], f64::from(step / 20) * 18.0, distance)));
        }
        let [south, north] = found.bounding_box.unwrap().y;
        prop_assert!(south >= y - radius - 1e-9 && north <= y + radius + 1e-9);
    }
}

#[test]
fn windows_wrap_and_meet_at_the_antimeridian_and_the_poles() {
    let any_y = [-90.0, 90.0];
    let wrapped = summary(GEOGRAPHY, &[point(170.0, 0.0), point(-170.0, 5.0)]);
    assert!(wrapped.bounding_box.unwrap().wraps());
    for (x, expected) in [
        ([-169.0, 169.0], false),
        ([-170.0, 0.0], true),
        ([0.0, 171.0], true),
        ([179.0, -179.0], true),
    ] {
        assert_eq!(wrapped.may_intersect(x, any_y), expected, "{x:?}");
    }
    assert!(!wrapped.may_intersect(ALL_AROUND, [6.0, 7.0]));
    for (field, meets) in [(GEOGRAPHY, true), (GEOMETRY, false)] {
        let [edge, pole] = [point(180.0, 0.0), point(0.0, 90.0)].map(|at| summary(field, &[at]));
        assert_eq!(edge.may_intersect([-180.0, -170.0], any_y), meets);
        assert_eq!(pole.may_intersect([40.0, 50.0], any_y), meets);
        assert!(!pole.may_intersect([40.0, -50.0], [0.0, 1.0]));
    }
}

#[test]
fn a_box_that_cannot_be_true_is_not_offered() {
    let whole = file(GEOGRAPHY, &[point(1.0, 2.0)]);
    for (x, y) in [
        ([NAN, 1.0], [2.0, 2.0]),
        ([1.0, 1.0], [3.0, 2.0]),
        ([1.0, 200.0], [2.0, 2.0]),
    ] {
        let spoilt = edit_footer(&whole, |footer| {
            let metadata = footer.row_groups[0].columns[0].meta_data.as_mut().unwrap();
            let bbox = BoundingBox {
                x,
                y,
                z: None,
                m: None,
            };
            metadata.geospatial_statistics.as_mut().unwrap().bbox = Some(bbox.into());
        });
        assert_eq!(
            first_chunk(&spoilt)
                .geospatial_summary()
                .unwrap()
                .bounding_box,
            None
        );
    }
}

#[test]
fn the_parquet_crate_reports_our_statistics_and_a_rewrite_keeps_them() {
    let mut reencode = RewriteOptions::default();
    reencode.reencode = true;
    let pacific = vec![line(&[[170.0, 10.0], [-170.0, 20.0]])];
    for (field, shapes) in [(GEOMETRY, mixed()), (GEOGRAPHY, pacific)] {
        let ours = file(field, &shapes);
        let expected = stored(&first_chunk(&ours)).unwrap();
        assert!(values_in(&peer::read(&ours).unwrap()[0]).eq(&shapes));
        let metadata = peer::metadata(&ours);
        let theirs = metadata.row_group(0).column(0).geo_statistics().unwrap();
        assert_eq!(
            theirs.geospatial_types(),
            expected.geospatial_types.as_ref()
        );
        let b = theirs.bounding_box().unwrap();
        let theirs = BoundingBox {
            x: [b.get_xmin(), b.get_xmax()],
            y: [b.get_ymin(), b.get_ymax()],
            z: b.get_zmin().zip(b.get_zmax()).map(Into::into),
            m: b.get_mmin().zip(b.get_mmax()).map(Into::into),
        };
        assert_eq!(Some(theirs.into()), expected.bbox);
        for options in [&RewriteOptions::default(), &reencode] {
            let copy = rewrite(&open(&ours), Vec::new(), options)
                .unwrap()
                .sink
                .into();
            assert_eq!(stored(&first_chunk(&copy)).as_ref(), Some(&expected));
        }
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn the_statistics_of_real_files_are_those_that_we_compute() {
    let width = |b: BoundingBox| b.x[1] - b.x[0] + if b.wraps() { 360.0 } else { 0.0 };
    let (mut identical, mut rounded, mut narrower) = (0, 0, Vec::new());
    for (name, bytes) in corpus::files(&["parquet-testing/data/geospatial"], 10) {
        let file = open(&bytes);
        for group in file.row_groups() {
            let chunk = file
                .chunk(group, file.schema().columns().len() - 1)
                .unwrap();
            let Some(theirs) = stored(&chunk) else {
                continue;
            };
            let mut extent = Extent::of(chunk.column()).unwrap();
            for shape in values_in(&read(chunk.reader(), 100).unwrap()) {
                extent.add(shape).unwrap();
            }
            let (ours, what) = (extent.statistics(), format!("{name} {group}"));
            extent.check(&theirs).expect(&what);
            extent.check(&ours).expect(&what);
            let types = theirs.geospatial_types.unwrap_or_default();
            assert_eq!(ours.geospatial_types, Some(types), "{what}");
            let [ours, theirs] = [
                extent.bounding_box(),
                chunk.geospatial_summary().unwrap().bounding_box,
            ];
            if ours == theirs {
                identical += 1;
                continue;
            }
            assert!(name.starts_with("geography"), "{what}");
            let (ours, theirs) = ours.zip(theirs).expect(&what);
            if is_near(&ours.x, &theirs.x) && is_near(&ours.y, &theirs.y) {
                rounded += 1;
            } else {
                assert!(width(ours) < width(theirs), "{what}: {ours:?} {theirs:?}");
                println!("{what}: {ours:?} {theirs:?}");
                narrower.push(what);
            }
        }
    }
    println!("{identical} identical, {rounded} within 1e-9 degrees");
    assert_eq!(identical + rounded + narrower.len(), 186);
    // The writer's box takes in the north pole, though the ten polygons lie near New Zealand.
    assert_eq!(narrower, ["geography-polygons 28"]);
}
