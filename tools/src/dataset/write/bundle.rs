//! Files of any names that appear in a folder together.

use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use parqodec::Result;

use super::commit::keep_permissions;
use super::contents::Contents;
use super::error::cannot_write;
use super::staging::Staging;
use super::{Sink, disk, journal, resolve, swap};

/// Writes files that are no data set, such as the tables of a [recipe](crate::recipe), as safely as
/// a [`DatasetWriter`](super::DatasetWriter) does. The folder's other files stay.
///
/// ```
/// use std::io::Write;
///
/// # let place = tempfile::tempdir()?;
/// # let folder = place.path().join("tables");
/// let mut bundle = parqodec_tools::dataset::Bundle::new(&folder)?;
/// bundle.create("notes.txt")?.write_all(b"two tables")?;
/// assert!(!folder.exists());
/// bundle.commit(false)?;
/// assert_eq!(std::fs::read(folder.join("notes.txt"))?, b"two tables");
/// # Ok::<(), parqodec::Error>(())
/// ```
pub struct Bundle {
    /// As the caller spells it, for messages.
    folder: PathBuf,
    staging: Staging,
    /// Each name, and where its file waits.
    coming: Vec<(String, PathBuf)>,
}

impl Bundle {
    /// Locks the local `folder`, and undoes what any writer that was killed has left there. The
    /// folder may be missing, but not the one above it.
    pub fn new(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        Ok(Self {
            staging: Staging::open(&resolve(folder)?).map_err(cannot_write(folder))?,
            folder: folder.to_owned(),
            coming: Vec::new(),
        })
    }

    /// A new file, which is to be called `name`. That must have no folder in it.
    pub fn create(&mut self, name: &str) -> io::Result<impl Write + Send + use<>> {
        if Path::new(name).file_name() != Some(name.as_ref()) {
            let cause = format!("{name:?} is not the name of a file");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        let path = self.staging.file(self.coming.len());
        let sink = Sink::create(&path, &self.folder.join(name))?;
        self.coming.push((name.to_owned(), path));
        Ok(sink)
    }

    /// As [`DatasetWriter::canceller`](super::DatasetWriter::canceller).
    pub fn canceller(&self) -> impl Fn() + Send + use<> {
        self.staging.canceller()
    }

    /// Stores the files durably, and moves all into place, or else none. Files that have their
    /// names go if it `replaces` them, and otherwise make it fail.
    pub fn commit(mut self, replaces: bool) -> Result<()> {
        let (staging, coming) = (&self.staging, &mut self.coming);
        let names = coming.iter().map(|(name, _)| name.clone());
        let leaving =
            Vec::from_iter(names.filter(|it| replaces && staging.folder.join(it).is_file()));
        let mut publish = || {
            keep_permissions(&staging.folder, &leaving, coming)?;
            disk::sync(&staging.path, coming.iter().map(|(_, path)| path.clone()))?;
            let (is_new, step) = (!staging.folder.exists(), &mut || ());
            match is_new && swap::commit(staging, &Contents::default(), coming, step)? {
                true => Ok(()),
                false => journal::commit(staging, &Vec::from_iter(&leaving), [coming, &[]], step),
            }
        };
        Ok(publish().map_err(cannot_write(&self.folder))?)
    }
}

impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bundle")
            .field("folder", &self.folder)
            .finish_non_exhaustive()
    }
}
