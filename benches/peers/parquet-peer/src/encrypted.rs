//! The Arrow reader on an encrypted file. The crate's column reader cannot decrypt.

use std::hint::black_box;

use bytes::Bytes;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use parquet::encryption::decrypt::FileDecryptionProperties;

use crate::{Result, Strings};

fn open(
    file: &Bytes,
    key: Option<&[u8]>,
    batch_rows: usize,
    strings: Strings,
) -> Result<ParquetRecordBatchReader> {
    let mut options = strings.options();
    if let Some(key) = key {
        let keys = FileDecryptionProperties::builder(key.to_vec()).build()?;
        options = options.with_file_decryption_properties(keys);
    }
    let builder = ParquetRecordBatchReaderBuilder::try_new_with_options(file.clone(), options)?;
    builder.with_batch_size(batch_rows).build()
}

/// Opens `file` and decodes all of it into record batches. Returns the rows read.
pub fn read_encrypted(
    file: &Bytes,
    key: &[u8],
    batch_rows: usize,
    strings: Strings,
) -> Result<usize> {
    open(file, Some(key), batch_rows, strings)?
        .map(|batch| Ok(black_box(batch?).num_rows()))
        .sum()
}

/// Whether `file` has the record batches of `plain`.
pub fn decrypts_to(file: &Bytes, key: &[u8], plain: &Bytes) -> Result<bool> {
    let mut decrypted = open(file, Some(key), 8192, Strings::Offsets)?;
    for batch in open(plain, None, 8192, Strings::Offsets)? {
        if decrypted.next().transpose()? != Some(batch?) {
            return Ok(false);
        }
    }
    Ok(decrypted.next().is_none())
}
