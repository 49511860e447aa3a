//! Checks the rules of the form.

use super::{BlockId, Cfg, End, Graph, Op, Type, Val};

/// Tells the first rule that is broken.
pub fn verify(graph: &Graph) -> Result<(), String> {
    let verifier = Verifier { graph, cfg: Cfg::of(graph), homes: graph.homes() };
    let mut reached = graph.block_ids().filter(|&block| verifier.cfg.is_reached(block));
    reached.try_for_each(|block| verifier.block(block).map_err(|fault| format!("b{}: {fault}", block.0)))
}

struct Verifier<'a> {
    graph: &'a Graph,
    cfg: Cfg,
    homes: Vec<Option<BlockId>>,
}

fn require(holds: bool, value: Val, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("v{} {fault}", value.0)) }
}

impl Verifier<'_> {
    fn block(&self, id: BlockId) -> Result<(), String> {
        let (graph, block) = (self.graph, &self.graph[id]);
        let mut defined: foldhash::HashSet<Val> = block.params.iter().copied().collect();
        for &value in &block.nodes {
            let node = &graph[value];
            node.args.iter().chain(&node.exit).try_for_each(|&used| self.usage(used, id, &defined))?;
            let is_tried = matches!(block.end, End::Try { node, .. } if node == value);
            require(!is_tried || block.nodes.last() == Some(&value), value, "is tried, but is not last")?;
            let ways_out = usize::from(node.exit.is_some()) + usize::from(is_tried);
            require(ways_out == usize::from(node.op.can_fail()), value, "has the wrong number of ways to fail")?;
            require(node.exit.is_none_or(|exit| graph.state(exit).is_some()), value, "leaves by no checkpoint")?;
            if let (Op::Load(_) | Op::Store(_) | Op::Length(_) | Op::Data(_), Some(&base)) =
                (&node.op, node.args.first())
            {
                require(graph[base].ty.is_exact() || graph[base].ty == Type::WORD, value, "has an unchecked base")?;
            }
            require(defined.insert(value) && self.homes[value.0 as usize] == Some(id), value, "is placed twice")?;
        }
        block.end.operands().iter().try_for_each(|&used| self.usage(used, id, &defined))?;
        match &block.end {
            End::Open => Err("it has no end".to_owned()),
            End::Jump(target, args) if args.len() != graph[*target].params.len() => Err("wrong arguments".to_owned()),
            End::Jump(target, args) => {
                args.iter().zip(&graph[*target].params).try_for_each(|(&argument, &parameter)| {
                    require(graph[argument].ty.is_within(graph[parameter].ty), argument, "does not fit its parameter")
                })
            }
            end => match end.successors().iter().find(|&&next| next <= id || self.cfg.predecessors(next).len() > 1) {
                Some(next) => Err(format!("the edge to b{} is backward or critical", next.0)),
                None => Ok(()),
            },
        }
    }

    fn usage(&self, used: Val, block: BlockId, defined: &foldhash::HashSet<Val>) -> Result<(), String> {
        let is_defined = match self.homes[used.0 as usize] {
            None => self.graph.as_const(used).is_some(),
            Some(home) if home == block => defined.contains(&used),
            Some(home) => self.cfg.dominates(home, block),
        };
        require(is_defined && !self.graph.is_replaced(used), used, "is used where it is not defined")
    }
}
