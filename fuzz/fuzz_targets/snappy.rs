//! Two Snappy pages, decompressed alone and as a pair, against `snap` and a byte-at-a-time decoder.
//!
//! The input is a byte for each page that says how to set its header, and then the pages.
#![cfg_attr(fuzzing, no_main)]

#[allow(unused)]
#[path = "../../compression/tests/codecs"]
mod tests {
    pub mod pages;
    pub mod snappy;
    pub mod streams;
}

use parqodec_fuzz::{piece, samples, take, take_piece};
use tests::snappy::{self, Page};
use tests::{pages::noise, streams};

parqodec_fuzz::target!(check, seeds);

fn check(mut input: &[u8]) {
    let [a, b] = take(&mut input);
    let first = page(a, take_piece(&mut input));
    snappy::check([&first, &page(b, input)]);
}

/// Almost any mutation changes how much a page holds, and a page that fails shows no bytes to
/// compare. So most modes mend the header.
fn page(mode: u8, input: &[u8]) -> Page {
    let most = 22 * input.len() + 1;
    let stated = snap::raw::decompress_len(input).unwrap_or(0).min(most);
    let mut parts = input.splitn(2, |&byte| byte < 0x80);
    let body = parts.nth(1).unwrap_or_default();
    let held = match snap::raw::Decoder::new().decompress_vec(&Page::new(body, most).input) {
        Err(snap::Error::HeaderMismatch { got_len, .. }) => got_len as usize,
        _ => stated,
    };
    let as_it_is = |size| Page {
        input: input.to_vec(),
        size,
    };
    match mode {
        ..128 => Page::new(body, held),
        254 => as_it_is(stated),
        255 => as_it_is(held),
        _ => Page::new(body, (held + usize::from(mode)).saturating_sub(224)),
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let pairs = samples([snappy::damaged(), snappy::damaged()]);
    let seeds = pairs.map(|[a, b]| [vec![0, 0], piece(&a.input), b.input].concat());
    seeds.filter(|seed| seed.len() < 4096).take(60).collect()
}
