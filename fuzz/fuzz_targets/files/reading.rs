//! Pages, statistics, columns and rows.

use parqodec::{Batch, Chunk, ErrorKind, Reader, Result, RowSelection, nesting};
use parqodec_records::{CsvWriteOptions, RowReader, Selection, write_csv, write_json_lines};

use crate::model::{self, Row};
use crate::{MEMORY, located};

/// What takes little time, however many values the file states.
pub fn check_chunks(file: &Reader, steps: [usize; 3]) {
    let columns = file.schema().columns();
    let places = file
        .row_groups()
        .flat_map(|group| columns.iter().map(move |c| (group, c)));
    for (group, column) in places.take(40) {
        if let Some(chunk) = located(file.chunk(group, column)) {
            located(check_pages(&chunk).map_err(|error| chunk.locate(error)));
            located(check_statistics(&chunk));
            located(chunk.bloom_filter_bytes());
            located(check_first_rows(&chunk, steps));
        }
    }
}

fn check_pages(chunk: &Chunk) -> Result<()> {
    let mut offset = chunk.byte_range()?.start;
    for page in chunk.pages()? {
        let page = page?;
        assert_eq!(page.offset, offset);
        assert_eq!(page.body.len(), page.header.compressed_page_size as usize);
        offset += (page.header_size + page.body.len()) as u64;
        let size = page.decompress(chunk.codec()?)?.len();
        assert!([page.body.len(), page.header.uncompressed_page_size as usize].contains(&size));
    }
    Ok(())
}

fn check_statistics(chunk: &Chunk) -> Result<()> {
    if let Some(bounds) = chunk.summary()?.bounds {
        // NaN is no bound, and these two panic on a value of the wrong length.
        assert_eq!((bounds.min(), bounds.max()), (bounds.min(), bounds.max()));
    }
    if let Some(pages) = chunk.stated_page_summaries()? {
        let mut row = 0;
        for page in &pages {
            assert!(page.rows.start == row && page.rows.end >= row);
            row = page.rows.end;
        }
        assert!(pages.is_empty() || row == chunk.rows());
    }
    Ok(())
}

fn check_first_rows(chunk: &Chunk, [skip, read, _]: [usize; 3]) -> Result<()> {
    let (mut reader, mut batch) = (chunk.reader().keep_dictionary(), Batch::new());
    assert!(reader.suggested_rows() > 0);
    let skipped = reader.skip(skip)?;
    let result = reader.read(read, &mut batch);
    if let Err(error) = &result {
        assert!(batch.values.is_empty() && batch.definition.is_empty());
        assert_eq!(reader.skip(1).unwrap_err().to_string(), error.to_string());
    }
    let rows = result?;
    assert_eq!(
        (skipped + rows) as u64,
        chunk.rows().min((skip + read) as u64)
    );
    assert_eq!(batch.as_ref().rows(), rows);
    assert_eq!(batch.values.iter().count(), batch.values.len());

    let column = chunk.column();
    nesting::drop_placeholders(column, &mut batch.repetition, &mut batch.definition);
    if let Ok(layers) = nesting::to_layers(column, &batch.repetition, &batch.definition) {
        let levels = nesting::to_levels(column, &layers).unwrap();
        assert_eq!(levels, (batch.repetition, batch.definition));
    }
    Ok(())
}

/// The rows of each column, if all can be read.
pub fn check_columns(file: &Reader, steps: [usize; 3]) -> Option<Vec<Vec<Row>>> {
    let read = |column| {
        let reader = || file.column(column).unwrap();
        let whole = model::read(reader(), 1000);
        let in_steps = model::read(reader().keep_dictionary(), steps[1] + 1);
        let errors = [&whole, &in_steps].map(|result| result.as_ref().err().map(|e| e.kind()));
        if errors.contains(&Some(ErrorKind::LimitExceeded)) {
            return None;
        }
        let rows = located(whole);
        assert_eq!(rows, located(in_steps));
        let rows = rows?;
        assert_eq!(rows.len() as u64, file.rows());
        if file.options().memory.limit() == MEMORY {
            model::check_steps(reader(), &steps, &rows, "");
        }
        Some(rows)
    };
    let columns = Vec::from_iter((0..file.schema().columns().len()).map(read));
    columns.into_iter().collect()
}

/// A selection goes by the offset index, so only in a valid file must it find the right rows.
pub fn check_selection(file: &Reader, valid: Option<&[Vec<Row>]>, [skip, read, _]: [usize; 3]) {
    let starts = (skip..file.rows() as usize).step_by(2 * skip + read + 2);
    let ranges =
        Vec::from_iter(starts.map(|start| start..(start + read + 1).min(file.rows() as usize)));
    let selection = RowSelection::from_iter(ranges.iter().map(|r| r.start as u64..r.end as u64));
    for index in 0..file.schema().columns().len() {
        let rows = located(model::read(
            file.column(index).unwrap().select(&selection),
            7,
        ));
        if let Some(columns) = valid {
            let expected = ranges
                .iter()
                .flat_map(|range| &columns[index][range.clone()]);
            assert!(rows.unwrap().iter().eq(expected));
        }
    }
}

/// The rows as JSON lines, if all can be assembled.
pub fn check_rows(file: &Reader, is_readable: bool, steps: [usize; 3]) -> Option<String> {
    let (text, result) = json(file, &Selection::default());
    for line in text.lines() {
        serde_json::from_str::<serde::de::IgnoredAny>(line).expect(line);
    }
    located(result)?;
    if !is_readable || file.schema().columns().is_empty() {
        return None;
    }
    assert_eq!(text.lines().count() as u64, file.rows());

    let mut part = Selection::default();
    (part.skip, part.limit) = (steps[0] as u64, Some(steps[1] as u64));
    let expected = text.lines().skip(steps[0]).take(steps[1]);
    assert!(json(file, &part).0.lines().eq(expected));

    let (mut options, mut csv) = (CsvWriteOptions::default(), Vec::new());
    (options.spreadsheet, options.terminal) = (steps[0] % 2 == 1, true);
    write_csv(RowReader::new(file, &part).unwrap(), &mut csv, options).unwrap();
    assert!(!str::from_utf8(&csv).unwrap().contains('\x1b'));
    Some(text)
}

pub fn json(file: &Reader, selection: &Selection) -> (String, Result<()>) {
    let mut text = Vec::new();
    let result = RowReader::new(file, selection).and_then(|rows| write_json_lines(rows, &mut text));
    (String::from_utf8(text).unwrap(), result)
}
