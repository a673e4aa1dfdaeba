use std::io;

use parqodec::format::KeyValue;
use parqodec::{Chunk, Reader};

use super::facts::{self, ChunkFacts, Sizes};
use crate::output::Stdout;
use crate::print::Object;

pub(super) fn print(
    reader: &Reader,
    columns: &[usize],
    row_groups: &[usize],
    out: &mut Stdout,
) -> io::Result<()> {
    let mut object = Object::new();
    add_file(&mut object, reader).print(out)?;
    for &index in row_groups {
        let group = &reader.footer().row_groups[index];
        let (sizes, chunks) = (Sizes::of([group]), facts::chunks(reader, index, columns));
        let sorting = group.sorting_columns.iter().flatten();
        object
            .field("kind", "row_group")
            .field("row_group", index)
            .field("rows", group.num_rows)
            .field("compressed_size", sizes.compressed)
            .field("uncompressed_size", sizes.uncompressed)
            .objects("sorting_columns", sorting, |sorting, object| {
                object
                    .text("column", facts::sorting_path(reader, sorting.column_idx))
                    .field("descending", sorting.descending)
                    .field("nulls_first", sorting.nulls_first)
            })
            .text("error", chunks.as_ref().err().map(ToString::to_string))
            .print(out)?;
        for chunk in chunks.iter().flatten() {
            object.field("kind", "chunk").field("row_group", index);
            add_chunk(&mut object, reader, chunk).print(out)?;
        }
    }
    Ok(())
}

fn add_file<'a>(object: &'a mut Object, reader: &Reader) -> &'a mut Object {
    let footer = reader.footer();
    let sizes = Sizes::of(&footer.row_groups);
    object
        .field("kind", "file")
        .field("size", reader.size())
        .field("rows", reader.rows())
        .field("columns", reader.schema().columns().len())
        .field("row_groups", footer.row_groups.len())
        .field("compressed_size", sizes.compressed)
        .field("uncompressed_size", sizes.uncompressed)
        .field("footer_size", footer.bytes().len())
        .texts("codecs", facts::codecs(reader))
        .field("version", footer.version)
        .field("created_by", footer.created_by.as_deref())
        .field("encrypted", footer.encryption_algorithm.is_some());
    add_key_values(object, &footer.key_value_metadata)
}

fn add_chunk<'a>(object: &'a mut Object, reader: &Reader, chunk: &Chunk) -> &'a mut Object {
    let (column, facts) = (chunk.column(), ChunkFacts::of(chunk));
    let (metadata, statistics) = (facts.metadata.as_ref(), facts.statistics());
    let encodings = metadata.into_iter().flat_map(|m| &m.encodings);
    object
        .field("index", column.index())
        .text("column", column.path().to_string())
        .text("codec", metadata.map(|m| m.codec.to_string()))
        .texts("encodings", encodings.map(ToString::to_string))
        .field("values", metadata.map(|m| m.num_values))
        .field("compressed_size", metadata.map(|m| m.total_compressed_size))
        .field(
            "uncompressed_size",
            metadata.map(|m| m.total_uncompressed_size),
        );
    let stored = [
        ("min", facts.min()),
        ("max", facts.max()),
        ("null_count", facts.null_count()),
        ("nan_count", facts.nan_count()),
    ];
    for (key, stored) in stored {
        object.field(key, stored.map(|stored| stored.value));
    }
    let not_safe = stored.iter().filter(|(_, s)| s.is_some_and(|s| !s.is_safe));
    let unsafe_box = facts.has_unsafe_box().then_some("bounding_box");
    object
        .field("order", facts::order(reader, column))
        .texts("geospatial_types", facts.shape_types())
        .objects(
            "bounding_box",
            facts.axes(),
            |(axis, [min, max]), object| {
                object
                    .field("axis", axis)
                    .field("min", min)
                    .field("max", max)
            },
        )
        .texts("unsafe", not_safe.map(|&(key, _)| key).chain(unsafe_box))
        .field("min_exact", statistics.and_then(|s| s.is_min_value_exact))
        .field("max_exact", statistics.and_then(|s| s.is_max_value_exact))
        .field("distinct_count", statistics.and_then(|s| s.distinct_count));
    add_key_values(object, metadata.map_or(&None, |m| &m.key_value_metadata))
        .text("error", facts.fault.as_ref().map(ToString::to_string))
}

fn add_key_values<'a>(object: &'a mut Object, pairs: &Option<Vec<KeyValue>>) -> &'a mut Object {
    let pairs = facts::key_values(pairs);
    object.objects("key_value_metadata", pairs, |(key, value), object| {
        object.field("key", key).field("value", value)
    })
}
