// The vector registers, their aligned groups, and the tuples of groups that segment accesses use.
// Sizes are for the shortest registers, of 64 bits; they grow with the machine's VLEN.

/// The group of `width` registers at `position` within a larger group or a tuple.
class VectorPart<int width, int position> : SubRegIndex<!mul(width, 64), !mul(width, 64, position)> {
  let Namespace = "RISCV";
}

foreach position = 0...1 in
  def sub_vrm4_#position : VectorPart<4, position>;

// Saying which half of which larger part each is lets groups and tuples share their indices.
foreach width = [2, 1] in
  foreach position = !range(!div(8, width)) in
    def sub_vrm#width#_#position : VectorPart<width, position> {
      let ComposedOf = !if(!lt(position, 2), []<SubRegIndex>,
          [!cast<SubRegIndex>("sub_vrm" # !mul(width, 2) # "_" # !div(position, 2)),
           !cast<SubRegIndex>("sub_vrm" # width # "_" # !and(position, 1))]);
    }

/// How groups of `width` registers are named.
class Grouping<int width> {
  string Suffix = !if(!eq(width, 1), "", "M" # width);
  string Format = "V%u" # Suffix;
}

foreach n = 0...31 in
  def V#n : RISCVReg<"v" # n, n>, DwarfRegNum<[!add(96, n)]>;

foreach half = [1, 2, 4] in {
  defvar width = !mul(half, 2);
  defvar suffix = Grouping<half>.Suffix;
  foreach n = !range(0, 32, width) in
    def V#n#M#width : Joined<!cast<RISCVReg>("V" # n # suffix),
                             !cast<RISCVReg>("V" # !add(n, half) # suffix),
                             !foreach(i, [0, 1], !cast<SubRegIndex>("sub_vrm" # half # "_" # i))>,
                      DwarfRegNum<[!add(96, n)]> {
      // Otherwise a group and the tuple of the same registers would each be a part of the other.
      let CoveredBySubRegs = false;
    }
}

def VL : RISCVReg<"vl">;
def VTYPE : RISCVReg<"vtype">;
def VXRM : RISCVReg<"vxrm">;
def VXSAT : RISCVReg<"vxsat">;
def VLENB : RISCVReg<"vlenb">, DwarfRegNum<[7202]> { let isConstant = true; }

def VCSR : IntegerClass<(add VTYPE, VL, VLENB)> { let isAllocatable = false; }

/// Values of `fields` groups of `width` registers.
class VectorClass<int width, int fields, dag members> : RegisterClass<"RISCV", [untyped], 64, members> {
  int Width = width;
  int Fields = fields;
  let Size = !mul(64, width, fields);
  let CopyCost = !mul(width, fields);
  // Wide groups go first: one stray register can block a whole aligned run.
  let AllocationPriority = !if(!eq(width, 1), 0, width);
}

/// A class, and the same without v0 for the results of masked instructions.
multiclass GroupClasses<int width> {
  defvar format = Grouping<width>.Format;
  // Arguments start at v8, and v0 is left for last as the only place for a mask.
  defvar others = (add (sequence format, 8, 31, width),
                       (sequence format, !sub(8, width), !if(!eq(width, 8), 0, width), width));
  defvar first = !cast<Register>("V0" # Grouping<width>.Suffix);
  def "" : VectorClass<width, 1, (add others, first)>;
  def NoV0 : VectorClass<width, 1, (sub others, first)>;
}

defm VR : GroupClasses<1>;
foreach width = [2, 4, 8] in
  defm VRM#width : GroupClasses<width>;

// The same registers holding masks and fractions of a register. The names sort last, which keeps
// them out of the names of inferred classes.
foreach contents = ["VM", "VRMF2", "VRMF4", "VRMF8"] in
  defm ZZZ_#contents : GroupClasses<1>;

/// The mask of a masked instruction.
def VMV0 : VectorClass<1, 1, (add V0)>;

/// The groups that stand `distance` registers after each of `starts`.
class GroupsAfter<list<int> starts, int distance, int width> {
  list<Register> Regs
      = !foreach(start, starts, !cast<Register>("V" # !add(start, distance) # Grouping<width>.Suffix));
}

/// The tuples that start at each of the registers numbered in `starts`.
class VectorTuples<int width, int fields, list<int> starts>
    : RegisterTuples<!foreach(i, !range(fields), !cast<SubRegIndex>("sub_vrm" # width # "_" # i)),
                     !foreach(i, !range(fields), (add GroupsAfter<starts, !mul(i, width), width>.Regs))>;

foreach width = [1, 2, 4] in
  foreach fields = !range(2, !add(!div(8, width), 1)) in {
    defvar shape = "N" # fields # "M" # width;
    defvar end = !sub(33, !mul(fields, width));
    def "V" # shape # "NoV0" : VectorTuples<width, fields, !range(8, end, width) # !range(width, 8, width)>;
    def "V" # shape # "V0" : VectorTuples<width, fields, [0]>;

    defvar others = !cast<RegisterTuples>("V" # shape # "NoV0");
    def "VR" # shape : VectorClass<width, fields, (add others, !cast<RegisterTuples>("V" # shape # "V0"))>;
    def "VR" # shape # "NoV0" : VectorClass<width, fields, (add others)>;
  }
