//! Which rows each sound page holds, and so which are lost.

use std::ops::Range;

use super::framing::MOST_PADDING;
use super::report::Fault;
use super::survey::{Piece, Survey, total};

#[derive(Default)]
pub(super) struct Placement {
    /// The offset of each sound page, and the number of rows that start before it.
    pub(super) pages: Vec<(u64, u64)>,
    pub(super) losses: Vec<(Range<u64>, Fault)>,
    /// The further losses unless the chunk is copied: pages with values that a writer refuses.
    pub(super) outliers: Vec<(Range<u64>, Fault)>,
    /// The sound pages that have no checksum.
    pub(super) unchecked: u64,
    pub(super) can_be_copied: bool,
    pub(super) has_only_keys: bool,
}

impl Placement {
    pub(super) fn lost(rows: u64, fault: Fault) -> Self {
        let mut placement = Self::default();
        placement.lose(0..rows, fault);
        placement
    }

    fn lose(&mut self, rows: Range<u64>, fault: Fault) {
        match self.losses.last_mut() {
            _ if rows.is_empty() => {}
            Some((last, same)) if *same == fault && last.end >= rows.start => last.end = rows.end,
            _ => self.losses.push((rows, fault)),
        }
    }
}

/// Places the pages of a chunk of `rows` rows.
pub(super) fn place(mut survey: Survey, rows: u64) -> Placement {
    let entries = if survey.is_repeated {
        survey.entries
    } else {
        rows
    };
    let is_whole = survey
        .total()
        .is_some_and(|total| (total.rows, total.entries) == (rows, entries));
    let mut indexed = indexed_rows(&survey.pieces, rows);
    let disagrees = |(piece, rows): &(&mut Piece, &u64)| {
        piece
            .content
            .as_ref()
            .is_ok_and(|count| count.rows != **rows || count.continues)
    };
    let pairs = survey.pieces.iter_mut().zip(indexed.iter().flatten());
    let mut disputed = Vec::from_iter(pairs.filter(disagrees).map(|pair| pair.0));
    // A wrong row number in the index spoils two pages, and a wrong count in a header only one.
    match &mut disputed[..] {
        [] => {}
        [piece] if !is_whole => piece.reject("the page's rows are not those of the offset index"),
        _ => indexed = None,
    }
    let has_bad_index =
        indexed.is_none() && survey.pieces.iter().any(|piece| piece.indexed.is_some());

    if !is_whole && survey.extent.is_doubtful && indexed.is_none() {
        return Placement::lost(
            rows,
            Fault::of_chunk("the footer's place for the chunk misses some pages"),
        );
    }
    if !is_whole && (survey.is_repeated || indexed.is_none()) {
        reject_miscounted(&mut survey.pieces, entries);
    }
    let may_span = survey.is_repeated && indexed.is_none() && rows_may_span(&survey.pieces);
    let counts = indexed
        .filter(|_| is_whole || survey.total().is_none())
        .or_else(|| claimed_rows(&survey.pieces, rows, entries))
        .or_else(|| rows_by_difference(&mut survey, rows, entries));
    let placement = counts.and_then(|counts| assign(&survey.pieces, &counts, may_span));
    let Some(mut placement) = placement else {
        let first = survey
            .pieces
            .iter()
            .find_map(|piece| piece.content.clone().err());
        let cause =
            format!("the pages do not add up to {rows} rows and {entries} values and nulls");
        return Placement::lost(
            rows,
            match first {
                Some(first) => Fault {
                    cause: format!("{}, and {cause}", first.cause),
                    ..first
                },
                None => Fault::of_chunk(cause),
            },
        );
    };
    placement.can_be_copied =
        is_whole && entries == survey.entries && !survey.misleads && !has_bad_index;
    placement
}

fn indexed_rows(pieces: &[Piece], rows: u64) -> Option<Vec<u64>> {
    let ends = pieces
        .iter()
        .skip(1)
        .map(|piece| piece.indexed)
        .chain([Some(rows)]);
    pieces
        .iter()
        .zip(ends)
        .map(|(piece, end)| end?.checked_sub(piece.indexed?))
        .collect()
}

/// A count that is slightly off can hide in the padding of a page that otherwise decodes. If the
/// entries do not add up, and no other damage explains it, each page that could hide it must go.
fn reject_miscounted(pieces: &mut [Piece], entries: u64) {
    let sum = pieces.iter().try_fold(0_u64, |sum, piece| {
        let claim = piece
            .claim
            .filter(|claim| piece.content.is_ok() || claim.checksum == Some(false))?;
        sum.checked_add(claim.entries)
    });
    let Some(sum) = sum else { return };
    let is_complete = total(pieces).is_some();
    for piece in pieces {
        let Ok(count) = piece.content else { continue };
        let is_suspect = match entries.checked_sub(sum) {
            // Only the rows are off, which a version 2 header can pin on its page.
            Some(0) => {
                is_complete
                    && piece
                        .claim
                        .and_then(|claim| claim.rows)
                        .is_some_and(|rows| rows != count.rows)
            }
            Some(missing) => count.slack.is_some_and(|slack| missing <= slack),
            None => count.slack.is_some() && sum.abs_diff(entries) < MOST_PADDING,
        };
        if is_suspect {
            piece.reject("the chunk's counts do not add up, and this page's may be the wrong one");
        }
    }
}

/// Version 2 pages start rows, unless their writer is seen to break that rule.
fn rows_may_span(pieces: &[Piece]) -> bool {
    let mut sound = pieces
        .iter()
        .filter_map(|piece| piece.content.as_ref().ok().zip(piece.claim));
    sound.any(|(count, claim)| count.continues || count.entries > 0 && !claim.is_v2)
}

/// The headers of damaged pages are believed if all counts then add up.
fn claimed_rows(pieces: &[Piece], rows: u64, entries: u64) -> Option<Vec<u64>> {
    let rows_of = |piece: &Piece| {
        piece
            .content
            .as_ref()
            .map_or(piece.claim?.rows, |count| Some(count.rows))
    };
    let counts: Vec<_> = pieces.iter().map(rows_of).collect::<Option<_>>()?;
    let claimed = pieces
        .iter()
        .try_fold(0_u64, |sum, piece| sum.checked_add(piece.claim?.entries))?;
    (claimed == entries && counts.iter().sum::<u64>() == rows).then_some(counts)
}

/// Counts from both ends of the chunk, and joins all between the first and the last damage.
fn rows_by_difference(survey: &mut Survey, rows: u64, entries: u64) -> Option<Vec<u64>> {
    let pieces = &mut survey.pieces;
    let first = pieces.iter().position(|piece| piece.content.is_err())?;
    let reaches_end = pieces.last()?.bytes.end == survey.extent.bytes.end;
    let last = pieces
        .iter()
        .rposition(|piece| piece.content.is_err() || !reaches_end)?;
    let joined = Vec::from_iter(pieces.drain(first.checked_add(1)?..last.checked_add(1)?));
    let (before, after) = (
        total(pieces.get(..first)?)?,
        total(pieces.get(first..)?.get(1..)?)?,
    );
    let lost_rows = rows.checked_sub(before.rows)?.checked_sub(after.rows)?;
    let lost_entries = entries
        .checked_sub(before.entries)?
        .checked_sub(after.entries)?;
    let fault = pieces.get_mut(first)?.content.as_mut().err()?;
    // What is lost with a dictionary says more than the dictionary's own fault.
    if let Some(Err(next)) = joined.first().map(|piece| &piece.content)
        && next.offset == fault.offset
    {
        fault.clone_from(next);
    }
    if let Some(last) = joined
        .last()
        .filter(|last| last.content.as_ref().err() != Some(fault))
    {
        fault.cause += &format!(
            "; the rows from here through the page at offset {} cannot be told apart",
            last.bytes.start
        );
    }
    let rows_of = |piece: &Piece| piece.content.as_ref().map_or(lost_rows, |count| count.rows);
    (lost_rows <= lost_entries).then(|| pieces.iter().map(rows_of).collect())
}

fn assign(pieces: &[Piece], counts: &[u64], may_span: bool) -> Option<Placement> {
    let mut placement = Placement {
        has_only_keys: true,
        ..Placement::default()
    };
    let mut row = 0_u64;
    for (piece, &rows) in pieces.iter().zip(counts) {
        let end = row.checked_add(rows)?;
        match &piece.content {
            Ok(count) if count.continues && row == 0 => return None,
            Ok(count) => {
                placement.pages.push((piece.bytes.start, row));
                if let Some(cause) = &piece.outlier {
                    let fault = piece.fault(format!("{cause}, so it cannot be encoded anew"));
                    let start = row.saturating_sub(count.continues.into());
                    placement.outliers.push((start..end, fault));
                }
                placement.unchecked = placement
                    .unchecked
                    .saturating_add(piece.is_unchecked().into());
                placement.has_only_keys &= count.entries == 0 || piece.claim?.has_keys;
            }
            // The row before may have gone on into the damage.
            Err(fault) => placement.lose(row.saturating_sub(may_span.into())..end, fault.clone()),
        }
        row = end;
    }
    Some(placement)
}
