//! Copies the code of `!inline` functions into their callers.
//!
//! The copy's registers are those that the callee's frame would have had. A call stays a call where the copy could be
//! told from it: for a callee with instances or handlers of its own, or with other rights to private members.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::edit;
use crate::bytecode::{
    Block, BlockId, CONTEXT_REGISTER, Constant, FIRST_PARAMETER, Function, FunctionId, FunctionKind, Hint, Instruction,
    MAX_REGISTERS, Opcode, OperandKind, Program, Source, TOP_LEVEL,
};

/// The most instructions of a function to copy.
const MAX_CALLEE: usize = 300;
/// How many instructions a caller may gain, and as many again for each hundred of its own.
const MAX_GROWTH: usize = 2000;
const MAX_NESTING: usize = 16;
/// How far before a call its callee and arguments are looked for.
const LOOK_BACK: usize = 32;

pub fn expand(program: &mut Program, first: usize) {
    if !program.functions[first..].iter().any(|function| function.hint == Hint::Inline) {
        return;
    }
    let is_started = vec![false; program.functions.len() - first];
    let mut inliner = Inliner {
        functions: &mut program.functions,
        blocks: &program.blocks,
        first,
        is_started,
        rights: OnceCell::new(),
    };
    (first..inliner.functions.len()).for_each(|id| inliner.expand(id, 0));
}

struct Inliner<'a> {
    functions: &'a mut [Function],
    blocks: &'a [Block],
    first: usize,
    is_started: Vec<bool>,
    /// The blocks whose private members each function may reach.
    rights: OnceCell<HashMap<FunctionId, Vec<BlockId>>>,
}

/// A call of a known function.
struct Site {
    pc: usize,
    callee: FunctionId,
    /// The scope register and the hops that lead to the callee's context, if any do.
    context: Option<(u32, u32)>,
    /// The first instruction from which control runs straight to the call.
    straight_from: usize,
}

impl Inliner<'_> {
    /// Expands the callees first, so that a copy is never scanned again and recursion ends.
    fn expand(&mut self, id: usize, depth: usize) {
        if id < self.first || depth > MAX_NESTING || std::mem::replace(&mut self.is_started[id - self.first], true) {
            return;
        }
        let mut sites = sites(&self.functions[id]);
        sites.retain(|site| site.callee as usize != id && self.functions[site.callee as usize].hint == Hint::Inline);
        sites.iter().for_each(|site| self.expand(site.callee as usize, depth + 1));
        let mut room = MAX_GROWTH * (1 + self.functions[id].code.len() / 100);
        sites.retain(|site| {
            let left = room.checked_sub(self.functions[site.callee as usize].code.len());
            left.filter(|_| self.can_copy(id, site)).inspect(|&left| room = left).is_some()
        });
        if !sites.is_empty() {
            let mut caller = std::mem::take(&mut self.functions[id]);
            splice(&mut caller, &sites, self.functions);
            self.functions[id] = caller;
        }
    }

    /// Found only when there is a call to copy, since an input of the REPL must not cost as much as all before it.
    fn rights(&self) -> &HashMap<FunctionId, Vec<BlockId>> {
        self.rights.get_or_init(|| {
            let mut rights = HashMap::<FunctionId, Vec<BlockId>>::default();
            for (id, block) in (0..).zip(self.blocks) {
                if block.members.iter().any(|member| !member.public) {
                    block.trusted.iter().for_each(|&function| rights.entry(function).or_default().push(id));
                }
            }
            rights
        })
    }

    fn can_copy(&self, id: usize, site: &Site) -> bool {
        let (caller, callee) = (&self.functions[id], &self.functions[site.callee as usize]);
        let (window, count) = caller.code[site.pc].window().unwrap_or_default();
        let has_same_rights = self.rights().get(&(id as FunctionId)) == self.rights().get(&site.callee);
        let can_move = |instruction: &Instruction| match instruction.opcode {
            Opcode::GetMember | Opcode::SetMember | Opcode::GetParameter if !has_same_rights => false,
            Opcode::GetSlot | Opcode::Closure => site.context.is_some(),
            Opcode::SetSlot if instruction.operands[3] != CONTEXT_REGISTER => site.context.is_some(),
            _ => !edit::reads(instruction, CONTEXT_REGISTER),
        };
        callee.kind == FunctionKind::Function
            && (1..=MAX_CALLEE).contains(&callee.code.len())
            && (callee.required..=callee.parameters).contains(&count)
            && !callee.variadic
            && callee.in_library == caller.in_library
            && callee.scopes.is_empty()
            && callee.handlers.is_empty()
            && window + callee.registers <= MAX_REGISTERS
            && callee.code.iter().all(can_move)
    }
}

fn sites(caller: &Function) -> Vec<Site> {
    let (is_boundary, mut straight_from) = (edit::boundaries(caller), 0);
    let site_at = |(pc, call): (usize, &Instruction)| {
        straight_from = if is_boundary[pc] { pc } else { straight_from.max(pc.saturating_sub(LOOK_BACK)) };
        let (window, _) = call.window()?;
        let (callee, context) = match Source::decode(call.operands[usize::from(call.opcode != Opcode::TailCall)]) {
            Source::Constant(index) => match caller.constants[index as usize] {
                Constant::Function(id) => (id, (caller.context == TOP_LEVEL).then_some((CONTEXT_REGISTER, 0))),
                _ => return None,
            },
            // A closure in a variable may be older than the instance that is now in its scope register.
            Source::Register(register) if register < window => return None,
            Source::Register(register) => {
                let source = caller.code[straight_from..pc].iter().rfind(|at| at.destination() == Some(register))?;
                let [_, id, scope, hops] = source.operands;
                (source.opcode == Opcode::Closure).then_some((id, Some((scope, hops))))?
            }
        };
        Some(Site { pc, callee, context, straight_from })
    };
    caller.code.iter().enumerate().filter_map(site_at).collect()
}

fn splice(caller: &mut Function, sites: &[Site], functions: &[Function]) {
    let original = std::mem::take(&mut caller.code);
    let (mut moved, mut sites) = (Vec::with_capacity(original.len() + 1), sites.iter().peekable());
    let mut first_constants = HashMap::default();
    for (pc, &instruction) in original.iter().enumerate() {
        moved.push(caller.code.len() as u32);
        let Some(site) = sites.next_if(|site| site.pc == pc) else {
            caller.code.push(instruction);
            continue;
        };
        let callee = &functions[site.callee as usize];
        let first_constant = *first_constants.entry(site.callee).or_insert_with(|| {
            let first = caller.constants.len() as u32;
            caller.constants.extend(callee.constants.iter().cloned().chain([Constant::String(Vec::new())]));
            first
        });
        let (window, count) = instruction.window().unwrap_or_default();
        let before = &original[site.straight_from..pc];
        let arguments = (0..count).map(|nth| argument(callee, before, window, FIRST_PARAMETER + nth)).collect();
        Replica { call: instruction, callee, window, context: site.context, first_constant, arguments }.emit(caller);
    }
    moved.push(caller.code.len() as u32);
    for (pc, _) in original.iter().enumerate().filter(|(_, instruction)| instruction.target().is_some()) {
        edit::retarget(&mut caller.code[moved[pc] as usize], |target| moved[target as usize]);
    }
    edit::move_handlers(caller, &moved);
}

/// Where the copy reads a parameter: straight from the caller's variable, if the argument is just that.
fn argument(callee: &Function, before: &[Instruction], window: u32, parameter: u32) -> u32 {
    let passed = window + parameter;
    let writes = |code: &[Instruction], register| code.iter().any(|at| at.destination() == Some(register));
    let Some(pc) = before.iter().rposition(|at| at.destination() == Some(passed)) else { return passed };
    let source = before[pc].operands[1];
    let is_variable = before[pc].opcode == Opcode::Move && source < window && !writes(&before[pc..], source);
    if is_variable && !writes(&callee.code, parameter) { source } else { passed }
}

/// One copy of a callee.
struct Replica<'a> {
    call: Instruction,
    callee: &'a Function,
    window: u32,
    context: Option<(u32, u32)>,
    /// Where the callee's constants are among the caller's. An empty string follows them.
    first_constant: u32,
    arguments: Vec<u32>,
}

impl Replica<'_> {
    fn emit(&self, caller: &mut Function) {
        caller.registers = caller.registers.max(self.window + self.callee.registers);
        let (code, position) = (&mut caller.code, self.call.position);
        for omitted in self.arguments.len() as u32..self.callee.parameters {
            code.push(Instruction::new(Opcode::Unassign, &[self.window + FIRST_PARAMETER + omitted], position));
        }
        let (start, mut moved) = (code.len(), Vec::new());
        for &instruction in &self.callee.code {
            moved.push(code.len() as u32);
            let instruction = self.renamed(instruction);
            let [first, second, third, _] = instruction.operands;
            match instruction.opcode {
                _ if self.call.opcode == Opcode::TailCall => code.push(instruction),
                Opcode::Return => self.deliver(first, code),
                Opcode::TailCall => {
                    code.push(Instruction::new(Opcode::CallLax, &[second, first, second, third], instruction.position));
                    self.deliver(second, code);
                }
                _ => code.push(instruction),
            }
        }
        moved.push(code.len() as u32);
        code[start..].iter_mut().for_each(|instruction| edit::retarget(instruction, |target| moved[target as usize]));
    }

    /// Hands `result` to the caller, and jumps past the copy.
    fn deliver(&self, mut result: u32, code: &mut Vec<Instruction>) {
        let mut emit = |opcode, operands: &[u32]| {
            let if_missing = self.call.if_missing.filter(|_| opcode == Opcode::CheckAssigned);
            code.push(Instruction { if_missing, ..Instruction::new(opcode, operands, self.call.position) });
        };
        if self.call.opcode == Opcode::Call {
            if let Source::Constant(_) = Source::decode(result) {
                emit(Opcode::Move, &[self.window, result]);
                result = self.window;
            }
            let no_name = Source::Constant(self.first_constant + self.callee.constants.len() as u32);
            emit(Opcode::CheckAssigned, &[result, no_name.encode()]);
        }
        emit(Opcode::Move, &[self.call.operands[0], result]);
        emit(Opcode::Jump, &[self.callee.code.len() as u32]);
    }

    fn renamed(&self, mut instruction: Instruction) -> Instruction {
        let (scope, hops) = self.context.unwrap_or_default();
        for operand in instruction.opcode.info().operands {
            let value = &mut instruction.operands[operand.place];
            *value = match (operand.kind, Source::decode(*value)) {
                (OperandKind::In | OperandKind::String, Source::Constant(index)) => {
                    Source::Constant(self.first_constant + index).encode()
                }
                (OperandKind::In, Source::Register(register)) => {
                    self.arguments.get((register - FIRST_PARAMETER) as usize).copied().unwrap_or(self.window + register)
                }
                (OperandKind::Out | OperandKind::Range | OperandKind::Window, _) => self.window + *value,
                (OperandKind::Scope, _) => scope,
                (OperandKind::Hops, _) => hops + *value,
                _ => *value,
            };
        }
        instruction
    }
}
