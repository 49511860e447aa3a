//! Bytecode and feedback to SSA form.
//!
//! The builder walks each function once from top to bottom, with the value of every register in hand. It speculates:
//! only the cases, classes and callees that the interpreter has seen get code, behind checks, and code that has never
//! run is left to the interpreter. It does not optimize: every check and load is there, for the passes to remove.

mod calls;
mod cases;
mod exceptions;
mod externs;
mod fibers;
mod frames;
mod inlining;
mod instances;
mod iteration;
mod loops;
mod slices;
mod speculation;
mod versions;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub use calls::MOST_TESTED;
use frames::{Frame, Path};
pub use inlining::Inlining;
use loops::OpenLoop;
use slices::Fusion;
use speculation::Fallback;

use super::ir::{BlockId, End, Graph, Op, Primitive, Shape, Type, Val};
use super::snapshot::{Reader, Root};
use crate::bytecode::{CONTEXT_REGISTER, FIRST_PARAMETER, Function, FunctionId, Instruction, Opcode, Position};
use crate::runtime::feedback::Record;
use crate::runtime::site::Reason;

/// The most instructions of a function that gets a second C function, to call itself with unboxed arguments.
const LARGEST_RECURSIVE: usize = 200;

/// What to build.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub root: Root,
    /// Assume nothing: every path gets code, with its slow path.
    pub is_generic: bool,
    /// The code is made without feedback, and leaves after a while to get some.
    pub has_fuel: bool,
    pub inlining: Inlining,
}

/// The other functions that code involves.
#[derive(Clone, Debug, Default)]
pub struct Callees {
    pub inlined: BTreeSet<FunctionId>,
    /// Those that it has called often, and has not inlined.
    pub called: BTreeSet<FunctionId>,
    pub has_externs: bool,
}

pub struct Built {
    /// What the runtime calls.
    pub entry: Graph,
    /// For a function that calls itself, the real body, which `entry` only calls.
    pub recursive: Option<Graph>,
    pub callees: Callees,
}

/// The walk through one frame's code.
struct Activation<'a> {
    code: &'a Function,
    extent: Range<u32>,
    /// The paths that wait for the walk to reach an instruction.
    pending: BTreeMap<u32, Vec<Path>>,
    returns: Vec<Path>,
    loops: Vec<OpenLoop>,
    /// By the head of a `wait`: the way in that takes it up again.
    resume_points: BTreeMap<u32, i64>,
}

struct Builder<'a> {
    reader: &'a Reader<'a>,
    order: Order,
    graph: Graph,
    /// Where nodes go. Absent after a jump, until the walk meets another path.
    block: Option<BlockId>,
    /// Outermost first.
    frames: Vec<Frame>,
    activations: Vec<Activation<'a>>,
    position: Position,
    /// Registers that a loop only reads, so that the interpreter's frame still has them.
    unchanged: BTreeSet<u32>,
    /// The types of the parameters, if the function calls itself with those unboxed.
    unboxed: Option<Vec<Type>>,
    /// Where a tail call of the function itself goes.
    restart: Option<BlockId>,
    fusion: Option<Fusion>,
    /// In the second version of a loop: the vectors that were unpacked at its start.
    unpacked: Vec<Val>,
    /// How many more instructions may be inlined.
    allowance: isize,
    callees: Callees,
}

pub fn build(reader: &Reader, order: Order) -> Built {
    let function = order.root.function;
    let code = reader.code(function);
    let is_recursive = order.root.head.is_none()
        && !order.is_generic
        && code.code.len() <= LARGEST_RECURSIVE
        && reader.has_called_itself(function, |opcode| opcode != Opcode::TailCall);
    let usual = |index| Type::if_exact(reader.observed_parameter(function, index)).unwrap_or(Type::ANY);
    let unboxed: Option<Vec<Type>> = is_recursive.then(|| (0..code.parameters as usize).map(usual).collect());

    let mut body = Builder::new(reader, order, unboxed.clone());
    match order.root.head {
        Some(head) => body.take_over_frame(head),
        None => body.enter_function(),
    }
    body.walk();
    let Builder { graph, callees, .. } = body;
    match unboxed {
        None => Built { entry: graph, recursive: None, callees },
        Some(types) => {
            Built { entry: Builder::new(reader, order, None).unbox_for(&types), recursive: Some(graph), callees }
        }
    }
}

impl<'a> Builder<'a> {
    fn new(reader: &'a Reader<'a>, order: Order, unboxed: Option<Vec<Type>>) -> Self {
        let (mut graph, function) = (Graph::default(), order.root.function);
        graph.is_hot = order.inlining.is_generous();
        let mut builder = Self {
            reader,
            order,
            block: Some(graph.add_block()),
            graph,
            frames: Vec::new(),
            activations: Vec::new(),
            position: reader.code(function).position,
            unchanged: BTreeSet::new(),
            unboxed,
            restart: None,
            fusion: None,
            unpacked: Vec::new(),
            allowance: order.inlining.allowance(reader.warm_size(order.root)),
            callees: Callees::default(),
        };
        builder.push_frame(order.root);
        builder
    }

    fn push_frame(&mut self, root: Root) {
        let (code, extent) = (self.reader.code(root.function), self.reader.extent(root));
        self.frames.push(Frame {
            function: root.function,
            pc: extent.start,
            registers: BTreeMap::new(),
            is_gone: false,
        });
        let (pending, returns, loops, resume_points) = Default::default();
        self.activations.push(Activation { code, extent, pending, returns, loops, resume_points });
    }

    fn activation(&mut self) -> &mut Activation<'a> {
        self.activations.last_mut().expect("the root's is always there")
    }

    fn code(&self) -> &'a Function {
        self.activations[self.activations.len() - 1].code
    }

    fn record(&self) -> Record {
        self.reader.record(self.function(), self.pc())
    }

    fn is_cold(&self) -> bool {
        self.record().runs == 0 && !self.order.is_generic
    }

    fn wants_slow_path(&self) -> bool {
        self.order.is_generic || self.record().took_slow_path()
    }

    fn emit(&mut self, op: Op, args: &[Val], ty: Type) -> Val {
        let node = self.graph.add(op, args, ty, self.position);
        self.block.inspect(|&block| self.graph[block].nodes.push(node));
        node
    }

    fn primitive(&mut self, primitive: Primitive, args: &[Val], ty: Type) -> Val {
        self.emit(Op::Primitive(primitive), args, ty)
    }

    fn end_block(&mut self, end: End) {
        if let Some(block) = self.block.take() {
            self.graph[block].end = end;
        }
    }

    fn ty(&self, value: Val) -> Type {
        self.graph[value].ty
    }

    /// Sets the context and the parameters: from the block's own if they are unboxed, or else from the array.
    fn take_arguments(&mut self) {
        let (entry, context_type) = (BlockId(0), self.scope_type(CONTEXT_REGISTER));
        let context = match self.top_level_if(context_type) {
            Some(top_level) => top_level,
            None if self.unboxed.is_some() => self.graph.add_parameter(entry, context_type),
            None => self.primitive(Primitive::Context, &[], context_type),
        };
        self.set_register(CONTEXT_REGISTER, context);
        for index in 0..self.code().parameters {
            let argument = match self.unboxed.as_ref().map(|types| types[index as usize]) {
                Some(ty) => self.graph.add_parameter(entry, ty),
                None => {
                    let number = self.graph.word(index);
                    self.primitive(Primitive::Argument, &[number], Type::ANY)
                }
            };
            self.set_register(FIRST_PARAMETER + index, argument);
        }
    }

    fn enter_function(&mut self) {
        self.take_arguments();
        let function = self.function();
        if self.order.is_generic || self.reader.has_called_itself(function, |opcode| opcode == Opcode::TailCall) {
            self.open_restart();
        }
        self.exit_unless(Primitive::CheckBudget, Reason::Poll);
        self.burn_fuel();
    }

    /// The entry of a function whose body takes its arguments as `types`.
    fn unbox_for(mut self, types: &[Type]) -> Graph {
        self.take_arguments();
        let (exit, context) = (self.checkpoint_of_arguments(), self.register(CONTEXT_REGISTER));
        let arguments = self.registers(FIRST_PARAMETER, types.len() as u32);
        let mut unboxed = vec![self.graph.word(0)];
        unboxed.extend((self.ty(context) != Type::TOP_LEVEL).then_some(context));
        for (argument, &ty) in arguments.into_iter().zip(types) {
            unboxed.push(self.check(argument, ty, &mut Fallback::Exit(exit)));
        }
        let outcome = self.primitive(Primitive::CallSelf, &unboxed, Type::OUTCOME);
        self.end_block(End::Return(outcome));
        self.graph
    }

    /// Builds the instructions of the innermost frame.
    fn walk(&mut self) {
        let extent = self.activation().extent.clone();
        self.walk_through(extent.clone());
        if self.block.is_some() {
            self.force_lanes(extent.end);
            self.hand_over(extent.end);
        }
    }

    fn walk_through(&mut self, range: Range<u32>) {
        let code = self.code();
        for pc in range {
            if let Some(mut paths) = self.activation().pending.remove(&pc) {
                self.force_lanes(pc);
                paths.extend(self.take_path());
                self.merge(paths, pc);
            }
            if self.block.is_some() {
                let instruction = &code.code[pc as usize];
                self.top().pc = pc;
                self.position = instruction.position;
                if !self.fuse(instruction) {
                    self.instruction(instruction);
                }
            }
            // A path may end in the middle of an expression over slices. The next must not exit to its start.
            if self.block.is_none() {
                self.fusion = None;
            }
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        use Opcode::*;
        let [first, second, ..] = instruction.operands;
        match instruction.opcode {
            // The collector never runs under native code.
            KeepAlive => {}
            Move => {
                let value = self.source(second);
                self.set_register(first, value);
            }
            Unassign => {
                let nothing = self.graph.bare(Type::UNASSIGNED);
                self.set_register(first, nothing);
            }
            Jump => self.jump(first),
            Loop => self.open_loop(),
            Return => {
                let result = self.source(first);
                self.return_value(result);
            }
            Tick => self.exit_unless(Primitive::Tick, Reason::Poll),
            Wait => self.wait(first),
            Throw => self.throw_instruction(instruction),
            ApplyExtern => self.hand_over(self.pc()),
            Call | CallLax | TailCall | CallBuiltin | CallExtern | NewVector | NewTable if self.is_cold() => {
                self.leave(Reason::Unreached);
            }
            Call | CallLax | TailCall => self.call(instruction),
            CallBuiltin => self.call_builtin(instruction),
            CallExtern => self.call_extern(instruction),
            NewVector if instruction.operands[2] as usize <= calls::MOST_ITEMS => {
                let items = self.registers(second, instruction.operands[2]);
                let vector = self.new_vector(&items);
                self.set_register(first, vector);
            }
            NewTable => {
                let table = self.emit(Op::New(Shape::Record), &[], Type::TABLE);
                self.set_register(first, table);
            }
            NewInstance | AsScope | GetSlot | SetSlot | GetGlobal | SetGlobal | Closure | GetMember | SetMember
            | GetParameter | JumpNotInstance | JumpNotCaught => self.instance_instruction(instruction),
            _ => self.by_cases(instruction),
        }
    }

    fn jump(&mut self, target: u32) {
        if target <= self.pc() {
            self.repeat_loop(target);
        } else if !self.activation().extent.contains(&target) {
            self.hand_over(target);
        } else {
            let path = self.take_path();
            self.activation().pending.entry(target).or_default().extend(path);
        }
    }

    /// Jumps to `target` if `test` has the truth `when`. A way that has never been taken becomes an exit.
    fn branch(&mut self, test: Val, when: bool, target: u32, may_repeat: bool) {
        if let Some(truth) = self.graph.as_bits(test) {
            return if (truth != 0) == when {
                self.jump(target)
            };
        }
        let is_backward = target <= self.pc();
        let [is_taken, is_passed] = [target, self.pc() + 1].map(|pc| self.may_run(pc));
        if is_taken != is_passed && !is_backward && may_repeat {
            self.guarded(Op::Expect(is_taken == when), &[test], Type::NEVER, &mut Fallback::Guard);
            return if is_taken {
                self.jump(target)
            };
        }
        let (taken, passed) = (self.graph.add_block(), self.graph.add_block());
        let (then, otherwise) = if when { (taken, passed) } else { (passed, taken) };
        let jumps = (is_backward || is_taken != is_passed).then_some(is_backward || is_taken);
        let likely = jumps.or(self.record().mostly_jumps()).map(|jumps| jumps == when);
        self.end_block(End::Branch { test, then, otherwise, likely });
        self.aside(taken, |this| this.jump(target));
        self.block = Some(passed);
    }

    /// Whether the code at `pc` of the innermost frame is not known to be cold.
    fn may_run(&self, pc: u32) -> bool {
        let is_inside = self.activations[self.activations.len() - 1].extent.contains(&pc);
        self.order.is_generic || !is_inside || self.reader.has_run(self.function(), pc)
    }

    /// Builds a path that starts in `block` and does not come back. The registers are afterwards as before.
    fn aside(&mut self, block: BlockId, path: impl FnOnce(&mut Self)) {
        let (frames, resume) = (self.frames.clone(), self.block.replace(block));
        path(self);
        (self.frames, self.block) = (frames, resume);
    }
}
