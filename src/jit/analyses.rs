//! Facts about the program's functions, each worked out once for a unit.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::emit::{comment_text, instance_tag};
use super::outline::Outline;
use crate::bytecode::{BlockId, FunctionId, Opcode, Position, RegisterSet};
use crate::runtime::image::{FIRST_PROGRAM_BLOCK, Image};

type Memo<Key, Answer> = RefCell<HashMap<Key, Rc<Answer>>>;

pub struct Analyses<'a> {
    pub image: &'a Image,
    outlines: Memo<FunctionId, Outline>,
    live: Memo<(FunctionId, u32, bool), RegisterSet>,
    line_starts: Memo<u16, Vec<usize>>,
}

fn recall<Key: std::hash::Hash + Eq, Answer>(
    memo: &Memo<Key, Answer>,
    key: Key,
    compute: impl FnOnce() -> Answer,
) -> Rc<Answer> {
    memo.borrow_mut().entry(key).or_insert_with(|| Rc::new(compute())).clone()
}

impl<'a> Analyses<'a> {
    pub fn new(image: &'a Image) -> Self {
        Self { image, outlines: Memo::default(), live: Memo::default(), line_starts: Memo::default() }
    }

    pub fn outline(&self, function: FunctionId) -> Rc<Outline> {
        recall(&self.outlines, function, || Outline::of(&self.image.program.functions[function as usize]))
    }

    /// The registers that are live before an instruction, or during it.
    pub fn live(&self, function: FunctionId, pc: u32, during: bool) -> Rc<RegisterSet> {
        let (liveness, code) = (self.image.liveness(function), &self.image.program.functions[function as usize]);
        recall(&self.live, (function, pc, during), || {
            if during { liveness.during(code, pc) } else { liveness.before(code, pc) }
        })
    }

    /// Whether the code from `pc` has run, as far as can be told: typed instructions keep no record.
    pub fn has_run(&self, function: FunctionId, pc: u32) -> bool {
        let code = self.image.program.functions[function as usize].code.get(pc as usize..).unwrap_or_default();
        let mut straight = (pc..)
            .zip(code)
            .take(16)
            .take_while(|(_, instruction)| instruction.typed.is_none() || instruction.target().is_none());
        let recording =
            straight.find(|(_, instruction)| instruction.typed.is_none() && instruction.opcode != Opcode::Loop);
        recording.is_none_or(|(pc, _)| self.image.record(function, pc).runs > 0)
    }

    /// How many of its instructions have run, leaving out the copies, which cost nothing.
    pub fn warm_size(&self, function: FunctionId) -> usize {
        let code = (0..).zip(&self.image.program.functions[function as usize].code);
        code.filter(|&(pc, instruction)| instruction.opcode != Opcode::Move && self.has_run(function, pc)).count()
    }

    /// Whether it has called itself in tail position.
    pub fn repeats_itself(&self, function: FunctionId) -> bool {
        let calls_itself =
            |pc| self.image.targets(function, pc).iter().any(|target| target.id == self.image.function_id(function));
        let mut code = (0..).zip(&self.image.program.functions[function as usize].code);
        code.any(|(pc, instruction)| instruction.opcode == Opcode::TailCall && calls_itself(pc))
    }

    pub fn block_tag(&self, block: BlockId) -> u64 {
        instance_tag(FIRST_PROGRAM_BLOCK + block)
    }

    /// A position and its source line, fit for a C comment.
    pub fn quote(&self, position: Position) -> String {
        let Some(file) = self.image.program.files.get(position.file as usize) else { return String::new() };
        let text = file.text.as_deref().unwrap_or_default();
        let find_starts = || [0].into_iter().chain(text.match_indices('\n').map(|end| end.0 + 1)).collect();
        let starts = recall(&self.line_starts, position.file, find_starts);
        let start = starts.get((position.line as usize).wrapping_sub(1));
        let line = start.and_then(|&start| text[start..].lines().next()).unwrap_or_default();
        let name = file.name.rsplit('/').next().unwrap_or_default();
        format!("{}:{}: {}", comment_text(name), position.line, comment_text(line))
    }
}
