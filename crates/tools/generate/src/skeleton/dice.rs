//! Seeded choices. The sequence is SplitMix64 (Steele, Lea and Flood, 2014), kept here because a
//! library may change its own between versions or word sizes, and users keep seeds.

#[derive(Clone, Debug)]
pub(crate) struct Dice(u64);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Dice(Dice(seed).bits())
    }

    /// Other dice, which depend only on these and on the key. These do not move.
    pub(crate) fn fork(&self, key: u64) -> Self {
        Dice::new(self.0 ^ Dice(!key).bits())
    }

    pub(crate) fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// From 0 up to, but not including, a limit that is not 0.
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    /// Both ends are included.
    pub(crate) fn between(&mut self, low: i64, high: i64) -> i64 {
        assert!(low <= high, "nothing lies between {low} and {high}");
        let count = u128::from(high.abs_diff(low)) + 1;
        low.wrapping_add((u128::from(self.bits()) % count) as i64)
    }

    pub(crate) fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    /// One of a list that is not empty.
    pub(crate) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// One of the items, if there are any.
    pub(crate) fn among<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    /// An index, as likely as its weight. None if all weights are 0.
    pub(crate) fn weighted(&mut self, weights: &[usize]) -> Option<usize> {
        let mut rest = self.below(weights.iter().sum::<usize>().max(1));
        weights.iter().position(|&weight| {
            let hit = rest < weight;
            rest = rest.saturating_sub(weight);
            hit
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Dice;

    #[test]
    fn the_sequence_is_that_of_splitmix64() {
        let mut dice = Dice(0);
        assert_eq!([dice.bits(), dice.bits()], [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
    }

    #[test]
    fn a_weight_of_zero_is_never_chosen() {
        let mut dice = Dice::new(1);
        assert!((0..100).all(|_| matches!(dice.weighted(&[0, 3, 0, 1]), Some(1 | 3))));
        assert_eq!(dice.weighted(&[0, 0]), None);
    }
}
