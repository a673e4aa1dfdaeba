//! Generated rows, written under any options and read back. Every offset, count and statistic of
//! the file is worked out again.
//!
//! The input is twelve bytes of options, and the choices of the generator.
#![cfg_attr(fuzzing, no_main)]

#[allow(unused)]
#[path = "../../tests/codec"]
mod tests {
    pub mod audit;
    pub mod generate;
    pub mod model;
}

use arbitrary::Unstructured;
use parqodec::{Batch, Bytes, ColumnOptions, PageVersion, Reader, Schema, StatisticsLevel};
use parqodec::{WriteOptions, Writer};
use parqodec_fuzz::{samples, take};
use parqodec_records::{RowReader, Selection, write_json_lines};
use parqodec_tools::generate::{Feature, Generator};
use parqodec_tools::verify::{VerifyOptions, verify};
use proptest::{collection::vec, prelude::any};
use tests::generate::{CODECS, encoding_choices};
use tests::{audit, model};

parqodec_fuzz::target!(check, seeds);

fn check(mut input: &[u8]) {
    let [cut, read, skip, choices @ ..] = take::<12>(&mut input);
    let slow = [
        Feature::ManyRows,
        Feature::Gzip,
        Feature::Zstd,
        Feature::Brotli,
    ];
    let generator = slow.into_iter().fold(Generator::new(), Generator::without);
    let case = generator.arbitrary(&mut Unstructured::new(input)).unwrap();
    let (schema, batches) = (case.schema().unwrap(), case.batches().unwrap());
    let pairs = schema.columns().iter().zip(&batches);
    let columns = Vec::from_iter(pairs.map(|(column, batch)| model::to_rows(column, batch)));

    let mut writer = Writer::new(Vec::new(), schema.clone(), &options(&schema, choices)).unwrap();
    let cut = usize::from(cut).min(case.rows.len());
    for part in [0..cut, cut..case.rows.len()] {
        let pairs = schema.columns().iter().zip(&columns);
        let batches =
            Vec::from_iter(pairs.map(|(c, rows)| model::to_batch(c, &rows[part.clone()])));
        writer
            .write(&Vec::from_iter(batches.iter().map(Batch::as_ref)))
            .unwrap();
    }
    let bytes = Bytes::from(writer.finish().unwrap());
    let report = verify(bytes.clone(), &VerifyOptions::default()).unwrap();
    assert!(report.is_valid(), "{report}");
    let written = model::open(&bytes);
    if audit::can_order(&schema, &columns) {
        audit::check_written(&written, &columns);
    }

    // The generator's own file adds the layouts that the writer never makes.
    let generated = Reader::from_bytes(case.file().unwrap()).unwrap();
    let expected = case.expected_rows().unwrap();
    let steps = [read % 32, skip % 32, 1].map(usize::from);
    for (file, what) in [(written, "written"), (generated, "generated")] {
        for (index, rows) in columns.iter().enumerate() {
            let reader = || file.column(index).unwrap();
            model::assert_rows(&model::read(reader(), 1000).unwrap(), rows, what);
            model::check_steps(reader().keep_dictionary(), &steps, rows, what);
        }
        let (rows, mut json) = (RowReader::new(&file, &Selection::default()), Vec::new());
        write_json_lines(rows.unwrap(), &mut json).unwrap();
        assert_eq!(str::from_utf8(&json).unwrap(), expected, "{what}");
    }
}

fn options(schema: &Schema, choices: [u8; 9]) -> WriteOptions {
    let [flags, codec, sizes @ .., encodings] = choices.map(usize::from);
    let [
        page_rows,
        page_size,
        dictionary_size,
        group_rows,
        group_size,
        statistics,
    ] = sizes;
    // Zero, the commonest byte, means no limit.
    let limit = |byte: usize, unit: usize| if byte == 0 { 1 << 20 } else { byte * unit };
    let levels = [
        StatisticsLevel::All,
        StatisticsLevel::Chunk,
        StatisticsLevel::None,
    ];
    let options = WriteOptions::new()
        // Most codecs are slow to set up, and have a target of their own.
        .compression(
            CODECS
                .get(codec)
                .unwrap_or(&CODECS[codec % 2])
                .parse()
                .unwrap(),
        )
        .page_version([PageVersion::V1, PageVersion::V2][flags % 2])
        .page_header_statistics(flags & 2 != 0)
        .checksums(flags & 4 != 0)
        .statistics(levels[statistics % 8 % 6 / 2])
        .page_rows(limit(page_rows, 1))
        .page_size(limit(page_size, 4))
        .dictionary_size(limit(dictionary_size, 4))
        .row_group_rows(limit(group_rows, 1))
        .row_group_size(limit(group_size, 64));
    schema.columns().iter().fold(options, |options, column| {
        let mut choices = encoding_choices();
        choices.retain(|choice| choice.suits(column));
        let encoding = choices[(encodings + column.index() * (flags >> 3)) % choices.len()];
        options.column(column.index(), ColumnOptions::new().encoding(encoding))
    })
}

fn seeds() -> Vec<Vec<u8>> {
    let bytes = vec(any::<u8>(), 0..1000);
    samples(bytes).take(100).collect()
}
