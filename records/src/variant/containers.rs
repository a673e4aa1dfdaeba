use std::cmp::Ordering;
use std::fmt;

use super::encoder::Encoder;
use super::header::Container;
use super::{Metadata, Variant, order};

/// Fields with distinct names, in the order of the names' bytes.
///
/// Some writers store them in another order. Then `get` looks at each, and `iter` sorts them.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    /// An object is an array with an ID for each value.
    pub(super) values: Array<'a>,
}

/// A list of values of any types.
#[derive(Clone, Copy)]
pub struct Array<'a> {
    pub(super) metadata: Metadata<'a>,
    pub(super) container: Container<'a>,
    /// As in a [`Variant`].
    pub(super) is_ordered: bool,
}

impl<'a> Object<'a> {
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
        if !self.values.is_ordered {
            return (self.values).get((0..self.len()).find(|&index| self.name(index) == name)?);
        }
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
        let indices = match self.values.is_ordered {
            true => Vec::new(),
            false => order::by_name(&self.values.container, self.values.metadata),
        };
        (0..self.len()).map(move |rank| {
            let index = indices.get(rank).copied().unwrap_or(rank);
            (self.name(index), self.values.at(index))
        })
    }

    /// An object of the other fields under the same metadata, if there are any. This one must have
    /// all of `names`, and list its fields in order.
    pub(crate) fn without(self, names: &mut [&str]) -> parqodec::Result<Option<Vec<u8>>> {
        if names.len() == self.len() {
            return Ok(None);
        }
        names.sort_unstable();
        let mut encoder = Encoder::new(None);
        let open = encoder.open()?;
        for index in (0..self.len()).filter(|&at| names.binary_search(&self.name(at)).is_err()) {
            let id = self.values.container.ids.get(index).unwrap_or(0);
            encoder.child(encoder.bytes.len(), id as u32, 0);
            encoder.copy(self.values.at(index).value_bytes())?;
        }
        encoder.close(open, true)?;
        Ok(Some(encoder.bytes))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn name(&self, index: usize) -> &'a str {
        self.values.container.name(index, self.values.metadata)
    }
}

impl<'a> Array<'a> {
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
        Variant {
            metadata: self.metadata,
            bytes: self.container.child(index).unwrap_or_default(),
            is_ordered: self.is_ordered,
        }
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
