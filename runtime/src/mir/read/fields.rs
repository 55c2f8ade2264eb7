//! The fields of a function's document.

use std::ops::Range;

use super::Reader;
use crate::ir::{BlockFlags, Inst, Properties};
use crate::mir::cursor::Cursor;
use crate::mir::error::{Parsed, fault};
use crate::mir::function_text::{Hole, PROPERTIES};
use crate::mir::yaml::{Entry, Node};
use crate::tables::OpcodeId;

/// Attributes are searched one by one. Real functions have about a hundred.
const MAX_ATTRIBUTES: usize = 1000;
const MAX_FIELDS: usize = 200;
const MAX_NESTING: usize = 16;

pub(super) struct Fields<'a> {
    pub name: Node<'a>,
    code: Entry<'a>,
    all: Vec<Entry<'a>>,
}

impl<'a> Fields<'a> {
    pub fn of(text: &'a str, span: Range<usize>) -> Parsed<Self> {
        let document = Node::new(text, span.clone());
        let start = document.content().at;
        let indentation = &text[text[..start].rfind('\n').map_or(0, |newline| newline + 1)..start];
        if document.content().peek() == b'{' || !indentation.trim_ascii().is_empty() {
            return fault(start..start, "write each field of a function on a line of its own");
        }
        let mut all: Vec<Entry<'_>> = Vec::with_capacity(48);
        for entry in document.entries() {
            let entry = entry?;
            let key_span = entry.start..entry.start + entry.key.len();
            if all.iter().any(|other| other.key == entry.key) {
                return fault(key_span, format!("`{}` is given twice; is a `---` missing?", entry.key));
            } else if all.len() == MAX_FIELDS {
                return fault(key_span, format!("a function may have at most {MAX_FIELDS} fields"));
            } else if entry.key.starts_with("bb.") {
                return fault(key_span, "blocks have to be indented under `body: |`");
            }
            all.push(entry);
        }
        let required = |key| match all.iter().find(|entry| entry.key == key) {
            Some(&entry) => Ok(entry),
            None => fault(start..start, format!("this function has no `{key}:`")),
        };
        Ok(Self { name: required("name")?.value, code: required("body")?, all })
    }

    fn entry(&self, key: &str) -> Option<&Entry<'a>> {
        self.all.iter().find(|entry| entry.key == key)
    }

    /// A field's value; empty if it is not there.
    pub fn get(&self, key: &str) -> Node<'a> {
        self.entry(key).map_or(Node::default(), |entry| entry.value)
    }

    pub fn flag(&self, key: &str) -> Parsed<Option<bool>> {
        self.entry(key).map(|entry| entry.value.boolean()).transpose()
    }

    /// A field's lines, or the place where it would go.
    pub fn lines(&self, key: &str) -> Range<usize> {
        let before_code = self.code.lines().start;
        self.entry(key).map_or(before_code..before_code, Entry::lines)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn read_fields(&mut self, fields: &Fields<'a>) -> Parsed<()> {
        self.kept.indentation = fields.code.start - fields.code.lines().start;
        self.kept.lists_registers = fields.entry("registers").is_some();
        self.read_registers(fields.get("registers"))?;
        self.read_arguments(fields.get("liveins"))?;
        let states_calls = self.read_frame(fields)?;
        self.body.frame.returns_twice = fields.flag("exposesReturnsTwice")? == Some(true);
        for entry in fields.get("machineFunctionInfo").entries() {
            let entry = entry?;
            self.read_function_info(entry.key, entry.value, 0)?;
        }
        self.read_block_mentions(fields.get("jumpTable"), BlockFlags::ADDRESS_TAKEN)?;
        self.read_block_mentions(fields.get("frameInfo"), BlockFlags::empty())?;
        self.read_code(fields.code)?;

        let found = self.check()?;
        self.body.frame.makes_calls |= found.has_calls && !states_calls;
        self.body.properties = found.properties;
        for (key, property) in PROPERTIES {
            match fields.flag(key)? {
                Some(true) if !found.properties.contains(property) => {
                    return fault(
                        fields.get(key).span(),
                        format!("`{key}` is true, but {}", denial(property)),
                    );
                }
                stated => self
                    .body
                    .properties
                    .set(property, stated != Some(false) && found.properties.contains(property)),
            }
            self.kept.holes.push((fields.lines(key), Hole::Property(key, property)));
        }
        if fields.flag("tracksRegLiveness")? != Some(true) {
            super::live_ins::infer(&mut self.body);
        }

        for key in ["callSites", "calledGlobals"] {
            let calls = self.read_calls(fields.get(key))?;
            if !calls.is_empty() {
                self.kept.holes.push((fields.lines(key), Hole::Calls(key, calls)));
            }
        }
        let kept = &mut self.kept;
        kept.holes.extend([
            (fields.lines("registers"), Hole::Registers),
            (fields.lines("liveins"), Hole::Arguments),
            (fields.lines("fixedStack"), Hole::FixedStack),
            (fields.lines("stack"), Hole::Stack),
            (fields.lines("machineFunctionInfo"), Hole::FunctionInfo(fields.get("machineFunctionInfo"))),
            (fields.code.lines(), Hole::Code),
        ]);
        kept.holes.sort_by_key(|(span, _)| (span.start, span.end));
        kept.properties = self.body.properties;
        kept.max_alignment = self.body.frame.max_alignment;
        kept.attribute_count = self.body.attributes().count();
        Ok(())
    }

    pub(super) fn set_attribute(&mut self, key: &str, value: &str, span: Range<usize>) -> Parsed<()> {
        self.kept.attribute_count += 1;
        if self.kept.attribute_count > MAX_ATTRIBUTES {
            return fault(span, format!("a function may have at most {MAX_ATTRIBUTES} attributes"));
        }
        self.body.set_attribute(key, value);
        Ok(())
    }

    /// Makes attributes of a field: a list is joined by commas, and nested keys by dots.
    fn read_function_info(&mut self, key: &str, value: Node<'a>, depth: usize) -> Parsed<()> {
        let start = value.content().at;
        if depth > MAX_NESTING {
            fault(start..start, format!("fields may be nested at most {MAX_NESTING} deep"))
        } else if value.is_sequence() {
            let items = value.items().map(|item| Ok(item?.scalar())).collect::<Parsed<Vec<_>>>()?;
            self.set_attribute(key, &items.join(","), start..start)
        } else if value.is_mapping() {
            value.entries().try_for_each(|entry| {
                let entry = entry?;
                self.read_function_info(&[key, entry.key].join("."), entry.value, depth + 1)
            })
        } else {
            self.set_attribute(key, &value.scalar(), start..start)
        }
    }

    fn read_block_mentions(&mut self, field: Node<'a>, flags: BlockFlags) -> Parsed<()> {
        let (field, mut comment_end) = (field.cursor(), 0);
        for found in memchr::memchr2_iter(b'%', b'#', field.rest()) {
            self.cursor = Cursor { at: field.at + found, ..field };
            if self.cursor.peek() == b'#' && self.cursor.at >= comment_end {
                comment_end = self.cursor.line_end();
            }
            if self.cursor.at < comment_end || !self.cursor.eat("%bb.") {
                continue;
            }
            let (start, mut digits) = (self.cursor.at, self.cursor);
            let (number, block) = (digits.decimal()?, self.block_reference()?);
            self.body.add_block_flags(block, flags);
            if number != block.index() as u64 {
                self.kept.holes.push((start..digits.at, Hole::BlockNumber(block)));
            }
        }
        Ok(())
    }

    /// Finds the instruction that each item means by its `bb` and `offset`, which count in the layout.
    fn read_calls(&mut self, list: Node<'a>) -> Parsed<Vec<(Inst, Node<'a>)>> {
        let (body, mut calls) = (&self.body, Vec::new());
        let mut lines: Vec<Vec<Inst>> = Vec::new();
        for item in list.items() {
            let (item, mut place) = (item?, [usize::MAX; 2]);
            for entry in item.entries() {
                let entry = entry?;
                if let Some(index) = ["bb", "offset"].iter().position(|&key| key == entry.key) {
                    place[index] = entry.value.integer()?;
                }
            }
            if lines.is_empty() {
                let of_block = |&block| {
                    body.insts(block).iter().flat_map(|&inst| crate::mir::write::lines_of(body, inst))
                };
                lines = body.layout().iter().map(|block| of_block(block).collect()).collect();
            }
            match lines.get(place[0]).and_then(|block| block.get(place[1])) {
                Some(&inst) if body.opcode(inst) != OpcodeId::PHI => calls.push((inst, item)),
                _ => return fault(item.span(), "there is no call at this `bb` and `offset`"),
            }
        }
        Ok(calls)
    }
}

fn denial(property: Properties) -> &'static str {
    match property {
        Properties::NO_PHIS => "the function has PHIs",
        Properties::SSA => "a virtual register has several definitions, or a partial one",
        _ => "the function has virtual registers",
    }
}
