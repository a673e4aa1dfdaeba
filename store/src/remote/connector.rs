//! Builds the HTTP client. That of `object_store` follows every redirect, with tokens and
//! encryption keys, and has no option against it.

use std::error::Error;

use object_store::ClientConfigKey as Key;
use object_store::ClientOptions;
use object_store::client::{HttpClient, HttpConnector};
use reqwest::redirect::Policy;
use reqwest::{Certificate, NoProxy, Proxy};

use super::exchange::Exchange;
use super::settings::flag;

#[derive(Debug)]
pub(super) struct Connector;

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let store = "HTTP";
        let client =
            build(options).map_err(|source| object_store::Error::Generic { store, source });
        Ok(HttpClient::new(Exchange {
            client: client?,
            headers: options.get_default_headers().cloned().unwrap_or_default(),
        }))
    }
}

/// The options for tuning the pool, DNS and HTTP/2 have no effect.
fn build(options: &ClientOptions) -> Result<reqwest::Client, Box<dyn Error + Send + Sync>> {
    let get = |key: Key| options.get_config_value(&key);
    let is_on = |key: Key| {
        let value = get(key).and_then(|value| flag(&value));
        value.ok_or_else(|| format!("{} must be true or false", key.as_ref()))
    };
    let time = |key: Key| {
        let time = get(key).map(|value| humantime::parse_duration(&value));
        (time.transpose()).map_err(|_| format!("{} must be a time, such as 30s", key.as_ref()))
    };
    let agent = concat!("parqodec/", env!("CARGO_PKG_VERSION"));
    let mut builder = reqwest::Client::builder()
        .redirect(Policy::none())
        .user_agent(get(Key::UserAgent).as_deref().unwrap_or(agent))
        .https_only(!is_on(Key::AllowHttp)?)
        .tls_danger_accept_invalid_certs(is_on(Key::AllowInvalidCertificates)?)
        .http1_only()
        // Another crate may turn these on, and ranges count the bytes as they are stored.
        .no_gzip()
        .no_brotli()
        .no_zstd()
        .no_deflate();
    if let Some(time) = time(Key::Timeout)? {
        builder = builder.timeout(time);
    }
    if let Some(time) = time(Key::ConnectTimeout)? {
        builder = builder.connect_timeout(time);
    }
    if let Some(time) = time(Key::ReadTimeout)? {
        builder = builder.read_timeout(time);
    }
    if let Some(url) = get(Key::ProxyUrl) {
        let excluded = get(Key::ProxyExcludes).and_then(|hosts| NoProxy::from_string(&hosts));
        builder = builder.proxy(Proxy::all(url)?.no_proxy(excluded));
        if let Some(pem) = get(Key::ProxyCaCertificate) {
            builder = builder.tls_certs_merge([Certificate::from_pem(pem.as_bytes())?]);
        }
    }
    if is_on(Key::NoSystemCertificates)? {
        builder = builder.tls_certs_only([]);
    }
    Ok(builder.build()?)
}
