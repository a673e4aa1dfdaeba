//! What parts are called.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use parqodec::schema::TimeUnit;
use parqodec::{Codec, Error, Result};
use parqodec_records::{LogicalValue, Timestamp};

use super::super::hive;

/// What a part's name can be made of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NewPart<'a> {
    /// The partition's folders, each followed by `/`.
    pub folder: &'a str,
    /// Its number in that folder, from 0 or after the parts that are appended to.
    pub number: u64,
    /// When the write began.
    pub time: SystemTime,
    /// The codec of its first column.
    pub codec: Codec,
}

type Namer = dyn Fn(&NewPart<'_>) -> String + Send + Sync;

/// Names parts. The default is `part.0.parquet` and so on, with zeros in front so that they sort.
///
/// It parses from a template with `{number}`, `{number:WIDTH}`, `{uuid}`, `{timestamp}` and
/// `{codec}`. A name that is taken, is hidden, has a folder in it or lacks a Parquet extension
/// fails the write.
///
/// ```
/// use parqodec_tools::dataset::PartNames;
///
/// let by_template: PartNames = "part-{number:5}-{uuid}.{codec}.parquet".parse()?;
/// let by_closure = PartNames::new(|part| format!("trips.{}.parquet", part.number + 1));
/// assert!("../{number}.parquet".parse::<PartNames>().is_err());
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct PartNames(pub(super) Option<Arc<Namer>>);

impl PartNames {
    /// Names each part by `name`.
    pub fn new(name: impl Fn(&NewPart<'_>) -> String + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(name)))
    }
}

impl FromStr for PartNames {
    type Err = Error;

    fn from_str(template: &str) -> Result<Self> {
        let sample = NewPart {
            folder: "",
            number: 0,
            time: UNIX_EPOCH,
            codec: Codec::Snappy,
        };
        check(&fill(template, &sample)?)?;
        let template = template.to_owned();
        Ok(Self::new(move |part| {
            fill(&template, part).unwrap_or_default()
        }))
    }
}

impl fmt::Debug for PartNames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PartNames").finish_non_exhaustive()
    }
}

fn fill(template: &str, part: &NewPart<'_>) -> Result<String> {
    let unknown = || {
        Error::invalid_input(
            "a name can have {number}, {number:WIDTH}, {uuid}, {timestamp} and {codec}, and no \
             other braces",
        )
    };
    let mut pieces = template.split('{');
    let mut name = String::from_iter(pieces.next());
    for piece in pieces {
        let (field, text) = piece.split_once('}').ok_or_else(unknown)?;
        name += &match field {
            "number" => part.number.to_string(),
            "uuid" => uuid::Uuid::new_v4().to_string(),
            "timestamp" => timestamp(part.time),
            "codec" => part.codec.to_string().to_lowercase(),
            _ => {
                let width = (field.strip_prefix("number:")).and_then(|it| it.parse::<u8>().ok());
                let width = usize::from(width.ok_or_else(unknown)?);
                format!("{:0width$}", part.number)
            }
        };
        name += text;
    }
    match name.contains('}') {
        true => Err(unknown()),
        false => Ok(name),
    }
}

/// Such as `20240229T235959Z`.
fn timestamp(time: SystemTime) -> String {
    let millis = time
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_millis();
    let time = Timestamp::new(millis as i64, TimeUnit::Millis, true);
    let text = LogicalValue::Timestamp(time)
        .to_string()
        .replace(['-', ':'], "");
    format!("{text:.15}Z")
}

/// Fails unless readers would find a part of this name in its folder.
pub(super) fn check(name: &str) -> Result<()> {
    let fault = if name.contains(['/', '\\']) {
        "must not have a folder in it"
    } else if name.starts_with(['.', '_']) {
        "must not start with . or _, which hides it from readers"
    } else if name.contains(['=', ':']) || name.contains(char::is_control) {
        "must not have =, : or a control character"
    } else if !hive::is_part(name) {
        "must end in .parquet, .parq or .pq"
    } else if name.len() > hive::LONGEST_NAME {
        "must not be longer than 255 bytes"
    } else {
        return Ok(());
    };
    Err(Error::invalid_input(format_args!(
        "a part's name {fault}: {name:?}"
    )))
}

pub(super) fn numbered(number: u64, width: usize) -> String {
    format!("part.{number:0width$}.parquet")
}

/// The number in a default name, and its digits.
pub(super) fn number_in(name: &str) -> Option<(u64, usize)> {
    let digits = name.strip_prefix("part.")?.strip_suffix(".parquet")?;
    Some((digits.parse::<u32>().ok()?.into(), digits.len()))
}

/// Whether this crate, Dask, DuckDB, Polars, pyarrow or Spark gives such a name by default.
pub(super) fn is_usual(name: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let is_uuid = |text: &str| uuid::Uuid::try_parse(text).is_ok();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let mut numbers = ["part.", "part-", "data_", "0000"]
        .into_iter()
        .filter_map(|it| stem.strip_prefix(it));
    let has_uuid = || {
        (0..stem.len())
            .filter_map(|at| stem.get(at..at + 36))
            .any(is_uuid)
    };
    stem == "0"
        || numbers.any(is_number)
        || stem.starts_with("part-") && has_uuid()
        || (stem.split_once('-')).is_some_and(|(id, number)| is_uuid(id) && is_number(number))
}
