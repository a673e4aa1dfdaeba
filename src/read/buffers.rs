use std::cell::RefCell;

use bytes::Bytes;

thread_local! {
    /// What finished readers left for the thread's next one, since fresh memory faults page by page.
    static SPARE: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// The most bytes that a thread keeps in spare buffers.
const MOST_SPARE: usize = 8 << 20;

/// Page buffers that come back once no batch points into them. Reusing them keeps a scan inside
/// the cache and away from the allocator.
#[derive(Debug, Default)]
pub(super) struct Buffers(Vec<Bytes>);

impl Buffers {
    /// Enough for the pages under an ordinary batch, and the page of lookahead.
    const MOST: usize = 8;

    /// A buffer of any length and content.
    pub(super) fn take(&mut self) -> Vec<u8> {
        match self.0.iter().rposition(Bytes::is_unique) {
            Some(index) => self.0.remove(index).into(),
            None => SPARE
                .try_with(|spare| spare.borrow_mut().pop())
                .ok()
                .flatten()
                .unwrap_or_default(),
        }
    }

    /// Remembers a buffer, to take it back later.
    pub(super) fn lend(&mut self, buffer: Bytes) -> Bytes {
        if self.0.len() == Self::MOST {
            self.0.remove(0);
        }
        self.0.push(buffer.clone());
        buffer
    }
}

impl Drop for Buffers {
    fn drop(&mut self) {
        // A thread that is ending has no use for them.
        _ = SPARE.try_with(|spare| {
            for buffer in self.0.drain(..).filter(Bytes::is_unique).map(Vec::from) {
                let mut spare = spare.borrow_mut();
                let kept: usize = spare.iter().map(Vec::capacity).sum();
                if spare.len() < Self::MOST && kept.saturating_add(buffer.capacity()) <= MOST_SPARE
                {
                    spare.push(buffer);
                }
            }
        });
    }
}
