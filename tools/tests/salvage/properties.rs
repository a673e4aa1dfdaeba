//! Whatever happens to a file with checksums, the output is the original minus the report.

use std::sync::LazyLock;

use parqodec::PageVersion::{V1, V2};
use parqodec::{ColumnOptions, Encoding, ErrorKind};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::samples::{mixed, options, spanning};
use crate::*;

static FILES: LazyLock<Vec<(Vec<u8>, Vec<String>)>> = LazyLock::new(|| {
    let encoded = |encoding| ColumnOptions::new().encoding(encoding);
    let deltas = options("none", V2)
        .column(0, encoded(Encoding::DeltaBinaryPacked))
        .column(1, encoded(Encoding::DeltaByteArray))
        .column(3, encoded(Encoding::ByteStreamSplit));
    let plain = options("none", V1)
        .encoding(Encoding::Plain)
        .page_header_statistics(true);
    let settings = [
        options("none", V1),
        options("snappy", V1),
        options("zstd", V2),
        deltas,
        plain,
    ];
    let files = settings
        .iter()
        .map(mixed)
        .flat_map(|file| [without_indexes(&file), file]);
    let with_rows = |file: Vec<u8>| (file.clone(), rows(&file));
    files
        .chain([spanning(5), spanning(16)])
        .map(with_rows)
        .collect()
});

#[derive(Clone, Debug)]
enum Damage {
    Bit(u8),
    Bytes(Vec<u8>),
    Zeros(usize),
}

fn damage() -> impl Strategy<Value = (Index, Damage)> {
    let kind = prop_oneof![
        4 => (0..8_u8).prop_map(Damage::Bit),
        2 => prop::collection::vec(any::<u8>(), 1..6).prop_map(Damage::Bytes),
        1 => (1..300_usize).prop_map(Damage::Zeros),
    ];
    (any::<Index>(), kind)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_output_is_the_original_minus_the_reported_rows(
        sample in 0..FILES.len(),
        damages in prop::collection::vec(damage(), 0..4),
        cut in prop::option::weighted(0.4, any::<Index>()),
    ) {
        let (original, rows) = &FILES[sample];
        let mut file = original.clone();
        for (at, damage) in damages {
            let rest = &mut file[at.index(original.len())..];
            match damage {
                Damage::Bit(bit) => rest[0] ^= 1 << bit,
                Damage::Bytes(bytes) => rest.iter_mut().zip(bytes).for_each(|(old, new)| *old = new),
                Damage::Zeros(size) => rest.iter_mut().take(size).for_each(|old| *old = 0),
            }
        }
        file.truncate(cut.map_or(file.len(), |cut| cut.index(file.len())));
        match try_salvage(&file, Some(&Template::like(&open(original))), &[]) {
            Ok(outcome) => drop(outcome.check(rows)),
            Err(error) => {
                // Only a file that has lost its footer and is damaged besides may be refused.
                prop_assert!(matches!(error.kind(), ErrorKind::Corrupt | ErrorKind::Unsupported), "{error}");
                prop_assert!(!original.starts_with(&file) || file.len() < MAGIC.len(), "{error}");
                prop_assert!(!file.ends_with(&original[footer_start(original)..]), "{error}");
            }
        }
    }
}
