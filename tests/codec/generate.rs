//! Random schemas, rows and options.

use std::fmt;

use parqodec::schema::{Column, Field, LogicalType, PhysicalType, Repetition};
use parqodec::{Bytes, Encoding, EncodingChoice, PageVersion, Schema, WriteOptions, Writer};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::audit::{is_nan, key};
use crate::model::{Entry, Row, to_batch};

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

    pub(crate) fn bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.next() as u8).collect()
    }
}

/// Each physical type under each kind of order, with `@` for the name.
const LEAVES: &[&str] = &[
    "boolean @",
    "int32 @",
    "int32 @ (INTEGER(8,true))",
    "int32 @ (INTEGER(16,false))",
    "int32 @ (INTEGER(32,false))",
    "int32 @ (DATE)",
    "int32 @ (DECIMAL(9,2))",
    "int64 @",
    "int64 @ (INTEGER(64,false))",
    "int64 @ (TIMESTAMP(MICROS,true))",
    "int64 @ (TIMESTAMP(NANOS,false))",
    "int64 @ (DECIMAL(18,0))",
    "int96 @",
    "float @",
    "double @",
    "binary @",
    "binary @ (STRING)",
    "binary @ (ENUM)",
    "binary @ (DECIMAL(30,4))",
    "fixed_len_byte_array(1) @",
    "fixed_len_byte_array(21) @",
    "fixed_len_byte_array(2) @ (FLOAT16)",
    "fixed_len_byte_array(5) @ (DECIMAL(11,3))",
    "fixed_len_byte_array(16) @ (DECIMAL(38,10))",
    "fixed_len_byte_array(12) @ (INTERVAL)",
    "fixed_len_byte_array(16) @ (UUID)",
];

const REPETITIONS: &[&str] = &["required", "optional", "repeated"];

fn name_all(fields: Vec<String>) -> String {
    let named = fields.iter().enumerate();
    named
        .map(|(n, field)| field.replace('@', &format!("f{n}")))
        .collect()
}

fn field() -> impl Strategy<Value = String> {
    let leaf =
        (select(REPETITIONS), select(LEAVES)).prop_map(|(how, leaf)| format!("{how} {leaf}; "));
    leaf.prop_recursive(3, 8, 3, |inner| {
        let children = prop::collection::vec(inner.clone(), 1..4).prop_map(name_all);
        let single = inner.prop_map(|field| field.replacen("repeated", "optional", usize::from(field.starts_with("repeated"))));
        let outer = select(&REPETITIONS[..2]);
        prop_oneof![
            2 => (select(REPETITIONS), children).prop_map(|(how, children)| format!("{how} group @ {{ {children}}} ")),
            1 => (outer.clone(), single.clone()).prop_map(|(how, element)| {
                let element = element.replace('@', "element");
                format!("{how} group @ (LIST) {{ repeated group list {{ {element}}} }} ")
            }),
            1 => (outer, single).prop_map(|(how, value)| {
                let entry = format!("required binary key (STRING); {}", value.replace('@', "value"));
                format!("{how} group @ (MAP) {{ repeated group key_value {{ {entry}}} }} ")
            }),
        ]
    })
}

#[derive(Clone)]
pub(crate) struct Table {
    pub(crate) text: String,
    pub(crate) schema: Schema,
    pub(crate) columns: Vec<Vec<Row>>,
    seed: u64,
}

pub(crate) fn table() -> impl Strategy<Value = Table> {
    let fields = prop::collection::vec(field(), 1..4).prop_map(name_all);
    let rows = prop_oneof![1 => 0..4_usize, 8 => 4..100_usize, 1 => 100..700_usize];
    (fields, rows, any::<u64>()).prop_map(|(fields, rows, seed)| Table::new(&fields, rows, seed))
}

impl Table {
    pub(crate) fn new(fields: &str, rows: usize, seed: u64) -> Self {
        let text = format!("message m {{ {fields} }}");
        let schema: Schema = text.parse().unwrap();
        let mut random = Random(seed);
        let mut columns = vec![vec![Row::new(); rows]; schema.columns().len()];
        let absence = random.pick(&[0, 1, 3, 3, 7]);
        for row in 0..rows {
            let mut leaves = Vec::from_iter(columns.iter_mut().map(|rows| &mut rows[row]));
            shred(
                schema.fields(),
                Place::default(),
                absence,
                &mut random,
                &mut leaves,
            );
        }
        for (column, rows) in schema.columns().iter().zip(&mut columns) {
            fill(column, rows, &mut random);
        }
        Self {
            text,
            schema,
            columns,
            seed,
        }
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
        write!(
            f,
            "{} rows from seed {} of {}",
            self.rows(),
            self.seed,
            self.text
        )
    }
}

#[derive(Clone, Copy, Default)]
struct Place {
    repetition: u8,
    definition: u8,
    /// The repeated fields above.
    depth: u8,
}

fn count_leaves(field: &Field) -> usize {
    field
        .fields()
        .iter()
        .map(count_leaves)
        .sum::<usize>()
        .max(1)
}

/// Adds the levels of one random record. A field is absent `absence` times in 8.
fn shred(
    fields: &[Field],
    at: Place,
    absence: usize,
    random: &mut Random,
    mut leaves: &mut [&mut Row],
) {
    let entry = |at: Place| Entry {
        repetition: at.repetition,
        definition: at.definition,
        value: None,
    };
    for field in fields {
        let own = leaves.split_off_mut(..count_leaves(field)).unwrap();
        let count = match field.repetition() {
            Repetition::Required => 1,
            _ if random.below(8) < absence => 0,
            Repetition::Optional => 1,
            Repetition::Repeated => random.pick(&[1, 1, 2, 3]),
        };
        if count == 0 {
            own.iter_mut().for_each(|row| row.push(entry(at)));
        }
        let mut inner = at;
        inner.definition += u8::from(field.repetition() != Repetition::Required);
        inner.depth += u8::from(field.repetition() == Repetition::Repeated);
        for _ in 0..count {
            match field.is_group() {
                true => shred(field.fields(), inner, absence, random, own),
                false => own[0].push(entry(inner)),
            }
            inner.repetition = inner.depth;
        }
    }
}

/// Gives values to the entries that need one: few or many distinct ones, sometimes in order.
fn fill(column: &Column, rows: &mut [Row], random: &mut Random) {
    let entries = rows.iter_mut().flatten();
    let slots =
        Vec::from_iter(entries.filter(|entry| entry.definition == column.max_definition_level()));
    let (first, distinct) = (
        random.next() >> 1,
        random.pick(&[1, 2, 5, 40, usize::MAX >> 1]),
    );
    let mut draw = |_| value(column, &mut Random(first + random.below(distinct) as u64));
    let mut values = Vec::from_iter((0..slots.len()).map(&mut draw));
    let arrangement = random.below(4);
    if arrangement < 2 && !values.iter().any(|value| is_nan(column, value)) {
        values.sort_by(|a, b| key(column, a).partial_cmp(&key(column, b)).unwrap());
    }
    if arrangement == 0 {
        values.reverse();
    }
    for (slot, value) in slots.into_iter().zip(values) {
        slot.value = Some(value);
    }
}

fn value(column: &Column, random: &mut Random) -> Vec<u8> {
    use {LogicalType as L, PhysicalType as P};
    let wide = i128::from(random.next()) << 64 | i128::from(random.next());
    let number = match column.logical_type() {
        Some(&L::Decimal { precision, .. }) => (wide >> random.below(128)) % 10_i128.pow(precision),
        Some(&L::Integer { bits, signed: true }) => wide >> (128 - bits),
        Some(&L::Integer { bits, .. }) => wide & ((1 << bits) - 1),
        _ => random.pick(&[
            wide,
            wide >> 120,
            wide >> 110,
            i64::MIN.into(),
            i64::MAX.into(),
            i32::MIN.into(),
            i32::MAX.into(),
        ]),
    };
    let float = random.pick(&[
        0.0,
        -0.0,
        f64::NAN,
        -f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
        1.5,
        -1.5,
    ]);
    let is_special = random.below(4) == 0;
    let length = random.pick(&[0, 1, 3, 4, 8, 12, 13, 31, 64, 65, 90]);
    match (column.physical_type(), column.logical_type()) {
        (P::Boolean, _) => vec![wide as u8 & 1],
        (P::Int32, _) => (number as i32).to_le_bytes().into(),
        (P::Int64, _) => (number as i64).to_le_bytes().into(),
        (P::Int96, _) => random.bytes(12),
        (P::Float, _) if is_special => (float as f32).to_le_bytes().into(),
        (P::Float, _) => random.bytes(4),
        (P::Double, _) if is_special => float.to_le_bytes().into(),
        (P::Double, _) => random.bytes(8),
        (_, Some(L::Float16)) if is_special => vec![0, random.pick(&[0, 0x80, 0x7c, 0xfc, 0x7e])],
        (P::FixedLenByteArray(width), Some(L::Decimal { .. })) => {
            number.to_be_bytes()[16 - width..].into()
        }
        (P::FixedLenByteArray(width), _) => random.bytes(width),
        (P::ByteArray, Some(L::Decimal { .. })) => {
            let spare = (number ^ number >> 127).leading_zeros() as usize - 1;
            number.to_be_bytes()[(spare / 8).saturating_sub(random.below(3))..].into()
        }
        (P::ByteArray, _) if column.is_text() => {
            let letters = random.pick(&[
                &['a'][..],
                &['a', 'b'],
                &['\0', 'z', '\x7f', 'é', '\u{d7ff}', char::MAX],
            ]);
            String::from_iter((0..length).map(|_| random.pick(letters))).into()
        }
        (P::ByteArray, _) => (0..length)
            .map(|_| random.pick(&[0, 0x7f, 0x80, 0xff, 0xff]))
            .collect(),
    }
}

pub(crate) fn encoding_choices() -> Vec<EncodingChoice> {
    let fixed = Encoding::ALL.iter().chain(Encoding::PREVIEW);
    fixed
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
    encodings: u64,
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
        encodings: u64,
    ) -> Settings {
        Settings { codec, version, page_rows, page_size, dictionary_size, row_group_rows, header_statistics, encodings }
    }
}

impl Settings {
    pub(crate) fn encoding(&self, column: &Column) -> EncodingChoice {
        let mut choices = encoding_choices();
        choices.retain(|choice| choice.suits(column));
        Random(self.encodings ^ column.index() as u64).pick(&choices)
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
