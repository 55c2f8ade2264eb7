// Names and text that Rust would refuse or misread if they were written out as they are.

include "tdgen/Target.td"
include "tdgen/SearchableTable.td"

/// Ends a block comment */ and opens one /* with "quotes", a \ and r#"raw"#.
/// [`Broken`](link) <script> ```
def type : SubtargetFeature<"type", "", "", "A \"quoted\" */ [link]\n\n    indented\n# heading">;
def : SubtargetFeature<"", "", "", "">;
def : SubtargetFeature<"a b\"c\\", "", "", "">;
def : SubtargetFeature<"é", "", "", "">;
def : Processor<"self", NoItineraries, [type]>;
def : Processor<"Self", NoItineraries, []>;
def : Processor<"", NoItineraries, []>;
def crate : HwMode<[]>;

def no_sub_register : SubRegIndex<16>;
def super : SubRegIndex<16, 16>;

// Rust's case merges each pair, so they keep spellings that are also those of methods.
foreach name = ["fn", "FN", "from_id", "FromId", "from_index", "FromIndex", "name", "Name", "count", "COUNT",
                "all", "ALL", "_", "__", "r.0", "r-0", "0r", "Output", "Target_", "Id"] in
  def !strconcat("", name) : Register<"\"" # name # "\\ {}">;
def Whole : RegisterWithSubRegs<"", [fn, FN]> { let SubRegIndices = [no_sub_register, super]; }

def impl : RegisterClass<"Odd", [i32], 32, (add fn, FN, from_id, Whole)>;
def Empty : RegisterClass<"Odd", [i32], 32, (add)>;
def static : CalleeSavedRegs<(add)>;

class OddInst<string text = ""> : Instruction {
  let OutOperandList = (outs impl:$self);
  let InOperandList = (ins Empty:$Self, i32imm:$_, i32imm:$match, i32imm:$Match);
  let AsmString = text;

  bit move = false;
  bits<2> Clone = 3;
  let TSFlags{0} = move;
  let TSFlags{63-62} = Clone;

  string Kind = "key";
  string Text = text;
  int Id_ = -9223372036854775807;
}

def loop : OddInst<"say \"*/\"\t\\ {é} \n   $self">;
let Kind = "a \"value\" `here`" in
def async : OddInst<[{a "code"
  block}]>;
let Kind = "2" in
def try : OddInst;

class OddMapping : InstrMapping {
  let FilterClass = "OddInst";
  let ColFields = ["Kind"];
  let KeyCol = ["key"];
  let ValueCols = [["a \"value\" `here`"], ["2"], ["2"]];
}
def flags : OddMapping;
def where : OddMapping;

class Entry<string label> {
  string Label = label;
  int Row = 1;
  int ROW = 2;
  int Found = 3;
  bits<0> Nothing = {};
  bits<64> ref = -1;
}
def : Entry<"">;
def : Entry<"Self">;
def : Entry<"Self">;
class NoEntry { int Number = 0; NoEntry Other = ?; }

foreach name = ["Opcode", "Option", "Some", "Result", "Ok", "From", "Sized", "Row", "TsFlags", "Self", "str", "u8",
                "Iterator", "Copy", "Eq", "Ord"] in
  def !strconcat("", name) : GenericEnum { let FilterClass = "Entry"; let NameField = "Label"; }
def Never : GenericEnum { let FilterClass = "NoEntry"; }

def mod : GenericTable {
  let FilterClass = "Entry";
  let Fields = ["Label", "Row", "ROW", "Found", "Nothing", "ref", "Label"];
  let PrimaryKey = ["Row", "ROW", "Found", "ref"];
  let PrimaryKeyName = "row";
}
def rows : SearchIndex { let Table = mod; let Key = ["Label"]; }
def anything : SearchIndex { let Table = mod; let Key = []; }
def tdgen_data : GenericTable {
  let FilterClass = "NoEntry";
  let Fields = ["Number", "Other"];
  string TypeOf_Other = "Never";
  let PrimaryKey = ["Other"];
  let PrimaryKeyName = "";
}
def core : GenericTable { let FilterClass = "Entry"; let Fields = []; }

def Reg : Target;
