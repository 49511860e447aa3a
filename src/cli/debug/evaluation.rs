//! Expressions. Each is compiled as a function of the variables that it names, and called with a frame's values.

use std::fmt::Write;
use std::rc::Rc;

use foldhash::HashMap;

use super::tracker::Frame;
use crate::bytecode::{FunctionId, FunctionKind};
use crate::lower::{Binding, Compiler, Site, ValueSource};
use crate::runtime::print::write_with_fields;
use crate::runtime::{Closure, Instance, Kept, Mutator, Safepoint, TextBuffer, Thrown, Value};
use crate::vm::{self, Options, Purpose};

/// What is told to the user in place of a result.
pub type Outcome<T> = Result<T, String>;

pub struct Expression {
    function: Kept,
    arguments: Vec<Binding>,
}

pub struct Evaluator {
    pub program: Compiler,
    /// It adds to the same bytecode, and knows only the library.
    scratch: Compiler,
    known: HashMap<(usize, String), Rc<Expression>>,
}

impl Evaluator {
    pub fn new(program: Compiler, options: &Options) -> Self {
        Self { program, scratch: vm::compiler(options, Purpose::Repl), known: HashMap::default() }
    }

    pub fn compile(&mut self, vm: &mut Safepoint, text: &str, (probe, site): (usize, Site)) -> Outcome<Rc<Expression>> {
        if let Some(known) = self.known.get(&(probe, text.to_owned())) {
            return Ok(known.clone());
        }
        if mentions(text, "this") && !text.contains(['"', '`']) {
            return Err("the debugger has no `this`; name a member, as the method does".to_owned());
        }
        let (mut arguments, mut aliases) = (self.program.bindings_at(site), String::new());
        arguments.retain(|binding| mentions(text, &binding.name));
        arguments.retain(|Binding { name, source, .. }| match source {
            ValueSource::Library(path) => write!(aliases, "val {name} = {path}; ").is_err(),
            _ => true,
        });
        let parameters: Vec<_> = arguments.iter().map(|binding| binding.name.as_str()).collect();
        let source =
            format!("(fun ({}) {{ {aliases}return {}\n; }});", parameters.join(", "), text.trim_end_matches(';'));
        let main = self.load(vm, source)?;
        let function = vm.call(
            |vm, _| Ok(Closure { function: vm.image.function_id(main), context: vm.globals() }.into()),
            |vm, function| function.map(|function| vm.keep(function)).map_err(|Thrown| complaint(vm)),
        )?;
        let expression = Rc::new(Expression { function, arguments });
        self.known.insert((probe, text.to_owned()), expression.clone());
        Ok(expression)
    }

    /// Adds an input to the running program, and gives its top-level code as a function.
    fn load(&mut self, vm: &mut Safepoint, source: String) -> Outcome<FunctionId> {
        let program = vm.program_mut();
        let (main, library, first) = (program.main, program.library.clone(), program.functions.len() as FunctionId);
        let compiled = self.scratch.compile_bytes("<debugger>", source.into_bytes(), program);
        compiled.map_err(|errors| errors.errors.into_iter().next().map(|error| error.message).unwrap_or_default())?;
        let added = std::mem::replace(&mut program.main, main);
        program.functions[added as usize].kind = FunctionKind::Function;
        program.library.retain(|new| library.iter().all(|old| old.0 != new.0));
        program.library.extend(library);
        // Nothing is private to the debugger.
        program.blocks.iter_mut().for_each(|block| block.trusted.extend(first..program.functions.len() as FunctionId));
        vm.load().map(|()| added)
    }
}

/// Whether `name` is a word of `text`, other than after the dot of a member.
fn mentions(text: &str, name: &str) -> bool {
    let is_letter = |next: char| next.is_alphanumeric() || next == '_';
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        !before.ends_with(is_letter) && !after.starts_with(is_letter) && !before.trim_end().ends_with('.')
    })
}

impl Expression {
    /// Gives what `then` makes of its value. A call without a result gives an unassigned one.
    pub fn evaluate<R>(
        &self,
        vm: &mut Safepoint,
        frame: Frame,
        then: impl for<'gc> FnOnce(&mut Mutator<'gc>, Value<'gc>) -> Result<R, Thrown>,
    ) -> Outcome<R> {
        vm.call(
            |vm, arguments| {
                for Binding { name, source, .. } in &self.arguments {
                    arguments.push(read(vm, source, frame).ok_or_else(|| format!("`{name}` has no value yet"))?);
                }
                Ok(vm.kept(self.function))
            },
            |vm, value| value.and_then(|value| then(vm, value)).map_err(|Thrown| complaint(vm)),
        )
    }

    pub fn is_true_in(&self, vm: &mut Safepoint, frame: Frame) -> Outcome<bool> {
        self.evaluate(vm, frame, |vm, value| vm.is_true(value))
    }
}

pub fn read<'gc>(vm: &mut Mutator<'gc>, source: &ValueSource, frame: Frame) -> Option<Value<'gc>> {
    let context =
        |hops| std::iter::successors(vm.kept(frame.scope).as_instance(), |it: &Instance| it.context()).nth(hops);
    let value = match *source {
        ValueSource::Global(slot) => *vm.globals().slots(vm).get(slot as usize)?,
        ValueSource::Slot { hops, slot } => *context(hops)?.slots(vm).get(slot as usize)?,
        ValueSource::Function { hops, function } => {
            let context = hops.map_or(Some(vm.globals()), context)?;
            Closure { function: vm.image.function_id(function), context }.into()
        }
        ValueSource::Member(ref object, ref name) => {
            let object = read(vm, object, frame)?;
            vm.member(object, name).ok()?
        }
        ValueSource::Library(_) => return None,
    };
    (!value.is_unassigned()).then_some(value)
}

/// A value as `inspect` writes it, in at most about `width` characters.
pub fn shown<'gc>(vm: &mut Mutator<'gc>, value: Option<Value<'gc>>, width: usize) -> String {
    let Some(value) = value.filter(|value| !value.is_unassigned()) else { return "<no value>".to_owned() };
    let mut out = TextBuffer::default();
    let text =
        write_with_fields(vm, &mut out, value).map_or_else(|Thrown| format!("<{}>", complaint(vm)), |()| out.to_utf8());
    text.char_indices().nth(width).map_or_else(|| text.clone(), |(end, _)| format!("{}...", &text[..end]))
}

fn complaint(vm: &mut Mutator) -> String {
    let failure = vm.failure();
    format!("{}: {}", failure.class, failure.message)
}
