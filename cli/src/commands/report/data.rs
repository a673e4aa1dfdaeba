//! What the page's scripts read. A record is an array, in the order of the field names beside
//! the function that writes it.

use std::io::{self, Write};

use parqodec::Reader;
use parqodec::format::Encoding;
use parqodec::schema::Column;
use parqodec_records::Meaning;
use parqodec_tools::byte_map::Region;
use parqodec_tools::inspect::codecs;
use parqodec_tools::overview::{ChunkOverview, ColumnOverview, Overview, PageOverview, Span};

use super::json::Json;
use crate::print::shortened;

/// The place of the greatest bound. The least has 0.
const SCALE: f64 = 9999.0;
/// The most characters of a bound.
const LONGEST_BOUND: usize = 80;

pub(super) struct Report<'a> {
    pub(super) name: &'a str,
    pub(super) regions: &'a [Region],
    pub(super) reader: &'a Reader,
    pub(super) overview: &'a Overview,
}

impl Report<'_> {
    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut json = Json::default();
        write!(out, r#"<script id="file-data" type="application/json">"#)?;
        json.object(|json| self.file(json)).print(out)?;
        write!(
            out,
            r#"</script><script id="chunk-data" type="application/jsonl">"#
        )?;
        for (column, own) in self.columns() {
            let meaning = Meaning::of(column);
            json.list(&own.chunks, |json, own| {
                json.array(|json| chunk(json, own, meaning))
            });
            json.print(out)?;
        }
        writeln!(out, "</script>")
    }

    fn columns(&self) -> impl Iterator<Item = (&Column, &ColumnOverview)> {
        (self.reader.schema().columns().iter()).zip(&self.overview.columns)
    }

    fn file<'j>(&self, json: &'j mut Json) -> &'j mut Json {
        let footer = self.reader.footer();
        let codecs = codecs(footer.row_groups.iter().flat_map(|group| &group.columns));
        json.key("name").text(Some(self.name));
        json.key("size").value(self.reader.size());
        json.key("rows").value(self.reader.rows());
        json.key("createdBy").text(footer.created_by.as_ref());
        json.key("keyValueSize").value(self.overview.key_values);
        json.key("codecs")
            .list(codecs, |json, codec| json.text(Some(codec)));
        json.key("hidesStatistics")
            .value(self.overview.hides_statistics);
        json.key("scale").value(SCALE);
        json.key("rowGroups")
            .list(&footer.row_groups, |json, group| json.value(group.num_rows));
        json.key("encodings").object(|json| {
            let names = Encoding::DESCRIPTION.values.iter();
            names.fold(json, |json, &(number, name)| {
                json.key(&number.to_string()).value(name)
            })
        });
        json.key("fields").object(|json| {
            json.key("column").value(COLUMN);
            json.key("chunk").value(&*format!("{CHUNK} {SPAN}"));
            json.key("page").value(&*format!("{PAGE} {SPAN}"))
        });
        json.key("columns")
            .list(self.columns(), |json, (declared, own)| {
                json.array(|json| column(json, declared, own))
            });
        let mut parts = Vec::new();
        json.key("regions").list(self.regions, |json, region| {
            let known = parts.iter().position(|&part| part == region.part);
            let part = known.unwrap_or_else(|| {
                parts.push(region.part);
                parts.len() - 1
            });
            let (row_group, column) = region.chunk.unzip();
            json.array(|json| {
                json.value(region.size())
                    .value(part)
                    .value(row_group)
                    .value(column)
            })
        });
        json.key("partNames")
            .list(parts, |json, part| json.value(part.name()))
    }
}

const COLUMN: &str =
    "name type parts uncompressed isApportioned fault pages fallbacks overlap min max";

fn column<'j>(json: &'j mut Json, column: &Column, own: &ColumnOverview) -> &'j mut Json {
    let (parts, chunks, [min, max]) = (own.parts(), own.chunks.iter(), own.extremes());
    let (physical, meaning) = (column.physical_type(), Meaning::of(column));
    let sizes = [
        parts.values,
        parts.levels,
        parts.dictionary,
        parts.headers,
        parts.statistics(),
        parts.unreadable,
    ];
    json.text(Some(column.path()))
        .text(Some(match column.field().logical_type() {
            Some(logical) => format!("{logical} · {physical}"),
            None => physical.to_string(),
        }))
        .list(sizes, |json, size| json.value(size))
        .value(parts.uncompressed)
        .value(parts.is_apportioned)
        .text(chunks.clone().find_map(|chunk| chunk.size.fault.as_ref()))
        .value(chunks.clone().map(|chunk| chunk.pages.len()).sum::<usize>())
        .value(chunks.filter(|chunk| chunk.abandons_dictionary()).count())
        .value(own.overlap);
    bound(bound(json, min, meaning), max, meaning)
}

const CHUNK: &str = "rowGroup size codec fault overlap pages";

fn chunk<'j>(json: &'j mut Json, own: &ChunkOverview, meaning: Meaning) -> &'j mut Json {
    json.value(own.row_group)
        .value(own.size.parts.total())
        .text(own.codec)
        .text(own.size.fault.as_ref())
        .value(own.overlap)
        .list(&own.pages, |json, own| {
            json.array(|json| page(json, own, meaning))
        });
    span(json, &own.span, meaning)
}

const PAGE: &str = "offset headerSize size uncompressed type encoding entries";

fn page<'j>(json: &'j mut Json, own: &PageOverview, meaning: Meaning) -> &'j mut Json {
    let facts = &own.facts;
    json.value(facts.offset)
        .value(facts.header_size)
        .value(facts.stored_size)
        .value(facts.uncompressed_size)
        .value(facts.page_type.0)
        .value(facts.encoding.map(|encoding| encoding.0))
        .value(facts.entries);
    span(json, &own.span, meaning)
}

const SPAN: &str = "nulls min max low high doubt";

/// Fields that a record ends without are null.
fn span<'j>(json: &'j mut Json, span: &Span, meaning: Meaning) -> &'j mut Json {
    if span.nulls.is_none() && span.min.is_none() && span.max.is_none() {
        return json;
    }
    json.value(span.nulls);
    for stored in [&span.min, &span.max] {
        bound(json, stored.as_deref(), meaning);
    }
    for side in [0, 1] {
        json.value(span.place.map(|place| (place[side] * SCALE).round() as u64));
    }
    match span.doubt {
        Some(doubt) => json.text(Some(doubt)),
        None => json,
    }
}

fn bound<'j>(json: &'j mut Json, stored: Option<&[u8]>, meaning: Meaning) -> &'j mut Json {
    json.text(stored.map(|bytes| shortened(meaning.apply_to_bound(bytes), LONGEST_BOUND)))
}
