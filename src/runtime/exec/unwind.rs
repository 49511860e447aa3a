//! Native code's one way out.
//!
//! Invariant: no collection and no fiber switch happens while a native frame is on the C stack, so native code keeps
//! references in C variables. When one is due, or a guard fails, each native frame hands its live values to `leave`
//! and returns; the driver then lays them out as the interpreter's frames, and goes on from there.

use std::mem::MaybeUninit;
use std::ops::Range;

use smallvec::SmallVec;

use super::driver::{Step, Stop};
use super::site::{Origin, Reason, Site, Sites, Unmade};
use super::stack::Point;
use crate::bytecode::Opcode;
use crate::runtime::layout::*;
use crate::runtime::tier::Exit;
use crate::runtime::unbranded::{Driver, Instance, Value};
use crate::runtime::{Place, Result, Thrown};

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
}

#[inline]
pub(in crate::runtime) fn leave(vm: &mut Driver, sites: &Sites, number: i64, words: &[i64]) -> Value {
    let site = sites.get(number as usize, vm.image.function_id(0));
    let mut values = Values { site, words, objects: SmallVec::new() };
    let status = site.outcome.filter(|it| !matches!(it, Origin::Object { .. })).map(|it| values.get(vm, it).tag);
    if status == Some(TAG_THROW) && places(site).all(|place| vm.image.handler_at(place).is_none()) {
        vm.trace_site(site);
        return Value::THROW;
    }
    values.make_instances(vm);
    for (frame, place) in site.frames.iter().rev().zip(places(site)) {
        let first = vm.control.spill.registers.len();
        for &(register, origin) in &frame.registers {
            let value = MaybeUninit::new(values.get(vm, origin));
            vm.control.spill.registers.push((register, value));
        }
        vm.control.spill.frames.push((place, first..vm.control.spill.registers.len()));
    }
    // Otherwise a frame above this one has started the unwinding.
    if status != Some(TAG_UNWIND) {
        let is_throw = status == Some(TAG_THROW);
        let outcome = site.outcome.map(|outcome| values.get(vm, outcome));
        vm.control.spill.resume =
            if is_throw { Resume::Throw } else { outcome.map_or(Resume::Before, Resume::Deliver) };
        let place = places(site).next().filter(|_| !matches!(site.reason, Reason::Poll | Reason::Handover));
        vm.control.spill.exit =
            place.map(|place| Exit { reason: site.reason, code: sites.code, site: number as u32, place, is_throw });
    }
    Value::UNWIND
}

/// Innermost first.
fn places(site: &Site) -> impl Iterator<Item = Place> {
    site.frames.iter().rev().map(|frame| Place { function: frame.function, pc: frame.pc })
}

/// The values of a site.
struct Values<'a> {
    site: &'a Site,
    words: &'a [i64],
    /// The address of each of its objects, once that is made.
    objects: SmallVec<[Option<i64>; 8]>,
}

impl Values<'_> {
    /// Only instances can point to each other in a ring, so all are made before any is filled.
    fn make_instances(&mut self, vm: &mut Driver) {
        let make = |(unmade, _): &(Unmade, _)| match *unmade {
            Unmade::Instance(block) => Some(vm.new_instance(block, vm.image.globals, &[])),
            _ => None,
        };
        let instances: SmallVec<[Option<Instance>; 8]> = self.site.objects.iter().map(make).collect();
        self.objects = instances.iter().map(|it| it.map(|instance| instance.raw() as i64)).collect();
        for (instance, (_, fields)) in instances.into_iter().zip(&self.site.objects) {
            let Some(instance) = instance else { continue };
            self.get(vm, fields[0]).as_instance().inspect(|&context| instance.relink(context));
            for (slot, &field) in fields[1..].iter().enumerate() {
                let value = self.get(vm, field);
                // It is not frozen.
                let _ = instance.set_slot(vm, slot, value);
            }
        }
    }

    #[inline]
    fn get(&mut self, vm: &mut Driver, origin: Origin) -> Value {
        match origin {
            Origin::Word { tag, word } => Value::from_words(tag, self.words[word as usize]),
            Origin::Boxed { tag, bits } => {
                Value::from_words(self.words[tag as usize] as u64, self.words[bits as usize])
            }
            Origin::Literal { tag, bits } => Value::from_words(tag, bits),
            Origin::TopLevel { tag } => Value::from_words(tag, vm.raw.globals as i64),
            Origin::Object { tag, object } => Value::from_words(tag, self.object(vm, object as usize)),
        }
    }

    fn object(&mut self, vm: &mut Driver, number: usize) -> i64 {
        let address = self.objects[number].unwrap_or_else(|| {
            let (unmade, fields) = &self.site.objects[number];
            let fields: Vec<Value> = fields.iter().map(|&field| self.get(vm, field)).collect();
            match unmade {
                Unmade::Vector => Value::from(vm.short_vector(&fields)).bits,
                Unmade::Record => Value::from(vm.record(&fields)).bits,
                Unmade::Closure | Unmade::Instance(_) => fields[0].bits,
            }
        });
        *self.objects[number].insert(address)
    }
}

impl Driver {
    /// Notes the frames of a site in the exception's trace.
    pub(in crate::runtime) fn trace_site(&mut self, site: &Site) {
        let is_first = self.control.trace.is_empty();
        places(site).for_each(|place| self.trace(place));
        if let Some(&innermost) = self.control.trace.first().filter(|_| is_first) {
            self.blame_missing_value(innermost);
        }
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
        let mut window = 0;
        for (depth, (place, registers)) in spill.frames.iter().rev().enumerate() {
            self.raw.depth_left -= i64::from(depth > 0);
            frame += window;
            self.raw.running_mut().stack.link(frame, caller, self.image.callable(place.function));
            for &(register, value) in &spill.registers[registers.clone()] {
                self.stack().set_raw(frame + register as usize, value);
            }
            caller = self.address_of(*place);
            // Every frame but the innermost is at a call, whose third operand is the window.
            window = self.image.linked_operand(place.function, place.pc, 2) as usize / size_of::<Value>();
        }
        if !spill.frames.is_empty() {
            self.go_to(Point { frame, ip: caller });
        }
        Ok(())
    }
}
