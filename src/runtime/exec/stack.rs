//! A fiber's stack of frames.
//!
//! Invariant: a frame's first value links it to its caller (see `c_templates/interpreter.h`) and holds no stack
//! address, so a stack can move. Other values mean something only while their registers are live.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::driver::Step;
use crate::bytecode::{FIRST_PARAMETER, FunctionId, Opcode};
use crate::runtime::heap::Tracer;
use crate::runtime::image::{Image, Registers};
use crate::runtime::layout::*;
use crate::runtime::unbranded::{Driver, Value};
use crate::runtime::{Mutator, Place, Result};

#[allow(improper_ctypes)] // C sees only the `RawVm` at the start.
unsafe extern "C" {
    fn dino_interpret(vm: &mut Driver) -> i64;
    fn dino_enter(vm: &mut Driver) -> i64;
    fn dino_return(vm: &mut Driver) -> i64;
}

/// From so many values on, a stack that grows is counted with those of the other fibers.
const LARGE_STACK: usize = 1 << 16;

/// A frame, by the index of its first value, and the instruction that it is at.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub frame: usize,
    pub ip: *mut Code,
}

/// One frame found by a walk.
pub(super) struct Walked {
    pub frame: usize,
    pub place: Place,
}

#[derive(Default)]
pub(super) struct Stack {
    values: Vec<MaybeUninit<Value>>,
    /// Where each run of the interpreter stands, outermost first, that waits for C or Rust code.
    pub paused: Vec<Point>,
}

impl Stack {
    #[inline]
    pub fn at(&mut self, index: usize) -> *mut Value {
        self.values.as_mut_ptr().wrapping_add(index).cast()
    }

    #[inline]
    pub fn end(&mut self) -> *mut Value {
        self.at(self.values.len())
    }

    #[inline]
    pub fn index_of(&self, address: *const Value) -> usize {
        (address as usize - self.values.as_ptr() as usize) / size_of::<Value>()
    }

    /// Tells whether it now has `size` values.
    #[inline]
    pub fn reserve(&mut self, size: usize) -> bool {
        size <= self.values.len() || self.grow(size)
    }

    #[cold]
    fn grow(&mut self, size: usize) -> bool {
        let size = size.max(self.values.len() * 2);
        let has_grown = self.values.try_reserve_exact(size - self.values.len()).is_ok();
        if has_grown {
            // SAFETY: the values need no initialization.
            unsafe { self.values.set_len(size) };
        }
        has_grown
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_large(&self) -> bool {
        self.values.len() >= LARGE_STACK / 64
    }

    /// Gives up the room that lies far above `top`, the innermost frame.
    pub fn shrink(&mut self, image: &Image, top: usize) {
        let kept = 2 * (top + image.largest_frame) + 256;
        if self.values.len() > 2 * kept {
            self.values.truncate(kept);
            self.values.shrink_to_fit();
        }
    }

    /// The value has been written.
    #[inline]
    pub fn get(&self, index: usize) -> Value {
        // SAFETY: by the bytecode's rules, only what was written is read.
        unsafe { self.values[index].assume_init() }
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: Value) {
        self.values[index].write(value);
    }

    /// Copies values that may not all have been written.
    pub fn part(&self, range: std::ops::Range<usize>) -> &[MaybeUninit<Value>] {
        &self.values[range]
    }

    pub fn set_raw(&mut self, index: usize, value: MaybeUninit<Value>) {
        self.values[index] = value;
    }

    /// Writes the link of a frame. `caller` is null at the bottom of a run.
    #[inline]
    pub fn link(&mut self, frame: usize, caller: *mut Code, callable: *const Callable) {
        self.set(frame, Value::from_words(caller as u64, callable as i64));
    }

    #[inline]
    pub fn calling_instruction(&self, frame: usize) -> *mut Code {
        self.get(frame).tag as *mut Code
    }

    #[inline]
    pub fn caller(&self, frame: usize) -> Option<Point> {
        let ip = self.calling_instruction(frame);
        // SAFETY: a link points to a call, whose third operand is the window.
        let window = unsafe { ip.as_ref() }?.operands[2] as usize / size_of::<Value>();
        Some(Point { frame: frame - window, ip })
    }

    #[inline]
    pub fn callable(&self, frame: usize) -> &Callable {
        // SAFETY: a link points into the image's callables, which never move.
        unsafe { &*(self.get(frame).bits as *const Callable) }
    }

    #[inline]
    pub fn place(&self, image: &Image, point: Point) -> Place {
        self.callable(point.frame).place(image, point.ip)
    }

    /// The frames of one run, innermost first.
    pub fn walk(&self, image: &Image, top: Point) -> impl Iterator<Item = Walked> {
        let points = std::iter::successors(Some(top), |point| self.caller(point.frame));
        points.map(move |point| Walked { frame: point.frame, place: self.place(image, point) })
    }

    /// Visits the live registers of one run, whose `top` frame may itself be in the middle of a call.
    pub fn visit_run(&mut self, image: &Image, tracer: &mut Tracer, top: Point, mut is_calling: bool) {
        let mut next = Some(top);
        // Deep stacks repeat one call, so the last answer is kept.
        let mut known: Option<(*mut Code, Registers)> = None;
        while let Some(point) = next {
            let live = known.take().filter(|known| known.0 == point.ip).map(|known| known.1).unwrap_or_else(|| {
                let place = self.place(image, point);
                image.roots(place.function, place.pc, is_calling)
            });
            tracer.count_frame();
            for &register in live.iter() {
                // SAFETY: a live register has been written.
                tracer.visit_root(unsafe { self.values[point.frame + register as usize].assume_init_mut() });
            }
            known = is_calling.then_some((point.ip, live));
            (next, is_calling) = (self.caller(point.frame), true);
        }
    }

    pub fn visit_paused_runs(&mut self, image: &Image, tracer: &mut Tracer) {
        (0..self.paused.len()).for_each(|run| self.visit_run(image, tracer, self.paused[run], false));
    }
}

impl Callable {
    #[inline]
    fn place(&self, image: &Image, ip: *const Code) -> Place {
        let pc = (ip as usize - self.code as usize) / size_of::<Code>();
        Place { function: self.id - image.function_id(0), pc: pc as u32 }
    }
}

impl Driver {
    #[inline]
    pub(super) fn stack(&mut self) -> &mut Stack {
        &mut self.raw.running_mut().stack
    }

    #[inline]
    pub(super) fn go_to(&mut self, point: Point) {
        (self.raw.frame, self.raw.stack_end) = (self.stack().at(point.frame), self.stack().end());
        self.raw.ip = point.ip;
    }

    #[inline]
    pub(super) fn address_of(&mut self, place: Place) -> *mut Code {
        self.image.callable(place.function).code.wrapping_add(place.pc as usize)
    }

    pub(super) fn opcode(&self) -> Opcode {
        let Place { function, pc } = self.place();
        self.image.program.functions[function as usize].code[pc as usize].opcode
    }

    /// Records the arguments of the running function, which has not yet started.
    pub(in crate::runtime) fn observe_own_arguments(&mut self) {
        let (first, function) = (self.point().frame + FIRST_PARAMETER as usize, self.place().function);
        let count = self.image.program.functions[function as usize].parameters as usize;
        let arguments: Vec<Value> = (first..first + count).map(|index| self.stack().get(index)).collect();
        self.image.observe_arguments(function, &arguments);
    }

    /// Stacks lie outside the heap, so together they get half as much.
    #[cold]
    fn can_afford_stack(&mut self, size: usize) -> bool {
        let taken = if size < LARGE_STACK { 0 } else { self.total_stack_size() };
        self.can_afford((taken + size * 2) * size_of::<Value>() * 2)
    }

    /// Makes the running stack hold `size` values.
    #[inline]
    pub(super) fn reserve_stack(&mut self, size: usize) -> Result<()> {
        let (point, before) = (self.point(), self.stack().values.len());
        let has_room = size <= before || self.can_afford_stack(size) && self.stack().reserve(size);
        if size > before {
            // It is collections that shrink the stacks.
            let added = self.stack().values.len() - before;
            self.count_toward_collection(added * size_of::<Value>());
            self.raw.running_mut().raw.parked_at = NOT_PARKED;
        }
        self.go_to(point);
        self.raw.running_mut().raw.stack_end = self.raw.stack_end;
        if has_room { Ok(()) } else { Err(self.no_memory("more calls")) }
    }

    /// Runs the interpreter from where it stands, and gives the event that stops it.
    #[inline]
    pub(super) fn interpret(&mut self, step: Step) -> i64 {
        // SAFETY: the frame and the instruction are those of loaded code, which keeps the bytecode's rules.
        unsafe {
            match step {
                Step::Run => dino_interpret(self),
                Step::Enter => dino_enter(self),
                Step::Return => dino_return(self),
            }
        }
    }

    /// Those of the instruction that the interpreter is at.
    #[inline]
    pub(super) fn operands(&self) -> [i32; 4] {
        // SAFETY: it stands at loaded code.
        unsafe { (*self.raw.ip).operands }
    }

    /// # Safety
    /// `operand` is an input of an instruction of the function that `frame` runs.
    #[inline]
    pub(in crate::runtime) unsafe fn operand(&self, frame: *const Value, operand: i32) -> Value {
        let base = if operand & 1 == 1 { self.raw.constants } else { frame };
        unsafe { *base.byte_add(operand as usize & !1) }
    }

    /// # Safety
    /// `ip` is an instruction of the function that `frame` runs.
    #[inline]
    pub(in crate::runtime) unsafe fn locate(&self, frame: *const Value, ip: *const Code) -> (FunctionId, u32) {
        let place = unsafe { &*((*frame).bits as *const Callable) }.place(&self.image, ip);
        (place.function, place.pc)
    }
}

impl Mutator<'_> {
    /// Where the interpreter stands.
    #[inline]
    pub(super) fn point(&self) -> Point {
        Point { frame: self.raw.running().stack.index_of(self.raw.frame), ip: self.raw.ip }
    }

    /// The instruction that the interpreter is at. Only for the hooks that it calls at a safepoint.
    pub(in crate::runtime) fn place(&self) -> Place {
        self.raw.running().stack.place(&self.image, self.point())
    }

    /// The frames of the running fiber, innermost first. Only for the hooks that are called at a safepoint.
    pub(in crate::runtime) fn call_stack(&self) -> impl Iterator<Item = Place> {
        let stack = &self.raw.running().stack;
        let runs = std::iter::once(self.point()).chain(stack.paused.iter().rev().copied());
        runs.flat_map(|top| stack.walk(&self.image, top)).map(|walked| walked.place)
    }

    /// How many calls the running fiber has in progress. It is exact only without native code.
    pub fn call_depth(&self) -> usize {
        (super::MAX_CALL_DEPTH - self.raw.depth_left) as usize
    }
}
