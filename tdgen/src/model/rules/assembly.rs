//! Assembly strings and the rules for operands, cut into pieces that the runtime only has to join.

use std::ops::Range;

use super::Reader;
use crate::Error;
use crate::model::{Instruction, Model};
use crate::records::{Dag, Record, RecordId};

/// The methods that the runtime knows, with the same numbers.
const BUILT_IN_METHODS: [&str; 2] = ["printOperand", "bare"];

/// The records of `rules/Assembly.td`, and each `AsmString`.
#[derive(Clone, Debug, Default)]
pub struct AssemblyRules {
    /// Stands before a register.
    pub register_prefix: String,
    /// Stands before an immediate or a symbol.
    pub immediate_prefix: String,
    /// Starts the label of a block.
    pub label_prefix: String,
    /// Opens a file.
    pub file_start: String,
    /// Closes a file.
    pub file_end: String,
    /// Exports a function, whose name goes between the strings.
    pub export: Vec<String>,
    /// Opens a function, likewise.
    pub function_start: Vec<String>,
    /// Closes a function, likewise.
    pub function_end: Vec<String>,
    /// By register, its name with the prefix; empty if it has none.
    pub register_names: Vec<String>,
    /// The text of each opcode, and then that of each format. Empty in a description without rules.
    pub lines: Vec<Vec<Piece>>,
    /// The ways to write an operand.
    pub methods: Vec<Method>,
    /// `SymbolFlag`.
    pub symbol_flags: Vec<SymbolFlag>,
}

/// Some text, and the operand after it.
#[derive(Clone, Debug)]
pub struct Piece {
    /// The text.
    pub text: String,
    /// The operand, unless the line ends here.
    pub operand: Option<Printed>,
}

/// An operand in a line.
#[derive(Clone, Debug)]
pub struct Printed {
    /// The positions of its parts.
    pub parts: Range<usize>,
    /// An index into [`AssemblyRules::methods`].
    pub method: usize,
}

/// A `PrintMethod`.
#[derive(Clone, Debug)]
pub struct Method {
    /// Its name.
    pub name: String,
    /// Its `OperandFormat` rules.
    pub formats: Vec<OperandFormat>,
}

/// An `OperandFormat`.
#[derive(Clone, Debug)]
pub struct OperandFormat {
    /// The number of parts.
    pub parts: u8,
    /// Parts that must be these immediates, or `$noreg`.
    pub required: Vec<(u8, Option<i64>)>,
    /// An index into [`AssemblyRules::lines`].
    pub line: u32,
}

/// A `SymbolFlag`.
#[derive(Clone, Debug)]
pub struct SymbolFlag {
    /// Its name in MIR.
    pub flag: String,
    /// The text before the symbol.
    pub before: String,
    /// The text after it.
    pub after: String,
}

/// What a name in a line stands for: the positions of its parts, and its method.
type Named<'a> = (Range<usize>, &'a str);

impl AssemblyRules {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let mut rules = Self::default();
        if !reader.has_rules() {
            return Ok(rules);
        }
        let (model, records) = (reader.model, reader.records);
        // The class has the defaults for a target that makes no def of it.
        let defs = reader.each("AssemblySyntax", |_, def| Ok(def))?;
        let Some(syntax) = defs.first().copied().or(records.class("AssemblySyntax")) else {
            return Ok(rules);
        };
        rules.read_syntax(model, syntax)?;
        let variant = syntax.get("Variant")?;

        for name in BUILT_IN_METHODS {
            rules.method(name);
        }
        let print_method = records.field_name("PrintMethod");
        let method_of = |ty: RecordId| {
            records
                .record(ty)
                .field(print_method)
                .and_then(|method| method.to())
                .unwrap_or(BUILT_IN_METHODS[0])
        };
        for inst in &model.instructions {
            let line = rules.instruction(model, inst, variant, method_of);
            rules
                .lines
                .push(line.map_err(|reason| records.record(inst.record).field_error("AsmString", reason))?);
        }
        reader.each("OperandFormat", |_, rule| rules.add_format(rule, variant))?;
        rules.symbol_flags = reader.each("SymbolFlag", |_, rule| {
            Ok(SymbolFlag { flag: rule.get("Flag")?, before: rule.get("Before")?, after: rule.get("After")? })
        })?;
        Ok(rules)
    }

    fn read_syntax(&mut self, model: &Model, syntax: Record<'_>) -> Result<(), Error> {
        let lines =
            |field| Ok(syntax.get::<Vec<&str>>(field)?.iter().flat_map(|line| [line, "\n"]).collect());
        let around_name =
            |field| lines(field).map(|text: String| text.split("$name").map(str::to_owned).collect());
        self.register_prefix = syntax.get("RegisterPrefix")?;
        self.immediate_prefix = syntax.get("ImmediatePrefix")?;
        self.label_prefix = syntax.get("LabelPrefix")?;
        self.file_start = lines("FileStart")?;
        self.file_end = lines("FileEnd")?;
        self.export = around_name("Export")?;
        self.function_start = around_name("FunctionStart")?;
        self.function_end = around_name("FunctionEnd")?;

        let scheme = syntax.get::<Record>("RegisterNames")?.record_id();
        for reg in &model.registers {
            let schemes = syntax.records().record(reg.record).field("RegAltNameIndices");
            let schemes = schemes.and_then(|list| list.to::<Vec<Record>>()).unwrap_or_default();
            let other =
                schemes.iter().position(|it| it.record_id() == scheme).and_then(|at| reg.alt_names.get(at));
            let name = other.unwrap_or(&reg.asm_name);
            self.register_names.push(if name.is_empty() {
                String::new()
            } else {
                self.register_prefix.clone() + name
            });
        }
        Ok(())
    }

    fn method(&mut self, name: &str) -> usize {
        self.methods.iter().position(|method| method.name == name).unwrap_or_else(|| {
            self.methods.push(Method { name: name.to_owned(), formats: Vec::new() });
            self.methods.len() - 1
        })
    }

    fn instruction<'a>(
        &mut self,
        model: &Model,
        inst: &Instruction,
        variant: usize,
        method_of: impl Fn(RecordId) -> &'a str,
    ) -> Result<Vec<Piece>, String> {
        let text = choose_variant(&inst.asm_string, variant)?;
        if text.trim().is_empty() {
            return Ok(Vec::new());
        }
        let signature = &model[inst.signature];
        self.line(&format!("\t{}\n", text.trim()), |name| {
            let name = model.find_op_name(name)?;
            match signature.declared.iter().find(|declared| declared.name == Some(name)) {
                Some(declared) => Some((declared.operands.clone(), method_of(declared.ty))),
                None => signature.position(name).map(|at| (at..at + 1, method_of(signature.operands[at].ty))),
            }
        })
    }

    fn add_format(&mut self, rule: Record<'_>, variant: usize) -> Result<(), Error> {
        let method = self.method(rule.get("Method")?);
        if let Some(name) = BUILT_IN_METHODS.get(method) {
            return Err(rule.field_error(
                "Method",
                format!("`{name}` is built in; give the operand a method of its own"),
            ));
        }
        let parts: Dag = rule.get("Parts")?;
        let count = u8::try_from(parts.args().len())
            .map_err(|_| rule.field_error("Parts", "there are too many parts"))?;
        let mut required = Vec::new();
        for ((value, name), position) in parts.args().zip(0..count) {
            match (value.to::<i64>(), name) {
                (Some(value), _) => required.push((position, Some(value))),
                (None, Some("noreg")) => required.push((position, None)),
                (None, Some(_)) if value.is_unset() => {}
                _ => {
                    return Err(
                        rule.field_error("Parts", format!("`{value}` is neither a number nor a `$name`"))
                    );
                }
            }
        }
        let named = |name: &str| {
            parts.args().position(|part| part.1 == Some(name)).map(|at| (at..at + 1, BUILT_IN_METHODS[0]))
        };
        let line = choose_variant(rule.get("Text")?, variant).and_then(|text| self.line(&text, named));
        self.methods[method].formats.push(OperandFormat {
            parts: count,
            required,
            line: self.lines.len() as u32,
        });
        self.lines.push(line.map_err(|reason| rule.field_error("Text", reason))?);
        Ok(())
    }

    fn line<'a>(
        &mut self,
        mut rest: &str,
        named: impl Fn(&str) -> Option<Named<'a>>,
    ) -> Result<Vec<Piece>, String> {
        let (mut pieces, mut text) = (Vec::new(), String::new());
        while let Some(at) = rest.find(['$', '\\']) {
            text.push_str(&rest[..at]);
            let mut after = rest[at + 1..].chars();
            let reference = match (rest.as_bytes()[at], after.next()) {
                (b'$', Some('{')) => {
                    let (inside, tail) = after.as_str().split_once('}').ok_or("a `${` lacks its `}`")?;
                    rest = tail;
                    inside
                }
                (b'\\', escaped) | (_, escaped @ Some('$')) => {
                    text.push(match escaped {
                        Some('n') => '\n',
                        Some('t') => '\t',
                        other => other.unwrap_or('\\'),
                    });
                    rest = after.as_str();
                    continue;
                }
                _ => {
                    let tail = &rest[at + 1..];
                    rest = tail
                        .trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
                    &tail[..tail.len() - rest.len()]
                }
            };
            let (name, modifier) =
                reference.split_once(':').map_or((reference, None), |(name, it)| (name, Some(it)));
            let (parts, method) = named(name)
                .ok_or_else(|| format!("there is no operand `${name}`; a dollar sign is written `$$`"))?;
            let operand = Some(Printed { parts, method: self.method(modifier.unwrap_or(method)) });
            pieces.push(Piece { text: std::mem::take(&mut text), operand });
        }
        pieces.push(Piece { text: text + rest, operand: None });
        Ok(pieces)
    }
}

/// Keeps one alternative of each `{a|b}`. A missing one is empty.
fn choose_variant(text: &str, variant: usize) -> Result<String, String> {
    let (mut chosen, mut alternative, mut in_operand) = (String::new(), None, false);
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let is_kept = alternative.is_none_or(|number| number == variant);
        let mut second = None;
        match (letter, alternative) {
            ('\\', _) => second = letters.next(),
            ('$', _) => {
                second = letters.next_if(|next| matches!(next, '{' | '$'));
                in_operand |= second == Some('{');
            }
            ('}', _) if in_operand => in_operand = false,
            ('{', None) | ('|' | '}', Some(_)) => {
                alternative = (letter != '}').then(|| alternative.map_or(0, |number| number + 1));
                continue;
            }
            _ => {}
        }
        if is_kept {
            chosen.push(letter);
            chosen.extend(second);
        }
    }
    if alternative.is_some() {
        Err("a `{` lacks its `}`; a brace is written `\\\\{`".to_owned())
    } else {
        Ok(chosen)
    }
}
