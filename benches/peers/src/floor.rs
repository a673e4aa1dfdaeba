//! The least that a reader or a writer must do: one pass of the codec, or one copy.

use std::hint::black_box;

use parqodec::compression::{Compressor, Decompressor};
use parqodec::pages::Page;
use parqodec::{Bytes, Codec, Compression, Reader};

use crate::Result;

/// Stays in the second level of cache.
const COPY_SIZE: usize = 64 << 10;

fn pages(reader: &Reader, columns: &[usize]) -> Result<Vec<(Codec, Page)>> {
    let mut pages = Vec::new();
    for &column in columns {
        for row_group in reader.row_groups() {
            let chunk = reader.chunk(row_group, column)?;
            for page in chunk.pages()? {
                pages.push((chunk.codec()?, page?));
            }
        }
    }
    Ok(pages)
}

/// A file's pages, with their headers already parsed.
#[derive(Default)]
pub struct ReadFloor {
    plain: Vec<Bytes>,
    compressed: Vec<(Codec, Bytes, usize)>,
    decompressor: Decompressor,
    buffers: [Vec<u8>; 2],
}

impl ReadFloor {
    pub fn new(reader: &Reader, columns: &[usize]) -> Result<Self> {
        let mut floor = Self::default();
        for (
            codec,
            Page {
                header, mut body, ..
            },
        ) in pages(reader, columns)?
        {
            let mut size = usize::try_from(header.uncompressed_page_size)?;
            let mut is_compressed = codec != Codec::Uncompressed;
            if let Some(v2) = header.data_page_header_v2 {
                let levels = v2.repetition_levels_byte_length + v2.definition_levels_byte_length;
                let levels = usize::try_from(levels)?.min(body.len()).min(size);
                floor.plain.push(body.split_to(levels));
                size -= levels;
                is_compressed &= v2.is_compressed != Some(false);
            }
            match is_compressed {
                true => floor.compressed.push((codec, body, size)),
                false => floor.plain.push(body),
            }
        }
        Ok(floor)
    }

    /// Decompresses each page into a reused buffer, and copies what is not compressed.
    pub fn run(&mut self) -> Result<()> {
        let [first, second] = &mut self.buffers;
        for pages in self.compressed.chunks(2) {
            match pages {
                [(codec, a, a_size), (other, b, b_size)]
                    if codec == other && codec.gains_from_pairs() =>
                {
                    let jobs = [
                        (&a[..], *a_size, &mut *first),
                        (&b[..], *b_size, &mut *second),
                    ];
                    for result in self.decompressor.decompress_pair(*codec, jobs) {
                        result?;
                    }
                }
                _ => {
                    for (codec, body, size) in pages {
                        self.decompressor.decompress(*codec, body, *size, first)?;
                    }
                }
            }
            black_box((&first, &second));
        }
        for piece in self.plain.iter().flat_map(|bytes| bytes.chunks(COPY_SIZE)) {
            first.clear();
            first.extend_from_slice(piece);
            black_box(&first);
        }
        Ok(())
    }
}

/// The pages of a file that we wrote, before compression.
pub struct WriteFloor {
    pages: Vec<Bytes>,
    compression: Compression,
    compressor: Compressor,
}

impl WriteFloor {
    pub fn new(reader: &Reader, compression: Compression) -> Result<Self> {
        let columns: Vec<_> = (0..reader.schema().columns().len()).collect();
        let pages = pages(reader, &columns)?;
        let pages = pages.iter().map(|(codec, page)| page.decompress(*codec));
        Ok(Self {
            pages: pages.collect::<parqodec::Result<_>>()?,
            compression,
            compressor: Compressor::new(),
        })
    }

    /// Compresses each page and appends it to `sink`.
    pub fn run(&mut self, sink: &mut Vec<u8>) -> Result<()> {
        for page in &self.pages {
            sink.extend_from_slice(self.compressor.compress(self.compression, page)?);
        }
        Ok(())
    }
}
