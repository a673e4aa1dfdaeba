//! `dump`, and the byte map beneath it.

use std::fs;

use insta::assert_snapshot;
use parqodec::{BatchRef, Bytes, PageVersion, ReadOptions, WriteOptions};
use parqodec_tools::byte_map::ByteMap;
use serde_json::{Value, json};

use crate::{Place, text};

/// A column of lists of dates, with a page index and a Bloom filter.
fn place(version: PageVersion) -> Place {
    let days = BatchRef::new(&[19_782, 3, 5]).with_repetition(&[0, 1, 0, 0]);
    let options = WriteOptions::new().page_version(version);
    let place = Place::new();
    let schema = "message m { repeated int32 days (DATE); }";
    place.write(schema, &options, &[days.with_definition(&[1, 1, 0, 1])]);
    let version = if version == PageVersion::V1 { 1 } else { 2 };
    place.ok(&format!(
        "rewrite in.parquet -o out --bloom-filter days --page-version {version}"
    ));
    fs::rename(place.path("out"), place.path("in.parquet")).unwrap();
    place.edit_footer(|footer| {
        (footer.created_by, footer.key_value_metadata) = (Some("a\u{1b}b".into()), None);
    });
    place
}

/// Checks that the regions, their divisions and the fields of those leave out no byte and share
/// none. Returns the names of the smallest regions.
pub(crate) fn assert_tiled(file: Vec<u8>, is_sound: bool) -> Vec<&'static str> {
    let size = file.len() as u64;
    let map = ByteMap::new(Bytes::from(file), ReadOptions::default()).unwrap();
    let (mut end, mut parts) = (0, Vec::new());
    for region in map.regions() {
        assert_eq!(region.range.start, end);
        let division = map.divide(region).unwrap();
        for piece in division.regions() {
            assert!(piece.range.start == end && piece.range.end > end);
            let mut fields = Vec::new();
            let walked = map.for_each_field(piece, |field| {
                fields.push(field.bytes.clone());
                Ok(())
            });
            if is_sound && !fields.is_empty() {
                walked.unwrap();
                for field in fields {
                    assert_eq!(field.start, end);
                    end = field.end;
                }
                assert_eq!(end, piece.range.end, "{piece:?}");
            }
            end = piece.range.end;
            parts.push(piece.part.name());
        }
        assert_eq!(end, region.range.end);
    }
    assert_eq!(end, size);
    parts
}

fn find<'a>(objects: &'a [Value], key: &str, value: &str) -> &'a Value {
    let found = objects.iter().find(|object| object[key] == value);
    found.unwrap_or_else(|| panic!("no {key} is {value}"))
}

fn offset_of(objects: &[Value], key: &str, value: &str) -> usize {
    find(objects, key, value)["offset"].as_u64().unwrap() as usize
}

#[test]
fn everything_is_listed_in_order() {
    let place = place(PageVersion::V1);
    assert_snapshot!("dump_table", place.ok("dump in.parquet"));
    let lines = place.ok("dump in.parquet --part column-index --format jsonl");
    assert_snapshot!("dump_jsonl", lines);
    assert!(
        place
            .ok("dump --help")
            .contains("Examples:\n  parqodec dump ")
    );
}

#[test]
fn options_choose_the_part() {
    let place = Place::new();
    let chosen = "--column title --row-group 1";
    let regions = place.objects(&format!(
        "dump in.parquet {chosen} --part pages --no-fields"
    ));
    assert!(regions.len() > 1);
    for region in regions {
        assert_eq!(
            json!([region["row_group"], region["column"]]),
            json!([1, "title"])
        );
    }
    let fields = place.objects(&format!("dump in.parquet {chosen} --part footer"));
    find(&fields, "path", "row_groups[1].columns[1].meta_data.codec");
    for path in fields.iter().filter_map(|field| field["path"].as_str()) {
        assert!(path == "row_groups[1]" || path.starts_with("row_groups[1].columns[1]"));
    }
}

#[test]
fn a_byte_is_traced_to_its_field_or_its_part_of_a_page() {
    let mut answers = String::new();
    for version in [PageVersion::V1, PageVersion::V2] {
        let place = place(version);
        let all = place.objects("dump in.parquet");
        let levels = offset_of(&all, "part", "definition levels");
        answers += &place.ok(&format!("dump in.parquet --at {levels}"));
    }
    let place = place(PageVersion::V1);
    let date = 19_782_i32.to_le_bytes();
    let in_footer = (place.read("in.parquet").windows(4)).rposition(|bytes| bytes == date);
    for offset in [4, in_footer.unwrap() + 2] {
        answers += &place.ok(&format!("dump in.parquet --at {offset:#x}"));
    }
    assert_snapshot!("dump_at", answers);
    place.fails("dump in.parquet --at 100000", 2, "is past the file's");
    place.fails("dump in.parquet --at 12z", 2, "expected an offset");
}

#[test]
fn unknown_fields_are_shown() {
    let place = place(PageVersion::V1);
    let mut file = place.read("in.parquet");
    let (stop, length) = (
        file.len() - 9,
        place.open("in.parquet").footer().bytes().len(),
    );
    // Field 100 is a map from 7 to true.
    let field = [0x0b, 0xc8, 0x01, 0x01, 0x51, 0x0e, 0x01];
    file[stop + 1..][..4].copy_from_slice(&((length + field.len()) as u32).to_le_bytes());
    file.splice(stop..stop, field);
    fs::write(place.path("in.parquet"), file).unwrap();
    let table = place.ok("dump in.parquet --part footer");
    assert!(table.contains(&format!("{stop}       7    100: unknown map = 1 pair")));
    let key = &place.objects(&format!("dump in.parquet --at {}", stop + 5))[1];
    assert_eq!(
        json!([key["path"], key["value"]]),
        json!(["#100[0].key", 7])
    );
}

#[test]
fn damage_comes_after_the_intact_part() {
    let place = place(PageVersion::V1);
    let (file, all) = (place.read("in.parquet"), place.objects("dump in.parquet"));
    let check = |bytes: &[u8], last_line: &str, cause: &str| {
        fs::write(place.path("bad"), bytes).unwrap();
        let output = place.run("dump bad");
        let (printed, message) = (text(output.stdout), text(output.stderr));
        assert!(
            printed.contains(last_line) && printed.contains("num_values = 4"),
            "{printed}"
        );
        assert!(
            output.status.code() == Some(1) && message.contains(cause),
            "{message}"
        );
    };
    let spoiled = |at: usize| [&file[..at], &[0x1e], &file[at + 1..]].concat();
    let at = offset_of(&all, "path", "row_groups");
    let cause = format!("14 is not the code of a Thrift type (offset {})", at + 1);
    check(&spoiled(at), "3: num_rows = 3", &cause);
    check(
        &file[..at],
        "3: num_rows = 3",
        &format!("cut short at {at} bytes"),
    );
    let length = [&file[..file.len() - 8], &[0xff; 4], b"PAR1"].concat();
    check(&length, "created_by", "does not fit");
    let at = offset_of(&all, "path", "data_page_header.encoding");
    check(&spoiled(at), "created_by", "row group 0, column days, page");

    fs::write(place.path("text"), "id,name\n1,Ada\n").unwrap();
    place.fails("dump text", 1, "not a Parquet file");
}

#[test]
fn any_damage_leaves_a_whole_map() {
    let file = place(PageVersion::V1).read("in.parquet");
    assert_tiled(file.clone(), true);
    for at in 0..file.len() {
        assert_tiled(file[..at].to_vec(), false);
        for mask in [0x01, 0x10, 0x82] {
            let mut damaged = file.clone();
            damaged[at] ^= mask;
            assert_tiled(damaged, false);
        }
    }
}

#[test]
fn a_wrong_chunk_size_is_put_right_by_the_pages() {
    let place = Place::new();
    let pages = "dump in.parquet --part pages --no-fields";
    let expected = place.ok(pages);
    for change in [-3, 9] {
        place.edit_footer(|footer| {
            let metadata = footer.row_groups[0].columns[1].meta_data.as_mut();
            metadata.unwrap().total_compressed_size += change;
        });
        assert_eq!(place.ok(pages), expected);
    }
}

#[test]
fn encrypted_parts_open_only_with_keys() {
    let place = place(PageVersion::V1);
    let (first, second) = ("01".repeat(16), "02".repeat(16));
    let keys = format!("footer = {first}\ncolumn days = {second}");
    fs::write(place.path("keys"), keys).unwrap();
    place.ok("rewrite in.parquet -o sealed --encrypt keys");
    place.ok("rewrite in.parquet -o signed --encrypt keys --plain-footer");
    let regions = ["sealed", "signed"].map(|name| {
        assert!(!place.ok(&format!("dump {name}")).contains("2024-02-29"));
        let all = place.objects(&format!("dump {name} --keys keys"));
        let hidden = "row_groups[0].columns[0].encrypted_column_metadata.statistics.max_value";
        for path in ["max_values[0]", hidden] {
            assert_eq!(find(&all, "path", path)["bound"], "2024-02-29");
            let at = offset_of(&all, "path", path) + 1;
            assert_eq!(
                place.objects(&format!("dump {name} --keys keys --at {at}"))[1]["path"],
                path
            );
        }
        for path in ["data_page_header.num_values", "num_bytes", "page_locations"] {
            find(&all, "path", path);
        }
        let regions = place.objects(&format!("dump {name} --no-fields"));
        let parts = regions
            .iter()
            .map(|it| format!("{} {}\n", it["part"], it["encrypted"]));
        parts.collect::<String>()
    });
    assert_snapshot!("dump_encrypted", regions.join("\n"));
    assert!(
        place
            .ok("dump sealed --part crypto")
            .contains("aad_file_unique")
    );
}
