// Optional parts of a machine, the processors that have them, and conditions on them.

/// An optional part of the machine, spelled `name` in `--mattr`. It turns on all of `implies`.
class SubtargetFeature<string name, string fieldName, string value, string description,
                       list<SubtargetFeature> implies = []> {
  string Name = name;
  string FieldName = fieldName;
  string Value = value;
  string Desc = description;
  list<SubtargetFeature> Implies = implies;
}

// Operators of a condition on features, as in `(all_of FeatureA, (not FeatureB))`.
def all_of;
def any_of;
def not;

/// A named condition. `condition` is text for the reader: tdgen does not evaluate it.
class Predicate<string condition> {
  string CondString = condition;
  dag AssemblerCondDag = ?;
  string PredicateName = "";
}

/// Mixed into a `Predicate`, states it in terms of features.
class AssemblerPredicate<dag condition, string name = ""> {
  dag AssemblerCondDag = condition;
  string PredicateName = name;
}

/// Mixed into an instruction, lists the conditions under which it exists.
class Requires<list<Predicate> predicates> {
  list<Predicate> Predicates = predicates;
}

// A processor names its scheduling model. There is only the empty one.
class ProcessorItineraries;
class SchedMachineModel;
def NoItineraries : ProcessorItineraries;
def NoSchedModel : SchedMachineModel;

/// A set of features, spelled `name` in `--mcpu`.
class Processor<string name, ProcessorItineraries itineraries, list<SubtargetFeature> features,
                list<SubtargetFeature> tuneFeatures = []> {
  string Name = name;
  ProcessorItineraries ProcItin = itineraries;
  SchedMachineModel SchedModel = NoSchedModel;
  list<SubtargetFeature> Features = features;
  list<SubtargetFeature> TuneFeatures = tuneFeatures;
}

class ProcessorModel<string name, SchedMachineModel model, list<SubtargetFeature> features,
                     list<SubtargetFeature> tuneFeatures = []>
    : Processor<name, NoItineraries, features, tuneFeatures> {
  let SchedModel = model;
}
