//! What makes the lines of several files one text.

use parqodec::schema::Column;

use super::LineFormat;
use super::csv::may_be_empty;
use crate::rows::Node;
use crate::{LogicalValue, Name};

/// What [`write_lines_with`](crate::write_lines_with) writes besides the rows.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Additions<'a> {
    /// Whether CSV starts with its header.
    pub header: bool,
    /// Fields that the file lacks, in the order in which they are written.
    pub constants: &'a [Constant<'a>],
}

/// A top-level field with one value in all rows, such as the key of a partition.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Constant<'a> {
    /// How many of [`RowReader::field_names`](crate::RowReader::field_names) come before it.
    pub position: usize,
    /// Its name and type.
    pub column: &'a Column,
    /// Its value.
    pub value: LogicalValue<'a>,
}

impl Additions<'_> {
    /// Those of a file on its own.
    pub(super) const PLAIN: Self = Self {
        header: true,
        constants: &[],
    };

    /// The text before each of `fields`, and then that which ends the line.
    pub(super) fn joints(
        &self,
        format: LineFormat,
        fields: &[(Name, Node)],
        is_header: bool,
    ) -> Vec<Vec<u8>> {
        let is_json = format == LineFormat::Json;
        let is_alone = fields.is_empty() && self.constants.len() == 1 && !is_json;
        let mut is_first = true;
        let mut start = |name: &Name, text: &mut Vec<u8>| {
            text.extend((!std::mem::take(&mut is_first)).then_some(b','));
            if is_json {
                name.json_key.write(text);
            }
        };
        let mut constants = self.constants.iter().peekable();
        let mut joints = Vec::with_capacity(fields.len() + 1);
        for position in 0..=fields.len() {
            let field = fields.get(position);
            let mut text = Vec::from_iter((is_json && position == 0).then_some(b'{'));
            while let Some(it) = constants.next_if(|it| it.position <= position || field.is_none())
            {
                let name = it.column.field().name();
                start(&Name::new(name), &mut text);
                match it.value {
                    _ if is_header => format.write_any(name.into(), &mut text),
                    // Alone, an empty cell would be a blank line.
                    LogicalValue::Null if is_alone && !may_be_empty(it.column) => {
                        text.extend(b"\"\"")
                    }
                    value => format.write_any(value, &mut text),
                }
            }
            match field {
                Some((name, _)) => start(name, &mut text),
                None => text.extend(if is_json { &b"}\n"[..] } else { b"\n" }),
            }
            joints.push(text);
        }
        joints
    }
}
