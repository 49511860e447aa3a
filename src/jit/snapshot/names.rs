//! Stable names: what a function, a block or a global is called in every version of a program.
//!
//! Invariant: no two things of one program have the same name. That alone makes cached code right, since its
//! fingerprints and its links go by the same names. How well a name survives an edit decides only how much is reused.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use crate::bytecode::{Constant, Function, FunctionId, Opcode, Program};
use crate::runtime::image::FIRST_PROGRAM_BLOCK;

/// How many of the functions around a function go into its name.
const MOST_ANCESTORS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name(u64);

/// Something whose number depends on the rest of the program: a run-time id, or a slot of the top level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    Function(u32),
    Block(u32),
    Global(u32),
}

impl Symbol {
    pub fn id(self) -> u32 {
        let (Self::Function(id) | Self::Block(id) | Self::Global(id)) = self;
        id
    }
}

#[derive(Default)]
pub struct Names {
    functions: Vec<Name>,
    blocks: Vec<Name>,
    globals: Vec<Name>,
    symbols: HashMap<Name, Symbol>,
    /// How many have wanted each name.
    claims: HashMap<u64, u32>,
    /// By function of the program: the source file that it is cached with.
    homes: Vec<u16>,
}

fn hash(value: impl Hash) -> u64 {
    Xxh3DefaultBuilder::new().hash_one(value)
}

impl Names {
    pub fn of(program: &Program, first_function: u32, file_keys: &[u64]) -> Self {
        let (owners, mut names) = (block_owners(program), Self::default());
        for id in 0..first_function {
            names.add(Symbol::Function(id), hash(("library function", id)));
        }
        for id in 0..FIRST_PROGRAM_BLOCK {
            names.add(Symbol::Block(id), hash(("library block", id)));
        }
        let (parents, labels) = (parents(program, &owners), program.functions.iter().map(label).collect::<Vec<_>>());
        let main_file = program.functions[program.main as usize].position.file;
        for function in 0..program.functions.len() {
            let ancestors = std::iter::successors(Some(function), |&inner| parents[inner].map(|id| id as usize));
            let path: Vec<usize> = ancestors.take(MOST_ANCESTORS).collect();
            let written = path.iter().map(|&id| &program.functions[id]).rfind(|function| !function.in_library);
            let home = written.map_or(main_file, |outermost| outermost.position.file);
            let file = written.and_then(|_| file_keys.get(home as usize));
            let labels: Vec<u64> = path.iter().map(|&id| labels[id]).collect();
            names.add(Symbol::Function(first_function + function as u32), hash((file, labels)));
            names.homes.push(home);
        }
        for (id, owner) in (FIRST_PROGRAM_BLOCK..).zip(owners) {
            let owner = owner.map(|owner| names.functions[(first_function + owner) as usize]);
            names.add(Symbol::Block(id), hash(("block", owner)));
        }
        for (slot, &name) in (0..).zip(&program.blocks[0].slots) {
            names.add(Symbol::Global(slot), hash(("global", &program.names[name as usize])));
        }
        names
    }

    /// Those that want the same name are told apart by their order.
    fn add(&mut self, symbol: Symbol, wanted: u64) {
        let claims = self.claims.entry(wanted).or_default();
        let name = loop {
            *claims += 1;
            let name = Name(hash((wanted, *claims)));
            if !self.symbols.contains_key(&name) {
                break name;
            }
        };
        self.symbols.insert(name, symbol);
        match symbol {
            Symbol::Function(_) => self.functions.push(name),
            Symbol::Block(_) => self.blocks.push(name),
            Symbol::Global(_) => self.globals.push(name),
        }
    }

    pub fn name(&self, symbol: Symbol) -> Name {
        match symbol {
            Symbol::Function(id) => self.functions[id as usize],
            Symbol::Block(id) => self.blocks[id as usize],
            Symbol::Global(slot) => self.globals[slot as usize],
        }
    }

    pub fn find(&self, name: Name) -> Option<Symbol> {
        self.symbols.get(&name).copied()
    }

    pub fn home(&self, function: FunctionId) -> u16 {
        self.homes[function as usize]
    }
}

/// A function with no name goes by its instructions, so that it is still found when another is put before it.
fn label(function: &Function) -> u64 {
    let is_anonymous = function.name.is_empty() && function.kind != crate::bytecode::FunctionKind::Main;
    let opcodes = is_anonymous.then(|| function.code.iter().map(|code| code.opcode as u8).collect::<Vec<_>>());
    hash((&function.name, opcodes))
}

/// By block: the function that makes its instances.
fn block_owners(program: &Program) -> Vec<Option<FunctionId>> {
    let mut owners: Vec<_> = program.blocks.iter().map(|block| block.function).collect();
    for (id, function) in (0..).zip(&program.functions).filter(|(_, function)| !function.scopes.is_empty()) {
        for instruction in function.code.iter().filter(|instruction| instruction.opcode == Opcode::NewInstance) {
            owners[instruction.operands[1] as usize].get_or_insert(id);
        }
    }
    owners
}

/// By function: the one that it is declared in, or for a copy of a library function, the one that calls it.
fn parents(program: &Program, owners: &[Option<FunctionId>]) -> Vec<Option<FunctionId>> {
    let mut parents: Vec<_> = program.functions.iter().map(|function| owners[function.context as usize]).collect();
    let is_shared = |id| program.library.iter().any(|entry| entry.1 == crate::bytecode::Member::Function(id));
    for (user, function) in (0..).zip(&program.functions) {
        for constant in &function.constants {
            if let &Constant::Function(id) = constant
                && let used = &program.functions[id as usize]
                && (used.name.is_empty() || used.in_library && !function.in_library && !is_shared(id))
            {
                parents[id as usize].get_or_insert(user);
            }
        }
    }
    parents
}
