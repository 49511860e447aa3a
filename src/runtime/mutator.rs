//! The state of one running program, as the code between two safepoints sees it.

#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use super::alarm::Alarm;
use super::builtin::Builtin;
use super::entries::leave_with;
use super::entries::table::RUNTIME;
use super::exec::{Control, Fiber, Fibers, MAX_CALL_DEPTH};
use super::foreign::Foreign;
use super::heap::{Budget, Heap};
use super::image::Image;
use super::layout::*;
use super::tier::Tier;
use super::unbranded::Driver;
use super::vm::SafepointHook;
use super::{Instance, Value, Vector};

#[derive(Clone, Default)]
pub struct Settings {
    /// The program's `argv`.
    pub arguments: Vec<std::ffi::OsString>,
    /// More code will be loaded later, as in a REPL.
    pub interactive: bool,
    /// Collect at every safepoint that follows an allocation.
    pub gc_stress: bool,
    /// The nursery's least size in bytes.
    pub nursery: Option<usize>,
    /// The most bytes that the program may hold. By default, half of the memory that the process can have.
    pub memory_limit: Option<usize>,
    /// Other programs run in this process, so its current directory is not this one's to change.
    pub shares_process: bool,
    /// Where the standard output and the standard error go, if not to the process's own.
    pub output: Option<Sink>,
    pub errors: Option<Sink>,
    /// For a worker: the alarm of the program's first `Vm`, and the bytes that all the heaps hold together.
    pub group: Option<(Arc<Alarm>, Arc<AtomicUsize>)>,
}

/// What takes the place of a standard stream.
#[derive(Clone)]
pub struct Sink(pub Arc<Mutex<dyn std::io::Write + Send>>);

/// What a builtin or a slow path is given: it can allocate, convert, throw and wait, but not collect or run Dino code.
///
/// `'gc` is a brand: the same on all the handles that are good with this one, and on no others. Code gets it only as a
/// parameter of its own, so no handle can leave that code. It stays in its box: C and signal handlers point to it.
#[repr(C)]
pub struct Mutator<'gc> {
    pub(super) raw: RawVm,
    pub settings: Settings,
    pub image: Image,
    pub(super) foreign: Foreign,
    /// Called at each safepoint that was asked for.
    pub(super) on_safepoint: Option<SafepointHook>,
    /// Told when the thread goes to sleep, and when it wakes.
    pub(super) on_sleep: Option<Box<dyn Fn(bool)>>,
    /// The lowest address of the C stack, if that is one which `stacker` does not know.
    pub(super) stack_floor: Option<usize>,
    /// Whether builtins count their calls and mark themselves as running.
    pub(super) is_profiled: bool,
    pub(super) tier: Option<Box<dyn Tier>>,
    pub(super) fibers: Fibers,
    pub(super) control: Control,
    /// By builtin, those that have been read or assigned.
    pub(super) library_variables: Vec<(u32, Value<'gc>)>,
    /// By function of the program: the table of a `!pure` one's results.
    pub(super) memories: Vec<Value<'gc>>,
    /// Equal string literals are one object, which tables find without reading it.
    pub(super) literals: foldhash::HashMap<Vec<u32>, Vector<'gc>>,
    pub(super) hashing: foldhash::fast::RandomState,
    pub(super) scratch_long: rug::Integer,
    states: Vec<(TypeId, Box<dyn Any>)>,
    waker: Waker,
    pub alarm: Arc<Alarm>,
    pub(super) heap: Heap,
}

impl RawVm {
    /// Safe in a signal handler.
    pub(super) fn request_safepoint(&self) {
        self.poll.store(POLL_URGENTLY, Relaxed);
        self.countdown.store(0, Relaxed);
    }

    pub(super) fn request_safepoint_to_collect(&self) {
        self.poll.fetch_max(POLL_FOR_COLLECTION, Relaxed);
        self.countdown.store(0, Relaxed);
    }
}

/// Asks for a safepoint from another thread. It does nothing once the `Vm` is gone.
#[derive(Clone, Default)]
pub struct Waker(Arc<Mutex<usize>>);

impl Waker {
    fn aim(&self, vm: *const RawVm) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = vm as usize;
    }

    pub(super) fn with_target<R>(&self, action: impl FnOnce(&RawVm) -> R) -> Option<R> {
        let target = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the `Vm` clears this, under the lock, before it goes; and only atomics are touched.
        unsafe { (*target as *const RawVm).as_ref() }.map(action)
    }

    pub fn wake(&self) {
        self.with_target(RawVm::request_safepoint);
    }
}

impl Driver {
    pub(super) fn new(builtins: Vec<&'static Builtin>, settings: Settings) -> Box<Self> {
        let (root, held) = settings.group.clone().unzip();
        let mut heap = Heap::new(settings.gc_stress, settings.nursery, Budget::new(settings.memory_limit, held));
        let null = std::ptr::null_mut::<u8>();
        let raw = RawVm {
            poll: 0.into(),
            countdown: 0.into(),
            nursery_top: null,
            nursery_end: null,
            globals: null.cast(),
            constants: null.cast(),
            callables: null.cast(),
            builtins: null.cast(),
            direct_externs: null.cast(),
            unboxed_externs: null.cast(),
            ticks: 0,
            turn: FIRST_TURN,
            in_sync: 0,
            idle_fibers: 0,
            idle_limit: 0,
            fiber: Fiber::new_ring(),
            exception: Value::NIL,
            ip: null.cast(),
            frame: null.cast(),
            stack_end: null.cast(),
            leave_with: leave_with as *mut _,
            depth_left: MAX_CALL_DEPTH,
            warm_up: 0,
            result: Value::NIL,
            running: 0.into(),
            extern_running: 0,
            known_members: [KnownMember { access: null.cast(), block: 0, member: 0 }; KNOWN_MEMBERS as usize],
            rt: RUNTIME,
        };
        let waker = Waker::default();
        let mut vm = Box::new(Self {
            raw,
            settings,
            image: Image::new(builtins, &mut heap),
            foreign: Foreign::default(),
            on_safepoint: None,
            on_sleep: None,
            stack_floor: None,
            is_profiled: false,
            tier: None,
            fibers: Fibers::default(),
            control: Control::default(),
            library_variables: Vec::new(),
            memories: Vec::new(),
            literals: Default::default(),
            hashing: Default::default(),
            scratch_long: rug::Integer::new(),
            states: Vec::new(),
            alarm: Alarm::new(waker.clone(), root),
            waker,
            heap,
        });
        vm.reset_nursery();
        vm.waker.aim(&vm.raw);
        vm
    }
}

impl<'gc> Mutator<'gc> {
    /// For calls into C that cannot call back, and so cannot collect.
    pub(super) fn unbranded(&mut self) -> &mut Driver {
        // SAFETY: the two differ only in a lifetime that no data has.
        unsafe { &mut *std::ptr::from_mut(self).cast() }
    }

    /// The instance of the top-level block.
    #[inline]
    pub fn globals(&self) -> Instance<'gc> {
        self.image.globals.rebranded()
    }

    /// The one value of type `T` that belongs to this `Vm`, for a library's own state.
    pub fn state<T: Any + Default>(&mut self) -> &mut T {
        let index = self.states.iter().position(|state| state.0 == TypeId::of::<T>()).unwrap_or_else(|| {
            self.states.push((TypeId::of::<T>(), Box::new(T::default())));
            self.states.len() - 1
        });
        self.states[index].1.downcast_mut().expect("it was found by its type")
    }

    /// Whether [`Self::state`] has made its `T`.
    #[inline]
    pub fn has_state<T: Any>(&self) -> bool {
        self.states.iter().any(|state| state.0 == TypeId::of::<T>())
    }

    pub fn request_safepoint(&self) {
        self.raw.request_safepoint();
    }

    pub(super) fn waker(&self) -> Waker {
        self.waker.clone()
    }
}

impl Drop for Mutator<'_> {
    fn drop(&mut self) {
        self.waker.aim(std::ptr::null());
        super::signals::forget(self);
        self.raw.take_fibers(std::ptr::null_mut());
    }
}
