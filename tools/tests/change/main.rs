//! Dropping, renaming, describing, regrouping, joining and dividing.

mod columns;
mod describing;
mod meanings;
mod metadata;
mod properties;
mod rows;
mod sorting;

use parqodec::{BatchRef, Bytes, Reader, WriteOptions, Writer};
use parqodec_records::{RowReader, Selection, write_json_lines};
use parqodec_tools::rewrite::{PartSize, RewriteOptions, Split, Written, concat, rewrite};
use parqodec_tools::verify::{VerifyOptions, verify};

fn with(set: impl FnOnce(&mut RewriteOptions)) -> RewriteOptions {
    let mut options = RewriteOptions::default();
    set(&mut options);
    options
}

fn write(
    schema: &str,
    options: &WriteOptions,
    pairs: &[(&str, &str)],
    batches: &[BatchRef<'_>],
) -> Reader {
    let mut writer = Writer::new(Vec::new(), schema.parse().unwrap(), options).unwrap();
    pairs.iter().for_each(|&pair| writer.add_metadata(pair));
    if !batches.is_empty() {
        writer.write(batches).unwrap();
    }
    Reader::from_bytes(writer.finish().unwrap()).unwrap()
}

/// Opens a file in which `verify` finds no error.
#[track_caller]
fn sound(file: Vec<u8>) -> Reader {
    let file = Bytes::from(file);
    let report = verify(file.clone(), &VerifyOptions::default()).unwrap();
    assert!(report.is_valid(), "{report}");
    Reader::from_bytes(file).unwrap()
}

#[track_caller]
fn changed(file: &Reader, set: impl FnOnce(&mut RewriteOptions)) -> Reader {
    sound(rewrite(file, Vec::new(), &with(set)).unwrap().sink)
}

#[track_caller]
fn joined(files: &[&Reader], options: &RewriteOptions) -> (Reader, Vec<String>) {
    let inputs = files.iter().map(|&file| Ok(file.clone()));
    let Written { sink, notices, .. } = concat(inputs, Vec::new(), options).unwrap();
    (sound(sink), notices)
}

fn parts(file: &Reader, size: PartSize, options: &RewriteOptions) -> Vec<Vec<u8>> {
    let mut split = Split::new(file, size, options).unwrap();
    Vec::from_iter((0..split.parts_left()).map(|_| split.write_part(Vec::new()).unwrap()))
}

fn json_of(file: &Reader, selection: &Selection) -> parqodec::Result<String> {
    let mut rows = Vec::new();
    write_json_lines(RowReader::new(file, selection)?, &mut rows)?;
    Ok(String::from_utf8(rows).unwrap())
}

fn json(file: &Reader) -> String {
    json_of(file, &Selection::default()).unwrap()
}

/// The bodies of the pages of a column, apart from those that a copy leaves out for being empty.
fn bodies(file: &Reader, column: usize) -> Vec<Bytes> {
    let chunks = file
        .row_groups()
        .map(|group| file.chunk(group, column).unwrap());
    let pages = chunks
        .filter(|chunk| chunk.rows() > 0)
        .flat_map(|chunk| chunk.pages().unwrap());
    let pages = pages
        .map(Result::unwrap)
        .filter(|page| page.num_values() != Some(0));
    pages.map(|page| page.body).collect()
}

fn group_rows(file: &Reader) -> Vec<i64> {
    Vec::from_iter(file.footer().row_groups.iter().map(|group| group.num_rows))
}
