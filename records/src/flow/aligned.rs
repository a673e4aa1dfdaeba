//! Writing in whole blocks, which takes a file system about half the time of odd pieces.

use std::io::{self, Write};

const BLOCK: usize = 256 << 10;

/// Unlike a `BufWriter`, it passes on only full blocks until it is flushed.
pub(super) struct Aligned<W> {
    pub(super) sink: W,
    block: Vec<u8>,
}

impl<W> Aligned<W> {
    pub(super) fn new(sink: W) -> Self {
        let block = Vec::new();
        Self { sink, block }
    }
}

impl<W: Write> Aligned<W> {
    fn pass_on(&mut self) -> io::Result<()> {
        let written = self.sink.write_all(&self.block);
        self.block.clear();
        written
    }
}

impl<W: Write> Write for Aligned<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.block.len() == BLOCK {
            self.pass_on()?;
        }
        let count = bytes.len().min(BLOCK - self.block.len());
        self.block.extend_from_slice(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass_on()?;
        self.sink.flush()
    }
}
