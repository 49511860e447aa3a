//! The layout of statements and declarations.

use super::writer::{CONTINUATION, INDENT, Writer};
use crate::syntax::ast::{Annotation, AnnotationKind, BinaryOp, Block, Case, Function, Stmt, StmtKind, Variable};
use crate::syntax::{Pos, Tok};

/// So many statements may share the line of their braces or their `case`, if the author put them there.
const MAX_ON_ONE_LINE: usize = 2;

impl Writer<'_> {
    pub fn file(&mut self, statements: &[Stmt]) {
        if let Some((first, others)) = statements.split_first() {
            self.leading_comments();
            self.statement(first);
            others.iter().for_each(|statement| self.on_new_line(statement, true));
        }
        self.end_file();
    }

    fn on_new_line(&mut self, statement: &Stmt, follows_another: bool) {
        // A stray `;` stays behind what it follows.
        if !(follows_another && self.kind() == Tok::Semicolon && !self.has_comments()) {
            self.start_line(follows_another);
        }
        self.statement(statement);
    }

    /// The statements of a block or a case, indented.
    fn body(&mut self, statements: &[Stmt], is_on_one_line: bool) {
        self.nest(INDENT, |this| {
            for (index, statement) in statements.iter().enumerate() {
                if !is_on_one_line || statements.len() > MAX_ON_ONE_LINE {
                    this.on_new_line(statement, index > 0);
                    continue;
                } else if index == 0 || this.kind() != Tok::Semicolon {
                    this.line();
                }
                this.statement(statement);
            }
        });
    }

    pub fn block(&mut self, block: &Block) {
        let is_on_one_line = self.is_on_line_of(block.end);
        self.group(|this| {
            this.token();
            this.body(block.statements, is_on_one_line);
            this.nest(INDENT, |this| this.closing_comments(!block.statements.is_empty()));
            match block.statements {
                [] if !this.has_comments() => {}
                _ if is_on_one_line => this.line(),
                _ => this.hard_break(),
            }
            this.token();
        });
    }

    fn spaced_block(&mut self, block: &Block) {
        self.space_or_break();
        self.block(block);
    }

    /// What an `if`, an `else`, a loop or a `wait` governs.
    fn governed(&mut self, statement: &Stmt) {
        match statement.kind {
            StmtKind::Block(block) => self.spaced_block(block),
            StmtKind::Empty if self.kind() != Tok::Ident => self.statement(statement),
            // Two heads on one line would read as one.
            StmtKind::If(_) | StmtKind::For(_) | StmtKind::ForIn(_) | StmtKind::ForOf(_) | StmtKind::Match(_) => {
                self.nest(INDENT, |this| this.on_new_line(statement, false));
            }
            _ => self.filled(INDENT, |this| this.statement(statement)),
        }
    }

    pub fn statement(&mut self, statement: &Stmt) {
        match statement.kind {
            StmtKind::Empty if self.kind() == Tok::Ident => self.clause(),
            StmtKind::Empty => {}
            StmtKind::Expr(expr) => self.expression(expr),
            StmtKind::Assign(_, [target, value]) => {
                let is_prefix = self.accept(Tok::Increment) || self.accept(Tok::Decrement);
                self.expression(target);
                if !is_prefix && !self.accept(Tok::Increment) && !self.accept(Tok::Decrement) {
                    self.operator();
                    self.expression(value);
                }
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(None) => self.token(),
            StmtKind::Return(Some(value)) | StmtKind::Throw(value) => {
                self.keyword();
                self.expression(value);
            }
            StmtKind::Variables(variables) => {
                while self.accept(Tok::Pub) || self.accept(Tok::Priv) {
                    self.space();
                }
                self.keyword();
                self.separated(variables.items, Self::variable);
            }
            StmtKind::Include(_) | StmtKind::Import(_) | StmtKind::Externs(..) => self.clause(),
            StmtKind::Friends(_) | StmtKind::Use(_) | StmtKind::Expose(_) => self.clause(),
            _ => return self.compound(statement),
        }
        self.accept(Tok::Semicolon);
    }

    /// The statements that have no `;` of their own.
    fn compound(&mut self, statement: &Stmt) {
        match statement.kind {
            StmtKind::Block(block) => self.block(block),
            StmtKind::Function(function) | StmtKind::Object(function) => self.function(function),
            StmtKind::If(branches) => {
                self.keyword();
                self.parenthesized(&branches.condition);
                self.governed(&branches.then);
                let Some(otherwise) = &branches.otherwise else { return };
                if let StmtKind::Block(_) = branches.then.kind {
                    self.before_clause()
                } else {
                    self.start_line(false)
                }
                self.token();
                if let StmtKind::If(_) = otherwise.kind {
                    self.space();
                    self.statement(otherwise);
                } else {
                    self.governed(otherwise);
                }
            }
            StmtKind::Wait(wait) => {
                self.keyword();
                self.parenthesized(&wait.condition);
                self.governed(&wait.body);
            }
            StmtKind::For(_) | StmtKind::ForIn(_) | StmtKind::ForOf(_) => self.repetition(statement),
            StmtKind::Match(cases) => {
                self.keyword();
                self.parenthesized(&cases.subject);
                self.space_or_break();
                self.token();
                self.nest(INDENT, |this| {
                    for (index, case) in cases.cases.iter().enumerate() {
                        this.start_line(index > 0);
                        this.case(case);
                    }
                    this.closing_comments(true);
                });
                self.hard_break();
                self.token();
            }
            StmtKind::Try(attempt) => {
                self.token();
                self.spaced_block(&attempt.body);
                for catch in attempt.catches {
                    self.before_clause();
                    self.keyword();
                    self.arguments(catch.classes);
                    self.spaced_block(&catch.body);
                }
                if let Some(finally) = &attempt.finally {
                    self.before_clause();
                    self.token();
                    self.spaced_block(finally);
                }
            }
            _ => self.token(),
        }
    }

    /// Between a `}` and the `else`, `catch` or `finally` after it.
    fn before_clause(&mut self) {
        self.space_or_break();
        self.leading_comments();
    }

    fn repetition(&mut self, statement: &Stmt) {
        let is_while = self.kind() == Tok::Ident;
        self.keyword();
        self.token();
        let declarator = |this: &mut Self| {
            if matches!(this.kind(), Tok::Var | Tok::Val) {
                this.keyword();
            }
        };
        let body = match statement.kind {
            StmtKind::For(header) if is_while => {
                header.guard.iter().for_each(|guard| self.expression(guard));
                &header.body
            }
            StmtKind::For(header) => {
                self.statement(&header.start);
                header.guard.iter().for_each(|guard| self.filled(CONTINUATION, |this| this.expression(guard)));
                self.token();
                if self.kind() != Tok::RightParen {
                    self.filled(CONTINUATION, |this| this.statement(&header.step));
                }
                &header.body
            }
            StmtKind::ForIn(header) => {
                declarator(self);
                self.expression(header.key);
                self.annotation(header.annotation);
                self.operator();
                self.expression(&header.table);
                &header.body
            }
            StmtKind::ForOf(header) => {
                declarator(self);
                self.separated(&Vec::from_iter(header.key.into_iter().chain([header.item])), |this, it| {
                    this.variable(it)
                });
                self.operator();
                self.expression(&header.source);
                &header.body.statements[0]
            }
            _ => return,
        };
        self.token();
        self.governed(body);
    }

    fn case(&mut self, case: &Case) {
        self.keyword();
        self.separated(case.patterns, Self::expression);
        if let Some(guard) = &case.guard {
            self.filled(CONTINUATION, |this| {
                this.keyword();
                this.expression(guard);
            });
        }
        let is_on_one_line = case.body.statements.last().is_some_and(|last| self.is_on_line_of(last.pos));
        self.token();
        match case.body.statements {
            [Stmt { kind: StmtKind::Block(block), .. }] => self.spaced_block(block),
            statements => self.group(|this| this.body(statements, is_on_one_line)),
        }
    }

    fn variable(&mut self, variable: &Variable) {
        self.expression(&variable.pattern);
        self.annotation(variable.annotation);
        if let Some(value) = &variable.value {
            self.operator();
            self.expression(value);
        }
    }

    fn keywords_before(&mut self, pos: Pos) {
        while self.pos() < pos && self.kind() != Tok::End {
            self.keyword();
        }
    }

    pub fn function(&mut self, function: &Function) {
        self.keywords_before(function.pos);
        self.token();
        if self.kind() == Tok::LeftParen {
            self.space();
            self.token();
            let parameters: Vec<_> =
                function.parameters.iter().map(Some).chain(function.rest.iter().map(|_| None)).collect();
            self.separated(&parameters, |this, parameter| {
                let Some(parameter) = parameter else {
                    this.token();
                    this.accept(Tok::Ident);
                    return;
                };
                this.keywords_before(parameter.name.pos);
                this.token();
                this.annotation(parameter.annotation);
                if let Some(default) = &parameter.default {
                    this.operator();
                    this.expression(default);
                }
            });
            self.close_list();
        }
        self.annotation(function.result);
        if self.kind() == Tok::Bang {
            self.space();
            self.token();
            self.token();
        }
        match &function.body {
            Some(body) => self.spaced_block(body),
            None => self.token(),
        }
    }

    fn annotation(&mut self, annotation: Option<&Annotation>) {
        if let Some(annotation) = annotation {
            self.keyword();
            self.stated_type(annotation);
        }
    }

    fn stated_type(&mut self, annotation: &Annotation) {
        self.token();
        match annotation.kind {
            AnnotationKind::Keyword(_) => {}
            AnnotationKind::Path(path) => (2..2 * path.len()).for_each(|_| self.token()),
            AnnotationKind::Vector(element) => {
                self.token();
                self.stated_type(element);
                self.token();
            }
            AnnotationKind::Table([key, value]) => {
                self.token();
                self.stated_type(key);
                self.operator();
                self.stated_type(value);
                self.token();
            }
        }
        if annotation.is_optional {
            self.token();
        }
    }

    /// A statement with no expression in it, such as `use` or `extern`, up to its `;`. Its tokens alone space it.
    fn clause(&mut self) {
        while self.accept(Tok::Pub) || self.accept(Tok::Priv) {
            self.space();
        }
        let is_extern = self.kind() == Tok::Extern;
        self.keyword();
        if !is_extern {
            return self.clause_items(false);
        }
        self.group(|this| {
            this.nest(INDENT, |this| {
                if this.accept(Tok::String) || this.accept(Tok::RawString) {
                    this.line();
                }
                this.clause_items(true);
            });
        });
    }

    /// Up to the `;`, or to a closing bracket that is not its own. In a table, the items share one line or have one each.
    fn clause_items(&mut self, is_table: bool) {
        let is_over =
            |this: &Self| matches!(this.kind(), Tok::Semicolon | Tok::RightParen | Tok::RightBracket | Tok::End);
        let item = |this: &mut Self| {
            while !is_over(this) && this.kind() != Tok::Comma {
                let kind = this.kind();
                this.token();
                if let Tok::LeftParen | Tok::LeftBracket = kind {
                    this.clause_items(false);
                    this.token();
                }
                let is_tight = matches!(
                    this.kind(),
                    Tok::Comma
                        | Tok::Dot
                        | Tok::Colon
                        | Tok::Question
                        | Tok::LeftBracket
                        | Tok::Fold(BinaryOp::Multiply)
                );
                if kind != Tok::Dot && !is_tight && !is_over(this) {
                    this.space();
                }
            }
        };
        item(self);
        while self.accept(Tok::Comma) && !is_over(self) {
            if is_table {
                self.line();
                item(self);
            } else {
                self.filled(CONTINUATION, item);
            }
        }
    }
}
