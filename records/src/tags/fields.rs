//! The fields that tags declare, with their settings.

use parqodec::schema::{Field, LogicalType, Repetition};
use parqodec::{ColumnOptions, Encoding, EncodingChoice, Error, Result, Schema, StatisticsLevel};

use super::tag::Keys;
use super::tree::Node;
use super::types;
use crate::Declaration;

/// What parquet-go calls the root of a list of tags.
const LIST_ROOT: &str = "parquet_go_root";
const ANNOTATIONS: [&str; 2] = ["convertedtype", "logicaltype"];

pub(super) fn of_root(root: &Node<'_>) -> Result<Declaration> {
    let keys = root.tag.own();
    let name = keys.get("name").ok_or_else(|| keys.missing("name"))?;
    repetition(keys)?;
    root.tag.check_all_used("the root")?;
    let fields = root.fields.as_deref();
    declare(
        name,
        fields.ok_or_else(|| root.tag.error(r#"the root has no "Fields""#))?,
    )
}

pub(super) fn of_list(nodes: &[Node<'_>]) -> Result<Declaration> {
    match nodes {
        [] => Err(Error::invalid_input("the list has no tags")),
        _ => declare(LIST_ROOT, nodes),
    }
}

fn declare(name: &str, nodes: &[Node<'_>]) -> Result<Declaration> {
    let mut builder = Builder::default();
    let fields = builder.fields(nodes)?;
    let schema = Schema::new(name, fields.clone()).map_err(|error| {
        // The error has the path, but not the line.
        let is_valid = |field: &Field| Schema::new("", [field.clone()]).is_ok();
        match nodes
            .iter()
            .zip(&fields)
            .find(|(_, field)| !is_valid(field))
        {
            Some((node, _)) => node.tag.locate(error),
            None => error.into(),
        }
    })?;
    let columns = builder.settings;
    Ok(Declaration { schema, columns })
}

#[derive(Default)]
struct Builder {
    leaves: usize,
    settings: Vec<(usize, ColumnOptions)>,
}

impl Builder {
    fn fields(&mut self, nodes: &[Node<'_>]) -> Result<Vec<Field>> {
        nodes.iter().map(|node| self.field(node)).collect()
    }

    fn field(&mut self, Node { tag, fields }: &Node<'_>) -> Result<Field> {
        let keys = tag.own();
        let name = keys.get("name").ok_or_else(|| keys.missing("name"))?;
        let kind = keys.get("type").map(str::to_ascii_uppercase);
        let field = match (kind.as_deref(), fields.as_deref()) {
            (None, Some(nodes)) => Field::group(name, Repetition::Required, self.fields(nodes)?)
                .with_logical_type(types::annotation(keys, ANNOTATIONS)?),
            (Some(kind @ ("LIST" | "MAP")), nodes) => {
                self.collection(keys, name, kind == "MAP", nodes.unwrap_or_default())?
            }
            (_, None | Some([])) => self.leaf(keys, name)?,
            (_, Some(_)) => {
                return Err(keys.unexpected("type", r#"LIST, MAP or none with "Fields""#));
            }
        };
        let field = placed(field, keys)?;
        match (field.physical_type(), field.logical_type()) {
            (Some(physical), None) => tag.check_all_used(physical),
            (None, None) => tag.check_all_used("a group"),
            (_, Some(annotation)) if fields.is_some() && field.is_group() => {
                tag.check_all_used(format_args!(r#"{annotation} with "Fields""#))
            }
            (_, Some(annotation)) => tag.check_all_used(annotation),
        }?;
        Ok(field)
    }

    /// A list or a map, whose parts are `nodes` or else in the keys for its key and value.
    fn collection(
        &mut self,
        keys: Keys<'_>,
        name: &str,
        is_map: bool,
        nodes: &[Node<'_>],
    ) -> Result<Field> {
        use LogicalType::{List, Map, MapKeyValue};
        let (is_map, of_entries) = match types::annotation(keys, ANNOTATIONS)? {
            None => (is_map, None),
            // Tags of Go slices often have type=MAP, which parquet-go does not look at.
            Some(List) if !is_map || nodes.is_empty() => (false, None),
            Some(Map) if is_map => (true, None),
            Some(MapKeyValue) if is_map => (true, Some(MapKeyValue)),
            Some(_) => {
                let key = ANNOTATIONS.into_iter().find(|key| keys.get(key).is_some());
                return Err(keys.contradiction("type", key.unwrap_or_default()));
            }
        };
        // Errors name the field that the user wrote.
        let owner = name;
        let mut part = |prefix, name| {
            let keys = keys.tag.part(prefix);
            let leaf = placed(self.leaf(keys, owner)?.with_name(name), keys)?;
            match (prefix, leaf.repetition()) {
                (_, Repetition::Required) | ("value", Repetition::Optional) => Ok(leaf),
                ("value", _) => Err(keys.unexpected("repetitiontype", "REQUIRED or OPTIONAL")),
                _ => Err(keys.unexpected("repetitiontype", "REQUIRED")),
            }
        };
        let parts = match (is_map, nodes) {
            (false, []) => vec![part("value", "element")?],
            (true, []) => vec![part("key", "key")?, part("value", "value")?],
            (false, [_]) | (true, [_, _]) => self.fields(nodes)?,
            _ => {
                let (kind, count) = (keys.spelled("type"), nodes.len());
                let needed = if is_map {
                    "a key and a value"
                } else {
                    "one element"
                };
                let cause = format!(r#"{kind} needs {needed} in "Fields", which has {count}"#);
                return Err(keys.tag.error(cause));
            }
        };
        let (entries, annotation) = if is_map {
            ("key_value", Map)
        } else {
            ("list", List)
        };
        let entries =
            Field::group(entries, Repetition::Repeated, parts).with_logical_type(of_entries);
        Ok(Field::group(name, Repetition::Required, [entries]).with_logical_type(annotation))
    }

    fn leaf(&mut self, keys: Keys<'_>, name: &str) -> Result<Field> {
        let leaf = types::leaf(keys, name)?;
        let alone = Schema::new("", [leaf.clone()]).map_err(|error| {
            let present = ["type", "convertedtype", "logicaltype"].into_iter();
            let present = present.filter(|key| keys.get(key).is_some());
            let pairs = Vec::from_iter(present.map(|key| keys.spelled(key))).join(", ");
            keys.tag.locate(format_args!("{error} ({pairs})"))
        })?;

        let mut settings = ColumnOptions::new();
        let encodings = "an encoding, such as PLAIN, RLE_DICTIONARY or DELTA_BINARY_PACKED";
        if let Some(encoding) = keys.parse("encoding", encodings, encoding_named)? {
            if !alone.columns().iter().all(|column| encoding.suits(column)) {
                return Err(keys.contradiction("encoding", "type"));
            }
            settings = settings.encoding(encoding);
        }
        let codecs = "UNCOMPRESSED, SNAPPY, GZIP, ZSTD, LZ4_RAW or BROTLI, with an optional :LEVEL";
        if let Some(codec) = keys.parse("compression", codecs, |codec| codec.parse().ok())? {
            settings = settings.compression(codec);
        }
        if keys.boolean("omitstats")? == Some(true) {
            settings = settings.statistics(StatisticsLevel::None);
        }
        if settings != ColumnOptions::new() {
            self.settings.push((self.leaves, settings));
        }
        self.leaves = self.leaves.saturating_add(1);
        Ok(leaf)
    }
}

/// `field` with its repetition and its id.
fn placed(field: Field, keys: Keys<'_>) -> Result<Field> {
    let id = keys.parse("fieldid", "a 32-bit integer", |id| id.parse::<i32>().ok())?;
    Ok(field.with_repetition(repetition(keys)?).with_id(id))
}

fn repetition(keys: Keys<'_>) -> Result<Repetition> {
    let named = |name: &str| match name {
        "REQUIRED" => Some(Repetition::Required),
        "OPTIONAL" => Some(Repetition::Optional),
        "REPEATED" => Some(Repetition::Repeated),
        _ => None,
    };
    let repetition = keys.parse("repetitiontype", "REQUIRED, OPTIONAL or REPEATED", named)?;
    Ok(repetition.unwrap_or(Repetition::Required))
}

fn encoding_named(name: &str) -> Option<EncodingChoice> {
    if matches!(name, "PLAIN_DICTIONARY" | "RLE_DICTIONARY") {
        return Some(EncodingChoice::Dictionary);
    }
    let mut all = Encoding::ALL.iter().copied();
    all.find(|encoding| encoding.to_string() == name)
        .map(Into::into)
}
