use std::collections::HashMap;
use std::marker::PhantomData;

use parqodec::format::{CompressionCodec, Encoding};
use parqodec::{ColumnOptions, Reader, WriteOptions};
use parqodec_records::{Record, RecordWriter};

use super::{One, json, read, try_write, write};

#[test]
fn attributes_shape_the_schema() {
    #[derive(Record)]
    #[parquet(name = "the root")]
    struct Root {
        #[parquet(name = "a.b", field_id = 3, logical_type = "TIME(MILLIS,true)")]
        times: Option<Vec<Option<i32>>>,
        #[parquet(logical_type = "DECIMAL(20,2)")]
        r#type: HashMap<Day, i128>,
        #[parquet(logical_type = "VARIANT(1)")]
        any: Raw,
    }
    #[derive(PartialEq, Eq, Hash, Record)]
    struct Day(#[parquet(logical_type = "DATE", field_id = 4)] i32);
    #[derive(Record)]
    struct Raw {
        metadata: Vec<u8>,
        value: Vec<u8>,
    }
    let expected = r#"message "the root" {
        optional group "a.b" (LIST) = 3 {
            repeated group list { optional int32 element (TIME(MILLIS,true)); }
        }
        required group type (MAP) { repeated group key_value {
            required int32 key (DATE) = 4;
            required fixed_len_byte_array(9) value (DECIMAL(20,2));
        } }
        required group any (VARIANT(1)) { required binary metadata; required binary value; }
    }"#;
    assert_eq!(
        Root::declaration().unwrap().schema,
        expected.parse().unwrap()
    );
}

#[test]
fn inner_settings_win_and_named_columns_win_over_all() {
    #[derive(Default, Record)]
    struct Outer {
        #[parquet(codec = "gzip:1", omit_stats)]
        inner: Inner,
        #[parquet(encoding = "BYTE-STREAM-SPLIT", codec = "gzip")]
        c: f32,
    }
    #[derive(Default, Record)]
    struct Inner {
        a: i32,
        #[parquet(codec = "none")]
        b: i32,
    }
    let snappy = ColumnOptions::new().compression("snappy".parse().unwrap());
    let file = try_write(
        &[Outer::default()],
        &WriteOptions::new().column("c", snappy),
    );
    let file = Reader::from_bytes(file.unwrap()).unwrap();
    let [a, b, c] = [0, 1, 2].map(|column| file.chunk(0, column).unwrap().metadata().unwrap());
    use CompressionCodec as C;
    assert_eq!(
        [a.codec, b.codec, c.codec],
        [C::GZIP, C::UNCOMPRESSED, C::SNAPPY]
    );
    assert_eq!(
        [&a, &b, &c].map(|it| it.statistics.is_some()),
        [false, false, true]
    );
    assert!(c.encodings.contains(&Encoding::BYTE_STREAM_SPLIT));
}

#[test]
fn what_the_macro_cannot_see_is_an_error_with_the_field() {
    fn error<T: parqodec_records::ToParquet>() -> String {
        One::<One<T>>::declaration().unwrap_err().to_string()
    }
    #[derive(Record)]
    struct Unparsed(#[parquet(logical_type = "DECIMAL")] i32);
    #[derive(Record)]
    struct Unsuited(#[parquet(logical_type = "DATE")] i64);
    #[derive(Record)]
    struct Foreign(#[parquet(logical_type = "DATE")] i128);
    #[derive(Record)]
    struct Level(#[parquet(codec = "gzip:99")] i32);
    #[derive(Record)]
    struct Price(#[parquet(logical_type = "DECIMAL(9,2)")] String);
    #[derive(Record)]
    #[parquet(logical_type = "BSON")]
    enum Named {}

    assert!(error::<Unparsed>().starts_with(r#"field a.a: logical_type "DECIMAL": "#));
    assert_eq!(
        error::<Unsuited>(),
        r#"field "a"."a": DATE annotates INT32, not INT64"#
    );
    assert_eq!(
        error::<Foreign>(),
        "field a.a: no column holds i128 with DATE"
    );
    assert_eq!(
        error::<Price>(),
        "field a.a: no column holds String with DECIMAL(9,2)"
    );
    assert!(error::<Named>().ends_with("no column holds str with BSON"));
    assert!(error::<Level>().starts_with("field a.a: "));
    assert!(error::<Option<Option<u8>>>().starts_with("field a.a: a column cannot tell"));
}

#[test]
fn a_writer_refuses_another_struct_and_then_stays_failed() {
    let declaration = One::<i32>::declaration().unwrap();
    let mut writer = RecordWriter::new(Vec::new(), declaration, &WriteOptions::new()).unwrap();
    writer.push(&One { a: 1 }).unwrap();
    let error = "One<i64> has `required int64 a;` where the schema has `required int32 a;`";
    assert_eq!(
        writer.push(&One { a: 1_i64 }).unwrap_err().to_string(),
        error
    );
    assert_eq!(writer.finish().unwrap_err().to_string(), error);
}

#[test]
fn borrowed_fields_are_written() {
    #[derive(Record)]
    struct Borrowed<'a, 'b, T> {
        text: &'a str,
        bytes: Option<&'b [u8]>,
        list: &'a [T],
        label: Labelled,
    }
    #[derive(Record)]
    struct Labelled {
        inner: Label,
    }
    #[derive(Record)]
    struct Label(&'static str);

    let row = Borrowed {
        text: "t",
        bytes: Some(&[1]),
        list: &["x", "y"],
        label: Labelled { inner: Label("l") },
    };
    let expected = r#"{"text":"t","bytes":"01","list":["x","y"],"label":{"inner":"l"}}"#;
    assert_eq!(json(&write(&[row])), expected);
}

#[test]
fn a_writer_tells_structs_of_one_name_apart() {
    let mut writer = {
        #[derive(Record)]
        struct Pair {
            a: i32,
            b: i32,
        }
        let declaration = Pair::declaration().unwrap();
        let mut writer = RecordWriter::new(Vec::new(), declaration, &WriteOptions::new()).unwrap();
        writer.push(&Pair { a: 1, b: 2 }).unwrap();
        writer
    };
    #[derive(Record)]
    struct Pair {
        b: i32,
        a: i32,
    }
    let error = writer.push(&Pair { a: 1, b: 2 }).unwrap_err().to_string();
    assert!(error.starts_with("Pair has `required int32 b;`"), "{error}");
}

#[test]
fn a_parameter_that_is_not_stored_can_be_any_type() {
    #[derive(Record)]
    struct Id<T> {
        n: i64,
        #[parquet(skip)]
        _of: PhantomData<T>,
    }
    assert_eq!(
        json(&write(&[Id::<()> {
            n: 7,
            _of: PhantomData
        }])),
        r#"{"n":7}"#
    );
}

#[test]
fn a_field_without_columns_takes_only_what_reads_back() {
    #[derive(Clone, Debug, Default, PartialEq, Record)]
    struct Empty {}
    #[derive(Clone, Debug, Default, PartialEq, Record)]
    struct Marked {
        n: i32,
        always: Empty,
        flag: Option<Empty>,
        list: Vec<Empty>,
        maybe: Option<Vec<Empty>>,
        map: Vec<(Empty, Empty)>,
    }
    let blank = [Marked::default()];
    assert_eq!(read::<Marked>(&write(&blank)).unwrap(), blank);
    let changes: [fn(&mut Marked); 4] = [
        |it| it.flag = Some(Empty {}),
        |it| it.list.push(Empty {}),
        |it| it.maybe = Some(Vec::new()),
        |it| it.map.push(Default::default()),
    ];
    for change in changes {
        let mut rows = blank.clone();
        change(&mut rows[0]);
        let error = try_write(&rows, &WriteOptions::new()).unwrap_err();
        assert!(error.cause().ends_with("as it has no columns"), "{error}");
    }
}
