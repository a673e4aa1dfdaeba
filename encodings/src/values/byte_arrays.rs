use std::ops::Range;
use std::{fmt, mem};

use bytes::Bytes;

use crate::arena::Arena;
use crate::kernels::{self, Lane, gather, with_simd};
use crate::{Allow, Error, Result, View, room, utf8};

/// The most bytes in a value or a buffer: lengths are `i32` in Parquet, and offsets in Arrow.
pub(crate) const MAX_SIZE: usize = i32::MAX as usize;

/// BYTE_ARRAY values: [`View`]s into shared buffers, usually the pages they were read from.
///
/// ```
/// use parqodec_encodings::ByteArrays;
///
/// let mut names = ByteArrays::from_strs(["Ada", "Grace"])?;
/// names.push(b"Edsger")?;
/// assert_eq!(names.get(1), Some(&b"Grace"[..]));
/// assert_eq!(names.iter().map(<[u8]>::len).sum::<usize>(), 14);
/// # Ok::<(), parqodec_encodings::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct ByteArrays {
    pub(crate) views: Vec<View>,
    shared: Vec<Bytes>,
    shared_size: usize,
    /// The buffer after the shared ones, for bytes that had to be copied.
    own: Arena,
    /// Whether some value has not been checked as UTF-8.
    unchecked: bool,
}

impl ByteArrays {
    /// No values.
    pub fn new() -> Self {
        Self::default()
    }

    /// Copies of these texts.
    pub fn from_strs(texts: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let mut arrays = Self::new();
        (texts.into_iter()).try_for_each(|text| arrays.push_str(text.as_ref()))?;
        Ok(arrays)
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.views.len()
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.views.is_empty()
    }

    /// The value at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        self.as_ref().get(index)
    }

    /// The values in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.as_ref().iter()
    }

    /// Borrows all values.
    #[inline]
    pub fn as_ref(&self) -> ByteArraysRef<'_> {
        ByteArraysRef {
            views: &self.views,
            owner: self,
        }
    }

    /// Appends a copy of `value`. Fails if it has 2 GiB or more, which Parquet cannot store.
    #[inline]
    pub fn push(&mut self, value: impl AsRef<[u8]>) -> Result<()> {
        self.unchecked = true;
        self.push_bytes(value.as_ref())
    }

    /// As [`push`](Self::push). A writer need not check such values as UTF-8 again.
    #[inline]
    pub fn push_str(&mut self, value: &str) -> Result<()> {
        self.push_bytes(value.as_bytes())
    }

    /// Removes all values, releases the shared buffers and keeps the other memory.
    pub fn clear(&mut self) {
        self.views.clear();
        self.shared.clear();
        self.shared_size = 0;
        self.own.clear();
        self.unchecked = false;
    }

    /// Values that stay where they are in `buffers`, as in Arrow's view arrays. Fails if a view
    /// points outside them. Its prefix and its padding are trusted to be right.
    pub fn from_parts(views: Vec<View>, buffers: Vec<Bytes>) -> Result<Self> {
        let overrun = |view: &View| {
            let (buffer, offset) = view.place();
            let size = buffers.get(buffer).map_or(0, Bytes::len).min(MAX_SIZE) as u64;
            let end = offset as u64 + view.len() as u64;
            (!view.is_inline() & (end > size)).then_some((end, size))
        };
        if let Some((end, size)) = views.iter().find_map(overrun) {
            return Err(Error::too_large("the end of a view", end, size));
        }
        Ok(Self {
            views,
            shared_size: buffers.iter().map(Bytes::len).sum(),
            shared: buffers,
            own: Arena::default(),
            unchecked: true,
        })
    }

    /// Appends values of these `lengths` that lie back to back in `buffer` from `start` on, without
    /// copying them. Fails if they pass its end, or its first 2 GiB.
    ///
    /// ```
    /// let mut names = parqodec_encodings::ByteArrays::new();
    /// names.push_shared(&"AdaGrace".into(), 0, &[3, 5])?;
    /// assert_eq!(names.get(1), Some(&b"Grace"[..]));
    /// # Ok::<(), parqodec_encodings::Error>(())
    /// ```
    pub fn push_shared(&mut self, buffer: &Bytes, start: usize, lengths: &[u32]) -> Result<()> {
        let size: u64 = lengths.iter().copied().map(u64::from).sum();
        let (end, most) = (
            size.saturating_add(start as u64),
            buffer.len().min(MAX_SIZE),
        );
        if end > most as u64 {
            return Err(Error::too_large("the end of a value", end, most as u64));
        }
        self.unchecked = true;
        let index = self.share(std::slice::from_ref(buffer));
        contiguous_views(buffer, index, start, lengths, &mut self.views);
        Ok(())
    }

    /// Vouches that the values so far are UTF-8, so that a writer does not check them. If they are
    /// not, it writes an invalid file.
    pub fn assume_utf8(&mut self) {
        self.unchecked = false;
    }

    /// The views, and the buffers that their indices refer to.
    pub fn into_parts(mut self) -> (Vec<View>, Vec<Bytes>) {
        self.seal();
        (self.views, self.shared)
    }

    pub(crate) fn memory_size(&self) -> usize {
        size_of_val(self.views.as_slice()) + self.shared_size + self.own.len()
    }

    pub(crate) fn allocated(&self) -> usize {
        room::allocated(&self.views) + room::allocated(&self.shared) + self.own.allocated()
    }

    /// Makes room for `count` more views, into one more page.
    pub(crate) fn reserve_views(&mut self, count: usize, allow: Allow<'_>) -> Result<()> {
        // Sharing a page may first seal the copied bytes.
        room::reserve_within(&mut self.shared, 2, allow)?;
        room::reserve_within(&mut self.views, count, allow)
    }

    /// Makes room for `size` more copied bytes.
    pub(crate) fn reserve_bytes(&mut self, size: usize, allow: Allow<'_>) -> Result<()> {
        self.make_room(size);
        self.own.reserve_within(size, allow)
    }

    pub(crate) fn note_checked(&mut self, checked: bool) {
        self.unchecked |= !checked;
    }

    #[inline]
    fn push_bytes(&mut self, value: &[u8]) -> Result<()> {
        let length = check_length(value.len() as u64)?;
        let bits = head(value) << 32 | u128::from(length);
        self.push_view(View::from_bytes(bits.to_le_bytes()), value);
        Ok(())
    }

    /// Appends a copy of the value of `view`, whose bytes start `padded`.
    #[inline]
    pub(crate) fn push_view(&mut self, view: View, padded: &[u8]) {
        let view = self.copy(view, padded);
        self.views.push(view);
    }

    /// A view of such a copy.
    #[inline(always)]
    pub(super) fn copy(&mut self, view: View, padded: &[u8]) -> View {
        if view.is_inline() {
            return view;
        }
        let (buffer, at) = self.make_room(view.len());
        kernels::copy_padded(padded, view.len(), self.own.spare(view.len()));
        view.moved(buffer, at as u32)
    }

    /// The buffer and the offset that `size` more bytes go to.
    #[inline]
    fn make_room(&mut self, size: usize) -> (u32, usize) {
        if self.own.len() + size > MAX_SIZE {
            self.seal();
        }
        (self.shared.len() as u32, self.own.len())
    }

    /// Appends values of the given `lengths`, `size` bytes in all, which `fill` writes back to
    /// back. Returns those bytes and their views.
    #[inline]
    pub(crate) fn append_with(
        &mut self,
        lengths: &[u32],
        size: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> (&[u8], &[View]) {
        let ((buffer, at), first) = (self.make_room(size), self.len());
        fill(self.own.spare(size));
        contiguous_views(self.own.padded(), buffer, at, lengths, &mut self.views);
        (&self.own.as_slice()[at..], &self.views[first..])
    }

    /// Keeps `buffers` alive for new views, and returns the index of the first.
    pub(crate) fn share(&mut self, buffers: &[Bytes]) -> u32 {
        let same = |(a, b): (&Bytes, &Bytes)| std::ptr::eq::<[u8]>(a.as_ref(), b.as_ref());
        if let Some(first) = self.shared.len().checked_sub(buffers.len())
            && self.shared[first..].iter().zip(buffers).all(same)
        {
            return first as u32;
        }
        self.seal();
        self.shared.extend_from_slice(buffers);
        self.shared_size += buffers.iter().map(Bytes::len).sum::<usize>();
        (self.shared.len() - buffers.len()) as u32
    }

    fn seal(&mut self) {
        if self.own.len() > 0 {
            self.shared_size += self.own.len();
            self.shared.push(mem::take(&mut self.own).into_vec().into());
        }
    }

    /// Appends the views that `pick` takes from `source`, sharing its buffers where it can.
    fn adopt(
        &mut self,
        source: &Self,
        pick: impl FnOnce(&mut Vec<View>) -> Result<()>,
    ) -> Result<()> {
        self.unchecked |= source.unchecked;
        if source.own.len() > 0 {
            let mut views = Vec::new();
            pick(&mut views)?;
            for view in &views {
                self.push_view(*view, source.as_ref().padded(view));
            }
            return Ok(());
        }
        let (shift, first) = (self.share(&source.shared), self.len());
        pick(&mut self.views)?;
        if shift > 0 {
            for view in &mut self.views[first..] {
                *view = view.shifted(shift);
            }
        }
        Ok(())
    }

    pub(crate) fn extend(&mut self, values: ByteArraysRef<'_>) -> Result<()> {
        self.adopt(values.owner, |views| {
            views.extend_from_slice(values.views);
            Ok(())
        })
    }

    pub(crate) fn gather<K: Lane>(&mut self, entries: &Self, keys: &[K]) -> Result<()> {
        self.adopt(entries, |views| gather(&entries.views, keys, views))
    }
}

/// The first bytes of `value`, as many as a view holds, padded with zeros. Loads that overlap save
/// a call to `memcpy`, and the stall of reading back what it wrote.
#[inline(always)]
fn head(value: &[u8]) -> u128 {
    let word = |at: usize| u32::from_le_bytes(*value[at..].first_chunk().unwrap_or(&[0; 4]));
    let byte = |at: usize| u32::from(value[at]) << (8 * at);
    match value.len().min(View::INLINE) {
        0 => 0,
        length @ 1..4 => (byte(0) | byte(length / 2) | byte(length - 1)).into(),
        length => {
            let (middle, last) = ((length - 4).min(4), length - 4);
            let low = u64::from(word(0)) | u64::from(word(middle)) << (8 * middle);
            u128::from(low) | u128::from(word(last)) << (8 * last)
        }
    }
}

pub(crate) fn contiguous_views(
    data: &[u8],
    buffer: u32,
    at: usize,
    lengths: &[u32],
    out: &mut Vec<View>,
) {
    with_simd!(simd => kernels::contiguous_views(simd, data, buffer, at, lengths, out));
}

pub(crate) fn check_length(length: u64) -> Result<u32> {
    match length <= MAX_SIZE as u64 {
        true => Ok(length as u32),
        false => Err(Error::too_large("a byte length", length, MAX_SIZE as u64)),
    }
}

impl PartialEq for ByteArrays {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for ByteArrays {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().fmt(f)
    }
}

/// A range of [`ByteArrays`].
#[derive(Clone, Copy)]
pub struct ByteArraysRef<'a> {
    views: &'a [View],
    owner: &'a ByteArrays,
}

impl<'a> ByteArraysRef<'a> {
    /// One view for each value.
    #[inline]
    pub fn views(self) -> &'a [View] {
        self.views
    }

    /// The value at `index`.
    #[inline]
    pub fn get(self, index: usize) -> Option<&'a [u8]> {
        Some(self.bytes(self.views.get(index)?))
    }

    /// The values in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a [u8]> + Clone {
        self.views.iter().map(move |view| self.bytes(view))
    }

    /// The buffers that the views' indices refer to.
    pub fn buffers(self) -> impl Iterator<Item = &'a [u8]> {
        let shared = self.owner.shared.iter().map(Bytes::as_ref);
        shared.chain([self.owner.own.as_slice()])
    }

    /// The sum of the values' lengths.
    pub fn total_length(self) -> usize {
        self.views
            .iter()
            .map(View::len)
            .fold(0, usize::wrapping_add)
    }

    /// The first value that is not UTF-8. Free for values that were read or pushed as text.
    pub fn find_invalid_utf8(self) -> Option<&'a [u8]> {
        let invalid = |value: &&[u8]| !value.is_ascii() && utf8::check(value).is_err();
        self.owner.unchecked.then(|| self.iter().find(invalid))?
    }

    /// The values at `indices`, without copying their bytes. `scratch` holds their views.
    pub fn select(self, indices: &[u32], scratch: &'a mut Vec<View>) -> Result<Self> {
        scratch.clear();
        gather(self.views, indices, scratch)?;
        let views = scratch;
        Ok(Self { views, ..self })
    }

    /// Starts loading the views that lie as far past `block` as this range is long. Callers go
    /// through long inputs range by range, and their first pass over one does too little work to
    /// hide the wait for memory.
    #[inline(always)]
    pub(crate) fn prefetch_after(self, block: &[View]) {
        // Past the last view, memory may be unmapped, and then each prefetch walks the page table.
        let ahead = block.as_ptr().wrapping_add(self.views.len());
        if !self.owner.views.as_ptr_range().contains(&ahead) {
            return;
        }
        for index in (0..block.len()).step_by(4) {
            kernels::prefetch(block, self.views.len() + index);
        }
    }

    pub(crate) fn shared_buffers(self) -> &'a [Bytes] {
        &self.owner.shared
    }

    pub(crate) fn is_checked(self) -> bool {
        !self.owner.unchecked
    }

    pub(crate) fn slice(self, range: Range<usize>) -> Option<Self> {
        let views = self.views.get(range)?;
        Some(Self { views, ..self })
    }

    #[inline(always)]
    pub(crate) fn bytes(self, view: &'a View) -> &'a [u8] {
        &self.padded(view)[..view.len()]
    }

    /// As [`padded`](Self::padded), where the views after an inline value are its padding.
    #[inline(always)]
    pub(crate) fn padded_at(self, index: usize) -> &'a [u8] {
        match &self.views[index] {
            view if view.is_inline() => &bytemuck::cast_slice(&self.views[index..])[4..],
            view => self.padded(view),
        }
    }

    /// The value and whatever follows it in memory, for copies of a fixed size.
    #[inline(always)]
    pub(crate) fn padded(self, view: &'a View) -> &'a [u8] {
        if view.is_inline() {
            return &view.as_bytes()[4..];
        }
        let (buffer, offset) = view.place();
        match self.owner.shared.get(buffer) {
            Some(shared) => &shared[offset..],
            None => &self.owner.own.padded()[offset..],
        }
    }
}

impl fmt::Debug for ByteArraysRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = f.debug_list();
        for value in self.iter() {
            list.entry(&format_args!("\"{}\"", value.escape_ascii()));
        }
        list.finish()
    }
}
