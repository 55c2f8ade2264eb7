//! Runs the machine's assembly text. It knows nothing of `Octet.td`, so it can tell when that is wrong.

use std::collections::HashMap;

const MAX_STEPS: usize = 1_000_000;
const ACCUMULATOR: usize = 6;
/// The return address of the outermost call.
const OUTSIDE: u16 = u16::MAX;

/// The state of the machine.
pub struct Machine {
    /// `r0` to `r5`, and then `a`.
    pub regs: [u8; 7],
    /// The stack pointer.
    pub sp: u16,
    /// All 64 KiB.
    pub memory: Vec<u8>,
    zero: bool,
    carry: bool,
}

impl Default for Machine {
    fn default() -> Self {
        Self { regs: [0xA5; 7], sp: 0xFF00, memory: vec![0x5A; 1 << 16], zero: false, carry: false }
    }
}

impl Machine {
    /// Calls a function and runs until it returns.
    ///
    /// # Errors
    /// If the text has something that the machine does not, or the function does not return.
    pub fn call(&mut self, assembly: &str, function: &str) -> Result<(), String> {
        let lines: Vec<_> = assembly.lines().map(str::trim).collect();
        let labels: HashMap<_, _> =
            lines.iter().zip(0u16..).filter_map(|(line, at)| Some((line.strip_suffix(':')?, at))).collect();
        let find =
            |label: &str| labels.get(label).copied().ok_or_else(|| format!("there is no label `{label}`"));
        self.push(OUTSIDE);
        let mut next = find(function)?;
        for _ in 0..MAX_STEPS {
            let line = *lines.get(usize::from(next)).ok_or("the code runs off its end")?;
            next += 1;
            let (mnemonic, operands) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            match mnemonic {
                _ if line.is_empty() || line.ends_with(':') => {}
                "jmp" => next = find(operands)?,
                "jz" | "jnz" | "jc" | "jnc" => {
                    let flag = if mnemonic.ends_with('z') { self.zero } else { self.carry };
                    if flag != mnemonic.starts_with("jn") {
                        next = find(operands)?;
                    }
                }
                "call" => {
                    self.push(next);
                    next = find(operands)?;
                }
                "ret" => next = self.pop(),
                _ => self.compute(mnemonic, operands).ok_or_else(|| format!("`{line}` is no instruction"))?,
            }
            if next == OUTSIDE {
                return Ok(());
            }
        }
        Err(format!("`{function}` does not return"))
    }

    /// The pair that starts at a register.
    pub fn pair(&self, low: usize) -> u16 {
        u16::from_le_bytes([self.regs[low], self.regs[low + 1]])
    }

    fn compute(&mut self, mnemonic: &str, operands: &str) -> Option<()> {
        let (first, second) = operands.split_once(", ")?;
        match mnemonic {
            "lea" if first == "sp" => self.sp = self.address(second)?,
            "lea" => {
                let (low, address) = (pair_index(first)?, self.address(second)?);
                self.regs[low..low + 2].copy_from_slice(&address.to_le_bytes());
            }
            "mov" => match self.address(first) {
                Some(address) => self.memory[usize::from(address)] = self.regs[byte_index(second)?],
                None => self.regs[byte_index(first)?] = self.byte(second)?,
            },
            _ if first == "a" => {
                let (a, b) = (i16::from(self.regs[ACCUMULATOR]), i16::from(self.byte(second)?));
                let wide = match mnemonic {
                    "add" => a + b,
                    "adc" => a + b + i16::from(self.carry),
                    "sub" | "cmp" => a - b,
                    "and" => a & b,
                    "xor" => a ^ b,
                    _ => return None,
                };
                (self.zero, self.carry) = (wide as u8 == 0, u8::try_from(wide).is_err());
                if mnemonic != "cmp" {
                    self.regs[ACCUMULATOR] = wide as u8;
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn byte(&self, operand: &str) -> Option<u8> {
        let in_memory = || Some(self.memory[usize::from(self.address(operand)?)]);
        byte_index(operand).map(|index| self.regs[index]).or_else(in_memory).or_else(|| operand.parse().ok())
    }

    fn address(&self, operand: &str) -> Option<u16> {
        let (base, offset) = operand.strip_prefix('[')?.strip_suffix(']')?.split_once('+')?;
        let base = if base == "sp" { self.sp } else { self.pair(pair_index(base)?) };
        Some(base.wrapping_add_signed(offset.parse::<i8>().ok()?.into()))
    }

    fn push(&mut self, value: u16) {
        for byte in value.to_be_bytes() {
            self.sp = self.sp.wrapping_sub(1);
            self.memory[usize::from(self.sp)] = byte;
        }
    }

    fn pop(&mut self) -> u16 {
        let bytes = [0, 1].map(|offset| self.memory[usize::from(self.sp.wrapping_add(offset))]);
        self.sp = self.sp.wrapping_add(2);
        u16::from_le_bytes(bytes)
    }
}

fn byte_index(name: &str) -> Option<usize> {
    ["r0", "r1", "r2", "r3", "r4", "r5", "a"].iter().position(|&known| known == name)
}

fn pair_index(name: &str) -> Option<usize> {
    ["r0r1", "r1r2", "r2r3", "r3r4", "r4r5"].iter().position(|&known| known == name)
}
