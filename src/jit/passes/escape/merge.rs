//! Virtual objects where paths meet, and round loops.
//!
//! One stays virtual if every path has it so. Different objects that one parameter chooses among become a single
//! virtual one, if they have the same shape and nothing else refers to them. Fields that differ become parameters.

use std::collections::BTreeMap;

use super::{Object, Objects, Pass, Pin, Recipe};
use crate::bytecode::Element;
use crate::jit::ir::{BlockId, End, Op, Shape, Type, Val};

type Way = (BlockId, Objects);

/// What a loop's header keeps virtual.
#[derive(Clone, Default)]
pub struct Carried {
    /// For each of the header's first parameters, in their old order: the object that it has become.
    chosen: Vec<Option<Val>>,
    /// Each object as it is at the header. Fields that are new parameters come in this order.
    objects: Vec<(Val, Recipe, Vec<Val>)>,
}

fn as_virtual(objects: &Objects, value: Val) -> Option<(Recipe, &[Val])> {
    if let Object::Virtual(recipe, fields) = objects.get(&value)? { Some((*recipe, fields)) } else { None }
}

/// How many references each object has that can be reached. A root that is `shared` counts for two.
fn count_references(objects: &Objects, shared: &[Val], single: &[Val]) -> BTreeMap<Val, u32> {
    let (mut counts, mut pending) = (BTreeMap::new(), [shared, shared, single].concat());
    while let Some(value) = pending.pop() {
        if objects.contains_key(&value) {
            let count = counts.entry(value).or_insert(0);
            *count += 1;
            pending.extend(as_virtual(objects, value).filter(|_| *count == 1).map_or(&[][..], |it| it.1));
        }
    }
    counts
}

/// Whether two virtual objects can be one.
fn are_alike((recipe, fields): (Recipe, &[Val]), (other, others): (Recipe, &[Val])) -> bool {
    let has_same_keys = || fields.iter().step_by(2).eq(others.iter().step_by(2));
    recipe == other && fields.len() == others.len() && (recipe != Recipe::New(Shape::Record) || has_same_keys())
}

/// Whether a field has the same type in all objects of a shape.
fn has_one_type(recipe: Recipe, index: usize) -> bool {
    match recipe {
        Recipe::New(Shape::Instance(_)) => index == 0,
        Recipe::New(Shape::Record | Shape::Vector(Some(Element::Value))) => false,
        _ => true,
    }
}

impl Pass<'_> {
    /// The objects at the start of `block`, unless nothing reaches it.
    pub(super) fn enter(&mut self, block: BlockId) -> Option<Objects> {
        let mut ways = std::mem::take(&mut self.incoming[block.0 as usize]);
        match &mut ways[..] {
            [] => (block.0 == 0).then(Objects::new),
            [way] if self.cfg.is_header(block) => Some(self.enter_loop(block, way)),
            [way] => {
                let pairs = std::mem::take(&mut self.graph[block].params).into_iter().zip(self.take_arguments(way.0));
                pairs.for_each(|(parameter, value)| self.graph.replace(parameter, value));
                Some(std::mem::take(&mut way.1))
            }
            ways => Some(self.merge(block, ways)),
        }
    }

    fn take_arguments(&mut self, block: BlockId) -> Vec<Val> {
        if let End::Jump(_, args) = &mut self.graph[block].end { std::mem::take(args) } else { Vec::new() }
    }

    fn live_objects(&self, block: BlockId, objects: &Objects) -> Vec<Val> {
        self.liveness.at_start(block).map(|it| self.graph.resolve(it)).filter(|it| objects.contains_key(it)).collect()
    }

    fn merge(&mut self, block: BlockId, ways: &mut [Way]) -> Objects {
        let (live, parameters) = (self.live_objects(block, &ways[0].1), std::mem::take(&mut self.graph[block].params));
        let arguments: Vec<Vec<Val>> = ways.iter().map(|way| self.take_arguments(way.0)).collect();
        let column = |index: usize| arguments.iter().map(|args| args[index]).collect::<Vec<Val>>();
        let roots: Vec<Vec<Val>> =
            live.iter().map(|&it| vec![it; ways.len()]).chain((0..parameters.len()).map(column)).collect();
        loop {
            let counts: Vec<_> =
                ways.iter().zip(&arguments).map(|(way, args)| count_references(&way.1, &live, args)).collect();
            let mut seen = Vec::new();
            let Some(conflict) = roots.iter().find_map(|values| conflict(ways, &counts, values, &mut seen)) else {
                break;
            };
            ways.iter_mut().zip(conflict).for_each(|(way, value)| _ = self.materialize(value, way.0, &mut way.1));
        }
        let mut merged = Objects::new();
        for (values, parameter) in roots.iter().zip(live.iter().map(|_| None).chain(parameters.into_iter().map(Some))) {
            let value = self.merge_values(block, ways, values, parameter, &mut merged);
            parameter.inspect(|&parameter| self.graph.replace(parameter, value));
        }
        merged
    }

    /// The value that is `values[n]` after way `n`. It is `spare` if that is needed and given.
    fn merge_values(
        &mut self,
        block: BlockId,
        ways: &mut [Way],
        values: &[Val],
        spare: Option<Val>,
        merged: &mut Objects,
    ) -> Val {
        let (first, is_same) = (values[0], values.iter().all(|&value| value == values[0]));
        if is_same && (merged.contains_key(&first) || !ways[0].1.contains_key(&first)) {
            return first;
        }
        let ty = values.iter().fold(Type::NEVER, |ty, &value| ty.union(self.graph[value].ty));
        let fresh = |this: &mut Self| {
            let value = spare
                .filter(|_| !is_same)
                .unwrap_or_else(|| this.graph.add(Op::Parameter, &[], ty, this.graph[first].position));
            this.graph[value].ty = ty;
            value
        };
        if let Some((recipe, count)) = as_virtual(&ways[0].1, first).map(|it| (it.0, it.1.len())) {
            let object = if is_same { first } else { fresh(self) };
            merged.insert(object, Object::Virtual(recipe, Vec::new()));
            let field = |ways: &[Way], index: usize| -> Vec<Val> {
                ways.iter().zip(values).filter_map(|(way, &value)| Some(as_virtual(&way.1, value)?.1[index])).collect()
            };
            let fields =
                (0..count).map(|index| self.merge_values(block, ways, &field(ways, index), None, merged)).collect();
            merged.insert(object, Object::Virtual(recipe, fields));
            return object;
        }
        let reals: Vec<Val> =
            ways.iter_mut().zip(values).map(|(way, &it)| self.materialize(it, way.0, &mut way.1)).collect();
        let mut real = reals[0];
        if reals.iter().any(|&other| other != real) {
            real = fresh(self);
            self.graph[block].params.push(real);
            ways.iter().zip(reals).for_each(|(way, value)| self.graph.add_argument(way.0, value));
        }
        if is_same {
            merged.insert(first, Object::Real(real));
        }
        if is_same { first } else { real }
    }

    fn enter_loop(&mut self, header: BlockId, (preheader, objects): &mut Way) -> Objects {
        let (live, arguments) = (self.live_objects(header, objects), self.take_arguments(*preheader));
        let parameters = std::mem::take(&mut self.graph[header].params);
        let keeps_none = self.pins.contains(&Pin::AllRound(header)) || self.cfg.natural_loop(header).is_none();
        let is_pinned = |value| keeps_none || self.pins.contains(&Pin::Round(header, value));
        let counts = count_references(objects, &live, &arguments);
        let mut unfit: Vec<Val> = counts.keys().copied().filter(|&object| is_pinned(object)).collect();
        for (&parameter, &value) in parameters.iter().zip(&arguments) {
            match as_virtual(objects, value) {
                Some((_, fields)) if counts[&value] == 1 && !is_pinned(parameter) => unfit.extend(fields),
                _ => unfit.push(value),
            }
        }
        unfit.into_iter().for_each(|value| _ = self.materialize(value, *preheader, objects));

        let (mut carried, mut inside) = (Carried::default(), Objects::new());
        let mut entering: Vec<(Val, Val)> =
            count_references(objects, &live, &[]).into_keys().map(|it| (it, it)).collect();
        for (parameter, value) in parameters.into_iter().zip(arguments) {
            let stays_virtual = as_virtual(objects, value).is_some();
            carried.chosen.push(stays_virtual.then_some(parameter));
            if stays_virtual {
                self.graph[parameter].ty = self.graph[value].ty;
                entering.push((parameter, value));
            } else {
                let real = self.materialize(value, *preheader, objects);
                self.graph[header].params.push(parameter);
                self.graph.add_argument(*preheader, real);
            }
        }
        for (object, value) in entering {
            let Object::Virtual(recipe, mut fields) = objects[&value].clone() else {
                inside.insert(object, objects[&value].clone());
                continue;
            };
            for (index, field) in fields.iter_mut().enumerate() {
                let may_change = match recipe {
                    Recipe::New(Shape::Record) => object != value && index % 2 == 1,
                    Recipe::New(Shape::Instance(_)) => object != value || index > 0,
                    _ => object != value,
                };
                if may_change && as_virtual(objects, *field).is_none() {
                    let real = self.materialize(*field, *preheader, objects);
                    self.graph.add_argument(*preheader, real);
                    let ty = if has_one_type(recipe, index) { self.graph[real].ty } else { Type::ANY };
                    *field = self.graph.add_parameter(header, ty);
                }
            }
            carried.objects.push((object, recipe, fields.clone()));
            inside.insert(object, Object::Virtual(recipe, fields));
        }
        self.carried.insert(header, carried);
        inside
    }

    /// Passes the objects back to the header, or pins one that no longer fits it.
    pub(super) fn close_loop(&mut self, latch: BlockId, header: BlockId, objects: &mut Objects) {
        let (carried, arguments) = (self.carried.get(&header).cloned().unwrap_or_default(), self.take_arguments(latch));
        let mut sources: BTreeMap<Val, Val> = carried.objects.iter().map(|it| (it.0, it.0)).collect();
        for (chosen, &value) in carried.chosen.iter().zip(&arguments) {
            match *chosen {
                Some(object) => _ = sources.insert(object, value),
                None => {
                    let real = self.materialize(value, latch, objects);
                    self.graph.add_argument(latch, real);
                }
            }
        }
        let mut misfits = Vec::new();
        for (object, recipe, at_header) in &carried.objects {
            let now = as_virtual(objects, sources[object]).filter(|&now| are_alike(now, (*recipe, at_header)));
            let Some(fields) = now.map(|now| now.1.to_vec()) else {
                misfits.push(*object);
                continue;
            };
            for (&expected, field) in at_header.iter().zip(fields) {
                if self.graph[header].params.contains(&expected) {
                    let real = self.materialize(field, latch, objects);
                    self.graph.add_argument(latch, real);
                } else if field != expected {
                    misfits.push(if sources.contains_key(&expected) { expected } else { *object });
                }
            }
        }
        // Making the fields real may have made some of the objects so, and two may have become one.
        let is_shared = |object: &Val| sources.values().filter(|&&source| source == sources[object]).count() > 1;
        let is_lost = |object: &&Val| as_virtual(objects, sources[object]).is_none() || is_shared(object);
        misfits.extend(sources.keys().filter(is_lost));
        // Only the nodes that the graph had at first are the same in the next attempt.
        let is_stable = |object: Val| {
            (object.0 as usize) < self.liveness.node_count && !self.pins.contains(&Pin::Round(header, object))
        };
        let pins: Vec<Pin> = misfits
            .into_iter()
            .map(|it| if is_stable(it) { Pin::Round(header, it) } else { Pin::AllRound(header) })
            .collect();
        self.new_pins.extend(pins);
    }
}

/// Values, one from each way, that cannot be merged while any of them is virtual.
fn conflict(ways: &[Way], counts: &[BTreeMap<Val, u32>], values: &[Val], seen: &mut Vec<Vec<Val>>) -> Option<Vec<Val>> {
    let objects: Vec<_> = ways.iter().zip(values).filter_map(|(way, &value)| as_virtual(&way.1, value)).collect();
    if objects.is_empty() || seen.iter().any(|earlier| earlier == values) {
        return None;
    }
    seen.push(values.to_vec());
    let is_same = values.iter().all(|&value| value == values[0]);
    let are_alone = || counts.iter().zip(values).all(|(counts, value)| counts.get(value) == Some(&1));
    if objects.len() < ways.len() || !objects.iter().all(|&it| are_alike(it, objects[0])) || !(is_same || are_alone()) {
        return Some(values.to_vec());
    }
    (0..objects[0].1.len())
        .find_map(|index| conflict(ways, counts, &objects.iter().map(|it| it.1[index]).collect::<Vec<_>>(), seen))
}
