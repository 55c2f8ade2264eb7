//! Many short lists in one allocation.

/// A list in a [`ListPool`].
#[derive(Clone, Copy, Default)]
pub(super) struct List {
    start: u32,
    len: u32,
    capacity: u32,
}

/// A list that outgrows its place moves to the end of the pool; the old place is not reused.
#[derive(Clone)]
pub(super) struct ListPool<T>(Vec<T>);

impl<T> Default for ListPool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> ListPool<T> {
    #[inline]
    pub fn get(&self, list: List) -> &[T] {
        &self.0[list.start as usize..][..list.len as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, list: List) -> &mut [T] {
        &mut self.0[list.start as usize..][..list.len as usize]
    }

    #[inline(always)]
    pub fn push(&mut self, list: &mut List, item: T) {
        if list.capacity == 0 {
            list.start = self.0.len() as u32;
        }
        let end = (list.start + list.len) as usize;
        if end == self.0.len() {
            self.0.push(item);
            list.capacity += 1;
        } else if list.len < list.capacity {
            self.0[end] = item;
        } else {
            self.move_to_end(list, item);
        }
        list.len += 1;
    }

    /// Doubles the list's room, and fills the new half with `filler`.
    #[inline(never)]
    fn move_to_end(&mut self, list: &mut List, filler: T) {
        let end = self.0.len();
        self.0.extend_from_within(list.start as usize..(list.start + list.len) as usize);
        list.start = end as u32;
        list.capacity *= 2;
        self.0.resize(end + list.capacity as usize, filler);
    }

    #[inline]
    pub fn set(&mut self, list: &mut List, items: &[T]) {
        list.len = items.len() as u32;
        if list.len <= list.capacity {
            self.get_mut(*list).copy_from_slice(items);
        } else {
            (list.start, list.capacity) = (self.0.len() as u32, list.len);
            self.0.extend_from_slice(items);
        }
    }

    #[inline]
    pub fn remove(&mut self, list: &mut List, position: usize) {
        self.get_mut(*list).copy_within(position + 1.., position);
        list.len -= 1;
    }

    pub fn retain(&mut self, list: &mut List, mut keep: impl FnMut(&T) -> bool) {
        let items = self.get_mut(*list);
        let mut kept = 0;
        for index in 0..items.len() {
            if keep(&items[index]) {
                items[kept] = items[index];
                kept += 1;
            }
        }
        list.len = kept as u32;
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
