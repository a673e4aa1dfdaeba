//! The footer of a summary file, put together from the bytes of other footers.

use std::borrow::Cow;

use crate::error::Result;
use crate::thrift::{Reader, Thrift, Value, WireType, binary, list_header};
use crate::{Allow, ColumnChunk, FileMetaData, FlatChunk, FlatRowGroup, Footer, RowGroup};

/// Field headers: the distance from the last id, and the type.
const NEXT_BINARY: u8 = 0x10 | WireType::Binary as u8;
const NEXT_I64: u8 = 0x10 | WireType::I64 as u8;
const NEXT_LIST: u8 = 0x10 | WireType::List as u8;
const SECOND_I64: u8 = 0x20 | WireType::I64 as u8;

/// The row groups of many files, each chunk with its file's path. Chunks are copied, not decoded.
///
/// ```
/// use parqodec_format::*;
///
/// let group = RowGroup { columns: vec![ColumnChunk::default(); 2], num_rows: 5, ..Default::default() };
/// let mut bytes = Vec::new();
/// FileMetaData { row_groups: vec![group], ..Default::default() }.encode(&mut bytes);
/// let part = Footer::decode(bytes.into())?;
///
/// let mut joined = JoinedFooter::default();
/// joined.add(&part, "a.parquet")?;
/// joined.add(&part, "b.parquet")?;
/// let (summary, _) = FileMetaData::decode(&joined.encode(FileMetaData::default()).concat())?;
/// assert_eq!(summary.num_rows, 10);
/// assert_eq!(summary.row_groups[1].columns[1].file_path.as_deref(), Some("b.parquet"));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct JoinedFooter {
    /// Encoded, and apart so that none is moved again.
    row_groups: Vec<Vec<u8>>,
    rows: i64,
}

impl JoinedFooter {
    /// Adds the row groups of `footer`, which is that of the file at `file_path`.
    pub fn add(&mut self, footer: &Footer, file_path: &str) -> Result<()> {
        let mut path = vec![NEXT_BINARY];
        binary(&mut path, file_path.as_bytes());
        path.push(NEXT_I64);
        for group in &footer.row_groups {
            let mut out = Vec::with_capacity(size_hint(group, path.len()));
            out.push(NEXT_LIST);
            list_header(&mut out, group.columns.len(), WireType::Struct);
            for (index, chunk) in group.columns.iter().enumerate() {
                let end = match group.columns.get(index.saturating_add(1)) {
                    Some(next) => next.position(),
                    None => {
                        let mut reader = Reader::new(footer.bytes(), chunk.position(), &ALLOW);
                        ColumnChunk::check(&mut reader, WireType::Struct)?;
                        reader.position()
                    }
                };
                if let Some([SECOND_I64, rest @ ..]) = footer.bytes().get(chunk.position()..end) {
                    out.extend_from_slice(&path);
                    out.extend_from_slice(rest);
                } else {
                    let mut decoded = footer.column_chunk(chunk)?;
                    decoded.file_path = Some(file_path.to_owned());
                    decoded.encode(&mut out);
                }
            }
            let (start, others) = (out.len(), without_chunks(group));
            others.encode(&mut out);
            // Its empty list of chunks.
            out.drain(start..start.saturating_add(2));
            self.push(out, group.num_rows);
        }
        Ok(())
    }

    /// Adds a row group as it is.
    pub fn add_row_group(&mut self, group: &RowGroup) {
        let mut out = Vec::new();
        group.encode(&mut out);
        self.push(out, group.num_rows);
    }

    /// Adds the row groups of `other`.
    pub fn append(&mut self, other: Self) {
        self.row_groups.extend(other.row_groups);
        self.rows = self.rows.saturating_add(other.rows);
    }

    fn push(&mut self, group: Vec<u8>, rows: i64) {
        self.row_groups.push(group);
        self.rows = self.rows.saturating_add(rows);
    }

    /// The pieces of the encoded `footer`, with these row groups and their rows in place of its own.
    pub fn encode(&self, mut footer: FileMetaData) -> Vec<Cow<'_, [u8]>> {
        (footer.num_rows, footer.row_groups) = (self.rows, Vec::new());
        let (mut head, mut tail) = (Vec::new(), Vec::new());
        footer.encode(&mut tail);
        let required = FileMetaData {
            version: footer.version,
            schema: footer.schema,
            num_rows: footer.num_rows,
            ..FileMetaData::default()
        };
        required.encode(&mut head);
        // It ends with the header of the empty list, and a stop.
        head.pop();
        tail.drain(..head.len());
        head.pop();
        list_header(&mut head, self.row_groups.len(), WireType::Struct);
        let groups = self.row_groups.iter().map(Cow::from);
        Vec::from_iter([head.into()].into_iter().chain(groups).chain([tail.into()]))
    }
}

const ALLOW: Allow<'static> = &|_| true;

/// Room for the chunks, unless the last is unusually large.
fn size_hint(group: &FlatRowGroup, path: usize) -> usize {
    let position = |chunk: Option<&FlatChunk>| chunk.map_or(0, FlatChunk::position);
    let most = position(group.columns.last()).saturating_sub(position(group.columns.first()));
    let paths = group.columns.len().saturating_mul(path);
    most.saturating_add(paths).saturating_add(192)
}

fn without_chunks(group: &FlatRowGroup) -> RowGroup {
    RowGroup {
        columns: Vec::new(),
        total_byte_size: group.total_byte_size,
        num_rows: group.num_rows,
        sorting_columns: group.sorting_columns.clone(),
        file_offset: group.file_offset,
        total_compressed_size: group.total_compressed_size,
        ordinal: group.ordinal,
    }
}
