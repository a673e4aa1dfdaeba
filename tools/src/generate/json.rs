//! The expected rows.

use parqodec::Schema;
use parqodec_records::{LogicalValue, Meaning};

use super::shredding::count_leaves;
use super::{Case, Datum, Kind, Node, annotated};

pub(super) fn lines(case: &Case, schema: &Schema) -> String {
    let meanings = Vec::from_iter(schema.columns().iter().map(Meaning::of));
    let mut out = Vec::new();
    for row in &case.rows {
        object(&case.fields, false, row, &meanings, &mut out);
        out.push(b'\n');
    }
    String::from_utf8_lossy(&out).into_owned()
}

/// `meanings` start at the first column of `fields`.
fn object(
    fields: &[Node],
    is_entry: bool,
    group: &Datum,
    mut meanings: &[Meaning],
    out: &mut Vec<u8>,
) {
    out.push(b'{');
    for (index, (field, datum)) in fields.iter().zip(group.parts()).enumerate() {
        out.extend((index > 0).then_some(b','));
        let name = match (is_entry, index) {
            (false, _) => &field.name,
            (true, 0) => "key",
            (true, _) => "value",
        };
        LogicalValue::Text(name).write_json(out);
        out.push(b':');
        value(field, datum, meanings, out);
        meanings = &meanings[count_leaves(field)..];
    }
    if is_entry && fields.len() == 1 {
        out.extend_from_slice(br#","value":null"#);
    }
    out.push(b'}');
}

fn value(node: &Node, datum: &Datum, meanings: &[Meaning], out: &mut Vec<u8>) {
    match datum {
        Datum::Null => LogicalValue::Null.write_json(out),
        // A bound has the same form: PLAIN bytes without a length.
        Datum::Value(bytes) => meanings[0].apply_to_bound(bytes).write_json(out),
        Datum::Group(_) => match annotated::json(node, datum) {
            Some(json) => out.extend_from_slice(json.as_bytes()),
            None => object(node.children(), false, datum, meanings, out),
        },
        Datum::List(items) => {
            out.push(b'[');
            for (index, item) in items.iter().enumerate() {
                out.extend((index > 0).then_some(b','));
                match &node.kind {
                    Kind::List(element) => value(element, item, meanings, out),
                    _ => object(node.children(), true, item, meanings, out),
                }
            }
            out.push(b']');
        }
    }
}
