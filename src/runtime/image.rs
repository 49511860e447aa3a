//! The loaded program, together with the library.
//!
//! Values name functions and blocks by **run-time ids**, which put the library's first:
//!
//! | | first | then | last |
//! |---|---|---|---|
//! | functions | the standard classes | the builtins | the program's |
//! | blocks | the standard classes | the spaces | the program's |

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;

use super::builtin::Builtin;
use super::feedback::Feedback;
use super::heap::Heap;
use super::layout::*;
use super::{Closure, Instance, Place, Value};
use crate::bytecode::{Base, Block, BlockId, Function, FunctionId, FunctionKind, Liveness, Opcode, Program, TOP_LEVEL};
use crate::prelude::{CLASSES, Class, Space};

const MOST_HANDLERS_SEARCHED: usize = 16;
const FIRST_SPACE_BLOCK: u32 = CLASSES.len() as u32;
/// The run-time id of the program's block 0.
pub const FIRST_PROGRAM_BLOCK: u32 = FIRST_SPACE_BLOCK + Space::ALL.len() as u32;

/// What a run-time function id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Class(Class),
    /// An index into [`Image::builtins`].
    Builtin(u32),
    Program(FunctionId),
}

/// What a run-time block id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Class(Class),
    Space(Space),
    Program(BlockId),
}

/// What a qualified name of the library stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LibraryItem {
    Class(Class),
    Builtin(u32),
    Space(Space),
}

pub(super) type Registers = std::rc::Rc<[u32]>;

/// A function as the interpreter runs it.
pub struct Loaded {
    /// C code holds pointers into this, and writes to it.
    pub(super) code: *mut [Code],
    /// Where its constants start among the image's.
    pub first_constant: u32,
    pub feedback: Feedback,
    pub(super) has_run: bool,
    /// How often the interpreter has polled in it.
    pub(super) samples: u32,
    pub(super) liveness: OnceCell<Liveness>,
    /// By instruction, for a function that has many.
    pub(super) handlers: OnceCell<Vec<Option<u32>>>,
    /// The live registers before an instruction, or during it.
    pub(super) roots: RefCell<HashMap<(u32, bool), Registers>>,
}

/// Everyone may read it. Running code points into it or relies on it, so only the runtime may change it.
#[derive(Default)]
pub struct ReadOnly<T>(T);

impl<T> std::ops::Deref for ReadOnly<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> ReadOnly<T> {
    #[inline(always)]
    pub(super) fn get_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

pub struct Image {
    pub program: ReadOnly<Program>,
    pub builtins: ReadOnly<Vec<&'static Builtin>>,
    /// By function of the program.
    pub functions: ReadOnly<Vec<Loaded>>,
    pub constants: ReadOnly<Vec<Words>>,
    /// The instance of the top-level block.
    pub(super) globals: Instance<'static>,
    /// By run-time block id.
    pub(super) slot_counts: Vec<u32>,
    /// By block: whether the last of those is a [`crate::bytecode::ORIGIN_SLOT`].
    pub(super) has_origin: Vec<bool>,
    /// By run-time function id. Frames point into it, so it never grows past its first capacity.
    pub(super) callables: Vec<Callable>,
    /// The most registers of any function.
    pub(super) largest_frame: usize,
    /// By class: the program's blocks whose functions use it, in rising order.
    derived_blocks: HashMap<u32, Vec<u32>>,
    /// By class: what its `Callable` points to.
    subtype_tables: HashMap<u32, Box<[u8]>>,
    /// By function, instruction and block: the members that a full inline cache had no room for.
    pub(super) more_members: HashMap<(FunctionId, u32, u32), i32>,
    pub(super) spaces: [Instance<'static>; Space::ALL.len()],
    /// By opcode.
    opcode_builtins: [OnceCell<Option<u32>>; Opcode::ALL.len()],
}

impl Image {
    pub(super) fn new(builtins: Vec<&'static Builtin>, heap: &mut Heap) -> Self {
        let mut empty = |block| Instance::of(heap.allocate_permanent(KIND_INSTANCE, block, Instance::size(0)));
        let is_exception = |class: Class| class.lineage().any(|base| base == Class::Except);
        let class_slots =
            CLASSES.iter().map(|info| u32::from(info.class != Class::Except) + u32::from(is_exception(info.class)));
        Self {
            program: ReadOnly::default(),
            builtins: ReadOnly(builtins),
            functions: ReadOnly::default(),
            constants: ReadOnly::default(),
            // The first load makes the real one, when its size is known.
            globals: empty(FIRST_SPACE_BLOCK),
            slot_counts: class_slots.chain(Space::ALL.map(|_| 0)).collect(),
            has_origin: CLASSES.iter().map(|info| is_exception(info.class)).chain(Space::ALL.map(|_| false)).collect(),
            callables: Vec::new(),
            largest_frame: 0,
            derived_blocks: HashMap::default(),
            subtype_tables: HashMap::default(),
            more_members: HashMap::default(),
            spaces: Space::ALL.map(|space| empty(FIRST_SPACE_BLOCK + space as u32)),
            opcode_builtins: std::array::from_fn(|_| OnceCell::new()),
        }
    }

    #[inline]
    pub fn function_id(&self, function: FunctionId) -> u32 {
        (CLASSES.len() + self.builtins.len()) as u32 + function
    }

    pub fn builtin_id(&self, index: u32) -> u32 {
        CLASSES.len() as u32 + index
    }

    #[inline]
    pub fn callee(&self, id: u32) -> Callee {
        match (id.checked_sub(self.function_id(0)), CLASSES.get(id as usize)) {
            (Some(function), _) => Callee::Program(function),
            (None, Some(info)) => Callee::Class(info.class),
            (None, None) => Callee::Builtin(id - CLASSES.len() as u32),
        }
    }

    #[inline]
    pub fn home(&self, block: u32) -> Home {
        match (block.checked_sub(FIRST_PROGRAM_BLOCK), CLASSES.get(block as usize)) {
            (Some(block), _) => Home::Program(block),
            (None, Some(info)) => Home::Class(info.class),
            (None, None) => Home::Space(Space::ALL[(block - FIRST_SPACE_BLOCK) as usize]),
        }
    }

    /// The program's function with a run-time id.
    #[inline]
    pub fn function(&self, id: u32) -> Option<&Function> {
        self.program.functions.get(id.checked_sub(self.function_id(0))? as usize)
    }

    /// The program's block with a run-time id.
    #[inline]
    pub fn block(&self, id: u32) -> Option<&Block> {
        self.program.blocks.get(id.checked_sub(FIRST_PROGRAM_BLOCK)? as usize)
    }

    pub fn function_kind(&self, id: u32) -> FunctionKind {
        match self.callee(id) {
            Callee::Class(_) => FunctionKind::Class,
            Callee::Builtin(_) => FunctionKind::Function,
            Callee::Program(function) => self.program.functions[function as usize].kind,
        }
    }

    /// Empty for an anonymous one.
    pub fn function_name(&self, id: u32) -> &str {
        match self.callee(id) {
            Callee::Class(class) => class.info().name,
            Callee::Builtin(index) => self.builtins[index as usize].info.name,
            Callee::Program(function) => &self.program.functions[function as usize].name,
        }
    }

    /// The run-time id of the function or class whose body `block` is.
    pub fn function_of_block(&self, block: u32) -> Option<u32> {
        match self.home(block) {
            Home::Class(class) => Some(class as u32),
            Home::Space(_) => None,
            Home::Program(block) => self.program.blocks[block as usize].function.map(|id| self.function_id(id)),
        }
    }

    pub(super) fn space_instance<'gc>(&self, space: Space) -> Instance<'gc> {
        self.spaces[space as usize].rebranded()
    }

    pub(super) fn class_value<'gc>(&self, class: Class) -> Value<'gc> {
        Closure { function: class as u32, context: self.space_instance(class.info().space) }.into()
    }

    /// `None` for a variable.
    pub(super) fn library_value<'gc>(&self, item: LibraryItem) -> Option<Value<'gc>> {
        Some(match item {
            LibraryItem::Class(class) => self.class_value(class),
            LibraryItem::Space(space) => self.space_instance(space).into(),
            LibraryItem::Builtin(index) => {
                let info = &self.builtins[index as usize].info;
                let crate::prelude::LibraryKind::Function(_) = info.kind else { return None };
                Closure { function: CLASSES.len() as u32 + index, context: self.space_instance(info.space) }.into()
            }
        })
    }

    pub fn find_in_space(&self, space: Space, name: &str) -> Option<LibraryItem> {
        let builtin = self.builtins.iter().position(|builtin| builtin.info.space == space && builtin.info.name == name);
        let class = || CLASSES.iter().find(|info| info.space == space && info.name == name);
        builtin.map(|index| LibraryItem::Builtin(index as u32)).or_else(|| Some(LibraryItem::Class(class()?.class)))
    }

    pub fn find_library(&self, qualified: &str) -> Option<LibraryItem> {
        let (space, member) = qualified.split_once('.').map_or((qualified, None), |parts| (parts.0, Some(parts.1)));
        let space = Space::ALL.into_iter().find(|known| known.name() == space)?;
        member.map_or(Some(LibraryItem::Space(space)), |member| self.find_in_space(space, member))
    }

    pub fn find_builtin(&self, qualified: &str) -> Option<u32> {
        if let LibraryItem::Builtin(index) = self.find_library(qualified)? { Some(index) } else { None }
    }

    #[inline]
    pub(super) fn builtin_of(&self, opcode: Opcode) -> Option<u32> {
        *self.opcode_builtins[opcode as usize].get_or_init(|| self.find_builtin(opcode.info().builtin?))
    }

    /// Whether the function or class `derived` is `base` or uses it. Both are run-time ids.
    pub fn is_subtype(&self, derived: u32, base: u32) -> bool {
        let descends = |class: Class| class.lineage().any(|ancestor| ancestor as u32 == base);
        let leads_to_base = |used: &Base| match *used {
            Base::Function(function) => self.function_id(function) == base,
            Base::Library(name) => {
                let item = (base < FIRST_SPACE_BLOCK).then(|| self.find_library(&self.program.names[name as usize]));
                matches!(item, Some(Some(LibraryItem::Class(class))) if descends(class))
            }
        };
        derived == base
            || match self.callee(derived) {
                Callee::Class(class) => descends(class),
                Callee::Builtin(_) => false,
                Callee::Program(function) => self.program.functions[function as usize].bases.iter().any(leads_to_base),
            }
    }

    /// The run-time ids of the functions and classes that have instances, or whose subclasses do.
    pub fn classes(&self) -> impl Iterator<Item = u32> {
        (0..FIRST_SPACE_BLOCK).chain(self.derived_blocks.keys().copied().filter(|&class| class >= FIRST_SPACE_BLOCK))
    }

    /// The run-time ids of the blocks whose instances belong to `class`, in rising order.
    pub fn subclasses(&self, class: u32) -> Vec<u32> {
        let is_standard = class < FIRST_SPACE_BLOCK;
        let standard =
            (0..FIRST_SPACE_BLOCK).take_while(|_| is_standard).filter(|&block| self.is_subtype(block, class));
        let mut blocks: Vec<u32> =
            standard.chain(self.derived_blocks.get(&class).into_iter().flatten().copied()).collect();
        blocks.dedup();
        blocks
    }

    #[cold]
    pub(super) fn tabulate_subtypes(&mut self, class: u32) {
        let blocks = self.subclasses(class);
        let (first, span) =
            blocks.first().zip(blocks.last()).map_or((0, 0), |(&first, last)| (first, last - first + 1));
        let mut table = vec![0u8; span as usize / 8 + 1].into_boxed_slice();
        blocks.iter().for_each(|block| table[(block - first) as usize / 8] |= 1 << ((block - first) % 8));
        let throwable = self.is_subtype(class, Class::Except as u32).into();
        let subtypes = self.subtype_tables.entry(class).insert_entry(table).into_mut().as_mut_ptr();
        let callable = &mut self.callables[class as usize];
        *callable = Callable { subtypes, first_subtype: first, subtype_span: span, throwable, ..*callable };
    }

    /// Takes in the blocks that were added to the program.
    pub(super) fn add_blocks(&mut self) {
        for block in self.slot_counts.len() as u32..FIRST_PROGRAM_BLOCK + self.program.blocks.len() as u32 {
            self.slot_counts.push(self.block(block).map_or(0, |block| block.slots.len() as u32));
            let last_slot = self.block(block).and_then(|block| block.slots.last());
            let has_origin =
                last_slot.is_some_and(|&name| self.program.names[name as usize] == crate::bytecode::ORIGIN_SLOT);
            self.has_origin.push(has_origin);
            let Some(function) = self.function_of_block(block) else { continue };
            let mut classes = vec![function];
            for base in self.function(function).map_or(&[][..], |function| &function.bases) {
                match *base {
                    Base::Function(base) => classes.push(self.function_id(base)),
                    Base::Library(name) => {
                        if let Some(LibraryItem::Class(base)) = self.find_library(&self.program.names[name as usize]) {
                            classes.extend(base.lineage().map(|class| class as u32));
                        }
                    }
                }
            }
            for class in classes {
                self.derived_blocks.entry(class).or_default().push(block);
                if let Some(callable) = self.callables.get_mut(class as usize) {
                    callable.subtypes = std::ptr::null_mut();
                }
            }
        }
        self.slot_counts[FIRST_PROGRAM_BLOCK as usize] = self.program.blocks[0].slots.len() as u32;
    }

    /// Where an exception at `place` goes.
    #[inline]
    pub(super) fn handler_at(&self, Place { function, pc }: Place) -> Option<u32> {
        let source = &self.program.functions[function as usize];
        if source.handlers.len() <= MOST_HANDLERS_SEARCHED {
            return source.handler_at(pc);
        }
        let tabulate = || {
            let mut targets = vec![None; source.code.len()];
            source
                .handlers
                .iter()
                .rev()
                .for_each(|it| targets[it.start as usize..it.end as usize].fill(Some(it.target)));
            targets
        };
        self.functions[function as usize].handlers.get_or_init(tabulate)[pc as usize]
    }

    /// How many parameters an object pattern of this function or class has.
    pub fn parameter_count(&self, id: u32) -> u32 {
        self.callables[id as usize].parameters
    }

    /// How often the function or builtin with a run-time id was called in a profiled program.
    pub fn counted_calls(&self, id: u32) -> i64 {
        self.callables[id as usize].calls
    }

    #[inline]
    pub(super) fn callable(&self, function: FunctionId) -> &Callable {
        &self.callables[self.function_id(function) as usize]
    }

    #[inline]
    pub(super) fn callable_mut(&mut self, function: FunctionId) -> &mut Callable {
        let id = self.function_id(function);
        &mut self.callables[id as usize]
    }

    pub fn liveness(&self, function: FunctionId) -> &Liveness {
        self.functions[function as usize]
            .liveness
            .get_or_init(|| Liveness::of(&self.program.functions[function as usize]))
    }

    /// The registers that are live before instruction `pc`, or while it is a call in progress.
    pub(super) fn roots(&self, function: FunctionId, pc: u32, during: bool) -> Registers {
        let compute = || {
            let (liveness, code) = (self.liveness(function), &self.program.functions[function as usize]);
            if during { liveness.during(code, pc) } else { liveness.before(code, pc) }.iter().collect()
        };
        self.functions[function as usize].roots.borrow_mut().entry((pc, during)).or_insert_with(compute).clone()
    }

    pub fn is_top_level(&self, instance: Instance) -> bool {
        instance.block() == FIRST_PROGRAM_BLOCK + TOP_LEVEL
    }
}
