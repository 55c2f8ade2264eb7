// Tables of your own records, with typed lookups in the generated Rust.

#ifndef TDGEN_SEARCHABLE_TABLE_TD
#define TDGEN_SEARCHABLE_TABLE_TD

// A Rust enum with a variant for each def of a class.
class GenericEnum {
  string FilterClass;

  // The field that names a variant. Left unset, the def's name does.
  string NameField;

  // The field that gives a variant's `value()`. Left unset, the defs count up from 0.
  string ValueField;
}

// A module with a `Row` for each def of a class.
//
// Each column takes its Rust type from what it holds. For a column of defs that a GenericEnum lists,
// name the enum in a field called after the column: `string TypeOf_Kind = "KindEnum";`.
class GenericTable {
  string FilterClass;

  // A bit field. Defs in which it is 0 are left out.
  string FilterClassField = ?;

  list<string> Fields;

  // The columns that order the rows, and the name of the function that searches them.
  list<string> PrimaryKey;
  string PrimaryKeyName;

  // Whether that function gives every row with the key, and not just the first.
  bit PrimaryKeyReturnRange = false;

  // Accepted for descriptions that llvm-tblgen reads too. They change nothing here.
  string CppTypeName = FilterClass;
  bit PrimaryKeyEarlyOut = false;
}

// One more search function for a table, named after this def.
class SearchIndex {
  GenericTable Table;
  list<string> Key;

  // Whether the function gives every row with the key, and not just the first.
  bit ReturnRange = false;

  // Accepted for descriptions that llvm-tblgen reads too. It changes nothing here.
  bit EarlyOut = false;
}

#endif
