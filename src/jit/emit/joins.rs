//! Where paths meet. Each way in is an edge, with a piece of the output that is written only when all are known.

use std::collections::BTreeSet;

use super::Emitter;
use super::state::{CONTEXT, State};
use super::values::{Form, Val};
use crate::bytecode::RegisterSet;

pub struct Edge {
    pub state: State,
    piece: usize,
}

impl Emitter<'_> {
    /// An edge from here. What is emitted next comes after its jump.
    pub(super) fn edge(&mut self) -> Edge {
        let piece = self.output.reserve();
        Edge { state: self.state.clone(), piece }
    }

    /// Runs `taken` as the body of an `if`. The state is afterwards as before.
    pub(super) fn when(&mut self, test: &str, taken: impl FnOnce(&mut Self)) {
        emit!(self, "if ({test}) {{");
        let before = self.state.clone();
        self.output.indent(1);
        taken(self);
        self.output.indent(-1);
        self.state = before;
        emit!(self, "}}");
    }

    fn on_edge<R>(&mut self, edge: &mut Edge, action: impl FnOnce(&mut Self) -> R) -> R {
        std::mem::swap(&mut self.state, &mut edge.state);
        let resume = self.output.switch_to(edge.piece);
        let result = action(self);
        self.output.switch_to(resume);
        std::mem::swap(&mut self.state, &mut edge.state);
        result
    }

    /// Continues with what holds on all `edges`; tells whether there were any.
    pub(super) fn join(&mut self, mut edges: Vec<Edge>, live: &RegisterSet) -> bool {
        if edges.is_empty() {
            return false;
        }
        for edge in &mut edges {
            edge.state.keep_live(live);
        }
        let state = if let [only] = &edges[..] { only.state.clone() } else { self.common_state(&mut edges) };
        let falls_through = edges.last().is_some_and(|last| self.output.is_last(last.piece));
        let jumping = edges.len() - usize::from(falls_through);
        if jumping > 0 {
            let label = self.new_label("join");
            for edge in &mut edges[..jumping] {
                self.on_edge(edge, |this| this.go_to(label));
            }
            self.place(label);
        }
        self.state = state;
        true
    }

    /// Allocates, on the edges, each instance that is not the same unallocated one on all of them.
    fn settle_virtuals(&mut self, edges: &mut [Edge]) {
        while edges.iter().any(|edge| !edge.state.virtuals.is_empty()) {
            for edge in edges.iter_mut() {
                let reachable = self.reachable(&edge.state);
                edge.state.virtuals.retain(|value, _| reachable.contains(value));
            }
            let mut needed = BTreeSet::new();
            for (edge, other) in edges.iter().flat_map(|edge| edges.iter().map(move |other| (edge, other))) {
                let differs = |(value, instance): &(&Val, &_)| other.state.virtuals.get(value) != Some(instance);
                needed.extend(edge.state.virtuals.iter().filter(differs).map(|(&value, _)| value));
                let (mine, theirs) = (edge.state.frames.last(), other.state.frames.last());
                for (register, &value) in mine.iter().flat_map(|frame| &frame.registers) {
                    let instance = if let Form::Bound(_, context) = *self.form(value) { context } else { value };
                    let is_same = theirs.is_some_and(|frame| frame.registers.get(register) == Some(&value));
                    needed.extend((!is_same && edge.state.virtuals.contains_key(&instance)).then_some(instance));
                }
            }
            if needed.is_empty() {
                return;
            }
            for edge in edges.iter_mut() {
                self.on_edge(edge, |this| needed.iter().for_each(|&value| this.materialize(value)));
            }
        }
    }

    fn common_state(&mut self, edges: &mut [Edge]) -> State {
        self.settle_virtuals(edges);
        let mut common = edges[0].state.clone();
        for State { tags, views, in_bounds, thawed, young, .. } in edges[1..].iter().map(|edge| &edge.state) {
            common.tags.retain(|value, tag| tags.get(value) == Some(tag));
            common.views.retain(|value, view| {
                let other = views.get(value).filter(|other| other.element == view.element);
                other.inspect(|other| view.writable &= other.writable).is_some()
            });
            common.in_bounds.retain(|pair| in_bounds.contains(pair));
            common.thawed.retain(|value| thawed.contains(value));
            common.young.retain(|value| young.contains(value));
        }
        common.checkpoint = None;

        let mut choices: Vec<(Vec<Val>, Val)> = Vec::new();
        let registers: BTreeSet<u32> =
            edges.iter_mut().flat_map(|edge| edge.state.top().registers.keys().copied().collect::<Vec<_>>()).collect();
        for register in registers {
            let values = edges.iter_mut().map(|edge| self.on_edge(edge, |this| this.register(register))).collect();
            let chosen = self.choose(edges, values, &mut common, &mut choices);
            common.top().registers.insert(register, chosen);
        }
        for (key, _) in std::mem::take(&mut common.fields) {
            let values: Option<Vec<Val>> = edges.iter().map(|edge| edge.state.fields.get(&key).copied()).collect();
            let is_worth_keeping = |values: &Vec<Val>| {
                values.iter().all(|&value| value == values[0])
                    || key.1 != CONTEXT && self.common_tag(edges, values).is_some()
            };
            if let Some(values) = values.filter(is_worth_keeping) {
                let chosen = self.choose(edges, values, &mut common, &mut choices);
                common.fields.insert(key, chosen);
            }
        }
        common
    }

    fn common_tag(&self, edges: &[Edge], values: &[Val]) -> Option<u64> {
        let mut tags = edges.iter().zip(values).map(|(edge, &value)| self.tag_in(&edge.state, value));
        tags.next()?.filter(|&first| tags.all(|tag| tag == Some(first)))
    }

    /// The value that is `values[n]` when edge `n` was taken.
    fn choose(
        &mut self,
        edges: &mut [Edge],
        values: Vec<Val>,
        common: &mut State,
        made: &mut Vec<(Vec<Val>, Val)>,
    ) -> Val {
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        if let Some(&(_, chosen)) = made.iter().find(|choice| choice.0 == values) {
            return chosen;
        }
        let tag = self.common_tag(edges, &values);
        let chosen = self.variable(tag);
        if self.is_variable(chosen) {
            let mut views = edges.iter().zip(&values).map(|(edge, value)| edge.state.views.get(value).copied());
            let view = views.next().flatten().filter(|&first| views.all(|view| view == Some(first)));
            for (edge, &value) in edges.iter_mut().zip(&values) {
                self.on_edge(edge, |this| {
                    let c = this.converted(value, tag);
                    emit!(this, "{chosen} = {c};");
                    if view.is_some() {
                        this.viewed.insert(chosen);
                        emit!(this, "{chosen}_data = {value}_data, {chosen}_length = {value}_length;");
                    }
                });
            }
            common.views.extend(view.map(|view| (chosen, view)));
        }
        made.push((values, chosen));
        chosen
    }
}
