//! Folds the checks and tests that types and constants decide, and removes what that leaves dead.

use super::{constants, dead_code, types};
use crate::bytecode::{Element, Opcode, Part};
use crate::jit::ir::{Const, Graph, MemberUse, Op, Place, Primitive, Shape, Type, Val, function_tag};
use crate::jit::snapshot::Reader;
use crate::runtime::direct_member::DirectMember;
use crate::runtime::layout::{TAG_BOOL, TAG_CHAR, TAG_SLICE};

pub fn run(graph: &mut Graph, reader: &Reader) {
    graph.tidy();
    // Each round but the last removes something.
    loop {
        types::infer(graph);
        let mut has_changed = false;
        for node in graph.placed().collect::<Vec<_>>() {
            has_changed |= fold(graph, reader, node);
        }
        if !(graph.tidy() | has_changed) {
            return dead_code::remove(graph);
        }
    }
}

enum Folded {
    Value(Val),
    Passes,
    Fails,
    /// Another operation, on the same operands, that cannot fail.
    Becomes(Op, Type),
}

/// Tells whether `node` has changed.
pub fn fold(graph: &mut Graph, reader: &Reader, node: Val) -> bool {
    graph.update_operands(node);
    match outcome(graph, reader, node) {
        None => return false,
        Some(Folded::Value(value)) => graph.replace(node, value),
        Some(Folded::Passes) => graph.remove(node),
        Some(Folded::Fails) => (graph[node].op, graph[node].args) = (Op::Fail, Default::default()),
        Some(Folded::Becomes(op, ty)) => (graph[node].op, graph[node].ty, graph[node].exit) = (op, ty, None),
    }
    true
}

fn outcome(graph: &mut Graph, reader: &Reader, node: Val) -> Option<Folded> {
    use Folded::*;
    if let Op::New(Shape::Vector(None)) = graph[node].op {
        let element = packing(&graph[node].args.iter().map(|&item| graph[item].ty).collect::<Vec<_>>())?;
        return Some(Becomes(Op::New(Shape::Vector(Some(element))), Type::VECTOR));
    }
    let (&first, second) = (graph[node].args.first()?, graph[node].args.get(1).copied());
    let (ty, string) = (graph[first].ty, graph.as_const(first).and_then(|constant| constant.string(reader)));
    let first_if = |holds| if holds { Value(first) } else { Fails };
    Some(match graph[node].op.clone() {
        Op::Check(wanted) if !ty.overlaps(wanted) => Fails,
        Op::Check(wanted) | Op::Is(wanted) if ty.overlaps(wanted) && !ty.is_within(wanted) => return None,
        Op::Check(_) => Value(first),
        Op::Narrow if ty != Type::NEVER && ty.is_within(graph[node].ty) => Value(first),
        Op::Is(wanted) => Value(graph.word(ty.overlaps(wanted))),
        Op::Expect(truth) if (graph.as_bits(first)? != 0) == truth => Passes,
        Op::Expect(_) => Fails,
        Op::CheckElements { element, writable } => first_if(string?.0 == element && !writable),
        Op::Length(_) => Value(graph.int(string?.1.len() as i64)),
        Op::Data(Element::Byte) => match graph.as_const(first)? {
            Const::Pooled { function, index } if string?.1.len() <= Const::LONGEST_TEXT => {
                Value(graph.constant(Const::Text { function, index }, Type::DATA))
            }
            _ => return None,
        },
        Op::Case(Opcode::Unslice, _) => {
            Value(graph.part(node, Part::Input(0)).filter(|&source| !graph[source].ty.overlaps(Type::kind(TAG_SLICE)))?)
        }
        Op::Case(opcode, _) => Value(constants::result(graph, node, opcode)?),
        Op::Member { function, pc, kind } => match (reader.member(ty.block()?, function, pc), kind) {
            (Some(DirectMember::Slot(slot)), MemberUse::Slot | MemberUse::Either) => {
                Becomes(Op::Load(Place::Slot { block: ty.block()?, slot }), Type::ANY)
            }
            (Some(DirectMember::Method(method)), MemberUse::Method | MemberUse::Either) => {
                let id = reader.function_id(method);
                Becomes(Op::New(Shape::Closure(id)), Type::of(function_tag(id)))
            }
            (Some(_), MemberUse::Store) => return None,
            _ => Fails,
        },
        Op::Primitive(primitive) => match primitive {
            Primitive::TagOf => Value(graph.constant(Const::Tag(ty.tag()?), Type::WORD)),
            Primitive::ToFloat if ty == Type::FLOAT => Value(first),
            Primitive::ToFloat if ty == Type::INT => {
                Value(graph.constant(Const::Bits((graph.as_bits(first)? as f64).to_bits() as i64), Type::FLOAT))
            }
            Primitive::CheckBothInts if ty == Type::INT && graph[second?].ty == Type::INT => Passes,
            Primitive::CheckBothInts if !ty.overlaps(Type::INT) || !graph[second?].ty.overlaps(Type::INT) => Fails,
            Primitive::CheckNotBothInts if !ty.overlaps(Type::INT) || !graph[second?].ty.overlaps(Type::INT) => Passes,
            Primitive::CheckDivisor => first_if(!matches!(graph.as_bits(first)?, 0 | -1)),
            Primitive::CheckBounds => first_if((graph.as_bits(first)? as u64) < graph.as_bits(second?)? as u64),
            Primitive::IsInstance => {
                let Const::Subclasses(class) = graph.as_const(second?)? else { return None };
                let block = if ty.overlaps(Type::INSTANCE) { Some(ty.block()?) } else { None };
                Value(graph.word(block.is_some_and(|block| reader.subclasses(class).contains(&block))))
            }
            Primitive::ContextOfClosure | Primitive::ContextOfInstance => {
                let made = &graph[graph.origin(first)];
                matches!(made.op, Op::New(Shape::Closure(_) | Shape::Instance(_))).then(|| Value(made.args[0]))?
            }
            // No collection happens under native code, so what it has allocated is still young.
            Primitive::Barrier if matches!(graph[graph.origin(first)].op, Op::New(_)) => Passes,
            Primitive::Barrier if !graph[second?].ty.overlaps(Type::REFERENCE) => Passes,
            _ => return None,
        },
        _ => return None,
    })
}

/// How the runtime would pack elements of these types, if they tell.
fn packing(types: &[Type]) -> Option<Element> {
    let common = types.iter().fold(Type::ANY, |common, &ty| common.intersection(ty));
    let packs = |&element: &Element| types.iter().all(|&ty| ty == Type::of_element(element));
    let may_be_packed =
        [Type::NUMBER, Type::kind(TAG_CHAR), Type::kind(TAG_BOOL)].iter().any(|&it| common.overlaps(it));
    match types.is_empty() || !may_be_packed {
        true => Some(Element::Value),
        false => [Element::Int, Element::Float].into_iter().find(packs),
    }
}
