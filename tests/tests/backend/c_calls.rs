//! Random signatures, called from C and calling C, in functions with frames of every shape.

use std::fmt::Write;

use fastrand::Rng;
use tdgen_runtime::calls::{Abi, Callee, Layout, Regs, Signature, Type};
use tdgen_runtime::ir::{Block, Body, Operand, SlotKind, StackObject};
use tdgen_runtime::tables::VirtReg;
use tdgen_runtime::{Machine, OptLevel, Pipeline, assembly};

use super::host::Host;

#[test]
#[ignore = "needs clang-22 and lld-22"]
fn system_v_agrees_with_c() {
    agrees_with_c(Host::X86);
}

#[test]
#[ignore = "needs clang-22, lld-22, qemu-user and a RISC-V C library"]
fn lp64d_agrees_with_c() {
    agrees_with_c(Host::RiscV);
}

fn agrees_with_c(host: Host) {
    let count = std::env::var("TDGEN_SIGNATURES").map_or(60, |count| count.parse().unwrap());
    let mut rng = Rng::with_seed(host as u64);
    let mut signatures = awkward_signatures();
    signatures.extend((0..count).map(|_| random_signature(&mut rng, host)));

    let tables = host.subtarget().tables();
    let mut pipelines =
        [OptLevel::O0, OptLevel::O2].map(|level| Pipeline::complete(level, tables).unwrap().verified());
    let (mut program, mut main, mut functions) = (Program::default(), String::new(), Vec::new());
    for (number, signature) in signatures.iter().enumerate() {
        program.add_callee(number, signature);
        for (level, pipeline) in pipelines.iter_mut().enumerate() {
            let mut tests = vec![format!("out{number}_{level}")];
            let mut bodies = vec![caller(host, &tests[0], number, signature, &mut rng)];
            writeln!(program.text, "void {}(void);", tests[0]).unwrap();
            if signature.named.is_none() {
                let name = format!("in{number}_{level}");
                bodies.push(callee(host, &name, signature, &mut rng));
                tests.push(program.add_caller(&name, signature));
            }
            for mut body in bodies {
                pipeline.run(&mut body).unwrap_or_else(|error| panic!("{signature:?}: {error}\n{body}"));
                functions.push(body);
            }
            let title = format!("{signature:?}").replace('"', "");
            tests.iter().for_each(|test| writeln!(main, "run(\"{test} {title}\", {test});").unwrap());
        }
    }
    let text = format!(
        "{}{}int main(void) {{\n{main}puts(\"agreed\");\n}}\n",
        include_str!("c_calls.h"),
        program.text
    );
    assert_eq!(host.run(&assembly::file(&functions).unwrap(), &text), "agreed\n");
}

/// The corners of the two conventions.
fn awkward_signatures() -> Vec<Signature> {
    let of = |fields: &[Type]| Type::Struct(fields.to_vec());
    let after = |count, filler: Type, last: &[Type]| [&vec![filler; count][..], last].concat();
    let (mixed, pair) = (of(&[Type::F32, Type::I32]), of(&[Type::F64, Type::F64]));
    let huge = of(&[Type::Array(Box::new(Type::I64), 300)]);
    let mut signatures = vec![
        Signature::new(&[], None),
        Signature::new(&[of(&[Type::I8, Type::I128])], Some(of(&[Type::I8, Type::I128]))),
        Signature::new(&[of(&[Type::F64, Type::Pointer])], Some(of(&[Type::F32, Type::F32, Type::F32]))),
        Signature::new(&[Type::I8, huge.clone(), Type::U16], Some(huge)),
        Signature::new(&after(280, Type::I64, &[Type::F32]), Some(Type::U32)),
    ];
    for count in 4..10 {
        let wide = after(count, Type::I64, &[Type::I128, Type::I32, mixed.clone(), Type::I128]);
        signatures.extend([Signature::new(&wide, Some(Type::I128)), Signature::new(&wide, None).variadic(1)]);
        let floats = after(count, Type::F64, &[pair.clone(), mixed.clone(), Type::F32, Type::F64]);
        signatures.push(Signature::new(&floats, Some(mixed.clone())));
    }
    signatures
}

fn random_signature(rng: &mut Rng, host: Host) -> Signature {
    let mut parameters: Vec<_> = (0..rng.usize(0..18)).map(|_| random_type(rng, host, 0)).collect();
    let result = (rng.u8(..8) > 0).then(|| random_type(rng, host, 0));
    if parameters.is_empty() || rng.u8(..4) > 0 {
        return Signature::new(&parameters, result);
    }
    // C widens variadic arguments, and the last named one must not need widening.
    let named = rng.usize(1..=parameters.len());
    // Against the ABI, clang passes even a named 256-bit vector of a variadic function on the stack.
    for ty in &mut parameters[..named] {
        if parts(ty).any(|part| part == Type::Vector(256)) {
            *ty = Type::Vector(128);
        }
    }
    for ty in &mut parameters[named - 1..] {
        match ty {
            Type::Signed(8 | 16) | Type::Unsigned(8 | 16) => *ty = Type::I32,
            Type::Float(_) => *ty = Type::F64,
            _ => {}
        }
    }
    Signature::new(&parameters, result).variadic(named)
}

fn random_type(rng: &mut Rng, host: Host, depth: usize) -> Type {
    let integers = [
        Type::I8,
        Type::I16,
        Type::I32,
        Type::I64,
        Type::I128,
        Type::U8,
        Type::U16,
        Type::U32,
        Type::Pointer,
    ];
    match rng.u8(..20) {
        0..7 if depth == 0 || depth == 1 && rng.u8(..3) == 0 => Type::Struct(
            (0..rng.choice([1, 2, 2, 2, 3, 4]).unwrap()).map(|_| random_type(rng, host, depth + 1)).collect(),
        ),
        7 if depth == 1 => Type::Array(Box::new(random_type(rng, host, 2)), rng.u32(1..4)),
        8 if host == Host::X86 => Type::Vector(128 << rng.u32(..2)),
        9..15 => Type::Float(32 << rng.u32(..2)),
        _ => rng.choice(integers).unwrap(),
    }
}

/// Each scalar of a type, with the C that selects it.
fn scalars(ty: &Type, path: &str) -> Vec<(Type, String)> {
    match ty {
        Type::Struct(fields) => {
            fields.iter().zip(0..).flat_map(|(field, n)| scalars(field, &format!("{path}.f{n}"))).collect()
        }
        Type::Array(element, count) => {
            (0..*count).flat_map(|n| scalars(element, &format!("{path}[{n}]"))).collect()
        }
        _ => vec![(ty.clone(), path.to_owned())],
    }
}

/// The C functions that draw and check a scalar.
fn helpers(ty: &Type) -> (String, String) {
    let suffix = match ty {
        Type::Signed(bits) => format!("i{bits}"),
        Type::Unsigned(bits) => format!("u{bits}"),
        Type::Float(bits) => format!("f{bits}"),
        Type::Vector(bits) => format!("v{bits}"),
        _ => "i64".to_owned(),
    };
    let is_own = matches!(ty, Type::Float(_) | Type::Vector(_) | Type::Signed(128));
    (format!("next_{}", if is_own { &suffix } else { "bits" }), format!("expect_{suffix}"))
}

#[derive(Default)]
struct Program {
    text: String,
    type_count: usize,
}

impl Program {
    fn type_name(&mut self, ty: &Type) -> String {
        let (declared, dimension) = match ty {
            Type::Signed(128) => return "__int128".to_owned(),
            Type::Signed(bits) => return format!("int{bits}_t"),
            Type::Unsigned(bits) => return format!("uint{bits}_t"),
            Type::Float(bits) => return if *bits == 32 { "float" } else { "double" }.to_owned(),
            Type::Vector(bits) => return format!("v{bits}"),
            Type::Pointer => return "void *".to_owned(),
            Type::Struct(fields) => {
                let fields: Vec<_> =
                    fields.iter().zip(0..).map(|(ty, n)| format!("{} f{n};", self.type_name(ty))).collect();
                (format!("struct {{ {} }}", fields.join(" ")), String::new())
            }
            Type::Array(element, count) => (self.type_name(element), format!("[{count}]")),
        };
        self.type_count += 1;
        writeln!(self.text, "typedef {declared} t{}{dimension};", self.type_count).unwrap();
        format!("t{}", self.type_count)
    }

    fn type_names(&mut self, signature: &Signature) -> (String, Vec<String>) {
        let result = signature.result.as_ref().map_or("void".to_owned(), |ty| self.type_name(ty));
        (result, signature.parameters.iter().map(|ty| self.type_name(ty)).collect())
    }

    fn draw(&mut self, ty: &Type, name: &str) {
        for (ty, path) in scalars(ty, name) {
            let cast = if ty == Type::Pointer { "(void *)" } else { "" };
            writeln!(self.text, "{path} = {cast}{}();", helpers(&ty).0).unwrap();
        }
    }

    fn check(&mut self, ty: &Type, name: &str) {
        for (ty, path) in scalars(ty, name) {
            let cast = if ty == Type::Pointer { "(long)" } else { "" };
            writeln!(self.text, "{}({cast}{path});", helpers(&ty).1).unwrap();
        }
    }

    fn add_callee(&mut self, number: usize, signature: &Signature) {
        let (result, types) = self.type_names(signature);
        let named = signature.named.unwrap_or(types.len());
        let mut declared: Vec<_> =
            types[..named].iter().zip(0..).map(|(ty, n)| format!("{ty} p{n}")).collect();
        declared.extend(signature.named.map(|_| "...".to_owned()));
        writeln!(self.text, "{result} c{number}({}) {{", declared.join(", ")).unwrap();
        if signature.named.is_some() {
            writeln!(self.text, "va_list list; va_start(list, p{});", named - 1).unwrap();
        }
        for (index, ty) in signature.parameters.iter().enumerate() {
            if index >= named {
                writeln!(self.text, "{0} p{index} = va_arg(list, {0});", types[index]).unwrap();
            }
            self.check(ty, &format!("p{index}"));
        }
        if let Some(ty) = &signature.result {
            writeln!(self.text, "{result} result;").unwrap();
            self.draw(ty, "result");
            self.text.push_str("return result;\n");
        }
        writeln!(self.text, "}}\nvoid *find{number}(void) {{ return c{number}; }}").unwrap();
    }

    /// Gives the name of a function that calls `callee`.
    fn add_caller(&mut self, callee: &str, signature: &Signature) -> String {
        let (result, types) = self.type_names(signature);
        writeln!(self.text, "{result} {callee}({});\nvoid call_{callee}(void) {{", types.join(", ")).unwrap();
        for (index, ty) in signature.parameters.iter().enumerate() {
            writeln!(self.text, "{} p{index};", types[index]).unwrap();
            self.draw(ty, &format!("p{index}"));
        }
        let arguments: Vec<_> = (0..types.len()).map(|index| format!("p{index}")).collect();
        let assignment =
            if signature.result.is_some() { format!("{result} result = ") } else { String::new() };
        writeln!(self.text, "{assignment}{callee}({});", arguments.join(", ")).unwrap();
        signature.result.iter().for_each(|ty| self.check(ty, "result"));
        self.text.push_str("}\n");
        format!("call_{callee}")
    }
}

fn callee(host: Host, name: &str, signature: &Signature, rng: &mut Rng) -> Body {
    let mut code = Code::new(host, name);
    let abi = Abi::new(&code.body, signature).unwrap();
    let incoming = abi.receive(&mut code.body, code.block).unwrap();
    code.disturb_frame(rng);
    signature.parameters.iter().zip(&incoming.parameters).for_each(|(ty, &value)| code.check(ty, value));
    let result = signature.result.as_ref().map_or(Regs::NONE, |ty| code.draw(ty));
    abi.ret(&mut code.body, code.block, &incoming, result).unwrap();
    code.body
}

fn caller(host: Host, name: &str, number: usize, signature: &Signature, rng: &mut Rng) -> Body {
    let mut code = Code::new(host, name);
    let own = Abi::new(&code.body, &Signature::new(&[], None)).unwrap();
    let incoming = own.receive(&mut code.body, code.block).unwrap();
    let arguments: Vec<_> = signature.parameters.iter().map(|ty| code.draw(ty)).collect();
    code.disturb_frame(rng);
    let symbol = format!("c{number}");
    let callee = match rng.bool() {
        true => Callee::Symbol(&symbol),
        false => Callee::Address(code.call(&format!("find{number}"), &[], Some(Type::Pointer)).get(0)),
    };
    let abi = Abi::new(&code.body, signature).unwrap();
    let result = abi.call(&mut code.body, code.block, callee, &arguments).unwrap();
    signature.result.iter().for_each(|ty| code.check(ty, result));
    own.ret(&mut code.body, code.block, &incoming, Regs::NONE).unwrap();
    code.body
}

/// A function of one block.
struct Code {
    host: Host,
    body: Body,
    block: Block,
}

/// What each register of a value holds.
fn parts(ty: &Type) -> impl Iterator<Item = Type> {
    scalars(ty, "")
        .into_iter()
        .flat_map(|(ty, _)| if ty == Type::I128 { vec![Type::I64; 2] } else { vec![ty] })
}

impl Code {
    fn new(host: Host, name: &str) -> Self {
        let mut body = Body::new(name, &host.subtarget());
        Self { host, block: body.new_block(), body }
    }

    fn call(&mut self, name: &str, arguments: &[(Type, VirtReg)], result: Option<Type>) -> Regs {
        let (types, values): (Vec<_>, Vec<_>) =
            arguments.iter().map(|(ty, reg)| (ty.clone(), Regs::from(*reg))).unzip();
        let abi = Abi::new(&self.body, &Signature::new(&types, result)).unwrap();
        abi.call(&mut self.body, self.block, Callee::Symbol(name), &values).unwrap()
    }

    fn draw(&mut self, ty: &Type) -> Regs {
        let value = Layout::new(&self.body, ty).unwrap().new_regs(&mut self.body);
        for (ty, reg) in parts(ty).zip(value.iter()) {
            let drawn = self.call(&helpers(&ty).0, &[], Some(ty)).get(0);
            self.push("COPY", &[Operand::def(reg), Operand::read(drawn)]);
        }
        value
    }

    fn check(&mut self, ty: &Type, value: Regs) {
        for (ty, reg) in parts(ty).zip(value.iter()) {
            self.call(&helpers(&ty).1, &[(ty, reg)], None);
        }
    }

    fn push(&mut self, opcode: &str, operands: &[Operand]) {
        let inst = self.body.new_inst(self.body.tables().find_opcode(opcode).unwrap(), operands);
        self.body.append(self.block, inst);
    }

    fn word(&mut self, opcodes: [&str; 2], sources: [&[Operand]; 2]) -> (Type, VirtReg) {
        let reg = Layout::new(&self.body, &Type::I64).unwrap().new_regs(&mut self.body).get(0);
        self.push(opcodes[self.host as usize], &[&[Operand::def(reg)], sources[self.host as usize]].concat());
        (Type::I64, reg)
    }

    fn sum(&mut self, base: Operand, offset: i64) -> (Type, VirtReg) {
        let (none, offset) = (Operand::NO_REG, Operand::imm(offset));
        self.word(["LEA64r", "ADDI"], [&[base, Operand::imm(1), none, offset, none], &[base, offset]])
    }

    fn scribble(&mut self, address: (Type, VirtReg), size: u32, alignment: u32) {
        let [size, alignment] =
            [size, alignment].map(|it| self.word(["MOV64ri", "PseudoLI"], [&[Operand::imm(it.into())]; 2]));
        self.call("scribble", &[address, size, alignment], None);
    }

    /// Gives the frame a random shape, and has C overwrite each object in it.
    fn disturb_frame(&mut self, rng: &mut Rng) {
        if rng.u8(..4) == 0 {
            self.body.set_attribute("frame-pointer", "all");
        }
        for _ in 0..rng.usize(..3) {
            let size = rng.choice([1, 24, 2000, 2047, 5000, 300_000]).unwrap();
            let alignment = rng.choice([1, 8, 16, 16, 16, 64, 4096]).unwrap();
            let slot = self.body.frame.add(StackObject::new(SlotKind::Local, size.into(), alignment));
            let address = self.sum(Operand::slot(slot), 0);
            self.scribble(address, size, alignment);
        }
        if rng.u8(..4) == 0 {
            self.body.frame.has_dynamic_stack = true;
            let pointer = Machine::of(&self.body).stack_pointer().unwrap();
            let address = self.sum(Operand::read(pointer), -96);
            self.push("COPY", &[Operand::def(pointer), Operand::read(address.1)]);
            self.scribble(address, 96, 16);
        }
    }
}
