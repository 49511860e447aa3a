//! `wait`. A loop that blocks stores its frames, parks its fiber, and goes straight on to the next one if that is
//! parked too. So it has a second way in for each `wait`, which only another parked loop takes.

use std::collections::BTreeMap;

use super::Builder;
use super::cases::input_operands;
use super::frames::Path;
use crate::bytecode::{CaseType, Source};
use crate::jit::ir::{BlockId, Const, End, Op, Primitive, Type};
use crate::jit::snapshot::{Caution, Loop};
use crate::runtime::site::Reason;

impl Builder<'_> {
    /// Whether the `wait` at `pc` of the innermost frame has blocked, and can do so without unwinding.
    fn can_park(&self, pc: u32) -> bool {
        let has_blocked = self.reader.record(self.function(), pc).runs > 0;
        self.order.root.head.is_some() && has_blocked && !self.frames[0].is_gone
    }

    fn ways_in(&mut self) -> Option<&mut Vec<(i64, BlockId)>> {
        if let End::Switch(_, targets) = &mut self.graph[BlockId(0)].end { Some(targets) } else { None }
    }

    /// The depths of the frames that the interpreter would have.
    fn remaining_depths(&self) -> Vec<usize> {
        (0..self.frames.len()).filter(|&depth| !self.frames[depth].is_gone).collect()
    }

    /// Where each of those starts above the first.
    pub(super) fn frame_offsets(&self) -> Vec<u32> {
        let window = |depth: usize| self.activations[depth].code.code[self.frames[depth].pc as usize].window();
        let callers = self.remaining_depths().into_iter().filter(|&depth| depth + 1 < self.frames.len());
        let sizes = callers.map(|depth| window(depth).map_or(0, |window| window.0));
        [0].into_iter().chain(sizes.scan(0, |offset, size| Some(*offset + size).inspect(|&it| *offset = it))).collect()
    }

    /// The registers that the instructions of a loop have seen only ints in, or only floats. A loop that blocks has
    /// several ways in, so no pass can unbox them: they are checked at its start.
    pub(super) fn steady_types(&self, found: Loop) -> Vec<(u32, Type)> {
        let (function, mut seen) = (self.function(), BTreeMap::new());
        if self.order.is_generic || self.reader.lessons().caution(function, found.head) != Caution::Bold {
            return Vec::new();
        }
        for pc in found.span() {
            let (instruction, record) = (&self.code().code[pc as usize], self.reader.record(function, pc));
            let cases = (0..).zip(instruction.opcode.info().cases).filter(|(index, _)| record.cases >> index & 1 == 1);
            for (operand, &input) in cases.flat_map(|(_, case)| input_operands(instruction).zip(case.inputs)) {
                if let Source::Register(register) = Source::decode(operand)
                    && input != CaseType::Any
                {
                    let ty = if record.took_slow_path() { Type::ANY } else { Type::of_case(input) };
                    seen.entry(register).and_modify(|all: &mut Type| *all = all.union(ty)).or_insert(ty);
                }
            }
        }
        let held = |register| self.frames[self.frames.len() - 1].registers.get(&register).map(|&value| self.ty(value));
        let is_steady = |&(register, ty): &(u32, Type)| {
            [Type::INT, Type::FLOAT].contains(&ty) && held(register).is_some_and(|held| held.overlaps(ty))
        };
        seen.into_iter().filter(is_steady).collect()
    }

    /// The loop of a `wait` repeats only through [`Self::wait`].
    pub(super) fn open_wait(&mut self, found: Loop) {
        if !self.can_park(found.last) {
            return;
        }
        let (arriving, start) = (self.take_path(), self.graph.add_block());
        // The interpreter's ways in are the heads of loops, so these are negative.
        let point = self.ways_in().map_or(0, |ways| -(ways.len() as i64));
        self.ways_in().into_iter().for_each(|ways| ways.push((point, start)));
        self.block = Some(start);
        let offsets = self.frame_offsets();
        if let [_, .., last] = offsets[..] {
            let args = [last, offsets.len() as u32 - 1].map(|number| self.graph.word(number));
            self.primitive(Primitive::PopFrames, &args, Type::NEVER);
        }
        let below = self.graph.word(offsets[offsets.len() - 1]);
        let frame = self.primitive(Primitive::GivenFrame, &[below], Type::DATA);
        for (depth, offset) in self.remaining_depths().into_iter().zip(offsets) {
            for (register, value) in self.frames[depth].registers.clone() {
                if self.graph.as_const(value).is_none() {
                    let reloaded = self.load_register(frame, offset + register, self.ty(value));
                    self.frames[depth].registers.insert(register, reloaded);
                }
            }
        }
        let paths: Vec<Path> = arriving.into_iter().chain(self.take_path()).collect();
        self.merge(paths, found.head);
        self.activation().resume_points.insert(found.head, point);
    }

    pub(super) fn wait(&mut self, again: u32) {
        let Some(point) = self.activation().resume_points.get(&again).copied() else {
            return self.hand_over(self.pc());
        };
        if let [_, .., last] = self.frame_offsets()[..] {
            let size = self.graph.word(last + self.code().registers);
            self.attempt(Op::Primitive(Primitive::CheckStack), &[size], Type::NEVER, |this| {
                this.leave(Reason::Handover)
            });
        }
        self.store_frames();
        let again = self.graph.constant(Const::Code { function: self.function(), pc: again }, Type::WORD);
        let point = self.graph.word(point);
        self.attempt(Op::Primitive(Primitive::Park), &[again, point], Type::NEVER, Self::hand_back);
        let next = self.attempt(Op::Primitive(Primitive::PassTurn), &[], Type::DATA, Self::hand_back);
        let status = self.primitive(Primitive::ResumeParked, &[next], Type::OUTCOME);
        self.end_block(End::Return(status));
    }
}
