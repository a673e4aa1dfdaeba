//! The framing, and what the footer says of the file and its row groups.

use std::sync::Arc;

use parqodec::format::{ColumnOrder, ENCRYPTED_MAGIC, FlatChunk, Footer, MAGIC, Trailer};
use parqodec::schema;
use parqodec::statistics::other_order;
use parqodec::{Check, ErrorKind, Place, ReadOptions, Reader, Result, Schema, Source};

use super::report::{Notes, Quoted, note};
use super::{Rule, VerifyOptions};

/// Also returns whether the footer is plain. `None` if there is no footer to go by.
pub(super) fn open(
    source: impl Source + 'static,
    given: &VerifyOptions,
    notes: &mut Notes,
) -> Result<Option<(Reader, bool)>> {
    let (size, source) = (source.size()?, Arc::new(source));
    let head = source.read(0..size.min(MAGIC.len() as u64), Vec::new())?;
    let end = size.saturating_sub(Trailer::SIZE as u64);
    let tail = source.read(end..size, Vec::new())?;
    let trailer = tail
        .first_chunk()
        .and_then(|&tail| Trailer::decode(tail).ok());
    let is_encrypted = trailer.is_some_and(|trailer| trailer.encrypted);
    let magic = if is_encrypted { ENCRYPTED_MAGIC } else { MAGIC };
    let mut options = ReadOptions::default();
    // These two are checked page by page, without ending the chunk.
    (options.verify_checksums, options.check_utf8) = (false, false);
    (options.memory, options.decryption) = (given.memory.clone(), given.decryption.clone());
    let error = match Reader::new(source.clone(), options) {
        Ok(reader) if head == magic.as_slice() => return Ok(Some((reader, !is_encrypted))),
        Ok(reader) => {
            note!(
                notes.at(0),
                Framing,
                "the file starts with {}, not {}",
                Quoted(&head),
                magic.escape_ascii()
            );
            return Ok(Some((reader, !is_encrypted)));
        }
        Err(error) => error,
    };

    let start = trailer.and_then(|trailer| trailer.footer_start(size));
    notes.place.row_group = error.place().row_group;
    notes.at(start.unwrap_or(end));
    match start {
        None => notes.failure(Rule::Framing, error)?,
        _ if error.failed_check() == Some(Check::AadPrefix)
            || error.kind() == ErrorKind::Unsupported =>
        {
            note!(
                notes,
                Encrypted,
                "{}, so it cannot be checked",
                error.cause()
            );
        }
        Some(start) if error.kind() == ErrorKind::Corrupt && !is_encrypted => {
            let footer = Footer::decode(source.read(start..end, Vec::new())?);
            let rule = match footer.map(|footer| Schema::from_elements(&footer.schema)) {
                Ok(Err(error)) if error.kind() == schema::ErrorKind::TooDeep => Rule::Limit,
                Ok(Err(_)) => Rule::SchemaTree,
                _ => Rule::Footer,
            };
            notes.failure(rule, error)?;
        }
        Some(_) => notes.failure(Rule::Footer, error)?,
    }
    Ok(None)
}

pub(super) fn check(reader: &Reader, notes: &mut Notes) {
    let footer = reader.footer();
    if reader.is_encrypted() && !reader.is_authenticated() {
        note!(
            notes,
            Encrypted,
            "the file is encrypted, but the footer's signature cannot be checked"
        );
    } else if let (false, spare @ 1..) = (reader.is_encrypted(), footer.rest().len()) {
        note!(
            notes,
            FooterForm,
            "{spare} bytes follow the footer's Thrift"
        );
    }
    if !matches!(footer.version, 1 | 2) {
        note!(
            notes,
            FooterForm,
            "the version is {}, not 1 or 2",
            footer.version
        );
    }
    for pair in footer.key_value_metadata.iter().flatten() {
        let mut texts = [&pair.key].into_iter().chain(&pair.value);
        if texts.any(|text| str::from_utf8(text).is_err()) {
            note!(
                notes,
                FooterForm,
                "the metadata {} is not UTF-8",
                Quoted(&pair.key)
            );
        }
    }
    // The footer is decoded with replacement characters, so one that it does not store is new.
    let names = footer.schema.iter().map(|element| &element.name);
    let replacement = "\u{fffd}";
    if let Some(text) = names
        .chain(&footer.created_by)
        .find(|text| !text.is_ascii() && text.contains(replacement))
        && !(footer.bytes().windows(replacement.len())).any(|bytes| bytes == replacement.as_bytes())
    {
        note!(
            notes,
            FooterForm,
            "the name {} is not UTF-8",
            Quoted(text.as_bytes())
        );
    }
    notes.compare(
        Rule::FileRows,
        "the file's num_rows",
        footer.num_rows,
        reader.rows(),
    );
    check_column_orders(reader, notes);
}

fn check_column_orders(reader: &Reader, notes: &mut Notes) {
    let Some(orders) = &reader.footer().column_orders else {
        return;
    };
    let columns = reader.schema().columns();
    if orders.len() != columns.len() {
        let (orders, columns) = (orders.len(), columns.len());
        return note!(
            notes,
            ColumnOrder,
            "there are {orders} column orders for {columns} columns"
        );
    }
    for (order, column) in orders.iter().zip(columns) {
        let name = match order {
            _ if other_order(column).as_ref() == Some(order) => continue,
            ColumnOrder::Ieee754TotalOrder => "IEEE_754_TOTAL_ORDER",
            ColumnOrder::Int96TimestampOrder => "INT96_TIMESTAMP_ORDER",
            _ => continue,
        };
        notes.place.column = Some(column.path().clone());
        note!(
            notes,
            ColumnOrder,
            "{name} does not apply to {}",
            column.physical_type()
        );
    }
    notes.place.column = None;
}

/// Returns whether its chunks can be matched to the columns.
pub(super) fn check_row_group(reader: &Reader, index: usize, notes: &mut Notes) -> bool {
    let Some(group) = reader.footer().row_groups.get(index) else {
        return false;
    };
    let first = group.columns.first();
    notes.place = Place::default();
    notes.place.row_group = Some(index);
    notes.at(reader
        .data_end()
        .saturating_add(first.map_or(0, FlatChunk::position) as u64));

    let (chunks, columns) = (group.columns.len(), reader.schema().columns().len());
    if chunks != columns {
        note!(
            notes,
            ColumnCount,
            "the row group has {chunks} chunks for {columns} columns"
        );
        return false;
    }
    for sorting in group.sorting_columns.iter().flatten() {
        if !usize::try_from(sorting.column_idx).is_ok_and(|index| index < columns) {
            note!(
                notes,
                Sorting,
                "the sorting column {} does not exist",
                sorting.column_idx
            );
        }
    }
    let rule = Rule::RowGroupTotals;
    notes.compare(rule, "ordinal", group.ordinal.map(i64::from), index as u64);
    if group.columns.iter().all(|chunk| chunk.has_meta_data) {
        let sum = |size: fn(&FlatChunk) -> i64| {
            group
                .columns
                .iter()
                .map(|chunk| i128::from(size(chunk)))
                .sum::<i128>()
        };
        let uncompressed = sum(|chunk| chunk.total_uncompressed_size);
        notes.compare(rule, "total_byte_size", group.total_byte_size, uncompressed);
        let compressed = sum(|chunk| chunk.total_compressed_size);
        notes.compare(
            rule,
            "total_compressed_size",
            group.total_compressed_size,
            compressed,
        );
        let starts = group.columns.iter().map(|chunk| chunk.first_page_offset);
        if let Some(start) = starts.min().filter(|_| group.num_rows > 0) {
            notes.compare(rule, "file_offset", group.file_offset, start);
        }
    }
    true
}
