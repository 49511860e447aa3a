//! Reading and writing what a name stands for.

use super::annotation::Demand;
use super::linker::Assurance;
use super::{Lowerer, Operand};
use crate::bytecode::{Constant, Opcode};
use crate::prelude::{Class, LibraryKind};
use crate::resolve::{DeclId, DeclKind, FuncId, Place, ScopeId};
use crate::syntax::Pos;
use crate::syntax::ast::{Expr, ExprKind};

impl<'a> Lowerer<'_, 'a> {
    /// The declaration that a name, or a member of an `obj` or a space, stands for.
    #[inline]
    pub(super) fn named(&self, expr: &Expr) -> Option<DeclId> {
        match expr.kind {
            ExprKind::Name(_) => Some(self.decl(&expr.mark)),
            ExprKind::Member(..) if expr.mark.get() != DeclId::NONE.0 => Some(self.decl(&expr.mark)),
            _ => None,
        }
    }

    /// The register of this function that holds the declaration's value.
    #[inline]
    pub(super) fn register(&mut self, decl: DeclId) -> Option<u32> {
        let register = self.linker.home(decl).register;
        let is_own = || self.model[self.model[decl].scope].func == self.id;
        (register != 0 && (self.model[decl].place == Place::Register || is_own())).then_some(register)
    }

    pub(super) fn register_of(&mut self, expr: &Expr) -> Option<u32> {
        self.named(expr).and_then(|decl| self.register(decl))
    }

    /// The declaration as an operand, if it takes no register to get at it.
    #[inline]
    pub(super) fn direct(&mut self, decl: DeclId, pos: Pos) -> Option<Operand> {
        let Some(register) = self.register(decl) else { return self.constant_value(decl) };
        match self.linker.home(decl).assurance {
            Assurance::Always => {}
            Assurance::Tracked(bit) if self.code.assigned >> bit & 1 == 1 => {}
            _ => self.check_variable(decl, register, pos),
        }
        Some(Operand::register(register))
    }

    #[cold]
    fn check_variable(&mut self, decl: DeclId, register: u32, pos: Pos) {
        let name = self.code.text(self.linker.text_of(decl));
        self.emit(Opcode::CheckAssigned, [Operand::register(register).0, name.0], pos);
        self.note_assigned(decl);
    }

    #[inline]
    pub(super) fn note_assigned(&mut self, decl: DeclId) {
        if let Assurance::Tracked(bit) = self.linker.home(decl).assurance {
            self.code.assigned |= 1 << bit;
        }
    }

    fn constant_value(&mut self, decl: DeclId) -> Option<Operand> {
        let entry = &self.model[decl];
        let constant = match (entry.place, entry.kind) {
            _ if self.model.truth(decl).is_some() => Constant::Bool(self.model.truth(decl)?),
            (Place::Literal, _) => return self.literal(entry.literal?),
            (Place::Nowhere, DeclKind::Function(func)) if !self.model[func].is_abstract() => {
                return self.top_level_function(func);
            }
            (_, DeclKind::Builtin(builtin)) if matches!(builtin.kind, LibraryKind::Function(_)) => {
                Constant::Library(self.linker.library_name(builtin.space, builtin.name))
            }
            (_, DeclKind::LibraryClass(class)) => Constant::Library(self.linker.class_name(class)),
            (_, DeclKind::Space(space)) => Constant::Library(self.linker.name(space.name())),
            _ => return None,
        };
        Some(self.code.constant(constant))
    }

    /// A function as a constant, if its context is the top level.
    pub(super) fn top_level_function(&mut self, func: FuncId) -> Option<Operand> {
        let is_top_level = self.model.instance_around(self.model[func].parent).is_none();
        is_top_level.then(|| self.code.constant(Constant::Function(self.linker.function(func))))
    }

    /// Binds a function to its context. Fails if that is the instance of an `obj` that this code is outside of.
    pub(super) fn closure_into(&mut self, func: FuncId, dst: u32, pos: Pos) -> bool {
        if let Some(function) = self.top_level_function(func) {
            self.copy(dst, function, pos);
            return true;
        }
        let path = self.model.instance_around(self.model[func].parent).and_then(|context| self.path_to(context));
        let Some([register, hops]) = path else { return false };
        let function = self.linker.function(func);
        self.emit(Opcode::Closure, [dst, function, register, hops], pos);
        true
    }

    pub(super) fn load_into(&mut self, decl: DeclId, dst: u32, pos: Pos) {
        if let Some(operand) = self.direct(decl, pos) {
            return self.copy(dst, operand, pos);
        }
        let entry = &self.model[decl];
        match (entry.place, entry.kind) {
            (Place::Global, _) => {
                let slot = self.linker.slot(decl);
                self.emit(Opcode::GetGlobal, [dst, slot], pos);
            }
            (_, DeclKind::Function(func)) if self.model[func].is_abstract() => {
                let message = format!("`{}` is declared but never defined", self.linker.text_of(decl));
                self.raise(Class::Accessvalue, &message, pos);
            }
            (_, DeclKind::Function(func)) => {
                if !self.closure_into(func, dst, pos) {
                    self.member_into(decl, dst, pos);
                }
            }
            (_, DeclKind::ExternVariable(item)) => {
                let index = self.linker.external(item);
                self.emit(Opcode::GetExtern, [dst, index], pos);
            }
            (_, DeclKind::Builtin(builtin)) => {
                let name = self.linker.library_name(builtin.space, builtin.name);
                self.emit(Opcode::GetLibrary, [dst, name], pos);
            }
            _ => match self.path_to(entry.scope) {
                Some([register, hops]) => {
                    let slot = self.linker.slot(decl);
                    self.emit(Opcode::GetSlot, [dst, register, hops, slot], pos);
                }
                None => self.member_into(decl, dst, pos),
            },
        }
    }

    fn member_into(&mut self, decl: DeclId, dst: u32, pos: Pos) {
        let (object, name) = (self.object_of(self.model[decl].scope, pos), self.linker.name_of(decl));
        self.emit(Opcode::GetMember, [dst, object.0, name], pos);
    }

    /// The `obj` whose body is `scope`, in the first free register if it needs one.
    fn object_of(&mut self, scope: ScopeId, pos: Pos) -> Operand {
        let Some(object) = self.model[scope].object else { return self.code.constant(Constant::Nil) };
        self.direct(object, pos).unwrap_or_else(|| {
            self.load_into(object, self.code.top, pos);
            Operand::register(self.code.top)
        })
    }

    /// Writes `src`, which must not be in a free register.
    #[inline]
    pub(super) fn store(&mut self, decl: DeclId, src: Operand, pos: Pos) {
        let (top, src) = (self.code.top, self.checked(src, self.demand_of(decl), pos));
        self.store_unchecked(decl, src, pos);
        self.code.top = top;
    }

    pub(super) fn store_unchecked(&mut self, decl: DeclId, src: Operand, pos: Pos) {
        let entry = &self.model[decl];
        match (entry.place, entry.kind) {
            (Place::Register, _) => {
                let register = self.linker.home(decl).register;
                self.copy(register, src, pos);
                self.note_assigned(decl);
            }
            (Place::Global, _) => {
                let slot = self.linker.slot(decl);
                self.emit(Opcode::SetGlobal, [slot, src.0], pos);
            }
            (Place::Slot, _) => match self.path_to(entry.scope) {
                Some([register, hops]) => {
                    let slot = self.linker.slot(decl);
                    self.emit(Opcode::SetSlot, [register, hops, slot, src.0], pos);
                }
                None => {
                    let (object, name) = (self.object_of(entry.scope, pos), self.linker.name_of(decl));
                    self.emit(Opcode::SetMember, [object.0, src.0, name], pos);
                }
            },
            (_, DeclKind::ExternVariable(item)) => {
                let index = self.linker.external(item);
                self.emit(Opcode::SetExtern, [index, src.0], pos);
            }
            (_, DeclKind::Builtin(builtin)) => {
                let name = self.linker.library_name(builtin.space, builtin.name);
                self.emit(Opcode::SetLibrary, [name, src.0], pos);
            }
            _ => {}
        }
    }

    /// Sets a variable to what `produce` leaves in the register that it is given.
    #[inline]
    pub(super) fn store_with(&mut self, decl: DeclId, pos: Pos, produce: impl FnOnce(&mut Self, u32)) {
        self.store_produced(decl, self.demand_of(decl), pos, produce);
    }

    /// The same, where only `demand` has to be checked.
    #[inline]
    pub(super) fn store_produced(
        &mut self,
        decl: DeclId,
        demand: Demand<'a>,
        pos: Pos,
        produce: impl FnOnce(&mut Self, u32),
    ) {
        if self.model[decl].place == Place::Register {
            let register = self.linker.home(decl).register;
            self.produce_checked(register, demand, pos, produce);
            self.note_assigned(decl);
        } else {
            self.produce_checked(self.code.top, demand, pos, produce);
            let value = self.code.reserve();
            self.store_unchecked(decl, Operand::register(value), pos);
            self.code.top = value;
        }
    }

    #[inline]
    pub(super) fn assign_variable(&mut self, decl: DeclId, value: &'a Expr<'a>, pos: Pos) {
        let demand = self.unless_proved(self.demand_of(decl), || self.types.of(value));
        match self.model[decl].place {
            Place::Literal => {}
            Place::Register => {
                self.store_produced(decl, demand, pos, |lowerer, register| lowerer.value_into(value, register))
            }
            _ => {
                let (top, value) = (self.code.top, self.value(value));
                let value = self.checked(value, demand, pos);
                self.store_unchecked(decl, value, pos);
                self.code.top = top;
            }
        }
    }

    pub(super) fn raise(&mut self, class: Class, message: &str, pos: Pos) {
        let (class, message) = (self.linker.class_name(class), self.code.text(message));
        self.emit(Opcode::Raise, [class, message.0], pos);
    }
}
