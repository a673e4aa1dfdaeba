//! What a URL names.

use std::io;

use object_store::path::Path;
use url::Url;

// `object_store` panics on a request whose URL, with all escapes, reaches 64 KiB.
const LONGEST_URL: usize = 32 << 10;
const LONGEST_BUCKET: usize = 255;
/// No store takes more than 1,024 characters.
pub(super) const LONGEST_KEY: usize = 4 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Service {
    S3,
    Gcs,
    Azure,
    Http,
}

pub(super) struct Address {
    pub(super) service: Service,
    /// The bucket. For HTTP it is the whole URL, which a signature may cover to the letter.
    pub(super) root: Url,
    pub(super) path: Path,
}

impl Address {
    /// No error quotes `url`.
    pub(super) fn parse(url: &str) -> io::Result<Self> {
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        let scheme = scheme.to_ascii_lowercase();
        let service = match scheme.as_str() {
            "s3" | "s3a" => Service::S3,
            "gs" => Service::Gcs,
            "az" | "azure" | "abfs" | "abfss" => Service::Azure,
            "http" | "https" => Service::Http,
            _ => {
                return Err(invalid(
                    "a URL must start with s3://, gs://, az://, abfss://, http:// or https://",
                ));
            }
        };
        let parse = |url: &str| {
            Url::parse(url).map_err(|cause| invalid(format!("the URL is not valid: {cause}")))
        };
        if service == Service::Http {
            let (root, path) = (parse(url)?, Path::default());
            check_length("the URL", root.as_str(), LONGEST_URL)?;
            return Ok(Self {
                service,
                root,
                path,
            });
        }
        // The key is taken as it stands, as the stores' own commands do.
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        let has_user = bucket.contains('@') && service != Service::Azure;
        if has_user || bucket.contains(':') || rest.contains('?') {
            return Err(invalid(
                "the URL of a store takes no user, password, port or query; \
                 credentials and the endpoint come from the environment",
            ));
        }
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._@$".contains(&byte);
        // Dots alone would be a step in the path of a request.
        if bucket.bytes().all(|byte| byte == b'.') || !bucket.bytes().all(is_plain) {
            return Err(invalid("the URL does not start with the name of a bucket"));
        }
        check_length("the name of the bucket", bucket, LONGEST_BUCKET)?;
        check_length("the key", key, LONGEST_KEY)?;
        // After azure://, `object_store` would take the account for the container.
        let scheme = if scheme == "azure" { "az" } else { &scheme };
        Ok(Self {
            service,
            root: parse(&format!("{scheme}://{bucket}"))?,
            path: parse_key(key)?,
        })
    }

    /// The Azure account, if the URL names one.
    pub(super) fn account(&self) -> Option<&str> {
        let has_one = self.service == Service::Azure && !self.root.username().is_empty();
        self.root.host_str()?.split('.').next().filter(|_| has_one)
    }
}

pub(super) fn parse_key(key: &str) -> io::Result<Path> {
    let path = Path::parse(key).ok().filter(|_| !key.starts_with('/'));
    path.ok_or_else(|| {
        invalid("a key cannot have a control character, or a part that is empty, . or ..")
    })
}

pub(super) fn check_length(what: &str, text: &str, limit: usize) -> io::Result<()> {
    match text.len() {
        size if size <= limit => Ok(()),
        size => Err(invalid(format!(
            "{what} has {size} bytes, and the limit is {limit}"
        ))),
    }
}

pub(super) fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, cause.into())
}
