use std::io::Write;

use parqodec::Result;

use super::lines::Lines;
use crate::{Event, RowReader, Visitor};

/// Turns the events of one value into JSON.
#[derive(Debug, Default)]
pub(super) struct Json {
    after_value: bool,
}

impl Json {
    #[inline(always)]
    pub(super) fn write(&mut self, event: Event<'_>, out: &mut Vec<u8>) {
        let is_end = matches!(event, Event::EndList | Event::EndStruct);
        if self.after_value && !is_end {
            out.push(b',');
        }
        self.after_value = is_end || matches!(event, Event::Value(_));
        match event {
            Event::Value(value) => value.write_json(out),
            Event::StartList => out.push(b'['),
            Event::EndList => out.push(b']'),
            Event::StartStruct => out.push(b'{'),
            Event::Field(name) => out.extend_from_slice(&name.json_key),
            Event::EndStruct => out.push(b'}'),
        }
    }
}

struct Line<'a, W>(Json, &'a mut Lines<W>);

impl<W: Write> Visitor for Line<'_, W> {
    #[inline(always)]
    fn visit(&mut self, event: Event<'_>) -> Result<()> {
        self.0.write(event, &mut self.1.buffer);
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
