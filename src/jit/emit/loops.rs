//! Loops: what they keep in variables from round to round, and the ways into them from the interpreter.
//!
//! A loop's head is emitted before its body is known, from a plan. The body then shows what the plan should have
//! been: which values change, which tests and loads could move to the start, and which facts do not last the round.
//! The function is emitted again until no plan changes. Each part of a plan is added once and withdrawn once.

use std::collections::{BTreeMap, BTreeSet};

use super::bounds::{Count, Limit};
use super::state::{CONTEXT, Fact, State, View};
use super::values::{Form, GLOBALS, Val, c_type, has_payload, kind, tag_text, unbox};
use super::{Emitter, Label};
use crate::bytecode::Opcode;
use crate::jit::outline::Loop;
use crate::runtime::layout::*;
use crate::runtime::site::Reason;

const LONGEST_PATH: usize = 4;
const MOST_FIELDS: usize = 24;

/// A register (none for the top level's instance), and the slots that lead on from its value.
/// One sorts after those that it is reached through.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location(Option<u32>, Vec<u32>);

impl Location {
    fn child(&self, slot: u32) -> Self {
        Self(self.0, [&self.1[..], &[slot]].concat())
    }

    fn parent(&self) -> Option<(Self, u32)> {
        self.1.split_last().map(|(&slot, path)| (Self(self.0, path.to_vec()), slot))
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Intent {
    varies: bool,
    /// For a slot: the tag that its instance must have.
    load_from: Option<u64>,
    tag: Option<u64>,
    view: Option<View>,
    thawed: bool,
    /// The loop's counter is always one of its indexes.
    bounded: bool,
    no_load: bool,
    no_tag: bool,
    no_view: bool,
    no_writing: bool,
    no_thawed: bool,
    no_bounds: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Plan {
    intents: BTreeMap<Location, Intent>,
    limit: Option<Limit>,
}

impl Plan {
    fn of(&mut self, location: &Location) -> &mut Intent {
        self.intents.entry(location.clone()).or_default()
    }
}

pub struct OpenLoop {
    pub extent: Loop,
    label: Label,
    /// The state at its head.
    state: State,
    held: BTreeMap<Location, Val>,
    plan: Plan,
    first_fact: usize,
    /// The counter, if it has one.
    counted: Option<(Val, Count)>,
    /// What that was compared with, at the end of the round.
    limit: Option<Val>,
}

impl OpenLoop {
    /// The value that `place` has throughout the loop.
    fn steady_value(&self, place: &Location) -> Option<Val> {
        self.held.get(place).copied().filter(|_| self.plan.intents.get(place).is_none_or(|intent| !intent.varies))
    }

    fn steady_place(&self, value: Val) -> Option<Location> {
        self.held.keys().find(|place| self.steady_value(place) == Some(value)).cloned()
    }
}

impl Emitter<'_> {
    /// How bold the loop may be: at 0 it moves tests and loads to its start, at 1 only the tests of registers'
    /// types, and at 2 nothing.
    fn loop_caution(&self, head: u32) -> u8 {
        if self.is_generic { 2 } else { self.lessons.loop_caution(self.function_id(), head) }
    }

    /// Not a call, whose inlined code may have branches.
    fn is_own_instruction(&self, pc: u32) -> bool {
        self.image.program.functions[self.root.function as usize].code[pc as usize].window().is_none()
    }

    fn known_at(&self, base: Val, slot: u32) -> Option<Val> {
        match *self.form(base) {
            Form::Bound(_, context) if slot == CONTEXT => Some(context),
            _ => self.state.fields.get(&(base, slot)).copied(),
        }
    }

    pub(super) fn open_loop(&mut self, extent: Loop) {
        let live = self.live_before(extent.head);
        self.state.keep_live(&live);
        for value in self.reachable(&self.state) {
            self.materialize(value);
        }
        let mut plan = self.plans.loops.get(&extent.head).cloned().unwrap_or_default();
        let mut locations: BTreeSet<Location> =
            self.state.top().registers.keys().map(|&register| Location(Some(register), Vec::new())).collect();
        locations.extend(plan.intents.iter().filter(|entry| entry.1.load_from.is_some()).map(|entry| entry.0.clone()));
        // What the loops around this one hold must pass through it.
        let outer = self.open_loops.iter().flat_map(|outer| outer.held.keys());
        locations.extend(outer.filter(|location| !location.1.is_empty()).cloned());

        let fail = self.exit_here(Reason::Hoisted);
        let mut head = State { frames: self.state.frames.clone(), ..State::default() };
        let mut held = BTreeMap::from([(Location(None, Vec::new()), GLOBALS)]);
        let mut entering = Vec::new();
        for location in locations {
            if let Some(value) = self.fetch(&location, &mut plan, &held) {
                self.establish(value, plan.of(&location), fail);
                held.insert(location.clone(), value);
                entering.push((location, value));
            }
        }
        for (location, value) in entering {
            let inside = self.carry_in(value, *plan.of(&location), &mut head);
            match (location.parent(), location.0) {
                (Some((parent, slot)), _) => _ = head.fields.insert((held[&parent], slot), inside),
                (None, register) => head.top().registers.extend(register.map(|register| (register, inside))),
            }
            held.insert(location, inside);
        }

        let count = Count::of(&self.function().code, extent).filter(|_| self.loop_caution(extent.head) == 0);
        let counted = count.and_then(|count| Some((*held.get(&Location(Some(count.register), Vec::new()))?, count)));
        self.state = head.clone();
        let (label, first_fact) = (self.new_label("loop"), self.facts.len());
        let mut open = OpenLoop { extent, label, state: head, held, plan, first_fact, counted, limit: None };
        self.state.in_bounds = self.hoist_bounds(&open, fail);
        open.state.in_bounds = self.state.in_bounds.clone();
        self.place(label);
        if self.root.head != Some(extent.head) {
            self.add_way_in(&open);
        }
        self.open_loops.push(open);
        // The loop of a `wait` never repeats in native code.
        if self.function().code[extent.last as usize].opcode != Opcode::Wait {
            let poll = self.exit_here(Reason::Poll);
            self.bail_if("vm->poll", poll);
        }
        self.burn_fuel();
    }

    /// Makes the bounds checks that the plan has moved to the start, and tells what they establish.
    fn hoist_bounds(&mut self, open: &OpenLoop, fail: Label) -> BTreeSet<(Val, Val)> {
        let steady = |place: &Location| open.steady_value(place);
        let limit = open.plan.limit.as_ref().and_then(|limit| self.limit_c(limit, steady));
        let counted = open.counted.filter(|counted| self.tag(counted.0) == Some(TAG_INT));
        let (Some(limit), Some(counted)) = (limit, counted) else { return BTreeSet::new() };
        let bounded = open.plan.intents.iter().filter(|(_, intent)| intent.bounded && !intent.no_bounds);
        let vectors: Vec<Val> = bounded
            .filter_map(|entry| steady(entry.0))
            .filter(|vector| open.state.views.contains_key(vector))
            .collect();
        vectors.iter().for_each(|&vector| self.test_bounds(vector, counted, &limit, fail));
        vectors.into_iter().map(|vector| (vector, counted.0)).collect()
    }

    /// The value at `location` on the way in, if the loop is to hold it.
    fn fetch(&mut self, location: &Location, plan: &mut Plan, held: &BTreeMap<Location, Val>) -> Option<Val> {
        let Some((parent, slot)) = location.parent() else { return location.0.map(|register| self.register(register)) };
        let (base, intent) = (*held.get(&parent)?, *plan.of(location));
        let parent = *plan.of(&parent);
        let is_typed = self.tag(base).is_some() && (*self.form(base) != Form::Boxed || !parent.no_tag);
        if intent.no_load || parent.varies || !is_typed {
            return None;
        }
        self.known_at(base, slot).or_else(|| (self.tag(base) == intent.load_from).then(|| self.field(base, slot)))
    }

    /// Makes the tests that the plan has moved to the start.
    fn establish(&mut self, value: Val, intent: &mut Intent, fail: Label) {
        if let Some(tag) = intent.tag.filter(|_| !intent.no_tag && self.tag(value).is_none()) {
            self.require_tag(value, tag, fail);
        }
        let view = intent.view.filter(|_| !intent.no_view && !intent.no_tag && self.tag(value) == Some(TAG_VEC));
        if let Some(view) = view.filter(|view| self.known_element(value).is_none_or(|known| known == view.element)) {
            let writable = view.writable && !intent.no_writing && !self.strings.contains_key(&value);
            self.require_view(value, View { writable, ..view }, fail);
        }
        if intent.thawed && !intent.no_thawed && self.tag(value).map(kind) == Some(TAG_OBJ) {
            self.require_thawed(value, fail);
        }
    }

    /// Gives the value that stands for `value` inside the loop, and tells `head` what is known of it.
    fn carry_in(&mut self, value: Val, intent: Intent, head: &mut State) -> Val {
        let tag = self.tag(value).filter(|_| !intent.no_tag);
        let view = self.state.views.get(&value).copied().filter(|_| !intent.no_view && tag.is_some());
        let mut inside = value;
        if intent.varies {
            let c = self.converted(value, tag);
            inside = self.define(tag, &c);
            if view.is_some() {
                self.viewed.insert(inside);
                emit!(self, "{inside}_data = {value}_data, {inside}_length = {value}_length;");
            }
        } else if *self.form(value) == Form::Boxed {
            head.tags.extend(tag.map(|tag| (value, tag)));
        }
        head.views.extend(view.map(|view| (inside, View { writable: view.writable && !intent.no_writing, ..view })));
        head.thawed
            .extend((self.state.thawed.contains(&value) && !intent.no_thawed && tag.is_some()).then_some(inside));
        inside
    }

    /// Jumps back to the head of an open loop.
    pub(super) fn repeat_loop(&mut self, head: u32) {
        let Some(index) = self.open_loops.iter().position(|open| open.extent.head == head) else {
            return self.leave_at(head, Reason::Handover);
        };
        let mut open = self.open_loops.remove(index);
        let step = self.function().code[self.pc() as usize];
        open.limit = open.counted.map(|_| self.source(step.operands[2]));
        // The limit may be a length, which must not have changed either.
        let limit = open.limit.and_then(|limit| self.as_limit(limit, |value| open.steady_place(value)));
        let has_same_limit = limit == open.plan.limit && limit.is_some_and(|limit| self.is_unchanged(&limit, &open));
        self.state.top().pc = head;
        let fail = self.exit_here(Reason::Hoisted);
        let mut moves = Vec::new();
        for (location, &inside) in &open.held {
            let value = match (location.parent(), location.0) {
                (Some((parent, slot)), _) => self.known_at(open.held[&parent], slot),
                (None, register) => Some(register.map_or(GLOBALS, |register| self.register(register))),
            };
            let intent = open.plan.of(location);
            let Some(value) = value else {
                intent.no_load = true;
                continue;
            };
            intent.varies |= value != inside;
            let mut tested = open.state.in_bounds.iter().filter(|pair| pair.0 == inside);
            intent.no_bounds |= tested.any(|pair| !has_same_limit || !self.state.in_bounds.contains(pair));
            let tag = self.tag_in(&open.state, inside);
            if tag.is_some() && intent.tag == tag && self.tag(value).is_none() {
                self.require_tag(value, tag.unwrap_or_default(), fail);
            }
            intent.no_tag |= tag.is_some() && self.tag(value) != tag;
            let (view, now) = (open.state.views.get(&inside), self.state.views.get(&value));
            intent.no_view |= view.is_some_and(|view| now.is_none_or(|now| now.element != view.element));
            intent.no_writing |= view.is_some_and(|view| view.writable && now.is_some_and(|now| !now.writable));
            intent.no_thawed |= open.state.thawed.contains(&inside) && !self.state.thawed.contains(&value);
            if value != inside && self.is_variable(inside) {
                let has_view = view.is_some();
                moves.push((c_type(tag), inside.to_string(), self.converted(value, tag)));
                if has_view {
                    moves.push(("void *", format!("{inside}_data"), format!("{value}_data")));
                    moves.push(("i64 ", format!("{inside}_length"), format!("{value}_length")));
                }
            }
        }
        self.assign_at_once(&moves);
        self.go_to(open.label);
        self.open_loops.insert(index, open);
    }

    fn is_unchanged(&self, limit: &Limit, open: &OpenLoop) -> bool {
        let Limit::LengthOf(place) = limit else { return true };
        let pair = open.steady_value(place).zip(open.counted.map(|counted| counted.0));
        pair.is_some_and(|pair| open.state.in_bounds.contains(&pair) && self.state.in_bounds.contains(&pair))
    }

    /// Each move is a C type, a variable, and C that may read the other variables.
    pub(super) fn assign_at_once(&mut self, moves: &[(&str, String, String)]) {
        let reads_earlier = |(index, (_, _, c)): (usize, &(&str, String, String))| {
            let mut words = c.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
            words.any(|word| moves[..index].iter().any(|earlier| earlier.1 == word))
        };
        if !moves.iter().enumerate().any(reads_earlier) {
            return moves.iter().for_each(|(_, variable, c)| emit!(self, "{variable} = {c};"));
        }
        let copies: String =
            moves.iter().map(|(c_type, variable, c)| format!("{c_type}new_{variable} = {c}; ")).collect();
        let stores: String = moves.iter().map(|(_, variable, _)| format!("{variable} = new_{variable}; ")).collect();
        emit!(self, "{{ {copies}{stores}}}");
    }

    /// Learns from the body of the innermost open loop.
    pub(super) fn close_loop(&mut self) {
        let Some(open) = self.open_loops.pop() else { return };
        let limit = open.limit.and_then(|limit| self.as_limit(limit, |value| open.steady_place(value)));
        let OpenLoop { extent, held, mut plan, first_fact, counted, .. } = open;
        plan.limit = limit;
        let caution = self.loop_caution(extent.head);
        let mut places: BTreeMap<Val, Location> = BTreeMap::new();
        for (location, value) in held.into_iter().rev() {
            if let Form::Bound(_, context) = *self.form(value) {
                places.entry(context).or_insert_with(|| location.child(CONTEXT));
            }
            places.insert(value, location);
        }
        for &(value, fact) in &self.facts[first_fact..] {
            let Some(location) = places.get(&value).cloned() else { continue };
            let fields = plan.intents.values().filter(|intent| intent.load_from.is_some() && !intent.no_load).count();
            let intent = plan.of(&location);
            match fact {
                Fact::Tag(tag) if caution < 2 => _ = intent.tag.get_or_insert(tag),
                _ if caution > 0 => {}
                Fact::View(view) => intent.view.get_or_insert(view).writable |= view.writable,
                Fact::Thawed => intent.thawed = true,
                Fact::Indexed { key, pc } => {
                    intent.bounded |= counted.is_some_and(|(counter, count)| {
                        key == counter && pc < count.last_certain && self.is_own_instruction(pc)
                    });
                }
                Fact::Field { tag, slot, found }
                    if !intent.varies && location.1.len() < LONGEST_PATH && fields < MOST_FIELDS =>
                {
                    if location.1.last() == Some(&CONTEXT) {
                        intent.load_from.get_or_insert(TAG_FUN);
                    }
                    plan.of(&location.child(slot)).load_from.get_or_insert(tag);
                    places.entry(found).or_insert_with(|| location.child(slot));
                }
                _ => {}
            }
        }
        plan.intents.retain(|_, intent| *intent != Intent::default());
        self.must_replan |=
            self.plans.loops.get(&extent.head).map_or(plan != Plan::default(), |earlier| *earlier != plan);
        self.plans.loops.insert(extent.head, plan);
    }

    /// Emits the code that takes a frame over from the interpreter at this loop's head.
    fn add_way_in(&mut self, open: &OpenLoop) {
        let resume = self.output.switch_to_tail();
        let (label, declined) = (self.new_label("resume"), self.decline(open.extent.head));
        self.ways_in.push((open.extent.head, label));
        self.use_label(label);
        self.place(label);
        let mut adopted = BTreeSet::new();
        for (location, &value) in &open.held {
            let source = match (location.parent(), location.0) {
                (Some((parent, slot)), _) => self.field_c(open.held[&parent], slot),
                (None, Some(register)) if value == GLOBALS && self.function().scope_block(register).is_some() => {
                    continue;
                }
                (None, Some(register)) => format!("vm->frame[{register}]"),
                (None, None) => continue,
            };
            emit!(self, "taken_over = {source};");
            if let Some(tag) = self.tag(value) {
                self.bail_if(&format!("taken_over.tag != {}", tag_text(tag)), declined);
            }
            self.adopt(value, &mut adopted, declined);
        }
        for (&value, &view) in &open.state.views {
            self.test_view(value, view, declined, true);
        }
        self.hoist_bounds(open, declined);
        for &value in &open.state.thawed {
            self.bail_if(&format!("is_frozen({})", self.peek(value, TAG_OBJ)), declined);
        }
        self.go_to(open.label);
        self.output.switch_to(resume);
    }

    /// Gives `value` the payload of `taken_over`, or checks that it has it.
    fn adopt(&mut self, value: Val, adopted: &mut BTreeSet<Val>, declined: Label) {
        let is_new = self.is_variable(value) && adopted.insert(value);
        let differs = match *self.form(value) {
            Form::Bound(_, context) if *self.form(context) == Form::Boxed => {
                let tag = self.tag(value).and_then(|tag| self.context_tag(tag)).unwrap_or_default();
                emit!(self, "taken_over.tag = {};", tag_text(tag));
                return self.adopt(context, adopted, declined);
            }
            Form::Bound(_, context) => return self.adopt(context, adopted, declined),
            Form::Boxed if is_new => return emit!(self, "{value} = taken_over;"),
            Form::Unboxed(tag) if is_new => return emit!(self, "{value} = {};", unbox("taken_over", tag)),
            Form::Boxed => format!("{value}.tag != taken_over.tag || {value}.bits != taken_over.bits"),
            Form::Constant(tag, _) if !has_payload(tag) || value == GLOBALS => return,
            Form::Unboxed(TAG_FLOAT) | Form::Constant(TAG_FLOAT, _) => {
                format!("float_bits({}) != taken_over.bits", self.peek(value, TAG_FLOAT))
            }
            Form::Unboxed(tag) | Form::Constant(tag, _) => format!("(i64){} != taken_over.bits", self.peek(value, tag)),
        };
        self.bail_if(&differs, declined);
    }
}
