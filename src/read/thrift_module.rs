use bytes::Bytes;

use super::Chunk;
use crate::Result;
use crate::encryption::Module;
use crate::error::invalid;

/// The kinds of Thrift struct that an encrypted chunk stores as modules of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ThriftModule {
    /// The `encrypted_column_metadata` of its entry in the footer.
    ColumnMetaData,
    /// The header of the page with this index, counting the dictionary page.
    PageHeader(usize),
    /// Its column index.
    ColumnIndex,
    /// Its offset index.
    OffsetIndex,
    /// The header of its Bloom filter.
    BloomFilterHeader,
}

impl Chunk {
    /// The Thrift in `stored`, which is one whole module of this encrypted chunk. Unlike the decoded
    /// struct, it has the unknown fields too.
    pub fn decrypt(&self, module: ThriftModule, stored: &[u8]) -> Result<Bytes> {
        let decrypt = || {
            let decryptor = self.decryptor()?;
            let decryptor = decryptor.ok_or_else(|| invalid!("the chunk is not encrypted"))?;
            let budget = self.reader.budget();
            let module = match module {
                ThriftModule::PageHeader(index) => return decryptor.header(index, stored, budget),
                ThriftModule::ColumnMetaData => Module::ColumnMetaData,
                ThriftModule::ColumnIndex => Module::ColumnIndex,
                ThriftModule::OffsetIndex => Module::OffsetIndex,
                ThriftModule::BloomFilterHeader => Module::BloomFilterHeader,
            };
            decryptor.modules.decrypt(module, stored, budget)
        };
        decrypt().map_err(|error| self.locate(error))
    }
}
