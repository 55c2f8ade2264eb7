//! Records as the JSON of `llvm-tblgen -dump-json`, written as they are walked.

use std::io::{self, Write};
use std::path::Path;

use serde::ser::{Serialize, SerializeMap, Serializer};
use tdgen::records::{Record, Records, Value, ValueKind};

pub fn write(out: &mut impl Write, records: &Records) -> io::Result<()> {
    serde_json::to_writer(&mut *out, &Json(records))?;
    writeln!(out)
}

struct Json<T>(T);

/// An iterator's items as an array.
struct Array<I>(I);

/// An iterator's pairs as an object.
struct Object<I>(I);

/// What `Display` writes, as a string.
struct Printed<T>(T);

impl Serialize for Json<&Records> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let defs = self.0.defs();
        let mut instances = vec![Vec::new(); self.0.id_count()];
        for def in defs.clone() {
            def.super_classes().for_each(|class| instances[class.id()].push(def.record_id()));
        }
        let names =
            |class: Record<'_>| Array(instances[class.id()].iter().map(|&def| self.0.record(def).name()));
        let mut root = serializer.serialize_map(None)?;
        root.serialize_entry(
            "!instanceof",
            &Object(self.0.classes().map(|class| (class.name(), names(class)))),
        )?;
        root.serialize_entry("!tablegen_json_version", &1)?;
        defs.into_iter().try_for_each(|def| root.serialize_entry(def.name(), &Json(def)))?;
        root.end()
    }
}

impl Serialize for Json<Record<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let def = self.0;
        let locations = def.locations();
        let locations = locations.iter().map(|location| {
            let file = Path::new(location.file()).file_name().unwrap_or_default();
            format!("{}:{}", file.display(), location.line())
        });
        let open_fields = def.fields().filter(|field| field.may_stay_open).map(|field| field.name);
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("!anonymous", &def.is_anonymous())?;
        object.serialize_entry("!fields", &Array(open_fields))?;
        object.serialize_entry("!locs", &Array(locations))?;
        object.serialize_entry("!name", def.name())?;
        object.serialize_entry("!superclasses", &Array(def.super_classes().map(Record::name)))?;
        def.fields().try_for_each(|field| object.serialize_entry(field.name, &Json(field.value)))?;
        object.end()
    }
}

impl Serialize for Json<Value<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let kind = self.0.kind();
        let name = match kind {
            ValueKind::Unset => return serializer.serialize_none(),
            ValueKind::Bit(bit) => return serializer.serialize_u8(bit.into()),
            ValueKind::Int(int) => return serializer.serialize_i64(int),
            ValueKind::String(text) => return serializer.serialize_str(text),
            ValueKind::Bits(bits) => return serializer.collect_seq(bits.iter().map(Json)),
            ValueKind::List(list) => return serializer.collect_seq(list.iter().map(Json)),
            ValueKind::Dag(_) => "dag",
            ValueKind::Record(_) => "def",
            ValueKind::Variable(_) => "var",
            ValueKind::VariableBit { .. } => "varbit",
            ValueKind::Unresolved => "complex",
        };
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("kind", name)?;
        object.serialize_entry("printable", &Printed(self.0))?;
        match kind {
            ValueKind::Dag(dag) => {
                object.serialize_entry("operator", &Json(dag.operator()))?;
                dag.operator_name().map_or(Ok(()), |name| object.serialize_entry("name", name))?;
                object
                    .serialize_entry("args", &Array(dag.args().map(|(value, name)| (Json(value), name))))?;
            }
            ValueKind::Record(def) => object.serialize_entry("def", def.name())?,
            ValueKind::Variable(name) => object.serialize_entry("var", name)?,
            ValueKind::VariableBit { name, index } => {
                object.serialize_entry("var", name)?;
                object.serialize_entry("index", &index)?;
            }
            _ => {}
        }
        object.end()
    }
}

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Array<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for Object<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

impl<T: std::fmt::Display> Serialize for Printed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}
