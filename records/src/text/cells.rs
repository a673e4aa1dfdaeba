use parqodec::Result;

use super::json::Json;
use crate::{Event, LogicalValue, RowReader, Visitor};

/// The size from which JSON is handed on in pieces.
const PIECE: usize = 64 << 10;

/// A top-level field of a row, for formats that cannot nest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// A leaf's value, or a null.
    Value(LogicalValue<'a>),
    /// A list, map or struct. A large one comes in several pieces, each of them UTF-8.
    Json {
        /// The next piece of its JSON.
        text: &'a [u8],
        /// Whether the cell starts with this piece.
        is_first: bool,
        /// Whether the cell ends with this piece.
        is_last: bool,
    },
}

/// Reads rows as one [`Cell`] for each of [`RowReader::field_names`].
#[derive(Debug)]
pub struct Cells {
    rows: RowReader,
    text: Vec<u8>,
}

impl Cells {
    /// The cells of `rows`.
    pub fn new(rows: RowReader) -> Self {
        let text = Vec::new();
        Self { rows, text }
    }

    /// As [`RowReader::read`], for the cells of the next row.
    pub fn read(&mut self, visit: impl FnMut(Cell<'_>) -> Result<()>) -> Result<bool> {
        self.rows.read(&mut Splitter {
            visit,
            text: &mut self.text,
            json: Json::default(),
            depth: 0,
            is_first: true,
        })
    }
}

struct Splitter<'a, F> {
    visit: F,
    text: &'a mut Vec<u8>,
    json: Json,
    /// The open lists and structs, counting the row.
    depth: usize,
    is_first: bool,
}

impl<F: FnMut(Cell<'_>) -> Result<()>> Visitor for Splitter<'_, F> {
    #[inline(always)]
    fn visit(&mut self, event: Event<'_>) -> Result<()> {
        let before = self.depth;
        match event {
            Event::Value(value) if before == 1 => return (self.visit)(Cell::Value(value)),
            Event::StartList | Event::StartStruct => self.depth += 1,
            Event::EndList | Event::EndStruct => self.depth -= 1,
            Event::Value(_) | Event::Field(_) => {}
        }
        if before.max(self.depth) == 1 {
            return Ok(());
        }
        self.json.write(event, self.text);
        match self.depth == 1 || self.text.len() >= PIECE {
            true => self.hand_on(),
            false => Ok(()),
        }
    }
}

impl<F: FnMut(Cell<'_>) -> Result<()>> Splitter<'_, F> {
    fn hand_on(&mut self) -> Result<()> {
        let is_last = self.depth == 1;
        (self.visit)(Cell::Json {
            text: self.text,
            is_first: self.is_first,
            is_last,
        })?;
        self.text.clear();
        self.is_first = is_last;
        if is_last {
            self.json = Json::default();
        }
        Ok(())
    }
}
