//! Entering and leaving scopes.

use super::code::Variables;
use super::linker::Assurance;
use super::{Enclosure, Lowerer, Operand};
use crate::bytecode::{CONTEXT_REGISTER, Opcode, Variable};
use crate::resolve::{DeclId, Place, ScopeId, ScopeKind};
use crate::syntax::Pos;
use crate::syntax::ast::Block;

impl<'a> Lowerer<'_, 'a> {
    /// Gives a register of its own to `scope` and to each block in it, if that has instances.
    pub(super) fn reserve_scope_registers(&mut self, scope: ScopeId) {
        let model = self.model;
        if model[scope].has_instance {
            let register = self.code.reserve();
            self.scope_registers.insert(scope, register);
        }
        model[scope].blocks.iter().for_each(|&block| self.reserve_scope_registers(block));
    }

    /// Gives registers to the variables of a scope, and empties those that may be read before they are written.
    pub(super) fn allocate_variables(&mut self, scope: ScopeId, [pos, end]: [Pos; 2]) {
        let (model, first) = (self.model, self.code.variables.len());
        self.enclosures.extend(model.has_destroy.then_some(Enclosure::Holding(scope)));
        let is_body = model[scope].kind == ScopeKind::Body;
        for &decl in model[scope].decls.iter().filter(|&&decl| model[decl].place == Place::Register) {
            if is_body && self.func.parameters.binary_search(&decl).is_ok() {
                let register = self.linker.home(decl).register;
                self.name_register(register, decl);
                continue;
            }
            let register = self.code.reserve();
            self.name_register(register, decl);
            let assurance = match self.code.tracked {
                _ if model[decl].is_initialized => Assurance::Always,
                bit if bit < Variables::BITS => {
                    self.code.tracked += 1;
                    self.code.assigned &= !(1 << bit);
                    Assurance::Tracked(bit as u8)
                }
                _ => Assurance::Never,
            };
            let home = self.linker.home(decl);
            (home.register, home.assurance) = (register, assurance);
            // An early way out keeps all the variables alive, even those not yet declared.
            if assurance != Assurance::Always || model.has_destroy {
                self.emit(Opcode::Unassign, [register], pos);
            }
        }
        if self.code.variables.len() > first {
            let [end, start] = [end, pos].map(|pos| self.linker.position(pos));
            self.code.variables[first..].iter_mut().for_each(|variable| variable.scope = [start, end]);
        }
    }

    fn name_register(&mut self, register: u32, decl: DeclId) {
        let name = self.linker.workspace.names.shared_text(self.model[decl].name);
        self.code.variables.push(Variable { name, register, scope: Default::default() });
    }

    /// Lowers a block, whose code starts with what `prologue` emits inside its scope.
    pub(super) fn block(&mut self, block: &'a Block<'a>, pos: Pos, prologue: impl FnOnce(&mut Self)) {
        let scope = self.marked_scope(&block.mark);
        let outside = (self.scope, self.code.top, self.code.tracked);
        let depth = self.enclosures.len();
        if let Some(&instance) = self.scope_registers.get(&scope) {
            let around = self.model.instance_around(self.scope).and_then(|around| self.scope_registers.get(&around));
            let context = around.copied().unwrap_or(CONTEXT_REGISTER);
            let number = self.linker.block(scope);
            self.emit(Opcode::NewInstance, [instance, number, context, 0], pos);
        }
        self.scope = scope;
        self.allocate_variables(scope, [pos, block.end]);
        prologue(self);
        self.statements(block.statements);
        self.leave_enclosures(depth, block.end);
        self.enclosures.truncate(depth);
        (self.scope, self.code.top, self.code.tracked) = outside;
    }

    /// Emits what a jump needs to leave all but the outermost `depth` enclosures.
    pub(super) fn leave_enclosures(&mut self, depth: usize, pos: Pos) {
        for index in (depth..self.enclosures.len()).rev() {
            match self.enclosures[index] {
                Enclosure::Critical => self.emit(Opcode::EndSync, [], pos),
                Enclosure::Holding(scope) => self.keep_alive(scope, pos),
                Enclosure::Breakable { .. } | Enclosure::Guarded | Enclosure::Cleaned(_) => {}
            }
        }
    }

    /// Keeps what the open scopes hold alive up to here, on a path that does not reach their ends.
    pub(super) fn keep_scopes_alive(&mut self, pos: Pos) {
        for index in 0..self.enclosures.len() {
            if let Enclosure::Holding(scope) = self.enclosures[index] {
                self.keep_alive(scope, pos);
            }
        }
    }

    fn keep_alive(&mut self, scope: ScopeId, pos: Pos) {
        let model = self.model;
        let variables = model[scope].decls.iter().filter(|&&decl| model[decl].place == Place::Register);
        let mut registers: Vec<_> = variables.map(|&decl| self.linker.home(decl).register).collect();
        registers.extend(self.scope_registers.get(&scope));
        for register in registers {
            self.emit(Opcode::KeepAlive, [Operand::register(register).0], pos);
        }
    }

    /// The scope register and the hops that lead to the instance of `scope`, if this code is inside it.
    pub(super) fn path_to(&self, scope: ScopeId) -> Option<[u32; 2]> {
        if let Some(&register) = self.scope_registers.get(&scope) {
            return Some([register, 0]);
        }
        let mut contexts = self.model.enclosing(self.func.parent).filter(|&around| self.model[around].has_instance);
        contexts.position(|around| around == scope).map(|hops| [CONTEXT_REGISTER, hops as u32])
    }
}
