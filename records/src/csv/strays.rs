//! The one or two words that make text of a column of values, as a row of totals or units does.

/// With more words than this, a column is simply text.
const MOST: u8 = 2;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Strays {
    words: u8,
    values: u8,
    /// Of the first word: its position in its block, and then its line.
    pub(super) place: Option<u64>,
}

impl Strays {
    /// Adds the cell at `position`, which `is_value` unless it is text in every reading.
    pub(super) fn add(&mut self, text: &str, is_value: bool, position: u32) {
        if is_value {
            self.values = self.values.saturating_add(1);
        } else if text.bytes().all(|byte| byte.is_ascii_digit()) {
            // It is a code with a leading zero, and so are the others.
            self.words = u8::MAX;
        } else {
            self.words = self.words.saturating_add(1);
            self.place.get_or_insert(position.into());
        }
    }

    pub(super) fn join(self, later: Self) -> Self {
        Self {
            words: self.words.saturating_add(later.words),
            values: self.values.saturating_add(later.values),
            place: self.place.or(later.place),
        }
    }

    pub(super) fn are_many(self) -> bool {
        self.words > MOST
    }

    pub(super) fn notice(self) -> Option<String> {
        let line = (self.place).filter(|_| !self.are_many() && self.values > self.words)?;
        Some(format!(
            "stays text because of line {line}; if that is no row of data, remove it or pass \
             --skip-lines, and if its cell means null, pass --null"
        ))
    }
}
