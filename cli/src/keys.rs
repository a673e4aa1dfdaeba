//! The options for encrypted files. Keys come only in files, which no list of processes shows.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::builder::NonEmptyStringValueParser;
use clap::{Arg, Args, ValueEnum};
use parqodec::encryption::{Algorithm, Decryption, Encryption, Keys};
use parqodec::{Reader, Schema};
use zeroize::Zeroizing;

use crate::failure::{Failure, Result};
use crate::key_file;
use crate::options::select;

const INPUT: &str = "Encrypted input";
pub(crate) const OUTPUT: &str = "Encrypted output";
const LARGEST_FILE: usize = 1 << 20;

#[derive(Args, Clone)]
pub(crate) struct Decrypting {
    /// Decrypt with the keys in this file, of lines `footer = HEX` and `column PATH = HEX`
    #[arg(long, value_name = "KEYFILE", help_heading = INPUT)]
    pub(crate) keys: Option<PathBuf>,
    /// The AAD prefix that the file must have been written with
    #[arg(long, value_name = "TEXT", requires = "keys", help_heading = INPUT)]
    pub(crate) aad_prefix: Option<String>,
    /// Accept a plain file, or a plain footer whose signature cannot be checked
    #[arg(long, requires = "keys", help_heading = INPUT)]
    allow_plain: bool,
    /// Refuse AES_GCM_CTR_V1, whose pages can be forged
    #[arg(long, requires = "keys", help_heading = INPUT)]
    require_gcm: bool,
    // The file may be a pipe, which can be read only once.
    #[arg(skip)]
    loaded: OnceLock<Keys>,
}

impl Decrypting {
    pub(crate) fn resolve(&self) -> Result<Option<Decryption>> {
        let Some(path) = &self.keys else {
            return Ok(None);
        };
        let keys = match self.loaded.get() {
            Some(keys) => keys.clone(),
            None => load("--keys", path, None)?,
        };
        let keys = self.loaded.get_or_init(|| keys).clone();
        Ok(Some(self.with(keys, self.aad_prefix.as_deref())))
    }

    fn with(&self, keys: Keys, prefix: Option<&str>) -> Decryption {
        let decryption = Decryption::new(keys)
            .allow_plain(self.allow_plain)
            .require_gcm(self.require_gcm);
        match prefix {
            Some(prefix) => decryption.aad_prefix(prefix),
            None => decryption,
        }
    }

    /// What must be done before the key file serves `--encrypt` too, for a copy of `reader`.
    pub(crate) fn before_reuse(&self, reader: &Reader) -> Option<&'static str> {
        let path = self.keys.as_ref().filter(|_| reader.is_authenticated());
        match path {
            None => Some("Give --keys and --encrypt a key file that has the footer's key."),
            Some(path) if !path.is_file() => {
                Some("The keys came through a pipe, so give --keys and --encrypt a file of them.")
            }
            Some(path) => load("--encrypt", path, Some(reader.schema())).err().map(|_| {
                "The key file names columns that this file lacks, so give --encrypt one without them."
            }),
        }
    }
}

/// The keys of the second of two inputs.
#[derive(Args)]
pub(crate) struct DecryptingOther {
    /// Decrypt B with the keys in this file, and not with those of --keys
    #[arg(long, value_name = "KEYFILE", help_heading = INPUT)]
    b_keys: Option<PathBuf>,
    /// The AAD prefix that B must have been written with, if not that of --aad-prefix
    #[arg(long, value_name = "TEXT", requires = "b_keys", help_heading = INPUT)]
    b_aad_prefix: Option<String>,
}

impl DecryptingOther {
    /// `None` if it has no keys of its own. All that is not given is as for the `first`.
    pub(crate) fn resolve(&self, first: &Decrypting) -> Result<Option<Decryption>> {
        let prefix = self.b_aad_prefix.as_deref().or(first.aad_prefix.as_deref());
        let resolve = |path| Ok(first.with(load("--b-keys", path, None)?, prefix));
        self.b_keys.as_deref().map(resolve).transpose()
    }
}

/// Leaves the options of [`Decrypting`] out of the help of a command that refuses them.
pub(crate) fn hide(option: Arg) -> Arg {
    match option.get_help_heading() {
        Some(INPUT) => option.hide(true),
        _ => option,
    }
}

#[derive(Args)]
pub(crate) struct Encrypting {
    /// Encrypt with the keys in this file; columns without their own get the footer's
    #[arg(long, value_name = "KEYFILE", help_heading = OUTPUT)]
    pub(crate) encrypt: Option<PathBuf>,
    /// The cipher of the pages [default: gcm]
    #[arg(long, value_enum, ignore_case = true, requires = "encrypt", help_heading = OUTPUT)]
    cipher: Option<Cipher>,
    /// Only sign the footer, so that plain columns can be read without keys
    #[arg(long, requires = "encrypt", help_heading = OUTPUT)]
    plain_footer: bool,
    /// Do not encrypt this column or group (repeatable)
    #[arg(long, value_name = "COLUMN", requires = "encrypt", help_heading = OUTPUT)]
    plain_column: Vec<String>,
    /// The AAD prefix of the output, which names it so that no other file can pass for it
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new(), requires = "encrypt", help_heading = OUTPUT)]
    new_aad_prefix: Option<String>,
    /// Do not store that prefix, so that readers must supply it
    #[arg(long, requires = "new_aad_prefix", help_heading = OUTPUT)]
    omit_aad_prefix: bool,
    // The file may be a pipe, and a conversion that starts again needs it twice.
    #[arg(skip)]
    text: OnceLock<Zeroizing<Vec<u8>>>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Cipher {
    /// AES_GCM_V1, which detects any change
    Gcm,
    /// AES_GCM_CTR_V1, which cannot detect a forged page
    Ctr,
}

impl Encrypting {
    /// Columns go by their names in the output, whose `schema` is made only if it is needed.
    pub(crate) fn resolve(
        &self,
        schema: impl FnOnce() -> Result<Schema>,
    ) -> Result<Option<Encryption>> {
        let Some(path) = &self.encrypt else {
            return Ok(None);
        };
        let schema = schema()?;
        if self.text.get().is_none() {
            _ = self.text.set(read("--encrypt", path)?);
        }
        let text = self.text.get().map_or(&[][..], |text| text);
        let mut encryption = Encryption::new(parse("--encrypt", text, Some(&schema))?)
            .algorithm(match self.cipher {
                None | Some(Cipher::Gcm) => Algorithm::Gcm,
                Some(Cipher::Ctr) => Algorithm::GcmCtr,
            })
            .plain_footer(self.plain_footer)
            .aad_prefix(self.new_aad_prefix.as_deref().unwrap_or_default())
            .store_aad_prefix(!self.omit_aad_prefix);
        for path in &self.plain_column {
            for column in select(&schema, path)? {
                encryption = encryption.plain_column(column);
            }
        }
        Ok(Some(encryption))
    }
}

fn load(option: &str, path: &Path, schema: Option<&Schema>) -> Result<Keys> {
    parse(option, &read(option, path)?, schema)
}

fn parse(option: &str, text: &[u8], schema: Option<&Schema>) -> Result<Keys> {
    key_file::parse(text, schema)
        .map_err(|cause| Failure::Refusal(format!("the key file of {option}: {cause}")))
}

/// Errors name the option and not the path, which may be a key that was typed in its place.
fn read(option: &str, path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    let name = format!("the key file of {option}");
    let fail = |cause: String| Failure::Refusal(format!("{name}: {cause}"));
    // A buffer that grew would leave copies behind.
    let mut text = Zeroizing::new(Vec::with_capacity(LARGEST_FILE + 64));
    let read = |file: File| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut text);
    match File::open(path).and_then(read) {
        Ok(..=LARGEST_FILE) => Ok(text),
        Ok(_) => Err(fail(format!("it has more than {LARGEST_FILE} bytes"))),
        // Without its kind, so that it gets no advice that is meant for a Parquet file.
        Err(error) => Err(Failure::Of(
            name.into(),
            Box::new(io::Error::other(error).into()),
        )),
    }
}
