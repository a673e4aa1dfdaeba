//! The type of a column under both ways to read its numbers and dates, and the choice of one.

use super::notation::{Notation, Spelling, respell_date, respell_number};
use super::strays::Strays;
use super::{CsvReadOptions, DateOrder, DecimalMark};
use crate::infer::{Scalar, ScalarType};

/// What other programs write for null.
const NULL_WORDS: [&str; 8] = ["NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\\N"];

/// A column has numbers or dates but not both, so two readings cover all four combinations.
const READINGS: [(DecimalMark, DateOrder); 2] = [
    (DecimalMark::Point, DateOrder::DayFirst),
    (DecimalMark::Comma, DateOrder::MonthFirst),
];

#[derive(Clone, Copy, Debug, Default)]
struct Reading {
    scalar: Scalar,
    spelling: Spelling,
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

    fn is_typed(self) -> bool {
        self.scalar.resolve() != ScalarType::Text
    }
}

/// What is known of some cells of a column.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    readings: [Reading; 2],
    /// A bit for each of [`NULL_WORDS`] that it has. The readings leave them out.
    null_words: u8,
    pub(super) strays: Strays,
}

/// How to read a column.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Guess {
    pub(super) scalar: Scalar,
    pub(super) notation: Notation,
}

/// What the options and all columns say about a file's notation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Context<'o> {
    options: &'o CsvReadOptions,
    delimiter: u8,
    /// The decimal mark that some columns must have, if no other contradicts it.
    proven: Option<DecimalMark>,
    /// The decimal mark in `1.234`.
    pub(super) mark: Option<DecimalMark>,
}

impl<'o> Context<'o> {
    pub(super) fn new(tallies: &[Tally], delimiter: u8, options: &'o CsvReadOptions) -> Self {
        use DecimalMark::{Comma, Point};
        let is_proven = |mark| tallies.iter().any(|tally| tally.proof() == Some(mark));
        // Semicolons are the habit where the comma is taken. Elsewhere, `1,2` may well be a list.
        let (proven, mark) = match (is_proven(Point), is_proven(Comma), delimiter == b';') {
            (true, false, _) => (Some(Point), Some(Point)),
            (false, true, true) => (Some(Comma), Some(Comma)),
            (true, true, false) | (false, false, false) => (None, Some(Point)),
            _ => (None, None),
        };
        Self {
            options,
            delimiter,
            proven,
            mark: options.decimal_mark.or(mark),
        }
    }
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
        let has_mark = matches!(scalar, Scalar::Number(_)) && text.contains('.');
        let spelling = Spelling {
            has_mark,
            ..Spelling::default()
        };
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
    fn proof(self) -> Option<DecimalMark> {
        match self
            .readings
            .map(|it| (it.is_typed(), it.spelling.has_mark))
        {
            [(true, true), (false, _)] => Some(DecimalMark::Point),
            [(false, _), (true, true)] => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// With what to tell the user about the choice.
    pub(super) fn decide(self, context: Context<'_>) -> (Guess, Option<String>) {
        if self.is_text() {
            let text = Guess {
                scalar: Scalar::Text,
                ..Guess::default()
            };
            return (text, self.strays.notice());
        }
        let is_number = |it: &Reading| matches!(it.scalar, Scalar::Number(_));
        let choice = match self.readings.iter().any(is_number) {
            true => self.choose_mark(context),
            false => self.choose_order(context.options.date_order),
        };
        let words = (0..)
            .zip(NULL_WORDS)
            .filter(|it| self.null_words >> it.0 & 1 == 1_u8);
        let options = Vec::from_iter(words.map(|(_, word): (u32, _)| format!("--null '{word}'")));
        let notice = match choice {
            Ok(choice) if options.is_empty() => return choice,
            Ok(_) => format!(
                "has words for null; pass {} to read them so",
                options.join(" ")
            ),
            Err(notice) => notice.to_owned(),
        };
        let text = Guess {
            scalar: Scalar::Text,
            ..Guess::default()
        };
        (
            text,
            self.is_typed()
                .then(|| format!("stays text, as it {notice}")),
        )
    }

    fn choose_mark(self, context: Context<'_>) -> Result<(Guess, Option<String>), &'static str> {
        const UNSURE: &str = "has points, commas or spaces whose meaning is not certain; \
             for numbers, pass --decimal-mark point or --decimal-mark comma";
        let (given, delimiter) = (context.options.decimal_mark, context.delimiter);
        let own = self
            .proof()
            .filter(|&mark| mark == DecimalMark::Point || delimiter == b';');
        let mark = given.or(own).or(context.mark);
        let [point, comma] = self.readings;
        let reading = if mark == Some(DecimalMark::Comma) {
            comma
        } else {
            point
        };
        let Spelling {
            has_mark,
            has_groups,
            has_spaces,
            ..
        } = reading.spelling;
        let is_habit = matches!(
            (context.proven, delimiter),
            (Some(DecimalMark::Point), b',') | (Some(DecimalMark::Comma), b';')
        );
        let is_sure = match (has_mark, has_groups) {
            (true, _) => mark.is_some(),
            (false, true) => given.is_some() || is_habit && !has_spaces,
            (false, false) => true,
        };
        if !is_sure || reading.scalar == Scalar::Text {
            return Err(UNSURE);
        }
        let notation = Notation {
            mark,
            has_groups: has_groups || given.is_some(),
            order: None,
        };
        let notice = match (given, has_groups, reading.is_typed()) {
            (_, _, false) => {
                Some("stays text, as no number type is sure to give all its values back")
            }
            (None, true, _) => Some("is read as numbers with separators between their thousands"),
            _ => None,
        };
        let scalar = reading.scalar;
        Ok((Guess { scalar, notation }, notice.map(str::to_owned)))
    }

    fn choose_order(
        self,
        given: Option<DateOrder>,
    ) -> Result<(Guess, Option<String>), &'static str> {
        let [day, month] = self.readings;
        let order = match (day.is_typed(), month.is_typed()) {
            _ if given.is_some() => given,
            (true, true) if day.spelling.needs_order => {
                return Err("has dates whose order is not certain; \
                     pass --date-order dmy or --date-order mdy");
            }
            (true, false) => Some(DateOrder::DayFirst),
            (false, true) => Some(DateOrder::MonthFirst),
            _ => None,
        };
        let reading = if order == Some(DateOrder::MonthFirst) {
            month
        } else {
            day
        };
        if !reading.is_typed() && self.is_typed() {
            return Err("has dates that do not fit --date-order");
        }
        let notation = Notation {
            order,
            ..Notation::default()
        };
        let scalar = reading.scalar;
        Ok((Guess { scalar, notation }, None))
    }
}
