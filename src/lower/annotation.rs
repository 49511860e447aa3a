//! The run-time checks of annotations, for what [`crate::types`] has not proved.

use super::{Lowerer, Operand};
use crate::bytecode::{CHECK_ALLOWS_NIL, CHECK_IS_PROVED, CHECKS_ARGUMENT, Constant, Opcode, TypeName};
use crate::resolve::{Base, DeclId, Shape, Type};
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::{Pos, Symbol};
use crate::types::Known;

/// What has a type, as a message names it.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Variable(Symbol),
    Argument(Symbol),
    Result,
    /// Of the container with this name, if it has one.
    Element(Option<Symbol>),
    Key(Option<Symbol>),
}

/// The types that a container's annotation gives to its parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Parts<'a> {
    name: Option<Symbol>,
    key: Option<Type<'a>>,
    read: Option<Type<'a>>,
    written: Option<Type<'a>>,
}

impl<'a> Parts<'a> {
    pub fn read(self) -> Option<(Type<'a>, Subject)> {
        self.read.map(|ty| (ty, Subject::Element(self.name)))
    }

    pub fn written(self) -> Option<(Type<'a>, Subject)> {
        self.written.map(|ty| (ty, Subject::Element(self.name)))
    }

    pub fn key(self) -> Option<(Type<'a>, Subject)> {
        self.key.map(|ty| (ty, Subject::Key(self.name)))
    }
}

/// A type that a value must have, if any.
pub(super) type Demand<'a> = Option<(Type<'a>, Subject)>;

impl<'a> Lowerer<'_, 'a> {
    /// For the elements that indexing or slicing `container` reaches.
    #[inline]
    pub(super) fn parts_of(&self, container: &Expr) -> Parts<'a> {
        if !self.model.has_annotations {
            return Parts::default();
        }
        let (shape, name) = match container.kind {
            ExprKind::Slice(outer) => {
                let outer = self.parts_of(&outer.vector);
                (outer.read.map(|ty| ty.shape), outer.name)
            }
            ExprKind::Name(name) | ExprKind::Member(name, _) => (self.types.of(container).shape, Some(name)),
            _ => (self.types.of(container).shape, None),
        };
        let read = shape.and_then(Shape::element);
        let is_text = shape == Some(Shape::Str) && self.types.of(container).is_stated();
        Parts {
            name,
            key: shape.and_then(Shape::key),
            read,
            written: if is_text { Some(Shape::Char.into()) } else { read },
        }
    }

    #[inline]
    pub(super) fn demand_of(&self, decl: DeclId) -> Demand<'a> {
        self.model[decl].annotation.map(|&ty| (ty, Subject::Variable(self.model[decl].name)))
    }

    #[inline]
    pub(super) fn unless_proved(&self, demand: Demand<'a>, known: impl FnOnce() -> Known<'a>) -> Demand<'a> {
        demand.filter(|&(wanted, _)| !known().satisfies(wanted, self.model))
    }

    /// An operand that holds `value` as `demand` wants it. It may take the first free register.
    #[inline]
    pub(super) fn checked(&mut self, value: Operand, demand: Demand<'a>, pos: Pos) -> Operand {
        match demand {
            Some((wanted, _)) if is_converting(wanted.shape) => {
                let register = self.code.reserve();
                self.check_into(register, value, demand, pos);
                Operand::register(register)
            }
            Some((wanted, subject)) => {
                self.emit_check(None, value, wanted, subject, pos);
                value
            }
            None => value,
        }
    }

    /// Writes `dst` only if the value passes.
    pub(super) fn check_into(&mut self, dst: u32, value: Operand, demand: Demand<'a>, pos: Pos) {
        match demand {
            Some((wanted, subject)) if is_converting(wanted.shape) => {
                self.emit_check(Some(dst), value, wanted, subject, pos)
            }
            _ => {
                self.checked(value, demand, pos);
                self.copy(dst, value, pos);
            }
        }
    }

    /// Lowers `produce` into `dst`, with a check between.
    #[inline]
    pub(super) fn produce_checked(
        &mut self,
        dst: u32,
        demand: Demand<'a>,
        pos: Pos,
        produce: impl FnOnce(&mut Self, u32),
    ) {
        if demand.is_none() {
            return produce(self, dst);
        }
        let unchecked = self.code.top;
        produce(self, unchecked);
        self.check_into(dst, Operand::register(unchecked), demand, pos);
    }

    /// Tells the optimizer the type that an annotation gives to `expr`, whose value was just put in `register`.
    #[inline]
    pub(super) fn assure(&mut self, expr: &Expr, register: u32) {
        if self.model.has_annotations
            && let Some(shape) = self.types.assured(expr)
        {
            self.state_shape(shape, register, expr.pos);
        }
    }

    pub(super) fn state_shape(&mut self, shape: Shape, register: u32, pos: Pos) {
        let opcode = match shape {
            Shape::Int => Opcode::CheckInt,
            Shape::Float => Opcode::CheckFloat,
            Shape::Char => Opcode::CheckChar,
            _ => return,
        };
        let demand = self.linker.name("a value must be of its annotated type");
        self.emit(opcode, [register, register, demand, CHECK_IS_PROVED], pos);
    }

    /// Checks what a register holds, element by element if it is a slice, which no branch may be given.
    #[inline]
    pub(super) fn check_slice(&mut self, register: u32, demand: Demand<'a>, pos: Pos) {
        if let Some((wanted, subject)) = demand {
            self.emit_bare_check(Some(register), Operand::register(register), wanted, subject, pos);
        }
    }

    fn emit_check(&mut self, dst: Option<u32>, value: Operand, wanted: Type<'a>, subject: Subject, pos: Pos) {
        let done = self.code.label();
        // Nil is common, and would take the slow path.
        if wanted.is_optional {
            let (nil, other) = (self.code.constant(Constant::Nil), self.code.label());
            if let Some(dst) = dst.filter(|&dst| value != Operand::register(dst)) {
                self.emit_jump(Opcode::JumpNotSame, [value.0, nil.0], other, pos);
                self.copy(dst, nil, pos);
                self.jump(done, pos);
                self.code.bind(other);
            } else {
                self.emit_jump(Opcode::JumpSame, [value.0, nil.0], done, pos);
            }
        }
        self.emit_bare_check(dst, value, wanted, subject, pos);
        self.code.bind(done);
    }

    fn emit_bare_check(
        &mut self,
        dst: Option<u32>,
        Operand(src): Operand,
        wanted: Type<'a>,
        subject: Subject,
        pos: Pos,
    ) {
        let demand = self.linker.name(&self.demand_text(wanted, subject));
        let nil_flag = if wanted.is_optional { CHECK_ALLOWS_NIL } else { 0 };
        let flags = nil_flag | if let Subject::Argument(_) = subject { CHECKS_ARGUMENT } else { 0 };
        let converting = |opcode| (opcode, [dst.unwrap_or_default(), src, demand, flags]);
        let testing = |opcode| (opcode, [src, demand, flags, 0]);
        let (opcode, operands) = match wanted.shape {
            Shape::Int => converting(Opcode::CheckInt),
            Shape::Float => converting(Opcode::CheckFloat),
            Shape::Char => converting(Opcode::CheckChar),
            Shape::Long => converting(Opcode::CheckLong),
            Shape::Str => testing(Opcode::CheckStr),
            Shape::Vec(_) => testing(Opcode::CheckVec),
            Shape::Tab(_) => testing(Opcode::CheckTab),
            Shape::Fun => testing(Opcode::CheckFun),
            Shape::Hide => testing(Opcode::CheckHide),
            Shape::Instance(class) => {
                let (opcode, class) = self.class_check(class);
                (opcode, [src, class, demand, flags])
            }
        };
        self.emit(opcode, operands, pos);
    }

    /// The instruction that checks for an instance of a class, and its operand for that.
    fn class_check(&mut self, class: Base) -> (Opcode, u32) {
        let func = match class {
            Base::Library(class) => return (Opcode::CheckInstance, self.class_operand(class).0),
            Base::Func(func) => self.through_inlays(func, |inlay, id| self.model[inlay].funcs.get(&id).copied()),
        };
        let is_leaf = self.types.subclasses(Base::Func(func)).is_empty() && !self.linker.workspace.options.interactive;
        match self.model[func].body.filter(|_| is_leaf) {
            Some(body) => (Opcode::CheckBlock, self.linker.block(body)),
            None => (Opcode::CheckClass, self.linker.function(func)),
        }
    }

    pub(super) fn demand_text(&self, wanted: Type, subject: Subject) -> String {
        let names = &self.linker.workspace.names;
        let of = |name: Option<Symbol>| name.map(|name| format!(" of `{}`", names.text(name))).unwrap_or_default();
        let subject = match subject {
            Subject::Variable(name) => format!("`{}`", names.text(name)),
            Subject::Argument(name) => format!("argument `{}`{}", names.text(name), of(self.func.name)),
            Subject::Result => format!("the result{}", of(self.func.name)),
            Subject::Element(name) => format!("an element{}", of(name)),
            Subject::Key(name) => format!("a key{}", of(name)),
        };
        format!("{subject} must be `{}`", self.model.spell(names, wanted))
    }

    /// The operand to store in `object.name`, which `target` spells. It may take the first free register.
    ///
    /// Where the object's class is not known, it is compared with each that has an annotated field of that name.
    #[inline]
    pub(super) fn checked_for_member(
        &mut self,
        target: &Expr,
        object: Operand,
        value: Operand,
        known: Known<'a>,
    ) -> Operand {
        let (ExprKind::Member(name, _), true) = (&target.kind, self.model.has_annotations) else { return value };
        let (types, subject, pos) = (self.types, Subject::Variable(*name), target.pos);
        if let Some(wanted) = types.field_at(target) {
            return self.checked(value, self.unless_proved(Some((wanted, subject)), || known), pos);
        }
        let mut doubtful =
            types.fields_named(*name).iter().filter(|fields| !known.satisfies(fields.ty, self.model)).peekable();
        if doubtful.peek().is_none() {
            return value;
        }
        let register = self.code.reserve();
        self.copy(register, value, pos);
        for fields in doubtful {
            let (check, done) = (self.code.label(), self.code.label());
            if let (Some(plain), 2..) = (plain_type(fields.ty.shape), fields.holders.len()) {
                let plain = self.code.constant(Constant::Type(plain));
                self.emit_jump(Opcode::JumpType, [register, plain.0], done, pos);
            }
            for (index, &holder) in fields.holders.iter().enumerate() {
                let (block, is_last) = (self.linker.block_around(holder), index + 1 == fields.holders.len());
                let other = if is_last { done } else { self.code.label() };
                self.emit_jump(Opcode::JumpNotBlock, [object.0, block], other, pos);
                if !is_last {
                    self.jump(check, pos);
                    self.code.bind(other);
                }
            }
            self.code.bind(check);
            self.check_into(register, Operand::register(register), Some((fields.ty, subject)), pos);
            self.code.bind(done);
        }
        Operand::register(register)
    }
}

/// Whether its check gives a value, which may be another than it was given.
fn is_converting(shape: Shape) -> bool {
    matches!(shape, Shape::Int | Shape::Long | Shape::Float | Shape::Char)
}

/// The type whose tag is all that the shape asks for.
fn plain_type(shape: Shape) -> Option<TypeName> {
    Some(match shape {
        Shape::Int => TypeName::Int,
        Shape::Float => TypeName::Float,
        Shape::Char => TypeName::Char,
        Shape::Vec(_) => TypeName::Vector,
        Shape::Tab(_) => TypeName::Table,
        _ => return None,
    })
}
