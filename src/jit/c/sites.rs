//! A checkpoint as a site, and the words that native code passes with it.

use super::function::Printer;
use super::values::named_by;
use crate::jit::ir::{Const, Shape, Type, Val};
use crate::jit::snapshot::Symbol;
use crate::runtime::layout::TAG_THROW;
use crate::runtime::site::{Origin, Site, SiteFrame, Unmade};

impl Printer<'_, '_> {
    /// Adds the site, and gives its number and the C for its words.
    pub(super) fn site(&mut self, checkpoint: Val) -> (usize, Vec<String>) {
        let (mut words, state) = (Vec::new(), self.graph.state(checkpoint).expect("an exit is a checkpoint"));
        let origins: Vec<Origin> = self.graph[checkpoint].args.iter().map(|&it| self.origin(it, &mut words)).collect();
        let count = state.frames.iter().map(|frame| frame.registers.len()).chain(state.objects.iter().map(|it| it.1));
        let (outcome, rest) = origins.split_at(origins.len() - count.sum::<usize>());
        let mut rest = rest.iter().copied();
        let mut site =
            Site { reason: state.reason, outcome: outcome.first().copied(), frames: Vec::new(), objects: Vec::new() };
        for frame in &state.frames {
            let registers = frame.registers.iter().copied().zip(&mut rest).collect();
            site.frames.push(SiteFrame { function: self.function_index(frame.function), pc: frame.pc, registers });
        }
        for &(shape, count) in &state.objects {
            let unmade = match shape {
                Shape::Instance(block) => Unmade::Instance(self.output.links.index(Symbol::Block(block))),
                Shape::Vector(_) => Unmade::Vector,
                Shape::Record => Unmade::Record,
                Shape::Closure(_) => Unmade::Closure,
            };
            site.objects.push((unmade, rest.by_ref().take(count).collect()));
        }
        self.output.sites.push(site);
        (self.output.sites.len() - 1, words)
    }

    fn origin(&mut self, value: Val, words: &mut Vec<String>) -> Origin {
        let mut word = |c: String| {
            let known = words.iter().position(|known| *known == c);
            words.extend(known.is_none().then_some(c));
            known.unwrap_or_else(|| words.len() - 1) as u32
        };
        let ty = self.graph[value].ty;
        let Some(kind) = ty.tag().map(|tag| tag & 0xff).or((ty == Type::THROW).then_some(TAG_THROW)) else {
            return Origin::Boxed { tag: word(self.tag(value)), bits: word(self.bits(value)) };
        };
        let tag = kind | named_by(ty).map_or(0, |symbol| u64::from(self.output.links.index(symbol)) << 32);
        match self.graph.as_const(self.holder(value)) {
            _ if ty.is_bare() => Origin::Literal { tag, bits: 0 },
            Some(Const::Bits(bits)) => Origin::Literal { tag, bits },
            Some(Const::TopLevel) => Origin::TopLevel { tag },
            Some(Const::Virtual(object)) => Origin::Object { tag, object },
            _ => Origin::Word { tag, word: word(self.bits(value)) },
        }
    }
}
