//! The obstacles that are left in a graph after the passes.

use super::{Allocated, Hindrance, HotSpot, Obstacle, feedback};
use crate::bytecode::{Element, FunctionKind, Instruction, Opcode, Position};
use crate::jit::ir::{Cfg, End, Graph, Heap, NaturalLoop, Nature, Op, Primitive, Shape, Type, Val};
use crate::runtime::Place;
use crate::runtime::image::Image;

fn instruction(image: &Image, place: Place) -> &Instruction {
    &image.program.functions[place.function as usize].code[place.pc as usize]
}

/// The spot with a busy instruction at `position`.
fn spot_at(image: &Image, spots: &[HotSpot], position: Position) -> Option<usize> {
    spots.iter().position(|spot| spot.busy.iter().any(|&place| instruction(image, place).position == position))
}

pub fn read(image: &Image, graph: &Graph, spots: &mut [HotSpot]) {
    for node in graph.placed().map(|node| &graph[node]) {
        let Some(allocated) = allocated(image, &node.op) else { continue };
        // An object is made inside its class, but it is the caller that can do without it.
        let callers = match node.op {
            Op::New(Shape::Instance(block)) if allocated != Allocated::Scope => calls_of(image, spots, block),
            _ => Vec::new(),
        };
        let survivors = graph.placed().filter(|&other| graph[other].op == node.op).count();
        for position in if (1..=survivors).contains(&callers.len()) { callers } else { vec![node.position] } {
            let spot = spot_at(image, spots, position);
            spot.into_iter().for_each(|spot| spots[spot].add(position, Obstacle::Allocation(allocated.clone())));
        }
    }
    let cfg = Cfg::of(graph);
    for found in &cfg.loops {
        // What is inlined comes in the middle, so the last nodes are the loop's own.
        let mut nodes = found.nodes(graph).collect::<Vec<_>>().into_iter().rev();
        let Some(spot) =
            nodes.find_map(|node| spot_at(image, spots, graph[node].position).filter(|&it| spots[it].is_loop))
        else {
            continue;
        };
        let (spot, is_innermost) =
            (&mut spots[spot], cfg.loops.iter().filter(|other| found.contains(other.header)).count() == 1);
        for variable in graph[found.header].params.iter().map(|&parameter| &graph[parameter]) {
            // With more types than this, it is only that nothing is known.
            let kinds = feedback::several(variable.ty.kinds() as u16).filter(|kinds| kinds.count_ones() <= 3);
            if let Some((kinds, name)) = kinds.zip(variable.name.as_deref()) {
                spot.add(spot.position, Obstacle::ChangesType { name: Some(name.to_owned()), kinds });
            }
        }
        if is_innermost && let Some(hindrance) = hindrance(graph, found) {
            // An expression over slices is a loop of its own.
            let slice = spot.busy.iter().map(|&place| instruction(image, place)).find(|slice| {
                slice.opcode == Opcode::Slice
                    && found.nodes(graph).any(|node| graph[node].position.line == slice.position.line)
            });
            spot.add(slice.map_or(spot.position, |slice| slice.position), Obstacle::NotVectorized(hindrance));
        }
    }
}

fn allocated(image: &Image, op: &Op) -> Option<Allocated> {
    Some(match *op {
        Op::New(Shape::Instance(block)) => match image.function_of_block(block) {
            Some(class) if image.function_kind(class) == FunctionKind::Class => {
                Allocated::Object(image.function_name(class).to_owned())
            }
            _ => Allocated::Scope,
        },
        Op::New(Shape::Vector(_))
        | Op::Slow(Opcode::NewVector | Opcode::Repeat)
        | Op::Primitive(Primitive::NewNumbers) => Allocated::Vector,
        Op::New(Shape::Record) | Op::Slow(Opcode::NewTable) => Allocated::Table,
        Op::Case(Opcode::Concat, _) | Op::Join(_) => Allocated::Text,
        _ => return None,
    })
}

/// The busy calls of the class whose body is `block`.
fn calls_of(image: &Image, spots: &[HotSpot], block: u32) -> Vec<Position> {
    let is_wanted = |&&place: &&Place| {
        let mut callees = image.targets(place.function, place.pc).iter();
        instruction(image, place).window().is_some()
            && callees.any(|callee| Some(callee.id) == image.function_of_block(block))
    };
    spots
        .iter()
        .flat_map(|spot| &spot.busy)
        .filter(is_wanted)
        .map(|&place| instruction(image, place).position)
        .collect()
}

/// Why a loop over packed numbers certainly runs one element at a time.
fn hindrance(graph: &Graph, found: &NaturalLoop) -> Option<Hindrance> {
    let has = |test: &dyn Fn(&Op) -> bool| found.nodes(graph).any(|node| test(&graph[node].op));
    let is_of_numbers = |op: &Op| {
        let mut elements = op.case().into_iter().flat_map(|case| case.inputs).filter_map(|input| input.element());
        op.reads().union(op.writes()).overlaps(Heap::ELEMENTS)
            && elements.any(|it| matches!(it, Element::Int | Element::Float))
    };
    let is_call =
        |op: &Op| matches!(op, Op::Slow(_)) || matches!(op, Op::Primitive(_)) && op.nature() == Nature::Effect;
    // `for … of` also compares its cursor with the largest int, which never ends the loop.
    let is_endless = |end: &End| matches!(*end, End::Branch { test, .. } if graph[test].args.iter().any(|&it| graph.as_bits(it) == Some(i64::MAX)));
    let ends = found.blocks().map(|block| &graph[block].end).filter(|end| !is_endless(end));
    let exits = ends.flat_map(End::successors).filter(|&next| !found.contains(next)).count();
    let carried = carried_values(graph, found);
    Some(match () {
        () if !has(&is_of_numbers) => return None,
        () if has(&is_call) => Hindrance::Call,
        () if exits > 1 => Hindrance::EarlyExit,
        () if has(&|op| *op == Op::Primitive(Primitive::CheckBounds)) => Hindrance::Bounds,
        () if carried.iter().any(|&(value, _)| graph[value].ty == Type::FLOAT) => Hindrance::FloatOrder,
        () if carried.iter().any(|&(_, is_sum)| !is_sum) => Hindrance::Recurrence,
        () if has(&|op| matches!(op, Op::Case(Opcode::Div | Opcode::Rem, 0))) => Hindrance::Division,
        () if has(&Op::can_fail) => Hindrance::Check,
        () => return None,
    })
}

/// The variables that arithmetic takes from one round to the next, and whether each is a counter or a plain sum.
fn carried_values(graph: &Graph, found: &NaturalLoop) -> Vec<(Val, bool)> {
    let Some(End::Jump(_, nexts)) = found.latches.first().map(|&latch| &graph[latch].end) else { return Vec::new() };
    let carried = |(&value, &next): (&Val, &Val)| {
        let (mut dependents, mut is_sum) = (vec![value], true);
        for node in found.nodes(graph) {
            if graph[node].args.iter().any(|argument| dependents.contains(argument)) {
                dependents.push(node);
            }
        }
        let mut at = next;
        while at != value {
            is_sum &= !matches!(graph[at].op, Op::Case(Opcode::Mul | Opcode::Div | Opcode::Rem, _));
            at = *graph[at].args.iter().find(|argument| dependents.contains(argument))?;
        }
        (next != value).then_some((value, is_sum))
    };
    graph[found.header].params.iter().zip(nexts).filter_map(carried).collect()
}
