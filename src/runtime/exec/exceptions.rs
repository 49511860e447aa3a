//! Throwing, finding the handler, and the report of an exception that has none.

use std::fmt::{Display, Write};

use super::stack::Point;
use crate::bytecode::{FunctionId, Opcode, Position};
use crate::prelude::Class;
use crate::runtime::unbranded::Driver;
use crate::runtime::{Mutator, TextBuffer, Value, print};

/// An exception is on its way; the `Vm` holds it.
#[derive(Clone, Copy, Debug)]
pub struct Thrown;

pub type Result<T> = std::result::Result<T, Thrown>;

/// An instruction of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub function: FunctionId,
    pub pc: u32,
}

/// An exception that nothing caught.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The name of its class.
    pub class: String,
    pub message: String,
    /// The frames that it passed, innermost first.
    pub trace: Vec<Place>,
    /// Where it was thrown, or where the user's code called the library code that threw it.
    pub position: Option<Position>,
}

impl<'gc> Mutator<'gc> {
    /// Throws an instance of a standard exception class.
    #[cold]
    pub fn raise(&mut self, class: Class, message: impl Display) -> Thrown {
        let mut text = TextBuffer::default();
        write!(text, "{message}").unwrap_or_default();
        self.raise_text(class, text)
    }

    /// Throws with a message that ends in an account of the value at fault.
    #[cold]
    pub fn refuse(&mut self, class: Class, message: &str, value: Value<'gc>) -> Thrown {
        let mut text = TextBuffer::default();
        text.push_str(message);
        text.push(b' '.into());
        print::write_description(self, &mut text, value);
        self.raise_text(class, text)
    }

    fn raise_text(&mut self, class: Class, mut text: TextBuffer) -> Thrown {
        self.control.waiting = None;
        let message = text.to_text(self).map(|text| text.frozen());
        let exception = self.new_standard_instance(class, message.ok().into());
        self.throw(exception.into())
    }

    /// Throws `exception`, or `optype` if it is not one.
    pub fn throw(&mut self, exception: Value<'gc>) -> Thrown {
        self.restore_trace(exception);
        self.raw.exception = exception.rebranded();
        self.rethrow(exception)
    }

    pub(in crate::runtime) fn rethrow(&mut self, exception: Value<'gc>) -> Thrown {
        if !self.image.is_instance(exception, Class::Except as u32) {
            return self.bad_operand("`throw`", "an instance of `except`", exception);
        }
        if self.exception().as_instance() != exception.as_instance() {
            self.restore_trace(exception);
        }
        self.raw.exception = exception.rebranded();
        Thrown
    }

    /// The exception that was thrown last.
    pub fn exception(&self) -> Value<'gc> {
        self.raw.exception.rebranded()
    }

    /// Puts back what [`Self::exception`] gave, after calls that the program must not notice.
    pub fn restore_exception(&mut self, exception: Value<'gc>) {
        self.raw.exception = exception.rebranded();
        self.restore_trace(exception);
    }

    pub(in crate::runtime) fn no_result(&mut self) -> Thrown {
        self.raise(Class::Accessop, "the function gave no result to use")
    }

    /// The report for the exception that was thrown last.
    pub fn failure(&mut self) -> Failure {
        self.control.is_failing = false;
        let (exception, trace) = (self.exception(), self.control.trace.clone());
        let function = exception.as_instance().and_then(|instance| self.image.function_of_block(instance.block()));
        let class = function.map_or("except", |function| self.image.function_name(function)).to_owned();
        let has_message = function.and_then(|function| self.image.function(function)).is_some_and(|it| it.in_library);
        let is_error = has_message || self.image.is_instance(exception, Class::Error as u32);
        let message = is_error.then(|| self.member(exception, "msg").ok()).flatten();
        let message = message.and_then(|message| self.to_text(message).ok()?).map(|text| text.to_string());
        (self.raw.exception, self.control.trace) = (exception.rebranded(), trace.clone());

        let functions = &self.image.program.functions;
        let in_user_code = trace.iter().find(|place| !functions[place.function as usize].in_library).or(trace.first());
        let position = in_user_code.map(|place| functions[place.function as usize].code[place.pc as usize].position);
        Failure { class, message: message.unwrap_or_else(|| "the exception was not caught".into()), trace, position }
    }
}

impl Driver {
    /// Gives the exception that was just thrown at `place` the class that the bytecode names for a missing value.
    #[inline]
    pub(super) fn blame_missing_value(&mut self, place: Place) {
        let exception = self.raw.exception;
        if let Some(class) = self.image.program.functions[place.function as usize].code[place.pc as usize].if_missing
            && self.image.is_instance(exception, Class::Accessop as u32)
            && let Ok(message) = self.member(exception, "msg")
        {
            self.raw.exception = self.new_standard_instance(class, message).into();
        }
    }

    /// Notes that the exception has reached a frame. A frame that rethrows was noted when it caught.
    #[inline]
    pub(super) fn trace(&mut self, place: Place) {
        self.image.observe_throw(place);
        let opcode = self.image.program.functions[place.function as usize].code[place.pc as usize].opcode;
        if opcode != Opcode::Rethrow || self.control.trace.is_empty() {
            self.control.trace.push(place);
        }
    }

    /// Pops frames until one has a handler, and goes there; tells whether one of this run had.
    /// Without an instruction, the top frame is one that native code has already left.
    pub(super) fn find_handler(&mut self) -> bool {
        let mut point = self.point();
        loop {
            if !point.ip.is_null() {
                let place = self.raw.running().stack.place(&self.image, point);
                if self.control.trace.is_empty() {
                    self.blame_missing_value(place);
                }
                self.trace(place);
                if let Some(pc) = self.image.handler_at(place)
                    && !self.control.is_failing
                {
                    let ip = self.address_of(Place { pc, ..place });
                    self.go_to(Point { ip, ..point });
                    return true;
                }
            }
            self.raw.depth_left += 1;
            let Some(caller) = self.stack().caller(point.frame) else { return false };
            point = caller;
        }
    }
}
