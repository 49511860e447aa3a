//! The layout of expressions and lists.

use super::writer::{CONTINUATION, INDENT, Writer};
use crate::syntax::Tok;
use crate::syntax::ast::{Element, Expr, ExprKind, UnaryOp};

/// Whether it is short enough by its form to share a line of a long list with others.
fn is_atom(expr: &Expr) -> bool {
    use ExprKind::*;
    match expr.kind {
        Unary(UnaryOp::Minus, operand) => is_atom(operand),
        _ => matches!(expr.kind, Nil | Int(_) | Long(_) | Float(_) | Char(_) | String(_) | Name(_) | Type(_)),
    }
}

impl Writer<'_> {
    pub fn expression(&mut self, expr: &Expr) {
        match expr.kind {
            ExprKind::Rest(name) => {
                self.token();
                name.into_iter().for_each(|name| self.expression(name));
            }
            ExprKind::Paren(inner) => self.parenthesized(inner),
            ExprKind::Unary(
                UnaryOp::Plus | UnaryOp::Minus | UnaryOp::Not | UnaryOp::Complement | UnaryOp::Length,
                operand,
            ) => {
                self.token();
                self.expression(operand);
            }
            ExprKind::Unary(UnaryOp::Final | UnaryOp::New, operand) | ExprKind::Fold(_, operand) => {
                self.keyword();
                self.expression(operand);
            }
            ExprKind::Unary(_, operand) => {
                self.keyword();
                self.parenthesized(operand);
            }
            ExprKind::Format(operands) => {
                self.keyword();
                self.arguments(operands);
            }
            ExprKind::Binary(_, [left, right]) | ExprKind::And([left, right]) | ExprKind::Or([left, right]) => {
                self.expression(left);
                self.after_operator(right);
            }
            ExprKind::Conditional(operands) => self.group(|this| this.conditional(operands)),
            ExprKind::Vector(elements) => self.elements(elements),
            ExprKind::Table(elements) => {
                self.keyword();
                self.elements(elements);
            }
            ExprKind::Index([container, key]) => {
                self.expression(container);
                self.parenthesized(key);
            }
            ExprKind::Slice(slice) => {
                self.expression(&slice.vector);
                self.token();
                for part in [&slice.start, &slice.bound, &slice.step] {
                    part.iter().for_each(|part| self.expression(part));
                    self.accept(Tok::Colon);
                }
                self.token();
            }
            ExprKind::Member(_, object) => {
                self.expression(object);
                self.token();
                self.token();
            }
            ExprKind::Call(call) => {
                self.expression(&call.callee);
                self.space();
                self.arguments(call.arguments);
            }
            ExprKind::Function(function) => self.function(function),
            ExprKind::Try(operator) => {
                self.keyword();
                self.token();
                self.statement(&operator.statement);
                for class in operator.classes {
                    self.accept(Tok::Comma);
                    self.filled(CONTINUATION, |this| this.expression(class));
                }
                self.token();
            }
            _ => self.token(),
        }
    }

    /// An expression between any two brackets.
    pub fn parenthesized(&mut self, expr: &Expr) {
        self.token();
        self.expression(expr);
        self.token();
    }

    /// A line that is too long breaks before an operator.
    fn after_operator(&mut self, operand: &Expr) {
        self.filled(CONTINUATION, |this| {
            this.keyword();
            this.expression(operand);
        });
    }

    /// Of a chain that does not fit, each test starts a line.
    fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3]) {
        self.expression(condition);
        self.after_operator(then);
        self.nest(CONTINUATION, |this| {
            this.line();
            this.keyword();
            if !matches!(otherwise.kind, ExprKind::Conditional(_)) {
                this.expression(otherwise);
            }
        });
        if let ExprKind::Conditional(operands) = otherwise.kind {
            self.conditional(operands);
        }
    }

    /// Items with commas between them, as many on each line as fit.
    pub fn separated<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        for (index, item) in items.iter().enumerate() {
            if index == 0 {
                write(self, item);
            } else {
                self.token();
                self.filled(CONTINUATION, |this| write(this, item));
            }
        }
    }

    pub fn close_list(&mut self) {
        self.accept(Tok::Comma);
        self.token();
    }

    /// A function, vector or table among them starts on the line of the call, and breaks by itself.
    pub fn arguments(&mut self, arguments: &[Expr]) {
        self.token();
        for (index, argument) in arguments.iter().enumerate() {
            if index > 0 {
                self.token();
            }
            let is_last_container =
                index + 1 == arguments.len() && matches!(argument.kind, ExprKind::Vector(_) | ExprKind::Table(_));
            match argument.kind {
                _ if index == 0 => self.expression(argument),
                _ if is_last_container || matches!(argument.kind, ExprKind::Function(_)) => {
                    self.space();
                    self.expression(argument);
                }
                _ => self.filled(CONTINUATION, |this| this.expression(argument)),
            }
        }
        self.close_list();
    }

    /// A literal that does not fit, or that the author broke after its `[`, has its brackets on lines of their own.
    fn elements(&mut self, elements: &[Element]) {
        let are_atoms = elements.iter().all(|element| is_atom(&element.first) && element.second.iter().all(is_atom));
        let element = |this: &mut Self, Element { first, second }: &Element| {
            this.expression(first);
            if let Some(second) = second {
                this.operator();
                this.expression(second);
            }
        };
        self.group(|this| {
            this.token();
            let is_broken = this.follows_break() && !elements.is_empty();
            this.nest(INDENT, |this| {
                for (index, item) in elements.iter().enumerate() {
                    match index {
                        0 if is_broken => this.start_line(false),
                        0 => this.soft_line(),
                        _ if are_atoms => this.token(),
                        _ => {
                            this.token();
                            this.line();
                        }
                    }
                    if index > 0 && are_atoms {
                        this.filled(0, |this| element(this, item))
                    } else {
                        element(this, item)
                    }
                }
                this.accept(Tok::Comma);
                this.closing_comments(false);
            });
            if !elements.is_empty() || this.has_comments() {
                this.soft_line();
            }
            this.token();
        });
    }
}
