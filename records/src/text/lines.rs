use std::io::Write;

use parqodec::Result;

/// What is gathered for one write.
const BLOCK: usize = 64 << 10;
/// The longest line that is held back until it is complete. Levels and dictionaries let a small
/// file describe a row whose text would not fit in memory.
const LONGEST_HELD: usize = 16 << 20;

/// Buffers lines, so that a row that turns out to be bad is not written.
pub(super) struct Lines<W> {
    pub(super) buffer: Vec<u8>,
    /// The bytes of the buffer that are whole lines.
    complete: usize,
    sink: W,
}

impl<W: Write> Lines<W> {
    pub(super) fn new(sink: W) -> Self {
        Self {
            buffer: Vec::new(),
            complete: 0,
            sink,
        }
    }

    /// Adds lines for as long as `line` makes one, and writes all that are complete.
    pub(super) fn write_all(
        mut self,
        mut line: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<()> {
        let mut fill = || {
            while line(&mut self)? {
                self.end_line()?;
            }
            Ok(())
        };
        let filled: Result<()> = fill();
        self.buffer.truncate(self.complete);
        let written = self.drain().and_then(|()| Ok(self.sink.flush()?));
        filled.and(written)
    }

    pub(super) fn end_line(&mut self) -> Result<()> {
        self.buffer.push(b'\n');
        self.complete = self.buffer.len();
        self.drain_from(BLOCK)
    }

    /// Bounds the buffer in the middle of a line.
    #[inline(always)]
    pub(super) fn relieve(&mut self) -> Result<()> {
        self.drain_from(LONGEST_HELD)
    }

    #[inline(always)]
    fn drain_from(&mut self, size: usize) -> Result<()> {
        match self.buffer.len() < size {
            true => Ok(()),
            false => self.drain(),
        }
    }

    fn drain(&mut self) -> Result<()> {
        let written = self.sink.write_all(&self.buffer);
        self.buffer.clear();
        self.complete = 0;
        Ok(written?)
    }
}
