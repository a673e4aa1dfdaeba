//! A folder on a disk or in a store.

mod local;
#[cfg(feature = "object-store")]
mod remote;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{ffi::OsStr, fmt};

use parqodec::Source;

#[cfg(feature = "object-store")]
use crate::Location;
use crate::{Entry, is_url};

/// A folder to read from, on a disk or in a store. Clones and children share connections.
///
/// Names have `/` between their parts, and one that would lead out of the folder is refused.
/// Symbolic links are followed. Errors do not name the folder, nor the file that was asked for.
///
/// ```
/// use parqodec_store::Folder;
///
/// let folder = Folder::new(env!("CARGO_MANIFEST_DIR"))?;
/// assert!(folder.folders()?.contains(&"src".to_owned()));
/// let sources = folder.child("src")?;
/// for file in sources.files()? {
///     assert_eq!(std::io::read_to_string(sources.read(&file.name)?)?.len() as u64, file.size);
/// }
/// assert!(sources.open("../Cargo.toml").is_err());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder(Place);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Place {
    Local(PathBuf),
    #[cfg(feature = "object-store")]
    Remote(Location),
}

impl Folder {
    /// The folder with this path, or with this URL and the settings of the environment. It need
    /// not exist. The empty path is the current folder.
    pub fn new(name: impl AsRef<Path>) -> io::Result<Self> {
        let name = name.as_ref();
        match name.to_str().filter(|name| is_url(name)) {
            None => Ok(Self(Place::Local(name.to_owned()))),
            #[cfg(feature = "object-store")]
            Some(url) => Location::from_env(url).map(Self::from),
            #[cfg(not(feature = "object-store"))]
            Some(_) => Err(io::Error::new(
                io::ErrorKind::Unsupported,
                "this build takes no URLs; build it with --features object-store",
            )),
        }
    }

    /// Sets the most bytes that each open object of a store keeps.
    #[cfg_attr(not(feature = "object-store"), expect(unused_variables))]
    pub fn with_cache(self, bytes: u64) -> Self {
        match self.0 {
            Place::Local(_) => self,
            #[cfg(feature = "object-store")]
            Place::Remote(location) => remote::with_cache(location, bytes).into(),
        }
    }

    /// Its path, unless it is in a store.
    pub fn path(&self) -> Option<&Path> {
        match &self.0 {
            Place::Local(path) => Some(path),
            #[cfg(feature = "object-store")]
            Place::Remote(_) => None,
        }
    }

    /// The folder `name` in this one. It displays as messages should name a file `name`.
    pub fn child(&self, name: &str) -> io::Result<Self> {
        if !Self::is_inside(name) {
            let cause = format!("{name:?} is not a name inside the folder");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        Ok(Self(match &self.0 {
            Place::Local(path) => Place::Local(path.join(name)),
            #[cfg(feature = "object-store")]
            Place::Remote(location) => Place::Remote(location.child(name)?),
        }))
    }

    /// Whether `name` is relative, and has no part that is empty, `.` or `..`.
    #[doc(hidden)]
    pub fn is_inside(name: &str) -> bool {
        name.split('/').all(|part| {
            // Windows has drives and a second separator.
            let mut components = Path::new(part).components();
            components.next() == Some(Component::Normal(OsStr::new(part)))
        })
    }

    /// The files in this folder and in all below it, ordered by name. A link to a folder that it
    /// is in adds nothing.
    pub fn files(&self) -> io::Result<Vec<Entry>> {
        self.files_where(|_, _| true)
    }

    /// Like [`files`](Self::files), without the files and folders that `keep` refuses. It is given
    /// the whole name, and whether that is a folder's, and may be asked more than once.
    pub fn files_where(&self, mut keep: impl FnMut(&str, bool) -> bool) -> io::Result<Vec<Entry>> {
        match &self.0 {
            Place::Local(path) => local::files(path, &mut keep),
            #[cfg(feature = "object-store")]
            Place::Remote(location) => remote::files(location, &mut keep),
        }
    }

    /// Only the names of [those files](Self::files_where), in any order. On a disk, this spares a
    /// system call for each.
    pub fn names_where(&self, mut keep: impl FnMut(&str, bool) -> bool) -> io::Result<Vec<String>> {
        match self.path() {
            Some(path) => local::names(path, &mut keep),
            None => Ok(self
                .files_where(keep)?
                .into_iter()
                .map(|file| file.name)
                .collect()),
        }
    }

    /// The names of the folders directly in this one, empty ones too, in order.
    pub fn folders(&self) -> io::Result<Vec<String>> {
        match &self.0 {
            Place::Local(path) => local::folders(path),
            #[cfg(feature = "object-store")]
            Place::Remote(location) => location.folders(),
        }
    }

    /// Opens the file `name` for reads at any position.
    pub fn open(&self, name: &str) -> io::Result<Arc<dyn Source>> {
        self.child(name)?.open_as_file()
    }

    /// Opens the file that has this very path or URL.
    #[doc(hidden)]
    pub fn open_as_file(&self) -> io::Result<Arc<dyn Source>> {
        Ok(match &self.0 {
            Place::Local(path) => Arc::new(File::open(path)?),
            #[cfg(feature = "object-store")]
            Place::Remote(location) => Arc::new(location.open()?),
        })
    }

    /// Opens the file `name` for reading from its start, without a buffer. A small object takes
    /// one request.
    pub fn read(&self, name: &str) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self.child(name)?.0 {
            Place::Local(path) => Box::new(File::open(path)?),
            #[cfg(feature = "object-store")]
            Place::Remote(location) => Box::new(location.stream()?),
        })
    }
}

#[cfg(feature = "object-store")]
impl From<Location> for Folder {
    fn from(location: Location) -> Self {
        Self(Place::Remote(location))
    }
}

/// Its path, or its URL without secrets.
impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::Local(path) => path.display().fmt(f),
            #[cfg(feature = "object-store")]
            Place::Remote(location) => location.fmt(f),
        }
    }
}
