//! Instances: their slots, members and classes.

use super::Builder;
use super::speculation::Fallback;
use crate::bytecode::{FIRST_PARAMETER, Instruction, Opcode};
use crate::jit::ir::{Const, MemberUse, Op, Place, Primitive, Shape, Type, Val, function_tag, instance_tag};
use crate::jit::snapshot::Symbol;
use crate::runtime::direct_member::DirectMember;
use crate::runtime::image::FIRST_PROGRAM_BLOCK;
use crate::runtime::site::Reason;

/// The most slots of an instance that native code builds itself.
const MOST_INLINE_SLOTS: usize = 48;
const THROWS: Type = Type::ANY.union(Type::THROW);

impl Builder<'_> {
    pub(super) fn instance_instruction(&mut self, instruction: &Instruction) {
        let [first, second, third, fourth] = instruction.operands;
        match instruction.opcode {
            Opcode::NewInstance => self.new_instance(instruction),
            Opcode::JumpNotInstance | Opcode::JumpNotCaught => self.test_class(instruction),
            Opcode::GetGlobal | Opcode::GetSlot if self.is_cold() => self.leave(Reason::Unreached),
            Opcode::GetGlobal => {
                let top_level = self.graph.constant(Const::TopLevel, Type::TOP_LEVEL);
                self.load(first, top_level, second);
            }
            Opcode::GetSlot => {
                let instance = self.climb(second, third);
                self.load(first, instance, fourth);
            }
            Opcode::SetGlobal => {
                let (top_level, value) = (self.graph.constant(Const::TopLevel, Type::TOP_LEVEL), self.source(second));
                self.store(top_level, first, value);
            }
            Opcode::SetSlot => {
                let (instance, value) = (self.climb(first, second), self.source(fourth));
                self.set_slot(instruction, instance, third, value);
            }
            Opcode::Closure => {
                let context = self.climb(third, fourth);
                let closure = self.bind(self.reader.function_id(second), context);
                self.set_register(first, closure);
            }
            Opcode::AsScope => {
                let (value, wanted) = (self.source(third), Type::of(instance_tag(FIRST_PROGRAM_BLOCK + second)));
                let instance = self.check(value, wanted, &mut Fallback::Guard);
                self.set_register(first, instance);
            }
            _ => self.access(instruction),
        }
    }

    fn bind(&mut self, id: u32, context: Val) -> Val {
        let ty = Type::of(function_tag(id));
        match self.ty(context) {
            Type::TOP_LEVEL => self.graph.constant(Const::TopLevel, ty),
            _ => self.emit(Op::New(Shape::Closure(id)), &[context], ty),
        }
    }

    /// The context of a function or an instance, which has the type `ty`.
    pub(super) fn context_of(&mut self, value: Val, ty: Type) -> Val {
        let origin = &self.graph[self.graph.origin(value)];
        if matches!(origin.op, Op::New(Shape::Closure(_) | Shape::Instance(_))) && origin.ty == self.ty(value) {
            return origin.args[0];
        }
        let is_closure = self.ty(value).function().is_some();
        let primitive = if is_closure { Primitive::ContextOfClosure } else { Primitive::ContextOfInstance };
        self.top_level_if(ty).unwrap_or_else(|| self.primitive(primitive, &[value], ty))
    }

    /// The instance that a scope register and hops name.
    fn climb(&mut self, register: u32, hops: u32) -> Val {
        let mut instance = self.register(register);
        for _ in 0..hops {
            let parent = self.ty(instance).block().and_then(|block| self.reader.layout(block));
            instance =
                self.context_of(instance, parent.map_or(Type::TOP_LEVEL, |it| Type::of(instance_tag(it.parent))));
        }
        instance
    }

    /// A slot of an instance whose type is exact, and what a load or a store takes for it.
    fn place(&mut self, instance: Val, slot: u32) -> (Place, Val) {
        match self.ty(instance).block().filter(|&block| block != FIRST_PROGRAM_BLOCK) {
            Some(block) => (Place::Slot { block, slot }, instance),
            None => (Place::Global(slot), self.graph.constant(Const::Symbol(Symbol::Global(slot)), Type::WORD)),
        }
    }

    fn load(&mut self, register: u32, instance: Val, slot: u32) {
        let (place, base) = self.place(instance, slot);
        let mut found = self.emit(Op::Load(place), &[base], Type::ANY);
        self.graph[found].name = match place {
            Place::Slot { block, slot } => self.reader.slot_label(block, slot).map(Into::into),
            Place::Global(slot) => Some(self.reader.label(Symbol::Global(slot)).into()),
        };
        if let Some(declared) = self.declared_type(place) {
            let found = self.emit(Op::Narrow, &[found], declared);
            return self.set_register(register, found);
        }
        if self.has_thrown() {
            found = self.attempt(Op::Check(Type::ASSIGNED), &[found], Type::ASSIGNED, |this| {
                let slot = this.graph.word(slot);
                match place {
                    Place::Slot { .. } => this.primitive(Primitive::Unassigned, &[instance, slot], Type::NEVER),
                    Place::Global(_) => this.primitive(Primitive::UnassignedGlobal, &[base], Type::NEVER),
                };
                this.throw();
            });
        }
        let found = self.expect(found, Type::ASSIGNED);
        self.set_register(register, found);
    }

    /// The type that an annotation gives to what the present instruction loads, if that is sure to be assigned.
    fn declared_type(&self, place: Place) -> Option<Type> {
        let (check, Place::Slot { block, slot }) = (self.code().code[self.pc() as usize].passes?, place) else {
            return None;
        };
        let declared = check.info().cases[0].result.map(Type::of_case);
        declared.filter(|_| self.reader.layout(block).is_some_and(|layout| slot < layout.given))
    }

    fn store(&mut self, instance: Val, slot: u32, value: Val) {
        let (place, mut base) = self.place(instance, slot);
        // The top level is never frozen, and is a root of the collector.
        let is_global = matches!(place, Place::Global(_));
        if !is_global {
            base = self.guarded(Op::Primitive(Primitive::CheckThawed), &[base], self.ty(base), &mut Fallback::Guard);
        }
        self.emit(Op::Store(place), &[base, value], Type::NEVER);
        if !is_global {
            self.primitive(Primitive::Barrier, &[base, value], Type::NEVER);
        }
    }

    fn set_slot(&mut self, instruction: &Instruction, instance: Val, slot: u32, value: Val) {
        if !self.record().took_slow_path() || self.ty(instance) == Type::TOP_LEVEL {
            return self.store(instance, slot, value);
        }
        let slot = self.graph.word(slot);
        let outcome = self.primitive(Primitive::StoreSlot, &[instance, slot, value], THROWS);
        self.finish_in_runtime(instruction, outcome);
    }

    fn new_instance(&mut self, instruction: &Instruction) {
        let [register, block, context, count] = instruction.operands;
        let (block, mut fields) = (FIRST_PROGRAM_BLOCK + block, vec![self.register(context)]);
        fields.extend(self.registers(FIRST_PARAMETER, count));
        let ty = Type::of(instance_tag(block));
        let instance = match self.reader.layout(block).filter(|it| !it.has_destroy && it.slots <= MOST_INLINE_SLOTS) {
            Some(layout) => {
                fields.resize(1 + layout.slots, self.graph.bare(Type::UNASSIGNED));
                self.emit(Op::New(Shape::Instance(block)), &fields, ty)
            }
            None => {
                fields.insert(0, self.graph.constant(Const::Symbol(Symbol::Block(block)), Type::WORD));
                self.primitive(Primitive::NewInstance, &fields, ty)
            }
        };
        self.set_register(register, instance);
    }

    /// `get_member`, `set_member` and `get_parameter`: behind a check if one block has been seen, or else through a
    /// table that the linker makes.
    fn access(&mut self, instruction: &Instruction) {
        let is_store = instruction.opcode == Opcode::SetMember;
        let (function, pc, object) = (self.function(), self.pc(), self.inputs(instruction)[0]);
        let known = self.ty(object).block().map(|block| vec![block]);
        let blocks = known.as_deref().unwrap_or(self.reader.targets(function, pc));
        let only =
            if let &[block] = blocks { self.reader.member(block, function, pc).map(|it| (block, it)) } else { None };
        // The runtime reports a frozen instance.
        let is_fast =
            !(is_store && self.record().took_slow_path()) && (only.is_some() || known.is_none() && !blocks.is_empty());
        let has_slow_path = self.wants_slow_path() && !(is_fast && known.is_some());
        self.choose(usize::from(is_fast) + usize::from(has_slow_path), |this, arm, fallback| match only {
            _ if arm > 0 || !is_fast => this.access_in_runtime(instruction),
            Some((block, member)) => {
                let object = this.check(object, Type::of(instance_tag(block)), fallback);
                this.access_directly(instruction, object, member);
            }
            None => this.access_by_table(instruction, blocks, fallback),
        });
    }

    fn access_directly(&mut self, instruction: &Instruction, object: Val, member: DirectMember) {
        match (member, instruction.destination()) {
            (DirectMember::Slot(slot), Some(register)) => self.load(register, object, slot),
            (DirectMember::Slot(slot), None) => {
                let value = self.source(instruction.operands[1]);
                self.store(object, slot, value);
            }
            (DirectMember::Method(method), _) => {
                let closure = self.bind(self.reader.function_id(method), object);
                self.set_register(instruction.operands[0], closure);
            }
        }
    }

    fn access_by_table(&mut self, instruction: &Instruction, blocks: &[u32], fallback: &mut Fallback) {
        let (function, pc, mut args) = (self.function(), self.pc(), self.inputs(instruction));
        let methods = blocks.iter().filter(|&&block| self.reader.finds_method(block, function, pc)).count();
        let (kind, ty) = match methods {
            _ if instruction.destination().is_none() => (MemberUse::Store, Type::NEVER),
            0 => (MemberUse::Slot, Type::ANY),
            _ if methods == blocks.len() => (MemberUse::Method, Type::FUNCTION),
            _ => (MemberUse::Either, Type::ANY),
        };
        args[0] = self.check(args[0], Type::INSTANCE, fallback);
        let found = self.guarded(Op::Member { function, pc, kind }, &args, ty, fallback);
        if let Some(register) = instruction.destination() {
            let wanted = self.usual_result(&self.frames[self.frames.len() - 1], found, Type::ASSIGNED);
            let found = self.check(found, wanted, fallback);
            self.set_register(register, found);
        }
    }

    fn access_in_runtime(&mut self, instruction: &Instruction) {
        let callable = Const::Symbol(Symbol::Function(self.reader.function_id(self.function())));
        let mut args = vec![self.graph.constant(callable, Type::WORD), self.graph.word(self.pc())];
        args.extend(self.inputs(instruction));
        let primitive =
            if instruction.opcode == Opcode::SetMember { Primitive::SetMember } else { Primitive::GetMember };
        let outcome = self.primitive(primitive, &args, THROWS);
        self.finish_in_runtime(instruction, outcome);
    }

    /// `jump_not_instance` and `jump_not_caught`. The whole program is known, and so are a known class's subclasses.
    fn test_class(&mut self, instruction: &Instruction) {
        let (mut args, is_catch) = (self.inputs(instruction), instruction.opcode == Opcode::JumpNotCaught);
        let (object, form, target) = (args[0], instruction.operands[2], instruction.target().unwrap_or_default());
        let Some(class) =
            self.ty(args[1]).function().filter(|&class| !is_catch || self.reader.is_exception_class(class))
        else {
            args.extend((!is_catch).then(|| self.graph.int(form.into())));
            let outcome =
                self.primitive(if is_catch { Primitive::NotCaught } else { Primitive::NotInstance }, &args, THROWS);
            return self.finish_in_runtime(instruction, outcome);
        };
        let count = self.reader.parameter_count(class);
        if !(is_catch || count == form / 2 || form % 2 == 1 && count > form / 2) {
            return self.jump(target);
        }
        let test = match *self.reader.subclasses(class) {
            [block] if self.may_run(self.pc() + 1) && self.ty(object).overlaps(Type::of(instance_tag(block))) => {
                return self.match_block(object, Type::of(instance_tag(block)), target);
            }
            _ => self.is_instance(object, class),
        };
        self.branch(test, false, target, true);
    }

    /// Jumps unless `object` has the type, which is then known.
    pub(super) fn match_block(&mut self, object: Val, ty: Type, target: u32) {
        if !self.may_run(target) {
            self.check(object, ty, &mut Fallback::Guard);
        } else if !self.ty(object).is_within(ty) {
            let matched = self.attempt(Op::Check(ty), &[object], ty, |this| this.jump(target));
            self.refine(object, matched);
        }
    }

    /// Whether `value` belongs to the class with a run-time id.
    fn is_instance(&mut self, value: Val, class: u32) -> Val {
        match (self.reader.subclasses(class), self.ty(value).block()) {
            (blocks, Some(block)) => self.graph.word(blocks.contains(&block)),
            (&[block], None) => self.is(value, Type::of(instance_tag(block))),
            _ => {
                let table = self.graph.constant(Const::Subclasses(class), Type::WORD);
                self.primitive(Primitive::IsInstance, &[value, table], Type::WORD)
            }
        }
    }

    /// `isa (object, class)` for a known class. Tells whether it was that.
    pub(super) fn is_a(&mut self, instruction: &Instruction, inputs: &[Val]) -> bool {
        let is_plain = !self.has_thrown() && self.record().cases & 1 == 1;
        let Some(class) = self.ty(inputs[1]).function().filter(|_| is_plain) else { return false };
        if self.reader.header(class).is_none_or(|header| header.kind != crate::bytecode::FunctionKind::Class) {
            return false;
        }
        let object = self.check(inputs[0], Type::INSTANCE, &mut Fallback::Guard);
        let test = self.is_instance(object, class);
        let truth = self.primitive(Primitive::AsInt, &[test], Type::INT);
        self.set_register(instruction.operands[0], truth);
        true
    }
}
