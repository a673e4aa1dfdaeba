//! Values from their text.

use parqodec::{Batch, Schema, Value, Values};
use parqodec_records::{Meaning, Misfit, ValueParser, f16};
use proptest::prelude::*;

use crate::seeded;

struct Field(Schema);

impl Field {
    fn new(physical: &str, logical: &str) -> Self {
        let logical = match logical {
            "" => String::new(),
            _ => format!("({logical})"),
        };
        let schema = format!("message m {{ optional {physical} x {logical}; }}");
        Self(schema.parse().unwrap())
    }

    fn parse(&self, text: &str) -> Result<Values, Misfit> {
        let column = &self.0.columns()[0];
        let mut values = Batch::for_column(column).values;
        let result = ValueParser::new(column).push(text, &mut values);
        assert_eq!(values.len(), usize::from(result.is_ok()), "{text}");
        result.map(|()| values)
    }

    fn print(&self, value: Value<'_>) -> String {
        Meaning::of(&self.0.columns()[0]).apply(value).to_string()
    }

    fn reprint(&self, text: &str) -> Option<String> {
        Some(self.print(self.parse(text).ok()?.get(0)?))
    }

    #[track_caller]
    fn check_inverse(&self, value: Value<'_>) {
        let text = self.print(value);
        let parsed = self.parse(&text).unwrap();
        assert_eq!(parsed.get(0), Some(value), "{text}");
    }

    /// The cases are parted by `|`. Each is a misfit, or a text with ` > ` and what it prints as.
    #[track_caller]
    fn check(&self, cases: &str) {
        for case in cases.split('|').map(str::trim) {
            let (text, expected) = case.split_once(" > ").unzip();
            let found = self.reprint(text.unwrap_or(case));
            assert_eq!(found.as_deref(), expected, "{case}");
        }
    }
}

#[test]
fn integers_are_exact_and_in_range() {
    Field::new("int32", "INT_8").check(
        "-128 > -128 | +127 > 127 | 128 | -129 | 1.0 > 1 | 1.5 | 12e1 > 120 | 1200e-2 > 12 | | -
        | 0e999999999999999999999 > 0 | 1e999999999999999999999 | 1 2 | 0x1 | 1e | . | ٣
        | 000000000000000000000000007 > 7",
    );
    Field::new("int32", "UINT_32").check("4294967295 > 4294967295 | 4294967296 | -1 | -0 > 0");
    Field::new("int64", "").check(
        "-9223372036854775808 > -9223372036854775808 | 9223372036854775808 | 1234567:9 | 1234567/9",
    );
    Field::new("int64", "UINT_64")
        .check("18446744073709551615 > 18446744073709551615 | 18446744073709551616");
}

#[test]
fn floats_are_rounded_once() {
    Field::new("double", "").check("nan > NaN | -inf > -Infinity | 1e309 | -0 > -0.0 | 1,5 | ");
    // By way of a double, the first would be a tie, and round down.
    Field::new("float", "").check("16777217.0000000000001 > 16777218.0 | 1e39");
    let half = Field::new("fixed_len_byte_array(2)", "FLOAT16");
    half.check(
        "2049 > 2048.0 | 2051 > 2052.0 | 2049.000000000000000000000000000001 > 2050.0
        | -2050.99999999999999999999 > -2050.0 | 2049.00001 > 2050.0 | 65519.9 > 65500.0 | 65520
        | 1e300 | -1e-300 > -0.0 | Infinity > Infinity",
    );
    for bits in (0..=u16::MAX).filter(|&bits| !f16::from_bits(bits).is_nan()) {
        half.check_inverse(Value::Bytes(&bits.to_le_bytes()));
    }
}

#[test]
fn decimals_are_never_rounded() {
    let cases = "1.5 > 1.50 | -.5 > -0.50 | 999.990 > 999.99 | 1000 | 0.001 | 1e2 > 100.00 | NaN
        | -1.28 > -1.28 | 1.28 > 1.28 | 1e60";
    for physical in [
        "int32",
        "int64",
        "binary",
        "fixed_len_byte_array(3)",
        "fixed_len_byte_array(20)",
    ] {
        Field::new(physical, "DECIMAL(5,2)").check(cases);
    }
    let nines = "9".repeat(70);
    Field::new("fixed_len_byte_array(32)", "DECIMAL(70,0)")
        .check(&format!("-{nines} > -{nines} | 1e70 | -1e70 | {nines}.5"));
    let huge = Field::new("binary", "DECIMAL(5000,2000)");
    for bytes in [&[15][..], &[0x80; 17], &[0x80; 1100], &[0x7f; 1100]] {
        huge.check_inverse(Value::Bytes(bytes));
    }
    huge.check(&format!("0x{}/1e2000 | 0x1/1e2", "f".repeat(5000)));
}

#[test]
fn dates_and_times_are_exact() {
    Field::new("int32", "DATE").check(
        "2024-02-29 > 2024-02-29 | 2023-02-29 | 1900-02-29 | 2000-02-29 > 2000-02-29 | 2024-13-01
        | 2024-00-01 | 2024-04-31 | 2024-04-00 | 24-02-29 | 2024-2-9 | 0000-01-01 > 0000-01-01
        | 2024-02-29 00:00:00 > 2024-02-29 | 2024-02-29T00:00:01 | +5881580-07-12",
    );
    Field::new("int64", "TIMESTAMP(MILLIS,true)").check(
        "2024-03-01 01:00+02 > 2024-02-29T23:00:00.000Z | 2024-03-01 > 2024-03-01T00:00:00.000Z
        | 2024-03-01t01:00:00.500000000000 -0130 > 2024-03-01T02:30:00.500Z
        | 2024-03-01T01:00:00.0001 | 2024-03-01T01:00:00.0000000001 | 2024-03-01T23:59:60
        | 2024-03-01T01:00 UTC | 2024-03-01T | 2024-03-01T01:00:00.",
    );
    Field::new("int64", "TIMESTAMP(NANOS,false)").check("2024-03-01T01:00Z | 2263-01-01");
    Field::new("int32", "TIME(MILLIS,false)").check(
        "13:05 > 13:05:00.000 | 24:00 > 24:00:00.000 | 25:00 | 25:00:00.000 > 25:00:00.000
        | 13:05Z | 999:00:00.000",
    );
    Field::new("int96", "").check("1500-01-01 01:00+01 > 1500-01-01T00:00:00.000000000");
}

#[test]
fn bytes_text_and_the_rest() {
    Field::new("boolean", "").check("TRUE > true | false > false | 1 | yes");
    Field::new("binary", "").check("00Ff > 00ff | 0 | 0g");
    Field::new("fixed_len_byte_array(2)", "").check("00ff > 00ff | 00 | 00ff00ff");
    Field::new("binary", "JSON").check("[1, 2] > [1, 2] | [1 | 1 2 | ");
    Field::new("binary", "ENUM").check("é > é");
    Field::new("int32", "UNKNOWN").check("1 | null");
    Field::new("fixed_len_byte_array(16)", "UUID").check(
        "00112233445566778899AABBCCDDEEFF > 00112233-4455-6677-8899-aabbccddeeff | 0011
        | 00112233-4455-6677-8899-aabbccddeeff00",
    );
    Field::new("fixed_len_byte_array(12)", "INTERVAL")
        .check("P1M2DT3.5S > P1M2DT3.500S | P1M2DT3.0005S | P4294967296M0DT0S");
    let misfit = Field::new("int32", "UINT_8").parse("\u{1b}x").unwrap_err();
    assert_eq!(
        misfit.to_string(),
        r#"expected an integer from 0 to 255, not "\u{1b}x""#
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn parsing_undoes_printing(
        bits in prop_oneof![any::<i64>(), Just(i64::MIN), Just(i64::MAX)],
        shift in prop_oneof![Just(0), 0..64],
    ) {
        let (long, short) = (bits >> shift, (bits >> 32 >> (shift / 2)) as i32);
        for logical in ["", "UINT_32", "DATE", "TIME(MILLIS,true)"] {
            Field::new("int32", logical).check_inverse(Value::Int32(short));
        }
        for logical in [
            "", "UINT_64", "TIME(MICROS,false)", "TIME(NANOS,true)", "TIMESTAMP(MILLIS,true)",
            "TIMESTAMP(MICROS,false)", "TIMESTAMP(NANOS,true)",
        ] {
            Field::new("int64", logical).check_inverse(Value::Int64(long));
        }
        Field::new("int64", "DECIMAL(18,7)").check_inverse(Value::Int64(long / 10));
        let twelve = [&long.to_le_bytes()[..], &short.to_le_bytes()].concat();
        Field::new("fixed_len_byte_array(12)", "INTERVAL").check_inverse(Value::Bytes(&twelve));
        Field::new("fixed_len_byte_array(12)", "DECIMAL(28,28)")
            .check_inverse(Value::Bytes(&[&[0xff], &twelve[1..]].concat()));
        let int96 = Field::new("int96", "");
        let text = int96.print(Value::Int96(twelve.try_into().unwrap()));
        prop_assert_eq!(int96.reprint(&text), Some(text));
    }

    #[test]
    fn dates_agree_with_jiff(days in -3_000_000..2_900_000_i32) {
        let date = jiff::civil::date(1970, 1, 1) + jiff::Span::new().days(days);
        let parsed = Field::new("int32", "DATE").parse(&date.to_string());
        prop_assert_eq!(parsed, Ok(Values::Int32(vec![days])));
    }
}
