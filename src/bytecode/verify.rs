//! Checks a [`Program`] that nobody vouches for against the rules in [the module's docs](super).
//!
//! Indices are checked before anything follows them, so each stage may rely on the ones before it.

use foldhash::{HashMap, HashMapExt};

use super::*;
use crate::prelude::{CLASSES, Class, LibraryKind, Space};

/// Liveness keeps a bit for each register in each basic block.
const MAX_LIVENESS_BITS: u64 = 1 << 33;
/// The greatest plain number that an instruction has a use for: the `form` of a pattern.
const MAX_COUNT: u32 = 2 * MAX_PARAMETERS + 1;

/// Finds a builtin function or variable by its qualified name.
pub type FindBuiltin<'a> = &'a dyn Fn(&str) -> Option<LibraryKind>;

/// The part of a program that breaks a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Main,
    Library(usize),
    Extern(usize),
    CUnit(usize),
    Block(usize),
    Member(usize, usize),
    Function(usize),
    Handler(usize, usize),
    Instruction(usize, usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub place: Place,
    pub message: String,
}

type Verdict<T = ()> = Result<T, String>;

macro_rules! require {
    ($test:expr, $($message:tt)+) => {
        let holds: bool = $test;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

fn at(place: Place) -> impl Fn(String) -> Violation {
    move |message| Violation { place, message }
}

fn entry<'a, T>(items: &'a [T], index: impl Into<u32>, what: &str) -> Verdict<&'a T> {
    let index = index.into();
    items.get(index as usize).ok_or_else(|| format!("there is no {what} {index}"))
}

/// Establishes every rule but the last: [`Instruction::typed`] cannot be checked, so a file's is never read.
pub fn verify(program: &Program, find_builtin: FindBuiltin) -> Result<(), Violation> {
    let verifier = Verifier { program, find_builtin };
    verifier.main().map_err(at(Place::Main))?;
    for (index, unit) in program.c_units.iter().enumerate() {
        entry(&program.files, unit.file, "file").map_err(at(Place::CUnit(index)))?;
    }
    for (index, external) in program.externs.iter().enumerate() {
        verifier.external(index as u32, external).map_err(at(Place::Extern(index)))?;
    }
    let mut has_body = vec![false; program.functions.len()];
    for (id, block) in program.blocks.iter().enumerate() {
        verifier.block(id as BlockId, block, &mut has_body).map_err(at(Place::Block(id)))?;
        for (index, declaration) in block.members.iter().enumerate() {
            let check = verifier.name(declaration.name).and(verifier.member(id as BlockId, declaration.member));
            check.map_err(at(Place::Member(id, index)))?;
        }
    }
    for (index, (_, member)) in program.library.iter().enumerate() {
        verifier.member(TOP_LEVEL, *member).map_err(at(Place::Library(index)))?;
    }
    for (id, function) in program.functions.iter().enumerate() {
        let scopes = verifier.header(function).map_err(at(Place::Function(id)))?;
        if !function.is_abstract {
            Body { verifier: &verifier, id, function, scopes }.verify()?;
        }
    }
    Ok(())
}

/// What a qualified library name stands for.
enum Named {
    Space,
    Class(Class),
    Function,
    Variable { assignable: bool },
}

struct Verifier<'a> {
    program: &'a Program,
    find_builtin: FindBuiltin<'a>,
}

impl Verifier<'_> {
    fn name(&self, name: NameId) -> Verdict<&str> {
        entry(&self.program.names, name, "name").map(String::as_str)
    }

    fn function(&self, id: FunctionId) -> Verdict<&Function> {
        entry(&self.program.functions, id, "function")
    }

    fn block_of(&self, id: BlockId) -> Verdict<&Block> {
        entry(&self.program.blocks, id, "block")
    }

    fn position(&self, position: Position) -> Verdict {
        entry(&self.program.files, position.file, "file").map(drop)
    }

    fn library(&self, name: NameId) -> Verdict<(&str, Named)> {
        let name = self.name(name)?;
        let parts = name.split_once('.');
        let class = CLASSES.iter().find(|class| parts == Some((class.space.name(), class.name)));
        let named = match (class, (self.find_builtin)(name)) {
            (Some(class), _) => Named::Class(class.class),
            (_, Some(LibraryKind::Function(_))) => Named::Function,
            (_, Some(LibraryKind::Variable { assignable })) => Named::Variable { assignable },
            _ if Space::ALL.iter().any(|space| space.name() == name) => Named::Space,
            _ => return Err(format!("the library has no `{name}`")),
        };
        Ok((name, named))
    }

    fn exception_class(&self, name: NameId) -> Verdict {
        let (name, named) = self.library(name)?;
        let throwable = matches!(named, Named::Class(class) if class.lineage().any(|base| base == Class::Except));
        require!(throwable, "`{name}` is not an exception class");
        Ok(())
    }

    /// A function that becomes a value, with an instance of `block` as its context.
    fn bound_function(&self, id: FunctionId, block: BlockId) -> Verdict {
        let function = self.function(id)?;
        require!(function.kind != FunctionKind::Main, "the top-level code is not a value");
        require!(function.context == block, "the context of `{}` is another block", function.name);
        Ok(())
    }

    fn slot(&self, block: BlockId, slot: u32) -> Verdict {
        let count = self.block_of(block)?.slots.len();
        require!((slot as usize) < count, "slot {slot} is outside its block, which has {count}");
        Ok(())
    }

    fn extern_use(&self, index: u32, as_variable: bool) -> Verdict {
        let Extern { name, kind, .. } = entry(&self.program.externs, index, "extern")?;
        let wanted = if as_variable { "variable" } else { "function" };
        let is_right = match kind {
            ExternKind::Variable | ExternKind::Constant { .. } => as_variable,
            ExternKind::Function | ExternKind::Typed { .. } => !as_variable,
            ExternKind::Class { .. } => false,
        };
        require!(is_right, "the extern `{name}` is not a {wanted}");
        Ok(())
    }

    fn main(&self) -> Verdict {
        let program = self.program;
        let most = program.functions.len().max(program.blocks.len());
        require!(most <= MAX_FUNCTIONS as usize, "more than {MAX_FUNCTIONS} functions or blocks");
        require!(!program.blocks.is_empty(), "there is no top-level block");
        require!(self.function(program.main)?.kind == FunctionKind::Main, "the function to run is not of kind `main`");
        Ok(())
    }

    fn external(&self, index: u32, external: &Extern) -> Verdict {
        self.position(external.position)?;
        external.kind.unit().map(|unit| entry(&self.program.c_units, unit, "C unit")).transpose()?;
        super::check_extern(self.program, index)
    }

    fn block(&self, id: BlockId, block: &Block, has_body: &mut [bool]) -> Verdict {
        if id == TOP_LEVEL {
            let plain = block.parent.is_none() && block.function.is_none() && !block.is_singleton;
            require!(plain, "the first block is the top level, which has no parent and is no body");
        } else {
            require!(block.parent.is_some_and(|parent| parent < id), "a block needs a parent that comes before it");
        }
        require!(block.slots.len() <= MAX_SLOTS as usize, "more than {MAX_SLOTS} slots");
        block.slots.iter().try_for_each(|&name| self.name(name).map(drop))?;
        block.trusted.iter().try_for_each(|&function| self.function(function).map(drop))?;
        if let Some((owner, parent)) = block.function.zip(block.parent) {
            self.bound_function(owner, parent)?;
            let function = self.function(owner)?;
            require!(!has_body[owner as usize], "`{}` has two bodies", function.name);
            has_body[owner as usize] = true;
            let holds_parameters = block.slots.len() >= function.parameters as usize;
            require!(
                holds_parameters || function.kind != FunctionKind::Class,
                "a class needs a slot for each parameter"
            );
        }
        block.destroy.map_or(Ok(()), |destroy| self.bound_function(destroy, id))
    }

    fn member(&self, block: BlockId, member: Member) -> Verdict {
        match member {
            Member::Variable(slot) | Member::Value(slot) => self.slot(block, slot),
            Member::Function(function) => self.bound_function(function, block),
            Member::Extern(index) => self.extern_use(index, true),
        }
    }

    /// Gives the block of each scope register.
    fn header(&self, function: &Function) -> Verdict<HashMap<u32, BlockId>> {
        let &Function { parameters, required, registers, .. } = function;
        self.position(function.position)?;
        self.block_of(function.context)?;
        require!(parameters <= MAX_PARAMETERS, "more than {MAX_PARAMETERS} parameters");
        require!(registers <= MAX_REGISTERS, "more than {MAX_REGISTERS} registers");
        let fixed = parameters.checked_sub(function.variadic.into());
        require!(fixed.is_some_and(|fixed| required <= fixed), "fewer parameters than `required` and `variadic` need");
        let first_free = FIRST_PARAMETER + parameters;
        require!(function.is_abstract || registers >= first_free, "the frame needs at least {first_free} registers");
        require!(function.is_abstract == function.code.is_empty(), "a function either is abstract or has code");
        require!(!function.is_abstract || function.handlers.is_empty(), "an abstract function has no handlers");
        if function.kind == FunctionKind::Main {
            let plain = function.context == TOP_LEVEL && parameters == 0 && !function.is_abstract;
            require!(plain, "top-level code has code, no parameters, and the first block as its context");
        }
        for base in &function.bases {
            match *base {
                Base::Function(id) => self.function(id).map(drop)?,
                Base::Library(name) => self.exception_class(name)?,
            }
        }
        let mut scopes = HashMap::with_capacity(function.scopes.len() + 1);
        scopes.insert(CONTEXT_REGISTER, function.context);
        for &(register, block) in &function.scopes {
            self.block_of(block)?;
            require!((first_free..registers).contains(&register), "r{register} cannot be a scope register");
            require!(scopes.insert(register, block).is_none(), "r{register} is declared twice");
        }
        Ok(scopes)
    }

    fn constant(&self, constant: &Constant) -> Verdict {
        let character = |&code: &u32| {
            require!(code <= i32::MAX as u32, "{code:#x} is not a character");
            Ok(())
        };
        match constant {
            Constant::Char(code) => character(code),
            Constant::String(text) => text.iter().try_for_each(character),
            Constant::Long(text) => {
                let digits = text.strip_prefix('-').unwrap_or(text);
                require!(!digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit()), "`{text}` is not a long");
                Ok(())
            }
            Constant::Function(id) => self.bound_function(*id, TOP_LEVEL),
            Constant::Library(name) => match self.library(*name)? {
                (name, Named::Variable { .. }) => Err(format!("`{name}` is a variable, not a constant")),
                _ => Ok(()),
            },
            Constant::Unassigned
            | Constant::Nil
            | Constant::Int(_)
            | Constant::Bool(_)
            | Constant::Float(_)
            | Constant::Type(_) => Ok(()),
        }
    }
}

/// The code of one function whose header is sound.
struct Body<'a> {
    verifier: &'a Verifier<'a>,
    id: usize,
    function: &'a Function,
    scopes: HashMap<u32, BlockId>,
}

impl Body<'_> {
    fn verify(&self) -> Result<(), Violation> {
        let function = self.function;
        for (index, constant) in function.constants.iter().enumerate() {
            self.verifier.constant(constant).map_err(|message| {
                let user = function.code.iter().position(|instruction| uses_constant(instruction, index));
                at(user.map_or(Place::Function(self.id), |pc| self.place(pc)))(message)
            })?;
        }
        for (pc, instruction) in function.code.iter().enumerate() {
            let check = || self.operands(instruction).and_then(|()| self.control(pc, instruction));
            check().map_err(at(self.place(pc)))?;
        }
        for (index, handler) in function.handlers.iter().enumerate() {
            self.handler(handler).map_err(at(Place::Handler(self.id, index)))?;
        }
        if Flow::of(function).block_count() as u64 * u64::from(function.registers) > MAX_LIVENESS_BITS {
            return Err(at(Place::Function(self.id))("too many registers for so many jumps".to_owned()));
        }
        self.register_flow(&Liveness::of(function))
    }

    fn place(&self, pc: usize) -> Place {
        Place::Instruction(self.id, pc)
    }

    fn registers(&self, first: u32, count: u32) -> Verdict {
        let frame = self.function.registers;
        let end = u64::from(first) + u64::from(count);
        require!(first > 0 || count == 0, "r0 belongs to the interpreter");
        require!(end <= u64::from(frame), "r{} is outside the frame of {frame} registers", end - 1);
        Ok(())
    }

    fn scope(&self, register: u32) -> Verdict<BlockId> {
        self.scopes.get(&register).copied().ok_or_else(|| format!("r{register} is not a scope register"))
    }

    fn operands(&self, instruction: &Instruction) -> Verdict {
        let verifier = self.verifier;
        let info = instruction.opcode.info();
        verifier.position(instruction.position)?;
        require!(instruction.typed.is_none_or(|case| usize::from(case) < info.cases.len()), "there is no such case");
        // The block that the scope and the hops so far name.
        let mut home = None;
        for operand in info.operands {
            let value = instruction.operands[operand.place];
            let count = || instruction.operands[operand.place + 1];
            match operand.kind {
                OperandKind::Out => {
                    self.registers(value, 1)?;
                    require!(!self.scopes.contains_key(&value), "`{}` may not write the scope r{value}", info.name);
                }
                OperandKind::In | OperandKind::String => self.source(instruction.opcode, operand.kind, value)?,
                OperandKind::Target => {
                    require!((value as usize) < self.function.code.len(), "the jump leaves the function");
                }
                OperandKind::Range => self.registers(value, count())?,
                OperandKind::Window => {
                    require!(value >= FIRST_PARAMETER, "a window starts at r{FIRST_PARAMETER} or later");
                    self.registers(value, count().saturating_add(FIRST_PARAMETER))?;
                }
                OperandKind::Scope => home = Some(self.scope(value)?),
                OperandKind::NewScope => {
                    require!(value != CONTEXT_REGISTER, "r{CONTEXT_REGISTER} is never written");
                    self.scope(value)?;
                }
                OperandKind::Hops => {
                    for _ in 0..value {
                        home = home.and_then(|block| verifier.program.blocks[block as usize].parent);
                        require!(home.is_some(), "{value} hops lead above the top level");
                    }
                }
                OperandKind::Slot => verifier.slot(home.ok_or("a slot needs a scope")?, value)?,
                OperandKind::Global => verifier.slot(TOP_LEVEL, value)?,
                OperandKind::Count => {
                    require!(value <= MAX_COUNT, "{value} is more than {MAX_COUNT}");
                }
                OperandKind::Name => verifier.name(value).map(drop)?,
                OperandKind::Library => self.library_operand(instruction, operand, value)?,
                OperandKind::Function => verifier.function(value).map(drop)?,
                OperandKind::Block => verifier.block_of(value).map(drop)?,
                OperandKind::Extern => verifier.extern_use(value, operand.name == "variable")?,
                OperandKind::CUnit => entry(&verifier.program.c_units, value, "C unit").map(drop)?,
            }
        }
        self.relations(instruction, home)
    }

    fn source(&self, opcode: Opcode, kind: OperandKind, operand: u32) -> Verdict {
        let constant = match Source::decode(operand) {
            Source::Register(register) => self.registers(register, 1).map(|()| None)?,
            Source::Constant(index) => Some(entry(&self.function.constants, index, "constant")?),
        };
        let is_string = matches!(constant, Some(Constant::String(_)));
        require!(is_string || kind != OperandKind::String, "a string constant is needed");
        let may_be_unassigned = matches!(opcode, Opcode::Move | Opcode::Return);
        require!(
            may_be_unassigned || constant != Some(&Constant::Unassigned),
            "only `move` and `return` take `unassigned`"
        );
        Ok(())
    }

    /// The operand's name in the template says what it must be.
    fn library_operand(&self, instruction: &Instruction, operand: &OperandInfo, name: NameId) -> Verdict {
        match (operand.name, self.verifier.library(name)?) {
            ("class", _) => self.verifier.exception_class(name),
            ("builtin", (_, Named::Function)) => Ok(()),
            ("variable", (name, Named::Variable { assignable })) => {
                require!(assignable || instruction.destination().is_some(), "`{name}` cannot be assigned");
                Ok(())
            }
            (wanted, (name, _)) => Err(format!("`{name}` is not a {wanted}")),
        }
    }

    /// What particular instructions ask of their operands together.
    fn relations(&self, instruction: &Instruction, home: Option<BlockId>) -> Verdict {
        let [first, second, third, fourth] = instruction.operands;
        if matches!(instruction.opcode, Opcode::NewInstance | Opcode::AsScope) {
            require!(self.scope(first)? == second, "r{first} is the scope register of another block");
        }
        match instruction.opcode {
            Opcode::NewInstance => {
                let block = self.verifier.block_of(second)?;
                require!(block.parent == home, "r{third} does not hold the block's parent");
                let most = block.slots.len().min(self.function.parameters as usize);
                require!(fourth as usize <= most, "the instance can take at most {most} parameters");
            }
            Opcode::Closure => self.verifier.bound_function(second, home.unwrap_or(TOP_LEVEL))?,
            Opcode::Slice | Opcode::SetSlice => {
                require!(fourth > 0 && fourth.is_multiple_of(3), "a slice has three bounds for each dimension");
            }
            Opcode::StepLess | Opcode::StepLessEqual => {
                require!(third != first, "the limit must be another register than the result");
            }
            _ => {}
        }
        Ok(())
    }

    fn control(&self, pc: usize, instruction: &Instruction) -> Verdict {
        let code = &self.function.code;
        let is_catch = |pc: usize| code[pc].opcode == Opcode::Catch;
        require!(pc > 0 || !is_catch(0), "only an exception may reach `catch`");
        if instruction.opcode.info().falls_through {
            require!(pc + 1 < code.len(), "control runs off the end of the function");
            require!(!is_catch(pc + 1), "control runs on into a `catch`");
        }
        if let Some(target) = instruction.target().map(|target| target as usize) {
            require!(!is_catch(target), "only an exception may reach `catch`");
            require!(target > pc || code[target].opcode == Opcode::Loop, "a backward jump must go to a `loop`");
        }
        Ok(())
    }

    fn handler(&self, handler: &Handler) -> Verdict {
        let code = &self.function.code;
        let is_range = handler.start <= handler.end && handler.end as usize <= code.len();
        require!(is_range, "the guarded code ends before it starts, or after the function");
        let first = code.get(handler.target as usize);
        require!(first.is_some_and(|first| first.opcode == Opcode::Catch), "a handler must start with `catch`");
        Ok(())
    }

    /// Asks the collector's own question: could a register that is live hold what nothing wrote?
    fn register_flow(&self, liveness: &Liveness) -> Result<(), Violation> {
        let function = self.function;
        if let Some(register) = liveness.at_start(0).iter().find(|&r| r >= FIRST_PARAMETER + function.parameters) {
            let message = format!("r{register} may be read before it is written");
            return Err(at(self.place(self.first_reader(liveness, register)))(message));
        }
        for block in 0..liveness.flow.block_count() {
            let handler = liveness.flow.handler(block);
            let mut live = liveness.at_end(function, block);
            for pc in liveness.flow.instructions(block).rev() {
                let instruction = &function.code[pc];
                if instruction.opcode == Opcode::TailCall && handler.is_some() {
                    return Err(at(self.place(pc))("`tail_call` is not allowed under a handler".to_owned()));
                }
                if let Some((window, _)) = instruction.window() {
                    let afterwards = live.iter().filter(|&register| Some(register) != instruction.destination());
                    let when_caught = handler.into_iter().flat_map(|handler| liveness.at_start(handler).iter());
                    if let Some(register) = afterwards.chain(when_caught).find(|&register| register >= window) {
                        return Err(at(self.place(pc))(format!("this call destroys r{register}, which is read later")));
                    }
                }
                liveness.step_back(block, instruction, &mut live);
            }
        }
        Ok(())
    }

    /// An instruction that can be reached with `register` unwritten, and reads it.
    fn first_reader(&self, liveness: &Liveness, register: u32) -> usize {
        let flow = &liveness.flow;
        let mut seen = vec![false; flow.block_count()];
        let mut pending = vec![0];
        'blocks: while let Some(block) = pending.pop() {
            if std::mem::replace(&mut seen[block], true) {
                continue;
            }
            pending.extend(flow.handler(block));
            for pc in flow.instructions(block) {
                let instruction = &self.function.code[pc];
                let mut reads = false;
                instruction.for_each_read(|read| reads |= read == register);
                if reads {
                    return pc;
                }
                if instruction.destination() == Some(register) {
                    continue 'blocks;
                }
            }
            pending.extend(flow.successors(self.function, block));
        }
        0
    }
}

fn uses_constant(instruction: &Instruction, index: usize) -> bool {
    instruction.opcode.info().operands.iter().any(|operand| {
        matches!(operand.kind, OperandKind::In | OperandKind::String)
            && Source::decode(instruction.operands[operand.place]) == Source::Constant(index as u32)
    })
}
