//! Files are written, damaged and salvaged, and the output is compared with the original.

mod annotations;
mod corpus;
mod footers;
mod hostile;
mod pages;
mod properties;
mod samples;
mod seams;
mod values;

use std::ops::Range;

use parqodec::format::{FileMetaData, MAGIC, Thrift};
use parqodec::pages::Page;
use parqodec::{Batch, Budget, Bytes, Reader, Result};
use parqodec_tools::salvage::{DamagedFile, SalvageOptions, SalvageReport, Template, salvage};

struct Outcome {
    report: SalvageReport,
    output: Vec<u8>,
}

fn try_salvage(file: &[u8], template: Option<&Template>, columns: &[usize]) -> Result<Outcome> {
    let file = DamagedFile::new(Bytes::copy_from_slice(file), template, Budget::default())?;
    let (mut options, mut output) = (SalvageOptions::default(), Vec::new());
    options.columns = columns.to_vec();
    let report = salvage(&file, &mut output, &options)?;
    Ok(Outcome { report, output })
}

impl Outcome {
    /// The lost rows of a file that had `total`.
    fn lost(&self, total: u64) -> Vec<Range<u64>> {
        let losses = self.report.losses.iter();
        losses
            .map(|loss| loss.first_row..loss.rows.map_or(total, |rows| loss.first_row + rows))
            .collect()
    }

    /// Checks that the output is `original` without the reported rows.
    #[track_caller]
    fn check(self, original: &[String]) -> Self {
        let (report, lost) = (&self.report, self.lost(original.len() as u64));
        let numbered = (0..).zip(original);
        let kept = numbered.filter(|(row, _)| !lost.iter().any(|lost| lost.contains(row)));
        let expected = Vec::from_iter(kept.map(|(_, row)| row.clone()));
        assert_eq!(report.rows_kept, expected.len() as u64, "{report:?}");
        assert_eq!(report.has_output(), !self.output.is_empty());
        assert!(
            !report.has_output() || rows(&self.output) == expected,
            "wrong rows: {report:?}"
        );
        self
    }
}

/// Salvages all of `damaged`, and checks the result.
#[track_caller]
fn salvaged(original: &[u8], damaged: &[u8]) -> Outcome {
    let template = Template::like(&open(original));
    try_salvage(damaged, Some(&template), &[])
        .unwrap()
        .check(&rows(original))
}

fn open(file: &[u8]) -> Reader {
    Reader::from_bytes(file.to_vec()).unwrap()
}

/// Each row's values and levels, as text.
fn rows(file: &[u8]) -> Vec<String> {
    let reader = open(file);
    rows_of(&reader, 0..reader.schema().columns().len()).unwrap()
}

fn rows_of(reader: &Reader, columns: impl IntoIterator<Item = usize>) -> Result<Vec<String>> {
    let mut rows = vec![String::new(); reader.rows() as usize];
    for column in columns {
        let (mut column, mut batch) = (reader.column(column)?, Batch::new());
        for row in &mut rows {
            column.read(1, &mut batch)?;
            let values = Vec::from_iter(batch.values.iter());
            *row += &format!("{values:?}{:?}{:?}", batch.repetition, batch.definition);
        }
    }
    Ok(rows)
}

fn pages(file: &[u8], row_group: usize, column: usize) -> Vec<Page> {
    let pages = open(file)
        .chunk(row_group, column)
        .unwrap()
        .pages()
        .unwrap();
    pages.map(Result::unwrap).collect()
}

fn footer_start(file: &[u8]) -> usize {
    file.len() - 8 - open(file).footer().bytes().len()
}

fn with_footer(file: &[u8], edit: impl FnOnce(&mut FileMetaData)) -> Vec<u8> {
    let start = footer_start(file);
    let (mut footer, mut edited) = (
        FileMetaData::decode(&file[start..]).unwrap().0,
        file[..start].to_vec(),
    );
    edit(&mut footer);
    footer.encode(&mut edited);
    edited.extend(((edited.len() - start) as u32).to_le_bytes());
    edited.extend(MAGIC);
    edited
}

fn without_indexes(file: &[u8]) -> Vec<u8> {
    with_footer(file, |footer| {
        for chunk in footer
            .row_groups
            .iter_mut()
            .flat_map(|group| &mut group.columns)
        {
            (chunk.offset_index_offset, chunk.column_index_offset) = (None, None);
        }
    })
}

fn flipped(file: &[u8], offsets: &[usize]) -> Vec<u8> {
    let mut file = file.to_vec();
    offsets.iter().for_each(|&at| file[at] ^= 0xff);
    file
}

fn header_byte(page: &Page) -> usize {
    page.offset as usize
}

fn body_byte(page: &Page) -> usize {
    page.offset as usize + page.header_size + page.body.len() - 1
}
