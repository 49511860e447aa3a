//! Takes roots through the stages: a snapshot to SSA form, the passes, and C. It touches no `Vm`.

use std::collections::BTreeSet;

use super::build::{self, Built, Order};
use super::c::{self, Convention, Output, Piece};
use super::ir::{self, Cfg, End, Graph, Op};
use super::manifest::{Effort, Manifest};
use super::passes;
use super::snapshot::{Reader, Root, Snapshot, Symbol};
use crate::bytecode::{FunctionId, FunctionKind};
use crate::native::Unit;
use crate::runtime::site::Sites;

/// The most bytes of C for one root, comments apart. With more, it is built again with nothing inlined, and then refused.
const LARGEST_PIECE: usize = 600 << 10;

/// Up to so many bytes, the full effort takes hardly longer.
const SMALL_UNIT: usize = 6 << 10;

#[derive(Clone, Default)]
pub struct Settings {
    /// Quote the source in the C, and compile it for a debugger.
    pub is_annotated: bool,
    /// Keep the text of each graph.
    pub prints_ir: bool,
    /// Check the rules of the form after each pass.
    pub verifies: bool,
    /// A value of `-march`. By default, this machine.
    pub cpu: Option<String>,
}

pub struct Request {
    pub snapshot: Snapshot,
    /// Each with how many times it has been compiled in this run.
    pub orders: Vec<(Order, u32)>,
    pub effort: Effort,
    /// Then only a little C gets the full effort.
    pub is_hurried: bool,
    /// How many units this run has made before.
    pub number: u32,
    pub settings: Settings,
}

pub struct Generated {
    pub unit: Unit,
    /// In the order of the unit's entries. A root that gave too much C is not among them.
    pub roots: Vec<(Root, Manifest)>,
    /// What they call often, and have not inlined.
    pub called: BTreeSet<FunctionId>,
    pub ir: String,
}

pub fn generate(request: &Request) -> Generated {
    let (mut pieces, mut roots, mut labels) = (Vec::<Piece>::new(), Vec::<(Root, Manifest)>::new(), Vec::new());
    let (mut called, mut ir) = (BTreeSet::new(), String::new());
    for &(order, version) in &request.orders {
        let label = label(&request.snapshot, order.root);
        let is_taken = |name: &String| name == "dino_unit_key" || pieces.iter().any(|piece| piece.name == *name);
        let names = (1..)
            .map(|number| format!("dino_{label}{}", if number > 1 { format!("_{number}") } else { String::new() }));
        let name = names.into_iter().find(|name| !is_taken(name)).unwrap_or_default();
        let mut orders = [order, Order { inlining: build::Inlining::NONE, ..order }].into_iter();
        let Some(compiled) = orders.find_map(|order| compile(request, order, &name)) else { continue };
        labels.push(if request.settings.is_annotated { format!("{label}.v{}", version + 1) } else { label });
        pieces.push(compiled.piece);
        roots.push((order.root, compiled.manifest));
        called.extend(compiled.called);
        ir += &compiled.ir;
    }
    let limit = if pieces.iter().any(|piece| piece.may_vectorize) { 2 * SMALL_UNIT } else { SMALL_UNIT };
    let is_large = pieces.iter().map(|piece| size_of_code(&piece.c)).sum::<usize>() > limit;
    let effort = if request.is_hurried && is_large { Effort::Quick } else { request.effort };
    roots.iter_mut().for_each(|root| root.1.effort = effort);
    let Settings { is_annotated, cpu, .. } = &request.settings;
    let number = if *is_annotated { format!("{:03}-", request.number + 1) } else { String::new() };
    let (name, cpu) = (number + &labels.join("+"), cpu.as_deref().unwrap_or("native"));
    let unit = c::assemble(name, &pieces, effort, request.is_hurried, cpu, *is_annotated);
    Generated { unit, roots, called, ir }
}

/// What people call a root. A loop goes by its place among those of its function, which an edit elsewhere leaves alone.
fn label(snapshot: &Snapshot, root: Root) -> String {
    let function = snapshot.facts.function(root.function);
    let name = match c::identifier(&function.name) {
        name if !name.is_empty() => name,
        _ if function.kind == FunctionKind::Main => "top_level".to_owned(),
        _ => "anonymous".to_owned(),
    };
    let loops = &snapshot.facts.outline(root.function).loops;
    let number = root.head.and_then(|head| loops.iter().position(|found| found.head == head));
    name + &number.map(|index| format!("_loop{}", index + 1)).unwrap_or_default()
}

struct Compiled {
    piece: Piece,
    manifest: Manifest,
    called: BTreeSet<FunctionId>,
    ir: String,
}

fn compile(request: &Request, order: Order, name: &str) -> Option<Compiled> {
    let (reader, settings, mut text) = (Reader::new(&request.snapshot), &request.settings, String::new());
    let Built { mut entry, mut recursive, callees } = build::build(&reader, order);
    for (graph, suffix) in recursive.iter_mut().map(|body| (body, "_body")).chain([(&mut entry, "")]) {
        let mut show = |stage: &str, graph: &Graph| {
            if settings.prints_ir {
                text += &format!("; {name}{suffix}, {stage}\n{}\n", ir::print(graph, &reader));
            }
        };
        show("as built", graph);
        passes::optimize(graph, &reader, |pass, graph| {
            if let Some(Err(fault)) = settings.verifies.then(|| ir::verify(graph)) {
                panic!("{name} after {pass}: {fault}\n{}", ir::print(graph, &reader));
            }
        });
        show("optimized", graph);
    }
    let mut output = Output::new(&reader, name.to_owned(), settings.is_annotated);
    let convention = if order.root.head.is_some() { Convention::Resume } else { Convention::Call };
    let c = output.print(&entry, convention, recursive.as_ref());
    (size_of_code(&c) <= LARGEST_PIECE).then_some(())?;

    let (facts, mut links) = (&request.snapshot.facts, output.links);
    let answered = reader.questions().into_iter().filter_map(|question| Some((question, facts.answer(question)?)));
    let covered = callees.inlined.iter().chain([&order.root.function]).copied().collect::<BTreeSet<_>>();
    let mut manifest = Manifest {
        symbols: Vec::new(),
        function: links.index(facts.symbol(order.root.function)),
        head: order.root.head,
        dependencies: answered.map(|(question, answer)| (question.map(|it: Symbol| links.index(it)), answer)).collect(),
        links: links.links.clone(),
        sites: Sites::encode(&output.sites),
        inlined: callees.inlined.iter().map(|&function| links.index(facts.symbol(function))).collect(),
        effort: request.effort,
        is_generic: order.is_generic,
        has_externs: callees.has_externs,
        knowledge: covered.into_iter().map(|function| reader.knowledge(function)).sum(),
    };
    manifest.symbols = links.symbols.iter().map(|&symbol| facts.names().name(symbol)).collect();
    let may_vectorize = recursive.iter().chain([&entry]).any(has_plain_loop);
    Some(Compiled {
        piece: Piece { name: name.to_owned(), c, may_vectorize },
        manifest,
        called: callees.called,
        ir: text,
    })
}

/// In bytes, without what only people read.
fn size_of_code(c: &str) -> usize {
    c.lines().filter(|line| !matches!(line.trim_start().get(..2), Some("#l" | "/*"))).map(str::len).sum()
}

/// Whether a loop works on vectors, and has nothing in it that can fail.
fn has_plain_loop(graph: &Graph) -> bool {
    Cfg::of(graph).loops.iter().any(|found| {
        let uses_elements = |op: &Op| op.reads().union(op.writes()).overlaps(ir::Heap::ELEMENTS);
        let has_exit = found.blocks().any(|block| matches!(graph[block].end, End::Leave(_) | End::Try { .. }));
        let ops = || found.nodes(graph).map(|node| &graph[node].op);
        !has_exit && !ops().any(Op::can_fail) && ops().any(uses_elements)
    })
}
