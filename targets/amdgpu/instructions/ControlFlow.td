// Pseudo-instructions for branches that lanes may disagree on, for calls, and for the set of lanes.

// Structured control flow, until it is lowered to operations on EXEC.
let isNotDuplicable = true in {
  let Defs = [EXEC, SCC], Uses = [EXEC], hasSideEffects = true in {
    let isTerminator = true in {
      /// Keeps the lanes in `vcc` and returns the others. Goes to `target` if none is left.
      def SI_IF : Inst<(outs LaneMask:$dst), (ins LaneMask:$vcc, unknown:$target), 12>;
      /// Changes to the lanes in `src` and returns those that ran until now.
      def SI_ELSE : Inst<(outs LaneMask:$dst), (ins LaneMask:$src, unknown:$target), 12>;
      /// Drops the lanes in `saved`, and goes back to `target` while any is left.
      def SI_LOOP : Inst<(outs), (ins LaneMask:$saved, unknown:$target), 8> { let isBranch = true; }
    }
    /// Brings back the lanes in `saved`.
    def SI_END_CF : Inst<(outs), (ins LaneMask:$saved), 4> {
      let mayLoad = true;
      let mayStore = true;
      let isAsCheapAsAMove = true;
      let isReMaterializable = true;
    }
  }

  /// Adds the active lanes in `vcc` to `src`, those that have left a loop.
  def SI_IF_BREAK : Inst<(outs LaneMask:$dst), (ins LaneMask:$vcc, LaneMask:$src), 4> {
    let Defs = [SCC];
    let isAsCheapAsAMove = true;
    let isReMaterializable = true;
  }

  /// Ends a loop that handles one value of a divergent operand in each round.
  def SI_WATERFALL_LOOP : LaneInst<(outs), (ins unknown:$target), 8> {
    let isBranch = true;
    let isTerminator = true;
  }
}

let hasSideEffects = true in {
  /// A branch on an undefined condition.
  def SI_BR_UNDEF : Inst<(outs), (ins BranchTarget:$simm16)> {
    let isBranch = true;
    let isTerminator = true;
    let usesCustomInserter = true;
  }
  /// A place that no lane reaches, though the wave may pass through it.
  def SI_MASKED_UNREACHABLE : Inst<(outs), (ins)> {
    let isMeta = true;
    let mayLoad = true;
    let mayStore = true;
  }
  def SI_EARLY_TERMINATE_SCC0 : Inst<(outs), (ins)> { let Uses = [EXEC, SCC]; }
  foreach op = ["ENDPGM_TRAP", "SIMULATED_TRAP"] in
    def op : Inst<(outs), (ins)> { let usesCustomInserter = true; }
}

// Calls and returns.

let Defs = [SCC], hasSideEffects = true, usesCustomInserter = true in {
  def ADJCALLSTACKUP : Inst<(outs), Fields<["amt0", "amt1"]>.Ins, 8>;
  def ADJCALLSTACKDOWN : Inst<(outs), Fields<["amt1", "amt2"]>.Ins, 8>;
}

let isCall = true, isConvergent = true in {
  /// Calls the address in `src0`. `dst` gets the return address.
  def SI_CALL : Inst<(outs SReg_64:$dst), (ins SSrc64:$src0, unknown:$callee), 4> {
    let hasSideEffects = true;
  }
  def SI_CALL_ISEL : Inst<(outs), (ins SSrc64:$src0, unknown:$callee), 4> {
    let usesCustomInserter = true;
  }
}

class Return<dag sources, int size = 0> : Inst<(outs), sources, size> {
  let isReturn = true;
  let isTerminator = true;
  let isBarrier = true;
}

class TailCall<RegisterClass address, int size, dag before = (ins), dag after = (ins)>
    : Return<!con(before, (ins address:$src0, unknown:$callee, i32imm:$fpdiff), after), size> {
  let isCall = true;
  let isConvergent = true;
}

def SI_RETURN : Return<(ins)>;
/// Ends a part of a shader by falling into the next.
def SI_RETURN_TO_EPILOG : Return<(ins variable_ops)>;
def SI_TCRETURN : TailCall<CCR_SGPR_64, 4>;
def SI_TCRETURN_GFX : TailCall<Gfx_CCR_SGPR_64, 4>;
def SI_TCRETURN_CHAIN : TailCall<SGPR_64, 4> { let hasSideEffects = true; }
def SI_CS_CHAIN_TC_W32 : TailCall<SGPR_64, 0, after = (ins SSrc32:$exec)>;
def SI_CS_CHAIN_TC_W64 : TailCall<SGPR_64, 0, after = (ins SSrc64:$exec)>;

// Functions that run with all lanes on.
let hasSideEffects = true in {
  let isConvergent = true, Defs = [EXEC] in
    foreach op = ["INIT_WHOLE_WAVE", "WHOLE_WAVE_FUNC_SETUP"] in
      def SI_#op : LaneInst<(outs LaneMask:$dst), (ins)>;
  let usesCustomInserter = true in {
    def SI_WHOLE_WAVE_FUNC_RETURN : Return<(ins LaneMask:$orig_exec)>;
    def SI_TCRETURN_GFX_WholeWave : TailCall<Gfx_CCR_SGPR_64, 0, before = (ins LaneMask:$orig_exec)>;
  }
}

// The lanes that a shader starts with, and those that it discards.

let Defs = [EXEC], hasSideEffects = true in {
  def SI_INIT_EXEC : Inst<(outs), (ins i64imm:$src)> { let isAsCheapAsAMove = true; }
  def SI_INIT_EXEC_FROM_INPUT : Inst<(outs), (ins SSrc32:$input, i32imm:$shift)>;
}

multiclass Kill<dag sources> {
  let hasSideEffects = true in {
    let isConvergent = true, usesCustomInserter = true, mayLoad = true, mayStore = true in
      def _PSEUDO : LaneInst<(outs), sources>;
    def _TERMINATOR : LaneInst<(outs), sources> { let isTerminator = true; }
  }
}

let Defs = [EXEC, SCC] in {
  defvar sources = (ins Source<LaneCondition>:$src, i1imm:$killvalue);
  defm SI_KILL_I1 : Kill<sources>;
  /// Turns lanes into helpers, which go on running but write nothing.
  def SI_DEMOTE_I1 : LaneInst<(outs), sources> { let mayStore = true; }
}
let Defs = [VCC] in
  defm SI_KILL_F32_COND_IMM : Kill<(ins VSrc32:$src0, i32imm:$src1, i32imm:$cond)>;

def SI_PS_LIVE : Inst<(outs LaneMask:$dst), (ins)>;
def SI_LIVE_MASK : LaneInst<(outs LaneMask:$dst), (ins)> { let mayLoad = true; }

// Values computed for whole quads of lanes (WQM) or for the whole wave (WWM).

class WiderCopy : LaneInst<(outs unknown:$vdst), (ins unknown:$src0)>;

def WQM : WiderCopy;
def SOFT_WQM : WiderCopy;

foreach mode = ["STRICT_WQM", "STRICT_WWM"] in {
  def mode : WiderCopy { let Constraints = "@earlyclobber $vdst"; }
  def ENTER_#mode : LaneInst<(outs LaneMask:$sdst), (ins i64imm:$src0)> { let Defs = [EXEC, SCC]; }
  def EXIT_#mode : Inst<(outs LaneMask:$sdst), (ins LaneMask:$src0)>;
}

let isConvergent = true in {
  /// Copies all lanes, whatever EXEC says.
  def WWM_COPY : Inst<(outs unknown:$dst), (ins unknown:$src)> { let isAsCheapAsAMove = true; }
  /// src0 in the active lanes and src1 in the others.
  def V_SET_INACTIVE_B32 : E64<SelectWord>;
}
