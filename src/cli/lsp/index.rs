//! Every name in a program, with the declaration that it stands for.

use foldhash::HashSet;

use super::project::Program;
use crate::resolve::{Base, DeclId, DeclKind, Model, ScopeId, Shape};
use crate::syntax::ast::{
    Annotation, AnnotationKind, Block, Expr, ExprKind, Function, Ident, Module, Stmt, StmtKind, Variable,
};
use crate::syntax::{Pos, SourceFile, Symbol, next_token};
use crate::types::member_of;

/// What stands before the dot of a member.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    /// An `obj`, a module or a space.
    Named(DeclId),
    Instance(Base),
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Occurrence {
    pub name: Symbol,
    pub pos: Pos,
    pub length: u32,
    /// It has none if it is not declared, or is a member of what could be any object.
    pub decl: Option<DeclId>,
    pub scope: ScopeId,
    pub holder: Option<Holder>,
}

pub struct Index<'p, 'a> {
    pub program: Program<'p, 'a>,
    pub model: &'p Model<'a>,
    /// In order of position.
    pub occurrences: Vec<Occurrence>,
    scope: ScopeId,
    walked_modules: HashSet<Pos>,
}

impl<'p, 'a> Index<'p, 'a> {
    pub fn new(program: Program<'p, 'a>) -> Self {
        let (model, statements) = (&program.analysis.resolver.model, program.parsed.statements);
        let mut index =
            Self { program, model, occurrences: Vec::new(), scope: ScopeId::TOP, walked_modules: HashSet::default() };
        index.statements(statements);
        index.occurrences.sort_by_key(|occurrence| occurrence.pos);
        index
    }

    pub fn text(&self, name: Symbol) -> &'a str {
        self.program.analysis.workspace.names.text(name)
    }

    pub fn file_at(&self, pos: Pos) -> &'a SourceFile {
        self.program.analysis.workspace.sources.file_at(pos)
    }

    /// The name that `pos` is in, or at the end of.
    pub fn at(&self, pos: Pos) -> Option<Occurrence> {
        let before = &self.occurrences[..self.occurrences.partition_point(|occurrence| occurrence.pos <= pos)];
        before.last().copied().filter(|last| pos.0 <= last.pos.0 + last.length)
    }

    /// The members of the program's classes and objects that `.name` can find.
    pub fn all_members(&self) -> impl Iterator<Item = DeclId> {
        let scopes = self.model.scopes.iter().filter(|scope| scope.is_visible);
        scopes
            .flat_map(|scope| &scope.decls)
            .copied()
            .filter(|&decl| self.model[decl].inlaid_by.is_none() && !self.model[decl].is_hidden)
    }

    /// What a name may stand for.
    pub fn meanings(&self, occurrence: Occurrence) -> Vec<DeclId> {
        match occurrence {
            Occurrence { decl: None, holder: Some(Holder::Unknown | Holder::Instance(_)), name, .. } => {
                self.all_members().filter(|&decl| self.model[decl].name == name).collect()
            }
            _ => Vec::from_iter(occurrence.decl),
        }
    }

    fn add(&mut self, name: Symbol, pos: Pos, mark: u32, holder: Option<Holder>) {
        let (file, text) = (self.file_at(pos), self.text(name));
        // Some names, such as `args`, are not written where they are declared.
        if file.text.get(super::text::offset_of(file, pos)..).is_some_and(|rest| rest.starts_with(text)) {
            let decl = Some(DeclId(mark)).filter(|&decl| decl != DeclId::NONE);
            self.occurrences.push(Occurrence { name, pos, length: text.len() as u32, decl, scope: self.scope, holder });
        }
    }

    fn ident(&mut self, ident: &Ident) {
        self.add(ident.name, ident.pos, ident.mark.get(), None);
    }

    fn path(&mut self, path: &[Ident]) {
        let holders =
            std::iter::once(None).chain(path.iter().map(|before| Some(Holder::Named(DeclId(before.mark.get())))));
        path.iter().zip(holders).for_each(|(step, holder)| self.add(step.name, step.pos, step.mark.get(), holder));
    }

    fn member(&mut self, expr: &Expr, name: Symbol, object: &Expr) {
        let named = matches!(object.kind, ExprKind::Name(_) | ExprKind::Member(..)).then(|| DeclId(object.mark.get()));
        let named = named.filter(|&decl| matches!(self.model[decl].kind, DeclKind::Object(_) | DeclKind::Space(_)));
        let (holder, mark) = match (named, self.program.analysis.types.of(object).shape) {
            (Some(decl), _) => (Holder::Named(decl), expr.mark.get()),
            (_, Some(Shape::Instance(class))) => {
                let body = if let Base::Func(func) = class { self.model[func].body } else { None };
                (Holder::Instance(class), body.and_then(|body| member_of(self.model, body, name)).unwrap_or_default().0)
            }
            _ => (Holder::Unknown, DeclId::NONE.0),
        };
        let file = self.file_at(expr.pos);
        let start = next_token(&file.text, super::text::offset_of(file, expr.pos) + 1).start;
        self.add(name, Pos(file.start.0 + start), mark, Some(holder));
    }

    fn annotation(&mut self, annotation: Option<&Annotation>) {
        match annotation.map(|annotation| &annotation.kind) {
            Some(AnnotationKind::Path(path)) => self.path(path),
            Some(AnnotationKind::Vector(element)) => self.annotation(Some(element)),
            Some(AnnotationKind::Table(parts)) => parts.iter().for_each(|part| self.annotation(Some(part))),
            Some(AnnotationKind::Keyword(_)) | None => {}
        }
    }

    fn expressions<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr<'e>>) {
        exprs.into_iter().for_each(|expr| self.expression(expr));
    }

    fn expression(&mut self, expr: &Expr) {
        match expr.kind {
            ExprKind::Name(name) => self.add(name, expr.pos, expr.mark.get(), None),
            ExprKind::Member(name, object) => {
                self.expression(object);
                self.member(expr, name, object);
            }
            ExprKind::Rest(Some(inner))
            | ExprKind::Paren(inner)
            | ExprKind::Unary(_, inner)
            | ExprKind::Fold(_, inner) => self.expression(inner),
            ExprKind::Binary(_, pair)
            | ExprKind::And(pair)
            | ExprKind::Or(pair)
            | ExprKind::Format(pair)
            | ExprKind::Index(pair) => self.expressions(pair),
            ExprKind::Conditional(operands) => self.expressions(operands),
            ExprKind::Interpolation(pieces) => self.expressions(pieces.iter().map(|piece| &piece.value)),
            ExprKind::Vector(elements) | ExprKind::Table(elements) => {
                self.expressions(
                    elements.iter().flat_map(|element| std::iter::once(&element.first).chain(&element.second)),
                );
            }
            ExprKind::Slice(slice) => {
                self.expressions([&slice.start, &slice.bound, &slice.step].into_iter().flatten().chain([&slice.vector]))
            }
            ExprKind::Call(call) => self.expressions(call.arguments.iter().chain([&call.callee])),
            ExprKind::Function(function) => self.function(function),
            ExprKind::Try(operator) => {
                self.statement(&operator.statement);
                self.expressions(operator.classes);
            }
            _ => {}
        }
    }

    /// Walks a block, and before its statements whatever else lies in its scope.
    fn block(&mut self, block: &Block, prologue: impl FnOnce(&mut Self)) {
        let inner = Some(ScopeId(block.mark.get())).filter(|&scope| scope != ScopeId::TOP).unwrap_or(self.scope);
        let outer = std::mem::replace(&mut self.scope, inner);
        prologue(self);
        self.statements(block.statements);
        self.scope = outer;
    }

    fn function(&mut self, function: &Function) {
        function.name.iter().for_each(|name| self.ident(name));
        let header = |index: &mut Self| {
            for parameter in function.parameters {
                index.ident(&parameter.name);
                index.annotation(parameter.annotation);
                index.expressions(&parameter.default);
            }
            function.rest.iter().for_each(|rest| index.ident(rest));
            index.annotation(function.result);
        };
        match &function.body {
            Some(body) => self.block(body, header),
            None => header(self),
        }
    }

    fn variable(&mut self, variable: &Variable) {
        self.expressions(variable.value.iter().chain([&variable.pattern]));
        self.annotation(variable.annotation);
    }

    fn statements<'s>(&mut self, statements: impl IntoIterator<Item = &'s Stmt<'s>>) {
        statements.into_iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement.kind {
            StmtKind::Expr(expr) | StmtKind::Return(Some(expr)) | StmtKind::Throw(expr) => self.expression(expr),
            StmtKind::Assign(_, operands) => self.expressions(operands),
            StmtKind::If(branches) => {
                self.expression(&branches.condition);
                self.statements(branches.otherwise.iter().chain([&branches.then]));
            }
            StmtKind::For(header) => {
                self.expressions(&header.guard);
                self.statements([&header.start, &header.step, &header.body]);
            }
            StmtKind::ForIn(header) => {
                self.expressions([header.key, &header.table]);
                self.annotation(header.annotation);
                self.statement(&header.body);
            }
            StmtKind::ForOf(header) => {
                self.expression(&header.source);
                self.block(&header.body, |index| {
                    header.key.into_iter().chain([header.item]).for_each(|it| index.variable(it))
                });
            }
            StmtKind::Match(cases) => {
                self.expression(&cases.subject);
                for case in cases.cases {
                    self.block(&case.body, |index| index.expressions(case.patterns.iter().chain(&case.guard)));
                }
            }
            StmtKind::Wait(wait) => {
                self.expression(&wait.condition);
                self.statement(&wait.body);
            }
            StmtKind::Block(block) => self.block(block, |_| {}),
            StmtKind::Try(attempt) => {
                attempt.catches.iter().for_each(|catch| self.expressions(catch.classes));
                let catches = attempt.catches.iter().map(|catch| &catch.body);
                catches.chain([&attempt.body]).chain(&attempt.finally).for_each(|block| self.block(block, |_| {}));
            }
            StmtKind::Include(statements) => self.statements(*statements),
            StmtKind::Import(imports) => {
                for import in *imports {
                    let (file, name) = (self.file_at(import.pos), &import.name);
                    let start = super::text::offset_of(file, import.pos);
                    let length = (next_token(&file.text, start).end(&file.text) - start) as u32;
                    let decl = Some(DeclId(name.mark.get())).filter(|&decl| decl != DeclId::NONE);
                    self.occurrences.push(Occurrence {
                        name: name.name,
                        pos: import.pos,
                        length,
                        decl,
                        scope: self.scope,
                        holder: None,
                    });
                    if name.pos != import.pos {
                        self.ident(name);
                    }
                    if let Module::Parsed(Function { pos, body: Some(body), .. }) = import.module
                        && self.walked_modules.insert(*pos)
                    {
                        self.block(body, |_| {});
                    }
                }
            }
            StmtKind::Variables(variables) => variables.items.iter().for_each(|variable| self.variable(variable)),
            StmtKind::Externs(_, items) => items.iter().for_each(|item| self.ident(&item.name)),
            StmtKind::Function(function) | StmtKind::Object(function) => self.function(function),
            StmtKind::Friends(names) => names.iter().for_each(|name| self.ident(name)),
            StmtKind::Use(clause) => {
                self.path(clause.path);
                clause.items.iter().for_each(|item| self.ident(&item.name));
            }
            StmtKind::Expose(items) => {
                for item in *items {
                    self.path(item.path);
                    item.alias.iter().for_each(|alias| self.ident(alias));
                }
            }
            StmtKind::Empty | StmtKind::Break | StmtKind::Continue | StmtKind::Return(None) | StmtKind::CCode(_) => {}
        }
    }
}
