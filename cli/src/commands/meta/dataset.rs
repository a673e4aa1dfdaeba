//! Many files together, and then perhaps each of them.

use std::collections::HashSet;
use std::io::Write;

use parqodec_records::escape_hidden;
use parqodec_tools::Progress;
use parqodec_tools::dataset::{Dataset, Survey};
use parqodec_tools::inspect::StatedSize;

use super::{chunks, jsonl, names, summary};
use crate::failure::Result;
use crate::output::Stdout;
use crate::print::{Object, Table, bytes, counted, joined};
use crate::progress::showing;

fn survey(dataset: &Dataset, columns: &[usize]) -> Result<Survey> {
    let progress = Progress::default();
    Ok(showing(&progress, || dataset.survey(columns, &progress))?)
}

fn rows(survey: &Survey) -> u64 {
    survey.rows.iter().copied().fold(0, u64::saturating_add)
}

fn data_size(survey: &Survey) -> StatedSize {
    let mut total = StatedSize::default();
    survey.sizes.iter().for_each(|&size| total += size);
    total
}

fn partition_names(dataset: &Dataset) -> impl Iterator<Item = &str> {
    let columns = dataset.schema().columns();
    (dataset.partition_columns()).map(|column| columns[column].field().name())
}

/// With `chunks_of`, it lists the chunks of those columns in place of the summary of all.
pub(super) fn print(
    dataset: &Dataset,
    chunks_of: Option<&[usize]>,
    out: &mut Stdout,
) -> Result<()> {
    let schema = dataset.schema();
    let all = Vec::from_iter(0..schema.columns().len());
    // Of many columns only the largest are shown, and their sizes are not known yet.
    let shows_all = chunks_of.is_none() && all.len() <= summary::MOST_COLUMNS;
    let found = survey(dataset, if shows_all { &all } else { &[] })?;
    print_totals(dataset, &found, out)?;
    let Some(columns) = chunks_of else {
        return summary::print_columns(schema, &found.sizes, out, |shown| match shows_all {
            true => Ok(found.summaries.clone()),
            false => Ok(survey(dataset, shown)?.summaries),
        });
    };
    let columns = dataset.stored_columns(columns);
    for (index, part) in dataset.parts().iter().enumerate() {
        let reader = dataset.open_part(index)?;
        let (path, rows) = (escape_hidden(part.path()), counted(reader.rows(), "row"));
        writeln!(out, "\n{path}: {rows}, {}", bytes(reader.size() as f64))?;
        if !columns.is_empty() {
            chunks::print(&reader, &columns, &Vec::from_iter(reader.row_groups()), out)?;
        }
    }
    Ok(())
}

fn print_totals(dataset: &Dataset, survey: &Survey, out: &mut Stdout) -> Result<()> {
    let mut lines = vec![
        ("files", summary::with_rows(survey.rows.iter().copied())),
        ("size", bytes(dataset.size() as f64)),
        ("rows", rows(survey).to_string()),
        ("columns", dataset.schema().columns().len().to_string()),
        ("row groups", survey.row_groups.to_string()),
        ("data", names::sizes(data_size(survey))),
        ("codecs", joined(&survey.codecs, ", ")),
    ];
    for (level, name) in partition_names(dataset).enumerate() {
        let values = (0..dataset.parts().len())
            .filter_map(|part| dataset.partition_values(part).nth(level))
            .map(|value| format!("{value:?}"));
        let values = counted(values.collect::<HashSet<_>>().len() as u64, "value");
        lines.push(("partitioned by", format!("{name} ({values})")));
    }
    if dataset.uses_summary() {
        lines.push(("summary", "_metadata".to_owned()));
    }
    let mut table = Table::without_header(&mut *out, 2);
    for (name, value) in lines {
        table.text(name).text(value).end_row()?;
    }
    Ok(table.flush()?)
}

/// The totals, and for each part its path and partition, followed by what it prints on its own.
pub(super) fn print_objects(dataset: &Dataset, columns: &[usize], out: &mut Stdout) -> Result<()> {
    let (found, mut object) = (survey(dataset, &[])?, Object::new());
    let size = data_size(&found);
    object
        .field("kind", "dataset")
        .field("files", dataset.parts().len())
        .field("size", dataset.size())
        .field("rows", rows(&found))
        .field("columns", dataset.schema().columns().len())
        .field("row_groups", found.row_groups)
        .field("compressed_size", size.compressed)
        .field("uncompressed_size", size.uncompressed)
        .texts("codecs", found.codecs.iter().map(ToString::to_string))
        .texts("partition_columns", partition_names(dataset))
        .field("summary", dataset.uses_summary())
        .print(out)?;
    let columns = dataset.stored_columns(columns);
    for (index, part) in dataset.parts().iter().enumerate() {
        let reader = dataset.open_part(index)?;
        object
            .field("kind", "part")
            .field("path", part.path())
            .values("partition_values", dataset.partition_values(index))
            .print(out)?;
        jsonl::print(&reader, &columns, &Vec::from_iter(reader.row_groups()), out)?;
    }
    Ok(())
}
