//! SQL's names of types, as DuckDB understands them.

use parqodec::schema::{Field, LogicalType, PhysicalType, TimeUnit};

pub(super) const EXAMPLES: &str =
    "VARCHAR, BOOLEAN, INTEGER, BIGINT, DOUBLE, DECIMAL(10,2), DATE, TIME, TIMESTAMP or UUID";

/// An optional field of the type that `sql` names.
pub(super) fn field(name: &str, sql: &str) -> Option<Field> {
    use PhysicalType::{Boolean, ByteArray, Double, FixedLenByteArray, Float, Int32, Int64};
    let (words, numbers) = match sql
        .trim()
        .strip_suffix(')')
        .and_then(|sql| sql.split_once('('))
    {
        Some((words, numbers)) => {
            let numbers = numbers.split(',').map(|number| number.trim().parse().ok());
            (words, numbers.collect::<Option<Vec<u32>>>()?)
        }
        None => (sql, Vec::new()),
    };
    let words = Vec::from_iter(words.split_whitespace())
        .join(" ")
        .to_ascii_uppercase();
    let integer = |bits, signed| {
        let physical = if bits == 64 { Int64 } else { Int32 };
        (physical, Some(LogicalType::Integer { bits, signed }))
    };
    let decimal = |precision, scale| {
        let physical = match precision {
            1..=9 => Int32,
            10..=18 => Int64,
            19..=38 => FixedLenByteArray(16),
            _ => return None,
        };
        (scale <= precision).then_some((physical, Some(LogicalType::Decimal { precision, scale })))
    };
    let unit = TimeUnit::Micros;
    let (physical, logical) = match (&*words, &*numbers) {
        ("VARCHAR" | "CHAR" | "TEXT" | "STRING", [] | [_]) => {
            (ByteArray, Some(LogicalType::String))
        }
        ("BOOLEAN" | "BOOL", []) => (Boolean, None),
        ("TINYINT" | "INT1", []) => integer(8, true),
        ("SMALLINT" | "INT2", []) => integer(16, true),
        ("INTEGER" | "INT" | "INT4", []) => (Int32, None),
        ("BIGINT" | "INT8", []) => (Int64, None),
        ("UTINYINT", []) => integer(8, false),
        ("USMALLINT", []) => integer(16, false),
        ("UINTEGER", []) => integer(32, false),
        ("UBIGINT", []) => integer(64, false),
        ("FLOAT" | "REAL" | "FLOAT4", []) => (Float, None),
        ("DOUBLE" | "DOUBLE PRECISION" | "FLOAT8", []) => (Double, None),
        ("DECIMAL" | "NUMERIC", []) => decimal(18, 3)?,
        ("DECIMAL" | "NUMERIC", &[precision]) => decimal(precision, 0)?,
        ("DECIMAL" | "NUMERIC", &[precision, scale]) => decimal(precision, scale)?,
        ("DATE", []) => (Int32, Some(LogicalType::Date)),
        ("TIME", []) => (Int64, Some(LogicalType::Time { unit, utc: false })),
        ("TIMESTAMP" | "DATETIME", []) => {
            (Int64, Some(LogicalType::Timestamp { unit, utc: false }))
        }
        ("TIMESTAMPTZ" | "TIMESTAMP WITH TIME ZONE", []) => {
            (Int64, Some(LogicalType::Timestamp { unit, utc: true }))
        }
        ("UUID", []) => (FixedLenByteArray(16), Some(LogicalType::Uuid)),
        _ => return None,
    };
    Some(Field::optional(name, physical).with_logical_type(logical))
}
