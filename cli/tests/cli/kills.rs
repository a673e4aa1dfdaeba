//! Writers of folders, killed at each step of their commits and at random moments.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use parqodec::Reader;
use parqodec_tools::dataset::{DatasetWriteOptions, DatasetWriter, Mode};
use parqodec_tools::rewrite::RewriteOptions;

use crate::Place;
use crate::parts::{summarized, tree};

/// Makes the test's own binary the writer: the name of a case, and the step at which to wait.
const VICTIM: &str = "PARQODEC_TEST_VICTIM";
const IN_PLACE: &str = "overwrite-in-place";
const CASES: [&str; 4] = ["new", "append", "overwrite", IN_PLACE];

type Files = BTreeMap<String, Vec<u8>>;

/// Writes `in.parquet` to `out`, both in `place`.
fn write(place: &Path, mode: Mode, changes: &RewriteOptions, step: &mut dyn FnMut()) {
    let mut options = DatasetWriteOptions::default();
    (options.mode, options.summary, options.partition_on) = (mode, true, vec!["id".into()]);
    let mut dataset = DatasetWriter::new(place.join("out"), &options).unwrap();
    dataset
        .rewrite(&Reader::open(place.join("in.parquet")).unwrap(), changes)
        .unwrap();
    dataset.commit_in_steps(step).unwrap();
}

fn be_victim(orders: &str) {
    let (case, stop) = orders.split_once(' ').unwrap();
    let (place, mut left) = (env::current_dir().unwrap(), stop.parse::<i32>().unwrap());
    let mode = match case {
        "new" => Mode::Create,
        "append" => Mode::Append,
        _ => Mode::Overwrite,
    };
    if case == IN_PLACE {
        env::set_current_dir("out").unwrap();
    }
    let mut changes = RewriteOptions::default();
    changes.set_metadata.push(("batch", "new").into());
    let mut step = || {
        if left == 0 {
            eprintln!("waiting");
            // Until it is killed, or the test is gone.
            std::io::stdin().lines().next();
        }
        left -= 1;
    };
    if stop == "-1" {
        eprintln!("starting");
    }
    write(&place, mode, &changes, &mut step);
}

/// What a killed writer leaves.
struct Scene {
    place: Place,
    before: Files,
    has_ended: bool,
    time: Duration,
}

/// Kills the writer at step `stop`, or if that is -1 after `delay`, or without one not at all.
fn run(case: &str, stop: i32, delay: Option<Duration>) -> Scene {
    let place = Place::new();
    if case != "new" {
        write(
            &place.path(""),
            Mode::Create,
            &RewriteOptions::default(),
            &mut || (),
        );
        fs::write(place.path("out/notes"), "mine").unwrap();
    }
    let before = tree(&place.path("out"));
    let mut victim = Command::new(env::current_exe().unwrap())
        .args([
            "--exact",
            "kills::a_kill_never_damages_a_folder",
            "--nocapture",
        ])
        .env(VICTIM, format!("{case} {stop}"))
        .current_dir(place.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(victim.stderr.take().unwrap()).lines();
    let (line, start) = (lines.next().map(Result::unwrap), Instant::now());
    assert!(
        matches!(line.as_deref(), None | Some("waiting" | "starting")),
        "{line:?}"
    );
    if let Some(delay) = delay.filter(|_| line.is_some()) {
        thread::sleep(delay);
        victim.kill().unwrap();
    }
    let status = victim.wait().unwrap();
    assert!(
        matches!(status.code(), None | Some(0)),
        "{case} {stop}: {status}"
    );
    let (has_ended, time) = (status.success(), start.elapsed());
    Scene {
        place,
        before,
        has_ended,
        time,
    }
}

fn check(case: &str, Scene { place, before, .. }: &Scene, complete: &Files) {
    let mut seen = tree(&place.path("out"));
    // Not even a glob from the folder above, which enters hidden ones, finds half a part.
    for (name, bytes) in tree(&place.path("")) {
        assert!(
            !name.ends_with(".parquet") || Reader::from_bytes(bytes).is_ok(),
            "{name}"
        );
    }
    if let Some(summary) = seen.get("_metadata") {
        let parts = seen.keys().filter(|name| name.ends_with(".parquet"));
        assert!(
            summarized(summary).iter().map(|group| &group.0).eq(parts),
            "{case}"
        );
    }
    let is_under_way = seen.remove(".parqodec-journal").is_some();
    let is_known = |(name, bytes): (_, &Vec<u8>)| {
        [before, complete]
            .iter()
            .any(|it| it.get(name) == Some(bytes))
    };
    assert!(seen.iter().all(is_known), "{case}: {:?}", seen.keys());
    let has_old_rows = || {
        before
            .iter()
            .all(|(name, bytes)| name.starts_with('_') || seen.get(name) == Some(bytes))
    };
    match case {
        _ if !is_under_way => assert!(seen == *before || seen == *complete, "{case}"),
        "append" => assert!(has_old_rows()),
        // Only some systems can swap two folders.
        _ => assert!(case == IN_PLACE || !cfg!(any(target_os = "linux", target_os = "macos"))),
    }

    // The next writer undoes a commit that was under way, and clears up.
    let mut options = DatasetWriteOptions::default();
    options.mode = Mode::Append;
    drop(DatasetWriter::new(place.path("out"), &options).unwrap());
    assert!(
        tree(&place.path("out")) == *if is_under_way { before } else { &seen },
        "{case}"
    );
    assert!(
        place
            .files()
            .iter()
            .all(|name| name == "in.parquet" || name == "out")
    );
}

#[test]
fn a_kill_never_damages_a_folder() {
    if let Ok(orders) = env::var(VICTIM) {
        return be_victim(&orders);
    }
    let mut seed = 0x2545_f491_4f6c_dd1d_u64;
    for case in CASES {
        let whole = run(case, -1, None);
        let complete = tree(&whole.place.path("out"));
        assert!(whole.has_ended && complete != whole.before);
        for stop in 0.. {
            let scene = run(case, stop, Some(Duration::ZERO));
            check(case, &scene, &complete);
            if scene.has_ended {
                assert!(stop > 5, "{case} has only {stop} steps");
                break;
            }
        }
        for _ in 0..8 {
            seed = seed.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
            let delay = whole.time.mul_f64((seed >> 48) as f64 / 65_536.0);
            check(case, &run(case, -1, Some(delay)), &complete);
        }
    }
}
