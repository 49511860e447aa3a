//! Native code's one way out.
//!
//! Invariant: no collection and no fiber switch happens while a native frame is on the C stack, so native code keeps
//! references in C variables. When one is due, or a guard fails, each native frame hands its live values to `leave`
//! and returns; the driver then lays them out as the interpreter's frames, and goes on from there.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::driver::{Step, Stop};
use super::site::{Origin, Reader, Reason};
use super::stack::Point;
use crate::bytecode::Opcode;
use crate::runtime::layout::*;
use crate::runtime::tier::Exit;
use crate::runtime::{Instance, Place, Result, Thrown, Vm};

/// How the innermost frame goes on.
#[derive(Clone, Copy, Default)]
pub(super) enum Resume {
    /// Its instruction has yet to run.
    #[default]
    Before,
    Deliver(Value),
    Throw,
}

/// The frames on their way to the stack.
#[derive(Default)]
pub(super) struct Spill {
    /// Innermost first, each with its part of `registers`.
    frames: Vec<(Place, Range<usize>)>,
    registers: Vec<(u32, MaybeUninit<Value>)>,
    resume: Resume,
    exit: Option<Exit>,
    objects: Vec<Instance>,
}

/// The Rust half of `leave`.
pub(in crate::runtime) unsafe extern "C" fn leave_with(vm: &mut Vm, site: *const i32, words: *const i64) -> Value {
    // SAFETY: native code passes its own site, and the words that it names.
    let ((head, reader), words) =
        unsafe { (Reader::new(site), std::slice::from_raw_parts(words, (*site + *site.add(1)) as usize)) };
    let outcome = (head.reason == Reason::Result).then(|| Value { tag: words[0] as u64, bits: words[1] });
    let resume = match outcome {
        Some(Value { tag: TAG_UNWIND, .. }) => None,
        Some(Value { tag: TAG_THROW, .. }) => {
            let functions = &vm.image.program.functions;
            if reader.places().all(|place| functions[place.function as usize].handler_at(place.pc).is_none()) {
                vm.trace_places(reader);
                return Value::THROW;
            }
            Some(Resume::Throw)
        }
        Some(result) => Some(Resume::Deliver(result)),
        None => Some(Resume::Before),
    };
    vm.spill_site(reader, words);
    let spill = &mut vm.control.spill;
    if let Some(resume) = resume {
        spill.resume = resume;
        let is_news = !matches!(head.reason, Reason::Poll | Reason::Handover);
        spill.exit = spill.frames.first().filter(|_| is_news).map(|&(Place { function, pc }, _)| Exit {
            reason: head.reason,
            site: site as usize,
            function,
            pc,
            owners: Vec::new(),
        });
    }
    if let Some(exit) = spill.exit.as_mut().filter(|exit| !exit.owners.contains(&(head.owner, head.unit))) {
        exit.owners.push((head.owner, head.unit));
    }
    Value::UNWIND
}

impl Vm {
    /// Notes the frames of a site in the exception's trace.
    ///
    /// # Safety
    /// `site` is one that the JIT wrote.
    pub(in crate::runtime) unsafe fn trace_site(&mut self, site: *const i32) {
        self.trace_places(unsafe { Reader::new(site) }.1);
    }

    fn trace_places(&mut self, reader: Reader) {
        let first = self.control.trace.len();
        reader.places().for_each(|place| self.trace(place));
        self.control.trace[first..].reverse();
        if let Some(&innermost) = self.control.trace.first().filter(|_| first == 0) {
            self.blame_missing_value(innermost);
        }
    }

    fn spill_site(&mut self, mut reader: Reader, words: &[i64]) {
        let mut objects = std::mem::take(&mut self.control.spill.objects);
        let globals = self.raw.globals as i64;
        let value_of = |origin, objects: &[Instance]| match origin {
            Origin::Payload { tag, word } => Value { tag, bits: words[word as usize] },
            Origin::Boxed { word } => Value { tag: words[word as usize] as u64, bits: words[word as usize + 1] },
            Origin::Object { tag, object } => Value { tag, bits: objects[object as usize].raw() as i64 },
            Origin::Bare { tag } => Value { tag, bits: globals },
        };
        // Objects may point to each other, so all are made before any is filled.
        let (count, start) = (reader.number(), reader);
        objects.clear();
        for _ in 0..count {
            objects.push(self.new_instance(reader.number() as u32, self.image.globals, &[]));
            reader.origin();
            (0..reader.number()).for_each(|_| _ = reader.origin());
        }
        reader = start;
        for &object in &objects {
            reader.number();
            value_of(reader.origin(), &objects).as_instance().inspect(|&context| object.relink(context));
            for slot in 0..reader.number() {
                let _ = object.set_slot(self, slot, value_of(reader.origin(), &objects));
            }
        }
        let spill = &mut self.control.spill;
        let first_frame = spill.frames.len();
        for _ in 0..reader.number() {
            let (place, first) =
                (Place { function: reader.number() as u32, pc: reader.number() as u32 }, spill.registers.len());
            for _ in 0..reader.number() {
                spill.registers.push((reader.number() as u32, MaybeUninit::new(value_of(reader.origin(), &objects))));
            }
            spill.frames.push((place, first..spill.registers.len()));
        }
        spill.frames[first_frame..].reverse();
        spill.objects = objects;
    }

    /// Starts to unwind from a builtin, with no frame of its own.
    pub(super) fn unwind_with(&mut self, resume: Resume) -> Value {
        self.control.spill.resume = resume;
        Value::UNWIND
    }

    /// Starts to unwind from a run of the interpreter that has native frames below it.
    pub(super) fn spill_run(&mut self) -> Stop {
        let (point, stack, spill) = (self.point(), &self.raw.running().stack, &mut self.control.spill);
        let mut end = usize::MAX;
        for walked in stack.walk(&self.image, point) {
            let size = self.image.program.functions[walked.place.function as usize].registers as usize;
            let first = spill.registers.len();
            spill
                .registers
                .extend((1..).zip(stack.part(walked.frame + 1..end.min(walked.frame + size)).iter().copied()));
            spill.frames.push((walked.place, first..spill.registers.len()));
            end = walked.frame;
        }
        spill.resume = Resume::Before;
        Stop::Unwinding
    }

    /// Lays out the frames that were unwound, from the `Vm`'s frame up.
    pub(super) fn rebuild_frames(&mut self) -> Result<Step> {
        let mut spill = std::mem::take(&mut self.control.spill);
        let (has_frames, resume, exit) = (!spill.frames.is_empty(), spill.resume, spill.exit.take());
        let laid = self.lay_out(&spill);
        spill.frames.clear();
        spill.registers.clear();
        self.control.spill = spill;
        laid?;
        let step = match resume {
            Resume::Deliver(result) if !has_frames => return Ok(self.return_step(result)),
            Resume::Deliver(result) => self.deliver(result),
            Resume::Throw => Err(Thrown),
            Resume::Before => {
                // Going on at the `loop` itself would only hand the frame back.
                let Place { function, pc } = self.place();
                let is_loop = self.image.code(function)[pc as usize].opcode == Opcode::Loop as u8;
                self.raw.ip = self.raw.ip.wrapping_add(usize::from(is_loop));
                Ok(Step::Run)
            }
        };
        exit.map_or(Ok(()), |exit| self.tell_tier(|tier, vm| tier.on_exit(vm, &exit))).and(step)
    }

    /// If the stack cannot grow, the `Vm`'s frame is left without an instruction, as one that has thrown.
    fn lay_out(&mut self, spill: &Spill) -> Result<()> {
        let functions = &self.image.program.functions;
        let size: usize =
            spill.frames.iter().map(|frame| functions[frame.0.function as usize].registers as usize).sum();
        let mut frame = self.point().frame;
        self.reserve_stack(frame + size)?;
        let mut caller = self.stack().calling_instruction(frame);
        for (depth, (place, registers)) in spill.frames.iter().rev().enumerate() {
            if depth > 0 {
                // SAFETY: every frame but the innermost is at a call, whose third operand is the window.
                frame += unsafe { (*caller).operands[2] } as usize / size_of::<Value>();
                self.raw.depth_left -= 1;
            }
            self.raw.running_mut().stack.link(frame, caller, self.image.callable(place.function));
            for &(register, value) in &spill.registers[registers.clone()] {
                self.stack().set_raw(frame + register as usize, value);
            }
            caller = self.address_of(*place);
        }
        if !spill.frames.is_empty() {
            self.go_to(Point { frame, ip: caller });
        }
        Ok(())
    }
}
