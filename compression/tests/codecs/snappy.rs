//! The Snappy decompressor against `snap` and a byte-at-a-time decoder, on streams built element by
//! element so that they hold what compressors rarely write.

use parqodec_compression::{Codec, Decompressor};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::noise;

#[derive(Clone, Copy, Debug)]
enum Element {
    /// The length takes at least `extra` bytes after the tag.
    Literal { len: usize, extra: usize },
    /// The offset takes at least `extra` bytes, and is reduced to what came before.
    Copy {
        len: usize,
        offset: usize,
        extra: usize,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Page {
    pub(crate) input: Vec<u8>,
    pub(crate) size: usize,
}

impl Page {
    /// The encoded elements behind a header that states `size`.
    pub(crate) fn new(body: &[u8], size: usize) -> Self {
        let (mut input, mut rest) = (Vec::new(), size);
        while rest >= 0x80 {
            input.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        input.push(rest as u8);
        input.extend(body);
        Self { input, size }
    }
}

fn byte_count(value: usize) -> usize {
    (usize::BITS - value.leading_zeros()).div_ceil(8) as usize
}

/// The elements as a stream, whose header is `excess` more than their length.
fn assemble(elements: &[Element], excess: isize) -> Page {
    let (mut body, mut size) = (Vec::new(), 0_usize);
    for &element in elements {
        let mut put = |tag: usize, value: usize, extra: usize| {
            body.push(tag as u8);
            body.extend(&value.to_le_bytes()[..extra]);
        };
        match element {
            Element::Literal { len, extra } => {
                if len <= 60 && extra == 0 {
                    put((len - 1) << 2, 0, 0);
                } else {
                    let extra = extra.max(byte_count(len - 1));
                    put((59 + extra) << 2, len - 1, extra);
                }
                body.extend(noise(size as u64, len));
                size += len;
            }
            Element::Copy { .. } if size == 0 => {}
            Element::Copy { len, offset, extra } => {
                let offset = offset.min(size);
                if extra == 1 && offset < 2048 && (4..12).contains(&len) {
                    put((offset >> 8 << 5) | ((len - 4) << 2) | 1, offset, 1);
                } else if extra <= 2 && offset < 65_536 {
                    put(((len - 1) << 2) | 2, offset, 2);
                } else {
                    put(((len - 1) << 2) | 3, offset, 4);
                }
                size += len;
            }
        }
    }
    Page::new(&body, size.saturating_add_signed(excess))
}

fn plain(input: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = input.iter().map(|&byte| u64::from(byte));
    let mut size = 0;
    for shift in (0..).step_by(7) {
        let byte = bytes.next().filter(|_| shift < 35)?;
        size |= (byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    let mut out = Vec::new();
    while let Some(tag) = bytes.next() {
        let mut integer = |count| {
            (0..count)
                .map(|at| Some(bytes.next()? << (8 * at)))
                .sum::<Option<u64>>()
        };
        let (len, offset) = match (tag & 3, tag >> 2) {
            (0, upper @ ..60) => (upper + 1, None),
            (0, upper) => (integer(upper - 59)? + 1, None),
            (1, upper) => (upper % 8 + 4, Some(upper / 8 * 256 + integer(1)?)),
            (2, upper) => (upper + 1, Some(integer(2)?)),
            (_, upper) => (upper + 1, Some(integer(4)?)),
        };
        for _ in 0..len {
            out.push(match offset {
                None => bytes.next()? as u8,
                Some(offset) => *out.get(out.len().checked_sub(offset as usize)?)?,
            });
        }
    }
    (out.len() as u64 == size).then_some(out)
}

fn expected(page: &Page) -> Option<Vec<u8>> {
    let mut out = vec![0; page.size];
    let by_snap = snap::raw::Decoder::new().decompress(&page.input, &mut out);
    let by_snap = (by_snap == Ok(page.size)).then_some(out);
    assert_eq!(
        by_snap,
        plain(&page.input).filter(|out| out.len() == page.size)
    );
    // Unlike `snap`, Parquet readers take no bytes as an empty page.
    by_snap.or((page.input.is_empty() && page.size == 0).then(Vec::new))
}

/// Decodes the pages alone and as a pair. The buffers have no spare capacity, for a memory checker's sake.
pub(crate) fn check(pages: [&Page; 2]) {
    let mut decompressor = Decompressor::new();
    let inputs = pages.map(|page| Box::<[u8]>::from(&*page.input));
    let (mut a, mut b) = (Vec::new(), vec![0xaa; pages[1].size]);
    let pair = [
        (&*inputs[0], pages[0].size, &mut a),
        (&*inputs[1], pages[1].size, &mut b),
    ];
    let results = decompressor.decompress_pair(Codec::Snappy, pair);
    for (at, paired) in [a, b].into_iter().enumerate() {
        let mut out = Vec::new();
        let result = decompressor.decompress(Codec::Snappy, &inputs[at], pages[at].size, &mut out);
        assert_eq!((&result, &out), (&results[at], &paired));
        assert_eq!(result.ok().map(|()| out), expected(pages[at]));
    }
}

/// Mostly literals or mostly copies, short or long, so that pages take both widths of the kernel.
fn elements() -> impl Strategy<Value = Vec<Element>> {
    (prop_oneof![Just(12_usize), Just(64)], 0..3_u32).prop_flat_map(|(longest, weight)| {
        let literal = |(len, extra)| Element::Literal { len, extra };
        let copy = |(len, offset, extra)| Element::Copy { len, offset, extra };
        let element = prop_oneof![
            1 + 20 * weight => (1..=longest, Just(0)).prop_map(literal),
            1 + weight => (1..=300_usize, 0..=4_usize).prop_map(literal),
            50 => (1..=longest, 1..3000_usize, 1..=2_usize).prop_map(copy),
            20 => (1..=longest, 1..70_usize, 1..=4_usize).prop_map(copy),
        ];
        vec(element, 0..500)
    })
}

pub(crate) fn damaged() -> impl Strategy<Value = Page> {
    let excess = prop_oneof![3 => Just(0), 1 => -200..200_isize];
    let changes = vec(any::<(Index, u8)>(), 0..3);
    let cut = proptest::option::weighted(0.2, any::<Index>());
    (elements(), excess, changes, cut).prop_map(|(elements, excess, changes, cut)| {
        let mut page = assemble(&elements, excess);
        for (at, byte) in changes {
            *at.get_mut(&mut page.input) = byte;
        }
        if let Some(cut) = cut {
            page.input.truncate(cut.index(page.input.len()));
        }
        page
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn valid_streams_decode(first in elements(), second in elements()) {
        let pages = [assemble(&first, 0), assemble(&second, 0)];
        prop_assert!(pages.iter().all(|page| plain(&page.input).is_some()));
        check(pages.each_ref());
    }

    #[test]
    fn damaged_streams_get_the_same_verdict(first in damaged(), second in damaged()) {
        check([&first, &second]);
    }
}

const fn literal(len: usize) -> Element {
    Element::Literal { len, extra: 0 }
}

#[test]
fn every_length_at_every_near_offset() {
    for offset in 0..=70 {
        let [first, second] = [2, 4].map(|extra| {
            let copies = (1..=64)
                .flat_map(|len| [Element::Copy { len, offset, extra }, literal(1 + len % 3)]);
            let elements: Vec<_> = [literal(offset.max(1))].into_iter().chain(copies).collect();
            assemble(&elements, 0)
        });
        check([&first, &second]);
    }
}

#[test]
fn an_offset_may_reach_the_first_byte_and_no_further() {
    for (before, len, extra) in [
        (3, 2, 2),
        (3, 9, 2),
        (40, 4, 2),
        (40, 33, 2),
        (40, 64, 2),
        (40, 4, 4),
    ] {
        let copy = Element::Copy {
            len,
            offset: before,
            extra,
        };
        let valid = assemble(&[literal(before), copy, literal(300)], 0);
        let mut invalid = valid.clone();
        // After two bytes of header, the literal and both tags.
        invalid.input[before + 4] += 1;
        assert!(plain(&valid.input).is_some() && plain(&invalid.input).is_none());
        check([&valid, &invalid]);
    }
}

#[test]
fn offsets_and_literals_beyond_64_kib() {
    let mut elements = vec![literal(70_000)];
    for offset in [65_535, 65_536, 65_537, 70_000] {
        elements.extend([1, 16, 17, 64].map(|len| Element::Copy {
            len,
            offset,
            extra: 2,
        }));
    }
    elements.push(literal(257));
    let page = assemble(&elements, 0);
    assert!(plain(&page.input).is_some());
    check([&page, &page]);
}

#[test]
fn every_element_at_every_distance_from_the_end() {
    let copy = |len, offset| Element::Copy {
        len,
        offset,
        extra: 2,
    };
    for element in [
        literal(16),
        literal(60),
        literal(65),
        literal(256),
        copy(64, 1),
        copy(64, 63),
        copy(64, 64),
    ] {
        for distance in 1..140 {
            let elements = [literal(64), copy(16, 16), element, literal(distance)];
            let mut cut = assemble(&elements, 200);
            cut.input.truncate(cut.input.len() - distance / 2 - 1);
            let overfull = assemble(&[&elements[..], &[literal(300)]].concat(), -301);
            check([&assemble(&elements, 0), &cut]);
            check([&overfull, &overfull]);
        }
    }
}
