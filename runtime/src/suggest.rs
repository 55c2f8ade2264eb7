//! "Did you mean".

/// The known name that is most like `name`, if no more than about a third of it differs.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_COMPARED: usize = 256;
    let name = name.get(..LONGEST_COMPARED).unwrap_or(name).to_ascii_lowercase();
    let distance = |other: &str| strsim::osa_distance(&name, &other.to_ascii_lowercase());
    let limit = (name.len() + 1) / 3;
    let plausible = known.into_iter().filter(|other| other.len().abs_diff(name.len()) <= limit);
    plausible.map(|other| (distance(other), other)).min().filter(|best| best.0 <= limit).map(|best| best.1)
}

/// The end of a message about an unknown name: a suggestion, or nothing.
pub(crate) fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, known).map_or(String::new(), |best| format!("; did you mean `{best}`?"))
}
