//! What levels mean.

use insta::assert_snapshot;
use parqodec::{BatchRef, ByteArrays, WriteOptions};
use parqodec_tools::inspect::LevelMeanings;

use crate::Place;

pub(crate) const DOCUMENT: &str = "message Document {
  required int64 DocId;
  optional group Links { repeated int64 Backward; repeated int64 Forward; }
  repeated group Name {
    repeated group Language { required binary Code (STRING); optional binary Country (STRING); }
    optional binary Url (STRING);
  }
}";

/// The two records of the Dremel paper.
fn documents() -> Place {
    fn leveled<'a>(batch: BatchRef<'a>, rep: &'a [u8], def: &'a [u8]) -> BatchRef<'a> {
        batch.with_repetition(rep).with_definition(def)
    }
    let texts = |texts: &[&str]| ByteArrays::from_strs(texts).unwrap();
    let codes = texts(&["en-us", "en", "en-gb"]);
    let countries = texts(&["us", "gb"]);
    let urls = texts(&["http://A", "http://B", "http://C"]);
    let batches = [
        BatchRef::new(&[10_i64, 20]),
        leveled(BatchRef::new(&[10_i64, 30]), &[0, 0, 1], &[1, 2, 2]),
        leveled(BatchRef::new(&[20_i64, 40, 60, 80]), &[0, 1, 1, 0], &[2; 4]),
        leveled(BatchRef::new(&codes), &[0, 2, 1, 1, 0], &[2, 2, 1, 2, 1]),
        leveled(
            BatchRef::new(&countries),
            &[0, 2, 1, 1, 0],
            &[3, 2, 1, 3, 1],
        ),
        leveled(BatchRef::new(&urls), &[0, 1, 1, 0], &[2, 2, 1, 2]),
    ];
    let place = Place::new();
    place.write(DOCUMENT, &WriteOptions::new(), &batches);
    place
}

#[test]
fn entries_are_explained() {
    let place = documents();
    assert_snapshot!(place.ok("levels in.parquet --column Name.Language.Country"), @r"
    rep  def  meaning                                                      value
      0    3  new row                                                      us
      2    2  new element of Name.Language, Name.Language.Country is null  null
      1    1  new element of Name, Name.Language is empty                  null
      1    3  new element of Name                                          gb
      0    1  new row, Name.Language is empty                              null
    ");
    assert_snapshot!(place.ok("levels in.parquet --column Links.Backward --format jsonl --explain"), @r#"
    {"rep":0,"def":1,"value":null,"meaning":"new row, Links.Backward is empty"}
    {"rep":0,"def":2,"value":10,"meaning":"new row"}
    {"rep":1,"def":2,"value":30,"meaning":"new element of Links.Backward"}
    "#);
}

#[test]
fn a_histogram_has_every_level() {
    let place = documents();
    assert_snapshot!(place.ok("levels in.parquet --column Name.Language.Country --histogram"), @r"
    level  meaning                        entries  share
    rep 0  new row                              2  40.0%  ████████████
    rep 1  new element of Name                  2  40.0%  ████████████
    rep 2  new element of Name.Language         1  20.0%  ██████
    def 0  Name is empty                        0   0.0%
    def 1  Name.Language is empty               2  40.0%  ████████████
    def 2  Name.Language.Country is null        1  20.0%  ██████
    def 3  has a value                          2  40.0%  ████████████
    ");
    assert_snapshot!(place.ok("levels in.parquet --column DocId --histogram --skip 1 --format jsonl"), @r#"
    {"kind":"rep","level":0,"entries":1,"meaning":"new row"}
    {"kind":"def","level":0,"entries":1,"meaning":"has a value"}
    "#);
}

#[test]
fn lists_and_maps_go_by_their_own_names() {
    let schema = r#"message m {
      optional group address { optional binary "zip.code"; }
      optional group grid (LIST) { repeated group list {
        optional group element (LIST) { repeated group list { optional int32 element; } }
      } }
      required group old (LIST) { repeated group array { optional int32 n; } }
      optional group sites (MAP) { repeated group key_value {
        required binary key (STRING);
        optional group value { optional int32 port; }
      } }
    }"#;
    let schema: parqodec::Schema = schema.parse().unwrap();
    let lines = (0..schema.columns().len()).map(|column| {
        let meanings = LevelMeanings::of(&schema, column).unwrap();
        [meanings.repetition, meanings.definition].map(|all| all.join("; ") + "\n")
    });
    assert_snapshot!(lines.flatten().collect::<String>(), @r#"
    new row
    address is null; address."zip.code" is null; has a value
    new row; new element of grid; new element of grid[]
    grid is null; grid is empty; element of grid is null; grid[] is empty; element of grid[] is null; has a value
    new row; new element of old
    old is empty; old.n is null; has a value
    new row; new entry of sites
    sites is null; sites is empty; has a value
    new row; new entry of sites
    sites is null; sites is empty; value of sites is null; sites.port is null; has a value
    "#);
}
