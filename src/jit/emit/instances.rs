//! Instances: their slots, members and classes. One is allocated only when something needs its address.

use std::collections::BTreeMap;

use super::state::{CONTEXT, Fact, Harm, Virtual};
use super::values::{Form, GLOBALS, GLOBALS_TAG, Val, detail, has_payload, instance_tag, kind, tag_text};
use super::{Emitter, Label};
use crate::bytecode::{FIRST_PARAMETER, Instruction, Opcode};
use crate::prelude::Class;
use crate::runtime::image::FIRST_PROGRAM_BLOCK;
use crate::runtime::layout::*;
use crate::runtime::site::Reason;

/// The most slots of an instance that native code builds itself.
const MOST_INLINE_SLOTS: usize = 48;
/// The most different meanings of a member that one access tests for.
const MOST_MEANINGS: usize = 24;
const MOST_KNOWN_FIELDS: usize = 64;

impl Emitter<'_> {
    /// Allocates `value`, or the context that it is bound to, if that has been put off.
    pub(super) fn materialize(&mut self, value: Val) {
        if let Form::Bound(_, context) = *self.form(value) {
            return self.materialize(context);
        }
        let Some(Virtual { context, slots }) = self.state.virtuals.remove(&value) else { return };
        let block = detail(self.tag(value).unwrap_or_default());
        emit!(self, "{value} = allocate(vm, {});", (1 + slots.len()) * size_of::<Value>());
        let context_c = self.payload(context, TAG_OBJ);
        emit!(self, "*(u64 *){value} = instance_header({block}), {value}->context = {context_c};");
        self.state.fields.insert((value, CONTEXT), context);
        for (slot, &content) in (0..).zip(&slots) {
            self.write_slot(&value.to_string(), slot, content, None);
            self.state.fields.insert((value, slot), content);
        }
        self.state.thawed.insert(value);
        self.state.young.insert(value);
    }

    /// `old_tag` is that of what the slot holds, if known.
    fn write_slot(&mut self, instance: &str, slot: u32, value: Val, old_tag: Option<u64>) {
        let place = format!("{instance}->slots[{slot}]");
        match self.tag(value) {
            Some(tag) if !has_payload(tag) => emit!(self, "{place}.tag = {};", tag_text(tag)),
            Some(TAG_FLOAT) if old_tag == Some(TAG_FLOAT) => {
                emit!(self, "{place}.bits = float_bits({});", self.peek(value, TAG_FLOAT))
            }
            Some(tag) if old_tag == Some(tag) => {
                let payload = self.payload(value, tag);
                emit!(self, "{place}.bits = (i64){payload};");
            }
            _ => {
                let boxed = self.boxed(value);
                emit!(self, "store_value(&{place}, {boxed});");
            }
        }
    }

    /// The tag of the context of a function or instance of the program.
    pub(super) fn context_tag(&self, tag: u64) -> Option<u64> {
        let block = match kind(tag) {
            TAG_FUN => self.image.function(detail(tag))?.context,
            _ => self.image.block(detail(tag))?.parent?,
        };
        Some(instance_tag(FIRST_PROGRAM_BLOCK + block))
    }

    /// C for the `Value` in a slot of `base`, whose tag is known.
    pub(super) fn field_c(&self, base: Val, slot: u32) -> String {
        let (tag, instance) = (self.tag(base).unwrap_or(TAG_OBJ), self.peek(base, TAG_OBJ));
        if slot != CONTEXT {
            return format!("{instance}->slots[{slot}]");
        }
        let context = if kind(tag) == TAG_FUN { instance } else { format!("{instance}->context") };
        format!("box({}, {context})", tag_text(self.context_tag(tag).unwrap_or(GLOBALS_TAG)))
    }

    /// What a slot holds, which may be unassigned. It is loaded only if it is not known.
    pub(super) fn field(&mut self, base: Val, slot: u32) -> Val {
        let tag = self.tag(base);
        let base = if tag == Some(GLOBALS_TAG) { GLOBALS } else { base };
        let context_tag = tag.filter(|_| slot == CONTEXT).and_then(|tag| self.context_tag(tag));
        match (self.form(base), self.state.virtuals.get(&base)) {
            _ if context_tag == Some(GLOBALS_TAG) => return GLOBALS,
            (&Form::Bound(_, context), _) => {
                if *self.form(context) == Form::Boxed {
                    self.state.tags.extend(context_tag.map(|tag| (context, tag)));
                }
                return context;
            }
            (_, Some(instance)) => return instance.slots.get(slot as usize).copied().unwrap_or(instance.context),
            _ => {}
        }
        let found = self.state.fields.get(&(base, slot)).copied().unwrap_or_else(|| {
            let c = self.field_c(base, slot);
            self.define(context_tag, &if slot == CONTEXT { format!("as_instance({c}.bits)") } else { c })
        });
        if let Some(tag) = tag {
            self.remember_field(base, slot, found);
            self.note(base, Fact::Field { tag, slot, found });
        }
        if *self.form(found) == Form::Boxed {
            self.state.tags.extend(context_tag.map(|tag| (found, tag)));
        }
        found
    }

    fn remember_field(&mut self, base: Val, slot: u32, content: Val) {
        if self.state.fields.len() < MOST_KNOWN_FIELDS {
            self.state.fields.insert((base, slot), content);
        }
    }

    pub(super) fn require_thawed(&mut self, instance: Val, fail: Label) {
        if self.state.thawed.insert(instance) {
            self.bail_if(&format!("is_frozen({})", self.peek(instance, TAG_OBJ)), fail);
            self.note(instance, Fact::Thawed);
        }
    }

    fn store(&mut self, base: Val, slot: u32, value: Val) {
        if let Some(instance) = self.state.virtuals.get_mut(&base) {
            instance.slots[slot as usize] = value;
            return;
        }
        let tag = self.tag(base);
        let base = if tag == Some(GLOBALS_TAG) { GLOBALS } else { base };
        if base != GLOBALS && !self.state.thawed.contains(&base) {
            let fail = self.guard();
            self.require_thawed(base, fail);
        }
        self.materialize(value);
        let instance = self.peek(base, TAG_OBJ);
        let old_tag = self.state.fields.get(&(base, slot)).and_then(|&old| self.tag(old));
        self.write_slot(&instance, slot, value, old_tag);
        // The top level is a root, so it needs no barrier.
        if base != GLOBALS && !self.state.young.contains(&base) && self.tag(value).is_none_or(|tag| tag & 8 != 0) {
            let is_reference =
                if self.tag(value).is_none() { format!("is_reference({value}) && ") } else { String::new() };
            emit!(self, "if ({is_reference}UNLIKELY(is_watched({instance}))) rt_remember(vm, {instance});");
        }
        self.forget_slot(tag, slot);
        if tag.is_some() {
            self.remember_field(base, slot, value);
        }
    }

    /// A slot has been assigned in an instance with `tag`, which any such instance may be.
    fn forget_slot(&mut self, tag: Option<u64>, slot: u32) {
        let mut fields = std::mem::take(&mut self.state.fields);
        fields.retain(|&(base, known), _| {
            known != slot || tag.zip(self.tag(base)).is_some_and(|(one, other)| one != other)
        });
        self.state.fields = fields;
        self.effect(Harm::None);
    }

    /// The instance that a scope register and hops name.
    fn climb(&mut self, register: u32, hops: u32) -> Val {
        let mut instance = self.register(register);
        let block = self.function().scope_block(register).unwrap_or_default();
        if *self.form(instance) == Form::Boxed {
            self.state.tags.insert(instance, instance_tag(FIRST_PROGRAM_BLOCK + block));
        }
        (0..hops).for_each(|_| instance = self.field(instance, CONTEXT));
        if self.tag(instance) == Some(GLOBALS_TAG) { GLOBALS } else { instance }
    }

    fn load(&mut self, instruction: &Instruction, base: Val, slot: u32) -> bool {
        if self.record().runs == 0
            && !self.is_generic
            && !self.state.virtuals.contains_key(&base)
            && !self.state.fields.contains_key(&(base, slot))
        {
            self.leave_at(self.pc(), Reason::Unreached);
            return false;
        }
        let found = self.field(base, slot);
        if !self.wants_slow_path() {
            self.expect(found, true);
        } else if self.tag(found).is_none_or(|tag| tag == TAG_UNDEF) {
            self.when(&format!("UNLIKELY({} == TAG_UNDEF)", self.tag_c(found)), |this| {
                let instance = this.payload(base, TAG_OBJ);
                emit!(this, "rt_unassigned(vm, {instance}, {slot});");
                this.throw();
            });
        }
        self.set_register(instruction.operands[0], found);
        true
    }

    fn new_instance(&mut self, instruction: &Instruction) -> bool {
        let [register, block, context, count] = instruction.operands;
        let (context, mut slots) = (self.climb(context, 0), self.registers(FIRST_PARAMETER, count));
        let (info, id) = (&self.image.program.blocks[block as usize], FIRST_PROGRAM_BLOCK + block);
        let instance = self.variable(Some(instance_tag(id)));
        if info.destroy.is_some() || info.slots.len() > MOST_INLINE_SLOTS {
            let (context, values) = (self.payload(context, TAG_OBJ), self.array(&slots));
            emit!(self, "{instance} = as_instance(rt_new_instance(vm, {id}, {context}, {values}).bits);");
            self.effect(Harm::None);
        } else {
            slots.resize(info.slots.len(), self.variable(Some(TAG_UNDEF)));
            self.state.virtuals.insert(instance, Virtual { context, slots });
        }
        self.set_register(register, instance);
        true
    }

    fn set_slot(&mut self, instruction: &Instruction) -> bool {
        let [scope, hops, slot, source] = instruction.operands;
        let (base, value) = (self.climb(scope, hops), self.source(source));
        if self.wants_slow_path()
            && base != GLOBALS
            && !self.state.virtuals.contains_key(&base)
            && !self.state.thawed.contains(&base)
        {
            let (instance, boxed) = (self.payload(base, TAG_OBJ), self.boxed(value));
            self.forget_slot(self.tag(base), slot);
            return self.runtime_call(
                instruction,
                &format!("rt_store_slot(vm, {instance}, {slot}, {boxed})"),
                Harm::None,
            );
        }
        self.store(base, slot, value);
        true
    }

    /// `get_member`, `set_member` and `get_parameter`: a test for each meaning that has been seen.
    fn access(&mut self, instruction: &Instruction) -> bool {
        let is_store = instruction.opcode == Opcode::SetMember;
        let object = self.source(instruction.operands[usize::from(!is_store)]);
        let mut meanings: BTreeMap<i32, Vec<u64>> = BTreeMap::new();
        for target in self.image.targets(self.function_id(), self.pc()) {
            if self.tag(object).is_none_or(|tag| tag == instance_tag(target.id)) {
                meanings.entry(target.meaning).or_default().push(instance_tag(target.id));
            }
        }
        let is_settled = self.tag(object).is_some() && !meanings.is_empty();
        // The runtime reports a frozen instance.
        if meanings.len() > MOST_MEANINGS || is_store && self.wants_slow_path() {
            return self.access_in_runtime(instruction, object);
        }
        let has_slow_path = self.wants_slow_path() && !is_settled;
        if meanings.is_empty() && !has_slow_path {
            self.leave_at(self.pc(), Reason::Unreached);
            return false;
        }
        let arms = meanings.len() + usize::from(has_slow_path);
        self.choices += u32::from(arms > 1);
        let mut edges = Vec::new();
        for (arm, (meaning, tags)) in meanings.into_iter().enumerate() {
            let next = (arm + 1 < arms).then(|| (self.new_label("other"), self.state.clone()));
            if !is_settled {
                let fail = next.as_ref().map_or_else(|| self.guard(), |next| next.0);
                match tags[..] {
                    [tag] => self.require_tag(object, tag, fail),
                    _ => self.bail_if(&format!("!({})", membership(&self.tag_c(object), &tags)), fail),
                }
            }
            if is_store {
                let value = self.source(instruction.operands[1]);
                self.store(object, meaning as u32, value);
            } else if meaning < 0 {
                let method = self.add_value(Form::Bound(!meaning as u32, object));
                self.set_register(instruction.operands[0], method);
            } else {
                self.load(instruction, object, meaning as u32);
            }
            edges.extend((arms > 1).then(|| self.edge()));
            if let Some((label, before)) = next {
                self.state = before;
                self.place(label);
            }
        }
        if has_slow_path {
            self.access_in_runtime(instruction, object);
            edges.extend((arms > 1).then(|| self.edge()));
        }
        self.choices -= u32::from(arms > 1);
        arms == 1 || self.join_after(edges)
    }

    fn access_in_runtime(&mut self, instruction: &Instruction, object: Val) -> bool {
        let (function, pc, object) = (self.function_id(), self.pc(), self.boxed(object));
        if instruction.opcode != Opcode::SetMember {
            return self.runtime_call(
                instruction,
                &format!("rt_get_member(vm, {function}, {pc}, {object})"),
                Harm::None,
            );
        }
        let value = self.source(instruction.operands[1]);
        let call = format!("rt_set_member(vm, {function}, {pc}, {object}, {})", self.boxed(value));
        self.runtime_call(instruction, &call, Harm::Anything)
    }

    /// `jump_not_instance` and `jump_not_caught`. The whole program is known, and so are a known class's subclasses.
    fn test_class(&mut self, instruction: &Instruction) -> bool {
        let (object, class) = (self.source(instruction.operands[0]), self.source(instruction.operands[1]));
        let (target, is_catch) =
            (instruction.target().unwrap_or_default(), instruction.opcode == Opcode::JumpNotCaught);
        let form = instruction.operands[2];
        let known = self.tag(class).filter(|&tag| kind(tag) == TAG_FUN).map(detail);
        let Some(class) = known.filter(|&class| !is_catch || self.image.is_subtype(class, Class::Except as u32)) else {
            let operands = format!("vm, {}, {}", self.boxed(object), self.boxed(class));
            let call = match is_catch {
                true => format!("rt_slow_not_caught({operands})"),
                false => format!("rt_slow_not_instance({operands}, box(TAG_INT, {form}))"),
            };
            return self.runtime_call(instruction, &call, Harm::None);
        };
        let count = self.image.parameter_count(class);
        let fits = is_catch || count == form / 2 || form % 2 == 1 && count > form / 2;
        let blocks = (0..).zip(self.image.subtypes(class)).filter(|&(_, belongs)| belongs && fits);
        let tags: Vec<u64> = blocks.map(|(block, _)| instance_tag(block)).collect();
        if tags.is_empty() || self.tag(object).is_some() {
            return self.branch_if(self.tag(object).is_none_or(|tag| !tags.contains(&tag)), target);
        }
        self.branch(&format!("!({})", membership(&self.tag_c(object), &tags)), target);
        self.state.tags.extend((tags.len() == 1).then(|| (object, tags[0])));
        true
    }

    /// Tells whether the next instruction can be reached.
    pub(super) fn instance_instruction(&mut self, instruction: &Instruction) -> bool {
        let [first, second, third, fourth] = instruction.operands;
        match instruction.opcode {
            Opcode::NewInstance => return self.new_instance(instruction),
            Opcode::SetSlot => return self.set_slot(instruction),
            Opcode::GetGlobal => return self.load(instruction, GLOBALS, second),
            Opcode::JumpNotInstance | Opcode::JumpNotCaught => return self.test_class(instruction),
            Opcode::GetSlot => {
                let base = self.climb(second, third);
                return self.load(instruction, base, fourth);
            }
            Opcode::SetGlobal => {
                let value = self.source(second);
                self.store(GLOBALS, first, value);
            }
            Opcode::Closure => {
                let context = self.climb(third, fourth);
                let closure = self.add_value(Form::Bound(self.image.function_id(second), context));
                self.set_register(first, closure);
            }
            Opcode::AsScope => {
                let (value, fail) = (self.source(third), self.guard());
                let tag = instance_tag(FIRST_PROGRAM_BLOCK + second);
                if self.tag(value).is_some_and(|known| known != tag) {
                    self.go_to(fail);
                    return false;
                }
                self.require_tag(value, tag, fail);
                self.set_register(first, value);
            }
            _ => return self.access(instruction),
        }
        true
    }
}

/// C that tells whether `tag` is one of `tags`, which are all of instances.
fn membership(tag: &str, tags: &[u64]) -> String {
    let mut blocks: Vec<u32> = tags.iter().map(|&tag| detail(tag)).collect();
    blocks.sort_unstable();
    let test = |run: &[u32]| match run {
        [block] => format!("({tag} == instance_tag({block}))"),
        _ => format!("is_instance_among({tag}, {}, {})", run[0], run.len()),
    };
    blocks.chunk_by(|&block, &next| block + 1 == next).map(test).collect::<Vec<_>>().join(" | ")
}
