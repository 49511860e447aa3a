//! One function's instructions under construction: labels, constants, registers, and which variables have values.

use foldhash::HashMap;

use super::Operand;
use crate::bytecode::{Constant, FIRST_PARAMETER, Function, Handler, Instruction, Opcode, Position, Source, Variable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label(u32);

/// A set of the variables that may be unassigned, one bit each.
pub(super) type Variables = u128;

struct LabelState {
    pc: u32,
    is_used: bool,
    /// The variables that are assigned at every jump here.
    assigned: Variables,
}

/// The start of code that an exception handler guards.
pub(super) struct Guard {
    start: u32,
    assigned: Variables,
}

#[derive(PartialEq, Eq, Hash)]
enum ConstantKey {
    Scalar(std::mem::Discriminant<Constant>, u64),
    Long(String),
    String(Vec<u32>),
}

pub(super) struct Code {
    instructions: Vec<Instruction>,
    labels: Vec<LabelState>,
    /// The instruction and operand place of each label use.
    label_uses: Vec<(u32, usize)>,
    handlers: Vec<Handler>,
    /// The calls that become tail calls if the function ends after them.
    call_statements: Vec<usize>,
    constants: Vec<Constant>,
    constant_indices: HashMap<ConstantKey, Operand>,
    int_indices: HashMap<i64, Operand>,
    /// Nothing is emitted where control cannot come.
    is_reachable: bool,
    /// The variables that are sure to have values here.
    pub assigned: Variables,
    /// How many bits of `assigned` belong to variables in scope.
    pub tracked: u32,
    /// The first free register.
    pub top: u32,
    frame_size: u32,
    pub variables: Vec<Variable>,
}

impl Code {
    pub fn new() -> Self {
        Self {
            instructions: Vec::new(),
            labels: Vec::new(),
            label_uses: Vec::new(),
            handlers: Vec::new(),
            call_statements: Vec::new(),
            constants: Vec::new(),
            constant_indices: HashMap::default(),
            int_indices: HashMap::default(),
            is_reachable: true,
            assigned: 0,
            tracked: 0,
            top: FIRST_PARAMETER,
            frame_size: FIRST_PARAMETER + 1,
            variables: Vec::new(),
        }
    }

    /// Makes room for about that many more instructions.
    pub fn expect(&mut self, count: usize) {
        self.instructions.reserve(count);
    }

    #[inline]
    pub fn emit<const N: usize>(&mut self, opcode: Opcode, operands: [u32; N], position: Position) {
        if self.is_reachable {
            let operands = std::array::from_fn(|place| if place < N { operands[place] } else { 0 });
            self.instructions.push(Instruction {
                opcode,
                typed: None,
                passes: None,
                if_missing: None,
                operands,
                position,
            });
            self.is_reachable = opcode.info().falls_through;
        }
    }

    pub fn emit_jump<const N: usize>(&mut self, opcode: Opcode, operands: [u32; N], target: Label, position: Position) {
        if self.is_reachable {
            let (pc, label) = (self.instructions.len(), &mut self.labels[target.0 as usize]);
            label.is_used = true;
            label.assigned &= self.assigned;
            self.label_uses.push((pc as u32, N));
            self.emit(opcode, operands, position);
            self.instructions[pc].operands[N] = target.0;
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(LabelState { pc: 0, is_used: false, assigned: Variables::MAX });
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        let label = &mut self.labels[label.0 as usize];
        label.pc = self.instructions.len() as u32;
        self.assigned = label.assigned & if self.is_reachable { self.assigned } else { Variables::MAX };
        self.is_reachable |= label.is_used;
    }

    pub fn begin_guard(&self) -> Guard {
        Guard { start: self.instructions.len() as u32, assigned: self.assigned }
    }

    pub fn next_pc(&self) -> u32 {
        self.instructions.len() as u32
    }

    /// Starts the handler of the code from `guard` to `end`. Control must not fall into it.
    pub fn begin_handler(&mut self, guard: Guard, end: u32) {
        if guard.start < end {
            self.handlers.push(Handler { start: guard.start, end, target: self.next_pc() });
            (self.is_reachable, self.assigned) = (true, guard.assigned);
        }
    }

    /// Takes the first free register. The one after it may be written without being taken.
    #[inline]
    pub fn reserve(&mut self) -> u32 {
        self.top += 1;
        self.frame_size = self.frame_size.max(self.top + 1);
        self.top - 1
    }

    #[inline]
    pub fn int(&mut self, value: i64) -> Operand {
        *self.int_indices.entry(value).or_insert_with(|| push(&mut self.constants, Constant::Int(value)))
    }

    pub fn constant(&mut self, constant: Constant) -> Operand {
        let scalar = |bits| ConstantKey::Scalar(std::mem::discriminant(&constant), bits);
        let key = match constant {
            Constant::Int(value) => return self.int(value),
            Constant::Unassigned | Constant::Nil => scalar(0),
            Constant::Bool(truth) => scalar(truth.into()),
            Constant::Float(value) => scalar(value.to_bits()),
            Constant::Char(number) | Constant::Function(number) | Constant::Library(number) => scalar(number.into()),
            Constant::Type(name) => scalar(name as u64),
            Constant::Long(ref digits) => ConstantKey::Long(digits.clone()),
            Constant::String(ref codes) => ConstantKey::String(codes.clone()),
        };
        *self.constant_indices.entry(key).or_insert_with(|| push(&mut self.constants, constant))
    }

    pub fn text(&mut self, text: &str) -> Operand {
        self.constant(Constant::String(text.chars().map(u32::from).collect()))
    }

    /// The next instruction is a `call_lax` that may replace the frame.
    pub fn allow_tail_call(&mut self) {
        self.call_statements.extend(self.is_reachable.then_some(self.instructions.len()));
    }

    /// Whether the code from `pc` on does nothing but return no result.
    fn only_returns(&self, mut pc: usize) -> bool {
        loop {
            let Some(&Instruction { opcode, operands: [operand, ..], .. }) = self.instructions.get(pc) else {
                return false;
            };
            match (opcode, Source::decode(operand)) {
                (Opcode::Jump, _) if operand as usize > pc => pc = operand as usize,
                (Opcode::Return, Source::Constant(index)) => {
                    return matches!(self.constants[index as usize], Constant::Unassigned);
                }
                _ => return false,
            }
        }
    }

    pub fn finish(mut self, header: Function) -> Function {
        for &(pc, place) in &self.label_uses {
            let operand = &mut self.instructions[pc as usize].operands[place];
            *operand = self.labels[*operand as usize].pc;
        }
        for &pc in &self.call_statements {
            if self.only_returns(pc + 1) {
                let call = &mut self.instructions[pc];
                call.opcode = Opcode::TailCall;
                call.operands.copy_within(1..4, 0);
                call.operands[3] = 0;
            }
        }
        let Self { frame_size: registers, constants, instructions: code, handlers, variables, .. } = self;
        let mut function = Function { registers, constants, code, handlers, variables, ..header };
        function.note_missing_classes();
        function
    }
}

fn push(constants: &mut Vec<Constant>, constant: Constant) -> Operand {
    constants.push(constant);
    Operand(Source::Constant(constants.len() as u32 - 1).encode())
}
