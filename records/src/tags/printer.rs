//! A schema as tags.

use parqodec::schema::{Field, LogicalType, PhysicalType, Quoted, Repetition, is_hidden};
use parqodec::{Error, Result, Schema};

use crate::Declaration;
use crate::text::write_json_string;

/// The schema as a JSON tree of parquet-go's tags, which parses to an equal [`Declaration`].
///
/// ```
/// let schema = "message m { optional binary city (STRING); }".parse()?;
/// assert_eq!(parqodec_records::to_json_tags(&schema)?, r#"{"Tag": "name=m", "Fields": [
///   {"Tag": "name=city, type=BYTE_ARRAY, convertedtype=UTF8, repetitiontype=OPTIONAL"}
/// ]}
/// "#);
/// # Ok::<(), parqodec::Error>(())
/// ```
///
/// # Errors
///
/// If a name has a comma or a tab, or starts or ends with a space.
pub fn to_json_tags(schema: &Schema) -> Result<String> {
    let mut json = Vec::new();
    write_node(&named(schema.name())?, Some(schema.fields()), "", &mut json)?;
    checked(String::from_utf8_lossy(&json).into_owned() + "\n")
}

/// The fields as parquet-go's list of tags for CSV, one a line. The root's name is left out.
///
/// # Errors
///
/// As for [`to_json_tags`], and if the schema is not flat or a name has a control character.
pub fn to_tag_list(schema: &Schema) -> Result<String> {
    if schema.fields().is_empty() {
        return Err(Error::invalid_input(
            "a list of tags needs a column, and the schema has none",
        ));
    }
    let line = |field: &Field| {
        let fault = if field.is_group() || field.repetition() == Repetition::Repeated {
            "is nested, and a list of tags is for flat schemas"
        } else if field.name().contains(is_hidden) {
            "has a control character, which a line cannot hold"
        } else {
            return Ok(tag(field)?.0 + "\n");
        };
        let name = Quoted(field.name());
        Err(Error::invalid_input(format_args!(
            "field {name} {fault}; use the JSON form"
        )))
    };
    checked(schema.fields().iter().map(line).collect::<Result<_>>()?)
}

/// A footer can have what no text form takes, such as a scale that is beyond its type.
fn checked(text: String) -> Result<String> {
    match text.parse::<Declaration>() {
        Ok(_) => Ok(text),
        Err(error) => Err(Error::invalid_input(format_args!(
            "its tags would not be valid: {error}"
        ))),
    }
}

fn write_node(tag: &str, fields: Option<&[Field]>, indent: &str, out: &mut Vec<u8>) -> Result<()> {
    out.extend(format!(r#"{indent}{{"Tag": "#).bytes());
    write_json_string(tag, out);
    if let Some(fields) = fields {
        out.extend(br#", "Fields": ["#);
        for (position, field) in fields.iter().enumerate() {
            out.extend(if position == 0 { "\n" } else { ",\n" }.bytes());
            let (tag, fields) = self::tag(field)?;
            write_node(&tag, fields, &format!("{indent}  "), out)?;
        }
        out.extend(format!("\n{indent}]").bytes());
    }
    out.push(b'}');
    Ok(())
}

fn named(name: &str) -> Result<String> {
    match name.contains([',', '\t']) || name.trim() != name {
        true => Err(Error::invalid_input(format_args!(
            "a tag cannot hold the name {}: it has a comma, a tab, or a space at one end",
            Quoted(name)
        ))),
        false => Ok(format!("name={name}")),
    }
}

/// The tag of a field, and for a group what goes into its `Fields`.
fn tag(field: &Field) -> Result<(String, Option<&[Field]>)> {
    let (mut pairs, mut fields) = (vec![named(field.name())?], field.fields());
    if let Some(physical) = field.physical_type() {
        pairs.push(format!("type={}", physical.to_thrift()));
        if let PhysicalType::FixedLenByteArray(length) = physical {
            pairs.push(format!("length={length}"));
        }
    }
    let annotated = match standard_entries(field) {
        Some((kind, entries)) => {
            pairs.push(format!("type={kind}"));
            fields = entries.fields();
            entries
        }
        None => field,
    };
    pairs.extend(annotated.logical_type().map(annotation));
    pairs.extend(field.id().map(|id| format!("fieldid={id}")));
    if field.repetition() != Repetition::Required {
        let repetition = field.repetition().to_string().to_ascii_uppercase();
        pairs.push(format!("repetitiontype={repetition}"));
    }
    Ok((pairs.join(", "), field.is_group().then_some(fields)))
}

/// The repeated group of a list or a map, if `type=LIST` or `type=MAP` stands for it exactly.
fn standard_entries(field: &Field) -> Option<(&LogicalType, &Field)> {
    use LogicalType::{List, Map, MapKeyValue};
    let (kind, [entries]) = (field.logical_type()?, field.fields()) else {
        return None;
    };
    let is_standard = matches!(
        (
            kind,
            entries.name(),
            entries.logical_type(),
            entries.fields()
        ),
        (List, "list", None, [_]) | (Map, "key_value", None | Some(MapKeyValue), [_, _])
    );
    (is_standard && entries.id().is_none()).then_some((kind, entries))
}

/// Prefers a converted type, from which parquet-go derives the logical one, but not the reverse.
fn annotation(annotation: &LogicalType) -> String {
    use LogicalType::{Bson, Date, Enum, Interval, Json, List, Map, MapKeyValue};
    let temporal = |name, unit, utc| {
        format!("logicaltype={name}, logicaltype.unit={unit}, logicaltype.isadjustedtoutc={utc}")
    };
    match annotation {
        LogicalType::String => "convertedtype=UTF8".to_owned(),
        LogicalType::Integer { bits, signed: true } => format!("convertedtype=INT_{bits}"),
        LogicalType::Integer { bits, .. } => format!("convertedtype=UINT_{bits}"),
        LogicalType::Decimal { precision, scale } => {
            format!("convertedtype=DECIMAL, precision={precision}, scale={scale}")
        }
        LogicalType::Time { unit, utc } => temporal("TIME", unit, utc),
        LogicalType::Timestamp { unit, utc } => temporal("TIMESTAMP", unit, utc),
        Enum | Date | Interval | Json | Bson | List | Map | MapKeyValue => {
            format!("convertedtype={annotation}")
        }
        _ => format!("logicaltype={annotation}"),
    }
}
