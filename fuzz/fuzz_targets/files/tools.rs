//! `verify`, the byte map, `rewrite`, `diff` and `salvage`, and the `parquet` crate.

use parqodec::format::Thrift;
use parqodec::{
    Budget, Bytes, Codec, Compression, EncodingChoice, PageVersion, ReadOptions, Reader,
};
use parqodec_fuzz::unless_it_panics;
use parqodec_records::Selection;
use parqodec_tools::byte_map::{ByteMap, Region};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};
use parqodec_tools::salvage::*;
use parqodec_tools::verify::*;
use parqodec_tools::*;

use crate::model::{self, Row};
use crate::{located, peer, reading};

/// Whether any of the findings is more than a warning.
pub fn has_fault(findings: &[Finding]) -> bool {
    let mut severities = findings.iter().map(|finding| finding.rule.severity());
    severities.any(|severity| severity > Severity::Warning)
}

pub fn findings(bytes: &Bytes) -> Vec<Finding> {
    let mut options = VerifyOptions::default();
    options.memory = Budget::new(crate::MEMORY);
    let findings = verify(bytes.clone(), &options).unwrap().findings;
    assert_eq!(options.memory.used(), 0);
    for finding in &findings {
        assert!(
            !finding.to_string().contains(char::is_control),
            "{finding:?}"
        );
    }
    findings
}

/// The regions must tile the file, whatever it holds, and no field may lie outside it.
pub fn check_byte_map(bytes: &Bytes, options: ReadOptions) {
    let Ok(map) = ByteMap::new(bytes.clone(), options) else {
        return;
    };
    let end = |start: u64, regions: &[Region]| {
        regions.iter().fold(start, |at, region| {
            assert_eq!(region.range.start, at);
            region.range.end
        })
    };
    assert_eq!(end(0, map.regions()), bytes.len() as u64);
    for region in map.regions() {
        let Ok(division) = map.divide(region) else {
            continue;
        };
        for part in division.regions() {
            _ = map.for_each_field(part, |field| {
                assert!(field.bytes.end <= map.size(), "{}", field.path_text());
                Ok(())
            });
        }
    }
}

/// What was read of a file.
#[derive(Clone, Copy)]
pub struct Contents<'a> {
    pub columns: Option<&'a [Vec<Row>]>,
    pub json: Option<&'a str>,
    /// Whether `verify` finds no fault.
    pub is_valid: bool,
}

pub fn check_rewrite(file: &Reader, contents: Contents, [how, rows]: [u8; 2]) {
    let mut options = RewriteOptions::default();
    options.decrypt = true;
    match how % 8 {
        0 | 1 => {}
        2 | 3 => options.compression.all = Compression::new(Codec::Snappy).ok(),
        4 => options.page_version = Some(PageVersion::V2),
        5 => options.encoding.all = Some(EncodingChoice::Auto),
        6 => options.page_rows = Some(usize::from(rows) + 1),
        _ => options.reencode = true,
    }
    let Some(bytes) = located(rewrite(file, Vec::new(), &options)).map(|it| Bytes::from(it.sink))
    else {
        return;
    };
    let copy = Reader::new(bytes.clone(), file.options().clone()).unwrap();
    if let Some(columns) = contents.columns {
        // Levels may lose their placeholders, which the rows do not show.
        for (copied, rows) in model::read_all(&copy).unwrap().iter().zip(columns) {
            assert!(model::values_in(copied).eq(model::values_in(rows)));
        }
    }
    // A map with optional keys is written as a list, whose JSON has other names.
    if let Some(json) = contents.json.filter(|_| copy.schema() == file.schema()) {
        assert_eq!(reading::json(&copy, &Selection::default()).0, json);
    }
    if contents.is_valid {
        let findings = findings(&bytes);
        assert!(!has_fault(&findings), "{findings:?}");
        let differences = diff::diff(file, &copy, &diff::DiffOptions::default()).unwrap();
        assert!(!differences.data_differs(), "{differences:?}");
    }
}

/// The output must be readable, and hold the rows of `json` that the report does not call lost.
pub fn check_salvage(
    bytes: Bytes,
    template: Option<&Template>,
    json: Option<&str>,
) -> Option<SalvageReport> {
    let file = DamagedFile::new(bytes, template, Budget::new(crate::MEMORY)).ok()?;
    let mut output = Vec::new();
    let report = match salvage(&file, &mut output, &SalvageOptions::default()) {
        Ok(report) => report,
        Err(error) => {
            assert!(file.schema().columns().is_empty(), "{error}");
            return None;
        }
    };
    assert_eq!(report.has_output(), !output.is_empty());
    if report.has_output() {
        let output = Reader::from_bytes(output).unwrap();
        assert_eq!(output.rows(), report.rows_kept);
        if crate::stated_values(&output) <= crate::MOST_VALUES {
            model::read_all(&output).unwrap();
        }
        if let Some(json) = json.filter(|_| output.schema() == file.schema()) {
            let is_lost = |row: u64| {
                let mut losses = report.losses.iter().filter(|loss| loss.first_row <= row);
                losses.any(|loss| loss.rows.is_none_or(|rows| row - loss.first_row < rows))
            };
            let kept = json.lines().zip(0..).filter(|&(_, row)| !is_lost(row));
            let expected = String::from_iter(kept.flat_map(|(line, _)| [line, "\n"]));
            assert_eq!(
                reading::json(&output, &Selection::default()).0,
                expected,
                "{report:?}"
            );
        }
    }
    Some(report)
}

/// A valid file must mean the same to the `parquet` crate, if that reads it.
pub fn check_peer(bytes: &Bytes, file: &Reader, columns: &[Vec<Row>]) {
    // It takes a Thrift field for what its id says, whatever its type, and then allocates by a
    // count that is none. So it gets only Thrift in the usual form.
    let bytes = model::edit_footer(bytes, |_| {});
    for (chunk, _) in model::chunks(file)
        .iter()
        .filter(|(_, rows)| !rows.is_empty())
    {
        for page in model::pages(chunk) {
            let mut header = Vec::new();
            page.header.encode(&mut header);
            if !bytes[page.offset as usize..].starts_with(&header) {
                return;
            }
            // It takes a page without values for the end of the chunk.
            if page.num_values() == Some(0) {
                return;
            }
            // It reads these levels from the wrong end of each byte.
            let v1 = page.header.data_page_header.unwrap_or_default();
            if [v1.repetition_level_encoding, v1.definition_level_encoding]
                .contains(&parqodec::format::Encoding::BIT_PACKED)
            {
                return;
            }
        }
    }
    if let Some(Ok(theirs)) = unless_it_panics(|| peer::read(&bytes)) {
        model::assert_columns(&theirs, columns, "the parquet crate");
    }
}
