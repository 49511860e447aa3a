//! Blocks and nodes.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Const, FrameState, Op, Type};
use crate::bytecode::{Part, Position};
use crate::jit::snapshot::Caution;

/// A node, and the value that it defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Val(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub u32);

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub args: SmallVec<[Val; 4]>,
    pub ty: Type,
    /// The checkpoint that it leaves through if it fails.
    pub exit: Option<Val>,
    pub position: Position,
    /// That of the variable which it was first assigned to.
    pub name: Option<Rc<str>>,
    /// What stands for it from now on: see [`Graph::replace`].
    pub(super) replacement: Option<Val>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum End {
    /// While the block is being built, and once it cannot be reached.
    #[default]
    Open,
    Jump(BlockId, Vec<Val>),
    /// `likely` is the truth that the test mostly has, if that is known.
    Branch {
        test: Val,
        then: BlockId,
        otherwise: BlockId,
        likely: Option<bool>,
    },
    /// By whether `node`, the block's last, has failed.
    Try {
        node: Val,
        passed: BlockId,
        failed: BlockId,
    },
    /// The ways into a loop's code: to the block that goes with the value's number, or else the first.
    Switch(Val, Vec<(i64, BlockId)>),
    Return(Val),
    /// Through a checkpoint.
    Leave(Val),
}

impl End {
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match *self {
            Self::Jump(target, _) => [target][..].into(),
            Self::Branch { then, otherwise, .. } => [then, otherwise].into(),
            Self::Try { passed, failed, .. } => [passed, failed].into(),
            Self::Switch(_, ref targets) => targets.iter().map(|target| target.1).collect(),
            Self::Open | Self::Return(_) | Self::Leave(_) => SmallVec::new(),
        }
    }

    /// The node of a `Try` is not among them.
    pub fn operands(&self) -> &[Val] {
        match self {
            Self::Jump(_, args) => args,
            Self::Branch { test: one, .. } | Self::Switch(one, _) | Self::Return(one) | Self::Leave(one) => {
                std::slice::from_ref(one)
            }
            Self::Open | Self::Try { .. } => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Val] {
        match self {
            Self::Jump(_, args) => args,
            Self::Branch { test: one, .. } | Self::Switch(one, _) | Self::Return(one) | Self::Leave(one) => {
                std::slice::from_mut(one)
            }
            Self::Open | Self::Try { .. } => &mut [],
        }
    }
}

/// What checks need in order to move to the end of the block before a loop.
#[derive(Clone, Copy, Debug)]
pub struct LoopEntry {
    pub checkpoint: Val,
    pub caution: Caution,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: Vec<Val>,
    pub nodes: Vec<Val>,
    pub end: End,
    /// For a loop's header, while checks may still move.
    pub loop_entry: Option<LoopEntry>,
}

#[derive(Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The first is the entry. Its parameters are those of a function that calls itself unboxed.
    pub blocks: Vec<Block>,
    /// Whether speed is worth more C.
    pub is_hot: bool,
    constants: HashMap<(Const, Type), Val>,
    /// By address.
    pooled: HashMap<(i64, Type), Const>,
}

impl Index<Val> for Graph {
    type Output = Node;

    fn index(&self, value: Val) -> &Node {
        &self.nodes[value.0 as usize]
    }
}

impl IndexMut<Val> for Graph {
    fn index_mut(&mut self, value: Val) -> &mut Node {
        &mut self.nodes[value.0 as usize]
    }
}

impl Index<BlockId> for Graph {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.0 as usize]
    }
}

impl IndexMut<BlockId> for Graph {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.0 as usize]
    }
}

impl Graph {
    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The nodes that are in blocks, in order.
    pub fn placed(&self) -> impl Iterator<Item = Val> {
        self.blocks.iter().flat_map(|block| &block.nodes).copied()
    }

    /// A node that is in no block yet.
    pub fn add(&mut self, op: Op, args: &[Val], ty: Type, position: Position) -> Val {
        self.nodes.push(Node { op, args: args.into(), ty, exit: None, position, name: None, replacement: None });
        Val(self.nodes.len() as u32 - 1)
    }

    pub fn append(&mut self, block: BlockId, op: Op, args: &[Val], ty: Type, position: Position) -> Val {
        let node = self.add(op, args, ty, position);
        self[block].nodes.push(node);
        node
    }

    pub fn add_parameter(&mut self, block: BlockId, ty: Type) -> Val {
        let parameter = self.add(Op::Parameter, &[], ty, Position::default());
        self[block].params.push(parameter);
        parameter
    }

    /// Gives the jump that ends `block` one more argument.
    pub fn add_argument(&mut self, block: BlockId, value: Val) {
        if let End::Jump(_, args) = &mut self[block].end {
            args.push(value);
        }
    }

    pub fn constant(&mut self, constant: Const, ty: Type) -> Val {
        let known = self.constants.get(&(constant, ty)).copied();
        let value = known.unwrap_or_else(|| self.add(Op::Const(constant), &[], ty, Position::default()));
        self.constants.insert((constant, ty), value);
        value
    }

    /// Equal string literals are one object, and so one value, whichever function names it.
    pub fn pooled(&mut self, address: i64, constant: Const, ty: Type) -> Val {
        let first = *self.pooled.entry((address, ty)).or_insert(constant);
        self.constant(first, ty)
    }

    pub fn int(&mut self, int: i64) -> Val {
        self.constant(Const::Bits(int), Type::INT)
    }

    pub fn word(&mut self, word: impl Into<i64>) -> Val {
        self.constant(Const::Bits(word.into()), Type::WORD)
    }

    /// Nil, an unassigned value or a status; or a stand-in for a value of which only the tag is read.
    pub fn bare(&mut self, ty: Type) -> Val {
        self.constant(Const::Bits(0), ty)
    }

    pub fn as_const(&self, value: Val) -> Option<Const> {
        if let Op::Const(constant) = self[value].op { Some(constant) } else { None }
    }

    pub fn as_bits(&self, value: Val) -> Option<i64> {
        if let Const::Bits(bits) = self.as_const(value)? { Some(bits) } else { None }
    }

    pub fn state(&self, checkpoint: Val) -> Option<&FrameState> {
        if let Op::Checkpoint(state) = &self[checkpoint].op { Some(state) } else { None }
    }

    /// The operand of a case that is this part of its template.
    pub fn part(&self, case: Val, part: Part) -> Option<Val> {
        let index = self[case].op.case()?.parts.iter().position(|&known| known == part)?;
        Some(self[case].args[index])
    }

    /// `value`, and then each value that it refines.
    pub fn lineage(&self, value: Val) -> impl Iterator<Item = Val> {
        let refined = |&value: &Val| self[value].op.is_refinement().then(|| self.resolve(self[value].args[0]));
        std::iter::successors(Some(self.resolve(value)), refined)
    }

    /// `value` before any check.
    pub fn origin(&self, value: Val) -> Val {
        self.lineage(value).last().unwrap_or(value)
    }

    /// Makes `new` stand for `old`. Uses follow in [`Self::update_operands`], and [`Self::tidy`] removes the node.
    pub fn replace(&mut self, old: Val, new: Val) {
        let new = self.resolve(new);
        if self[new].name.is_none() && self.as_const(new).is_none() {
            self[new].name = self[old].name.clone();
        }
        self[old].replacement = Some(new).filter(|&new| new != old);
    }

    /// Takes away a node that has no uses.
    pub fn remove(&mut self, node: Val) {
        let nothing = self.bare(Type::NEVER);
        self.replace(node, nothing);
    }

    pub fn is_replaced(&self, value: Val) -> bool {
        self[value].replacement.is_some()
    }

    pub fn resolve(&self, mut value: Val) -> Val {
        while let Some(next) = self[value].replacement {
            value = next;
        }
        value
    }

    pub fn update_operands(&mut self, node: Val) {
        for index in 0..self[node].args.len() {
            self[node].args[index] = self.resolve(self[node].args[index]);
        }
    }

    pub fn update_end(&mut self, block: BlockId) {
        let mut end = std::mem::take(&mut self[block].end);
        end.operands_mut().iter_mut().for_each(|operand| *operand = self.resolve(*operand));
        self[block].end = end;
    }
}
