//! Predicates as text on generated files, Bloom filters in rewrites, and explanations.

use parqodec::select::{Comparison, Predicate};
use parqodec::{BatchRef, BloomFilter, Encoding, Reader, Value, WriteOptions, Writer};
use parqodec_records::{
    LogicalValue, RowReader, Selection, for_each_entry, parse_predicate, write_json_lines,
};
use parqodec_tools::generate::Case;
use parqodec_tools::inspect::explain;
use parqodec_tools::rewrite::{RewriteOptions, rewrite};

/// Each row's value in `column` as a literal, from the text that it prints as.
fn literals(file: &Reader, column: usize) -> Vec<Option<String>> {
    let mut literals = Vec::new();
    for_each_entry(file, column, &Selection::default(), |entry| {
        literals.push(match entry.value {
            LogicalValue::Null => None,
            LogicalValue::Binary(_) => Some(format!("x'{}'", entry.value)),
            value if value.is_number() && value.to_string() == "-0.0" => Some("0.0".into()),
            value if value.is_number() => Some(value.to_string()),
            value => Some(format!("'{}'", value.to_string().replace('\'', "''"))),
        });
        Ok(())
    })
    .unwrap();
    literals
}

#[test]
fn what_a_value_prints_as_finds_its_rows() {
    for seed in 0..400 {
        let case = Case::from_seed(seed);
        let (file, expected) = (
            Reader::from_bytes(case.file().unwrap()).unwrap(),
            case.expected_rows().unwrap(),
        );
        for column in file
            .schema()
            .columns()
            .iter()
            .filter(|column| column.max_repetition_level() == 0)
        {
            let literals = literals(&file, column.index());
            for literal in literals.iter().flatten().step_by(literals.len() / 3 + 1) {
                let text = format!("#{} = {literal}", column.index());
                let mut selection = Selection::default();
                selection.predicate = Some(parse_predicate(&text, file.schema()).expect(&text));
                let mut actual = Vec::new();
                write_json_lines(RowReader::new(&file, &selection).unwrap(), &mut actual).unwrap();
                let rows = expected.split_inclusive('\n').zip(&literals);
                let rows = rows.filter(|(_, other)| other.as_ref() == Some(literal));
                let rows: String = rows.map(|(row, _)| row).collect();
                assert_eq!(
                    String::from_utf8(actual).unwrap(),
                    rows,
                    "seed {seed}: {text}"
                );
            }
        }
    }
}

/// Two columns that count to 10,000, in two row groups of five pages.
fn counting() -> Reader {
    let schema = "message m { required int64 a; required int64 b; }"
        .parse()
        .unwrap();
    let options = WriteOptions::new()
        .encoding(Encoding::Plain)
        .page_rows(1000)
        .row_group_rows(5000);
    let mut writer = Writer::new(Vec::new(), schema, &options).unwrap();
    writer
        .write(&[BatchRef::new(&Vec::from_iter(0..10_000_i64)); 2])
        .unwrap();
    Reader::from_bytes(writer.finish().unwrap()).unwrap()
}

#[test]
fn a_rewrite_adds_and_replaces_bloom_filters() {
    let mut file = counting();
    for (rate, size) in [(0.01, 8192), (0.1, 4096)] {
        let mut options = RewriteOptions::default();
        options.bloom_filter.columns.push(("b".into(), rate));
        file = Reader::from_bytes(rewrite(&file, Vec::new(), &options).unwrap().sink).unwrap();
        assert_eq!(
            file.chunk(1, "a").unwrap().bloom_filter_bytes().unwrap(),
            None
        );
        let chunk = file.chunk(1, "b").unwrap();
        let filter = BloomFilter::decode(&chunk.bloom_filter_bytes().unwrap().unwrap()).unwrap();
        assert!((5000..10_000).all(|n| filter.may_contain(Value::Int64(n))));
        assert_eq!(filter.size(), size);
    }
}

#[test]
fn an_explanation_counts_the_pages_that_are_left() {
    let file = counting();
    let predicate = Predicate::compare("a", Comparison::Equal, 6500);
    let [first, second] = &explain(
        &file,
        &predicate,
        &parqodec_tools::inspect::ScanOptions::new().columns(&[1]),
    )
    .unwrap()[..] else {
        panic!("not one for each row group");
    };
    assert_eq!(
        (
            first.rows,
            first.candidates,
            first.needed_size,
            first.pruning_size()
        ),
        (5000, 0, 0, 0)
    );
    let chunk = file.chunk(1, "a").unwrap();
    let page = chunk.offset_index().unwrap().unwrap().page_locations[1].compressed_page_size;
    assert_eq!(
        (second.candidates, second.needed_size),
        (1000, 2 * page as u64)
    );
    assert_eq!(
        second.stored_size,
        2 * chunk.metadata().unwrap().total_compressed_size as u64
    );
}
