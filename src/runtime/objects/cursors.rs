//! Where the loops over a table stand.
//!
//! A loop holds a cursor, which is the position of an entry until the table drops its removed entries. A loop that is
//! left early is never seen to end, so once a table has had one, the entries that stay always keep their cursors,
//! and none is skipped or visited twice.

/// The cursors of a table's entries, where they are not their positions.
#[derive(Default)]
pub(super) struct Renumbering {
    /// Those of the first entries, in rising order.
    kept: Vec<usize>,
    /// That of the entry after them. The rest count up from it.
    next: usize,
}

impl Renumbering {
    pub fn cursor(&self, position: usize) -> usize {
        self.kept.get(position).copied().unwrap_or_else(|| self.next + (position - self.kept.len()))
    }

    /// The first position whose cursor is at least `cursor`. It is mostly `near`, or the one after.
    pub fn position(&self, cursor: usize, near: usize) -> usize {
        match self.kept.get(near).map(|&known| cursor.wrapping_sub(known)) {
            _ if cursor >= self.next => self.kept.len().saturating_add(cursor - self.next),
            Some(distance @ (0 | 1)) => near + distance,
            _ => self.kept.partition_point(|&known| known < cursor),
        }
    }

    /// The cursors after only the entries at `positions`, of `count`, have stayed.
    pub fn keeping(&self, positions: impl Iterator<Item = usize>, count: usize) -> Self {
        Self { kept: positions.map(|position| self.cursor(position)).collect(), next: self.cursor(count) }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.kept)
    }
}
