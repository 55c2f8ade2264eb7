//! Registers by name and number, and the fields that list them.

use super::Reader;
use crate::ir::{AnyReg, VirtRegNotes};
use crate::mir::error::{Parsed, fault};
use crate::mir::yaml::Node;
use crate::tables::{ClassId, PhysReg, VirtReg};

impl<'a> Reader<'a> {
    pub(super) fn read_registers(&mut self, list: Node<'a>) -> Parsed<()> {
        // Half of a file can be these lines, nearly all of them of one shape.
        let mut rest = list.cursor();
        let end = rest.text.len();
        while !rest.is_done() {
            self.cursor = rest;
            if self.read_plain_register()? {
                rest = self.cursor;
                continue;
            }
            let mut items = Node::new(rest.text, rest.at..end).items();
            let is_flow = Node::new(rest.text, rest.at..end).content().peek() == b'[';
            let Some(item) = items.next().transpose()? else { break };
            self.read_register(item)?;
            if is_flow {
                return items.try_for_each(|item| self.read_register(item?));
            }
            rest.at = item.cursor().text.len();
        }
        Ok(())
    }

    #[inline]
    fn read_plain_register(&mut self) -> Parsed<bool> {
        self.cursor.eat("\n");
        if !self.cursor.eat("  - { id: ") || !self.cursor.peek().is_ascii_digit() {
            return Ok(false);
        }
        let number = self.cursor.decimal()?;
        if !self.cursor.eat(", class: ") {
            return Ok(false);
        }
        let class = self.tables.find_class(self.cursor.word());
        let Some(class) = class.filter(|_| self.cursor.eat(", preferred-register: '', flags: [  ] }\n"))
        else {
            return Ok(false);
        };
        let reg = self.numbered_reg(number);
        let is_new = !std::mem::replace(&mut self.kept.has_class[reg.index()], true);
        self.body.set_class(reg, class);
        Ok(is_new)
    }

    fn read_register(&mut self, item: Node<'a>) -> Parsed<()> {
        let (mut number, mut class, mut preferred, mut flags) = (None, None, None, Vec::new());
        for entry in item.entries() {
            let entry = entry?;
            match entry.key {
                "id" => number = Some(entry.value.integer()?),
                "class" => class = Some(entry.value),
                "preferred-register" => preferred = self.reg_in(entry.value)?,
                "flags" => flags = entry.value.items().map(|flag| Ok(flag?.raw())).collect::<Parsed<_>>()?,
                _ => {}
            }
        }
        let (Some(number), Some(class)) = (number, class) else {
            return fault(item.span(), "a register needs an `id` and a `class`");
        };
        let reg = self.numbered_reg(number);
        if self.kept.has_class[reg.index()] {
            return fault(item.span(), format!("%{number} is listed twice"));
        }
        self.cursor = class.unquoted();
        self.read_class(reg)?;
        if preferred.is_some() || !flags.is_empty() {
            let flags = self.body.add_text(&flags.join(", "));
            self.body.set_virt_reg_notes(reg, VirtRegNotes { preferred, flags, ..VirtRegNotes::default() });
        }
        Ok(())
    }

    pub(super) fn read_arguments(&mut self, list: Node<'a>) -> Parsed<()> {
        for item in list.items() {
            let (item, mut reg, mut copy) = (item?, None, None);
            for entry in item.entries() {
                let entry = entry?;
                match entry.key {
                    "reg" => reg = self.reg_in(entry.value)?,
                    "virtual-reg" => copy = self.reg_in(entry.value)?,
                    _ => {}
                }
            }
            self.body.arguments.push(match (reg, copy) {
                (Some(AnyReg::Phys(reg)), None) => (reg, None),
                (Some(AnyReg::Phys(reg)), Some(AnyReg::Virt(copy))) => (reg, Some(copy)),
                _ => return fault(item.span(), "expected a physical `reg`, perhaps with a `virtual-reg`"),
            });
        }
        Ok(())
    }

    fn reg_in(&mut self, value: Node<'a>) -> Parsed<Option<AnyReg>> {
        self.cursor = value.unquoted();
        if self.cursor.eat("%") {
            Ok(Some(self.virt_reg()?.into()))
        } else if self.cursor.eat("$") {
            Ok(self.phys_reg()?.map(AnyReg::Phys))
        } else if self.cursor.is_done() {
            Ok(None)
        } else {
            self.cursor.expected("a register")
        }
    }

    /// Takes what follows `$`; `None` is `$noreg`.
    #[inline(always)]
    pub(super) fn phys_reg(&mut self) -> Parsed<Option<PhysReg>> {
        let (tables, name) = (self.tables, self.cursor.name());
        if name == "noreg" {
            return Ok(None);
        }
        let name_of = |index| tables.reg_name(PhysReg::new(index));
        tables
            .find_reg(name)
            .map(Some)
            .ok_or_else(|| self.unknown("register", name, tables.reg_count(), name_of))
    }

    /// Takes what follows `%`.
    #[inline(always)]
    pub(super) fn virt_reg(&mut self) -> Parsed<VirtReg> {
        if self.cursor.peek().is_ascii_digit() {
            let number = self.cursor.decimal()?;
            Ok(self.numbered_reg(number))
        } else {
            self.named_reg()
        }
    }

    #[inline(always)]
    fn numbered_reg(&mut self, number: u64) -> VirtReg {
        let index = self.virt_regs.of_number(number);
        self.reg_at(index)
    }

    fn named_reg(&mut self) -> Parsed<VirtReg> {
        let name = self.cursor.name();
        if name.is_empty() {
            return self.cursor.expected("a register's number or name");
        }
        let index = self.virt_regs.of_name(name);
        let reg = self.reg_at(index);
        if self.body.virt_reg_notes(reg).name.is_none() {
            let name = self.body.add_text(name);
            self.body.set_virt_reg_notes(reg, VirtRegNotes { name, ..VirtRegNotes::default() });
        }
        Ok(reg)
    }

    #[inline(always)]
    fn reg_at(&mut self, index: usize) -> VirtReg {
        while self.kept.has_class.len() <= index {
            self.kept.has_class.push(false);
            self.body.new_virt_reg(ClassId::new(0));
        }
        VirtReg::new(index)
    }

    /// Takes the name of a register's class, or `_` for none.
    #[inline]
    pub(super) fn read_class(&mut self, reg: VirtReg) -> Parsed<()> {
        let (tables, name) = (self.tables, self.cursor.word());
        let known = self.kept.has_class[reg.index()].then(|| tables.class_name(self.body.class(reg)));
        if name == "_" || known.is_some_and(|known| known.eq_ignore_ascii_case(name)) {
            return Ok(());
        }
        let name_of = |index| tables.class_name(ClassId::new(index));
        let Some(class) = tables.find_class(name) else {
            return Err(self.unknown("register class", name, tables.class_count(), name_of));
        };
        if let Some(known) = known {
            let (reg, known) = (self.virt_regs.spelling(reg.index()), known.to_ascii_lowercase());
            return fault(self.cursor.span_of(name), format!("%{reg} already has the class `{known}`"));
        }
        self.kept.has_class[reg.index()] = true;
        self.body.set_class(reg, class);
        Ok(())
    }
}
