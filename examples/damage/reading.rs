//! Reads a file in every way, and goes on after each error.

use std::io;

use parqodec::{Batch, Chunk, ColumnReader, Error, Reader, Result, RowSelection};
use parqodec_records::{RowReader, Selection, write_json_lines};

/// A run can hold billions of rows without any fault, so reading stops after this many.
const MOST_ROWS: usize = 100_000;

/// The errors of the file, which may not even have opened.
pub(crate) fn read_in_every_way(file: Result<Reader>) -> Vec<Error> {
    let file = match file {
        Ok(file) => file,
        Err(error) => return vec![error],
    };
    let mut errors = Vec::new();
    for column in file.schema().columns() {
        errors.extend(file.column(column).and_then(read).err());
        errors.extend(file.column(column).and_then(skip_and_read_keys).err());
        let some = RowSelection::from_iter([1..2, 7..9, 40..200, 5000..5001]);
        errors.extend(
            file.column(column)
                .and_then(|all| read(all.select(&some)))
                .err(),
        );
        for group in file.row_groups() {
            match file.chunk(group, column) {
                Ok(chunk) => errors.extend(visit(&chunk).into_iter().filter_map(Result::err)),
                Err(error) => errors.push(error),
            }
        }
    }
    errors.extend(print(&file).err());
    errors
}

/// Only bytes that do not end as a Parquet file has to may fail without a place.
pub(crate) fn is_located(error: &Error, file: &[u8]) -> bool {
    *error.place() != Default::default() || file.len() < 8 || !file.ends_with(b"PAR1")
}

fn read(mut column: ColumnReader) -> Result<()> {
    let (rows, mut batch, mut total) = (column.suggested_rows(), Batch::new(), 0);
    while total < MOST_ROWS
        && let count @ 1.. = column.read(rows, &mut batch)?
    {
        assert_eq!(batch.as_ref().rows(), count);
        total += count;
    }
    Ok(())
}

fn skip_and_read_keys(column: ColumnReader) -> Result<()> {
    let (mut column, mut batch) = (column.keep_dictionary(), Batch::new());
    for step in (0..17).map(|bits| 1 << bits) {
        column.skip(step)?;
        column.read(3, &mut batch)?;
        assert_eq!(batch.values.iter().count(), batch.values.len());
    }
    column.skip(usize::MAX).map(drop)
}

fn visit(chunk: &Chunk) -> [Result<()>; 5] {
    let pages = || {
        let codec = chunk.codec()?;
        let decompressed = chunk
            .pages()?
            .try_for_each(|page| page?.decompress(codec).map(drop));
        decompressed.map_err(|error| chunk.locate(error))
    };
    [
        pages(),
        chunk.metadata().map(drop),
        chunk.summary().map(drop),
        chunk.stated_page_summaries().map(drop),
        chunk.bloom_filter_bytes().map(drop),
    ]
}

fn print(file: &Reader) -> Result<()> {
    let mut selection = Selection::default();
    selection.limit = Some(MOST_ROWS as u64);
    write_json_lines(RowReader::new(file, &selection)?, io::sink())
}
