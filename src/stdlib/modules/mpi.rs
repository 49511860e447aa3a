//! The builtins behind `mpi.d`: what Dino's longs cannot do themselves.

use rug::Integer;

use super::Whole;
use super::soft_float::{leading_integer, split_sign};
use crate::runtime::{Long, Text};

/// The module's limits. The builtins hold to them too, since a bytecode file can call them with anything.
const MOST_BYTES: i64 = 128;
const BASES: (i64, i64) = (2, 16);

crate::builtins! { Hidden;
    /// The low `size` bytes of `value`, as a signed or an unsigned number.
    fn mpi_wrap(vm, value: Whole, size: i64, is_signed: bool) -> Long {
        let (value, bits) = (value.0.get(), 8 * size.clamp(1, MOST_BYTES) as u32);
        let wrapped = if is_signed { value.keep_signed_bits_ref(bits).into() } else { value.keep_bits_ref(bits).into() };
        Ok(vm.new_long(&wrapped))
    }

    /// The exact result of the operator with this character; nil for a division by zero.
    fn mpi_operate(vm, a: Whole, operator: i64, b: Whole) -> Option<Long> {
        let (a, b) = (Integer::clone(&a.0.get()), &*b.0.get());
        Ok(Some(vm.new_long(&match operator as u8 {
            b'+' => a + b,
            b'-' => a - b,
            b'*' => a * b,
            b'&' => a & b,
            b'|' => a | b,
            b'^' => a ^ b,
            b'/' if *b != 0 => a / b,
            b'%' if *b != 0 => a % b,
            _ => return Ok(None),
        })))
    }

    /// `value` shifted left, or right for a negative `count`.
    fn mpi_shift(vm, value: Whole, count: i64) -> Long {
        Ok(vm.new_long(&(&*value.0.get() << count.clamp(-8 * MOST_BYTES, 8 * MOST_BYTES) as i32).into()))
    }

    /// The number that `text` starts with, after blanks; 0 if there is none.
    fn mpi_read(vm, text: Text, base: i64, is_signed: bool) -> Long {
        let text = text.utf8();
        let (is_negative, digits) = if is_signed { split_sign(text.trim_start()) } else { (false, text.trim_start()) };
        let magnitude = leading_integer(digits, base.clamp(BASES.0, BASES.1) as u32);
        Ok(vm.new_long(&if is_negative { -magnitude } else { magnitude }))
    }

    /// The digits of `value`.
    fn mpi_write(vm, value: Whole, base: i64) -> Text {
        vm.new_string(&value.0.get().to_string_radix(base.clamp(BASES.0, BASES.1) as i32))
    }
}
