//! The names of columns: made from a header, or matched with those of a schema.

use hashbrown::{HashMap, HashSet};
use parqodec::{Result, Schema};

use super::cells::trim;
use super::error_on;
use super::sniffer::Head;
use crate::parse::excerpt;

/// The position of a field that the input lacks. No row has a cell there.
pub(super) const ABSENT: u32 = u32::MAX;

/// The names of a schema's fields, in lower case.
#[derive(Debug)]
pub(super) struct Names(HashSet<String>);

impl Names {
    pub(super) fn new(schema: &Schema) -> Self {
        Self(schema.fields().iter().map(|it| folded(it.name())).collect())
    }

    pub(super) fn resembles(&self, name: &str) -> bool {
        self.0.contains(&folded(name))
    }
}

fn folded(name: &str) -> String {
    trim(name).to_lowercase()
}

impl Head {
    /// The header's cell at `position`, if that is not blank.
    pub(super) fn name(&self, position: u32) -> Option<&str> {
        let name = self.dialect.header.as_ref()?.get(position as usize)?;
        Some(trim(name)).filter(|name| !name.is_empty())
    }

    /// A name for each position: `column_3` where it has none, and `a_2` for a second `a`.
    pub(super) fn unique_names(&self) -> Vec<String> {
        let own = HashSet::<&str>::from_iter((0..self.grid.width).filter_map(|it| self.name(it)));
        let (mut taken, mut copies) = (HashSet::new(), HashMap::new());
        let name = |position: u32| {
            let stem = (self.name(position).map(str::to_owned))
                .unwrap_or_else(|| format!("column_{}", position.saturating_add(1)));
            let copy = copies.entry(stem.clone()).or_insert(1_u32);
            let mut name = stem.clone();
            while self.name(position) != Some(&name) && own.contains(&*name)
                || !taken.insert(name.clone())
            {
                *copy = copy.saturating_add(1);
                name = format!("{stem}_{copy}");
            }
            name
        };
        (0..self.grid.width).map(name).collect()
    }

    /// The position of each field of `schema`. Names match as they are, or else as inference
    /// would make them, in any letter case.
    pub(super) fn positions(&mut self, schema: &Schema, ignores_unknown: bool) -> Result<Vec<u32>> {
        let fields = schema.shape().fields();
        let Some(header) = &self.dialect.header else {
            return Ok((0..fields.len() as u32).collect());
        };
        if header.iter().eq(fields.iter().map(|field| &field.name)) {
            return Ok((0..fields.len() as u32).collect());
        }
        let (mut positions, mut is_taken) = (vec![ABSENT; fields.len()], vec![false; header.len()]);
        let mut assign = |names: &[String], key: fn(&str) -> String| {
            let mut free = HashMap::<_, Vec<_>>::new();
            for (position, (name, is_taken)) in names.iter().zip(&mut is_taken).enumerate().rev() {
                if !*is_taken {
                    free.entry(key(name))
                        .or_default()
                        .push((position, is_taken));
                }
            }
            for (field, position) in fields
                .iter()
                .zip(&mut positions)
                .filter(|it| *it.1 == ABSENT)
            {
                if let Some((found, is_taken)) = free.get_mut(&key(&field.name)).and_then(Vec::pop)
                {
                    (*position, *is_taken) = (found as u32, true);
                }
            }
        };
        assign(header, str::to_owned);
        assign(&self.unique_names(), folded);

        let mut unknown = (0..)
            .zip(is_taken)
            .filter(|it| !it.1)
            .filter_map(|it| self.name(it.0));
        let has_match = positions.iter().any(|&position| position != ABSENT);
        if let Some(name) = unknown.next().filter(|_| !ignores_unknown || !has_match) {
            let advice = match has_match {
                true => "to leave it out, pass --ignore-unknown",
                false => {
                    "to match columns by position, pass --no-header, \
                     and --skip-lines for what stands above the rows"
                }
            };
            let cause = format_args!("the schema has no field \"{}\"; {advice}", excerpt(name));
            return Err(error_on(self.line, cause));
        }
        for (field, _) in fields.iter().zip(&positions).filter(|it| *it.1 == ABSENT) {
            if !field.nullable {
                let name = excerpt(&field.name);
                let cause = format_args!("the header has no column \"{name}\", which is required");
                return Err(error_on(self.line, cause));
            }
            self.note_absent(&field.name);
        }
        Ok(positions)
    }

    pub(super) fn note_absent(&mut self, name: &str) {
        let name = excerpt(name);
        self.notices.push(format!(
            "there is no column \"{name}\", so that field is null"
        ));
    }
}
