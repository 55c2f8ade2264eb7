//! Which write to a virtual register or slot reaches the top of a node.
//!
//! This is SSA construction, done for a cell when it is first asked about. A cell merges at the iterated
//! dominance frontier of its writes; elsewhere it holds what the nearest dominator left in it. So a value
//! that stays where it is costs nothing, however many blocks it crosses.

use std::ops::Range;

use super::contents::Cell;
use crate::verify::graph::{Graph, Node};

pub(super) enum Reaching {
    Nothing,
    /// What this node leaves in the cell.
    Write(Node),
    /// What the predecessors of this node leave in it.
    Merge(Node),
}

#[derive(Default)]
pub(super) struct Reach {
    /// Sorted.
    writes: Vec<(Cell, Node)>,
    first_cell: Cell,
    cells: Vec<CellData>,
    /// From this node on in preorder, this is the nearest site among a node's dominators and itself.
    stretches: Vec<(Node, Option<Site>)>,
    sites: Vec<Site>,
    /// By node, the last search that made it a site, and where in `sites`.
    seen: Vec<(u64, usize)>,
    search: u64,
}

#[derive(Clone, Default)]
struct CellData {
    writes: Range<u32>,
    stretches: Range<u32>,
    /// Without this, only the merges below the common dominator of the writes are known.
    is_complete: bool,
}

#[derive(Clone, Copy)]
struct Site {
    node: Node,
    writes: bool,
    merges: bool,
}

impl Reach {
    pub fn reset(&mut self, graph: &Graph, cells: Range<Cell>, writes: impl Iterator<Item = (Cell, Node)>) {
        self.writes.clear();
        self.writes.extend(writes);
        self.writes.sort_unstable();
        self.writes.dedup();
        self.first_cell = cells.start;
        self.cells.clear();
        self.cells.resize(cells.len(), CellData::default());
        let mut start = 0;
        for writes in self.writes.chunk_by(|a, b| a.0 == b.0) {
            let end = start + writes.len() as u32;
            self.cells[(writes[0].0 - cells.start) as usize].writes = start..end;
            start = end;
        }
        self.stretches.clear();
        self.seen.resize(self.seen.len().max(graph.nodes.len()), (0, 0));
    }

    pub fn at_top(&mut self, graph: &Graph, cell: Cell, node: Node) -> Reaching {
        let index = (cell - self.first_cell) as usize;
        match *self.writes_of(index) {
            [] => return Reaching::Nothing,
            [(_, only)] if only != node && graph.dominates(only, node) => return Reaching::Write(only),
            _ if self.cells[index].stretches.is_empty() => self.place_merges(graph, index, false),
            _ => {}
        }
        loop {
            if self.nearest(index, node).is_some_and(|site| site.node == node && site.merges) {
                return Reaching::Merge(node);
            }
            match self.nearest(index, graph.node(node).dominator) {
                Some(site) if site.writes => return Reaching::Write(site.node),
                Some(site) => return Reaching::Merge(site.node),
                None if self.cells[index].is_complete => return Reaching::Nothing,
                None => self.place_merges(graph, index, true),
            }
        }
    }

    fn writes_of(&self, index: usize) -> &[(Cell, Node)] {
        let range = &self.cells[index].writes;
        &self.writes[range.start as usize..range.end as usize]
    }

    fn nearest(&self, index: usize, node: Node) -> Option<Site> {
        let range = &self.cells[index].stretches;
        let stretches = &self.stretches[range.start as usize..range.end as usize];
        stretches[..stretches.partition_point(|stretch| stretch.0 <= node)].last()?.1
    }

    /// Most cells are dead outside the region of their writes. Leaving out the merges there keeps the
    /// work from growing with the depth of nesting.
    fn place_merges(&mut self, graph: &Graph, index: usize, is_complete: bool) {
        let mut sites = std::mem::take(&mut self.sites);
        sites.clear();
        sites.extend(self.writes_of(index).iter().map(|&(_, node)| Site {
            node,
            writes: true,
            merges: false,
        }));
        let mut top = sites[0].node;
        while !graph.dominates(top, sites[sites.len() - 1].node) {
            top = graph.node(top).dominator;
        }
        self.search += 1;
        for (position, site) in sites.iter().enumerate() {
            self.seen[site.node as usize] = (self.search, position);
        }
        let mut next = 0;
        while let Some(site) = sites.get(next) {
            next += 1;
            let joins = graph.frontier(site.node).iter();
            for &join in joins.filter(|&&join| is_complete || join != top && graph.dominates(top, join)) {
                if self.seen[join as usize].0 != self.search {
                    self.seen[join as usize] = (self.search, sites.len());
                    sites.push(Site { node: join, writes: false, merges: false });
                }
                sites[self.seen[join as usize].1].merges = true;
            }
        }

        sites.sort_unstable_by_key(|site| site.node);
        let (start, mut open) = (self.stretches.len() as u32, Vec::<Site>::new());
        for site in sites.iter().copied().map(Some).chain([None]) {
            while let Some(closed) =
                open.pop_if(|it| site.is_none_or(|site| !graph.dominates(it.node, site.node)))
            {
                self.stretches.push((graph.node(closed.node).subtree_end, open.last().copied()));
            }
            self.stretches.extend(site.map(|site| (site.node, Some(site))));
            open.extend(site);
        }
        self.cells[index].stretches = start..self.stretches.len() as u32;
        self.cells[index].is_complete = is_complete;
        self.sites = sites;
    }
}
