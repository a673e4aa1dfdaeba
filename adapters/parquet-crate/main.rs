//! `parquet-crate FILE [--key TEXT | --find KEY]` prints the rows as an Arrow IPC stream.

use std::error::Error;
use std::fs::File;
use std::{env, io};

use arrow_array::RecordBatchReader;
use arrow_ipc::writer::StreamWriter;
use parquet::arrow::arrow_reader::{
    ArrowReaderOptions, ParquetRecordBatchReaderBuilder, RowSelection,
};
use parquet::encryption::decrypt::FileDecryptionProperties;
use parquet::file::metadata::PageIndexPolicy;
use parquet::file::page_index::column_index::ColumnIndexMetaData;
use parquet::file::statistics::Statistics;

type Builder = ParquetRecordBatchReaderBuilder<File>;
type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let open = |options| {
        Ok::<_, Box<dyn Error>>(Builder::try_new_with_options(
            File::open(&arguments[0])?,
            options,
        )?)
    };
    let options = ArrowReaderOptions::new();
    let builder = match &arguments[1..] {
        [flag, key] if flag == "--key" => {
            let keys = FileDecryptionProperties::builder(key.clone().into()).build()?;
            open(options.with_file_decryption_properties(keys))?
        }
        [flag, key] if flag == "--find" => {
            let indexed = options.with_page_index_policy(PageIndexPolicy::Optional);
            prune(open(indexed)?, key.parse()?)?
        }
        _ => open(options)?,
    };
    let batches = builder.build()?;
    let mut stream = StreamWriter::try_new_buffered(io::stdout(), &batches.schema())?;
    for batch in batches {
        stream.write(&batch?)?;
    }
    Ok(stream.finish()?)
}

/// Keeps the pages that may have `key` in the first column. The crate leaves this to its caller.
fn prune(builder: Builder, key: i64) -> Result<Builder> {
    let holds = |min: Option<&i64>, max: Option<&i64>| min <= Some(&key) && Some(&key) <= max;
    let (mut groups, mut ranges, mut total) = (Vec::new(), Vec::new(), 0);
    for (group, metadata) in builder.metadata().row_groups().iter().enumerate() {
        let filter = builder.get_row_group_column_bloom_filter(group, 0)?;
        let Some(Statistics::Int64(bounds)) = metadata.column(0).statistics() else {
            return Err("the first column has no INT64 bounds".into());
        };
        if !holds(bounds.min_opt(), bounds.max_opt()) || filter.is_some_and(|f| !f.check(&key)) {
            continue;
        }
        let index = builder.metadata().page_index_for_row_group(group);
        let end = total + metadata.num_rows() as usize;
        match (index.column_index(0), index.page_locations(0)) {
            (Some(ColumnIndexMetaData::INT64(bounds)), Some(pages)) => {
                let start = |page: usize| {
                    pages
                        .get(page)
                        .map_or(end, |at| total + at.first_row_index as usize)
                };
                let kept = (0..pages.len())
                    .filter(|&page| holds(bounds.min_value(page), bounds.max_value(page)));
                ranges.extend(kept.map(|page| start(page)..start(page + 1)));
            }
            _ => ranges.push(total..end),
        }
        groups.push(group);
        total = end;
    }
    let rows = RowSelection::from_consecutive_ranges(ranges.into_iter(), total);
    Ok(builder.with_row_groups(groups).with_row_selection(rows))
}
