use std::sync::Arc;
use std::{env, fmt, io};

use futures_util::StreamExt;
use object_store::path::Path;
use object_store::{GetResult, ObjectMeta, ObjectStore, ObjectStoreExt};
use parqodec::Bytes;
use percent_encoding::percent_decode_str;

use super::address::{Address, LONGEST_KEY, Service, check_length, parse_key};
use super::client::Client;
use super::messages::{EXISTS, Messages, Operation, introduce};
use super::runtime::run;
use super::{Object, StoreOptions, Upload};
use crate::{Entry, redact};

/// How many times the usual patience a listing of folders gets.
const LISTING_PATIENCE: u32 = 8;

/// An object or a folder in a store, which need not exist. Clones and children share connections.
///
/// It displays as its URL without secrets. Its errors do not name it.
///
/// ```
/// use std::{io::Write, sync::Arc};
/// use parqodec_store::{Location, object_store::memory::InMemory};
///
/// let folder = Location::new(Arc::new(InMemory::new()), "logs".into());
/// let mut upload = folder.child("day=1/notes.txt")?.create()?;
/// upload.write_all(b"dry")?;
/// upload.finish()?;
/// for entry in folder.list()? {
///     assert_eq!((entry.name.as_str(), entry.size), ("day=1/notes.txt", 3));
///     assert_eq!(folder.child(&entry.name)?.read(1 << 20)?, "dry");
/// }
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone)]
pub struct Location {
    pub(super) client: Arc<Client>,
    pub(super) path: Path,
    pub(super) options: StoreOptions,
    /// The only version that opens.
    pub(super) pin: Option<Arc<ObjectMeta>>,
    name: String,
}

impl Location {
    /// [`from_url`](Self::from_url), with the environment variables as settings.
    pub fn from_env(url: &str) -> io::Result<Self> {
        let variables = env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::from_url(url, variables)
    }

    /// Takes `s3://BUCKET/KEY`, `gs://BUCKET/KEY`, `az://CONTAINER/KEY`,
    /// `abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/KEY`, or an `http://` or `https://` URL,
    /// which can only be read. A key is not percent-decoded. This sends no request.
    ///
    /// `settings` are named as environment variables are, such as `AWS_ENDPOINT_URL`. Without any
    /// credentials, the first request asks the cloud's metadata service for those of the machine.
    ///
    /// It makes ring the process's `rustls` provider, unless another has been installed.
    pub fn from_url(
        url: &str,
        settings: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> io::Result<Self> {
        let address = Address::parse(url)?;
        let settings = (settings.into_iter()).map(|(name, value)| (name.into(), value.into()));
        Ok(Self {
            client: Arc::new(Client::new(&address, settings)?),
            name: match address.service {
                Service::Http => redact(url),
                _ => url.to_owned(),
            },
            path: address.path,
            pin: None,
            options: StoreOptions::default(),
        })
    }

    /// A path in any store. If the store is also used on a runtime with one thread, do not block
    /// that thread with this location: their connections are shared.
    pub fn new(store: Arc<dyn ObjectStore>, path: Path) -> Self {
        let client = Client {
            bucket: format!("{:p}", Arc::as_ptr(&store).cast::<()>()),
            store,
            messages: Messages::default(),
            service: None,
        };
        Self {
            client: Arc::new(client),
            name: path.to_string(),
            path,
            pin: None,
            options: StoreOptions::default(),
        }
    }

    /// Sets the options, for children too.
    pub fn with_options(mut self, options: StoreOptions) -> Self {
        self.options = options;
        self
    }

    /// Its options.
    pub fn options(&self) -> StoreOptions {
        self.options
    }

    /// What is called `name` in this folder. It may have several parts, but none that is `..`.
    pub fn child(&self, name: &str) -> io::Result<Self> {
        let mut child = self.clone();
        child.pin = None;
        child.path = Path::from_iter(self.path.parts().chain(parse_key(name)?.parts()));
        check_length("the key", child.path.as_ref(), LONGEST_KEY)?;
        child.name = format!("{}/{name}", self.name.trim_end_matches('/'));
        Ok(child)
    }

    /// Fetches the end of the object, in one request, or two where suffix ranges are refused.
    pub fn open(&self) -> io::Result<Object> {
        Object::open(self.object()?)
    }

    /// The whole of a small object, in one request. Fails if it has more than `limit` bytes.
    pub fn read(&self, limit: u64) -> io::Result<Bytes> {
        let this = self.object()?;
        run(async move {
            let answer = this
                .ask(Operation::Read, this.client.store.get(&this.path))
                .await?;
            match answer.meta.size {
                size if size <= limit => this.receive(answer).await,
                size => Err(io::Error::new(
                    io::ErrorKind::FileTooLarge,
                    format!("the object has {size} bytes, and the limit is {limit}"),
                )),
            }
        })
    }

    /// Whether there is an object here.
    pub fn exists(&self) -> io::Result<bool> {
        let this = self.object()?;
        run(async move { Ok(this.head().await?.is_some()) })
    }

    /// Whether writing here could replace `input`.
    ///
    /// Within one service the names tell, except that a bucket may have several: under the same key,
    /// an object with the input's size, ETag and date is taken for it.
    ///
    /// An HTTP URL, or another service's interface to the same store, can call an object anything.
    /// Then an object here that has the input's size and no other ETag is taken for it, even if it
    /// is a copy. If the store does not answer that, it counts whether the input's path ends with
    /// this key.
    pub fn may_replace(&self, input: &Self) -> io::Result<bool> {
        let service = self.client.service;
        let is_alike = service == input.client.service;
        if self == input || service == Some(Service::Http) || is_alike && self.path != input.path {
            return Ok(self == input);
        }
        let this = self.clone();
        match run(async move { this.object()?.head().await }) {
            Ok(None) => Ok(false),
            Ok(Some(here)) => {
                let input = input.open()?;
                let tags = bare_tag(&here).zip(bare_tag(input.meta()));
                let is_copy = is_alike && here.last_modified != input.meta().last_modified;
                Ok(here.size == input.meta().size && tags.is_none_or(|(a, b)| a == b) && !is_copy)
            }
            // The input can be read, so this is another object.
            Err(error) if is_alike && error.kind() == io::ErrorKind::PermissionDenied => Ok(false),
            Err(error) if is_alike => Err(introduce("the check of the output failed", &error)),
            Err(_) => {
                let url = input.name.split(['?', '#']).next().unwrap_or_default();
                let (decoded, key) = (percent_decode_str(url).decode_utf8_lossy(), &self.path);
                Ok(*key == input.path || decoded.ends_with(&format!("/{key}")))
            }
        }
    }

    /// The objects in this folder and in all below it, ordered by name.
    pub fn list(&self) -> io::Result<Vec<Entry>> {
        self.refuse_http("listed")?;
        let this = self.clone();
        run(async move {
            let (mut objects, mut entries) = (this.client.store.list(Some(&this.path)), Vec::new());
            while let Some(object) = this
                .ask(Operation::Other, async { objects.next().await.transpose() })
                .await?
            {
                let name = Path::from_iter(object.location.parts().skip(this.path.parts_count()));
                // Some tools mark a folder with an empty object of its name.
                if !name.is_root() {
                    entries.push(Entry {
                        name: name.to_string(),
                        size: object.size,
                        modified: object.last_modified.into(),
                        changed: object.last_modified.into(),
                    });
                }
            }
            entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
            Ok(entries)
        })
    }

    /// The names of the folders directly in this one, in order.
    pub fn folders(&self) -> io::Result<Vec<String>> {
        self.refuse_http("listed")?;
        let mut this = self.clone();
        // One call waits for all pages of the listing.
        this.options.patience = this.options.patience.saturating_mul(LISTING_PATIENCE);
        run(async move {
            let listing = this.client.store.list_with_delimiter(Some(&this.path));
            let folders = this.ask(Operation::Other, listing).await?.common_prefixes;
            let mut names = Vec::from_iter(folders.iter().filter_map(Path::filename));
            names.sort_unstable();
            Ok(names.into_iter().map(str::to_owned).collect())
        })
    }

    /// Starts a new object. Fails with [`io::ErrorKind::AlreadyExists`] if there is one here, now
    /// or when the upload is finished.
    pub fn create(&self) -> io::Result<Upload> {
        self.refuse_http("written")?;
        let this = self.object()?;
        run(async move { this.check_absent().await })?;
        Ok(Upload::new(self.clone(), false))
    }

    /// Starts an object that replaces any that is here when the upload is finished.
    pub fn replace(&self) -> io::Result<Upload> {
        self.refuse_http("written")?;
        Ok(Upload::new(self.object()?, true))
    }

    async fn head(&self) -> io::Result<Option<ObjectMeta>> {
        match self
            .ask(Operation::Other, self.client.store.head(&self.path))
            .await
        {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            result => result.map(Some),
        }
    }

    pub(super) async fn check_absent(&self) -> io::Result<()> {
        match self.head().await {
            Ok(None) => Ok(()),
            Ok(Some(_)) => Err(io::Error::new(io::ErrorKind::AlreadyExists, EXISTS)),
            Err(error) => Err(introduce("the check for an existing object failed", &error)),
        }
    }

    fn object(&self) -> io::Result<Self> {
        let is_folder = self.path.is_root() || self.name.ends_with('/');
        match is_folder && self.client.service != Some(Service::Http) {
            true => Err(io::Error::new(
                io::ErrorKind::IsADirectory,
                "it names a folder, not an object",
            )),
            false => Ok(self.clone()),
        }
    }

    fn refuse_http(&self, done: &str) -> io::Result<()> {
        let cause = format!("an HTTP URL cannot be {done}; use s3://, gs:// or az://");
        match self.client.service {
            Some(Service::Http) => Err(io::Error::new(io::ErrorKind::Unsupported, cause)),
            _ => Ok(()),
        }
    }

    /// Waits for an answer that should come soon.
    pub(super) async fn ask<T>(
        &self,
        operation: Operation,
        request: impl Future<Output = object_store::Result<T>>,
    ) -> io::Result<T> {
        let patience = self.options.patience;
        let answer = tokio::time::timeout(patience, request).await.map_err(|_| {
            let cause = format!("the server has not answered for {patience:?}");
            self.client.messages.error(io::ErrorKind::TimedOut, cause)
        })?;
        answer.map_err(|error| self.client.messages.explain(&error, operation))
    }

    /// The body of `answer`, which must have the length of its range.
    pub(super) async fn receive(&self, answer: GetResult) -> io::Result<Bytes> {
        let size = answer.range.end.saturating_sub(answer.range.start);
        let mut body =
            Vec::with_capacity(size.min(self.options.coalescing.largest).min(1 << 26) as usize);
        let mut pieces = answer.into_stream();
        while body.len() as u64 <= size
            && let Some(piece) = self
                .ask(Operation::Read, async { pieces.next().await.transpose() })
                .await?
        {
            body.try_reserve(piece.len())?;
            body.extend_from_slice(&piece);
        }
        match body.len() {
            actual if actual as u64 == size => Ok(body.into()),
            actual => Err(io::Error::other(format!(
                "the server promised {size} bytes and sent {actual}"
            ))),
        }
    }
}

/// The ETag without what servers differ in.
fn bare_tag(meta: &ObjectMeta) -> Option<&str> {
    Some(
        meta.e_tag
            .as_deref()?
            .trim_start_matches("W/")
            .trim_matches('"'),
    )
}

/// Whether both name the same key in the same bucket, however their URLs are spelt.
impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (&self.client, &other.client);
        (a.service, &a.bucket, &self.path) == (b.service, &b.bucket, &other.path)
    }
}

impl Eq for Location {}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Location").field(&self.name).finish()
    }
}
