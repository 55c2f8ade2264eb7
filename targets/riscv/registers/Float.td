// The floating-point registers, at each of four widths.

defvar FloatAbiNames = [
  "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",
  "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11",
  "ft8", "ft9", "ft10", "ft11"
];

foreach n = 0...31 in
  let DwarfNumbers = [!add(32, n)] in {
    def F#n#_H : RISCVReg<"f" # n, n, FloatAbiNames[n]>;
    def F#n#_F : Widened<!cast<RISCVReg>("F" # n # "_H"), sub_16>;
    def F#n#_D : Widened<!cast<RISCVReg>("F" # n # "_F"), sub_32>;
    def F#n#_Q : Widened<!cast<RISCVReg>("F" # n # "_D"), sub_64>;
  }

/// Argument registers go from the last down, so that temporaries stay clear of the first ones.
class FloatClass<ValueType type, string format>
    : RegisterClass<"RISCV", [type], type.Size,
                    (add (sequence format, 15, 10), (sequence format, 0, 7), (sequence format, 16, 17),
                         (sequence format, 28, 31), (sequence format, 8, 9), (sequence format, 18, 27))>;

class CompressedFloatClass<ValueType type, string format>
    : RegisterClass<"RISCV", [type], type.Size,
                    (add (sequence format, 15, 10), (sequence format, 8, 9))>;

def FPR16 : FloatClass<f16, "F%u_H">;
def FPR32 : FloatClass<f32, "F%u_F">;
def FPR64 : FloatClass<f64, "F%u_D">;
def FPR128 : FloatClass<f128, "F%u_Q">;

def FPR16C : CompressedFloatClass<f16, "F%u_H">;
def FPR32C : CompressedFloatClass<f32, "F%u_F">;
def FPR64C : CompressedFloatClass<f64, "F%u_D">;
