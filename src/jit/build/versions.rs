//! Loop versioning. A sum that starts at 0 soon stays a float, and a vector that gets a second type stays unpacked. A
//! short loop that tests for this in every round goes on, once it holds, in a second version that need not.

use super::Builder;
use super::frames::Path;
use super::loops::{OpenLoop, Version};
use super::speculation::Fallback;
use crate::bytecode::{CaseType, Element, Instruction, Opcode};
use crate::jit::ir::{Op, Primitive, Type, Val};
use crate::jit::snapshot::{Caution, Loop};
use crate::runtime::site::Reason;

/// The most nodes of a loop that is built twice.
const LONGEST_LOOP: usize = 160;
const CHECK_UNPACKED: Op = Op::CheckElements { element: Element::Value, writable: true };

impl Builder<'_> {
    /// At the end of a round of `open`, goes to a second version if the loop has settled. The path on which it has not
    /// is left open.
    pub(super) fn add_second_version(&mut self, open: &OpenLoop) {
        let values = open.first_value.0..self.graph.nodes.len() as u32;
        let is_bold = self.graph[open.header].loop_entry.is_some_and(|entry| entry.caution == Caution::Bold);
        let has_inner_loop =
            || self.graph.blocks[open.header.0 as usize + 1..].iter().any(|it| it.loop_entry.is_some());
        if !self.graph.is_hot || !is_bold || values.len() > LONGEST_LOOP || has_inner_loop() {
            return;
        }
        let nodes: Vec<Val> = values.map(Val).collect();
        let (floats, vectors) = (self.settling_floats(open, &nodes), self.unpacked_vectors(open, &nodes));
        if floats.is_empty() && vectors.is_empty() {
            return;
        }
        let (frames, mut unsettled) = (self.frames.clone(), Fallback::Blocks(Vec::new()));
        for &register in &floats {
            let value = self.register(register);
            self.check(value, Type::FLOAT, &mut unsettled);
        }
        vectors.iter().for_each(|&vector| _ = self.check_elements(vector, Element::Value, true, &mut unsettled));
        let settled = self.take_path();
        if let Fallback::Blocks(failed) = unsettled {
            let paths = failed.into_iter().map(|block| Path { block, frames: frames.clone() });
            self.merge(paths.collect(), open.found.head);
        }
        let Some(settled) = settled else { return };
        self.aside(settled.block, |this| {
            (this.frames, this.allowance) = (settled.frames, open.allowance);
            this.walk_second_version(open.found, &floats, vectors);
        });
    }

    fn walk_second_version(&mut self, found: Loop, floats: &[u32], vectors: Vec<Val>) {
        let outer = std::mem::replace(&mut self.unpacked, vectors);
        let live = self.reader.live_before(self.function(), found.head);
        self.top().keep(&live);
        self.position = self.code().code[found.head as usize].position;
        let open_before = self.activation().loops.len();
        self.open_version(found, Version::Second, floats.iter().map(|&register| (register, Type::FLOAT)).collect());
        self.walk_through(found.head + 1..found.last + 1);
        if self.block.is_some() {
            self.jump(found.last + 1);
        }
        self.activation().loops.truncate(open_before);
        self.unpacked = outer;
    }

    /// The registers that `nodes` test for an int, and that stay floats once they are.
    fn settling_floats(&self, open: &OpenLoop, nodes: &[Val]) -> Vec<u32> {
        let is_tested = |parameter: Val| {
            nodes.iter().map(|&node| &self.graph[node]).any(|node| {
                matches!(node.op, Op::Primitive(Primitive::CheckBothInts | Primitive::CheckNotBothInts))
                    && node.args.iter().any(|&operand| self.graph.origin(operand) == parameter)
            })
        };
        let only_accumulates = |register: u32| {
            let instructions = open.found.span().map(|pc| &self.code().code[pc as usize]);
            instructions.filter(|it| it.destination() == Some(register)).all(|it| accumulates(it, register))
        };
        let stays = |register: u32| match self.frames[self.frames.len() - 1].registers.get(&register) {
            Some(&next) => self.ty(next) == Type::FLOAT || self.ty(next) == Type::NUMBER && only_accumulates(register),
            None => false,
        };
        let carried = open.carried.iter().map(|carried| carried.1).zip(&self.graph[open.header].params);
        carried.filter(|&(register, &parameter)| stays(register) && is_tested(parameter)).map(|it| it.0).collect()
    }

    /// The vectors from outside the loop that `nodes` store to both by the slow path and as unpacked ones.
    fn unpacked_vectors(&self, open: &OpenLoop, nodes: &[Val]) -> Vec<Val> {
        let operands_of = |op: Op| {
            let nodes = nodes.iter().map(|&node| &self.graph[node]).filter(move |node| node.op == op);
            nodes.filter_map(|node| self.graph.lineage(node.args[0]).find(|&value| value < open.first_value))
        };
        let mut vectors: Vec<Val> = operands_of(Op::Slow(Opcode::SetIndex)).collect();
        vectors.retain(|&vector| operands_of(CHECK_UNPACKED).any(|other| other == vector));
        vectors.dedup();
        vectors
    }

    /// Builds a `set_index` on a vector that the second version of a loop knows to be unpacked.
    pub(super) fn store_unpacked(&mut self, instruction: &Instruction, inputs: &[Val]) -> bool {
        let is_known = instruction.opcode == Opcode::SetIndex
            && self.graph.lineage(inputs[0]).any(|vector| self.unpacked.contains(&vector))
            && self.reader.lessons().caution(self.function(), self.pc()) == Caution::Bold
            && !self.record().threw;
        let mut cases = instruction.opcode.info().cases.iter();
        let case = is_known.then(|| cases.position(|case| case.inputs[0] == CaseType::Writable(Element::Value)));
        let Some(case) = case.flatten() else { return false };
        let exit = self.checkpoint(Reason::Hoisted);
        self.take_case(instruction, case, inputs.to_vec(), &mut Fallback::Exit(exit));
        true
    }
}

/// Whether `instruction` gives a float whenever `register` holds one.
fn accumulates(instruction: &Instruction, register: u32) -> bool {
    let mut reads_it = false;
    instruction.for_each_read(|read| reads_it |= read == register);
    reads_it && matches!(instruction.opcode, Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Div)
}
