//! Checks that code is good for the program at hand, and fills its table of links.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::rc::Rc;

use foldhash::HashMap;

use crate::bytecode::FunctionId;
use crate::jit::ir::{function_tag, instance_tag};
use crate::jit::manifest::{Link, Manifest, SymbolIndex};
use crate::jit::snapshot::{Facts, Question, Root, Symbol};
use crate::native::Library;
use crate::runtime::direct_member::DirectMember;
use crate::runtime::layout::{KIND_INSTANCE, NO_MEMBER};
use crate::runtime::site::Sites;
use crate::runtime::tier::Vm;

/// What the manifest's symbols are in this program, if it gives every answer that the code rests on.
pub fn resolve(manifest: &Manifest, facts: &Facts) -> Option<Vec<Symbol>> {
    let symbols: Vec<Symbol> = manifest.symbols.iter().map(|&name| facts.names().find(name)).collect::<Option<_>>()?;
    let holds = |&(question, answer): &(Question<SymbolIndex>, u64)| {
        facts.answer(question.map(|index| symbols[index as usize])) == Some(answer)
    };
    manifest.dependencies.iter().all(holds).then_some(symbols)
}

/// Code that is ready to run. It and what it points to must be kept while the program runs, even once it is withdrawn,
/// since frames may still be in it.
pub struct Linked {
    pub root: Root,
    pub entry: *mut c_void,
    pub inlined: Vec<FunctionId>,
    _sites: Box<Sites>,
    _library: Rc<Library>,
}

#[derive(Default)]
pub struct Linker {
    /// Accesses that find the same members share a table. Its key lists them, and ends in the number of blocks.
    member_tables: HashMap<Vec<(u32, i32)>, Box<[i32]>>,
}

/// Where code is, and what it is made for.
pub struct Unlinked<'a> {
    pub library: Rc<Library>,
    pub index: u32,
    pub manifest: &'a Manifest,
    /// As [`resolve`] gave them.
    pub symbols: &'a [Symbol],
}

impl Linker {
    /// Each of a library's entries is linked once at most. `number` is what its exits will be reported with.
    pub fn link(&mut self, vm: &mut Vm, facts: &Facts, code: Unlinked, number: u32) -> Option<Linked> {
        let Unlinked { library, index, manifest, symbols } = code;
        let entries = library.symbol("unit_entries")?.cast::<[*mut c_void; 2]>();
        // SAFETY: the manifest was made with the unit, whose key it was kept under, and this is its index there.
        let [entry, table] = unsafe { entries.add(index as usize).read() };
        let function = |index: SymbolIndex| facts.function_with_id(symbols[index as usize].id()).unwrap_or_default();
        let sites = Box::new(Sites::new(number, &manifest.sites, symbols.iter().map(|symbol| symbol.id()).collect()));
        let mut words = vm.link_header(&sites, entry).to_vec();
        for &link in &manifest.links {
            words.push(match link {
                Link::Tag(index) => match symbols[index as usize] {
                    Symbol::Function(id) => function_tag(id) as usize,
                    block => instance_tag(block.id()) as usize,
                },
                Link::Header(block) => usize::from(KIND_INSTANCE) | (symbols[block as usize].id() as usize) << 16,
                Link::Symbol(index) => match symbols[index as usize] {
                    Symbol::Function(id) => vm.image.callable_address(id),
                    Symbol::Block(id) => id as usize,
                    Symbol::Global(slot) => vm.image.global_address(slot),
                },
                Link::Class(class) => vm.image.class_address(symbols[class as usize].id()),
                Link::Constant { function: owner, index } => {
                    vm.image.constants[(vm.image.functions[function(owner) as usize].first_constant + index) as usize]
                        .bits as usize
                }
                Link::Operand { function: owner, pc, place } => {
                    vm.image.linked_operand(function(owner), pc, place.into()) as usize
                }
                Link::Code { function: owner, pc } => vm.image.code_address(function(owner), pc),
                Link::Members { function: owner, pc } => {
                    self.member_table(facts, function(owner), pc).as_ptr() as usize
                }
            });
        }
        // SAFETY: the table has a word for each of these, and no code that reads it has run.
        unsafe { table.cast::<usize>().copy_from_nonoverlapping(words.as_ptr(), words.len()) };
        let root = Root { function: function(manifest.function), head: manifest.head };
        let inlined = manifest.inlined.iter().map(|&index| function(index)).collect();
        Some(Linked { root, entry, inlined, _sites: sites, _library: library })
    }

    fn member_table(&mut self, facts: &Facts, function: FunctionId, pc: u32) -> &[i32] {
        let count = facts.block_count();
        let meaning = |member: DirectMember| member.meaning(facts.first_function);
        let found = (0..count).filter_map(|block| Some((block, meaning(facts.member(block, function, pc)?))));
        self.member_tables.entry(found.chain([(count, 0)]).collect()).or_insert_with_key(|members| {
            let mut table = vec![NO_MEMBER as i32; count as usize + 1];
            members.iter().for_each(|&(block, meaning)| table[block as usize] = meaning);
            table.into()
        })
    }
}
