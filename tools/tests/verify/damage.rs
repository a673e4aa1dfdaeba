//! No damage makes `verify` panic or fail, and it passes nothing that the reader refuses.

use parqodec::{Encoding, EncodingChoice, PageVersion, Reader};
use parqodec_tools::inspect::scan;
use parqodec_tools::verify::Rule;

use crate::draft::{options, sample};
use crate::{check, rules};

fn is_readable(file: Vec<u8>) -> bool {
    Reader::from_bytes(file).is_ok_and(|reader| {
        let columns = Vec::from_iter(0..reader.schema().columns().len());
        scan(
            &reader,
            &parqodec_tools::inspect::ScanOptions::new()
                .columns(&columns)
                .threads(1),
        )
        .is_ok()
    })
}

#[test]
fn every_byte_may_change() {
    let deltas = parqodec::ColumnOptions::new().encoding(Encoding::DeltaBinaryPacked);
    let packed = options()
        .page_version(PageVersion::V2)
        .encoding(EncodingChoice::Dictionary);
    let packed = packed
        .column("number", deltas)
        .compression("snappy".parse().unwrap());
    for file in [
        sample(options()),
        sample(packed.page_header_statistics(false)),
    ] {
        for at in 0..file.len() {
            for change in [1, 0x80, 1 << (1 + at % 6)] {
                let mut damaged = file.clone();
                damaged[at] ^= change;
                let report = check(damaged.clone());
                assert!(
                    !report.is_valid() || is_readable(damaged),
                    "{change} at {at}"
                );
                assert!(
                    report
                        .findings
                        .iter()
                        .all(|finding| finding.place.offset.is_some())
                );
            }
        }
    }
}

#[test]
fn every_truncation_is_a_fault_of_framing() {
    let file = sample(options());
    for size in 0..file.len() {
        assert_eq!(
            rules(&check(file[..size].to_vec())),
            [Rule::Framing],
            "{size}"
        );
    }
}
