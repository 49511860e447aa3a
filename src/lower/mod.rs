//! Tree to register bytecode, and the [`Compiler`] that drives the whole front end.

mod analysis;
mod annotation;
mod assertion;
mod assignment;
mod bindings;
mod block;
mod branch;
mod call;
mod code;
mod compiler;
mod exception;
mod expression;
mod externs;
mod function;
mod interpolation;
mod iteration;
mod linker;
mod module;
mod pattern;
mod position;
mod probe;
mod returned_slice;
mod statement;
mod variable;

pub use analysis::{Analysis, top_level_functions};
pub use bindings::{Binding, Role, ValueSource};
pub use compiler::{Compiler, Options};
pub use probe::{Probes, Site, SiteKind};

use self::code::{Code, Label};
use self::exception::Cleanup;
use self::linker::Linker;
use crate::bytecode::{Opcode, Source};
use crate::resolve::{DeclId, Func, FuncId, InlayId, Model, ScopeId};
use crate::syntax::Pos;
use crate::syntax::ast::Mark;
use crate::types::Types;

/// Lowers one function.
struct Lowerer<'l, 'a> {
    model: &'a Model<'a>,
    types: &'a Types<'a>,
    linker: &'l mut Linker<'a>,
    id: FuncId,
    func: &'a Func<'a>,
    code: Code,
    scope: ScopeId,
    /// The register of each of the function's scopes that has instances.
    scope_registers: foldhash::HashMap<ScopeId, u32>,
    /// What a jump out of the current statement would pass, innermost last.
    enclosures: Vec<Enclosure>,
    /// Where a `!pure` function stores its result: the register for it, and the code.
    memo: Option<(u32, Label)>,
    /// The end of the innermost `try (…)`, and how many enclosures lie around it.
    try_operator_end: Option<(Label, usize)>,
    /// This code is in a `finally` that is lowered twice.
    is_duplicated: bool,
}

enum Enclosure {
    /// A loop or a match.
    Breakable { exit: Label, next: Label },
    /// Code with an exception handler.
    Guarded,
    /// Code that a `finally` follows.
    Cleaned(Cleanup),
    /// The body of a `wait`.
    Critical,
    /// A scope of a program that has a `destroy`. Its instance and its variables must live to its end.
    Holding(ScopeId),
}

/// An operand.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Operand(u32);

impl Operand {
    #[inline]
    fn register(register: u32) -> Self {
        Self(Source::Register(register).encode())
    }
}

impl Lowerer<'_, '_> {
    #[inline]
    fn emit<const N: usize>(&mut self, opcode: Opcode, operands: [u32; N], pos: Pos) {
        let position = self.linker.position(pos);
        self.code.emit(opcode, operands, position);
    }

    /// Emits an instruction whose last operand is `target`.
    fn emit_jump<const N: usize>(&mut self, opcode: Opcode, operands: [u32; N], target: Label, pos: Pos) {
        let position = self.linker.position(pos);
        self.code.emit_jump(opcode, operands, target, position);
    }

    fn jump(&mut self, target: Label, pos: Pos) {
        self.emit_jump(Opcode::Jump, [], target, pos);
    }

    #[inline]
    fn copy(&mut self, dst: u32, src: Operand, pos: Pos) {
        if src != Operand::register(dst) {
            self.emit(Opcode::Move, [dst, src.0], pos);
        }
    }

    /// Follows an id from the tree through the `use` clauses that copied this function.
    #[inline]
    fn through_inlays<T: Copy>(&self, id: T, step: impl Fn(InlayId, T) -> Option<T>) -> T {
        self.func.inlays.iter().fold(id, |id, &inlay| step(inlay, id).unwrap_or(id))
    }

    #[inline]
    fn decl(&self, mark: &Mark) -> DeclId {
        self.through_inlays(DeclId(mark.get()), |inlay, id| self.model[inlay].decls.get(&id).copied())
    }

    fn marked_scope(&self, mark: &Mark) -> ScopeId {
        self.through_inlays(ScopeId(mark.get()), |inlay, id| self.model[inlay].scopes.get(&id).copied())
    }

    fn marked_func(&self, mark: &Mark) -> FuncId {
        self.through_inlays(FuncId(mark.get()), |inlay, id| self.model[inlay].funcs.get(&id).copied())
    }
}
