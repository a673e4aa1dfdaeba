//! Copies the manual's `no_run` blocks into an array for lib.rs.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = Path::new("../../../..");
    let mut pages = vec![root.join("README.md")];
    println!("cargo::rerun-if-changed={}", pages[0].display());
    println!("cargo::rerun-if-changed={}", root.join("docs").display());
    for entry in root.join("docs").read_dir()? {
        pages.push(entry?.path());
    }
    pages.retain(|page| page.extension() == Some("md".as_ref()));

    let mut programs = String::new();
    for page in pages {
        for rest in fs::read_to_string(page)?.split("```rust,no_run\n").skip(1) {
            let (code, _) = rest.split_once("```").expect("the block is closed");
            programs += &format!("({code:?}, || {{\n{code}main()?; Ok(()) }}),\n");
        }
    }
    let out = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&out).join("programs.rs"), format!("[{programs}]"))
}
