//! Reading values as Rust types.

use super::{Bits, Dag, List, Record, Value, ValueKind};

/// A type that [`Record::get`] and [`Value::to`] can give.
///
/// Integers are read from an `int`, a `bit` or fully known `bits`, if they fit. `Option<T>` is
/// `None` for `?`, and for `bits` that are all `?`.
///
/// ```
/// # use tdgen::records::*;
/// struct Register<'a>(Record<'a>);
///
/// impl<'a> FromValue<'a> for Register<'a> {
///     fn from_value(value: Value<'a>) -> Option<Self> {
///         value.to::<Record>().filter(|def| def.is_a("Register")).map(Register)
///     }
///
///     fn expected() -> String {
///         "a register".into()
///     }
/// }
///
/// let source = "class Register; def SP : Register; def PUSH { list<Register> Uses = [SP]; }";
/// let records = Loader::new().load_str("toy.td", source)?;
/// let uses: Vec<Register> = records.def("PUSH").unwrap().get("Uses")?;
/// assert_eq!(uses[0].0.name(), "SP");
/// # Ok::<(), tdgen::Error>(())
/// ```
pub trait FromValue<'a>: Sized {
    /// The value, if it is of this type.
    fn from_value(value: Value<'a>) -> Option<Self>;

    /// What an error calls this type, such as "a string".
    fn expected() -> String;
}

macro_rules! from_kind {
    ($($ty:ty, $kind:ident, $expected:literal;)*) => {$(
        impl<'a> FromValue<'a> for $ty {
            fn from_value(value: Value<'a>) -> Option<Self> {
                if let ValueKind::$kind(inner) = value.kind() { Some(inner.into()) } else { None }
            }

            fn expected() -> String {
                $expected.into()
            }
        }
    )*};
}

from_kind! {
    &'a str, String, "a string";
    String, String, "a string";
    Record<'a>, Record, "a def";
    Dag<'a>, Dag, "a dag";
    Bits<'a>, Bits, "bits";
    List<'a>, List, "a list";
}

macro_rules! from_number {
    ($($ty:ty),*) => {$(
        impl<'a> FromValue<'a> for $ty {
            fn from_value(value: Value<'a>) -> Option<Self> {
                i64::from_value(value)?.try_into().ok()
            }

            fn expected() -> String {
                format!("an integer from {} to {}", <$ty>::MIN, <$ty>::MAX)
            }
        }
    )*};
}

from_number!(u8, u16, u32, usize, i8, i16, i32);

impl<'a> FromValue<'a> for i64 {
    fn from_value(value: Value<'a>) -> Option<Self> {
        match value.kind() {
            ValueKind::Int(int) => Some(int),
            ValueKind::Bit(bit) => Some(bit.into()),
            // TableGen's own ints wrap in the same way.
            ValueKind::Bits(bits) => bits.to_u64().map(u64::cast_signed),
            _ => None,
        }
    }

    fn expected() -> String {
        "an integer".into()
    }
}

impl<'a> FromValue<'a> for u64 {
    fn from_value(value: Value<'a>) -> Option<Self> {
        match value.kind() {
            ValueKind::Bits(bits) => bits.to_u64(),
            _ => i64::from_value(value)?.try_into().ok(),
        }
    }

    fn expected() -> String {
        "an integer that is not negative".into()
    }
}

impl<'a> FromValue<'a> for bool {
    fn from_value(value: Value<'a>) -> Option<Self> {
        i64::from_value(value)?.try_into().ok()
    }

    fn expected() -> String {
        "true or false".into()
    }
}

impl<'a> FromValue<'a> for Value<'a> {
    fn from_value(value: Value<'a>) -> Option<Self> {
        Some(value)
    }

    fn expected() -> String {
        "any value".into()
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Vec<T> {
    fn from_value(value: Value<'a>) -> Option<Self> {
        List::from_value(value)?.iter().map(T::from_value).collect()
    }

    fn expected() -> String {
        format!("a list in which each element is {}", T::expected())
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: Value<'a>) -> Option<Self> {
        match value.kind() {
            ValueKind::Unset => Some(None),
            ValueKind::Bits(bits) if !bits.is_empty() && bits.iter().all(Value::is_unset) => Some(None),
            _ => T::from_value(value).map(Some),
        }
    }

    fn expected() -> String {
        format!("{} or `?`", T::expected())
    }
}
