//! Other systems' schemas in key-value metadata, through each change that edits them. Whatever they
//! hold, the change is refused or gives the right rows.
//!
//! The input is a byte that chooses the key, and the value.
#![cfg_attr(fuzzing, no_main)]

use base64::prelude::*;
use parqodec::{Batch, BatchRef, ByteArrays, Reader, Values, WriteOptions, Writer};
use parqodec_fuzz::take;
use parqodec_tools::rewrite::{RewriteOptions, concat};

parqodec_fuzz::target!(check, seeds);

const SCHEMA: &str = "message m {
  required binary a (STRING);
  required group s { required int64 x; required int64 y (TIMESTAMP(MILLIS,true)); }
}";

/// What pyarrow stores for a categorical, a duration and a timestamp with a zone.
const ARROW: &str = "\
    /////0gBAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAIAAADEAAAABAAAAJD///8A\
    AAENGAAAABwAAAAEAAAAAgAAAGgAAAAQAAAAAQAAAHMAAAAg////vP///wAAAQoQAAAAHAAAAAQAAAAAAAAAAQAAAHkA\
    AAAIAAwABgAIAAgAAAAAAAEABAAAAAoAAABBc2lhL1Rva3lvAAAQABQACAAGAAcADAAAABAAEAAAAAAAARIQAAAAGAAA\
    AAQAAAAAAAAAAQAAAHgABgAIAAYABgAAAAAAAAAQABgACAAGAAcADAAQABQAEAAAAAAAAQUUAAAARAAAABwAAAAEAAAA\
    AAAAAAEAAABhAAoADAAAAAgABwAKAAAAAAAAAQwAAAAIAAwACAAHAAgAAAAAAAABCAAAAAQABAAEAAAA";
const PANDAS: &str = r#"{"index_columns":["a",{"kind":"range","start":0,"stop":3,"step":1}],
"columns":[{"name":"a","field_name":"a","pandas_type":"categorical","metadata":{"ordered":true}},
{"name":"s","field_name":"s"}],"attributes":{"fill":NaN}}"#;
const GEO: &str = r#"{"primary_column":"a","columns":{"a":{"bbox":[0,0.5,1e3,1],
"geometry_types":["Point"],"covering":{"bbox":{"xmin":["s","x"]}}}}}"#;

fn check(mut input: &[u8]) {
    let [kind] = take(&mut input);
    let (key, seed, value) = match kind % 3 {
        0 => ("ARROW:schema", ARROW, BASE64_STANDARD.encode(input)),
        1 => ("pandas", PANDAS, String::from_utf8_lossy(input).into()),
        _ => ("geo", GEO, String::from_utf8_lossy(input).into()),
    };
    let (file, other) = (file_with(key, &value), file_with(key, seed));
    let mut options = RewriteOptions::default();
    let mut inputs = vec![file.clone()];
    match kind / 3 % 6 {
        0 => options.drop.push("a".into()),
        1 => options.drop.push("s.y".into()),
        2 => options.rename.push(("a".into(), "b".into())),
        3 => options.row_group_rows = Some(2),
        4 => inputs.push(file),
        _ => inputs.push(other),
    }
    let expected = Values::Int64([1, 2, 3].repeat(inputs.len()));
    match concat(inputs.into_iter().map(Ok), Vec::new(), &options) {
        Ok(written) => {
            let (copy, mut batch) = (Reader::from_bytes(written.sink).unwrap(), Batch::new());
            copy.column("s.x").unwrap().read(9, &mut batch).unwrap();
            assert_eq!(batch.values, expected);
        }
        Err(error) => assert!(value != seed, "{error}"),
    }
}

fn file_with(key: &str, value: &str) -> Reader {
    let schema = SCHEMA.parse().unwrap();
    let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new()).unwrap();
    writer.add_metadata((key, value));
    let texts = ByteArrays::from_strs(["p", "q", "p"]).unwrap();
    let numbers = BatchRef::new(&[1_i64, 2, 3]);
    (writer.write(&[BatchRef::new(&texts), numbers, numbers])).unwrap();
    Reader::from_bytes(writer.finish().unwrap()).unwrap()
}

fn seeds() -> Vec<Vec<u8>> {
    let arrow = BASE64_STANDARD.decode(ARROW).unwrap();
    let values = [&arrow[..], PANDAS.as_bytes(), GEO.as_bytes()];
    let seed = |kind: u8| [&[kind], values[usize::from(kind % 3)]].concat();
    (0..18).map(seed).collect()
}
