use std::fmt::Debug;
use std::net::Ipv4Addr;
use std::time::{Duration, UNIX_EPOCH};

use parqodec::WriteOptions;
use parqodec_records::{FromParquet, Int96, Interval, Record, ToParquet, f16};

use super::{One, column, from_json, json, read, try_write, write};

/// As a required column, and as list elements with nulls between them.
#[track_caller]
fn check<T>(value: T, declared: &str, printed: &str)
where
    T: ToParquet + FromParquet + Clone + Debug + PartialEq + Send + Sync,
{
    let file = write(&[One { a: value.clone() }]);
    let schema = format!("message One {{ required {declared}; }}");
    assert_eq!(file.schema(), &schema.parse().unwrap());
    assert_eq!(json(&file), format!(r#"{{"a":{printed}}}"#));
    let list = Vec::from_iter((0..7).map(|n| (n != 3).then(|| value.clone())));
    assert_eq!(column(&file), Ok(vec![value]));
    assert_eq!(column(&write(&[One { a: &list }])), Ok(vec![list]));
}

#[test]
fn numbers() {
    check(true, "boolean a", "true");
    check(i8::MIN, "int32 a (INTEGER(8,true))", "-128");
    check(u8::MAX, "int32 a (INTEGER(8,false))", "255");
    check(i16::MIN, "int32 a (INTEGER(16,true))", "-32768");
    check(u16::MAX, "int32 a (INTEGER(16,false))", "65535");
    check(i32::MIN, "int32 a", "-2147483648");
    check(u32::MAX, "int32 a (INTEGER(32,false))", "4294967295");
    check(i64::MIN, "int64 a", "-9223372036854775808");
    check(
        u64::MAX,
        "int64 a (INTEGER(64,false))",
        "18446744073709551615",
    );
    check(-1_isize, "int64 a", "-1");
    check(1_usize, "int64 a (INTEGER(64,false))", "1");
    let wide = "fixed_len_byte_array(16) a (DECIMAL(38,0))";
    check(-1_i128 << 70, wide, r#""-1180591620717411303424""#);
    check(1_u128 << 70, wide, r#""1180591620717411303424""#);
    check(
        f16::from_f32(0.5),
        "fixed_len_byte_array(2) a (FLOAT16)",
        "0.5",
    );
    check(0.1_f32, "float a", "0.1");
    check(0.1_f64, "double a", "0.1");
}

#[test]
fn bytes_and_times() {
    check(
        "é, and over twelve bytes".to_owned(),
        "binary a (STRING)",
        r#""é, and over twelve bytes""#,
    );
    check(vec![0_u8, 255], "binary a", r#""00ff""#);
    check(
        Box::new([1_u8, 2, 3]),
        "fixed_len_byte_array(3) a",
        r#""010203""#,
    );
    let (months, days, millis) = (14, 3, 500);
    let interval = Interval {
        months,
        days,
        millis,
    };
    check(
        interval,
        "fixed_len_byte_array(12) a (INTERVAL)",
        r#""P14M3DT0.500S""#,
    );
    let epoch = Int96([0, 0, 0, 0, 0, 0, 0, 0, 0x8c, 0x3d, 0x25, 0]);
    check(epoch, "int96 a", r#""1970-01-01T00:00:00.000000000""#);
    check(
        UNIX_EPOCH - Duration::from_millis(250),
        INSTANT.0,
        INSTANT.1,
    );
}

const DATE: (&str, &str) = ("int32 a (DATE)", r#""1969-12-31""#);
const TIME: (&str, &str) = ("int64 a (TIME(NANOS,false))", r#""23:59:59.750000000""#);
const LOCAL: (&str, &str) = (
    "int64 a (TIMESTAMP(NANOS,false))",
    r#""1969-12-31T23:59:59.750000000""#,
);
const INSTANT: (&str, &str) = (
    "int64 a (TIMESTAMP(NANOS,true))",
    r#""1969-12-31T23:59:59.750000000Z""#,
);

#[test]
fn the_types_of_other_crates() {
    let it = chrono::DateTime::from_timestamp_millis(-250).unwrap();
    check(it.date_naive(), DATE.0, DATE.1);
    check(it.time(), TIME.0, TIME.1);
    check(it.naive_utc(), LOCAL.0, LOCAL.1);
    check(it, INSTANT.0, INSTANT.1);

    let it = jiff::civil::datetime(1969, 12, 31, 23, 59, 59, 750_000_000);
    check(it.date(), DATE.0, DATE.1);
    check(it.time(), TIME.0, TIME.1);
    check(it, LOCAL.0, LOCAL.1);
    check(
        jiff::Timestamp::from_millisecond(-250).unwrap(),
        INSTANT.0,
        INSTANT.1,
    );

    let it = time::OffsetDateTime::from_unix_timestamp_nanos(-250_000_000).unwrap();
    check(it.date(), DATE.0, DATE.1);
    check(it.time(), TIME.0, TIME.1);
    check(
        time::PrimitiveDateTime::new(it.date(), it.time()),
        LOCAL.0,
        LOCAL.1,
    );
    check(
        it.to_offset(time::UtcOffset::from_hms(2, 0, 0).unwrap()),
        INSTANT.0,
        INSTANT.1,
    );

    let printed = r#""00000000-0000-0000-0000-000000000102""#;
    check(
        uuid::Uuid::from_u128(258),
        "fixed_len_byte_array(16) a (UUID)",
        printed,
    );
    let (decimal, printed) = (
        rust_decimal::Decimal::new(-1 << 60, 1),
        r#""-115292150460684697.600000000000000000""#,
    );
    check(
        decimal,
        "fixed_len_byte_array(16) a (DECIMAL(38,18))",
        printed,
    );
}

#[derive(Clone, Debug, PartialEq, Record)]
enum Colour {
    Red,
    #[parquet(name = "light blue")]
    LightBlue,
}

#[derive(Clone, Debug, PartialEq, Record)]
struct Cents(#[parquet(logical_type = "DECIMAL(9,2)", field_id = -4)] i128);

#[derive(Clone, Debug, PartialEq, Record)]
#[parquet(via = String)]
struct Address(Ipv4Addr);

impl From<&Address> for String {
    fn from(address: &Address) -> Self {
        address.0.to_string()
    }
}

impl TryFrom<String> for Address {
    type Error = std::net::AddrParseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

#[test]
fn types_of_ones_own() {
    check(Colour::LightBlue, "binary a (ENUM)", r#""light blue""#);
    check(Cents(-150), "int32 a (DECIMAL(9,2)) = -4", r#""-1.50""#);
    check(
        Address(Ipv4Addr::LOCALHOST),
        "binary a (STRING)",
        r#""127.0.0.1""#,
    );

    let file = from_json("required binary a (STRING);", r#"{"a":"Red"} {"a":"red"}"#);
    let error = "row 1: field a (BYTE_ARRAY, STRING) is red, which Colour cannot hold";
    assert_eq!(column::<Colour>(&file), Err(error.into()));
    let error = "row 0: field a (BYTE_ARRAY, STRING) cannot be read as Address: invalid IPv4";
    assert!(column::<Address>(&file).unwrap_err().starts_with(error));
}

#[test]
fn nothing_is_rounded_or_wrapped_on_writing() {
    #[derive(Clone, Debug, Default, PartialEq, Record)]
    struct Narrow {
        #[parquet(logical_type = "TIMESTAMP(MILLIS,true)")]
        at: jiff::Timestamp,
        #[parquet(logical_type = "DECIMAL(4,1)")]
        price: rust_decimal::Decimal,
        #[parquet(logical_type = "DATE")]
        days: Vec<u32>,
        #[parquet(logical_type = "INTEGER(64,false)")]
        count: Option<i64>,
        #[parquet(logical_type = "INTEGER(8,true)")]
        small: i32,
        leap: chrono::NaiveTime,
        far: chrono::NaiveDateTime,
    }
    let error = |change: fn(&mut Narrow)| {
        let mut rows = vec![Narrow::default(); 300];
        change(&mut rows[299]);
        try_write(&rows, &WriteOptions::new())
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        error(|it| it.at = jiff::Timestamp::from_microsecond(1).unwrap()),
        "row 299: field at (INT64, TIMESTAMP(MILLIS,true)) cannot hold the Timestamp \
         1970-01-01T00:00:00.000001Z"
    );
    assert!(error(|it| it.price = rust_decimal::Decimal::new(125, 2)).ends_with("Decimal 1.25"));
    assert!(error(|it| it.price = 1000.into()).ends_with("Decimal 1000"));
    assert_eq!(
        error(|it| it.days = vec![0, 1, 2, 3, 1 << 31]),
        "row 299: field days.element (INT32, DATE) cannot hold the u32 2147483648"
    );
    assert!(error(|it| it.count = Some(-1)).ends_with("the i64 -1"));
    assert!(error(|it| it.small = 128).contains("128 does not fit the type INTEGER(8,true)"));
    let leap = |it: &mut Narrow| {
        it.leap = chrono::NaiveTime::from_hms_milli_opt(12, 0, 59, 1000).unwrap();
    };
    assert!(error(leap).contains("field leap"));
    assert!(error(|it| it.far = chrono::NaiveDateTime::MAX).contains("field far"));

    let fitting = [Narrow {
        price: rust_decimal::Decimal::new(99_990, 2),
        ..Narrow::default()
    }];
    assert_eq!(read::<Narrow>(&write(&fitting)).unwrap(), fitting);
}
