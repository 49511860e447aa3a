//! The calls that the interpreter does not make by itself, and those from native, C and Rust code.

#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use super::driver::{Base, Step, Stop};
use super::stack::Point;
use super::unwind::Resume;
use crate::bytecode::{FIRST_PARAMETER, FunctionId, FunctionKind, Opcode};
use crate::prelude::{Class, LibraryKind};
use crate::runtime::image::Callee;
use crate::runtime::image::Image;
use crate::runtime::layout::*;
use crate::runtime::unbranded::{Closure, Driver, Value};
use crate::runtime::{Result, Thrown};

/// The most frames of one fiber.
pub const MAX_CALL_DEPTH: i64 = 4_000_000;
/// What a run of the interpreter under native code takes of the C stack, in native frames.
const NESTED_RUN_COST: i64 = 4;
/// The C stack that a call from C code must have: enough for a full depth of native frames.
const CALLBACK_STACK: usize = 64 << 20;
const ARGUMENTS: usize = FIRST_PARAMETER as usize;

enum Begun {
    /// No frame was needed.
    Finished(Value),
    /// The frame is ready, and is the `Vm`'s.
    Started,
}

impl Driver {
    /// Runs the call instruction that the interpreter is at.
    pub(super) fn make_call(&mut self) -> Result<Step> {
        let (point, place) = (self.point(), self.place());
        let code = self.image.code(place.function)[place.pc as usize];
        let is_tail = code.opcode == Opcode::TailCall as u8;
        let [callee, window, count] = [0, 1, 2].map(|nth| code.operands[nth + usize::from(!is_tail)]);
        // SAFETY: it is an input of this frame's instruction.
        let callee = unsafe { self.operand(self.raw.frame, callee) };
        let (window, count) = (point.frame + window as usize / size_of::<Value>(), count as usize);
        if self.tier.is_some() {
            self.image.observe_callee(place.function, place.pc, callee);
        }
        let (frame, caller) =
            if is_tail { (point.frame, self.stack().calling_instruction(point.frame)) } else { (window, point.ip) };
        match self.begin_call(callee, window + ARGUMENTS, count, frame, caller, i64::from(!is_tail))? {
            Begun::Started => Ok(Step::Enter),
            Begun::Finished(result) if is_tail => Ok(self.return_step(result)),
            Begun::Finished(result) => self.deliver(result),
        }
    }

    /// Makes the first frame of a fiber that has room for the arguments.
    #[inline]
    pub(super) fn begin_first_call(&mut self, callee: Value, arguments: &[Value]) -> Result<Step> {
        let null = std::ptr::null_mut();
        // The longer way, now and then, shows the JIT the arguments.
        if self.raw.countdown.load(Relaxed) % 64 != 0 && self.begin_plain_call(callee, arguments, 0) {
            return Ok(Step::Enter);
        }
        // What needs no frame returns from this one, which never runs.
        let (main, context) = (self.image.program.main, self.image.globals);
        self.reserve_stack(self.image.program.functions[main as usize].registers as usize)?;
        let closure = Closure { function: self.image.function_id(main), context };
        self.raw.running_mut().stack.fill_frame(&self.image, 0, null, closure, arguments);
        self.go_to(Point { frame: 0, ip: self.image.callable(main).code });
        Ok(match self.begin_call(callee, ARGUMENTS, arguments.len(), 0, null, 0)? {
            Begun::Started => Step::Enter,
            Begun::Finished(result) => self.return_step(result),
        })
    }

    pub(super) fn return_step(&mut self, result: Value) -> Step {
        self.raw.result = result;
        Step::Return
    }

    /// Gives the instruction that the interpreter is at its result.
    pub(super) fn deliver(&mut self, result: Value) -> Result<Step> {
        let (point, place) = (self.point(), self.place());
        let instruction = self.image.program.functions[place.function as usize].code[place.pc as usize];
        self.image.code_mut(place.function)[place.pc as usize].results |= 1 << (result.tag & 15);
        if result.is_unassigned() && instruction.opcode == Opcode::Call {
            return Err(self.no_result());
        }
        if let Some(register) = instruction.destination() {
            self.stack().set(point.frame + register as usize, result);
        }
        self.raw.ip = point.ip.wrapping_add(1);
        Ok(Step::Run)
    }

    /// The `count` arguments are on the stack from `first`. A frame, if one is needed, goes at `frame`, which is no
    /// higher than their window, and takes `depth` from the calls that are left.
    fn begin_call(
        &mut self,
        callee: Value,
        first: usize,
        count: usize,
        frame: usize,
        caller: *mut Code,
        depth: i64,
    ) -> Result<Begun> {
        let closure = callee.as_closure();
        let closure = closure
            .ok_or_else(|| self.refuse(Class::Callop, "only a function or a class can be called, not", callee))?;
        // SAFETY: they are on the stack, which no builtin moves.
        let given = unsafe { std::slice::from_raw_parts(self.stack().at(first), count) };
        let id = match self.image.callee(closure.function) {
            Callee::Class(class) => return self.construct(class, given).map(Begun::Finished),
            Callee::Builtin(index) => return self.call_builtin(index, given).map(Begun::Finished),
            Callee::Program(id) => id,
        };
        let mut arguments = std::mem::take(&mut self.control.arguments);
        let begun = self.adjust_arguments(id, given, &mut arguments).and_then(|()| {
            if self.image.program.functions[id as usize].kind == FunctionKind::Fiber {
                return self.spawn(closure, id, &arguments).map(Begun::Finished);
            }
            if self.raw.depth_left < depth {
                return Err(self.too_deep());
            }
            self.reserve_stack(frame + self.image.program.functions[id as usize].registers as usize)?;
            self.raw.depth_left -= depth;
            self.raw.running_mut().stack.fill_frame(&self.image, frame, caller, closure, &arguments);
            let ip = self.image.callable(id).code;
            self.go_to(Point { frame, ip });
            Ok(Begun::Started)
        });
        self.control.arguments = arguments;
        begun
    }

    fn too_deep(&mut self) -> Thrown {
        self.raise(Class::Enomem, format_args!("calls are nested more than {MAX_CALL_DEPTH} deep"))
    }

    fn construct(&mut self, class: Class, arguments: &[Value]) -> Result<Value> {
        let wanted = usize::from(class.has_message());
        if class == Class::File {
            return Err(self.raise(Class::Callop, "a file is made by `open` or `popen`"));
        }
        if arguments.len() > wanted {
            return Err(self.bad_argument_count(class.info().name, 0, wanted, arguments.len()));
        }
        Ok(self.new_standard_instance(class, arguments.first().copied().into()).into())
    }

    /// Makes `adjusted` hold a value for each parameter.
    fn adjust_arguments(&mut self, id: FunctionId, given: &[Value], adjusted: &mut Vec<Value>) -> Result<()> {
        let function = &self.image.program.functions[id as usize];
        let (least, variadic) = (function.required as usize, function.variadic);
        let named = function.parameters as usize - usize::from(variadic);
        let most = if variadic { usize::MAX } else { named };
        if function.is_abstract || given.len() < least || given.len() > most {
            let name = if function.name.is_empty() { "the function".to_owned() } else { function.name.clone() };
            return Err(match function.is_abstract {
                true => self.raise(Class::Abstrcall, format_args!("`{name}` is declared but not defined")),
                false => self.bad_argument_count(&name, least, most, given.len()),
            });
        }
        adjusted.clear();
        adjusted.extend(given.iter().take(named));
        adjusted.resize(named, Value::UNASSIGNED);
        if variadic {
            adjusted.push(self.vector_of(given.get(named..).unwrap_or_default())?.into());
        }
        if self.tier.is_some() {
            self.image.observe_arguments(id, adjusted);
        }
        self.prepare_to_run(id)
    }

    /// Until this has run for a function, every call of it comes to the driver.
    pub(super) fn prepare_to_run(&mut self, id: FunctionId) -> Result<()> {
        if std::mem::replace(&mut self.image.functions.get_mut()[id as usize].has_run, true) {
            return Ok(());
        }
        let callable = self.image.function_id(id) as usize;
        let Image { callables, program, .. } = &mut self.image;
        callables[callable].open_to_interpreter(&program.functions[id as usize]);
        self.tell_tier(|tier, vm| tier.on_first_call(vm, id))
    }

    /// Makes the frame of a call that needs no adjustment, as the interpreter does. Tells whether it is such a call.
    #[inline(always)]
    fn begin_plain_call(&mut self, callee: Value, arguments: &[Value], frame: usize) -> bool {
        let Some(closure) = callee.as_closure() else { return false };
        let Callable { arity, frame_bytes, code, .. } = self.image.callables[closure.function as usize];
        let is_plain = arity == arguments.len() as i64
            && self.raw.depth_left >= 0
            && self.stack().at(frame + frame_bytes as usize / size_of::<Value>()) <= self.raw.stack_end;
        if is_plain {
            self.raw.running_mut().stack.fill_frame(&self.image, frame, std::ptr::null_mut(), closure, arguments);
            self.go_to(Point { frame, ip: code });
        }
        is_plain
    }

    /// Runs a call in frames above the present one, which stays as it is.
    #[inline(always)]
    fn call_above(&mut self, callee: Value, arguments: &[Value], base: Base) -> Stop {
        let point = self.point();
        let frame = point.frame + self.stack().callable(point.frame).frame_bytes as usize / size_of::<Value>();
        // The longer way shows the JIT the arguments of the first calls.
        let is_known = |id: u32| self.image.functions.get(id as usize).is_some_and(|it| it.feedback.calls >= 200);
        let function = callee.as_closure().and_then(|it| it.function.checked_sub(self.image.function_id(0)));
        if (base == Base::Host || function.is_some_and(is_known)) && self.begin_plain_call(callee, arguments, frame) {
            let stop = self.drive(Step::Enter, base);
            self.go_to(point);
            return stop;
        }
        self.call_above_slowly(callee, arguments, base, frame)
    }

    #[inline(never)]
    fn call_above_slowly(&mut self, callee: Value, arguments: &[Value], base: Base, frame: usize) -> Stop {
        let point = self.point();
        // The arguments may be on the stack, which is about to move.
        let is_roomy = self.stack().at(frame + ARGUMENTS + arguments.len()) <= self.raw.stack_end;
        let copied = (!is_roomy).then(|| arguments.to_vec());
        let begun = self.reserve_stack(frame + ARGUMENTS + arguments.len()).and_then(|()| {
            for (index, &argument) in copied.as_deref().unwrap_or(arguments).iter().enumerate() {
                self.stack().set(frame + ARGUMENTS + index, argument);
            }
            self.begin_call(callee, frame + ARGUMENTS, arguments.len(), frame, std::ptr::null_mut(), 0)
        });
        let stop = match begun {
            Ok(Begun::Started) => self.drive(Step::Enter, base),
            Ok(Begun::Finished(result)) => {
                self.raw.result = result;
                Stop::Returned
            }
            Err(Thrown) => Stop::Threw,
        };
        self.go_to(point);
        stop
    }

    /// Gives a value or a status.
    #[inline(never)]
    pub(in crate::runtime) fn call_from_native(&mut self, budget: i64, callee: Value, arguments: &[Value]) -> Value {
        let depth_left = std::mem::replace(&mut self.raw.depth_left, (budget - NESTED_RUN_COST).max(0));
        self.control.native_runs += 1;
        let stop = self.call_above(callee, arguments, Base::Native);
        self.control.native_runs -= 1;
        self.raw.depth_left = depth_left;
        match stop {
            Stop::Returned if self.suspends(callee) => {
                let result = self.take_result();
                self.unwind_with(Resume::Deliver(result))
            }
            Stop::Returned => self.take_result(),
            Stop::Threw => self.status_of_error(),
            Stop::Unwinding | Stop::Exited => Value::UNWIND,
        }
    }

    #[inline]
    fn suspends(&self, callee: Value) -> bool {
        let Some(Callee::Builtin(index)) = callee.as_closure().map(|closure| self.image.callee(closure.function))
        else {
            return false;
        };
        matches!(self.image.builtins[index as usize].info.kind, LibraryKind::Function(signature) if signature.suspends)
    }

    pub(in crate::runtime) fn call_extern_from_interpreter(
        &mut self,
        index: u32,
        arguments: &[Value],
    ) -> Result<Value> {
        let outer = std::mem::replace(&mut self.control.interpreter_called_c, true);
        let result = (self.foreign.hooks.call)(self, index, arguments);
        self.control.interpreter_called_c = outer;
        result
    }

    /// Where the program has called the C code that is running, unless native code did.
    pub fn interpreted_c_call(&self) -> Option<crate::bytecode::Position> {
        let function = |place: &super::Place| &self.image.program.functions[place.function as usize];
        let place = self
            .control
            .interpreter_called_c
            .then(|| self.call_stack().find(|place| !function(place).in_library))??;
        Some(function(&place).code[place.pc as usize].position)
    }

    /// Calls a Dino function for C code that the program has called. No other fiber runs meanwhile. It may collect:
    /// afterwards only the result, and what was kept, are still good.
    pub fn call(&mut self, callee: Value, arguments: &[Value]) -> Result<Value> {
        self.foreign.has_called_back = true;
        // The collector cannot see into native frames, and C frames cannot be unwound.
        let pins = !self.control.interpreter_called_c || self.control.native_runs > 0;
        self.control.pinned += u32::from(pins);
        let result = self.call_for_host(callee, arguments);
        self.control.pinned -= u32::from(pins);
        result
    }

    /// The interpreter is at an instruction that has yet to finish, unless the heap is pinned.
    pub(super) fn call_for_host(&mut self, callee: Value, arguments: &[Value]) -> Result<Value> {
        let left = self.stack_floor.map(|floor| (psm::stack_pointer() as usize).saturating_sub(floor));
        if left.or_else(stacker::remaining_stack).is_some_and(|left| left < CALLBACK_STACK) {
            return Err(self.raise(Class::Enomem, "calls between C and Dino are nested too deep"));
        }
        let (point, depth_left) = (self.point(), self.raw.depth_left);
        let called_c = std::mem::take(&mut self.control.interpreter_called_c);
        let is_visible = self.control.pinned == 0;
        self.stack().paused.extend(is_visible.then_some(point));
        let could_leave = std::mem::take(&mut self.control.may_leave_fiber);
        let stop = self.call_above(callee, arguments, Base::Host);
        self.control.may_leave_fiber = could_leave;
        if is_visible {
            self.stack().paused.pop();
        }
        (self.raw.depth_left, self.control.interpreter_called_c) = (depth_left, called_c);
        if self.heap.collection_wanted || self.control.exit_status.is_some() {
            self.request_safepoint();
        }
        match stop {
            Stop::Returned => Ok(self.take_result()),
            Stop::Threw => Err(Thrown),
            Stop::Unwinding | Stop::Exited => Err(self.raise(Class::Internal, "the program is exiting")),
        }
    }
}

impl super::stack::Stack {
    /// The stack has room for the frame.
    #[inline(always)]
    pub(super) fn fill_frame(
        &mut self,
        image: &Image,
        frame: usize,
        caller: *mut Code,
        closure: Closure,
        arguments: &[Value],
    ) {
        self.link(frame, caller, &image.callables[closure.function as usize]);
        self.set(frame + 1, closure.context.into());
        for (index, &argument) in arguments.iter().enumerate() {
            self.set(frame + ARGUMENTS + index, argument);
        }
    }
}
