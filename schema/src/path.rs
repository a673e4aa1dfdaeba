use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::Field;
use crate::quoting::{is_hidden, quote_path, unquote_path};
use crate::scope::Scope;

/// The names that lead from the root, whose own name is left out, to a column.
///
/// It displays as [`Schema::find`](crate::Schema::find) takes it: `a.b`, or `"a"."b"` where the
/// plain form would be unreadable or could mean another field of the schema. Only an index tells
/// apart columns that have the very same names.
///
/// Paths are equal when their names are, whichever schemas they come from.
#[derive(Clone)]
pub struct ColumnPath {
    pub(crate) parent: Arc<Scope>,
    /// The leaf's position among its siblings.
    position: usize,
}

impl ColumnPath {
    pub(crate) fn new(parent: Arc<Scope>, position: usize) -> Self {
        Self { parent, position }
    }

    #[expect(clippy::indexing_slicing, reason = "a group's fields never change")]
    pub(crate) fn leaf(&self) -> &Field {
        &self.parent.group.fields()[self.position]
    }

    /// The names, outermost first.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        let names: Vec<_> = self.names_upwards().collect();
        names.into_iter().rev()
    }

    fn names_upwards(&self) -> impl Iterator<Item = &str> {
        let groups = self.parent.ancestry().map(|scope| &scope.group);
        std::iter::once(self.leaf()).chain(groups).map(Field::name)
    }

    /// The displayed form of the first `depth` names.
    pub(crate) fn display_prefix(&self, depth: usize) -> String {
        let names: Vec<_> = self.names().take(depth).collect();
        let plain = names.join(".");
        let needs_quotes = names.contains(&"")
            || plain.contains(is_hidden)
            || (plain.contains('"') && unquote_path(&plain).is_some())
            || (plain.contains('.') && self.parent.index().has_namesake(&names));
        if needs_quotes {
            quote_path(names)
        } else {
            plain
        }
    }
}

impl fmt::Display for ColumnPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.display_prefix(usize::MAX))
    }
}

impl fmt::Debug for ColumnPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

impl PartialEq for ColumnPath {
    fn eq(&self, other: &Self) -> bool {
        self.names_upwards().eq(other.names_upwards())
    }
}

impl Eq for ColumnPath {}

impl Hash for ColumnPath {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.names_upwards().for_each(|name| name.hash(state));
    }
}
