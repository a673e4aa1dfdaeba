//! The keys that give a field its physical and logical type.

use parqodec::schema::{Field, LogicalType, PhysicalType, TimeUnit};
use parqodec::{Result, Schema};

use super::tag::Keys;

const PHYSICAL: &str =
    "BOOLEAN, INT32, INT64, INT96, FLOAT, DOUBLE, BYTE_ARRAY or FIXED_LEN_BYTE_ARRAY";

/// A leaf of the type that `keys` give.
pub(super) fn leaf(keys: Keys<'_>, name: &str) -> Result<Field> {
    let spelled = keys.get("type").ok_or_else(|| keys.missing("type"))?;
    // Up to version 1.5, parquet-go took a converted type for the type.
    let is_old = physical_named(&spelled.to_ascii_uppercase()).is_none();
    let sources = ["type", "convertedtype", "logicaltype"];
    let annotation = annotation(keys, sources.into_iter().skip(usize::from(!is_old)))?;
    let with = |physical| Field::required(name, physical).with_logical_type(annotation.clone());
    let physical = match annotation {
        _ if !is_old => physical(keys, "type")?,
        Some(LogicalType::Decimal { .. }) => {
            physical(keys, "basetype")?.or(Some(PhysicalType::ByteArray))
        }
        _ => {
            use PhysicalType::{ByteArray, FixedLenByteArray as Fixed, Int32, Int64};
            let all = [Int32, Int64, ByteArray, Fixed(2), Fixed(12), Fixed(16)];
            (all.into_iter()).find(|&physical| Schema::new("", [with(physical)]).is_ok())
        }
    };
    let physical = physical.ok_or_else(|| keys.unexpected("type", PHYSICAL))?;
    // Zero is what Go has for a number that is not set.
    let length = keys.count("length")?.filter(|&length| length > 0);
    if length.is_some_and(|length| physical != PhysicalType::FixedLenByteArray(length as usize)) {
        return Err(keys.contradiction("length", "type"));
    }
    if !matches!(annotation, Some(LogicalType::Decimal { .. })) {
        for key in ["precision", "scale"] {
            keys.parse(key, "it only with DECIMAL", |value| {
                (value == "0").then_some(())
            })?;
        }
    }
    Ok(with(physical))
}

/// A FIXED_LEN_BYTE_ARRAY has no length yet.
fn physical_named(name: &str) -> Option<PhysicalType> {
    Some(match name {
        "BOOLEAN" => PhysicalType::Boolean,
        "INT32" => PhysicalType::Int32,
        "INT64" => PhysicalType::Int64,
        "INT96" => PhysicalType::Int96,
        "FLOAT" => PhysicalType::Float,
        "DOUBLE" => PhysicalType::Double,
        "BYTE_ARRAY" => PhysicalType::ByteArray,
        "FIXED_LEN_BYTE_ARRAY" => PhysicalType::FixedLenByteArray(0),
        _ => return None,
    })
}

fn physical(keys: Keys<'_>, key: &str) -> Result<Option<PhysicalType>> {
    match keys.parse(key, PHYSICAL, physical_named)? {
        Some(PhysicalType::FixedLenByteArray(_)) => {
            let length = keys.count("length")?.filter(|&length| length > 0);
            let length = length.ok_or_else(|| keys.missing("length"))?;
            Ok(Some(PhysicalType::FixedLenByteArray(length as usize)))
        }
        other => Ok(other),
    }
}

/// The annotation that those of `sources` that are present agree on.
pub(super) fn annotation<'a>(
    keys: Keys<'_>,
    sources: impl IntoIterator<Item = &'a str>,
) -> Result<Option<LogicalType>> {
    let mut found = None::<(&str, LogicalType)>;
    for key in sources {
        let Some(value) = keys.get(key) else { continue };
        let annotation = meaning(keys, key, value)?;
        match found {
            Some((first, other)) if other != annotation => {
                return Err(keys.contradiction(first, key));
            }
            _ => found = Some((key, annotation)),
        }
    }
    Ok(found.map(|(_, annotation)| annotation))
}

fn meaning(keys: Keys<'_>, key: &str, value: &str) -> Result<LogicalType> {
    let utc = || parameter(keys, "isadjustedtoutc", |key| keys.boolean(key));
    let digits = |name| parameter(keys, name, |key| keys.count(key));
    let temporal = || -> Result<_> {
        let units = [TimeUnit::Millis, TimeUnit::Micros, TimeUnit::Nanos];
        let named = |name: &str| units.into_iter().find(|unit| unit.to_string() == name);
        let unit = keys.parse("logicaltype.unit", "MILLIS, MICROS or NANOS", named)?;
        Ok((
            unit.ok_or_else(|| keys.missing("logicaltype.unit"))?,
            utc()?.ok_or_else(|| keys.missing("logicaltype.isadjustedtoutc"))?,
        ))
    };
    Ok(match value.to_ascii_uppercase().as_str() {
        "DECIMAL" => LogicalType::Decimal {
            precision: digits("precision")?.ok_or_else(|| keys.missing("precision"))?,
            scale: digits("scale")?.unwrap_or(0),
        },
        "TIME" => temporal().map(|(unit, utc)| LogicalType::Time { unit, utc })?,
        "TIMESTAMP" => temporal().map(|(unit, utc)| LogicalType::Timestamp { unit, utc })?,
        "INTEGER" => {
            let (width, sign) = ("logicaltype.bitwidth", "logicaltype.issigned");
            let bits = keys.parse(width, "8, 16, 32 or 64", |bits| bits.parse().ok())?;
            LogicalType::Integer {
                bits: bits.ok_or_else(|| keys.missing(width))?,
                signed: keys.boolean(sign)?.ok_or_else(|| keys.missing(sign))?,
            }
        }
        _ => {
            let mut annotation = value.parse().map_err(|_| match key {
                "type" => keys.unexpected(key, &format!("LIST, MAP, {PHYSICAL}")),
                _ => keys.unexpected(key, "an annotation, such as UTF8, DATE or DECIMAL"),
            })?;
            if let LogicalType::Time { utc: own, .. } | LogicalType::Timestamp { utc: own, .. } =
                &mut annotation
                && !value.contains('(')
            {
                // As parquet-go writes them: local, but for the old spelling.
                *own = utc()?.unwrap_or(key == "type");
            }
            annotation
        }
    })
}

/// The value of `name` or of `logicaltype.name`, which must agree.
fn parameter<T: PartialEq>(
    keys: Keys<'_>,
    name: &str,
    get: impl Fn(&str) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let long = format!("logicaltype.{name}");
    match (get(name)?, get(&long)?) {
        (Some(first), Some(second)) if first != second => Err(keys.contradiction(name, &long)),
        (first, second) => Ok(first.or(second)),
    }
}
