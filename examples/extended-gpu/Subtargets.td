def FeatureMorton : SubtargetFeature<"morton", "HasMorton", "true", "Bit interleaving">;
