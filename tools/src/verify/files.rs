//! The values of FILE groups, which take several columns each.

use parqodec::schema::Shape;
use parqodec::{Batch, Error, Place, Result};
use parqodec_records::FileLocation;

use super::report::Notes;
use super::{File, Rule};

/// Finds the first bad value in each row group of each group whose columns are all chosen.
/// Returns whether any value points into the file itself.
pub(super) fn check(file: &File<'_>, notes: &mut Notes) -> Result<bool> {
    let (schema, mut has_self_references) = (file.reader.schema(), false);
    let mut groups = FileLocation::groups_in(schema.shape());
    groups.retain(|group| file.has_chosen(group.columns.clone()));
    for &row_group in &file.row_groups {
        for group in &groups {
            if let Err(error) = read(file, row_group, group, &mut has_self_references) {
                notes.place = Place::default();
                notes.place.row_group = Some(row_group);
                notes.place.column = Some(schema.find(group.columns.start)?.path().clone());
                notes.at(file.data_end).failure(Rule::Domain, error)?;
            }
        }
    }
    Ok(has_self_references)
}

fn read(
    file: &File<'_>,
    row_group: usize,
    group: &Shape,
    has_self_references: &mut bool,
) -> Result<()> {
    let open = |column| Ok(file.reader.chunk(row_group, column)?.reader());
    let mut readers = group
        .columns
        .clone()
        .map(open)
        .collect::<Result<Vec<_>>>()?;
    let mut batches = Vec::from_iter(readers.iter().map(|_| Batch::new()));
    let mut first_row = 0_usize;
    loop {
        let most = readers.iter().map(|reader| reader.suggested_rows()).min();
        let mut rows = 0;
        for (reader, batch) in readers.iter_mut().zip(&mut batches) {
            rows = reader.read(most.unwrap_or(0), batch)?;
        }
        let faults =
            FileLocation::in_last_rows(group, &batches, rows).filter_map(|(row, value)| {
                *has_self_references |= matches!(value, Ok(FileLocation::Internal(_)));
                Some((first_row.saturating_add(row), fault(file, value)?))
            });
        if let Some((row, cause)) = faults.last() {
            return Err(Error::corrupt(format_args!("row {row}: {cause}")));
        } else if rows == 0 {
            return Ok(());
        }
        first_row = first_row.saturating_add(rows);
    }
}

fn fault(file: &File<'_>, value: Result<FileLocation<'_>>) -> Option<String> {
    let size = file.reader.size();
    match value {
        Err(error) => Some(error.cause().to_owned()),
        Ok(FileLocation::Internal(_)) if file.reader.is_encrypted() => {
            Some("a FILE value points into its own file, which is encrypted".to_owned())
        }
        Ok(FileLocation::Internal(range)) if range.end > size => Some(format!(
            "a FILE value points at bytes {range:?} of its own file, which has {size}"
        )),
        Ok(_) => None,
    }
}
