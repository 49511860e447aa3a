//! Calls of C.

use super::Builder;
use super::speculation::Fallback;
use crate::bytecode::{CSignature, Element, Instruction, Plain};
use crate::jit::ir::{Op, Primitive, Type, Val};
use crate::runtime::feedback::{SEEN_LEAF, SEEN_UNBOXED};
use crate::runtime::layout::TAG_HIDE;

impl Builder<'_> {
    /// C code that calls back needs the collector, which cannot run under native frames. So native code makes only
    /// the calls that the interpreter has made without that.
    pub(super) fn call_extern(&mut self, instruction: &Instruction) {
        let seen = if self.order.is_generic { 0 } else { self.record().cases };
        let is_leaf = seen & SEEN_LEAF != 0;
        if !is_leaf && (self.reader.has_called_back() || self.record().runs == 0) {
            return self.hand_over(self.pc());
        }
        self.callees.has_externs |= !is_leaf;
        let types = self.reader.signature(self.function(), self.pc()).and_then(CSignature::unboxed);
        let types = types.filter(|it| seen & SEEN_UNBOXED != 0 && it.0.len() == instruction.operands[3] as usize);
        self.choose(1 + usize::from(types.is_some()), |this, arm, fallback| match &types {
            Some((parameters, result)) if arm == 0 => this.call_unboxed(instruction, parameters, *result, fallback),
            _ => this.call_wrapper(instruction, is_leaf),
        });
    }

    /// The wrapper converts any arguments, or throws.
    fn call_wrapper(&mut self, instruction: &Instruction, is_leaf: bool) {
        if is_leaf {
            let function = self.operand(1);
            self.guarded(Op::Primitive(Primitive::CheckLeafExtern), &[function], Type::NEVER, &mut Fallback::Guard);
        }
        let primitive = if is_leaf { Primitive::CallLeafExtern } else { Primitive::CallExtern };
        self.call_outside(instruction, primitive, Type::ANY.union(Type::THROW));
    }

    fn call_unboxed(
        &mut self,
        instruction: &Instruction,
        parameters: &[Plain],
        result: Plain,
        fallback: &mut Fallback,
    ) {
        let (index, given) = (self.operand(1), self.registers(instruction.operands[2], instruction.operands[3]));
        let plain: Vec<Val> =
            given.iter().zip(parameters).map(|(&value, &to)| self.unbox(value, to, fallback)).collect();
        let function =
            self.guarded(Op::Primitive(Primitive::UnboxedExtern), &[index], Type::DATA, &mut Fallback::Guard);
        let args = [&[index, function], &plain[..]].concat();
        let result = match result {
            Plain::Int => self.emit(Op::CallUnboxed, &args, Type::INT),
            Plain::Float => self.emit(Op::CallUnboxed, &args, Type::FLOAT),
            _ => {
                self.emit(Op::CallUnboxed, &args, Type::NEVER);
                self.graph.bare(Type::NIL)
            }
        };
        self.set_register(instruction.operands[0], result);
    }

    fn unbox(&mut self, value: Val, plain: Plain, fallback: &mut Fallback) -> Val {
        match plain {
            Plain::Float => {
                let number = self.check(value, Type::NUMBER, fallback);
                self.primitive(Primitive::ToFloat, &[number], Type::FLOAT)
            }
            Plain::Bytes => {
                let bytes = self.check_elements(value, Element::Byte, false, fallback);
                self.emit(Op::Data(Element::Byte), &[bytes], Type::DATA)
            }
            Plain::Hide => self.check(value, Type::kind(TAG_HIDE), fallback),
            _ => self.check(value, Type::INT, fallback),
        }
    }
}
