//! Writes one C function for a Dino function, or for one of its loops.
//!
//! The emitter walks the bytecode once from top to bottom, with a [`State`] that tells which C variable holds each
//! register and what is known of it. Types come from constants, from the templates' cases, and from guards on what
//! the interpreter has seen; code that has never run is left to the interpreter.

/// Writes a line of C.
macro_rules! emit {
    ($emitter:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $emitter.output.line(format_args!("{line}"))
    }};
}

mod bounds;
mod calls;
mod cases;
mod exits;
mod hand_back;
mod instances;
mod joins;
mod literals;
mod loops;
mod output;
mod slices;
mod state;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

pub use output::comment_text;
pub use values::{GLOBALS_TAG, c_type, has_payload, instance_tag, only_tag, tag_text, unbox};

use super::analyses::Analyses;
use super::lessons::Lessons;
use super::signature::Signature;
use super::unit::{Callees, Root};
use crate::bytecode::{
    CONTEXT_REGISTER, FIRST_PARAMETER, Function, FunctionId, Instruction, Opcode, Position, RegisterSet,
};
use crate::runtime::feedback::Record;
use crate::runtime::foreign::Foreign;
use crate::runtime::image::Image;
use crate::runtime::layout::*;
use crate::runtime::site::Reason;
use crate::runtime::{Vector, Vm};
use exits::Exit;
use joins::Edge;
use loops::{OpenLoop, Plan};
use output::Output;
use slices::{Fusion, Lane};
use state::{Fact, Frame, Harm, State};
use values::{Form, Val, kind};

/// Plans settle within a few passes; this bounds the work for one that would not.
const MOST_PASSES: usize = 64;
/// The C stack has room for `NATIVE_DEPTH` frames of so many values. A larger frame counts as several.
const VALUES_IN_A_FRAME: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Label(usize);

/// The paths that wait for the walk through one frame's code to reach them.
#[derive(Default)]
struct Activation {
    pending: BTreeMap<u32, Vec<Edge>>,
    returns: Vec<Edge>,
}

/// What one pass over the function leaves for the next.
#[derive(Default)]
struct Plans {
    /// By head.
    loops: BTreeMap<u32, Plan>,
    /// Where the expressions over slices start that cannot be fused.
    unfused: BTreeSet<(FunctionId, u32)>,
}

/// What to emit.
pub struct Order<'a> {
    pub vm: &'a Vm,
    pub lessons: &'a Lessons,
    pub root: Root,
    pub signature: &'a Signature,
    pub unit: i32,
    /// For code made without feedback: after how many calls and rounds it leaves to get some.
    pub fuel: Option<u32>,
}

pub struct Emitted {
    /// From the opening brace to the closing one.
    pub body: String,
    /// The heads of the loops where it can take a frame over.
    pub ways_in: Vec<u32>,
    pub inlined: BTreeSet<FunctionId>,
    /// How many instructions it has.
    pub size: usize,
}

struct Emitter<'a> {
    image: &'a Image,
    foreign: &'a Foreign,
    lessons: &'a Lessons,
    analyses: &'a Analyses<'a>,
    callees: &'a mut Callees,
    root: Root,
    signature: &'a Signature,
    unit: i32,
    fuel: Option<u32>,
    /// Assume nothing: every path is emitted, with its slow path.
    is_generic: bool,
    /// The root's instructions that are compiled.
    extent: RangeInclusive<u32>,
    /// Registers that a loop only reads, so that the interpreter's frame still has them.
    unchanged: BTreeSet<u32>,

    state: State,
    activations: Vec<Activation>,
    open_loops: Vec<OpenLoop>,
    plans: &'a mut Plans,
    must_replan: bool,
    facts: Vec<(Val, Fact)>,
    /// How many choices among types or callees the walk is inside.
    choices: u32,
    fusion: Option<Fusion>,
    lanes: BTreeMap<Val, Lane>,

    forms: Vec<Form>,
    strings: BTreeMap<Val, Vector>,
    /// The values that have variables for a vector's parts.
    viewed: BTreeSet<Val>,
    /// The ints that are the length of a vector.
    lengths: BTreeMap<Val, Val>,
    /// Each label's name, and whether anything goes to it.
    labels: Vec<(&'static str, bool)>,
    start: Label,
    ways_in: Vec<(u32, Label)>,
    exits: Vec<Exit>,
    sites: Vec<String>,
    output: Output,
    quoted: Position,
    inlined: BTreeSet<FunctionId>,
    size: usize,
    /// How many values it lays in arrays, each of which has its own place on the C stack.
    array_items: usize,
}

pub fn emit(order: &Order, analyses: &Analyses, callees: &mut Callees) -> Option<Emitted> {
    let (image, root) = (&order.vm.image, order.root);
    let whole = 0..=image.program.functions[root.function as usize].code.len() as u32 - 1;
    let extent =
        root.head.and_then(|head| analyses.outline(root.function).loop_at(head)).map_or(whole, |found| found.span());
    let mut plans = Plans::default();
    for _ in 0..MOST_PASSES {
        let mut admitted = callees.clone();
        let mut emitter = Emitter {
            image,
            foreign: &order.vm.foreign,
            lessons: order.lessons,
            analyses,
            callees: &mut admitted,
            root,
            signature: order.signature,
            unit: order.unit,
            fuel: order.fuel,
            is_generic: order.fuel.is_some() || order.lessons.is_exhausted(root.function),
            extent: extent.clone(),
            unchanged: BTreeSet::new(),
            state: State::default(),
            activations: vec![Activation::default()],
            open_loops: Vec::new(),
            plans: &mut plans,
            must_replan: false,
            facts: Vec::new(),
            choices: 0,
            fusion: None,
            lanes: BTreeMap::new(),
            forms: vec![Form::Constant(GLOBALS_TAG, "vm->globals".into())],
            strings: BTreeMap::new(),
            viewed: BTreeSet::new(),
            lengths: BTreeMap::new(),
            labels: vec![("start", false)],
            start: Label(0),
            ways_in: Vec::new(),
            exits: Vec::new(),
            sites: Vec::new(),
            output: Output::default(),
            quoted: Position::default(),
            inlined: BTreeSet::new(),
            size: 0,
            array_items: 0,
        };
        emitter.enter();
        emitter.walk(extent.clone());
        if !emitter.must_replan {
            let emitted = emitter.finish();
            *callees = admitted;
            return Some(emitted);
        }
    }
    None
}

impl<'a> Emitter<'a> {
    fn frame(&self) -> &Frame {
        &self.state.frames[self.state.frames.len() - 1]
    }

    fn function_id(&self) -> FunctionId {
        self.frame().function
    }

    fn function(&self) -> &'a Function {
        &self.image.program.functions[self.function_id() as usize]
    }

    fn pc(&self) -> u32 {
        self.frame().pc
    }

    fn record(&self) -> Record {
        self.image.record(self.function_id(), self.pc())
    }

    fn wants_slow_path(&self) -> bool {
        self.is_generic || self.record().took_slow_path()
    }

    fn linked(&self, place: usize) -> u32 {
        self.image.linked_operand(self.function_id(), self.pc(), place)
    }

    fn live_before(&self, pc: u32) -> Rc<RegisterSet> {
        self.analyses.live(self.function_id(), pc, false)
    }

    fn live_during(&self, pc: u32) -> Rc<RegisterSet> {
        self.analyses.live(self.function_id(), pc, true)
    }

    fn new_label(&mut self, name: &'static str) -> Label {
        self.labels.push((name, false));
        Label(self.labels.len() - 1)
    }

    fn label_name(&self, label: Label) -> String {
        format!("{}{}", self.labels[label.0].0, label.0)
    }

    fn use_label(&mut self, label: Label) -> String {
        self.labels[label.0].1 = true;
        self.label_name(label)
    }

    fn is_used(&self, label: Label) -> bool {
        self.labels[label.0].1
    }

    fn place(&mut self, label: Label) {
        self.output.label(&self.label_name(label));
    }

    fn go_to(&mut self, label: Label) {
        let name = self.use_label(label);
        emit!(self, "goto {name};");
    }

    fn bail_if(&mut self, test: &str, label: Label) {
        let name = self.use_label(label);
        emit!(self, "if (UNLIKELY({test})) goto {name};");
    }

    fn quote_source(&mut self, position: Position) {
        if (position.file, position.line) != (self.quoted.file, self.quoted.line) && position.line > 0 {
            self.quoted = position;
            emit!(self, "/* {} */", self.analyses.quote(position));
        }
    }

    /// Takes the arguments, or for a loop the registers that it names.
    fn enter(&mut self) {
        let Root { function, head } = self.root;
        self.state.frames.push(Frame {
            function,
            pc: *self.extent.start(),
            registers: BTreeMap::new(),
            is_gone: false,
        });
        if let Some(head) = head {
            let (mut read, mut written) = (BTreeSet::from([CONTEXT_REGISTER]), BTreeSet::new());
            for instruction in &self.function().code[head as usize..=*self.extent.end() as usize] {
                instruction.for_each_read(|register| _ = read.insert(register));
                written.extend(instruction.destination());
            }
            let live = self.live_before(head);
            for &register in read.union(&written).filter(|&&register| live.contains(register)) {
                let source = format!("vm->frame[{register}]");
                let tag = self.function().scope_block(register).map(|block| self.analyses.block_tag(block));
                let value = self.define(tag, &tag.map_or_else(|| source.clone(), |tag| unbox(&source, tag)));
                self.set_register(register, value);
            }
            self.unchanged = &read - &written;
            return;
        }
        self.place(self.start);
        let context = self.define(Some(self.signature.context), "context");
        self.set_register(CONTEXT_REGISTER, context);
        for (index, &tag) in (0..).zip(&self.signature.parameters) {
            let parameter = self.define(tag, &format!("p{index}"));
            self.set_register(FIRST_PARAMETER + index, parameter);
        }
        let poll = self.exit_here(Reason::Poll);
        self.bail_if("budget < vm->poll", poll);
        self.burn_fuel();
    }

    /// Emits these instructions of the innermost frame.
    fn walk(&mut self, extent: RangeInclusive<u32>) {
        let (function, depth) = (self.function_id(), self.activations.len() - 1);
        let code = &self.function().code;
        let mut is_reached = true;
        for pc in extent.clone() {
            if let Some(mut edges) = self.activations[depth].pending.remove(&pc) {
                self.end_fusion_before(pc);
                edges.extend(is_reached.then(|| self.edge()));
                is_reached = self.join(edges, &self.analyses.live(function, pc, false));
            }
            if is_reached {
                self.state.top().pc = pc;
                self.state.checkpoint =
                    self.state.checkpoint.and_then(|(label, left)| Some((label, left.checked_sub(1)?)));
                self.size += 1;
                self.quote_source(code[pc as usize].position);
                is_reached = self.fuse(&code[pc as usize]) || self.instruction(&code[pc as usize]);
                self.fusion = self.fusion.filter(|_| is_reached);
            }
            while depth == 0 && self.open_loops.last().is_some_and(|open| open.extent.last == pc) {
                self.close_loop();
            }
        }
        if is_reached {
            self.leave_at(extent.end() + 1, Reason::Handover);
        }
    }

    fn jump(&mut self, target: u32) {
        let depth = self.activations.len() - 1;
        if target <= self.pc() {
            self.repeat_loop(target);
        } else if depth == 0 && !self.extent.contains(&target) {
            self.leave_at(target, Reason::Handover);
        } else {
            let edge = self.edge();
            self.activations[depth].pending.entry(target).or_default().push(edge);
        }
    }

    /// Jumps if the C `test` holds. The next instruction can always be reached.
    fn branch(&mut self, test: &str, target: u32) -> bool {
        let has_run = |pc| self.analyses.has_run(self.function_id(), pc);
        let test = match (has_run(target), has_run(self.pc() + 1)) {
            _ if target <= self.pc() => format!("LIKELY({test})"),
            (true, false) => format!("LIKELY({test})"),
            (false, true) => format!("UNLIKELY({test})"),
            _ => test.to_owned(),
        };
        self.when(&test, |this| this.jump(target));
        true
    }

    /// A branch whose outcome is known.
    fn branch_if(&mut self, is_taken: bool, target: u32) -> bool {
        if is_taken {
            self.jump(target);
        }
        !is_taken
    }

    /// Joins the arms of one instruction.
    fn join_after(&mut self, edges: Vec<Edge>) -> bool {
        let Some(frame) = edges.first().and_then(|edge| edge.state.frames.last()) else { return false };
        let live = self.analyses.live(frame.function, frame.pc + 1, false);
        self.join(edges, &live)
    }

    /// Tells whether the next instruction can be reached.
    fn instruction(&mut self, instruction: &Instruction) -> bool {
        use Opcode::*;
        if let Some(goes_on) = self.fold(instruction) {
            return goes_on;
        }
        let is_cold = self.record().runs == 0 && !self.is_generic;
        match instruction.opcode {
            Jump => return self.branch_if(true, instruction.operands[0]),
            Loop if self.activations.len() > 1 => {}
            Loop => self
                .analyses
                .outline(self.function_id())
                .loop_at(self.pc())
                .into_iter()
                .for_each(|found| self.open_loop(found)),
            Return => {
                let result = self.source(instruction.operands[0]);
                self.return_value(result);
                return false;
            }
            Tick => {
                let turn_over = self.exit_here(Reason::Poll);
                self.bail_if("--vm->ticks < 0", turn_over);
                self.effect(Harm::None);
            }
            CallBuiltin | CallExtern if is_cold => {
                self.leave_at(self.pc(), Reason::Unreached);
                return false;
            }
            Call | CallLax | TailCall => return self.call(instruction),
            NewVector => return self.new_vector(instruction),
            CallBuiltin => return self.call_builtin(instruction),
            CallExtern => return self.call_extern(instruction),
            ApplyExtern | Wait => return self.hand_over(),
            NewInstance | AsScope | GetSlot | SetSlot | GetGlobal | SetGlobal | Closure | GetMember | SetMember
            | GetParameter | JumpNotInstance | JumpNotCaught => return self.instance_instruction(instruction),
            _ => return self.by_cases(instruction),
        }
        true
    }

    /// Handles the instructions that need no code, given what is known.
    fn fold(&mut self, instruction: &Instruction) -> Option<bool> {
        use Opcode::*;
        let [first, second, third, _] = instruction.operands;
        let mut tag_of = |operand| {
            let value = self.source(operand);
            self.tag(value)
        };
        let result = match instruction.opcode {
            KeepAlive => return Some(true),
            CheckAssigned => return (tag_of(first)? != TAG_UNDEF).then_some(true),
            JumpAssigned => {
                let is_assigned = tag_of(first)? != TAG_UNDEF;
                return Some(self.branch_if(is_assigned, second));
            }
            JumpEqual | JumpNotEqual | JumpSame | JumpNotSame => {
                let tags = [tag_of(first)?, tag_of(second)?];
                let is_decided = tags.contains(&TAG_NIL) && !tags.contains(&TAG_UNDEF);
                let is_taken = (tags[0] == tags[1]) == matches!(instruction.opcode, JumpEqual | JumpSame);
                return is_decided.then(|| self.branch_if(is_taken, third));
            }
            Unassign => self.variable(Some(TAG_UNDEF)),
            Move => self.source(second),
            Unslice if kind(tag_of(second)?) != TAG_SLICE => self.source(second),
            _ => return None,
        };
        self.set_register(first, result);
        Some(true)
    }

    fn finish(mut self) -> Emitted {
        self.write_exits();
        let mut lines = self.sites.clone();
        lines.extend(self.fuel.map(|fuel| format!("static i64 fuel = {fuel};")));
        let mut variables: BTreeMap<&str, Vec<String>> =
            BTreeMap::from([("int ", vec!["taken".into()]), ("Value ", vec!["taken_over".into(), "*frame".into()])]);
        for (value, form) in (0..).map(Val).zip(&self.forms) {
            match *form {
                Form::Boxed => variables.entry(c_type(None)).or_default().push(value.to_string()),
                Form::Unboxed(tag) => variables.entry(c_type(Some(tag))).or_default().push(value.to_string()),
                _ => {}
            }
            if self.viewed.contains(&value) {
                variables.entry("void *").or_default().push(format!("{value}_data"));
                variables.entry("i64 ").or_default().push(format!("{value}_length"));
            }
        }
        for (c_type, names) in variables {
            let separator = if c_type.ends_with('*') { ", *" } else { ", " };
            lines.extend(names.chunks(16).map(|names| format!("{c_type}{};", names.join(separator))));
        }
        let extra_frames = (self.array_items + self.forms.len()) / VALUES_IN_A_FRAME;
        lines.extend((extra_frames > 0).then(|| format!("budget -= {extra_frames}; /* a large frame */")));
        for &(head, label) in &self.ways_in {
            // A loop that waits is mostly entered there.
            let end = self.analyses.outline(self.root.function).loop_at(head).map_or(head, |found| found.last);
            let waits =
                self.image.program.functions[self.root.function as usize].code[end as usize].opcode == Opcode::Wait;
            let hint = if waits && self.root.head.is_some() { "LIKELY" } else { "UNLIKELY" };
            lines.push(format!("if ({hint}(resume == {head})) goto {};", self.label_name(label)));
        }
        let declarations: String = lines.iter().map(|line| format!("    {line}\n")).collect();
        let ways_in = self.ways_in.iter().map(|way| way.0).chain(self.root.head).collect();
        Emitted {
            body: format!("{{\n{declarations}{}}}\n", self.output.finish()),
            ways_in,
            inlined: self.inlined,
            size: self.size,
        }
    }
}
