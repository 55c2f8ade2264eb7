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
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes().find(|&(name, _)| name == key).map(|(_, value)| value)
    }

    /// The function's attributes, as keys and values.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.attributes.iter().map(|&(key, value)| (self.text(key), self.text(value)))
    }

    /// Adds a function attribute or changes its value.
    pub fn set_attribute(&mut self, key: &str, value: &str) {
        let position = self.attributes().position(|(name, _)| name == key);
        match position {
            Some(index) if self.text(self.attributes[index].1) == value => {}
            Some(index) => self.attributes[index].1 = self.add_text(value),
            None => {
                let attribute = (self.add_text(key), self.add_text(value));
                self.attributes.push(attribute);
            }
        }
    }
}
