use std::fmt;
use std::sync::Arc;

use super::{KeyRetriever, Keys};
use crate::write::projection::project;
use crate::{Columns, Result, Schema};

/// How the bodies of pages are encrypted. Everything else always uses AES-GCM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// AES_GCM_V1, which detects any change.
    #[default]
    Gcm,
    /// AES_GCM_CTR_V1, which does not authenticate the bodies. Their checksums detect accidents,
    /// but not a forgery.
    GcmCtr,
}

impl Algorithm {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Gcm => "AES_GCM_V1",
            Self::GcmCtr => "AES_GCM_CTR_V1",
        }
    }
}

/// How to encrypt a file. By default, the footer and every column are encrypted, with AES-GCM.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encryption {
    pub(super) keys: Keys,
    pub(super) algorithm: Algorithm,
    pub(super) plain_footer: bool,
    pub(super) plain_columns: Vec<Columns>,
    pub(super) aad_prefix: Vec<u8>,
    pub(super) store_aad_prefix: bool,
}

impl Encryption {
    /// Takes one [`Key`](super::Key) for everything, or [`Keys`] that include the footer's.
    pub fn new(keys: impl Into<Keys>) -> Self {
        Self {
            keys: keys.into(),
            algorithm: Algorithm::Gcm,
            plain_footer: false,
            plain_columns: Vec::new(),
            aad_prefix: Vec::new(),
            store_aad_prefix: true,
        }
    }

    /// The cipher of the pages.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.algorithm = algorithm;
        self
    }

    /// Whether the footer is only signed, so that the plain columns can be read without any key.
    /// The schema and the file's key-value metadata then show.
    pub fn plain_footer(mut self, enabled: bool) -> Self {
        self.plain_footer = enabled;
        self
    }

    /// Leaves some columns' pages and indexes neither encrypted nor authenticated.
    pub fn plain_column(mut self, columns: impl Into<Columns>) -> Self {
        self.plain_columns.push(columns.into());
        self
    }

    /// The file's identity, such as its table and partition, which a reader can insist on.
    pub fn aad_prefix(mut self, prefix: impl Into<Vec<u8>>) -> Self {
        self.aad_prefix = prefix.into();
        self
    }

    /// Whether the prefix is stored, in plain text. If not, readers must supply it. On by default.
    pub fn store_aad_prefix(mut self, enabled: bool) -> Self {
        self.store_aad_prefix = enabled;
        self
    }

    /// Whether the `column` of `schema` with this index is not encrypted.
    pub fn leaves_plain(&self, schema: &Schema, column: usize) -> bool {
        let named = self.plain_columns.iter().flat_map(|it| it.indices(schema));
        named.flatten().any(|index| index == column)
    }

    /// What reads the files that this writes.
    pub fn decryption(&self) -> Decryption {
        let decryption = Decryption::new(self.keys.clone());
        match self.aad_prefix.is_empty() {
            true => decryption,
            false => decryption.aad_prefix(self.aad_prefix.clone()),
        }
    }

    pub(crate) fn project(&self, schema: &Schema, kept: &[usize]) -> Result<Self> {
        let plain = Vec::from_iter(self.plain_columns.iter().map(|it| (it.clone(), ())));
        let mut projected = self.clone();
        (projected.plain_columns, _) = project(&plain, schema, kept)?
            .into_iter()
            .unzip::<_, _, _, ()>();
        projected.keys.columns = project(&self.keys.columns, schema, kept)?;
        Ok(projected)
    }
}

/// How to decrypt a file. Only clones are equal.
#[derive(Clone)]
pub struct Decryption {
    pub(super) keys: Arc<dyn KeyRetriever>,
    pub(super) demands: Demands,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Demands {
    pub(super) aad_prefix: Option<Vec<u8>>,
    pub(super) allow_plain: bool,
    pub(super) require_gcm: bool,
}

impl Decryption {
    /// Takes one [`Key`](super::Key), [`Keys`], or your own retriever.
    pub fn new(keys: impl KeyRetriever + 'static) -> Self {
        Self {
            keys: Arc::new(keys),
            demands: Demands::default(),
        }
    }

    /// The prefix that the file must have been written with, whether it stores it or not.
    ///
    /// Another writer's file can be changed to pass under a prefix that starts with its own, or
    /// that its own starts with. End each with a byte that none has elsewhere.
    pub fn aad_prefix(mut self, prefix: impl Into<Vec<u8>>) -> Self {
        self.demands.aad_prefix = Some(prefix.into());
        self
    }

    /// Whether to accept a footer that anyone could have written: that of a plain file, one
    /// without its signature, or one whose signing key is missing. Off by default.
    pub fn allow_plain(mut self, enabled: bool) -> Self {
        self.demands.allow_plain = enabled;
        self
    }

    /// Whether to refuse [`Algorithm::GcmCtr`]. Off by default. The format does not authenticate
    /// the algorithm beside an encrypted footer, so only this keeps another writer's GCM file from
    /// being relabelled and then changed.
    pub fn require_gcm(mut self, enabled: bool) -> Self {
        self.demands.require_gcm = enabled;
        self
    }
}

impl PartialEq for Decryption {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.keys, &other.keys) && self.demands == other.demands
    }
}

impl Eq for Decryption {}

impl fmt::Debug for Decryption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decryption")
            .field("allow_plain", &self.demands.allow_plain)
            .field("require_gcm", &self.demands.require_gcm)
            .finish_non_exhaustive()
    }
}
