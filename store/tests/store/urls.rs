//! No test here sends a request.

use std::io;

use parqodec_store::{Location, redact};

const SETTINGS: [(&str, &str); 8] = [
    ("AWS_ENDPOINT_URL", "http://127.0.0.1:1"),
    ("AWS_ACCESS_KEY_ID", "dummy"),
    ("AWS_SECRET_ACCESS_KEY", "SECRET"),
    ("GOOGLE_BASE_URL", "http://127.0.0.1:1"),
    ("GOOGLE_BEARER_TOKEN", "SECRET"),
    ("AZURE_STORAGE_ENDPOINT", "http://127.0.0.1:1"),
    ("AZURE_STORAGE_ACCOUNT_NAME", "me"),
    ("AZURE_STORAGE_ACCOUNT_KEY", "SECRETAA"),
];

fn locate(url: &str) -> io::Result<Location> {
    Location::from_url(url, SETTINGS)
}

#[test]
fn spellings_of_one_object_are_equal() {
    let same = |a, b| locate(a).unwrap() == locate(b).unwrap();
    assert!(same("s3://b/k", "S3A://b/k"));
    assert!(same("az://b/k", "abfss://b@me.dfs.core.windows.net/k"));
    assert!(same("az://b/k", "azure://b@me.dfs.core.windows.net/k"));
    assert!(!same("az://b/k", "abfss://c@me.dfs.core.windows.net/k"));
    assert!(!same("s3://b/k", "gs://b/k") && !same("s3://b/k", "s3://c/k"));
    assert!(!same("s3://b/a%20b", "s3://b/a b"));
    assert_eq!(
        locate("gs://b/").unwrap().child("x/y").unwrap(),
        locate("gs://b/x/y").unwrap()
    );
}

#[test]
fn no_secret_shows() {
    for url in [
        "http://ada:SECRET@127.0.0.1:1/a?sig=SECRET#SECRET",
        "http://SECRET@127.0.0.1:1/a",
        "http://ada:SECRET/SECRET@127.0.0.1:1/a",
        "http://ada:SECRET#SECRET@127.0.0.1:1/a",
        "http://ada:SECRET@SECRET?SECRET@127.0.0.1:1/a",
        "s3://id:SECRET@b/k",
        "az://b/k?sig=SECRET",
        "ftp://ada:SECRET@127.0.0.1:1/a",
        "s3://b/k",
        "gs://b/k",
        "az://b/k",
    ] {
        let location = locate(url);
        let upload = location.as_ref().map(Location::replace);
        let shown = format!("{} {location:?} {upload:?}", redact(url));
        assert!(!shown.contains("SECRET"), "{shown}");
    }
}

#[test]
fn what_would_not_fit_a_request_is_refused() {
    let (long, half) = ("k".repeat(70_000), "k".repeat(3000));
    let sas = SETTINGS
        .into_iter()
        .chain([("AZURE_STORAGE_SAS_KEY", long.as_str())]);
    for location in [
        locate(&format!("s3://b/{long}")),
        locate(&format!("gs://{long}/k")),
        locate(&format!("http://127.0.0.1:1/k?{long}")),
        // Escapes make it three times as long.
        locate(&format!("http://127.0.0.1:1/{}", "é".repeat(12_000))),
        locate(&format!("s3://b/{half}")).unwrap().child(&half),
        Location::from_url("az://b/k", sas),
    ] {
        assert!(
            location
                .unwrap_err()
                .to_string()
                .contains("and the limit is")
        );
    }
}

#[test]
fn variables_of_other_programs_are_ignored() {
    let others = [
        ("AWS_USE_FIPS_ENDPOINT", "false"),
        ("AWS_USE_DUALSTACK_ENDPOINT", "false"),
        ("AWS_IOT_ENDPOINT", "127.0.0.1"),
        ("AWS_BEDROCK_TOKEN", "Bearer x"),
        ("GOOGLE_API_USE_MTLS_ENDPOINT", "never"),
        ("AZURE_OPENAI_ENDPOINT", "http://127.0.0.1:1/?api-version=1"),
        ("AZURE_ENDPOINT", "http://127.0.0.1:1/?api-version=1"),
        ("AZURE_SPEECH_REGION", "West Europe"),
        ("AZURE_USE_FABRIC_ENDPOINT", "false"),
        ("ENDPOINT", "none"),
    ];
    for url in ["s3://b/k", "gs://b/k", "az://b/k"] {
        let location = Location::from_url(url, SETTINGS.into_iter().chain(others));
        assert_eq!(location.unwrap(), locate(url).unwrap());
    }
}

#[test]
fn bad_urls_and_settings_are_named() {
    for (url, setting, expected) in [
        ("s3:///k", None, "name of a bucket"),
        ("s3://./b/k", None, "name of a bucket"),
        ("gs://../b/k", None, "name of a bucket"),
        (
            "abfss://b@you.dfs.core.windows.net/k",
            None,
            "is for the account me, not you",
        ),
        (
            "s3://b/k",
            Some(("AWS_VIRTUAL_HOSTED_STYLE_REQUEST", "Yes")),
            "must name the bucket",
        ),
        (
            "s3://b/k",
            Some(("AWS_SSE_CUSTOMER_KEY_BASE64", "SECRETAA")),
            "ENCRYPTION=sse-c",
        ),
        (
            "s3://b/k",
            Some(("AWS_SSE_KMS_KEY_ID", "SECRET")),
            "ENCRYPTION=aws:kms",
        ),
        (
            "s3://b/k",
            Some(("AWS_TIMEOUT", "soon")),
            "timeout must be a time",
        ),
        (
            "gs://b/k",
            Some(("GOOGLE_ALLOW_HTTP", "maybe")),
            "must be true or false",
        ),
        ("s3://b/../k", None, "a key cannot have"),
        ("s3://b/k/", None, "names a folder"),
        ("http://127.0.0.1:1/k", None, "cannot be written"),
        (
            "s3://b/k",
            Some(("AWS_ENDPOINT_URL", "127.0.0.1:1")),
            "AWS_ENDPOINT_URL must be",
        ),
        (
            "s3://b/k",
            Some(("AWS_SESSION_TOKEN", "SECRET\nSECRET")),
            "AWS_SESSION_TOKEN has",
        ),
        (
            "gs://b/k",
            Some(("GOOGLE_SERVICE_ACCOUNT_KEY", "\"SECRET\"")),
            "service account",
        ),
        (
            "az://b/k",
            Some(("AZURE_STORAGE_ACCOUNT_KEY", "SECRET!")),
            "Access Key",
        ),
    ] {
        let location = Location::from_url(url, SETTINGS.into_iter().chain(setting));
        let error = format!("{:?}", location.and_then(|at| at.replace()).unwrap_err());
        assert!(
            error.contains(expected) && !error.contains("SECRET"),
            "{error}"
        );
    }
}
