//! Expressions.
//!
//! A function that lowers into `dst` writes it only after all its reading, so `dst` may be a variable that the
//! expression uses, or the first free register. It leaves the free registers as it found them.

use super::{Enclosure, Lowerer, Operand};
use crate::bytecode::{self, Constant, Opcode};
use crate::resolve::{DeclId, Place, ScopeId};
use crate::syntax::Pos;
use crate::syntax::ast::{BinaryOp, Element, Expr, ExprKind, Slice, TryOperator, TypeName, UnaryOp};

/// The most elements of a vector literal that wait in registers.
const MAX_GATHERED: usize = 256;

/// How an instruction uses an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    /// It may keep the value or compare its identity.
    Kept,
    /// It only looks at the contents, so a string literal needs no identity of its own.
    Read,
    /// Like `Read`, and it takes slices.
    Spread,
    /// Like `Spread`, and it has no use for a vector, so a slice that a function has returned is one again.
    Numeric,
    /// Like `Kept`, and it takes slices.
    SpreadKept,
}

impl Usage {
    pub(super) fn of(op: BinaryOp) -> Self {
        match op {
            BinaryOp::Identical | BinaryOp::NotIdentical => Self::SpreadKept,
            BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::Concat | BinaryOp::In => Self::Spread,
            _ => Self::Numeric,
        }
    }
}

/// Whether a result may be a slice.
pub(super) type IsSlice = bool;

impl<'a> Lowerer<'_, 'a> {
    /// An operand that holds a value fit to be stored.
    #[inline]
    pub(super) fn value(&mut self, expr: &'a Expr<'a>) -> Operand {
        self.operand(expr, Usage::Kept).0
    }

    #[inline]
    pub(super) fn value_into(&mut self, expr: &'a Expr<'a>, dst: u32) {
        if self.lower_into(expr, dst) {
            self.emit(Opcode::Unslice, [dst, Operand::register(dst).0], expr.pos);
        }
    }

    /// Puts an expression in the first free register, and takes that.
    pub(super) fn push(&mut self, expr: &'a Expr<'a>, usage: Usage) {
        let dst = self.code.top;
        match (expr.bare(), usage) {
            (Expr { kind: ExprKind::String(codes), .. }, Usage::Read) => {
                let text = self.code.constant(Constant::String(codes.to_vec()));
                self.copy(dst, text, expr.pos);
            }
            _ => self.value_into(expr, dst),
        }
        self.code.reserve();
    }

    /// Like [`Self::push`], for an argument or an element: the missing result of a call is passed on as it is.
    pub(super) fn push_passed(&mut self, expr: &'a Expr<'a>) {
        match expr.bare().kind {
            ExprKind::Call(call) if !self.func.in_library => {
                self.call_for_any_result(call, expr.bare().pos, false);
                self.code.reserve();
            }
            _ => self.push(expr, Usage::Kept),
        }
    }

    /// A constant, a variable's register, or else the first free register, which it takes.
    #[inline]
    pub(super) fn operand(&mut self, expr: &'a Expr<'a>, usage: Usage) -> (Operand, IsSlice) {
        let direct = match expr.kind {
            ExprKind::Name(_) => {
                let decl = self.decl(&expr.mark);
                match self.model.truth(decl) {
                    // Operators are quickest with plain ints.
                    Some(truth) if matches!(usage, Usage::Spread | Usage::Numeric) => Some(self.code.int(truth.into())),
                    _ => self.direct(decl, expr.pos),
                }
            }
            ExprKind::Int(value) if !self.model.has_annotations => Some(self.code.int(value)),
            _ => None,
        };
        direct.map_or_else(|| self.computed_operand(expr, usage), |operand| (operand, false))
    }

    fn computed_operand(&mut self, expr: &'a Expr<'a>, usage: Usage) -> (Operand, IsSlice) {
        let direct = match expr.kind {
            ExprKind::Paren(inner) => return self.operand(inner, usage),
            ExprKind::String(codes) if matches!(usage, Usage::Read | Usage::Spread | Usage::Numeric) => {
                Some(self.code.constant(Constant::String(codes.to_vec())))
            }
            ExprKind::This => Some(self.this()),
            ExprKind::Member(..) => self.named(expr).and_then(|decl| self.direct(decl, expr.pos)),
            ExprKind::Function(_) => self.top_level_function(self.marked_func(&expr.mark)),
            _ => self.literal(expr),
        };
        if let Some(operand) = direct {
            return (operand, false);
        }
        let is_slice = match usage {
            Usage::Spread | Usage::SpreadKept => self.lower_into(expr, self.code.top),
            Usage::Numeric => self.lower_into(expr, self.code.top) || self.slice_result_again(expr),
            Usage::Kept | Usage::Read => {
                self.value_into(expr, self.code.top);
                false
            }
        };
        (Operand::register(self.code.reserve()), is_slice)
    }

    /// The constant for a literal other than a string.
    pub(super) fn literal(&mut self, expr: &Expr) -> Option<Operand> {
        let constant = match expr.kind {
            ExprKind::Nil => Constant::Nil,
            ExprKind::Name(_) => Constant::Bool(self.model.truth(self.decl(&expr.mark))?),
            ExprKind::Int(value) => Constant::Int(value),
            ExprKind::Float(value) => Constant::Float(value),
            ExprKind::Char(code) => Constant::Char(code),
            ExprKind::Type(name) => Constant::Type(type_name(name)),
            ExprKind::Long(long) => {
                Constant::Long(rug::Integer::from_str_radix(long.digits, long.radix as i32).ok()?.to_string())
            }
            ExprKind::Unary(UnaryOp::Minus, operand) => match operand.kind {
                ExprKind::Int(value) => Constant::Int(value.wrapping_neg()),
                ExprKind::Float(value) => Constant::Float(-value),
                _ => return None,
            },
            _ => return None,
        };
        Some(self.code.constant(match constant {
            Constant::Int(value) if self.types.is_widened(expr) => Constant::Float(value as f64),
            _ => constant,
        }))
    }

    fn this(&mut self) -> Operand {
        let scope = self.model.enclosing(self.scope).find(|&scope| self.model[scope].has_this);
        match scope.and_then(|scope| self.scope_registers.get(&scope)) {
            Some(&register) => Operand::register(register),
            None => self.code.constant(Constant::Nil),
        }
    }

    /// Whether it is a variable that Dino reads only when the operator runs, after the operands to its right: one of
    /// this function or of the top level.
    fn is_read_late(&self, expr: &Expr) -> bool {
        let ExprKind::Name(_) = expr.kind else { return false };
        let decl = &self.model[self.decl(&expr.mark)];
        matches!(decl.place, Place::Global | Place::Slot)
            && (decl.scope == ScopeId::TOP || self.model[decl.scope].func == self.id)
    }

    /// The operands of one instruction, evaluated from left to right.
    #[inline]
    pub(super) fn operands<const N: usize>(&mut self, exprs: [(&'a Expr<'a>, Usage); N]) -> ([u32; N], IsSlice) {
        let is_leaf = |expr: &Expr| matches!(expr.kind, ExprKind::Name(_) | ExprKind::Int(_));
        let last_effect = exprs.iter().rposition(|(expr, _)| !is_leaf(expr)).unwrap_or(0);
        let (mut operands, mut postponed, mut is_slice) = ([0; N], [false; N], false);
        for (index, &(expr, usage)) in exprs.iter().enumerate() {
            postponed[index] = index < last_effect && self.is_read_late(expr);
            if !postponed[index] {
                let (operand, spreads) = self.operand(expr, usage);
                (operands[index], is_slice) = (operand.0, is_slice | spreads);
            }
        }
        for index in (0..last_effect).filter(|&index| postponed[index]) {
            operands[index] = self.value(exprs[index].0).0;
        }
        (operands, is_slice)
    }

    pub(super) fn lower_into(&mut self, expr: &'a Expr<'a>, dst: u32) -> IsSlice {
        let (top, pos) = (self.code.top, expr.pos);
        let is_slice = match expr.kind {
            ExprKind::Binary(op, operands) => self.binary_into(op, operands, dst, pos),
            ExprKind::Paren(inner) => self.lower_into(inner, dst),
            ExprKind::Unary(op, operand) => match self.literal(expr) {
                Some(constant) => {
                    self.copy(dst, constant, pos);
                    false
                }
                None => self.unary_into(op, operand, dst, pos),
            },
            ExprKind::Format([value, format]) => {
                let ([value, format], is_slice) = self.operands([(value, Usage::SpreadKept), (format, Usage::Spread)]);
                self.emit(Opcode::Format, [dst, value, format], pos);
                is_slice
            }
            ExprKind::Conditional(operands) => self.conditional_into(operands, dst, pos),
            ExprKind::Slice(slice) => {
                let (vector, [bounds, count]) = self.slice_parts(slice, pos);
                // A variable must not be given a slice that fails its check.
                let demand = self.parts_of(&slice.vector).read();
                let made = if demand.is_some() { top } else { dst };
                self.emit(Opcode::Slice, [made, vector.0, bounds, count], pos);
                self.check_slice(made, demand, pos);
                self.copy(dst, Operand::register(made), pos);
                true
            }
            _ => {
                self.plain_into(expr, dst);
                self.assure(expr, dst);
                false
            }
        };
        self.code.top = top;
        is_slice
    }

    /// The expressions that never give a slice.
    #[inline(never)]
    fn plain_into(&mut self, expr: &'a Expr<'a>, dst: u32) {
        let pos = expr.pos;
        match expr.kind {
            ExprKind::Name(_) => self.load_into(self.decl(&expr.mark), dst, pos),
            ExprKind::Member(..) if expr.mark.get() != DeclId::NONE.0 => {
                self.load_into(self.decl(&expr.mark), dst, pos)
            }
            ExprKind::Member(name, object) => {
                let (object, name) = (self.value(object), self.linker.name(self.linker.workspace.names.text(name)));
                self.emit(Opcode::GetMember, [dst, object.0, name], pos);
            }
            ExprKind::String(codes) => {
                let text = self.code.constant(Constant::String(codes.to_vec()));
                self.emit(Opcode::NewString, [dst, text.0], pos);
            }
            ExprKind::Interpolation(pieces) => self.interpolation_into(pieces, dst, pos),
            ExprKind::Fold(op, operand) => {
                let (operand, _) = self.operand(operand, Usage::Numeric);
                self.emit(fold_opcode(op), [dst, operand.0], pos);
            }
            ExprKind::And(_) | ExprKind::Or(_) => {
                let is_false = self.code.label();
                self.branch(expr, false, is_false);
                self.truth_into(dst, pos, |lowerer| lowerer.code.bind(is_false));
            }
            ExprKind::Vector(elements) => self.vector_into(elements, dst, pos),
            ExprKind::Table(elements) => self.table_into(elements, dst, pos),
            ExprKind::Index([container, key]) => {
                let ([vector, index], _) = self.operands([(container, Usage::Read), (key, Usage::Read)]);
                let parts = self.parts_of(container);
                let index = self.checked_key(index, parts, key);
                self.produce_checked(dst, parts.read(), pos, |lowerer, dst| {
                    lowerer.emit(Opcode::Index, [dst, vector, index], pos)
                });
            }
            ExprKind::Call(call) => self.call_into(call, dst, pos),
            ExprKind::Function(_) => _ = self.closure_into(self.marked_func(&expr.mark), dst, pos),
            ExprKind::Try(operator) => self.try_into(operator, dst, pos),
            ExprKind::This => {
                let instance = self.this();
                self.copy(dst, instance, pos);
            }
            _ => {
                let constant = self.literal(expr).unwrap_or_else(|| self.code.constant(Constant::Nil));
                self.copy(dst, constant, pos);
            }
        }
    }

    /// Gives 1 to the code that falls through here, and 0 to the code that `otherwise` begins.
    fn truth_into(&mut self, dst: u32, pos: Pos, otherwise: impl FnOnce(&mut Self)) {
        let (done, one, zero) = (self.code.label(), self.code.int(1), self.code.int(0));
        self.copy(dst, one, pos);
        self.jump(done, pos);
        otherwise(self);
        self.copy(dst, zero, pos);
        self.code.bind(done);
    }

    fn unary_into(&mut self, op: UnaryOp, operand: &'a Expr<'a>, dst: u32, pos: Pos) -> IsSlice {
        let (opcode, usage) = match op {
            UnaryOp::Plus => (Opcode::ToNumber, Usage::Numeric),
            UnaryOp::Minus => (Opcode::Negate, Usage::Numeric),
            UnaryOp::Not => (Opcode::Not, Usage::Numeric),
            UnaryOp::Complement => (Opcode::Complement, Usage::Numeric),
            UnaryOp::Length => (Opcode::Length, Usage::Spread),
            UnaryOp::Final => (Opcode::Freeze, Usage::SpreadKept),
            UnaryOp::New => (Opcode::Copy, Usage::Spread),
            UnaryOp::TypeOf => (Opcode::TypeOf, Usage::Spread),
            UnaryOp::ToChar => (Opcode::ToChar, Usage::Numeric),
            UnaryOp::ToInt => (Opcode::ToInt, Usage::Numeric),
            UnaryOp::ToLong => (Opcode::ToLong, Usage::Numeric),
            UnaryOp::ToFloat => (Opcode::ToFloat, Usage::Numeric),
            UnaryOp::ToVec => (Opcode::ToVector, Usage::SpreadKept),
            UnaryOp::ToTab => (Opcode::ToTable, Usage::Spread),
        };
        let (operand, is_slice) = self.operand(operand, usage);
        self.emit(opcode, [dst, operand.0], pos);
        is_slice
    }

    #[inline]
    pub(super) fn binary_operands(&mut self, op: BinaryOp, [left, right]: &'a [Expr<'a>; 2]) -> ([u32; 2], IsSlice) {
        let usage = Usage::of(op);
        self.operands([(left, usage), (right, usage)])
    }

    #[inline]
    pub(super) fn binary_into(&mut self, op: BinaryOp, operands: &'a [Expr<'a>; 2], dst: u32, pos: Pos) -> IsSlice {
        let top = self.code.top;
        let (operands, is_slice) = self.binary_operands(op, operands);
        self.emit_binary(op, dst, operands, pos);
        self.code.top = top;
        is_slice
    }

    #[inline]
    pub(super) fn emit_binary(&mut self, op: BinaryOp, dst: u32, [left, right]: [u32; 2], pos: Pos) {
        use BinaryOp::*;
        let opcode = match op {
            Add => Opcode::Add,
            Subtract => Opcode::Sub,
            Multiply => Opcode::Mul,
            Divide => Opcode::Div,
            Remainder => Opcode::Rem,
            Concat => Opcode::Concat,
            ShiftLeft => Opcode::ShiftLeft,
            ShiftRight => Opcode::ShiftRight,
            ShiftRightLogical => Opcode::ShiftRightUnsigned,
            BitAnd => Opcode::And,
            BitXor => Opcode::Xor,
            BitOr => Opcode::Or,
            Less | Greater => Opcode::Less,
            LessEqual | GreaterEqual => Opcode::LessEqual,
            Equal => Opcode::Equal,
            NotEqual => Opcode::NotEqual,
            Identical => Opcode::Same,
            NotIdentical => Opcode::NotSame,
            In => Opcode::Contains,
        };
        self.emit(
            opcode,
            if matches!(op, Greater | GreaterEqual) { [dst, right, left] } else { [dst, left, right] },
            pos,
        );
    }

    fn conditional_into(&mut self, [condition, then, otherwise]: &'a [Expr<'a>; 3], dst: u32, pos: Pos) -> IsSlice {
        let (other, done) = (self.code.label(), self.code.label());
        self.branch(condition, false, other);
        let mut is_slice = self.lower_into(then, dst);
        self.jump(done, pos);
        self.code.bind(other);
        is_slice |= self.lower_into(otherwise, dst);
        self.code.bind(done);
        is_slice
    }

    /// The vector under all the dimensions of a slice, and the range of registers that holds their bounds.
    pub(super) fn slice_parts(&mut self, slice: &'a Slice<'a>, pos: Pos) -> (Operand, [u32; 2]) {
        let inner =
            |slice: &&'a Slice<'a>| if let ExprKind::Slice(inner) = slice.vector.kind { Some(inner) } else { None };
        let dimensions: Vec<_> = std::iter::successors(Some(slice), inner).collect();
        let (vector, _) = self.operand(&dimensions[dimensions.len() - 1].vector, Usage::Read);
        let first = self.code.top;
        for dimension in dimensions.into_iter().rev() {
            for (part, default) in [(&dimension.start, 0), (&dimension.bound, -1), (&dimension.step, 1)] {
                match part {
                    Some(part) => self.push(part, Usage::Read),
                    None => {
                        let (default, register) = (self.code.int(default), self.code.reserve());
                        self.copy(register, default, pos);
                    }
                }
            }
        }
        (vector, [first, self.code.top - first])
    }

    fn vector_into(&mut self, elements: &'a [Element<'a>], dst: u32, pos: Pos) {
        let top = self.code.top;
        let gathered = elements.iter().take(MAX_GATHERED).take_while(|element| element.second.is_none()).count();
        let rest = &elements[gathered.max(1).min(elements.len())..];
        let vector = if rest.is_empty() { dst } else { top };
        if let Some(Element { first: count, second: Some(item) }) = elements.first() {
            let ([count, item], _) = self.operands([(count, Usage::Read), (item, Usage::Kept)]);
            self.emit(Opcode::Repeat, [vector, count, item], pos);
        } else {
            elements[..gathered].iter().for_each(|element| self.push_passed(&element.first));
            self.emit(Opcode::NewVector, [vector, top, gathered as u32], pos);
        }
        for element in rest {
            self.code.top = top;
            self.code.reserve();
            let [count, item] = match &element.second {
                Some(item) => self.operands([(&element.first, Usage::Read), (item, Usage::Kept)]).0,
                None => [self.code.int(1).0, self.value(&element.first).0],
            };
            self.emit(Opcode::AppendRepeated, [Operand::register(vector).0, count, item], pos);
        }
        self.copy(dst, Operand::register(vector), pos);
    }

    fn table_into(&mut self, elements: &'a [Element<'a>], dst: u32, pos: Pos) {
        let table = if elements.is_empty() { dst } else { self.code.reserve() };
        self.emit(Opcode::NewTable, [table], pos);
        for Element { first: key, second: item } in elements {
            let [key, item] = match item {
                Some(item) => self.operands([(key, Usage::Read), (item, Usage::Kept)]).0,
                None => [self.operand(key, Usage::Read).0.0, self.code.constant(Constant::Nil).0],
            };
            self.emit(Opcode::AddEntry, [Operand::register(table).0, key, item], pos);
            self.code.top = table + 1;
        }
        self.copy(dst, Operand::register(table), pos);
    }

    fn try_into(&mut self, operator: &'a TryOperator<'a>, dst: u32, pos: Pos) {
        let guard = self.code.begin_guard();
        let done = self.code.label();
        let outer = self.try_operator_end.replace((done, self.enclosures.len()));
        self.enclosures.push(Enclosure::Guarded);
        self.statement(&operator.statement);
        self.enclosures.pop();
        self.try_operator_end = outer;
        self.code.bind(done);
        let end = self.code.next_pc();
        self.truth_into(dst, pos, |lowerer| {
            lowerer.code.begin_handler(guard, end);
            let exception = lowerer.code.reserve();
            lowerer.emit(Opcode::Catch, [exception], pos);
            if !operator.classes.is_empty() {
                let (caught, other) = (lowerer.code.label(), lowerer.code.label());
                lowerer.test_exception(exception, operator.classes, other);
                lowerer.jump(caught, pos);
                lowerer.code.bind(other);
                lowerer.emit(Opcode::Rethrow, [Operand::register(exception).0], pos);
                lowerer.code.bind(caught);
            }
        });
    }
}

fn fold_opcode(op: BinaryOp) -> Opcode {
    match op {
        BinaryOp::Multiply => Opcode::FoldMul,
        BinaryOp::BitAnd => Opcode::FoldAnd,
        BinaryOp::BitOr => Opcode::FoldOr,
        BinaryOp::BitXor => Opcode::FoldXor,
        BinaryOp::Concat => Opcode::FoldConcat,
        _ => Opcode::FoldAdd,
    }
}

fn type_name(name: TypeName) -> bytecode::TypeName {
    use bytecode::TypeName::*;
    match name {
        TypeName::Char => Char,
        TypeName::Int => Int,
        TypeName::Long => Long,
        TypeName::Float => Float,
        TypeName::Hide => Hide,
        TypeName::HideBlock => Hideblock,
        TypeName::Vec => Vector,
        TypeName::Tab => Table,
        TypeName::Fun => Function,
        TypeName::Fiber => Fiber,
        TypeName::Class => Class,
        TypeName::Obj => Object,
        TypeName::Thread => Thread,
        TypeName::Type => Type,
    }
}
