//! The tables of a description's rules.

use proc_macro2::TokenStream;
use quote::quote;

use super::data::Data;
use crate::model::Model;

/// A `Rules`.
pub(super) fn emit(_model: &Model, _data: &mut Data) -> TokenStream {
    quote!(Rules::NONE)
}
