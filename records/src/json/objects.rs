//! Objects as structs and as maps.

use parqodec::schema::{Shape, ShapeKind};

use super::plan::{Field, Fields, Node};
use super::scanner::Scanner;
use super::trouble::{Parsed, Trouble};
use super::walker::Walker;
use crate::parse::excerpt;
use crate::shredder::Slot;

/// The slots of an object's fields.
trait Parts<'s>: Copy {
    fn get(self, index: usize) -> Slot<'s>;
}

impl<'s> Parts<'s> for Slot<'s> {
    #[inline(always)]
    fn get(self, index: usize) -> Slot<'s> {
        self.part(self.shape.fields().get(index).unwrap_or(self.shape))
    }
}

/// The key and the value of a map's entry.
#[derive(Clone, Copy)]
struct Entry<'s> {
    key: Slot<'s>,
    value: Option<&'s Shape>,
}

impl<'s> Entry<'s> {
    fn of(map: Slot<'s>, position: usize) -> Self {
        let value = match &map.shape.kind {
            ShapeKind::Map { value, .. } => value.as_deref(),
            _ => None,
        };
        let key = map.element(position).unwrap_or(map);
        Self { key, value }
    }
}

impl<'s> Parts<'s> for Entry<'s> {
    #[inline(always)]
    fn get(self, index: usize) -> Slot<'s> {
        (self.value.filter(|_| index > 0)).map_or(self.key, |value| self.key.part(value))
    }
}

impl<'t> Walker<'_, 't> {
    #[inline(never)]
    pub(super) fn object(
        &mut self,
        json: &mut Scanner<'t>,
        fields: &Fields,
        slot: Slot<'_>,
    ) -> Parsed<()> {
        self.in_order(json, fields, slot)
    }

    /// Most objects have all their keys, in the order of the fields.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn in_order<'s>(
        &mut self,
        json: &mut Scanner<'t>,
        fields: &Fields,
        parts: impl Parts<'s>,
    ) -> Parsed<()> {
        let (start, mut done) = (json.at, 0);
        let mut has_more = json.open(b'}');
        while let Some(field) = fields.all.get(done).filter(|_| has_more) {
            if !take_key(json, field) {
                break;
            }
            (self.value(json, &field.node, parts.get(done)))
                .map_err(|it| it.in_field(&field.name))?;
            (has_more, done) = (json.more(b'}')?, done.wrapping_add(1));
        }
        match !has_more && done == fields.all.len() {
            true => Ok(()),
            false => self.in_any_order(json, fields, parts, (start, done, has_more)),
        }
    }

    /// The rest of the object at `start`, which has had the first `next` fields.
    #[inline(never)]
    fn in_any_order<'s>(
        &mut self,
        json: &mut Scanner<'t>,
        fields: &Fields,
        parts: impl Parts<'s>,
        (start, mut next, mut has_more): (usize, usize, bool),
    ) -> Parsed<()> {
        let base = self.seen.len();
        self.seen
            .extend((0..fields.all.len()).map(|index| index < next));
        while has_more {
            match self.find(json, fields, base, next)? {
                Some((index, field)) => {
                    (self.value(json, &field.node, parts.get(index)))
                        .map_err(|it| it.in_field(&field.name))?;
                    next = index.wrapping_add(1);
                }
                None => _ = json.value(true)?,
            }
            has_more = json.more(b'}')?;
        }
        for (index, field) in fields.all.iter().enumerate() {
            if self.seen.get(base.wrapping_add(index)) == Some(&false)
                && !self.absent(json, &field.node, parts.get(index))?
            {
                let trouble = Trouble::misfit(start, "it is required, but its key is missing");
                return Err(trouble.in_field(&field.name));
            }
        }
        self.seen.truncate(base);
        Ok(())
    }

    /// Passes a key, and marks its field as seen. `None` is for a key to ignore.
    #[inline]
    fn find<'f>(
        &mut self,
        json: &mut Scanner<'t>,
        fields: &'f Fields,
        base: usize,
        likeliest: usize,
    ) -> Parsed<Option<(usize, &'f Field)>> {
        json.peek();
        let at = json.at;
        let is_unique = fields.by_name.len() == fields.all.len();
        let mut index = match fields.all.get(likeliest) {
            Some(field) if is_unique && take_key(json, field) => likeliest,
            _ => {
                let key = json.key()?;
                match fields.by_name.get(&*key) {
                    Some(&index) => index,
                    None if self.ignore_unknown => return Ok(None),
                    None => {
                        let cause =
                            "the schema has no such field; to leave it out, pass --ignore-unknown";
                        return Err(Trouble::misfit(at, cause).in_field(&key));
                    }
                }
            }
        };
        // Fields of one name take its values in turn.
        while let (Some(field), Some(seen)) = (
            fields.all.get(index),
            self.seen.get_mut(base.wrapping_add(index)),
        ) {
            if !std::mem::replace(seen, true) {
                return Ok(Some((index, field)));
            }
            index = field.twin.ok_or_else(|| twice(at, &field.name))?;
        }
        Ok(None)
    }

    /// `[{"key": .., "value": ..}, ..]`, in which a key may recur.
    #[inline(never)]
    pub(super) fn map_from_list(
        &mut self,
        json: &mut Scanner<'t>,
        fields: &Fields,
        map: Slot<'_>,
    ) -> Parsed<()> {
        if !json.open(b']') {
            return self.empty(json, map);
        }
        for position in 0..usize::MAX {
            let entry = match json.peek() {
                b'{' => self.in_order(json, fields, Entry::of(map, position)),
                _ => Err(json.misfit(r#"an object with a "key" and a "value""#)),
            };
            entry.map_err(|it| it.in_element(position))?;
            if !json.more(b']')? {
                break;
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn map_from_object(
        &mut self,
        json: &mut Scanner<'t>,
        fields: &Fields,
        map: Slot<'_>,
    ) -> Parsed<()> {
        let [
            Field {
                node: Node::Leaf(key),
                ..
            },
            value,
        ] = fields.all.as_slice()
        else {
            return Err(json.misfit(r#"an array of objects with a "key" and a "value""#));
        };
        if !json.open(b'}') {
            return self.empty(json, map);
        }
        let base = self.keys.len();
        for position in 0..usize::MAX {
            json.peek();
            let (entry, at, name) = (Entry::of(map, position), json.at, json.key()?);
            key.read_key(&name, at, self.shredder.value(entry.key))
                .and_then(|()| self.value(json, &value.node, entry.get(1)))
                .map_err(|it| it.in_field(&name))?;
            self.keys.push((name, at));
            if !json.more(b'}')? {
                break;
            }
        }
        let keys = self.keys.get_mut(base..).unwrap_or_default();
        keys.sort_unstable();
        let mut pairs = keys.iter().zip(keys.iter().skip(1));
        if let Some((_, (name, at))) = pairs.find(|(a, b)| a.0 == b.0) {
            return Err(twice(*at, name));
        }
        self.keys.truncate(base);
        Ok(())
    }
}

#[inline(always)]
fn take_key(json: &mut Scanner<'_>, field: &Field) -> bool {
    json.peek();
    (field.key.length_in(json.rest()))
        .map(|length| json.advance(length))
        .is_some()
}

#[cold]
fn twice(at: usize, key: &str) -> Trouble {
    Trouble::new(at, format_args!("the key \"{}\" comes twice", excerpt(key)))
}
