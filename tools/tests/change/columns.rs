use parqodec::format::SortingColumn;
use parqodec::{BatchRef, ErrorKind, Reader, Schema, WriteOptions, Writer};
use parqodec_tools::rewrite::RewriteOptions;

use crate::{changed, with};

const SCHEMA: &str = r#"message m {
    required int64 id = 1;
    optional group at = 2 { required double x = 3; required double y = 4; }
    optional group old (LIST) { repeated group pair { required int32 a; required int32 b; } }
    optional group t (LIST) { repeated group t_tuple { required int32 a; } }
    optional group tags (MAP) {
        repeated group key_value {
            required group key { required int32 k; required int32 l; }
            optional group value { optional int32 v; optional int32 w; }
        }
    }
    optional group var (VARIANT) { required binary metadata; optional binary value; optional int32 typed_value; }
    optional group f (FILE) { optional binary uri (STRING); optional int64 offset; optional int64 size; }
    required int32 "at.x";
}"#;

fn options(select: &[&str], drop: &[&str], rename: &[(&str, &str)]) -> RewriteOptions {
    with(|options| {
        options.select = select.iter().map(|&path| path.into()).collect();
        options.drop = drop.iter().map(|&path| path.into()).collect();
        options.rename = rename
            .iter()
            .map(|&(old, new)| (old.into(), new.into()))
            .collect();
    })
}

#[test]
fn fields_keep_their_ids_and_their_meaning() {
    let schema: Schema = SCHEMA.parse().unwrap();
    for (options, expected) in [
        (
            options(
                &["at", "id"],
                &["at.y"],
                &[("at", "id"), ("id", "at"), (r#""at"."x""#, "at.lon")],
            ),
            "required int64 at = 1; optional group id = 2 { required double lon = 3; }",
        ),
        (
            options(&["at", "id"], &["at.y", r#"at."x""#], &[]),
            "required int64 id = 1;",
        ),
        (
            options(&["t"], &[], &[("t", "u")]),
            "optional group u (LIST) { repeated group array { required int32 a; } }",
        ),
        (
            options(&[r#""at.x""#], &[], &[(r#""at.x""#, "a.b")]),
            r#"required int32 "a.b";"#,
        ),
    ] {
        let expected = format!("message m {{ {expected} }}").parse().unwrap();
        assert_eq!(options.schema_of_copy(&schema).unwrap(), expected);
    }
}

#[test]
fn what_would_change_a_meaning_is_refused() {
    let schema: Schema = SCHEMA.parse().unwrap();
    for (options, cause) in [
        (options(&["id"], &["id"], &[]), "no column would be left"),
        (
            options(&[], &["tags.key_value.key"], &[]),
            "without its keys",
        ),
        (
            options(&[], &["tags.key_value.key.l"], &[]),
            "needs its whole keys",
        ),
        (
            options(&[], &["tags.key_value.value"], &[]),
            "a column of its values",
        ),
        (
            options(&[], &["var.typed_value"], &[]),
            "inside the VARIANT",
        ),
        (options(&[], &[], &[("var.value", "v")]), r#""var""#),
        (options(&[], &["old.pair.a"], &[]), "an old layout"),
        (options(&[], &["f.uri"], &[]), "inside the FILE"),
        (options(&[], &[], &[("at.y", "x")]), r#"would be named "x""#),
        (
            options(&[], &[], &[("id", "n"), ("t", "n")]),
            r#"would be named "n""#,
        ),
        (
            options(&[], &[], &[("id", "a"), ("id", "b")]),
            "renamed both",
        ),
        (options(&[], &["id"], &[("id", "n")]), "is left out"),
        (options(&[], &[], &[("id", "")]), "must not be empty"),
        (options(&[], &["typo"], &[]), "no column"),
    ] {
        let error = options.schema_of_copy(&schema).unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidInput && error.cause().contains(cause),
            "{error}"
        );
    }
}

#[test]
fn sorting_columns_are_renumbered_and_cut() {
    let schema =
        "message m { required int32 a; required int32 b; required int32 c; required int32 d; }";
    let by = |columns: &[i32]| {
        let key = |&column_idx| SortingColumn {
            column_idx,
            ..SortingColumn::default()
        };
        Vec::from_iter(columns.iter().map(key))
    };
    let mut writer =
        Writer::new(Vec::new(), schema.parse().unwrap(), &WriteOptions::new()).unwrap();
    writer.set_sorting_columns(&by(&[3, 1, 2])).unwrap();
    writer.write(&[BatchRef::new(&[1, 2]); 4]).unwrap();
    let file = Reader::from_bytes(writer.finish().unwrap()).unwrap();
    for (dropped, expected) in [
        ("a", Some(by(&[2, 0, 1]))),
        ("b", Some(by(&[2]))),
        ("d", None),
    ] {
        let copy = changed(&file, |options| options.drop.push(dropped.into()));
        assert_eq!(copy.footer().row_groups[0].sorting_columns, expected);
    }

    let halves = changed(&file, |options| options.row_group_rows = Some(1));
    assert_eq!(
        halves.footer().row_groups[1].sorting_columns,
        Some(by(&[3, 1, 2]))
    );
    let (whole, notices) = crate::joined(
        &[&halves],
        &with(|options| options.row_group_rows = Some(2)),
    );
    assert_eq!(whole.footer().row_groups[0].sorting_columns, None);
    assert!(notices[0].contains("sorting columns"));
}
