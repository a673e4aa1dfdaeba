//! One request and its answer: which redirects are followed, and what `object_store` gets to see.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use async_trait::async_trait;
use chrono::DateTime;
use object_store::client::{HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService};
use percent_encoding::{CONTROLS, percent_encode};
use reqwest::header::{
    CONTENT_LENGTH, CONTENT_TYPE, ETAG, HeaderMap, HeaderValue, IF_MATCH, LAST_MODIFIED, LOCATION,
    RANGE,
};
use reqwest::{Method, StatusCode};
use url::Url;

pub(super) const MOST_REDIRECTS: usize = 10;

#[derive(Debug)]
pub(super) struct Exchange {
    /// It follows no redirect, and adds no secret.
    pub(super) client: reqwest::Client,
    /// Added to each request.
    pub(super) headers: HeaderMap,
}

#[async_trait]
impl HttpService for Exchange {
    async fn call(&self, mut request: HttpRequest) -> Result<HttpResponse, HttpError> {
        request.headers_mut().extend(self.headers.clone());
        let mut answer = self.client.call(request.clone()).await?;
        for _ in 0..MOST_REDIRECTS {
            if redirect(&mut request, &answer).is_none() {
                break;
            }
            answer = self.client.call(request.clone()).await?;
        }
        // A sign-in page with an ETag would pass for the store's receipt.
        if request.method() == Method::PUT && is_web_page(&answer) {
            let cause = "it is a web page, not that of a store";
            return Err(HttpError::new_boxed(HttpErrorKind::Decode, cause.into()));
        }
        mend(&mut answer);
        Ok(answer)
    }
}

/// Points `request` to where `answer` sends it, if it is to go there.
fn redirect(request: &mut HttpRequest, answer: &HttpResponse) -> Option<()> {
    if !request.method().is_safe() || !matches!(answer.status().as_u16(), 301..=303 | 307 | 308) {
        return None;
    }
    let location = str::from_utf8(answer.headers().get(LOCATION)?.as_bytes()).ok()?;
    let from = Url::parse(&request.uri().to_string()).ok()?;
    let to = from.join(location).ok()?;
    if to.scheme() != "https" && to.scheme() != from.scheme() {
        return None;
    }
    *request.uri_mut() = to.as_str().parse().ok()?;
    if to.origin() != from.origin() {
        let kept = (request.headers().iter()).filter(|(name, _)| [RANGE, IF_MATCH].contains(name));
        *request.headers_mut() =
            (kept.map(|(name, value)| (name.clone(), value.clone()))).collect();
    }
    Some(())
}

/// Some stores call an empty answer HTML.
fn is_web_page(answer: &HttpResponse) -> bool {
    let header = |name| answer.headers().get(name);
    answer.status().is_success()
        && header(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"))
        && header(CONTENT_LENGTH).is_some_and(|length| length != "0")
}

/// Rewrites the headers that would make `object_store` refuse a sound answer. ETag and date tell
/// versions apart, so different values stay different.
fn mend(answer: &mut HttpResponse) {
    if answer.status() == StatusCode::PARTIAL_CONTENT {
        // It has to be there, though only Content-Range counts.
        (answer.headers_mut().entry(CONTENT_LENGTH)).or_insert(0.into());
    }
    for (name, value) in answer.headers_mut() {
        let mended = match value.to_str() {
            text if name == LAST_MODIFIED
                && !(text.as_ref()).is_ok_and(|it| DateTime::parse_from_rfc2822(it).is_ok()) =>
            {
                let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&*value);
                let date = DateTime::from_timestamp((hash as u32).into(), 0);
                date.unwrap_or_default().to_rfc2822()
            }
            Ok(_) => continue,
            Err(_) => {
                // A weak tag is not sent back.
                let mark = if name == ETAG { "W/" } else { "" };
                format!("{mark}{}", percent_encode(value.as_bytes(), CONTROLS))
            }
        };
        if let Ok(mended) = HeaderValue::try_from(mended) {
            *value = mended;
        }
    }
}
