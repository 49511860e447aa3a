//! Reads the first derivation out of a chart, from the last token to the first, and translates it.

use super::ParseError;
use super::automaton::Automaton;
use super::chart::Chart;
use super::entry::{Cause, EntryId, Prefix};
use super::grammar::{ItemId, Output};
use super::tree::{Node, NodeId, Tree};

/// An index into the tree's children, or `None` for a phrase whose translation is not used.
type Slot = Option<u32>;

enum Task {
    /// Read what is left of a rule. Its symbols' translations go to the slots from `fields` on.
    Read { rest: Prefix, fields: Slot },
    /// All the fields of an abstract node are there.
    Finish { node: Node, slot: u32 },
}

struct Reader<'a> {
    automaton: &'a Automaton<'a>,
    chart: &'a Chart,
    position: usize,
    tasks: Vec<Task>,
    tree: Tree,
    ambiguous: bool,
}

/// The translation of the entry that accepts the input, and whether the input has another derivation.
pub fn first_tree(automaton: &Automaton, chart: &Chart, accepting: EntryId) -> Result<(Tree, bool), ParseError> {
    let position = chart.positions.len() - 1;
    let mut reader = Reader { automaton, chart, position, tasks: Vec::new(), tree: Tree::empty(), ambiguous: false };
    let root = reader.tree.add_children(1)?.start;
    reader.read(accepting, Some(root))?;
    while let Some(task) = reader.tasks.pop() {
        match task {
            Task::Read { rest: Prefix::None, .. } => {}
            Task::Read { rest: Prefix::Entry(entry), fields } => reader.read(entry, fields)?,
            Task::Read { rest: Prefix::Kernel(index), fields } => {
                reader.read(automaton.kernel_entry(chart.positions[reader.position].step, index), fields)?;
            }
            Task::Finish { node, slot } => {
                let node = reader.tree.add(node);
                reader.put(slot, node);
            }
        }
    }
    reader.tree.root = reader.tree.children[root as usize];
    Ok((reader.tree, reader.ambiguous))
}

impl Reader<'_> {
    fn put(&mut self, slot: u32, node: NodeId) {
        self.tree.children[slot as usize] = node;
    }

    /// Reads the last symbol of an entry, and the last symbol of that, down to a token or an empty rule.
    fn read(&mut self, mut id: EntryId, mut fields: Slot) -> Result<(), ParseError> {
        let automaton = self.automaton;
        loop {
            let entry = automaton.entries[id as usize];
            self.ambiguous |= entry.has_rival();
            let slot = self.leave_for_later(entry.item, entry.prefix(), fields);
            (id, fields) = match entry.cause() {
                Cause::Nothing => return Ok(()),
                Cause::Token => {
                    if let Some(slot) = slot {
                        let leaf = self.tree.add_leaf(self.chart.positions[self.position].token);
                        self.put(slot, leaf);
                    }
                    self.position -= 1;
                    return Ok(());
                }
                Cause::Nonterminal(cause) => {
                    if let (None, Some(ambiguous)) = (slot, automaton.grammar.empty.ambiguous.get(cause as usize)) {
                        self.ambiguous |= ambiguous;
                        return Ok(());
                    }
                    (cause, self.open_entry(cause, slot)?)
                }
                Cause::Chain(chain) => self.unfold(chain, fields)?,
            };
        }
    }

    /// Schedules the symbols of `item` before its last passed one, and returns that one's slot.
    #[inline]
    fn leave_for_later(&mut self, item: ItemId, rest: Prefix, fields: Slot) -> Slot {
        if !matches!(rest, Prefix::None) {
            self.tasks.push(Task::Read { rest, fields });
        }
        Some(fields? + self.automaton.grammar.item(item).field?)
    }

    /// Like [`Self::open`], but a chain opens its own rules when it is unfolded.
    #[inline]
    fn open_entry(&mut self, id: EntryId, slot: Slot) -> Result<Slot, ParseError> {
        let entry = &self.automaton.entries[id as usize];
        if matches!(entry.cause(), Cause::Chain(_)) { Ok(slot) } else { self.open(entry.item, slot) }
    }

    /// Starts the translation of a completed item into `slot`, and returns the slot of its first field.
    #[inline]
    fn open(&mut self, item: ItemId, slot: Slot) -> Result<Slot, ParseError> {
        match (self.automaton.grammar.item(item).output, slot) {
            (Output::Node { name, field_count, .. }, Some(slot)) => {
                let fields = self.tree.add_children(field_count as usize)?;
                let first = fields.start;
                self.tasks.push(Task::Finish { node: Node::Abstract { name, fields }, slot });
                Ok(Some(first))
            }
            (Output::Symbol, _) => Ok(slot),
            _ => Ok(None),
        }
    }

    /// Opens the rules that a chain skipped, outermost first, and returns the entry below them with its fields.
    fn unfold(&mut self, chain: u32, mut slot: Slot) -> Result<(EntryId, Slot), ParseError> {
        let chain = &self.automaton.chains[chain as usize];
        let (mut span, mut waiters) = (chain.bottom, Vec::new());
        while let Some((waiter, above)) = self.automaton.chain_link(span).filter(|_| span != chain.top) {
            waiters.push(waiter);
            span = above;
        }
        for waiter in waiters.iter().rev() {
            let fields = self.open(waiter.item + 1, slot)?;
            slot = self.leave_for_later(waiter.item + 1, waiter.prefix, fields);
        }
        Ok((chain.bottom_entry, self.open_entry(chain.bottom_entry, slot)?))
    }
}
