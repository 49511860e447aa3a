//! The quick way out of a loop. It has no native frame below it and its own frame is in place, so it needs no unwinding.

use super::Emitter;
use crate::bytecode::{Instruction, Opcode};

impl Emitter<'_> {
    /// Goes on in the interpreter at the present instruction. The stack has room for any inlined frames.
    pub(super) fn hand_back(&mut self) {
        emit!(self, "frame = vm->frame;");
        let mut place = String::new();
        for (depth, frame) in self.snapshot(true).frames.into_iter().enumerate() {
            let id = self.image.function_id(frame.function);
            if depth > 0 {
                emit!(self, "frame = push_frame(vm, {place}, {id});");
            }
            for (register, value) in frame.registers {
                let boxed = self.boxed(value);
                emit!(self, "store_value(&frame[{register}], {boxed});");
            }
            place = format!("code_at({id}, {})", frame.pc);
        }
        if self.state.frames.len() == 1 {
            self.pass_turn();
        }
        emit!(self, "return box(TAG_HANDED_BACK, {place});");
    }

    /// Does so from an inlined `wait` that has blocked before, if the stack has room.
    pub(super) fn hand_back_from_wait(&mut self) {
        let has_blocked = self.function().code[self.pc() as usize].opcode == Opcode::Wait && self.record().runs > 0;
        if has_blocked && self.state.frames.iter().all(|frame| !frame.is_gone) {
            let functions = &self.image.program.functions;
            let size: u32 = self.state.frames.iter().map(|frame| functions[frame.function as usize].registers).sum();
            self.when(&format!("vm->stack_end - vm->frame >= {size}"), Self::hand_back);
        }
    }

    /// From a `wait` that this code can take over again, goes straight on to the next fiber's native code.
    fn pass_turn(&mut self) {
        let id = self.image.function_id(self.function_id());
        if let Instruction { opcode: Opcode::Wait, operands: [again, ..], .. } =
            self.function().code[self.pc() as usize]
            && (self.root.head == Some(again) || self.ways_in.iter().any(|way| way.0 == again))
        {
            self.when(&format!("park(vm, {}, {id}, {again})", self.signature.name), |this| {
                emit!(this, "RawFiber *next = pass_turn_to_parked(vm, budget, frame);");
                emit!(this, "if (LIKELY(next)) return resume_parked(next, budget);");
            });
        }
    }
}
