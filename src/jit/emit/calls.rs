//! Calls and returns. A known callee is inlined if it is small, and called directly if it is in the unit.

use std::collections::BTreeMap;

use super::exits::Ending;
use super::state::{CONTEXT, Frame, Harm};
use super::values::{Val, c_type, detail, function_tag, has_payload, kind};
use super::{Activation, Emitter};
use crate::bytecode::{CONTEXT_REGISTER, FIRST_PARAMETER, FunctionId, FunctionKind, Hint, Instruction, Opcode};
use crate::jit::signature::Signature;
use crate::prelude::LibraryKind;
use crate::runtime::image::Callee;
use crate::runtime::layout::*;
use crate::runtime::site::Reason;

/// Sizes are counts of instructions that have run.
const INLINE_SIZE: usize = 48;
const TINY_SIZE: usize = 10;
const RECURSIVE_SIZE: usize = 16;
const HINTED_SIZE: usize = 200;
/// Past this size, a function takes in only tiny ones.
const GROWTH_LIMIT: usize = 500;
const MOST_ARGUMENTS: u32 = 100;
const DEEPEST_INLINING: usize = 8;
/// The register that an inlined function's result passes through. No frame uses it.
const RESULT: u32 = 0;

impl Emitter<'_> {
    /// The program's function with a run-time id, if native code can start it with `count` arguments.
    fn plain_callee(&self, id: u32, count: usize) -> Option<FunctionId> {
        let Callee::Program(callee) = self.image.callee(id) else { return None };
        let function = &self.image.program.functions[callee as usize];
        let most = if function.variadic { MOST_ARGUMENTS } else { function.parameters };
        let is_plain = !function.is_abstract && function.kind != FunctionKind::Fiber;
        (is_plain && (function.required..=most).contains(&(count as u32))).then_some(callee)
    }

    /// A value for each parameter of `callee`.
    fn adjust_arguments(&mut self, callee: FunctionId, arguments: &[Val]) -> Vec<Val> {
        let function = &self.image.program.functions[callee as usize];
        let (named, mut parameters) =
            (function.parameters as usize - usize::from(function.variadic), arguments.to_vec());
        parameters.resize(named, self.variable(Some(TAG_UNDEF)));
        parameters.extend(function.variadic.then(|| self.pack_arguments(arguments.get(named..).unwrap_or_default())));
        parameters
    }

    fn should_inline(&mut self, callee: FunctionId, is_one_of_many: bool) -> bool {
        let function = &self.image.program.functions[callee as usize];
        let depth = self.state.frames.iter().filter(|frame| frame.function == callee).count();
        let size = self.analyses.warm_size(callee);
        let limit = match function.hint {
            _ if self.size > GROWTH_LIMIT * 2 || depth > 1 => 0,
            _ if self.size > GROWTH_LIMIT || is_one_of_many => TINY_SIZE,
            _ if depth == 1 => RECURSIVE_SIZE,
            Hint::Inline => HINTED_SIZE,
            _ if self.record().runs < 20 && function.kind != FunctionKind::Class => TINY_SIZE,
            _ => INLINE_SIZE,
        };
        let is_straight = |this: &mut Self| {
            // The loop of a `wait` repeats only in the interpreter.
            let repeats = |(pc, jump): (u32, &Instruction)| {
                jump.opcode != Opcode::Wait && jump.target().is_some_and(|target| target <= pc)
            };
            this.analyses.outline(callee).is_structured
                && !(0..).zip(&function.code).any(repeats)
                && !this.analyses.repeats_itself(callee)
        };
        !self.is_generic
            && (1..=limit).contains(&size)
            && function.code.len() <= 4 * HINTED_SIZE
            && self.state.frames.len() <= DEEPEST_INLINING
            && !self.lessons.is_exhausted(callee)
            && is_straight(self)
    }

    /// Tells whether the next instruction can be reached.
    pub(super) fn call(&mut self, instruction: &Instruction) -> bool {
        let callee = self.source(instruction.operands[usize::from(instruction.opcode != Opcode::TailCall)]);
        let (window, count) = instruction.window().unwrap_or_default();
        let arguments = self.registers(window + FIRST_PARAMETER, count);
        if self.record().runs == 0 && !self.is_generic {
            self.leave_at(self.pc(), Reason::Unreached);
            return false;
        }
        if self.tag(callee).is_some() {
            return self.call_one(instruction, callee, &arguments, false);
        }
        let targets = self.image.targets(self.function_id(), self.pc());
        let known: Vec<u32> = targets
            .iter()
            .map(|target| target.id)
            .filter(|&id| self.plain_callee(id, arguments.len()).is_some())
            .collect();
        let has_others = self.wants_slow_path() || known.len() < targets.len() || known.is_empty();
        let arms = known.len() + usize::from(has_others);
        let mut edges = Vec::new();
        for arm in 0..arms {
            let next = (arm + 1 < arms).then(|| (self.new_label("other"), self.state.clone()));
            self.choices += u32::from(arms > 1);
            if let Some(&id) = known.get(arm) {
                let fail = next.as_ref().map_or_else(|| self.guard(), |next| next.0);
                self.require_tag(callee, function_tag(id), fail);
            }
            let goes_on = self.call_one(instruction, callee, &arguments, arms > 3);
            self.choices -= u32::from(arms > 1);
            edges.extend(goes_on.then(|| self.edge()));
            if let Some((label, before)) = next {
                self.state = before;
                self.place(label);
            }
        }
        self.join_after(edges)
    }

    fn call_one(&mut self, instruction: &Instruction, callee: Val, arguments: &[Val], is_one_of_many: bool) -> bool {
        let known = self
            .tag(callee)
            .filter(|&tag| kind(tag) == TAG_FUN)
            .and_then(|tag| self.plain_callee(detail(tag), arguments.len()));
        let is_tail = instruction.opcode == Opcode::TailCall;
        let (mut direct, mut adjusted) = (None, None);
        if let Some(function) = known {
            let parameters = self.adjust_arguments(function, arguments);
            let context = self.field(callee, CONTEXT);
            let is_repeat = is_tail && self.state.frames.len() == 1 && self.root.is_whole(function);
            if !is_repeat && self.should_inline(function, is_one_of_many) {
                return self.inline(instruction, function, context, &parameters);
            }
            let signature = if is_repeat {
                Some(self.signature.clone())
            } else {
                self.callees.admit(function, self.analyses, self.lessons)
            };
            if let Some((signature, values)) = signature
                .and_then(|signature| Some((signature.clone(), self.conform(&signature, context, &parameters)?)))
            {
                if is_repeat {
                    return self.repeat_function(&signature, values);
                }
                direct = Some((signature, values));
            }
            adjusted = Some((self.image.function_id(function), context, parameters));
        }
        self.state.top().is_gone = is_tail;
        let budget = format!("budget - {}", self.state.frames.iter().filter(|frame| !frame.is_gone).count().max(1));
        let call = match (direct, adjusted) {
            (Some((signature, values)), _) => signature.call(&budget, &values, "-1"),
            (None, Some((id, context, parameters))) if parameters != arguments => {
                let (context, parameters) = (self.payload(context, TAG_OBJ), self.array(&parameters));
                let parameters = parameters.rsplit_once(", ").unwrap_or_default().0;
                let otherwise = format!("rt_call(vm, {budget}, {}, {})", self.boxed(callee), self.array(arguments));
                format!("call_known({id}, {budget}, {context}, ({parameters}), {otherwise})")
            }
            _ => format!("call_value(vm, {budget}, {}, {})", self.boxed(callee), self.array(arguments)),
        };
        if self.state.frames.iter().all(|frame| frame.is_gone) {
            emit!(self, "return {call};");
            return false;
        }
        let outcome = self.define(None, &call);
        self.effect(Harm::Anything);
        let result = self.accept(outcome, Ending::MayUnwind);
        self.take_result(instruction, result)
    }

    fn take_result(&mut self, instruction: &Instruction, result: Val) -> bool {
        match instruction.destination() {
            Some(register) => self.set_register(register, result),
            None => self.return_value(result),
        }
        instruction.destination().is_some()
    }

    /// The C for each of the signature's variables, after guards; `None` if an argument is surely of another type.
    fn conform(&mut self, signature: &Signature, context: Val, parameters: &[Val]) -> Option<Vec<String>> {
        let wanted = || parameters.iter().copied().zip(signature.parameters.iter().copied());
        if wanted().any(|(value, tag)| tag.zip(self.tag(value)).is_some_and(|(wanted, known)| wanted != known)) {
            return None;
        }
        // From an earlier exit the interpreter might not come to this very call, and so not learn its arguments.
        let fail = self.exit_here(Reason::Guard);
        for (value, tag) in wanted() {
            if let Some(tag) = tag.filter(|&tag| self.tag(value) != Some(tag)) {
                self.require_tag(value, tag, fail);
            }
        }
        let mut values: Vec<String> =
            signature.takes_context().then(|| self.payload(context, TAG_OBJ)).into_iter().collect();
        values.extend(
            wanted().filter(|(_, tag)| tag.is_none_or(has_payload)).map(|(value, tag)| self.converted(value, tag)),
        );
        Some(values)
    }

    /// A tail call of the function itself is a jump to its start.
    fn repeat_function(&mut self, signature: &Signature, values: Vec<String>) -> bool {
        let moves: Vec<_> = signature.variables().zip(values).map(|((name, tag), c)| (c_type(tag), name, c)).collect();
        self.assign_at_once(&moves);
        self.go_to(self.start);
        false
    }

    fn inline(&mut self, instruction: &Instruction, function: FunctionId, context: Val, parameters: &[Val]) -> bool {
        let live = self.live_during(self.pc());
        self.state.keep_live(&live);
        self.state.top().is_gone = instruction.opcode == Opcode::TailCall;
        let mut registers: BTreeMap<u32, Val> = (FIRST_PARAMETER..).zip(parameters.iter().copied()).collect();
        registers.insert(CONTEXT_REGISTER, context);
        self.state.frames.push(Frame { function, pc: 0, registers, is_gone: false });
        self.inlined.insert(function);

        self.activations.push(Activation::default());
        self.walk(0..=self.function().code.len() as u32 - 1);
        let returns = self.activations.pop().map(|activation| activation.returns).unwrap_or_default();
        let mut kept = (*live).clone();
        kept.insert(RESULT);
        if !self.join(returns, &kept) {
            // The state is that of some path that has ended; the callers still look at their own frames.
            self.state.frames.truncate(self.activations.len());
            return false;
        }
        self.quote_source(instruction.position);
        let result = self.register(RESULT);
        self.state.top().registers.remove(&RESULT);
        let result = if instruction.opcode == Opcode::TailCall { result } else { self.accept(result, Ending::Surely) };
        self.take_result(instruction, result)
    }

    pub(super) fn return_value(&mut self, result: Val) {
        if self.state.frames.iter().rev().skip(1).all(|frame| frame.is_gone) {
            let boxed = self.boxed(result);
            return emit!(self, "return {boxed};");
        }
        let frame = self.state.frames.pop();
        self.set_register(RESULT, result);
        let edge = self.edge();
        if let Some(activation) = self.activations.last_mut() {
            activation.returns.push(edge);
        }
        self.state.frames.extend(frame);
    }

    pub(super) fn call_builtin(&mut self, instruction: &Instruction) -> bool {
        let builtin = self.linked(1);
        let (name, kind) =
            self.image.builtins.get(builtin as usize).map(|builtin| (builtin.info.name, builtin.info.kind)).unzip();
        let signature = match kind {
            Some(LibraryKind::Function(signature)) if !signature.suspends => signature,
            _ => return self.hand_over(),
        };
        let arguments = self.registers(instruction.operands[2], instruction.operands[3]);
        let call =
            format!("rt_call_builtin(vm, {builtin} /* {} */, {})", name.unwrap_or_default(), self.array(&arguments));
        if signature.mutates {
            self.state.fields.retain(|&(base, slot), _| slot == CONTEXT || base == super::values::GLOBALS);
        }
        self.runtime_call(instruction, &call, if signature.mutates { Harm::Reshapes } else { Harm::None })
    }

    /// C code that calls back needs the collector, which cannot run under native frames. So native code makes only
    /// the calls that the interpreter has made without that.
    pub(super) fn call_extern(&mut self, instruction: &Instruction) -> bool {
        if self.foreign.has_called_back || self.record().runs == 0 {
            return self.hand_over();
        }
        let [_, function, first, count] = instruction.operands;
        let arguments = self.registers(first, count);
        let call = format!("call_c(vm, {function}, {})", self.array(&arguments));
        let is_typed =
            matches!(self.image.program.externs[function as usize].kind, crate::bytecode::ExternKind::Typed { .. });
        let may_call_back = !is_typed || self.foreign.direct[function as usize].is_none();
        self.runtime_call(instruction, &call, if may_call_back { Harm::Anything } else { Harm::None })
    }

    pub(super) fn hand_over(&mut self) -> bool {
        self.leave_at(self.pc(), Reason::Handover);
        false
    }
}
