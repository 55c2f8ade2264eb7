//! The example of `docs/backend.md`.

#[test]
fn a_function_with_a_call() -> Result<(), Box<dyn std::error::Error>> {
    use tdgen_runtime::calls::{Abi, Callee, Signature, Type};
    use tdgen_runtime::{Function, OptLevel, Pipeline, Subtarget, assembly, inst};
    use tdgen_x86::{Opcode, RegClass, X86};

    // long distance(long a, long b) { return labs(a - b); }
    let subtarget = Subtarget::new::<X86>("x86-64", "")?;
    let mut function = Function::<X86>::new("distance", &subtarget);
    let entry = function.new_block();

    let own = Abi::new(&function, &Signature::new(&[Type::I64, Type::I64], Some(Type::I64)))?;
    let incoming = own.receive(&mut function, entry)?;
    let [a, b] = [0, 1].map(|index| incoming.parameters[index].get(0));

    let difference = function.new_reg(RegClass::Gr64);
    function.push(entry, inst!(Opcode::Sub64rr, difference, a, b));

    let labs = Abi::new(&function, &Signature::new(&[Type::I64], Some(Type::I64)))?;
    let result = labs.call(&mut function, entry, Callee::Symbol("labs"), &[difference.into()])?;
    own.ret(&mut function, entry, &incoming, result)?;

    Pipeline::complete(OptLevel::O2, function.tables())?.run(&mut function)?;
    assert!(assembly::file([&*function])?.contains("callq\tlabs"));
    Ok(())
}
