use std::io::Write;

use parqodec::{Error, Result};

use super::lines::Lines;
use crate::variant::JsonSink;
use crate::{Event, RowReader, Visitor};

/// Turns the events of one value into JSON.
#[derive(Debug, Default)]
pub(super) struct Json {
    after_value: bool,
}

impl Json {
    #[inline(always)]
    pub(super) fn write<S: JsonSink>(
        &mut self,
        event: Event<'_>,
        sink: &mut S,
    ) -> Result<(), S::Error> {
        let out = sink.buffer();
        let is_end = matches!(event, Event::EndList | Event::EndStruct);
        if self.after_value && !is_end {
            out.push(b',');
        }
        self.after_value = is_end || matches!(event, Event::Value(_) | Event::Variant(_));
        match event {
            Event::Value(value) => value.write_json(out),
            Event::Variant(variant) => return variant.stream_json(sink),
            Event::StartList => out.push(b'['),
            Event::EndList => out.push(b']'),
            Event::StartStruct => out.push(b'{'),
            Event::Field(name) => out.extend_from_slice(&name.json_key),
            Event::EndStruct => out.push(b'}'),
        }
        Ok(())
    }
}

impl<W: Write> JsonSink for Lines<W> {
    type Error = Error;

    #[inline(always)]
    fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.buffer
    }

    #[inline(always)]
    fn relieve(&mut self) -> Result<()> {
        Lines::relieve(self)
    }
}

struct Line<'a, W>(Json, &'a mut Lines<W>);

impl<W: Write> Visitor for Line<'_, W> {
    #[inline(always)]
    fn visit(&mut self, event: Event<'_>) -> Result<()> {
        self.0.write(event, self.1)?;
        self.1.relieve()
    }
}

/// Writes each row as a JSON object on a line of its own. The sink needs no buffer.
///
/// On an error, the rows before it are written, and nothing of the bad row unless its text has
/// already passed 16 MiB.
pub fn write_json_lines(mut rows: RowReader, sink: impl Write) -> Result<()> {
    Lines::new(sink).write_all(|lines| rows.read(&mut Line(Json::default(), lines)))
}
