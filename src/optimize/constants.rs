//! Constant folding and propagation. What would throw, or give a NaN, is left to the run.

use std::cmp::Ordering;

use super::edit::{Pool, input_places};
use super::fact::{Fact, Outcome, Scalar};
use crate::bytecode::{Function, Instruction, Opcode, Source};

/// Puts what is known into instruction `pc`. Tells whether it can go.
pub fn fold(function: &mut Function, pool: &mut Pool, pc: usize, inputs: &[Fact], outcome: Outcome) -> bool {
    let mut instruction = function.code[pc];
    match (outcome.jumps.zip(instruction.target()), outcome.result.value) {
        (Some((false, _)), _) => return true,
        (Some((true, target)), _) => instruction = Instruction::new(Opcode::Jump, &[target], instruction.position),
        (None, Some(value)) if instruction.opcode != Opcode::Move => {
            let operands = [instruction.operands[0], pool.operand(function, value)];
            instruction = Instruction::new(Opcode::Move, &operands, instruction.position);
        }
        _ => {
            for (place, input) in input_places(&instruction).zip(inputs) {
                if let (Source::Register(_), Some(value)) = (Source::decode(instruction.operands[place]), input.value) {
                    instruction.operands[place] = pool.operand(function, value);
                }
            }
        }
    }
    function.code[pc] = instruction;
    false
}

#[derive(Clone, Copy)]
enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    #[inline]
    fn of(fact: &Fact) -> Option<Self> {
        match fact.value? {
            Scalar::Int(int) => Some(Self::Int(int)),
            Scalar::Bool(truth) => Some(Self::Int(truth.into())),
            Scalar::Char(code) => Some(Self::Int(code.into())),
            Scalar::Float(bits) => Some(Self::Float(f64::from_bits(bits))),
            _ => None,
        }
    }

    fn float(self) -> f64 {
        match self {
            Self::Int(int) => int as f64,
            Self::Float(float) => float,
        }
    }

    fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => Some(left.cmp(&right)),
            _ => self.float().partial_cmp(&other.float()),
        }
    }
}

fn float(value: f64) -> Option<Scalar> {
    (!value.is_nan()).then_some(Scalar::Float(value.to_bits()))
}

/// The result of an operator whose inputs are all known numbers.
#[inline]
pub fn result(opcode: Opcode, inputs: &[Fact]) -> Option<Scalar> {
    match inputs {
        [only] => unary(opcode, Number::of(only)?),
        [left, right] => binary(opcode, Number::of(left)?, Number::of(right)?),
        _ => None,
    }
}

fn unary(opcode: Opcode, operand: Number) -> Option<Scalar> {
    match (opcode, operand) {
        (Opcode::Negate, Number::Int(int)) => Some(Scalar::Int(int.wrapping_neg())),
        (Opcode::Complement, Number::Int(int)) => Some(Scalar::Int(!int)),
        (Opcode::Not, Number::Int(int)) => Some(Scalar::Int((int == 0).into())),
        (Opcode::ToNumber | Opcode::ToInt, Number::Int(int)) => Some(Scalar::Int(int)),
        (Opcode::ToInt, Number::Float(value)) if value.abs() < i64::MAX as f64 => Some(Scalar::Int(value as i64)),
        (Opcode::ToChar, Number::Int(code @ 0..=0x10ffff)) => Some(Scalar::Char(code as u32)),
        (Opcode::Negate, Number::Float(value)) => float(-value),
        (Opcode::ToNumber | Opcode::ToFloat, _) => float(operand.float()),
        (Opcode::Sqrt, _) => float(operand.float().sqrt()),
        _ => None,
    }
}

fn binary(opcode: Opcode, left: Number, right: Number) -> Option<Scalar> {
    let order = left.compare(right);
    let truth = |truth: bool| Some(Scalar::Int(truth.into()));
    match (opcode, left, right) {
        (Opcode::Less, ..) => truth(order.is_some_and(Ordering::is_lt)),
        (Opcode::LessEqual, ..) => truth(order.is_some_and(Ordering::is_le)),
        (Opcode::Equal, ..) => truth(order == Some(Ordering::Equal)),
        (Opcode::NotEqual, ..) => truth(order != Some(Ordering::Equal)),
        (_, Number::Int(left), Number::Int(right)) => on_ints(opcode, left, right).map(Scalar::Int),
        (Opcode::Add, ..) => float(left.float() + right.float()),
        (Opcode::Sub, ..) => float(left.float() - right.float()),
        (Opcode::Mul, ..) => float(left.float() * right.float()),
        (Opcode::Div, ..) => float(left.float() / right.float()),
        (Opcode::Rem, ..) => float(left.float() % right.float()),
        _ => None,
    }
}

fn on_ints(opcode: Opcode, left: i64, right: i64) -> Option<i64> {
    Some(match opcode {
        Opcode::Add => left.wrapping_add(right),
        Opcode::Sub => left.wrapping_sub(right),
        Opcode::Mul => left.wrapping_mul(right),
        Opcode::Div => left.checked_div(right)?,
        Opcode::Rem => left.checked_rem(right)?,
        Opcode::And => left & right,
        Opcode::Or => left | right,
        Opcode::Xor => left ^ right,
        Opcode::ShiftLeft => left.wrapping_shl(right as u32),
        Opcode::ShiftRight => left.wrapping_shr(right as u32),
        Opcode::ShiftRightUnsigned => (left as u64).wrapping_shr(right as u32) as i64,
        _ => return None,
    })
}

/// The int that an operator gives, or for a branch whether it jumps.
pub fn on_two_ints(opcode: Opcode, left: i64, right: i64) -> Option<i64> {
    let inputs = [left, right].map(|int| Fact::from(Scalar::Int(int)));
    match result(opcode, &inputs) {
        Some(Scalar::Int(int)) => Some(int),
        _ => decision(opcode, &inputs).map(i64::from),
    }
}

/// Whether a branch on known numbers jumps.
#[inline]
pub fn decision(opcode: Opcode, inputs: &[Fact]) -> Option<bool> {
    let (test, jumps_on) = match opcode {
        Opcode::JumpLess => (Opcode::Less, 1),
        Opcode::JumpNotLess => (Opcode::Less, 0),
        Opcode::JumpLessEqual => (Opcode::LessEqual, 1),
        Opcode::JumpNotLessEqual => (Opcode::LessEqual, 0),
        Opcode::JumpEqual => (Opcode::Equal, 1),
        Opcode::JumpNotEqual => (Opcode::Equal, 0),
        Opcode::JumpFalse => (Opcode::Not, 1),
        Opcode::JumpTrue => (Opcode::Not, 0),
        _ => return None,
    };
    result(test, inputs).map(|truth| truth == Scalar::Int(jumps_on))
}
