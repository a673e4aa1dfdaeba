//! The grammar. NOT binds tighter than AND, and AND tighter than OR.

use parqodec::schema::{Column, LogicalType, PhysicalType};
use parqodec::select::{Comparison, Predicate};
use parqodec::{Columns, Schema};

use super::literal::{self, Place};
use super::tokens::Tokens;
use super::{Parsed, advice, fault};

/// The most parentheses that can be open.
const DEEPEST: usize = 50;

/// Each comes before those that it starts with.
const COMPARISONS: [(&str, Comparison); 8] = [
    ("<=", Comparison::LessOrEqual),
    (">=", Comparison::GreaterOrEqual),
    ("<>", Comparison::NotEqual),
    ("!=", Comparison::NotEqual),
    ("==", Comparison::Equal),
    ("=", Comparison::Equal),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

struct Parser<'a> {
    tokens: Tokens<'a>,
    schema: &'a Schema,
    /// If conditions that do not suit the schema are passed over, the value that makes the whole
    /// most true in their place.
    stand_in: Option<bool>,
}

pub(super) fn parse<'a>(
    text: &'a str,
    schema: &'a Schema,
    is_lenient: bool,
) -> Parsed<'a, Predicate> {
    let tokens = Tokens::new(text);
    let mut parser = Parser {
        tokens,
        schema,
        stand_in: is_lenient.then_some(true),
    };
    let predicate = parser.alternatives(0)?;
    parser.expect(parser.tokens.rest.is_empty(), "AND, OR or the end")?;
    Ok(predicate)
}

impl<'a> Parser<'a> {
    fn expect(&self, is_there: bool, what: &str) -> Parsed<'a, ()> {
        (is_there.then_some(()))
            .ok_or_else(|| fault(self.tokens.rest, format_args!("expected {what}")))
    }

    fn symbol(&mut self, symbol: &str, what: &str) -> Parsed<'a, ()> {
        let is_there = self.tokens.symbol(symbol);
        self.expect(is_there, what)
    }

    fn keyword(&mut self, keyword: &str) -> Parsed<'a, ()> {
        let is_there = self.tokens.keyword(keyword);
        self.expect(is_there, keyword)
    }

    fn alternatives(&mut self, depth: usize) -> Parsed<'a, Predicate> {
        let mut any = self.conjunction(depth)?;
        while self.tokens.keyword("OR") {
            any = any.or(self.conjunction(depth)?);
        }
        Ok(any)
    }

    fn conjunction(&mut self, depth: usize) -> Parsed<'a, Predicate> {
        let mut all = self.negation(depth)?;
        while self.tokens.keyword("AND") {
            all = all.and(self.negation(depth)?);
        }
        Ok(all)
    }

    fn negation(&mut self, depth: usize) -> Parsed<'a, Predicate> {
        let mut is_negated = false;
        while self.tokens.keyword("NOT") {
            is_negated = !is_negated;
        }
        let (start, outer) = (self.tokens.rest, self.stand_in);
        self.stand_in = outer.map(|value| value != is_negated);
        let predicate = if !self.tokens.symbol("(") {
            let checked = self.condition().and_then(|condition| {
                (condition.check(self.schema)).map_err(|error| fault(start, error))?;
                Ok(condition)
            });
            match (checked, self.stand_in) {
                (Err(_), Some(value)) => {
                    self.pass_condition(start)?;
                    negate_if(!value, Predicate::is_null(0).or(!Predicate::is_null(0)))
                }
                (checked, _) => {
                    checked.map_err(|error| advice::improve(error, start, self.schema))?
                }
            }
        } else if depth < DEEPEST {
            let inner = self.alternatives(depth.saturating_add(1))?;
            self.symbol(")", "AND, OR or )")?;
            inner
        } else {
            return Err(fault(
                start,
                format_args!("more than {DEEPEST} parentheses are open"),
            ));
        };
        self.stand_in = outer;
        Ok(negate_if(is_negated, predicate))
    }

    /// Goes to the end of the condition at `start`, without giving it a meaning.
    fn pass_condition(&mut self, start: &'a str) -> Parsed<'a, ()> {
        self.tokens = Tokens::new(start);
        self.field()?;
        let (mut is_in_list, mut is_in_range) = (false, false);
        loop {
            let (rest, mut ahead) = (self.tokens.rest, Tokens::new(self.tokens.rest));
            let is_joined = ahead.keyword("AND") && !std::mem::take(&mut is_in_range);
            let is_closed = rest.starts_with(')') && !is_in_list;
            if rest.is_empty() || is_joined || is_closed || ahead.keyword("OR") {
                return Ok(());
            }
            let symbols = ["(", ")", ",", "<", ">", "=", "!"];
            match symbols.into_iter().find(|it| self.tokens.symbol(it)) {
                Some(symbol) => is_in_list = matches!(symbol, "(" | ","),
                None if self.tokens.keyword("BETWEEN") => is_in_range = true,
                None => _ = self.tokens.literal()?,
            }
        }
    }

    fn field(&mut self) -> Parsed<'a, Columns> {
        let start = self.tokens.rest;
        match self.tokens.symbol("#") {
            true => (self.tokens.index().map(Columns::Index))
                .ok_or_else(|| fault(start, "expected an index after #")),
            false => self.tokens.path().map(Columns::Path),
        }
    }

    fn condition(&mut self) -> Parsed<'a, Predicate> {
        let start = self.tokens.rest;
        let field = self.field()?;
        if self.tokens.keyword("IS") {
            let is_negated = self.tokens.keyword("NOT");
            self.keyword("NULL")?;
            return Ok(negate_if(is_negated, Predicate::is_null(field)));
        }
        let column = match field {
            Columns::Index(index) => self.schema.find(index),
            Columns::Path(path) => self.schema.find(path),
        };
        self.comparison(column.map_err(|error| fault(start, error))?)
    }

    fn comparison(&mut self, column: &Column) -> Parsed<'a, Predicate> {
        let index = column.index();
        if let Some((_, comparison)) =
            (COMPARISONS.into_iter()).find(|(symbol, _)| self.tokens.symbol(symbol))
        {
            return Ok(self.value(column)?.compare(index, comparison));
        }
        let is_negated = self.tokens.keyword("NOT");
        let condition = if self.tokens.keyword("IN") {
            self.symbol("(", "(")?;
            let mut literals = Vec::from_iter(self.value(column)?.exact());
            while self.tokens.symbol(",") {
                literals.extend(self.value(column)?.exact());
            }
            self.symbol(")", "a comma or )")?;
            Predicate::is_in(index, literals)
        } else if self.tokens.keyword("BETWEEN") {
            let low = self
                .value(column)?
                .compare(index, Comparison::GreaterOrEqual);
            self.keyword("AND")?;
            low.and(self.value(column)?.compare(index, Comparison::LessOrEqual))
        } else {
            self.expect(!is_negated, "IN or BETWEEN")?;
            let is_boolean = column.physical_type() == PhysicalType::Boolean;
            self.expect(is_boolean, "=, <>, <, <=, >, >=, IN, BETWEEN or IS")?;
            Predicate::compare(index, Comparison::Equal, true)
        };
        Ok(negate_if(is_negated, condition))
    }

    fn value(&mut self, column: &Column) -> Parsed<'a, Place> {
        // SQL names the type before such text. Here the column has told it already.
        let names: &[&str] = match (column.logical_type(), column.physical_type()) {
            (Some(LogicalType::Date | LogicalType::Timestamp { .. }), _)
            | (_, PhysicalType::Int96) => &["DATE", "TIMESTAMP", "TIMESTAMPTZ"],
            (Some(LogicalType::Time { .. }), _) => &["TIME"],
            (Some(LogicalType::Uuid), _) => &["UUID"],
            _ => &[],
        };
        _ = names.iter().any(|name| self.tokens.keyword(name));
        let start = self.tokens.rest;
        let token = self.tokens.literal()?;
        literal::check(&token, column).map_err(|cause| fault(start, cause))?;
        literal::read(token, column).map_err(|expected| {
            fault(
                start,
                format_args!("column {} needs {expected}", column.path()),
            )
        })
    }
}

fn negate_if(is_negated: bool, predicate: Predicate) -> Predicate {
    if is_negated { !predicate } else { predicate }
}
