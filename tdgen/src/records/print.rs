//! Records, values and types as the text of `llvm-tblgen -print-records`.

use std::fmt::{self, Write};

use super::Records;
use super::store::{Op, Shape, Slot, Store, Symbol, Type, TypeId, Val};

impl fmt::Display for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = Buffered { text: String::new(), formatter: f };
        let sections = [("Classes", "class ", &self.store.classes), ("Defs", "def ", &self.store.defs)];
        for (title, keyword, directory) in sections {
            writeln!(out, "------------- {title} -----------------")?;
            for record in self.in_byte_order(directory.slots()) {
                out.write_str(keyword)?;
                self.store.write_record(&mut out, record.slot)?;
            }
        }
        out.formatter.write_str(&out.text)
    }
}

/// Gathers small writes, each of which would be an indirect call through a formatter.
struct Buffered<'a, 'f> {
    text: String,
    formatter: &'a mut fmt::Formatter<'f>,
}

impl Write for Buffered<'_, '_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        const CAPACITY: usize = 1 << 16;
        self.text.push_str(text);
        if self.text.len() >= CAPACITY {
            self.formatter.write_str(&self.text)?;
            self.text.clear();
        }
        Ok(())
    }
}

/// Takes the start of a text and refuses the rest.
struct Excerpt(String);

impl Write for Excerpt {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        const LENGTH: usize = 200;
        let taken = text.floor_char_boundary(LENGTH - self.0.len());
        self.0.push_str(&text[..taken]);
        if taken == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl Store {
    /// A value for a message, cut short if it is long.
    pub(super) fn brief(&self, value: Val) -> String {
        let mut excerpt = Excerpt(String::new());
        match self.write_value(&mut excerpt, value) {
            Ok(()) => excerpt.0,
            Err(fmt::Error) => excerpt.0 + "...",
        }
    }

    pub(super) fn type_name(&self, ty: TypeId) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write_type(f, ty))
    }

    pub(super) fn write_record(&self, out: &mut impl Write, slot: Slot) -> fmt::Result {
        out.write_str(self.name(slot))?;
        if let Some(parameters) = self.parameters.get(&slot).filter(|parameters| !parameters.is_empty()) {
            out.write_char('<')?;
            separated(out, parameters, |out, it| self.write_field(out, it.ty, it.variable, it.default))?;
            out.write_char('>')?;
        }
        out.write_str(" {")?;
        for (index, &class) in self.super_classes(slot).iter().enumerate() {
            out.write_str(if index == 0 { "\t// " } else { " " })?;
            out.write_str(self.name(class))?;
        }
        out.write_char('\n')?;
        let (decls, values) = self.fields(slot);
        for (may_stay_open, prefix) in [(true, "  field "), (false, "  ")] {
            for (decl, &value) in decls.iter().zip(values) {
                if decl.may_stay_open == may_stay_open {
                    out.write_str(prefix)?;
                    self.write_field(out, decl.ty, decl.name, value)?;
                    out.write_str(";\n")?;
                }
            }
        }
        out.write_str("}\n")
    }

    pub(super) fn write_field(
        &self,
        out: &mut impl Write,
        ty: TypeId,
        name: Symbol,
        value: Val,
    ) -> fmt::Result {
        if value.is_code() { out.write_str("code") } else { self.write_type(out, ty) }?;
        out.write_char(' ')?;
        out.write_str(&self.symbols[name])?;
        out.write_str(" = ")?;
        self.write_value(out, value)
    }

    fn write_type(&self, out: &mut impl Write, ty: TypeId) -> fmt::Result {
        match &self.types[ty] {
            Type::Bit => out.write_str("bit"),
            Type::Int => out.write_str("int"),
            Type::String => out.write_str("string"),
            Type::Dag => out.write_str("dag"),
            Type::Bits(width) => write!(out, "bits<{width}>"),
            Type::List(element) => enclosed(out, "list<", ">", |out| self.write_type(out, *element)),
            Type::Record(classes) if classes.len() == 1 => out.write_str(self.name(classes[0])),
            Type::Record(classes) => enclosed(out, "{", "}", |out| {
                separated(out, classes, |out, &class| out.write_str(self.name(class)))
            }),
        }
    }

    pub(super) fn write_value(&self, out: &mut impl Write, value: Val) -> fmt::Result {
        match value.shape() {
            Shape::Unset => out.write_char('?'),
            Shape::Bit(bit) => out.write_str(if bit { "1" } else { "0" }),
            Shape::Int => self.values.as_int(value).map_or(Ok(()), |int| write!(out, "{int}")),
            Shape::Text(text) => {
                let (open, close) = if value.is_code() { ("[{", "}]") } else { ("\"", "\"") };
                enclosed(out, open, close, |out| out.write_str(&self.symbols[text]))
            }
            Shape::Def(slot) => out.write_str(self.name(slot)),
            // The caller's stack may be too small for the deepest values that the limits allow.
            Shape::Node if self.values.node(value).depth > 16 => {
                stacker::maybe_grow(1 << 17, 1 << 21, || self.write_node(out, value))
            }
            Shape::Node => self.write_node(out, value),
        }
    }

    fn write_node<W: Write>(&self, out: &mut W, value: Val) -> fmt::Result {
        let node = self.values.node(value);
        let operands = self.values.operands(value);
        let write = |out: &mut W, value: &Val| self.write_value(out, *value);
        let write_pair = |out: &mut W, pair: &[Val]| {
            write(out, &pair[0])?;
            out.write_str(": ")?;
            write(out, &pair[1])
        };
        let name = |name: Val| &self.symbols[name.symbol()];
        match node.op {
            Op::Bits => enclosed(out, "{ ", " }", |out| separated(out, operands.iter().rev(), write)),
            Op::List => enclosed(out, "[", "]", |out| separated(out, operands, write)),
            Op::Dag => enclosed(out, "(", ")", |out| {
                operands.chunks_exact(2).enumerate().try_for_each(|(index, pair)| {
                    out.write_str(["", " ", ", "][index.min(2)])?;
                    write(out, &pair[0])?;
                    if pair[1] != Val::UNSET {
                        out.write_str(":$")?;
                        out.write_str(name(pair[1]))?;
                    }
                    Ok(())
                })
            }),
            Op::Variable => out.write_str(name(operands[0])),
            Op::AnonymousName => write!(out, "anonymous_{}", operands[0].payload()),
            Op::BitOf => write(out, &operands[0]).and_then(|()| write!(out, "{{{}}}", operands[1].payload())),
            Op::FieldOf => write(out, &operands[0]).and_then(|()| write!(out, ".{}", name(operands[1]))),
            Op::Instance => {
                write(out, &operands[0])?;
                enclosed(out, "<", ">", |out| separated(out, operands[1..].chunks_exact(2), write_pair))
            }
            Op::Element | Op::Slice => {
                write(out, &operands[0])?;
                enclosed(out, "[", "]", |out| write(out, &operands[1]))
            }
            Op::Through => {
                write(out, &operands[0])?;
                out.write_str("...")?;
                write(out, &operands[1])
            }
            Op::Cond => enclosed(out, "!cond(", ")", |out| separated(out, operands.chunks(2), write_pair)),
            op => {
                write!(out, "!{}", op.spelling())?;
                let (ty, operands) = match op {
                    Op::Cast | Op::GetDagArg => (Some(node.ty), operands),
                    Op::Instances => (self.types.element(node.ty), operands),
                    Op::IsA | Op::Exists => (Some(operands[1].into()), &operands[..1]),
                    _ => (None, operands),
                };
                if let Some(ty) = ty {
                    enclosed(out, "<", ">", |out| self.write_type(out, ty))?;
                }
                enclosed(out, "(", ")", |out| {
                    separated(out, operands.iter().enumerate(), |out, (index, operand)| match (op, index) {
                        (Op::Foreach | Op::Filter, 0) | (Op::Foldl, 2 | 3) => out.write_str(name(*operand)),
                        _ => write(out, operand),
                    })
                })
            }
        }
    }
}

fn enclosed<W: Write>(
    out: &mut W,
    open: &str,
    close: &str,
    write: impl FnOnce(&mut W) -> fmt::Result,
) -> fmt::Result {
    out.write_str(open)?;
    write(out)?;
    out.write_str(close)
}

fn separated<W: Write, T>(
    out: &mut W,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut W, T) -> fmt::Result,
) -> fmt::Result {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.write_str(", ")?;
        }
        write(out, item)?;
    }
    Ok(())
}
