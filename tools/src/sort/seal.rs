//! Bytes as an encrypted Parquet file of one column, under a key that only this process ever has.

use std::io;

use parqodec::encryption::{Encryption, Key};
use parqodec::{
    Batch, BatchRef, Bytes, Compression, Encoding, ReadOptions, Reader, Result, Schema,
    StatisticsLevel, Values, WriteOptions, Writer,
};

#[derive(Debug)]
pub(super) struct Seal {
    schema: Schema,
    write: WriteOptions,
    read: ReadOptions,
}

impl Seal {
    pub(super) fn new() -> Result<Self> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let (encryption, mut read) = (Encryption::new(Key::new(&secret)?), ReadOptions::default());
        read.decryption = Some(encryption.decryption());
        let write = WriteOptions::new()
            .compression(Compression::UNCOMPRESSED)
            .encoding(Encoding::Plain)
            .statistics(StatisticsLevel::None)
            .checksums(false)
            .encryption(encryption);
        let schema = "message spill { required int64 words; }".parse()?;
        Ok(Self {
            schema,
            write,
            read,
        })
    }

    /// Pads `bytes` with zeros to whole words.
    pub(super) fn close(&self, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        let words = Vec::from_iter((bytes.as_chunks().0.iter().copied()).map(i64::from_ne_bytes));
        bytes.clear();
        let mut writer = Writer::new(bytes, self.schema.clone(), &self.write)?;
        writer.write_row_group(&[BatchRef::new(&words)])?;
        writer.finish()
    }

    pub(super) fn open(&self, file: Bytes) -> Result<Bytes> {
        let (reader, mut batch) = (Reader::new(file, self.read.clone())?, Batch::new());
        reader.column(0)?.read(reader.rows() as usize, &mut batch)?;
        match &batch.values {
            Values::Int64(words) => Ok(Bytes::copy_from_slice(bytemuck::cast_slice(words))),
            _ => Err(io::Error::from(io::ErrorKind::InvalidData).into()),
        }
    }
}
