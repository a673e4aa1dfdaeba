use parqodec::format::{FileMetaData, MAGIC, Thrift};
use parqodec::{ColumnOptions, Compression, PageVersion, Reader, StatisticsLevel, WriteOptions};
use parqodec_tools::inspect::{Sizes, sizes};

use crate::{corpus, generated, lists};

/// Measures all of `reader`, and checks that no byte is missing.
#[track_caller]
fn measure(reader: &Reader) -> Sizes {
    let sizes = sizes(
        reader,
        &parqodec_tools::inspect::ScanOptions::new().threads(2),
    )
    .unwrap();
    let total = sizes.parts().total() + sizes.rest();
    assert_eq!(total, reader.size() + sizes.overlap);
    sizes
}

fn measure_lists(options: WriteOptions) -> Sizes {
    measure(&Reader::from_bytes(lists(options)).unwrap())
}

fn plain() -> WriteOptions {
    WriteOptions::new().compression(Compression::UNCOMPRESSED)
}

#[test]
fn generated_files_add_up() {
    for reader in generated() {
        let sizes = measure(&reader);
        assert_eq!((sizes.overlap, sizes.parts().unreadable), (0, 0));
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn the_corpus_adds_up() {
    for (path, reader) in corpus() {
        let sizes = measure(&reader);
        let fault = sizes
            .columns
            .iter()
            .find_map(|column| column.fault.as_ref());
        assert!(sizes.overlap == 0 && fault.is_none(), "{path:?}: {sizes:?}");
    }
}

#[test]
fn each_option_grows_its_own_part() {
    let bare = measure_lists(plain().statistics(StatisticsLevel::None));
    let filter = ColumnOptions::new().bloom_filter(0.01);
    let full = measure_lists(plain().page_header_statistics(true).column("n", filter));
    assert_eq!((bare.gaps, full.gaps, full.framing), (0, 0, 12));
    let (bare, full) = (bare.parts(), full.parts());
    assert_eq!((bare.values, full.values), (16_000, 16_000));
    assert_eq!((bare.levels, bare.headers), (full.levels, full.headers));
    assert_eq!((bare.header_statistics, bare.bloom_filters), (0, 0));
    assert!(full.header_statistics > 16 && full.bloom_filters > 32);
    assert!(full.footer_statistics > bare.footer_statistics + 16);
    assert!(full.page_index > bare.page_index + 16);
}

#[test]
fn only_compressed_version_1_pages_are_apportioned() {
    let exact = measure_lists(plain()).parts();
    let snappy = || WriteOptions::new().compression("snappy".parse().unwrap());
    let v2 = measure_lists(snappy().page_version(PageVersion::V2)).parts();
    let v1 = measure_lists(snappy()).parts();
    assert_eq!(
        [exact, v2, v1].map(|parts| parts.is_apportioned),
        [false, false, true]
    );
    assert_eq!(v2.levels, exact.levels - 8);
    let share = exact.levels as f64 / (exact.levels + exact.values) as f64;
    assert!((v1.levels as f64 - share * (v1.levels + v1.values) as f64).abs() <= 0.5);
}

#[test]
fn damaged_and_shared_bytes_are_counted_too() {
    let mut file = lists(plain());
    let reader = Reader::from_bytes(file.clone()).unwrap();
    let (mut footer, _) = FileMetaData::decode(reader.footer().bytes()).unwrap();
    let stored = reader.footer().row_groups[0].columns[0].total_compressed_size as u64;

    footer.row_groups.push(footer.row_groups[0].clone());
    let mut twice = file[..reader.data_end() as usize].to_vec();
    footer.encode(&mut twice);
    twice.extend((twice.len() as u32 - reader.data_end() as u32).to_le_bytes());
    twice.extend(MAGIC);
    let shared = measure(&Reader::from_bytes(twice).unwrap());
    assert_eq!(shared.overlap, reader.data_end() - 4);

    file[4] = 0xff;
    let damaged = measure(&Reader::from_bytes(file).unwrap());
    assert_eq!((damaged.parts().unreadable, damaged.gaps), (stored, 0));
    assert!(damaged.columns[0].fault.is_some());
}
