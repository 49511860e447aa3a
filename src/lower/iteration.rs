//! `for … of`.
//!
//! Over what is sure to be a vector, it is a counted loop. Otherwise one loop serves every kind of source: a round over
//! a vector or a table takes its element in one instruction, which jumps over the code for the other kinds.

use super::code::Label;
use super::{Enclosure, Lowerer, Operand};
use crate::bytecode::{Constant, Opcode, TypeName};
use crate::prelude::{Class, Space};
use crate::resolve::{Place, Shape};
use crate::syntax::Pos;
use crate::syntax::ast::{Expr, ExprKind, ForOf};

/// The registers of a loop.
#[derive(Clone, Copy)]
struct Walk {
    source: u32,
    /// An index, a position in a table, or the count of the rounds so far.
    cursor: u32,
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn element_loop(&mut self, header: &'a ForOf<'a>, pos: Pos) {
        let Operand(source) = self.subject(&header.source);
        let walk = Walk { source, cursor: self.code.reserve() };
        let (zero, endless) = (self.code.int(0), self.code.int(i64::MAX));
        self.copy(walk.cursor, zero, pos);
        let (exit, next, is_vector) = (self.code.label(), self.code.label(), self.is_vector(&header.source));
        if is_vector {
            self.emit(Opcode::Length, [self.code.top, source], pos);
            self.emit_jump(Opcode::JumpNotLess, [walk.cursor, self.code.top], exit, pos);
        }
        let head = self.loop_head(pos);
        self.tick(pos);
        self.probe_round(pos, pos);
        self.enclosures.push(Enclosure::Breakable { exit, next });
        self.block(&header.body, pos, |lowerer| {
            let (top, declares) = (lowerer.code.top, header.declares_val.is_some());
            let item = lowerer.landing(&header.item.pattern, declares);
            match is_vector {
                true => lowerer.emit(Opcode::Index, [item, source, walk.cursor], pos),
                false => lowerer.fetch(walk, item, exit, header.source.pos),
            }
            let parts = lowerer.parts_of(header.source.bare());
            lowerer.check_into(item, Operand::register(item), parts.read(), header.source.pos);
            if let Some(key) = header.key.map(|key| &key.pattern) {
                let register = lowerer.landing(key, declares);
                match is_vector {
                    true => lowerer.copy(register, Operand::register(walk.cursor), pos),
                    false => lowerer.emit(Opcode::ElementKey, [register, source, walk.cursor], pos),
                }
                lowerer.check_into(register, Operand::register(register), parts.key(), header.source.pos);
                lowerer.bind_or_raise(key, Operand::register(register));
            }
            match declares {
                true => lowerer.bind_or_raise(&header.item.pattern, Operand::register(item)),
                false => lowerer.assign_target(&header.item.pattern, Operand::register(item)),
            }
            lowerer.code.top = top;
        });
        self.enclosures.pop();
        self.code.bind(next);
        // No int is above the largest, so native code need not test for it.
        let (step, limit) =
            if is_vector { (Opcode::StepLess, self.code.top) } else { (Opcode::StepLessEqual, endless.0) };
        if is_vector {
            self.emit(Opcode::Length, [limit, source], pos);
        }
        self.emit_jump(step, [walk.cursor, walk.cursor, limit], head, pos);
        self.code.bind(exit);
    }

    fn is_vector(&self, source: &Expr) -> bool {
        matches!(source.bare().kind, ExprKind::Vector(_) | ExprKind::String(_) | ExprKind::Slice(_))
            || self.types.of(source).satisfies(Shape::Vec(None).into(), self.model)
    }

    /// The register in which the value for a pattern arrives: that of its variable, if it is just a new one.
    fn landing(&mut self, pattern: &Expr, is_declared: bool) -> u32 {
        match pattern.kind {
            ExprKind::Name(_) if is_declared && self.model[self.decl(&pattern.mark)].place == Place::Register => {
                self.linker.home(self.decl(&pattern.mark)).register
            }
            _ => self.code.reserve(),
        }
    }

    /// Puts the next element in `item`, or jumps to `exit`.
    fn fetch(&mut self, walk: Walk, item: u32, exit: Label, pos: Pos) {
        let Walk { source, cursor } = walk;
        let [in_table, in_object, done] = [(); 3].map(|()| self.code.label());
        let [vector, table] =
            [TypeName::Vector, TypeName::Table].map(|name| self.code.constant(Constant::Type(name)).0);
        self.emit_jump(Opcode::JumpElement, [item, source, cursor], done, pos);
        self.emit_jump(Opcode::JumpType, [source, vector], exit, pos);
        self.emit_jump(Opcode::JumpType, [source, table], in_table, pos);
        let file = self.class_operand(Class::File);
        self.emit_jump(Opcode::JumpNotInstance, [source, file.0, 1], in_object, pos);

        let (next_line, nil) =
            (self.linker.library_name(Space::Hidden, "next_line"), self.code.constant(Constant::Nil));
        self.emit(Opcode::CallBuiltin, [item, next_line, source, 1], pos);
        self.emit_jump(Opcode::JumpSame, [item, nil.0], exit, pos);
        self.jump(done, pos);

        self.code.bind(in_object);
        self.call_next(source, item, [done, exit], pos);

        // The entry at the cursor was removed, or the table has ended.
        self.code.bind(in_table);
        let (zero, one) = (self.code.int(0), self.code.int(1));
        self.emit(Opcode::Sub, [cursor, cursor, one.0], pos);
        self.emit(Opcode::NextEntry, [cursor, source, cursor], pos);
        self.emit_jump(Opcode::JumpLess, [cursor, zero.0], exit, pos);
        self.emit(Opcode::Element, [item, source, cursor], pos);
        self.code.bind(done);
    }

    /// `item = source.next ()`, which goes on to `done`, or to `exit` if it raises `eof`.
    fn call_next(&mut self, source: u32, item: u32, [done, exit]: [Label; 2], pos: Pos) {
        let (window, name) = (self.code.reserve(), self.linker.name("next"));
        self.code.reserve();
        self.emit(Opcode::GetMember, [window, source, name], pos);
        let guard = self.code.begin_guard();
        self.emit(Opcode::Call, [item, window, window, 0], pos);
        let (end, other) = (self.code.next_pc(), self.code.label());
        self.jump(done, pos);
        self.code.begin_handler(guard, end);
        self.emit(Opcode::Catch, [window], pos);
        let eof = self.class_operand(Class::Eof);
        self.emit_jump(Opcode::JumpNotCaught, [window, eof.0], other, pos);
        self.jump(exit, pos);
        self.code.bind(other);
        self.emit(Opcode::Rethrow, [window], pos);
        self.code.top = window;
    }

    pub(super) fn class_operand(&mut self, class: Class) -> Operand {
        self.code.constant(Constant::Library(self.linker.class_name(class)))
    }
}
