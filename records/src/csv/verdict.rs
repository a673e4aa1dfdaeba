//! The reading of a column that one input calls for, and what is left of those of several.

use super::notation::{Notation, Spelling};
use super::strays::Strays;
use super::tally::{NULL_WORDS, Reading, Tally};
use super::{CsvReadOptions, DateOrder, DecimalMark};
use crate::infer::{Scalar, ScalarType};

const UNSURE_MARK: &str = "has points, commas or spaces whose meaning is not certain; \
     for numbers, pass --decimal-mark point or --decimal-mark comma";
const UNSURE_ORDER: &str =
    "has dates whose order is not certain; pass --date-order dmy or --date-order mdy";
const CONFLICT: &str =
    "has another decimal mark or date order in each input; convert them one at a time";

/// How to read a column.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Guess {
    pub(super) scalar: Scalar,
    /// It has a mark or an order only where the cells need one, or an option gives it.
    pub(super) notation: Notation,
}

/// What the options and all columns say about the notation of one input.
#[derive(Clone, Copy, Debug)]
pub(super) struct Context<'o> {
    options: &'o CsvReadOptions,
    delimiter: u8,
    has_commas: bool,
    /// Whether the columns prove the mark that goes with the delimiter, and no other.
    is_habit: bool,
    /// The decimal mark in `1.234`.
    pub(super) mark: Option<DecimalMark>,
}

impl<'o> Context<'o> {
    pub(super) fn new(tallies: &[Tally], delimiter: u8, options: &'o CsvReadOptions) -> Self {
        use DecimalMark::{Comma, Point};
        // Words for null make text of a column, whose later cells nothing looks at.
        let proving = |mark| {
            (tallies.iter()).filter(move |it| it.proof() == Some(mark) && it.null_words == 0)
        };
        let is_no_version = |it: &Tally| it.readings[0].spelling.has(Spelling::NO_VERSION);
        let has_points = proving(Point).any(|it| delimiter == b',' || is_no_version(it));
        let has_commas = proving(Comma).next().is_some();
        // Semicolons are the habit where the comma is taken. Elsewhere, `1,2` may well be a list.
        let (mark, is_habit) = match (has_points, has_commas, delimiter) {
            (true, false, _) => (Some(Point), delimiter == b','),
            (false, true, b';') => (Some(Comma), true),
            (true, true, b',') | (false, false, b',') => (Some(Point), false),
            _ => (None, false),
        };
        Self {
            options,
            delimiter,
            has_commas,
            is_habit,
            mark: options.decimal_mark.or(mark),
        }
    }

    pub(super) fn judge(self, tally: Tally) -> Verdict {
        let is_number = |it: &Reading| matches!(it.scalar, Scalar::Number(_));
        let guess = match tally.readings.iter().any(is_number) {
            true => self.choose_mark(tally),
            false => self.choose_order(tally),
        };
        Verdict {
            guess,
            is_text: tally.is_text(),
            null_words: tally.null_words,
            strays: tally.strays,
        }
    }

    /// Whether more rows could change how a column is read, without any of its cells failing.
    pub(super) fn is_tentative(self, tally: Tally) -> bool {
        let is_open = |Guess { scalar, notation }| {
            let has_both = tally
                .readings
                .iter()
                .any(|it| it.spelling.has(Spelling::BOTH));
            let leans_on_others = match tally.proof() {
                Some(_) => notation.has_groups && !has_both,
                None => notation.has_groups || notation.mark.is_some() && self.delimiter != b',',
            };
            // `1e5` and `NaN` are text until a plainer number joins them.
            matches!(scalar, Scalar::Number(_)) && scalar.resolve() == ScalarType::Text
                || leans_on_others && self.options.decimal_mark.is_none()
        };
        !tally.is_text() && tally.null_words == 0 && self.judge(tally).guess.map_or(true, is_open)
    }

    fn choose_mark(self, tally: Tally) -> Result<Guess, &'static str> {
        let given = self.options.decimal_mark;
        let own = (tally.proof()).filter(|&it| it == DecimalMark::Point || self.delimiter == b';');
        let mark = given.or(own).or(self.mark);
        let Reading { scalar, spelling } = match (mark, tally.readings) {
            (Some(DecimalMark::Comma), [_, comma]) => comma,
            (_, [point, _]) => point,
        };
        let has = |flags| spelling.has(flags);
        let (has_mark, has_groups) = (has(Spelling::MARK), has(Spelling::GROUPS));
        let is_habit = self.is_habit && mark == self.mark && (has_mark || !has(Spelling::SPACES));
        // As numbers, versions 1.1 and 1.10 would be one.
        let may_be_versions = has(Spelling::TENTHS | Spelling::HUNDREDTHS)
            && !has(Spelling::NO_VERSION)
            && (self.has_commas && self.delimiter == b';'
                || has(Spelling::TENTHS) && has(Spelling::PADDED));
        let is_sure = (!has_mark || mark.is_some())
            && (!has_groups || has(Spelling::BOTH) || is_habit && !has(Spelling::ADDRESS))
            && !(mark == Some(DecimalMark::Point) && may_be_versions);
        if !is_sure && given.is_none() || scalar == Scalar::Text {
            return Err(UNSURE_MARK);
        }
        let notation = Notation {
            mark: given.or(mark.filter(|_| has_mark || has_groups)),
            has_groups: has_groups || given.is_some(),
            order: None,
            barred: match (given, mark) {
                (Some(_), _) => 0,
                (_, Some(DecimalMark::Comma)) if has_mark => 0,
                _ => spelling.missing_for_versions(),
            },
        };
        Ok(Guess { scalar, notation })
    }

    fn choose_order(self, tally: Tally) -> Result<Guess, &'static str> {
        let ([day, month], given) = (tally.readings, self.options.date_order);
        let order = match (day.is_typed(), month.is_typed()) {
            _ if given.is_some() => given,
            (true, true) if day.spelling.has(Spelling::ORDER) => return Err(UNSURE_ORDER),
            (true, false) => Some(DateOrder::DayFirst),
            (false, true) => Some(DateOrder::MonthFirst),
            _ => None,
        };
        let reading = match order {
            Some(DateOrder::MonthFirst) => month,
            _ => day,
        };
        if !reading.is_typed() && tally.is_typed() {
            return Err("has dates that do not fit --date-order");
        }
        let (spelling, is_inferred) = (reading.spelling, given.is_none());
        if is_inferred && reading.is_typed() {
            if spelling.has(Spelling::FAR) {
                return Err(
                    "has unlikely years; for dates, pass --date-order dmy or --date-order mdy",
                );
            } else if spelling.among(Spelling::ORDER).count_ones() > 1 {
                return Err(UNSURE_ORDER);
            }
        }
        let barred = Spelling::FAR | Spelling::ORDER & !spelling.among(Spelling::ORDER);
        let notation = Notation {
            order,
            barred: if is_inferred { barred } else { 0 },
            ..Notation::default()
        };
        let scalar = reading.scalar;
        Ok(Guess { scalar, notation })
    }
}

/// A column as each input reads it alone, so that none lends its notation to another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    /// Or why it stays text.
    pub(super) guess: Result<Guess, &'static str>,
    /// Whether no option for numbers or dates would give it a type.
    is_text: bool,
    null_words: u8,
    strays: Strays,
}

impl Verdict {
    pub(super) fn join(self, later: Self) -> Self {
        let guess = self.guess.and_then(|ours| {
            let theirs = later.guess?;
            let missing = [ours, theirs].map(|it| it.notation.barred & Spelling::VERSION);
            if missing[0] != 0 && missing[1] != 0 && missing[0] & missing[1] == 0 {
                return Err(UNSURE_MARK);
            }
            Ok(Guess {
                scalar: ours.scalar.join(theirs.scalar),
                notation: ours.notation.join(theirs.notation).ok_or(CONFLICT)?,
            })
        });
        Self {
            guess,
            is_text: self.is_text | later.is_text,
            null_words: self.null_words | later.null_words,
            strays: self.strays.join(later.strays),
        }
    }

    /// With what to tell the user about the choice.
    pub(super) fn finish(self, options: &CsvReadOptions) -> (Guess, Option<String>) {
        let text = Guess {
            scalar: Scalar::Text,
            ..Guess::default()
        };
        let guess = match self.guess {
            _ if self.is_text => return (text, self.strays.notice()),
            Err(doubt) => return (text, Some(format!("stays text, as it {doubt}"))),
            Ok(guess) => guess,
        };
        let is_typed = guess.scalar.resolve() != ScalarType::Text;
        if self.null_words != 0 {
            let words = (0_u32..)
                .zip(NULL_WORDS)
                .filter(|it| self.null_words >> it.0 & 1 == 1);
            let options = Vec::from_iter(words.map(|(_, word)| format!("--null '{word}'")));
            let notice = format!(
                "stays text, as it has words for null; pass {} to read them so",
                options.join(" ")
            );
            return (text, is_typed.then_some(notice));
        }
        let notice = match guess.scalar {
            Scalar::Number(_) if !is_typed => {
                Some("stays text, as no number type is sure to give all its values back")
            }
            Scalar::Number(_) if guess.notation.has_groups && options.decimal_mark.is_none() => {
                Some(
                    "is read as numbers with separators between their thousands; \
                 to read it otherwise, pass --decimal-mark or --schema",
                )
            }
            _ => None,
        };
        (guess, notice.map(str::to_owned))
    }
}
