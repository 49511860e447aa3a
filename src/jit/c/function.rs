//! One graph as one C function: its variables, its blocks and its exits.

use std::collections::{BTreeMap, BTreeSet};

use super::source_lines::{self, Line};
use super::values::{c_type, takes_variable};
use super::{Convention, Output};
use crate::bytecode::Position;
use crate::jit::ir::{BlockId, Cfg, End, Graph, Op, Primitive, Type, Val};

/// The C stack has room for `NATIVE_DEPTH` frames of so many values. A larger frame counts as several.
const VALUES_IN_A_FRAME: usize = 128;
/// How many calls and rounds code made without feedback runs for.
const FUEL: u32 = 2000;

pub struct Printer<'a, 'b> {
    pub output: &'a mut Output<'b>,
    pub graph: &'a Graph,
    /// The parameters of the body that the root calls unboxed.
    pub unboxed: &'a [Type],
    /// The searches that keep a hint.
    pub hints: BTreeSet<Val>,
    /// How many values it lays in arrays, each of which has its own place on the C stack.
    pub array_items: usize,
    cfg: Cfg,
    lines: Vec<Line>,
    position: Position,
    depth: usize,
    targets: BTreeSet<BlockId>,
    exits: BTreeSet<Val>,
}

pub fn print(output: &mut Output, graph: &Graph, convention: Convention, unboxed: &[Type]) -> String {
    let (hints, array_items, lines, position, targets, exits) = Default::default();
    let cfg = Cfg::of(graph);
    let mut printer =
        Printer { output, graph, unboxed, hints, array_items, cfg, lines, position, depth: 1, targets, exits };
    let blocks: Vec<BlockId> = graph.block_ids().filter(|&block| printer.stands_alone(block)).collect();
    let mut starts = Vec::new();
    for (index, &block) in blocks.iter().enumerate() {
        starts.push(printer.lines.len());
        printer.block(block, blocks.get(index + 1).copied());
    }
    printer.write_exits();
    for (block, start) in blocks.into_iter().zip(starts).rev().filter(|it| printer.targets.contains(&it.0)) {
        printer.lines.insert(start, Line { text: format!("b{}:;", block.0), position: None });
    }
    let (head, declarations) = (printer.head(convention), printer.declarations(convention));
    let body = source_lines::join(&printer.lines, printer.output.is_annotated.then(|| printer.output.reader.files()));
    format!("{head} {{\n{declarations}{body}}}\n\n")
}

impl Printer<'_, '_> {
    fn head(&self, convention: Convention) -> String {
        let name = &self.output.name;
        let parameters = self.graph.blocks[0].params.iter().filter(|&&it| takes_variable(self.graph[it].ty));
        let parameters: String =
            parameters.map(|&it| format!(", {}{}", c_type(self.graph[it].ty), self.variable(it))).collect();
        match convention {
            Convention::Call => {
                format!("NATIVE Value {name}(Vm *vm, i64 budget, RawInstance *context, Value *arguments)")
            }
            Convention::Resume => {
                format!("NATIVE Value {name}(Vm *vm, i64 budget, i64 resume, RawFiber *fiber, Value *frame)")
            }
            Convention::Unboxed => format!("NATIVE Value unboxed_{name}(i64 budget{parameters})"),
        }
    }

    pub(super) fn has_variable(&self, value: Val) -> bool {
        takes_variable(self.graph[value].ty) && self.holder(value) == value
    }

    fn declarations(&self, convention: Convention) -> String {
        let mut lines = vec![format!("USE_LINKS(links_of_{});", self.output.name)];
        lines.extend((convention == Convention::Unboxed).then(|| "Vm *vm = link->vm;".to_owned()));
        let has_fuel = self.graph.placed().any(|node| self.graph[node].op == Op::Primitive(Primitive::BurnFuel));
        lines.extend(has_fuel.then(|| format!("static i64 fuel = {FUEL};")));
        lines.extend(self.hints.iter().map(|search| format!("static i32 hint{};", search.0)));
        let mut variables = BTreeMap::from([("i64 ", vec!["taken".to_owned(), "member".to_owned()])]);
        let parameters = self.graph.blocks[1..].iter().flat_map(|block| &block.params).copied();
        for value in parameters.chain(self.graph.placed()).filter(|&value| self.has_variable(value)) {
            variables.entry(c_type(self.graph[value].ty)).or_default().push(self.variable(value));
        }
        let extra_frames = (self.array_items + variables.values().map(Vec::len).sum::<usize>()) / VALUES_IN_A_FRAME;
        for (c_type, names) in variables {
            let separator = if c_type.ends_with('*') { ", *" } else { ", " };
            lines.extend(names.chunks(10).map(|names| format!("{c_type}{};", names.join(separator))));
        }
        lines.extend((extra_frames > 0).then(|| format!("budget -= {extra_frames}; /* a large frame */")));
        lines.iter().map(|line| format!("    {line}\n")).collect()
    }

    pub(super) fn line(&mut self, statement: String) {
        self.lines.push(Line { text: "    ".repeat(self.depth) + &statement, position: Some(self.position) });
    }

    pub(super) fn open_block_if(&mut self, is_wanted: bool) {
        if is_wanted {
            self.line("{".to_owned());
            self.depth += 1;
        }
    }

    pub(super) fn close_block_if(&mut self, is_wanted: bool) {
        if is_wanted {
            self.depth -= 1;
            self.line("}".to_owned());
        }
    }

    fn has_no_code(&self, block: BlockId) -> bool {
        block.0 > 0 && self.graph[block].nodes.iter().all(|&node| self.graph.state(node).is_some())
    }

    /// Where a block only passes on to.
    fn passes_on(&self, block: BlockId) -> Option<BlockId> {
        let End::Jump(target, args) = &self.graph[block].end else { return None };
        Some(*target).filter(|_| args.is_empty() && self.has_no_code(block) && !self.cfg.is_header(block))
    }

    /// Whether it is only the end of one way of a branch, and is printed there.
    fn is_nested(&self, block: BlockId) -> bool {
        let follows_branch =
            matches!(*self.cfg.predecessors(block), [from] if matches!(self.graph[from].end, End::Branch { .. }));
        follows_branch && self.has_no_code(block) && self.graph[block].end.successors().len() < 2
    }

    fn stands_alone(&self, block: BlockId) -> bool {
        self.cfg.is_reached(block) && self.passes_on(block).is_none() && !self.is_nested(block)
    }

    fn destination(&self, block: BlockId) -> BlockId {
        self.passes_on(block).map_or(block, |target| self.destination(target))
    }

    fn label(&mut self, block: BlockId) -> String {
        let block = self.destination(block);
        self.targets.insert(block);
        format!("b{}", block.0)
    }

    fn exit_label(&mut self, checkpoint: Val) -> String {
        self.exits.insert(checkpoint);
        format!("leave{}", checkpoint.0)
    }

    /// `next` is the block that is printed after it.
    fn block(&mut self, block: BlockId, next: Option<BlockId>) {
        for &node in &self.graph[block].nodes {
            let failure = match (self.graph[node].exit, &self.graph[block].end) {
                (Some(exit), _) => self.exit_label(exit),
                (None, &End::Try { node: tried, failed, .. }) if tried == node => self.label(failed),
                _ => String::new(),
            };
            self.position = Some(self.graph[node].position).filter(|it| it.line > 0).unwrap_or(self.position);
            self.node(node, &failure);
        }
        self.end(block, next);
    }

    fn go_to(&mut self, block: BlockId, next: Option<BlockId>) {
        if self.is_nested(block) {
            self.end(block, next);
        } else if Some(self.destination(block)) != next {
            let statement = format!("goto {};", self.label(block));
            self.line(statement);
        }
    }

    fn end(&mut self, block: BlockId, next: Option<BlockId>) {
        match &self.graph[block].end {
            End::Open => {}
            End::Jump(target, args) => {
                self.assign_parameters(*target, args);
                self.go_to(*target, next);
            }
            End::Try { passed, .. } => self.go_to(*passed, next),
            &End::Branch { test, then, otherwise, likely } => {
                let is_turned = Some(then) == next;
                let (away, onward) = if is_turned { (otherwise, then) } else { (then, otherwise) };
                let test = format!("{}{}", if is_turned { "!" } else { "" }, self.payload(test));
                self.line(match likely.map(|likely| likely != is_turned) {
                    None => format!("if ({test}) {{"),
                    Some(likely) => format!("if ({}LIKELY({test})) {{", if likely { "" } else { "UN" }),
                });
                self.depth += 1;
                self.go_to(away, None);
                self.close_block_if(true);
                self.go_to(onward, next);
            }
            End::Switch(value, targets) => {
                for &(number, target) in &targets[1..] {
                    let statement =
                        format!("if (LIKELY({} == {number})) goto {};", self.payload(*value), self.label(target));
                    self.line(statement);
                }
                self.go_to(targets[0].1, next);
            }
            &End::Return(result) => {
                let statement = format!("return {};", self.boxed(result));
                self.line(statement);
            }
            &End::Leave(checkpoint) => {
                let statement = format!("goto {};", self.exit_label(checkpoint));
                self.line(statement);
            }
        }
    }

    /// All at once: an argument may be another of the parameters.
    fn assign_parameters(&mut self, target: BlockId, args: &[Val]) {
        let pairs = self.graph[target].params.iter().copied().zip(args.iter().copied());
        let moves: Vec<(Val, Val)> =
            pairs.filter(|&(to, from)| self.has_variable(to) && self.holder(from) != to).collect();
        let is_overwritten =
            |index: usize| moves[..index].iter().any(|earlier| earlier.0 == self.holder(moves[index].1));
        let saved: Vec<bool> = (0..moves.len()).map(is_overwritten).collect();
        self.open_block_if(saved.contains(&true));
        let mut later = Vec::new();
        for (&(to, from), &is_saved) in moves.iter().zip(&saved) {
            let (name, mut c) = (self.variable(to), self.converted(from, self.graph[to].ty));
            if is_saved {
                self.line(format!("{}new_{name} = {c};", c_type(self.graph[to].ty)));
                c = format!("new_{name}");
            }
            later.push(format!("{name} = {c};"));
        }
        later.into_iter().for_each(|statement| self.line(statement));
        self.close_block_if(saved.contains(&true));
    }

    fn write_exits(&mut self) {
        for checkpoint in std::mem::take(&mut self.exits) {
            let (site, words) = self.site(checkpoint);
            let (count, reason) = (words.len(), self.output.sites[site].reason);
            let words: String = words.iter().map(|word| format!(", {word}")).collect();
            let text = format!("leave{}: return LEAVE({site}, {count}{words}); /* {reason:?} */", checkpoint.0);
            self.lines.push(Line { text, position: Some(self.graph[checkpoint].position) });
        }
    }
}
