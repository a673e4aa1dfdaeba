//! The file of a case.

use parqodec::compression::Compressor;
use parqodec::format::{
    ColumnChunk, ColumnMetaData, CompressionCodec, FileMetaData, MAGIC, RowGroup, Thrift, Trailer,
};
use parqodec::schema::Column;
use parqodec::{Compression, Encoding, Error, Result, Schema, WriteOptions, Writer};

use super::node::descendants;
use super::pages::ChunkWriter;
use super::shredding::{row_groups, shred};
use super::{Case, Feature, spelling};

pub(super) fn write(case: &Case, schema: &Schema) -> Result<Vec<u8>> {
    let layout = &case.layout;
    let options = WriteOptions::new()
        .compression(Compression::UNCOMPRESSED)
        .encoding(Encoding::Plain)
        .page_rows(layout.page_rows.unwrap_or(usize::MAX))
        .page_size(usize::MAX);
    let mut writer = Writer::new(Vec::new(), schema.clone(), &options)?;
    let mut chunks = ChunkWriter {
        layout,
        twins: writer.column_writers(),
        compressor: Compressor::new(),
    };
    let nodes = descendants(&case.fields);
    for rows in row_groups(&case.rows, layout) {
        let leaves = nodes.iter().filter_map(|node| node.leaf());
        let columns = schema.columns().iter().zip(leaves);
        for ((column, leaf), entries) in columns.zip(shred(&case.fields, rows)) {
            writer.append(chunks.chunk(column, leaf.storage, &entries)?)?;
        }
    }
    // The library's writer rightly does neither of these.
    edit_footer(writer.finish()?, |footer| {
        if layout.has(Feature::ConvertedTypes) {
            spelling::remove_logical_types(&mut footer.schema);
        }
        if layout.has(Feature::EmptyRowGroups) {
            let empty = RowGroup {
                columns: schema.columns().iter().map(empty_chunk).collect(),
                ..RowGroup::default()
            };
            footer.row_groups.insert(footer.row_groups.len() / 2, empty);
        }
    })
}

fn empty_chunk(column: &Column) -> ColumnChunk {
    ColumnChunk {
        meta_data: Some(ColumnMetaData {
            r#type: column.physical_type().to_thrift(),
            path_in_schema: column.path().names().map(String::from).collect(),
            codec: CompressionCodec::UNCOMPRESSED,
            data_page_offset: MAGIC.len() as i64,
            ..ColumnMetaData::default()
        }),
        ..ColumnChunk::default()
    }
}

fn edit_footer(mut file: Vec<u8>, edit: impl FnOnce(&mut FileMetaData)) -> Result<Vec<u8>> {
    let (rest, trailer) =
        (file.split_last_chunk()).ok_or_else(|| Error::invalid_input("no trailer"))?;
    let mut trailer = Trailer::decode(*trailer).map_err(Error::invalid_input)?;
    let start = rest.len() - trailer.footer_length as usize;
    let (mut footer, _) = FileMetaData::decode(&rest[start..]).map_err(Error::invalid_input)?;
    edit(&mut footer);
    file.truncate(start);
    footer.encode(&mut file);
    trailer.footer_length = (file.len() - start) as u32;
    file.extend(trailer.encode());
    Ok(file)
}
