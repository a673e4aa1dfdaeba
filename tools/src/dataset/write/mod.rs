//! Writing a data set. The `cutter` or a [`Split`] fills files in `staging`, whose names the
//! `roster` keeps. The `commit` publishes them in one `swap`, or else under a `journal`.

mod bundle;
mod commit;
mod contents;
mod cutter;
mod disk;
mod earlier;
mod error;
mod journal;
mod names;
mod options;
mod roster;
mod staging;
mod summary;
mod swap;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, mem};

use parqodec::encryption::Encryption;
use parqodec::format::KeyValue;
use parqodec::schema::Column;
use parqodec::{Codec, Error, ReadOptions, Reader, Result, Schema, WriteOptions, Writer};
use parqodec_records::BatchSource;

use super::hive::Partitioning;
use super::{Dataset, DatasetReadOptions};
use crate::rewrite::{CategoryOrders, Notices, agreement};
use crate::rewrite::{PartSize, RewriteOptions, Rewritten, Split};
use crate::write_behind;
use FolderErrorKind::Refused;
pub use bundle::Bundle;
use error::cannot_write;
pub use error::{FolderError, FolderErrorKind};
pub use names::{NewPart, PartNames};
pub use options::{DatasetWriteOptions, Mode};
use roster::Roster;
use staging::Staging;
pub use summary::SummaryWriter;
pub(super) use summary::check_meanings;

/// Writes a folder of parts. Readers see nothing of them before [`commit`](Self::commit), and
/// dropping the writer leaves the folder as it was.
///
/// ```
/// # use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_records::flow::FileBatches;
/// use parqodec_records::Selection;
/// use parqodec_tools::dataset::{DatasetWriteOptions, DatasetWriter};
///
/// # let schema = "message m { required int32 year; required int32 n; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # writer.write(&[BatchRef::new(&[2025, 2024, 2025]), BatchRef::new(&[7, 3, 5])])?;
/// # let (reader, place) = (Reader::from_bytes(writer.finish()?)?, tempfile::tempdir()?);
/// # let folder = place.path().join("trips");
/// let mut options = DatasetWriteOptions::default();
/// options.partition_on.push("year".into());
/// let mut dataset = DatasetWriter::new(&folder, &options)?;
/// dataset.write(&mut FileBatches::new(&reader, &Selection::default())?, &WriteOptions::new())?;
/// assert_eq!(dataset.commit()?.parts, ["year=2024/part.0.parquet", "year=2025/part.0.parquet"]);
/// # Ok::<(), parqodec::Error>(())
/// ```
pub struct DatasetWriter {
    /// As the caller spells it, for messages.
    folder: PathBuf,
    options: DatasetWriteOptions,
    staging: Staging,
    roster: Roster,
    /// Those of the parts that are appended to, and how to read the new ones.
    categories: (CategoryOrders, ReadOptions),
    notices: Notices,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unused,
    Written,
    Broken,
}

/// What [`DatasetWriter::commit`] has added.
#[derive(Debug)]
#[non_exhaustive]
pub struct Committed {
    /// The paths of the new parts below the folder, in the order of their rows.
    pub parts: Vec<String>,
    /// What the user should know beyond what was asked for, a sentence each.
    pub notices: Vec<String>,
}

/// Writes `_metadata` and `_common_metadata` for the parts that `folder` holds, in place of any old
/// ones. Footers are read on rayon's current pool.
pub fn summarize(folder: impl AsRef<Path>) -> Result<()> {
    let folder = folder.as_ref();
    let options = DatasetWriteOptions {
        mode: Mode::Append,
        summary: true,
        ..Default::default()
    };
    let dataset = DatasetWriter::new(folder, &options)?;
    let old = commit::survey(folder, &dataset.staging, &options)?;
    match old.visible().count() == 0 {
        true => Err(Refused.at(folder, "the folder holds no parts")),
        false => dataset.commit().map(drop),
    }
}

impl DatasetWriter {
    /// Locks the local `folder`, and undoes the commit of any writer that was killed there. The
    /// folder may be missing, but not the one above it.
    pub fn new(folder: impl AsRef<Path>, options: &DatasetWriteOptions) -> Result<Self> {
        let folder = folder.as_ref();
        let staging = Staging::open(&resolve(folder)?).map_err(cannot_write(folder))?;
        let old = commit::survey(folder, &staging, options)?;
        let appends = options.mode == Mode::Append;
        if options.mode == Mode::Overwrite {
            commit::check_is_one(folder, &old.parts)?;
        }
        let earlier = old.visible().filter(|_| appends);
        let folders = staging.ignores_case().then_some(&old.folders[..]);
        Ok(Self {
            folder: folder.to_owned(),
            options: options.clone(),
            roster: Roster::new(options.names.clone(), earlier, folders),
            staging,
            categories: Default::default(),
            notices: Notices::default(),
            state: State::Unused,
        })
    }

    /// Writes all rows of `source` on rayon's current pool. Columns go by its schema, in `options`
    /// too. A writer takes one source.
    ///
    /// Rows are sorted by their partition, so one part is open at a time, however they come.
    pub fn write(&mut self, source: &mut dyn BatchSource, options: &WriteOptions) -> Result<()> {
        self.once(|this| cutter::write(this, source, options, |_| Ok(false)))
    }

    /// Writes the rows of `reader` with the changes of [`rewrite`](crate::rewrite::rewrite), and copies its
    /// pages unless rows are sorted or partitioned. Those columns go by their names in the copy.
    pub fn rewrite(&mut self, reader: &Reader, changes: &RewriteOptions) -> Result<()> {
        if self.options.moves_rows() {
            let (mut rows, options) = Rewritten::new(reader, changes)?;
            rows.notices()
                .iter()
                .for_each(|notice| self.notices.add(notice));
            let kept = changes.columns_of_copy(reader.schema())?;
            let comes_in_runs = |keys: &[usize]| {
                cutter::comes_in_runs(reader, keys.iter().map(|&key| kept[key]).collect())
            };
            return self.once(|this| cutter::write(this, &mut rows, &options, comes_in_runs));
        }
        self.once(|this| {
            let size = (this.options.part_size).unwrap_or(PartSize::RowGroups(usize::MAX));
            let mut split = Split::new(reader, size, changes)?;
            let (schema, mut pairs, codec) = split.describe()?;
            pairs.retain(|pair| pair.key != Partitioning::KEY);
            this.begin(&schema, &pairs, &[], changes.encryption.as_ref())?;
            while split.parts_left() > 0 {
                let sink = &mut this.create_part("", codec)?;
                write_behind(sink, crate::parallel::threads(changes.threads), |sink| {
                    split.write_part(sink).map(drop)
                })?;
            }
            split
                .notices()
                .iter()
                .for_each(|notice| this.notices.add(notice));
            Ok(())
        })
    }

    /// What removes the unfinished files from another thread, before an interrupted process ends.
    /// It must not run during the commit.
    pub fn canceller(&self) -> impl Fn() + Send + use<> {
        self.staging.canceller()
    }

    /// Stores the parts durably, and then shows them to readers. Fails if the write has.
    pub fn commit(self) -> Result<Committed> {
        self.commit_in_steps(&mut || ())
    }

    /// As [`commit`](Self::commit), but calls `step` around each rename, as a test of crashes needs.
    #[doc(hidden)]
    pub fn commit_in_steps(self, step: &mut dyn FnMut()) -> Result<Committed> {
        match self.state {
            State::Broken => Err(Error::invalid_input(
                "the write has failed, so there is nothing to commit",
            )),
            _ => commit::run(self, step),
        }
    }

    fn once(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if mem::replace(&mut self.state, State::Broken) != State::Unused {
            return Err(Error::invalid_input(
                "a writer of a data set takes only one source",
            ));
        }
        write(self)?;
        self.check_categories()
            .map(|()| self.state = State::Written)
    }

    /// Readers join the dictionaries of all parts, so an order holds only if those are the same.
    fn check_categories(&mut self) -> Result<()> {
        let (orders, options) = &mut self.categories;
        let parts = if orders.is_empty() {
            0
        } else {
            self.roster.len()
        };
        for number in 0..parts {
            let part = Reader::new(File::open(self.staging.file(number))?, options.clone())?;
            if let Some(cause) = orders.meet(&part)? {
                return Err(Refused.at(&self.folder, format_args!("cannot append: {cause}")));
            }
        }
        Ok(())
    }

    /// Fails unless parts like these, in folders for the `keys`, can join those that the folder
    /// keeps. Returns what they must follow, if there are any.
    fn begin(
        &mut self,
        schema: &Schema,
        pairs: &[KeyValue],
        keys: &[Column],
        encryption: Option<&Encryption>,
    ) -> Result<Option<(Vec<earlier::Level>, Partitioning)>> {
        if encryption.is_some() && self.options.summary {
            return Err(Refused.at(&self.folder, summary::ENCRYPTED));
        } else if self.options.mode != Mode::Append || !self.folder.exists() {
            return Ok(None);
        }
        let refuse = |path: &Path, cause: Error| {
            let cause = cause.to_string().replace("the first file", "the new batch");
            // The batch may well be text, which can be given any type.
            let cause = cause.split("; no option").next().unwrap_or_default();
            Refused.at(path, format_args!("cannot append: {cause}"))
        };
        let mut options = DatasetReadOptions {
            ignore_summary: true,
            ..DatasetReadOptions::default()
        };
        options.read.decryption = encryption.map(|how| how.decryption().allow_plain(true));
        let old = match Dataset::open(&[&self.folder], &options) {
            Err(error) if error.cause().starts_with(super::read::NO_PARTS) => return Ok(None),
            opened => opened.map_err(|cause| refuse(&self.folder, cause))?,
        };
        let Some(name) = old.parts().first().map(|part| part.name()) else {
            return Ok(None);
        };
        let mut orders = CategoryOrders::default();
        let mut compare = || {
            let names = Vec::from_iter(keys.iter().map(|key| key.field().name().to_owned()));
            summary::check_keys(&names, name)?;
            let first = old.open_part(0)?;
            if first.is_encrypted() != encryption.is_some() {
                return Err(Error::invalid_input(
                    "either all parts must be encrypted, or none",
                ));
            }
            let mut new = Writer::new(Vec::new(), schema.clone(), &WriteOptions::new())?;
            pairs.iter().for_each(|pair| new.add_metadata(pair.clone()));
            agreement::check(schema, first.schema())?;
            summary::check_meanings(&Reader::from_bytes(new.finish()?)?, &first)?;
            let mut parts = (0..old.parts().len()).map_while(|at| old.open_part(at).ok());
            if let Some(part) = parts.find(|part| part.rows() > 0) {
                orders.meet(&part)?;
            }
            earlier::levels(&old, keys).map(Some)
        };
        let levels = compare().map_err(|cause| refuse(&self.folder.join(name), cause))?;
        self.categories = (orders, options.read);
        Ok(levels)
    }

    fn create_part(&mut self, folder: &str, codec: Codec) -> Result<Sink> {
        let path = self.staging.file(self.roster.len());
        self.roster.add(folder, codec)?;
        Ok(Sink::create(&path, &self.folder)?)
    }
}

impl fmt::Debug for DatasetWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("DatasetWriter")
            .field("folder", &self.folder))
        .finish_non_exhaustive()
    }
}

/// The absolute path of `folder`, without links.
fn resolve(folder: &Path) -> Result<PathBuf> {
    if folder.to_str().is_some_and(parqodec_store::is_url) {
        let cause = "the output must be a local folder, since a store cannot rename files";
        return Err(Refused.at(
            parqodec_store::redact(&folder.to_string_lossy()).as_ref(),
            cause,
        ));
    } else if folder.is_dir() {
        return Ok(fs::canonicalize(folder).map_err(cannot_write(folder))?);
    } else if fs::symlink_metadata(folder.components().as_path()).is_ok() {
        return Err(Refused.at(folder, "the output exists and is not a folder"));
    }
    let above = folder.parent().map(|above| Path::new(".").join(above));
    let above = above.and_then(|above| fs::canonicalize(above).ok());
    match (above.filter(|above| above.is_dir()), folder.file_name()) {
        (Some(above), Some(name)) => Ok(above.join(name)),
        _ => Err(Refused.at(folder, "the folder above it does not exist")),
    }
}

/// A waiting file, whose errors name the data set.
#[derive(Debug)]
struct Sink {
    file: File,
    folder: PathBuf,
    size: u64,
}

impl Sink {
    fn create(path: &Path, folder: &Path) -> io::Result<Self> {
        Ok(Self {
            file: File::create_new(path).map_err(cannot_write(folder))?,
            folder: folder.to_owned(),
            size: 0,
        })
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes).map_err(cannot_write(&self.folder))?;
        self.size += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
