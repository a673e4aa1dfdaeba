use fearless_simd::Simd;

use crate::ValuesRef;
use crate::arena::Arena;
use crate::kernels::{self, with_simd};

/// Collects a page of DELTA_LENGTH_BYTE_ARRAY or, with prefixes, of DELTA_BYTE_ARRAY.
#[derive(Clone, Debug)]
pub(crate) struct BytesEncoder {
    prefixes: Option<Vec<u32>>,
    lengths: Vec<u32>,
    bytes: Arena,
    last: Vec<u8>,
}

impl BytesEncoder {
    pub(crate) fn new(with_prefixes: bool) -> Self {
        Self {
            prefixes: with_prefixes.then(Vec::new),
            lengths: Vec::new(),
            bytes: Arena::default(),
            last: Vec::new(),
        }
    }

    pub(crate) fn write(&mut self, values: ValuesRef<'_>) {
        match values {
            ValuesRef::ByteArray(values) => {
                let views = values.views().iter().enumerate();
                let padded = views.map(|(index, view)| (values.padded_at(index), view.len()));
                with_simd!(simd => self.write_padded(simd, padded, values.total_length()));
            }
            ValuesRef::Fixed(values) => {
                let width = values.width();
                let padded =
                    (0..values.len()).map(|index| (&values.padded[index * width..], width));
                with_simd!(simd => self.write_padded(simd, padded, values.as_bytes().len()));
            }
            _ => {}
        }
    }

    /// Takes each value as its bytes with whatever follows them, and its length.
    #[inline(always)]
    fn write_padded<'a, S: Simd>(
        &mut self,
        simd: S,
        values: impl ExactSizeIterator<Item = (&'a [u8], usize)>,
        total_length: usize,
    ) {
        let out = self.bytes.spare(total_length);
        let (mut last, mut at) = ((self.last.as_slice(), self.last.len()), 0);
        let first = self.lengths.len();
        self.lengths.resize(first + values.len(), 0);
        for ((padded, length), stored) in values.zip(&mut self.lengths[first..]) {
            kernels::prefetch(padded, kernels::AHEAD);
            let mut prefix = 0;
            if let Some(prefixes) = &mut self.prefixes {
                prefix = kernels::common_prefix(simd, last.0, padded, length.min(last.1));
                prefixes.push(prefix as u32);
                last = (padded, length);
            }
            match kernels::window::<16>(padded, prefix) {
                Some(short) if length <= 16 => out[at..at + 16].copy_from_slice(short),
                _ => kernels::copy_padded(&padded[prefix..], length - prefix, &mut out[at..]),
            }
            *stored = (length - prefix) as u32;
            at += length - prefix;
        }
        self.bytes.shrink(total_length - at);
        self.last = last.0[..last.1].to_vec();
    }

    pub(crate) fn finish(&mut self, out: &mut Vec<u8>) {
        for numbers in self.prefixes.iter_mut().chain([&mut self.lengths]) {
            super::encode(numbers, out);
            numbers.clear();
        }
        out.extend_from_slice(self.bytes.as_slice());
        self.bytes.clear();
        // A page must be readable without the one before it.
        self.last.clear();
    }
}
