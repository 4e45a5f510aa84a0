//! The outline of a config file: which values it has and where their bytes lie.

use std::cell::OnceCell;

use crate::edit::lines::Span;

pub const MAX_DEPTH: usize = 128;

pub fn too_deep() -> String {
    format!("it is nested more than {MAX_DEPTH} levels deep")
}

/// The default is the root of an empty file.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// In a list, the index.
    pub key: String,
    pub shape: Shape,
    pub form: Form,
    pub span: Span,
    /// Left out for JSON containers that lie off every path of interest.
    pub children: Vec<Node>,
    /// The bytes in the keys and values that its fillers stand for. A stray splice would change it.
    pub passed_over: usize,
    /// How many scalars it holds, at any depth.
    pub scalars: usize,
    pub lookups: Lookups,
}

/// What is worked out about a node's children when it is first asked for.
#[derive(Clone, Debug, Default)]
pub struct Lookups {
    /// Their indexes, in the order of their keys.
    by_key: OnceCell<Vec<usize>>,
    literals: OnceCell<Vec<Span>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    List,
    #[default]
    Object,
}

/// How a value is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// In one piece, which is the span: a scalar, or anything in brackets.
    Literal,
    /// A TOML table under a `[header]`, which is the span.
    Header,
    /// A TOML table that dotted keys spell out.
    Dotted,
    /// A YAML container in block style.
    Block,
    /// A YAML null, written or not. It can become a container of either shape.
    Vacant,
    /// With no text of its own: a TOML root or parent table, or the root of an empty file.
    #[default]
    Implied,
    /// Members of a JSON object that lie off every path of interest, from the first one's value to
    /// the last one's. They are not told apart, so a million of them cost no memory.
    Filler,
}

impl Node {
    pub fn new(shape: Shape, form: Form, span: Span, children: Vec<Node>) -> Node {
        let inside: usize = children.iter().map(|child| child.scalars).sum();
        let scalars = inside + usize::from(shape == Shape::Scalar && form != Form::Vacant);
        Node { shape, form, span, children, scalars, ..Node::default() }
    }

    pub fn children_named(&self, key: &str) -> impl Iterator<Item = &Node> {
        let by_key = self.lookups.by_key.get_or_init(|| {
            let mut indexes = Vec::from_iter(0..self.children.len());
            indexes.retain(|&index| self.children[index].form != Form::Filler);
            indexes.sort_by_key(|&index| &self.children[index].key);
            indexes
        });
        let start = by_key.partition_point(|&index| self.children[index].key.as_str() < key);
        let later = by_key[start..].iter().map(|&index| &self.children[index]);
        later.take_while(move |child| child.key == key)
    }

    /// The last member of a run keeps a filler of its own, as the example for one that is added.
    pub fn pass_over(&mut self, key: &[u8], value: Span) {
        self.passed_over += key.len() + value.len();
        match &mut self.children[..] {
            [.., run, last] if (run.form, last.form) == (Form::Filler, Form::Filler) => {
                run.span.end = std::mem::replace(&mut last.span, value).end;
            }
            _ => self.children.push(Node::new(Shape::Scalar, Form::Filler, value, Vec::new())),
        }
    }

    /// This node and those along the path, for as far as they exist.
    pub fn chain(&self, path: &[String]) -> Vec<&Node> {
        let mut keys = path.iter();
        std::iter::successors(Some(self), |node| node.children_named(keys.next()?).next()).collect()
    }

    /// The values written directly in this container, in the order of the file.
    pub fn literals(&self) -> &[Span] {
        self.lookups.literals.get_or_init(|| {
            let mut literals = Vec::new();
            for child in &self.children {
                match child.form {
                    Form::Literal | Form::Filler => literals.push(child.span.clone()),
                    Form::Dotted => literals.extend_from_slice(child.literals()),
                    Form::Header | Form::Implied | Form::Block | Form::Vacant => {}
                }
            }
            literals.sort_by_key(|span| span.start);
            literals
        })
    }

    /// The path to a part that must be removed by itself before this node can go, as a TOML table
    /// may be scattered over the file. Empty if the node is in one piece.
    pub fn loose_part(&self) -> Vec<String> {
        let part = self.loose_children().next_back();
        part.map(|part| [vec![part.key.clone()], part.loose_part()].concat()).unwrap_or_default()
    }

    pub fn loose_children(&self) -> impl DoubleEndedIterator<Item = &Node> {
        self.children.iter().filter(|child| match self.form {
            Form::Literal | Form::Filler | Form::Block | Form::Vacant => false,
            Form::Header => child.has_header(),
            Form::Dotted | Form::Implied => true,
        })
    }

    fn has_header(&self) -> bool {
        self.form == Form::Header || self.children.iter().any(Node::has_header)
    }
}

/// The path with one more step.
pub fn join(path: &[String], key: impl ToString) -> Vec<String> {
    path.iter().cloned().chain([key.to_string()]).collect()
}
