//! A file of one row group, taken apart so that a test can spoil one thing in it.

use parqodec::format::{
    ColumnChunk, ColumnIndex, ColumnMetaData, DataPageHeader, FileMetaData, MAGIC, OffsetIndex,
    PageHeader, RowGroup, SchemaElement, Statistics, Thrift,
};
use parqodec::{
    BatchRef, ByteArrays, ColumnOptions, Compression, Encoding, EncodingChoice, Reader,
    WriteOptions, Writer,
};

/// The columns of the sample.
pub(crate) const NUMBER: usize = 0;
pub(crate) const TEXT: usize = 1;
pub(crate) const FLOAT: usize = 2;
pub(crate) const FIRST: usize = 3;
pub(crate) const SECOND: usize = 4;

const SCHEMA: &str = "message m {
    required int32 number;
    optional binary text (STRING);
    required double float;
    optional group pairs (LIST) {
        repeated group list {
            required group element { required int32 first; optional int32 second; }
        }
    }
}";

/// Pages of three rows, whose bodies can be edited.
pub(crate) fn options() -> WriteOptions {
    let options = WriteOptions::new()
        .compression(Compression::UNCOMPRESSED)
        .checksums(false);
    options
        .encoding(Encoding::Plain)
        .page_rows(3)
        .page_header_statistics(true)
}

/// Six rows. Only the text has a dictionary.
pub(crate) fn sample(options: WriteOptions) -> Vec<u8> {
    let texts = ByteArrays::from_strs(["b", "a", "b", "cc", "cc"]).unwrap();
    let repetition = [0, 1, 0, 0, 0, 0, 0, 1];
    let batches = [
        BatchRef::new(&[1, 2, 3, 4, 5, 600]),
        BatchRef::new(&texts).with_definition(&[1, 1, 0, 1, 1, 1]),
        BatchRef::new(&[0.0, 1.5, f64::NAN, 2.0, 3.0, 4.0]),
        BatchRef::new(&[6, 5, 4, 3, 2, 1])
            .with_repetition(&repetition)
            .with_definition(&[2, 2, 1, 0, 2, 2, 2, 2]),
        BatchRef::new(&[7, 7, 7, 7, 7])
            .with_repetition(&repetition)
            .with_definition(&[3, 2, 1, 0, 3, 3, 3, 3]),
    ];
    let keyed = ColumnOptions::new().encoding(EncodingChoice::Dictionary);
    write(SCHEMA, &options.column("text", keyed), &batches)
}

pub(crate) fn write(schema: &str, options: &WriteOptions, batches: &[BatchRef<'_>]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), schema.parse().unwrap(), options).unwrap();
    writer.write(batches).unwrap();
    writer.finish().unwrap()
}

pub(crate) struct Draft {
    pub(crate) footer: FileMetaData,
    pub(crate) chunks: Vec<Parts>,
    /// The magic number and the pages.
    pub(crate) data: Vec<u8>,
    /// The last edit, of the whole file.
    pub(crate) spoil: fn(&mut Vec<u8>),
}

pub(crate) struct Parts {
    pub(crate) pages: Vec<(PageHeader, Vec<u8>)>,
    pub(crate) columns: Option<ColumnIndex>,
    pub(crate) offsets: Option<OffsetIndex>,
}

impl Draft {
    pub(crate) fn of(file: Vec<u8>) -> Self {
        let reader = Reader::from_bytes(file).unwrap();
        let parts = |column: usize| {
            let chunk = reader.chunk(0, column).unwrap();
            let pages = chunk.pages().unwrap().map(Result::unwrap);
            Parts {
                pages: pages
                    .map(|page| (page.header, page.body.to_vec()))
                    .collect(),
                columns: chunk.column_index().unwrap(),
                offsets: chunk.offset_index().unwrap(),
            }
        };
        let mut draft = Self {
            footer: FileMetaData::decode(reader.footer().bytes()).unwrap().0,
            chunks: (0..reader.schema().columns().len()).map(parts).collect(),
            data: Vec::new(),
            spoil: |_| {},
        };
        draft.lay_out();
        draft
    }

    /// One column, in the manner of the sample.
    pub(crate) fn single(field: &str, batch: BatchRef<'_>) -> Self {
        Self::of(write(
            &format!("message m {{ {field} }}"),
            &options(),
            &[batch],
        ))
    }

    /// Writes the pages, and makes all offsets and sizes agree with them.
    pub(crate) fn lay_out(&mut self) {
        self.data = MAGIC.to_vec();
        let group = &mut self.footer.row_groups[0];
        group.total_byte_size = 0;
        for (parts, entry) in self.chunks.iter_mut().zip(&mut group.columns) {
            let (metadata, start) = (entry.meta_data.as_mut().unwrap(), self.data.len() as i64);
            let mut locations = parts
                .offsets
                .iter_mut()
                .flat_map(|index| &mut index.page_locations);
            (metadata.dictionary_page_offset, metadata.data_page_offset) = (None, 0);
            let mut gain = 0;
            for (header, body) in &mut parts.pages {
                let offset = self.data.len() as i64;
                header.uncompressed_page_size += body.len() as i32 - header.compressed_page_size;
                header.compressed_page_size = body.len() as i32;
                gain += i64::from(header.uncompressed_page_size - header.compressed_page_size);
                header.encode(&mut self.data);
                self.data.extend(&*body);
                if header.dictionary_page_header.is_some() {
                    metadata.dictionary_page_offset.get_or_insert(offset);
                    continue;
                }
                if metadata.data_page_offset == 0 {
                    metadata.data_page_offset = offset;
                }
                if let Some(location) = locations.next() {
                    location.offset = offset;
                    location.compressed_page_size = (self.data.len() as i64 - offset) as i32;
                }
            }
            metadata.total_compressed_size = self.data.len() as i64 - start;
            metadata.total_uncompressed_size = metadata.total_compressed_size + gain;
            group.total_byte_size += metadata.total_uncompressed_size;
        }
        group.total_compressed_size = Some(self.data.len() as i64 - 4);
    }

    pub(crate) fn edit_page(
        &mut self,
        column: usize,
        page: usize,
        edit: impl FnOnce(&mut PageHeader, &mut Vec<u8>),
    ) {
        let (header, body) = &mut self.chunks[column].pages[page];
        edit(header, body);
        self.lay_out();
    }

    pub(crate) fn edit_v1(
        &mut self,
        column: usize,
        page: usize,
        edit: impl FnOnce(&mut DataPageHeader),
    ) {
        self.edit_page(column, page, |header, _| {
            edit(header.data_page_header.as_mut().unwrap())
        });
    }

    /// Leaves no statistics that an edit of the pages could contradict.
    pub(crate) fn strip(&mut self) -> &mut Self {
        for column in 0..self.chunks.len() {
            let metadata = self.metadata(column);
            (
                metadata.statistics,
                metadata.size_statistics,
                metadata.encoding_stats,
            ) = (None, None, None);
            let parts = &mut self.chunks[column];
            (parts.columns, parts.offsets) = (None, None);
            for (header, _) in &mut parts.pages {
                header
                    .data_page_header
                    .iter_mut()
                    .for_each(|v1| v1.statistics = None);
                header
                    .data_page_header_v2
                    .iter_mut()
                    .for_each(|v2| v2.statistics = None);
            }
        }
        self.lay_out();
        self
    }

    pub(crate) fn element(&mut self, name: &str) -> &mut SchemaElement {
        self.footer
            .schema
            .iter_mut()
            .find(|element| element.name == name)
            .unwrap()
    }

    pub(crate) fn group(&mut self) -> &mut RowGroup {
        &mut self.footer.row_groups[0]
    }

    pub(crate) fn entry(&mut self, column: usize) -> &mut ColumnChunk {
        &mut self.group().columns[column]
    }

    pub(crate) fn metadata(&mut self, column: usize) -> &mut ColumnMetaData {
        self.entry(column).meta_data.as_mut().unwrap()
    }

    pub(crate) fn statistics(&mut self, column: usize) -> &mut Statistics {
        self.metadata(column).statistics.get_or_insert_default()
    }

    pub(crate) fn columns(&mut self, column: usize) -> &mut ColumnIndex {
        self.chunks[column].columns.as_mut().unwrap()
    }

    pub(crate) fn offsets(&mut self, column: usize) -> &mut OffsetIndex {
        self.chunks[column].offsets.as_mut().unwrap()
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        fn append(index: Option<&impl Thrift>, file: &mut Vec<u8>) -> (Option<i64>, Option<i32>) {
            let start = file.len();
            index.inspect(|index| index.encode(file));
            index
                .map(|_| (start as i64, (file.len() - start) as i32))
                .unzip()
        }
        let mut file = self.data;
        let entries = self
            .footer
            .row_groups
            .iter_mut()
            .flat_map(|group| &mut group.columns);
        for (parts, entry) in self.chunks.iter().zip(entries) {
            (entry.column_index_offset, entry.column_index_length) =
                append(parts.columns.as_ref(), &mut file);
            (entry.offset_index_offset, entry.offset_index_length) =
                append(parts.offsets.as_ref(), &mut file);
        }
        let (_, length) = append(Some(&self.footer), &mut file);
        file.extend(length.unwrap().to_le_bytes());
        file.extend(MAGIC);
        (self.spoil)(&mut file);
        file
    }
}
