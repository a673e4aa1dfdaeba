//! Whole files, through everything that reads one. Each way of reading must agree with the others
//! and with the `parquet` crate.
//!
//! The input is four bytes of options, the part between the magic and the footer, and the footer.
//! The framing is added, so that a footer can change its length.
#![cfg_attr(fuzzing, no_main)]

#[allow(unused)]
#[path = "../../tests/codec"]
mod tests {
    pub mod audit;
    pub mod model;
    pub mod peer;
}
#[path = "files/reading.rs"]
mod reading;
#[path = "files/tools.rs"]
mod tools;

use parqodec::format::{MAGIC, Trailer};
use parqodec::{Budget, Bytes, ErrorKind, Reader, Result};
use parqodec_fuzz::{piece, take, take_piece};
use parqodec_tools::generate::{Feature, Generator};
use parqodec_tools::salvage::Template;
use tests::{audit, model, peer};
use tools::{Contents, findings, has_fault};

parqodec_fuzz::target!(check, seeds);

/// A run lets a few bytes hold billions of values. Of a file that states more than this, only the
/// first rows are read.
const MOST_VALUES: u64 = 5000;
const MEMORY: usize = 32 << 20;

fn check(mut input: &[u8]) {
    let [flags, choices @ ..] = take::<4>(&mut input);
    let bytes = frame(flags & 1 == 0, input);
    let mut options = model::without_checksums();
    options.check_utf8 = flags & 2 == 0;
    // Some budgets run out part of the way through a sound file.
    let memory = Budget::new(MEMORY >> (flags >> 2).saturating_sub(50));
    options.memory = memory.clone();
    tools::check_byte_map(&bytes, options.clone());
    match Reader::new(bytes.clone(), options) {
        Ok(file) => check_file(&bytes, &file, choices),
        Err(error) => {
            assert_blames_the_file(&error);
            assert!(error.kind() == ErrorKind::LimitExceeded || has_fault(&findings(&bytes)));
            tools::check_salvage(bytes, None, None);
        }
    }
    assert_eq!(memory.used(), 0);
}

fn check_file(bytes: &Bytes, file: &Reader, [steps, how, cut]: [u8; 3]) {
    let steps = [steps % 16, steps / 16, 1].map(usize::from);
    reading::check_chunks(file, steps);
    if stated_values(file) > MOST_VALUES {
        return;
    }
    let columns = reading::check_columns(file, steps);
    if file.options().memory.limit() < MEMORY {
        return;
    }
    let json = reading::check_rows(file, columns.is_some(), steps);
    let findings = findings(bytes);
    let contents = Contents {
        columns: columns.as_deref(),
        json: json.as_deref(),
        is_valid: !has_fault(&findings) && !file.schema().columns().is_empty(),
    };
    reading::check_selection(file, contents.columns.filter(|_| contents.is_valid), steps);
    tools::check_rewrite(file, contents, [how, cut]);
    let report = tools::check_salvage(bytes.clone(), None, contents.json);
    if contents.is_valid {
        assert!(json.is_some(), "a valid file cannot be read");
        // Some oddities that only earn a warning, such as padding, are signs of damage to `salvage`.
        let losses = report.unwrap().losses;
        assert!(losses.is_empty() || !findings.is_empty(), "{losses:?}");
        let columns = contents.columns.unwrap();
        if audit::can_order(file.schema(), columns) {
            audit::check_summaries(file, columns, "a valid file");
        }
        tools::check_peer(bytes, file, columns);
    }
    if how >= 128 {
        let start = model::footer_start(bytes);
        let pages = bytes.slice(..start - start * usize::from(cut) / 512);
        tools::check_salvage(pages, Some(&Template::like(file)), None);
    }
}

fn frame(with_trailer: bool, mut input: &[u8]) -> Bytes {
    let mut file = [&MAGIC, take_piece(&mut input), input].concat();
    let trailer = Trailer {
        footer_length: input.len() as u32,
        encrypted: false,
    };
    file.extend(trailer.encode().iter().filter(|_| with_trailer));
    file.into()
}

fn stated_values(file: &Reader) -> u64 {
    let groups = file.footer().row_groups.iter();
    let chunks = groups.flat_map(|group| &group.columns);
    let values = chunks.map(|chunk| chunk.num_values.max(0).cast_unsigned());
    values.fold(0, u64::saturating_add).max(file.rows())
}

#[track_caller]
fn assert_blames_the_file(error: &parqodec::Error) {
    use ErrorKind::*;
    let kind = error.kind();
    assert!(
        matches!(kind, Corrupt | Unsupported | LimitExceeded),
        "{error:?}"
    );
    assert!(!error.to_string().contains(char::is_control), "{error:?}");
}

/// The value, unless there is an error, which must have a place.
#[track_caller]
fn located<T>(result: Result<T>) -> Option<T> {
    if let Err(error) = &result {
        assert_blames_the_file(error);
        let is_limit = error.kind() == ErrorKind::LimitExceeded;
        assert!(is_limit || error.place().row_group.is_some(), "{error:?}");
    }
    result.ok()
}

fn seeds() -> Vec<Vec<u8>> {
    // Mutations of a compressed page seldom reach a decoder, and a checksum would mark them all.
    let bare = "snappy gzip zstd brotli lz4-raw lz4-hadoop checksums".split(' ');
    let bare = bare.fold(Generator::new(), |generator, name| {
        generator.without(name.parse::<parqodec_tools::generate::Features>().unwrap())
    });
    let round = 0..2 * (Feature::ALL.len() as u64 + 1);
    let all = round.clone().map(|seed| Generator::new().case(seed));
    let cases = all.chain(round.map(|seed| bare.case(2 * seed + 1)));
    let files = cases.map(|case| case.file().unwrap());
    let seed = |(file, number): (Vec<u8>, u32)| {
        let start = model::footer_start(&file);
        let options = (number.wrapping_mul(0x9e37_79b9) << 8).to_le_bytes();
        let footer = &file[start..file.len() - Trailer::SIZE];
        [&options[..], &piece(&file[MAGIC.len()..start]), footer].concat()
    };
    files
        .filter(|file| file.len() < 2000)
        .zip(0..)
        .map(seed)
        .collect()
}
