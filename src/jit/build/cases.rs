//! Instructions that have cases: a node for each case that has run, behind checks of its operands' types.

use super::Builder;
use super::speculation::Fallback;
use crate::bytecode::{Case, CaseType, Element, Instruction, Opcode, OperandKind, Part, Precondition};
use crate::jit::ir::{Const, Key, Op, Primitive, Type, Val, instance_tag};
use crate::runtime::image::FIRST_PROGRAM_BLOCK;
use crate::runtime::layout::{SEEN_SLOW, TAG_OBJ, TAG_TYPE, TAG_VEC};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Never,
    Maybe,
    Surely,
}

#[derive(Clone, Copy, PartialEq)]
enum Arm {
    Case(usize),
    /// The case for floats, on operands of which some may be ints: those with their bit set.
    Widened(usize, u8),
    Slow,
}

fn is_input(kind: OperandKind) -> bool {
    matches!(kind, OperandKind::In | OperandKind::String)
}

/// The operands that a case has a type for.
pub(super) fn input_operands(instruction: &Instruction) -> impl Iterator<Item = u32> {
    let inputs = instruction.opcode.info().operands.iter().filter(|operand| is_input(operand.kind));
    inputs.map(|operand| instruction.operands[operand.place])
}

/// The instances of the block that an annotation's check names.
fn block_type(instruction: &Instruction) -> Type {
    Type::of(instance_tag(FIRST_PROGRAM_BLOCK + instruction.operands[1]))
}

fn elements_of(case_type: CaseType) -> Option<(Element, bool)> {
    match case_type {
        CaseType::Readable(element) => Some((element, false)),
        CaseType::Writable(element) => Some((element, true)),
        _ => None,
    }
}

/// The case whose operands have exactly these types.
pub(super) fn case_for(opcode: Opcode, inputs: &[Type]) -> Option<usize> {
    let fits = |case: &Case| case.inputs.iter().map(|&input| Type::of_case(input)).eq(inputs.iter().copied());
    opcode.info().cases.iter().position(fits)
}

/// Makes one arm of those for floats and for floats mixed with ints, where several have run.
fn widen(opcode: Opcode, arms: &mut Vec<Arm>) {
    let cases = opcode.info().cases;
    let Some(floats) = cases.first().and_then(|case| case_for(opcode, &vec![Type::FLOAT; case.inputs.len()])) else {
        return;
    };
    let is_floating = |arm: &Arm| matches!(*arm, Arm::Case(index) if index == floats || cases[index].widens);
    let ints = |arm: &Arm| match *arm {
        Arm::Case(index) => (0..).zip(cases[index].inputs).map(|(bit, &it)| u8::from(it == CaseType::Int) << bit).sum(),
        _ => 0,
    };
    if let Some(first) =
        arms.iter().position(is_floating).filter(|_| arms.iter().filter(|it| is_floating(it)).count() > 1)
    {
        arms[first] =
            Arm::Widened(floats, arms.iter().filter(|it| is_floating(it)).map(ints).fold(0, |all, it| all | it));
        arms.retain(|arm| !is_floating(arm));
    }
}

impl Builder<'_> {
    fn fit(&self, value: Val, wanted: CaseType) -> Fit {
        let (ty, is_literal) = (self.ty(value), self.graph.as_const(value).is_some());
        match (Type::of_case(wanted), elements_of(wanted)) {
            (wanted, _) if !ty.overlaps(wanted) => Fit::Never,
            _ if wanted == CaseType::Literal && !is_literal => Fit::Never,
            (_, Some((_, true))) if is_literal => Fit::Never,
            (_, Some((element, _))) => match self.graph.as_const(value).and_then(|it| it.string(self.reader)) {
                Some((known, _)) if known == element => Fit::Surely,
                Some(_) => Fit::Never,
                None => Fit::Maybe,
            },
            (wanted, None) if ty.is_within(wanted) => Fit::Surely,
            _ => Fit::Maybe,
        }
    }

    fn choose_arms(&self, instruction: &Instruction, inputs: &[Val]) -> Vec<Arm> {
        let (info, record) = (instruction.opcode.info(), self.record());
        let (mut arms, mut wants_slow) = (Vec::new(), info.slow.is_some() && self.wants_slow_path());
        // An annotation's check has the declared type first.
        let is_guess = self.order.is_generic || instruction.opcode.is_annotation();
        for (index, case) in info.cases.iter().enumerate() {
            let fit = inputs.iter().zip(case.inputs).map(|(&value, &wanted)| self.fit(value, wanted)).min();
            let has_run = record.cases >> index & 1 == 1;
            // A case that throws does the slow path's work, which may do no more than refuse.
            let is_wanted = has_run || wants_slow && case.throws;
            // Some cases that take anything are only for what the others leave.
            let is_last_resort = !is_wanted && !arms.is_empty() && case.inputs.contains(&CaseType::Any);
            // A later case may have run on the values that this one gives up.
            let has_successor = case.gives_up && (record.cases & !SEEN_SLOW) >> index > 1;
            if has_run && case.subsumes {
                arms.clear();
            }
            match fit.unwrap_or(Fit::Surely) {
                Fit::Surely if has_successor => arms.extend(has_run.then_some(Arm::Case(index))),
                Fit::Surely if !is_last_resort => {
                    arms.push(Arm::Case(index));
                    wants_slow &= !case.total;
                    break;
                }
                Fit::Maybe if is_wanted || is_guess && record.cases == 0 && arms.is_empty() => {
                    arms.push(Arm::Case(index));
                }
                _ => {}
            }
        }
        widen(instruction.opcode, &mut arms);
        // Such a case leaves by throwing, which only the interpreter can do again.
        wants_slow &= !arms.iter().any(|arm| matches!(*arm, Arm::Case(index) if info.cases[index].throws));
        arms.extend(wants_slow.then_some(Arm::Slow));
        arms
    }

    pub(super) fn inputs(&mut self, instruction: &Instruction) -> Vec<Val> {
        input_operands(instruction).map(|operand| self.source(operand)).collect()
    }

    pub(super) fn by_cases(&mut self, instruction: &Instruction) {
        let inputs = self.inputs(instruction);
        let is_built = self.by_type_test(instruction, &inputs)
            || self.mixed_extreme(instruction, &inputs)
            || self.store_unpacked(instruction, &inputs);
        if !is_built {
            let arms = self.choose_arms(instruction, &inputs);
            let for_ints = case_for(instruction.opcode, &vec![Type::INT; inputs.len()]);
            let is_mixed = inputs.len() == 2 && arms.iter().any(|arm| matches!(arm, Arm::Widened(..)));
            self.choose(arms.len(), |this, arm, fallback| match arms[arm] {
                Arm::Case(index) if is_mixed && Some(index) == for_ints => {
                    let ints = this.both_ints(&inputs, fallback);
                    this.take_case(instruction, index, ints, fallback);
                }
                Arm::Case(index) => this.take_case(instruction, index, inputs.clone(), fallback),
                Arm::Widened(index, ints) => {
                    let cases = instruction.opcode.info().cases;
                    let is_settled =
                        |it: usize| cases[it].widens || cases[it].total && arms[..arm].contains(&Arm::Case(it));
                    let floats = this.as_floats(inputs.clone(), ints, for_ints.is_some_and(is_settled), fallback);
                    this.take_case(instruction, index, floats, fallback);
                }
                Arm::Slow if instruction.opcode == Opcode::JumpElement => {
                    this.jump_element_slowly(instruction, &inputs)
                }
                Arm::Slow => this.slow_path(instruction, &inputs),
            });
        }
    }

    /// Builds an instruction that only asks for a type as a test that the passes can see through.
    fn by_type_test(&mut self, instruction: &Instruction, inputs: &[Val]) -> bool {
        use Opcode::*;
        let beside_nil = || (0..2).find(|&side| self.ty(inputs[side]) == Type::NIL).map(|side| inputs[1 - side]);
        let (value, ty, when) = match instruction.opcode {
            JumpAssigned => (Some(inputs[0]), Type::UNASSIGNED, false),
            JumpEqual | JumpSame => (beside_nil(), Type::NIL, true),
            JumpNotEqual | JumpNotSame => (beside_nil(), Type::NIL, false),
            CheckAssigned if !self.wants_slow_path() || self.ty(inputs[0]).is_within(Type::ASSIGNED) => {
                self.check(inputs[0], Type::ASSIGNED, &mut Fallback::Guard);
                return true;
            }
            CheckBlock if !self.record().took_slow_path() => {
                self.check(inputs[0], block_type(instruction), &mut Fallback::Guard);
                return true;
            }
            JumpNotBlock => (Some(inputs[0]), block_type(instruction), false),
            JumpType => {
                let kind = self.graph.as_bits(inputs[1]).filter(|&kind| (TAG_VEC..=TAG_OBJ).contains(&(kind as u64)));
                let Some(kind) = kind.filter(|_| self.ty(inputs[1]) == Type::kind(TAG_TYPE)) else { return false };
                (Some(inputs[0]), Type::kind(kind as u64), true)
            }
            IsA => return self.is_a(instruction, inputs),
            _ => return false,
        };
        let Some((value, target)) = value.zip(instruction.target()) else { return false };
        let test = self.is(value, ty);
        self.branch(test, when, target, true);
        true
    }

    /// Builds a `max` or `min` that has met an int beside a float, with tests that mostly need neither's type.
    fn mixed_extreme(&mut self, instruction: &Instruction, inputs: &[Val]) -> bool {
        let opcode = instruction.opcode;
        let has_run =
            |types: [Type; 2]| case_for(opcode, &types).is_some_and(|case| self.record().cases >> case & 1 == 1);
        let is_mixed = || has_run([Type::INT, Type::FLOAT]) || has_run([Type::FLOAT, Type::INT]);
        if !matches!(opcode, Opcode::Max | Opcode::Min) || self.wants_slow_path() || !is_mixed() {
            return false;
        }
        let numbers = [0, 1].map(|side| self.check(inputs[side], Type::NUMBER, &mut Fallback::Guard));
        let floats = numbers.map(|number| self.primitive(Primitive::ToFloat, &[number], Type::FLOAT));
        let less = case_for(Opcode::JumpLess, &[Type::FLOAT; 2]).unwrap_or_default();
        self.choose(4, |this, arm, fallback| match arm {
            0 | 1 => {
                let high = if opcode == Opcode::Max { arm } else { 1 - arm };
                let wins = this.case_node(Opcode::JumpLess, less, &[floats[1 - high], floats[high]], fallback);
                this.guarded(Op::Expect(true), &[wins], Type::NEVER, fallback);
                this.set_register(instruction.operands[0], numbers[arm]);
            }
            // Large ints may differ where their floats do not.
            2 => this.take_case(instruction, 0, numbers.to_vec(), fallback),
            _ => this.set_register(instruction.operands[0], numbers[0]),
        });
        true
    }

    /// One test for the two, which is predictable if either is mostly a float.
    fn both_ints(&mut self, inputs: &[Val], fallback: &mut Fallback) -> Vec<Val> {
        if inputs.iter().any(|&input| self.ty(input).is_exact()) {
            return inputs.to_vec();
        }
        self.guarded(Op::Primitive(Primitive::CheckBothInts), inputs, Type::NEVER, fallback);
        inputs.iter().map(|&input| self.emit(Op::Narrow, &[input], Type::INT)).collect()
    }

    /// Those with their bit set in `ints` may be ints; but not all at once, unless that `is_settled`.
    fn as_floats(&mut self, mut inputs: Vec<Val>, ints: u8, is_settled: bool, fallback: &mut Fallback) -> Vec<Val> {
        for (bit, input) in inputs.iter_mut().enumerate() {
            *input = self.check(*input, if ints >> bit & 1 == 1 { Type::NUMBER } else { Type::FLOAT }, fallback);
        }
        if !is_settled && inputs.iter().all(|&input| self.ty(input).overlaps(Type::INT)) {
            let pair = [inputs[0], inputs[inputs.len() - 1]];
            self.guarded(Op::Primitive(Primitive::CheckNotBothInts), &pair, Type::NEVER, fallback);
        }
        inputs.into_iter().map(|input| self.primitive(Primitive::ToFloat, &[input], Type::FLOAT)).collect()
    }

    pub(super) fn check_elements(
        &mut self,
        vector: Val,
        element: Element,
        writable: bool,
        fallback: &mut Fallback,
    ) -> Val {
        let vector = self.check(vector, Type::VECTOR, fallback);
        self.guarded(Op::CheckElements { element, writable }, &[vector], Type::VECTOR, fallback)
    }

    pub(super) fn take_case(
        &mut self,
        instruction: &Instruction,
        index: usize,
        mut inputs: Vec<Val>,
        fallback: &mut Fallback,
    ) {
        let info = instruction.opcode.info();
        let case = &info.cases[index];
        for (place, &wanted) in case.inputs.iter().enumerate() {
            let (given, checked) = (inputs[place], self.check(inputs[place], Type::of_case(wanted), fallback));
            inputs.iter_mut().filter(|input| **input == given).for_each(|input| *input = checked);
            // This comes before the test of an item, whose type changes more often than a vector's elements do.
            if let Some((element, writable)) = elements_of(wanted) {
                inputs[place] = self.check_elements(checked, element, writable, fallback);
            }
        }
        if matches!(instruction.opcode, Opcode::StepLess | Opcode::StepLessEqual) && case.total {
            return self.step(instruction, &inputs);
        }
        if instruction.opcode == Opcode::JumpElement {
            return self.jump_element(instruction, index, inputs);
        }
        self.check_preconditions(case, &mut inputs, fallback);
        let mut result = self.case_node(instruction.opcode, index, &inputs, fallback);
        let test = match (case.result, instruction.target()) {
            (Some(_), Some(_)) => self.emit(Op::Taken, &[result], Type::WORD),
            _ => result,
        };
        if case.result == Some(CaseType::Any) && !info.has_effect {
            result = self.expect(result, Type::ANY);
        }
        instruction.destination().inspect(|&register| self.set_register(register, result));
        instruction
            .target()
            .inspect(|&target| self.branch(test, true, target, case.result.is_none() && !info.has_effect));
    }

    /// A counted loop's end, as the two instructions that the optimizer made it from.
    fn step(&mut self, instruction: &Instruction, inputs: &[Val]) {
        let comparison = if instruction.opcode == Opcode::StepLess { Opcode::JumpLess } else { Opcode::JumpLessEqual };
        let one = self.graph.int(1);
        let next = self.on_ints(Opcode::Add, inputs[0], one);
        let test = self.on_ints(comparison, next, inputs[1]);
        self.set_register(instruction.operands[0], next);
        instruction.target().inspect(|&target| self.branch(test, true, target, false));
    }

    /// An operator that cannot fail on two ints.
    pub(super) fn on_ints(&mut self, opcode: Opcode, left: Val, right: Val) -> Val {
        let index = case_for(opcode, &[Type::INT; 2]).unwrap_or_default();
        self.case_node(opcode, index, &[left, right], &mut Fallback::Guard)
    }

    pub(super) fn check_preconditions(&mut self, case: &Case, inputs: &mut [Val], fallback: &mut Fallback) {
        for precondition in case.preconditions {
            let (place, primitive, against) = match *precondition {
                Precondition::Divisor(input) => (input, Primitive::CheckDivisor, None),
                Precondition::InBounds { vector, index } => {
                    (index, Primitive::CheckBounds, Some(self.part(case, Part::Length(vector), inputs)))
                }
            };
            let input = &mut inputs[usize::from(place)];
            let args: Vec<Val> = [*input].into_iter().chain(against).collect();
            *input = self.guarded(Op::Primitive(primitive), &args, self.ty(*input), fallback);
        }
    }

    fn part(&mut self, case: &Case, part: Part, inputs: &[Val]) -> Val {
        let element = |input: u8| elements_of(case.inputs[usize::from(input)]).map(|elements| elements.0);
        match part {
            Part::Input(input) => inputs[usize::from(input)],
            Part::Tag(input) => self.primitive(Primitive::TagOf, &[inputs[usize::from(input)]], Type::WORD),
            Part::Length(input) => self.emit(Op::Length(element(input)), &[inputs[usize::from(input)]], Type::INT),
            Part::Data(input) => {
                self.emit(Op::Data(element(input).unwrap_or(Element::Value)), &[inputs[usize::from(input)]], Type::DATA)
            }
            Part::Operand(place) => self.operand(place.into()),
            Part::Entry { table, key } => {
                let (table, key) = (inputs[usize::from(table)], inputs[usize::from(key)]);
                let kind = match self.graph.as_const(key).and_then(|constant| constant.string(self.reader)) {
                    Some(_) => Key::Literal,
                    None if self.ty(key).overlaps(Type::REFERENCE) => Key::Any,
                    None => Key::Scalar,
                };
                self.emit(Op::Find(kind), &[table, key], Type::DATA)
            }
        }
    }

    /// An operand that is not a value, as the interpreter has it.
    pub(super) fn operand(&mut self, place: usize) -> Val {
        self.graph.constant(Const::Operand { function: self.function(), pc: self.pc(), place: place as u8 }, Type::WORD)
    }

    /// The inputs have the case's types, and meet its preconditions.
    pub(super) fn case_node(&mut self, opcode: Opcode, index: usize, inputs: &[Val], fallback: &mut Fallback) -> Val {
        let case = &opcode.info().cases[index];
        let args: Vec<Val> = case.parts.iter().map(|&part| self.part(case, part, inputs)).collect();
        let is_branch = opcode.info().operands.iter().any(|operand| operand.kind == OperandKind::Target);
        let ty = case.result.map_or(if is_branch { Type::WORD } else { Type::NEVER }, Type::of_case);
        match Op::Case(opcode, index as u8) {
            _ if case.is_copy && self.ty(args[0]).is_within(ty) => args[0],
            op if case.gives_up => self.guarded(op, &args, ty, fallback),
            op => self.emit(op, &args, ty),
        }
    }

    pub(super) fn slow_path(&mut self, instruction: &Instruction, inputs: &[Val]) {
        let (info, mut inputs, mut args) = (instruction.opcode.info(), inputs.iter(), Vec::new());
        for operand in info.operands {
            let given = &instruction.operands[operand.place..];
            match operand.kind {
                OperandKind::Out | OperandKind::Target => {}
                OperandKind::Range => args.extend(self.registers(given[0], given[1])),
                kind if is_input(kind) => args.extend(inputs.next()),
                _ => args.push(self.operand(operand.place)),
            }
        }
        let ty = if info.never_throws { Type::ANY } else { Type::ANY.union(Type::THROW) };
        let outcome = self.emit(Op::Slow(instruction.opcode), &args, ty);
        self.finish_in_runtime(instruction, outcome);
    }

    /// Takes the outcome of a call that runs no Dino code and does the whole instruction.
    pub(super) fn finish_in_runtime(&mut self, instruction: &Instruction, outcome: Val) {
        let info = instruction.opcode.info();
        if !info.falls_through {
            return self.throw();
        }
        let result = if info.has_effect {
            self.accept(outcome)
        } else {
            let outcome = if self.has_thrown() { self.catch(outcome) } else { outcome };
            self.expect(outcome, Type::ANY)
        };
        match (instruction.destination(), instruction.target()) {
            (Some(register), _) => self.set_register(register, result),
            (None, Some(target)) => {
                let test = self.primitive(Primitive::Truth, &[result], Type::WORD);
                self.branch(test, true, target, !info.has_effect);
            }
            (None, None) => {}
        }
    }
}
