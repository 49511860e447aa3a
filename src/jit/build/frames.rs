//! The registers of the frames being built, and the places where paths meet.

use std::collections::BTreeMap;

use super::Builder;
use crate::bytecode::{FunctionId, RegisterSet, Source};
use crate::jit::ir::{BlockId, Const, End, Type, Val, instance_tag};
use crate::runtime::image::FIRST_PROGRAM_BLOCK;

/// The frame of the function being compiled, or of one inlined into it.
#[derive(Clone)]
pub struct Frame {
    pub function: FunctionId,
    pub pc: u32,
    pub registers: BTreeMap<u32, Val>,
    /// It has made a tail call, so the interpreter would no longer have it.
    pub is_gone: bool,
}

impl Frame {
    pub fn keep(&mut self, live: &RegisterSet) {
        self.registers.retain(|&register, _| live.contains(register));
    }
}

/// A block that has yet to be ended, and the frames as they stand there.
pub struct Path {
    pub block: BlockId,
    pub frames: Vec<Frame>,
}

impl Builder<'_> {
    pub(super) fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the root's is always there")
    }

    pub(super) fn function(&self) -> FunctionId {
        self.frames[self.frames.len() - 1].function
    }

    pub(super) fn pc(&self) -> u32 {
        self.frames[self.frames.len() - 1].pc
    }

    pub(super) fn register(&mut self, register: u32) -> Val {
        let known = self.top().registers.get(&register).copied();
        known.unwrap_or_else(|| self.graph.bare(Type::UNASSIGNED))
    }

    pub(super) fn registers(&mut self, first: u32, count: u32) -> Vec<Val> {
        (first..first + count).map(|register| self.register(register)).collect()
    }

    pub(super) fn set_register(&mut self, register: u32, value: Val) {
        if self.graph[value].name.is_none() && self.graph.as_const(value).is_none() {
            self.graph[value].name = self.code().variable_name(register, self.position).map(Into::into);
        }
        self.top().registers.insert(register, value);
    }

    /// Every register that holds `old` now holds `new`, which is the same value with more known of it.
    pub(super) fn refine(&mut self, old: Val, new: Val) {
        self.graph[new].name = self.graph[old].name.clone();
        let values = self.frames.iter_mut().flat_map(|frame| frame.registers.values_mut());
        values.filter(|value| **value == old).for_each(|value| *value = new);
    }

    pub(super) fn source(&mut self, operand: u32) -> Val {
        match Source::decode(operand) {
            Source::Register(register) => self.register(register),
            Source::Constant(index) => self.constant(index),
        }
    }

    fn constant(&mut self, index: u32) -> Val {
        let (function, value) = (self.function(), self.reader.constant(self.function(), index));
        let ty = Type::of(value.tag);
        match ty.function().and_then(|id| self.reader.function_with_id(id)) {
            Some(_) => self.graph.constant(Const::TopLevel, ty),
            None if ty.is_bare() => self.graph.bare(ty),
            None if ty.is_within(Type::REFERENCE) => {
                self.graph.pooled(value.bits, Const::Pooled { function, index }, ty)
            }
            None => self.graph.constant(Const::Bits(value.bits), ty),
        }
    }

    /// The type of what a scope register holds.
    pub(super) fn scope_type(&self, register: u32) -> Type {
        self.code().scope_block(register).map_or(Type::ANY, |block| Type::of(instance_tag(FIRST_PROGRAM_BLOCK + block)))
    }

    /// The top level has one instance, so its type tells which.
    pub(super) fn top_level_if(&mut self, ty: Type) -> Option<Val> {
        (ty == Type::TOP_LEVEL).then(|| self.graph.constant(Const::TopLevel, ty))
    }

    /// Leaves the present block open, for [`Self::merge`].
    pub(super) fn take_path(&mut self) -> Option<Path> {
        Some(Path { block: self.block.take()?, frames: self.frames.clone() })
    }

    /// Goes on from where `paths` meet, before the instruction `pc` of their innermost frame.
    pub(super) fn merge(&mut self, paths: Vec<Path>, pc: u32) {
        if let Some(frame) = paths.first().and_then(|path| path.frames.last()) {
            let live = self.reader.live_before(frame.function, pc);
            self.merge_keeping(paths, &live);
        }
    }

    /// Of the innermost frame, only the `live` registers are kept.
    pub(super) fn merge_keeping(&mut self, mut paths: Vec<Path>, live: &RegisterSet) {
        paths.iter_mut().filter_map(|path| path.frames.last_mut()).for_each(|frame| frame.keep(live));
        let Some(first) = paths.first() else { return };
        (self.block, self.frames) = (Some(first.block), first.frames.clone());
        if paths.len() == 1 {
            return;
        }
        let (block, nothing) = (self.graph.add_block(), self.graph.bare(Type::UNASSIGNED));
        paths.iter().for_each(|path| self.graph[path.block].end = End::Jump(block, Vec::new()));
        let mut chosen: BTreeMap<Vec<Val>, Val> = BTreeMap::new();
        for depth in 0..self.frames.len() {
            let registers = paths.iter().flat_map(|path| path.frames[depth].registers.keys().copied());
            for register in registers.collect::<std::collections::BTreeSet<u32>>() {
                let on = |path: &Path| path.frames[depth].registers.get(&register).copied().unwrap_or(nothing);
                let values: Vec<Val> = paths.iter().map(on).collect();
                let merged =
                    *chosen.entry(values).or_insert_with_key(|values| self.merge_values(block, &paths, values));
                self.frames[depth].registers.insert(register, merged);
            }
        }
        self.block = Some(block);
    }

    /// The value that is `values[n]` after path `n`.
    fn merge_values(&mut self, block: BlockId, paths: &[Path], values: &[Val]) -> Val {
        let ty = values.iter().fold(Type::NEVER, |ty, &value| ty.union(self.ty(value)));
        let is_common = |&earlier: &Val| values.iter().all(|&value| self.graph.lineage(value).any(|it| it == earlier));
        // Paths that have only checked one value in different ways need no parameter for it.
        let common = self.graph.lineage(values[0]).find(is_common);
        common.filter(|&common| self.ty(common) == ty || !ty.is_exact()).unwrap_or_else(|| {
            let parameter = self.graph.add_parameter(block, ty);
            self.graph[parameter].name = values.iter().find_map(|&value| self.graph[value].name.clone());
            paths.iter().zip(values).for_each(|(path, &value)| self.graph.add_argument(path.block, value));
            parameter
        })
    }
}
