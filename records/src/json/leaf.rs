//! One value into its column.

use parqodec::Values;
use parqodec::schema::Column;

use super::number::Short;
use super::plan::Planner;
use super::scanner::Scanner;
use super::trouble::{Parsed, Trouble};
use crate::ValueParser;
use crate::infer::{Scalar, ScalarType, plain_timestamp};
use crate::parse::{Form, parse_date, parse_f64, push_integer, push_unscaled};
use crate::value::POWERS;

const NOT_FINITE: &str = "a JSON column, which mixed values make, cannot hold NaN or Infinity; \
                          write null instead, or give the column another type with --schema";

#[derive(Debug)]
pub(super) struct Leaf {
    parser: ValueParser,
    /// Whether a string in a JSON column is the JSON itself, and not its text.
    inline_json: bool,
    /// What an inferred column held in its first rows. A later value must suit that as well as the
    /// column, since it would else be rounded or change its kind unasked.
    sample: Option<Scalar>,
    /// Whether those were all null or `{}`, and a value that calls for a type is to get it.
    awaits_type: bool,
}

impl Leaf {
    pub(super) fn new(column: &Column, planner: &Planner<'_>) -> Self {
        let sample = planner.samples.get(column.index()).copied();
        Self {
            parser: ValueParser::new(column),
            inline_json: planner.inline_json,
            sample,
            awaits_type: planner.can_restart && sample == Some(Scalar::Null),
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
        match (self.parser.form(), values) {
            (Form::Integer { min, max }, values) => {
                let short = Short::at(json.rest())?;
                let number = short.scaled(0)?;
                let fits = number >= min && i128::from(number) <= max.into();
                push_integer(fits.then_some(number)?, values)?;
                json.advance(short.length);
            }
            (Form::Float { .. }, values) => {
                let short = Short::at(json.rest())?;
                match (values, short.double()) {
                    (Values::Double(all), Some(double)) => all.push(double),
                    (Values::Double(all), None) if self.sample.is_none() => {
                        all.push(parse_f64(json.rest().get(..short.length)?)?);
                    }
                    (Values::Float(all), _) => all.push(short.float()?),
                    _ => return None,
                }
                json.advance(short.length);
            }
            (Form::Decimal { precision, scale }, values) if self.sample.is_none() => {
                let end = POWERS.get(precision as usize).copied().unwrap_or(u64::MAX);
                let (text, quotes) = (json.rest(), usize::from(first == b'"'));
                let short = Short::at(text.get(quotes..)?)?;
                let length = short.length.wrapping_add(quotes);
                let unscaled = short.scaled(scale as usize)?;
                if unscaled.unsigned_abs() >= end || quotes > 0 && text.get(length) != Some(&b'"') {
                    return None;
                }
                push_unscaled(unscaled.into(), values)?;
                json.advance(length.wrapping_add(quotes));
            }
            (Form::Boolean, Values::Boolean(all)) => {
                let word = if first == b't' { "true" } else { "false" };
                json.word(word).ok()?;
                all.push(first == b't');
            }
            _ if first != b'"' => return None,
            (Form::Text, Values::ByteArray(all)) if !self.awaits_type => {
                all.push_str(json.plain_string()?).ok()?
            }
            (Form::Date, Values::Int32(all)) => {
                let &[_, ref date @ .., b'"'] = json.rest().first_chunk::<12>()? else {
                    return None;
                };
                all.push(parse_date(date).filter(|_| date[4] == b'-')? as i32);
                json.advance(12);
            }
            (Form::Timestamp { unit, utc }, Values::Int64(all)) => {
                all.push(plain_timestamp(json.plain_string()?.as_bytes(), unit, utc)?);
            }
            (Form::Json, _) => return None,
            (_, values) if self.sample.is_none() => {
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
        let (text, scalar): (&str, fn(&str) -> Scalar) = match (json.byte(), self.parser.form()) {
            (b'"', form) if form != Form::Json || !self.inline_json => {
                string = json.string()?;
                (&string, Scalar::of_string)
            }
            (_, Form::Json) => {
                let text = json
                    .value(false)
                    .map_err(|trouble| match start.clone().value(true) {
                        Ok(_) => Trouble::new(start.at, NOT_FINITE),
                        Err(_) => trouble,
                    });
                let pushed = match (text?, values) {
                    (text, _) if self.awaits_type && has_keys(text) => None,
                    (text, Values::ByteArray(all)) => all.push_str(text).ok(),
                    _ => None,
                };
                return pushed.ok_or_else(|| self.misfit(&start));
            }
            // Unquoted digits would pass for hexadecimal.
            (b'{' | b'[', _) | (_, Form::Hex { .. }) => return Err(self.misfit(&start)),
            (b't', _) => (json.word("true")?, |_| Scalar::Boolean),
            (b'f', _) => (json.word("false")?, |_| Scalar::Boolean),
            _ => (json.number()?, Scalar::of_number),
        };
        let is_admitted = self.sample.is_none_or(|sample| match sample.resolve() {
            ScalarType::Text => {
                start.byte() == b'"' && (!self.awaits_type || scalar(text) == Scalar::Text)
            }
            _ => sample.admits(scalar(text)),
        });
        match is_admitted.then(|| self.parser.try_push(text, values)) {
            Some(Some(())) => Ok(()),
            _ => Err(self.misfit(&start)),
        }
    }

    #[cold]
    fn misfit(&self, json: &Scanner<'_>) -> Trouble {
        match (self.parser.form(), self.sample.map(Scalar::resolve)) {
            _ if self.awaits_type => json.misfit("no value, as in the first rows"),
            (Form::Json, _) => {
                json.misfit("a string that holds JSON (--inline-json takes any string)")
            }
            (Form::Text, _) => json.misfit("a string"),
            (Form::Hex { .. }, _) => {
                json.misfit(format_args!("a string of {}", self.parser.needs()))
            }
            (_, Some(ScalarType::Double)) => json.misfit("a number whose digits a double keeps"),
            (_, Some(_)) => json.misfit(format_args!(
                "{}, written as in the first rows",
                self.parser.needs()
            )),
            (_, None) => json.misfit(self.parser.needs()),
        }
    }
}

/// Whether sound JSON is an object that is not empty.
fn has_keys(json: &str) -> bool {
    json.starts_with('{') && json.contains('"')
}
