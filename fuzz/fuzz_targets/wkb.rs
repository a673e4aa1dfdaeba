//! The WKB walker and the boxes that come of it. The input is a shape.
#![cfg_attr(fuzzing, no_main)]

#[path = "../../tests/codec/wkb.rs"]
mod wkb;

use std::sync::LazyLock;

use parqodec::checks::Domain;
use parqodec::geospatial::Extent;
use parqodec::{ByteArrays, Schema};
use wkb::{collection, line, point, polygon, shape};

parqodec_fuzz::target!(check, seeds);

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let text = "message m { required binary a (GEOMETRY); required binary b (GEOGRAPHY); }";
    text.parse().unwrap()
});

fn check(input: &[u8]) {
    let mut values = ByteArrays::new();
    values.push(input).unwrap();
    let [plane, sphere] = [0, 1].map(|index| {
        let column = &SCHEMA.columns()[index];
        let mut extent = Extent::of(column).unwrap();
        let is_wkb = extent.add(input).is_ok();
        assert_eq!(
            Domain::of(column).check((&values).into(), column).is_ok(),
            is_wkb
        );
        let statistics = is_wkb.then(|| extent.statistics())?;
        extent.check(&statistics).unwrap();
        // No shape is the start of another.
        assert!(extent.add(&input[..input.len() - 1]).is_err());
        extent.add(input).unwrap();
        assert_eq!(extent.statistics(), statistics);
        extent.bounding_box()
    });
    if let Some(sphere) = sphere {
        assert!(
            sphere.x.iter().all(|x| x.abs() <= 180.0) && sphere.y.iter().all(|y| y.abs() <= 90.0)
        );
        let plane = plane.unwrap();
        assert!(sphere.y[0] <= plane.y[0] && plane.y[1] <= sphere.y[1]);
        for x in plane.x {
            let sides = [sphere.x[0] <= x, x <= sphere.x[1]];
            assert!(sides == [true; 2] || sphere.wraps() && sides.contains(&true));
        }
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = vec![
        point(f64::NAN, f64::NAN),
        line(&[[170.0, 45.0], [-100.0, 45.0], [80.0, 60.0]]),
        polygon(&[[0.0, 60.0], [120.0, 60.0], [-120.0, 60.0]]),
        polygon(&[[0.0, 0.0], [0.0, 90.0], [180.0, 0.0]]),
        shape(true, 3002, &[1], &[1.0, 2.0, 3.0, 4.0]),
        collection(6, &[shape(false, 1003, &[2, 0, 1], &[1.0, 2.0, 3.0])]),
    ];
    seeds.push(collection(7, &seeds));
    seeds.push(collection(10, &[shape(false, 8, &[1], &[1.0, 2.0])]));
    seeds
}
