//! From an address and settings to a client of `object_store`.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use object_store::aws::AmazonS3Builder;
use object_store::azure::MicrosoftAzureBuilder;
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::http::HttpBuilder;
use object_store::{
    BackoffConfig, ClientOptions, HeaderMap, HeaderValue, ObjectStore, RetryConfig,
};
use percent_encoding::percent_decode_str;
use url::Url;

use super::address::{Address, Service, invalid};
use super::connector::Connector;
use super::messages::{Messages, Operation};
use super::settings::{Key, Settings};

pub(super) struct Client {
    pub(super) store: Arc<dyn ObjectStore>,
    pub(super) messages: Messages,
    /// `None` for a store that the caller made.
    pub(super) service: Option<Service>,
    /// The same for every way to spell the bucket.
    pub(super) bucket: String,
}

/// How long one try may take: enough for a part on a slow line.
const TIMEOUT: Duration = Duration::from_secs(300);

impl Client {
    pub(super) fn new(
        address: &Address,
        settings: impl Iterator<Item = (String, String)>,
    ) -> io::Result<Self> {
        let (service, root) = (address.service, &address.root);
        let settings = Settings::choose(address, settings)?;
        let mut messages = Messages::new(address, &settings);
        #[allow(
            deprecated,
            reason = "it lacks post-quantum key exchange, but builds in seconds"
        )]
        let provider = rustls::crypto::ring::default_provider();
        // This fails if the program has chosen one, which is as good.
        _ = provider.install_default();
        // Only a URL or an endpoint that says so leads to plain HTTP, and no redirect from HTTPS.
        let options = (ClientOptions::new().with_allow_http(true)).with_timeout(TIMEOUT);
        let retry = RetryConfig {
            backoff: BackoffConfig::default(),
            max_retries: 5,
            // It counts from the start of the first try, which it must therefore outlast.
            retry_timeout: TIMEOUT + Duration::from_secs(30),
        };
        macro_rules! build {
            ($builder:expr, $service:path) => {{
                let mut builder = ($builder.with_url(root.as_str()))
                    .with_http_connector(Connector)
                    .with_client_options(options)
                    .with_retry(retry);
                for (key, (_, value)) in &settings.by_key {
                    if let $service(key) = *key {
                        builder = builder.with_config(key, value);
                    }
                }
                builder.build().map(shared)
            }};
        }
        let store = match service {
            Service::S3 => build!(AmazonS3Builder::new(), Key::S3),
            Service::Gcs => build!(GoogleCloudStorageBuilder::new(), Key::Gcs),
            Service::Azure => build!(MicrosoftAzureBuilder::new(), Key::Azure),
            Service::Http => {
                let (url, headers) = move_password(root, &mut messages)?;
                (HttpBuilder::new().with_url(url).with_retry(retry))
                    .with_client_options(options.with_default_headers(headers))
                    .with_http_connector(Connector)
                    .build()
                    .map(shared)
            }
        };
        let host = root.host_str().unwrap_or_default();
        let bucket = match (service, address.account()) {
            (Service::Http, _) => root[url::Position::BeforeHost..].to_owned(),
            (Service::Azure, None) => {
                let account = settings.get("AZURE_STORAGE_ACCOUNT_NAME");
                format!("{host}@{}", account.unwrap_or_default())
            }
            (Service::Azure, Some(account)) => format!("{}@{account}", root.username()),
            _ => host.to_owned(),
        };
        Ok(Self {
            store: store
                .map_err(|error| invalid(messages.explain(&error, Operation::Other).to_string()))?,
            messages,
            service: Some(service),
            bucket,
        })
    }
}

fn shared(store: impl ObjectStore) -> Arc<dyn ObjectStore> {
    Arc::new(store)
}

/// The URL without its user and password, and the header that carries them instead.
fn move_password(url: &Url, messages: &mut Messages) -> io::Result<(Url, HeaderMap)> {
    let (mut bare, mut headers) = (url.clone(), HeaderMap::new());
    messages.hide(url.query().unwrap_or_default());
    if !url.username().is_empty() || url.password().is_some() {
        let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let token = BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&pair)));
        let mut value =
            HeaderValue::try_from(format!("Basic {token}")).map_err(io::Error::other)?;
        value.set_sensitive(true);
        headers.insert("authorization", value);
        messages.hide(&token);
        _ = (bare.set_username(""), bare.set_password(None));
    }
    bare.set_fragment(None);
    Ok((bare, headers))
}
