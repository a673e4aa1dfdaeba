//! Ways to damage a file. Most keep the sizes, offsets and checksums around the damage right, so
//! that it reaches the code that it is meant for.

use std::ops::Range;

use parqodec::compression::Compressor;
use parqodec::format::{FileMetaData, PageHeader, Thrift, Trailer};
use parqodec::pages::Page;
use parqodec::{Codec, Compression, Reader};

use crate::numbers::{Random, change_a_number, varint};

/// A way's name, and the way. `None` means that the file has nothing of the kind.
type Way = (&'static str, fn(&[u8], &mut Random) -> Option<Vec<u8>>);

pub(crate) const WAYS: [Way; 10] = [
    ("bytes", bytes),
    ("stored page", stored_page),
    ("page content", page_content),
    ("page content", page_content),
    ("page content", page_content),
    ("page header", page_header),
    ("counts", counts),
    ("index", index),
    ("footer field", footer_field),
    ("footer lists", footer_lists),
];

fn scramble(bytes: &mut Vec<u8>, random: &mut Random) {
    // Lengths, widths and the headers of runs are mostly near the start.
    let reach = [16, bytes.len()][random.below(2)].min(bytes.len());
    let at = random.below(reach);
    let end = |length: usize| (at + length).min(bytes.len());
    let (number, length) = (random.instead_of(at as i64), 1 + random.below(8));
    let (range, new) = match random.below(10) {
        0..3 => (
            at..end(1),
            Vec::from_iter(bytes.get(at).map(|byte| byte ^ (1_u8 << (length - 1)))),
        ),
        3 => (at..end(1), vec![number as u8]),
        4 => (at..end(4), (number as u32).to_le_bytes().to_vec()),
        5 => (at..end(1), varint(number as u64)),
        6 => (
            at..end(length),
            vec![[0, 0x80, 0xff][random.below(3)]; length],
        ),
        7 => (at..end(length), Vec::new()),
        8 => (at..at, bytes[at..end(length)].to_vec()),
        _ => (at..bytes.len(), Vec::new()),
    };
    bytes.splice(range, new);
}

fn bytes(file: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let mut file = file.to_vec();
    let mut tail = file.split_off(random.below(file.len()));
    scramble(&mut tail, random);
    Some([file, tail].concat())
}

/// A file as its data and its decoded footer.
struct Parts {
    data: Vec<u8>,
    footer: FileMetaData,
}

fn split(file: &[u8]) -> Option<(&[u8], &[u8])> {
    let (rest, trailer) = file.split_last_chunk()?;
    let length = Trailer::decode(*trailer).ok()?.footer_length as usize;
    Some(rest.split_at(rest.len().checked_sub(length)?))
}

fn join(data: &[u8], footer: &[u8]) -> Vec<u8> {
    let trailer = Trailer {
        footer_length: footer.len() as u32,
        encrypted: false,
    };
    [data, footer, &trailer.encode()].concat()
}

fn encode(value: &impl Thrift) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}

impl Parts {
    fn of(file: &[u8]) -> Option<Self> {
        let (data, footer) = split(file)?;
        let (data, footer) = (data.to_vec(), FileMetaData::decode(footer).ok()?.0);
        Some(Self { data, footer })
    }

    fn file(&self) -> Vec<u8> {
        join(&self.data, &encode(&self.footer))
    }

    /// Replaces some of the data, and moves the footer's offsets and lengths along.
    fn splice(&mut self, range: Range<usize>, new: Vec<u8>) {
        let (at, growth) = (range.start as i64, new.len() as i64 - range.len() as i64);
        self.data.splice(range, new);
        let shift = |offset: i64| offset.wrapping_add(if offset > at { growth } else { 0 });
        for chunk in self
            .footer
            .row_groups
            .iter_mut()
            .flat_map(|group| &mut group.columns)
        {
            for (offset, length) in [
                (
                    &mut chunk.column_index_offset,
                    &mut chunk.column_index_length,
                ),
                (
                    &mut chunk.offset_index_offset,
                    &mut chunk.offset_index_length,
                ),
            ] {
                if *offset == Some(at) {
                    *length = length.map(|length| length.wrapping_add(growth as i32));
                }
                *offset = offset.map(shift);
            }
            if let Some(chunk) = &mut chunk.meta_data {
                let start = chunk.dictionary_page_offset.filter(|&offset| offset > 0);
                let (start, size) = (
                    start.unwrap_or(chunk.data_page_offset),
                    chunk.total_compressed_size,
                );
                if (start..start.saturating_add(size)).contains(&at) {
                    chunk.total_compressed_size = size.wrapping_add(growth);
                }
                chunk.data_page_offset = shift(chunk.data_page_offset);
                chunk.dictionary_page_offset = chunk.dictionary_page_offset.map(shift);
                chunk.bloom_filter_offset = chunk.bloom_filter_offset.map(shift);
            }
        }
    }
}

/// A page, and where it is.
struct Victim {
    parts: Parts,
    page: Page,
    codec: Codec,
    row_group: usize,
    column: usize,
}

impl Victim {
    fn pick(file: &[u8], random: &mut Random) -> Option<Self> {
        let reader = Reader::from_bytes(file.to_vec()).ok()?;
        let row_group = random.below(reader.row_groups().len());
        let column = random.below(reader.schema().columns().len());
        let chunk = reader.chunk(row_group, column).ok()?;
        let pages: Vec<_> = chunk.pages().ok()?.map_while(Result::ok).collect();
        let (page, codec) = (random.pick(&pages)?.clone(), chunk.codec().ok()?);
        Some(Self {
            parts: Parts::of(file)?,
            page,
            codec,
            row_group,
            column,
        })
    }

    fn replace(mut self, header: &[u8], body: &[u8]) -> Option<Vec<u8>> {
        let start = self.page.offset as usize;
        let end = start + self.page.header_size + self.page.body.len();
        self.parts.splice(start..end, [header, body].concat());
        Some(self.parts.file())
    }

    fn replace_and_mend(self, mut header: PageHeader, body: &[u8]) -> Option<Vec<u8>> {
        header.compressed_page_size = body.len() as i32;
        header.crc = header.crc.map(|_| crc32fast::hash(body).cast_signed());
        self.replace(&encode(&header), body)
    }
}

fn stored_page(file: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let victim = Victim::pick(file, random)?;
    let (header, mut body) = (victim.page.header.clone(), victim.page.body.to_vec());
    scramble(&mut body, random);
    victim.replace_and_mend(header, &body)
}

fn page_content(file: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let victim = Victim::pick(file, random)?;
    let mut header = victim.page.header.clone();
    let mut body = victim.page.decompress(victim.codec).ok()?.to_vec();
    let levels = header.data_page_header_v2.as_mut().map_or(0, |v2| {
        v2.is_compressed = Some(true);
        (v2.repetition_levels_byte_length).wrapping_add(v2.definition_levels_byte_length) as usize
    });
    let start = [0, levels.min(body.len()), random.below(body.len())][random.below(3)];
    let mut tail = body.split_off(start);
    scramble(&mut tail, random);
    body.extend(tail);
    header.uncompressed_page_size = body.len() as i32;
    // A bare block is one of the things that the deprecated codec may hold.
    let codec = if victim.codec == Codec::Lz4 {
        Codec::Lz4Raw
    } else {
        victim.codec
    };
    let (levels, values) = body.split_at_checked(levels)?;
    let mut compressor = Compressor::new();
    let values = compressor
        .compress(Compression::new(codec).ok()?, values)
        .ok()?;
    victim.replace_and_mend(header, &[levels, values].concat())
}

fn page_header(file: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let victim = Victim::pick(file, random)?;
    let (mut header, body) = (encode(&victim.page.header), victim.page.body.clone());
    change_a_number(&mut header, random);
    victim.replace(&header, &body)
}

/// A page, its chunk and its row group agree on a wrong count.
fn counts(file: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let mut victim = Victim::pick(file, random)?;
    let (mut header, body) = (victim.page.header.clone(), victim.page.body.clone());
    let v1 = header
        .data_page_header
        .as_mut()
        .map(|v1| &mut v1.num_values);
    let count = v1.or(header
        .data_page_header_v2
        .as_mut()
        .map(|v2| &mut v2.num_values))?;
    let old = i64::from(*count);
    *count = random.instead_of(old) as i32;
    let group = victim.parts.footer.row_groups.get_mut(victim.row_group)?;
    let chunk = group.columns.get_mut(victim.column)?.meta_data.as_mut()?;
    for total in [&mut chunk.num_values, &mut group.num_rows] {
        *total = total.wrapping_add(i64::from(*count) - old);
    }
    victim.replace_and_mend(header, &body)
}

fn index(file: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let mut parts = Parts::of(file)?;
    let chunk = random.pick(&parts.footer.row_groups)?;
    let chunk = random.pick(&chunk.columns)?;
    let (start, length) = [
        chunk.column_index_offset.zip(chunk.column_index_length),
        chunk.offset_index_offset.zip(chunk.offset_index_length),
        chunk.meta_data.as_ref()?.bloom_filter_offset.zip(Some(16)),
    ][random.below(3)]?;
    let range = start as usize..(start as usize).checked_add(length as usize)?;
    let mut index = parts.data.get(range.clone())?.to_vec();
    [change_a_number, scramble][random.below(2)](&mut index, random);
    parts.splice(range, index);
    Some(parts.file())
}

fn footer_field(file: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let (data, footer) = split(file)?;
    let mut footer = footer.to_vec();
    change_a_number(&mut footer, random);
    Some(join(data, &footer))
}

fn footer_lists(file: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    fn shuffle<T: Clone>(items: &mut Vec<T>, random: &mut Random) -> Option<()> {
        let (item, at) = (random.pick(items)?.clone(), random.below(items.len()));
        match random.below(4) {
            0 => drop(items.remove(at)),
            1 => items.extend(vec![item; 1 << random.below(8)]),
            _ => items[at] = item,
        }
        Some(())
    }
    let mut parts = Parts::of(file)?;
    let FileMetaData {
        schema, row_groups, ..
    } = &mut parts.footer;
    let (group, element) = (random.below(row_groups.len()), random.below(schema.len()));
    match random.below(4) {
        0 => shuffle(schema, random)?,
        1 => shuffle(row_groups, random)?,
        2 => shuffle(&mut row_groups.get_mut(group)?.columns, random)?,
        _ => {
            let other = random.pick(schema)?.clone();
            let element = schema.get_mut(element)?;
            (element.logical_type, element.converted_type) =
                (other.logical_type, other.converted_type);
        }
    }
    Some(parts.file())
}
