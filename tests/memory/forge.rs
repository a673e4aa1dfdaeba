//! Files put together from raw pages, which no writer would make.

use parqodec::compression::Compressor;
use parqodec::format::*;
use parqodec::{Budget, Bytes, ReadOptions, Reader, Result, Schema};

pub(crate) const PLAIN: Encoding = Encoding::PLAIN;
pub(crate) const KEYS: Encoding = Encoding::RLE_DICTIONARY;

/// The pages of one chunk.
#[derive(Clone)]
pub(crate) struct Pages {
    codec: &'static str,
    bytes: Vec<u8>,
    entries: i64,
}

impl Pages {
    pub(crate) fn new(codec: &'static str) -> Self {
        Self {
            codec,
            bytes: Vec::new(),
            entries: 0,
        }
    }

    pub(crate) fn dictionary(self, num_values: i32, body: &[u8]) -> Self {
        let header = PageHeader {
            r#type: PageType::DICTIONARY_PAGE,
            dictionary_page_header: Some(DictionaryPageHeader {
                num_values,
                ..Default::default()
            }),
            ..Default::default()
        };
        self.page(header, body, |_, _| {})
    }

    pub(crate) fn data(self, entries: i32, encoding: Encoding, body: &[u8]) -> Self {
        self.edited_data(entries, encoding, body, |_, _| {})
    }

    /// `edit` gets the header and the compressed body.
    pub(crate) fn edited_data(
        mut self,
        num_values: i32,
        encoding: Encoding,
        body: &[u8],
        edit: impl FnOnce(&mut DataPageHeader, &mut Vec<u8>),
    ) -> Self {
        self.entries += i64::from(num_values);
        let header = PageHeader {
            data_page_header: Some(DataPageHeader {
                num_values,
                encoding,
                definition_level_encoding: Encoding::RLE,
                repetition_level_encoding: Encoding::RLE,
                statistics: None,
            }),
            ..Default::default()
        };
        self.page(header, body, |header, stored| {
            edit(header.data_page_header.as_mut().unwrap(), stored)
        })
    }

    fn page(
        mut self,
        mut header: PageHeader,
        body: &[u8],
        edit: impl FnOnce(&mut PageHeader, &mut Vec<u8>),
    ) -> Self {
        let mut compressor = Compressor::new();
        let mut stored = compressor
            .compress(self.codec.parse().unwrap(), body)
            .unwrap()
            .to_vec();
        edit(&mut header, &mut stored);
        header.uncompressed_page_size = body.len() as i32;
        header.compressed_page_size = stored.len() as i32;
        header.encode(&mut self.bytes);
        self.bytes.extend(stored);
        self
    }
}

pub(crate) struct Forged {
    pub(crate) data: Vec<u8>,
    pub(crate) footer: FileMetaData,
}

impl Forged {
    /// Every column of every row group gets a copy of `pages`.
    pub(crate) fn new(fields: &str, groups: usize, num_rows: i64, pages: &Pages) -> Self {
        let schema: Schema = format!("message m {{ {fields} }}").parse().unwrap();
        let codecs = ["none", "snappy", "gzip", "lzo", "brotli", "", "zstd", "lz4"];
        let codec = codecs.iter().position(|&name| name == pages.codec).unwrap();
        let (mut data, mut footer) = (MAGIC.to_vec(), FileMetaData::default());
        footer.schema = schema.to_elements();
        footer.column_orders = Some(vec![ColumnOrder::TypeOrder; schema.columns().len()]);
        for _ in 0..groups {
            let mut group = RowGroup {
                num_rows,
                ..Default::default()
            };
            for column in schema.columns() {
                let meta_data = Some(ColumnMetaData {
                    r#type: column.physical_type().to_thrift(),
                    codec: CompressionCodec(codec as i32),
                    num_values: pages.entries,
                    total_compressed_size: pages.bytes.len() as i64,
                    data_page_offset: data.len() as i64,
                    ..Default::default()
                });
                data.extend(&pages.bytes);
                group.columns.push(ColumnChunk {
                    meta_data,
                    ..Default::default()
                });
            }
            footer.row_groups.push(group);
        }
        Self { data, footer }
    }

    /// One row with one number.
    pub(crate) fn tiny() -> Self {
        Self::new(
            "required int32 n;",
            1,
            1,
            &Pages::new("none").data(1, PLAIN, &[0; 4]),
        )
    }

    pub(crate) fn chunk(&mut self) -> &mut ColumnChunk {
        &mut self.footer.row_groups[0].columns[0]
    }

    pub(crate) fn metadata(&mut self) -> &mut ColumnMetaData {
        self.chunk().meta_data.as_mut().unwrap()
    }

    /// Appends `index` to the data, and returns its offset and length.
    pub(crate) fn append(&mut self, index: &impl Thrift) -> (Option<i64>, Option<i32>) {
        let start = self.data.len();
        index.encode(&mut self.data);
        (Some(start as i64), Some((self.data.len() - start) as i32))
    }

    pub(crate) fn with(mut self, edit: impl FnOnce(&mut Self)) -> Self {
        edit(&mut self);
        self
    }

    pub(crate) fn bytes(&self) -> Bytes {
        let mut file = self.data.clone();
        self.footer.encode(&mut file);
        let footer_length = (file.len() - self.data.len()) as u32;
        file.extend(
            Trailer {
                footer_length,
                encrypted: false,
            }
            .encode(),
        );
        file.into()
    }

    pub(crate) fn open(&self) -> Result<Reader> {
        Reader::from_bytes(self.bytes())
    }
}

/// Copies what is read, as a file does.
struct Copying(Bytes);

impl parqodec::Source for Copying {
    fn size(&self) -> std::io::Result<u64> {
        self.0.size()
    }

    fn read(&self, range: std::ops::Range<u64>, mut buffer: Vec<u8>) -> std::io::Result<Bytes> {
        let bytes = self.0.read(range, Vec::new())?;
        buffer.clear();
        buffer.reserve_exact(bytes.len());
        buffer.extend_from_slice(&bytes);
        Ok(buffer.into())
    }
}

pub(crate) fn open_in(bytes: &Bytes, budget: &Budget) -> Result<Reader> {
    let mut options = ReadOptions::default();
    options.memory = budget.clone();
    Reader::new(Copying(bytes.clone()), options)
}

pub(crate) fn columns(count: usize, field: &str) -> String {
    (0..count).map(|n| format!("{field} c{n};")).collect()
}

pub(crate) fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

/// Levels in runs of `(level, length)`, behind their length.
pub(crate) fn levels(runs: &[(u8, i32)]) -> Vec<u8> {
    let run = |&(level, length): &(u8, i32)| [varint((length as u64) << 1), vec![level]].concat();
    let runs: Vec<_> = runs.iter().flat_map(run).collect();
    [&(runs.len() as u32).to_le_bytes()[..], &runs].concat()
}

/// `count` keys of 0, which take no bits.
pub(crate) fn zero_keys(count: i32) -> Vec<u8> {
    [vec![0], varint((count as u64) << 1)].concat()
}

/// `count` numbers from `first` on, `step` apart, in one miniblock whose deltas take no bits.
pub(crate) fn deltas(count: i32, first: u64, step: u64) -> Vec<u8> {
    let header = [1 << 31, 1, count as u64, first << 1];
    let block = [step << 1, 0].into_iter().filter(|_| count > 1);
    header.into_iter().chain(block).flat_map(varint).collect()
}
