//! Every way to encrypt gives back what a plain file holds, and shows none of it.

use parqodec::encryption::{Algorithm, Decryption, Encryption};
use parqodec::format::{BoundingBox, GeospatialStatistics, SizeStatistics, Thrift};
use parqodec::select::{Comparison, Evidence, Filter, Outcome, Predicate, Step};
use parqodec::{
    BatchRef, Budget, Bytes, ColumnOptions, Compression, EncodedChunk, EncodingChoice, ErrorKind,
    PageVersion, ReadOptions, Reader, RowSelection, WriteOptions, Writer,
};
use parqodec_tools::verify::{Rule, VerifyOptions, verify};

use crate::sample::*;

pub(crate) fn modes() -> impl Iterator<Item = (Algorithm, bool)> {
    let algorithms = [Algorithm::Gcm, Algorithm::GcmCtr].into_iter();
    algorithms.flat_map(|algorithm| [(algorithm, false), (algorithm, true)])
}

#[test]
fn every_mode_reads_back_and_verifies() {
    let layouts = [
        options(),
        (options().page_version(PageVersion::V2)).compression(Compression::default()),
    ];
    for (algorithm, plain_footer) in modes() {
        for (size, layout) in [16, 24, 32].into_iter().zip(layouts.iter().cycle()) {
            let encryption = Encryption::new(keys(size))
                .algorithm(algorithm)
                .plain_footer(plain_footer)
                .plain_column("codes")
                .aad_prefix("table/7")
                .store_aad_prefix(size == 16);
            let file = write(&layout.clone().encryption(encryption), 3, 40, |_| {});
            let magic = if plain_footer { b"PAR1" } else { b"PARE" };
            assert!(file.starts_with(magic) && file.ends_with(magic));

            let decryption = Decryption::new(keys(size)).aad_prefix("table/7");
            let reader = open(&file, decryption.clone()).unwrap();
            assert!(reader.is_encrypted() && reader.is_authenticated());
            let expected = open(&write(layout, 3, 40, |_| {}), None).unwrap();
            assert_eq!(contents(&reader).unwrap(), contents(&expected).unwrap());

            let mut options = VerifyOptions::default();
            options.decryption = Some(decryption);
            let report = verify(file, &options).unwrap();
            // The one finding is about the schema's bare list.
            assert!(report.counts.keys().eq([&Rule::LegacyLayout]), "{report}");
            assert_eq!(report.pages, 183);
        }
    }
}

#[test]
fn selections_and_skips_find_the_ordinals_of_their_pages() {
    let expected = open(&write(&options(), 2, 40, |_| {}), None).unwrap();
    for (algorithm, _) in modes().step_by(2) {
        let encryption = Encryption::new(keys(16)).algorithm(algorithm);
        let file = write(&options().encryption(encryption), 2, 40, |_| {});
        let reader = open(&file, Decryption::new(keys(16))).unwrap();
        let rows: RowSelection = [8..9, 21..26, 39..41, 78..80].into_iter().collect();
        for column in 0..3 {
            let read = |reader: &Reader| {
                let mut skipping = reader.column(column).unwrap();
                skipping.skip(51).unwrap();
                let selecting = reader.column(column).unwrap().select(&rows);
                [skipping, selecting].map(|column| values(column).unwrap())
            };
            assert_eq!(read(&reader), read(&expected));
        }

        // A page that is not selected is not even decrypted.
        let index = reader.chunk(0, "name").unwrap().offset_index().unwrap();
        let mut damaged = file.to_vec();
        damaged[index.unwrap().page_locations[1].offset as usize + 20] ^= 1;
        let reader = open(&damaged.into(), Decryption::new(keys(16))).unwrap();
        values(reader.column("name").unwrap().select(&rows)).unwrap();
        fails(
            values(reader.column("name").unwrap()),
            "fails authentication",
        );
    }
}

#[test]
fn large_pages_stream_and_count_against_the_budget() {
    let numbers = Vec::from_iter(0..50_000_i32);
    let options = (WriteOptions::new().page_rows(40_000)).compression(Compression::UNCOMPRESSED);
    let mut writer = one_column(options.encoding(parqodec::Encoding::Plain));
    writer.write_row_group(&[BatchRef::new(&numbers)]).unwrap();
    writer.write(&[BatchRef::new(&numbers)]).unwrap();
    let file = Bytes::from(writer.finish().unwrap());
    let first_page = |limit: usize, group: usize| -> parqodec::Result<()> {
        let (mut options, budget) = (ReadOptions::default(), Budget::new(limit));
        (options.memory, options.decryption) = (budget.clone(), Some(Decryption::new(key(1, 16))));
        let reader = Reader::new(file.clone(), options)?;
        let page = reader.chunk(group, 0)?.pages()?.next().unwrap()?;
        assert!(budget.used() > 160_000);
        let expected = numbers[..40_000].iter().flat_map(|n| n.to_le_bytes());
        assert!(page.body.iter().copied().eq(expected));
        drop((page, reader));
        assert_eq!(budget.used(), 0);
        Ok(())
    };
    first_page(250_000, 0).unwrap();
    first_page(250_000, 1).unwrap();
    fails(first_page(150_000, 0), "the page needs");
}

#[test]
fn ordinals_end_in_an_error() {
    let mut writer = one_column(
        WriteOptions::new()
            .page_rows(1)
            .encoding(parqodec::Encoding::Plain),
    );
    let result = writer.write_row_group(&[BatchRef::new(&vec![7_i32; 32_769])]);
    let error = fails(result, "data page 32768 is beyond 32767");
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
    assert!(writer.finish().is_err());

    let options = WriteOptions::new().encryption(Encryption::new(key(1, 16)).plain_column("n"));
    let schema = "message m { required int32 n; }".parse().unwrap();
    let mut writer = Writer::new(Vec::new(), schema, &options).unwrap();
    let mut column = writer.column_writers().open("n").unwrap();
    column.write(BatchRef::new(&[7])).unwrap();
    let chunk = column.finish().unwrap();
    (0..32_769).for_each(|_| writer.append(chunk.clone()).unwrap());
    fails(writer.finish(), "row group 32768 is beyond 32767");

    let fields = String::from_iter((0..32_769).map(|n| format!("required int32 c{n};")));
    let schema = format!("message m {{ {fields} }}").parse().unwrap();
    let options = WriteOptions::new().encryption(Encryption::new(key(1, 16)));
    fails(
        Writer::new(Vec::new(), schema, &options),
        "column 32768 is beyond 32767",
    );
}

#[test]
fn no_value_or_statistic_shows() {
    let sizes = SizeStatistics {
        unencoded_byte_array_data_bytes: Some(0x0123_4567_89ab_cdef),
        ..SizeStatistics::default()
    };
    let bbox = BoundingBox {
        xmin: 12.345_678_9,
        ..BoundingBox::default()
    };
    let mut secrets = Vec::from(NAMES.map(Vec::<u8>::from));
    secrets.extend([
        BITS.to_vec(),
        bbox.xmin.to_le_bytes().to_vec(),
        b"remark".to_vec(),
    ]);
    secrets.push(FIRST_ID.to_le_bytes()[1..].to_vec());
    let mut encoded = Vec::new();
    sizes.encode(&mut encoded);
    secrets.push(encoded);
    let edit = |chunk: &mut EncodedChunk| {
        chunk.metadata.size_statistics = Some(sizes.clone());
        chunk.metadata.key_value_metadata = Some(vec![("remark", "").into()]);
        chunk.metadata.geospatial_statistics = Some(GeospatialStatistics {
            bbox: Some(bbox.clone()),
            ..GeospatialStatistics::default()
        });
    };
    let shown = |bytes: &[u8]| {
        let shows = |secret: &&Vec<u8>| bytes.windows(secret.len()).any(|it| it == &secret[..]);
        secrets.iter().filter(shows).count()
    };
    let options = options().page_header_statistics(true);
    assert_eq!(shown(&write(&options, 2, 6, edit)), secrets.len());
    for (algorithm, plain_footer) in modes() {
        let encryption = Encryption::new(keys(16)).algorithm(algorithm);
        let options = (options.clone()).encryption(encryption.plain_footer(plain_footer));
        let file = write(&options, 2, 6, edit);
        assert_eq!(shown(&file), 0);

        // Nor does the footer's key reveal those of a column with its own.
        let reader = open(&file, Decryption::new(key(1, 16))).unwrap();
        let footer = reader.footer().bytes();
        assert!(!footer.windows(8).any(|it| it == NAMES[0].as_bytes()));
        assert!(
            reader
                .chunk(0, "name")
                .unwrap()
                .summary()
                .unwrap()
                .null_count
                .is_none()
        );
    }
}

#[test]
fn no_two_modules_or_files_share_a_nonce() {
    let mut nonces = std::collections::HashSet::new();
    for _ in 0..2 {
        let file = encrypted(Encryption::new(key(1, 16)));
        let end = open(&file, Decryption::new(key(1, 16))).unwrap().data_end();
        let mut rest = &file[4..end as usize];
        while let Some((length, module)) = rest.split_first_chunk() {
            assert!(nonces.insert(module[..12].to_vec()));
            rest = &module[u32::from_le_bytes(*length) as usize..];
        }
    }
    // A row group has 10 pages and their headers, 6 indexes, and the 2 parts of a filter.
    assert_eq!(nonces.len(), 2 * 2 * 28);
}

#[test]
fn every_kind_of_evidence_prunes() {
    let evens = Vec::from_iter((0..4000_i32).map(|row| row % 100 * 2));
    let plain = ColumnOptions::new().encoding(parqodec::Encoding::Plain);
    let keyed = ColumnOptions::new().encoding(EncodingChoice::Dictionary);
    for (column, literal, evidence) in [
        (plain, 500, Evidence::Statistics),
        (plain, 20, Evidence::PageIndex),
        (plain.bloom_filter(1e-6), 21, Evidence::BloomFilter),
        (keyed, 21, Evidence::Dictionary),
    ] {
        let mut writer = one_column(WriteOptions::new().page_rows(50).column("n", column));
        writer.write(&[BatchRef::new(&evens)]).unwrap();
        let file = writer.finish().unwrap().into();
        let reader = open(&file, Decryption::new(key(1, 16))).unwrap();
        let predicate = Predicate::compare("n", Comparison::Equal, literal);
        let filter = Filter::new(&reader, &predicate).unwrap();
        let steps = filter.prune(0).unwrap().steps;
        let helps = |step: &Step| matches!(step.outcome, Outcome::RuledOut(1..));
        assert!(
            steps
                .iter()
                .any(|step| step.evidence == evidence && helps(step)),
            "{steps:?}"
        );
        let expected = (0..4000).filter(|&row| evens[row as usize] == literal);
        assert!(filter.matches().unwrap().iter().eq(expected));
    }
}
