//! Interpolated strings.

use super::expression::Usage;
use super::{Lowerer, Operand};
use crate::bytecode::{Constant, MAX_PARAMETERS, Opcode};
use crate::prelude::Space;
use crate::syntax::Pos;
use crate::syntax::ast::{ExprKind, Piece};

/// Up to so many pieces are joined one by one, as by `@`, which native code makes one step of. More go to `sput`.
const MAX_JOINED: usize = 16;

const PERCENT: u32 = '%' as u32;

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn interpolation_into(&mut self, pieces: &'a [Piece<'a>], dst: u32, pos: Pos) {
        let top = self.code.top;
        self.linker.check_limit(pieces.len(), MAX_PARAMETERS, "pieces in this string", pos);
        let builtin = if pieces.iter().any(|piece| piece.format.is_some()) {
            self.push_format_and_values(pieces, pos);
            "sputf"
        } else if pieces.len() > MAX_JOINED {
            pieces.iter().for_each(|piece| self.push(&piece.value, Usage::Read));
            "sput"
        } else {
            return self.join_pieces(pieces, dst, pos);
        };
        let builtin = self.linker.library_name(Space::Io, builtin);
        self.emit(Opcode::CallBuiltin, [dst, builtin, top, self.code.top - top], pos);
    }

    fn join_pieces(&mut self, pieces: &'a [Piece<'a>], dst: u32, pos: Pos) {
        let top = self.code.top;
        let (mut joined, rest) = match pieces {
            [first, rest @ ..] if !rest.is_empty() => (self.operand(&first.value, Usage::Read).0, rest),
            _ => (self.code.text(""), pieces),
        };
        if rest.is_empty() {
            return self.emit(Opcode::NewString, [dst, joined.0], pos);
        }
        for (index, piece) in rest.iter().enumerate() {
            let (value, _) = self.operand(&piece.value, Usage::Read);
            let result = if index + 1 == rest.len() { dst } else { top };
            self.emit(Opcode::JoinText, [result, joined.0, value.0], pos);
            self.code.top = top;
            joined = Operand::register(self.code.reserve());
        }
    }

    fn push_format_and_values(&mut self, pieces: &'a [Piece<'a>], pos: Pos) {
        let (mut format, register) = (Vec::new(), self.code.reserve());
        for piece in pieces {
            if let (ExprKind::String(codes), None) = (&piece.value.kind, piece.format) {
                format
                    .extend(codes.iter().flat_map(|&code| std::iter::repeat_n(code, 1 + usize::from(code == PERCENT))));
            } else {
                format.extend(piece.format.unwrap_or(&[PERCENT, 's' as u32]));
                self.push(&piece.value, Usage::Read);
            }
        }
        let format = self.code.constant(Constant::String(format));
        self.copy(register, format, pos);
    }
}
