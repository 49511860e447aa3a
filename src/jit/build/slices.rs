//! Fuses an expression over slices of packed numbers into one loop, with no vectors in between.
//!
//! A slice is not made: it stands for the way to compute one of its elements, until an assignment, a fold or a
//! conversion builds the loop. Nothing has an effect before that, so every exit meanwhile goes back to the first slice.
//! Where something else needs a slice, it is made after all.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Builder;
use super::cases::case_for;
use super::speculation::Fallback;
use crate::bytecode::{CaseType, Element, Instruction, Opcode, Precondition};
use crate::jit::ir::{End, Op, Primitive, Type, Val};
use crate::runtime::layout::{SEEN_SLOW, TAG_SLICE};
use crate::runtime::site::Reason;

/// The elements that a slice chooses from a vector.
#[derive(Clone, Copy)]
struct Selection {
    vector: Val,
    element: Element,
    start: Val,
    step: Val,
}

enum Formula {
    Elements(Selection),
    Scalar(Val),
    /// A case of an operator.
    Apply(Opcode, usize, Vec<Rc<Formula>>),
}

/// A slice that has not been made.
#[derive(Clone)]
struct Lane {
    formula: Rc<Formula>,
    element: Element,
    length: Val,
}

/// The expression that is being fused.
pub struct Fusion {
    pub checkpoint: Val,
    /// By the value that stands for each in the registers, which is in no block.
    lanes: BTreeMap<Val, Lane>,
}

impl Formula {
    fn selections(&self, found: &mut Vec<Selection>) {
        match self {
            Self::Elements(selection) => found.push(*selection),
            Self::Scalar(_) => {}
            Self::Apply(_, _, operands) => operands.iter().for_each(|operand| operand.selections(found)),
        }
    }
}

fn element_case(opcode: Opcode, wanted: CaseType) -> usize {
    opcode.info().cases.iter().position(|case| case.inputs[..2] == [wanted, CaseType::Int]).unwrap_or_default()
}

impl Builder<'_> {
    /// Builds an instruction that makes or takes an unmade slice, and tells whether it was one.
    pub(super) fn fuse(&mut self, instruction: &Instruction) -> bool {
        use Opcode::*;
        if self.fusion.is_some() && self.live_lanes(self.pc()).is_empty() {
            self.fusion = None;
        }
        if self.fusion.is_none() && instruction.opcode != Slice {
            return false;
        }
        let mut reads = Vec::new();
        instruction.for_each_read(|register| reads.push(register));
        let takes_lane = self.live_lanes(self.pc()).iter().any(|lane| reads.contains(&lane.0));
        let is_quiet = !instruction.opcode.info().has_effect && instruction.target().is_none();
        let fused = match instruction.opcode {
            Move => return false,
            Slice if !takes_lane => self.take_slice(instruction),
            SetSlice if takes_lane => self.assign_lane(instruction),
            Unslice if takes_lane => self.unslice_lane(instruction),
            FoldAdd | FoldMul | FoldAnd | FoldOr | FoldXor if takes_lane => self.fold_lane(instruction),
            NewInstance => None,
            _ if takes_lane && is_quiet => self.map_lanes(instruction),
            _ if is_quiet => return false,
            _ => None,
        };
        if fused.is_none() {
            self.force_lanes(self.pc());
        }
        fused.is_some()
    }

    /// Those that registers hold before the instruction `pc`.
    fn live_lanes(&self, pc: u32) -> Vec<(u32, Lane)> {
        let Some(fusion) = &self.fusion else { return Vec::new() };
        let (live, registers) =
            (self.reader.live_before(self.function(), pc), &self.frames[self.frames.len() - 1].registers);
        let lane = |(&register, value): (&u32, &Val)| Some((register, fusion.lanes.get(value)?.clone()));
        registers.iter().filter(|entry| live.contains(*entry.0)).filter_map(lane).collect()
    }

    /// Makes the slices that the instruction `pc` may need, and ends the fusion.
    pub(super) fn force_lanes(&mut self, pc: u32) {
        if self.block.is_some() {
            for (register, lane) in self.live_lanes(pc) {
                let vector = self.collect(&lane);
                let slice = self.primitive(Primitive::AsSlice, &[vector], Type::kind(TAG_SLICE));
                self.set_register(register, slice);
            }
        }
        self.fusion = None;
    }

    fn lane(&self, value: Val) -> Option<Lane> {
        self.fusion.as_ref()?.lanes.get(&value).cloned()
    }

    fn set_lane(&mut self, instruction: &Instruction, lane: Lane) {
        let stand_in = self.graph.add(Op::Fail, &[], Type::kind(TAG_SLICE), self.position);
        self.fusion.iter_mut().for_each(|fusion| _ = fusion.lanes.insert(stand_in, lane.clone()));
        self.set_register(instruction.operands[0], stand_in);
    }

    /// The start, bound and step of a slice that has one dimension and a positive constant step.
    fn bounds(&mut self, instruction: &Instruction, vector: Val) -> Option<[Val; 3]> {
        let bounds: [Val; 3] = self.registers(instruction.operands[2], instruction.operands[3]).try_into().ok()?;
        let may_fit =
            self.ty(vector).overlaps(Type::VECTOR) && bounds.iter().all(|&it| self.ty(it).overlaps(Type::INT));
        Some(bounds).filter(|_| may_fit && self.graph.as_bits(bounds[2]).is_some_and(|step| step > 0))
    }

    /// Gives its length too.
    fn select(&mut self, vector: Val, bounds: [Val; 3], element: Element, writable: bool) -> (Selection, Val) {
        let vector = self.check_elements(vector, element, writable, &mut Fallback::Guard);
        let [start, bound, step] = bounds.map(|value| self.check(value, Type::INT, &mut Fallback::Guard));
        let zero = self.graph.int(0);
        if start != zero {
            self.require(Opcode::JumpLessEqual, zero, start);
        }
        let whole = self.emit(Op::Length(Some(element)), &[vector], Type::INT);
        (
            Selection { vector, element, start, step },
            self.primitive(Primitive::SliceLength, &[whole, start, bound, step], Type::INT),
        )
    }

    fn require(&mut self, comparison: Opcode, left: Val, right: Val) {
        let test = self.on_ints(comparison, left, right);
        self.guarded(Op::Expect(true), &[test], Type::NEVER, &mut Fallback::Guard);
    }

    fn take_slice(&mut self, instruction: &Instruction) -> Option<()> {
        let seen = self.record().cases & !SEEN_SLOW;
        let element = [Element::Int, Element::Float, Element::Byte].into_iter().find(|&it| seen == 1 << it as u16)?;
        let vector = self.source(instruction.operands[1]);
        let bounds = self.bounds(instruction, vector)?;
        if self.fusion.is_none() {
            (!self.order.is_generic && self.reader.lessons().may_fuse(self.function(), self.pc())).then_some(())?;
            self.fusion = Some(Fusion { checkpoint: self.checkpoint(Reason::Fused), lanes: BTreeMap::new() });
        }
        let (selection, length) = self.select(vector, bounds, element, false);
        self.set_lane(instruction, Lane { formula: Rc::new(Formula::Elements(selection)), element, length });
        Some(())
    }

    /// Slow paths record no types, so that of a number beside a slice is guessed if it is not known.
    fn guess_number(&self, value: Val, beside: Type) -> Type {
        let origin = &self.graph[self.graph.origin(value)];
        let argument = (origin.op == Op::Primitive(Primitive::Argument)).then(|| self.graph.as_bits(origin.args[0]));
        let seen =
            argument.flatten().map(|index| self.reader.observed_parameter(self.order.root.function, index as usize));
        Some(self.ty(value)).filter(|ty| ty.is_exact()).or(seen.and_then(Type::if_exact)).unwrap_or(beside)
    }

    fn map_lanes(&mut self, instruction: &Instruction) -> Option<()> {
        let (opcode, mut inputs) = (instruction.opcode, self.inputs(instruction));
        let lanes: Vec<Option<Lane>> = inputs.iter().map(|&input| self.lane(input)).collect();
        let first = lanes.iter().flatten().next()?.clone();
        let type_of = |(&input, lane): (&Val, &Option<Lane>)| match lane {
            Some(lane) => Type::of_element(lane.element),
            None => self.guess_number(input, Type::of_element(first.element)),
        };
        let types: Vec<Type> = inputs.iter().zip(&lanes).map(type_of).collect();
        let index = case_for(opcode, &types).filter(|_| opcode.info().builtin.is_none())?;
        let case = &opcode.info().cases[index];
        let element = [Element::Int, Element::Float]
            .into_iter()
            .find(|&it| case.result.map(Type::of_case) == Some(Type::of_element(it)))?;
        // Only a divisor may be tested, and only before the loop.
        let is_settled =
            |it: &Precondition| matches!(*it, Precondition::Divisor(input) if lanes[usize::from(input)].is_none());
        let is_numeric = types.iter().all(|ty| ty.is_within(Type::NUMBER));
        (is_numeric && !case.gives_up && case.preconditions.iter().all(is_settled)).then_some(())?;

        for ((input, lane), ty) in inputs.iter_mut().zip(&lanes).zip(types) {
            match lane {
                Some(lane) if lane.length != first.length => self.require(Opcode::JumpEqual, lane.length, first.length),
                Some(_) => {}
                None => *input = self.check(*input, ty, &mut Fallback::Guard),
            }
        }
        self.check_preconditions(case, &mut inputs, &mut Fallback::Guard);
        let operand =
            |(input, lane): (Val, Option<Lane>)| lane.map_or_else(|| Rc::new(Formula::Scalar(input)), |it| it.formula);
        let formula = Rc::new(Formula::Apply(opcode, index, inputs.into_iter().zip(lanes).map(operand).collect()));
        self.set_lane(instruction, Lane { formula, element, length: first.length });
        Some(())
    }

    fn position_in(&mut self, selection: Selection, index: Val) -> Val {
        let offset = self.on_ints(Opcode::Mul, index, selection.step);
        self.on_ints(Opcode::Add, selection.start, offset)
    }

    fn compute(&mut self, formula: &Formula, index: Val) -> Val {
        let (opcode, case, inputs) = match *formula {
            Formula::Scalar(value) => return value,
            Formula::Elements(from) => {
                let case = element_case(Opcode::Index, CaseType::Readable(from.element));
                (Opcode::Index, case, vec![from.vector, self.position_in(from, index)])
            }
            Formula::Apply(opcode, case, ref operands) => {
                (opcode, case, operands.iter().map(|operand| self.compute(operand, index)).collect())
            }
        };
        self.case_node(opcode, case, &inputs, &mut Fallback::Guard)
    }

    /// Builds a loop over the lane's elements. `round` is given the total so far, an index and the element there.
    fn for_each(&mut self, lane: &Lane, start: Val, round: impl FnOnce(&mut Self, Val, Val, Val) -> Val) -> Val {
        let (zero, one) = (self.graph.int(0), self.graph.int(1));
        let test = self.on_ints(Opcode::JumpLess, zero, lane.length);
        let [empty, preheader, header] = [(); 3].map(|()| self.graph.add_block());
        self.end_block(End::Branch { test, then: preheader, otherwise: empty, likely: Some(true) });
        self.graph[preheader].end = End::Jump(header, vec![zero, start]);
        let [index, total] = [Type::INT, self.ty(start)].map(|ty| self.graph.add_parameter(header, ty));
        self.block = Some(header);
        let item = self.compute(&lane.formula, index);
        let (total, next) = (round(self, total, index, item), self.on_ints(Opcode::Add, index, one));
        let test = self.on_ints(Opcode::JumpLess, next, lane.length);
        let [latch, last, done] = [(); 3].map(|()| self.graph.add_block());
        self.end_block(End::Branch { test, then: latch, otherwise: last, likely: None });
        self.graph[latch].end = End::Jump(header, vec![next, total]);
        self.graph[empty].end = End::Jump(done, vec![start]);
        self.graph[last].end = End::Jump(done, vec![total]);
        self.block = Some(done);
        self.graph.add_parameter(done, self.ty(start))
    }

    fn store_each(&mut self, lane: &Lane, target: Selection) {
        let (case, nothing) =
            (element_case(Opcode::SetIndex, CaseType::Writable(target.element)), self.graph.bare(Type::NIL));
        self.for_each(lane, nothing, |this, nothing, index, item| {
            let inputs = [target.vector, this.position_in(target, index), item];
            this.case_node(Opcode::SetIndex, case, &inputs, &mut Fallback::Guard);
            nothing
        });
    }

    fn assign_lane(&mut self, instruction: &Instruction) -> Option<()> {
        let [vector, source] = self.inputs(instruction).try_into().ok()?;
        let lane = self.lane(source).filter(|lane| lane.element != Element::Byte)?;
        let bounds = self.bounds(instruction, vector).filter(|_| self.live_lanes(self.pc() + 1).is_empty())?;
        let (target, length) = self.select(vector, bounds, lane.element, true);
        self.require(Opcode::JumpEqual, length, lane.length);
        let mut sources = Vec::new();
        lane.formula.selections(&mut sources);
        for source in sources.into_iter().filter(|source| source.element == target.element) {
            let [from, to] = [source, target].map(|it| self.emit(Op::Data(it.element), &[it.vector], Type::DATA));
            let starts =
                if source.step == target.step { [source.start, target.start] } else { [source.step, target.step] };
            let args = [from, to, starts[0], starts[1]];
            self.guarded(Op::Primitive(Primitive::CheckApart), &args, Type::NEVER, &mut Fallback::Guard);
        }
        self.store_each(&lane, target);
        self.fusion = None;
        Some(())
    }

    fn collect(&mut self, lane: &Lane) -> Val {
        let (start, step, kind) = (self.graph.int(0), self.graph.int(1), self.graph.word(lane.element as u8));
        let made = match *lane.formula {
            Formula::Elements(from) if from.element == Element::Byte => {
                self.primitive(Primitive::CopyBytes, &[from.vector, from.start, from.step, lane.length], Type::VECTOR)
            }
            _ => self.primitive(Primitive::NewNumbers, &[kind, lane.length], Type::VECTOR),
        };
        let vector = self.guarded(Op::Primitive(Primitive::CheckNotNull), &[made], Type::VECTOR, &mut Fallback::Guard);
        if lane.element != Element::Byte {
            self.store_each(lane, Selection { vector, element: lane.element, start, step });
        }
        vector
    }

    fn unslice_lane(&mut self, instruction: &Instruction) -> Option<()> {
        let source = self.source(instruction.operands[1]);
        let vector = self.collect(&self.lane(source)?);
        self.set_register(instruction.operands[0], vector);
        Some(())
    }

    fn fold_lane(&mut self, instruction: &Instruction) -> Option<()> {
        let source = self.source(instruction.operands[1]);
        let lane = self.lane(source)?;
        let (opcode, start) = match instruction.opcode {
            Opcode::FoldAdd => (Opcode::Add, 0),
            Opcode::FoldMul => (Opcode::Mul, 1),
            Opcode::FoldAnd => (Opcode::And, -1),
            Opcode::FoldOr => (Opcode::Or, 0),
            _ => (Opcode::Xor, 0),
        };
        let ty = Some(Type::of_element(lane.element)).filter(|ty| ty.is_within(Type::NUMBER))?;
        let case = case_for(opcode, &[ty; 2])?;
        let mut start = self.graph.int(start);
        if ty == Type::FLOAT {
            // A fold of no floats gives an int.
            let zero = self.graph.int(0);
            self.require(Opcode::JumpLess, zero, lane.length);
            start = self.primitive(Primitive::ToFloat, &[start], ty);
        }
        let total = self.for_each(&lane, start, |this, total, _, item| {
            this.case_node(opcode, case, &[total, item], &mut Fallback::Guard)
        });
        self.set_register(instruction.operands[0], total);
        Some(())
    }
}
