use std::cmp::Ordering;
use std::fmt;

use super::header::Container;
use super::{Metadata, Variant};

/// Fields with distinct names, in the order of the names' bytes.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    /// An object is an array with an ID for each value.
    values: Array<'a>,
}

/// A list of values of any types.
#[derive(Clone, Copy)]
pub struct Array<'a> {
    metadata: Metadata<'a>,
    container: Container<'a>,
}

impl<'a> Object<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(metadata: Metadata<'a>, container: Container<'a>) -> Self {
        let values = Array::new(metadata, container);
        Self { values }
    }

    /// The number of fields.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no fields.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The field with this name, by binary search.
    pub fn get(&self, name: &str) -> Option<Variant<'a>> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.name(middle).cmp(name) {
                Ordering::Less => low = middle.wrapping_add(1),
                Ordering::Equal => return self.values.get(middle),
                Ordering::Greater => high = middle,
            }
        }
        None
    }

    /// The names and their values.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = (&'a str, Variant<'a>)> {
        (0..self.len()).map(move |index| (self.name(index), self.values.at(index)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn id(&self, index: usize) -> usize {
        self.values.container.ids.get(index).unwrap_or_default()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn name(&self, index: usize) -> &'a str {
        self.values.metadata.get(self.id(index)).unwrap_or_default()
    }
}

impl<'a> Array<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(metadata: Metadata<'a>, container: Container<'a>) -> Self {
        Self {
            metadata,
            container,
        }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.container.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The element at this index.
    pub fn get(&self, index: usize) -> Option<Variant<'a>> {
        (index < self.len()).then(|| self.at(index))
    }

    /// The elements.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Variant<'a>> {
        (0..self.len()).map(move |index| self.at(index))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(&self, index: usize) -> Variant<'a> {
        let bytes = self.container.child(index).unwrap_or_default();
        Variant::trusted(self.metadata, bytes)
    }
}

impl PartialEq for Object<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl PartialEq for Array<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl fmt::Debug for Array<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
