//! Tables from the public generator, and random options for writing them.

use std::fmt;

use parqodec::schema::Column;
use parqodec::{Batch, Bytes, Encoding, EncodingChoice, PageVersion, Schema, WriteOptions, Writer};
use parqodec_tools::generate::{Features, Generator};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};

use crate::model::{Row, schema, to_batch, to_rows};

pub(crate) fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 500,
        ..ProptestConfig::default()
    }
}

/// SplitMix64.
#[derive(Clone, Debug)]
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub(crate) fn below(&mut self, end: usize) -> usize {
        (self.next() % end as u64) as usize
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// Bytes that do not compress.
pub(crate) fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    TestRng::deterministic_rng(RngAlgorithm::XorShift).fill_bytes(&mut bytes);
    bytes
}

/// A schema with its rows, for our writer and the peer's to lay out.
#[derive(Clone)]
pub(crate) struct Table {
    pub(crate) schema: Schema,
    pub(crate) columns: Vec<Vec<Row>>,
}

pub(crate) fn table() -> impl Strategy<Value = Table> {
    // The audit orders decimals as `i128`, and the peer parses the schema's text.
    let left_out = "decimal-wide+odd-names+geometry+geography+variant+file+unknown+map-key-value-inner+map-key-value-outer";
    let favoured = "columns+optional+struct+list+nested+non-finite+padded-decimals+string";
    let generator = Generator::new()
        .only(Features::ALL - left_out.parse::<Features>().unwrap())
        .favouring(favoured.parse().unwrap());
    (generator.strategy())
        .prop_map(|case| Table::of(case.schema().unwrap(), &case.batches().unwrap()))
}

impl Table {
    pub(crate) fn new(fields: &str, rows: usize, seed: u64) -> Self {
        let schema = schema(fields);
        let batches = Generator::new().batches(&schema, rows, seed).unwrap();
        Self::of(schema, &batches)
    }

    fn of(schema: Schema, batches: &[Batch]) -> Self {
        let columns = schema.columns().iter().zip(batches);
        let columns = columns
            .map(|(column, batch)| to_rows(column, batch))
            .collect();
        Self { schema, columns }
    }

    pub(crate) fn rows(&self) -> usize {
        self.columns[0].len()
    }

    /// Writes the rows in two calls.
    pub(crate) fn write(&self, options: &WriteOptions) -> Bytes {
        let mut writer = Writer::new(Vec::new(), self.schema.clone(), options).unwrap();
        for part in [0..self.rows() / 3, self.rows() / 3..self.rows()] {
            let columns = self.schema.columns().iter().zip(&self.columns);
            let batches =
                Vec::from_iter(columns.map(|(column, rows)| to_batch(column, &rows[part.clone()])));
            writer
                .write(&Vec::from_iter(batches.iter().map(Into::into)))
                .unwrap();
        }
        writer.finish().unwrap().into()
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{:?}", self.schema, self.columns)
    }
}

pub(crate) fn encoding_choices() -> Vec<EncodingChoice> {
    Encoding::ALL
        .iter()
        .map(|&encoding| encoding.into())
        .chain([
            EncodingChoice::Default,
            EncodingChoice::Auto,
            EncodingChoice::Dictionary,
        ])
        .collect()
}

pub(crate) const CODECS: &[&str] = &["none", "snappy", "gzip", "zstd", "lz4", "brotli"];

/// Settings that both writers have.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) codec: &'static str,
    pub(crate) version: PageVersion,
    pub(crate) page_rows: usize,
    pub(crate) page_size: usize,
    pub(crate) dictionary_size: usize,
    pub(crate) row_group_rows: usize,
    pub(crate) header_statistics: bool,
    encodings: [Index; 7],
}

prop_compose! {
    pub(crate) fn settings()(
        codec in prop_oneof![select(&CODECS[..2]), select(CODECS)],
        version in select(&[PageVersion::V1, PageVersion::V2][..]),
        page_rows in select(&[20_000, 33, 8, 3][..]),
        page_size in select(&[1 << 20, 1000, 60][..]),
        dictionary_size in select(&[1 << 20, 200, 10][..]),
        row_group_rows in select(&[10_000, 64, 17][..]),
        header_statistics: bool,
        encodings: [Index; 7],
    ) -> Settings {
        Settings { codec, version, page_rows, page_size, dictionary_size, row_group_rows, header_statistics, encodings }
    }
}

impl Settings {
    pub(crate) fn encoding(&self, column: &Column) -> EncodingChoice {
        let mut choices = encoding_choices();
        choices.retain(|choice| choice.suits(column));
        *self.encodings[column.index() % self.encodings.len()].get(&choices)
    }

    pub(crate) fn options(&self, schema: &Schema) -> WriteOptions {
        let options = WriteOptions::new()
            .compression(self.codec.parse().unwrap())
            .page_version(self.version)
            .page_rows(self.page_rows)
            .page_size(self.page_size)
            .dictionary_size(self.dictionary_size)
            .row_group_rows(self.row_group_rows)
            .page_header_statistics(self.header_statistics);
        schema.columns().iter().fold(options, |options, column| {
            let own = parqodec::ColumnOptions::new().encoding(self.encoding(column));
            options.column(column.index(), own)
        })
    }
}
