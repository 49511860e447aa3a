//! Tables of named options, as in `process.run (command, tab ["timeout" : 5])`.

use crate::prelude::Class;
use crate::runtime::builtin::Parameter;
use crate::runtime::{Mutator, Result, Table, Value};

/// The values of the options `names`, in that order. Throws `parvalue` if `table` has any other key.
pub fn named<'gc, const COUNT: usize>(
    vm: &mut Mutator<'gc>,
    table: Option<Table<'gc>>,
    names: [&'static str; COUNT],
) -> Result<[Named<'gc>; COUNT]> {
    let mut options = names.map(|name| Named { name, value: None });
    for (key, value) in table.into_iter().flat_map(Table::iter) {
        let text = vm.to_text(key)?;
        match options.iter_mut().find(|option| text.is_some_and(|text| text.utf8() == option.name)) {
            Some(option) => option.value = Some(value),
            None => {
                return Err(vm.refuse(
                    Class::Parvalue,
                    &format!("the keys here are {}, and not", names.join(", ")),
                    key,
                ));
            }
        }
    }
    Ok(options)
}

#[derive(Clone, Copy)]
pub struct Named<'gc> {
    pub name: &'static str,
    pub value: Option<Value<'gc>>,
}

impl<'gc> Named<'gc> {
    /// `None` if it is absent or nil.
    pub fn get<T: Parameter<'gc>>(self, vm: &mut Mutator<'gc>) -> Result<Option<T>> {
        let Some(value) = self.value.filter(|value| !value.is_nil()) else { return Ok(None) };
        let refusal = || format!("the value of \"{}\" must be {}, not", self.name, T::WANTED);
        T::convert(vm, value)?.map(Some).ok_or_else(|| vm.refuse(Class::Partype, &refusal(), value))
    }
}

/// A parameter for which nil means the same as leaving it out.
pub struct OrNil<T>(Option<T>);

impl<'gc, T: Parameter<'gc>> Parameter<'gc> for OrNil<T> {
    const WANTED: &'static str = T::WANTED;

    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        Ok(if value.is_nil() { Some(Self(None)) } else { T::convert(vm, value)?.map(|given| Self(Some(given))) })
    }
}

#[inline]
pub fn given<T>(parameter: Option<OrNil<T>>) -> Option<T> {
    parameter?.0
}

/// A table with string keys.
pub fn record<'a, 'gc>(
    vm: &mut Mutator<'gc>,
    fields: impl IntoIterator<Item = (&'a str, Value<'gc>)>,
) -> Result<Table<'gc>> {
    let table = vm.new_table();
    for (name, value) in fields {
        let key = vm.new_string(name)?;
        table.insert(vm, key.into(), value)?;
    }
    Ok(table)
}
