// Profiles and processors, with those of their extensions that have instructions here.

defvar General = [FeatureStdExtI, FeatureStdExtM, FeatureStdExtA, FeatureStdExtF, FeatureStdExtD,
                  FeatureStdExtC];

def RVA20U64 : Feature<"rva20u64", "The 2020 application profile", General # [Feature64Bit]>;
def RVA22U64 : Feature<"rva22u64", "The 2022 application profile",
                       [RVA20U64, FeatureStdExtB, FeatureStdExtZfhmin, FeatureStdExtZicbom,
                        FeatureStdExtZicbop, FeatureStdExtZicboz]>;
def RVA23U64 : Feature<"rva23u64", "The 2023 application profile",
                       [RVA22U64, FeatureStdExtV, FeatureStdExtZvfhmin, FeatureStdExtZvbb,
                        FeatureStdExtZicond, FeatureStdExtZcb, FeatureStdExtZfa, FeatureStdExtZawrs]>;

class Core<string name, list<SubtargetFeature> features> : ProcessorModel<name, NoSchedModel, features>;

def GENERIC_RV32 : Core<"generic-rv32", [Feature32Bit, FeatureStdExtI]>;
def GENERIC_RV64 : Core<"generic-rv64", [Feature64Bit, FeatureStdExtI]>;

defvar Rocket = [FeatureStdExtI, FeatureStdExtZicsr, FeatureStdExtZifencei];
def ROCKET_RV32 : Core<"rocket-rv32", Rocket # [Feature32Bit]>;
def ROCKET_RV64 : Core<"rocket-rv64", Rocket # [Feature64Bit]>;

defvar Embedded = Rocket # [FeatureStdExtM, FeatureStdExtA, FeatureStdExtC];
foreach model = [21, 31] in
  def SIFIVE_E#model : Core<"sifive-e" # model, Embedded # [Feature32Bit]>;
foreach model = [24, 34, 76] in
  def SIFIVE_E#model : Core<"sifive-e" # model, Embedded # [Feature32Bit, FeatureStdExtF]>;
foreach model = [21, 51] in
  def SIFIVE_S#model : Core<"sifive-s" # model, Embedded # [Feature64Bit]>;
foreach model = ["s54", "s76", "u54", "u74"] in
  def SIFIVE_#!toupper(model) : Core<"sifive-" # model, [RVA20U64, FeatureStdExtZifencei]>;

def SIFIVE_X280 : Core<"sifive-x280", [RVA20U64, FeatureStdExtZifencei, FeatureStdExtV,
                                       FeatureStdExtZvl512b, FeatureStdExtZfh, FeatureStdExtZvfh,
                                       FeatureStdExtZba, FeatureStdExtZbb]>;
def SIFIVE_P450 : Core<"sifive-p450", [RVA22U64, FeatureStdExtZifencei]>;
def SIFIVE_P550 : Core<"sifive-p550", [RVA20U64, FeatureStdExtZifencei, FeatureStdExtZba,
                                       FeatureStdExtZbb]>;
foreach model = [470, 670] in
  def SIFIVE_P#model
      : Core<"sifive-p" # model, [RVA22U64, FeatureStdExtZifencei, FeatureStdExtV, FeatureStdExtZvbb,
                                  FeatureStdExtZvbc]>;
def SIFIVE_P870 : Core<"sifive-p870", [RVA23U64, FeatureStdExtZifencei, FeatureStdExtZfh, FeatureStdExtZvfh,
                                       FeatureStdExtZvfbfwma, FeatureStdExtZvbc]>;
def SPACEMIT_X60 : Core<"spacemit-x60", [RVA22U64, FeatureStdExtZifencei, FeatureStdExtV,
                                         FeatureStdExtZvl256b, FeatureStdExtZfh, FeatureStdExtZvfh,
                                         FeatureStdExtZbc, FeatureStdExtZicond]>;
