//! Opening a data set: its listing, one part for the schema, and its summaries.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use parqodec::select::{Binding, Residue, Simplifier};
use parqodec::{Error, ReadOptions, Reader, Result, Schema};
use parqodec_records::parse_implied_predicate;

use super::keys::{self, Key};
use super::layout::Layout;
use super::listing::{Listing, not_found};
use super::summary::Summary;
use super::types::Records;
use super::{Contents, Dataset, PartFile, named};

pub(in crate::dataset) const NO_PARTS: &str = "there is no Parquet file";
/// How many parts are tried for the schema, if they do not open.
const MOST_TRIES: usize = 16;

/// How a [`Dataset`] is opened.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DatasetReadOptions {
    /// For each part. All share its budget.
    pub read: ReadOptions,
    /// The most bytes that each open object of a store keeps.
    pub cache: Option<u64>,
    /// Whether to read each part's own footer, even if `_metadata` agrees with the listing.
    pub ignore_summary: bool,
    /// The text of the predicate that will be asked. It selects nothing, but the part that is
    /// opened for the schema is then one whose partition can match, if there is any.
    pub condition: Option<String>,
}

impl Dataset {
    /// Finds the parts that `paths` name: files, folders and globs, on a disk or in a store. It
    /// opens one of them, and the summaries of a folder that is named alone.
    ///
    /// Fails if a path names nothing, if there is no part, or if the parts are not all in the
    /// same levels of `key=value` folders.
    pub fn open(paths: &[impl AsRef<Path>], options: &DatasetReadOptions) -> Result<Self> {
        let mut listing = Listing::new(paths, options)?;
        let (parts, notices, read) = (listing.parts, &mut listing.notices, &options.read);
        let keys = keys::parse(&parts)?;
        let common = (listing.common_summary.as_ref())
            .filter(|_| !keys.is_empty() || parts.is_empty())
            .and_then(|file| match file.open(read) {
                Ok(reader) => Some((file, reader)),
                Err(error) => {
                    notices.push(unused(file, &error));
                    None
                }
            });
        let common_schema = common.as_ref().map(|(_, reader)| reader.schema());
        let start = (options.condition.as_deref())
            .and_then(|condition| first_candidate(&keys, condition, common_schema));
        let (first_index, first, first_path) =
            match (open_any(&parts, start.unwrap_or(0), read), &common) {
                (Some(opened), _) => opened?,
                (None, Some((file, reader))) => (0, reader.clone(), file.path.clone()),
                (None, None) => return Err(nothing(paths, notices)),
            };
        let layout = Layout::new(keys, (first_index, &first), common_schema, notices)
            .map_err(|error| named(error, &first_path))?;

        let (summary_file, staleness) = (
            listing.summary.filter(|_| !options.ignore_summary),
            OnceLock::new(),
        );
        let summary = summary_file.as_ref().and_then(|file| {
            let checked = Summary::open(file, &parts, read).and_then(|summary| {
                let part = parts.get(first_index);
                part.map_or(Ok(()), |part| summary.compare(first_index, part, &first))?;
                Ok(summary)
            });
            checked.map_err(|error| staleness.set(error)).ok()
        });
        Ok(Self(Arc::new(Contents {
            options: read.clone(),
            notices: listing.notices,
            parts,
            first,
            first_index,
            first_path,
            layout,
            summary_file,
            summary,
            staleness,
        })))
    }
}

pub(super) fn unused(summary: &PartFile, error: &Error) -> String {
    let path = parqodec_records::escape_hidden(&summary.path);
    format!("{path} is not used: {}", error.cause())
}

/// The first part whose folders do not rule out `condition`, by the types that are known so far.
fn first_candidate(keys: &[Key], condition: &str, common: Option<&Schema>) -> Option<usize> {
    let (records, parts) = (Records::new(None, common), keys.first()?.of_part.len());
    let typed = keys
        .iter()
        .map(|key| records.apply(key, &mut Vec::new()).ok());
    let typed = typed.collect::<Option<Vec<_>>>()?;
    let schema = Schema::new("keys", typed.iter().map(|it| it.column.field().clone())).ok()?;
    let predicate = parse_implied_predicate(condition, &schema).ok()?;
    let simplifier = Simplifier::new(&predicate, &schema).ok()?;
    (0..parts).find(|&part| {
        let value = |at: usize| typed.get(at)?.get(*keys.get(at)?.of_part.get(part)?);
        simplifier.given(|at| value(at).map_or(Binding::Null, Binding::Value)) != Residue::Never
    })
}

/// A part from `start` on, or the error of that one. A bad part fails again when it is read, and
/// need not keep the others from being verified.
fn open_any(
    parts: &[PartFile],
    start: usize,
    options: &ReadOptions,
) -> Option<Result<(usize, Reader, String)>> {
    let all = parts.iter().enumerate();
    let candidates = all
        .clone()
        .skip(start)
        .chain(all.take(start))
        .take(MOST_TRIES);
    let mut tries = candidates.map(|(at, part)| Ok((at, part.open(options)?, part.path.clone())));
    Some(
        tries
            .next()?
            .or_else(|error| tries.find(Result::is_ok).unwrap_or(Err(error))),
    )
}

fn nothing(paths: &[impl AsRef<Path>], notices: &[String]) -> Error {
    let remark = notices
        .first()
        .map_or(String::new(), |it| format!("; {it}"));
    let error = not_found(&format!("{NO_PARTS}{remark}"));
    match paths {
        [path] => named(
            error,
            &parqodec_store::redact(&path.as_ref().to_string_lossy()),
        ),
        _ => error,
    }
}
