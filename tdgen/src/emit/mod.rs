//! From a model to one file of Rust, which needs only `tdgen_runtime`.
//!
//! The file has the enums first, then the target's struct and methods, and last a private module with the
//! tables. The same input always gives the same bytes.

mod classes;
mod columns;
mod data;
mod docs;
mod enums;
mod ident;
mod instructions;
mod methods;
mod registers;
mod rules;
mod searchable;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::Error;
use crate::model::{ChosenField, InstrMapping, Model, Searchable, TsField};
use crate::records::Records;
use crate::threads::side_by_side;
use data::Data;

/// What to generate besides what every target gets.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where the target's `Hooks` come from.
    pub hooks: HookSource,
    /// A class and one of its fields, for each field that is to be a method.
    pub fields: Vec<(String, String)>,
}

/// Who implements `tdgen_runtime::Hooks` for a target.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum HookSource {
    /// The generated code, with the default of every method.
    #[default]
    Defaults,
    /// The crate that includes the generated code.
    Own,
    /// The generated code, which passes every question to the target at this Rust path.
    Base(String),
}

/// The parts of the file, as they are gathered.
struct Output<'a> {
    records: &'a Records,
    enums: Vec<String>,
    items: TokenStream,
    data: Data,
    type_names: Vec<String>,
}

/// Names that the generated code uses, and so no type of the description may take.
const RESERVED_TYPES: &str = "TsFlags Row Option Some None Clone Copy Debug Default Iterator DoubleEndedIterator \
    ExactSizeIterator IntoArgument Value ClassDesc ClassSize CommonClass InstFlags LaneMask OperandDesc";

/// The Rust source for `model`, which was derived from `records`.
///
/// # Errors
/// If a mapping, a searchable table or a field of `options` is faulty.
pub fn generate(records: &Records, model: &Model, options: &Options) -> Result<String, Error> {
    let target = target_name(model);
    let type_names = reserved_types().chain([target.as_str()]).map(String::from).collect();
    let mut out =
        Output { records, enums: Vec::new(), items: TokenStream::new(), data: Data::default(), type_names };
    let target = format_ident!("{target}");
    let doc = match model.record {
        Some(def) => docs::of_def(records.record(def), "The target"),
        None => "The target.".to_owned(),
    };
    let doc = docs::attributes(&doc);
    let hooks = match &options.hooks {
        HookSource::Defaults => quote!(::tdgen_runtime::default_hooks!(#target);),
        HookSource::Own => quote!(),
        HookSource::Base(path) => {
            let base: syn::Path = syn::parse_str(path)
                .map_err(|_| Error::new(format!("`{path}` is not the path of a struct")))?;
            quote!(::tdgen_runtime::default_hooks!(#target: #base);)
        }
    };
    out.items.extend(quote! {
        #doc
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[allow(dead_code, non_camel_case_types)]
        pub struct #target;

        ::tdgen_runtime::target_api!(#target, tdgen_data::TABLES);
        #hooks
    });

    let (tables, enums) =
        side_by_side(|| tables(records, model, &mut out.data), || enums::common(records, model));
    for (common, field) in enums {
        let field = format_ident!("{field}");
        out.add_enum(common, quote!(tdgen_data::TABLES.names.#field));
    }
    out.data.export("TABLES", quote!(Tables), tables?);
    out.items.extend(methods::ts_flags(&TsField::derive_all(records)));
    let fields =
        options.fields.iter().map(|(class, field)| ChosenField::derive(records, model, class, field));
    let fields: Vec<ChosenField> = fields.collect::<Result<_, _>>()?;
    methods::write(&mut out, &InstrMapping::derive_all(records, model)?, &fields);
    searchable::write(&mut out, &Searchable::derive(records, model)?);
    out.finish()
}

/// The name of the struct that stands for the target.
pub fn target_name(model: &Model) -> String {
    let name = ident::type_name(&model.name);
    if reserved_types().any(|reserved| reserved == name) { name + "_" } else { name }
}

fn reserved_types<'a>() -> impl Iterator<Item = &'a str> {
    enums::NAMES.into_iter().chain(RESERVED_TYPES.split_whitespace())
}

/// A `Tables`.
fn tables(records: &Records, model: &Model, data: &mut Data) -> Result<TokenStream, Error> {
    let target = &model.name;
    let opcodes = data.names("OPCODE_NAMES", model.instructions.iter().map(|inst| &inst.name));
    let op_names = data.names("OP_NAMES", &model.op_names);
    let reg_names = data.names("REG_NAMES", model.registers.iter().map(|reg| &reg.name));
    let units = data.names("UNIT_NAMES", model.units.iter().map(|unit| &unit.name));
    let sub_regs = data.names("INDEX_NAMES", model.sub_reg_indices.iter().map(|index| &index.name));
    let class_names = data.names("CLASS_NAMES", model.classes.iter().map(|class| &class.name));
    let pressure_sets = data.names("PRESSURE_SET_NAMES", model.pressure_sets.iter().map(|set| &set.name));
    let masks = data.names("MASK_NAMES", model.reg_masks.iter().map(|mask| &mask.name));
    let features = data.names("FEATURE_NAMES", model.features.iter().map(|feature| &feature.name));
    let processors = data.names("PROCESSOR_NAMES", model.processors.iter().map(|processor| &processor.name));
    let hw_modes = data.names("HW_MODE_NAMES", model.hw_modes.iter().map(|mode| &mode.name));

    let regs = registers::reg_tables(model, data);
    let indices = registers::sub_reg_tables(model, data);
    let classes = classes::class_tables(model, data);
    let insts = instructions::inst_tables(records, model, data)?;
    let implied = data.lists("IMPLIED_FEATURES", model.features.iter().map(|feature| &feature.implies));
    let of_processor =
        data.lists("PROCESSOR_FEATURES", model.processors.iter().map(|processor| &processor.features));
    let rules = rules::emit(model, data);
    let rules = data.export("RULES", quote!(Rules), rules);

    Ok(quote! {
        Tables {
            names: NameTables {
                target: #target,
                opcodes: #opcodes,
                op_names: #op_names,
                regs: #reg_names,
                units: #units,
                sub_regs: #sub_regs,
                classes: #class_names,
                pressure_sets: #pressure_sets,
                masks: #masks,
                features: #features,
                processors: #processors,
                hw_modes: #hw_modes,
            },
            regs: #regs,
            indices: #indices,
            classes: #classes,
            insts: #insts,
            features: FeatureTables { implied: #implied, of_processor: #of_processor },
            rules: &#rules,
        }
    })
}

impl Output<'_> {
    /// A name in Rust's case that no other type has.
    fn claim_type_name(&mut self, name: &str) -> Ident {
        let mut name = ident::type_name(name);
        while self.type_names.contains(&name) {
            name.push('_');
        }
        let ident = format_ident!("{name}");
        self.type_names.push(name);
        ident
    }

    fn finish(self) -> Result<String, Error> {
        let statics = self.data.exports;
        let module = format(quote! {
            #[allow(dead_code, unused_imports, clippy::all, clippy::pedantic)]
            mod tdgen_data {
                pub(super) use ::tdgen_runtime::tables::layout::{Cell, search};
                use ::tdgen_runtime::tables::{layout::*, rules::*, storage::*, *};

                #statics
            }
        })?;
        let open_module = module.trim_end().trim_end_matches('}');
        let header = concat!(
            "// @generated by tdgen ",
            env!("CARGO_PKG_VERSION"),
            ". Edit the .td files instead.\n\n"
        );
        let items = format(self.items)?;
        let mut parts = vec![header];
        parts.extend(self.enums.iter().map(String::as_str));
        parts.extend([&items, open_module, &self.data.text, "}\n"]);
        Ok(parts.concat())
    }
}

fn format(items: TokenStream) -> Result<String, Error> {
    let file = syn::parse2(items).map_err(|error| Error::new(format!("tdgen made faulty Rust: {error}")))?;
    Ok(prettyplease::unparse(&file))
}
