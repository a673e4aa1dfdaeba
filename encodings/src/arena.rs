use crate::{Allow, Result};

/// A byte buffer that stays initialised when cleared, so that kernels can write into it, and a
/// little past their end, without `unsafe` and without zeroing it again for every page.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arena {
    bytes: Vec<u8>,
    len: usize,
}

impl Arena {
    /// The room that [`Self::spare`] adds to what was asked for.
    pub(crate) const SLACK: usize = 128;

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn as_slice(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// The content, followed by whatever slack there is.
    #[inline]
    pub(crate) fn padded(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn padded_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    pub(crate) fn allocated(&self) -> usize {
        self.bytes.capacity()
    }

    /// Makes sure that [`Self::spare`] need not allocate for `size` bytes.
    pub(crate) fn reserve_within(&mut self, size: usize, allow: Allow<'_>) -> Result<()> {
        let end = size.saturating_add(self.len + Self::SLACK);
        let more = end.saturating_sub(self.bytes.len());
        crate::reserve_within(&mut self.bytes, more, allow)
    }

    /// Lengthens the content by `size` arbitrary bytes, and returns them followed by the slack.
    #[inline]
    pub(crate) fn spare(&mut self, size: usize) -> &mut [u8] {
        let start = self.len;
        self.len += size;
        if self.bytes.len() < self.len + Self::SLACK {
            self.bytes.resize(self.len + Self::SLACK, 0);
        }
        &mut self.bytes[start..]
    }

    /// Gives back the last `size` bytes.
    pub(crate) fn shrink(&mut self, size: usize) {
        self.len -= size;
    }

    #[inline]
    pub(crate) fn extend(&mut self, bytes: &[u8]) {
        self.spare(bytes.len())[..bytes.len()].copy_from_slice(bytes);
    }

    /// Appends `count` more of the last `size` bytes, twice as many with each copy.
    pub(crate) fn repeat_end(&mut self, size: usize, count: usize) {
        let (start, mut at) = (self.len - size, self.len);
        self.spare(size * count);
        while at < self.len {
            let step = (at - start).min(self.len - at);
            self.bytes.copy_within(start..start + step, at);
            at += step;
        }
    }

    pub(crate) fn into_vec(mut self) -> Vec<u8> {
        self.bytes.truncate(self.len);
        self.bytes
    }
}
