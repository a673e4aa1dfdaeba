//! Parses the tree of the text form.

use std::str::FromStr;

use super::annotation;
use super::cursor::{Cursor, is_word_char};
use crate::validation::validate;
use crate::{Error, Field, LogicalType, MAX_DEPTH, PhysicalType, Repetition, Result, Schema};

impl FromStr for Schema {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser {
            cursor: Cursor::new(text),
            starts: Vec::new(),
            is_pyarrow: false,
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
    is_pyarrow: bool,
}

impl Parser<'_> {
    /// Everything before the root's `{`. Returns the root's name.
    fn header(&mut self) -> Result<String> {
        if self.cursor.starts_with("<pyarrow.") {
            self.cursor.take_while(|c| c != '\n');
        }
        // pyarrow prints the root as a group.
        self.is_pyarrow = !self.cursor.eat_word("message");
        if self.is_pyarrow {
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
                let children = self.body(depth.saturating_add(1))?;
                self.group(field, children)
            } else {
                self.cursor.require(";")?;
                field
            });
        }
        self.cursor.eat(";");
        Ok(fields)
    }

    fn group(&self, declaration: Field, mut children: Vec<Field>) -> Field {
        // pyarrow prints MAP_KEY_VALUE as `Map`.
        let is_map = |field: &Field| field.logical_type() == Some(&LogicalType::Map);
        if self.is_pyarrow
            && is_map(&declaration)
            && let Some(entries) = children.pop_if(|child| is_map(child))
        {
            children.push(entries.with_logical_type(LogicalType::MapKeyValue));
        }
        declaration.with_fields(children)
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
        let start = self.cursor;
        let expected = "a type (boolean, int32, int64, int96, float, double, binary, \
            fixed_len_byte_array or group)";
        if let Some(form) = self.cursor.try_word(annotated_form) {
            return Err(start.expected(&format!("a physical type, as in `{form}`")));
        }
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
        if self.is_pyarrow && self.cursor.eat("field_id=") {
            let id = self.cursor.number("a field id")?;
            let name = self.cursor.take_while(|c| !"(;{\n".contains(c)).trim_end();
            return Ok((name.to_owned(), (id != -1).then_some(id)));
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
}

/// How to declare what other languages have a type of this name for.
fn annotated_form(word: &str) -> Option<&'static str> {
    Some(match word {
        "STRING" | "UTF8" | "TEXT" | "VARCHAR" => "binary NAME (STRING)",
        "DATE" => "int32 NAME (DATE)",
        "TIMESTAMP" => "int64 NAME (TIMESTAMP(MICROS,true))",
        "DECIMAL" => "int64 NAME (DECIMAL(18,2))",
        "UUID" => "fixed_len_byte_array(16) NAME (UUID)",
        _ => return None,
    })
}

fn repetition(word: &str) -> Option<Repetition> {
    match word {
        "REQUIRED" => Some(Repetition::Required),
        "OPTIONAL" => Some(Repetition::Optional),
        "REPEATED" => Some(Repetition::Repeated),
        _ => None,
    }
}
