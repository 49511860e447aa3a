//! The JITs of one program's workers, which would each compile what they all find hot.
//!
//! Before one starts a unit, it looks whether another has started one for the same code, and then starts that very
//! request. It gives the same C, which the toolchain compiles once. So nobody waits for a worker, which may be asleep.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::{Jit, Plan};
use crate::jit::compile::Request;
use crate::jit::snapshot::Root;
use crate::runtime::alarm::locked;
use crate::runtime::tier::Vm;

/// Its clones share the requests, oldest first.
#[derive(Clone, Default)]
pub struct Siblings(Arc<Mutex<Requests>>);

#[derive(Default)]
struct Requests {
    /// Each with its number, and the keys of the files that its names rest on.
    all: Vec<(u64, Vec<u64>, Arc<Request>)>,
    count: u64,
}

/// One JIT's place among its siblings.
#[derive(Default)]
pub struct Membership {
    siblings: Siblings,
    /// By root: the number of the last request that this JIT has started for it.
    latest: BTreeMap<Root, u64>,
}

impl Jit {
    pub fn among(self, siblings: Siblings) -> Self {
        Self { membership: Some(Membership { siblings, latest: BTreeMap::new() }), ..self }
    }

    /// A sibling's request for some of what `plan` has, or else a new one for all of it.
    pub(super) fn shared_request(&mut self, vm: &mut Vm, plan: Plan) -> Arc<Request> {
        let Some(mut membership) = self.membership.take() else { return self.request(vm, plan).into() };
        let (mut requests, file_keys) = (locked(&membership.siblings.0), self.file_keys.clone().unwrap_or_default());
        // A session's program grows, and code for what it was is of no use to what it is.
        let functions = vm.image.functions.len();
        requests.all.retain(|(.., request)| request.snapshot.profiles.len() >= functions);
        let found = requests.all.iter().rev().find(|(number, keys, request)| {
            let is_news = |root| membership.latest.get(&root).is_none_or(|latest| latest < number);
            let is_for_this_program = *keys == file_keys && request.snapshot.profiles.len() == functions;
            is_for_this_program && request.roots().all(is_news) && self.would_gain(request, &plan)
        });
        let (number, request) = match found {
            Some((number, _, request)) => {
                // Code that is compiled again must not forget what this was made for.
                let profiles = (0..).zip(&request.snapshot.profiles).filter(|it| !it.1.records.is_empty());
                profiles.for_each(|(function, profile)| vm.image.restore_profile(function, profile.clone()));
                (*number, request.clone())
            }
            None => {
                let (number, request) = (requests.count, Arc::new(self.request(vm, plan)));
                requests.count += 1;
                requests.all.push((number, file_keys, request.clone()));
                (number, request)
            }
        };
        drop(requests);
        membership.latest.extend(request.roots().map(|root| (root, number)));
        self.membership = Some(membership);
        request
    }

    /// Whether `request` improves on a root of `plan`, and takes the place of no better code.
    fn would_gain(&self, request: &Request, plan: &Plan) -> bool {
        let effort = |root: Root| {
            let code = self.installed.in_use().find(|code| code.linked.root == root && !self.wanted.contains(&root));
            code.map(|code| code.entry.manifest.effort)
        };
        let is_planned = |root| plan.orders.iter().any(|order| order.root == root);
        request.roots().any(|root| is_planned(root) && effort(root) < Some(request.effort))
            && request.roots().all(|root| effort(root) <= Some(request.effort) && !self.is_compiling(root))
    }
}

impl Request {
    fn roots(&self) -> impl Iterator<Item = Root> {
        self.orders.iter().map(|order| order.0.root)
    }
}
