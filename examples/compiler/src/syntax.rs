//! The grammar, and the types that it names.

use std::error::Error;
use std::fmt;

use pest::error::ErrorVariant;
use pest::{Parser, Position};
use tdgen_runtime::calls;

#[derive(pest_derive::Parser)]
#[grammar = "tiny.pest"]
struct Grammar;

pub type Node<'a> = pest::iterators::Pair<'a, Rule>;
pub type Result<T> = std::result::Result<T, Box<dyn Error>>;
pub type Fault = pest::error::Error<Rule>;

/// The parser and the compiler both recurse.
const MAX_NESTING: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Int,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Scalar(Scalar),
    /// Held as the address of its first element.
    Array(Scalar),
}

pub const INT: Type = Type::Scalar(Scalar::Int);
pub const FLOAT: Type = Type::Scalar(Scalar::Float);

/// The first line of a function.
pub struct Heading<'a> {
    pub name: Node<'a>,
    pub parameters: Vec<(&'a str, Type)>,
    pub result: Option<Scalar>,
    /// `None` if the function is external.
    pub body: Option<Node<'a>>,
}

pub fn parse(source: &str) -> Result<Vec<Heading<'_>>> {
    check_nesting(source)?;
    let items = Grammar::parse(Rule::program, source)?.flat_map(Node::into_inner);
    Ok(items.filter(|item| item.as_rule() != Rule::EOI).map(heading).collect())
}

pub fn fault<T>(at: &Node<'_>, message: impl Into<String>) -> Result<T> {
    Err(Fault::new_from_span(ErrorVariant::CustomError { message: message.into() }, at.as_span()).into())
}

/// The first children of a node, which the grammar guarantees.
pub fn children<const N: usize>(node: Node<'_>) -> [Node<'_>; N] {
    let mut children = node.into_inner();
    std::array::from_fn(|_| children.next().expect("the grammar has this child"))
}

fn check_nesting(source: &str) -> Result<()> {
    let (mut depth, mut start) = (0usize, 0);
    for line in source.split_inclusive('\n') {
        for (column, byte) in line.split("//").next().unwrap_or_default().bytes().enumerate() {
            depth =
                (depth + usize::from(b"([{".contains(&byte))).saturating_sub(b")]}".contains(&byte).into());
            if let Some(at) = Position::new(source, start + column).filter(|_| depth > MAX_NESTING) {
                let message = format!("brackets nest over {MAX_NESTING} deep");
                return Err(Fault::new_from_pos(ErrorVariant::CustomError { message }, at).into());
            }
        }
        start += line.len();
    }
    Ok(())
}

fn heading(item: Node<'_>) -> Heading<'_> {
    let body = item.clone().into_inner().nth(1);
    let [line] = children(item);
    let [name] = children(line.clone());
    let of_rule = |rule| line.clone().into_inner().filter(move |part| part.as_rule() == rule);
    let parameters = of_rule(Rule::parameter).map(children).map(|[name, ty]| match ty.as_rule() {
        Rule::slice => (name.as_str(), Type::Array(Scalar::named(&children::<1>(ty)[0]))),
        _ => (name.as_str(), Type::Scalar(Scalar::named(&ty))),
    });
    let result = of_rule(Rule::scalar).next().map(|ty| Scalar::named(&ty));
    Heading { name, parameters: parameters.collect(), result, body }
}

impl Heading<'_> {
    pub fn signature(&self) -> calls::Signature {
        let parameters: Vec<_> = self.parameters.iter().map(|(_, ty)| ty.in_calls()).collect();
        calls::Signature::new(&parameters, self.result.map(|result| Type::Scalar(result).in_calls()))
    }
}

impl Scalar {
    pub fn named(node: &Node<'_>) -> Self {
        if node.as_str() == "int" { Self::Int } else { Self::Float }
    }
}

impl Type {
    pub fn in_calls(self) -> calls::Type {
        match self {
            INT => calls::Type::I64,
            FLOAT => calls::Type::F64,
            Self::Array(_) => calls::Type::Pointer,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            INT => formatter.write_str("int"),
            FLOAT => formatter.write_str("float"),
            Self::Array(element) => write!(formatter, "[{}]", Self::Scalar(element)),
        }
    }
}
