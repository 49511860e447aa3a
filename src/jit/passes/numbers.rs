//! Carries a number that is an int on some paths and a float on others as a float too, where it is wanted as one.
//! A sum that starts at 0 then goes round its loop in a float register.

use foldhash::HashMap;

use crate::bytecode::Position;
use crate::jit::ir::{BlockId, Cfg, Graph, Op, Primitive, Type, Val};
use crate::jit::snapshot::Reader;

const TO_FLOAT: Op = Op::Primitive(Primitive::ToFloat);

struct Pass<'a> {
    graph: &'a mut Graph,
    homes: Vec<Option<BlockId>>,
    /// By parameter, the one that has its value as a float.
    twins: HashMap<Val, Val>,
    /// The parameters whose twins have no arguments yet, oldest first.
    pending: Vec<(BlockId, Val)>,
}

pub fn run(graph: &mut Graph, _: &Reader) {
    let conversions: Vec<Val> = graph.placed().filter(|&node| graph[node].op == TO_FLOAT).collect();
    if conversions.is_empty() {
        return;
    }
    let (cfg, homes) = (Cfg::of(graph), graph.homes());
    let mut pass = Pass { graph, homes, twins: HashMap::default(), pending: Vec::new() };
    for conversion in conversions {
        pass.twin(pass.graph[conversion].args[0]).inspect(|&twin| pass.graph.replace(conversion, twin));
    }
    let mut done = 0;
    while let Some(&(block, parameter)) = pass.pending.get(done) {
        let index = pass.graph[block].params.iter().take_while(|&&earlier| earlier != parameter).count();
        for &from in cfg.predecessors(block) {
            let number = pass.graph[from].end.operands()[index];
            let twin = pass.twin(number);
            let float =
                twin.unwrap_or_else(|| pass.graph.append(from, TO_FLOAT, &[number], Type::FLOAT, Position::default()));
            pass.graph.add_argument(from, float);
        }
        done += 1;
    }
}

impl Pass<'_> {
    fn twin(&mut self, number: Val) -> Option<Val> {
        let parameter = self.graph.origin(number);
        let is_mixed = self.graph[parameter].op == Op::Parameter && self.graph[parameter].ty == Type::NUMBER;
        let block = is_mixed.then(|| self.homes[parameter.0 as usize])?.filter(|block| block.0 > 0)?;
        Some(*self.twins.entry(parameter).or_insert_with(|| {
            self.pending.push((block, parameter));
            let twin = self.graph.add_parameter(block, Type::FLOAT);
            self.graph[twin].name = self.graph[parameter].name.clone();
            twin
        }))
    }
}
