//! Whole functions: their frames, parameters and returns.

use super::annotation::Subject;
use super::code::Code;
use super::exception::Exit;
use super::linker::Linker;
use super::{Enclosure, Lowerer, Operand};
use crate::bytecode::{
    self, CONTEXT_REGISTER, Constant, FIRST_PARAMETER, Function, FunctionId, MAX_PARAMETERS, MAX_REGISTERS, Opcode,
};
use crate::prelude::Class;
use crate::resolve::{Base, DeclId, Definition, FuncId, Place, ScopeId};
use crate::syntax::ast::{self, Block, Expr, ExprKind, FunctionKind, Hint, Stmt, StmtKind};
use crate::syntax::externs::Extern;
use crate::syntax::{Pos, SourceFile};

/// The top-level code. The model's functions from `first_func` on are new in it.
pub(super) fn lower_main<'a>(
    linker: &mut Linker<'a>,
    library_code: &[(ScopeId, &'a [Stmt<'a>])],
    module_flags: &[DeclId],
    statements: &'a [Stmt<'a>],
    file: &SourceFile,
    first_func: usize,
) -> Function {
    let model = linker.model;
    let is_interactive = linker.workspace.options.interactive;
    let end = Pos(file.start.0 + file.text.trim_end().len().saturating_sub(1) as u32);
    let header =
        Function { kind: bytecode::FunctionKind::Main, position: linker.position(file.start), ..Function::default() };
    let mut lowerer = Lowerer::new(linker, FuncId::MAIN, ScopeId::TOP);
    lowerer.code.expect(statements.len() + 8);

    // Of the blocks directly in the top level, only those of this input are in its frame.
    let first_block = lowerer.linker.begin_top_level_blocks();
    let library_blocks = library_code.iter().flat_map(|library| &model[library.0].blocks);
    for &block in library_blocks.chain(&model[ScopeId::TOP].blocks[first_block..]) {
        lowerer.reserve_scope_registers(block);
    }
    lowerer.clear_module_flags(module_flags, file.start);
    for &(scope, statements) in library_code {
        lowerer.scope = scope;
        lowerer.statements(statements);
    }
    lowerer.scope = ScopeId::TOP;
    if is_interactive {
        lowerer.store_top_level_functions(FuncId(first_func as u32), file.start);
        lowerer.statements_with_result(statements, end);
    } else {
        lowerer.allocate_variables(ScopeId::TOP, [file.start, end]);
        if lowerer.linker.workspace.options.gives_result {
            lowerer.statements_with_result(statements, end);
        } else {
            lowerer.statements(statements);
            lowerer.return_nothing(end);
        }
    }
    lowerer.finish(header, file.start)
}

pub(super) fn lower_function(linker: &mut Linker, id: FuncId, number: FunctionId) -> Function {
    let (model, func) = (linker.model, &linker.model[id]);
    let bases = func.bases.iter().map(|&base| match base {
        Base::Func(base) => bytecode::Base::Function(linker.function(base)),
        Base::Library(class) => bytecode::Base::Library(linker.class_name(class)),
    });
    let header = Function {
        bases: bases.collect(),
        name: func.name.map_or("", |name| linker.workspace.names.text(name)).to_owned(),
        kind: match func.kind {
            // An `obj` that is only a name space makes no instance.
            FunctionKind::Class if func.body.is_some_and(|body| !model[body].has_instance) => Default::default(),
            FunctionKind::Class => bytecode::FunctionKind::Class,
            FunctionKind::Fiber => bytecode::FunctionKind::Fiber,
            FunctionKind::Fun => bytecode::FunctionKind::Function,
        },
        in_library: func.in_library,
        context: linker.block_around(func.parent),
        ..Function::default()
    };
    match (func.definition, func.body) {
        (Definition::Source(source @ ast::Function { body: Some(body), .. }), Some(scope)) => {
            Lowerer::new(linker, id, scope).function(header, source, body, number)
        }
        (Definition::Extern(item), _) => Lowerer::new(linker, id, func.parent).extern_wrapper(header, item),
        _ => {
            let position = func.source().map(|source| linker.position(source.pos)).unwrap_or_default();
            Function { is_abstract: true, registers: FIRST_PARAMETER, position, ..header }
        }
    }
}

impl<'l, 'a> Lowerer<'l, 'a> {
    fn new(linker: &'l mut Linker<'a>, id: FuncId, scope: ScopeId) -> Self {
        let (model, code, scope_registers) = (linker.model, Code::new(), Default::default());
        Self {
            model,
            types: linker.types,
            linker,
            id,
            func: &model[id],
            code,
            scope,
            scope_registers,
            enclosures: Vec::new(),
            memo: None,
            try_operator_end: None,
            is_duplicated: false,
        }
    }

    fn finish(self, header: Function, pos: Pos) -> Function {
        let mut registers: Vec<_> =
            self.scope_registers.into_iter().map(|(scope, register)| (register, scope)).collect();
        registers.sort_unstable();
        let scopes = registers.into_iter().map(|(register, scope)| (register, self.linker.block(scope))).collect();
        let function = self.code.finish(Function { scopes, ..header });
        self.linker.check_limit(function.registers as usize, MAX_REGISTERS, "values at once in this function", pos);
        function
    }

    fn extern_wrapper(mut self, header: Function, item: &Extern) -> Function {
        let (pos, index, arguments) = (item.name.pos, self.linker.external(item), self.code.reserve());
        self.emit(Opcode::ApplyExtern, [self.code.top, index, Operand::register(arguments).0], pos);
        self.emit(Opcode::Return, [Operand::register(self.code.top).0], pos);
        let position = self.linker.position(pos);
        self.finish(Function { parameters: 1, variadic: true, in_library: true, position, ..header }, pos)
    }

    fn function(
        mut self,
        header: Function,
        source: &'a ast::Function,
        body: &'a Block,
        number: FunctionId,
    ) -> Function {
        let (pos, count) = (source.pos, self.func.parameters.len());
        self.linker.check_limit(count, MAX_PARAMETERS, "parameters", pos);
        let defaults = source.parameters.iter().filter(|parameter| parameter.default.is_some()).count();
        let header = Function {
            hint: match source.hint {
                None => bytecode::Hint::None,
                Some(Hint::Jit) => bytecode::Hint::Jit,
                Some(Hint::Inline) => bytecode::Hint::Inline,
                Some(Hint::Pure) => bytecode::Hint::Pure,
            },
            position: self.linker.position(pos),
            parameters: count as u32,
            required: (count - defaults - usize::from(self.func.is_variadic)) as u32,
            variadic: self.func.is_variadic,
            ..header
        };
        self.prologue(source, count - defaults);
        let arguments = (source.hint == Some(Hint::Pure)).then(|| self.recall(number, pos));
        // An `if` has a tick of its own.
        if !matches!(body.statements.first().map(|first| &first.kind), None | Some(StmtKind::If(_))) {
            self.tick(pos);
        }
        self.probe_empty_body(body.statements, [pos, body.end]);
        if self.func.kind == FunctionKind::Fun {
            self.statements_with_result(body.statements, body.end);
        } else {
            self.statements(body.statements);
            self.return_nothing(body.end);
        }
        if let Some(arguments) = arguments {
            self.memorize(number, arguments, body.end);
        }
        self.finish(header, pos)
    }

    /// Makes the body's instance and gives each parameter its value. The first `given` always arrive with one.
    fn prologue(&mut self, source: &'a ast::Function, given: usize) {
        let (scope, pos) = (self.scope, source.pos);
        for &parameter in &self.func.parameters {
            let register = self.code.reserve();
            // A captured parameter that never changes can still be read from its register.
            let is_current = self.model[parameter].place == Place::Register
                || !(self.model[parameter].is_assigned || self.model[scope].is_visible);
            self.linker.home(parameter).register = if is_current { register } else { 0 };
        }
        (0..given).for_each(|index| self.check_argument(index));
        self.reserve_scope_registers(scope);
        let in_slots = self.linker.slot_parameters(scope).len();
        if let Some(&instance) = self.scope_registers.get(&scope) {
            let block = self.linker.block(scope);
            self.emit(Opcode::NewInstance, [instance, block, CONTEXT_REGISTER, in_slots.min(given) as u32], pos);
        }
        self.allocate_variables(scope, [pos, source.body.as_ref().map_or(pos, |body| body.end)]);
        for (index, parameter) in source.parameters.iter().enumerate() {
            let Some(default) = &parameter.default else { continue };
            let (register, is_given) = (FIRST_PARAMETER + index as u32, self.code.label());
            self.emit_jump(Opcode::JumpAssigned, [Operand::register(register).0], is_given, parameter.name.pos);
            self.value_into(default, register);
            self.code.bind(is_given);
            self.check_argument(index);
            if self.model[self.func.parameters[index]].place == Place::Slot {
                self.store_unchecked(self.func.parameters[index], Operand::register(register), parameter.name.pos);
            }
        }
    }

    #[inline]
    fn check_argument(&mut self, index: usize) {
        let (parameter, register) = (&self.model[self.func.parameters[index]], FIRST_PARAMETER + index as u32);
        let Some((&wanted, pos)) = parameter.annotation.zip(parameter.pos.or(parameter.inlaid_by)) else { return };
        if self.types.is_proved(self.func.parameters[index]) {
            if !wanted.is_optional {
                self.state_shape(wanted.shape, register, pos);
            }
        } else {
            self.check_into(
                register,
                Operand::register(register),
                Some((wanted, Subject::Argument(parameter.name))),
                pos,
            );
        }
    }

    /// Returns what a `!pure` function gave for these arguments before, if anything. Yields the run of registers in
    /// which the arguments are kept.
    fn recall(&mut self, number: FunctionId, pos: Pos) -> [u32; 2] {
        // A method or a closure has results of its own for each context, whose register is the one before.
        let has_context = self.model.instance_around(self.func.parent).is_some();
        let count = self.func.parameters.len() as u32 + u32::from(has_context);
        let first = if has_context { CONTEXT_REGISTER } else { FIRST_PARAMETER };
        let mut arguments = first;
        if has_context || self.func.parameters.iter().any(|&parameter| self.model[parameter].is_assigned) {
            arguments = self.code.top;
            for index in 0..count {
                let copy = self.code.reserve();
                self.copy(copy, Operand::register(first + index), pos);
            }
        }
        let (result, known, compute) = (self.code.reserve(), self.code.label(), self.code.label());
        self.emit(Opcode::Recall, [result, number, arguments, count], pos);
        self.emit_jump(Opcode::JumpAssigned, [Operand::register(result).0], known, pos);
        self.jump(compute, pos);
        self.code.bind(known);
        self.emit(Opcode::Return, [Operand::register(result).0], pos);
        self.code.bind(compute);
        self.memo = Some((result, self.code.label()));
        [arguments, count]
    }

    fn memorize(&mut self, number: FunctionId, [arguments, count]: [u32; 2], pos: Pos) {
        let Some((result, exit)) = self.memo else { return };
        let (result, has_result) = (Operand::register(result).0, self.code.label());
        self.code.bind(exit);
        self.emit_jump(Opcode::JumpAssigned, [result], has_result, pos);
        self.emit(Opcode::Return, [result], pos);
        self.code.bind(has_result);
        self.emit(Opcode::Memorize, [result, number, arguments, count], pos);
        self.emit(Opcode::Return, [result], pos);
    }

    /// In the REPL, top-level functions are called through globals, which the input sets before it runs.
    fn store_top_level_functions(&mut self, first: FuncId, pos: Pos) {
        let model = self.model;
        let new_decls =
            self.linker.new_top_level_decls().iter().rev().filter_map(|&decl| Some((decl, model[decl].func()?)));
        for (decl, func) in new_decls.take_while(|&(_, func)| func >= first) {
            if model[decl].place == Place::Global {
                let function = self.code.constant(Constant::Function(self.linker.function(func)));
                self.store(decl, function, pos);
            }
        }
    }

    /// Statements of which a final expression statement gives the function's result.
    fn statements_with_result(&mut self, statements: &'a [Stmt<'a>], end: Pos) {
        let last = statements.iter().rposition(|statement| !matches!(statement.kind, StmtKind::Empty));
        match last.map(|last| (&statements[..last], &statements[last].kind)) {
            Some((before, StmtKind::Expr(result))) => {
                self.statements(before);
                self.probe_statement(&statements[before.len()]);
                self.return_value(result);
            }
            Some((before, StmtKind::Include(included))) if self.id != FuncId::MAIN => {
                self.statements(before);
                self.statements_with_result(included, end);
            }
            _ => {
                self.statements(statements);
                self.return_nothing(end);
            }
        }
    }

    /// Outside a function, `return` stands only in `try (…)`, where it just evaluates its value.
    pub(super) fn return_statement(&mut self, value: Option<&'a Expr<'a>>, pos: Pos) {
        match (self.try_operator_end.filter(|_| self.id == FuncId::MAIN), value) {
            (Some((end, depth)), _) => {
                value.into_iter().for_each(|value| self.evaluate(value));
                self.jump_out(depth, end, pos);
            }
            (None, Some(value)) => self.return_value(value),
            (None, None) => self.return_nothing(pos),
        }
    }

    pub(super) fn return_nothing(&mut self, pos: Pos) {
        if let Some(&wanted) = self.func.result {
            let message = format!("{}, and the function gave none", self.demand_text(wanted, Subject::Result));
            return self.raise(Class::Optype, &message, pos);
        }
        let instance = self.func.body.and_then(|body| self.scope_registers.get(&body));
        let result = match instance {
            Some(&instance) if self.func.kind == FunctionKind::Class => Operand::register(instance),
            _ => self.code.constant(Constant::Unassigned),
        };
        self.return_operand(result, pos);
    }

    pub(super) fn return_value(&mut self, value: &'a Expr<'a>) {
        let (value, top) = (value.bare(), self.code.top);
        let demand =
            self.unless_proved(self.func.result.map(|&wanted| (wanted, Subject::Result)), || self.types.of(value));
        let result = match value.kind {
            ExprKind::Conditional([condition, then, otherwise]) => {
                let other = self.code.label();
                self.branch(condition, false, other);
                self.return_value(then);
                self.code.bind(other);
                return self.return_value(otherwise);
            }
            ExprKind::Call(call) => {
                self.call_for_any_result(call, value.pos, demand.is_none() && self.can_replace_frame());
                Operand::register(if demand.is_some() { self.code.reserve() } else { top })
            }
            // Returning a variable that holds nothing gives no result, which is no error.
            ExprKind::Name(_)
                if self.id != FuncId::MAIN && self.func.result.is_none() && self.register_of(value).is_some() =>
            {
                Operand::register(self.register_of(value).unwrap_or_default())
            }
            _ => self.value(value),
        };
        let result = self.checked(result, demand, value.pos);
        self.return_operand(result, value.pos);
        self.code.top = top;
    }

    pub(super) fn can_replace_frame(&self) -> bool {
        self.id != FuncId::MAIN
            && self.func.kind == FunctionKind::Fun
            && self.memo.is_none()
            && self.enclosures.iter().all(|enclosure| match *enclosure {
                Enclosure::Breakable { .. } => true,
                Enclosure::Holding(scope) => self.model[scope].destroy.is_none(),
                Enclosure::Guarded | Enclosure::Cleaned(_) | Enclosure::Critical => false,
            })
    }

    pub(super) fn return_operand(&mut self, result: Operand, pos: Pos) {
        if self.detour(Exit::Return, Some(result), pos) {
            return;
        }
        self.leave_enclosures(0, pos);
        match self.memo {
            Some((register, exit)) => {
                self.copy(register, result, pos);
                self.jump(exit, pos);
            }
            None => self.emit(Opcode::Return, [result.0], pos),
        }
    }
}
