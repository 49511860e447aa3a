//! Loops: their headers, and the ways between a loop's own code and the interpreter's frame.

use std::collections::BTreeSet;

use super::Builder;
use super::speculation::Fallback;
use crate::bytecode::{CONTEXT_REGISTER, FIRST_PARAMETER, Opcode};
use crate::jit::ir::{BlockId, Const, End, LoopEntry, Op, Primitive, Type, Val};
use crate::jit::snapshot::{Caution, Loop, Symbol};
use crate::runtime::site::Reason;

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    /// The only one of a loop in which a fiber may block. That comes back with every register reloaded.
    Blocking,
    First,
    /// See `versions.rs`.
    Second,
}

#[derive(Clone)]
pub struct OpenLoop {
    pub found: Loop,
    version: Version,
    pub header: BlockId,
    /// For each parameter of the header: the depth of a frame, and a register.
    pub carried: Vec<(usize, u32)>,
    /// The registers that are checked to have a type on every way to the header.
    typed: Vec<(u32, Type)>,
    /// Values before this one were made outside it.
    pub first_value: Val,
    /// What was left for inlining at its start.
    pub allowance: isize,
}

impl Builder<'_> {
    fn written_in(&self, found: Loop) -> BTreeSet<u32> {
        found.span().filter_map(|pc| self.code().code[pc as usize].destination()).collect()
    }

    /// Starts the code of a loop, with the registers that it names.
    pub(super) fn take_over_frame(&mut self, head: u32) {
        let Some(found) = self.reader.outline(self.function()).loop_at(head) else { return };
        let start = self.graph.add_block();
        let point = self.primitive(Primitive::ResumePoint, &[], Type::WORD);
        self.end_block(End::Switch(point, vec![(head.into(), start)]));
        self.block = Some(start);
        self.position = self.code().code[head as usize].position;

        let (mut read, written) = (BTreeSet::from([CONTEXT_REGISTER]), self.written_in(found));
        found.span().for_each(|pc| self.code().code[pc as usize].for_each_read(|register| _ = read.insert(register)));
        let live = self.reader.live_before(self.function(), head);
        let frame = self.primitive(Primitive::Frame, &[], Type::DATA);
        for &register in read.union(&written).filter(|&&register| live.contains(register)) {
            let value = self.load_register(frame, register, self.scope_type(register));
            self.set_register(register, value);
        }
        self.unchanged = &read - &written;
    }

    /// What the interpreter's stack holds, so many values above `frame`.
    pub(super) fn load_register(&mut self, frame: Val, offset: u32, ty: Type) -> Val {
        self.top_level_if(ty).unwrap_or_else(|| {
            let offset = self.graph.word(offset);
            let loaded = self.primitive(Primitive::Register, &[frame, offset], Type::ANY);
            if ty == Type::ANY { loaded } else { self.emit(Op::Narrow, &[loaded], ty) }
        })
    }

    /// Goes to a new block, which takes the `carried` registers as parameters of these types.
    fn open_header(&mut self, carried: &[((usize, u32), Type)]) -> BlockId {
        let caution = match self.order.is_generic {
            true => Caution::Timid,
            false => self.reader.lessons().caution(self.function(), self.pc()),
        };
        let (checkpoint, header) = (self.checkpoint(Reason::Hoisted), self.graph.add_block());
        let mut arguments = Vec::new();
        for &((depth, register), ty) in carried {
            let parameter = self.graph.add_parameter(header, ty);
            let entering = self.frames[depth].registers.insert(register, parameter);
            self.graph[parameter].name =
                self.activations[depth].code.variable_name(register, self.position).map(Into::into);
            arguments.push(entering.unwrap_or_else(|| self.graph.bare(Type::UNASSIGNED)));
        }
        self.end_block(End::Jump(header, arguments));
        self.graph[header].loop_entry = Some(LoopEntry { checkpoint, caution });
        self.block = Some(header);
        header
    }

    pub(super) fn open_loop(&mut self) {
        let (function, head) = (self.function(), self.pc());
        let Some(found) = self.reader.outline(function).loop_at(head) else { return };
        let live = self.reader.live_before(function, head);
        self.top().keep(&live);
        if self.code().code[found.last as usize].opcode == Opcode::Wait {
            return self.open_wait(found);
        }
        if self.order.root.head.is_some() && self.code().code[head as usize + 1].opcode == Opcode::Tick {
            self.open_version(found, Version::Blocking, self.steady_types(found));
        } else {
            self.open_version(found, Version::First, Vec::new());
        }
    }

    pub(super) fn open_version(&mut self, found: Loop, version: Version, typed: Vec<(u32, Type)>) {
        self.check_registers(&typed);
        let (written, top) = (self.written_in(found), self.frames.len() - 1);
        let mut carried = Vec::new();
        for (depth, frame) in self.frames.iter().enumerate() {
            for (&register, &value) in &frame.registers {
                if depth == top && written.contains(&register) {
                    let known = typed.iter().find(|known| known.0 == register);
                    carried.push(((depth, register), known.map_or(self.scope_type(register), |known| known.1)));
                } else if version == Version::Blocking && self.graph.as_const(value).is_none() {
                    carried.push(((depth, register), self.ty(value)));
                }
            }
        }
        let (first_value, allowance) = (Val(self.graph.nodes.len() as u32), self.allowance);
        let header = self.open_header(&carried);
        let carried = carried.iter().map(|it| it.0).collect();
        self.activation().loops.push(OpenLoop { found, version, header, carried, typed, first_value, allowance });
        self.exit_unless(Primitive::Poll, Reason::Poll);
        self.burn_fuel();
    }

    fn check_registers(&mut self, types: &[(u32, Type)]) {
        for &(register, ty) in types {
            let (value, exit) = (self.register(register), self.checkpoint(Reason::Hoisted));
            self.check(value, ty, &mut Fallback::Exit(exit));
        }
    }

    pub(super) fn repeat_loop(&mut self, head: u32) {
        let Some(open) = self.activation().loops.iter().rfind(|open| open.found.head == head).cloned() else {
            return self.hand_over(head);
        };
        let from = std::mem::replace(&mut self.top().pc, head);
        self.check_registers(&open.typed);
        if open.version == Version::First && from == open.found.last {
            self.add_second_version(&open);
        }
        let nothing = self.graph.bare(Type::UNASSIGNED);
        let value = |&(depth, register): &(usize, u32)| self.frames[depth].registers.get(&register).copied();
        self.end_block(End::Jump(open.header, open.carried.iter().map(|it| value(it).unwrap_or(nothing)).collect()));
    }

    /// Makes the function's start a loop, for its tail calls of itself.
    pub(super) fn open_restart(&mut self) {
        let context = ((0, CONTEXT_REGISTER), self.scope_type(CONTEXT_REGISTER));
        let parameters = (0..self.code().parameters).map(|index| ((0, FIRST_PARAMETER + index), Type::ANY));
        self.restart = Some(self.open_header(&[context].into_iter().chain(parameters).collect::<Vec<_>>()));
    }

    /// Goes on in the interpreter at `pc` of the innermost frame, which is no fault of this code.
    pub(super) fn hand_over(&mut self, pc: u32) {
        self.top().pc = pc;
        if self.order.root.head.is_none() || self.frames.len() > 1 {
            return self.leave(Reason::Handover);
        }
        self.store_frames();
        self.hand_back();
    }

    /// A loop has no native frame below it and its own frame is in place, so it can leave without unwinding. The
    /// stack has room for any inlined frames.
    pub(super) fn store_frames(&mut self) {
        let (base, mut caller) = (self.primitive(Primitive::Frame, &[], Type::DATA), None);
        for (frame, start) in self.live_frames(true).into_iter().zip(self.frame_offsets()) {
            if let Some(call) = caller.replace(Const::Code { function: frame.function, pc: frame.pc }) {
                let callable = Const::Symbol(Symbol::Function(self.reader.function_id(frame.function)));
                let [start, call, callable] =
                    [Const::Bits(start.into()), call, callable].map(|it| self.graph.constant(it, Type::WORD));
                self.primitive(Primitive::PushFrame, &[base, start, call, callable], Type::NEVER);
            }
            for (register, value) in frame.registers {
                let offset = self.graph.word(start + register);
                self.primitive(Primitive::SetRegister, &[base, offset, value], Type::NEVER);
            }
        }
    }

    pub(super) fn hand_back(&mut self) {
        let next = self.graph.constant(Const::Code { function: self.function(), pc: self.pc() }, Type::WORD);
        let status = self.primitive(Primitive::HandBack, &[next], Type::OUTCOME);
        self.end_block(End::Return(status));
    }
}
