//! Turns bytecode into what the interpreter runs.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

use foldhash::HashMap;

use super::image::{FIRST_PROGRAM_BLOCK, Image, LibraryItem, Loaded};
use super::layout::*;
use super::unbranded::Driver;
use super::{Closure, Instance, Long, Value, Vector};
use crate::bytecode::{
    Constant, Function, FunctionId, FunctionKind, Instruction, NameId, Opcode, OperandKind, Source, TypeName,
};
use crate::prelude::{CLASSES, LibraryKind};

/// What an interactive session has room for: functions, and top-level variables.
const INTERACTIVE_ROOM: usize = 1 << 18;
const VALUE_BYTES: i32 = size_of::<Value>() as i32;
/// In the place of a member access's cached block: none yet.
const NO_BLOCK: i32 = -1;

unsafe extern "C" {
    static dino_general_handlers: [*mut c_void; Opcode::ALL.len()];
    static dino_resume_handler: *mut c_void;
    safe fn dino_typed_handler(opcode: c_int, case: c_int, constant_mask: c_int) -> *mut c_void;
}

pub(super) fn general_handler(opcode: Opcode) -> *mut c_void {
    // SAFETY: a constant table of the interpreter.
    unsafe { dino_general_handlers[opcode as usize] }
}

/// The handler that tests no type, if those of the instruction's inputs are proven.
#[inline]
pub(super) fn typed_handler(instruction: &Instruction) -> Option<*mut c_void> {
    let (opcode, case) = (instruction.opcode, instruction.typed?);
    let inputs = opcode.info().operands.iter().filter(|it| it.kind == OperandKind::In);
    let is_constant = |place: usize| matches!(Source::decode(instruction.operands[place]), Source::Constant(_));
    let mask = inputs.enumerate().map(|(bit, input)| c_int::from(is_constant(input.place)) << bit).sum();
    Some(dino_typed_handler(opcode as c_int, case.into(), mask)).filter(|handler| !handler.is_null())
}

/// The library's items by name, each looked up once.
#[derive(Default)]
struct Names(HashMap<NameId, LibraryItem>);

impl Names {
    fn find(&mut self, image: &Image, name: NameId) -> Result<LibraryItem, String> {
        if let Some(&known) = self.0.get(&name) {
            return Ok(known);
        }
        let text = &image.program.names[name as usize];
        let item = image.find_library(text).ok_or_else(|| format!("the library has no `{text}`"))?;
        self.0.insert(name, item);
        Ok(item)
    }

    /// The operand of an instruction that names an item of the right kind.
    fn operand(&mut self, image: &Image, opcode: Opcode, name: NameId) -> Result<i32, String> {
        let kind = |index: u32| image.builtins[index as usize].info.kind;
        let found = match (opcode, self.find(image, name)?) {
            (Opcode::Raise, LibraryItem::Class(class)) => class.has_message().then_some(class as u32),
            (_, LibraryItem::Builtin(index)) => match (opcode, kind(index)) {
                (Opcode::CallBuiltin, LibraryKind::Function(_))
                | (Opcode::GetLibrary, LibraryKind::Variable { .. })
                | (Opcode::SetLibrary, LibraryKind::Variable { assignable: true }) => Some(index),
                _ => None,
            },
            _ => None,
        };
        let (name, instruction) = (&image.program.names[name as usize], opcode.info().name);
        found.map(|index| index as i32).ok_or_else(|| format!("`{instruction}` cannot use `{name}`"))
    }
}

impl Driver {
    /// Makes what was added to `image.program` ready to run. The program keeps the rules of [`crate::bytecode`].
    /// After an error this `Vm` must not run.
    pub(super) fn load(&mut self) -> Result<(), String> {
        if self.image.callables.is_empty() {
            self.make_room();
        }
        let image = &mut self.image;
        let globals = image.program.blocks.first().ok_or("the program has no top-level block")?.slots.len();
        let is_full = image.function_id(image.program.functions.len() as u32) as usize > image.callables.capacity();
        if is_full || !image.functions.is_empty() && (globals > INTERACTIVE_ROOM || !self.settings.interactive) {
            return Err(format!("a session has room for {INTERACTIVE_ROOM} functions and as many variables"));
        }
        image.add_blocks();

        let mut names = Names::default();
        for function in self.image.functions.len()..self.image.program.functions.len() {
            self.load_function(function as FunctionId, &mut names)?;
        }
        self.foreign.direct.resize(self.image.program.externs.len(), None);
        self.foreign.unboxed.resize(self.image.program.externs.len(), None);
        self.raw.unboxed_externs = self.foreign.unboxed.as_mut_ptr().cast();
        self.raw.direct_externs = self.foreign.direct.as_mut_ptr().cast();
        self.raw.constants = self.image.constants.get_mut().as_mut_ptr().cast();
        let _ = self.tell_tier(|tier, vm| {
            tier.on_load(vm);
            Ok(())
        });
        Ok(())
    }

    /// Allocates the two things that can never move.
    fn make_room(&mut self) {
        let (image, spare) = (&mut self.image, if self.settings.interactive { INTERACTIVE_ROOM } else { 0 });
        let slots = image.program.blocks.first().map_or(0, |top| top.slots.len()).max(spare);
        image.globals =
            Instance::of(self.heap.allocate_permanent(KIND_INSTANCE, FIRST_PROGRAM_BLOCK, Instance::size(slots)));
        image.spaces.iter().for_each(|space| space.relink(image.globals));
        image.callables.reserve_exact(image.function_id(image.program.functions.len().max(spare) as u32) as usize);
        for id in 0..image.function_id(0) {
            let parameters = CLASSES.get(id as usize).is_some_and(|info| info.class.has_message()).into();
            let type_name = TypeName::from(image.function_kind(id)) as u32;
            image.callables.push(Callable { parameters, type_name, ..Callable::blank(id) });
        }
        (self.raw.globals, self.raw.callables) = (image.globals.raw(), image.callables.as_mut_ptr());
        self.raw.builtins = image.builtins.as_ptr().cast_mut().cast();
    }

    fn load_function(&mut self, id: FunctionId, names: &mut Names) -> Result<(), String> {
        let (image, function) = (&self.image, &self.image.program.functions[id as usize]);
        let mut constants = Vec::with_capacity(function.constants.len());
        for constant in &function.constants {
            constants.push(match constant {
                Constant::Unassigned => Value::UNASSIGNED,
                Constant::Nil => Value::NIL,
                &Constant::Bool(truth) => Value::bool(truth),
                &Constant::Int(int) => int.into(),
                &Constant::Float(float) => float.into(),
                &Constant::Char(code) => Value::char(code),
                &Constant::Type(name) => name.into(),
                Constant::Long(digits) => {
                    let long = digits.parse().map_err(|_| format!("`{digits}` is not a long"))?;
                    Long::permanent(&mut self.heap, &long).into()
                }
                Constant::String(codes) => {
                    let literal = self.literals.entry(codes.clone());
                    (*literal.or_insert_with(|| Vector::permanent(&mut self.heap, codes))).into()
                }
                &Constant::Function(id) => Closure { function: image.function_id(id), context: image.globals }.into(),
                &Constant::Library(name) => (image.library_value(names.find(image, name)?))
                    .ok_or_else(|| format!("`{}` is not a constant", image.program.names[name as usize]))?,
            });
        }
        let first_constant = image.constants.len() as u32;
        let mut code = Vec::with_capacity(function.code.len());
        for (pc, instruction) in function.code.iter().enumerate() {
            code.push(link(image, names, function, pc, first_constant)?);
            if let Some(reciprocal) = reciprocal_of_divisor(function, instruction) {
                code[pc].operands[3] = constant_operand(first_constant + constants.len() as u32)?;
                constants.push(Value::int(reciprocal as i64));
            }
        }
        if self.raw.warm_up == 0 {
            code.iter_mut().for_each(|code| code.ways = u16::MAX);
        }
        let code = Box::into_raw(code.into_boxed_slice());
        let callable = Callable {
            code: code.cast(),
            context_tag: TAG_OBJ | u64::from(FIRST_PROGRAM_BLOCK + function.context) << 32,
            frame_bytes: i64::from(function.registers) * i64::from(VALUE_BYTES),
            parameters: function.parameters,
            type_name: TypeName::from(function.kind) as u32,
            ..Callable::blank(image.function_id(id))
        };
        let feedback = Default::default();
        let loaded = Loaded {
            code,
            first_constant,
            feedback,
            has_run: false,
            samples: 0,
            liveness: Default::default(),
            handlers: Default::default(),
            roots: Default::default(),
        };
        self.image.largest_frame = self.image.largest_frame.max(function.registers as usize);
        self.image.constants.get_mut().extend(constants.into_iter().map(Value::words));
        self.image.callables.push(callable);
        self.image.functions.get_mut().push(loaded);
        Ok(())
    }
}

impl Callable {
    /// Its arity sends every call through the driver.
    fn blank(id: u32) -> Self {
        let null = std::ptr::null_mut::<u8>();
        let (code, native, subtypes) = (null.cast(), null.cast(), null);
        Self {
            code,
            native,
            enter: super::entries::call as *mut c_void,
            context_tag: 0,
            subtypes,
            first_subtype: 0,
            subtype_span: 0,
            arity: -1,
            frame_bytes: 0,
            calls: 0,
            id,
            parameters: 0,
            throwable: 0,
            least_arguments: 1,
            most_arguments: 0,
            is_variadic: 0,
            type_name: 0,
        }
    }

    /// Lets the interpreter call `function` by itself, unless only the driver can.
    pub(super) fn open_to_interpreter(&mut self, function: &Function) {
        if !function.is_abstract && function.kind != FunctionKind::Fiber {
            let rest = if function.variadic { MOST_ITEMS as u32 - 1 } else { 0 };
            (self.least_arguments, self.most_arguments) = (function.required, function.parameters + rest);
            self.is_variadic = function.variadic.into();
            self.arity = if function.variadic { -1 } else { function.parameters.into() };
        }
    }
}

fn jump_offset(from: usize, to: usize) -> i32 {
    (to as i32 - from as i32).wrapping_mul(size_of::<Code>() as i32)
}

#[inline]
fn constant_operand(index: u32) -> Result<i32, &'static str> {
    Ok((index as i32).checked_mul(VALUE_BYTES).ok_or("the program has too many constants")? | 1)
}

/// 2^64 over the divisor, rounded up, for a division by a constant that is small enough to gain by it.
#[inline]
fn reciprocal_of_divisor(function: &Function, instruction: &Instruction) -> Option<u64> {
    let is_division = matches!(instruction.opcode, Opcode::Div | Opcode::Rem);
    let Source::Constant(index) = is_division.then(|| Source::decode(instruction.operands[2]))? else { return None };
    let Constant::Int(divisor @ 2..=0xff_ffff) = function.constants[index as usize] else { return None };
    Some(u64::MAX / divisor as u64 + 1)
}

/// The global that the test of the `wait` at `pc` compares with a constant, if that is all it does.
fn watched_global(function: &Function, pc: usize) -> Option<u32> {
    let [_, load, test] = function.code.get(function.code[pc].target()? as usize..pc)? else { return None };
    let mut reads_others = false;
    test.for_each_read(|register| reads_others |= Some(register) != load.destination());
    let is_plain_test = test.target().is_some() && test.destination().is_none() && !reads_others;
    (load.opcode == Opcode::GetGlobal && is_plain_test).then_some(load.operands[1])
}

#[inline]
fn link(image: &Image, names: &mut Names, function: &Function, pc: usize, first_constant: u32) -> Result<Code, String> {
    let instruction @ Instruction { opcode, typed, operands: given, .. } = function.code[pc];
    let mut operands = given.map(|operand| operand as i32);
    for info in opcode.info().operands {
        let operand = given[info.place];
        operands[info.place] = match info.kind {
            OperandKind::In | OperandKind::String => match Source::decode(operand) {
                Source::Register(register) => register as i32 * VALUE_BYTES,
                Source::Constant(index) => constant_operand(first_constant + index)?,
            },
            OperandKind::Out
            | OperandKind::Scope
            | OperandKind::NewScope
            | OperandKind::Range
            | OperandKind::Window => operand as i32 * VALUE_BYTES,
            // A `loop` does nothing until it has native code, so jumps pass over it.
            OperandKind::Target => {
                jump_offset(pc, operand as usize + usize::from(function.code[operand as usize].opcode == Opcode::Loop))
            }
            OperandKind::Function => image.function_id(operand) as i32,
            OperandKind::Block => (FIRST_PROGRAM_BLOCK + operand) as i32,
            OperandKind::Library => names.operand(image, opcode, operand)?,
            _ => operand as i32,
        };
    }
    match opcode {
        Opcode::GetMember | Opcode::SetMember => operands[2] = NO_BLOCK,
        Opcode::GetParameter => operands[3] = NO_BLOCK,
        Opcode::Div | Opcode::Rem => operands[3] = 0,
        Opcode::Wait => operands[1] = watched_global(function, pc).map_or(0, |slot| slot as i32 + 1),
        Opcode::NewInstance => {
            let block = &image.program.blocks[given[1] as usize];
            if block.destroy.is_none() && block.slots.len() < 4096 {
                operands[3] |= (block.slots.len() as i32 + 1) << 16;
            }
        }
        _ => {}
    }
    // Which way a branch goes is worth recording even where its types are not.
    let records = instruction.target().is_some_and(|target| target as usize > pc);
    let handler = typed_handler(&instruction).filter(|_| !records).unwrap_or_else(|| general_handler(opcode));
    let seen = typed.map_or(0, |case| 1 << case);
    Ok(Code { handler, operands, opcode: opcode as u8, heat: 0, seen, results: 0, ways: 0 })
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: the loader made it from a box.
        drop(unsafe { Box::from_raw(self.code) });
    }
}

impl Image {
    /// Whether `value` is an instance of `class` or of a subclass.
    #[inline]
    pub fn is_instance(&mut self, value: Value, class: u32) -> bool {
        if self.callables[class as usize].subtypes.is_null() {
            self.tabulate_subtypes(class);
        }
        let Callable { subtypes, first_subtype, subtype_span, .. } = self.callables[class as usize];
        let place = ((value.tag >> 32) as u32).wrapping_sub(first_subtype);
        // SAFETY: the table has a bit for each place in its span.
        value.kind() == TAG_OBJ
            && place < subtype_span
            && unsafe { *subtypes.add(place as usize / 8) } >> (place % 8) & 1 == 1
    }

    /// The interpreter's form of a function. No reference is held while the interpreter runs.
    #[inline]
    pub(super) fn code(&self, function: FunctionId) -> &[Code] {
        // SAFETY: it lives as long as the image.
        unsafe { &*self.functions[function as usize].code }
    }

    #[inline]
    pub(super) fn code_mut(&mut self, function: FunctionId) -> &mut [Code] {
        // SAFETY: it lives as long as the image.
        unsafe { &mut *self.functions.get_mut()[function as usize].code }
    }

    /// A resolved operand: a run-time id, or the index of a builtin.
    pub fn linked_operand(&self, function: FunctionId, pc: u32, place: usize) -> u32 {
        self.code(function)[pc as usize].operands[place] as u32
    }

    /// What native code is linked to. None of it ever moves.
    pub fn callable_address(&self, id: u32) -> usize {
        &raw const self.callables[id as usize] as usize
    }

    /// The same, for a class whose instances are to be told from others.
    pub fn class_address(&mut self, id: u32) -> usize {
        self.is_instance(Value::NIL, id);
        self.callable_address(id)
    }

    pub fn global_address(&self, slot: u32) -> usize {
        self.globals.raw() as usize + size_of::<RawInstance>() + slot as usize * size_of::<Value>()
    }

    pub fn code_address(&self, function: FunctionId, pc: u32) -> usize {
        &raw const self.code(function)[pc as usize] as usize
    }

    /// Sends the `loop` at `pc`, and the jumps to it, to `entry` or back to the interpreter.
    pub(super) fn route_loop(&mut self, function: FunctionId, pc: u32, entry: *mut c_void) {
        let instructions = self.program.functions[function as usize].code.iter().enumerate();
        let jumps: Vec<(usize, usize)> = (instructions.filter(|jump| jump.1.target() == Some(pc)))
            .filter_map(|(from, jump)| Some((from, jump.target_place()?)))
            .collect();
        let code = self.code_mut(function);
        for (from, place) in jumps {
            code[from].operands[place] = jump_offset(from, pc as usize + usize::from(entry.is_null()));
        }
        let head = &mut code[pc as usize];
        head.operands[2] = pc as i32;
        // SAFETY: a constant of the interpreter; the operands have room for a pointer.
        unsafe {
            head.handler = if entry.is_null() { general_handler(Opcode::Loop) } else { dino_resume_handler };
            head.operands.as_mut_ptr().cast::<*mut c_void>().write_unaligned(entry);
        }
    }
}
