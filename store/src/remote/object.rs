use std::io::ErrorKind::{ConnectionAborted, TimedOut};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

use object_store::{GetOptions, GetRange, ObjectMeta, ObjectStoreExt};
use parqodec::plan::Plan;
use parqodec::{Bytes, Source};
use tokio::sync::Semaphore;

use super::Location;
use super::address::Service;
use super::cache::Cache;
use super::messages::{Operation, REPLACED};
use super::runtime::{Task, run};

/// How much more of the end is asked for where learning the size has taken a request already.
const SECOND_GUESS: u64 = 16;
/// How often a range is asked for from a server that falls silent or breaks off.
const ATTEMPTS: usize = 3;

/// An open object, to give to [`Reader::new`](parqodec::Reader::new).
///
/// [Announced](parqodec::Reader::announce) bytes come in coalesced requests, several at once, a
/// little ahead of the reads. Other reads fetch at least 64 KiB, and more the longer they go on in
/// order. Once the object has been replaced, every request fails.
pub struct Object {
    version: Arc<Version>,
    cache: Mutex<Cache>,
}

/// The object as it was when it was opened.
struct Version {
    location: Location,
    meta: ObjectMeta,
    turns: Semaphore,
}

impl Object {
    pub(super) fn open(location: Location) -> io::Result<Self> {
        let options = location.options;
        let (version, tail) = run(Version::open(location))?;
        if (version.location.pin.as_ref()).is_some_and(|pin| !is_same(pin, &version.meta)) {
            return Err(io::Error::other(REPLACED));
        }
        Ok(Self {
            cache: Mutex::new(Cache::new(options, version.meta.size, tail)),
            version: Arc::new(version),
        })
    }

    /// Its location, which fails to [open](Location::open) or [stream](Location::stream) once the
    /// object has been replaced.
    pub fn pinned(&self) -> Location {
        let mut location = self.version.location.clone();
        location.pin = Some(Arc::new(self.meta().clone()));
        location
    }

    pub(super) fn meta(&self) -> &ObjectMeta {
        &self.version.meta
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn download(&self, range: Range<u64>) -> io::Result<Task<Bytes>> {
        let version = self.version.clone();
        Task::start(async move {
            let _turn = version.turns.acquire().await;
            for _ in 1..ATTEMPTS {
                match version.fetch(range.clone()).await {
                    Err(error) if matches!(error.kind(), TimedOut | ConnectionAborted) => {}
                    result => return result,
                }
            }
            version.fetch(range).await
        })
    }
}

impl Version {
    /// With the object's last bytes.
    async fn open(location: Location) -> io::Result<(Self, Bytes)> {
        let (store, path) = (&location.client.store, &location.path);
        let guess = location.options.footer_guess.max(1);
        let version = |meta| Self {
            turns: Semaphore::new(location.options.downloads.clamp(1, 1024)),
            location: location.clone(),
            meta,
        };
        let suffix = GetOptions::new().with_range(Some(GetRange::Suffix(guess)));
        match location
            .ask(Operation::Read, store.get_opts(path, suffix))
            .await
        {
            Ok(answer) => Ok((
                version(answer.meta.clone()),
                location.receive(answer).await?,
            )),
            // Azure's client knows this without asking. An empty object has no suffix either.
            Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                let meta = location.ask(Operation::Read, store.head(path)).await;
                // If both are refused, only the first answer has a body that says why.
                let is_azure = location.client.service == Some(Service::Azure);
                let version = version(meta.map_err(|second| match second.kind() {
                    io::ErrorKind::Unsupported if !is_azure => error,
                    _ => second,
                })?);
                let size = version.meta.size;
                let tail = match size.saturating_sub(guess.saturating_mul(SECOND_GUESS)) {
                    start if start < size => version.fetch(start..size).await?,
                    _ => Bytes::new(),
                };
                Ok((version, tail))
            }
            Err(error) => Err(error),
        }
    }

    async fn fetch(&self, range: Range<u64>) -> io::Result<Bytes> {
        let (location, then) = (&self.location, &self.meta);
        // A weak tag matches nothing, and a server may ignore the condition, so the answer counts.
        let options = GetOptions::new()
            .with_range(Some(range.clone()))
            .with_if_match(then.e_tag.clone().filter(|tag| !tag.starts_with("W/")));
        let request = location.client.store.get_opts(&location.path, options);
        let answer = location.ask(Operation::Read, request).await?;
        match is_same(then, &answer.meta) && answer.range == range {
            true => location.receive(answer).await,
            false => Err(io::Error::other(REPLACED)),
        }
    }
}

fn is_same(then: &ObjectMeta, now: &ObjectMeta) -> bool {
    (now.size, &now.e_tag) == (then.size, &then.e_tag)
        && (then.e_tag.is_some() || now.last_modified == then.last_modified)
}

impl Source for Object {
    fn size(&self) -> io::Result<u64> {
        Ok(self.version.meta.size)
    }

    /// Always a copy, so that no batch keeps a block alive.
    fn read(&self, mut range: Range<u64>, mut buffer: Vec<u8>) -> io::Result<Bytes> {
        if range.start > range.end || range.end > self.version.meta.size {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        buffer.clear();
        buffer.try_reserve_exact(usize::try_from(range.end - range.start).unwrap_or(usize::MAX))?;
        while !range.is_empty() {
            let (start, block) = self.cache().block(&range, &|range| self.download(range))?;
            let bytes = block.wait().inspect_err(|_| self.cache().forget(start))?;
            let end = range.end.min(start + bytes.len() as u64);
            buffer
                .extend_from_slice(&bytes[(range.start - start) as usize..(end - start) as usize]);
            range.start = end;
        }
        Ok(buffer.into())
    }

    fn announce(&self, plan: &dyn Fn() -> Plan) {
        let plan = plan();
        self.cache().expect(&plan);
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Object")
            .field("location", &self.version.location)
            .field("size", &self.version.meta.size)
            .finish_non_exhaustive()
    }
}
