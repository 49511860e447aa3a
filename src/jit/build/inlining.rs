//! Which calls are inlined.
//!
//! A callee is judged by its size after its own callees are inlined, and each root has an allowance in proportion to
//! its own size. So the C of a whole program is in proportion to its bytecode.

use super::Builder;
use super::frames::Frame;
use crate::bytecode::{CONTEXT_REGISTER, FIRST_PARAMETER, FunctionId, FunctionKind, Hint, Instruction, Opcode};
use crate::jit::ir::{End, Val};
use crate::jit::snapshot::{Reader, Root};

/// Sizes are counts of instructions that have run. A call that stays takes as much C as so many.
const CALL_SIZE: usize = 6;
const TINY_SIZE: usize = 10;
/// For one of several callees of a call.
const ARM_SIZE: usize = 16;
const RECURSIVE_SIZE: usize = 28;
/// For a function that asks for it, or that blocks: only inlined can it do that without unwinding.
const URGENT_SIZE: usize = 200;
/// The longest function that is looked at, cold code and all.
const LONGEST: usize = 800;
const DEEPEST: usize = 8;
const DEEPEST_RECURSION: usize = 2;
/// How often a call must have run for more than a tiny callee to be inlined.
const WARM_RUNS: u8 = 20;
/// The register that an inlined function's result passes through. No frame uses it.
const RESULT: u32 = 0;

/// How much a root is worth.
#[derive(Clone, Copy, Debug)]
pub struct Inlining {
    /// The size of all that is inlined into it, beyond as much as it has itself.
    allowance: usize,
    largest_callee: usize,
}

impl Inlining {
    pub const NONE: Self = Self { allowance: 0, largest_callee: 0 };
    /// Only what is hardly more C than a call.
    pub const SPARING: Self = Self { allowance: 20, largest_callee: TINY_SIZE };

    /// For a root with this share of the program's time.
    pub fn generous(share: f64) -> Self {
        Self {
            allowance: 30 + (share.min(0.4) * 1000.0) as usize,
            largest_callee: 20 + (share.min(0.4) * 200.0) as usize,
        }
    }

    pub(super) fn is_generous(self) -> bool {
        self.allowance > Self::SPARING.allowance
    }

    pub(super) fn allowance(self, own_size: usize) -> isize {
        (if self.allowance == 0 { 0 } else { self.allowance + own_size.min(200) }) as isize
    }
}

/// The size of `function` with its own small callees inlined, or some number above `limit`.
fn inlined_size(reader: &Reader, function: FunctionId, limit: usize, depth: usize) -> usize {
    let (code, _) = reader.glance(function);
    if code.code.len() > LONGEST {
        return limit + 1;
    }
    let mut size = reader.warm_size(Root::whole(function));
    for (pc, _) in (0..).zip(&code.code).filter(|(_, call)| call.window().is_some()) {
        size += match *reader.targets(function, pc) {
            _ if size > limit => break,
            [] => 0,
            [only] if depth < DEEPEST / 2 => {
                let callee = reader.function_with_id(only).filter(|&callee| callee != function);
                let size = callee.map(|callee| inlined_size(reader, callee, TINY_SIZE, depth + 1));
                size.filter(|&size| size <= TINY_SIZE).unwrap_or(CALL_SIZE)
            }
            _ => CALL_SIZE,
        };
    }
    size
}

impl Builder<'_> {
    pub(super) fn should_inline(&self, callee: FunctionId, is_one_of_many: bool) -> bool {
        let (function, outline) = self.reader.glance(callee);
        let recursion = self.frames.iter().filter(|frame| frame.function == callee).count();
        let largest = self.order.inlining.largest_callee;
        let limit = match function.hint {
            _ if recursion > DEEPEST_RECURSION => 0,
            _ if recursion > 0 => RECURSIVE_SIZE.min(largest / 2),
            _ if self.order.root.head.is_some() && self.reader.has_done(callee, Opcode::Wait) => URGENT_SIZE,
            _ if is_one_of_many => ARM_SIZE.min(largest),
            Hint::Inline => URGENT_SIZE,
            _ if self.record().runs < WARM_RUNS && function.kind != FunctionKind::Class => TINY_SIZE,
            _ => largest,
        };
        let limit = limit.min(self.allowance.max(0) as usize);
        self.frames.len() <= DEEPEST
            && outline.is_structured
            && (1..=limit).contains(&inlined_size(self.reader, callee, limit, 0))
            && self.reader.has_run(callee, 0)
            && !self.reader.lessons().is_exhausted(callee)
            && !self.reader.has_called_itself(callee, |opcode| opcode == Opcode::TailCall)
    }

    pub(super) fn inline(&mut self, instruction: &Instruction, callee: FunctionId, context: Val, parameters: &[Val]) {
        let (depth, mut live) = (self.frames.len(), self.reader.live_during(self.function(), self.pc()));
        self.allowance -= self.reader.warm_size(Root::whole(callee)) as isize;
        self.callees.inlined.insert(callee);
        self.top().keep(&live);
        self.top().is_gone = instruction.opcode == Opcode::TailCall;
        self.push_frame(Root::whole(callee));
        self.position = self.code().position;
        self.set_register(CONTEXT_REGISTER, context);
        (FIRST_PARAMETER..).zip(parameters).for_each(|(register, &value)| self.set_register(register, value));
        self.walk();

        let returns = self.activations.pop().map(|activation| activation.returns).unwrap_or_default();
        self.frames.truncate(depth);
        self.position = instruction.position;
        live.insert(RESULT);
        self.merge_keeping(returns, &live);
        if let Some(result) = self.top().registers.remove(&RESULT).filter(|_| self.block.is_some()) {
            let result = if instruction.opcode == Opcode::TailCall { result } else { self.accept(result) };
            self.take_result(instruction, result);
        }
    }

    pub(super) fn return_value(&mut self, result: Val) {
        if self.frames.iter().rev().skip(1).all(|frame| frame.is_gone) {
            return self.end_block(End::Return(result));
        }
        let mut path = self.take_path();
        if let Some(path) = &mut path {
            path.frames.pop();
            path.frames
                .last_mut()
                .into_iter()
                .for_each(|caller: &mut Frame| _ = caller.registers.insert(RESULT, result));
        }
        self.activation().returns.extend(path);
    }
}
