//! The values of fields.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::store::{Op, Shape, Val};
use super::{FromValue, Record, Records};

/// A TableGen value. Comparing and hashing take constant time; `Display` writes it as TableGen.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) records: &'a Records,
    pub(super) id: Val,
}

/// What a [`Value`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind<'a> {
    /// `?`.
    Unset,
    /// A `bit`.
    Bit(bool),
    /// An `int`.
    Int(i64),
    /// A `string` or a `code` block.
    String(&'a str),
    /// A `bits<n>`.
    Bits(Bits<'a>),
    /// A `list`.
    List(List<'a>),
    /// A `dag`.
    Dag(Dag<'a>),
    /// A def.
    Record(Record<'a>),
    /// A field that is not set, as an encoding names a one-bit operand. In a class, also a template argument.
    Variable(&'a str),
    /// One bit of such a field or argument: `rd{3}`.
    VariableBit {
        /// The field or argument.
        name: &'a str,
        /// The bit, from the least significant.
        index: usize,
    },
    /// An expression that cannot be worked out: in a class, or in a field declared with `field`.
    Unresolved,
}

/// A `bits<n>` value. Index 0 is the least significant bit.
///
/// ```
/// # use tdgen::records::*;
/// let records = Loader::new().load_str("toy.td", "def INC { bits<2> rd; bits<4> Inst = {1, 0, rd}; }")?;
/// let inst: Bits = records.def("INC").unwrap().get("Inst")?;
/// assert_eq!(inst.known_ones(), 0b1000);
/// assert_eq!(inst.get(1).unwrap().kind(), ValueKind::VariableBit { name: "rd", index: 1 });
/// # Ok::<(), tdgen::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits<'a>(Value<'a>);

/// A `list` value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct List<'a>(Value<'a>);

/// A `dag` value: `(operator argument:$name, ...)`.
///
/// ```
/// # use tdgen::records::*;
/// let records = Loader::new().load_str("toy.td", "def ins; def GPR; def ADD { dag In = (ins GPR:$a); }")?;
/// let inputs: Dag = records.def("ADD").unwrap().get("In")?;
/// assert_eq!(inputs.operator().to::<Record>(), records.def("ins"));
/// let (class, name) = inputs.args().next().unwrap();
/// assert_eq!((class.to::<Record>(), name), (records.def("GPR"), Some("a")));
/// # Ok::<(), tdgen::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dag<'a>(Value<'a>);

impl<'a> Value<'a> {
    /// What it is, to match on.
    pub fn kind(self) -> ValueKind<'a> {
        let store = &self.records.store;
        match self.id.shape() {
            Shape::Unset => ValueKind::Unset,
            Shape::Bit(bit) => ValueKind::Bit(bit),
            Shape::Int => store.values.as_int(self.id).map_or(ValueKind::Unresolved, ValueKind::Int),
            Shape::Text(text) => ValueKind::String(&store.symbols[text]),
            Shape::Def(slot) => ValueKind::Record(self.records.record(slot)),
            Shape::Node => match (store.values.node(self.id).op, self.operands()) {
                (Op::Bits, _) => ValueKind::Bits(Bits(self)),
                (Op::List, _) => ValueKind::List(List(self)),
                (Op::Dag, _) => ValueKind::Dag(Dag(self)),
                (Op::Variable, [name]) => ValueKind::Variable(&store.symbols[name.symbol()]),
                (Op::BitOf, &[whole, index]) => match self.sibling(whole).kind() {
                    ValueKind::Variable(name) => ValueKind::VariableBit { name, index: index.payload() },
                    _ => ValueKind::Unresolved,
                },
                _ => ValueKind::Unresolved,
            },
        }
    }

    /// Whether it is `?`.
    pub fn is_unset(self) -> bool {
        self.id == Val::UNSET
    }

    /// The value as a `T`, if it is one.
    pub fn to<T: FromValue<'a>>(self) -> Option<T> {
        T::from_value(self)
    }

    fn sibling(self, id: Val) -> Value<'a> {
        Value { records: self.records, id }
    }

    fn operands(self) -> &'a [Val] {
        self.records.store.values.operands(self.id)
    }

    fn name(self, name: Val) -> Option<&'a str> {
        name.as_text().map(|name| &self.records.store.symbols[name])
    }
}

macro_rules! sequence {
    ($sequence:ident, $items:literal) => {
        impl<'a> $sequence<'a> {
            #[doc = concat!("How many ", $items, " there are.")]
            pub fn len(self) -> usize {
                self.0.operands().len()
            }

            #[doc = concat!("Whether there are no ", $items, ".")]
            pub fn is_empty(self) -> bool {
                self.len() == 0
            }

            /// The one at `index`, if there is one.
            pub fn get(self, index: usize) -> Option<Value<'a>> {
                self.0.operands().get(index).map(|&id| self.0.sibling(id))
            }

            #[doc = concat!("The ", $items, ", from index 0.")]
            pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator + Clone {
                self.0.operands().iter().map(move |&id| self.0.sibling(id))
            }
        }
    };
}

sequence!(Bits, "bits");
sequence!(List, "elements");

impl Bits<'_> {
    /// The number that they spell, if every bit is known and it fits.
    pub fn to_u64(self) -> Option<u64> {
        let mut bits = self.0.operands().iter().rev();
        bits.try_fold(0, |sum: u64, bit| Some(sum.checked_mul(2)? | u64::from(bit.as_bit()?)))
    }

    /// The low 64 bits, with 0 for each that is not known.
    pub fn known_ones(self) -> u64 {
        let bits = self.0.operands().iter().take(64).rev();
        bits.fold(0, |sum, &bit| sum << 1 | u64::from(bit == Val::bit(true)))
    }
}

impl<'a> Dag<'a> {
    /// The operator, usually a def.
    pub fn operator(self) -> Value<'a> {
        self.0.sibling(self.0.operands()[0])
    }

    /// The operator's `$name`, without the `$`.
    pub fn operator_name(self) -> Option<&'a str> {
        self.0.name(self.0.operands()[1])
    }

    /// Each argument and its `$name`, without the `$`. An argument that is only a name is `?`.
    pub fn args(
        self,
    ) -> impl DoubleEndedIterator<Item = (Value<'a>, Option<&'a str>)> + ExactSizeIterator + Clone {
        let pairs = self.0.operands()[2..].chunks_exact(2);
        pairs.map(move |pair| (self.0.sibling(pair[0]), self.0.name(pair[1])))
    }
}

macro_rules! wraps_value {
    ($($wrapper:ident),*) => {$(
        impl<'a> From<$wrapper<'a>> for Value<'a> {
            fn from(wrapper: $wrapper<'a>) -> Self {
                wrapper.0
            }
        }

        impl fmt::Display for $wrapper<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

wraps_value!(Bits, List, Dag);

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.records, other.records)
    }
}

impl Eq for Value<'_> {}

impl Hash for Value<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.records.store.write_value(f, self.id)
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
