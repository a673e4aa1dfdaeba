//! The schema and the metadata that stay true of what is kept.

use parqodec::format::{KeyValue, SortingColumn};
use parqodec::schema::{Field, LogicalType};
use parqodec::{Error, ErrorKind, Result, Schema};

/// Whether `pair` gives the schema in another system's terms, and says nothing of the rows.
pub(super) fn restates_schema(pair: &KeyValue) -> bool {
    matches!(
        &pair.key[..],
        b"ARROW:schema"
            | b"org.apache.spark.sql.parquet.row.metadata"
            | b"parquet.avro.schema"
            | b"avro.schema"
            | b"iceberg.schema"
    )
}

pub(super) fn stays_true(pair: &KeyValue, has_all_rows: bool, has_all_columns: bool) -> bool {
    match &pair.key[..] {
        // An index that is a range numbers the rows by their position.
        b"pandas" => {
            let text = String::from_utf8_lossy(pair.value.as_ref().map_or(&[], |value| &value[..]));
            has_all_columns && (has_all_rows || !text.contains(r#""range""#))
        }
        b"geo" => has_all_columns,
        _ => has_all_columns || !restates_schema(pair),
    }
}

/// The order holds up to the first key that is not among `columns`.
pub(super) fn sorting(keys: &[SortingColumn], columns: &[usize]) -> Vec<SortingColumn> {
    let moved = |key: &SortingColumn| {
        let position = columns
            .binary_search(&key.column_idx.try_into().ok()?)
            .ok()?;
        Some(SortingColumn {
            column_idx: position.try_into().ok()?,
            ..*key
        })
    };
    keys.iter().map_while(moved).collect()
}

/// `schema` with only `columns`, which ascend.
pub(super) fn project(schema: &Schema, columns: &[usize]) -> Result<Schema> {
    if columns.len() == schema.columns().len() {
        return Ok(schema.clone());
    }
    let mut wanted =
        (0..schema.columns().len()).map(|column| columns.binary_search(&column).is_ok());
    Ok(Schema::new(
        schema.name(),
        prune(schema.fields(), &mut wanted)?,
    )?)
}

fn prune(fields: &[Field], wanted: &mut impl Iterator<Item = bool>) -> Result<Vec<Field>> {
    let mut kept = Vec::new();
    for field in fields {
        if !field.is_group() {
            kept.extend((wanted.next() == Some(true)).then(|| field.clone()));
            continue;
        }
        let children = prune(field.fields(), wanted)?;
        if children.is_empty() {
            continue;
        }
        let key = |entries: &[Field]| Some(entries.first()?.fields().first()?.name().to_owned());
        if field.logical_type() == Some(&LogicalType::Map) && key(&children) != key(field.fields())
        {
            let cause = format!(
                "the values of the map {:?} cannot be kept without its keys",
                field.name()
            );
            return Err(Error::new(ErrorKind::InvalidInput, cause));
        }
        let group = Field::group(field.name(), field.repetition(), children).with_id(field.id());
        kept.push(group.with_logical_type(field.logical_type().cloned()));
    }
    Ok(kept)
}
