// AES, SHA, carry-less multiplication and arithmetic in GF(256).

foreach name = ["AESENC", "AESENCLAST", "AESDEC", "AESDECLAST"] in
  defm name : Binary;
defm AESIMC : Unary<Only128>;
defm AESKEYGENASSIST : Unary<Only128, Control, WithControl>;

defm PCLMULQDQ : Binary<Adjustable, AllEncodings, Control>;

foreach name = ["SHA1MSG1", "SHA1MSG2", "SHA1NEXTE", "SHA256MSG1", "SHA256MSG2"] in
  defm name : Binary<Ordered, [SSE]>;
defm SHA1RNDS4 : Binary<Ordered, [SSE], Control>;
defm SHA256RNDS2 : WithXMM0<["rr", "rm"]>;

defm GF2P8MULB : Binary<Symmetric>;
defm GF2P8AFFINEQB : Binary<after = Control>;
defm GF2P8AFFINEINVQB : Binary<after = Control>;
