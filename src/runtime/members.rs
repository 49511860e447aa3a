//! `instance.name`: what it means, and who may use it.

use super::direct_member::direct_member;
use super::feedback::Target;
use super::image::{Home, LibraryItem};
use super::layout::*;
use super::unbranded::Driver;
use super::{Closure, Instance, Mutator, Result, Thrown, Value};
use crate::bytecode::{FunctionId, FunctionKind, Member, Opcode};
use crate::prelude::{Class, LibraryKind};

/// The most blocks that one member access lists. Any more go in a hash table.
const MOST_LISTED: usize = 64;

/// What a name stands for in one instance.
enum Meaning<'gc> {
    /// A member of the program, in the instance that holds it.
    Member(Instance<'gc>, Member),
    Library(LibraryItem),
}

impl<'gc> Mutator<'gc> {
    /// Whether it is an instance of a class, rather than of a function or a block.
    pub(super) fn is_object(&self, instance: Instance<'gc>) -> bool {
        let function = self.image.function_of_block(instance.block());
        function.is_some_and(|function| self.image.function_kind(function) == FunctionKind::Class)
    }

    /// An object also offers the members of the objects in whose classes its own is declared.
    fn with_enclosing_objects(&self, instance: Instance<'gc>) -> impl Iterator<Item = Instance<'gc>> {
        let outer =
            |&inner: &Instance<'gc>| inner.context().filter(|&outer| self.is_object(inner) && self.is_object(outer));
        std::iter::successors(Some(instance), outer)
    }

    /// `accessor` is the function that asks; without one, only public members are found.
    fn look_up(&mut self, object: Value<'gc>, name: &str, accessor: Option<FunctionId>) -> Result<Meaning<'gc>> {
        let Some(instance) = object.as_instance() else {
            let hint = match crate::syntax::member_hint(name) {
                Some(hint) if object.as_vector().is_some() || object.as_table().is_some() => format!("; {hint}"),
                _ if object.as_table().is_some() => format!("; an entry of a table is written `t[\"{name}\"]`"),
                _ => String::new(),
            };
            let found = super::print::describe(self, object);
            return Err(self.raise(Class::Accessop, format_args!("`.{name}` needs an object, not {found}{hint}")));
        };
        let program = &self.image.program;
        let found = match self.image.home(instance.block()) {
            Home::Class(class) => {
                (class.has_message() && name == "msg").then_some(Meaning::Member(instance, Member::Variable(0)))
            }
            Home::Space(space) => {
                let is_named = |qualified: &str| qualified.split_once('.') == Some((space.name(), name));
                let in_dino = program.library.iter().find(|member| is_named(&member.0));
                let in_dino = in_dino.map(|member| Meaning::Member(self.globals(), member.1));
                in_dino.or_else(|| self.image.find_in_space(space, name).map(Meaning::Library))
            }
            Home::Program(_) => {
                let declared = self.with_enclosing_objects(instance).find_map(|home| {
                    let block = self.image.block(home.block())?;
                    let declared = block.members.iter().rfind(|member| program.names[member.name as usize] == name)?;
                    let is_trusted = || accessor.is_some_and(|accessor| block.trusted.contains(&accessor));
                    Some((Meaning::Member(home, declared.member), declared.public || is_trusted()))
                });
                if let Some((_, false)) = declared {
                    return Err(self.refuse(Class::Accessop, &format!("`{name}` is private in"), object));
                }
                declared.map(|(meaning, _)| meaning)
            }
        };
        found.ok_or_else(|| self.refuse(Class::Accessop, &format!("there is no `{name}` in"), object))
    }

    #[cold]
    pub(super) fn unassigned_slot(&mut self, instance: Instance<'gc>, slot: usize) -> Thrown {
        let name = self.image.block(instance.block()).and_then(|block| block.slots.get(slot));
        let name = name.map_or("msg", |&name| &self.image.program.names[name as usize]).to_owned();
        self.raise(Class::Accessop, format_args!("`{name}` has no value yet"))
    }

    #[inline]
    fn read_slot(&mut self, instance: Instance<'gc>, slot: usize) -> Result<Value<'gc>> {
        let value = instance.slots(self).get(slot).copied().unwrap_or(Value::UNASSIGNED);
        if value.is_unassigned() { Err(self.unassigned_slot(instance, slot)) } else { Ok(value) }
    }

    fn read(&mut self, meaning: Meaning<'gc>) -> Result<Value<'gc>> {
        match meaning {
            Meaning::Member(home, Member::Variable(slot) | Member::Value(slot)) => self.read_slot(home, slot as usize),
            Meaning::Member(context, Member::Function(function)) => {
                let declared = &self.image.program.functions[function as usize];
                if declared.is_abstract {
                    let name = declared.name.clone();
                    return Err(self.raise(Class::Accessvalue, format_args!("`{name}` is declared but not defined")));
                }
                Ok(Closure { function: self.image.function_id(function), context }.into())
            }
            Meaning::Member(_, Member::Extern(variable)) => self.get_extern(variable),
            Meaning::Library(item) => match (self.image.library_value(item), item) {
                (None, LibraryItem::Builtin(variable)) => self.library_variable(variable),
                (value, _) => Ok(value.into()),
            },
        }
    }

    fn write(&mut self, meaning: Meaning<'gc>, name: &str, value: Value<'gc>) -> Result<()> {
        match meaning {
            Meaning::Member(home, Member::Variable(slot)) => home.set_slot(self, slot as usize, value),
            Meaning::Member(_, Member::Extern(variable)) => self.set_extern(variable, value),
            Meaning::Library(LibraryItem::Builtin(variable))
                if self.image.builtins[variable as usize].info.kind == (LibraryKind::Variable { assignable: true }) =>
            {
                self.set_library_variable(variable, value);
                Ok(())
            }
            Meaning::Member(_, Member::Value(_)) => {
                Err(self.raise(Class::Immutable, format_args!("`{name}` is a `val` and cannot be assigned")))
            }
            _ => Err(self.raise(Class::Accessop, format_args!("`{name}` is not a variable that can be assigned"))),
        }
    }

    /// The variables of an instance that have values, in the order of declaration.
    pub fn fields(&self, instance: Instance<'gc>, with_private: bool) -> Vec<(String, Value<'gc>)> {
        let slots = instance.slots(self);
        let mut fields = match self.image.home(instance.block()) {
            Home::Class(class) if class.has_message() => vec![("msg".to_owned(), slots[0])],
            _ => Vec::new(),
        };
        let members = self.image.block(instance.block()).map_or(&[][..], |block| &block.members);
        // Of two with one name, the later counts.
        let mut seen = foldhash::HashSet::default();
        for declared in
            members.iter().rev().filter(|member| seen.insert(member.name) && (member.public || with_private))
        {
            if let Member::Variable(slot) | Member::Value(slot) = declared.member {
                let name = &self.image.program.names[declared.name as usize];
                fields.extend(slots.get(slot as usize).map(|&value| (name.clone(), value)));
            }
        }
        fields.retain(|field| !field.1.is_unassigned());
        fields.reverse();
        fields
    }

    /// A public member, as `object.name` gives it.
    pub fn member(&mut self, object: Value<'gc>, name: &str) -> Result<Value<'gc>> {
        let meaning = self.look_up(object, name, None)?;
        self.read(meaning)
    }

    fn top_level_meaning(&mut self, name: &str) -> Result<Meaning<'gc>> {
        let (globals, program) = (self.globals(), &self.image.program);
        let members = &program.blocks[crate::bytecode::TOP_LEVEL as usize].members;
        let found = members.iter().rfind(|member| program.names[member.name as usize] == name);
        let meaning = found.map(|declared| Meaning::Member(globals, declared.member));
        meaning.ok_or_else(|| self.raise(Class::Accessop, format_args!("`{name}` is not declared")))
    }

    /// What a session has declared at its top level.
    pub fn top_level(&mut self, name: &str) -> Result<Value<'gc>> {
        self.top_level_meaning(name).and_then(|meaning| self.read(meaning))
    }

    pub fn set_top_level(&mut self, name: &str, value: Value<'gc>) -> Result<()> {
        self.top_level_meaning(name).and_then(|meaning| self.write(meaning, name, value))
    }

    /// Assigns a public member, as `object.name = value` does.
    pub fn set_member(&mut self, object: Value<'gc>, name: &str, value: Value<'gc>) -> Result<()> {
        let meaning = self.look_up(object, name, None)?;
        self.write(meaning, name, value)
    }
}

impl Driver {
    /// Runs the `get_member`, `set_member` or `get_parameter` at `pc`, and keeps in its cache what it finds.
    #[inline]
    pub(super) fn access(
        &mut self,
        function: FunctionId,
        pc: u32,
        object: Value<'static>,
        stored: Value<'static>,
    ) -> Result<Value<'static>> {
        let block = (object.tag >> 32) as u32;
        let known = self.image.targets(function, pc).iter().find(|target| target.id == block);
        let known = known.map(|it| it.meaning).or_else(|| self.image.more_members.get(&(function, pc, block)).copied());
        let (Some(meaning), Some(instance)) = (known, object.as_instance()) else {
            return self.access_afresh(function, pc, object, stored);
        };
        let code = &mut self.image.code_mut(function)[pc as usize];
        if code.opcode == Opcode::GetParameter as u8 {
            code.operands[3] = block as i32;
        } else {
            (code.operands[2], code.operands[3]) = (block as i32, meaning);
        }
        let result = if code.opcode == Opcode::SetMember as u8 {
            instance.set_slot(self, meaning as usize, stored).map(Value::from)
        } else if meaning < 0 {
            Ok(Closure { function: !meaning as u32, context: instance }.into())
        } else {
            self.read_slot(instance, meaning as usize)
        };
        let code = &mut self.image.code_mut(function)[pc as usize];
        match result {
            Ok(value) => code.results |= 1 << (value.tag & 15),
            Err(Thrown) => code.seen |= SEEN_SLOW,
        }
        result
    }

    #[inline(never)]
    fn access_afresh(
        &mut self,
        function: FunctionId,
        pc: u32,
        object: Value<'static>,
        stored: Value<'static>,
    ) -> Result<Value<'static>> {
        let instruction = self.image.program.functions[function as usize].code[pc as usize];
        let is_store = instruction.opcode == Opcode::SetMember;
        let was_slow = self.image.record(function, pc).took_slow_path();
        self.image.code_mut(function)[pc as usize].seen |= SEEN_SLOW;
        let (name, meaning) = if instruction.opcode == Opcode::GetParameter {
            let slot = instruction.operands[2];
            let instance = object.as_instance().filter(|instance| (slot as usize) < instance.slots(self).len());
            let missing = || format!("the pattern needs a parameter {} of", slot + 1);
            let instance = instance.ok_or_else(|| self.refuse(Class::Patternmatch, &missing(), object))?;
            (String::new(), Meaning::Member(instance, Member::Variable(slot)))
        } else {
            let name = self.image.program.names[instruction.operands[2] as usize].clone();
            let meaning = self.look_up(object, &name, Some(function))?;
            (name, meaning)
        };
        let direct = direct_member(&self.image.program, (object.tag >> 32) as u32, function, pc);
        let cached = direct.map(|member| member.meaning(self.image.function_id(0)));
        match cached {
            Some(meaning) if self.image.targets(function, pc).len() >= MOST_LISTED => {
                self.image.more_members.insert((function, pc, (object.tag >> 32) as u32), meaning);
                self.access(function, pc, object, stored)
            }
            Some(meaning) => {
                self.image.code_mut(function)[pc as usize].seen = if was_slow { SEEN_SLOW } else { 0 };
                self.image.add_target(function, pc, Target { id: (object.tag >> 32) as u32, meaning });
                self.access(function, pc, object, stored)
            }
            None if is_store => self.write(meaning, &name, stored).map(Value::from),
            None => self.read(meaning),
        }
    }
}
