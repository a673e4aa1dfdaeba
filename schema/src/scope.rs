use std::sync::{Arc, OnceLock};

use crate::Field;
use crate::index::NameIndex;
use crate::levels::Levels;

/// A group in its place in a schema: all that the columns under it have in common.
pub(crate) struct Scope {
    pub(crate) parent: Option<Arc<Scope>>,
    pub(crate) group: Field,
    pub(crate) levels: Levels,
    /// The definition level of each repeated field down to here, then the one that a repeated
    /// child would have. Every child's list is a prefix of it, so no leaf needs its own.
    pub(crate) repeated_levels: Box<[u8]>,
    depth: usize,
    /// Filled only at the root.
    index: OnceLock<NameIndex>,
}

impl Scope {
    pub(crate) fn root(group: Field) -> Arc<Self> {
        Arc::new(Self {
            parent: None,
            group,
            levels: Levels::default(),
            repeated_levels: Box::new([1]),
            depth: 0,
            index: OnceLock::new(),
        })
    }

    pub(crate) fn enter(self: &Arc<Self>, group: &Field) -> Arc<Self> {
        let levels = self.levels.at(group);
        let inherited = self.repeated_levels.iter().take(levels.repetition.into());
        let next = levels.definition.saturating_add(1);
        Arc::new(Self {
            parent: Some(Arc::clone(self)),
            group: group.clone(),
            levels,
            repeated_levels: inherited.copied().chain([next]).collect(),
            depth: self.depth.saturating_add(1),
            index: OnceLock::new(),
        })
    }

    /// The groups from here upwards, without the root.
    pub(crate) fn ancestry(&self) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(self), |scope| scope.parent.as_deref()).take(self.depth)
    }

    /// The levels of the deepest group that is, or contains, both scopes.
    pub(crate) fn shared_levels(&self, other: &Scope) -> Levels {
        let ours = self.ancestry().skip_while(|s| s.depth > other.depth);
        let theirs = other.ancestry().skip_while(|s| s.depth > self.depth);
        let shared = ours.zip(theirs).find(|&(a, b)| std::ptr::eq(a, b));
        shared.map_or(Levels::default(), |(scope, _)| scope.levels)
    }

    /// The index of the whole schema, built on first use.
    pub(crate) fn index(&self) -> &NameIndex {
        match &self.parent {
            Some(parent) => parent.index(),
            None => self.index.get_or_init(|| NameIndex::new(&self.group)),
        }
    }
}
