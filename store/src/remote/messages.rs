//! Errors without secrets. Those of `object_store` quote whole URLs, and whole answers, in which
//! servers repeat keys and tokens. So only chosen parts are kept, and the original is dropped.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::iter;

use object_store::client::{HttpError, HttpErrorKind};
use url::Url;

use super::address::{Address, Service};
use super::exchange::MOST_REDIRECTS;
use super::settings::Settings;
use crate::redact;

pub(super) const REPLACED: &str = "the object was replaced while it was being read";
pub(super) const EXISTS: &str = "the object exists";

const BARE_REDIRECT: &str = "Received redirect without LOCATION";

/// A name that holds one of these is that of a secret, or of a way to get one.
const CREDENTIALS: [&str; 6] = [
    "KEY",
    "SECRET",
    "TOKEN",
    "CREDENTIAL",
    "SERVICE_ACCOUNT",
    "CLI",
];

/// What a request was for, which decides what its status means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Read,
    /// A write on the condition that there is no object.
    Create,
    Other,
}

#[derive(Default)]
pub(super) struct Messages {
    service: Option<Service>,
    /// For errors that have no URL, as those of Azure with a SAS token.
    server: Option<String>,
    secrets: Vec<String>,
    /// What to set, if no credentials are.
    advice: Option<&'static str>,
}

impl Messages {
    pub(super) fn new(address: &Address, settings: &Settings) -> Self {
        let account = (address.account()).or(settings.get("AZURE_STORAGE_ACCOUNT_NAME"));
        let mut messages = Self {
            service: Some(address.service),
            server: (settings.endpoint().as_ref().map(origin))
                .or(account.map(|name| format!("the Azure account {name}"))),
            ..Self::default()
        };
        let mut has_credentials = false;
        for (name, value) in settings.by_key.values() {
            has_credentials |= name.ends_with("_SKIP_SIGNATURE");
            if CREDENTIALS.iter().any(|word| name.contains(word)) {
                has_credentials = true;
                messages.hide(value);
            }
        }
        messages.advice = match address.service {
            _ if has_credentials => None,
            Service::S3 => {
                Some("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_SKIP_SIGNATURE=true")
            }
            Service::Gcs => Some("GOOGLE_APPLICATION_CREDENTIALS, or GOOGLE_SKIP_SIGNATURE=true"),
            Service::Azure => Some("AZURE_STORAGE_ACCOUNT_KEY, or AZURE_SKIP_SIGNATURE=true"),
            Service::Http => None,
        };
        messages
    }

    pub(super) fn hide(&mut self, secret: &str) {
        // Shorter ones, such as `true`, would only garble messages.
        if secret.len() > 5 {
            self.secrets.push(secret.to_owned());
        }
    }

    pub(super) fn explain(&self, error: &object_store::Error, operation: Operation) -> io::Error {
        let text = error.to_string();
        let causes = || iter::successors(Some(error as &dyn Error), |&cause| cause.source());
        let transport = causes().find_map(|cause| cause.downcast_ref::<HttpError>());
        // A store's own error may start with the same words as the one that has the URL.
        let server = (text.split("Error performing ").skip(1))
            .filter_map(|request| Url::parse(request.split(' ').nth(1)?).ok())
            .find(|url| url.scheme().starts_with("http"))
            .map(|url| origin(&url));
        let server = (server.as_deref().or(self.server.as_deref())).unwrap_or("the server");
        let (status, number) = (status(&text), status_number(&text));
        let code = after(&text, "<Code>")
            .and_then(|rest| rest.split('<').next())
            .filter(|code| code.len() < 50 && code.bytes().all(|byte| byte.is_ascii_alphabetic()));
        let answer = format!(
            "{server} answered {}{}",
            status.unwrap_or("with an error"),
            code.map_or(String::new(), |code| format!(" ({code})"))
        );
        let is_read = operation == Operation::Read;
        let (kind, message) = match (error, number, transport) {
            // `object_store` calls every conflict so, such as one with a lease or another request.
            (object_store::Error::AlreadyExists { .. }, ..)
                if operation == Operation::Create
                    && (number != Some(409) || code == Some("BlobAlreadyExists")) =>
            {
                (ErrorKind::AlreadyExists, EXISTS.into())
            }
            (object_store::Error::Precondition { .. }, ..) | (_, Some(412), _) if is_read => {
                (ErrorKind::Other, REPLACED.into())
            }
            (object_store::Error::InvalidPath { source }, ..) => (
                ErrorKind::InvalidData,
                format!("the store has a key that cannot be used: {source}"),
            ),
            (_, Some(301..=303 | 307 | 308), _) => (
                ErrorKind::Other,
                format!(
                    "{answer}; only reads follow a redirect, at most {MOST_REDIRECTS} times and \
                     never from HTTPS to HTTP"
                ),
            ),
            (_, None, _) if text.contains(BARE_REDIRECT) => {
                let advice = match self.service {
                    Some(Service::S3) => "; set AWS_REGION to the region of the bucket",
                    _ => "",
                };
                let message = format!("{server} answered with a redirect to nowhere{advice}");
                (ErrorKind::Other, message)
            }
            (_, Some(404), _) => (ErrorKind::NotFound, format!("not found: {answer}")),
            (object_store::Error::NotFound { .. }, None, _) => {
                (ErrorKind::NotFound, "not found".into())
            }
            (_, Some(401 | 403), _) => (
                ErrorKind::PermissionDenied,
                format!("access denied: {answer}"),
            ),
            // The ways to refuse a range.
            (_, Some(400 | 416), _) if is_read => (ErrorKind::Unsupported, answer),
            (_, Some(number), _)
                if number == 501 || matches!(code, Some("NotImplemented" | "NotSupported")) =>
            {
                (ErrorKind::Unsupported, answer)
            }
            (_, Some(_), _) => (ErrorKind::Other, answer),
            _ if text.contains("returned error response") => (ErrorKind::Other, answer),
            (.., Some(transport)) => {
                let cause = causes().last().map(ToString::to_string).unwrap_or_default();
                let (kind, what) = match transport.kind() {
                    HttpErrorKind::Connect => (ErrorKind::NotConnected, "cannot reach"),
                    HttpErrorKind::Timeout => (ErrorKind::TimedOut, "no answer from"),
                    HttpErrorKind::Decode if !is_read => {
                        (ErrorKind::InvalidData, "cannot use the answer of")
                    }
                    _ => (ErrorKind::ConnectionAborted, "lost the connection to"),
                };
                (kind, format!("{what} {server}: {}", without_values(&cause)))
            }
            _ if text.contains("non-partial response")
                || text.contains("Range request not supported") =>
            {
                (
                    ErrorKind::Unsupported,
                    "the server does not serve byte ranges".into(),
                )
            }
            (
                object_store::Error::NotSupported { .. }
                | object_store::Error::NotImplemented { .. },
                ..,
            ) => (
                ErrorKind::Unsupported,
                without_values(&self.without_secrets(text)),
            ),
            _ => (
                ErrorKind::Other,
                without_values(&self.without_secrets(text)),
            ),
        };
        self.error(kind, message)
    }

    pub(super) fn error(&self, kind: ErrorKind, message: String) -> io::Error {
        let mut message = self.without_secrets(message);
        if let Some(names) = self.advice
            && kind != ErrorKind::AlreadyExists
        {
            message +=
                &format!("; the environment has no credentials: set {names} for public data");
        }
        io::Error::new(kind, message)
    }

    fn without_secrets(&self, text: String) -> String {
        (self.secrets.iter()).fold(text, |text, secret| text.replace(secret, "***"))
    }
}

/// Whether the store turned the request down at its first try, so that it has had no effect.
pub(super) fn is_refusal(error: &object_store::Error) -> bool {
    use object_store::Error::{AlreadyExists, NotImplemented, NotSupported};
    let text = error.to_string();
    let is_refused = match status_number(&text) {
        Some(number) => number < 500,
        None if text.contains(BARE_REDIRECT) => true,
        None => matches!(
            error,
            AlreadyExists { .. } | NotImplemented { .. } | NotSupported { .. }
        ),
    };
    is_refused && !text.contains(" retries, max_retries: ")
}

/// Such as `403 Forbidden`. The type of error that has it as a field is private.
fn status(text: &str) -> Option<&str> {
    after(text, "non-2xx status code: ")?.split(':').next()
}

fn status_number(text: &str) -> Option<u16> {
    status(text)?.get(..3)?.parse().ok()
}

/// `error` with `what` has failed before its message.
pub(super) fn introduce(what: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{what}: {error}"))
}

fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

fn after<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    Some(text.split_once(mark)?.1)
}

/// `text` without what it quotes, and with its URLs redacted.
fn without_values(text: &str) -> String {
    let text = match (text.split_once('"'), text.rsplit_once('"')) {
        (Some((start, _)), Some((_, end))) => format!("{start}***{end}"),
        _ => text.to_owned(),
    };
    Vec::from_iter(text.split(' ').map(redact)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explain(settings: &[(&str, &str)], cause: &str) -> String {
        let settings = settings
            .iter()
            .map(|&(name, value)| (name.into(), value.into()));
        let (store, source) = ("S3", cause.into());
        let address = Address::parse("s3://b/k").unwrap();
        let messages = Messages::new(&address, &Settings::choose(&address, settings).unwrap());
        let error = object_store::Error::Generic { store, source };
        messages.explain(&error, Operation::Read).to_string()
    }

    #[test]
    fn an_unknown_error_loses_its_secrets_quotes_and_queries() {
        let cause = "bad hunter22 at http://a:b@c/d?e=f in \"x\" and \"y\" here";
        assert_eq!(
            explain(&[("AWS_SESSION_TOKEN", "hunter22")], cause),
            "Generic S3 error: bad *** at http://***@c/d?*** in *** here"
        );
    }

    #[test]
    fn a_lack_of_credentials_is_named() {
        assert!(explain(&[("AWS_REGION", "here")], "no").contains("set AWS_ACCESS_KEY_ID and"));
        assert!(!explain(&[("AWS_SKIP_SIGNATURE", "true")], "no").contains("credentials"));
    }
}
