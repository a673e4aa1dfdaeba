//! One value into its column.

use parqodec::Values;
use parqodec::schema::{Column, LogicalType, PhysicalType};

use super::number::Short;
use super::scanner::Scanner;
use super::trouble::{Parsed, Trouble};
use crate::ValueParser;
use crate::infer::{Scalar, ScalarType};
use crate::parse::{parse_date, parse_f64, push_unscaled};

const NOT_FINITE: &str = "a JSON column, which mixed values make, cannot hold NaN or Infinity; \
                          write null instead, or give the column another type with --schema";

#[derive(Debug)]
pub(super) struct Leaf {
    parser: ValueParser,
    kind: Kind,
    /// What an inferred column held in its first rows. A later value must suit that as well as the
    /// column, since it would else be rounded or change its kind unasked.
    sample: Option<Scalar>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Boolean,
    /// Any signed integer of the physical type.
    Integer,
    Float,
    /// Unscaled, the magnitudes of 64 bits that it holds are below `end`.
    Decimal {
        scale: u8,
        end: u64,
    },
    Text,
    Date,
    /// Unquoted digits would pass for hexadecimal.
    Bytes,
    /// A string is the JSON's text, and any other value is the JSON itself.
    Json,
    /// Every value is the JSON itself.
    InlineJson,
    Other,
}

impl Leaf {
    pub(super) fn new(column: &Column, sample: Option<&Scalar>, inline_json: bool) -> Self {
        use {LogicalType as L, PhysicalType as P};
        let parser = ValueParser::new(column);
        let kind = match (column.logical_type(), column.physical_type()) {
            (Some(L::Json), _) if inline_json => Kind::InlineJson,
            (Some(L::Json), _) => Kind::Json,
            _ if column.is_text() => Kind::Text,
            _ if parser.takes_hex() => Kind::Bytes,
            (
                None
                | Some(L::Integer {
                    bits: 32..,
                    signed: true,
                }),
                P::Int32 | P::Int64,
            ) => Kind::Integer,
            (None, P::Boolean) => Kind::Boolean,
            (None, P::Float | P::Double) => Kind::Float,
            (
                Some(&L::Decimal {
                    precision,
                    scale: scale @ ..=18,
                }),
                _,
            ) => Kind::Decimal {
                scale: scale as u8,
                end: 10_u64.saturating_pow(precision),
            },
            (Some(L::Date), _) => Kind::Date,
            _ => Kind::Other,
        };
        Self {
            parser,
            kind,
            sample: sample.copied(),
        }
    }

    /// Takes the next value, which starts with `first` and is not null.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn read(
        &self,
        first: u8,
        json: &mut Scanner<'_>,
        values: &mut Values,
    ) -> Parsed<()> {
        let start = json.at;
        if self.read_common(first, json, values).is_some() {
            return Ok(());
        }
        json.at = start;
        self.read_any(json, values)
    }

    /// Takes the key of an object that stands for a map.
    pub(super) fn read_key(&self, key: &str, at: usize, values: &mut Values) -> Parsed<()> {
        (self.parser.push(key, values)).map_err(|misfit| Trouble::misfit(at, misfit))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_common(&self, first: u8, json: &mut Scanner<'_>, values: &mut Values) -> Option<()> {
        match (self.kind, values) {
            (Kind::Integer | Kind::Float, values) => {
                let short = Short::at(json.rest())?;
                match values {
                    Values::Int64(all) => all.push(short.scaled(0)?),
                    Values::Int32(all) => all.push(short.scaled(0)?.try_into().ok()?),
                    Values::Double(all) => all.push(short.double().or_else(|| {
                        let text = json.rest().get(..short.length)?;
                        self.sample.is_none().then(|| parse_f64(text))?
                    })?),
                    Values::Float(all) => all.push(short.float()?),
                    _ => return None,
                }
                json.advance(short.length);
            }
            (Kind::Decimal { scale, end }, values) if self.sample.is_none() => {
                let (text, quotes) = (json.rest(), usize::from(first == b'"'));
                let short = Short::at(text.get(quotes..)?)?;
                let length = short.length.wrapping_add(quotes);
                let unscaled = short.scaled(scale.into())?;
                if unscaled.unsigned_abs() >= end || quotes > 0 && text.get(length) != Some(&b'"') {
                    return None;
                }
                push_unscaled(unscaled.into(), values)?;
                json.advance(length.wrapping_add(quotes));
            }
            (Kind::Boolean, Values::Boolean(all)) => {
                let word = if first == b't' { "true" } else { "false" };
                json.word(word).ok()?;
                all.push(first == b't');
            }
            _ if first != b'"' => return None,
            (Kind::Text, Values::ByteArray(all)) => all.push_str(json.plain_string()?).ok()?,
            (Kind::Date, Values::Int32(all)) => {
                let &[_, ref date @ .., b'"'] = json.rest().first_chunk::<12>()? else {
                    return None;
                };
                all.push(parse_date(date).filter(|_| date[4] == b'-')? as i32);
                json.advance(12);
            }
            (Kind::Other, values) if self.sample.is_none() => {
                self.parser.push_other(json.plain_string()?, values)?;
            }
            _ => return None,
        }
        Some(())
    }

    #[inline(never)]
    fn read_any(&self, json: &mut Scanner<'_>, values: &mut Values) -> Parsed<()> {
        let start = json.clone();
        let string;
        let (text, scalar): (&str, fn(&str) -> Scalar) = match (json.byte(), self.kind) {
            (b'"', kind) if kind != Kind::InlineJson => {
                string = json.string()?;
                (&string, Scalar::of_string)
            }
            (_, Kind::Json | Kind::InlineJson) => {
                let text = json
                    .value(false)
                    .map_err(|trouble| match start.clone().value(true) {
                        Ok(_) => Trouble::new(start.at, NOT_FINITE),
                        Err(_) => trouble,
                    });
                let pushed = match (text?, values) {
                    (text, Values::ByteArray(all)) => all.push_str(text).ok(),
                    _ => None,
                };
                return pushed.ok_or_else(|| self.misfit(&start));
            }
            (b'{' | b'[', _) | (_, Kind::Bytes) => return Err(self.misfit(&start)),
            (b't', _) => (json.word("true")?, |_| Scalar::Boolean),
            (b'f', _) => (json.word("false")?, |_| Scalar::Boolean),
            _ => (json.number()?, Scalar::of_number),
        };
        let is_admitted = self.sample.is_none_or(|sample| match sample.resolve() {
            ScalarType::Text => start.byte() == b'"',
            _ => sample.admits(scalar(text)),
        });
        match is_admitted.then(|| self.parser.try_push(text, values)) {
            Some(Some(())) => Ok(()),
            _ => Err(self.misfit(&start)),
        }
    }

    #[cold]
    fn misfit(&self, json: &Scanner<'_>) -> Trouble {
        match (self.kind, self.sample.map(Scalar::resolve)) {
            (Kind::Json, _) => {
                json.misfit("a string that holds JSON (--inline-json takes any string)")
            }
            (Kind::Text, _) => json.misfit("a string"),
            (Kind::Bytes, _) => json.misfit(format_args!("a string of {}", self.parser.needs())),
            (_, Some(ScalarType::Double)) => json.misfit("a number whose digits a double keeps"),
            (_, Some(_)) => json.misfit(format_args!(
                "{}, written as in the first rows",
                self.parser.needs()
            )),
            (_, None) => json.misfit(self.parser.needs()),
        }
    }
}
