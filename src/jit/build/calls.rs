//! Calls. One that is not inlined goes through the callee's `Callable`, so it depends on none of the callee's code.

use super::Builder;
use super::speculation::Fallback;
use crate::bytecode::{FIRST_PARAMETER, FunctionId, FunctionKind, Instruction, Opcode};
use crate::jit::ir::{Const, End, Op, Primitive, Shape, Type, Val, function_tag, instance_tag};
use crate::jit::snapshot::{Header, Root, Symbol};
use crate::prelude::LibraryKind;
use crate::runtime::site::Reason;

/// The most elements of a vector that native code builds itself.
pub const MOST_ITEMS: usize = crate::runtime::layout::MOST_ITEMS as usize;
/// A call that has reached more functions than this tests for none of them.
pub const MOST_TESTED: usize = 4;
/// How often a call must have run for its callees to be worth compiling along with it.
const BUSY_RUNS: u8 = 100;

impl Builder<'_> {
    /// The function of the program with a run-time id, if native code can start it with `count` arguments.
    fn plain_callee(&self, id: u32, count: usize) -> Option<(FunctionId, Header)> {
        let header = self.reader.header(id).filter(|it| !it.is_abstract && it.kind != FunctionKind::Fiber)?;
        let most = header.parameters as usize + if header.variadic { MOST_ITEMS - 1 } else { 0 };
        self.reader
            .function_with_id(id)
            .zip(Some(header))
            .filter(|_| (header.required as usize..=most).contains(&count))
    }

    pub(super) fn new_vector(&mut self, items: &[Val]) -> Val {
        self.emit(Op::New(Shape::Vector(None)), items, Type::VECTOR)
    }

    /// A value for each parameter.
    fn adjust_arguments(&mut self, header: Header, arguments: &[Val]) -> Vec<Val> {
        let (named, mut parameters) = (header.parameters as usize - usize::from(header.variadic), arguments.to_vec());
        parameters.resize(named, self.graph.bare(Type::UNASSIGNED));
        parameters.extend(header.variadic.then(|| self.new_vector(arguments.get(named..).unwrap_or_default())));
        parameters
    }

    pub(super) fn call(&mut self, instruction: &Instruction) {
        let callee = self.source(instruction.operands[usize::from(instruction.opcode != Opcode::TailCall)]);
        let (window, count) = instruction.window().unwrap_or_default();
        let arguments = self.registers(window + FIRST_PARAMETER, count);
        if self.ty(callee).is_exact() {
            return self.call_one(instruction, callee, &arguments, false);
        }
        let targets = self.reader.targets(self.function(), self.pc());
        let is_worth_a_test = |&&id: &&u32| {
            let Some(function) = self.reader.function_with_id(id) else { return false };
            let (code, _) = self.reader.glance(function);
            let is_special = function == self.order.root.function || code.variadic || code.parameters != count;
            (is_special || self.should_inline(function, targets.len() > 1))
                && self.plain_callee(id, count as usize).is_some()
        };
        let is_few = targets.len() <= MOST_TESTED && !self.order.is_generic;
        let tested: Vec<u32> = targets.iter().filter(|_| is_few).filter(is_worth_a_test).copied().collect();
        let has_others = self.wants_slow_path() || tested.len() < targets.len().max(1);
        self.choose(tested.len() + usize::from(has_others), |this, arm, fallback| match tested.get(arm) {
            Some(&id) => {
                let callee = this.check(callee, Type::of(function_tag(id)), fallback);
                this.call_one(instruction, callee, &arguments, targets.len() > 1);
            }
            None => {
                targets.iter().filter(|id| !tested.contains(id)).for_each(|&id| this.note_callee(id));
                this.call_through(instruction, Primitive::CallValue, &[&[callee], &arguments[..]].concat());
            }
        });
    }

    fn note_callee(&mut self, id: u32) {
        let is_busy = self.record().runs >= BUSY_RUNS;
        self.callees.called.extend(self.reader.function_with_id(id).filter(|_| is_busy));
    }

    /// The callee's type is exact.
    fn call_one(&mut self, instruction: &Instruction, callee: Val, arguments: &[Val], is_one_of_many: bool) {
        let id = self.ty(callee).function();
        let Some((function, header)) = id.and_then(|id| self.plain_callee(id, arguments.len())) else {
            return self.call_through(instruction, Primitive::CallValue, &[&[callee], arguments].concat());
        };
        let parameters = self.adjust_arguments(header, arguments);
        let context = self.context_of(callee, Type::of(instance_tag(header.context)));
        let is_own = self.order.root == Root::whole(function);
        let restart =
            self.restart.filter(|_| is_own && instruction.opcode == Opcode::TailCall && self.frames.len() == 1);
        if let Some(start) = restart {
            self.end_block(End::Jump(start, [&[context], &parameters[..]].concat()));
        } else if self.should_inline(function, is_one_of_many) {
            self.inline(instruction, function, context, &parameters);
        } else if let Some(types) = self.unboxed_if_fit(&parameters).filter(|_| is_own) {
            // From an earlier checkpoint the interpreter might not come to this very call, and so not see its arguments.
            let mut fallback = Fallback::Exit(self.checkpoint(Reason::Callee));
            let mut args: Vec<Val> = (self.ty(context) != Type::TOP_LEVEL).then_some(context).into_iter().collect();
            args.extend(
                parameters
                    .iter()
                    .zip(types)
                    .map(|(&value, ty)| self.check(value, ty, &mut fallback))
                    .collect::<Vec<_>>(),
            );
            self.call_through(instruction, Primitive::CallSelf, &args);
        } else {
            let id = self.reader.function_id(function);
            let callable = self.graph.constant(Const::Symbol(Symbol::Function(id)), Type::WORD);
            self.note_callee(id);
            self.call_through(instruction, Primitive::CallKnown, &[&[callable, context], &parameters[..]].concat());
        }
    }

    fn unboxed_if_fit(&self, parameters: &[Val]) -> Option<Vec<Type>> {
        self.unboxed
            .clone()
            .filter(|types| types.iter().zip(parameters).all(|(ty, &value)| ty.overlaps(self.ty(value))))
    }

    fn call_through(&mut self, instruction: &Instruction, primitive: Primitive, args: &[Val]) {
        self.top().is_gone = instruction.opcode == Opcode::TailCall;
        let remaining = self.frames.iter().filter(|frame| !frame.is_gone).count();
        let depth = self.graph.word(remaining.max(1) as u32);
        let outcome = self.primitive(primitive, &[&[depth], args].concat(), Type::OUTCOME);
        if remaining == 0 {
            return self.end_block(End::Return(outcome));
        }
        let result = self.accept(outcome);
        self.take_result(instruction, result);
    }

    pub(super) fn take_result(&mut self, instruction: &Instruction, result: Val) {
        match instruction.destination() {
            Some(register) => self.set_register(register, result),
            None => self.return_value(result),
        }
    }

    pub(super) fn call_builtin(&mut self, instruction: &Instruction) {
        let primitive = match self.reader.builtin(self.function(), self.pc()) {
            Some(LibraryKind::Function(signature)) if signature.suspends => return self.hand_over(self.pc()),
            Some(LibraryKind::Function(signature)) if !signature.mutates => Primitive::CallBuiltin,
            _ => Primitive::CallMutatingBuiltin,
        };
        self.call_outside(instruction, primitive, Type::OUTCOME);
    }

    pub(super) fn call_outside(&mut self, instruction: &Instruction, primitive: Primitive, ty: Type) {
        let mut args = vec![self.operand(1)];
        args.extend(self.registers(instruction.operands[2], instruction.operands[3]));
        let outcome = self.primitive(primitive, &args, ty);
        self.finish_in_runtime(instruction, outcome);
    }
}
