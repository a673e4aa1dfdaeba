//! The text forms of the writer's settings.

use std::num::NonZeroUsize;
use std::str::FromStr;

use parqodec::{Compression, Encoding, EncodingChoice, PageVersion, StatisticsLevel};

const ENCODINGS: &[(&str, EncodingChoice)] = &[
    ("default", EncodingChoice::Default),
    ("auto", EncodingChoice::Auto),
    ("dictionary", EncodingChoice::Dictionary),
    ("rle-dictionary", EncodingChoice::Dictionary),
    ("plain-dictionary", EncodingChoice::Dictionary),
    ("plain", EncodingChoice::Fixed(Encoding::Plain)),
    ("rle", EncodingChoice::Fixed(Encoding::Rle)),
    (
        "delta-binary-packed",
        EncodingChoice::Fixed(Encoding::DeltaBinaryPacked),
    ),
    (
        "delta-length-byte-array",
        EncodingChoice::Fixed(Encoding::DeltaLengthByteArray),
    ),
    (
        "delta-byte-array",
        EncodingChoice::Fixed(Encoding::DeltaByteArray),
    ),
    (
        "byte-stream-split",
        EncodingChoice::Fixed(Encoding::ByteStreamSplit),
    ),
    ("alp", EncodingChoice::Fixed(Encoding::Alp)),
];

const STATISTICS: &[(&str, StatisticsLevel)] = &[
    ("all", StatisticsLevel::All),
    ("chunk", StatisticsLevel::Chunk),
    ("none", StatisticsLevel::None),
];

const FLOAT_ORDERS: &[(&str, bool)] = &[("total", true), ("type", false)];

const INT96_ORDERS: &[(&str, bool)] = &[("timestamp", true), ("type", false)];

const PAGE_VERSIONS: &[(&str, PageVersion)] = &[("1", PageVersion::V1), ("2", PageVersion::V2)];

const SIZE_UNITS: &[(&str, usize)] = &[
    ("b", 1),
    ("kb", 1000),
    ("mb", 1_000_000),
    ("gb", 1_000_000_000),
    ("kib", 1 << 10),
    ("mib", 1 << 20),
    ("gib", 1 << 30),
];

/// `VALUE` or `COLUMN=VALUE`.
#[derive(Clone)]
pub(crate) struct Setting<T> {
    pub(crate) column: Option<String>,
    pub(crate) value: T,
}

impl<T> Setting<T> {
    fn parse(text: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Self, String> {
        // A column's name can hold `=`, and a value cannot.
        let (column, value) = match text.rsplit_once('=') {
            Some((column, value)) => (Some(column.to_owned()), value),
            None => (None, text),
        };
        parse(value).map(|value| Self { column, value })
    }
}

pub(crate) fn compression(text: &str) -> Result<Setting<Compression>, String> {
    Setting::parse(text, |value| value.parse().map_err(|e| format!("{e}")))
}

pub(crate) fn encoding(text: &str) -> Result<Setting<EncodingChoice>, String> {
    Setting::parse(text, |value| choose(ENCODINGS, value))
}

/// The name that [`encoding`] takes for `choice`.
pub(crate) fn encoding_name(choice: EncodingChoice) -> &'static str {
    let found = ENCODINGS.iter().find(|&&(_, own)| own == choice);
    found.map_or("default", |&(name, _)| name)
}

/// The name that [`encoding`] takes for what pages state as `stored`, or else the spec's.
pub(crate) fn stored_encoding_name(stored: parqodec::format::Encoding) -> String {
    match parqodec::mapping::encoding(stored) {
        Ok(known) => encoding_name(known.into()).to_owned(),
        Err(_) if stored == parqodec::format::Encoding::RLE_DICTIONARY => {
            encoding_name(EncodingChoice::Dictionary).to_owned()
        }
        Err(_) => stored.to_string(),
    }
}

pub(crate) fn statistics(text: &str) -> Result<Setting<StatisticsLevel>, String> {
    Setting::parse(text, |value| choose(STATISTICS, value))
}

pub(crate) fn float_order(text: &str) -> Result<Setting<bool>, String> {
    Setting::parse(text, |value| choose(FLOAT_ORDERS, value))
}

pub(crate) fn int96_order(text: &str) -> Result<Setting<bool>, String> {
    Setting::parse(text, |value| choose(INT96_ORDERS, value))
}

pub(crate) fn page_version(text: &str) -> Result<PageVersion, String> {
    choose(PAGE_VERSIONS, text)
}

/// `OLD=NEW`. As in a [`Setting`], the column is the part that can hold `=`.
pub(crate) fn renaming(text: &str) -> Result<(String, String), String> {
    let (old, new) = text.rsplit_once('=').ok_or("expected OLD=NEW")?;
    Ok((old.to_owned(), new.to_owned()))
}

/// `KEY=VALUE`, where the value can hold `=`.
pub(crate) fn pair(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

pub(crate) fn parsed<T: FromStr<Err = parqodec::Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error| format!("{error}"))
}

pub(crate) fn count(text: &str) -> Result<NonZeroUsize, String> {
    text.parse()
        .map_err(|_| "expected a whole number above 0".to_owned())
}

/// A fraction or a percentage.
pub(crate) fn rate(text: &str) -> Result<f64, String> {
    let (number, whole) = text
        .strip_suffix('%')
        .map_or((text, 1.0), |number| (number, 100.0));
    (number.parse::<f64>().map(|number| number / whole))
        .map_err(|_| "expected a rate such as 0.01 or 1%".to_owned())
}

/// A number of bytes, with or without a unit.
pub(crate) fn size(text: &str) -> Result<usize, String> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[number.len()..] {
        "" => Some(1),
        unit => choose(SIZE_UNITS, unit).ok(),
    };
    (number.trim().parse::<usize>().ok().zip(unit))
        .and_then(|(number, unit)| number.checked_mul(unit))
        .filter(|&size| size > 0)
        .ok_or_else(|| "expected a size above 0, such as 65536, 64KiB or 1MB".to_owned())
}

fn choose<T: Copy>(choices: &[(&str, T)], text: &str) -> Result<T, String> {
    let wanted = text.to_ascii_lowercase().replace('_', "-");
    let found = choices.iter().find(|(name, _)| *name == wanted);
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        format!("expected one of {}", names.join(", "))
    })
}
