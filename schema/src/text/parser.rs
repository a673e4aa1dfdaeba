//! Parses the tree of the text form.

use std::str::FromStr;

use super::annotation;
use super::cursor::{Cursor, is_word_char};
use crate::validation::validate;
use crate::{Error, Field, MAX_DEPTH, PhysicalType, Repetition, Result, Schema};

impl FromStr for Schema {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser {
            cursor: Cursor::new(text),
            starts: Vec::new(),
        };
        let name = parser.header()?;
        let fields = parser.body(1)?;
        if !parser.cursor.is_at_end() {
            return Err(parser.cursor.expected("the end of the text"));
        }
        validate(&fields).map_err(|fault| {
            let start = parser.starts.get(fault.field).unwrap_or(&parser.cursor);
            start.locate(fault.error)
        })?;
        Ok(Self::from_valid(&name, fields, &[]))
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    /// Where each field starts, depth first.
    starts: Vec<Cursor<'a>>,
}

impl Parser<'_> {
    /// Everything before the root's `{`. Returns the root's name.
    fn header(&mut self) -> Result<String> {
        if self.cursor.starts_with("<pyarrow.") {
            self.cursor.take_while(|c| c != '\n');
        }
        // pyarrow prints the root as a group.
        if !self.cursor.eat_word("message") {
            let error = self.cursor.expected("`message`");
            if self.cursor.try_word(repetition).is_none() || !self.cursor.eat_word("group") {
                return Err(error);
            }
        }
        if self.cursor.starts_with("{") {
            return Ok("schema".to_owned());
        }
        Ok(self.name_and_id()?.0)
    }

    /// The fields between braces, which are `depth` names deep.
    fn body(&mut self, depth: usize) -> Result<Vec<Field>> {
        self.cursor.require("{")?;
        let mut fields = Vec::new();
        while !self.cursor.eat("}") {
            let start = self.cursor;
            self.starts.push(start);
            let field = self.declaration()?;
            if depth > MAX_DEPTH {
                return Err(start.locate(Error::too_deep(field.name())));
            }
            fields.push(if field.is_group() {
                field.with_fields(self.body(depth.saturating_add(1))?)
            } else {
                self.cursor.require(";")?;
                field
            });
        }
        self.cursor.eat(";");
        Ok(fields)
    }

    /// A field up to its `;` or `{`.
    fn declaration(&mut self) -> Result<Field> {
        let expected = "`required`, `optional`, `repeated` or `}`";
        let repetition = self.cursor.word(expected, repetition)?;
        let physical = self.physical_type()?;
        let (name, mut id) = self.name_and_id()?;
        let mut logical = None;
        if self.cursor.eat("(") {
            logical = Some(annotation::parse(&mut self.cursor)?);
            self.cursor.require(")")?;
        }
        if id.is_none() && self.cursor.eat("=") {
            id = Some(self.cursor.number("a field id")?);
        }
        let field = match physical {
            Some(physical) => Field::leaf(name, repetition, physical),
            None => Field::group(name, repetition, []),
        };
        Ok(field.with_id(id).with_logical_type(logical))
    }

    /// The physical type, or `None` for a group.
    fn physical_type(&mut self) -> Result<Option<PhysicalType>> {
        if self.cursor.eat_word("fixed_len_byte_array") {
            self.cursor.require("(")?;
            let length = self.cursor.number("a length")?;
            self.cursor.require(")")?;
            return Ok(Some(PhysicalType::FixedLenByteArray(length)));
        }
        let expected = "a type (boolean, int32, int64, int96, float, double, binary, \
            fixed_len_byte_array or group)";
        self.cursor.word(expected, |word| {
            Some(Some(match word {
                "GROUP" => return Some(None),
                "BOOLEAN" => PhysicalType::Boolean,
                "INT32" => PhysicalType::Int32,
                "INT64" => PhysicalType::Int64,
                "INT96" => PhysicalType::Int96,
                "FLOAT" => PhysicalType::Float,
                "DOUBLE" => PhysicalType::Double,
                "BINARY" | "BYTE_ARRAY" => PhysicalType::ByteArray,
                _ => return None,
            }))
        })
    }

    /// A name, with the id that pyarrow prints before it or the `parquet` crate after it.
    fn name_and_id(&mut self) -> Result<(String, Option<i32>)> {
        if let Some(found) = self.pyarrow_name_and_id() {
            return Ok(found);
        }
        let name = match self.cursor.quoted()? {
            Some(name) => name,
            None => match self.cursor.take_while(is_word_char) {
                "" => return Err(self.cursor.expected("a name")),
                name => name.to_owned(),
            },
        };
        let mut id = None;
        if self.cursor.eat("[") {
            id = Some(self.cursor.number("a field id")?);
            self.cursor.require("]")?;
        }
        Ok((name, id))
    }

    /// `field_id=-1 any name`, as opposed to a field that is named `field_id`.
    fn pyarrow_name_and_id(&mut self) -> Option<(String, Option<i32>)> {
        let mut cursor = self.cursor;
        cursor.eat("field_id=").then_some(())?;
        let id = cursor.try_word(|word| word.parse().ok())?;
        let name = cursor.take_while(|c| !"(;{\n".contains(c)).trim_end();
        if name.is_empty() {
            return None;
        }
        self.cursor = cursor;
        Some((name.to_owned(), (id != -1).then_some(id)))
    }
}

fn repetition(word: &str) -> Option<Repetition> {
    match word {
        "REQUIRED" => Some(Repetition::Required),
        "OPTIONAL" => Some(Repetition::Optional),
        "REPEATED" => Some(Repetition::Repeated),
        _ => None,
    }
}
