//! Fuses an expression over slices of packed numbers into one C loop, with no vectors in between.
//!
//! A slice is not made: it stands for the statements that give one of its elements, until an assignment, a fold or a
//! conversion runs them in a loop. Nothing has an effect before that, so every way out meanwhile goes back to the
//! first slice. An expression that turns out not to fit is emitted again with slow paths.

use super::cases::{substitute, tag_of};
use super::state::{Harm, View};
use super::values::{Form, Val, c_type, element_text};
use super::{Emitter, Label};
use crate::bytecode::{Case, Element, FunctionId, Instruction, Opcode, OperandKind};
use crate::runtime::layout::*;
use crate::runtime::site::Reason;

/// A slice that has not been made.
#[derive(Clone)]
pub struct Lane {
    /// That of its elements.
    tag: u64,
    /// C for its element number `i`, once `statements` have run.
    element: String,
    statements: Vec<String>,
    length: Val,
    sources: Vec<Part>,
}

/// The elements that a slice chooses from a vector.
#[derive(Clone)]
struct Part {
    vector: Val,
    start: Val,
    step: String,
    element: Element,
}

/// The expression that is being fused.
#[derive(Clone, Copy)]
pub struct Fusion {
    pub start: (FunctionId, u32),
    pub exit: Label,
}

fn tag_of_elements(element: Element) -> u64 {
    if element == Element::Int { TAG_INT } else { TAG_FLOAT }
}

fn kind_of_elements(tag: u64) -> Element {
    if tag == TAG_INT { Element::Int } else { Element::Float }
}

impl Emitter<'_> {
    /// Handles an instruction that makes or takes an unmade slice, and tells whether it was one.
    pub(super) fn fuse(&mut self, instruction: &Instruction) -> bool {
        let mut takes_lane = false;
        self.fusion = self.fusion.filter(|_| self.has_lanes_before(self.pc()));
        if self.fusion.is_some() {
            instruction.for_each_read(|register| takes_lane |= self.holds_lane(register));
        }
        let info = instruction.opcode.info();
        let fits = match instruction.opcode {
            Opcode::Move => return false,
            Opcode::Slice if self.fusion.is_none() && !self.begin_fusion() => return false,
            Opcode::Slice => self.take_slice(instruction),
            _ if self.fusion.is_none() => return false,
            Opcode::SetSlice if takes_lane => self.assign_lane(instruction),
            Opcode::Unslice if takes_lane => self.collect_lane(instruction),
            Opcode::FoldAdd | Opcode::FoldMul | Opcode::FoldAnd | Opcode::FoldOr | Opcode::FoldXor if takes_lane => {
                self.fold_lane(instruction)
            }
            _ if info.has_effect || instruction.target().is_some() || instruction.opcode == Opcode::NewInstance => None,
            _ if takes_lane => self.map_lanes(instruction),
            _ => return false,
        };
        if fits.is_none() {
            self.give_up_fusion();
        }
        fits.is_some()
    }

    fn holds_lane(&self, register: u32) -> bool {
        self.frame().registers.get(&register).is_some_and(|value| self.lanes.contains_key(value))
    }

    fn has_lanes_before(&self, pc: u32) -> bool {
        let live = self.live_before(pc);
        self.frame().registers.keys().any(|&register| live.contains(register) && self.holds_lane(register))
    }

    /// Other paths join this one at `pc`.
    pub(super) fn end_fusion_before(&mut self, pc: u32) {
        self.fusion = self.fusion.filter(|_| self.has_lanes_before(pc));
        self.give_up_fusion();
    }

    fn begin_fusion(&mut self) -> bool {
        let start = (self.function_id(), self.pc());
        if !self.is_generic && !self.plans.unfused.contains(&start) && self.lessons.may_fuse(start) {
            self.fusion = Some(Fusion { start, exit: self.exit_here(Reason::Fused) });
        }
        self.fusion.is_some()
    }

    /// The rest of this pass is only for finding other such expressions.
    fn give_up_fusion(&mut self) {
        if let Some(fusion) = self.fusion.take() {
            self.plans.unfused.insert(fusion.start);
            self.must_replan = true;
        }
    }

    /// Tests the operands of a slice of one dimension, and gives its length too.
    fn select(&mut self, instruction: &Instruction, vector: Val, view: View) -> Option<(Part, Val)> {
        let [start, bound, step] = self.registers(instruction.operands[2], instruction.operands[3]).try_into().ok()?;
        let may_be = |value, wanted| self.tag(value).is_none_or(|tag| tag == wanted);
        let is_other_kind = self.known_element(vector).is_some_and(|known| known != view.element);
        if !self.is_positive(step) || !may_be(start, TAG_INT) || !may_be(bound, TAG_INT) {
            return None;
        }
        if !may_be(vector, TAG_VEC) || is_other_kind {
            return None;
        }
        let fail = self.guard();
        self.require_view(vector, view, fail);
        self.require_tag(start, TAG_INT, fail);
        self.require_tag(bound, TAG_INT, fail);
        let [first, bound, step] = [start, bound, step].map(|value| self.peek(value, TAG_INT));
        if first != "0ll" {
            self.bail_if(&format!("{first} < 0"), fail);
        }
        let length = self.define(Some(TAG_INT), &format!("slice_length({vector}_length, {first}, {bound}, {step})"));
        Some((Part { vector, start, step, element: view.element }, length))
    }

    fn place_c(&self, part: &Part) -> String {
        format!("{}[{} + i * {}]", self.data_c(part.vector, part.element), self.peek(part.start, TAG_INT), part.step)
    }

    fn add_lane(&mut self, instruction: &Instruction, make: impl FnOnce(Val) -> Lane) {
        let value = self.add_value(Form::Unboxed(TAG_SLICE));
        self.lanes.insert(value, make(value));
        self.set_register(instruction.operands[0], value);
    }

    fn lane(&mut self, operand: u32) -> Option<Lane> {
        let value = self.source(operand);
        self.lanes.get(&value).cloned()
    }

    fn take_slice(&mut self, instruction: &Instruction) -> Option<()> {
        let seen = self.record().cases & !SEEN_SLOW;
        let element = [Element::Int, Element::Float].into_iter().find(|&element| seen == 1 << element as u16)?;
        let vector = self.source(instruction.operands[1]);
        let (part, length) = self.select(instruction, vector, View { element, writable: false })?;
        let (tag, element) = (tag_of_elements(element), self.place_c(&part));
        self.add_lane(instruction, |_| Lane { tag, element, statements: Vec::new(), length, sources: vec![part] });
        Some(())
    }

    /// The case of an operator for these types of numbers.
    fn case_for(opcode: Opcode, tags: &[u64]) -> Option<(&'static Case, u64)> {
        let has_inputs =
            |case: &&Case| case.inputs.iter().map(|&input| tag_of(input)).eq(tags.iter().map(|&tag| Some(tag)));
        let case = opcode.info().cases.iter().find(has_inputs).filter(|_| opcode.info().builtin.is_none())?;
        Some((case, tag_of(case.result?).filter(|tag| [TAG_INT, TAG_FLOAT].contains(tag))?))
    }

    fn map_lanes(&mut self, instruction: &Instruction) -> Option<()> {
        let inputs = instruction.opcode.info().operands.iter().filter(|operand| operand.kind == OperandKind::In);
        let (mut lanes, mut tags, mut bindings) = (Vec::new(), Vec::new(), Vec::new());
        let mut ends_with_number = false;
        for operand in inputs {
            let (value, lane) =
                (self.source(instruction.operands[operand.place]), self.lane(instruction.operands[operand.place]));
            let tag = lane.as_ref().map(|lane| lane.tag).or(self.tag(value))?;
            let c = lane.as_ref().map_or_else(|| self.peek(value, tag), |lane| lane.element.clone());
            ends_with_number = lane.is_none();
            tags.push(tag);
            bindings.push((operand.name.to_owned(), c));
            lanes.extend(lane);
        }
        let (case, tag) = Self::case_for(instruction.opcode, &tags)?;
        let (fail, mut template) = (self.guard(), case.template);
        // Only a divisor is tested, and that comes before the loop.
        if let Some((test, rest)) = template.split_once("goto $fail; ") {
            ends_with_number.then_some(())?;
            emit!(self, "{}goto {};", substitute(test, &bindings), self.use_label(fail));
            template = rest;
        }
        let mut lane = lanes.drain(..1).next()?;
        for other in lanes {
            self.bail_if(&format!("{} != {}", lane.length, other.length), fail);
            lane.statements.extend(
                other.statements.into_iter().filter(|known| !lane.statements.contains(known)).collect::<Vec<_>>(),
            );
            lane.sources.extend(other.sources);
        }
        self.add_lane(instruction, |value| {
            let element = format!("{value}_element");
            bindings.push(("dst".to_owned(), element.clone()));
            lane.statements.push(format!("{}{element}; {}", c_type(Some(tag)), substitute(template, &bindings)));
            Lane { tag, element, ..lane }
        });
        Some(())
    }

    /// `pragma` tells the compiler how far the rounds are independent.
    fn emit_loop(&mut self, lane: &Lane, pragma: Option<&str>, last: &str) {
        pragma.inspect(|clauses| emit!(self, "#pragma omp simd{clauses}"));
        emit!(self, "for (i64 i = 0; i < {}; i++) {{", lane.length);
        self.output.indent(1);
        lane.statements.iter().map(String::as_str).chain([last]).for_each(|statement| emit!(self, "{statement}"));
        self.output.indent(-1);
        emit!(self, "}}");
    }

    fn assign_lane(&mut self, instruction: &Instruction) -> Option<()> {
        let (vector, lane) = (self.source(instruction.operands[0]), self.lane(instruction.operands[1])?);
        (!self.has_lanes_before(self.pc() + 1)).then_some(())?;
        let (target, length) =
            self.select(instruction, vector, View { element: kind_of_elements(lane.tag), writable: true })?;
        let fail = self.guard();
        self.bail_if(&format!("{length} != {}", lane.length), fail);
        // An element may be read and written in one round only.
        for source in lane.sources.iter().filter(|source| source.element == target.element) {
            let starts = [source.start, target.start].map(|start| self.peek(start, TAG_INT));
            let is_same_vector = format!("{}_data == {vector}_data", source.vector);
            if source.step != target.step {
                self.bail_if(&is_same_vector, fail);
            } else if starts[0] != starts[1] {
                self.bail_if(&format!("{is_same_vector} && {} != {}", starts[0], starts[1]), fail);
            }
        }
        self.emit_loop(&lane, Some(""), &format!("{} = {};", self.place_c(&target), lane.element));
        self.effect(Harm::None);
        self.fusion = None;
        Some(())
    }

    fn collect_lane(&mut self, instruction: &Instruction) -> Option<()> {
        let (lane, fail) = (self.lane(instruction.operands[1])?, self.guard());
        let (kind, c_type) = element_text(kind_of_elements(lane.tag));
        let vector = self.define(Some(TAG_VEC), &format!("rt_new_numbers(vm, {kind}, {})", lane.length));
        self.bail_if(&format!("!{vector}"), fail);
        self.viewed.insert(vector);
        emit!(self, "{vector}_data = {vector}->data;");
        self.emit_loop(&lane, Some(""), &format!("(({c_type} *){vector}_data)[i] = {};", lane.element));
        self.set_register(instruction.operands[0], vector);
        Some(())
    }

    fn fold_lane(&mut self, instruction: &Instruction) -> Option<()> {
        let lane = self.lane(instruction.operands[1])?;
        let (operator, start) = match (instruction.opcode, lane.tag) {
            (Opcode::FoldAdd, _) => ('+', "0"),
            (Opcode::FoldMul, _) => ('*', "1"),
            (Opcode::FoldAnd, TAG_INT) => ('&', "-1"),
            (Opcode::FoldOr, TAG_INT) => ('|', "0"),
            (Opcode::FoldXor, TAG_INT) => ('^', "0"),
            _ => return None,
        };
        let total = self.define(Some(lane.tag), start);
        // Floats keep their order, and a fold of none gives an int.
        let reduction = (lane.tag == TAG_INT).then(|| format!(" reduction({operator}:{total})"));
        if reduction.is_none() {
            let fail = self.guard();
            self.bail_if(&format!("{} == 0", lane.length), fail);
        }
        self.emit_loop(&lane, reduction.as_deref(), &format!("{total} {operator}= {};", lane.element));
        self.set_register(instruction.operands[0], total);
        Some(())
    }
}
