//! Disjoint sets of numbers, each held as a tree of parents.

/// The least member of a number's set.
#[inline]
pub(crate) fn root(parents: &mut [u32], mut member: u32) -> u32 {
    while parents[member as usize] != member {
        let above = parents[parents[member as usize] as usize];
        parents[member as usize] = above;
        member = above;
    }
    member
}

/// Unites the sets of two numbers.
#[inline]
pub(crate) fn join(parents: &mut [u32], a: u32, b: u32) {
    let (a, b) = (root(parents, a), root(parents, b));
    parents[a.max(b) as usize] = a.min(b);
}
