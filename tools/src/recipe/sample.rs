//! One sample's file, as rows of the recipe's table.

use std::mem;
use std::path::Path;
use std::sync::Arc;

use parqodec::{Batch, ByteArrays, Result, Schema, Values};
use parqodec_records::{BatchSource, CsvReadOptions, CsvReader};

use super::Recipe;
use super::preamble::Preamble;
use crate::convert::{Content, ConvertOptions, Stream, TextFormat};

pub(super) struct Sample {
    reader: CsvReader<'static>,
    /// For each of the reader's columns, its position in the recipe.
    order: Vec<usize>,
    /// The id and the lines, each as a dictionary of one entry.
    constants: Vec<Arc<Values>>,
}

impl Sample {
    /// `None` for a file with nothing in it.
    pub(super) fn open(
        recipe: &Recipe,
        id: &str,
        stored: Stream,
        options: &CsvReadOptions,
    ) -> Result<Option<Self>> {
        let name = Path::new(&recipe.path);
        let delimited = ConvertOptions {
            format: Some(TextFormat::Csv),
            ..ConvertOptions::default()
        };
        let content = Content::of(stored, name, &delimited)?;
        if content.is_empty {
            return Ok(None);
        }
        let mut options = options.clone();
        let is_csv = TextFormat::of_name(name) == Some(TextFormat::Csv);
        let delimiter = *options
            .delimiter
            .get_or_insert(if is_csv { b',' } else { b'\t' });
        let (Preamble { lines, order }, text) = Preamble::read(recipe, content.text, &options)?;

        (options.skip_lines, options.header) = (Some(lines.len()), Some(false));
        // Neither may depend on what a file's first row happens to hold.
        options.keep_empty_rows.get_or_insert(false);
        options.trim.get_or_insert(false);
        let schema = match order.is_sorted() {
            true => recipe.input.clone(),
            false => Schema::new(
                "schema",
                order.iter().map(|&at| recipe.input.fields()[at].clone()),
            )?,
        };
        // A spreadsheet pads short lines.
        let lifted = (recipe.lines.iter())
            .map(|&number| lines[number - 1].trim_end_matches(char::from(delimiter)));
        let constant = |text| Ok(Values::ByteArray(ByteArrays::from_strs([text])?).into());
        Ok(Some(Self {
            reader: CsvReader::with_schema(text, schema, &options)?,
            constants: [id]
                .into_iter()
                .chain(lifted)
                .map(constant)
                .collect::<Result<_>>()?,
            order,
        }))
    }

    /// The next rows, if there are any.
    pub(super) fn read(&mut self, recipe: &Recipe) -> Result<Option<Vec<Batch>>> {
        let mut read = Vec::new();
        let rows = self.reader.read(&mut read)?;
        if rows == 0 {
            return Ok(None);
        }
        let mut input = vec![Batch::new(); read.len()];
        (self.order.iter().zip(&mut read)).for_each(|(&at, batch)| input[at] = mem::take(batch));
        let mut batches = Vec::new();
        for split in &recipe.splits {
            batches.append(&mut split.apply(&input[split.column])?);
        }
        batches.append(&mut input);
        batches.extend(self.constants.iter().map(|entries| Batch {
            values: Values::Dictionary {
                keys: vec![0; rows],
                entries: entries.clone(),
            },
            ..Batch::new()
        }));
        Ok(Some(batches))
    }
}
