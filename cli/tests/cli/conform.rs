//! `conform`, on readers that are shell scripts around our own `cat`.
#![cfg(unix)]

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::{Place, text};

const PRELUDE: &str = r#"
rows() { "$PARQODEC" cat --format jsonl "$1"; }
has() { "$PARQODEC" schema "$1" | grep -q "$2"; }
"#;

/// Every temporary file's path has what a shell would trip over.
fn conform(place: &Place, script: &str, arguments: &str) -> Command {
    fs::write(place.path("reader.sh"), [PRELUDE, script].concat()).unwrap();
    let temporary = place.path("it's \"$(a)\" {} *");
    fs::create_dir_all(&temporary).unwrap();
    let file = if arguments.contains("--session") {
        ""
    } else {
        " {}"
    };
    let mut command = place.command(&format!("conform {arguments}"));
    command.args(["--reader", &format!("sh 'reader.sh'{file}")]);
    command.env("PARQODEC", env!("CARGO_BIN_EXE_parqodec"));
    command.env("TMPDIR", temporary);
    command
}

/// The objects of a run that must find failures.
fn failing(place: &Place, script: &str, arguments: &str) -> Vec<Value> {
    let arguments = format!("{arguments} --force --format jsonl");
    let output = conform(place, script, &arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", text(output.stderr));
    let parse = |line| serde_json::from_str(line).unwrap();
    text(output.stdout).lines().map(parse).collect()
}

fn causes(objects: &[Value]) -> Vec<Value> {
    let causes = objects.iter().filter(|object| object["kind"] == "cause");
    (causes.map(|cause| json!([cause["verdict"], cause["features"], cause["message"]]))).collect()
}

#[test]
fn a_right_reader_passes_and_nothing_is_left_behind() {
    let place = Place::new();
    let mut command = conform(&place, r#"rows "$1""#, "--count 12");
    let output = command.output().unwrap();
    assert!(output.status.success());
    assert!(text(output.stdout).ends_with("\n12 of 12 files read right\n"));
    assert_eq!(place.files().len(), 3);
    assert_eq!(place.path(&place.files()[1]).read_dir().unwrap().count(), 0);
}

#[test]
fn a_silent_reader_supports_only_files_without_rows() {
    let arguments = "--count 40 --shrink 0 --only list,optional,empty-file";
    let objects = failing(&Place::new(), "true", arguments);
    let passing = objects
        .iter()
        .filter(|o| o["kind"] == "feature" && o["right"] != 0);
    assert_eq!(
        Vec::from_iter(passing.map(|o| &o["feature"])),
        ["empty-file"]
    );
}

#[test]
fn each_failure_is_shrunk_kept_and_blamed() {
    let script = r#"
        if has "$1" UUID; then echo "no UUIDs in $1" >&2; exit 1; fi
        if has "$1" DATE; then kill -KILL $$; fi
        rows "$1" | sed s/false/true/"#;
    let place = Place::new();
    let arguments = "--count 24 --only boolean,uuid,date,list,optional,columns,snappy";
    let objects = failing(&place, script, &format!("{arguments} --threads 1"));
    let expected = [
        json!(["wrong", ["boolean"], "row 0: f0: expected false, got true"]),
        json!(["refused", ["uuid"], "(exit status: 1) no UUIDs in FILE"]),
        json!(["crashed", ["date"], "(signal: 9 (SIGKILL))"]),
    ];
    assert_eq!(causes(&objects), expected);
    assert_eq!(
        failing(&place, script, &format!("{arguments} --threads 3")),
        objects
    );

    let line = |feature: &str| objects.iter().find(|o| o["feature"] == feature).unwrap();
    assert_eq!(line("list")["support"], "yes");
    assert_eq!(line("uuid")["support"], "no");
    assert_eq!(line("uuid")["refused"], line("uuid")["files"]);

    let cause = objects.iter().find(|o| o["verdict"] == "wrong").unwrap();
    let stem = format!("failures/wrong-{}", cause["seed"]);
    assert_eq!(
        place.read(&format!("{stem}.expected.jsonl")),
        b"{\"f0\":false}\n"
    );
    let mut again = Command::new("sh");
    again.arg(format!("{stem}.sh")).current_dir(place.path(""));
    again.env("PARQODEC", env!("CARGO_BIN_EXE_parqodec"));
    assert_eq!(text(again.output().unwrap().stdout), "{\"f0\":true}\n");
    place.fails(
        "conform --reader {}",
        2,
        "failures: the directory has files",
    );
}

#[test]
fn a_session_goes_on_after_refusals_and_starts_again_after_a_crash() {
    let script = r#"
        while IFS= read -r file; do
            if has "$file" UUID; then echo "refused no UUIDs"
            elif has "$file" DATE; then echo "no dates" >&2; exit 0
            else rows "$file"; echo ok; fi
        done"#;
    let arguments = "--session --count 16 --only uuid,date,string";
    let objects = failing(&Place::new(), script, arguments);
    let expected = [
        json!(["refused", ["uuid"], "no UUIDs"]),
        json!(["crashed", ["date"], "(exit status: 0) no dates"]),
    ];
    assert_eq!(causes(&objects), expected);
    let string = objects.iter().find(|o| o["feature"] == "string").unwrap();
    assert_eq!(string["support"], "yes");
}

#[test]
fn a_reader_that_hangs_or_floods_is_stopped() {
    let place = Place::new();
    for script in ["sleep 600", "exec >&-; sleep 600", "yes >&2"] {
        let objects = failing(&place, script, "--count 1 --shrink 1 --timeout 0.2");
        assert_eq!(
            causes(&objects),
            [json!(["timeout", [], "stopped after 200ms"])]
        );
    }
    let objects = failing(&place, "yes", "--count 1 --shrink 1");
    assert!(
        causes(&objects)[0][2]
            .as_str()
            .unwrap()
            .ends_with("bytes of output")
    );
}

#[test]
fn an_interruption_stops_the_reader_and_its_children() {
    interrupt_after("true");
}

#[test]
fn it_does_so_under_nohup_too() {
    interrupt_after("trap '' HUP");
}

fn interrupt_after(setup: &str) {
    let place = Place::new();
    let fifo = place.path("fifo");
    assert!(
        Command::new("mkfifo")
            .arg(&fifo)
            .status()
            .unwrap()
            .success()
    );
    let script = "sleep 600 > fifo & wait";
    let inner = conform(&place, script, "--count 1 --timeout 600");
    let mut command = Command::new("sh");
    command.args(["-c", &format!(r#"{setup}; exec "$@""#), "sh"]);
    command.arg(inner.get_program()).args(inner.get_args());
    command.envs(
        inner
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    command.current_dir(inner.get_current_dir().unwrap());
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    // This opens once the reader's child holds the other end, and ends once that has gone.
    let mut held = fs::File::open(fifo).unwrap();
    let signal = format!("kill -TERM {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &signal])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(held.read(&mut [0]).unwrap(), 0);
}

#[test]
fn wrong_usage_is_explained() {
    let place = Place::new();
    place.fails("conform --reader cat", 2, "needs {} in place of the file");
    place.fails("conform --reader {} --session", 2, "takes no {}");
    place.fails("conform --reader '{}", 2, "ends within quotes");
    place.fails("conform --reader {} --timeout 0", 2, "a number above 0");
    place.fails("conform --reader ./missing{}", 1, "cannot start ./missing");
}
