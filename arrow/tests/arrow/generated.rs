//! Generated files of every type, nesting and layout.

use arrow_schema::{Field, Metadata, TimeUnit};
use parqodec::{Bytes, Reader, RowSelection};
use parqodec_arrow::ArrowReadOptions;
use parqodec_tools::generate::{Feature, Generator};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{self, ParquetRecordBatchReaderBuilder};

use crate::{drain, edited, peer_read, read_with, write};

/// Without what the crate cannot read, reads with a loss, or misreads.
fn generator() -> Generator {
    use Feature::*;
    let features = [
        ManyRows,
        LongValues,
        LongLists,
        Interval,
        FarTimes,
        PaddedDecimals,
        DictionaryBoolean,
        BitPackedLevels,
    ];
    features
        .into_iter()
        .fold(Generator::new(), Generator::without)
}

/// In two-level lists, the crate drops the ids of elements, and names a nested list after its
/// own element.
fn bare(field: Field) -> Field {
    field.with_metadata(Metadata::new()).with_name("")
}

#[test]
fn whole_files_equal_the_crates() {
    let (generator, mut refused) = (generator(), Vec::new());
    for seed in 0..150 {
        let case = generator.case(seed);
        let file = Bytes::from(case.file().unwrap());
        let mut options = ArrowReadOptions::default();
        options.batch_rows = Some(1 + seed as usize % 40);
        let ours = read_with(&file, &options).unwrap_or_else(|error| panic!("{seed}: {error}"));
        assert_eq!(ours.num_rows(), case.rows.len());
        match peer_read(&file) {
            Ok(theirs) => assert_eq!(&edited(&ours, &bare), &edited(&theirs, &bare), "{seed}"),
            Err(error) => refused.push(format!("{seed}: {error}")),
        }
    }
    assert!(refused.len() < 15, "{refused:#?}");
}

#[test]
fn parts_of_files_equal_the_crates() {
    let (generator, mut compared) = (generator().without(Feature::Map), 0);
    for seed in 200..260 {
        let file = Bytes::from(generator.case(seed).file().unwrap());
        let reader = Reader::from_bytes(file.clone()).unwrap();
        let (rows, count) = (reader.rows() as usize, reader.schema().columns().len());
        let columns = Vec::from_iter((0..count).filter(|column| (column + count) % 3 != 0));
        let ranges = (1..rows).step_by(7).map(|start| start..rows.min(start + 4));
        let mut options = ArrowReadOptions::default();
        options.selection.columns = Some(columns.clone());
        options.selection.rows = Some(RowSelection::from_iter(
            ranges.clone().map(|it| it.start as u64..it.end as u64),
        ));
        let ours = read_with(&file, &options).unwrap();
        let theirs = ParquetRecordBatchReaderBuilder::try_new(file).and_then(|builder| {
            let mask = ProjectionMask::leaves(builder.parquet_schema(), columns);
            let selection = arrow_reader::RowSelection::from_consecutive_ranges(ranges, rows);
            builder
                .with_projection(mask)
                .with_row_selection(selection)
                .build()
        });
        if let Ok(Ok(theirs)) = theirs.map(drain) {
            assert_eq!(&edited(&ours, &bare), &edited(&theirs, &bare), "{seed}");
            compared += 1;
        }
    }
    assert!(compared > 50, "{compared}");
}

#[test]
fn what_is_read_can_be_written_and_read_again() {
    // Arrow's intervals are signed, and no unit of its holds every INT96.
    let generator = Generator::new()
        .without(Feature::ManyRows)
        .without(Feature::Interval);
    for seed in 300..360 {
        let mut options = ArrowReadOptions::default();
        (options.views, options.int96_unit) = (seed % 2 == 0, Some(TimeUnit::Millisecond));
        let file = generator.case(seed).file().unwrap().into();
        let first = read_with(&file, &options).unwrap_or_else(|error| panic!("{seed}: {error}"));
        let again = write(&first).and_then(|file| read_with(&file, &ArrowReadOptions::default()));
        assert_eq!(
            again.unwrap_or_else(|error| panic!("{seed}: {error}")),
            first,
            "{seed}"
        );
    }
}
