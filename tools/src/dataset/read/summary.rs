//! `_metadata`: the row groups of all parts in one footer, and how far it can be believed.
//!
//! A listing cannot prove that a part is unchanged, but it shows nearly every change. A part stands
//! unopened only if it is older than the summary, and its size is to the byte what the summary
//! implies. Any other has its own footer read, and compared.

use std::collections::HashMap;
use std::ops::Range;

use parqodec::format::{ColumnChunk, FlatChunk, FlatRowGroup, Statistics, Trailer};
use parqodec::{Error, ReadOptions, Reader, Result};
use parqodec_store::Folder;

use super::PartFile;
use crate::rewrite::agreement;

/// How much a footer without row groups can exceed the rest of one with some.
const EMPTY_ALLOWANCE: i64 = 32;

#[derive(Debug)]
pub(super) struct Summary {
    pub(super) reader: Reader,
    /// One for each part.
    claims: Vec<Claim>,
}

/// What the summary says of one part.
#[derive(Clone, Debug, Default)]
struct Claim {
    row_groups: Range<usize>,
    /// Where the last chunk's pages, indexes and filter end.
    data_end: i64,
    /// The part's bytes that its row groups do not account for: the schema and the like, which
    /// are the same in all parts of one writer.
    rest: Option<i64>,
    is_current: bool,
}

impl Summary {
    /// Fails if the listing shows it to be stale. No path in it is ever opened: each is only
    /// looked for among `parts`.
    pub(super) fn open(file: &PartFile, parts: &[PartFile], options: &ReadOptions) -> Result<Self> {
        let reader = file.open(options)?;
        let mut claims = assign(&reader, parts)?;
        for (claim, part) in claims.iter_mut().zip(parts) {
            if claim.data_end.saturating_add(Trailer::SIZE as i64) > part.size().cast_signed() {
                let (name, size, end) = (part.name(), part.size(), claim.data_end);
                return Err(stale(format!(
                    "{name:?} has {size} bytes, but its data should reach to {end}"
                )));
            }
            claim.rest = rest(&reader, claim, part);
        }
        let mut rests = Vec::from_iter(claims.iter().filter_map(|claim| claim.rest));
        rests.sort_unstable();
        let usual = rests.get(rests.len() / 2).copied();
        // A copy of the folder gets new times, in an order that tells nothing.
        let is_newer = |part: &PartFile| part.times.iter().zip(&file.times).any(|(a, b)| a > b);
        let is_last = !parts.iter().any(is_newer);
        let ([_, changed], most_empty) = (
            file.times,
            usual.unwrap_or(0).saturating_add(EMPTY_ALLOWANCE),
        );
        for (claim, part) in claims.iter_mut().zip(parts) {
            if claim.row_groups.is_empty()
                && usual.is_some()
                && part.size().cast_signed() > most_empty
            {
                return Err(stale(format!("it lacks {:?}", part.name())));
            }
            // Within one tick of the clock, either may have come first.
            let is_older = is_last && part.times.last() < Some(&changed);
            claim.is_current = is_older && claim.rest.is_some() && claim.rest == usual;
        }
        Ok(Self { reader, claims })
    }

    /// The row groups of the part, if they can stand for its footer.
    pub(super) fn current(&self, part: usize) -> Option<Range<usize>> {
        let claim = self.claims.get(part).filter(|claim| claim.is_current)?;
        Some(claim.row_groups.clone())
    }

    /// Whether its statistics are to be trusted just as those of `part` are.
    pub(super) fn has_orders_of(&self, part: &Reader) -> bool {
        let (ours, theirs) = (self.reader.footer(), part.footer());
        (&ours.created_by, &ours.column_orders) == (&theirs.created_by, &theirs.column_orders)
    }

    /// Fails unless `reader`, which is `part` at `index`, has the footer that the summary says.
    pub(super) fn compare(&self, index: usize, part: &PartFile, reader: &Reader) -> Result<()> {
        let name = part.name();
        agreement::check(reader.schema(), self.reader.schema())
            .map_err(|error| stale(format!("{}; the first file is {name:?}", error.cause())))?;
        let claimed = self.claims.get(index).map(|it| it.row_groups.clone());
        let (ours, theirs) = (self.reader.footer(), reader.footer());
        let groups = ours.row_groups.get(claimed.unwrap_or_default());
        // Some writers leave empty row groups out of a summary.
        let has_rows = |group: &&FlatRowGroup| group.num_rows != 0;
        let said = Vec::from_iter(groups.unwrap_or_default().iter().filter(has_rows));
        let found = Vec::from_iter(theirs.row_groups.iter().filter(has_rows));
        let rows = |groups: &[&FlatRowGroup]| Vec::from_iter(groups.iter().map(|it| it.num_rows));
        let total: i128 = said.iter().map(|it| i128::from(it.num_rows)).sum();
        if total != reader.rows().into() {
            let rows = reader.rows();
            return Err(stale(format!("{name:?} has {rows} rows, not {total}")));
        } else if rows(&said) != rows(&found) {
            return Err(stale(format!("{name:?} has other row groups")));
        }
        for (said, found) in said.into_iter().zip(found) {
            if said.columns.len() != found.columns.len() {
                return Err(stale(format!("{name:?} has other chunks")));
            }
            let chunks = said.columns.iter().zip(&found.columns);
            for ((a, b), column) in chunks.zip(reader.schema().columns()) {
                let (entry, own) = (decode(&self.reader, a)?, decode(reader, b)?);
                let what = if entry.file_path.as_deref() != Some(name) {
                    "all its chunks of column"
                } else if place(a) != place(b) {
                    "the chunks that it lists for column"
                } else if !follows_from(statistics(&entry), statistics(&own)) {
                    "the statistics that it gives for column"
                } else {
                    continue;
                };
                return Err(stale(format!(
                    "{name:?} does not have {what} {}",
                    column.path()
                )));
            }
        }
        Ok(())
    }
}

/// The row groups of each part, by the path in their last chunk.
fn assign(reader: &Reader, parts: &[PartFile]) -> Result<Vec<Claim>> {
    let positions: HashMap<_, _> = parts.iter().map(PartFile::name).zip(0_usize..).collect();
    let mut claims = vec![Claim::default(); parts.len()];
    for (index, group) in reader.footer().row_groups.iter().enumerate() {
        let entry = group
            .columns
            .last()
            .map(|last| decode(reader, last).map(|it| (last, it)));
        let Some((last, entry)) = entry.transpose()? else {
            return Err(stale(format!("its row group {index} names no file")));
        };
        let path = entry.file_path.as_deref().unwrap_or_default();
        let Some(claim) = positions.get(path).and_then(|&at| claims.get_mut(at)) else {
            return Err(stale(match path {
                "" => format!("its row group {index} names no file"),
                _ if !Folder::is_inside(path) => {
                    format!("{path:?} is not a path inside the folder")
                }
                _ => format!("the folder lacks its part {path:?}"),
            }));
        };
        if claim.row_groups.is_empty() {
            claim.row_groups = index..index;
        } else if claim.row_groups.end != index {
            return Err(stale(format!("it lists {path:?} twice")));
        }
        claim.row_groups.end = index.saturating_add(1);
        // Writers leave the offsets of an empty chunk at anything.
        if group.num_rows > 0 {
            claim.data_end = claim.data_end.max(data_end(last, &entry));
        }
    }
    Ok(claims)
}

fn data_end(flat: &FlatChunk, entry: &ColumnChunk) -> i64 {
    let filter =
        (entry.meta_data.as_ref()).map(|it| (it.bloom_filter_offset, it.bloom_filter_length));
    let others = [
        (entry.column_index_offset, entry.column_index_length),
        (entry.offset_index_offset, entry.offset_index_length),
        filter.unwrap_or_default(),
    ];
    let ends = (others.into_iter()).filter_map(|(start, size)| start?.checked_add(size?.into()));
    ends.fold(
        flat.first_page_offset
            .saturating_add(flat.total_compressed_size),
        i64::max,
    )
}

/// A row group takes as many bytes in its part's footer as here, but for the paths. Where the
/// summary's last one ends is not known.
fn rest(reader: &Reader, claim: &Claim, part: &PartFile) -> Option<i64> {
    let groups = &reader.footer().row_groups;
    let own = groups
        .get(claim.row_groups.clone())
        .filter(|own| !own.is_empty())?;
    let start = |index: usize| Some(groups.get(index)?.columns.first()?.position() as i64);
    let listed = start(claim.row_groups.end)?.checked_sub(start(claim.row_groups.start)?)?;
    let varint = |number: u64| i64::from((number | 1).ilog2() / 7).saturating_add(1);
    let (length, count) = (part.name().len() as i64, own.len() as u64);
    let chunks = own.iter().map(|group| group.columns.len()).sum::<usize>() as i64;
    let paths = chunks.checked_mul(length.checked_add(varint(length as u64))?.checked_add(1)?)?;
    let rows = (own.iter()).try_fold(0_i64, |sum, group| sum.checked_add(group.num_rows))?;
    // Thrift doubles a signed number, and a list's header holds a length of up to 14.
    let counts = [
        varint(rows.cast_unsigned().checked_mul(2)?),
        if count > 14 { varint(count) } else { 0 },
    ];
    ([claim.data_end, listed].into_iter().chain(counts)).try_fold(
        part.size().cast_signed().checked_add(paths)?,
        i64::checked_sub,
    )
}

fn decode(reader: &Reader, chunk: &FlatChunk) -> Result<ColumnChunk> {
    let entry = reader.footer().column_chunk(chunk);
    entry.map_err(Error::corrupt)
}

fn place(chunk: &FlatChunk) -> impl PartialEq {
    let sizes = [chunk.total_compressed_size, chunk.total_uncompressed_size];
    (
        chunk.codec,
        chunk.num_values,
        chunk.first_page_offset,
        sizes,
    )
}

fn statistics(entry: &ColumnChunk) -> Option<&Statistics> {
    entry.meta_data.as_ref()?.statistics.as_ref()
}

/// A summary may leave out what its writer did not understand.
fn follows_from(said: Option<&Statistics>, found: Option<&Statistics>) -> bool {
    fn follows<T: PartialEq>(said: &Option<T>, found: &Option<T>) -> bool {
        said.is_none() || said == found
    }
    let nothing = Statistics::default();
    let (said, found) = (said.unwrap_or(&nothing), found.unwrap_or(&nothing));
    // Its writer may also have filled in the older or the newer fields from the others.
    let is_among = |said: [_; 2], found: [_; 2]| {
        (said.into_iter()).all(|said| found.into_iter().any(|found| follows(said, found)))
    };
    is_among([&said.min_value, &said.min], [&found.min_value, &found.min])
        && is_among([&said.max_value, &said.max], [&found.max_value, &found.max])
        && follows(&said.null_count, &found.null_count)
        && follows(&said.nan_count, &found.nan_count)
}

fn stale(cause: String) -> Error {
    Error::corrupt(cause)
}
