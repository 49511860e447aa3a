//! The statements that make one string of several pieces.

use super::function::Printer;
use super::values::quoted;
use crate::bytecode::Element;
use crate::jit::ir::{Const, Join, Type, Val};

/// With its sign.
const LONGEST_INT: usize = 20;

impl Printer<'_, '_> {
    pub(super) fn join(&mut self, value: Val, join: Join, failure: &str) {
        let (pieces, name) = (&self.graph[value].args, self.variable(value));
        if join.is_inline {
            self.write_short_string(&name, pieces);
        }
        let otherwise = if join.is_inline { "else " } else { "" };
        let call = match pieces[..] {
            [left, right] if join.may_be_long => {
                format!("rt_join_long(vm, {}, {})", self.boxed(left), self.boxed(right))
            }
            _ => format!("rt_join_all(vm, {}, {}, {})", self.array(pieces), pieces.len(), u8::from(!join.may_be_long)),
        };
        self.line(format!("{otherwise}CHECK({name} = {call}, {failure});"));
        if join.is_frozen {
            self.line(format!("{name}->header.flags |= FLAG_FROZEN;"));
        }
    }

    /// An `if`, which the caller adds an `else` to.
    fn write_short_string(&mut self, name: &str, pieces: &[Val]) {
        let (mut tests, mut lengths, mut fixed, mut writes) = (String::new(), String::new(), 0, Vec::new());
        for &piece in pieces {
            let text = self.graph.as_const(piece).and_then(|constant| constant.string(self.output.reader));
            if let Some((_, codes)) = text.filter(|text| text.0 == Element::Byte && text.1.len() <= Const::LONGEST_TEXT)
            {
                fixed += codes.len();
                writes.push(format!("end = put_text(end, {}, {});", quoted(codes), codes.len()));
                continue;
            }
            let payload = self.payload(piece);
            writes.push(match self.graph[piece].ty {
                Type::VECTOR => {
                    tests += &format!("can_read({payload}, ELEMENT_BYTE) && ");
                    lengths += &format!(" + {payload}->length");
                    format!("end = put_string(end, {payload});")
                }
                Type::INT => {
                    fixed += LONGEST_INT;
                    format!("end = put_int(end, {payload});")
                }
                _ => {
                    tests += &format!("{payload} < 256 && ");
                    fixed += 1;
                    format!("*end++ = (u8){payload};")
                }
            });
        }
        self.line(format!("if (LIKELY({tests}has_room_for_string(vm, {fixed}ll{lengths})))"));
        self.open_block_if(true);
        self.line("u8 *end = open_string(vm);".to_owned());
        writes.into_iter().for_each(|statement| self.line(statement));
        self.line(format!("{name} = close_string(vm, end);"));
        self.close_block_if(true);
    }
}
