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

#[inline]
fn digest(key: &str) -> u8 {
    let letter = |index: usize| key.as_bytes().get(index).copied().unwrap_or(0);
    (key.len() as u8).wrapping_mul(29) ^ letter(0).rotate_left(3) ^ letter(key.len() / 2)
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
    #[inline]
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attribute_position(key).map(|index| self.text(self.attributes.entries[index].value))
    }

    #[inline]
    fn attribute_position(&self, key: &str) -> Option<usize> {
        let digest = digest(key);
        if self.attributes.digests[usize::from(digest / 64)] >> (digest % 64) & 1 == 0 {
            return None;
        }
        self.attributes.entries.iter().position(|entry| entry.digest == digest && self.text(entry.key) == key)
    }

    /// The function's attributes, as keys and values.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.attributes.entries.iter().map(|entry| (self.text(entry.key), self.text(entry.value)))
    }

    /// Adds a function attribute or changes its value.
    pub fn set_attribute(&mut self, key: &str, value: &str) {
        match self.attribute_position(key) {
            Some(index) if self.text(self.attributes.entries[index].value) == value => {}
            Some(index) => self.attributes.entries[index].value = self.add_text(value),
            None => {
                let entry =
                    Attribute { digest: digest(key), key: self.add_text(key), value: self.add_text(value) };
                self.attributes.digests[usize::from(entry.digest / 64)] |= 1 << (entry.digest % 64);
                self.attributes.entries.push(entry);
            }
        }
    }
}
