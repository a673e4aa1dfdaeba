//! A schema printed as Rust. The golden file is compiled here, and reads a file of its schema.

use parqodec::{Reader, Schema, WriteOptions};
use parqodec_records::{
    JsonReadOptions, JsonReader, RecordReader, Selection, to_rust_structs, write_file,
};

#[allow(dead_code, unreachable_pub)]
mod golden {
    include!("golden/structs.rs");
}

const SCHEMA: &str = r#"message "a \"row\"" {
  required int64 userId = 1;
  optional binary type (STRING);
  required boolean self;
  required int32 "" (INTEGER(16,false));
  required int32 größe (DATE);
  required int32 "user id" (DECIMAL(9,2));
  required int32 "2\")] } fn main() {\n\u{202e}\\";
  required int32 twin;
  required int32 twin;
  required group pair { required int32 twin; required int32 twin; }
  optional group option { required group row { required fixed_len_byte_array(2) half (FLOAT16); } }
  optional group bytes (LIST) { repeated int32 array (UINT_8); }
  repeated group Row { required binary note (JSON); }
  required group days (MAP) {
    repeated group key_value { required int32 key (DATE); optional double value = 7; }
  }
  required group set (MAP) { repeated group key_value { required binary key (ENUM); } }
}"#;

const ROW: &str = r#"{"userId": 1, "type": "t", "self": true, "": 65535, "größe": "1970-01-03",
  "user id": "1.50", "2\")] } fn main() {\n\u202e\\": 4, "twin": 5, "twin": 6,
  "pair": {"twin": 7, "twin": 8}, "option": {"row": {"half": 0.5}}, "bytes": [255],
  "Row": [{"note": "[]"}], "days": [{"key": "1970-01-02", "value": 2.5}],
  "set": [{"key": "on", "value": null}]}"#;

#[test]
fn the_golden_file_is_what_is_printed() {
    let printed = to_rust_structs(&SCHEMA.parse().unwrap());
    assert!(printed == include_str!("golden/structs.rs"), "{printed}");
}

#[test]
fn the_golden_file_reads_its_rows() {
    let (schema, options): (Schema, _) = (SCHEMA.parse().unwrap(), JsonReadOptions::default());
    let mut rows = JsonReader::with_schema(ROW.as_bytes(), schema, &options).unwrap();
    let file = write_file(&mut rows, Vec::new(), &WriteOptions::new()).unwrap();
    let reader = Reader::from_bytes(file).unwrap();
    let mut rows = RecordReader::<golden::Row>::new(&reader, &Selection::default()).unwrap();
    let row = rows.next().unwrap().unwrap();

    let top = (row.user_id, row.type_.as_deref(), row.self_, row.field);
    assert_eq!(top, (1, Some("t"), true, 65535));
    assert_eq!((row.gre, row.user_id_2, row.field_2_fn_main), (2, 150, 4));
    let pair = format!("{:?}", row.pair);
    assert!(pair.contains('7') && pair.contains('8'), "{pair}");
    assert_eq!(row.option.unwrap().row.half.to_f32(), 0.5);
    assert_eq!((row.bytes, &*row.row[0].note), (Some(vec![255]), "[]"));
    assert_eq!(
        row.days,
        [(golden::DaysKey(1), golden::DaysItem(Some(2.5)))]
    );
    assert_eq!(row.set, ["on"]);
}
