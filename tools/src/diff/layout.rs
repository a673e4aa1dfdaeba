//! Differences that change no row, as far as the footers show them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use parqodec::Reader;
use parqodec::format::{ColumnOrder, CompressionCodec, Encoding, Statistics};
use parqodec::schema::Column;
use parqodec_records::{LogicalValue, Meaning};

use super::pairing::Pair;
use super::{Result, on_both};
use crate::parallel::map_largest_first;

/// One way in which the files are stored differently.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayoutDifference {
    /// What differs.
    pub aspect: Aspect,
    /// The columns of A that differ in just this way. Empty for an aspect of the whole file.
    pub columns: Vec<usize>,
    /// What each file has, in words. `None` if it has no such thing.
    pub has: [Option<String>; 2],
}

/// The subject of a [`LayoutDifference`]. It displays as words in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Aspect {
    /// The size of the file.
    Size,
    /// The number of row groups, and the rows of the first that differs.
    RowGroups,
    /// The columns that the first row group says it is sorted by.
    Sorting,
    /// Whether the file is encrypted.
    Encryption,
    /// The writer's name.
    CreatedBy,
    /// The value of this key of the file's metadata.
    Metadata(String),
    /// The stored path, where lists and maps are spelled differently.
    Spelling,
    /// The field ids along the path.
    FieldIds,
    /// The codecs of a column's chunks.
    Codecs,
    /// The encodings that they list, for values and levels.
    Encodings,
    /// Which kinds of statistics, indexes and filters any of them has.
    Statistics,
    /// The order of a column's bounds.
    BoundsOrder,
    /// The first bounds or null counts that disagree, if the row groups are the same.
    Bounds,
}

impl Display for Aspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Size => "size",
            Self::RowGroups => "row groups",
            Self::Sorting => "sorting",
            Self::Encryption => "encryption",
            Self::CreatedBy => "created by",
            Self::Metadata(key) => return write!(f, "metadata {key}"),
            Self::Spelling => "spelling",
            Self::FieldIds => "field ids",
            Self::Codecs => "codecs",
            Self::Encodings => "encodings",
            Self::Statistics => "statistics",
            Self::BoundsOrder => "bounds order",
            Self::Bounds => "bounds",
        })
    }
}

type Fact = (Aspect, [Option<String>; 2]);

pub(super) fn compare(
    readers: [&Reader; 2],
    pairs: &[Pair<'_>],
    threads: usize,
) -> Result<Vec<LayoutDifference>> {
    let rows = readers.map(|reader| {
        Vec::from_iter((reader.footer().row_groups.iter()).map(|group| group.num_rows))
    });
    let of_pair = |pair: &Pair<'_>| of_column(readers, pair, rows[0] == rows[1]);
    let of_pairs = map_largest_first(pairs, threads, |_| (), of_pair)?;
    let mut all = BTreeMap::<Fact, Vec<usize>>::new();
    all.extend(of_file(readers, &rows).into_iter().map(|f| (f, Vec::new())));
    for (pair, facts) in pairs.iter().zip(of_pairs) {
        for fact in facts {
            all.entry(fact).or_default().push(pair.columns[0].index());
        }
    }
    let difference = |((aspect, has), columns)| LayoutDifference {
        aspect,
        columns,
        has,
    };
    Ok(all.into_iter().map(difference).collect())
}

fn of_file(readers: [&Reader; 2], rows: &[Vec<i64>; 2]) -> Vec<Fact> {
    let first_unlike = rows[0].iter().zip(&rows[1]).position(|(a, b)| a != b);
    let row_groups = |rows: &Vec<i64>| match first_unlike {
        Some(at) => Some(format!(
            "{} (number {at} has {} rows)",
            rows.len(),
            rows[at]
        )),
        None => Some(rows.len().to_string()),
    };
    let fact = |aspect, of: fn(&Reader) -> Option<String>| (aspect, readers.map(of));
    let mut facts = vec![
        fact(Aspect::Size, |file| Some(format!("{} bytes", file.size()))),
        (Aspect::RowGroups, rows.each_ref().map(row_groups)),
        fact(Aspect::Sorting, sorting),
        fact(Aspect::Encryption, |file| {
            file.is_encrypted().then(|| "encrypted".into())
        }),
        fact(Aspect::CreatedBy, |file| file.footer().created_by.clone()),
    ];
    let mut metadata = BTreeMap::<&[u8], [Vec<LogicalValue<'_>>; 2]>::new();
    for (side, reader) in readers.iter().enumerate() {
        for pair in reader.footer().key_value_metadata.iter().flatten() {
            let value = pair.value.as_ref().map(|v| LogicalValue::text_or_binary(v));
            metadata.entry(&pair.key[..]).or_default()[side].push(value.into());
        }
    }
    facts.extend(metadata.into_iter().map(|(key, values)| {
        let key = LogicalValue::text_or_binary(key).to_string();
        (Aspect::Metadata(key), values.map(listed))
    }));
    facts.retain(|(_, [a, b])| a != b);
    facts
}

fn sorting(reader: &Reader) -> Option<String> {
    let keys = reader.footer().row_groups.first()?.sorting_columns.iter();
    listed(keys.flatten().filter_map(|key| {
        let column = (reader.schema().columns()).get(usize::try_from(key.column_idx).ok()?)?;
        let direction = if key.descending { " descending" } else { "" };
        let nulls = if key.nulls_first { " nulls first" } else { "" };
        Some(format!("{}{direction}{nulls}", column.path()))
    }))
}

/// What any of a column's chunks has.
#[derive(Default)]
struct Chunks {
    codecs: BTreeSet<CompressionCodec>,
    encodings: BTreeSet<Encoding>,
    kinds: BTreeSet<&'static str>,
    /// By row group.
    statistics: Vec<Option<Statistics>>,
}

impl Chunks {
    fn of(reader: &Reader, column: &Column) -> parqodec::Result<Self> {
        let mut chunks = Self::default();
        for (index, group) in reader.footer().row_groups.iter().enumerate() {
            if group.num_rows == 0 {
                chunks.statistics.push(None);
                continue;
            }
            let entry = reader.chunk(index, column.index())?.entry()?;
            let stored = entry.meta_data.unwrap_or_default();
            let counts = stored.statistics.as_ref();
            let kinds = [
                ("bounds", counts.and_then(bounds).is_some()),
                ("nulls", counts.is_some_and(|s| s.null_count.is_some())),
                ("sizes", stored.size_statistics.is_some()),
                ("box", stored.geospatial_statistics.is_some()),
                ("column index", entry.column_index_offset.is_some()),
                ("offset index", entry.offset_index_offset.is_some()),
                ("filter", stored.bloom_filter_offset.is_some()),
            ];
            (chunks.kinds).extend(kinds.iter().filter(|kind| kind.1).map(|kind| kind.0));
            chunks.codecs.insert(stored.codec);
            chunks.encodings.extend(stored.encodings);
            chunks.statistics.push(stored.statistics);
        }
        Ok(chunks)
    }
}

fn of_column(readers: [&Reader; 2], pair: &Pair<'_>, same_groups: bool) -> Result<Vec<Fact>> {
    let columns = pair.columns;
    let chunks = on_both(|side| Chunks::of(readers[side], columns[side]))?;
    let chunks = chunks.each_ref();
    let ids = |column: &Column| listed(column.path_fields().iter().filter_map(|f| f.field.id()));
    let order = |side: usize| match readers[side].column_order(columns[side])? {
        ColumnOrder::TypeOrder => Some("type".to_owned()),
        ColumnOrder::Ieee754TotalOrder => Some("total".to_owned()),
        ColumnOrder::Int96TimestampOrder => Some("timestamp".to_owned()),
        _ => Some("unknown".to_owned()),
    };
    let mut facts = vec![
        (Aspect::FieldIds, columns.map(ids)),
        (Aspect::Codecs, chunks.map(|own| listed(&own.codecs))),
        (Aspect::Encodings, chunks.map(|own| listed(&own.encodings))),
        (Aspect::Statistics, chunks.map(|own| listed(&own.kinds))),
        (Aspect::BoundsOrder, [0, 1].map(order)),
    ];
    if columns[0].path() != columns[1].path() {
        let paths = columns.map(|column| Some(column.path().to_string()));
        facts.push((Aspect::Spelling, paths));
    }
    if same_groups && Meaning::of(columns[0]) == Meaning::of(columns[1]) {
        let mut both = chunks[0]
            .statistics
            .iter()
            .zip(&chunks[1].statistics)
            .zip(0..);
        let unlike = both.find_map(|((a, b), group)| {
            disagreement([a.as_ref()?, b.as_ref()?], Meaning::of(columns[0]), group)
        });
        facts.extend(unlike.map(|has| (Aspect::Bounds, has.map(Some))));
    }
    facts.retain(|(_, [a, b])| a != b);
    Ok(facts)
}

fn bounds(statistics: &Statistics) -> Option<[&Vec<u8>; 2]> {
    let min = statistics.min_value.as_ref().or(statistics.min.as_ref());
    let max = statistics.max_value.as_ref().or(statistics.max.as_ref());
    Some([min?, max?])
}

fn disagreement(both: [&Statistics; 2], meaning: Meaning, group: usize) -> Option<[String; 2]> {
    match (both.map(bounds), both.map(|own| own.null_count)) {
        ([Some(a), Some(b)], _) if a != b => {
            let (end, name) = if a[0] != b[0] { (0, "min") } else { (1, "max") };
            let shown = [a, b].map(|own| meaning.apply_to_bound(own[end]));
            Some(shown.map(|bound| format!("{name} {bound} in row group {group}")))
        }
        (_, [Some(a), Some(b)]) if a != b => {
            Some([a, b].map(|nulls| format!("{nulls} nulls in row group {group}")))
        }
        _ => None,
    }
}

fn listed(items: impl IntoIterator<Item: Display>) -> Option<String> {
    let texts = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    (!texts.is_empty()).then(|| texts.join(","))
}
