mod copy;
mod options;
mod plan;

use std::io::Write;

use parqodec::format::SortingColumn;
use parqodec::{
    Batch, Chunk, ColumnWriter, EncodedChunk, Error, ErrorKind, Reader, Result, Writer,
};

pub use options::{PerColumn, RewriteOptions};

use crate::parallel::for_each_chunk;

/// Writes the rows of `reader` to `sink` with the changes that `options` ask for, and returns it.
///
/// The schema, the row groups, their sorting columns, Bloom filters and the key-value metadata
/// stay. Pages are copied if they can be, recompressed if only the codec changes, and otherwise
/// decoded and encoded with the writer's defaults for whatever `options` leave open. Copied
/// statistics that are not safe to prune with are dropped.
pub fn rewrite<W: Write>(reader: &Reader, sink: W, options: &RewriteOptions) -> Result<W> {
    let (write_options, plans) = plan::plan(reader, options)?;
    let footer = reader.footer();
    let mut writer = Writer::new(sink, reader.schema().clone(), &write_options)?;
    for pair in footer.key_value_metadata.iter().flatten() {
        writer.add_metadata(pair.clone());
    }
    let columns: Vec<_> = (0..plans.len()).collect();
    let row_groups: Vec<_> = reader
        .row_groups()
        .filter(|&group| footer.row_groups[group].num_rows > 0)
        .collect();

    let column_writers = writer.column_writers();
    let rewrite_chunk = |chunk: Chunk| {
        let index = chunk.column().index();
        let mut encoded = match plans[index].reencode || chunk.has_dependent_pages() {
            true => reencode(&chunk, column_writers.open(index)?),
            false => copy::copy(&chunk, &plans[index]),
        }
        .map_err(|error| chunk.locate(error))?;
        // These describe the values, which have not changed.
        let stored = chunk.metadata()?;
        encoded.bloom_filter = chunk.bloom_filter().ok().flatten();
        encoded.metadata.key_value_metadata = stored.key_value_metadata;
        encoded.metadata.geospatial_statistics = stored
            .geospatial_statistics
            .filter(|_| plans[index].keep_statistics);
        Ok(encoded)
    };
    for_each_chunk(
        reader,
        &columns,
        &row_groups,
        options.threads,
        rewrite_chunk,
        |(group, column), chunk| {
            if column == 0 {
                let sorting = &footer.row_groups[row_groups[group]].sorting_columns;
                // The order is only a hint, and still holds up to a column that does not exist.
                let exists = |key: &&SortingColumn| {
                    usize::try_from(key.column_idx).is_ok_and(|index| index < columns.len())
                };
                let keys = sorting.iter().flatten().take_while(exists).cloned();
                writer.set_sorting_columns(&Vec::from_iter(keys))?;
            }
            writer.append(chunk)
        },
    )
    .map_err(blame_file)?;
    writer.finish()
}

fn reencode(chunk: &Chunk, mut writer: ColumnWriter) -> Result<EncodedChunk> {
    let (mut reader, mut batch) = (chunk.reader(), Batch::new());
    let rows = reader.suggested_rows();
    while reader.read(rows, &mut batch)? > 0 {
        writer.write(&batch)?;
    }
    writer.finish()
}

/// Options were checked before the first chunk, so whatever is refused later came from the file.
fn blame_file(error: Error) -> Error {
    match error.kind() {
        ErrorKind::InvalidInput => error.with_kind(ErrorKind::Corrupt),
        _ => error,
    }
}
