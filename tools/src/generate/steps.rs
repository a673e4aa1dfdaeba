//! The steps that make a case simpler and keep it valid.

use std::iter::successors;
use std::ops::Range;

use parqodec::Encoding;
use parqodec::schema::LogicalType::{self, Time, Timestamp};
use parqodec::schema::PhysicalType;

use super::census::{has_odd_name, storage_features};
use super::choices::Choices;
use super::data::{Data, remove_repeated_keys};
use super::{Case, Datum, Features, Kind, Layout, Leaf, Node, Storage};

/// The child to take at each level, from the row down to a node.
type Path = Vec<usize>;

#[derive(Clone, Debug)]
pub(super) enum Step {
    Layout(Layout),
    DropRows(Range<usize>),
    At(Path, Edit),
}

#[derive(Clone, Debug)]
pub(super) enum Edit {
    KeepField(usize),
    DropField(usize),
    /// Puts this child in the node's place.
    Hoist(usize),
    /// Keeps the values, and takes this simpler type or encoding.
    Relabel(Leaf),
    Baseline,
    Require,
    Rename,
    /// These apply to a range of the node's values, counted through all rows.
    Reset(Range<usize>),
    KeepFirstHalf(Range<usize>),
    KeepSecondHalf(Range<usize>),
}

/// The boldest steps come first.
pub(super) fn steps(case: &Case) -> Vec<Step> {
    let mut root = root(case);
    let (mut shape, mut values) = (Vec::new(), Vec::new());
    let paths = paths(&root.0, Path::new());
    for path in paths {
        let mut count = 0;
        visit(&root.0, &path, root.1.iter_mut(), &mut |_| count += 1);
        let node = path.iter().fold(&root.0, |node, &n| &node.children()[n]);
        let at = |edit| Step::At(path.clone(), edit);
        shape.extend(edits(node, path.is_empty()).into_iter().map(at));
        if !path.is_empty() && !matches!(node.kind, Kind::Struct(_)) {
            let kinds = [Edit::Reset, Edit::KeepFirstHalf, Edit::KeepSecondHalf];
            let both = |range: Range<usize>| kinds.map(|edit| at(edit(range.clone())));
            values.extend(ranges(count).flat_map(both));
        }
    }
    let layout = case.layout;
    let mut layouts = vec![Layout::default()];
    let fewer = layout.options.iter().map(|option| layout.options - option);
    layouts.extend(fewer.map(|options| Layout { options, ..layout }));
    let smaller = |rows: Option<usize>| [None, rows.map(|_| 1), rows.map(|n| n.div_ceil(2))];
    layouts.extend(smaller(layout.row_group_rows).map(|row_group_rows| Layout {
        row_group_rows,
        ..layout
    }));
    layouts.extend(smaller(layout.page_rows).map(|page_rows| Layout {
        page_rows,
        ..layout
    }));
    let rows = ranges(case.rows.len()).map(Step::DropRows);
    let layouts = layouts.into_iter().map(Step::Layout);
    layouts.chain(shape).chain(rows).chain(values).collect()
}

/// All of `0..count`, then its halves, its quarters and so on, to at most 16 parts.
fn ranges(count: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = successors(Some(count), |&size| (size > 1).then(|| size.div_ceil(2)));
    let parts = move |size: usize| (0..count).step_by(size.max(1)).map(move |n| n..n + size);
    sizes.take(5).flat_map(parts)
}

fn paths(node: &Node, path: Path) -> Vec<Path> {
    // The fields of a VARIANT or a FILE are valid only as they are.
    let is_open = !matches!(node.kind, Kind::Annotated(..));
    let children = node.children().iter().enumerate().filter(|_| is_open);
    let below = children.flat_map(|(n, child)| paths(child, [&path[..], &[n]].concat()));
    [path.clone()].into_iter().chain(below).collect()
}

fn edits(node: &Node, is_root: bool) -> Vec<Edit> {
    let (mut edits, children) = (Vec::new(), 0..node.children().len());
    if matches!(node.kind, Kind::Struct(_)) && children.len() > 1 {
        edits.extend(children.clone().map(Edit::KeepField));
        edits.extend(children.clone().map(Edit::DropField));
    }
    if !is_root {
        edits.extend(children.map(Edit::Hoist));
    }
    if let Some(leaf) = node.leaf() {
        let mut simpler = [leaf.clone(), leaf.clone(), leaf.clone()];
        simpler[0].storage = Storage::Direct(Encoding::Plain);
        if leaf.storage == Storage::Fallback {
            simpler[1].storage = Storage::Dictionary;
        }
        if let Some(Time { utc, .. } | Timestamp { utc, .. }) = &mut simpler[2].logical {
            *utc = false;
        }
        edits.push(Edit::Baseline);
        edits.extend(simpler.map(Edit::Relabel));
    }
    let is_null = node.leaf().is_some_and(Leaf::is_always_null);
    edits.extend((node.nullable && !is_null).then_some(Edit::Require));
    edits.extend(has_odd_name(node).then_some(Edit::Rename));
    edits
}

/// The fields as one struct, and its values.
fn root(case: &Case) -> (Node, Vec<Datum>) {
    let node = Node {
        name: String::new(),
        nullable: false,
        kind: Kind::Struct(case.fields.clone()),
    };
    (node, case.rows.clone())
}

/// Calls `each` with the values of the node at `path`, given the values of `node`.
fn visit<'a>(
    node: &Node,
    path: &[usize],
    data: impl Iterator<Item = &'a mut Datum>,
    each: &mut dyn FnMut(&mut Datum),
) {
    let Some((&index, rest)) = path.split_first() else {
        return data.for_each(each);
    };
    let parts = |datum: &'a mut Datum| match datum {
        Datum::Group(parts) | Datum::List(parts) => parts.iter_mut(),
        _ => [].iter_mut(),
    };
    let field = |group| parts(group).nth(index);
    let inner: Vec<_> = match node.kind {
        Kind::List(_) => data.flat_map(parts).collect(),
        Kind::Map(_) => data.flat_map(parts).filter_map(field).collect(),
        _ => data.filter_map(field).collect(),
    };
    visit(&node.children()[index], rest, inner.into_iter(), each);
}

pub(super) fn apply(case: &Case, step: &Step) -> Case {
    let ((mut root, mut rows), mut layout) = (root(case), case.layout);
    match step {
        Step::Layout(simpler) => layout = *simpler,
        Step::DropRows(range) => drop(rows.drain(range.start..range.end.min(rows.len()))),
        Step::At(path, edit) => {
            let before = root.clone();
            let node = (path.iter()).fold(&mut root, |node, &n| &mut node.children_mut()[n]);
            let old = node.clone();
            edit_node(node, edit);
            let mut index = 0;
            visit(&before, path, rows.iter_mut(), &mut |datum| {
                edit_datum(&old, node, edit, index, datum);
                index += 1;
            });
            if let Some((0, parent)) = path.split_last()
                && let Kind::Map(_) = parent.iter().fold(&root, |n, &i| &n.children()[i]).kind
            {
                visit(&root, parent, rows.iter_mut(), &mut remove_repeated_keys);
            }
        }
    }
    Case {
        fields: root.children().into(),
        rows,
        layout,
    }
}

fn edit_node(node: &mut Node, edit: &Edit) {
    match (edit, &mut node.kind) {
        (&Edit::KeepField(index), Kind::Struct(fields)) => *fields = vec![fields.remove(index)],
        (&Edit::DropField(index), Kind::Struct(fields)) => drop(fields.remove(index)),
        (&Edit::Hoist(index), _) => {
            let child = node.children()[index].clone();
            (node.kind, node.nullable) = (child.kind, child.nullable || node.nullable);
        }
        (Edit::Relabel(simpler), Kind::Leaf(leaf)) => *leaf = simpler.clone(),
        (Edit::Baseline, Kind::Leaf(leaf)) => {
            let fits = storage_features(leaf.storage, Leaf::BASELINE.physical).is_some();
            let storage = if fits {
                leaf.storage
            } else {
                Leaf::BASELINE.storage
            };
            *leaf = Leaf {
                storage,
                ..Leaf::BASELINE
            };
        }
        (Edit::Require, _) => node.nullable = false,
        // Drawn names start with their field's first position, which no sibling shares.
        (Edit::Rename, _) => {
            let kept = node.name.chars().take_while(char::is_ascii_digit);
            node.name = format!("f{}", String::from_iter(kept));
        }
        _ => {}
    }
}

fn edit_datum(old: &Node, new: &Node, edit: &Edit, index: usize, datum: &mut Datum) {
    match (edit, &mut *datum) {
        (&Edit::KeepField(index), Datum::Group(parts)) => *parts = vec![parts.remove(index)],
        (&Edit::DropField(index), Datum::Group(parts)) => drop(parts.remove(index)),
        (&Edit::Hoist(index), Datum::Group(parts)) => *datum = parts.remove(index),
        (&Edit::Hoist(index), Datum::List(items)) => {
            let first = match old.kind {
                Kind::Map(_) => items.first().map(|entry| &entry.parts()[index]),
                _ => items.first(),
            };
            *datum = first.cloned().unwrap_or_else(|| simplest(new));
        }
        (Edit::Baseline, Datum::Value(bytes)) if old.leaf() != new.leaf() => bytes.resize(4, 0),
        (Edit::Require, Datum::Null) => *datum = simplest(new),
        (Edit::Reset(range), Datum::Null | Datum::Value(_)) if range.contains(&index) => {
            *datum = simplest(new);
        }
        (Edit::KeepFirstHalf(range), Datum::List(items)) if range.contains(&index) => {
            items.truncate(items.len().div_ceil(2));
        }
        (Edit::KeepSecondHalf(range), Datum::List(items)) if range.contains(&index) => {
            items.drain(..items.len() / 2);
        }
        (Edit::KeepFirstHalf(range), Datum::Value(bytes)) if range.contains(&index) => {
            bytes.truncate(middle(new, bytes).unwrap_or(bytes.len()));
        }
        (Edit::KeepSecondHalf(range), Datum::Value(bytes)) if range.contains(&index) => {
            bytes.drain(..middle(new, bytes).unwrap_or(0));
        }
        _ => {}
    }
}

/// Where a value can be cut into two valid ones, if anywhere.
fn middle(node: &Node, bytes: &[u8]) -> Option<usize> {
    let leaf = node.leaf()?;
    match (leaf.physical, &leaf.logical) {
        (PhysicalType::ByteArray, None) => Some(bytes.len() / 2),
        (_, Some(LogicalType::String | LogicalType::Enum)) => Some(
            str::from_utf8(bytes)
                .ok()?
                .floor_char_boundary(bytes.len() / 2),
        ),
        _ => None,
    }
}

/// Zero, or a group or list of one of the simplest. It is not null, so that pages keep values.
fn simplest(node: &Node) -> Datum {
    let mut choices = Choices::SIMPLEST;
    Data::new(Features::NONE, &mut choices)
        .data(node, 1)
        .remove(0)
}
