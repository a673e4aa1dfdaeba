//! Times parqodec against the `parquet` crate on files held in memory, and prints a JSON line for
//! each contender. `benches/compare.py` runs this and adds the other peers.

mod arguments;
mod arrow;
mod decrypt;
mod floor;
mod footer;
mod heap;
mod lookup;
mod race;
mod read;
mod structs;
mod summary;
mod table;
mod verify;
mod write;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use parqodec::schema::Field;
use parqodec::{Bytes, Reader};
use serde_json::json;

use arguments::{Arguments, Common, Job};
use race::Outcome;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> ExitCode {
    match Arguments::parse().job {
        Job::Read(job) => run(&job.common, &|file, fields| {
            read::measure(file, fields, &job)
        }),
        Job::Decrypt(common) => run(&common, &|file, fields| match fields {
            None => decrypt::measure(file, &common),
            Some(_) => Err("this job reads all columns".into()),
        }),
        Job::Write(job) => run(&job.common, &|file, fields| {
            write::measure(file, fields, &job)
        }),
        Job::ArrowRead(common) => run(&common, &|file, fields| match fields {
            None => arrow::read(file, &common),
            Some(_) => Err("this job reads all columns".into()),
        }),
        Job::ArrowWrite(job) => run(&job.common, &|file, fields| match fields {
            None => arrow::write(file, &job),
            Some(_) => Err("this job writes all columns".into()),
        }),
        Job::Footer(common) => run(&common, &|file, _| footer::measure(file, &common)),
        Job::Lookup(job) => run(&job.common, &|file, _| lookup::measure(file, &job)),
        Job::Summary(job) => for_each_path(&job.common, &|path| {
            print(path, None, summary::measure(path, &job)?)
        }),
        Job::Structs(job) => run(&job.write.common, &|file, _| structs::measure(file, &job)),
        Job::Simd => {
            println!("{}", parqodec::encodings::simd_level());
            ExitCode::SUCCESS
        }
    }
}

/// Races on some top-level fields of a file, or on all of it.
type Measure<'a> = &'a dyn Fn(&Bytes, Option<&[Field]>) -> Result<Vec<Outcome>>;

fn run(common: &Common, measure: Measure<'_>) -> ExitCode {
    for_each_path(common, &|path| report(path, common, measure))
}

fn for_each_path(common: &Common, work: &dyn Fn(&Path) -> Result<()>) -> ExitCode {
    for path in &common.files {
        if let Err(error) = work(path) {
            eprintln!("{}: {error}", path.display());
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn report(path: &Path, common: &Common, measure: Measure<'_>) -> Result<()> {
    let file = Bytes::from(std::fs::read(path)?);
    for fields in field_sets(&file, common)? {
        let outcomes = measure(&file, fields.as_deref())?;
        let names =
            fields.map(|fields| fields.iter().map(Field::name).collect::<Vec<_>>().join(","));
        print(path, names.as_deref(), outcomes)?;
    }
    Ok(())
}

fn print(path: &Path, names: Option<&str>, outcomes: Vec<Outcome>) -> Result<()> {
    for outcome in outcomes {
        let mut line = json!({
            "file": path.file_name().unwrap_or_default().to_string_lossy(),
            "columns": names,
            "contender": outcome.contender.to_string(),
            "setting": outcome.setting,
            "ms": outcome.best.as_nanos() as f64 / 1e6,
            "rounds": outcome.rounds,
            "bytes": outcome.bytes,
        });
        if let Some(line) = line.as_object_mut() {
            line.retain(|_, value| !value.is_null());
        }
        writeln!(io::stdout(), "{line}")?;
    }
    Ok(())
}

/// The top-level fields of each race. `None` is the whole file.
fn field_sets(file: &Bytes, common: &Common) -> Result<Vec<Option<Vec<Field>>>> {
    if common.column.is_empty() && !common.per_column {
        return Ok(vec![None]);
    }
    let mut fields = Reader::from_bytes(file.clone())?.schema().fields().to_vec();
    let is_missing = |name: &&String| fields.iter().all(|field| field.name() != *name);
    if let Some(name) = common.column.iter().find(is_missing) {
        return Err(format!("there is no top-level field {name:?}").into());
    }
    if !common.column.is_empty() {
        fields.retain(|field| common.column.iter().any(|name| name == field.name()));
    }
    Ok(match common.per_column {
        true => fields.into_iter().map(|field| Some(vec![field])).collect(),
        false => vec![Some(fields)],
    })
}
