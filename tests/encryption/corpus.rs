//! The encrypted files of apache/parquet-testing, with the keys and values that it publishes.

use std::path::Path;

use parqodec::encryption::{Decryption, Key, KeyRequest, KeyRetriever};
use parqodec::{Batch, Bytes, Reader, Result, Value};
use parqodec_tools::verify::{VerifyOptions, verify};

use crate::sample::{contents, open};

/// The keys of 16 or 32 bytes, which the files name `kf` and `kc1` to `kc8`.
struct Published(usize);

impl KeyRetriever for Published {
    fn key(&self, request: &KeyRequest<'_>) -> Result<Option<Key>> {
        let digits = |first: usize| b"0123456789".iter().cycle().skip(first).copied();
        let bytes = match (request.column, request.metadata) {
            (None, _) => Vec::from_iter(digits(0).take(self.0)),
            (_, &[b'k', b'c', digit]) => {
                let last = if self.0 == 16 { digit - 1 } else { digit + 1 };
                Vec::from_iter(digits(1).take(self.0 - 1).chain([last]))
            }
            _ => return Ok(None),
        };
        Key::new(&bytes).map(Some)
    }
}

#[track_caller]
fn holds<'a>(reader: &Reader, column: usize, expected: impl Iterator<Item = Value<'a>>) {
    let mut batch = Batch::new();
    reader
        .column(column)
        .unwrap()
        .read(10_000, &mut batch)
        .unwrap();
    assert_eq!(
        Vec::from_iter(batch.values.as_ref().iter()),
        Vec::from_iter(expected)
    );
}

fn holds_fifty_rows(reader: &Reader) {
    let rows = || 0..50_i32;
    holds(reader, 0, rows().map(|row| Value::Boolean(row % 2 == 0)));
    holds(reader, 1, rows().map(Value::Int32));
    holds(
        reader,
        2,
        (0..100).map(|n| Value::Int64(n * 1_000_000_000_000)),
    );
    let int96 = |row: i32| [row, row + 1, row + 2].map(i32::to_le_bytes).concat();
    holds(
        reader,
        3,
        rows().map(|row| Value::Int96(int96(row).try_into().unwrap())),
    );
    holds(reader, 4, rows().map(|row| Value::Float(row as f32 * 1.1)));
    holds(
        reader,
        5,
        rows().map(|row| Value::Double(f64::from(row) * 1.111_111_1)),
    );
    let texts = Vec::from_iter(rows().step_by(2).map(|row| format!("parquet{row:03}")));
    holds(
        reader,
        6,
        texts.iter().map(|text| Value::Bytes(text.as_bytes())),
    );
    let fixed = Vec::from_iter(rows().map(|row| [row as u8; 10]));
    holds(reader, 7, fixed.iter().map(|bytes| Value::Bytes(bytes)));
}

fn holds_rows_with_filters(reader: &Reader) {
    let rows = || 0..2000_i32;
    holds(
        reader,
        0,
        rows().map(|row| Value::Double(f64::from(row) + 0.5)),
    );
    holds(reader, 1, rows().map(|row| Value::Float(row as f32 + 0.25)));
    holds(reader, 2, rows().map(Value::Int32));
    let texts = Vec::from_iter(rows().map(|row| format!("name_{row}")));
    holds(
        reader,
        3,
        texts.iter().map(|text| Value::Bytes(text.as_bytes())),
    );
    assert!(
        reader
            .chunk(0, 0)
            .unwrap()
            .bloom_filter_bytes()
            .unwrap()
            .is_some()
    );
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn the_files_with_published_keys_decrypt() {
    let data =
        Path::new(&std::env::var_os("PARQODEC_CORPUS").unwrap()).join("parquet-testing/data");
    let mut checked = 0;
    for (folder, size) in [(data.clone(), 16), (data.join("aes256"), 32)] {
        for path in folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            let name = path.file_name().unwrap().to_string_lossy();
            if !name.ends_with(".encrypted") || name.starts_with("external_key_material") {
                continue;
            }
            let mut decryption = Decryption::new(Published(size));
            if name.contains("_aad") {
                decryption = decryption.aad_prefix("tester");
            }
            let file = Bytes::from(std::fs::read(&path).unwrap());
            let mut options = VerifyOptions::default();
            options.decryption = Some(decryption.clone());
            let report = verify(file.clone(), &options).unwrap();
            assert!(report.is_valid(), "{}: {report}", path.display());

            let reader = open(&file, decryption).unwrap();
            assert!(reader.is_authenticated());
            contents(&reader).unwrap();
            match name.contains("bloom_filter") {
                true => holds_rows_with_filters(&reader),
                false => holds_fifty_rows(&reader),
            }
            checked += 1;
        }
    }
    assert_eq!(checked, 12);
}
