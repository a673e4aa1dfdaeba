//! Parses the annotations of the text form.

use std::str::FromStr;

use parqodec_format::{self as format, Thrift};

use super::cursor::Cursor;
use crate::annotations::{converted_type_named, from_thrift, to_converted};
use crate::{EdgeInterpolationAlgorithm, Error, LogicalType, Result, TimeUnit};

/// An annotation as the text form has it, such as `DECIMAL(9,2)` or `UTF8`.
impl FromStr for LogicalType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut cursor = Cursor::new(text);
        let annotation = parse(&mut cursor)?;
        match cursor.is_at_end() {
            true => Ok(annotation),
            false => Err(cursor.expected("the end of the annotation")),
        }
    }
}

/// Parses what stands between an annotation's outer parentheses.
pub(super) fn parse(cursor: &mut Cursor<'_>) -> Result<LogicalType> {
    if cursor.eat_word("unrecognized") {
        return unrecognized(cursor);
    }
    known(cursor)
}

fn known(cursor: &mut Cursor<'_>) -> Result<LogicalType> {
    let start = *cursor;
    let name = cursor.word("an annotation", |word| Some(word.to_owned()))?;
    let annotation = match name.as_str() {
        "STRING" => LogicalType::String,
        "UUID" => LogicalType::Uuid,
        "FLOAT16" => LogicalType::Float16,
        "FILE" => LogicalType::File,
        "UNKNOWN" | "NULL" => LogicalType::Null,
        "INTEGER" | "INT" => integer(cursor)?,
        "DECIMAL" => decimal(cursor)?,
        "TIME" => temporal(cursor).map(|(unit, utc)| LogicalType::Time { unit, utc })?,
        "TIMESTAMP" => temporal(cursor).map(|(unit, utc)| LogicalType::Timestamp { unit, utc })?,
        "VARIANT" => variant(cursor)?,
        "GEOMETRY" => match geospatial(cursor)? {
            (crs, None) => LogicalType::Geometry { crs },
            _ => return Err(start.locate(Error::invalid("GEOMETRY takes no algorithm"))),
        },
        "GEOGRAPHY" => {
            let (crs, algorithm) = geospatial(cursor)?;
            LogicalType::Geography { crs, algorithm }
        }
        other => converted_type_named(other)
            .ok_or_else(|| start.expected("an annotation, such as STRING or DECIMAL(9,2)"))?,
    };
    Ok(annotation)
}

/// Takes `name=`, which pyarrow and the spec put before a parameter.
fn label(cursor: &mut Cursor<'_>, name: &str) -> bool {
    let mut after = *cursor;
    let found = after.eat_word(name) && after.eat("=");
    if found {
        *cursor = after;
    }
    found
}

/// Takes the `(` before `parameters`.
fn open(cursor: &mut Cursor<'_>, parameters: &str) -> Result<()> {
    match cursor.eat("(") {
        true => Ok(()),
        false => Err(cursor.expected(parameters)),
    }
}

fn boolean(cursor: &mut Cursor<'_>) -> Result<bool> {
    cursor.word("`true` or `false`", |word| word.to_lowercase().parse().ok())
}

fn integer(cursor: &mut Cursor<'_>) -> Result<LogicalType> {
    open(
        cursor,
        "a width and whether it is signed, as in INTEGER(8,true)",
    )?;
    label(cursor, "bitWidth");
    let bits = cursor.number("a width of 8, 16, 32 or 64 bits")?;
    cursor.require(",")?;
    label(cursor, "isSigned");
    let signed = boolean(cursor)?;
    cursor.require(")")?;
    Ok(LogicalType::Integer { bits, signed })
}

fn decimal(cursor: &mut Cursor<'_>) -> Result<LogicalType> {
    open(cursor, "a precision and a scale, as in DECIMAL(9,2)")?;
    label(cursor, "precision");
    let precision = cursor.number("a precision")?;
    let mut scale = 0;
    if cursor.eat(",") {
        label(cursor, "scale");
        scale = cursor.number("a scale")?;
    }
    cursor.require(")")?;
    Ok(LogicalType::Decimal { precision, scale })
}

fn temporal(cursor: &mut Cursor<'_>) -> Result<(TimeUnit, bool)> {
    open(
        cursor,
        "a unit and whether it is UTC, as in TIMESTAMP(MICROS,true) or TIME(MILLIS,false)",
    )?;
    let (unit, utc);
    if label(cursor, "isAdjustedToUTC") {
        utc = boolean(cursor)?;
        cursor.require(",")?;
        unit = time_unit(cursor)?;
    } else {
        unit = time_unit(cursor)?;
        cursor.require(",")?;
        label(cursor, "isAdjustedToUTC");
        utc = boolean(cursor)?;
    }
    // pyarrow adds two flags of its own, which no footer holds.
    for flag in ["is_from_converted_type", "force_set_converted_type"] {
        let mut after = *cursor;
        if after.eat(",") && label(&mut after, flag) {
            boolean(&mut after)?;
            *cursor = after;
        }
    }
    cursor.require(")")?;
    Ok((unit, utc))
}

fn time_unit(cursor: &mut Cursor<'_>) -> Result<TimeUnit> {
    if !label(cursor, "unit") {
        label(cursor, "timeUnit");
    }
    cursor.word("MILLIS, MICROS or NANOS", |word| match word {
        "MILLIS" | "MILLISECONDS" => Some(TimeUnit::Millis),
        "MICROS" | "MICROSECONDS" => Some(TimeUnit::Micros),
        "NANOS" | "NANOSECONDS" => Some(TimeUnit::Nanos),
        _ => None,
    })
}

fn variant(cursor: &mut Cursor<'_>) -> Result<LogicalType> {
    let mut version = crate::variant::VERSION;
    if cursor.eat("(") {
        // The `parquet` crate prints `Some(1)` or `None`.
        if cursor.eat("Some(") {
            version = cursor.number("a version")?;
            cursor.require(")")?;
        } else if !cursor.eat_word("None") {
            version = cursor.number("a version")?;
        }
        cursor.require(")")?;
    }
    Ok(LogicalType::Variant { version })
}

pub(super) fn algorithm_named(name: &str) -> Option<EdgeInterpolationAlgorithm> {
    let mut known = EdgeInterpolationAlgorithm::DESCRIPTION.values.iter();
    let &(number, _) = known.find(|&&(_, known)| known == name)?;
    Some(EdgeInterpolationAlgorithm(number))
}

/// A CRS and an algorithm. Either may be missing, and dialects differ on which comes first.
fn geospatial(
    cursor: &mut Cursor<'_>,
) -> Result<(Option<String>, Option<EdgeInterpolationAlgorithm>)> {
    let (mut crs, mut algorithm) = (None, None);
    if !cursor.eat("(") {
        return Ok((crs, algorithm));
    }
    loop {
        let start = *cursor;
        let is_second = if label(cursor, "algorithm") {
            let numbered = |word: &str| word.parse().ok().map(EdgeInterpolationAlgorithm);
            let value = cursor.word("an algorithm", |w| algorithm_named(w).or(numbered(w)))?;
            algorithm.replace(value).is_some()
        } else if let Some(value) = cursor.try_word(algorithm_named) {
            algorithm.replace(value).is_some()
        } else {
            label(cursor, "crs");
            let value = cursor.quoted()?.or_else(|| match cursor.free_text() {
                "" => None,
                text => Some(text.to_owned()),
            });
            std::mem::replace(&mut crs, value).is_some()
        };
        if is_second {
            return Err(start.expected("one CRS and one algorithm, such as SPHERICAL"));
        }
        if !cursor.eat(",") {
            cursor.require(")")?;
            return Ok((crs, algorithm));
        }
    }
}

fn unrecognized(cursor: &mut Cursor<'_>) -> Result<LogicalType> {
    const PAYLOAD: &str = "the Thrift encoding of a logical type, in hex";
    cursor.require("(")?;
    let payload = *cursor;
    let thrift = cursor.word(PAYLOAD, |hex| {
        let bytes = decode_hex(hex)?;
        let (thrift, length) = format::LogicalType::decode(&bytes).ok()?;
        (length == bytes.len()).then_some(thrift)
    })?;
    let mut fallback = None;
    if cursor.eat(",") {
        let start = *cursor;
        fallback = Some(known(cursor)?).filter(is_converted_type);
        if fallback.is_none() {
            return Err(start.expected("an annotation that is a converted type"));
        }
    }
    cursor.require(")")?;
    from_thrift(&thrift, || fallback.clone()).ok_or_else(|| payload.expected(PAYLOAD))
}

fn is_converted_type(annotation: &LogicalType) -> bool {
    use LogicalType::{Time, Timestamp};
    let is_local = matches!(annotation, Time { utc, .. } | Timestamp { utc, .. } if !utc);
    to_converted(annotation).is_some() && !is_local
}

fn decode_hex(hex: &str) -> Option<Vec<u8>> {
    let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
    let pairs = hex.as_bytes().chunks(2);
    hex.len()
        .is_multiple_of(2)
        .then(|| pairs.map(byte).collect())?
}
