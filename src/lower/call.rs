//! Calls of functions, builtins and externs.

use super::expression::Usage;
use super::{Lowerer, Operand};
use crate::bytecode::{Constant, MAX_PARAMETERS, Opcode};
use crate::prelude::{Class, LibraryKind, LibraryName, Signature, Space};
use crate::resolve::{DeclId, DeclKind, Definition, FuncId, Place, ScopeKind};
use crate::syntax::Pos;
use crate::syntax::ast::{Call, Expr, ExprKind, FunctionKind};

/// What becomes of a call's result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    /// It must have one, which goes to this register.
    Into(u32),
    /// If it has one, that goes to the first free register.
    Optional,
    /// Like `Optional`, but the call may replace the frame and never come back.
    Tail,
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn call_into(&mut self, call: &'a Call<'a>, dst: u32, pos: Pos) {
        self.call(call, Outcome::Into(dst), pos);
    }

    /// Leaves the first free register unassigned if the callee gives no result.
    pub(super) fn call_for_any_result(&mut self, call: &'a Call<'a>, pos: Pos, can_replace_frame: bool) {
        self.call(call, if can_replace_frame { Outcome::Tail } else { Outcome::Optional }, pos);
    }

    /// A call whose result is not wanted. That of `inspect` is written out, since it has no other use.
    pub(super) fn call_statement(&mut self, call: &'a Call<'a>, pos: Pos) {
        self.call(call, Outcome::Optional, pos);
        if self.is_builtin(&call.callee, "inspect") {
            let (putln, text) = (self.linker.library_name(Space::Io, "putln"), self.code.reserve());
            self.emit(Opcode::CallBuiltin, [text, putln, text, 1], pos);
            self.code.top = text;
        }
    }

    fn call(&mut self, call: &'a Call<'a>, outcome: Outcome, pos: Pos) {
        let (top, count) = (self.code.top, call.arguments.len());
        self.linker.check_limit(count, MAX_PARAMETERS, "arguments", pos);
        let decl = self.named(call.callee.bare());
        let func = decl.and_then(|decl| self.model[decl].func());
        if let Some((builtin, signature)) = decl.and_then(|decl| self.builtin_for(decl, count)) {
            if builtin.name == "assert" && self.assert_comparison(call.arguments, pos) {
                self.require_result(top, outcome, pos);
            } else {
                self.call_builtin(builtin, signature, call.arguments, outcome, pos);
            }
        } else if let Some(Definition::Extern(item)) = func.map(|func| self.model[func].definition) {
            let index = self.linker.external(item);
            call.arguments.iter().for_each(|argument| self.push(argument, Usage::Kept));
            self.emit(Opcode::CallExtern, [top, index, top, count as u32], pos);
            self.require_result(top, outcome, pos);
        } else {
            self.call_function(call, decl.zip(func), outcome, pos);
        }
        self.code.top = top;
    }

    fn builtin_for(&self, decl: DeclId, count: usize) -> Option<(&'a LibraryName, Signature)> {
        let decl = &self.model[decl];
        let builtin = if let DeclKind::Builtin(builtin) = decl.kind { builtin } else { decl.overloads? };
        let LibraryKind::Function(signature) = builtin.kind else { return None };
        (decl.overloads.is_none() || (signature.least..=signature.most).contains(&count))
            .then_some((builtin, signature))
    }

    fn call_builtin(
        &mut self,
        builtin: &LibraryName,
        signature: Signature,
        arguments: &'a [Expr<'a>],
        outcome: Outcome,
        pos: Pos,
    ) {
        let top = self.code.top;
        let dst = match outcome {
            Outcome::Into(dst) if signature.gives_result => dst,
            _ => top,
        };
        let usage = if signature.keeps_arguments { Usage::Kept } else { Usage::Read };
        let name = self.linker.library_name(builtin.space, builtin.name);
        let element =
            arguments.first().filter(|_| builtin.name == "ins").and_then(|vector| self.parts_of(vector).read());
        let checked = |lowerer: &mut Self, item: &'a Expr<'a>| {
            let (value, demand) =
                (lowerer.operand(item, usage).0, lowerer.unless_proved(element, || lowerer.types.of(item)));
            lowerer.checked(value, demand, item.pos)
        };
        match (self.linker.instruction_for(name, arguments.len()), arguments) {
            (Some(opcode), [only]) => {
                let (only, _) = self.operand(only, usage);
                self.emit(opcode, [dst, only.0], pos);
            }
            (Some(opcode), [first, second]) => {
                let (first, second) = (self.operand(first, usage).0, checked(self, second));
                self.emit(opcode, [dst, first.0, second.0], pos);
            }
            (Some(opcode), [first, second, third]) => {
                let (first, second, third) =
                    (self.operand(first, usage).0, checked(self, second), self.operand(third, usage).0);
                self.emit(opcode, [dst, first.0, second.0, third.0], pos);
            }
            _ => {
                let shows_anything = builtin.name.contains("print");
                for argument in arguments {
                    match argument.kind {
                        // The `print` functions show a missing result as `undef`.
                        ExprKind::Call(call) if shows_anything => {
                            self.call_for_any_result(call, argument.pos, false);
                            self.code.reserve();
                        }
                        _ => self.push(argument, usage),
                    }
                }
                self.emit(Opcode::CallBuiltin, [dst, name, top, arguments.len() as u32], pos);
            }
        }
        if signature.suspends {
            // What its safepoint throws is thrown at the next instruction, which must be under the same handlers.
            let nil = self.code.constant(Constant::Nil);
            self.emit(Opcode::KeepAlive, [nil.0], pos);
        }
        if !signature.gives_result {
            self.require_result(dst, outcome, pos);
        }
    }

    /// Moves a result that may be missing from the register `result` to where it is wanted.
    fn require_result(&mut self, result: u32, outcome: Outcome, pos: Pos) {
        if let Outcome::Into(dst) = outcome {
            let no_name = self.code.text("");
            self.emit(Opcode::CheckAssigned, [Operand::register(result).0, no_name.0], pos);
            self.copy(dst, Operand::register(result), pos);
        }
    }

    fn call_function(&mut self, call: &'a Call<'a>, known: Option<(DeclId, FuncId)>, outcome: Outcome, pos: Pos) {
        let model = self.model;
        let (window, count) = (self.code.top, call.arguments.len() as u32);
        let known = known.filter(|&(decl, _)| model[decl].place == Place::Nowhere);
        let callee = match known {
            Some((decl, func)) if model[func].is_abstract() && model[func].kind == FunctionKind::Fun => {
                let message = format!("`{}` is declared but never defined", self.linker.text_of(decl));
                return self.raise(Class::Abstrcall, &message, pos);
            }
            Some((_, func)) if self.deserves_copy(func) => {
                self.code.constant(Constant::Function(self.linker.function_copy(func)))
            }
            _ => self.value(&call.callee),
        };
        // The callee waits in the two registers at the start of the window.
        self.code.top = window;
        self.code.reserve();
        self.code.reserve();
        call.arguments.iter().for_each(|argument| self.push_passed(argument));
        let enters_library = known.is_some_and(|(_, func)| model[func].in_library) && !self.func.in_library;
        let calls_back = self.func.in_library && self.register_of(&call.callee).is_some();
        let is_function = known.is_none_or(|(_, func)| model[func].kind == FunctionKind::Fun);
        let may_be_tail = !enters_library
            && (outcome == Outcome::Tail || outcome == Outcome::Optional && is_function && self.can_replace_frame());
        let done = (may_be_tail && self.is_debugged()).then(|| self.call_unless_deep([callee.0, window, count], pos));
        match outcome {
            // In library code, a callback that gives no result gives nil.
            Outcome::Into(dst) if calls_back => {
                let (given, nil) = (self.code.label(), self.code.constant(Constant::Nil));
                self.emit(Opcode::CallLax, [dst, callee.0, window, count], pos);
                self.emit_jump(Opcode::JumpAssigned, [Operand::register(dst).0], given, pos);
                self.copy(dst, nil, pos);
                self.code.bind(given);
            }
            Outcome::Into(dst) => {
                self.emit(Opcode::Call, [dst, callee.0, window, count], pos);
                self.probe_return(dst, pos);
            }
            Outcome::Tail if may_be_tail => self.emit(Opcode::TailCall, [callee.0, window, count], pos),
            _ if may_be_tail => {
                self.code.allow_tail_call();
                self.emit(Opcode::CallLax, [window, callee.0, window, count], pos);
            }
            _ => {
                self.emit(Opcode::CallLax, [window, callee.0, window, count], pos);
                self.probe_return(window, pos);
            }
        }
        done.into_iter().for_each(|done| self.code.bind(done));
    }

    /// Whether this call gets its own copy of a library function, and so its own type feedback.
    fn deserves_copy(&self, func: FuncId) -> bool {
        let callee = &self.model[func];
        let is_in_space = self.model[callee.parent].kind == ScopeKind::Top
            && self.model.library_scopes.iter().any(|library| library.1 == callee.parent);
        let is_plain = |body| self.is_without_instances(body);
        is_in_space && !self.func.in_library && callee.kind == FunctionKind::Fun && callee.body.is_some_and(is_plain)
    }

    fn is_without_instances(&self, scope: crate::resolve::ScopeId) -> bool {
        let scope = &self.model[scope];
        !scope.has_instance
            && scope.funcs.is_empty()
            && scope.blocks.iter().all(|&block| self.is_without_instances(block))
    }
}
