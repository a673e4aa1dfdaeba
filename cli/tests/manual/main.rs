//! Runs the manual: every code block, among the files of samples.sh, and every link.
//!
//! | Block | Must |
//! |---|---|
//! | `sh` | Succeed line by line, but for a line whose comment says `exits with 1` |
//! | `console` | Print what follows each `$ ` line |
//! | `rust` | Be on a page that a crate includes as a doctest |
//! | `rust,no_run` | Also have a `main`, which succeeds |
//! | `schema` | Parse |
//! | Any kind and a name, as in `yaml taxa.yaml` | Be used under that name by a command on its page |
#![cfg(unix)]

mod pages;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use manual_programs::PROGRAMS;
use parqodec_records::Declaration;
use rayon::prelude::*;
use tempfile::TempDir;

use pages::{Block, Page, entries, pages, root};

/// A command that has one of these in it is not run here.
const RUN_ELSEWHERE: &[&str] = &[
    // Needs a server. tests/peers/remote.py takes these from the pages, and runs them on its own.
    "://",
    // Would run this test. .ci/run has `cargo test` as a step.
    "cargo test",
    ".ci/run",
    // Would build. .ci/run runs the example and the fuzz targets' seeds from its own builds.
    "cargo run -p parqodec --example nested",
    "cargo run --manifest-path fuzz/Cargo.toml",
    // Needs the other readers. .ci/run runs these scripts but support.py, and the adapters through
    // conformance.py.
    "python3 tests/peers/",
    "python3 adapters/",
    // The rest take minutes, and are run by hand. .ci/run builds or lints what they start, but for
    // the adapter, and runs a debug build of `damage` on fewer files.
    "cargo install ",
    "cargo fuzz run",
    "cargo bench",
    "cargo build --release",
    "cargo build --manifest-path adapters/",
    "cargo run --release",
    "target/release/examples/damage",
    "python3 benches/",
];

type Outcome = Result<(), String>;

#[test]
fn every_block_does_what_its_page_says() {
    let (pages, samples) = (pages(), TempDir::new().unwrap());
    let script = "sh \"$ROOT/cli/tests/manual/samples.sh\"";
    let (code, output) = shell(script, samples.path());
    assert_eq!(code, Some(0), "{output}");

    let included = doctested(&root());
    let check = |page: &Page, block: &Block| match (block.kind.as_str(), &block.file) {
        (_, Some(file)) => is_used(file, page),
        ("sh" | "console", _) => run_commands(block, stage(page, block, &samples).path()),
        ("rust" | "rust,no_run", _) if !included.contains(&page.path) => {
            Err("no crate includes this page as a doctest".into())
        }
        ("rust" | "rust,no_run", _) => Ok(()),
        ("schema", _) => (block.text.parse::<Declaration>().map(drop)).map_err(|e| e.to_string()),
        (kind, _) => Err(format!("nothing checks a block of the kind `{kind}`")),
    };
    let fault =
        |block: &Block, outcome: Outcome| Some(format!("{}: {}", block.place, outcome.err()?));
    let blocks = Vec::from_iter(
        pages
            .iter()
            .flat_map(|page| page.blocks.iter().map(move |block| (page, block))),
    );
    let mut faults: Vec<_> = (blocks.par_iter())
        .filter_map(|(page, block)| fault(block, check(page, block)))
        .collect();

    // In turn, since a process has one current folder.
    for (page, block) in blocks
        .iter()
        .filter(|(_, block)| block.kind == "rust,no_run")
    {
        faults.extend(fault(
            block,
            run_program(block, stage(page, block, &samples).path()),
        ));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));

    for part in RUN_ELSEWHERE {
        let has_it = |(_, block): &(_, &Block)| block.kind == "sh" && block.text.contains(part);
        assert!(blocks.iter().any(has_it), "no page has `{part}` any more");
    }
}

#[test]
fn every_link_leads_somewhere() {
    let (pages, mut broken) = (pages(), Vec::new());
    for page in &pages {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => Ok(page.path.clone()),
                _ => page.path.with_file_name(file).canonicalize(),
            };
            let has_anchor = |path: PathBuf| {
                let mut pages = pages.iter().filter(|page| page.path == path);
                anchor.is_empty() || pages.any(|page| page.anchors.iter().any(|a| a == anchor))
            };
            if !target.is_ok_and(has_anchor) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "\n{}", broken.join("\n"));
}

/// A folder with the samples and the page's own files, but for those that `block` writes.
fn stage(page: &Page, block: &Block, samples: &TempDir) -> TempDir {
    let folder = TempDir::new().unwrap();
    let words = Vec::from_iter(block.text.split_whitespace());
    let is_output = |path: &PathBuf| {
        words
            .windows(2)
            .any(|w| w[0] == "-o" && path.ends_with(w[1]))
    };
    let inputs = entries(samples.path()).filter(|path| !is_output(path));
    let copy = Command::new("cp")
        .arg("-R")
        .args(inputs)
        .arg(folder.path())
        .status();
    assert!(copy.unwrap().success());
    for block in &page.blocks {
        if let Some(file) = &block.file {
            fs::write(folder.path().join(file), &block.text).unwrap();
        }
    }
    folder
}

/// The exit code, and all that was printed. No credential or proxy is inherited.
fn shell(command: &str, folder: &Path) -> (Option<i32>, String) {
    let built = Path::new(env!("CARGO_BIN_EXE_parqodec")).parent().unwrap();
    let path = format!("{}:.:{}", built.display(), env::var("PATH").unwrap());
    let output = Command::new("bash")
        .args(["-o", "pipefail", "-c", &format!("exec 2>&1; {command}")])
        .current_dir(folder)
        .env_clear()
        .envs([
            ("PATH", Path::new(&path)),
            ("ROOT", &root()),
            ("TMPDIR", folder),
        ])
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
    )
}

fn run_commands(block: &Block, folder: &Path) -> Outcome {
    if block.kind == "console" {
        let text = block
            .text
            .strip_prefix("$ ")
            .ok_or("it starts without `$ `")?;
        return text.split("\n$ ").try_for_each(|step| {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            if is_run_elsewhere(command) {
                return Err(format!("nothing compares the output of `{command}`"));
            }
            run_command(command, Some(shown), folder)
        });
    }
    let text = block.text.replace("\\\n", "");
    let mut commands = text.lines().filter(|line| !is_run_elsewhere(line));
    commands.try_for_each(|command| run_command(command, None, folder))
}

fn is_run_elsewhere(command: &str) -> bool {
    RUN_ELSEWHERE.iter().any(|part| command.contains(part))
}

fn run_command(command: &str, shown: Option<&str>, folder: &Path) -> Outcome {
    let (code, output) = shell(command, folder);
    let is_as_shown = shown.is_none_or(|shown| untimed(shown).eq(untimed(&output)));
    if code == Some(command.contains("exits with 1").into()) && is_as_shown {
        return Ok(());
    }
    Err(format!(
        "`{command}` ends with {code:?}, and prints\n{output}"
    ))
}

/// The words of each line, without measured times and the column widths that follow from those.
fn untimed(output: &str) -> impl Iterator<Item = Vec<&str>> {
    output.trim_end().lines().map(|line| {
        let mut words = Vec::from_iter(line.split_whitespace());
        if words.last() == Some(&"ms") {
            words.remove(words.len() - 2);
        }
        words
    })
}

fn run_program(block: &Block, folder: &Path) -> Outcome {
    let program = PROGRAMS.iter().find(|(text, _)| *text == block.text);
    let (_, program) = program.ok_or("programs/build.rs has not found this block")?;
    env::set_current_dir(folder).unwrap();
    let outcome = program();
    env::set_current_dir(root()).unwrap();
    outcome.map_err(|error| error.to_string())
}

fn is_used(file: &str, page: &Page) -> Outcome {
    let scripts = (page.blocks.iter()).filter(|block| matches!(&*block.kind, "sh" | "console"));
    let mut commands = scripts.flat_map(|block| block.text.lines());
    let is_used = commands.any(|line| !is_run_elsewhere(line) && line.contains(file));
    is_used
        .then_some(())
        .ok_or(format!("no command uses {file}"))
}

/// The files that the sources under `folder` include as documentation.
fn doctested(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in entries(folder) {
        if path.is_dir() && !path.ends_with("target") && !path.ends_with(".git") {
            found.extend(doctested(&path));
        } else if path.extension() == Some("rs".as_ref()) {
            let source = fs::read_to_string(&path).unwrap();
            let names = source.lines().filter_map(|line| {
                line.strip_prefix("#[doc = include_str!(\"")?
                    .strip_suffix("\")]")
            });
            found.extend(names.map(|name| path.with_file_name(name).canonicalize().unwrap()));
        }
    }
    found
}
