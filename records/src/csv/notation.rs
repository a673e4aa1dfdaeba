//! Numbers and dates as people write them, respelled as the parsers take them.

use std::net::Ipv4Addr;

use super::{DateOrder, DecimalMark};

/// What may separate thousands, besides the decimal mark that is not in use.
const SEPARATORS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
];

/// How a column writes numbers or dates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Notation {
    /// Without it, a point is a decimal point only where it cannot separate thousands.
    pub(super) mark: Option<DecimalMark>,
    pub(super) has_groups: bool,
    pub(super) order: Option<DateOrder>,
    /// The flags of a [`Spelling`] that no cell may have, as the type was inferred without them.
    pub(super) barred: u16,
}

/// What is true of any of some respelled texts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Spelling(u16);

impl Spelling {
    pub(super) const MARK: u16 = 1;
    pub(super) const GROUPS: u16 = 1 << 1;
    /// Has a mark and groups in one number.
    pub(super) const BOTH: u16 = 1 << 2;
    /// Has the groups of a telephone number.
    pub(super) const SPACES: u16 = 1 << 3;
    /// Has those of an IPv4 address.
    pub(super) const ADDRESS: u16 = 1 << 4;
    /// Has a point, and is like `1.2`, `1.23` or `1.20`, as a version or a section may be.
    pub(super) const TENTHS: u16 = 1 << 6;
    pub(super) const HUNDREDTHS: u16 = 1 << 7;
    pub(super) const PADDED: u16 = 1 << 8;
    pub(super) const VERSION: u16 = Self::TENTHS | Self::HUNDREDTHS | Self::PADDED;
    /// Has a point, and is like none of those.
    pub(super) const NO_VERSION: u16 = 1 << 9;
    /// What divides a date that needs an order.
    const SLASHES: u16 = 1 << 10;
    const DOTS: u16 = 1 << 11;
    const DASHES: u16 = 1 << 12;
    pub(super) const ORDER: u16 = Self::SLASHES | Self::DOTS | Self::DASHES;
    /// Has a year that makes it likelier a version or a part number than a date.
    pub(super) const FAR: u16 = 1 << 13;

    /// Of a number without separators.
    pub(super) fn of_plain(text: &str) -> Self {
        Self(match text.as_bytes() {
            _ if !text.contains('.') => return Self(0),
            [b'1'..=b'9', b'.', fraction @ ..] | [b'1'..=b'9', _, b'.', fraction @ ..] => {
                match fraction {
                    [_] => Self::TENTHS,
                    [b'1'..=b'9', b'0'] => Self::HUNDREDTHS | Self::PADDED,
                    [_, _] => Self::HUNDREDTHS,
                    _ => Self::NO_VERSION,
                }
            }
            _ => Self::NO_VERSION,
        })
        .with(Self::MARK, true)
    }

    /// Whether [`of_plain`](Self::of_plain) can give one of `flags` to a number with these digits.
    #[inline(always)]
    pub(super) fn may_have(flags: u16, unscaled: i64, scale: u8) -> bool {
        flags != 0
            && Self(flags).has(match scale {
                1 => Self::TENTHS,
                2 if unscaled % 10 == 0 && unscaled % 100 != 0 => Self::HUNDREDTHS | Self::PADDED,
                2 => Self::HUNDREDTHS,
                _ => 0,
            })
    }

    /// Those of [`VERSION`](Self::VERSION) by which more numbers could make versions of these.
    pub(super) fn missing_for_versions(self) -> u16 {
        match self.among(Self::NO_VERSION | Self::TENTHS | Self::PADDED) {
            _ if !self.has(Self::MARK) => Self::VERSION,
            0 => Self::TENTHS | Self::PADDED,
            Self::TENTHS => Self::PADDED,
            Self::PADDED => Self::TENTHS,
            _ => 0,
        }
    }

    /// Whether it has any of `flags`.
    pub(super) fn has(self, flags: u16) -> bool {
        self.0 & flags != 0
    }

    /// Those of `flags` that it has.
    pub(super) fn among(self, flags: u16) -> u16 {
        self.0 & flags
    }

    pub(super) fn join(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn with(self, flag: u16, is_set: bool) -> Self {
        Self(self.0 | if is_set { flag } else { 0 })
    }
}

impl Notation {
    /// The one that reads the cells of both, if there is one.
    pub(super) fn join(self, other: Self) -> Option<Self> {
        let (mark, order) = (self.mark.or(other.mark), self.order.or(other.order));
        let agrees = other.mark.or(mark) == mark && other.order.or(order) == order;
        agrees.then_some(Self {
            mark,
            has_groups: self.has_groups | other.has_groups,
            order,
            barred: self.barred & other.barred,
        })
    }

    /// `None` if `text` cannot be a number in this notation.
    #[inline]
    pub(super) fn number<'a>(self, text: &'a str, out: &'a mut String) -> Option<&'a str> {
        match self.mark {
            Some(DecimalMark::Point) if !self.has_groups => Some(text),
            None if !text.contains('.') => Some(text),
            None => respell_number(text, DecimalMark::Comma, out)
                .is_none()
                .then_some(text),
            Some(mark) => {
                let spelling = respell_number(text, mark, out)?;
                (self.has_groups || !spelling.has(Spelling::GROUPS)).then_some(out)
            }
        }
    }
}

/// Refills `out` with `text`, but with a decimal point and no separators. Fails if those are
/// misplaced, and leaves all else to the parser.
pub(super) fn respell_number(text: &str, mark: DecimalMark, out: &mut String) -> Option<Spelling> {
    let (mark, other) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    let (whole, fraction) = text
        .split_once(mark)
        .map_or((text, None), |it| (it.0, Some(it.1)));
    let separator = whole
        .chars()
        .find(|c| *c == other || SEPARATORS.contains(c));
    out.clear();
    if let Some(separator) = separator {
        let mut groups = whole.split(separator);
        let first = groups.next()?;
        let digits = first.strip_prefix('-').unwrap_or(first);
        let is_grouped = field(digits, 1, 3).is_some()
            && !digits.starts_with('0')
            && groups.all(|group| field(group, 3, 3).is_some());
        is_grouped.then(|| out.extend(whole.split(separator)))?;
    } else {
        out.push_str(whole);
    }
    out.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    let (has_mark, has_groups) = (fraction.is_some(), separator.is_some());
    let spelling = Spelling::default()
        .with(Spelling::MARK, has_mark)
        .with(Spelling::GROUPS, has_groups)
        .with(
            Spelling::BOTH | Spelling::NO_VERSION,
            has_mark && has_groups,
        )
        .with(Spelling::SPACES, separator == Some(' '))
        .with(
            Spelling::ADDRESS,
            has_groups && text.parse::<Ipv4Addr>().is_ok(),
        );
    Some(spelling)
}

/// Refills `out` with the ISO form of a date whose year has four digits, a time, or both.
pub(super) fn respell_date(
    text: &str,
    order: Option<DateOrder>,
    out: &mut String,
) -> Option<Spelling> {
    out.clear();
    let (date, time) = match text.split_once(':') {
        None => (text, None),
        Some((start, _)) => {
            let hour = start.trim_end_matches(|c: char| c.is_ascii_digit()).len();
            let (date, time) = text.split_at(hour);
            if date.is_empty() {
                return push_time(time, out).map(|()| Spelling::default());
            }
            (
                date.strip_suffix([' ', 'T'])?.trim_end_matches(','),
                Some(time),
            )
        }
    };
    let needs_order = push_date(date, order, out)?;
    if let Some(time) = time {
        // After a space, `09:00-10:30` is a range.
        out.push(if text.strip_suffix(time)?.ends_with('T') {
            'T'
        } else {
            ' '
        });
        push_time(time, out)?;
    }
    // The year 9999 stands for an open end.
    let is_near = matches!(field(out.get(..4)?, 4, 4)?, 1800..2200 | 9999);
    let spelling = Spelling::default()
        .with(Spelling::SLASHES, needs_order && date.contains('/'))
        .with(Spelling::DOTS, needs_order && date.contains('.'))
        .with(Spelling::DASHES, needs_order && date.contains('-'));
    Some(spelling.with(Spelling::FAR, !is_near))
}

/// Returns whether it took `order` to read it.
fn push_date(text: &str, order: Option<DateOrder>, out: &mut String) -> Option<bool> {
    let separator = text.chars().find(|c| ['/', '.', '-', ' '].contains(c))?;
    let mut parts = text.split(separator);
    let (Some(a), Some(b), Some(c), None) =
        (parts.next(), parts.next(), parts.next(), parts.next())
    else {
        return None;
    };
    let short = |text| field(text, 1, 2);
    let (year, month, day, needs_order) = match (month_named(a), month_named(b)) {
        (Some(month), _) => (c, month, short(b.strip_suffix(',').unwrap_or(b))?, false),
        (_, Some(month)) => (c, month, short(a)?, false),
        _ if separator == ' ' => return None,
        // `2024.1.5` is a version.
        _ if a.len() == 4 && separator == '.' => (a, field(b, 2, 2)?, field(c, 2, 2)?, false),
        _ if a.len() == 4 => (a, short(b)?, short(c)?, false),
        _ => match order? {
            DateOrder::DayFirst => (c, short(b)?, short(a)?, true),
            DateOrder::MonthFirst => (c, short(a)?, short(b)?, true),
        },
    };
    field(year, 4, 4)?;
    out.push_str(year);
    for number in [month, day] {
        out.push('-');
        push_pair(number, out);
    }
    Some(needs_order)
}

/// Its hour may have one digit, and it may end with AM or PM.
fn push_time(text: &str, out: &mut String) -> Option<()> {
    let (hour, rest) = text.split_once(':')?;
    let hour = field(hour, 1, 2)?;
    let (start, suffix) = rest.split_at_checked(rest.len().checked_sub(2)?)?;
    let half = ["am", "pm"]
        .iter()
        .position(|it| suffix.eq_ignore_ascii_case(it));
    let (hour, rest) = match (half, hour) {
        // `3:45` alone is as likely a duration or a verse.
        (None, _) if out.is_empty() && !rest.contains(':') => return None,
        (None, _) => (hour, rest),
        (Some(0), 1..=12) => (hour % 12, start.trim_end()),
        (Some(_), 1..=12) => ((hour % 12).checked_add(12)?, start.trim_end()),
        _ => return None,
    };
    push_pair(hour, out);
    out.extend([":", rest]);
    if half.is_some() && rest.len() == 2 {
        out.push_str(":00");
    }
    Some(())
}

fn push_pair(number: u32, out: &mut String) {
    out.extend(
        [number / 10, number % 10]
            .iter()
            .filter_map(|&digit| char::from_digit(digit, 10)),
    );
}

/// In English, whole or as its first three letters.
fn month_named(text: &str) -> Option<u32> {
    let is_it = |name: &str| {
        name.eq_ignore_ascii_case(text)
            || name
                .get(..3)
                .is_some_and(|it| it.eq_ignore_ascii_case(text))
    };
    (1..=12)
        .zip(MONTHS)
        .find_map(|(month, name)| is_it(name).then_some(month))
}

fn field(text: &str, least: usize, most: usize) -> Option<u32> {
    let fits = (least..=most).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_digit());
    fits.then(|| text.parse().ok())?
}
