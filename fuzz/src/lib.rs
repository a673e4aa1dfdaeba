//! What the fuzz targets share.

use std::path::Path;
use std::{env, fs, io, panic};

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

/// Makes a target of `check: fn(&[u8])` and `seeds: fn() -> Vec<Vec<u8>>`.
///
/// Under cargo-fuzz the program is a fuzzer. Under plain cargo it is [`replay`].
#[macro_export]
macro_rules! target {
    ($check:path, $seeds:path) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $check(input));

        #[cfg_attr(fuzzing, allow(dead_code))]
        fn main() -> std::io::Result<()> {
            $crate::replay($check, $seeds)
        }
    };
}

/// Checks the seeds, or with `--write DIRECTORY` saves them, or checks the files that the
/// arguments name.
pub fn replay(check: fn(&[u8]), seeds: fn() -> Vec<Vec<u8>>) -> io::Result<()> {
    match &Vec::from_iter(env::args_os().skip(1))[..] {
        [] => {
            let seeds = seeds();
            assert!(!seeds.is_empty());
            seeds.iter().for_each(|seed| check(seed));
            println!("{} seeds pass", seeds.len());
        }
        [flag, directory] if flag == "--write" => {
            fs::create_dir_all(directory)?;
            for (number, seed) in seeds().iter().enumerate() {
                fs::write(Path::new(directory).join(format!("seed-{number}")), seed)?;
            }
        }
        files => {
            for file in files {
                check(&fs::read(file)?);
            }
        }
    }
    Ok(())
}

/// Values of a property test's strategy, the same on every run.
pub fn samples<S: Strategy>(strategy: S) -> impl Iterator<Item = S::Value> {
    let mut runner = TestRunner::deterministic();
    std::iter::repeat_with(move || strategy.new_tree(&mut runner).unwrap().current())
}

/// Runs another implementation, whose panics are not findings.
pub fn unless_it_panics<T>(run: impl FnOnce() -> T) -> Option<T> {
    // libFuzzer's hook aborts.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let result = panic::catch_unwind(panic::AssertUnwindSafe(run));
    panic::set_hook(hook);
    result.ok()
}

/// Takes `N` bytes off the front of `input`. Those that it lacks are zero.
pub fn take<const N: usize>(input: &mut &[u8]) -> [u8; N] {
    std::array::from_fn(|_| input.split_off_first().copied().unwrap_or(0))
}

/// Takes a piece off the front of `input`, behind its length in two bytes.
pub fn take_piece<'a>(input: &mut &'a [u8]) -> &'a [u8] {
    let length = usize::from(u16::from_le_bytes(take(input))).min(input.len());
    input.split_off(..length).unwrap()
}

/// What [`take_piece`] takes.
pub fn piece(bytes: &[u8]) -> Vec<u8> {
    [&u16::try_from(bytes.len()).unwrap().to_le_bytes(), bytes].concat()
}
