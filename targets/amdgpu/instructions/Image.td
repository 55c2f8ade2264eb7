// Image instructions (MIMG). Their operands differ between generations, so MIR holds each
// generation's own opcode: IMAGE_<operation>_V<words of data>_V<words of address><encoding>.

/// One way to encode an image instruction. With `maxParts` above 1 the address need not be one
/// tuple: each word is an operand of its own, and the last operand takes what is left.
class ImageEncoding<string suffix, list<string> fields, int maxParts = 1> {
  string Suffix = suffix;
  dag FieldOperands = Fields<fields>.Ins;
  int MaxParts = maxParts;
}

defvar RdnaImageFields = ["dmask", "dim", "unorm", "cpol", "r128", "a16", "tfe", "lwe"];
defvar GcnImageFields = ["dmask", "unorm", "cpol", "r128", "tfe", "lwe", "da"];

def Gfx9Image : ImageEncoding<"", GcnImageFields>;
def Gfx9ImageAtomic : ImageEncoding<"_vi", GcnImageFields>;
def Gfx90aImage : ImageEncoding<"_gfx90a", !listremove(GcnImageFields, ["tfe"])>;
def Gfx10Image : ImageEncoding<"_gfx10", RdnaImageFields>;
def Gfx11Image : ImageEncoding<"_gfx11", RdnaImageFields>;
def Gfx10ScatteredImage : ImageEncoding<"_nsa_gfx10", RdnaImageFields, 13>;
def Gfx11ScatteredImage : ImageEncoding<"_nsa_gfx11", RdnaImageFields, 5>;

defvar Gfx10Images = [Gfx10Image, Gfx10ScatteredImage];
defvar Gfx11Images = [Gfx11Image, Gfx11ScatteredImage];
defvar RdnaImages = Gfx10Images # Gfx11Images;

/// The operands vaddr0, vaddr1 and so on.
class AddressParts<list<int> words> {
  dag Ins = !dag(ins, !foreach(count, words, WidthOf<count>.Is.Vgprs),
                 !foreach(n, !range(words), "vaddr"#n));
}

/// The operands that follow the data. `tuple` is the class of an address in one piece.
class ImageOperands<ImageEncoding encoding, int words, RegisterClassLike tuple, dag sampler, bit hasD16> {
  defvar single = !sub(!if(!lt(words, encoding.MaxParts), words, encoding.MaxParts), 1);
  defvar isGcn = !empty(!filter(other, RdnaImages, !eq(other, encoding)));
  defvar address = !cond(!gt(single, 0) : AddressParts<!listsplat(1, single) # [!sub(words, single)]>.Ins,
                         isGcn : (ins tuple:$vaddr),
                         true : (ins tuple:$vaddr0));
  dag Ins = !con(address, (ins SReg_256_XNULL:$srsrc), sampler, encoding.FieldOperands,
                 !if(hasD16, (ins i32imm:$d16), (ins)));
}

class ImageInst<dag results, dag sources> : LaneInst<results, sources, 8> {
  let isPseudo = false;
  let usesCustomInserter = true;
}

/// The sizes of address that an encoding has, for an operation that needs `fewest` to `most` words.
class AddressSizes<ImageEncoding encoding, int fewest, int most> {
  // A tuple may be padded to four or eight words.
  defvar padding = !cond(!lt(most, 4) : [4], !and(!gt(most, 4), !lt(most, 8)) : [8], true : []<int>);
  defvar needed = !range(fewest, !add(most, 1));
  list<int> All = !if(!gt(encoding.MaxParts, 1), !listremove(needed, [1]), needed # padding);
}

/// An operation that returns one of `dataSizes` words: up to four channels and a status word.
multiclass ImageRead<list<ImageEncoding> encodings, int fewest, int most, dag sampler = (ins),
                     bit hasD16 = true, list<Width> dataSizes = [W1, W2, W3, W4, W5]> {
  foreach encoding = encodings in
    foreach words = AddressSizes<encoding, fewest, most>.All in {
      defvar even = !and(!eq(encoding, Gfx90aImage), !empty(sampler));
      defvar address = WidthOf<words>.Is;
      defvar tuple = !if(even, !cast<RegisterClassLike>(address.EvenVgprs), address.Vgprs);
      defvar sources = ImageOperands<encoding, words, tuple, sampler, hasD16>.Ins;

      foreach data = dataSizes in
        def _V#data.Words#"_V"#words#encoding.Suffix
            : ImageInst<(outs !if(even, data.EvenData, data.Data):$vdata), sources> {
          let hasPostISelHook = true;
        }
    }
}

/// An operation that takes data. If it `returns`, the old value replaces that data.
multiclass ImageWrite<list<ImageEncoding> encodings, list<Width> dataSizes, bit hasD16 = false,
                      bit returns = false> {
  foreach encoding = encodings in
    foreach words = AddressSizes<encoding, 1, 4>.All in {
      defvar even = !eq(encoding, Gfx90aImage);
      defvar address = WidthOf<words>.Is;
      defvar tuple = !if(even, address.EvenVgprs, address.AnyVgprs);
      defvar sources = ImageOperands<encoding, words, tuple, (ins), hasD16>.Ins;

      foreach size = dataSizes in {
        defvar data = !if(even, size.EvenData, size.Data);
        def _V#size.Words#"_V"#words#encoding.Suffix
            : ImageInst<!if(returns, (outs data:$vdst), (outs)), !con((ins data:$vdata), sources)> {
          let mayStore = true;
          // A lone address word has yet to be put in an even register.
          let hasPostISelHook = !and(even, !eq(words, 1));
          let Constraints = !if(returns, "$vdst = $vdata", "");
        }
      }
    }
}

defvar AllImages = [Gfx9Image, Gfx90aImage] # RdnaImages;

// Access by texel. MIP takes a level, and PCK skips the conversion of formats.

let mayLoad = true in {
  foreach op = ["LOAD", "LOAD_MIP"] in {
    defm IMAGE_#op : ImageRead<AllImages, 1, 4>;
    foreach packing = ["_PCK", "_PCK_SGN"] in
      defm IMAGE_#op#packing : ImageRead<AllImages, 1, 4, hasD16 = false>;
  }
}

foreach op = ["STORE", "STORE_MIP"] in {
  defm IMAGE_#op : ImageWrite<AllImages, [W1, W2, W3, W4, W5], hasD16 = true>;
  defm IMAGE_#op#"_PCK" : ImageWrite<AllImages, [W1, W2, W3, W4, W5]>;
}

defm IMAGE_GET_RESINFO : ImageRead<AllImages, 1, 4, hasD16 = false>;

// Four samples of one multisampled texel.
let mayLoad = true in {
  defm IMAGE_MSAA_LOAD_X : ImageRead<Gfx10Images, 1, 4>;
  let hasPostISelHook = false in
    defm IMAGE_MSAA_LOAD : ImageRead<Gfx11Images, 1, 4, dataSizes = [W2, W3, W4, W5]>;
}

multiclass ImageAtomic<list<ImageEncoding> encodings, list<Width> dataSizes> {
  let mayLoad = true, hasSideEffects = true in {
    defm "" : ImageWrite<encodings, dataSizes, returns = true>;
    defm _NORTN : ImageWrite<encodings, dataSizes>;
  }
}

defvar AtomicImages = [Gfx9ImageAtomic, Gfx90aImage] # RdnaImages;
foreach op = IntegerAtomics in
  defm IMAGE_ATOMIC_#op : ImageAtomic<AtomicImages, [W1, W2, W3]>;
defm IMAGE_ATOMIC_CMPSWAP : ImageAtomic<AtomicImages, [W2, W3, W4, W5]>;
defm IMAGE_ATOMIC_FMIN : ImageAtomic<Gfx10Images, [W1, W2, W3]>;
defm IMAGE_ATOMIC_FMAX : ImageAtomic<Gfx10Images, [W1, W2, W3]>;
defm IMAGE_ATOMIC_FCMPSWAP : ImageAtomic<Gfx10Images, [W2, W3, W4, W5]>;

// Filtered access.

defvar Sampler = (ins SReg_128_XNULL:$ssamp);
defvar SamplingImages = [Gfx9Image] # RdnaImages;
defvar SamplingBeforeGfx11 = [Gfx9Image] # Gfx10Images;

/// A way to choose the level of detail, and the words that it needs with one to three coordinates.
class Detail<string suffix, int fewest, int most> {
  string Suffix = suffix;
  int Fewest = fewest;
  int Most = most;
}

// The level is computed, zero (LZ), given (L) or biased (B). CL puts a floor under it.
defvar Levels = [Detail<"", 1, 3>, Detail<"_CL", 1, 4>, Detail<"_LZ", 1, 3>, Detail<"_L", 1, 4>,
                 Detail<"_B", 2, 4>, Detail<"_B_CL", 2, 5>];

/// C compares with a depth and O moves by whole texels. Each takes one more word.
class SamplingName<bit compares, Detail detail, bit offsets> {
  string Suffix = !if(compares, "_C", "") # detail.Suffix # !if(offsets, "_O", "");
  int Fewest = !add(detail.Fewest, compares, offsets);
  int Most = !add(detail.Most, compares, offsets);
}

multiclass Sample<SamplingName name, list<ImageEncoding> encodings, string last = "",
                  list<Width> dataSizes = [W1, W2, W3, W4, W5]> {
  let mayLoad = true in
    defm name.Suffix#last : ImageRead<encodings, name.Fewest, name.Most, Sampler, dataSizes = dataSizes>;
}

foreach compares = [false, true] in
  foreach offsets = [false, true] in {
    foreach level = Levels in {
      defvar name = SamplingName<compares, level, offsets>;
      defm IMAGE_SAMPLE : Sample<name, !if(!empty(name.Suffix), AllImages, SamplingImages)>;

      // One channel of the four texels that a sample would blend. gfx11 dropped most with offsets.
      defvar inGfx11 = !or(!not(offsets), !eq(name.Suffix, "_O"), !eq(level.Suffix, "_LZ"));
      defm IMAGE_GATHER4 : Sample<name, !if(inGfx11, SamplingImages, SamplingBeforeGfx11), "", [W2, W4, W5]>;
    }

    // The level follows from two gradients for each coordinate, fine (D) or coarse (CD), of 32 or 16 bits.
    foreach clamps = [false, true] in
      foreach gradients = ["_D", "_CD"] in {
        defvar suffix = gradients # !if(clamps, "_CL", "");
        defvar isFine = !eq(gradients, "_D");
        defm IMAGE_SAMPLE : Sample<SamplingName<compares, Detail<suffix, 2, !add(9, clamps)>, offsets>,
                                   !if(isFine, SamplingImages, SamplingBeforeGfx11)>;
        defm IMAGE_SAMPLE : Sample<SamplingName<compares, Detail<suffix, 2, !add(7, clamps)>, offsets>,
                                   !if(isFine, RdnaImages, Gfx10Images), "_G16">;
      }
  }

let mayLoad = true in
  defm IMAGE_GATHER4H : ImageRead<SamplingImages, 1, 3, Sampler, dataSizes = [W2, W4, W5]>;
defm IMAGE_GET_LOD : ImageRead<AllImages, 1, 3, Sampler, hasD16 = false>;

// Ray tracing.

class RayInst<list<int> parts>
    : ImageInst<(outs VReg_128:$vdata),
                !con(AddressParts<parts>.Ins, (ins SReg_128_XNULL:$srsrc, i32imm:$a16))> {
  let mayLoad = true;
  let hasPostISelHook = true;
}

/// `parts` are the words of the node, the ray's extent, its origin and its directions.
multiclass IntersectRay<list<int> parts> {
  defvar words = !foldl(0, parts, sum, part, !add(sum, part));
  def _sa_gfx10 : RayInst<[words]>;
  def _sa_gfx11 : RayInst<[words]>;
  def _nsa_gfx10 : RayInst<!listsplat(1, words)>;
  def _nsa_gfx11 : RayInst<parts>;
}

defm IMAGE_BVH_INTERSECT_RAY : IntersectRay<[1, 1, 3, 3, 3]>;
defm IMAGE_BVH_INTERSECT_RAY_a16 : IntersectRay<[1, 1, 3, 3]>;
defm IMAGE_BVH64_INTERSECT_RAY : IntersectRay<[2, 1, 3, 3, 3]>;
defm IMAGE_BVH64_INTERSECT_RAY_a16 : IntersectRay<[2, 1, 3, 3]>;
