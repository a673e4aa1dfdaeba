//! The steps of reading that are the same for every type.

use std::mem::needs_drop;
use std::ops::Range;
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

/// Puts the values of the next rows at `places` in `out`, in runs if they are plain leaves.
pub fn assemble_each<T: FromParquet>(
    binding: &Binding,
    from: &mut Assembly<'_>,
    places: Range<usize>,
    out: &mut Vec<T>,
) -> Result<()> {
    if needs_drop::<T>() {
        return replace(places, out, || assemble(binding, from, 0));
    }
    out.truncate(places.start);
    out.reserve(places.len());
    loop {
        T::assemble_run(binding, from, 0, places.end - out.len(), |value| value, out)?;
        if out.len() == places.end {
            return Ok(());
        }
        out.push(assemble(binding, from, 0)?);
    }
}

/// Puts what `make` returns at `places` in `out`. Each old value is dropped right after its
/// successor is made, so that an allocator hands the same few blocks round instead of sorting
/// thousands.
#[inline]
fn replace<T>(
    places: Range<usize>,
    out: &mut Vec<T>,
    mut make: impl FnMut() -> Result<T>,
) -> Result<()> {
    for place in places {
        let value = make()?;
        match out.get_mut(place) {
            Some(old) => *old = value,
            None => out.push(value),
        }
    }
    Ok(())
}

/// Puts the structs that `make` takes from the [`Run`]s of their fields at `places` in `out`.
#[inline]
pub fn join_runs<T>(
    places: Range<usize>,
    out: &mut Vec<T>,
    mut make: impl FnMut() -> Result<T>,
) -> Result<()> {
    if needs_drop::<T>() {
        return replace(places, out, make);
    }
    out.truncate(places.start);
    out.extend(places.map(|_| make().unwrap_or_else(|_| unreachable!("its runs have been read"))));
    Ok(())
}

#[cold]
fn null<T>(binding: &Binding, row: u64) -> Error {
    let name = type_name::<T>();
    binding.error(row, format_args!("is null, which {name} cannot hold"))
}

/// The values of one field in some rows. Those that own memory are made only as they are taken.
#[derive(Debug)]
pub struct Run<T>(vec::IntoIter<T>);

impl<T: FromParquet> Run<T> {
    /// Reads the others.
    #[inline]
    pub fn new(binding: &Binding, from: &mut Assembly<'_>, rows: usize) -> Result<Self> {
        let mut values = Vec::new();
        if !needs_drop::<T>() {
            T::assemble_rows(binding, from, 0..rows, &mut values)?;
        }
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

    /// The value in the next row of the field at `index` in `group`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(&mut self, group: &Binding, index: usize, from: &mut Assembly<'_>) -> Result<T> {
        match self.0.next() {
            Some(value) => Ok(value),
            None if needs_drop::<T>() => assemble(group.part(index), from, 0),
            None => unreachable!("a run has a value for each row"),
        }
    }
}
