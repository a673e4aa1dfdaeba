//! The settings that `object_store` knows, without those that it would panic on or misapply.

use std::collections::{BTreeMap, HashMap};
use std::io;

use object_store::ClientConfigKey;
use object_store::aws::AmazonS3ConfigKey as S3;
use object_store::azure::AzureConfigKey as Azure;
use object_store::gcp::GoogleConfigKey as Gcs;
use url::Url;

use super::address::{Address, Service, check_length, invalid};

/// The most bytes of a setting that may go into a URL.
const LONGEST_SETTING: usize = 8 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    S3(S3),
    Gcs(Gcs),
    Azure(Azure),
}

impl Key {
    fn parse(service: Service, name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        match (service, name.split_once('_')?.0) {
            (Service::S3, "aws") => name.parse().ok().map(Self::S3),
            (Service::Gcs, "google") => name.parse().ok().map(Self::Gcs),
            (Service::Azure, "azure" | "identity") => name.parse().ok().map(Self::Azure),
            _ => None,
        }
    }

    fn check(self, name: &str, value: &str) -> io::Result<()> {
        let check_word = || match value.bytes().all(|byte| byte.is_ascii_graphic()) {
            true => Ok(()),
            false => Err(invalid(format!(
                "{name} has a space or a character that is not ASCII"
            ))),
        };
        let is_web = |url: Url| {
            ["http", "https"].contains(&url.scheme()) && !value.contains(['@', '?', '#', ' '])
        };
        match self {
            Self::S3(S3::Token)
            | Self::Gcs(Gcs::BearerToken)
            | Self::Azure(Azure::Token | Azure::FabricSessionToken) => return check_word(),
            Self::S3(S3::Client(ClientConfigKey::ProxyCaCertificate))
            | Self::Gcs(
                Gcs::Client(ClientConfigKey::ProxyCaCertificate) | Gcs::ServiceAccountKey,
            )
            | Self::Azure(Azure::Client(ClientConfigKey::ProxyCaCertificate)) => return Ok(()),
            Self::S3(S3::AccessKeyId | S3::Region | S3::DefaultRegion) => check_word()?,
            Self::S3(S3::Endpoint | S3::S3Endpoint | S3::StsEndpoint | S3::MetadataEndpoint)
            | Self::Gcs(Gcs::BaseUrl)
            | Self::Azure(Azure::Endpoint | Azure::MsiEndpoint)
                if !Url::parse(value).is_ok_and(is_web) =>
            {
                return Err(invalid(format!(
                    "{name} must be an http:// or https:// URL, without a user or a query"
                )));
            }
            _ => {}
        }
        check_length(name, value, LONGEST_SETTING)
    }
}

/// Those of one service. Of several names for one key, the last in the alphabet counts.
pub(super) struct Settings {
    service: Service,
    /// The name in upper case, and the value.
    pub(super) by_key: HashMap<Key, (String, String)>,
}

impl Settings {
    pub(super) fn choose(
        address: &Address,
        all: impl Iterator<Item = (String, String)>,
    ) -> io::Result<Self> {
        let service = address.service;
        let all = all.map(|(name, value)| (name.to_ascii_uppercase(), value.trim().to_owned()));
        let by_key = (BTreeMap::from_iter(all.filter(|(_, value)| !value.is_empty())).into_iter())
            .filter_map(|(name, value)| Some((Key::parse(service, &name)?, (name, value))));
        let by_key = HashMap::from_iter(by_key);
        for (key, (name, value)) in &by_key {
            key.check(name, value)?;
        }
        let settings = Self { service, by_key };
        settings.check_endpoint(address)?;
        settings.check_encryption()?;
        Ok(settings)
    }

    /// The value under this name or another for the same key.
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        Some(&self.by_key.get(&Key::parse(self.service, name)?)?.1)
    }

    pub(super) fn endpoint(&self) -> Option<Url> {
        let names = [
            "AWS_ENDPOINT_URL_S3",
            "AWS_ENDPOINT_URL",
            "GOOGLE_BASE_URL",
            "AZURE_STORAGE_ENDPOINT",
        ];
        Url::parse(names.iter().find_map(|name| self.get(name))?).ok()
    }

    /// An endpoint for one bucket or account would serve in place of any that a URL names.
    fn check_endpoint(&self, address: &Address) -> io::Result<()> {
        let Some(endpoint) = self.endpoint() else {
            return Ok(());
        };
        let bucket = address.root.host_str().unwrap_or_default();
        let has_bucket = (endpoint.host_str())
            .is_some_and(|it| it.starts_with(&format!("{bucket}.")))
            || (endpoint.path().trim_end_matches('/')).ends_with(&format!("/{bucket}"));
        if !has_bucket && self.get("AWS_VIRTUAL_HOSTED_STYLE_REQUEST").and_then(flag) == Some(true)
        {
            return Err(invalid(format!(
                "with AWS_VIRTUAL_HOSTED_STYLE_REQUEST the endpoint must name the bucket, \
                 as in https://{bucket}.example.com"
            )));
        }
        match (self.get("AZURE_STORAGE_ACCOUNT_NAME"), address.account()) {
            (Some(served), Some(named)) if !served.eq_ignore_ascii_case(named) => Err(invalid(
                format!("AZURE_STORAGE_ENDPOINT is for the account {served}, not {named}"),
            )),
            _ => Ok(()),
        }
    }

    /// A key without its kind of encryption would be ignored.
    fn check_encryption(&self) -> io::Result<()> {
        let chosen = self.get("AWS_SERVER_SIDE_ENCRYPTION").unwrap_or_default();
        for (key, kind) in [
            ("AWS_SSE_CUSTOMER_KEY_BASE64", "sse-c"),
            ("AWS_SSE_KMS_KEY_ID", "aws:kms"),
        ] {
            if self.get(key).is_some() && !chosen.starts_with(kind) {
                let cause = format!("{key} needs AWS_SERVER_SIDE_ENCRYPTION={kind}");
                return Err(invalid(cause));
            }
        }
        Ok(())
    }
}

/// As `object_store` reads a boolean. Its parser is private.
pub(super) fn flag(value: &str) -> Option<bool> {
    match value.to_ascii_lowercase().as_str() {
        "1" | "true" | "on" | "yes" | "y" => Some(true),
        "0" | "false" | "off" | "no" | "n" => Some(false),
        _ => None,
    }
}
