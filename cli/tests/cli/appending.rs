//! Writing to folders that hold files already, and the names that other readers must understand.

use std::fs;

use crate::Place;
use crate::parts::tree;

/// Converts `text` with `options`, which name the output.
fn convert(place: &Place, text: &str, options: &str) {
    fs::write(place.path("in.csv"), text).unwrap();
    let output = place.run(&format!("convert in.csv --header -o {options}"));
    assert!(output.status.success(), "{}", crate::text(output.stderr));
}

/// A part as another writer leaves it, with no record of the partitions.
fn put(place: &Place, path: &str, text: &str) {
    fs::create_dir_all(place.path(path).parent().unwrap()).unwrap();
    convert(place, text, path);
}

fn column(place: &Place, folder: &str, name: &str) -> String {
    let rows = place.objects(&format!("cat {folder}"));
    Vec::from_iter(rows.iter().map(|row| row[name].to_string())).join(" ")
}

#[test]
fn old_rows_read_as_before() {
    let place = Place::new();
    let cases: [(&[&str], _, _); 4] = [
        (&["01234", "90210"], "0", r#""0" "01234" "90210""#),
        (&["1", "1.5"], "1.0", "1.0 1.0 1.5"),
        (&["5", "6"], "4", "4 5 6"),
        (
            &["2024-01-01%2010%3A00%3A00"],
            "2024-01-01 10:00:00",
            r#""2024-01-01 10:00:00" "2024-01-01 10:00:00""#,
        ),
    ];
    for (number, (old, new, expected)) in cases.into_iter().enumerate() {
        // From text, and from a file with the type that the value alone calls for.
        for (folder, from) in [("t", "convert in.csv"), ("f", "rewrite new")] {
            let folder = format!("{folder}{number}");
            for value in old {
                put(&place, &format!("{folder}/k={value}/000000_0"), "i\n1\n");
            }
            convert(&place, &format!("i,k\n2,{new}\n"), "new --force");
            place.ok(&format!("{from} -o {folder} --partition-on k --append"));
            assert_eq!(column(&place, &folder, "k"), expected, "{folder}");
        }
    }
    for value in ["abc", "07"] {
        fs::write(place.path("in.csv"), format!("i,k\n2,{value}\n")).unwrap();
        place.fails(
            "convert in.csv -o t2 --partition-on k --append",
            2,
            "are read as INT64",
        );
    }
    place.fails(
        "convert in.csv -o t0 --partition-on i --append",
        2,
        "partitioned on",
    );
    // Another writer may add what the record does not suit.
    put(&place, "t2/k=07/part.0.parquet", "i\n1\n");
    assert!(crate::text(place.run("cat t2 --format csv").stdout).contains("1,07"));
}

#[test]
fn the_types_in_a_common_summary_stay() {
    let place = Place::new();
    put(&place, "d/k=1/part-0.parquet", "i\n1\n");
    put(&place, "d/_common_metadata", "i,k\n1,a\n");
    convert(
        &place,
        "i,k\n2,3\n",
        "d --partition-on k --append --write-metadata-file",
    );
    parqodec_tools::dataset::summarize(place.path("d")).unwrap();
    assert_eq!(column(&place, "d", "k"), r#""1" "3""#);
}

#[test]
fn a_second_batch_takes_the_types_of_the_first() {
    let place = Place::new();
    convert(
        &place,
        "id,year,zip,fare\n1,2023,01234,1.5\n",
        "d --partition-on year",
    );
    for rows in ["2,2024,90210,7\n\n", "", "3,2025,,\n"] {
        convert(
            &place,
            &format!("id,year,zip,fare\n{rows}"),
            "d --partition-on year --append",
        );
    }
    fs::write(place.path("in.json"), r#"{"year":2026,"id":4}"#).unwrap();
    place.ok("convert in.json -o d --partition-on year --append");
    assert_eq!(
        place.ok("cat d --format csv"),
        "id,year,zip,fare\n1,2023,01234,1.5\n2,2024,90210,7.0\n3,2025,,\n4,2026,,\n"
    );
    assert!(
        place
            .ok("schema d")
            .contains("int64 id;\n  optional int64 year;")
    );
    fs::write(place.path("in.csv"), "id,year,zip,fare\n007,2023,x,1.5\n").unwrap();
    place.fails(
        "convert in.csv -o d --partition-on year --append",
        2,
        "its column id",
    );
    let parts = "d/year=2023/part.0.parquet d/year=2024/part.0.parquet";
    place.fails(&format!("concat {parts} -o all"), 2, "would be lost");
    assert_eq!(place.ok("count d ./d"), "4\n");
}

#[test]
fn what_is_not_one_data_set_is_not_replaced() {
    let place = Place::new();
    let cases = [
        ("k=2/metrics.parquet", "i\n1\n", "not named as a part"),
        ("k=2/000000_0", "i\n1\n", "not named as a part"),
        ("part-2-survey.parquet", "i\n1\n", "not named as a part"),
        ("2024/part.0.parquet", "i\n1\n", "not named as a part"),
        ("part.0.parquet", "i\n1\n", "not one data set"),
        ("k=2/part.0.parquet", "j\n1\n", "not one data set"),
        ("_delta_log/0.checkpoint", "i\n1\n", "which files count"),
    ];
    for (number, (path, rows, cause)) in cases.into_iter().enumerate() {
        put(&place, &format!("d{number}/k=1/part.0.parquet"), "i\n1\n");
        put(&place, &format!("d{number}/{path}"), rows);
        let folder = place.path(format!("d{number}"));
        let before = tree(&folder);
        place.fails(&format!("split in.parquet -o d{number} --force"), 2, cause);
        assert!(tree(&folder) == before);
    }
    place.fails("split in.parquet -o .", 2, "readers would mix");

    let id = "0f8fad5b-d9cb-469f-a165-70867728950e";
    let (spark, pyarrow) = (
        format!("part-00000-{id}-c000.snappy"),
        id.replace('-', "") + "-0",
    );
    for name in ["data_0", "00000000", "part-0", &spark, &pyarrow] {
        put(&place, &format!("peers/k=1/{name}.parquet"), "i\n1\n");
    }
    place.fails("split in.parquet -o peers", 2, "a data set of 5 parts");
    for names in ["{uuid}", "mine-{number}"] {
        let options =
            format!("--partition-on id --part-name {names}.parquet --write-metadata-file");
        place.ok(&format!("rewrite in.parquet -o peers --force {options}"));
        assert_eq!(place.ok("count peers"), "3\n");
    }
    place.fails(
        "split in.parquet -o peers/id=1 --append",
        2,
        "would be stale",
    );
}

#[test]
fn values_are_spelled_as_other_readers_take_them() {
    let place = Place::new();
    for (kind, value, folder) in [
        (
            "int64 k (TIMESTAMP(MILLIS,true))",
            "2024-01-01T10:00:00.000Z",
            "k=2024-01-01%2010%3A00%3A00.000Z",
        ),
        (
            "int32 k (TIME(MILLIS,true))",
            "10:00:00.000Z",
            "k=10%3A00%3A00.000",
        ),
        ("binary k", "616263", "k=abc"),
    ] {
        fs::write(
            place.path("s"),
            format!("message m {{ required int32 i; required {kind}; }}"),
        )
        .unwrap();
        convert(
            &place,
            &format!("i,k\n1,{value}\n"),
            "d --schema s --partition-on k --force",
        );
        convert(
            &place,
            &format!("i,k\n1,{value}\n"),
            "d --schema s --partition-on k --append",
        );
        assert!(
            place.path("d").join(folder).join("part.1.parquet").exists(),
            "{folder}"
        );
        assert_eq!(column(&place, "d", "k"), format!("{value:?} {value:?}"));
    }
    fs::write(place.path("in.csv"), "i,k\n1,ff\n").unwrap();
    place.fails(
        "convert in.csv -o e --schema s --partition-on k",
        2,
        "plain ASCII",
    );

    convert(
        &place,
        &format!("i,k\n{}", "1,0.0\n2,-0.0\n".repeat(20)),
        "zeros --partition-on k",
    );
    assert_eq!(tree(&place.path("zeros")).len(), 2);
}

#[test]
fn a_folder_rules_out_no_stored_value() {
    let place = Place::new();
    put(&place, "d/age=0/part.0.parquet", "age\n0\n0\n");
    put(&place, "d/age=10/part.0.parquet", "age\n10\n15\n");
    assert_eq!(place.ok("count d --where age=15"), "1\n");
    assert_eq!(column(&place, "d", "age"), "0 0 10 15");
}

#[test]
fn a_summary_has_the_statistics_of_other_writers_or_none() {
    use parqodec::format::{FileMetaData, Statistics, Thrift};
    use parqodec::{BatchRef, WriteOptions};

    let statistics = |file: &FileMetaData, group: usize| {
        let stored = file.row_groups[group].columns[0].meta_data.as_ref();
        stored.unwrap().statistics.clone().unwrap()
    };
    let zero = Some(0_f64.to_le_bytes().to_vec());
    for (total_order, states_orders) in [(false, true), (true, true), (false, false)] {
        let (place, mut expected) = (Place::new(), Statistics::default());
        let options = WriteOptions::new().total_order(total_order);
        fs::create_dir(place.path("d")).unwrap();
        for name in ["a", "b"] {
            place.write(
                "message m { required double x; }",
                &options,
                &[BatchRef::new(&[0.0, 2.0])],
            );
            place.edit_footer(|file| {
                expected = statistics(file, 0);
                (expected.min, expected.max) = (zero.clone(), expected.max_value.clone());
                expected.min_value.clone_from(&zero);
                let stored = file.row_groups[0].columns[0].meta_data.as_mut().unwrap();
                stored.statistics = Some(expected.clone());
                file.created_by = Some(format!("{name} version 1"));
                file.column_orders.take_if(|_| !states_orders);
            });
            fs::copy(
                place.path("in.parquet"),
                place.path(format!("d/{name}.parquet")),
            )
            .unwrap();
        }
        parqodec_tools::dataset::summarize(place.path("d")).unwrap();
        assert_eq!(place.ok("count d --where x=0"), "2\n");
        assert!(!crate::text(place.run("verify d").stdout).contains("stale"));
        if !states_orders {
            (expected.min_value, expected.is_min_value_exact) = (None, None);
            (expected.max_value, expected.is_max_value_exact) = (None, None);
        }
        let (summary, _) = FileMetaData::decode(&place.read("d/_metadata")[4..]).unwrap();
        assert_eq!(statistics(&summary, 1), expected);
    }
}
