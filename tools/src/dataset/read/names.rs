//! What a name tells of a file, and the order of names.

use std::cmp::Ordering;

use crate::dataset::hive;

/// What a file in a data set's folder is, going by its name and size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Part,
    /// It is a part if its bytes look like Parquet.
    Doubtful,
    /// It is passed over, for a reason that the user should hear.
    Stray(&'static str),
    /// A checksum, a marker or a summary.
    Bookkeeping,
}

pub(super) const HIDDEN: &str = "its name starts with _ or .";

pub(super) fn last(path: &str) -> &str {
    path.rsplit(std::path::is_separator).next().unwrap_or(path)
}

/// Whatever it starts with.
pub(super) fn has_parquet_extension(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    extension.is_some_and(|it| {
        hive::EXTENSIONS
            .iter()
            .any(|own| it.eq_ignore_ascii_case(own))
    })
}

/// `is_hidden` is false for a name that the user has asked for.
pub(super) fn role(name: &str, size: impl Fn() -> u64, is_hidden: bool) -> Role {
    let is_parquet = has_parquet_extension(name);
    match name {
        // Those with a dot are the leavings of editors, file managers and unfinished writes.
        _ if is_hidden && is_parquet && name.starts_with('_') => Role::Stray(HIDDEN),
        _ if is_hidden || name.ends_with(".crc") || name.ends_with("_$folder$") => {
            Role::Bookkeeping
        }
        _ if is_parquet => Role::Part,
        _ if name.ends_with("._COPYING_") => Role::Stray("Hadoop has not finished copying it"),
        // Hive writes such a file for a bucket without rows.
        _ if size() == 0 => Role::Stray("it is empty"),
        // Hive's and Trino's parts, such as 000000_0.
        _ if name.starts_with(|c: char| c.is_ascii_digit()) && !name.contains('.') => Role::Part,
        _ => Role::Doubtful,
    }
}

/// Orders paths folder by folder, and runs of digits by their value.
pub(super) fn natural_order(a: &str, b: &str) -> Ordering {
    let (mut left, mut right) = (a.as_bytes(), b.as_bytes());
    // The paths of one listing start alike. No number goes on past a word that ends in another byte.
    while let (Some((x, after_x)), Some((y, after_y))) = (
        left.split_first_chunk::<8>(),
        right.split_first_chunk::<8>(),
    ) && x == y
        && !x.last().is_some_and(u8::is_ascii_digit)
    {
        (left, right) = (after_x, after_y);
    }
    loop {
        let order = match (left.split_first(), right.split_first()) {
            (Some((x, _)), Some((y, _))) if x.is_ascii_digit() && y.is_ascii_digit() => {
                let (x, y) = (take_number(&mut left), take_number(&mut right));
                (x.len(), x).cmp(&(y.len(), y))
            }
            (Some((&x, after_x)), Some((&y, after_y))) => {
                (left, right) = (after_x, after_y);
                (x != b'/', x).cmp(&(y != b'/', y))
            }
            // Only leading zeros can tell apart two that end together.
            _ => return left.len().cmp(&right.len()).then_with(|| a.cmp(b)),
        };
        if order.is_ne() {
            return order;
        }
    }
}

/// The digits that `text` starts with, without leading zeros.
fn take_number<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let length = text.iter().take_while(|it| it.is_ascii_digit()).count();
    let mut digits = text.split_off(..length).unwrap_or_default();
    while let [b'0', rest @ ..] = digits {
        digits = rest;
    }
    digits
}
