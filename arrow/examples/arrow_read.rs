//! Counts the nulls of each field in a file's first rows: `arrow_read FILE ROWS`.

use std::error::Error;

use parqodec::Reader;
use parqodec_arrow::{ArrowReadOptions, ArrowReader, Selection};

fn count_nulls(file: &Reader, rows: u64) -> Result<Vec<(String, usize)>, Box<dyn Error>> {
    let selection = Selection::all().rows((0..rows).into());
    let options = ArrowReadOptions::new().selection(selection).views(true);
    let batches = ArrowReader::new(file, &options)?;

    let schema = batches.schema();
    let mut counts = Vec::from_iter(schema.fields().iter().map(|it| (it.name().clone(), 0)));
    for batch in batches {
        for ((_, count), array) in counts.iter_mut().zip(batch?.columns()) {
            *count += array.logical_null_count();
        }
    }
    Ok(counts)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, rows] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: arrow_read FILE ROWS".into());
    };
    for (name, nulls) in count_nulls(&Reader::open(path)?, rows.parse()?)? {
        println!("{name:?}: {nulls}");
    }
    Ok(())
}

#[test]
fn only_the_first_rows_count() -> Result<(), Box<dyn Error>> {
    let schema = "message m { optional int32 n; }".parse()?;
    let mut writer = parqodec::Writer::new(Vec::new(), schema, &Default::default())?;
    writer.write(&[parqodec::BatchRef::new(&[7]).with_definition(&[0, 1, 0, 0])])?;
    let counts = count_nulls(&Reader::from_bytes(writer.finish()?)?, 3)?;
    assert_eq!(counts, [("n".into(), 2)]);
    Ok(())
}
