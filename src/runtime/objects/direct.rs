//! An index for ints or characters that lie close together: an array with a place for each number of a span.
//!
//! A place holds one more than the position of its key, or zero.

use super::index::{Bucket, Index};
use crate::runtime::Mutator;
use crate::runtime::layout::DIRECT_PLACES_IN_BUCKET;

/// With more places than these, it would take much more memory than the entries do.
const MOST_PLACES_PER_KEY: usize = 12;
const MOST_PLACES_BESIDES: usize = 400;

const _: () = assert!(size_of::<Bucket>() == DIRECT_PLACES_IN_BUCKET as usize * size_of::<u32>());

#[derive(Clone, Copy)]
pub(super) struct Span {
    pub first: i64,
    pub places: usize,
}

impl Span {
    /// One that holds `kept` and all the `numbers`, with room on the side of the last. There is none if one of them is
    /// missing, or if they are too far apart for `count` keys.
    pub fn around(mut numbers: impl Iterator<Item = Option<i64>>, count: usize, kept: Option<Self>) -> Option<Self> {
        let most = (MOST_PLACES_PER_KEY * count + MOST_PLACES_BESIDES) as u64;
        let mut last = numbers.next()??;
        let (mut low, mut high) = (last, last);
        if let Some(kept) = kept {
            (low, high) = (low.min(kept.first), high.max(kept.first.checked_add(kept.places as i64 - 1)?));
        }
        for number in numbers {
            last = number?;
            (low, high) = (low.min(last), high.max(last));
            (high.abs_diff(low) < most).then_some(())?;
        }
        let room = (high.abs_diff(low).min(most) / 2) as i64;
        // Keys that are not negative mostly stay so.
        let below = if (0..=room).contains(&low) { low } else { room * i64::from(last == low) };
        let (low, high) = (low.checked_sub(below)?, high.checked_add(room * i64::from(last != low))?);
        (high.abs_diff(low) < most).then(|| Self { first: low, places: high.abs_diff(low) as usize + 1 })
    }
}

/// An offset is a key's distance from the start of the span.
impl Index {
    pub fn direct(vm: &mut Mutator, places: usize, is_young: bool) -> Option<Self> {
        Self::zeroed(vm, places.div_ceil(DIRECT_PLACES_IN_BUCKET as usize), is_young)
    }

    #[inline(always)]
    pub fn direct_places(&self) -> usize {
        self.0.len() * DIRECT_PLACES_IN_BUCKET as usize
    }

    #[inline(always)]
    pub fn direct_position(&self, offset: usize) -> Option<usize> {
        (*bytemuck::cast_slice::<Bucket, u32>(&self.0).get(offset)? as usize).checked_sub(1)
    }

    #[inline(always)]
    pub fn set_direct(&mut self, offset: usize, position: Option<usize>) {
        bytemuck::cast_slice_mut::<Bucket, u32>(&mut self.0)[offset] = position.map_or(0, |it| it as u32 + 1);
    }
}
