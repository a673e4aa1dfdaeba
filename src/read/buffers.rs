use bytes::Bytes;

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
            None => Vec::new(),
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
