//! The Thrift in a region.

use std::ops::Range;

use parqodec::format::{
    BloomFilterHeader, ColumnChunk, ColumnIndex, ColumnMetaData, Content, FileCryptoMetaData,
    FileMetaData, Nodes, OffsetIndex, PageHeader, Step, StructDescription, Thrift,
};
use parqodec::pages::ThriftModule;
use parqodec::{Bytes, Error, Result};

use super::field::owner;
use super::{ByteMap, Field, Part, Region, lacks_key};

/// The size of the length that starts an encrypted module.
pub(super) const MODULE_LENGTH: u64 = 4;
/// After that and the nonce, each byte of ciphertext stands for one of the text.
const BEFORE_CIPHERTEXT: u64 = MODULE_LENGTH + 12;
/// The header of `ColumnMetaData`'s first field. A `ColumnChunk` cannot start with it.
const STARTS_METADATA: u8 = 0x15;

type Visit<'v> = &'v mut dyn FnMut(&Field<'_>) -> Result<()>;

/// An encoded struct, in plain text.
struct Text<'a> {
    description: &'static StructDescription,
    bytes: &'a [u8],
    offset: u64,
    /// The way to it, if it is inside another.
    path: &'a [Step],
    chunk: Option<(usize, usize)>,
}

impl ByteMap {
    /// Calls `visit` on each Thrift value in a region that is not [divided](Self::divide) further,
    /// starting with the struct itself. There are none in a region that lacks its key.
    ///
    /// Damaged Thrift gives an error after the values before it. A chunk's encrypted metadata is
    /// followed by its fields.
    pub fn for_each_field(
        &self,
        region: &Region,
        mut visit: impl FnMut(&Field<'_>) -> Result<()>,
    ) -> Result<()> {
        let (mut description, module) = match (region.part, region.page) {
            (Part::PageHeader, page) => {
                (PageHeader::DESCRIPTION, page.map(ThriftModule::PageHeader))
            }
            (Part::ColumnIndex, _) => (ColumnIndex::DESCRIPTION, Some(ThriftModule::ColumnIndex)),
            (Part::OffsetIndex, _) => (OffsetIndex::DESCRIPTION, Some(ThriftModule::OffsetIndex)),
            (Part::BloomFilterHeader, _) => (
                BloomFilterHeader::DESCRIPTION,
                Some(ThriftModule::BloomFilterHeader),
            ),
            (Part::MetadataCopy, _) => (ColumnChunk::DESCRIPTION, None),
            (Part::CryptoMetadata, _) => (FileCryptoMetaData::DESCRIPTION, None),
            (Part::Footer, _) => (FileMetaData::DESCRIPTION, None),
            _ => return Ok(()),
        };
        let (bytes, _reservation) = match (region.part, self.reader()) {
            (Part::Footer, Ok(reader)) => (reader.footer().bytes().clone(), None),
            (Part::Footer, Err(_)) if region.is_encrypted => return Ok(()),
            _ => {
                let (stored, reservation) = self.file.read(region.whole.clone())?;
                let text = match module.filter(|_| region.is_encrypted) {
                    Some(module) => {
                        self.decrypt(region.chunk, module, &stored, region.whole.start)?
                    }
                    None => Some(stored),
                };
                let Some(text) = text else { return Ok(()) };
                (text, Some(reservation))
            }
        };
        if region.part == Part::MetadataCopy && bytes.first() == Some(&STARTS_METADATA) {
            description = ColumnMetaData::DESCRIPTION;
        }
        let skipped = if region.is_encrypted {
            BEFORE_CIPHERTEXT
        } else {
            0
        };
        let text = Text {
            description,
            bytes: &bytes,
            offset: region.whole.start.saturating_add(skipped),
            path: &[],
            chunk: region.chunk,
        };
        self.walk(&text, &mut visit)
    }

    /// Calls `visit` on the innermost value of `region` that has the byte at `offset`, if one has.
    pub fn field_at(
        &self,
        region: &Region,
        offset: u64,
        mut visit: impl FnMut(&Field<'_>) -> Result<()>,
    ) -> Result<()> {
        // Only a later value can show that this one is not the innermost.
        let (mut numbers, mut innermost) = (0_u64.., None);
        // The second walk gives the same error.
        let _ = self.for_each_field(region, |field| {
            let number = numbers.next().filter(|_| field.bytes.contains(&offset));
            innermost = number.or(innermost);
            Ok(())
        });
        let mut numbers = 0_u64..;
        self.for_each_field(region, |field| match numbers.next() == innermost {
            true => visit(field),
            false => Ok(()),
        })
    }

    fn walk(&self, text: &Text<'_>, visit: Visit<'_>) -> Result<()> {
        let in_file = |position: usize| text.offset.saturating_add(position as u64);
        let (mut nodes, mut path) = (Nodes::new(text.description, text.bytes), text.path.to_vec());
        // A chunk whose metadata fails to decrypt does not hide the rest of the footer.
        let mut fault = None;
        while let Some(node) = nodes.next() {
            path.truncate(text.path.len());
            path.extend(nodes.path());
            let (row_group, column) = text
                .chunk
                .map_or_else(|| owner(&path), |at| Some(at).unzip());
            let node = node.map_err(|error| {
                let cause = format!("{}: {error}", text.description.name);
                let error = Error::corrupt(cause).at(in_file(error.offset()));
                match self.chunk(row_group.zip(column)) {
                    Some(chunk) => chunk.locate(error),
                    None => error,
                }
            })?;
            let field = Field {
                bytes: in_file(node.bytes.start)..in_file(node.bytes.end),
                size: node.size.map(|size| size as u64),
                path: &path,
                wire_type: node.wire_type,
                content: node.content,
                row_group,
                column,
            };
            visit(&field)?;

            let (Content::Binary(stored), None) = (node.content, text.chunk) else {
                continue;
            };
            let name = Some("encrypted_column_metadata");
            if !matches!(path.last(), Some(Step::Field { name: own, .. }) if *own == name) {
                continue;
            }
            let (chunk, start) = (
                row_group.zip(column),
                field.bytes.end.saturating_sub(stored.len() as u64),
            );
            match self.decrypt(chunk, ThriftModule::ColumnMetaData, stored, start) {
                Ok(Some(bytes)) => {
                    let inner = Text {
                        description: ColumnMetaData::DESCRIPTION,
                        bytes: &bytes,
                        offset: start.saturating_add(BEFORE_CIPHERTEXT),
                        path: &path,
                        chunk,
                    };
                    self.walk(&inner, visit)?;
                }
                Ok(None) => {}
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        fault.map_or(Ok(()), Err)
    }

    /// `None` without the key.
    fn decrypt(
        &self,
        chunk: Option<(usize, usize)>,
        module: ThriftModule,
        stored: &[u8],
        offset: u64,
    ) -> Result<Option<Bytes>> {
        let text = self.chunk(chunk).map(|chunk| chunk.decrypt(module, stored));
        match text.transpose() {
            Err(error) if lacks_key(&error) => Ok(None),
            text => text.map_err(|error| error.at(offset)),
        }
    }

    /// The size of the struct that `range` starts with, unless it is damaged.
    pub(super) fn struct_size(&self, range: Range<u64>) -> Result<Option<u64>> {
        Ok(self.measure(range)?.ok())
    }

    /// The size of the struct that `range` starts with, or else of its intact part.
    pub(super) fn measure(&self, range: Range<u64>) -> Result<Result<u64, u64>> {
        let mut guess = 1024_u64;
        loop {
            let end = range.start.saturating_add(guess).min(range.end);
            let (bytes, _reservation) = self.file.read(range.start..end)?;
            // Any declaration will do, since only names depend on it.
            let mut nodes = Nodes::new(PageHeader::DESCRIPTION, &bytes);
            match nodes.find_map(|node| node.err()) {
                None => return Ok(Ok(nodes.position() as u64)),
                Some(error) if error.is_truncated() && end < range.end => {
                    guess = guess.saturating_mul(8);
                }
                Some(_) => return Ok(Err(nodes.position() as u64)),
            }
        }
    }
}
