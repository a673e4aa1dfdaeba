//! The data in a report. `tests/peers/report.py` uses the page in a browser.

use std::fs;

use insta::assert_snapshot;
use parqodec::{BatchRef, ByteArrays, WriteOptions};
use serde_json::{Value, json};

use crate::{Place, text};

/// The file's data, then the chunks of each column.
pub(crate) fn data(place: &Place, input: &str) -> Vec<Value> {
    place.ok(&format!("report {input} -o out.html --force"));
    let page = text(place.read("out.html"));
    let scripts = page.split("type=\"application/json").skip(1);
    let contents = scripts.map(|rest| &rest[rest.find('>').unwrap() + 1..rest.find('<').unwrap()]);
    let lines = contents.flat_map(str::lines);
    let all = Vec::from_iter(lines.map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let regions = all[0]["regions"].as_array().unwrap().iter();
    assert_eq!(
        regions.map(|it| it[0].as_u64().unwrap()).sum::<u64>(),
        all[0]["size"]
    );
    assert_eq!(all.len(), 1 + all[0]["columns"].as_array().unwrap().len());
    all
}

#[test]
fn the_page_holds_sizes_bounds_and_pages() {
    let place = Place::new();
    place.edit_footer(|footer| footer.created_by = None);
    let all = data(&place, "in.parquet");
    let file = all[0].as_object().unwrap().iter();
    let file = file.map(|(key, value)| format!("{key}: {value}\n"));
    let chunks = all[1..].iter().map(|chunks| format!("{chunks}\n"));
    assert_snapshot!("report_data", file.chain(chunks).collect::<String>());
    assert_eq!(data(&place, "in.parquet --threads 3"), all);

    assert!(text(place.read("out.html")).contains("content=\"default-src 'none';"));
    assert!(
        place
            .ok("report --help")
            .contains("Examples:\n  parqodec report ")
    );
    place.fails("report in.parquet -o out.html", 2, "--force");
    place.fails("report in.parquet -o in.parquet --force", 2, "is the input");
}

#[test]
fn text_stays_text_and_counts_stay_exact() {
    let place = Place::new();
    let hostile = "</script><!--\u{202e}";
    let values = ByteArrays::from_strs([hostile]).unwrap();
    let schema = format!("message m {{ required binary {hostile:?} (STRING); }}");
    place.write(&schema, &WriteOptions::new(), &[BatchRef::new(&values)]);
    place.edit_footer(|footer| footer.row_groups[0].num_rows = i64::MAX);
    let file = &data(&place, "in.parquet")[0];
    assert_eq!(file["columns"][0][9], r"</script><!--\u{202e}");
    assert_eq!(file["rowGroups"], json!(["9223372036854775807"]));
    let page = text(place.read("out.html"));
    assert!(!page.contains("<!--") && !page.contains('\u{202e}'));
}

#[test]
fn a_damaged_chunk_is_noted_and_a_damaged_footer_refused() {
    let place = Place::new();
    let mut file = place.read("in.parquet");
    file[4] = 0x1e;
    fs::write(place.path("bad"), &file).unwrap();
    let columns = &data(&place, "bad")[0]["columns"];
    assert!(columns[0][5].as_str().unwrap().contains("offset 4") && columns[1][5].is_null());
    fs::write(place.path("cut"), &file[..99]).unwrap();
    place.fails("report cut -o cut.html", 1, "the footer is missing");
    assert!(!place.path("cut.html").exists());
}

#[test]
fn bounds_of_an_encrypted_file_need_decrypt() {
    let place = Place::new();
    fs::write(place.path("keys"), format!("footer = {}", "01".repeat(16))).unwrap();
    place.ok("rewrite in.parquet -o sealed --encrypt keys");
    place.fails("report sealed -o out.html", 1, "pass --keys");
    for (option, is_shown) in [("", false), (" --decrypt", true)] {
        data(&place, &format!("sealed --keys keys{option}"));
        let page = text(place.read("out.html"));
        for bound in ["=SUM(1,2)", "2024-02-29"] {
            assert_eq!(page.contains(bound), is_shown);
        }
    }
}
