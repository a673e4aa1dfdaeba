use parqodec::schema::TimeUnit::{Micros, Millis, Nanos};

use super::Scalar;
use super::ScalarType::{self, Boolean, Date, Decimal, Double, Int64, Text, Time, Timestamp};

#[rustfmt::skip]
const COLUMNS: &[(&[&str], ScalarType)] = &[
    (&["true", "FALSE", "True"], Boolean),
    (&["true", "1"], Text),
    (&["0", "-9223372036854775808", "9223372036854775807"], Int64),
    (&["9223372036854775808", "1"], Decimal { scale: 0 }),
    (&["123456789012345678901234567890123456789"], Text),
    (&["01234"], Text), (&["+4930123"], Text), (&["0x1f"], Text), (&["1."], Text), (&["-"], Text),
    (&["1e5", "12"], Text), (&["1e5", "1.5"], Double), (&["1e-5"], Double), (&["1E+5"], Double),
    (&["1", "2.50", ".5", "-0"], Double),
    (&["0.30000000000000004", "1.7976931348623157e308", "5e-324"], Double),
    (&["1.000000000000000056e-01"], Double),
    (&["0.10000000000000001"], Decimal { scale: 17 }),
    (&["9007199254740992", "0.5"], Double),
    (&["9007199254740993", "0.5"], Decimal { scale: 1 }),
    (&["1.0e400"], Text), (&["1.0e-400"], Text), (&["1.0e99999999999999999999"], Text),
    (&["NaN", "-inf", "1"], Double), (&["Nan"], Text), (&["NaN", "9007199254740993"], Text),
    (&["2024-02-29", "0001-01-01"], Date), (&["2023-02-29"], Text), (&["01/02/2024"], Text),
    (&["03:45"], Text), (&["03:45", "03:45:00"], Text),
    (&["12:30:00", "23:59:59.1234"], Time { unit: Micros, utc: false }),
    (&["24:00:00"], Text), (&["09:00-10:30"], Text), (&["12:30:00", "2024-02-29"], Text),
    (&["2024-02-29", "2024-02-29 01:02:03"], Timestamp { unit: Millis, utc: false }),
    (&["2024-02-29T01:02:03.1234567Z", "2024-02-29T01:02+01:00"], Timestamp { unit: Nanos, utc: true }),
    (&["2024-02-29T01:02:03Z", "2024-02-29T01:02:03"], Text),
    (&["2024-02-29T01:02:03.1234567", "9999-12-31"], Text),
    (&["2024-02-29T01:02:03.1234567891"], Text),
];

#[test]
fn columns_get_the_type_that_gives_their_values_back() {
    for (texts, expected) in COLUMNS {
        let scalars = texts.iter().map(|text| Scalar::of_text(text));
        let column = scalars.clone().fold(Scalar::Null, Scalar::join);
        assert_eq!(column.resolve(), *expected, "{texts:?}");
        assert!(scalars.into_iter().all(|it| column.admits(it)), "{texts:?}");
    }
}

#[test]
fn a_format_can_vouch_for_a_number_or_a_string() {
    assert_eq!(Scalar::of_number("1e5").resolve(), Double);
    assert_eq!(Scalar::of_string("15").resolve(), Text);
}

#[test]
fn the_join_is_commutative_associative_and_idempotent() {
    let texts = COLUMNS.iter().flat_map(|(texts, _)| *texts);
    let scalars = Vec::from_iter(
        texts
            .map(|text| Scalar::of_text(text))
            .chain([Scalar::Null]),
    );
    for &a in &scalars {
        assert_eq!(a.join(a), a);
        for &b in &scalars {
            assert_eq!(a.join(b), b.join(a));
            for &c in &scalars {
                assert_eq!(a.join(b).join(c), a.join(b.join(c)));
            }
        }
    }
}
