//! An upper bound on the work that the code being written will do, in steps of about one statement.
//!
//! Plain statements are always allowed, and only counted. A loop, a call or output must be
//! affordable, so the cost of a function exceeds its allowance by no more than its own lines do.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fuel {
    allowance: u64,
    spent: u64,
    /// How often, at most, the place being written runs.
    repeats: u64,
}

impl Fuel {
    /// The price of a line of output, which is high to keep the output short.
    pub(crate) const OUTPUT: u64 = 120;

    /// What a loop's body is expected to cost.
    const BODY: u64 = 6;

    pub(crate) fn new(allowance: u64) -> Self {
        Fuel { allowance, spent: 0, repeats: 1 }
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent
    }

    pub(crate) fn repeats(&self) -> u64 {
        self.repeats
    }

    /// The most that one run of this place may still cost.
    pub(crate) fn left(&self) -> u64 {
        self.allowance.saturating_sub(self.spent) / self.repeats
    }

    /// Counts work that is done whatever it costs.
    pub(crate) fn spend(&mut self, cost: u64) {
        self.spent = self.spent.saturating_add(cost.saturating_mul(self.repeats));
    }

    /// Counts the work if it is affordable.
    pub(crate) fn buy(&mut self, cost: u64) -> Option<()> {
        (cost <= self.left()).then(|| self.spend(cost))
    }

    /// The most rounds that a loop here may have.
    pub(crate) fn rounds(&self) -> i64 {
        (self.left() / Self::BODY) as i64
    }

    /// Enters code that runs up to so many times: the body of a loop or of a recursive function.
    /// The result is for [`Fuel::leave`].
    pub(crate) fn enter(&mut self, rounds: i64) -> u64 {
        let outer = self.repeats;
        self.repeats = outer.saturating_mul(rounds.max(1) as u64);
        self.spend(1);
        outer
    }

    /// Enters the body of a function that calls itself so many times, down to this depth.
    pub(crate) fn enter_recursion(&mut self, depth: i64, branches: u32) {
        self.enter(if branches > 1 {
            i64::from(branches).pow(depth as u32 + 1)
        } else {
            depth + 1
        });
    }

    pub(crate) fn leave(&mut self, outer: u64) {
        self.repeats = outer;
    }
}
