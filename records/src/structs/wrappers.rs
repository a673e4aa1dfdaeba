//! `Option`, `Box` and references.

use parqodec::Result;
use parqodec::schema::{Field, LogicalType, Repetition, Shape};

use super::support::{Assembly, Binder, Binding, Declarer, Shredder, Slot, shred_each};
use super::{FromParquet, ToParquet};

impl<T: ToParquet> ToParquet for Option<T> {
    const RECURSIVE_TYPES_HAVE_NO_SCHEMA: () = T::RECURSIVE_TYPES_HAVE_NO_SCHEMA;
    const IS_LEAF: bool = T::IS_LEAF;

    fn declare(annotation: Option<LogicalType>, declarer: &mut Declarer) -> Result<Field> {
        let field = T::declare(annotation, declarer)?;
        match field.repetition() {
            Repetition::Required => Ok(field.with_repetition(Repetition::Optional)),
            _ => Err(declarer.error("a column cannot tell `None` from `Some(None)`")),
        }
    }

    #[inline]
    fn shred(&self, slot: Slot<'_>, to: &mut Shredder) -> Result<()> {
        match self {
            Some(value) => value.shred(slot, to),
            None => to.null_or_error(slot),
        }
    }

    #[inline]
    fn shred_all<'a>(
        values: impl ExactSizeIterator<Item = Option<&'a Self>> + Clone,
        slot: Slot<'_>,
        to: &mut Shredder,
    ) -> Result<()>
    where
        Self: 'a,
    {
        let values = values.map(|value| value?.as_ref());
        // A map's key is required, whatever its type.
        match T::IS_LEAF && slot.shape.nullable {
            true => T::shred_all(values, slot, to),
            false => shred_each(values, slot, to),
        }
    }
}

macro_rules! writes_its_target {
    ($($pointer:ty),*) => {$(
        impl<T: ToParquet + ?Sized> ToParquet for $pointer {
            const RECURSIVE_TYPES_HAVE_NO_SCHEMA: () = T::RECURSIVE_TYPES_HAVE_NO_SCHEMA;
            const IS_DYNAMIC: bool = T::IS_DYNAMIC;
            const IS_LEAF: bool = T::IS_LEAF;

            fn declare(annotation: Option<LogicalType>, declarer: &mut Declarer) -> Result<Field> {
                T::declare(annotation, declarer)
            }

            #[inline]
            fn shred(&self, slot: Slot<'_>, to: &mut Shredder) -> Result<()> {
                T::shred(self, slot, to)
            }

            #[inline]
            fn shred_all<'a>(
                values: impl ExactSizeIterator<Item = Option<&'a Self>> + Clone,
                slot: Slot<'_>,
                to: &mut Shredder,
            ) -> Result<()>
            where
                Self: 'a,
            {
                T::shred_all(values.map(|value| Some(&**value?)), slot, to)
            }
        }
    )*};
}
writes_its_target!(&T, Box<T>);

macro_rules! reads_its_content {
    ($wrapper:ty, $wrap:expr, $null:expr, $charge:expr) => {
        impl<T: FromParquet> FromParquet for $wrapper {
            fn bind<'s>(
                shape: &'s Shape,
                annotation: Option<&LogicalType>,
                binder: &mut Binder<'s>,
            ) -> Result<Binding> {
                T::bind(shape, annotation, binder).map($charge)
            }

            #[inline]
            fn null() -> Option<Self> {
                $null
            }

            #[inline]
            fn assemble(
                binding: &Binding,
                from: &mut Assembly<'_>,
                repetition: u8,
            ) -> Result<Self> {
                T::assemble(binding, from, repetition).map($wrap)
            }

            #[inline]
            fn assemble_run<U>(
                binding: &Binding,
                from: &mut Assembly<'_>,
                repetition: u8,
                most: usize,
                wrap: impl Fn(Self) -> U + Copy,
                out: &mut Vec<U>,
            ) -> Result<()> {
                T::assemble_run(
                    binding,
                    from,
                    repetition,
                    most,
                    move |it| wrap($wrap(it)),
                    out,
                )
            }
        }
    };
}
reads_its_content!(Option<T>, Some, Some(None), std::convert::identity);
reads_its_content!(Box<T>, Box::new, T::null().map(Box::new), |it| it
    .allocating(size_of::<T>(), T::null().is_some()));
