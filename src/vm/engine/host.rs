//! Rust closures as externs, and tuples as lists of arguments.

use std::any::Any;
use std::cell::RefCell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, from_dino, to_dino};
use crate::prelude::Class;
use crate::runtime::{self, CallArguments, Mutator, Thrown, Value, Vm};

type Body = dyn for<'gc> FnMut(&mut Mutator<'gc>, &[Value<'gc>]) -> runtime::Result<Value<'gc>>;
type HostFunction = Rc<RefCell<Box<Body>>>;

#[derive(Default)]
struct Host {
    /// By extern.
    functions: Vec<Option<HostFunction>>,
    /// It cannot unwind through the interpreter, so it waits for the run to end.
    panic: Option<Box<dyn Any + Send>>,
}

pub fn install(vm: &mut Vm) {
    vm.set_host_functions(call);
}

/// Makes the extern `name`, which has just been declared, run `function`.
pub fn add<P: Parameters, R: Serialize, E: Display>(
    vm: &mut Vm,
    name: &str,
    mut function: impl FnMut(P) -> Result<R, E> + 'static,
) {
    let own_name = name.to_owned();
    let body: Box<Body> = Box::new(move |vm, arguments| {
        if arguments.len() != P::COUNT {
            return Err(vm.bad_argument_count(&own_name, P::COUNT, P::COUNT, arguments.len()));
        }
        let parameters = P::take_from(Given { vm, values: arguments }).map_err(|error| misfit(vm, &own_name, error))?;
        let result = function(parameters).map_err(|error| vm.raise(Class::Error, error))?;
        to_dino::convert(vm, &result).map_err(|error| misfit(vm, &own_name, error))
    });
    let function = Rc::new(RefCell::new(body));
    let is_named: Vec<bool> = vm.image().program.externs.iter().map(|external| external.name == name).collect();
    let functions = &mut vm.state::<Host>().functions;
    functions.resize(is_named.len(), None);
    functions.iter_mut().zip(is_named).filter(|it| it.1).for_each(|it| *it.0 = Some(function.clone()));
}

fn misfit(vm: &mut Mutator, name: &str, error: Error) -> Thrown {
    match error {
        Error::Conversion { message } => vm.raise(Class::Partype, format_args!("in the call of `{name}`: {message}")),
        _ => Thrown,
    }
}

fn call<'gc>(vm: &mut Mutator<'gc>, index: u32, arguments: &[Value<'gc>]) -> Option<runtime::Result<Value<'gc>>> {
    let function = vm.state::<Host>().functions.get(index as usize)?.clone()?;
    Some(panic::catch_unwind(AssertUnwindSafe(|| function.borrow_mut()(vm, arguments))).unwrap_or_else(|panic| {
        vm.state::<Host>().panic = Some(panic);
        vm.request_exit(1);
        Err(vm.raise(Class::Internal, "the host has panicked"))
    }))
}

pub fn resume_panic(vm: &mut Vm) {
    if let Some(panic) = vm.state::<Host>().panic.take() {
        panic::resume_unwind(panic);
    }
}

/// Only this crate can name these two, and so implement the traits.
pub struct List<'a, 'gc> {
    pub(super) vm: &'a mut Mutator<'gc>,
    pub(super) values: &'a mut CallArguments<'gc>,
}

pub struct Given<'a, 'gc> {
    vm: &'a mut Mutator<'gc>,
    values: &'a [Value<'gc>],
}

/// The arguments of a call from Rust: `()`, or a tuple of up to eight values that are [`Serialize`], such as `(x,)`.
pub trait Arguments {
    #[doc(hidden)]
    fn add_to(&self, list: List) -> Result<(), Error>;
}

/// The parameters of a Rust closure: `()`, or a tuple of up to eight values that are [`DeserializeOwned`].
pub trait Parameters: Sized {
    #[doc(hidden)]
    const COUNT: usize;

    #[doc(hidden)]
    fn take_from(given: Given) -> Result<Self, Error>;
}

macro_rules! tuples {
    ($($count:literal: $($type:ident $index:tt)*;)*) => {$(
        impl<$($type: Serialize),*> Arguments for ($($type,)*) {
            #[inline]
            fn add_to(&self, _list: List) -> Result<(), Error> {
                $(_list.values.push(to_dino::convert(_list.vm, &self.$index)?);)*
                Ok(())
            }
        }

        impl<$($type: DeserializeOwned),*> Parameters for ($($type,)*) {
            const COUNT: usize = $count;

            #[inline]
            fn take_from(_given: Given) -> Result<Self, Error> {
                Ok(($(from_dino::convert::<$type>(_given.vm, _given.values[$index])?,)*))
            }
        }
    )*};
}

tuples! {
    0:;
    1: A 0;
    2: A 0 B 1;
    3: A 0 B 1 C 2;
    4: A 0 B 1 C 2 D 3;
    5: A 0 B 1 C 2 D 3 E 4;
    6: A 0 B 1 C 2 D 3 E 4 F 5;
    7: A 0 B 1 C 2 D 3 E 4 F 5 G 6;
    8: A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7;
}
