//! A column of text, cut at delimiters into more columns.

use parqodec::{Batch, ByteArrays, Result, Value, Values};

#[derive(Clone, Debug)]
pub(super) struct Split {
    /// Its position among the columns of a file.
    pub(super) column: usize,
    pub(super) delimiters: Delimiters,
    /// The part that each new column holds, from 0.
    pub(super) parts: Vec<usize>,
}

impl Split {
    /// A batch for each part of `batch`. A part that a value lacks is null.
    pub(super) fn apply(&self, batch: &Batch) -> Result<Vec<Batch>> {
        let needed = self.parts.iter().max().map_or(0, |last| last + 1);
        let mut columns = vec![(ByteArrays::new(), Vec::new()); self.parts.len()];
        let (mut values, mut parts) = (batch.values.iter(), Vec::new());
        for &level in &batch.definition {
            parts.clear();
            if level > 0
                && let Some(Value::Bytes(text)) = values.next()
            {
                self.delimiters.cut(text, needed, &mut parts);
            }
            for (&part, (values, definition)) in self.parts.iter().zip(&mut columns) {
                definition.push(u8::from(part < parts.len()));
                parts.get(part).map_or(Ok(()), |part| values.push(part))?;
            }
        }
        // Whole characters were cut out, so nobody need check the parts again.
        if matches!(&batch.values, Values::ByteArray(it) if it.as_ref().find_invalid_utf8().is_none())
        {
            columns
                .iter_mut()
                .for_each(|(parts, _)| parts.assume_utf8());
        }
        let batch = |(values, definition)| Batch {
            values: Values::ByteArray(values),
            repetition: Vec::new(),
            definition,
        };
        Ok(columns.into_iter().map(batch).collect())
    }
}

/// The characters that end a part.
#[derive(Clone, Debug)]
pub(super) struct Delimiters {
    all: Vec<String>,
    /// Whether one starts with each byte.
    starts: [bool; 256],
}

impl Delimiters {
    /// One character, or a set of them in brackets. A backslash escapes punctuation, and `\t` is
    /// a tab. What else a regular expression would give a meaning is refused.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let set = text
            .strip_prefix('[')
            .and_then(|text| text.strip_suffix(']'));
        let (mut rest, mut all) = (set.unwrap_or(text).chars(), Vec::new());
        while let Some(first) = rest.next() {
            let is_last = rest.as_str().is_empty();
            all.push(String::from(match first {
                '\\' if text != "\\" => match rest.next()? {
                    't' => '\t',
                    escaped => Some(escaped).filter(|it| !it.is_alphanumeric())?,
                },
                '^' if set.is_some() && all.is_empty() => return None,
                '-' if !all.is_empty() && !is_last => return None,
                ']' if set.is_some() && !all.is_empty() => return None,
                _ => first,
            }));
        }
        let starts =
            std::array::from_fn(|byte| all.iter().any(|it| usize::from(it.as_bytes()[0]) == byte));
        (all.len() == 1 || set.is_some() && !all.is_empty()).then_some(Self { all, starts })
    }

    /// Adds the parts of `text` to `parts`, until those are `needed`.
    fn cut<'t>(&self, text: &'t [u8], needed: usize, parts: &mut Vec<&'t [u8]>) {
        let mut start = 0;
        for (at, &byte) in text.iter().enumerate() {
            if !self.starts[usize::from(byte)] {
                continue;
            }
            let mut longer = self
                .all
                .iter()
                .filter(|it| text[at..].starts_with(it.as_bytes()));
            if let Some(length) = byte
                .is_ascii()
                .then_some(1)
                .or_else(|| longer.next().map(String::len))
            {
                parts.push(&text[start..at]);
                start = at + length;
                if parts.len() == needed {
                    return;
                }
            }
        }
        parts.push(&text[start..]);
    }
}
