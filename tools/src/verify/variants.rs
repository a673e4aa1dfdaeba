//! The values of VARIANT groups, which take several columns each.

use std::ops::Range;

use parqodec::schema::{Field, LogicalType};
use parqodec::{Place, Result};
use parqodec_records::{Event, RowReader, Selection};

use super::report::{Notes, note};
use super::{File, Rule};

/// Finds the first odd and the first bad value of each row group, among the groups whose columns
/// are all chosen.
pub(super) fn check(file: &File<'_>, notes: &mut Notes) -> Result<()> {
    let mut groups = Vec::new();
    find_groups(file.reader.schema().fields(), &mut 0, &mut groups);
    groups.retain(|columns| file.has_chosen(columns.clone()));
    if groups.is_empty() {
        return Ok(());
    }
    let mut selection = Selection::default();
    selection.columns = Some(groups.into_iter().flatten().collect());
    for &row_group in &file.row_groups {
        selection.row_groups = Some(vec![row_group]);
        notes.place = Place::default();
        notes.place.row_group = Some(row_group);
        if let Err(error) = read(file, &selection, notes) {
            notes.place = error.place().clone();
            notes.place.row_group = Some(row_group);
            notes.at(file.data_end).failure(Rule::Domain, error)?;
        }
    }
    Ok(())
}

fn find_groups(fields: &[Field], next_column: &mut usize, groups: &mut Vec<Range<usize>>) {
    for field in fields {
        let first = *next_column;
        *next_column = first.saturating_add((!field.is_group()).into());
        find_groups(field.fields(), next_column, groups);
        if matches!(field.logical_type(), Some(LogicalType::Variant { .. })) {
            groups.push(first..*next_column);
        }
    }
}

fn read(file: &File<'_>, selection: &Selection, notes: &mut Notes) -> Result<()> {
    let mut rows = RowReader::new(file.reader, selection)?;
    let (mut row, mut has_oddity) = (0_u64, false);
    while rows.read(&mut |_: Event<'_>| Ok(()))? {
        if !has_oddity && let Some((column, oddity)) = rows.take_variant_oddity() {
            has_oddity = true;
            notes.place.column = Some(file.reader.schema().find(column)?.path().clone());
            note!(notes.at(file.data_end), VariantForm, "row {row}: {oddity}");
        }
        row = row.saturating_add(1);
    }
    Ok(())
}
