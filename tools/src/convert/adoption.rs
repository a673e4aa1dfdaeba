//! Reading text in the types of a table that it will join.

use parqodec::schema::{Column, LogicalType, PhysicalType};
use parqodec::{Result, Schema};
use parqodec_records::flow::drain;

use super::{Conversion, ConvertOptions, TextFormat, TextInput};
use crate::Progress;

impl ConvertOptions {
    /// Takes the schema of the `table` that `inputs` will be appended to, unless it is the one that
    /// they call for, or would make numbers of text such as `01234`. To tell, it reads them, so it
    /// changes nothing if one is a stream.
    pub fn adopt(&mut self, table: &Schema, inputs: &[TextInput]) {
        let mut trial = self.clone();
        trial.progress = Progress::default();
        if inputs.iter().all(|input| input.size.is_some())
            && suits(table, Conversion::new(inputs, &trial)).unwrap_or(false)
        {
            self.schema = Some(table.clone());
            // Both are as without a schema.
            self.json.inline_json = true;
            let first = Conversion::new(inputs, &trial).open(&mut 0);
            if first.is_ok_and(|it| it.is_some_and(|it| it.format != TextFormat::Json)) {
                (self.csv.keep_empty_rows).get_or_insert(table.columns().len() == 1);
            }
        }
    }
}

fn suits(table: &Schema, mut conversion: Conversion<'_>) -> Result<bool> {
    let own = conversion.schema()?;
    let is_number = |column: &Column| {
        use PhysicalType::{Double, Float, Int32, Int64};
        matches!(column.physical_type(), Int32 | Int64 | Float | Double)
            && matches!(
                column.logical_type(),
                None | Some(LogicalType::Integer { .. })
            )
    };
    let is_at_risk = |column: &Column| {
        column.is_text()
            && table
                .find(column.path().to_string().as_str())
                .is_ok_and(is_number)
    };
    if !own.columns().iter().any(is_at_risk) {
        return Ok(own.fields() != table.fields());
    }
    // A column without values is inferred as text too.
    conversion.run(|rows| {
        let risks = Vec::from_iter(rows.schema().columns().iter().map(is_at_risk));
        let mut is_safe = true;
        drain(rows, |batches| {
            is_safe &= (batches.iter().zip(&risks)).all(|(it, risk)| !risk || it.values.is_empty());
            Ok(())
        })?;
        Ok(is_safe)
    })
}
