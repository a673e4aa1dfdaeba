//! A recipe whose names, types and references have been checked.

use std::collections::{HashMap, HashSet};

use parqodec::schema::{Field, LogicalType, PhysicalType};
use parqodec::{Result, Schema};
use parqodec_store::Folder;

use super::split::{Delimiters, Split};
use super::sql;
use super::yaml::{self, Pairs, Text, Written, fault};

/// The name of the column of sample ids, unless the recipe gives one.
const ID_COLUMN: &str = "uuid";

/// How to make one table of a delimited file in each of many folders.
///
/// ```
/// use parqodec_tools::recipe::Recipe;
///
/// let recipes = Recipe::parse("
/// table_name: counts
/// input_path_suffix: tables/counts.tsv.gz
/// columns: {gene: VARCHAR, reads: INTEGER}
/// columns_to_sort: [uuid, gene]
/// ")?;
/// assert!(recipes[0].file_names().eq(["counts_uuid.parquet", "counts_gene.parquet"]));
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Recipe {
    pub(super) description: Option<String>,
    /// The path of a file in its sample's folder.
    pub(super) path: String,
    /// The columns of a file.
    pub(super) input: Schema,
    pub(super) splits: Vec<Split>,
    /// The lines that become columns, from 1.
    pub(super) lines: Vec<usize>,
    /// The parts, the input's columns, the id and the lines.
    pub(super) schema: Schema,
    /// The name of each file, and the column that it is sorted by.
    pub(super) outputs: Vec<(String, usize)>,
}

impl Recipe {
    /// Reads YAML that is one recipe, or a mapping from names to recipes. Errors name their line.
    pub fn parse(yaml: &str) -> Result<Vec<Self>> {
        let mut files = HashSet::new();
        let recipes = yaml::parse(yaml)?.into_iter();
        recipes
            .map(|written| Self::new(written, &mut files))
            .collect()
    }

    /// The schema of each output.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The names of the outputs. None has a folder in it.
    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.outputs.iter().map(|(name, _)| name.as_str())
    }

    pub(super) fn id_column(&self) -> usize {
        self.schema.columns().len() - self.lines.len() - 1
    }

    /// `files` has the names of the outputs so far, in lower case.
    fn new(written: Written, files: &mut HashSet<String>) -> Result<Self> {
        let suffix = &written.input_path_suffix;
        let path = suffix
            .value
            .trim_start_matches("./")
            .trim_start_matches('/');
        if !Folder::is_inside(path) {
            return Err(fault(
                suffix,
                format_args!("{:?} is no path inside a sample's folder", suffix.value),
            ));
        }
        let id = written
            .id_column
            .as_ref()
            .map_or(ID_COLUMN, |name| &name.value);
        let mut names = Names([id.to_lowercase()].into());
        let mut input = Vec::new();
        for (name, sql) in &written.columns.value.0 {
            let unknown = || {
                fault(
                    sql,
                    format_args!(
                        "unknown type {:?}, expected one such as {}",
                        sql.value,
                        sql::EXAMPLES
                    ),
                )
            };
            input.push(sql::field(names.add(name)?, &sql.value).ok_or_else(unknown)?);
        }
        if input.is_empty() {
            return Err(fault(&written.columns, "there are no columns"));
        }
        let (mut fields, mut splits, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        let input_names = Positions::new(&input);
        for (name, split) in entries(&written.columns_to_split) {
            let column = input_names.find(name)?;
            if input[column].logical_type() != Some(&LogicalType::String) {
                return Err(fault(
                    name,
                    format_args!("{:?} is not VARCHAR, so it cannot be split", name.value),
                ));
            }
            let delimiters = Delimiters::parse(&split.delimiter.value).ok_or_else(|| {
                fault(
                    &split.delimiter,
                    "expected one character, or a set such as '[|.]' without ranges",
                )
            })?;
            let mut parts = Vec::new();
            for (name, number) in &split.parts.0 {
                parts.push(counted(name, *number)? - 1);
                fields.push(text(Field::optional(
                    names.add(name)?,
                    PhysicalType::ByteArray,
                )));
            }
            splits.push(Split {
                column,
                delimiters,
                parts,
            });
        }
        fields.extend(input.iter().cloned());
        fields.push(text(Field::required(id, PhysicalType::ByteArray)));
        let id_column = fields.len() - 1;
        for (name, number) in entries(&written.header) {
            lines.push(counted(name, *number)?);
            fields.push(text(Field::required(
                names.add(name)?,
                PhysicalType::ByteArray,
            )));
        }

        let (table, all_names) = (&written.table_name, Positions::new(&fields));
        let mut outputs = Vec::new();
        file_name(table, &table.value, &mut HashSet::new())?;
        for name in written.columns_to_sort.iter().flatten() {
            let column = all_names.find(name)?;
            let stem = format!("{}_{}", table.value, fields[column].name());
            outputs.push((file_name(name, &stem, files)?, column));
        }
        if outputs.is_empty() {
            outputs.push((file_name(table, &table.value, files)?, id_column));
        }
        Ok(Self {
            description: written.description.clone(),
            path: path.to_owned(),
            input: Schema::new("schema", input)?,
            splits,
            lines,
            schema: Schema::new("schema", fields)?,
            outputs,
        })
    }
}

fn entries<T>(pairs: &Option<Pairs<T>>) -> impl Iterator<Item = &(Text, T)> {
    pairs.iter().flat_map(|pairs| &pairs.0)
}

fn text(field: Field) -> Field {
    field.with_logical_type(LogicalType::String)
}

fn counted(name: &Text, number: usize) -> Result<usize> {
    match number {
        0 => Err(fault(
            name,
            format_args!("counting starts at 1, but {:?} has 0", name.value),
        )),
        _ => Ok(number),
    }
}

fn file_name(origin: &Text, stem: &str, files: &mut HashSet<String>) -> Result<String> {
    let (name, is_odd) = (format!("{stem}.parquet"), |it: char| {
        it.is_control() || "/\\".contains(it)
    });
    if stem.is_empty()
        || stem.starts_with('.')
        || stem.contains(is_odd)
        || !Folder::is_inside(&name)
    {
        Err(fault(
            origin,
            format_args!("{:?} cannot be part of a file's name", origin.value),
        ))
    } else if !files.insert(name.to_lowercase()) {
        Err(fault(origin, format_args!("{name} would be written twice")))
    } else {
        Ok(name)
    }
}

/// The names of the columns so far. SQL ignores their letter case.
struct Names(HashSet<String>);

impl Names {
    fn add<'t>(&mut self, name: &'t Text) -> Result<&'t str> {
        let advice = match &*name.value {
            "" => return Err(fault(name, "a column has no name")),
            _ if self.0.insert(name.value.to_lowercase()) => return Ok(&name.value),
            ID_COLUMN => " (id_column renames that of the samples)",
            _ => "",
        };
        Err(fault(
            name,
            format_args!("a second column is named {:?}{advice}", name.value),
        ))
    }
}

/// Finds fields by name, in any letter case.
struct Positions<'f>(&'f [Field], HashMap<String, usize>);

impl<'f> Positions<'f> {
    fn new(fields: &'f [Field]) -> Self {
        Self(
            fields,
            fields
                .iter()
                .map(|field| field.name().to_lowercase())
                .zip(0..)
                .collect(),
        )
    }

    fn find(&self, name: &Text) -> Result<usize> {
        self.1
            .get(&name.value.to_lowercase())
            .copied()
            .ok_or_else(|| {
                let names = Vec::from_iter(self.0.iter().map(Field::name)).join(", ");
                fault(
                    name,
                    format_args!("unknown column {:?}, expected one of {names}", name.value),
                )
            })
    }
}
