//! ALP columns of many vectors, against the `parquet` crate.

use parqodec::{Bytes, Encoding, EncodingChoice, ErrorKind, format};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};
use parquet::basic;
use parquet::file::properties::WriterProperties;

use crate::model::{
    assemble, assert_columns, check_steps, data_pages, first_chunk, open, page_encoding, read,
    uncompressed, without_checksums, write_stored,
};
use crate::peer;

/// Makes a value of its row and a random fraction.
type Shape = fn(f64, f64) -> f64;

const SHAPES: [(&str, Shape); 6] = [
    ("prices", |_, random| (random * 1e5).round() / 100.0),
    ("drift", |row, random| {
        (48e6 + row + 50.0 * random).round() / 1e6
    }),
    (
        "gaps",
        |row, random| if random < 0.03 { f64::NAN } else { -row / 10.0 },
    ),
    ("more digits", |row, random| {
        let power = [1.0, 1e2, 1e4, 1e1][row as usize / 2500 % 4];
        (random * 100.0 * power).round() / power
    }),
    ("random", |_, random| random),
    ("any size", |_, random| (160.0 * random - 80.0).exp()),
];

/// The values of `shape` as a FLOAT and as a DOUBLE field, in their PLAIN bytes.
fn columns(shape: Shape) -> [(&'static str, Vec<Vec<u8>>); 2] {
    let values = (0..10_000).scan(1_u64, |state, row| {
        *state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        Some(shape(
            row.into(),
            (*state >> 11) as f64 / (1_u64 << 53) as f64,
        ))
    });
    let floats = values.clone().map(|n| (n as f32).to_le_bytes().into());
    let doubles = values.map(|n| n.to_le_bytes().into());
    [
        ("required float x;", floats.collect()),
        ("required double x;", doubles.collect()),
    ]
}

fn encodings(file: &Bytes) -> Vec<format::Encoding> {
    Vec::from_iter(data_pages(&first_chunk(file)).iter().map(page_encoding))
}

#[test]
fn each_reads_the_other_and_our_pages_are_no_larger() {
    let mut larger = Vec::new();
    for (name, shape) in SHAPES {
        for (field, values) in columns(shape) {
            let ours = write_stored(field, &uncompressed().encoding(Encoding::Alp), &values);
            let rows = [assemble(0, &[], &[], values)];
            let properties = WriterProperties::builder()
                .set_dictionary_enabled(false)
                .set_encoding(basic::Encoding::ALP);
            let schema = format!("message m {{ {field} }}");
            let theirs = peer::write(&schema, properties.build(), &rows, usize::MAX / 2);
            assert_columns(&peer::read(&ours).unwrap(), &rows, name);
            check_steps(
                open(&theirs).column(0).unwrap(),
                &[3000, 1500, 7],
                &rows[0],
                name,
            );

            let [ours, theirs] = [ours, theirs].map(|file| {
                assert_eq!(encodings(&file), [format::Encoding::ALP]);
                data_pages(&first_chunk(&file))[0]
                    .header
                    .uncompressed_page_size
            });
            println!("{name}, {field} {ours} and {theirs} bytes");
            if ours > theirs {
                larger.push((name, field));
            }
        }
    }
    assert_eq!(larger, []);
}

#[test]
fn it_is_written_only_on_request() {
    for (field, values) in columns(SHAPES[0].1) {
        for choice in [EncodingChoice::Default, EncodingChoice::Auto] {
            let file = write_stored(field, &uncompressed().encoding(choice), &values);
            assert!(!encodings(&file).contains(&format::Encoding::ALP));
        }
    }
}

#[test]
fn a_wrong_count_is_found_before_the_first_value() {
    let options = uncompressed().encoding(Encoding::Alp);
    let values = [2.5_f64.to_le_bytes(); 77];
    let mut file = write_stored("required double x;", &options, values).to_vec();
    let header = file
        .windows(7)
        .position(|bytes| bytes == [0, 0, 10, 77, 0, 0, 0]);
    file[header.unwrap() + 3] = 78;
    let file = parqodec::Reader::new(Bytes::from(file), without_checksums()).unwrap();
    let error = read(file.column(0).unwrap(), 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Corrupt);
    let message = error.to_string();
    assert!(
        message.contains("expected 77 ALP values, found 78"),
        "{message}"
    );
    assert!(
        message.contains("column x") && message.contains("page 0"),
        "{message}"
    );
}

#[test]
fn an_unknown_mode_is_unsupported() {
    let options = uncompressed().encoding(Encoding::Alp).checksums(false);
    let values = [2.5_f64.to_le_bytes(); 77];
    let mut file = write_stored("required double x;", &options, values).to_vec();
    let header = (file.windows(7)).position(|bytes| bytes == [0, 0, 10, 77, 0, 0, 0]);
    file[header.unwrap()] = 1;
    let error = read(open(&file.into()).column(0).unwrap(), 1).unwrap_err();
    assert_eq!(
        (error.kind(), error.cause()),
        (
            ErrorKind::Unsupported,
            "ALP compression mode 1 is not supported"
        )
    );
}

#[test]
fn reencoding_keeps_it() {
    let mut options = RewriteOptions::default();
    (options.reencode, options.page_rows) = (true, Some(6000));
    for (field, values) in columns(SHAPES[0].1) {
        let file = write_stored(field, &uncompressed().encoding(Encoding::Alp), &values);
        let copy = rewrite(&open(&file), Vec::new(), &options)
            .unwrap()
            .sink
            .into();
        assert_eq!(encodings(&copy), [format::Encoding::ALP; 2]);
        let rows = [assemble(0, &[], &[], values)];
        assert_columns(&peer::read(&copy).unwrap(), &rows, field);
    }
}
