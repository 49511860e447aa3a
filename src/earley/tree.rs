//! The translation of an input, as a flat array of nodes.

use std::ops::Range;

use super::{MAX_TREE_SIZE, ParseError};

pub type NodeId = u32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Nil,
    Error,
    /// The token with this index.
    Token(u32),
    /// `name` indexes [`super::Parser::node_names`].
    Abstract {
        name: u32,
        fields: Range<u32>,
    },
    /// The translations of an ambiguous phrase.
    Alternatives(Range<u32>),
}

/// A node comes after its children, and may be the child of several.
#[derive(Debug)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// The children of all nodes.
    pub(super) children: Vec<NodeId>,
    pub root: NodeId,
}

impl Tree {
    /// The only [`Node::Nil`].
    pub const NIL: NodeId = 0;
    /// The only [`Node::Error`].
    pub const ERROR: NodeId = 1;

    pub(super) fn empty() -> Self {
        Self { nodes: vec![Node::Nil, Node::Error], children: Vec::new(), root: Self::NIL }
    }

    pub fn children(&self, node: &Node) -> &[NodeId] {
        match node {
            Node::Abstract { fields: range, .. } | Node::Alternatives(range) => {
                &self.children[range.start as usize..range.end as usize]
            }
            _ => &[],
        }
    }

    pub(super) fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() as NodeId - 1
    }

    /// The leaf for a position of the chart.
    pub(super) fn add_leaf(&mut self, token: Option<u32>) -> NodeId {
        token.map_or(Self::ERROR, |token| self.add(Node::Token(token)))
    }

    /// Makes room for the children of a node to come. They start as the empty node.
    pub(super) fn add_children(&mut self, count: usize) -> Result<Range<u32>, ParseError> {
        let start = self.children.len();
        if start + count + self.nodes.len() > MAX_TREE_SIZE {
            return Err(ParseError::TooBig);
        }
        self.children.resize(start + count, Self::NIL);
        Ok(start as u32..(start + count) as u32)
    }
}
