//! Numbers everything that functions share: names, functions, blocks, slots, externs and C units.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::position::{Cursor, FileIndices};
use super::probe::{Probes, Site};
use crate::bytecode::{
    self, Block, BlockId, CUnit, Declaration, FunctionId, MAX_SLOTS, Member, NameId, ORIGIN_SLOT, Opcode, Position,
    Program, TOP_LEVEL,
};
use crate::prelude::{Class, Space};
use crate::resolve::{Base, DeclId, DeclKind, FuncId, Model, Place, ScopeId, ScopeKind};
use crate::syntax::externs::Extern;
use crate::syntax::{Pos, Problem, Workspace};
use crate::types::Types;

/// How the function that owns a register variable knows whether it has a value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Assurance {
    #[default]
    Always,
    /// By this bit of `Code::assigned`.
    Tracked(u8),
    Never,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Home {
    /// Its register while its function is being lowered, or 0.
    pub register: u32,
    pub assurance: Assurance,
    /// Its slot or global.
    pub slot: Option<u32>,
}

/// The numbers given out so far. They outlive one input of the REPL.
#[derive(Default)]
pub(super) struct Numbers {
    homes: Vec<Home>,
    names: HashMap<Box<str>, NameId>,
    functions: HashMap<FuncId, FunctionId>,
    blocks: HashMap<ScopeId, BlockId>,
    externs: HashMap<Pos, u32>,
    c_units: HashMap<u16, u32>,
    files: FileIndices,
    builtin_instructions: HashMap<(NameId, usize), Option<Opcode>>,
    /// How many of the top level's declarations are listed as its members.
    top_members: usize,
    /// How many of the top level's blocks belong to earlier inputs.
    top_blocks: usize,
    pub probes: Probes,
    pub sites: Vec<Site>,
}

impl Numbers {
    pub fn new(probes: Probes) -> Self {
        Self { probes, ..Self::default() }
    }

    pub fn slot_of(&self, decl: DeclId) -> Option<u32> {
        self.homes.get(decl.0 as usize)?.slot
    }

    pub fn number_of(&self, func: FuncId) -> Option<FunctionId> {
        self.functions.get(&func).copied()
    }
}

pub(super) struct Linker<'a> {
    pub model: &'a Model<'a>,
    pub types: &'a Types<'a>,
    pub workspace: &'a Workspace,
    pub program: &'a mut Program,
    pub numbers: &'a mut Numbers,
    cursor: Cursor<'a>,
    /// The functions that have a number and await their code.
    pub queue: VecDeque<(FuncId, FunctionId)>,
    /// The limits that the program exceeds.
    pub problems: Vec<Problem>,
}

impl<'a> Linker<'a> {
    pub fn new(
        (model, types): (&'a Model<'a>, &'a Types<'a>),
        workspace: &'a Workspace,
        program: &'a mut Program,
        numbers: &'a mut Numbers,
    ) -> Self {
        numbers.homes.resize(model.decls.len(), Home::default());
        if program.blocks.is_empty() {
            program.blocks.push(Block::default());
        }
        let cursor = Cursor::new(&workspace.sources);
        Self { model, types, workspace, program, numbers, cursor, queue: VecDeque::new(), problems: Vec::new() }
    }

    #[inline]
    pub fn position(&mut self, pos: Pos) -> Position {
        self.cursor.position(pos, &mut self.numbers.files, &mut self.program.files)
    }

    #[inline]
    pub fn home(&mut self, decl: DeclId) -> &mut Home {
        &mut self.numbers.homes[decl.0 as usize]
    }

    /// Reports a count that is past its limit.
    pub fn check_limit(&mut self, count: usize, limit: u32, what: &str, pos: Pos) {
        if count > limit as usize && self.problems.is_empty() {
            self.problems.push(Problem::new(pos, format!("there are more than {limit} {what}")));
        }
    }

    pub fn name(&mut self, text: &str) -> NameId {
        if let Some(&id) = self.numbers.names.get(text) {
            return id;
        }
        let id = self.program.names.len() as NameId;
        self.program.names.push(text.to_owned());
        self.numbers.names.insert(text.into(), id);
        id
    }

    pub fn text_of(&self, decl: DeclId) -> &'a str {
        self.workspace.names.text(self.model[decl].name)
    }

    pub fn name_of(&mut self, decl: DeclId) -> NameId {
        self.name(self.text_of(decl))
    }

    pub fn library_name(&mut self, space: Space, name: &str) -> NameId {
        self.name(&[space.name(), ".", name].concat())
    }

    /// The instruction that stands for a call of a builtin with that many arguments.
    pub fn instruction_for(&mut self, builtin: NameId, count: usize) -> Option<Opcode> {
        let find = || Opcode::for_builtin(&self.program.names[builtin as usize], count);
        *self.numbers.builtin_instructions.entry((builtin, count)).or_insert_with(find)
    }

    pub fn class_name(&mut self, class: Class) -> NameId {
        self.library_name(class.info().space, class.info().name)
    }

    pub fn function(&mut self, func: FuncId) -> FunctionId {
        if let Some(&id) = self.numbers.functions.get(&func) {
            return id;
        }
        let id = self.function_copy(func);
        self.numbers.functions.insert(func, id);
        id
    }

    /// A function of its own with the code of `func`.
    pub fn function_copy(&mut self, func: FuncId) -> FunctionId {
        let id = self.program.functions.len() as FunctionId;
        self.program.functions.push(bytecode::Function::default());
        self.queue.push_back((func, id));
        id
    }

    /// Makes room for the top-level code, which is the function of this input only.
    pub fn begin_main(&mut self) -> FunctionId {
        let id = self.program.functions.len() as FunctionId;
        self.program.functions.push(bytecode::Function::default());
        self.numbers.functions.insert(FuncId::MAIN, id);
        id
    }

    /// The index among the top level's blocks of the first one of this input.
    pub fn begin_top_level_blocks(&mut self) -> usize {
        let count = self.model[ScopeId::TOP].blocks.len();
        std::mem::replace(&mut self.numbers.top_blocks, count).min(count)
    }

    /// The number of a declaration that lives in a slot or a global.
    pub fn slot(&mut self, decl: DeclId) -> u32 {
        let model = self.model;
        if model[decl].place == Place::Slot {
            self.block(model[decl].scope);
        }
        if let Some(slot) = self.home(decl).slot {
            return slot;
        }
        match model[decl].replaces.filter(|&earlier| model[earlier].place == Place::Global) {
            Some(earlier) => {
                let slot = self.slot(earlier);
                *self.home(decl).slot.insert(slot)
            }
            None => self.add_slot(TOP_LEVEL, decl),
        }
    }

    fn add_slot(&mut self, block: BlockId, decl: DeclId) -> u32 {
        let name = self.name_of(decl);
        let slots = &mut self.program.blocks[block as usize].slots;
        slots.push(name);
        let count = slots.len();
        self.check_limit(count, MAX_SLOTS, "variables in one block", self.model[decl].pos.unwrap_or_default());
        *self.home(decl).slot.insert(count as u32 - 1)
    }

    /// The block of the nearest instance at or around `scope`.
    pub fn block_around(&mut self, scope: ScopeId) -> BlockId {
        self.model.instance_around(scope).map_or(TOP_LEVEL, |scope| self.block(scope))
    }

    /// The parameters that have the first slots of a scope's instances: all up to the last one that needs a slot.
    pub fn slot_parameters(&self, scope: ScopeId) -> &'a [DeclId] {
        let model = self.model;
        let parameters = &model[model[scope].func].parameters;
        let last = parameters.iter().rposition(|&parameter| model[parameter].place == Place::Slot);
        last.filter(|_| model[scope].kind == ScopeKind::Body).map_or(&[], |last| &parameters[..=last])
    }

    /// The block of a scope that has instances.
    pub fn block(&mut self, id: ScopeId) -> BlockId {
        if let Some(&block) = self.numbers.blocks.get(&id) {
            return block;
        }
        let (model, scope) = (self.model, &self.model[id]);
        let parent = Some(scope.parent.map_or(TOP_LEVEL, |parent| self.block_around(parent)));
        let function = (scope.kind == ScopeKind::Body).then(|| self.function(scope.func));
        let block = self.program.blocks.len() as BlockId;
        self.program.blocks.push(Block { function, is_singleton: scope.object.is_some(), parent, ..Block::default() });
        self.numbers.blocks.insert(id, block);

        let variables = scope.decls.iter().filter(|&&decl| model[decl].place == Place::Slot);
        for &decl in self.slot_parameters(id).iter().chain(variables) {
            if self.home(decl).slot.is_none() {
                self.add_slot(block, decl);
            }
        }
        let is_exception = |base: &Base| *base == Base::Library(Class::Except);
        if scope.kind == ScopeKind::Body && model[scope.func].bases.iter().any(is_exception) {
            let origin = self.name(ORIGIN_SLOT);
            self.program.blocks[block as usize].slots.push(origin);
        }
        if scope.is_visible {
            self.describe(block, id, &scope.decls);
            if scope.decls.iter().any(|&decl| !model[decl].is_public) {
                self.program.blocks[block as usize].trusted = self.trusted(id);
            }
        }
        block
    }

    /// Lists declarations as members of a block.
    fn describe(&mut self, block: BlockId, scope: ScopeId, decls: &[DeclId]) {
        for &decl in decls {
            if let Some(member) = self.member(decl).filter(|_| !self.model[decl].is_hidden) {
                let declaration = Declaration { name: self.name_of(decl), public: self.model[decl].is_public, member };
                self.program.blocks[block as usize].members.push(declaration);
            }
        }
        self.program.blocks[block as usize].destroy = self.model[scope].destroy.map(|func| self.function(func));
    }

    fn member(&mut self, decl: DeclId) -> Option<Member> {
        let is_stored = matches!(self.model[decl].place, Place::Slot | Place::Global);
        match self.model[decl].kind {
            DeclKind::Variable if is_stored => Some(Member::Variable(self.slot(decl))),
            DeclKind::Object(_) if is_stored => Some(Member::Value(self.slot(decl))),
            DeclKind::Function(func) => Some(Member::Function(self.function(func))),
            DeclKind::ExternVariable(item) => Some(Member::Extern(self.external(item))),
            _ => None,
        }
    }

    /// The functions that may reach the private members of a scope.
    fn trusted(&mut self, scope: ScopeId) -> Vec<FunctionId> {
        let model = self.model;
        // The code around an inner block is outside it. Only whole functions can be trusted, though.
        let is_whole = model[scope].kind != ScopeKind::Block || model[scope].looks_up_members;
        let mut funcs = Vec::from_iter(is_whole.then_some(model[scope].func));
        let mut scopes = vec![scope];
        for &friend in &model[scope].friends {
            funcs.push(friend);
            scopes.extend(if friend == FuncId::MAIN { Some(ScopeId::TOP) } else { model[friend].body });
        }
        while let Some(scope) = scopes.pop() {
            funcs.extend(&model[scope].funcs);
            scopes.extend(model[scope].funcs.iter().filter_map(|&func| model[func].body));
            scopes.extend(&model[scope].blocks);
        }
        funcs.sort_unstable();
        funcs.dedup();
        funcs.into_iter().map(|func| self.function(func)).collect()
    }

    /// A class of a later input of the REPL may `use` one of a module, and so need its private names.
    pub fn renew_trust_of_modules(&mut self) {
        let model = self.model;
        for &module in model.module_flags.keys() {
            if let DeclKind::Object(func) = model[module].kind
                && let Some((body, &block)) =
                    model[func].body.and_then(|body| Some((body, self.numbers.blocks.get(&body)?)))
            {
                self.program.blocks[block as usize].trusted = self.trusted(body);
            }
        }
    }

    /// Lists the top level's new members, as far as the program can get at them.
    pub fn describe_top_level(&mut self) {
        let (model, top) = (self.model, &self.model[ScopeId::TOP]);
        if model.is_reflective || top.destroy.is_some() || self.workspace.options.interactive {
            self.describe(TOP_LEVEL, ScopeId::TOP, self.new_top_level_decls());
            self.numbers.top_members = top.decls.len();
        }
        if model.is_reflective {
            self.program.blocks[TOP_LEVEL as usize].trusted = self.trusted(ScopeId::TOP);
        }
    }

    /// Those of the top level's declarations that are not yet listed as its members.
    pub fn new_top_level_decls(&self) -> &'a [DeclId] {
        self.model[ScopeId::TOP].decls.get(self.numbers.top_members..).unwrap_or_default()
    }

    /// Lists the library members written in Dino: all of a space that is used as a value, else those in use.
    pub fn describe_library(&mut self) {
        let model = self.model;
        self.program.library.clear();
        for &(source, scope) in &model.library_scopes {
            for &decl in model[scope].decls.iter().filter(|&&decl| model[decl].is_public) {
                let is_unused = model[decl].func().is_some_and(|func| !self.numbers.functions.contains_key(&func));
                if (model[scope].is_visible || !is_unused)
                    && let Some(member) = self.member(decl)
                {
                    let member = match member {
                        Member::Variable(slot) if model[decl].is_val => Member::Value(slot),
                        other => other,
                    };
                    self.program.library.push(([source.space.name(), ".", self.text_of(decl)].concat(), member));
                }
            }
        }
    }

    pub fn external(&mut self, item: &Extern) -> u32 {
        let pos = item.name.pos;
        if let Some(&index) = self.numbers.externs.get(&pos) {
            return index;
        }
        let index = self.add_extern(item);
        self.numbers.externs.insert(pos, index);
        index
    }

    /// The C unit of the file that holds `pos`.
    pub fn c_unit(&mut self, pos: Pos) -> u32 {
        let file = self.position(pos).file;
        *self.numbers.c_units.entry(file).or_insert_with(|| {
            self.program.c_units.push(CUnit { file, fragments: Vec::new() });
            self.program.c_units.len() as u32 - 1
        })
    }

    pub fn add_c_fragment(&mut self, pos: Pos, text: &str) {
        let (unit, line) = (self.c_unit(pos), self.position(pos).line);
        self.program.c_units[unit as usize].fragments.push((line, text.to_owned()));
    }
}
