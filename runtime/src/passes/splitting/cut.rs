//! The cheapest way to put each node of a graph *in* or *out*: a minimum cut, by augmenting paths.

/// A cost that is never worth paying.
pub(crate) const NEVER: f32 = 1e30;

/// The steps for each node and arc after which the search settles for a cut that is not the cheapest.
const MAX_STEPS_PER_ITEM: usize = 24;
const NONE: u32 = u32::MAX;
/// The mark of a node that no search can leave towards one that prefers to be out.
const IN: u32 = u32::MAX;

/// Costs are never NaN, so this can be one instruction where `f32::min` is five.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// One end of a link: a node, or a place that is in or out whatever it costs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct End(u32);

impl End {
    pub const OUT: Self = Self(0);
    pub const IN: Self = Self(1);
    const FIXED_COUNT: u32 = 2;

    #[inline]
    pub fn node(number: u32) -> Self {
        Self(number + Self::FIXED_COUNT)
    }
}

/// What a link costs if one of its ends is in, or both are. With both out it is free.
#[derive(Clone, Copy)]
pub(crate) struct LinkCosts {
    /// Only its end is in.
    pub entering: f32,
    /// Only its start is in.
    pub leaving: f32,
    /// Both are in. No more than the sum of the others is charged.
    pub staying: f32,
}

#[derive(Clone, Copy)]
struct Node {
    /// How much cheaper it is for the node to be in, less what has flowed away.
    excess: f32,
    first_arc: u32,
    mark: u32,
    reached_by: u32,
}

/// Arcs come in pairs, so that `arc ^ 1` leads back.
#[derive(Clone, Copy)]
struct Arc {
    to: u32,
    next: u32,
    capacity: f32,
}

#[derive(Default)]
pub(crate) struct Cut {
    nodes: Vec<Node>,
    arcs: Vec<Arc>,
    queue: Vec<u32>,
    /// The nodes with an excess, each after the bits of that.
    sources: Vec<(u32, u32)>,
}

impl Cut {
    pub fn reset(&mut self, node_count: usize) {
        self.nodes.clear();
        self.nodes.resize(
            node_count + End::FIXED_COUNT as usize,
            Node { excess: 0.0, first_arc: NONE, mark: 0, reached_by: NONE },
        );
        self.arcs.clear();
    }

    /// Makes it cheaper by `gain`, which may be negative, for a node to be in.
    #[inline]
    pub fn reward(&mut self, end: End, gain: f32) {
        self.nodes[end.0 as usize].excess += gain;
    }

    #[inline(always)]
    pub fn link(&mut self, from: End, to: End, LinkCosts { entering, leaving, staying }: LinkCosts) {
        let staying = least(staying, entering + leaving);
        let on_end = least(staying, entering);
        let (mut from_gain, mut to_gain) = (on_end - staying, -on_end);
        if from.0.min(to.0) < End::FIXED_COUNT {
            to_gain = if from == End::IN { leaving - staying } else { -entering };
            from_gain = if to == End::IN { entering - staying } else { -leaving };
        } else if from != to && staying < entering + leaving {
            let first = self.arcs.len() as u32;
            let mut arc = |number, from: End, to: End, capacity| Arc {
                to: to.0,
                next: std::mem::replace(&mut self.nodes[from.0 as usize].first_arc, number),
                capacity,
            };
            let pair =
                [arc(first, from, to, leaving + from_gain), arc(first + 1, to, from, entering + to_gain)];
            self.arcs.extend_from_slice(&pair);
        }
        self.reward(from, from_gain);
        self.reward(to, to_gain);
    }

    /// Finds the cheapest cut that has the fewest nodes in, and returns what it saves over having none.
    pub fn solve(&mut self) -> f32 {
        let mut steps_left = MAX_STEPS_PER_ITEM * (self.nodes.len() + self.arcs.len());
        let (mut mark, mut gain) = (0, 0.0);
        self.nodes[End::IN.0 as usize].mark = IN;
        let mut sources = std::mem::take(&mut self.sources);
        let rich =
            self.nodes.iter().zip(0..).skip(End::FIXED_COUNT as usize).filter(|(node, _)| node.excess > 0.0);
        sources.extend(rich.map(|(node, number)| (node.excess.to_bits(), number)));
        // The richest is the likeliest to settle a whole region, at which the later searches stop.
        sources.sort_unstable();
        while let Some((_, source)) = sources.pop() {
            let source = source as usize;
            while self.nodes[source].excess > 0.0 && self.nodes[source].mark != IN {
                mark += 1;
                if !self.search(source, mark, steps_left > 0) {
                    self.queue.iter().for_each(|&node| self.nodes[node as usize].mark = IN);
                }
                steps_left = steps_left.saturating_sub(self.queue.len());
            }
            gain += self.nodes[source].excess;
        }
        self.sources = sources;
        gain
    }

    /// Whether a node is in, once the cut is solved.
    #[inline]
    pub fn is_in(&self, end: End) -> bool {
        self.nodes[end.0 as usize].mark == IN
    }

    /// Sends the source's excess to the nearest nodes that lack some, and says whether there were any.
    fn search(&mut self, source: usize, mark: u32, may_send: bool) -> bool {
        self.queue.clear();
        self.queue.push(source as u32);
        self.nodes[source].mark = mark;
        let (mut visited, mut has_sent) = (0, false);
        while let Some(&node) = self.queue.get(visited) {
            visited += 1;
            let mut next_arc = self.nodes[node as usize].first_arc;
            while next_arc != NONE {
                let (arc, Arc { to, next, capacity }) = (next_arc, self.arcs[next_arc as usize]);
                next_arc = next;
                let target = &mut self.nodes[to as usize];
                if capacity <= 0.0 || target.mark >= mark || target.excess < 0.0 && !may_send {
                    continue;
                }
                (target.mark, target.reached_by) = (mark, arc);
                if target.excess < 0.0 {
                    has_sent = true;
                    self.send(source, to as usize);
                    if self.nodes[source].excess <= 0.0 {
                        return true;
                    }
                    if self.nodes[to as usize].excess < 0.0 {
                        // The path is full, so those that the search would find beyond it are too.
                        return true;
                    }
                }
                self.queue.push(to);
            }
        }
        has_sent
    }

    fn send(&mut self, source: usize, sink: usize) {
        let mut amount = least(self.nodes[source].excess, -self.nodes[sink].excess);
        let mut node = sink;
        while node != source {
            let arc = self.nodes[node].reached_by as usize;
            amount = least(amount, self.arcs[arc].capacity);
            node = self.arcs[arc ^ 1].to as usize;
        }
        self.nodes[source].excess -= amount;
        self.nodes[sink].excess += amount;
        node = sink;
        while node != source {
            let arc = self.nodes[node].reached_by as usize;
            self.arcs[arc].capacity -= amount;
            self.arcs[arc ^ 1].capacity += amount;
            node = self.arcs[arc ^ 1].to as usize;
        }
    }
}
