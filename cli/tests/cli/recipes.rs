//! `convert --recipe`.

use std::fs;

use crate::{Place, text};

const RECIPE: &str = "\
table_name: taxa
description: Reads per clade
input_path_suffix: /out/taxa.tsv
chunk_samples: 10
chunk_size: 750
columns:
  clade: VARCHAR
  reads: integer
header:
  version: 1
columns_to_split:
  clade:
    delimiter: '[|.]'
    parts:
      species: 2
      genus: 1
columns_to_sort:
  - species
  - uuid
";
const RUN: &str = "convert --recipe recipe.yaml samples -o out";
const PLAIN: &str = "#v1\nBos.taurus\t7\nAves\t\n";

fn put(place: &Place, id: &str, text: impl AsRef<[u8]>) {
    let folder = place.path("samples").join(id).join("out");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("taxa.tsv"), text).unwrap();
}

fn place() -> Place {
    let place = Place::new();
    fs::write(place.path("recipe.yaml"), RECIPE).unwrap();
    put(&place, "b", PLAIN);
    put(&place, "a", "#v2\nBos|indicus|x\t1\n\t2\n");
    place
}

#[test]
fn writes_a_file_sorted_by_each_column() {
    let place = place();
    place.ok(&format!("{RUN} --set-metadata run=3"));
    insta::assert_snapshot!(place.ok("cat out/taxa_species.parquet --format csv"), @r"
    species,genus,clade,reads,uuid,version
    indicus,Bos,Bos|indicus|x,1,a,#v2
    taurus,Bos,Bos.taurus,7,b,#v1
    ,,,2,a,#v2
    ,Aves,Aves,,b,#v1
    ");
    assert_eq!(
        place.ok("cat out/taxa_uuid.parquet --format csv --column reads"),
        "reads\n1\n2\n7\n\"\"\n"
    );
    for (name, column) in [("species", 0), ("uuid", 4)] {
        let name = format!("out/taxa_{name}.parquet");
        place.ok(&format!("verify {name}"));
        let summary = place.ok(&format!("meta {name}"));
        assert!(summary.contains("description = Reads per clade") && summary.contains("run = 3"));
        let file = place.open(&name);
        assert_eq!(
            file.footer().row_groups[0]
                .sorting_columns
                .as_ref()
                .unwrap()[0]
                .column_idx,
            column
        );
    }
}

#[test]
fn files_as_people_save_them_give_the_same_rows() {
    let place = place();
    place.ok(RUN);
    let expected = place.read("out/taxa_species.parquet");
    let utf16 = "\u{feff}".encode_utf16().chain(PLAIN.encode_utf16());
    let utf16 = Vec::from_iter(utf16.flat_map(u16::to_le_bytes));
    for variant in [
        "\u{feff}#v1\r\nBos.taurus\t7\r\nAves\t".as_bytes(),
        b"#v1\t\n\n\t\nBos.taurus\t7\n\t\n\nAves\t\n\n",
        b"#v1\n#a\n#b\n#c\n#d\n#e\n#clade\tn\nBos.taurus\t7\nAves\t\n",
        b"#v1\n\"READS\"\tClade\n7\t\"Bos.taurus\"\n\tAves\n",
        &utf16,
    ] {
        put(&place, "b", variant);
        place.ok(&format!("{RUN} --force --threads 3"));
        assert!(
            place.read("out/taxa_species.parquet") == expected,
            "{}",
            variant.escape_ascii()
        );
    }
}

#[test]
fn a_bad_sample_is_named_and_nothing_appears() {
    let place = place();
    let before = place.files();
    for (text, cause) in [
        ("#v1\nAves\t1\nBos\tmany\n", "line 3, column \"reads\""),
        ("#v1\nAves\t1\nBos\n", "line 3: expected 2 cells"),
        ("Aves\t1\nBos\t2\n", "line 1: this is a row"),
        ("Aves\tNA\nBos\t2\n", "line 1: this has the cells of a row"),
        ("<html>404</html>\n", "line 1: the file ends without"),
        ("#v1\n#x\t\nBos\t2\n", "line 2: this may be a row"),
        ("\n#v1\nAves\t1\n", "line 1: the line is empty"),
        (
            "#v1\n#reads\tname\n1\t2\n",
            "line 2: \"reads\" is column 1 here",
        ),
    ] {
        put(&place, "c", text);
        place.fails(RUN, 1, &format!("samples: c/out/taxa.tsv: {cause}"));
    }
    fs::remove_file(place.path("samples/c/out/taxa.tsv")).unwrap();
    place.fails(RUN, 1, "samples: c/out/taxa.tsv: ");
    place.fails(
        "convert --recipe recipe.yaml samples/c/out -o out",
        1,
        "no folders",
    );
    assert_eq!(place.files(), before);
}

#[test]
fn doubtful_lines_are_read_as_the_options_say() {
    let place = Place::new();
    let recipe = "{table_name: t, input_path_suffix: out/taxa.tsv, columns: {a: TEXT, b: TEXT}}";
    fs::write(place.path("recipe.yaml"), recipe).unwrap();
    for (text, option, expected) in [
        ("g1\t\"\ng2\t\"\n", "--no-quotes", "g1 g2"),
        ("#1\tb\ng2\tx\n", "--no-header", "#1 g2"),
        ("# Gene\tCount\ng2\tx\n", "--header", "g2"),
        ("b\ta\n# note\nx\tg1\n", "--skip-lines 1", "g1"),
    ] {
        put(&place, "s", text);
        if text.starts_with('#') {
            place.fails(&format!("{RUN} --force"), 1, "line 1: this may be a row");
        }
        place.ok(&format!("{RUN} --force {option}"));
        let rows = place.objects("cat out/t.parquet");
        let found = Vec::from_iter(rows.iter().map(|row| row["a"].as_str().unwrap()));
        assert_eq!(found.join(" "), expected);
    }
    put(&place, "t", "g1\tx\n");
    place.fails(
        "convert --recipe recipe.yaml samples -o samples/t",
        1,
        "a sample's folder",
    );
}

#[test]
fn samples_without_rows_are_told_of() {
    let place = place();
    put(&place, "c", "");
    put(&place, "d", "#v1\n");
    fs::create_dir(place.path("samples/.git")).unwrap();
    fs::create_dir(place.path("samples/out")).unwrap();
    let output = place.run("convert --recipe recipe.yaml samples -o samples/out");
    assert!(output.status.success());
    insta::assert_snapshot!(text(output.stderr), @r"
    note: the folder .git is hidden, so it is not taken for a sample
    note: the folder out is the output, so it is not taken for a sample
    note: c/out/taxa.tsv has no rows, so the sample is in no output
    note: d/out/taxa.tsv has no rows, so the sample is in no output
    ");
}

#[test]
fn old_outputs_stay_until_all_new_ones_are_complete() {
    let place = place();
    fs::create_dir(place.path("out")).unwrap();
    fs::write(place.path("out/taxa_uuid.parquet"), "old").unwrap();
    place.fails(RUN, 2, "pass --force");
    put(&place, "c", "#v1\nBos\tmany\n");
    place.fails(&format!("{RUN} --force"), 1, "line 2");
    assert_eq!(place.read("out/taxa_uuid.parquet"), b"old");
    assert_eq!(place.path("out").read_dir().unwrap().count(), 1);
    put(&place, "c", PLAIN);
    place.ok(&format!("{RUN} --force"));
    assert_eq!(place.open("out/taxa_uuid.parquet").rows(), 6);
    assert_eq!(place.path("out").read_dir().unwrap().count(), 2);
}

#[test]
fn a_file_may_hold_several_recipes() {
    let place = place();
    let indented = String::from_iter(RECIPE.lines().map(|line| format!("  {line}\n")));
    let second = "table_name: all, input_path_suffix: out/taxa.tsv, id_column: sample, \
                  columns: {clade: TEXT, reads: 'DECIMAL(4, 1)'}, columns_to_split: null";
    let yaml = format!("\u{feff}first:\n{indented}second: {{{second}}}\n");
    fs::write(place.path("recipe.yaml"), yaml.replace('\n', "\r\n")).unwrap();
    place.ok(RUN);
    assert_eq!(place.open("out/taxa_species.parquet").rows(), 4);
    let rows = place.ok("cat out/all.parquet --format csv -n 1");
    assert_eq!(rows, "clade,reads,sample\nBos|indicus|x,1.0,a\n");
}

#[test]
fn faults_in_a_recipe_name_their_line() {
    let place = place();
    let messages = [
        ("chunk_size", "chunks"),
        ("chunk_size: 750", "description: again"),
        ("reads: integer", "clade: TEXT"),
        ("reads: integer", "uuid: TEXT"),
        ("integer", "NUMBER"),
        ("table_name: taxa", "table_name: ../taxa"),
        ("table_name: taxa\n", ""),
        ("/out/", "../"),
        ("version: 1", "version: 0"),
        ("  clade:\n", "  clades:\n"),
        ("  clade:\n", "  reads:\n"),
        ("[|.]", "[a-z]"),
        ("genus", "Reads"),
        ("- uuid", "- sample"),
        ("- uuid", "- species"),
    ]
    .map(|(old, new)| {
        fs::write(place.path("recipe.yaml"), RECIPE.replacen(old, new, 1)).unwrap();
        let output = place.run(RUN);
        assert_eq!(output.status.code(), Some(2), "{new}");
        text(output.stderr)
    });
    insta::assert_snapshot!("faults", messages.concat());
    place.fails(&format!("{RUN} --sort-by reads"), 2, "cannot be used with");
}

#[test]
fn a_merge_key_would_reorder_and_is_refused() {
    let place = place();
    let merged = RECIPE.replace("  clade: VARCHAR", "  <<: {clade: VARCHAR}");
    fs::write(place.path("recipe.yaml"), merged).unwrap();
    place.fails(RUN, 2, "line 7");
    let aliased = RECIPE
        .replace("clade: VARCHAR", "&c clade: VARCHAR")
        .replace("  clade:\n", "  *c :\n");
    fs::write(place.path("recipe.yaml"), aliased).unwrap();
    place.ok(RUN);
}

#[cfg(unix)]
#[test]
fn the_next_run_clears_what_a_kill_has_left() {
    let place = place();
    let (sample, mut files) = (place.path("samples/b/out/taxa.tsv"), place.files());
    files.insert(1, "out".into());
    for _new_folder_and_then_old in 0..2 {
        fs::remove_file(&sample).unwrap();
        assert!(
            std::process::Command::new("mkfifo")
                .arg(&sample)
                .status()
                .unwrap()
                .success()
        );
        let before = crate::parts::tree(&place.path("out"));
        let mut victim = place.command(&format!("{RUN} --force")).spawn().unwrap();
        // This waits until the recipe reads the sample.
        let pipe = fs::File::options().write(true).open(&sample).unwrap();
        place.fails(RUN, 1, "another writer has the folder");
        victim.kill().unwrap();
        victim.wait().unwrap();
        drop(pipe);
        assert!(place.files() != files && crate::parts::tree(&place.path("out")) == before);

        fs::remove_file(&sample).unwrap();
        put(&place, "b", PLAIN);
        place.ok(&format!("{RUN} --force"));
        assert_eq!(place.files(), files);
        assert_eq!(place.path("out").read_dir().unwrap().count(), 2);
    }
}
