//! The compiler's only view of a snapshot.
//!
//! Invariant: whatever can make code right or wrong is read through a method that logs its [`Question`], so the log
//! is all that the code depends on. The other methods give feedback, sizes and labels, which only guide guesses.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;

use super::facts::Layout;
use super::outline::Outline;
use super::{Facts, Header, Lessons, Question, Root, Snapshot, Symbol};
use crate::bytecode::{CSignature, Function, FunctionId, Instruction, Opcode, OperandKind, RegisterSet, SourceFile};
use crate::prelude::{CLASSES, LibraryKind};
use crate::runtime::direct_member::DirectMember;
use crate::runtime::feedback::{Observed, Record};
use crate::runtime::image::FIRST_PROGRAM_BLOCK;
use crate::runtime::layout::Words;

/// How far [`Reader::has_run`] looks for an instruction that keeps a record.
const LOOK_AHEAD: usize = 16;

pub struct Reader<'a> {
    snapshot: &'a Snapshot,
    facts: &'a Facts,
    asked: RefCell<BTreeSet<Question>>,
    live: RefCell<HashMap<(FunctionId, u32), Rc<RegisterSet>>>,
}

/// What code may rest on.
impl<'a> Reader<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, facts: &snapshot.facts, asked: RefCell::default(), live: RefCell::default() }
    }

    pub fn questions(&self) -> BTreeSet<Question> {
        self.asked.borrow().clone()
    }

    fn log(&self, question: Question) {
        self.asked.borrow_mut().insert(question);
    }

    pub fn code(&self, function: FunctionId) -> &'a Function {
        self.log(Question::Code(self.facts.symbol(function)));
        self.facts.function(function)
    }

    pub fn outline(&self, function: FunctionId) -> &'a Outline {
        self.code(function);
        self.facts.outline(function)
    }

    pub fn extent(&self, root: Root) -> std::ops::Range<u32> {
        self.code(root.function);
        root.extent(self.facts)
    }

    pub fn constant(&self, function: FunctionId, index: u32) -> Words {
        self.code(function);
        self.facts.constant(function, index)
    }

    /// The builtin that a `call_builtin` names.
    pub fn builtin(&self, function: FunctionId, pc: u32) -> Option<LibraryKind> {
        self.facts.builtin(self.code(function).code[pc as usize].operands[1])
    }

    /// That of the typed extern which a `call_extern` names.
    pub fn signature(&self, function: FunctionId, pc: u32) -> Option<&'a CSignature> {
        self.facts.program.externs[self.code(function).code[pc as usize].operands[1] as usize].kind.signature()
    }

    pub fn live_before(&self, function: FunctionId, pc: u32) -> Rc<RegisterSet> {
        let (code, liveness, mut known) = (self.code(function), self.facts.liveness(function), self.live.borrow_mut());
        if !known.contains_key(&(function, pc)) {
            let block = liveness.flow.block_at(pc);
            let mut live = liveness.at_end(code, block);
            for pc in liveness.flow.instructions(block).rev() {
                liveness.step_back(block, &code.code[pc], &mut live);
                known.insert((function, pc as u32), Rc::new(live.clone()));
            }
        }
        known[&(function, pc)].clone()
    }

    pub fn live_during(&self, function: FunctionId, pc: u32) -> RegisterSet {
        self.facts.liveness(function).during(self.code(function), pc)
    }

    /// `id` is a run-time id. The library's functions have no header.
    pub fn header(&self, id: u32) -> Option<Header> {
        let function = self.facts.function_with_id(id)?;
        self.log(Question::Header(Symbol::Function(id)));
        Some(self.facts.header(function))
    }

    /// How many parameters an object pattern of a class has.
    pub fn parameter_count(&self, class: u32) -> u32 {
        let standard = || CLASSES.get(class as usize).is_some_and(|info| info.class.has_message()).into();
        self.header(class).map_or_else(standard, |header| header.parameters)
    }

    pub fn layout(&self, block: u32) -> Option<Layout> {
        self.log(Question::Layout(Symbol::Block(block)));
        self.facts.layout(block)
    }

    pub fn subclasses(&self, class: u32) -> &'a [u32] {
        self.log(Question::Subclasses(Symbol::Function(class)));
        self.facts.subclasses(class)
    }

    pub fn is_exception_class(&self, class: u32) -> bool {
        self.subclasses(class);
        self.facts.is_exception_class(class)
    }

    pub fn member(&self, block: u32, function: FunctionId, pc: u32) -> Option<DirectMember> {
        self.log(Question::Member { block: Symbol::Block(block), function: self.facts.symbol(function), pc });
        self.facts.member(block, function, pc)
    }
}

/// What only guides.
impl<'a> Reader<'a> {
    pub fn lessons(&self) -> &'a Lessons {
        &self.snapshot.lessons
    }

    pub fn has_called_back(&self) -> bool {
        self.snapshot.has_called_back
    }

    pub fn function_id(&self, function: FunctionId) -> u32 {
        self.facts.first_function + function
    }

    pub fn function_with_id(&self, id: u32) -> Option<FunctionId> {
        self.facts.function_with_id(id)
    }

    pub fn record(&self, function: FunctionId, pc: u32) -> Record {
        self.snapshot.profile(function).records.get(pc as usize).copied().unwrap_or_default()
    }

    /// The run-time ids of the functions that a call has reached, or of the blocks that an access has met.
    pub fn targets(&self, function: FunctionId, pc: u32) -> &'a [u32] {
        self.snapshot.profile(function).targets.get(&pc).map_or(&[], Vec::as_slice)
    }

    pub fn finds_method(&self, block: u32, function: FunctionId, pc: u32) -> bool {
        matches!(self.facts.member(block, function, pc), Some(DirectMember::Method(_)))
    }

    pub fn observed_parameter(&self, function: FunctionId, index: usize) -> Observed {
        self.snapshot.profile(function).parameters.get(index).copied().unwrap_or_default()
    }

    fn instructions(&self, function: FunctionId) -> impl Iterator<Item = (u32, &'a Instruction)> + use<'a> {
        (0..).zip(&self.facts.function(function).code)
    }

    /// Whether the code from `pc` has run, as far as can be told: typed instructions keep no record.
    pub fn has_run(&self, function: FunctionId, pc: u32) -> bool {
        let ahead = (pc..).zip(self.facts.function(function).code.get(pc as usize..).unwrap_or_default());
        let mut straight =
            ahead.take(LOOK_AHEAD).take_while(|(_, next)| next.typed.is_none() || next.target().is_none());
        let recording = straight.find(|(_, next)| next.typed.is_none() && next.opcode != Opcode::Loop);
        recording.is_none_or(|(pc, _)| self.record(function, pc).runs > 0)
    }

    /// How many of a root's instructions have run, leaving out the copies, which cost nothing.
    pub fn warm_size(&self, root: Root) -> usize {
        let code = &self.facts.function(root.function).code;
        let counts = |&pc: &u32| code[pc as usize].opcode != Opcode::Move && self.has_run(root.function, pc);
        root.extent(self.facts).filter(counts).count()
    }

    /// Whether an instruction with `opcode` has run in the function.
    pub fn has_done(&self, function: FunctionId, opcode: Opcode) -> bool {
        self.instructions(function).any(|(pc, found)| found.opcode == opcode && self.record(function, pc).runs > 0)
    }

    /// Whether it has called itself through an instruction that passes `test`.
    pub fn has_called_itself(&self, function: FunctionId, test: impl Fn(Opcode) -> bool) -> bool {
        let reaches = |pc| self.targets(function, pc).contains(&self.function_id(function));
        self.instructions(function).any(|(pc, call)| call.window().is_some() && test(call.opcode) && reaches(pc))
    }

    /// For deciding whether to look closer, which makes a dependency.
    pub fn glance(&self, function: FunctionId) -> (&'a Function, &'a Outline) {
        (self.facts.function(function), self.facts.outline(function))
    }

    /// How much feedback a function has.
    pub fn knowledge(&self, function: FunctionId) -> u64 {
        self.snapshot.profile(function).knowledge()
    }

    pub fn files(&self) -> &'a [SourceFile] {
        &self.facts.program.files
    }

    /// What the program calls it.
    pub fn label(&self, symbol: Symbol) -> &'a str {
        let program = &self.facts.program;
        let function_name = |function: FunctionId| program.functions[function as usize].name.as_str();
        let standard = |id: u32| CLASSES.get(id as usize).map(|info| info.name);
        let label = match symbol {
            Symbol::Global(slot) => Some(program.names[program.blocks[0].slots[slot as usize] as usize].as_str()),
            Symbol::Function(id) => self.function_with_id(id).map(function_name).or(standard(id)),
            Symbol::Block(id) => match id.checked_sub(FIRST_PROGRAM_BLOCK) {
                Some(block) => program.blocks[block as usize].function.map(function_name),
                None => standard(id),
            },
        };
        label.unwrap_or_default()
    }

    pub fn slot_label(&self, block: u32, slot: u32) -> Option<&'a str> {
        let block = self.facts.program.blocks.get(block.checked_sub(FIRST_PROGRAM_BLOCK)? as usize)?;
        Some(self.name_label(*block.slots.get(slot as usize)?))
    }

    /// The name that an operand stands for, if it is one.
    pub fn operand_label(&self, function: FunctionId, pc: u32, place: usize) -> &'a str {
        let instruction = &self.facts.function(function).code[pc as usize];
        let operand = instruction.operands[place];
        match instruction.opcode.info().operands.iter().find(|info| info.place == place).map(|info| info.kind) {
            Some(OperandKind::Library) => self.name_label(operand).rsplit('.').next().unwrap_or_default(),
            Some(OperandKind::Name) => self.name_label(operand),
            Some(OperandKind::Extern) => &self.facts.program.externs[operand as usize].name,
            _ => "",
        }
    }

    fn name_label(&self, name: u32) -> &'a str {
        &self.facts.program.names[name as usize]
    }
}
