//! What stays true of a program while it runs, and the questions that native code may rest on.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::fingerprint::fingerprint;
use super::names::{Names, Symbol};
use super::outline::Outline;
use crate::bytecode::{Function, FunctionId, FunctionKind, Instruction, Liveness, Opcode, Program};
use crate::prelude::{Class, LibraryKind};
use crate::runtime::direct_member::{DirectMember, direct_member};
use crate::runtime::image::{FIRST_PROGRAM_BLOCK, Image};
use crate::runtime::layout::{TAG_FUN, Words};

/// Something that the JIT has asked of the program. Code is good for any program that gives the same answers.
/// `S` names a function or a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Question<S = Symbol> {
    Code(S),
    Header(S),
    Layout(S),
    Subclasses(S),
    /// What the access at `pc` of `function` finds in an instance of `block`.
    Member {
        block: S,
        function: S,
        pc: u32,
    },
}

impl<S> Question<S> {
    pub fn map<T>(self, mut rename: impl FnMut(S) -> T) -> Question<T> {
        match self {
            Self::Code(function) => Question::Code(rename(function)),
            Self::Header(function) => Question::Header(rename(function)),
            Self::Layout(block) => Question::Layout(rename(block)),
            Self::Subclasses(class) => Question::Subclasses(rename(class)),
            Self::Member { block, function, pc } => {
                Question::Member { block: rename(block), function: rename(function), pc }
            }
        }
    }
}

/// What a caller needs to know of a function.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub kind: FunctionKind,
    pub is_abstract: bool,
    pub parameters: u32,
    pub required: u32,
    pub variadic: bool,
    /// The run-time id of its context's block.
    pub context: u32,
}

/// What makers and users of a block's instances need to know.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub slots: usize,
    /// So many of the first slots are parameters that every instance is given.
    pub given: u32,
    /// A run-time id.
    pub parent: u32,
    pub has_destroy: bool,
}

#[derive(Default)]
struct Analyses {
    outline: OnceLock<Outline>,
    liveness: OnceLock<Liveness>,
    fingerprint: OnceLock<u64>,
}

pub struct Facts {
    pub program: Program,
    /// The run-time id of the program's function 0.
    pub first_function: u32,
    /// By function, what its constants were loaded as. Nothing that they point to is read.
    constants: Vec<Vec<Words>>,
    /// By the name that `call_builtin` gives.
    builtins: HashMap<u32, LibraryKind>,
    /// By the run-time id of a class, those of the blocks whose instances belong to it.
    subclasses: HashMap<u32, Vec<u32>>,
    analyses: Vec<Analyses>,
    /// By source file: what tells it from those of other programs.
    pub file_keys: Vec<u64>,
    names: OnceLock<Names>,
}

impl Facts {
    pub fn of(image: &Image, file_keys: Vec<u64>) -> Self {
        let functions = || (0..).zip(&image.program.functions);
        let constants = functions().map(|(id, function)| {
            let first = image.functions[id as usize].first_constant as usize;
            image.constants[first..first + function.constants.len()].to_vec()
        });
        let mut builtins = HashMap::default();
        for (id, function) in functions() {
            for (pc, call) in (0..).zip(&function.code).filter(|(_, call)| call.opcode == Opcode::CallBuiltin) {
                builtins.insert(call.operands[1], image.builtins[image.linked_operand(id, pc, 1) as usize].info.kind);
            }
        }
        Self {
            program: image.program.clone(),
            first_function: image.function_id(0),
            constants: constants.collect(),
            builtins,
            subclasses: image.classes().map(|class| (class, image.subclasses(class))).collect(),
            analyses: functions().map(|_| Analyses::default()).collect(),
            file_keys,
            names: OnceLock::new(),
        }
    }

    pub fn function(&self, function: FunctionId) -> &Function {
        &self.program.functions[function as usize]
    }

    /// The function of the program that has a run-time id.
    pub fn function_with_id(&self, id: u32) -> Option<FunctionId> {
        id.checked_sub(self.first_function)
    }

    /// With those of the library.
    pub fn block_count(&self) -> u32 {
        FIRST_PROGRAM_BLOCK + self.program.blocks.len() as u32
    }

    pub fn symbol(&self, function: FunctionId) -> Symbol {
        Symbol::Function(self.first_function + function)
    }

    pub fn outline(&self, function: FunctionId) -> &Outline {
        self.analyses[function as usize].outline.get_or_init(|| Outline::of(self.function(function)))
    }

    pub fn liveness(&self, function: FunctionId) -> &Liveness {
        self.analyses[function as usize].liveness.get_or_init(|| Liveness::of(self.function(function)))
    }

    pub fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(&self.program, self.first_function, &self.file_keys))
    }

    pub fn fingerprint(&self, function: FunctionId) -> u64 {
        *self.analyses[function as usize].fingerprint.get_or_init(|| fingerprint(self, function))
    }

    pub(super) fn constant(&self, function: FunctionId, index: u32) -> Words {
        self.constants[function as usize][index as usize]
    }

    /// The run-time id of the function that a constant is.
    pub(super) fn constant_function(&self, function: FunctionId, index: u32) -> Option<u32> {
        let tag = self.constant(function, index).tag;
        (tag & 0xff == TAG_FUN).then_some((tag >> 32) as u32)
    }

    pub(super) fn builtin(&self, name: u32) -> Option<LibraryKind> {
        self.builtins.get(&name).copied()
    }

    pub fn header(&self, function: FunctionId) -> Header {
        let &Function { kind, is_abstract, parameters, required, variadic, context, .. } = self.function(function);
        Header { kind, is_abstract, parameters, required, variadic, context: FIRST_PROGRAM_BLOCK + context }
    }

    /// `None` for a block of the library, and for the top level.
    pub(super) fn layout(&self, id: u32) -> Option<Layout> {
        let block = self.program.blocks.get(id.checked_sub(FIRST_PROGRAM_BLOCK)? as usize)?;
        let parent = FIRST_PROGRAM_BLOCK + block.parent?;
        let given = block.function.map(|function| self.function(function)).and_then(|function| {
            let makes_it =
                |it: &&Instruction| it.opcode == Opcode::NewInstance && FIRST_PROGRAM_BLOCK + it.operands[1] == id;
            Some(function.code.iter().find(makes_it)?.operands[3].min(function.required))
        });
        Some(Layout {
            slots: block.slots.len(),
            given: given.unwrap_or(0),
            parent,
            has_destroy: block.destroy.is_some(),
        })
    }

    pub fn subclasses(&self, class: u32) -> &[u32] {
        self.subclasses.get(&class).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_exception_class(&self, class: u32) -> bool {
        let exceptions = self.subclasses(Class::Except as u32);
        let own = |&&block: &&u32| match block.checked_sub(FIRST_PROGRAM_BLOCK) {
            Some(block) => self.program.blocks[block as usize].function == self.function_with_id(class),
            None => block == class,
        };
        self.subclasses(class).iter().find(own).is_some_and(|block| exceptions.binary_search(block).is_ok())
    }

    pub fn member(&self, block: u32, function: FunctionId, pc: u32) -> Option<DirectMember> {
        direct_member(&self.program, block, function, pc)
    }

    /// A hash of the answer, in terms that mean the same in other versions of the program. `None` if the question
    /// makes no sense in this one.
    pub fn answer(&self, question: Question) -> Option<u64> {
        let (names, mut hasher) = (self.names(), Xxh3Default::new());
        let block_name = |id| names.name(Symbol::Block(id));
        let function_of = |symbol: Symbol| self.function_with_id(symbol.id());
        match question {
            Question::Code(function) => return Some(self.fingerprint(function_of(function)?)),
            Question::Header(function) => {
                let Header { kind, is_abstract, parameters, required, variadic, context } =
                    self.header(function_of(function)?);
                (kind, is_abstract, parameters, required, variadic, block_name(context)).hash(&mut hasher);
            }
            Question::Layout(block) => {
                let stable =
                    |Layout { slots, given, parent, has_destroy }| (slots, given, block_name(parent), has_destroy);
                self.layout(block.id()).map(stable).hash(&mut hasher);
            }
            Question::Subclasses(class) => {
                let mut blocks: Vec<_> = self.subclasses(class.id()).iter().map(|&id| block_name(id)).collect();
                blocks.sort_unstable();
                (blocks, self.is_exception_class(class.id())).hash(&mut hasher);
            }
            Question::Member { block, function, pc } => match self.member(block.id(), function_of(function)?, pc) {
                Some(DirectMember::Slot(slot)) => (0, slot).hash(&mut hasher),
                Some(DirectMember::Method(method)) => (1, names.name(self.symbol(method))).hash(&mut hasher),
                None => {}
            },
        }
        Some(hasher.finish())
    }
}
