//! The examples assert their results. Run from here, they cost no link of their own.

#[path = "../../examples/dynamic.rs"]
mod dynamic;
#[path = "../../examples/structs.rs"]
mod structs;

#[test]
fn the_examples_of_rows_run() {
    dynamic::main().unwrap();
    structs::run().unwrap();
}
