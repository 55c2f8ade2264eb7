//! Text that a function carries: symbols, attributes, and MIR that no pass interprets.

use super::Body;

/// A string stored in a [`Body`]. The default is the empty string.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Text(pub(super) u32);

impl Text {
    /// The empty string.
    pub const NONE: Self = Self(0);

    /// Whether this is the empty string.
    #[inline]
    pub fn is_none(self) -> bool {
        self == Self::NONE
    }
}

#[derive(Clone, Default)]
pub(super) struct Texts {
    bytes: String,
    ends: Vec<usize>,
}

impl Texts {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }
}

/// Rules ask every function for many attributes that it lacks, so a digest of each key answers first.
#[derive(Clone, Default)]
pub(super) struct Attributes {
    entries: Vec<Attribute>,
    digests: [u64; 4],
}

#[derive(Clone, Copy)]
struct Attribute {
    digest: u8,
    key: Text,
    value: Text,
}

impl Attributes {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.digests = [0; 4];
    }
}

/// The name of an attribute, prepared for asking many functions.
#[derive(Clone, Copy)]
pub(crate) struct AttributeKey<'a> {
    name: &'a str,
    digest: u8,
}

impl<'a> AttributeKey<'a> {
    #[inline(always)]
    pub fn new(name: &'a str) -> Self {
        let letter = |index: usize| name.as_bytes().get(index).copied().unwrap_or(0);
        Self {
            name,
            digest: (name.len() as u8).wrapping_mul(29) ^ letter(0).rotate_left(3) ^ letter(name.len() / 2),
        }
    }
}

impl Body {
    /// Stores a string. Equal strings are not merged, so compare their contents rather than their ids.
    #[inline]
    pub fn add_text(&mut self, text: &str) -> Text {
        if text.is_empty() {
            return Text::NONE;
        }
        self.texts.bytes.push_str(text);
        self.texts.ends.push(self.texts.bytes.len());
        Text(self.texts.ends.len() as u32)
    }

    /// A stored string.
    #[inline]
    pub fn text(&self, text: Text) -> &str {
        let Texts { bytes, ends } = &self.texts;
        match text.0 as usize {
            0 => "",
            1 => &bytes[..ends[0]],
            number => &bytes[ends[number - 2]..ends[number - 1]],
        }
    }

    /// The value of a function attribute, such as `"frame-pointer"`. One without a value gives `""`.
    #[inline(always)]
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attribute_by_key(AttributeKey::new(key))
    }

    #[inline(always)]
    pub(crate) fn attribute_by_key(&self, key: AttributeKey<'_>) -> Option<&str> {
        if self.attributes.digests[usize::from(key.digest / 64)] >> (key.digest % 64) & 1 == 0 {
            return None;
        }
        self.attribute_position(key).map(|index| self.text(self.attributes.entries[index].value))
    }

    fn attribute_position(&self, AttributeKey { name, digest }: AttributeKey<'_>) -> Option<usize> {
        self.attributes
            .entries
            .iter()
            .position(|entry| entry.digest == digest && self.text(entry.key) == name)
    }

    /// The function's attributes, as keys and values.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.attributes.entries.iter().map(|entry| (self.text(entry.key), self.text(entry.value)))
    }

    /// Adds a function attribute or changes its value.
    pub fn set_attribute(&mut self, key: &str, value: &str) {
        let prepared = AttributeKey::new(key);
        match self.attribute_position(prepared) {
            Some(index) if self.text(self.attributes.entries[index].value) == value => {}
            Some(index) => self.attributes.entries[index].value = self.add_text(value),
            None => {
                let entry = Attribute {
                    digest: prepared.digest,
                    key: self.add_text(key),
                    value: self.add_text(value),
                };
                self.attributes.digests[usize::from(entry.digest / 64)] |= 1 << (entry.digest % 64);
                self.attributes.entries.push(entry);
            }
        }
    }
}
