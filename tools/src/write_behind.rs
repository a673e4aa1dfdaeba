//! Writing on a thread of its own, in whole blocks.
//!
//! Copying pages is little but reading and writing. This lets the two overlap, and spares the file
//! system the writes that end in the middle of its pages.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::{mem, thread};

const BLOCK: usize = 256 << 10;
const WAITING_BLOCKS: usize = 2;

/// Runs `fill` on a sink that leads to `sink`, and returns once all has arrived there. With two
/// `threads` or more, the writing has one of its own.
pub fn write_behind<E: From<io::Error>>(
    sink: &mut (dyn Write + Send),
    threads: usize,
    fill: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    if threads < 2 {
        return fill(sink);
    }
    let (full, to_write) = mpsc::sync_channel::<Vec<u8>>(WAITING_BLOCKS);
    let (written, empty) = mpsc::channel();
    let write = move || -> io::Result<()> {
        for mut block in to_write {
            sink.write_all(&block)?;
            block.clear();
            _ = written.send(block);
        }
        sink.flush()
    };
    thread::scope(|scope| -> Result<(), E> {
        let writer = thread::Builder::new().spawn_scoped(scope, write)?;
        let block = Vec::new();
        let mut blocks = Blocks { block, full, empty };
        let filled = fill(&mut blocks).and_then(|()| Ok(blocks.flush()?));
        drop(blocks);
        // If the sink has failed, `fill` knows only that nobody listens.
        (writer.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        filled
    })
}

struct Blocks {
    block: Vec<u8>,
    full: SyncSender<Vec<u8>>,
    empty: Receiver<Vec<u8>>,
}

impl Write for Blocks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.block.len() == BLOCK {
            self.flush()?;
        }
        let (room, block) = (BLOCK - self.block.len(), &mut self.block);
        let taken = &bytes[..bytes.len().min(room)];
        block.reserve_exact(room);
        block.extend_from_slice(taken);
        Ok(taken.len())
    }

    /// Only hands the bytes over.
    fn flush(&mut self) -> io::Result<()> {
        let sent = self.full.send(mem::take(&mut self.block));
        self.block = self.empty.try_recv().unwrap_or_default();
        sent.map_err(|_| io::Error::other("the output has failed"))
    }
}
