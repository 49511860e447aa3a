//! Values as `print` shows them, and as messages do.

use std::fmt::Write;

use super::image::Home;
use super::operators::numerals;
use super::{Instance, Mutator, Result, Table, TextBuffer, Value, Vector, View};
use crate::bytecode::{FunctionKind, TypeName};
use crate::prelude::Class;

/// About the most characters that a message shows of a value.
const BRIEF: usize = 60;

/// A container whose end has yet to be written, and the place in it of what comes next.
#[derive(Clone, Copy)]
enum Open<'gc> {
    Vector(Vector<'gc>, usize),
    Key(Table<'gc>, usize),
    Value(Table<'gc>, usize),
    Fields(Instance<'gc>, usize),
}

struct Printer<'a, 'gc> {
    vm: &'a mut Mutator<'gc>,
    out: &'a mut TextBuffer,
    /// For a message: long values are cut short, and letters outside ASCII are not escaped.
    is_brief: bool,
    /// For `inspect`: objects show their fields, and `true` and `false` their names.
    shows_fields: bool,
    /// The fields that each open object has yet to show, last first.
    fields: Vec<Vec<(String, Value<'gc>)>>,
    open: Vec<Open<'gc>>,
    /// The addresses of the open containers, but for the innermost.
    enclosing: foldhash::HashSet<i64>,
}

/// Adds what `print` writes. A container within itself is shown as `[...]` or `tab [...]`.
pub fn write_value<'gc>(vm: &mut Mutator<'gc>, out: &mut TextBuffer, value: Value<'gc>) -> Result<()> {
    Printer::new(vm, out).run(value)
}

/// Adds what `inspect` gives.
pub fn write_with_fields<'gc>(vm: &mut Mutator<'gc>, out: &mut TextBuffer, value: Value<'gc>) -> Result<()> {
    Printer { shows_fields: true, ..Printer::new(vm, out) }.run(value)
}

/// The start of what `print` writes, for a message.
pub fn brief<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> String {
    let mut out = TextBuffer::default();
    write_briefly(vm, &mut out, value);
    out.to_utf8()
}

fn write_briefly<'gc>(vm: &mut Mutator<'gc>, out: &mut TextBuffer, value: Value<'gc>) {
    // A brief printer never throws.
    let _ = Printer { is_brief: true, ..Printer::new(vm, out) }.run(value);
}

/// A short account of `value` for a message, such as `the int 5` or `nil`. It never throws.
pub fn describe<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> String {
    let mut out = TextBuffer::default();
    write_description(vm, &mut out, value);
    out.to_utf8()
}

pub(super) fn write_description<'gc>(vm: &mut Mutator<'gc>, out: &mut TextBuffer, value: Value<'gc>) {
    let noun = match value.view() {
        View::Unassigned => return out.push_str("an undefined value"),
        View::Nil => return out.push_str("nil"),
        View::Instance(instance) => return out.push_str(&describe_instance(vm, instance)),
        View::Closure(closure) => {
            let kind = ["function", "class", "fiber", "function"][vm.image.function_kind(closure.function) as usize];
            return out.push_str(&match vm.image.function_name(closure.function) {
                "" => format!("an anonymous {kind}"),
                name => format!("the {kind} `{name}`"),
            });
        }
        View::Thread(_) => return out.push_str("a thread"),
        View::Hide(_) => return out.push_str("a hide value"),
        View::Hideblock(_) => return out.push_str("a hideblock"),
        View::Char(_) => "character",
        View::Vector(vector) if vector.is_string() => "string",
        View::Slice(..) => "slice",
        _ => type_name(vm.type_of(value)),
    };
    ["the ", noun, " "].into_iter().for_each(|part| out.push_str(part));
    write_briefly(vm, out, value);
}

fn describe_instance<'gc>(vm: &Mutator<'gc>, instance: Instance<'gc>) -> String {
    let is_singleton = vm.image.block(instance.block()).is_some_and(|block| block.is_singleton);
    let function = vm.image.function_of_block(instance.block());
    match (vm.image.home(instance.block()), function.map(|function| vm.image.function_name(function))) {
        (Home::Space(space), _) => format!("the space `{}`", space.name()),
        (_, None) => "an instance of a block".into(),
        (_, Some("")) => "an object".into(),
        (_, Some(name)) if is_singleton => format!("the object `{}`", name.trim_start_matches('$')),
        (_, Some(name)) => format!("an instance of `{name}`"),
    }
}

fn type_name(name: TypeName) -> &'static str {
    match name {
        TypeName::Nil => "type (nil)",
        TypeName::Vector => "vector",
        TypeName::Table => "table",
        _ => name.keyword(),
    }
}

impl Open<'_> {
    fn closing(self) -> &'static str {
        if let Self::Fields(..) = self { ")" } else { "]" }
    }

    fn address(self) -> i64 {
        match self {
            Self::Vector(vector, _) => Value::from(vector).bits,
            Self::Key(table, _) | Self::Value(table, _) => Value::from(table).bits,
            Self::Fields(instance, _) => Value::from(instance).bits,
        }
    }
}

impl<'a, 'gc> Printer<'a, 'gc> {
    fn new(vm: &'a mut Mutator<'gc>, out: &'a mut TextBuffer) -> Self {
        let (fields, open, enclosing) = Default::default();
        Self { vm, out, is_brief: false, shows_fields: false, fields, open, enclosing }
    }

    fn run(&mut self, value: Value<'gc>) -> Result<()> {
        let first = self.out.len();
        self.start(value)?;
        while let Some(&innermost) = self.open.last() {
            if !self.is_brief {
                self.out.check_room(self.vm, 0)?;
                self.vm.check_signal()?;
            } else if self.out.len() - first > BRIEF {
                self.out.push_str(" ...");
                break;
            }
            let step = match innermost {
                Open::Vector(vector, index) => vector
                    .get(index)
                    .map(|element| (if index == 0 { "" } else { ", " }, element, Open::Vector(vector, index + 1))),
                Open::Key(table, from) => table.next_position(from).and_then(|position| {
                    Some((if from == 0 { "" } else { ", " }, table.entry_at(position)?.0, Open::Value(table, position)))
                }),
                Open::Value(table, position) => {
                    table.entry_at(position).map(|entry| (":", entry.1, Open::Key(table, position + 1)))
                }
                Open::Fields(instance, shown) => self.fields.last_mut().and_then(Vec::pop).map(|(name, value)| {
                    self.write(format_args!("{}{name}", if shown == 0 { "" } else { ", " }));
                    (" = ", value, Open::Fields(instance, shown + 1))
                }),
            };
            self.open.pop();
            if let Some((separator, value, after)) = step {
                self.open.push(after);
                self.out.push_str(separator);
                self.start(value)?;
            } else {
                self.out.push_str(innermost.closing());
                self.fields.pop_if(|_| matches!(innermost, Open::Fields(..)));
                self.open.last().map(|outer| self.enclosing.remove(&outer.address()));
            }
        }
        Ok(())
    }

    fn enter(&mut self, opening: &str, container: Open<'gc>) {
        self.out.push_str(opening);
        let outer = self.open.last().map(|outer| outer.address());
        if outer == Some(container.address()) || self.enclosing.contains(&container.address()) {
            return self.write(format_args!("...{}", container.closing()));
        }
        if let Open::Fields(instance, _) = container {
            self.fields.push(self.vm.fields(instance, false).into_iter().rev().collect());
        }
        self.enclosing.extend(outer);
        self.open.push(container);
    }

    /// Writes a value, or only the start of a container.
    fn start(&mut self, value: Value<'gc>) -> Result<()> {
        match value.view() {
            View::Unassigned => self.out.push_str("undef"),
            View::Nil => self.out.push_str("nil"),
            View::Int(int) if self.shows_fields && value.as_bool().is_some() => {
                self.write(format_args!("{}", int != 0))
            }
            View::Instance(instance)
                if self.shows_fields && self.vm.is_object(instance) && instance.block() != Class::File as u32 =>
            {
                let class = self.vm.image.function_of_block(instance.block());
                class.into_iter().for_each(|class| self.function_name(class));
                self.enter(" (", Open::Fields(instance, 0));
            }
            View::Int(int) => self.out.push_str(itoa::Buffer::new().format(int)),
            View::Float(float) => numerals::write_float(self.out.tail(), float, 6),
            View::Long(long) if self.is_brief => match long.get().significant_bits() as usize {
                bits if bits > 3 * BRIEF => self.write(format_args!("(of {bits} bits)")),
                _ => self.write(format_args!("{}l", *long.get())),
            },
            View::Long(_) => {
                self.out.push_converted(self.vm, value)?;
                self.out.push_str("l");
            }
            View::Char(code) => {
                self.out.push_str("'");
                self.character(code);
                self.out.push_str("'");
            }
            View::Vector(vector) | View::Slice(vector, _) if vector.is_string() => self.string(vector)?,
            View::Vector(vector) | View::Slice(vector, _) => self.enter("[", Open::Vector(vector, 0)),
            View::Table(table) => self.enter("tab [", Open::Key(table, 0)),
            View::Type(name) => self.out.push_str(type_name(name)),
            View::Hide(pointer) => self.write(format_args!("hide value {:X}", pointer as usize)),
            View::Hideblock(opaque) => {
                self.out.push_str("hideblock value (");
                for (index, byte) in opaque.get::<Vec<u8>>().into_iter().flatten().enumerate() {
                    self.write(format_args!("{}{byte:x}", if index == 0 { "" } else { " " }));
                }
                self.out.push_str(")");
            }
            View::Closure(closure) => {
                self.out.push_str(
                    ["fun ", "class ", "fiber ", "fun "][self.vm.image.function_kind(closure.function) as usize],
                );
                self.function(closure.function, closure.context);
            }
            View::Instance(instance) => {
                let function = self.vm.image.function_of_block(instance.block());
                let is_object = function.is_some_and(|id| self.vm.image.function_kind(id) == FunctionKind::Class)
                    || matches!(self.vm.image.home(instance.block()), Home::Space(_));
                self.out.push_str(if is_object { "instance " } else { "stack " });
                self.path(instance);
            }
            View::Thread(thread) => match thread.fiber() {
                None => self.out.push_str("main thread"),
                Some(fiber) => {
                    self.write(format_args!("thread {} ", thread.number()));
                    self.function(fiber.function, fiber.context);
                    self.write(format_args!("({})", thread.number()));
                }
            },
        }
        Ok(())
    }

    fn write(&mut self, text: std::fmt::Arguments) {
        self.out.write_fmt(text).unwrap_or_default();
    }

    fn string(&mut self, string: Vector<'gc>) -> Result<()> {
        let shown = if self.is_brief { string.len().min(BRIEF) } else { string.len() };
        self.out.check_room(self.vm, shown)?;
        self.out.push_str("\"");
        for (index, character) in string.iter().take(shown).enumerate() {
            let is_digit = |next: Value| u8::try_from(next.bits).is_ok_and(|next| next.is_ascii_hexdigit());
            match character.bits as u32 {
                // An escape of one digit would take in the digit that follows it.
                code @ (..7 | 14..16) if string.get(index + 1).is_some_and(is_digit) => {
                    self.write(format_args!("\\x0{code:x}"))
                }
                code => self.character(code),
            }
        }
        self.out.push_str(if shown < string.len() { "\"..." } else { "\"" });
        Ok(())
    }

    #[inline]
    fn character(&mut self, code: u32) {
        match code {
            7..=13 => self.out.tail().extend([b'\\', b"abtnvfr"[code as usize - 7]]),
            0x22 | 0x27 | 0x5c => self.out.tail().extend([b'\\', code as u8]),
            0x20..0x7f => self.out.push(code),
            _ if (self.is_brief || self.shows_fields) && char::from_u32(code).is_some_and(char::is_alphanumeric) => {
                self.out.push(code)
            }
            ..0x100 => self.write(format_args!("\\x{code:x}")),
            0x100..0x1_0000 => self.write(format_args!("\\u{code:04x}")),
            _ => self.write(format_args!("\\U{code:08x}")),
        }
    }

    fn function(&mut self, function: u32, context: Instance<'gc>) {
        // A standard class goes by its bare name.
        if !matches!(self.vm.image.callee(function), super::image::Callee::Class(_)) && self.path(context) {
            self.out.push_str(".");
        }
        self.function_name(function);
    }

    fn function_name(&mut self, function: u32) {
        let name = self.vm.image.function_name(function);
        self.out.push_str(if name.is_empty() { "$anon" } else { name });
    }

    /// Writes an instance after those around it, and tells whether it is any but the top level's.
    fn path(&mut self, innermost: Instance<'gc>) -> bool {
        let instances = std::iter::successors(Some(innermost), |instance| instance.context());
        let instances: Vec<_> = instances.filter(|&instance| !self.vm.image.is_top_level(instance)).collect();
        for (index, &instance) in instances.iter().rev().enumerate() {
            self.out.push_str(if index == 0 { "" } else { "." });
            let block = instance.block();
            match (self.vm.image.home(block), self.vm.image.function_of_block(block)) {
                (Home::Space(space), _) => self.write(format_args!("${}({})", space.name(), space as u32 + 2)),
                (_, None) => self.out.push_str("{}"),
                (_, Some(function)) => {
                    let is_singleton = self.vm.image.block(block).is_some_and(|block| block.is_singleton);
                    if is_singleton && !self.vm.image.function_name(function).starts_with('$') {
                        self.out.push_str("$");
                    }
                    self.function_name(function);
                    let number = instance.number(self.vm);
                    self.write(format_args!("({number})"));
                }
            }
        }
        !instances.is_empty()
    }
}
