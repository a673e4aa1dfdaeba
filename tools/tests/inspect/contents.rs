use std::collections::BTreeMap;

use parqodec::{Batch, Reader};
use parqodec_tools::inspect::{ChunkFacts, dictionary, indexed_pages};

use crate::{chunks, corpus, generated};

/// Returns how many dictionaries were compared.
fn check_uses(reader: &Reader) -> usize {
    let check = |chunk: parqodec::Chunk| {
        let found = dictionary(&chunk).unwrap();
        let found = found.filter(|found| found.keyed_pages == found.data_pages)?;
        let (mut listed, mut decoded) = (BTreeMap::new(), BTreeMap::new());
        for (entry, &uses) in found.entries.iter().zip(&found.uses) {
            *listed.entry(format!("{entry:?}")).or_insert(0) += uses;
        }
        listed.retain(|_, uses| *uses > 0);
        let (mut column, mut batch) = (chunk.reader(), Batch::new());
        while column.read(4096, &mut batch).unwrap() > 0 {
            for value in batch.values.iter() {
                *decoded.entry(format!("{value:?}")).or_insert(0) += 1;
            }
        }
        assert_eq!(listed, decoded);
        Some(())
    };
    chunks(reader).filter_map(check).count()
}

#[test]
fn uses_are_those_that_decoding_finds() {
    assert!(generated().map(|reader| check_uses(&reader)).sum::<usize>() > 10);
}

/// What is stored and not doubted is exactly what pruning may use.
fn check_doubts(reader: &Reader) {
    for chunk in chunks(reader).filter(|chunk| chunk.rows() > 0) {
        let whole = (ChunkFacts::of(&chunk).claims, chunk.summary().unwrap());
        let pages = indexed_pages(&chunk).unwrap().map(|page| page.claims);
        let safe = chunk.sound_page_summaries().unwrap().unwrap_or_default();
        let safe = (safe.into_iter().map(|page| page.summary))
            .chain(std::iter::repeat_with(Default::default));
        for (claims, safe) in pages.zip(safe).chain([whole]) {
            let has_bounds = claims.bounds() != [None; 2] && claims.doubts.bounds.is_none();
            assert_eq!(has_bounds, safe.bounds.is_some(), "{claims:?}");
            let nulls = (claims.stored.null_count).filter(|_| claims.doubts.null_count.is_none());
            assert_eq!(nulls, safe.null_count.map(u64::cast_signed), "{claims:?}");
        }
    }
}

#[test]
fn doubts_agree_with_pruning() {
    generated().for_each(|reader| check_doubts(&reader));
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn doubts_of_the_corpus() {
    for (path, reader) in corpus() {
        eprintln!("{path:?}");
        check_doubts(&reader);
    }
}
