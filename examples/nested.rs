//! Writes a nested file in memory, reads it back, and prints each column's values and levels.

use parqodec::{Batch, BatchRef, ByteArrays, Reader, Result, WriteOptions, Writer};

const SCHEMA: &str = "
    message post {
      required int64 id;
      optional group tags (LIST) {
        repeated group list { optional binary element (STRING); }
      }
    }";

fn main() -> Result<()> {
    // id  tags
    // 1   ["rust", null, "simd"]
    // 2   null
    // 3   []
    let ids = BatchRef::new(&[1_i64, 2, 3]);
    let words = ByteArrays::from_strs(["rust", "simd"])?;
    let tags = BatchRef::new(&words)
        .with_repetition(&[0, 1, 1, 0, 0])
        .with_definition(&[3, 2, 3, 0, 1]);
    let mut writer = Writer::new(Vec::new(), SCHEMA.parse()?, &WriteOptions::new())?;
    writer.write(&[ids, tags])?;
    let file = Reader::from_bytes(writer.finish()?)?;

    let mut batch = Batch::new();
    for column in file.schema().columns() {
        println!("{}", column.path());
        let mut reader = file.column(column)?;
        while reader.read(1024, &mut batch)? > 0 {
            println!("  values      {:?}", batch.values);
            println!("  repetition  {:?}", batch.repetition);
            println!("  definition  {:?}", batch.definition);
        }
    }
    Ok(())
}
