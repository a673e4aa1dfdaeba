//! The type of a column under both ways to read its numbers and dates.

use super::notation::{Spelling, respell_date, respell_number};
use super::strays::Strays;
use super::{DateOrder, DecimalMark};
use crate::infer::{Scalar, ScalarType};

/// What other programs write for null.
pub(super) const NULL_WORDS: [&str; 8] =
    ["NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\\N"];

/// A column has numbers or dates but not both, so two readings cover all four combinations.
const READINGS: [(DecimalMark, DateOrder); 2] = [
    (DecimalMark::Point, DateOrder::DayFirst),
    (DecimalMark::Comma, DateOrder::MonthFirst),
];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    pub(super) scalar: Scalar,
    pub(super) spelling: Spelling,
}

impl Reading {
    fn join(self, other: Self) -> Self {
        Self {
            scalar: self.scalar.join(other.scalar),
            spelling: self.spelling.join(other.spelling),
        }
    }

    fn of(text: &str, (mark, order): (DecimalMark, DateOrder), scratch: &mut String) -> Self {
        let number = respell_number(text, mark, scratch).map(|it| (Scalar::of_text(scratch), it));
        let date =
            || respell_date(text, Some(order), scratch).map(|it| (Scalar::of_string(scratch), it));
        let respelled = number
            .filter(|it| matches!(it.0, Scalar::Number(_)))
            .or_else(date);
        let (scalar, spelling) = respelled.unwrap_or((Scalar::Text, Spelling::default()));
        Self { scalar, spelling }
    }

    pub(super) fn is_typed(self) -> bool {
        self.scalar.resolve() != ScalarType::Text
    }
}

/// What is known of some cells of a column.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub(super) readings: [Reading; 2],
    /// A bit for each of [`NULL_WORDS`] that it has. The readings leave them out.
    pub(super) null_words: u8,
    pub(super) strays: Strays,
}

impl Tally {
    /// Adds a trimmed cell that is not null.
    pub(super) fn add(&mut self, text: &str, scratch: &mut String) {
        let scalar = Scalar::of_text(text);
        if scalar == Scalar::Text
            && let Some(word) = NULL_WORDS.iter().position(|&word| word == text)
        {
            self.null_words |= 1 << word;
            return;
        }
        let spelling = match scalar {
            Scalar::Number(_) => Spelling::of_plain(text),
            _ => Spelling::default(),
        };
        let has_mark = spelling.has(Spelling::MARK);
        for (reading, form) in self.readings.iter_mut().zip(READINGS) {
            let is_plain = scalar != Scalar::Text && !(has_mark && form.0 == DecimalMark::Comma);
            if is_plain {
                *reading = reading.join(Reading { scalar, spelling });
            } else if reading.scalar != Scalar::Text {
                *reading = reading.join(Reading::of(text, form, scratch));
            }
        }
    }

    pub(super) fn join(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.readings, other.readings);
        Self {
            readings: [a.join(c), b.join(d)],
            null_words: self.null_words | other.null_words,
            strays: self.strays.join(other.strays),
        }
    }

    pub(super) fn is_empty(self) -> bool {
        self.null_words == 0 && self.readings.iter().all(|it| it.scalar == Scalar::Null)
    }

    /// Whether no further cell can change its type.
    pub(super) fn is_text(self) -> bool {
        self.readings.iter().all(|it| it.scalar == Scalar::Text)
    }

    /// Whether it has values, and they are not text in some reading.
    pub(super) fn is_typed(self) -> bool {
        self.readings.iter().any(|reading| reading.is_typed())
    }

    /// The decimal mark that its numbers have, if they cannot be read with the other.
    pub(super) fn proof(self) -> Option<DecimalMark> {
        match self
            .readings
            .map(|it| (it.is_typed(), it.spelling.has(Spelling::MARK)))
        {
            [(true, true), (false, _)] => Some(DecimalMark::Point),
            [(false, _), (true, true)] => Some(DecimalMark::Comma),
            _ => None,
        }
    }
}
