//! The steps of reading that are the same for every type.

use std::vec;

use parqodec::{Error, Result};

use super::naming::type_name;
use super::support::{Assembly, Binding};
use super::{FromParquet, Kind};

/// The next value, null or not.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn assemble<T: FromParquet>(
    binding: &Binding,
    from: &mut Assembly<'_>,
    repetition: u8,
) -> Result<T> {
    match from.pass_null(&binding.cursors, binding.null_level, repetition)? {
        true => T::null().ok_or_else(|| null::<T>(binding, from.row)),
        false => T::assemble(binding, from, repetition),
    }
}

/// The same for a field that the file may lack.
#[inline]
pub fn assemble_or_default<T: FromParquet + Default>(
    binding: &Binding,
    from: &mut Assembly<'_>,
    repetition: u8,
) -> Result<T> {
    match binding.kind {
        Kind::Missing => Ok(T::default()),
        _ => assemble(binding, from, repetition),
    }
}

/// Appends the values of `rows` rows, in runs if they are leaves.
pub fn assemble_each<T: FromParquet>(
    binding: &Binding,
    from: &mut Assembly<'_>,
    rows: usize,
    out: &mut Vec<T>,
) -> Result<()> {
    out.reserve(rows);
    let end = out.len() + rows;
    loop {
        T::assemble_run(binding, from, 0, end - out.len(), |value| value, out)?;
        if out.len() == end {
            return Ok(());
        }
        out.push(assemble(binding, from, 0)?);
    }
}

#[cold]
fn null<T>(binding: &Binding, row: u64) -> Error {
    let name = type_name::<T>();
    binding.error(row, format_args!("is null, which {name} cannot hold"))
}

/// The values of one field in some rows.
#[derive(Debug)]
pub struct Run<T>(vec::IntoIter<T>);

impl<T: FromParquet> Run<T> {
    /// Reads them.
    #[inline]
    pub fn new(binding: &Binding, from: &mut Assembly<'_>, rows: usize) -> Result<Self> {
        let mut values = Vec::new();
        T::assemble_rows(binding, from, rows, &mut values)?;
        Ok(Self(values.into_iter()))
    }

    /// The same for a field that the file may lack.
    pub fn or_default(binding: &Binding, from: &mut Assembly<'_>, rows: usize) -> Result<Self>
    where
        T: Default,
    {
        match binding.kind {
            Kind::Missing => Ok(Self(
                Vec::from_iter((0..rows).map(|_| T::default())).into_iter(),
            )),
            _ => Self::new(binding, from, rows),
        }
    }

    /// The value in the next row.
    #[inline(always)]
    pub fn take(&mut self) -> T {
        (self.0.next()).unwrap_or_else(|| unreachable!("a run has a value for each row"))
    }
}
