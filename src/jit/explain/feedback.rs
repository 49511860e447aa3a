//! The obstacles that the interpreter's feedback shows.

use super::{HotSpot, Obstacle};
use crate::bytecode::{
    Case, CaseType, Element, FIRST_PARAMETER, Function, Instruction, Opcode, OperandKind, Program, Source,
};
use crate::jit::build::MOST_TESTED;
use crate::runtime::Place;
use crate::runtime::feedback::Record;
use crate::runtime::layout::{TAG_BOOL, TAG_FLOAT, TAG_INT, TAG_NIL, TAG_UNDEF};
use crate::runtime::tier::Vm;

const NUMBERS: u16 = 1 << TAG_INT | 1 << TAG_FLOAT;

/// The types among `kinds`, if there are several. A value that may be nil costs only one test.
pub fn several(kinds: u16) -> Option<u16> {
    Some(kinds & !(1 << TAG_UNDEF | 1 << TAG_NIL | 1 << TAG_BOOL)).filter(|kinds| kinds.count_ones() > 1)
}

pub fn read(vm: &Vm, spot: &mut HotSpot) {
    let (image, function) = (&vm.image, &vm.image.program.functions[spot.function as usize]);
    for (register, seen) in (FIRST_PARAMETER..).zip(vm.profile(spot.function).parameters) {
        if let Some((kinds, name)) = several(seen.kinds).zip(function.variable_name(register, spot.position)) {
            spot.add(function.position, Obstacle::ChangesType { name: Some(name.to_owned()), kinds });
        }
    }
    let has_slices = spot.busy.iter().any(|place| function.code[place.pc as usize].opcode == Opcode::Slice);
    for Place { pc, .. } in spot.busy.clone() {
        let (instruction, record) = (&function.code[pc as usize], image.record(spot.function, pc));
        let targets = image.targets(spot.function, pc).iter().map(|target| target.id);
        let name = |id| Some(image.function_name(id)).filter(|name| !name.is_empty()).unwrap_or("fun").to_owned();
        let obstacle = match instruction.opcode {
            _ if targets.len() > MOST_TESTED && instruction.window().is_some() => {
                Some(Obstacle::ManyCallees(targets.map(name).collect()))
            }
            // A method's call follows, and is reported itself.
            _ if targets.len() > MOST_TESTED && image.targets(spot.function, pc)[0].meaning >= 0 => Some(
                Obstacle::ManyClasses(targets.filter_map(|block| image.function_of_block(block)).map(name).collect()),
            ),
            // A slice of one dimension, which has three bounds, records the kinds of its elements as cases.
            Opcode::Slice => (instruction.operands[3] == 3 && record.cases >> Element::Value as u16 & 1 == 1)
                .then_some(Obstacle::Unpacked { is_mixed: false }),
            Opcode::Add | Opcode::Sub | Opcode::Mul if record.took_slow_path() && !has_slices => {
                Some(Obstacle::SlowArithmetic)
            }
            Opcode::Index | Opcode::Element | Opcode::JumpElement => of_vector(instruction, record),
            _ => None,
        };
        let obstacle = obstacle.or_else(|| of_types(&image.program, function, pc, record));
        obstacle.into_iter().for_each(|obstacle| spot.add(instruction.position, obstacle));
    }
}

fn cases_run(instruction: &Instruction, record: Record) -> impl Iterator<Item = &'static Case> {
    instruction
        .opcode
        .info()
        .cases
        .iter()
        .enumerate()
        .filter(move |(index, _)| record.cases >> index & 1 == 1)
        .map(|it| it.1)
}

fn of_vector(instruction: &Instruction, record: Record) -> Option<Obstacle> {
    let has_read = |element| cases_run(instruction, record).any(|case| case.inputs[0].element() == Some(element));
    if has_read(Element::Value) && record.results != 0 && record.results & !NUMBERS == 0 {
        Some(Obstacle::Unpacked { is_mixed: record.results == NUMBERS })
    } else {
        (has_read(Element::Int) && has_read(Element::Float)).then_some(Obstacle::IntAndFloatVectors)
    }
}

/// A result of several types, or an operand that has been both an int and a float.
fn of_types(program: &Program, function: &Function, pc: u32, record: Record) -> Option<Obstacle> {
    let instruction = &function.code[pc as usize];
    if let Some(kinds) = several(record.results) {
        return Some(Obstacle::ChangesType { name: variable_read(program, instruction), kinds });
    }
    let inputs = instruction
        .opcode
        .info()
        .operands
        .iter()
        .filter(|operand| matches!(operand.kind, OperandKind::In | OperandKind::String));
    let has_been = |index: usize, wanted| cases_run(instruction, record).any(|case| case.inputs[index] == wanted);
    let (_, operand) =
        inputs.enumerate().find(|&(index, _)| has_been(index, CaseType::Int) && has_been(index, CaseType::Float))?;
    let Source::Register(register) = Source::decode(instruction.operands[operand.place]) else { return None };
    let producer = || function.code[..pc as usize].iter().rfind(|earlier| earlier.destination() == Some(register));
    let name = function.variable_name(register, instruction.position).map(str::to_owned);
    Some(Obstacle::ChangesType { name: name.or_else(|| variable_read(program, producer()?)), kinds: NUMBERS })
}

/// The name of the global or the member that an instruction reads.
fn variable_read(program: &Program, instruction: &Instruction) -> Option<String> {
    let name = match instruction.opcode {
        Opcode::GetGlobal => program.blocks[0].slots[instruction.operands[1] as usize],
        Opcode::GetMember => instruction.operands[2],
        _ => return None,
    };
    Some(program.names[name as usize].clone())
}
