//! `jump_element`, as the two instructions that it stands for: the passes can then drop the bounds check.

use super::Builder;
use super::cases::case_for;
use super::speculation::Fallback;
use crate::bytecode::{Instruction, Opcode};
use crate::jit::ir::{End, Op, Primitive, Type, Val};

impl Builder<'_> {
    /// The inputs have the types of the case `index`, which `element` has at the same place.
    pub(super) fn jump_element(&mut self, instruction: &Instruction, index: usize, inputs: Vec<Val>) {
        let source = Type::of_case(instruction.opcode.info().cases[index].inputs[0]);
        if source == Type::INSTANCE {
            return self.pass_without_element(instruction);
        }
        let for_source = case_for(Opcode::JumpHasElement, &[source, Type::INT]).unwrap_or_default();
        let test = self.case_node(Opcode::JumpHasElement, for_source, &inputs, &mut Fallback::Guard);
        self.jump_with_element(instruction, test, |this, element| {
            this.take_case(element, index, inputs, &mut Fallback::Guard);
        });
    }

    /// For a source of any kind. The instruction's own slow path only throws, since it cannot both give and jump.
    pub(super) fn jump_element_slowly(&mut self, instruction: &Instruction, inputs: &[Val]) {
        let outcome = self.emit(Op::Slow(Opcode::JumpHasElement), inputs, Type::ANY.union(Type::THROW));
        let outcome = if self.has_thrown() { self.catch(outcome) } else { outcome };
        let answer = self.check(outcome, Type::ANY, &mut Fallback::Guard);
        let test = self.primitive(Primitive::Truth, &[answer], Type::WORD);
        self.jump_with_element(instruction, test, |this, element| this.slow_path(element, inputs));
    }

    fn jump_with_element(&mut self, instruction: &Instruction, test: Val, take: impl FnOnce(&mut Self, &Instruction)) {
        let (then, otherwise) = (self.graph.add_block(), self.graph.add_block());
        self.end_block(End::Branch { test, then, otherwise, likely: Some(true) });
        self.aside(then, |this| {
            take(this, &Instruction { opcode: Opcode::Element, ..*instruction });
            instruction.target().inspect(|&target| this.jump(target));
        });
        self.block = Some(otherwise);
        self.pass_without_element(instruction);
    }

    fn pass_without_element(&mut self, instruction: &Instruction) {
        let nothing = self.graph.bare(Type::UNASSIGNED);
        self.set_register(instruction.operands[0], nothing);
    }
}
