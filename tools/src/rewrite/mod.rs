//! Copies of files with changes: [`rewrite()`], [`concat()`] and [`Split`].

// An `input` is a source with a `projection` and a `plan` for each
// column, and an `output` takes its rows: by `chunk` where row groups stay, and through the
// `regrouper` where they do not. `metadata` keeps the footer's key-value pairs true meanwhile.

pub(crate) mod agreement;
mod categories;
mod chunk;
mod copy;
mod encodings;
mod fate;
mod feed;
mod idle;
mod input;
pub(crate) mod metadata;
mod model;
mod options;
mod orders;
mod output;
mod plan;
pub(crate) mod projection;
pub(crate) mod references;
mod regrouper;
mod rewritten;
mod split;
mod writing;

use std::collections::HashSet;
use std::fmt::Display;
use std::io::Write;

use parqodec::pages::ChunkBuilder;
use parqodec::{Chunk, EncodedChunk, Error, ErrorKind, Reader, Result};

pub(crate) use categories::{CategoryOrders, may_be_in as may_have_categories};
use input::{Cursor, Input, SHARE};
use metadata::{Meanings, Metadata, Rows};
pub use options::{PerColumn, RewriteOptions};
use output::Output;
pub(crate) use plan::successor;
use projection::Projection;
pub use rewritten::Rewritten;
pub(crate) use rewritten::for_parts;
pub use split::{PartSize, Split};

/// Writes the rows of `reader` to `sink` with the changes that `options` ask for.
///
/// All else stays: field ids, row groups, their sorting columns, column orders, page indexes, Bloom
/// filters and the key-value metadata. Pages are copied if they can be, recompressed if only the
/// codec changes, and otherwise decoded and encoded. Copied statistics, indexes and Bloom filters
/// that are not safe to prune with are dropped. Other systems' schemas in the metadata are edited or
/// removed, so that they do not lie, and the [notices](Written::notices) tell of that.
///
/// An Arrow or pandas categorical keeps its dictionary, with its order and its unused entries. Any
/// other encoding is an [`ErrorKind::InvalidInput`], unless the metadata that declares it goes.
pub fn rewrite<W: Write>(reader: &Reader, sink: W, options: &RewriteOptions) -> Result<Written<W>> {
    concat([Ok(reader.clone())], sink, options)
}

/// What [`rewrite()`] and [`concat()`] return.
#[derive(Debug)]
#[non_exhaustive]
pub struct Written<W> {
    /// The sink, with a complete file in it.
    pub sink: W,
    /// What the file has lost beyond what was asked for, a sentence each.
    pub notices: Vec<String>,
}

/// Writes the rows of all `inputs` to `sink`, each as [`rewrite()`] would.
///
/// Each input is let go before the next is taken, and an error concerns the one taken last. After
/// the changes that `options` ask for, all must have the same columns, in the same units. Column
/// orders are those of the first, and key-value metadata stays if it is true of all rows.
///
/// ```
/// use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_tools::rewrite::{RewriteOptions, concat};
///
/// let schema = "message m { required int32 n; required int32 secret; }".parse()?;
/// let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// writer.write(&[BatchRef::new(&[7, 3, 5]); 2])?;
/// let file = writer.finish()?;
///
/// let mut options = RewriteOptions::default();
/// options.drop.push("secret".into());
/// let inputs = [file.clone(), file].into_iter().map(Reader::from_bytes);
/// let both = Reader::from_bytes(concat(inputs, Vec::new(), &options)?.sink)?;
/// assert_eq!((both.rows(), both.schema().columns().len()), (6, 1));
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn concat<W: Write>(
    inputs: impl IntoIterator<Item = Result<Reader>, IntoIter: ExactSizeIterator>,
    sink: W,
    options: &RewriteOptions,
) -> Result<Written<W>> {
    let (mut inputs, mut notices) = (inputs.into_iter(), Notices::default());
    options
        .progress
        .expect(SHARE.saturating_mul(inputs.len() as u64));
    let rows = match inputs.len() > 1 || options.resizes_row_groups() {
        true => Rows::Joined,
        false => Rows::Kept,
    };
    let mut meanings = None::<Meanings>;
    let mut append =
        |output: &mut Output<'_, W>, input: Input<'_>, are_last: bool, notices: &mut _| {
            match &meanings {
                _ if input.rows() == 0 => {}
                Some(before) => before.check(&input)?,
                None => meanings = (!are_last).then(|| Meanings::of(&input)),
            }
            let metadata = Metadata::new(&input, rows, notices)?;
            let source = (&input, &mut Cursor::default());
            output.append(source, input.rows(), are_last)?;
            input.complete();
            Ok::<_, Error>(metadata)
        };

    let reader = inputs
        .next()
        .ok_or_else(|| Error::invalid_input("there is no input"))??;
    let projection = Projection::new(reader.schema(), options)?;
    let first = Input::new(reader, projection, options, None)?;
    idle::note(&first, &mut notices)?;
    let mut output = Output::new(sink, &first)?;
    let mut metadata = append(&mut output, first, inputs.len() == 0, &mut notices)?;
    while let Some(reader) = inputs.next().transpose()? {
        let mut projection = Projection::new(reader.schema(), options)?;
        agreement::check(output.writer.schema(), &projection.schema)?;
        // Its chunks take the first file's spelling of their types.
        projection.schema = output.writer.schema().clone();
        let input = Input::new(reader, projection, options, Some(&output.orders))?;
        let theirs = append(&mut output, input, inputs.len() == 0, &mut notices)?;
        metadata.join(theirs, &mut notices);
    }
    let pairs = metadata.into_pairs(options, &mut notices);
    Ok(Written {
        sink: output.finish(pairs, &mut notices)?,
        notices: notices.sentences,
    })
}

/// Sentences for the user, each once.
#[derive(Default)]
pub(crate) struct Notices {
    pub(crate) sentences: Vec<String>,
    seen: HashSet<String>,
}

impl Notices {
    pub(crate) fn add(&mut self, sentence: impl Display) {
        let sentence = sentence.to_string();
        if self.seen.insert(sentence.clone()) {
            self.sentences.push(sentence);
        }
    }
}

/// Whether joining row groups would mix a categorical's dictionaries, and so change its type.
pub(crate) fn joining_mixes_categories(reader: &Reader) -> Result<bool> {
    if !categories::may_be_in(reader) {
        return Ok(false);
    }
    let options = RewriteOptions {
        decrypt: true,
        ..Default::default()
    };
    let projection = Projection::new(reader.schema(), &options)?;
    let input = Input::new(reader.clone(), projection, &options, None)?;
    Ok(Metadata::new(&input, Rows::Joined, &mut Notices::default())?.mixes_categories())
}

/// A copy of `chunk` with its codec and its safe statistics, unless it must be re-encoded.
pub(crate) fn copy_as_is(chunk: &Chunk) -> Result<Option<EncodedChunk>> {
    let (entry, plan) = (chunk.entry()?, plan::ColumnPlan::default());
    copy::copy(
        chunk,
        &entry,
        chunk.column(),
        &plan,
        &mut ChunkBuilder::push,
    )
}

fn groups_with_rows(reader: &Reader) -> impl Iterator<Item = usize> {
    let groups = reader.footer().row_groups.iter().enumerate();
    groups.filter_map(|(index, group)| (group.num_rows > 0).then_some(index))
}

/// Options were checked before the first chunk, so whatever is refused later came from the file.
pub(crate) fn blame_file(error: Error) -> Error {
    match error.kind() {
        ErrorKind::InvalidInput => error.with_kind(ErrorKind::Corrupt),
        _ => error,
    }
}
