use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::builder::ArgPredicate;
use clap::{Args, ValueEnum};
use parqodec::{Budget, Error};
use parqodec_records::flow::with_metadata;
use parqodec_records::{BatchSource, Declaration};
use parqodec_tools::convert::{Conversion, ConvertOptions, TextInput};
use parqodec_tools::recipe::RecipeOptions;

use super::schema;
use crate::changes::print_notices;
use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::layout::Layout;
use crate::output::to_stdout;
use crate::progress::showing;
use crate::text_options::TextOptions;
use crate::{recipe, remote, settings};

const EXAMPLES: &str = "\
Examples:
  parqodec convert trips.csv -o trips.parquet
  parqodec convert events-*.jsonl.gz -o events.parquet --compression zstd
  parqodec convert trips.csv --print-schema > trips.schema
  cut -f 1-4 trips.tsv | parqodec convert - -o trips.parquet --schema trips.schema
  parqodec convert --recipe taxa.yaml samples/ -o tables/";

/// A recipe names its own columns, files and order.
const NOT_FOR_RECIPES: [&str; 10] = [
    "schema",
    "print_schema",
    "from",
    "sort_by",
    "part_rows",
    "part_size",
    "part_name",
    "partition_on",
    "write_metadata_file",
    "append",
];

const LARGEST_SCHEMA: u64 = 256 << 20;

/// Write CSV, TSV, JSON or JSON lines as Parquet
///
/// Without --schema, each column gets a type that loses nothing of its values. COLUMN may name a
/// group, and wins over the schema's tags, which win over a setting without one.
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("output", needless_for_printing))]
pub(crate) struct Arguments {
    /// Files, which may be gzipped, or their URLs; - is standard input. Columns are matched by name
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    /// The columns and their types, as message text or parquet-go's tags [default: inferred]
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Print the schema that all rows call for, in a form of `parqodec schema`, and write nothing
    #[arg(
        long,
        value_name = "FORM",
        value_enum,
        ignore_case = true,
        num_args = 0..=1,
        require_equals = true,
        default_missing_value = "message",
        conflicts_with = "output"
    )]
    print_schema: Option<schema::Form>,
    /// Gather a file from each folder in IN into sorted files in the folder OUT, as this YAML says
    #[arg(long, value_name = "FILE", conflicts_with_all = NOT_FOR_RECIPES)]
    recipe: Option<PathBuf>,
    /// The most memory for sorting, such as 512MiB [default: 4GiB]
    #[arg(long, value_name = "SIZE", value_parser = settings::size)]
    memory: Option<usize>,
    #[command(flatten)]
    text: TextOptions,
    #[command(flatten)]
    layout: Layout,
}

/// A [`Destination`] must have a path, though nothing is written there.
fn needless_for_printing(output: clap::Arg) -> clap::Arg {
    (output.required(false))
        .required_unless_present("print_schema")
        .default_value_if("print_schema", ArgPredicate::IsPresent, "-")
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    arguments.layout.threads.start_pool()?;
    match (&arguments.recipe, &arguments.inputs[..]) {
        (None, _) => convert_text(arguments),
        (Some(path), [samples]) => {
            let mut options = RecipeOptions::default();
            options.csv = arguments.text.resolve().csv;
            options.memory = arguments.memory.map(Budget::new).unwrap_or_default();
            recipe::run(
                path,
                samples,
                &arguments.destination.output,
                &arguments.layout,
                options,
            )
            .map_err(|cause| Failure::Of(samples.clone(), Box::new(cause)))
        }
        _ => Err(Failure::usage(
            "--recipe takes one folder, which has a folder for each sample",
        )),
    }
}

fn convert_text(arguments: &Arguments) -> Result<()> {
    let paths = &arguments.inputs;
    let is_form = |path: &&PathBuf| {
        schema::Form::from_str(&path.to_string_lossy(), true).is_ok() && !path.exists()
    };
    if let Some(form) = paths
        .iter()
        .find(is_form)
        .filter(|_| arguments.print_schema.is_some())
    {
        let form = form.display();
        return Err(Failure::usage(format!(
            "a form follows =, as in --print-schema={form}"
        )));
    }
    let of = |position: usize| move |cause| Failure::Of(name(&paths[position]), Box::new(cause));
    let opened =
        (paths.iter().enumerate()).map(|(position, path)| open(path).map_err(of(position)));
    let inputs = opened.collect::<Result<Vec<_>>>()?;
    let mut options = arguments.text.resolve();
    let declaration = (arguments
        .schema
        .as_deref()
        .map(|path| load(path, &mut options)))
    .transpose()?;
    options.schema = declaration.as_ref().map(|given| given.schema.clone());

    let others = arguments.schema.iter().chain(arguments.layout.key_file());
    let mut protected = Vec::from_iter(paths.iter().chain(others).map(PathBuf::as_path));
    // Standard input may be a file too.
    protected.extend(
        paths
            .iter()
            .any(|path| is_stdin(path))
            .then_some(Path::new("/dev/stdin")),
    );
    if arguments.print_schema.is_none() {
        arguments.destination.check(&protected)?;
    }
    if declaration.is_none()
        && let Some(table) = arguments.destination.earlier_schema()
    {
        options.adopt(&table, &inputs);
    }

    let mut conversion = Conversion::new(&inputs, &options);
    let mut job = || match arguments.print_schema {
        Some(form) => Ok(Some((conversion.schema()?, form))),
        None => conversion
            .run(|rows| arguments.write(rows, declaration.as_ref(), &protected))
            .map(|()| None),
    };
    let done = match inputs.iter().all(|input| input.size().is_some()) {
        true => showing(&options.progress, job),
        false => job(),
    };
    if let Some((schema, form)) = done.map_err(of(conversion.position()))? {
        let is_readable = !matches!(form, schema::Form::Jsonl | schema::Form::Rust);
        if let Some(comment) = conversion.schema_comment().filter(|_| is_readable) {
            to_stdout(|out| Ok(writeln!(out, "{comment}")?))?;
        }
        schema::print(&schema, form).map_err(of(0))?;
    }
    let named = |(position, notice): &(usize, String)| match paths.len() {
        1 => notice.clone(),
        _ => remote::without_secrets(format!("{}: {notice}", name(&paths[*position]).display())),
    };
    print_notices(&Vec::from_iter(conversion.notices().iter().map(named)));
    Ok(())
}

impl Arguments {
    /// Writes `rows` with the writer's options, over none of the `inputs`.
    fn write(
        &self,
        rows: &mut dyn BatchSource,
        declaration: Option<&Declaration>,
        inputs: &[&Path],
    ) -> Result<()> {
        let (options, metadata) = self.layout.for_rows(rows.schema(), declaration)?;
        let memory = self.memory.map(Budget::new).unwrap_or_default();
        let rows = &mut with_metadata(rows, metadata);
        self.destination.write(rows, &options, inputs, &memory)
    }
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn name(path: &Path) -> PathBuf {
    match is_stdin(path) {
        true => "standard input".into(),
        false => path.to_owned(),
    }
}

fn open(path: &Path) -> Result<TextInput> {
    match remote::url(path) {
        Some(url) => remote::text(url),
        None if is_stdin(path) => Ok(TextInput::stream(io::stdin())),
        None => Ok(TextInput::file(path)?),
    }
}

fn load(path: &Path, options: &mut ConvertOptions) -> Result<Declaration> {
    let refuse =
        |cause: &dyn std::fmt::Display| Failure::Refusal(format!("{}: {cause}", path.display()));
    let mut text = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST_SCHEMA).read_to_end(&mut text));
    // Without its kind, so that it gets no advice that is meant for a Parquet file.
    read.map_err(|cause| Failure::Of(path.into(), Box::new(io::Error::other(cause).into())))?;
    match String::from_utf8(text) {
        Ok(text) if text.starts_with(r#"{"index":"#) => Err(refuse(
            &"the form jsonl cannot be read back; print message, json-tags or tag-list",
        )),
        Ok(text) if (text.len() as u64) < LARGEST_SCHEMA && !text.contains('\0') => options
            .take_comment(&text)
            .parse()
            .map_err(|error: Error| refuse(&error)),
        _ => Err(refuse(
            &"a schema is UTF-8 text, as `parqodec schema FILE` prints it",
        )),
    }
}
