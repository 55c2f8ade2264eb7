//! Evaluated TableGen: the classes and defs of a `.td` file, for writing generators.
//!
//! ```
//! use tdgen::records::{Dag, Loader};
//!
//! let records = Loader::new().load_str(
//!     "toy.td",
//!     "class Register<bits<4> number> { bits<4> Encoding = number; }
//!      foreach i = 0...3 in def R#i : Register<i>;
//!      def add;
//!      def Low { dag Members = (add R0, R1); }",
//! )?;
//! for register in records.derived_from("Register") {
//!     assert_eq!(register.name(), format!("R{}", register.get::<i64>("Encoding")?));
//! }
//! let members: Dag = records.def("Low").unwrap().get("Members")?;
//! assert_eq!(members.args().len(), 2);
//! # Ok::<(), tdgen::Error>(())
//! ```

mod eval;
mod explain;
mod from_value;
mod loader;
mod print;
mod provenance;
mod record;
mod store;
mod value;

use std::cmp::Ordering;
use std::fmt;
use std::path::PathBuf;
use std::sync::OnceLock;

pub use from_value::FromValue;
pub use loader::Loader;
pub use record::{ClassKey, Field, FieldKey, FieldName, Record};
pub use store::Slot as RecordId;
pub use value::{Bits, Dag, List, Value, ValueKind};

use crate::Diagnostic;
use crate::source::SourceMap;
use store::{Slot, Store};

/// Runs the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/records.md")]
struct Manual;

/// Every class and def of one TableGen program. [`Loader`] makes it.
///
/// `Display` gives the text of `llvm-tblgen -print-records`.
pub struct Records {
    store: Store,
    sources: SourceMap,
    files: Vec<PathBuf>,
    warnings: Vec<Diagnostic>,
    /// [`Record::id`] for each slot.
    ids: OnceLock<Vec<u32>>,
}

impl Records {
    /// The def of this name.
    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        Some(self.record(self.store.defs.get(self.store.symbols.find(name)?)?))
    }

    /// The class of this name.
    pub fn class(&self, name: &str) -> Option<Record<'_>> {
        Some(self.record(self.store.classes.get(self.store.symbols.find(name)?)?))
    }

    /// Every def, in byte order of name.
    pub fn defs(&self) -> impl ExactSizeIterator<Item = Record<'_>> + Clone {
        self.in_byte_order(self.store.defs.slots())
    }

    /// Every class, in byte order of name.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = Record<'_>> + Clone {
        self.in_byte_order(self.store.classes.slots())
    }

    /// The defs that derive from `class`, in name order with runs of digits compared as numbers
    /// (`R2` before `R10`). There are none if there is no such class.
    pub fn derived_from(&self, class: impl ClassKey) -> Vec<Record<'_>> {
        let Some(class) = class.find_in(self) else { return Vec::new() };
        self.store.in_name_order(self.store.instances_of(class.slot)).map(|slot| self.record(slot)).collect()
    }

    /// A field's name, looked up once for use on many records.
    pub fn field_name<'n>(&self, name: &'n str) -> FieldName<'n> {
        FieldName { text: name, symbol: self.store.symbols.find(name) }
    }

    /// One more than the greatest [`Record::id`].
    pub fn id_count(&self) -> usize {
        self.store.records.len()
    }

    /// Every file that was read from disk, each once.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Warnings, and the notes that `dump` statements make, in the order in which they arose.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The record that gave this [`Record::record_id`], which must be one of these records.
    pub fn record(&self, id: RecordId) -> Record<'_> {
        Record { records: self, slot: id }
    }

    fn in_byte_order<'a>(
        &'a self,
        slots: &[Slot],
    ) -> impl ExactSizeIterator<Item = Record<'a>> + Clone + use<'a> {
        let mut named: Vec<_> = slots.iter().map(|&slot| (self.store.name(slot), slot)).collect();
        named.sort_unstable();
        named.into_iter().map(|(_, slot)| self.record(slot))
    }

    fn id(&self, slot: Slot) -> usize {
        let ids = self.ids.get_or_init(|| {
            let records = &self.store.records;
            let mut order: Vec<usize> = (0..records.len()).collect();
            order.sort_by_key(|&slot| records[slot].serial);
            let mut ids = vec![0; records.len()];
            for (id, slot) in (0..).zip(order) {
                ids[slot] = id;
            }
            ids
        });
        ids[slot.0 as usize] as usize
    }
}

impl fmt::Debug for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Records({} classes, {} defs)",
            self.store.classes.slots().len(),
            self.store.defs.slots().len()
        )
    }
}

impl Store {
    /// The defs that derive from `class`, in the order of their completion.
    fn instances_of(&self, class: Slot) -> impl Iterator<Item = Slot> {
        self.defs.slots().iter().copied().filter(move |&def| self.inherits(def, class))
    }

    fn in_name_order(&self, slots: impl Iterator<Item = Slot>) -> impl Iterator<Item = Slot> {
        let mut named: Vec<_> = slots.map(|slot| (self.name(slot), slot)).collect();
        named.sort_by(|a, b| compare_names(a.0, b.0));
        named.into_iter().map(|(_, slot)| slot)
    }
}

/// The order of [`Records::derived_from`]: by bytes, except that a longer run of digits is greater.
pub fn compare_names(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let digits = |name: &[u8]| name[shared..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (a_digits, b_digits) = (digits(a), digits(b));
    let within_number = a[..shared].last().is_some_and(u8::is_ascii_digit) || a_digits.min(b_digits) > 0;
    let by_length = if within_number { a_digits.cmp(&b_digits) } else { Ordering::Equal };
    by_length.then_with(|| a[shared..].cmp(&b[shared..]))
}
