use std::convert::Infallible;
use std::fmt;

use super::{Value, Variant};
use crate::LogicalValue;
use crate::text::write_json_string;

/// Takes JSON as it is made, so that a large Variant's need not be held whole.
pub(crate) trait JsonSink {
    type Error;

    fn buffer(&mut self) -> &mut Vec<u8>;

    /// Called between values, where the buffer is UTF-8 and may be drained.
    fn relieve(&mut self) -> Result<(), Self::Error>;
}

impl JsonSink for Vec<u8> {
    type Error = Infallible;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn buffer(&mut self) -> &mut Vec<u8> {
        self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn relieve(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl Variant<'_> {
    /// Appends JSON in which each primitive is as [`LogicalValue::write_json`] gives it. So a
    /// decimal is a string, which no reader of the JSON can round.
    pub fn write_json(self, out: &mut Vec<u8>) {
        let Ok(()) = self.stream_json(out);
    }

    /// The same with decimals as numbers, which undoes [`Builder::json`](super::Builder::json).
    ///
    /// ```
    /// let mut builder = parqodec_records::variant::Builder::new();
    /// let variant = builder.json("[1.50]").finish()?;
    /// assert_eq!(variant.to_string(), r#"["1.50"]"#);
    ///
    /// let mut json = Vec::new();
    /// variant.write_json_with_bare_decimals(&mut json);
    /// assert_eq!(json, b"[1.50]");
    /// # Ok::<(), parqodec::Error>(())
    /// ```
    pub fn write_json_with_bare_decimals(self, out: &mut Vec<u8>) {
        let Ok(()) = write(self, true, out);
    }

    pub(crate) fn stream_json<S: JsonSink>(self, sink: &mut S) -> Result<(), S::Error> {
        write(self, false, sink)
    }
}

fn write<S: JsonSink>(variant: Variant<'_>, bare: bool, sink: &mut S) -> Result<(), S::Error> {
    match variant.get() {
        Value::Primitive(primitive) => match primitive.to_logical() {
            value @ LogicalValue::Decimal(_) if bare => value.write_text(sink.buffer()),
            value => value.write_json(sink.buffer()),
        },
        Value::Object(object) => {
            sink.buffer().push(b'{');
            for (index, (name, value)) in object.iter().enumerate() {
                separate(index, sink)?;
                write_json_string(name, sink.buffer());
                sink.buffer().push(b':');
                write(value, bare, sink)?;
            }
            sink.buffer().push(b'}');
        }
        Value::Array(array) => {
            sink.buffer().push(b'[');
            for (index, value) in array.iter().enumerate() {
                separate(index, sink)?;
                write(value, bare, sink)?;
            }
            sink.buffer().push(b']');
        }
    }
    Ok(())
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn separate<S: JsonSink>(index: usize, sink: &mut S) -> Result<(), S::Error> {
    if index > 0 {
        sink.buffer().push(b',');
    }
    sink.relieve()
}

impl fmt::Display for Variant<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut json = Vec::new();
        self.write_json(&mut json);
        f.pad(&String::from_utf8_lossy(&json))
    }
}
