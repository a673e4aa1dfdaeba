//! Where text comes from.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::Progress;

pub(crate) type Stream = Box<dyn Read + Send>;
type Opener = Box<dyn Fn() -> io::Result<Stream> + Send + Sync>;

/// CSV, TSV or JSON, which may be gzipped. It is opened when its turn comes.
pub struct TextInput {
    /// Its extension may tell the format.
    pub(super) name: PathBuf,
    pub(super) size: Option<u64>,
    open: Opener,
}

impl TextInput {
    /// A file, or a named pipe.
    pub fn file(path: impl AsRef<Path>) -> io::Result<Self> {
        let (name, metadata) = (path.as_ref().to_owned(), fs::metadata(&path)?);
        if metadata.is_dir() {
            return Err(io::Error::other("it is a folder; name the files in it"));
        }
        let path = name.clone();
        Ok(Self {
            name,
            size: metadata.is_file().then_some(metadata.len()),
            open: Box::new(move || Ok(Box::new(File::open(&path)?))),
        })
    }

    /// `size` bytes that each call to `open` gives from their start.
    pub fn reopening<R: Read + Send + 'static>(
        name: impl Into<PathBuf>,
        size: u64,
        open: impl Fn() -> io::Result<R> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            size: Some(size),
            open: Box::new(move || Ok(Box::new(open()?))),
        }
    }

    /// What can be read only once, such as standard input.
    pub fn stream(stream: impl Read + Send + 'static) -> Self {
        let stream = Mutex::new(Some(Box::new(stream) as Stream));
        let open = move || {
            let stream = stream.lock().unwrap_or_else(PoisonError::into_inner).take();
            stream.ok_or_else(|| io::Error::other("a stream can be read only once"))
        };
        Self {
            name: PathBuf::new(),
            size: None,
            open: Box::new(open),
        }
    }

    /// Its bytes as they are stored, unless it can be read only once.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// The bytes as they are stored, which count as done when they are read.
    pub(super) fn open(&self, progress: &Progress) -> io::Result<Stream> {
        Ok(Box::new(Counted {
            stream: (self.open)()?,
            left: self.size.unwrap_or(0),
            progress: progress.clone(),
        }))
    }
}

impl fmt::Debug for TextInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TextInput").field(&self.name).finish()
    }
}

struct Counted {
    stream: Stream,
    left: u64,
    progress: Progress,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let done = self.left.min(count as u64);
        self.progress.advance(done);
        self.left -= done;
        Ok(count)
    }
}

/// What a pass that is given up has left is done too.
impl Drop for Counted {
    fn drop(&mut self) {
        self.progress.advance(self.left);
    }
}
