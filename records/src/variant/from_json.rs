use jiter::{Jiter, JiterError, Peek};
use parqodec::{Error, Result};

use super::builder::Draft;
use super::{Builder, Primitive, error, number};

impl Builder {
    /// Adds the value of a JSON text, and loses nothing but its spacing and the order of fields.
    ///
    /// A number becomes an integer or a decimal. With an exponent, or beyond 38 digits, it becomes
    /// a double if that prints as the same number, or if no decimal holds it and it is a double
    /// printed with spare digits. Any other number is an error, and so is a key that an object
    /// has twice.
    ///
    /// ```
    /// let mut builder = parqodec_records::variant::Builder::new();
    /// let variant = builder.json("[1, 0.10, 1e300, 18446744073709551616]").finish()?;
    /// assert_eq!(
    ///     format!("{variant:?}"),
    ///     "[Int8(1), Decimal4(10, 2), Double(1e300), Decimal16(18446744073709551616, 0)]"
    /// );
    /// # Ok::<(), parqodec::Error>(())
    /// ```
    pub fn json(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.step(|draft| document(text.as_ref(), draft, number::parse))
    }

    /// The same, but a number that is just how a double prints becomes that double. So what
    /// [`Variant::write_json`](super::Variant::write_json) wrote prints the same again.
    pub(crate) fn printed_json(&mut self, text: &str) -> &mut Self {
        self.step(|draft| document(text.as_bytes(), draft, number::parse_printed))
    }
}

fn document(
    text: &[u8],
    draft: &mut Draft,
    number: impl Copy + Fn(&[u8]) -> Option<Primitive<'static>>,
) -> Result<()> {
    let mut json = Jiter::new(text);
    let first = json.peek().map_err(syntax)?;
    value(first, &mut json, draft, number)?;
    json.finish().map_err(syntax)
}

/// The draft's limit on depth bounds the recursion.
fn value(
    first: Peek,
    json: &mut Jiter<'_>,
    draft: &mut Draft,
    number: impl Copy + Fn(&[u8]) -> Option<Primitive<'static>>,
) -> Result<()> {
    let start = json.current_index();
    let locate = |error| located(error, start);
    let primitive = match first {
        Peek::Null => json.known_null().map(|()| Primitive::Null),
        Peek::True | Peek::False => json.known_bool(first).map(Primitive::Boolean),
        Peek::String => json.known_str().map(Primitive::String),
        Peek::Array => {
            draft.start(false).map_err(locate)?;
            let mut next = json.known_array().map_err(syntax)?;
            while let Some(first) = next {
                value(first, json, draft, number)?;
                next = json.array_step().map_err(syntax)?;
            }
            return draft.end().map_err(locate);
        }
        Peek::Object => {
            draft.start(true).map_err(locate)?;
            let mut next = json.known_object().map_err(syntax)?;
            while let Some(name) = next {
                draft.field(name).map_err(locate)?;
                value(json.peek().map_err(syntax)?, json, draft, number)?;
                next = json.next_key().map_err(syntax)?;
            }
            return draft.end().map_err(locate);
        }
        _ => {
            let text = json.known_number_bytes(first).map_err(syntax)?;
            Ok(number(text).ok_or_else(|| locate(inexact()))?)
        }
    };
    draft.primitive(primitive.map_err(syntax)?).map_err(locate)
}

#[cold]
fn inexact() -> Error {
    error!(
        InvalidInput,
        "neither a decimal of 38 digits nor a double holds the number"
    )
}

#[cold]
fn syntax(error: JiterError) -> Error {
    located(error!(InvalidInput, "{}", error.error_type), error.index)
}

#[cold]
fn located(error: Error, at: usize) -> Error {
    let cause = format_args!("{error}, at byte {at} of the JSON");
    Error::new(error.kind(), cause)
}
