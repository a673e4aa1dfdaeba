//! A damaged file, opened by whatever is left of its footer.

use std::fmt;
use std::sync::Arc;

use parqodec::format::{ENCRYPTED_MAGIC, KeyValue, MAGIC};
use parqodec::schema::Column;
use parqodec::statistics::other_order;
use parqodec::{Budget, Error, ErrorKind, ReadOptions, Reader, Result, Schema, Source};

use super::extents::Extents;
use super::page::PageDecoder;
use super::rebuild::{Tail, rebuild};
use super::report::FooterState;
use super::{footer, metadata, unless_damaged};

/// What is known about a file that has lost its footer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Template {
    /// The schema that the file was written with.
    pub schema: Schema,
    /// The writer, whose known habits are then allowed for.
    pub created_by: Option<String>,
    /// Key-value metadata for the output.
    pub metadata: Vec<KeyValue>,
    /// The rows of each row group but the last, which may have fewer. It settles the boundaries
    /// between columns whose pages look alike.
    pub row_group_rows: Option<u64>,
}

impl Template {
    /// A schema alone.
    pub fn new(schema: Schema) -> Self {
        Self {
            schema,
            created_by: None,
            metadata: Vec::new(),
            row_group_rows: None,
        }
    }

    /// The schema and the writer of a sound file, and the metadata that only restates its schema.
    pub fn like(reader: &Reader) -> Self {
        let pairs = reader.footer().key_value_metadata.iter().flatten();
        Self {
            created_by: reader.footer().created_by.clone(),
            metadata: pairs
                .filter(|pair| metadata::restates_schema(pair))
                .cloned()
                .collect(),
            ..Self::new(reader.schema().clone())
        }
    }
}

/// The input of [`salvage`](crate::salvage::salvage).
pub struct DamagedFile {
    pub(super) source: Arc<dyn Source>,
    pub(super) reader: Reader,
    pub(super) extents: Extents,
    pub(super) footer: FooterState,
    /// Where a rebuilt footer stops short of the file's end.
    pub(super) tail: Option<Tail>,
}

impl DamagedFile {
    /// Reads the footer, even if the eight bytes after it are missing or damaged. Failing that,
    /// rebuilds it from the page headers and `template`, which reads the whole file.
    ///
    /// The footer and dictionaries count against `memory`. A page that needs more than all of it
    /// is lost.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidInput`] if a template is needed and there is none, and
    /// [`ErrorKind::Corrupt`] if the pages contradict its schema. An encrypted file is
    /// [`ErrorKind::Unsupported`], so that it is never turned into a plain one.
    pub fn new(
        source: impl Source + 'static,
        template: Option<&Template>,
        memory: Budget,
    ) -> Result<Self> {
        let source: Arc<dyn Source> = Arc::new(source);
        let size = source.size()?;
        let head = source.read(0..size.min(4), Vec::new())?;
        let opened = Self::open_plain(source, size, &head, template, memory);
        let is_encrypted = match &opened {
            Ok(Self { reader, .. }) => {
                let mut chunks =
                    (reader.footer().row_groups.iter()).flat_map(|group| &group.columns);
                // Damage could make up one of the two.
                reader.is_encrypted() && chunks.any(|chunk| chunk.is_encrypted)
            }
            Err(_) => head == ENCRYPTED_MAGIC.as_slice(),
        };
        match is_encrypted {
            true => Err(Error::unsupported(
                "the file is encrypted, and salvage takes only plain files",
            )),
            false => opened,
        }
    }

    fn open_plain(
        source: Arc<dyn Source>,
        size: u64,
        head: &[u8],
        template: Option<&Template>,
        memory: Budget,
    ) -> Result<Self> {
        let mut options = ReadOptions::default();
        options.memory = memory;
        let stored = Reader::new(source.clone(), options.clone());
        let error = match unless_damaged(
            stored.and_then(|reader| Self::of(&source, reader, FooterState::Read)),
        )? {
            Ok(file) => return Ok(file),
            Err(error) => error,
        };
        let end = footer::unpadded_size(&*source, size)?;
        if let Some(start) = footer::find(&*source, end, &options.memory)? {
            let found = footer::reopen(&source, end, start, Vec::new(), options.clone());
            if let Ok(file) = unless_damaged(
                found.and_then(|reader| Self::of(&source, reader, FooterState::Found)),
            )? {
                return Ok(file);
            }
        }
        let is_parquet = head == MAGIC;
        match template {
            Some(template) if is_parquet => {
                let (bytes, tail) = rebuild(&*source, size, template, &options.memory)?;
                let reader = footer::reopen(&source, size, size, bytes, options)?;
                Ok(Self {
                    tail,
                    ..Self::of(&source, reader, FooterState::Rebuilt)?
                })
            }
            None if is_parquet => Err(error.with_kind(ErrorKind::InvalidInput)),
            _ => Err(error),
        }
    }

    fn of(source: &Arc<dyn Source>, reader: Reader, footer: FooterState) -> Result<Self> {
        let extents = Extents::of(&reader, &**source)?;
        let (stated, listed) = (reader.footer().num_rows, reader.rows());
        if extents.has_more_pages && stated.cast_unsigned() > listed {
            return Err(Error::corrupt(format!(
                "the footer lists only {listed} of its {stated} rows"
            )));
        }
        Ok(Self {
            source: source.clone(),
            reader,
            extents,
            footer,
            tail: None,
        })
    }

    /// The footer's schema, or else the template's.
    pub fn schema(&self) -> &Schema {
        self.reader.schema()
    }

    /// Whether the bounds of `column` are in an order other than the type-defined one.
    pub(super) fn has_other_order(&self, column: &Column) -> bool {
        other_order(column).is_some_and(|order| self.reader.column_order(column) == Some(&order))
    }

    pub(super) fn decoder<'a>(&'a self, column: &'a Column) -> PageDecoder<'a> {
        let created_by = self.reader.footer().created_by.as_deref();
        PageDecoder::new(column, created_by, &self.reader.options().memory)
    }
}

impl fmt::Debug for DamagedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("DamagedFile");
        fields
            .field("footer", &self.footer)
            .field("reader", &self.reader)
            .finish_non_exhaustive()
    }
}
