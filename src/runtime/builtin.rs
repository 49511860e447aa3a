//! How a builtin is defined: see [`builtins!`](crate::builtins).

use super::layout::{TAG_LONG, TAG_TAB};
use super::unbranded::Driver;
use super::{Changed, Closure, Instance, Mutator, Number, Opaque, Result, Table, Text, Thrown, Value, Vector, View};
use crate::bytecode::Opcode;
use crate::prelude::{Class, LibraryKind, LibraryName, Signature};

type Run = for<'gc> fn(&mut Mutator<'gc>, &[Value<'gc>], Permit) -> Result<Value<'gc>>;

#[repr(C)]
pub struct Builtin {
    /// What C calls. It comes first, where C finds it.
    entry: super::entries::BuiltinEntry,
    pub info: LibraryName,
    /// For a function, it is given a permitted number of arguments. For a variable, none: it gives the first value.
    run: Run,
    /// A variable whose value is computed at every read.
    pub is_volatile: bool,
    /// It needs no buffer that grows with its arguments, or asks [`Mutator::need_buffers`] itself.
    pub is_frugal: bool,
}

/// Defines builtins of one space, as `pub const BUILTINS: &[Builtin]`.
///
/// ```text
/// builtins! { Lang;
///     /// What it does, for the REPL's help.
///     fn subv(vm, vector: Vector, index: i64, length: i64 = -1) -> Vector { ... }
///     /// Another.
///     #[mutates, keeps]
///     fn ins(vm, vector: Strict<Vector>, element: Value, index: i64 = -1) -> Vector { ... }
///     /// A variable: its body runs at the first read.
///     #[variable]
///     fn argv(vm) -> Vector { ... }
/// }
/// ```
///
/// The parameters' types (each an [`Argument`]) give the arity, the conversions and the `partype` checks. A body
/// gives a [`Result`] of the stated type, which is an [`Outcome`]; `()` is no result. A name may be raw, as
/// `r#match`. The flags are `addition`, `keeps`, `mutates` and `suspends` (see [`Signature`]; the JIT relies on
/// the last two), `maybe` for a function that may give no result, and `variable` with `assignable` or `volatile`.
///
/// A body may use plain Rust collections of a few times the size of its arguments: the call is refused with `enomem`
/// unless there is room for those. The flag `frugal` waives that, for one that should work on the largest values.
#[macro_export]
macro_rules! builtins {
    ($space:ident; $(
        $(#[doc = $doc:literal])+ $(#[$($flag:ident),+])?
        fn $name:ident($vm:ident $(, $parameter:ident: $type:ty $(= $default:expr)?)* $(,)?) -> $result:ty $body:block
    )*) => {
        pub const BUILTINS: &[$crate::runtime::builtin::Builtin] = &[$({
            const NAME: &str = $crate::runtime::builtin::without_raw_prefix(stringify!($name));
            fn run_builtin<'gc>(
                $vm: &mut $crate::runtime::Mutator<'gc>,
                _arguments: &[$crate::runtime::Value<'gc>],
                permit: $crate::runtime::builtin::Permit,
            ) -> $crate::runtime::Result<$crate::runtime::Value<'gc>> {
                let mut _given = $crate::runtime::builtin::Given { function: NAME, arguments: _arguments, next: 0 };
                $(let $parameter: $type = $crate::builtins!(@take $vm, _given, $type $(= $default)?);)*
                // In a closure the types need no lifetimes written out, and `return` leaves only the body.
                #[allow(clippy::redundant_closure_call)]
                let outcome = (|| -> $crate::runtime::Result<$result> { $body })()?;
                $crate::runtime::builtin::Outcome::finish(outcome, $vm, permit)
            }
            struct This;
            impl $crate::runtime::builtin::Defined for This {
                const DEFINITION: $crate::runtime::builtin::Definition = $crate::runtime::builtin::Definition {
                    space: $crate::prelude::Space::$space,
                    name: NAME,
                    doc: concat!($($doc),+),
                    parameters: concat!($(", ", stringify!($parameter) $(, " = ", stringify!($default))?),*),
                    arities: &[$($crate::builtins!(@arity $type $(= $default)?)),*],
                    flags: &[$($($crate::runtime::builtin::flags::$flag),+)?],
                    result_size: size_of::<$result>(),
                    changes: <$result as $crate::runtime::builtin::Outcome>::CHANGES,
                    run: run_builtin,
                };
            }
            $crate::runtime::builtin::Builtin::of::<This>()
        }),*];
    };
    (@arity $type:ty) => { <$type as $crate::runtime::builtin::Argument>::ARITY };
    (@arity $type:ty = $default:expr) => { $crate::runtime::builtin::Arity::Optional };
    (@take $vm:ident, $given:ident, $type:ty) => { <$type as $crate::runtime::builtin::Argument>::take($vm, &mut $given)? };
    (@take $vm:ident, $given:ident, $type:ty = $default:expr) => {
        <Option<$type> as $crate::runtime::builtin::Argument>::take($vm, &mut $given)?.unwrap_or($default)
    };
}

#[doc(hidden)]
#[allow(non_upper_case_globals)]
pub mod flags {
    pub const addition: u16 = 1;
    pub const keeps: u16 = 2;
    pub const mutates: u16 = 4;
    pub const suspends: u16 = 8;
    pub const maybe: u16 = 16;
    pub const variable: u16 = 32;
    pub const assignable: u16 = 64;
    pub const volatile: u16 = 128;
    pub const frugal: u16 = 256;
}

#[doc(hidden)]
pub const fn without_raw_prefix(name: &str) -> &str {
    if let [b'r', b'#', ..] = name.as_bytes() { name.split_at(2).1 } else { name }
}

/// What the macro gathers.
#[doc(hidden)]
pub struct Definition {
    pub space: crate::prelude::Space,
    pub name: &'static str,
    pub doc: &'static str,
    pub parameters: &'static str,
    pub arities: &'static [Arity],
    pub flags: &'static [u16],
    pub result_size: usize,
    pub changes: bool,
    pub run: Run,
}

/// A type that stands for one builtin, so that its entry for C is compiled for it alone.
#[doc(hidden)]
pub trait Defined {
    const DEFINITION: Definition;
}

impl Builtin {
    #[doc(hidden)]
    pub const fn of<B: Defined>() -> Self {
        B::DEFINITION.finish(super::entries::builtin::<B>)
    }
}

impl Definition {
    const fn finish(self, entry: super::entries::BuiltinEntry) -> Builtin {
        let (mut least, mut most, mut set, mut index) = (0, 0, 0, 0);
        while index < self.arities.len() {
            least += matches!(self.arities[index], Arity::Required) as usize;
            most = if matches!(self.arities[index], Arity::Rest) { usize::MAX } else { most + 1 };
            index += 1;
        }
        index = 0;
        while index < self.flags.len() {
            set |= self.flags[index];
            index += 1;
        }
        assert!(!self.changes || set & flags::mutates != 0, "a builtin that gives `Changed` has the flag `mutates`");
        let signature = Signature {
            least,
            most,
            gives_result: self.result_size > 0 && set & flags::maybe == 0,
            keeps_arguments: set & flags::keeps != 0,
            mutates: set & flags::mutates != 0,
            suspends: set & flags::suspends != 0,
        };
        let info = LibraryName {
            space: self.space,
            name: self.name,
            kind: match set & flags::variable {
                0 => LibraryKind::Function(signature),
                _ => LibraryKind::Variable { assignable: set & flags::assignable != 0 },
            },
            is_addition: set & flags::addition != 0,
            parameters: if self.parameters.is_empty() { "" } else { self.parameters.split_at(2).1 },
            doc: self.doc.trim_ascii(),
        };
        Builtin {
            entry,
            info,
            run: self.run,
            is_volatile: set & flags::volatile != 0,
            is_frugal: set & flags::frugal != 0,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Arity {
    Required,
    Optional,
    Rest,
}

/// The arguments that a builtin has yet to take.
pub struct Given<'a, 'gc> {
    pub function: &'static str,
    pub arguments: &'a [Value<'gc>],
    pub next: usize,
}

/// A parameter of a builtin: any [`Parameter`], an `Option` of one, or `&[Value]` for all the rest.
pub trait Argument<'a, 'gc>: Sized {
    const ARITY: Arity;

    fn take(vm: &mut Mutator<'gc>, given: &mut Given<'a, 'gc>) -> Result<Self>;
}

/// A type that one value converts to.
pub trait Parameter<'gc>: Sized {
    /// As in "needs a string".
    const WANTED: &'static str;

    /// `None` for a value of the wrong type.
    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>>;
}

impl<'a, 'gc, T: Parameter<'gc>> Argument<'a, 'gc> for T {
    const ARITY: Arity = Arity::Required;

    #[inline(always)]
    fn take(vm: &mut Mutator<'gc>, given: &mut Given<'a, 'gc>) -> Result<Self> {
        given.next += 1;
        vm.argument(given.function, given.next, given.arguments.get(given.next - 1).copied().into())
    }
}

impl<'a, 'gc, T: Parameter<'gc>> Argument<'a, 'gc> for Option<T> {
    const ARITY: Arity = Arity::Optional;

    #[inline(always)]
    fn take(vm: &mut Mutator<'gc>, given: &mut Given<'a, 'gc>) -> Result<Self> {
        (given.next < given.arguments.len()).then(|| T::take(vm, given)).transpose()
    }
}

impl<'a, 'gc> Argument<'a, 'gc> for &'a [Value<'gc>] {
    const ARITY: Arity = Arity::Rest;

    fn take(_: &mut Mutator<'gc>, given: &mut Given<'a, 'gc>) -> Result<Self> {
        Ok(given.arguments.get(given.next..).unwrap_or_default())
    }
}

/// Shows that a builtin's body has ended, and with it every borrow of a vector's elements.
#[doc(hidden)]
pub struct Permit(());

/// What a builtin gives: anything that converts to a value, or [`Changed`].
pub trait Outcome<'gc> {
    const CHANGES: bool = false;

    fn finish(self, vm: &mut Mutator<'gc>, permit: Permit) -> Result<Value<'gc>>;
}

impl<'gc, T: Into<Value<'gc>>> Outcome<'gc> for T {
    #[inline(always)]
    fn finish(self, _: &mut Mutator<'gc>, _: Permit) -> Result<Value<'gc>> {
        Ok(self.into())
    }
}

impl<'gc> Outcome<'gc> for Changed<'gc> {
    const CHANGES: bool = true;

    #[inline(always)]
    fn finish(self, vm: &mut Mutator<'gc>, _: Permit) -> Result<Value<'gc>> {
        self.apply(vm)
    }
}

/// A parameter that takes no implicit conversion.
#[derive(Clone, Copy)]
pub struct Strict<T>(pub T);

macro_rules! parameters {
    ($($type:ty, $wanted:literal, |$vm:pat_param, $value:ident| $convert:expr;)*) => {$(
        impl<'gc> Parameter<'gc> for $type {
            const WANTED: &'static str = $wanted;

            #[inline(always)]
            fn convert($vm: &mut Mutator<'gc>, $value: Value<'gc>) -> Result<Option<Self>> {
                $convert
            }
        }
    )*};
}

parameters! {
    Value<'gc>, "a value", |_, value| Ok(Some(value));
    i64, "an int", |vm, value| vm.to_int(value);
    bool, "an int", |vm, value| Ok(vm.to_int(value)?.map(|int| int != 0));
    Number<'gc>, "a number", |vm, value| vm.to_number(value);
    f64, "a number", |vm, value| Ok(vm.to_number(value)?.map(Number::to_f64));
    Vector<'gc>, "a vector", |vm, value| match value.as_vector() {
        Some(vector) => Ok(Some(vector)),
        None => vm.to_vector(value),
    };
    Text<'gc>, "a string", |vm, value| match value.as_vector() {
        Some(vector) => Ok(vector.as_text(vm)),
        None => vm.to_text(value),
    };
    Strict<Vector<'gc>>, "a vector", |_, value| Ok(value.as_vector().map(Strict));
    Strict<Text<'gc>>, "a string", |vm, value| Ok(value.as_vector().and_then(|vector| vector.as_text(vm)).map(Strict));
    Strict<i64>, "an int", |_, value| Ok(value.as_int().map(Strict));
    Table<'gc>, "a table", |_, value| Ok(value.as_table());
    Instance<'gc>, "an object", |_, value| Ok(value.as_instance());
    Closure<'gc>, "a function or a class", |_, value| Ok(value.as_closure());
    Opaque<'gc>, "a hideblock", |_, value| Ok(value.as_hideblock());
}

#[inline(always)]
fn may_need_buffers(values: &[Value]) -> bool {
    let may_be_large = |value: &Value| match value.as_vector() {
        Some(vector) => vector.len() > 256,
        None => matches!(value.kind(), TAG_TAB | TAG_LONG),
    };
    values.len() > 16 || values.iter().any(may_be_large)
}

impl<'gc> Mutator<'gc> {
    /// Converts argument `number` (from 1) of `function`, or throws `partype`.
    #[inline(always)]
    pub fn argument<T: Parameter<'gc>>(&mut self, function: &str, number: usize, value: Value<'gc>) -> Result<T> {
        // A closure for the error would have its variables stored on the stack at every call.
        match T::convert(self, value)? {
            Some(converted) => Ok(converted),
            None => Err(self.bad_argument(function, number, T::WANTED, value)),
        }
    }

    /// Throws `partype`.
    #[cold]
    pub fn bad_argument(&mut self, function: &str, number: usize, wanted: &str, found: Value<'gc>) -> Thrown {
        self.refuse(Class::Partype, &format!("argument {number} of `{function}` must be {wanted}, not"), found)
    }

    /// Throws `parnumber`.
    #[cold]
    pub fn bad_argument_count(&mut self, function: &str, least: usize, most: usize, given: usize) -> Thrown {
        let (wanted, last) = match most {
            0 => ("no".to_owned(), 0),
            usize::MAX => (format!("at least {least}"), least),
            _ if least == most => (least.to_string(), most),
            _ => (format!("{least} to {most}"), 0),
        };
        let plural = if last == 1 { "" } else { "s" };
        self.raise(Class::Parnumber, format_args!("`{function}` takes {wanted} argument{plural}, not {given}"))
    }

    /// Throws `enomem` unless there is room to copy, decode or index all of `values` outside the heap.
    #[inline(always)]
    pub fn need_buffers_for(&mut self, values: &[Value<'gc>]) -> Result<()> {
        if may_need_buffers(values) { self.weigh_buffers_for(values) } else { Ok(()) }
    }

    fn weigh_buffers_for(&mut self, values: &[Value<'gc>]) -> Result<()> {
        let bytes = |value: &Value| match value.view() {
            View::Vector(vector) => vector.len() * (8 + 2 * vector.kind().size()),
            View::Table(table) => table.len() * 64,
            View::Long(long) => size_of_val(long.get().as_limbs()) * 16,
            _ => 0,
        };
        match values.iter().filter(|value| value.object().is_some()).map(bytes).sum() {
            ..0x1_0000 => Ok(()),
            bytes => self.need_buffers(bytes),
        }
    }

    /// The value of a builtin variable.
    pub fn library_variable(&mut self, index: u32) -> Result<Value<'gc>> {
        if let Some(known) = self.library_variables.iter().find(|variable| variable.0 == index) {
            return Ok(known.1);
        }
        let builtin = self.image.builtins[index as usize];
        let value = (builtin.run)(self, &[], Permit(()))?;
        if !builtin.is_volatile {
            self.library_variables.push((index, value));
        }
        Ok(value)
    }

    /// The value of the builtin variable with a qualified name, such as `re.split_regex`; nil if there is none.
    pub fn library_variable_named(&mut self, name: &str) -> Result<Value<'gc>> {
        let is_named = |index: u32| {
            let info = &self.image.builtins[index as usize].info;
            name.strip_suffix(info.name).and_then(|rest| rest.strip_suffix('.')) == Some(info.space.name())
        };
        if let Some(known) = self.library_variables.iter().find(|variable| is_named(variable.0)) {
            return Ok(known.1);
        }
        self.image.find_builtin(name).map_or(Ok(Value::NIL), |index| self.library_variable(index))
    }

    pub(super) fn set_library_variable(&mut self, index: u32, value: Value<'gc>) {
        self.library_variables.retain(|variable| variable.0 != index);
        self.library_variables.push((index, value));
    }
}

impl Driver {
    /// `index` is one of [`super::image::Image::builtins`].
    #[inline]
    pub(in crate::runtime) fn call_builtin(
        &mut self,
        index: u32,
        arguments: &[Value<'static>],
    ) -> Result<Value<'static>> {
        if self.is_profiled {
            return self.call_profiled_builtin(index, arguments);
        }
        self.run_builtin(index, arguments).or_else(|Thrown| self.wait_and_repeat(index, arguments))
    }

    /// The same for C. A result goes straight to registers: copying one that was just stored in halves would stall.
    #[inline(always)]
    pub(super) fn call_builtin_for_status<B: Defined>(
        &mut self,
        index: u32,
        arguments: &[Value<'static>],
    ) -> Value<'static> {
        let Builtin { info, run, is_frugal, .. } = const { Builtin::of::<B>() };
        let fits = matches!(info.kind, LibraryKind::Function(it) if (it.least..=it.most).contains(&arguments.len()));
        if !fits || self.is_profiled || !is_frugal && may_need_buffers(arguments) {
            return self.call_builtin_slowly(index, arguments, false);
        }
        match run(self, arguments, Permit(())) {
            Ok(result) => result,
            Err(Thrown) => self.call_builtin_slowly(index, arguments, true),
        }
    }

    #[inline(never)]
    fn call_builtin_slowly(&mut self, index: u32, arguments: &[Value<'static>], has_failed: bool) -> Value<'static> {
        let result =
            if has_failed { self.wait_and_repeat(index, arguments) } else { self.call_builtin(index, arguments) };
        result.unwrap_or_else(|Thrown| self.status_of_error())
    }

    #[cold]
    fn call_profiled_builtin(&mut self, index: u32, arguments: &[Value<'static>]) -> Result<Value<'static>> {
        let id = self.image.builtin_id(index);
        self.image.callables[id as usize].calls += 1;
        self.charge(id, |vm| vm.run_builtin(index, arguments).or_else(|Thrown| vm.wait_and_repeat(index, arguments)))
    }

    #[inline(always)]
    pub(super) fn run_builtin(&mut self, index: u32, arguments: &[Value<'static>]) -> Result<Value<'static>> {
        let builtin = self.image.builtins[index as usize];
        let LibraryKind::Function(Signature { least, most, .. }) = builtin.info.kind else {
            return Err(self.raise(Class::Callop, format_args!("`{}` is not a function", builtin.info.name)));
        };
        if arguments.len() < least || arguments.len() > most {
            return Err(self.bad_argument_count(builtin.info.name, least, most, arguments.len()));
        }
        if !builtin.is_frugal {
            self.need_buffers_for(arguments)?;
        }
        (builtin.run)(self, arguments, Permit(()))
    }

    /// The slow path of an instruction that stands for a builtin.
    #[inline(always)]
    pub(super) fn call_builtin_of(&mut self, opcode: Opcode, arguments: &[Value<'static>]) -> Result<Value<'static>> {
        // An empty vector has no room yet, so this is how most of them start.
        if let (Opcode::Append, &[vector, item]) = (opcode, arguments)
            && vector.as_vector().is_some_and(|vector| vector.push_young(self, item))
        {
            return Ok(vector);
        }
        match self.image.builtin_of(opcode) {
            Some(index) => self.run_builtin(index, arguments),
            None => Err(self.raise(Class::Callop, format_args!("the library has no `{}`", opcode.info().name))),
        }
    }
}
